//! The hour, day or range of days that a report covers, and its picker.

use leptos::prelude::*;
use serde::Deserialize;

use crate::base::calendar::{Grain, Span};
use crate::base::clock::DAY;
use crate::base::error::{Error, Result};
use crate::base::language::msg;
use crate::history::retention;
use crate::ranking::reader::period::MAX_DAYS;
use crate::web::components::controls::{
    Input, Nav, NavLink, Notice, PreservedParams, Select, ShowButton,
};
use crate::web::dashboard::request::guard::Dashboard;
use crate::web::http::fields::Fields;
use crate::web::render::page::{Page, t, use_page};

#[derive(Deserialize)]
struct Params {
    from: Option<String>,
    to: Option<String>,
    hour: Option<i8>,
}

/// The period in the query's `from`, `to` and `hour`, or else the last `default_days` days.
pub fn parse_period(dashboard: &Dashboard, default_days: i32) -> Result<Span> {
    let (calendar, Params { from, to, hour }) = (&dashboard.calendar, dashboard.parse_params()?);
    let day = |text: String| calendar.parse(&text).map(|time| calendar.day_at(time));
    let span = match (from.map(day).transpose()?, to.map(day).transpose()?) {
        (None, None) => calendar.day_range(dashboard.now, 1 - default_days, default_days),
        (Some(only), None) | (None, Some(only)) => only,
        (Some(from), Some(to)) => Span::new(from.start.min(to.start), from.end.max(to.end)),
    };
    if span.end - span.start > MAX_DAYS * DAY {
        return Err(Error::Invalid(msg!("error-period-length", days = MAX_DAYS)));
    }
    let Some(hour) = hour.filter(|_| is_one_day(dashboard, span)) else { return Ok(span) };
    if span.start < retention::get_hour_cutoff(&dashboard.app.site) {
        return Err(Error::Invalid(msg!(
            "error-hours-kept",
            days = retention::HOUR_RETENTION_DAYS
        )));
    }
    // When daylight saving time ends, two hours have the same local number.
    let matching_hours = calendar
        .iter_buckets(Grain::Hour, calendar.day_at(span.start))
        .filter(|bucket| calendar.to_local(bucket.start).hour() == hour);
    matching_hours
        .reduce(|first, last| Span::new(first.start, last.end))
        .ok_or_else(|| Error::Invalid(msg!("error-no-such-hour", hour = i64::from(hour))))
}

fn is_one_day(page: &Page, span: Span) -> bool {
    span.end <= page.calendar.day_at(span.start).end
}

/// Returns `query` with the `from`, `to` and `hour` parameters that select `span`.
pub fn add_period_params(page: &Page, span: Span, query: &Fields) -> Fields {
    let [from, to] = [span.start, span.end - 1]
        .map(|time| page.time_formatter().format_input_value(Grain::Day, time));
    query.with("from", from).with("to", to).with("hour", page.query.get_or_empty("hour"))
}

/// `preserved_params` names the query parameters to keep. `children` are additional inputs.
#[component]
pub fn PeriodPicker(
    span: Span,
    preserved_params: &'static [&'static str],
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let page = use_page();
    let [from, to] = [span.start, span.end - 1]
        .map(|time| page.time_formatter().format_input_value(Grain::Day, time));
    let mut options = vec![(String::new(), t!("picker-whole-days"))];
    options.extend((0..24).map(|hour| (hour.to_string(), format!("{hour:02}:00"))));
    let hour = page.query.get_or_empty("hour").to_owned();
    let is_hour_unused = !hour.is_empty() && !is_one_day(&page, span);
    let notice = is_hour_unused.then(|| {
        view! {
            <div class="mt-4">
                <Notice text=t!("picker-hour-needs-a-day") />
            </div>
        }
    });
    let hour = if is_hour_unused { String::new() } else { hour };
    view! {
        <Nav class="tabs mt-5" label=t!("picker-period") links=build_preset_links(span) />
        <form class="filters">
            <PreservedParams names=preserved_params />
            <Input label=t!("picker-from") name="from" input_type="date" value=from />
            <Input label=t!("picker-to") name="to" input_type="date" value=to />
            <Select label=t!("hour") name="hour" current=hour options />
            {children.map(|children| children())}
            <ShowButton />
        </form>
        {notice}
    }
}

fn build_preset_links(current: Span) -> Vec<NavLink> {
    let page = use_page();
    let day = |time| page.time_formatter().format_input_value(Grain::Day, time);
    let preset = |label, first_day, days| {
        let span = page.calendar.day_range(page.now, first_day, days);
        let query =
            page.query.with("hour", "").with("from", day(span.start)).with("to", day(span.end - 1));
        NavLink { url: query.to_url(page.uri.path()), label, is_current: span == current }
    };
    vec![
        preset(t!("today"), 0, 1),
        preset(t!("picker-yesterday"), -1, 1),
        preset(t!("picker-days", days = 7_i64), -6, 7),
        preset(t!("picker-days", days = 30_i64), -29, 30),
        preset(t!("picker-year"), -364, 365),
    ]
}
