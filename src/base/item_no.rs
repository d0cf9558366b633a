use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// An item's key in Postgres and Redis. Numbers start at 1, have no gaps, and are kept after an
/// item is deleted.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    sqlx::Type
)]
#[serde(transparent)]
#[sqlx(transparent)]
pub struct ItemNo(pub i32);

impl ItemNo {
    /// The number under which visits to unknown items are counted. It sorts before every item.
    pub const NONE: Self = Self(0);

    /// The index in a `Vec` that has an element for every number.
    pub fn index(self) -> usize {
        self.0.cast_unsigned() as usize
    }

    /// The numbers after this one, up to and including `last`.
    pub fn iter_following(self, last: Self) -> impl Iterator<Item = Self> {
        (self.0 + 1..=last.0).map(Self)
    }

    /// Every number, in the order of [`Self::index`].
    pub fn iter_all() -> impl Iterator<Item = Self> {
        (0..).map(Self)
    }
}

impl From<i32> for ItemNo {
    fn from(number: i32) -> Self {
        Self(number)
    }
}

impl fmt::Display for ItemNo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl FromStr for ItemNo {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        text.parse().map(Self)
    }
}
