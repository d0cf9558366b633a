//! Maps a view to its Redis keys. Each key has a [`RankingPeriod`], which depends on the time of the view,
//! and a [`Scope`], which depends on its item.

use std::fmt;

use jiff::civil::Date;
use smallvec::SmallVec;
use strum::IntoEnumIterator;

use super::state::{RankerState, WindowStart};
use crate::base::calendar::{self, Calendar, Grain};
use crate::base::clock::{DAY, MINUTE, Time};
use crate::base::domain::Kind;
use crate::base::item_no::ItemNo;
use crate::catalog::index::Entry;

pub const NOW_MINUTES: i64 = 60;
pub const WEEK_DAYS: i32 = 7;
pub const MONTH_DAYS: i32 = 30;
/// A finished hour or day is maintained for this long, for instances whose clocks are behind.
pub const GRACE_PERIOD: i64 = 10 * MINUTE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum RankingPeriod {
    /// A hash, not a sorted set: the views to subtract from `Now` when this minute expires.
    Minute(Time),
    Now,
    Hour(Time),
    Day(Time),
    Last24Hours,
    Week,
    Month,
    All,
}

impl RankingPeriod {
    pub const NON_EXPIRING: [Self; 5] =
        [Self::Now, Self::Last24Hours, Self::Week, Self::Month, Self::All];
}

impl fmt::Display for RankingPeriod {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Minute(start) => write!(formatter, "minute-{start}"),
            Self::Now => formatter.write_str("now"),
            Self::Hour(start) => write!(formatter, "hour-{start}"),
            Self::Day(start) => write!(formatter, "day-{start}"),
            Self::Last24Hours => formatter.write_str("24h"),
            Self::Week => formatter.write_str("week"),
            Self::Month => formatter.write_str("month"),
            Self::All => formatter.write_str("all"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    Kind(Kind),
    /// The totals of items that are excluded from boards, and the minute hashes.
    Unranked,
}

impl fmt::Display for Scope {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kind(kind) => write!(formatter, "{kind}"),
            // No kind can have this name.
            Self::Unranked => formatter.write_str("_unranked"),
        }
    }
}

/// Fixed width, so that Redis's order for equal scores is by item number: the newer item first.
pub fn encode_member(item: ItemNo) -> [u8; 8] {
    let mut digits = [0; 8];
    hex::encode_to_slice(item.0.to_be_bytes(), &mut digits).unwrap_or_default();
    digits
}

pub fn decode_member(member: &[u8]) -> Option<ItemNo> {
    i32::from_str_radix(str::from_utf8(member).ok()?, 16).ok().map(ItemNo)
}

/// The first minute of the `now` window.
pub fn get_now_window_start(now: Time) -> Time {
    calendar::get_minute_span(now).end - NOW_MINUTES * MINUTE
}

/// The first minute of the `24h` window.
pub fn get_24h_window_start(now: Time) -> Time {
    calendar::get_minute_span(now).end - DAY
}

/// The bounds of the windows for one [`RankerState`].
pub struct Windows<'a> {
    calendar: &'a Calendar,
    pub now: Time,
    pub oldest_minute: Time,
    pub last_24_hours: WindowStart,
    week_start: Time,
    pub month_start: Time,
    pub today: Date,
}

impl<'a> Windows<'a> {
    pub fn new(state: &RankerState, calendar: &'a Calendar, now: Time) -> Self {
        Self {
            calendar,
            now,
            oldest_minute: state.oldest_minute,
            last_24_hours: state.last_24_hours,
            week_start: calendar.day_range(state.day, 1 - WEEK_DAYS, 1).start,
            month_start: calendar.day_range(state.day, 1 - MONTH_DAYS, 1).start,
            today: calendar.date_at(state.day),
        }
    }

    /// The slots of a view at `at`. Check each with [`Self::includes_view`] for a specific item.
    pub fn get_slots(&self, at: Time) -> SmallVec<RankingPeriod, 8> {
        Grain::iter()
            .flat_map(|grain| self.get_slots_for_grain(grain, at))
            .chain([RankingPeriod::Last24Hours, RankingPeriod::All])
            .collect()
    }

    /// Only `24h` starts at a time that depends on the item.
    pub fn includes_view(&self, slot: RankingPeriod, item: ItemNo, at: Time) -> bool {
        slot != RankingPeriod::Last24Hours || at >= self.last_24_hours.start_for(item)
    }

    /// From this time on, `24h` consists of whole hours for every item.
    pub fn first_whole_hour(&self) -> Time {
        self.calendar.hour_at(self.last_24_hours.next_start).end
    }

    /// The slots that are filled from rows of this grain.
    pub fn get_slots_for_grain(
        &self,
        grain: Grain,
        at: Time,
    ) -> impl Iterator<Item = RankingPeriod> + use<> {
        let bucket = self.calendar.bucket_at(grain, at);
        let is_maintained = bucket.end + GRACE_PERIOD > self.now;
        let is_recent = at >= self.oldest_minute;
        let slots = match grain {
            Grain::Minute => [
                is_recent.then_some(RankingPeriod::Minute(bucket.start)),
                is_recent.then_some(RankingPeriod::Now),
                None,
            ],
            Grain::Hour => [is_maintained.then_some(RankingPeriod::Hour(bucket.start)), None, None],
            Grain::Day => [
                is_maintained.then_some(RankingPeriod::Day(bucket.start)),
                (at >= self.week_start).then_some(RankingPeriod::Week),
                (at >= self.month_start).then_some(RankingPeriod::Month),
            ],
        };
        slots.into_iter().flatten()
    }

    /// The scope that holds this item in this slot, if any does.
    pub fn get_scope(&self, entry: &Entry, slot: RankingPeriod) -> Option<Scope> {
        let is_unranked = !entry.visibility().is_ranked(self.today);
        if entry.is_deleted || (is_unranked && slot != RankingPeriod::All) {
            None
        } else if is_unranked || matches!(slot, RankingPeriod::Minute(_)) {
            Some(Scope::Unranked)
        } else {
            Some(Scope::Kind(entry.kind()))
        }
    }

    /// Every scope that could have held this item in this slot.
    pub fn get_possible_scopes(entry: &Entry, slot: RankingPeriod) -> SmallVec<Scope, 2> {
        match slot {
            RankingPeriod::Minute(_) => SmallVec::from([Scope::Unranked]),
            RankingPeriod::All => SmallVec::from([Scope::Kind(entry.kind()), Scope::Unranked]),
            _ => SmallVec::from([Scope::Kind(entry.kind())]),
        }
    }

    /// Seconds until Redis may drop the slot's keys, or 0 for never.
    pub fn get_ttl_seconds(&self, slot: RankingPeriod) -> i64 {
        let end = match slot {
            // The ranker empties these. The expiry is for a site that is never started again.
            RankingPeriod::Minute(start) => start + DAY,
            RankingPeriod::Hour(start) => self.calendar.hour_at(start).end + 2 * GRACE_PERIOD,
            RankingPeriod::Day(start) => self.calendar.day_at(start).end + 2 * GRACE_PERIOD,
            _ => return 0,
        };
        (end - self.now).max(GRACE_PERIOD)
    }
}
