//! One piece of advice.

use super::notes::Databases;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    #[default]
    Notice,
    Warning,
    Urgent,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Notice => "notice",
            Self::Warning => "warning",
            Self::Urgent => "urgent",
        }
    }
}

/// The sentences are plain text. Any name inside them is quoted, and no value is in them.
#[derive(Clone, Debug, Default)]
pub struct Finding {
    /// A stable id, such as `big-key`.
    pub rule: &'static str,
    pub severity: Severity,
    /// A key, a pattern or a dump's name, as raw bytes.
    pub subject: Vec<u8>,
    /// How many keys it concerns.
    pub keys: u64,
    /// What those take now, or 0 if that is not known.
    pub size_in_bytes: u64,
    /// What this change alone saves, keyspace tables included. 0 if none is promised.
    pub saving_bytes: u64,
    /// Whether the saving is part of the total, which it is not if it overlaps another.
    pub in_total: bool,
    pub evidence: String,
    pub remedy: String,
    pub catch: &'static str,
    /// Shell commands to start with. None of them changes a key.
    pub commands: Vec<String>,
    pub(super) change: Change,
}

/// What a remedy does to the memory.
#[derive(Clone, Debug, Default)]
pub(super) struct Change {
    /// Saved on the keys themselves.
    pub bytes: u64,
    pub growth: Growth,
    pub scope: Scope,
}

/// The keys that the keyspace tables gain or, if negative, lose.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Growth {
    pub databases: Databases,
    pub keys: i64,
    pub expiring: i64,
}

/// Which keys a change touches. Families go by their index.
#[derive(Clone, Debug, Default)]
pub(super) enum Scope {
    #[default]
    Nothing,
    /// Keys of these families that no other lot has.
    Lot(Vec<usize>),
    Family(usize),
    Everything,
}
