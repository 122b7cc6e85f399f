//! One limit: its unit, its two levels, and how people write it.

use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, Visitor};

use crate::model::{parse_duration, parse_size};
use crate::report::human;

/// Shares are whole millionths, so that a figure equal to its limit is exactly equal.
pub const WHOLE: u64 = 1_000_000;
pub const PERCENT: u64 = WHOLE / 100;

/// `part` of `whole` in millionths, rounded up so that any excess shows. None if `whole` is 0.
pub fn share(part: u64, whole: u64) -> Option<u64> {
    let exact = || (u128::from(part) * u128::from(WHOLE)).div_ceil(whole.into());
    (whole > 0).then(|| exact().try_into().unwrap_or(u64::MAX))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Bytes,
    Count,
    Seconds,
    Share,
}

impl Unit {
    pub fn parse(self, text: &str) -> Result<u64, String> {
        match self {
            Self::Bytes => parse_size(text),
            Self::Count => parse_count(text),
            Self::Seconds => parse_duration(text),
            Self::Share => parse_percent(text),
        }
    }

    pub fn rounded(self, figure: u64) -> String {
        match self {
            Self::Bytes => human::size(figure),
            Self::Count => human::count(figure),
            Self::Seconds => human::duration(figure),
            Self::Share => human::percent(figure as f64 / WHOLE as f64),
        }
    }

    pub fn exact(self, figure: u64) -> String {
        match self {
            Self::Bytes => format!("{} B", human::count(figure)),
            Self::Count => human::count(figure),
            Self::Seconds => format!("{} s", human::count(figure)),
            Self::Share => format!("{}%", figure as f64 / PERCENT as f64),
        }
    }
}

/// `50000`, `50_000`, `50k` or `1.5m`.
pub fn parse_count(text: &str) -> Result<u64, String> {
    let text = text.trim();
    let is_count = text.ends_with(|c: char| c.is_ascii_digit() || "kKmM".contains(c));
    let count = parse_size(&text.replace('_', "")).ok().filter(|_| is_count);
    count.ok_or_else(|| format!("{text:?} is not a count; write it as 50000, 50k or 1.5m"))
}

/// Millionths. The sign is required, as `0.05` could mean either 5% or 0.05%.
pub fn parse_percent(text: &str) -> Result<u64, String> {
    let number = text.trim().strip_suffix('%').and_then(|number| number.trim().parse().ok());
    let percent = number.filter(|percent: &f64| (0.0..1e9).contains(percent));
    percent
        .map(|percent| (percent * PERCENT as f64).round() as u64)
        .ok_or_else(|| format!("{text:?} is not a percentage; write it as 5% or 0.5%"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Pass,
    Warn,
    Fail,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["pass", "warn", "fail"][self as usize]
    }
}

/// The highest figures that pass without a warning, and that pass at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limit {
    pub warn: Option<u64>,
    pub fail: Option<u64>,
}

impl Limit {
    pub const fn failing_over(most: u64) -> Self {
        Self { warn: None, fail: Some(most) }
    }

    #[inline(always)]
    pub fn judge(self, figure: u64) -> Status {
        let over = |level: Option<u64>| level.is_some_and(|most| figure > most);
        match (over(self.fail), over(self.warn)) {
            (true, _) => Status::Fail,
            (_, true) => Status::Warn,
            _ => Status::Pass,
        }
    }

    /// The level to show beside a figure of that status.
    pub fn level(self, status: Status) -> Option<u64> {
        if status == Status::Warn { self.warn } else { self.fail.or(self.warn) }
    }
}

/// Reads a number or a text in the unit.
impl<'de> DeserializeSeed<'de> for Unit {
    type Value = u64;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<u64, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl Visitor<'_> for Unit {
    type Value = u64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bytes => r#"a size, such as "1.5gb""#,
            Self::Count => "a whole number, such as 50_000",
            Self::Seconds => r#"a duration, such as "26h""#,
            Self::Share => r#"a percentage, such as "5%""#,
        })
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<u64, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<u64, E> {
        self.parse(text).map_err(E::custom)
    }
}

/// Reads a figure to fail over, or `{ warn = ..., fail = ... }`.
struct Levels(Unit);

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Level {
    Warn,
    Fail,
}

impl<'de> Visitor<'de> for Levels {
    type Value = Limit;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Limit, E> {
        self.0.visit_i64(number).map(Limit::failing_over)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Limit, E> {
        self.0.visit_str(text).map(Limit::failing_over)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Limit, A::Error> {
        let mut limit = Limit::default();
        while let Some(level) = map.next_key()? {
            let figure = Some(map.next_value_seed(self.0)?);
            match level {
                Level::Warn => limit.warn = figure,
                Level::Fail => limit.fail = figure,
            }
        }
        match (limit.warn, limit.fail) {
            (None, None) => Err(Error::custom("give `warn`, `fail` or both")),
            (Some(warn), Some(fail)) if warn > fail => Err(Error::custom("`warn` is above `fail`")),
            _ => Ok(limit),
        }
    }
}

/// Defines functions for `deserialize_with`: one for a plain figure, and one for a [`Limit`].
macro_rules! readers {
    ($($unit:ident: $($figure:ident)?, $limit:ident;)*) => {$(
        $(pub fn $figure<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u64>, D::Error> {
            Unit::$unit.deserialize(from).map(Some)
        })?

        pub fn $limit<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Limit>, D::Error> {
            from.deserialize_any(Levels(Unit::$unit)).map(Some)
        }
    )*};
}

readers! {
    Bytes: size, size_limit;
    Count: count, count_limit;
    Seconds: , time_limit;
    Share: percent, share_limit;
}

/// Reads `true`, `false` or `"warn"`, as a limit of nothing without a TTL.
pub fn requirement<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Limit>, D::Error> {
    match toml::Value::deserialize(from)? {
        toml::Value::Boolean(required) => Ok(Limit { warn: None, fail: required.then_some(0) }),
        toml::Value::String(word) if word.eq_ignore_ascii_case("warn") => {
            Ok(Limit { warn: Some(0), fail: None })
        }
        _ => Err(Error::custom(r#"expected true, false or "warn""#)),
    }
    .map(Some)
}
