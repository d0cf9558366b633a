use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};

/// The id of a Redis stream entry: a Unix time in milliseconds, and a sequence number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LogId(pub(super) u64, u64);

impl LogId {
    pub const MAX: Self = Self(u64::MAX, u64::MAX);
}

impl fmt::Display for LogId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{}", self.0, self.1)
    }
}

impl FromStr for LogId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.split_once('-')
            .and_then(|(time, sequence)| Some(Self(time.parse().ok()?, sequence.parse().ok()?)))
            .ok_or_else(|| Error::Setup(format!("{text:?} is not a visit log id")))
    }
}
