//! The overview's components.

use leptos::prelude::*;

use super::load::{CurrentReaders, Overview, Summary};
use crate::base::calendar::Grain;
use crate::history::queries::{Breakdown, Series};
use crate::presence::stats::ReadingStats;
use crate::web::components::chart::{Chart, ChartSeries};
use crate::web::components::controls::Notice;
use crate::web::dashboard::widgets::charts::{ChartSection, ImportedViewsNote};
use crate::web::dashboard::widgets::layout::{DashboardLayout, Heading, Section};
use crate::web::dashboard::widgets::readings::ReadingStatsView;
use crate::web::dashboard::widgets::stats::{Stat, TextStat};
use crate::web::dashboard::widgets::table::{Table, TableSection};
use crate::web::render::page::{format_number, t, translate_variant, use_page};

/// An element id, and the content that the stream replaces.
type Panel = (&'static str, AnyView);

#[component]
pub fn OverviewPage(current_readers: CurrentReaders, overview: Overview) -> impl IntoView {
    let page = use_page();
    let (date, state) = (
        page.time_formatter().format_day(page.now),
        if overview.is_stale { "stale" } else { "live" },
    );
    let [mut current, attention, day] = render_panels(overview);
    current.insert(0, ("readers", view! { <ReadersPanel current_readers /> }.into_any()));
    view! {
        <DashboardLayout title=t!("overview-title")>
            <Heading id="date" title=date>
                <p id="dashboard-status" class="text-sm text-muted" data-state=state role="status">
                    <span class="status" data-when="live">
                        {t!("status-live")}
                    </span>
                    <span class="status" data-when="stale">
                        {t!("status-stale")}
                    </span>
                </p>
            </Heading>
            <div data-stream="/editor/stream">
                <Panels panels=current />
                <h2 class="headline mt-16 text-2xl md:text-3xl">{t!("overview-attention")}</h2>
                <Panels panels=attention />
                <h2 class="headline mt-16 text-2xl md:text-3xl">{t!("overview-day")}</h2>
                <Panels panels=day />
            </div>
        </DashboardLayout>
    }
}

#[component]
fn Panels(panels: Vec<Panel>) -> impl IntoView {
    let panels = panels.into_iter().map(|(id, panel)| {
        let is_wide = matches!(id, "review" | "figures");
        view! {
            <div
                id=id
                class="grid min-w-0 grid-cols-1 content-start gap-8 empty:hidden"
                class=("lg:col-span-2", is_wide)
            >
                {panel}
            </div>
        }
    });
    view! { <div class="panels">{panels.collect_view()}</div> }
}

#[component]
pub fn ReadersPanel(current_readers: CurrentReaders) -> impl IntoView {
    let (text, table) =
        (current_readers.reader_count.map_or("–".into(), format_number), current_readers.items);
    view! {
        <dl class="figures figures-half">
            <TextStat label=t!("overview-reading") text />
        </dl>
        <TableSection title=translate_variant("heading", "reading") table />
    }
}

/// The panels of the page's three sections: current activity, warnings and events, and today's
/// totals.
pub fn render_panels(overview: Overview) -> [Vec<Panel>; 3] {
    let Overview {
        summary,
        review,
        events,
        minutes,
        days,
        imported_views,
        top,
        rising,
        sources,
        outcomes,
        referrals,
        ..
    } = overview;
    let Summary {
        today,
        change_percent,
        last_hour,
        last_minute,
        reading,
        failing_webhooks,
        paused_webhooks,
        limited_visits,
        has_unknown_ip,
    } = summary;
    let table = |title, table| view! { <TableSection title table /> }.into_any();
    let mut referrals = referrals.into_iter().map(|(title, rows)| table(title, rows));

    let activity = view! {
        <dl class="figures figures-half">
            <Stat label=t!("overview-last-hour") value=last_hour />
            <Stat label=t!("overview-last-minute") value=last_minute />
        </dl>
        <ChartSection chart=minutes />
    };
    let warnings = [
        limited_visits.map(|count| t!("overview-limited", count = count)),
        has_unknown_ip.then(|| t!("overview-unknown-ip")),
        (failing_webhooks > 0).then(|| t!("overview-failing-webhooks", count = failing_webhooks)),
        (paused_webhooks > 0).then(|| t!("overview-paused-webhooks", count = paused_webhooks)),
    ];
    let warnings =
        warnings.into_iter().flatten().map(|text| view! { <Notice is_error=true text /> });
    let attention = vec![
        ("review", view! { {warnings.collect_view()} <ReviewTable table=review /> }.into_any()),
        ("rising", table(t!("overview-rising"), rising)),
        ("events", table(t!("alerts-events"), events)),
    ];
    let day = vec![
        ("figures", view! { <DayStats today change_percent reading /> }.into_any()),
        ("hours", view! { <WeekdayChart days imported_views /> }.into_any()),
        ("top", table(t!("overview-top"), top)),
        ("referrers", referrals.next().into_any()),
        ("sources", table(t!("overview-sources"), sources)),
        ("campaigns", referrals.collect_view().into_any()),
        ("outcomes", table(t!("overview-outcomes"), outcomes)),
    ];
    [vec![("minutes", activity.into_any())], attention, day]
}

#[component]
fn DayStats(today: Breakdown, change_percent: Option<i64>, reading: ReadingStats) -> impl IntoView {
    let note = change_percent
        .map(|change_percent| t!("overview-change", percent = format!("{change_percent:+}")));
    view! {
        <dl class="figures">
            <Stat label=t!("overview-today") value=today.views() note />
            <ReadingStatsView stats=reading />
            <Stat label=t!("overview-not-counted") value=today.not_counted() />
        </dl>
    }
}

#[component]
fn ReviewTable(table: Table) -> impl IntoView {
    (!table.rows.is_empty()).then(|| view! { <TableSection title=t!("overview-review") table /> })
}

#[component]
fn WeekdayChart(days: Vec<Series>, imported_views: i64) -> impl IntoView {
    let page = use_page();
    let to_series = |name, day: &Series| {
        let elapsed_hours = day.0.iter().take_while(|(start, _)| *start <= page.now);
        ChartSeries { name, values: elapsed_hours.map(|(_, views)| *views).collect() }
    };
    let previous_weeks = days[1..].iter().filter(|day| day.views().any(|views| views > 0));
    let mut series_list = vec![to_series(t!("today"), &days[0])];
    series_list
        .extend(previous_weeks.map(|day| {
            to_series(page.time_formatter().format_bucket(Grain::Day, day.0[0].0), day)
        }));
    let labels =
        days[0].0.iter().map(|(start, _)| page.time_formatter().format_time(*start)).collect();
    let title = t!("overview-weekdays");
    view! {
        <Section title=title.clone() link=("/editor/reports", t!("overview-to-report"))>
            <Chart title labels series_list has_bars=true />
            <ImportedViewsNote count=imported_views />
        </Section>
    }
}
