//! Times and periods, in the reader's language and the site's zone.

use jiff::ToSpan;
use jiff::civil::{Date, DateTime};

use crate::base::calendar::{Calendar, Grain, Span};
use crate::base::clock::Time;
use crate::base::domain::Window;
use crate::base::language::{Language, Message, msg};
use crate::ranking::reader::period::Period;

#[derive(Clone, Copy)]
pub struct TimeFormatter<'a> {
    pub calendar: &'a Calendar,
    pub language: Language,
}

impl TimeFormatter<'_> {
    /// `pattern` translates to a `strftime` format.
    fn format_with_pattern(self, time: impl Into<DateTime>, pattern: Message) -> String {
        time.into().strftime(&self.language.translate(&pattern)).to_string()
    }

    pub fn format_date(self, date: Date) -> String {
        self.format_with_pattern(date, msg!("pattern-date"))
    }

    /// A date with only a year or a month is stored as its first day, so 1 January is shown as a year,
    /// and any other first day as a month.
    pub fn format_approximate_date(self, date: Date) -> String {
        match (date.month(), date.day()) {
            (1, 1) => self.format_with_pattern(date, msg!("pattern-year")),
            (_, 1) => self.format_with_pattern(date, msg!("pattern-month")),
            _ => self.format_date(date),
        }
    }

    pub fn format_day(self, time: Time) -> String {
        self.format_date(self.calendar.date_at(time))
    }

    pub fn format_time(self, time: Time) -> String {
        self.format_with_pattern(self.calendar.to_local(time), msg!("pattern-clock"))
    }

    pub fn format_date_time(self, time: Time) -> String {
        format!(
            "{}, {}",
            self.format_date(self.calendar.to_local(time).date()),
            self.format_time(time)
        )
    }

    /// A short name for a bucket on a chart.
    pub fn format_bucket(self, grain: Grain, start: Time) -> String {
        let pattern = match grain {
            Grain::Minute => msg!("pattern-clock"),
            Grain::Hour => msg!("pattern-short-hour"),
            Grain::Day => {
                return self
                    .format_with_pattern(self.calendar.date_at(start), msg!("pattern-short-day"));
            }
        };
        self.format_with_pattern(self.calendar.to_local(start), pattern)
    }

    pub fn format_span(self, span: Span) -> String {
        match self.calendar.day_at(span.start) {
            day if day == span => self.format_day(span.start),
            day if span.end <= day.end => {
                format!("{}–{}", self.format_date_time(span.start), self.format_time(span.end))
            }
            _ => format!("{} – {}", self.format_day(span.start), self.format_day(span.end - 1)),
        }
    }

    pub fn format_period(self, period: Period, span: Span) -> String {
        match period.window() {
            Some(Window::Reading) => self.language.translate(&msg!("period-reading")),
            Some(Window::Now) => self.language.translate(&msg!("period-now")),
            Some(Window::Last24Hours) => self.language.translate(&msg!("period-24h")),
            Some(Window::Rising) => self.language.translate(&msg!("period-rising")),
            Some(Window::All) => self.language.translate(&msg!("period-all")),
            _ => self.format_span(span),
        }
    }

    /// As [`Self::format_span`], but a calendar month or quarter is shown by its name.
    pub fn format_day_range(self, span: Span) -> String {
        let [first, next] = [span.start, span.end].map(|time| self.calendar.date_at(time));
        let spans_months =
            |months: i32| first.day() == 1 && first.saturating_add(months.months()) == next;
        if spans_months(1) {
            self.format_with_pattern(first, msg!("pattern-month"))
        } else if spans_months(3) && first.month() % 3 == 1 {
            let quarter = i64::from(first.month() / 3 + 1);
            self.language.translate(&msg!(
                "period-quarter",
                quarter = quarter,
                year = first.year().to_string()
            ))
        } else {
            self.format_span(span)
        }
    }

    /// The value of a `date` or `datetime-local` input, which is also the format of the `at` parameter.
    pub fn format_input_value(self, grain: Grain, time: Time) -> String {
        match grain {
            Grain::Day => self.calendar.date_at(time).to_string(),
            _ => self.calendar.to_local(time).strftime("%FT%H:%M").to_string(),
        }
    }
}
