//! Minute, hour and day boundaries in the site's time zone, which can change over time.

use std::sync::Arc;

use arc_swap::ArcSwap;
use jiff::civil::{Date, DateTime};
use jiff::tz::{TimeZone, TimeZoneDatabase};
use jiff::{Timestamp, ToSpan};

use crate::base::clock::{Clock, HOUR, MINUTE, Time};
use crate::base::error::{Error, Result};
use crate::base::language::{msg, quote_text};
use crate::base::variants::describe_unknown_variant;

/// The half-open time range `start..end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: Time,
    pub end: Time,
}

impl Span {
    pub const fn new(start: Time, end: Time) -> Self {
        Self { start, end }
    }

    pub fn contains(self, time: Time) -> bool {
        (self.start..self.end).contains(&time)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::EnumIter,
    strum::VariantArray
)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[strum(parse_err_ty = String, parse_err_fn = describe_unknown_variant::<Self>)]
pub enum Grain {
    Minute,
    Hour,
    Day,
}

pub fn get_minute_span(time: Time) -> Span {
    let start = time - time.rem_euclid(MINUTE);
    Span::new(start, start + MINUTE)
}

/// The time during which one zone is in effect. Its first day starts where the previous period's
/// last day ended, and so is longer or shorter than usual.
#[derive(Debug)]
struct ZonePeriod {
    zone: TimeZone,
    span: Span,
    first_date: Date,
}

/// The site's time zones. Clones share their periods, so [`Self::update_zones`] affects all of
/// them.
#[derive(Clone, Debug)]
pub struct Calendar {
    periods: Arc<ArcSwap<Vec<ZonePeriod>>>,
    /// Identifies the current zone for [`Self::to_instant`].
    clock: Option<Clock>,
}

impl Calendar {
    pub fn from_zone_name(name: &str) -> Result<Self> {
        Self::from_zone_changes(name, &[])
    }

    /// `changes` are in chronological order. Each is a midnight and the zone in effect from then
    /// on.
    pub fn from_zone_changes(first_zone: &str, changes: &[(Time, String)]) -> Result<Self> {
        let mut period = ZonePeriod {
            zone: find_time_zone(first_zone)?,
            span: Span::new(Time::MIN, Time::MAX),
            first_date: Date::MIN,
        };
        let mut periods = Vec::new();
        for &(start, ref name) in changes {
            let first_date = period.date_at(start - 1).saturating_add(1.day());
            period.span.end = start;
            let next = ZonePeriod {
                zone: find_time_zone(name)?,
                span: Span::new(start, Time::MAX),
                first_date,
            };
            periods.push(std::mem::replace(&mut period, next));
        }
        periods.push(period);
        Ok(Self { periods: Arc::new(ArcSwap::from_pointee(periods)), clock: None })
    }

    pub fn with_clock(self, clock: Clock) -> Self {
        Self { clock: Some(clock), ..self }
    }

    pub fn from_system_zone() -> Result<Self> {
        let zone = TimeZone::try_system().unwrap_or(TimeZone::UTC);
        let message = "the system time zone has no IANA name: pass --time-zone";
        Self::from_zone_name(zone.iana_name().ok_or_else(|| Error::Setup(message.into()))?)
    }

    pub fn update_zones(&self, source: &Self) {
        self.periods.store(source.periods.load_full());
    }

    /// Calls `read` with the last period that satisfies `has_begun`, or else with the first period.
    fn with_period<T>(
        &self,
        has_begun: impl Fn(&ZonePeriod) -> bool,
        read: impl FnOnce(&ZonePeriod) -> T,
    ) -> T {
        let periods = self.periods.load();
        read(periods.iter().rfind(|period| has_begun(period)).unwrap_or(&periods[0]))
    }

    fn with_period_at<T>(&self, time: Time, read: impl FnOnce(&ZonePeriod) -> T) -> T {
        self.with_period(|period| period.span.start <= time, read)
    }

    /// The IANA name of the zone in effect at `time`.
    pub fn zone_name_at(&self, time: Time) -> String {
        self.with_period_at(time, ZonePeriod::zone_name)
    }

    /// The names of all past, current and scheduled zones.
    pub fn zone_names(&self) -> Vec<String> {
        self.periods.load().iter().map(ZonePeriod::zone_name).collect()
    }

    /// The time of the first zone change after `time`, if any.
    pub fn next_zone_change(&self, time: Time) -> Option<Time> {
        Some(self.with_period_at(time, |period| period.span.end)).filter(|&end| end < Time::MAX)
    }

    /// The wall-clock time at `time`. For the day to which its views belong, use [`Self::date_at`].
    pub fn to_local(&self, time: Time) -> DateTime {
        self.with_period_at(time, |period| period.zone.to_datetime(to_timestamp(time)))
    }

    pub fn date_at(&self, time: Time) -> Date {
        self.with_period_at(time, |period| period.date_at(time))
    }

    pub fn format_rfc3339(&self, time: Time) -> String {
        let instant = to_timestamp(time);
        let offset = self.with_period_at(time, |period| period.zone.to_offset(instant));
        // RFC 3339 cannot represent the seconds in offsets from before standard time.
        match offset.seconds() % 60 {
            0 => instant.display_with_offset(offset).to_string(),
            _ => instant.to_string(),
        }
    }

    /// Converts the wall-clock time `local` to an instant. A westward zone change repeats some
    /// wall-clock times, which are resolved in the current zone.
    pub fn to_instant(&self, local: DateTime) -> Time {
        let find_in_period = |period: &ZonePeriod| {
            let instant = period.zone.to_timestamp(local).ok()?.as_second();
            period.span.contains(instant).then_some(instant)
        };
        let in_current_zone =
            self.clock.as_ref().and_then(|clock| self.with_period_at(clock.now(), find_in_period));
        in_current_zone.unwrap_or_else(|| self.find_first_instant(local))
    }

    /// The earliest instant with the wall-clock time `local`, regardless of the current zone.
    fn find_first_instant(&self, local: DateTime) -> Time {
        let clamp_to_period = |period: &ZonePeriod| {
            let instant = period.zone.to_timestamp(local).unwrap_or(Timestamp::MAX).as_second();
            instant.clamp(period.span.start, period.span.end)
        };
        self.with_period(|period| period.first_date <= local.date(), clamp_to_period)
    }

    /// Parses an RFC 3339 time, or a date with an optional local time.
    pub fn parse(&self, text: &str) -> Result<Time> {
        // An unescaped `+` in a query string arrives as a space.
        let timestamp = text.parse().or_else(|_| text.replace(' ', "+").parse::<Timestamp>());
        let time = timestamp.map(Timestamp::as_second).ok();
        time.or_else(|| text.parse().ok().map(|local| self.find_first_instant(local)))
            .filter(|&time| (1970..9000).contains(&self.date_at(time).year()))
            .ok_or_else(|| Error::Invalid(msg!("error-time", text = quote_text(text))))
    }

    /// Like [`Self::parse`], with the parameter's `name` in the error.
    pub fn parse_parameter(&self, name: &str, text: &str) -> Result<Time> {
        self.parse(text).map_err(|error| match error {
            Error::Invalid(cause) => {
                Error::Invalid(msg!("error-in-parameter", name = name, cause = cause))
            }
            other => other,
        })
    }

    /// Parses the parameter `name` as the bucket of `grain` that contains the time in `text`. A
    /// date without a time selects the whole day.
    pub fn parse_bucket(&self, name: &str, text: &str, grain: Grain) -> Result<Span> {
        let grain = if text.contains([':', 'T']) { grain } else { Grain::Day };
        Ok(self.bucket_at(grain, self.parse_parameter(name, text)?))
    }

    pub fn hour_at(&self, time: Time) -> Span {
        self.with_period_at(time, |period| period.hour_at(time))
    }

    pub fn day_at(&self, time: Time) -> Span {
        self.day_range(time, 0, 1)
    }

    /// The span of `count` whole days that starts `offset_days` after the day of `time`.
    pub fn day_range(&self, time: Time, offset_days: i32, count: i32) -> Span {
        let date = self.date_at(time);
        let get_day_start = |days: i32| self.start_of_day(date.saturating_add(days.days()));
        Span::new(get_day_start(offset_days), get_day_start(offset_days + count))
    }

    pub fn start_of_day(&self, date: Date) -> Time {
        let get_period_start =
            |period: &ZonePeriod| (period.first_date == date).then_some(period.span.start);
        self.with_period(|period| period.first_date <= date, get_period_start)
            .unwrap_or_else(|| self.find_first_instant(date.into()))
    }

    pub fn bucket_at(&self, grain: Grain, time: Time) -> Span {
        match grain {
            Grain::Minute => get_minute_span(time),
            Grain::Hour => self.hour_at(time),
            Grain::Day => self.day_at(time),
        }
    }

    /// Every bucket that overlaps the span, in order.
    pub fn iter_buckets(&self, grain: Grain, span: Span) -> impl Iterator<Item = Span> + '_ {
        let first = self.bucket_at(grain, span.start);
        std::iter::successors(Some(first), move |last| Some(self.bucket_at(grain, last.end)))
            .take_while(move |bucket| bucket.start < span.end)
    }

    /// The whole buckets inside `span`. If there are none, an empty span at `span.end`.
    pub fn shrink_to_buckets(&self, grain: Grain, span: Span) -> Span {
        let start = self.bucket_at(grain, span.start - 1).end;
        let end = self.bucket_at(grain, span.end).start;
        if start < end { Span::new(start, end) } else { Span::new(span.end, span.end) }
    }
}

impl ZonePeriod {
    fn zone_name(&self) -> String {
        self.zone.iana_name().unwrap_or_default().into()
    }

    /// After a westward zone change, the wall clock shows the previous date for some hours.
    fn date_at(&self, time: Time) -> Date {
        self.zone.to_datetime(to_timestamp(time)).date().max(self.first_date)
    }

    fn hour_at(&self, time: Time) -> Span {
        let offset = i64::from(self.zone.to_offset(to_timestamp(time)).seconds());
        let start = time - (time + offset).rem_euclid(HOUR);
        // A half-hour offset transition shortens an hour, and so can a zone change.
        let mut hour = Span::new(start, start + HOUR);
        for transition in self.zone.following(to_timestamp(start)).take(2) {
            match transition.timestamp().as_second() {
                at if at <= time => hour.start = at,
                at => hour.end = hour.end.min(at),
            }
        }
        Span::new(hour.start.max(self.span.start), hour.end.min(self.span.end))
    }
}

fn find_time_zone(name: &str) -> Result<TimeZone> {
    // The system's database is newer than the bundled one, but may lack aliases like Asia/Calcutta.
    let zone = TimeZone::get(name).or_else(|_| TimeZoneDatabase::bundled().get(name));
    let build_error = || Error::Invalid(msg!("error-zone", name = quote_text(name)));
    zone.ok().filter(|zone| zone.iana_name().is_some()).ok_or_else(build_error)
}

/// The zone names that the dashboard's menu offers.
pub fn list_time_zones() -> Vec<String> {
    let names =
        TimeZoneDatabase::bundled().available().map(|name| name.to_string()).collect::<Vec<_>>();
    names
        .into_iter()
        .filter(|name| name == "UTC" || (name.contains('/') && !name.starts_with("Etc/")))
        .collect()
}

fn to_timestamp(time: Time) -> Timestamp {
    Timestamp::from_second(time).unwrap_or(if time < 0 { Timestamp::MIN } else { Timestamp::MAX })
}
