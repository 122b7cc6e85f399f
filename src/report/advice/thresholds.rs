//! From where on each rule speaks.

/// A figure has to be over a threshold, unless its name says `from` or `min`.
#[derive(Clone, Debug)]
pub struct Thresholds {
    /// The length of a string.
    pub big_string: u64,
    pub big_string_warning: u64,
    /// The elements of a collection.
    pub big_elements: u64,
    pub big_elements_warning: u64,
    /// The size of any key.
    pub big_size: u64,
    pub big_size_urgent: u64,
    /// The most fields that a hash of sibling strings may get.
    pub sibling_fields: u64,
    /// The keys of a family of small strings.
    pub small_strings_from: u64,
    /// In seconds, as is the next.
    pub long_ttl: u64,
    pub cold_after: u64,
    /// An LFU counter.
    pub hot_from: u64,
    /// The keys that expire in one second, or the size of the big ones among them.
    pub storm_keys_from: u64,
    pub storm_size_from: u64,
    /// The length of what all the names of a family start with.
    pub long_prefix_from: u64,
    /// The length of a string.
    pub compress_from: u64,
    pub stream_entries: u64,
    pub pending_entries: u64,
    /// The keys of one shard.
    pub shard_keys: u64,
    /// The share by which a shard is larger than the mean.
    pub shard_skew: f64,
    /// A saving has to reach one of these two, the second a share of all memory.
    pub min_saving: u64,
    pub min_saving_share: f64,
    /// What another release has to save.
    pub min_release_saving: u64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            big_string: 10 << 10,
            big_string_warning: 100 << 10,
            big_elements: 5000,
            big_elements_warning: 10_000,
            big_size: 1 << 20,
            big_size_urgent: 10 << 20,
            sibling_fields: 99,
            small_strings_from: 50_000,
            long_ttl: 7 * 86_400,
            cold_after: 86_400,
            hot_from: 30,
            storm_keys_from: 10_000,
            storm_size_from: 10 << 20,
            long_prefix_from: 20,
            compress_from: 1 << 10,
            stream_entries: 10_000,
            pending_entries: 1000,
            shard_keys: 50_000_000,
            shard_skew: 0.25,
            min_saving: 1 << 20,
            min_saving_share: 0.01,
            min_release_saving: 100 << 20,
        }
    }
}
