//! The time range that a board covers.

use jiff::civil::Date;

use crate::base::calendar;
use crate::base::calendar::{Calendar, Grain, Span};
use crate::base::clock::{DAY, MINUTE, Time};
use crate::base::domain::Window;
use crate::base::error::{Error, Result};
use crate::base::language::msg;
use crate::history::queries::item_sums::ALL_TIME_START;
use crate::history::retention::HOUR_RETENTION_DAYS;
use crate::ranking::windows;
use crate::ranking::windows::{MONTH_DAYS, NOW_MINUTES, RankingPeriod, WEEK_DAYS};
use crate::storage::site::Site;

pub const MAX_DAYS: i64 = 3700;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Period {
    Current(Window),
    /// A window that has ended, with the start of its last hour or day.
    Past(Window, Time),
    /// Any range of whole days, which may extend into the future.
    Days(Span),
}

#[derive(Clone, Copy)]
pub enum Direction {
    Earlier,
    Later,
}

impl Period {
    /// The period of `window` at the time in the parameter `at`.
    pub fn parse_at(site: &Site, window: Window, at: &str) -> Result<Self> {
        let (at, now) = (site.calendar.parse(at)?, site.clock.now());
        let reject = |cause| Err(Error::Invalid(cause));
        let bucket = match window {
            Window::Hour if at < now - HOUR_RETENTION_DAYS * DAY => {
                return reject(msg!("error-hours-kept", days = HOUR_RETENTION_DAYS));
            }
            Window::Hour => site.calendar.hour_at(at),
            Window::Day | Window::Week | Window::Month => site.calendar.day_at(at),
            _ => return reject(msg!("error-no-past", window = window.into_str())),
        };
        if bucket.start > now {
            return reject(msg!("error-future", name = "at"));
        }
        Ok(if bucket.contains(now) {
            Self::Current(window)
        } else {
            Self::Past(window, bucket.start)
        })
    }

    /// Both days are included. Without `to`, it ends today.
    pub fn parse_days(site: &Site, from: &str, to: Option<&str>) -> Result<Self> {
        let (calendar, now) = (&site.calendar, site.clock.now());
        let start = calendar.day_at(calendar.parse_parameter("from", from)?).start;
        let end = calendar.day_at(to.map_or(Ok(now), |to| calendar.parse_parameter("to", to))?).end;
        let message = if start > now {
            msg!("error-future", name = "from")
        } else if end <= start {
            msg!("error-ends-first")
        } else if end - start > MAX_DAYS * DAY {
            msg!("error-period-length", days = MAX_DAYS)
        } else {
            return Ok(Self::Days(Span::new(start, end)));
        };
        Err(Error::Invalid(message))
    }

    pub fn window(self) -> Option<Window> {
        match self {
            Self::Current(window) | Self::Past(window, _) => Some(window),
            Self::Days(_) => None,
        }
    }

    pub fn is_rising(self) -> bool {
        self == Self::Current(Window::Rising)
    }

    pub fn is_reading(self) -> bool {
        self == Self::Current(Window::Reading)
    }

    /// For `all`, from the beginning of time.
    pub fn span(self, calendar: &Calendar, now: Time) -> Span {
        let (window, at) = match self {
            Self::Current(window) => (window, now),
            Self::Past(window, at) => (window, at),
            Self::Days(span) => return span,
        };
        let rolling = |start, length| Span::new(start, start + length);
        match window {
            Window::Now | Window::Rising => {
                rolling(windows::get_now_window_start(at), NOW_MINUTES * MINUTE)
            }
            Window::Reading => calendar::get_minute_span(at),
            Window::Last24Hours => rolling(windows::get_24h_window_start(at), DAY),
            Window::Hour => calendar.hour_at(at),
            Window::Day => calendar.day_at(at),
            Window::Week => calendar.day_range(at, 1 - WEEK_DAYS, WEEK_DAYS),
            Window::Month => calendar.day_range(at, 1 - MONTH_DAYS, MONTH_DAYS),
            Window::All => Span::new(ALL_TIME_START, calendar.day_at(at).end),
        }
    }

    /// The period of the same length just before this one. For `all`, it ends at the last midnight.
    pub fn preceding(self, calendar: &Calendar, now: Time) -> Self {
        let span = self.span(calendar, now);
        match self.window() {
            Some(Window::All) => Self::Past(Window::All, calendar.day_at(now).start - 1),
            Some(window) => Self::Past(window, span.start - 1),
            None => {
                let [first, next] = [span.start, span.end].map(|time| calendar.date_at(time));
                let days = (first.duration_until(next).as_hours() / 24) as i32;
                Self::Days(calendar.day_range(span.start, -days, days))
            }
        }
    }

    /// A pop-up that had closed before this day is excluded. A range of days keeps any that was open
    /// during it.
    pub fn closing_day(self, calendar: &Calendar, now: Time) -> Date {
        match self {
            Self::Days(span) => calendar.date_at(span.start),
            _ => calendar.date_at(now.min(self.span(calendar, now).end - 1)),
        }
    }

    /// The unit by which the period can be moved, or `None` if it has no historical boards.
    pub fn grain(self) -> Option<Grain> {
        match self.window()? {
            Window::Hour => Some(Grain::Hour),
            Window::Day | Window::Week | Window::Month => Some(Grain::Day),
            Window::Reading | Window::Now | Window::Last24Hours | Window::All | Window::Rising => {
                None
            }
        }
    }

    /// The parameter `at` of the adjacent board in `direction`.
    pub fn format_adjacent_at(
        self,
        calendar: &Calendar,
        now: Time,
        direction: Direction,
    ) -> Option<String> {
        let grain = self.grain()?;
        let at = if let Self::Past(_, at) = self { Some(at) } else { None };
        let bucket = calendar.bucket_at(grain, at.unwrap_or(now));
        let start = match direction {
            Direction::Earlier => calendar.bucket_at(grain, bucket.start - 1).start,
            Direction::Later => at.and(Some(bucket.end))?,
        };
        Some(match grain {
            Grain::Day => calendar.date_at(start).to_string(),
            // With its offset, since a local hour can happen twice.
            _ => calendar.format_rfc3339(start),
        })
    }
}

/// The slot of a current `window` that covers `span`. It is never called for `reading`.
pub fn get_window_slot(window: Window, span: Span) -> RankingPeriod {
    match window {
        Window::Reading | Window::Now | Window::Rising => RankingPeriod::Now,
        Window::Hour => RankingPeriod::Hour(span.start),
        Window::Day => RankingPeriod::Day(span.start),
        Window::Last24Hours => RankingPeriod::Last24Hours,
        Window::Week => RankingPeriod::Week,
        Window::Month => RankingPeriod::Month,
        Window::All => RankingPeriod::All,
    }
}
