//! The rules for who may see an item. Every page, board and ranking uses them.

use jiff::civil::Date;

use crate::base::clock::Time;
use crate::base::variants::describe_unknown_variant;

/// The attributes that determine an item's visibility.
#[derive(Clone, Copy)]
pub struct Visibility {
    pub is_deleted: bool,
    pub is_draft: bool,
    pub is_hidden: bool,
    pub published_at: Option<Time>,
    pub closes_on: Option<Date>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[strum(parse_err_ty = String, parse_err_fn = describe_unknown_variant::<Self>)]
pub enum Publication {
    Draft,
    Scheduled,
    Public,
}

/// The first reason why an item is excluded from boards, or `Published` if there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    strum::EnumIter
)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[strum(parse_err_ty = String, parse_err_fn = describe_unknown_variant::<Self>)]
pub enum ItemState {
    Draft,
    Scheduled,
    Hidden,
    Closed,
    Published,
}

impl Visibility {
    pub fn publication(self, now: Time) -> Publication {
        if self.is_draft || self.is_deleted {
            Publication::Draft
        } else if self.published_at.is_some_and(|at| at > now) {
            Publication::Scheduled
        } else {
            Publication::Public
        }
    }

    /// Whether readers can open the item and find it in lists, and their visits count.
    pub fn is_public(self, now: Time) -> bool {
        self.publication(now) == Publication::Public
    }

    pub fn has_closed(self, day: Date) -> bool {
        self.closes_on.is_some_and(|last_day| last_day < day)
    }

    /// Whether the rankings of `day` include the item. They include scheduled items, because no
    /// event tells the ranker when the publication time arrives.
    pub fn is_ranked(self, day: Date) -> bool {
        !(self.is_deleted || self.is_draft || self.is_hidden || self.has_closed(day))
    }

    /// Whether a board of `day` shows the item when it is read at `now`.
    pub fn is_on_boards(self, day: Date, now: Time) -> bool {
        self.is_ranked(day) && self.is_public(now)
    }

    /// Whether an alert may mention the item.
    pub fn may_be_announced(self, now: Time) -> bool {
        self.is_public(now) && !self.is_hidden
    }

    /// Whether the item is in `state`. Unlike in [`Self::state`], a hidden draft also counts as
    /// `Hidden`.
    pub fn is_in(self, state: ItemState, today: Date, now: Time) -> bool {
        self.state(today, now) == state || (state == ItemState::Hidden && self.is_hidden)
    }

    pub fn state(self, today: Date, now: Time) -> ItemState {
        match self.publication(now) {
            Publication::Draft => ItemState::Draft,
            Publication::Scheduled => ItemState::Scheduled,
            Publication::Public if self.is_hidden => ItemState::Hidden,
            Publication::Public if self.has_closed(today) => ItemState::Closed,
            Publication::Public => ItemState::Published,
        }
    }
}
