//! How long a score is once a server has printed it into a packed container.

use crate::model::release::ScoreText;
use crate::model::shape::Item;

pub fn as_item(score: f64, style: ScoreText) -> Item {
    let sign = u64::from(score.is_sign_negative());
    if !score.is_finite() {
        return Item::Text(sign + "inf".len() as u64);
    }
    if score == 0.0 {
        return if sign == 1 { Item::Text("-0".len() as u64) } else { Item::Integer(0) };
    }
    let (whole_bits, (digits, exponent)) = match style {
        ScoreText::Printf { whole_bits } => (whole_bits, seventeen_digits(score.abs())),
        ScoreText::Grisu => (62, grisu_digits(score.abs())),
    };
    let leading = exponent + digits - 1;
    let (plain, exponent_digits) = match style {
        ScoreText::Printf { .. } => ((-4..17).contains(&leading), 2),
        ScoreText::Grisu if exponent >= 0 => (leading < digits + 7, 1),
        ScoreText::Grisu => (exponent > -7 || leading.abs() < 4, 1),
    };
    // The container takes any text that reads as an integer for one.
    let limit = 2f64.powi(if plain { 63 } else { whole_bits });
    if score.fract() == 0.0 && score.abs() < limit {
        return Item::Integer(score as i64);
    }
    let len = match (plain, exponent >= 0) {
        (true, true) => digits + exponent,
        (true, false) => (leading + 1).max(1) + 1 - exponent,
        (false, _) => {
            let exponent_digits =
                exponent_digits.max(leading.unsigned_abs().max(1).ilog10() as i32 + 1);
            digits + i32::from(digits > 1) + "e+".len() as i32 + exponent_digits
        }
    };
    Item::Text(sign + len as u64)
}

/// The number of digits of `%.17g`, and the power of ten of the last one.
fn seventeen_digits(score: f64) -> (i32, i32) {
    let text = format!("{score:.16e}");
    let (mantissa, leading) = text.split_once('e').unwrap_or((&text, "0"));
    let digits = mantissa.trim_end_matches('0').len() as i32 - 1;
    (digits, leading.parse().unwrap_or(0) - digits + 1)
}

/// The same for Grisu2 (Loitsch, 2010). It works in 64 bits and narrows the interval of numbers
/// that read back as the score to stay safe, so now and then it needs more digits than the fewest.
fn grisu_digits(score: f64) -> (i32, i32) {
    const HIDDEN_BIT: u64 = 1 << 52;
    let (significand, exponent) = match (score.to_bits() >> 52, score.to_bits() % HIDDEN_BIT) {
        (0, fraction) => (fraction, -1074),
        (biased, fraction) => (fraction + HIDDEN_BIT, biased as i32 - 1075),
    };
    // The interval reaches halfway to each neighbour, here in quarters of the last place.
    let high = 4 * significand + 2;
    let low = 4 * significand - if significand == HIDDEN_BIT { 1 } else { 2 };
    let shift = high.leading_zeros();
    let exponent = exponent - 2 - shift as i32;

    let powers = (-348..).step_by(8).skip_while(|power| *power < -(exponent + 100) * 3 / 10 - 8);
    let scales = powers.map(|power| (power, power_of_ten(power)));
    let (power, (factor, scale)) =
        { scales }.find(|(_, (_, scale))| exponent + scale + 64 >= -60).unwrap_or_default();
    let scaled = |bound: u64| (u128::from(bound << shift) * u128::from(factor) + (1 << 63)) >> 64;
    let (mut high, mut width) = (scaled(high) - 1, scaled(high) - scaled(low) - 2);

    // Cuts the upper bound after ever more digits, until the cut falls inside the interval.
    let one = 1u128 << -(exponent + scale + 64);
    let whole_digits = (high / one).ilog10() as i32 + 1;
    let mut last = whole_digits - 1;
    while last >= 0 && high % (one * 10u128.pow(last as u32)) > width {
        last -= 1;
    }
    while last < 0 {
        (high, width) = (high % one * 10, width * 10);
        if high % one < width {
            break;
        }
        last -= 1;
    }
    (whole_digits - last, last - power)
}

/// Ten to a power, as a rounded 64-bit significand and a power of two.
fn power_of_ten(power: i32) -> (u64, i32) {
    let (mut significand, mut exponent) = (1u128 << 123, -123);
    for _ in 0..power.abs() {
        significand = if power > 0 { significand * 10 } else { (significand << 4) / 10 };
        let excess = 4 - significand.leading_zeros();
        significand >>= excess;
        exponent += excess as i32 - if power > 0 { 0 } else { 4 };
    }
    ((((significand >> 59) + 1) >> 1) as u64, exponent + 60)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_printed(style: ScoreText, cases: &[(f64, &str)]) {
        for (score, text) in cases {
            assert_eq!(as_item(*score, style), Item::Text(text.len() as u64), "{text}");
        }
    }

    /// The texts are what `ZSCORE` answers on Redis 7.2.11.
    #[test]
    fn scores_print_as_from_redis_7_2() {
        let cases = [
            (361.4653181834544, "361.46531818345437"),
            (0.1, "0.1"),
            (-1.5, "-1.5"),
            (1e100, "1e+100"),
            (1.25e-7, "1.25e-7"),
            (0.000123, "0.000123"),
            (5e-324, "5e-324"),
            (f64::MAX, "1.7976931348623157e+308"),
            (f64::NEG_INFINITY, "-inf"),
        ];
        assert_printed(ScoreText::Grisu, &cases);
        assert_eq!(as_item(1e18, ScoreText::Grisu), Item::Integer(1_000_000_000_000_000_000));
    }

    #[test]
    fn scores_print_as_with_printf() {
        let cases = [
            (0.1, "0.10000000000000001"),
            (1e18, "1e+18"),
            (1e-5, "1.0000000000000001e-05"),
            (2.5, "2.5"),
        ];
        assert_printed(ScoreText::Printf { whole_bits: 52 }, &cases);
    }

    proptest::proptest! {
        #[test]
        fn grisu_is_never_shorter_than_the_shortest(bits in 1..f64::MAX.to_bits()) {
            let shortest = format!("{:e}", f64::from_bits(bits));
            let shortest = shortest.bytes().take_while(|byte| *byte != b'e').filter(u8::is_ascii_digit).count();
            assert!((shortest as i32..=18).contains(&grisu_digits(f64::from_bits(bits)).0));
        }
    }
}
