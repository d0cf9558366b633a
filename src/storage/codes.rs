//! The numeric codes of sources, outcomes, grains and dimensions in the visit log and in Postgres.
//!
//! Stored data depends on them, so never change or reuse a code. A new code needs a new format
//! version of the visit log and of packed days, because older releases cannot decode it.

use strum::IntoEnumIterator;

use crate::base::calendar::Grain;
use crate::base::domain::{Outcome, Source};
use crate::base::referral::Dimension;

/// The result of a visit, as stored in the visit log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VisitResult {
    View(Source),
    NotCounted(Outcome),
}

impl Source {
    pub const fn code(self) -> u8 {
        match self {
            Self::Board => 0,
            Self::Site => 1,
            Self::Search => 2,
            Self::Social => 3,
            Self::Other => 4,
            Self::Direct => 5,
            Self::Mail => 6,
            Self::Ai => 7,
        }
    }

    pub fn from_code(code: u8) -> Option<Self> {
        Self::iter().find(|source| source.code() == code)
    }
}

impl Outcome {
    pub const fn code(self) -> u8 {
        match self {
            Self::Counted => 0,
            Self::Duplicate => 1,
            Self::Bot => 2,
            Self::Staff => 3,
            Self::Limited => 4,
            Self::UnknownItem => 5,
        }
    }

    pub fn from_code(code: u8) -> Option<Self> {
        Self::iter().find(|outcome| outcome.code() == code)
    }
}

impl VisitResult {
    /// A view has its source's code. Any other visit has its outcome's, negated.
    pub fn code(self) -> i16 {
        match self {
            Self::View(source) => source.code().into(),
            Self::NotCounted(outcome) => -i16::from(outcome.code()),
        }
    }

    pub fn from_code(code: i16) -> Option<Self> {
        let magnitude = u8::try_from(code.unsigned_abs()).ok()?;
        match code {
            0.. => Source::from_code(magnitude).map(Self::View),
            _ => Outcome::from_code(magnitude).map(Self::NotCounted),
        }
    }
}

impl Grain {
    pub const fn code(self) -> i16 {
        match self {
            Self::Minute => 0,
            Self::Hour => 1,
            Self::Day => 2,
        }
    }

    pub fn from_code(code: i16) -> Option<Self> {
        Self::iter().find(|grain| grain.code() == code)
    }
}

impl Dimension {
    pub const fn code(self) -> i16 {
        match self {
            Self::Referrer => 0,
            Self::UtmSource => 1,
            Self::UtmCampaign => 2,
        }
    }

    pub fn from_code(code: i16) -> Option<Self> {
        Self::iter().find(|dimension| dimension.code() == code)
    }
}
