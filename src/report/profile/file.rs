//! A profile as a file: one JSON object that starts with the version of its format.

use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize};

use super::{Profile, validate};

const VERSION: u64 = 1;
/// Many times what the most irregular keyspace makes.
const LONGEST_FILE: u64 = 128 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Debug, thiserror::Error)]
pub enum ProfileError {
    #[error("{0}")]
    Read(#[from] io::Error),
    #[error("this JSON is not a profile; `rdbprof profile DUMP -o FILE` writes one")]
    OtherJson,
    #[error(
        "the profile has format version {0}, but this rdbprof reads only up to {VERSION}; \
         upgrade rdbprof"
    )]
    Newer(u64),
    #[error("the profile is damaged: {0}")]
    Damaged(String),
    #[error("they cannot be added up, as they {0}")]
    Unlike(&'static str),
}

impl From<serde_json::Error> for ProfileError {
    fn from(error: serde_json::Error) -> Self {
        // The message may repeat a value of the file.
        Self::Damaged(error.to_string().replace('\n', " ").chars().take(300).collect())
    }
}

#[derive(Serialize)]
struct Versioned<'a> {
    rdbprof_profile: u64,
    #[serde(flatten)]
    profile: &'a Profile,
}

#[derive(Deserialize)]
struct Header {
    rdbprof_profile: Option<u64>,
}

/// Whether a file that starts so is JSON, which no dump is.
pub fn starts_like_profile(start: &[u8]) -> bool {
    without_mark(start).trim_ascii_start().starts_with(b"{")
}

fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}

impl Profile {
    pub fn save(&self, out: &mut impl Write) -> io::Result<()> {
        let mut text = serde_json::to_vec(&Versioned { rdbprof_profile: VERSION, profile: self })?;
        text.push(b'\n');
        out.write_all(&text)
    }

    /// What it returns adds up, cannot overflow, and has no control character in a `String`.
    pub fn load(file: impl Read) -> Result<Self, ProfileError> {
        let mut text = Vec::new();
        if file.take(LONGEST_FILE + 1).read_to_end(&mut text)? as u64 > LONGEST_FILE {
            return Err(ProfileError::Damaged(format!("it is over {} MiB", LONGEST_FILE >> 20)));
        }
        let text = without_mark(&text);
        match serde_json::from_slice::<Header>(text)?.rdbprof_profile {
            Some(VERSION) => {}
            None | Some(0) => return Err(ProfileError::OtherJson),
            Some(newer) => return Err(ProfileError::Newer(newer)),
        }
        let profile = serde_json::from_slice(text)?;
        validate::all(&profile)?;
        Ok(profile)
    }
}
