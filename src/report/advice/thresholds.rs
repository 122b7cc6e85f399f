//! From where on each rule speaks: the `[advise]` table of a budget file.

use serde::de::DeserializeSeed;
use serde::{Deserialize, Deserializer};

use crate::report::budget::Unit;
use crate::report::budget::limit::PERCENT;

/// Gives each setting its unit and its default in one line.
macro_rules! thresholds {
    ($($(#[$doc:meta])* $name:ident: $reader:literal = $default:expr;)*) => {
        /// A figure has to be over a threshold, unless its name says `from` or `min`.
        #[derive(Clone, Debug, Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
        pub struct Thresholds {
            $($(#[$doc])* #[serde(deserialize_with = $reader)] pub $name: u64,)*
        }

        impl Default for Thresholds {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }
    };
}

thresholds! {
    /// The length of a string.
    big_string: "size" = 10 << 10;
    big_string_warning: "size" = 100 << 10;
    /// The elements of a collection.
    big_elements: "count" = 5000;
    big_elements_warning: "count" = 10_000;
    /// The size of any key.
    big_size: "size" = 1 << 20;
    big_size_urgent: "size" = 10 << 20;
    /// The most fields that a hash of sibling strings may get.
    sibling_fields: "count" = 99;
    /// The keys of a family of small strings.
    small_strings_from: "count" = 50_000;
    long_ttl: "seconds" = 7 * 86_400;
    cold_after: "seconds" = 86_400;
    /// An LFU counter.
    hot_from: "count" = 30;
    /// The keys that expire in one second, or the size of the big ones among them.
    storm_keys_from: "count" = 10_000;
    storm_size_from: "size" = 10 << 20;
    /// The length of what all the names of a family start with.
    long_prefix_from: "size" = 20;
    /// The length of a string.
    compress_from: "size" = 1 << 10;
    stream_entries: "count" = 10_000;
    pending_entries: "count" = 1000;
    shard_keys: "count" = 50_000_000;
    /// By how much a shard is larger than the mean.
    shard_skew: "share" = 25 * PERCENT;
    /// A saving has to reach one of these two, the second a share of all memory.
    min_saving: "size" = 1 << 20;
    min_saving_share: "share" = PERCENT;
    /// What another release has to save.
    min_release_saving: "size" = 100 << 20;
}

fn size<'de, D: Deserializer<'de>>(from: D) -> Result<u64, D::Error> {
    Unit::Bytes.deserialize(from)
}

fn count<'de, D: Deserializer<'de>>(from: D) -> Result<u64, D::Error> {
    Unit::Count.deserialize(from)
}

fn seconds<'de, D: Deserializer<'de>>(from: D) -> Result<u64, D::Error> {
    Unit::Seconds.deserialize(from)
}

/// In millionths.
fn share<'de, D: Deserializer<'de>>(from: D) -> Result<u64, D::Error> {
    Unit::Share.deserialize(from)
}
