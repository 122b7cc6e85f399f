//! Sizes and durations as people write them.

/// Splits `1.5 GiB` into a number and a lower-case unit, and multiplies them out.
fn quantity(text: &str, unit: impl Fn(&str) -> Option<u64>) -> Option<u64> {
    let text = text.trim();
    let (number, name) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let factor = unit(&name.trim_start().to_ascii_lowercase())?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    // `1.000` bytes is a thousand in much of the world.
    if !fraction.is_empty() && factor == 1 {
        return None;
    }
    let digits: u128 = [whole, fraction].concat().parse().ok()?;
    let scale = 10u128.checked_pow(fraction.len().try_into().ok()?)?;
    (digits.checked_mul(factor.into())? / scale).try_into().ok().filter(|value| *value < 1 << 63)
}

/// Bytes, as `redis.conf` reads them (`1k` is 1000, `1kb` is 1024), or as `1.5 GiB`.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let unit = |name: &str| {
        if let "" | "b" = name {
            return Some(1);
        }
        let (prefix, suffix) = name.split_at_checked(1)?;
        let power = "kmgt".find(prefix)? as u32 + 1;
        match suffix {
            "" => Some(1000u64.pow(power)),
            "b" | "i" | "ib" => Some(1024u64.pow(power)),
            _ => None,
        }
    };
    quantity(text, unit)
        .ok_or_else(|| format!("{text:?} is not a size; write it as 4096, 100kb or 1.5GiB"))
}

/// Seconds, from `90`, `90s`, `15m`, `26h`, `7d` or `2 weeks`.
pub fn parse_duration(text: &str) -> Result<u64, String> {
    let unit = |name: &str| match name {
        "" | "s" | "sec" | "secs" | "second" | "seconds" => Some(1),
        "m" | "min" | "mins" | "minute" | "minutes" => Some(60),
        "h" | "hr" | "hrs" | "hour" | "hours" => Some(3600),
        "d" | "day" | "days" => Some(86_400),
        "w" | "week" | "weeks" => Some(7 * 86_400),
        "y" | "year" | "years" => Some(365 * 86_400),
        _ => None,
    };
    let seconds = quantity(text, unit).filter(|seconds| *seconds < 1 << 52);
    seconds.ok_or_else(|| format!("{text:?} is not a duration; write it as 90s, 15m, 26h or 7d"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_redis_reads_them() {
        for (text, bytes) in
            [("1k", 1000), ("1KB", 1024), ("2gB", 2 << 30), ("1.5 GiB", 3 << 29), ("7", 7)]
        {
            assert_eq!(parse_size(text), Ok(bytes), "{text}");
        }
        for text in
            ["", "kb", "-1", "1,5gb", "1.000", "1.2.3m", "1 zb", "1é", "99999999999999999999"]
        {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }

    #[test]
    fn durations_take_a_unit() {
        assert_eq!(parse_duration("1.5h"), Ok(5400));
        assert_eq!(parse_duration("2 Days"), Ok(172_800));
        assert!(parse_duration("5ms").is_err());
    }
}
