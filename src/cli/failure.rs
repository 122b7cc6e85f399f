//! How a run ends other than well, and the exit status of each.

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use super::say;
use crate::scan::ScanError;

pub const UNREADABLE_OR_UNWRITABLE: u8 = 3;

#[derive(Debug)]
pub enum Failure {
    /// A limit of `check` is broken.
    Limit(String),
    /// Wrong flags or settings.
    Usage(String),
    /// A dump is missing, damaged or unsupported.
    Input(String),
    Output(io::Error),
}

impl Failure {
    pub fn report(self) -> ExitCode {
        let (status, message) = match self {
            // The reader has all that it wanted.
            Self::Output(error) if error.kind() == ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Output(error) => (UNREADABLE_OR_UNWRITABLE, format!("cannot write: {error}")),
            Self::Input(message) => (UNREADABLE_OR_UNWRITABLE, message),
            Self::Usage(message) => (2, message),
            Self::Limit(message) => (1, message),
        };
        say(&message);
        status.into()
    }
}

impl From<ScanError> for Failure {
    fn from(error: ScanError) -> Self {
        match error {
            ScanError::Write(error) => Self::Output(error),
            ScanError::SameServer { .. } => Self::Usage(error.to_string()),
            ScanError::Open { .. } | ScanError::Dump { .. } => Self::Input(error.to_string()),
        }
    }
}
