//! Parsing of dates and times in the formats that users and spreadsheets write.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use regex::{Captures, Regex};

use super::validation_error::ValidationError;
use crate::base::calendar::Calendar;
use crate::base::clock::Time;
use crate::base::language::{msg, quote_text};

/// The order of the components in a date such as 01/02/2026 or 01/02/03.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DayOrder {
    DayFirst,
    MonthFirst,
    YearFirst,
}

fn make_invalid_date_error(text: &str) -> ValidationError {
    msg!("invalid-date", text = quote_text(text)).into()
}

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// One pattern for each date format, followed by an optional time of day and UTC offset.
static PATTERNS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    let weekday = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?";
    let clock = r"(?:(?:t|,? +(?:at )?)(?:(?<before>오전|오후) ?)?(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,]\d+)?)? ?(?<after>[ap]m)? ?(?<zone>z|utc|gmt|kst|[+-]\d\d(?::?\d\d)?)?)?";
    [
        r"(?<year>\d{4}) ?[-./년年] ?(?<month>\d\d?) ?[-./월月] ?(?<day>\d\d?) ?[.일日]??(?: ?\(.\))?",
        r"(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)",
        r"(?<first>\d\d?)[-./] ?(?<next>\d\d?)[-./] ?(?<year>\d{4}|\d\d)",
        r"(?<day>\d\d?)(?:st|nd|rd|th|\.)?[- ](?<name>[a-z]{3})[a-z]*\.?,?[- ](?<year>\d{4}|\d\d)",
        r"(?<name>[a-z]{3})[a-z]*\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})",
    ]
    .map(|day| Regex::new(&format!("^{weekday}{day}{clock}$")).expect("the pattern is valid"))
});

static PARTIAL_DATE_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^(?<year>(?:1[89]|20)\d\d)(?:[-./년]? ?(?<month>\d\d)(?:[-./]?00)?|(?:[-/년] ?|\.)(?<short>\d))?[.년월]?$",
    )
    .expect("the pattern is valid")
});

/// Parses a date. With `allows_partial`, a year or a month alone means its first day.
pub fn parse_date(
    text: &str,
    order: Option<DayOrder>,
    calendar: &Calendar,
    allows_partial: bool,
) -> Result<Date, ValidationError> {
    // Spreadsheets convert 1985.10 to 1985.1, which could then mean October or January.
    let allows_partial = allows_partial && !text.ends_with(".1");
    if let Some(partial) = allows_partial.then(|| PARTIAL_DATE_PATTERN.captures(text)).flatten() {
        let month = parse_capture(&partial, "month")
            .or(parse_capture(&partial, "short"))
            .unwrap_or(1)
            .max(1);
        let date = Date::new(parse_capture(&partial, "year").unwrap_or_default(), month as i8, 1);
        return date.map_err(|_| make_invalid_date_error(text));
    }
    match parse_date_time(text, order)? {
        // Programs write a date as its midnight, either in their own zone or converted to UTC. Only
        // the second form needs converting to the site's zone.
        (local, Some(_)) if local.time() != jiff::civil::Time::midnight() => {
            Ok(calendar.date_at(parse_time(text, order, calendar)?))
        }
        (local, _) => Ok(local.date()),
    }
}

/// Parses a time. One without a UTC offset is in the site's zone.
pub fn parse_time(
    text: &str,
    order: Option<DayOrder>,
    calendar: &Calendar,
) -> Result<Time, ValidationError> {
    let unix = match (text.parse::<i64>(), text.len()) {
        (Ok(seconds), 10) => Some(seconds),
        (Ok(milliseconds), 13) => Some(milliseconds / 1000),
        _ => text.parse::<Timestamp>().ok().map(Timestamp::as_second),
    };
    if let Some(time) = unix.filter(|&time| is_plausible(calendar.date_at(time))) {
        return Ok(time);
    }
    match parse_date_time(text, order) {
        Ok((local, None)) => Ok(calendar.to_instant(local)),
        Ok((local, Some(offset))) => offset
            .to_timestamp(local)
            .map(Timestamp::as_second)
            .map_err(|_| make_invalid_date_error(text)),
        // Feeds and email use zone names such as EST, which only the RFC 2822 parser accepts.
        Err(error) => {
            jiff::fmt::rfc2822::parse(text).map(|time| time.timestamp().as_second()).or(Err(error))
        }
    }
}

impl DayOrder {
    pub const ALL: [Self; 3] = [Self::DayFirst, Self::MonthFirst, Self::YearFirst];

    /// Removes from `orders` those in which `text` does not parse. Does nothing if it parses in
    /// none.
    pub fn retain_matching(orders: &mut Vec<Self>, text: &str) {
        let matches = Self::ALL.map(|order| parse_date_time(text.trim(), Some(order)).is_ok());
        orders.retain(|&order| matches[order as usize] || !matches.contains(&true));
    }
}

fn parse_date_time(
    text: &str,
    order: Option<DayOrder>,
) -> Result<(DateTime, Option<Offset>), ValidationError> {
    let invalid_date = || make_invalid_date_error(text);
    if let Some(date) = (text.len() == 10).then(|| text.parse::<Date>().ok()).flatten() {
        return is_plausible(date).then(|| (date.into(), None)).ok_or_else(invalid_date);
    }
    let normalized = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let captures = PATTERNS
        .iter()
        .find_map(|pattern| pattern.captures(&normalized))
        .ok_or_else(invalid_date)?;

    let orders =
        DayOrder::ALL.into_iter().filter(|&candidate| order.is_none_or(|order| order == candidate));
    let mut candidates = orders.filter_map(|order| build_date(&captures, order));
    let date = candidates.next().ok_or_else(invalid_date)?;
    if candidates.any(|other| other != date) {
        return Err(ValidationError::AmbiguousDate(text.into()));
    }

    let meridiem =
        captures.name("before").or(captures.name("after")).map(|meridiem| meridiem.as_str());
    let hour = match (parse_capture(&captures, "hour").unwrap_or(0), meridiem) {
        (hour @ 1..=12, Some("pm" | "오후")) => hour % 12 + 12,
        (hour @ 1..=12, Some(_)) => hour % 12,
        (hour, _) => hour,
    };
    let [minute, second] =
        ["minute", "second"].map(|name| parse_capture(&captures, name).unwrap_or(0) as i8);
    let clock =
        jiff::civil::Time::new(hour as i8, minute, second, 0).map_err(|_| invalid_date())?;
    let zone =
        captures.name("zone").map(|zone| parse_offset(zone.as_str()).ok_or_else(invalid_date));
    Ok((date.to_datetime(clock), zone.transpose()?))
}

fn build_date(captures: &Captures<'_>, order: DayOrder) -> Option<Date> {
    let [year, month, day] = match (captures.name("first"), order) {
        (None, _) => ["year", "month", "day"],
        (_, DayOrder::DayFirst) => ["year", "next", "first"],
        (_, DayOrder::MonthFirst) => ["year", "first", "next"],
        (_, DayOrder::YearFirst) if captures["year"].len() == 2 => ["first", "next", "year"],
        (_, DayOrder::YearFirst) => return None,
    };
    // Two-digit years mean 1950 to 2049.
    let year = match (parse_capture(captures, year)?, captures[year].len()) {
        (_, 1) => return None,
        (year @ ..50, 2) => 2000 + year,
        (year, 2) => 1900 + year,
        (year, _) => year,
    };
    let find_month =
        |name: &str| (1..).zip(MONTHS).find(|month| month.1 == name).map(|month| month.0);
    let month = captures
        .name("name")
        .and_then(|name| find_month(name.as_str()))
        .or(parse_capture(captures, month))?;
    Date::new(year, month as i8, parse_capture(captures, day)? as i8)
        .ok()
        .filter(|&date| is_plausible(date))
}

fn parse_offset(zone: &str) -> Option<Offset> {
    let minutes = match zone {
        "z" | "utc" | "gmt" => 0,
        "kst" => 9 * 60,
        _ => {
            let digits: i32 = format!("{:0<5}", zone.replace(':', "")).parse().ok()?;
            digits / 100 * 60 + digits % 100
        }
    };
    Offset::from_seconds(minutes * 60).ok()
}

fn is_plausible(date: Date) -> bool {
    date.year() >= 1000 && date.year() < 9999 || date == Date::MAX
}

fn parse_capture(captures: &Captures<'_>, name: &str) -> Option<i16> {
    captures.name(name)?.as_str().parse().ok()
}
