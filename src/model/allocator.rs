//! Size classes: what a request for some bytes adds to `used_memory`.

use std::fmt;

/// The allocator that a server was built with. A dump does not reveal it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Allocator {
    /// The jemalloc bundled with Redis and Valkey, as in official Linux builds and Docker images
    #[default]
    #[cfg_attr(feature = "cli", value(alias = "bundled", alias = "bundled-jemalloc"))]
    Jemalloc,
    /// A stock jemalloc with 16-byte steps, as in Debian's and Ubuntu's packages
    #[cfg_attr(
        feature = "cli",
        value(alias = "system", alias = "jemalloc-system", alias = "debian")
    )]
    SystemJemalloc,
    /// The malloc of glibc
    #[cfg_attr(feature = "cli", value(alias = "glibc"))]
    Libc,
}

impl Allocator {
    /// The usable size of an allocation of `bytes`.
    #[inline(always)]
    pub fn size_class(self, bytes: u64) -> u64 {
        let quantum = match self {
            Self::Jemalloc => 8,
            Self::SystemJemalloc if bytes <= 8 => 8,
            Self::SystemJemalloc => 16,
            // Chunks come in steps of 16, and 8 bytes of each are its header.
            Self::Libc => return (bytes.max(24) + 8).next_multiple_of(16) - 8,
        };
        // Four classes to each doubling.
        let last = bytes.saturating_sub(1);
        let step = (1 << (last | 1).ilog2() >> 2).max(quantum);
        (last | (step - 1)) + 1
    }
}

impl fmt::Display for Allocator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Jemalloc => "bundled jemalloc",
            Self::SystemJemalloc => "system jemalloc",
            Self::Libc => "libc malloc",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classes(allocator: Allocator) -> Vec<u64> {
        let mut classes: Vec<u64> = (0..=320).map(|bytes| allocator.size_class(bytes)).collect();
        classes.dedup();
        classes
    }

    #[test]
    fn classes_are_those_of_jemalloc() {
        let bundled = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
        assert_eq!(classes(Allocator::Jemalloc), bundled);
        let system = [8, 16, 32, 48, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
        assert_eq!(classes(Allocator::SystemJemalloc), system);
        assert_eq!(Allocator::Jemalloc.size_class(16_385), 20_480);
    }
}
