//! The controls that select the period of `/popular`.

use jiff::ToSpan;
use leptos::prelude::*;
use strum::IntoEnumIterator;

use crate::base::calendar::{Grain, Span};
use crate::base::clock::Time;
use crate::base::domain::Window;
use crate::counting::days::RepeatWindow;
use crate::ranking::reader::period::{Direction, Period};
use crate::web::components::controls::{Input, Nav, NavLink, PreservedParams, ShowButton};
use crate::web::http::fields::Fields;
use crate::web::render::page::{t, translate_variant, use_page};

const MONTH_LINK_COUNT: i32 = 12;
const QUARTER_LINK_COUNT: i32 = 5;

/// This page's query without its period.
fn get_query_without_period() -> Fields {
    use_page().query.without(&["window", "at", "from", "to"])
}

#[component]
pub fn WindowTabs(period: Period) -> impl IntoView {
    // On a historical board, the links to windows that support `at` keep the selected day.
    let at = |window| match (period, Period::Current(window).grain()) {
        (Period::Past(_, at), Some(grain)) => {
            use_page().time_formatter().format_input_value(grain, at)
        }
        _ => String::new(),
    };
    let links = Window::iter()
        .map(|window| NavLink {
            url: get_query_without_period()
                .with("window", window)
                .with("at", at(window))
                .to_url("/popular"),
            label: translate_variant("window", window.message_id()),
            is_current: period.window() == Some(window),
        })
        .collect::<Vec<_>>();
    view! { <Nav class="tabs mt-6" label=t!("popular-window") links /> }
}

/// Links to calendar months and quarters, and a form for any date range, followed by `children`.
#[component]
pub fn DaysPicker(period: Period, repeat: RepeatWindow, children: Children) -> impl IntoView {
    let page = use_page();
    let selected = if let Period::Days(span) = period { Some(span) } else { None };
    let day = |time: Option<Time>| {
        time.map(|time| page.calendar.date_at(time).to_string()).unwrap_or_default()
    };
    let (from, to) = (day(selected.map(|span| span.start)), day(selected.map(|span| span.end - 1)));
    let explanation = match repeat {
        RepeatWindow::DAY => t!("days-view-is-daily"),
        RepeatWindow::OFF => t!("days-view-is-any-visit"),
        _ => t!("days-view-is-per-window", length = repeat.to_string()),
    };
    let explanation = selected.map(|_| {
        view! {
            <p id="meaning" class="mt-2 text-sm text-muted">
                {explanation}
            </p>
        }
    });
    view! {
        <details id="days" class="mt-4 text-sm" open=matches!(period, Period::Past(..))>
            <summary class="w-fit cursor-pointer py-1 text-accent">{t!("days-title")}</summary>
            <Nav
                class="chips mt-3"
                label=t!("days-months")
                links=build_month_range_links(1, MONTH_LINK_COUNT, selected)
            />
            <Nav
                class="chips mt-3"
                label=t!("days-quarters")
                links=build_month_range_links(3, QUARTER_LINK_COUNT, selected)
            />
            <form class="filters">
                <PreservedParams names=&[
                    "kind",
                    "group",
                    "facet",
                    "published_within",
                    "limit",
                    "exclude",
                    "fields",
                ] />
                <Input label=t!("picker-from") name="from" input_type="date" value=from />
                <Input label=t!("picker-to") name="to" input_type="date" value=to />
                <ShowButton />
            </form>
            {children()}
        </details>
        {explanation}
    }
}

/// Links to the last `link_count` ranges of `month_count` months, starting with the current range.
fn build_month_range_links(
    month_count: i32,
    link_count: i32,
    selected: Option<Span>,
) -> Vec<NavLink> {
    let page = use_page();
    let this_month = page.today().first_of_month();
    let months_elapsed = (i32::from(this_month.month()) - 1) % month_count;
    let link = |offset: i32| {
        let first_day = |offset: i32| {
            this_month.saturating_sub((months_elapsed + offset * month_count).months())
        };
        let [start, end] =
            [offset, offset - 1].map(|offset| page.calendar.start_of_day(first_day(offset)));
        let (span, query) =
            (Span::new(start, end), get_query_without_period().with("from", first_day(offset)));
        let url = query.with("to", page.calendar.date_at(end - 1)).to_url("/popular");
        NavLink {
            url,
            label: page.time_formatter().format_day_range(span),
            is_current: selected == Some(span),
        }
    };
    (0..link_count).map(link).collect()
}

#[component]
pub fn TimePicker(period: Period) -> impl IntoView {
    period.grain().map(|grain| {
        let value = match period {
            Period::Past(_, at) => use_page().time_formatter().format_input_value(grain, at),
            _ => String::new(),
        };
        let input_type = if grain == Grain::Hour { "datetime-local" } else { "date" };
        view! { <Input label=t!("popular-go-back") name="at" input_type value /> }
    })
}

#[component]
pub fn AdjacentPeriodLinks(period: Period) -> impl IntoView {
    let page = use_page();
    let link = |step| {
        Some(page.url_with_param("at", period.format_adjacent_at(&page.calendar, page.now, step)?))
    };
    let earlier = link(Direction::Earlier).map(|link| {
        // The live board appends a new `at` value to this prefix when the hour or day changes.
        let start = link.trim_end_matches(|character| character != '=').to_owned();
        view! {
            <a class="button" id="earlier" rel="nofollow" href=link data-link-start=start>
                {t!("popular-earlier")}
            </a>
        }
    });
    let later = link(Direction::Later).map(|link| {
        view! {
            <a class="button" rel="nofollow" href=link>
                {t!("popular-later")}
            </a>
        }
    });
    (earlier, later)
}
