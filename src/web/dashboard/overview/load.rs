//! Loads the overview's data.

use crate::alerts::{outbox, webhooks};
use crate::base::calendar::{Grain, Span};
use crate::base::domain::{Outcome, Window};
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::language::msg;
use crate::catalog::index::Filter;
use crate::history::queries;
use crate::history::queries::referrals::Referrals;
use crate::history::queries::spikes::Spike;
use crate::history::queries::{Breakdown, Series, Subject, readings, spikes};
use crate::presence::stats::ReadingStats;
use crate::ranking::reader::board::{BOARD_LENGTH, Board};
use crate::ranking::reader::period::Period;
use crate::ranking::reader::query::BoardQuery;
use crate::storage::site::Site;
use crate::web::dashboard::alerts;
use crate::web::dashboard::widgets::charts::ChartData;
use crate::web::dashboard::widgets::layout::build_item_url;
use crate::web::dashboard::widgets::ranking::RankingTableBuilder;
use crate::web::dashboard::widgets::table::{Cell, Table};
use crate::web::dashboard::widgets::{referrals, shares};
use crate::web::http::App;
use crate::web::http::fields::Fields;
use crate::web::render::page::Page;

const PAST_WEEKS: i32 = 3;
const MAX_RANKING_ROWS: usize = 8;
const MAX_REVIEW_ROWS: usize = 10;
const MAX_EVENT_ROWS: usize = 5;
const WHOLE_SITE: &Subject = &Subject::Site(None);

pub struct Overview {
    pub is_stale: bool,
    pub summary: Summary,
    /// Spikes in views that may be fraudulent.
    pub review: Table,
    pub events: Table,
    /// Today's referral tables, each with its title. The referrers come first.
    pub referrals: Vec<(String, Table)>,
    pub minutes: ChartData,
    /// Hourly views: today first, then the same weekday of previous weeks.
    pub days: Vec<Series>,
    /// Today's imported views, which have a day but no hour.
    pub imported_views: i64,
    pub top: Table,
    pub rising: Table,
    pub sources: Table,
    pub outcomes: Table,
}

pub struct Summary {
    pub today: Breakdown,
    /// Today's views in completed hours, compared with the same hours a week ago.
    pub change_percent: Option<i64>,
    pub last_hour: i64,
    pub last_minute: i64,
    pub reading: ReadingStats,
    pub failing_webhooks: i64,
    pub paused_webhooks: i64,
    /// The number of recent rate-limited visits, if it is high enough to suggest an untrusted
    /// proxy.
    pub limited_visits: Option<i64>,
    pub has_unknown_ip: bool,
}

/// The part of the overview that is read from memory, and so is streamed far more often.
pub struct CurrentReaders {
    /// `None` while presence data is unavailable.
    pub reader_count: Option<i64>,
    pub items: Table,
}

impl CurrentReaders {
    pub async fn load(app: &App, page: &Page) -> Result<Self> {
        let board =
            app.boards.get(&BoardQuery::current(Window::Reading, Filter::default())).await?;
        let mut items = build_ranking_table(app, page, "reading", &board);
        items.headers.pop();
        items.headers.push(page.translate(msg!("overview-readers")));
        Ok(Self {
            reader_count: app.presence.current_readers().map(|readers| readers.total),
            items,
        })
    }
}

impl Overview {
    pub async fn load(app: &App, page: &Page) -> Result<Self> {
        let (site, calendar, now) = (&app.site, &page.calendar, page.now);
        let last_hour = Period::Current(Window::Now).span(calendar, now);
        let minutes = queries::load_series(site, WHOLE_SITE, Grain::Minute, last_hour).await?;
        let today_span = calendar.day_at(now);
        let mut days = vec![queries::load_series(site, WHOLE_SITE, Grain::Hour, today_span).await?];
        for weeks in 1..=PAST_WEEKS {
            days.push(load_comparable_hours(site, calendar.day_range(now, -7 * weeks, 1)).await?);
        }
        let two_hours =
            Span::new(calendar.hour_at(last_hour.start).start, calendar.hour_at(now).end);
        let (referrals, today) = Referrals::load_with_breakdown(
            site,
            (WHOLE_SITE, today_span),
            referrals::get_row_limit(page),
        )
        .await?;
        let summary = Summary {
            today,
            reading: readings::load_item_reading(site, ItemNo::NONE, today_span).await?,
            failing_webhooks: outbox::count_failing_webhooks(site).await?,
            paused_webhooks: webhooks::count_paused(site).await?,
            change_percent: compute_change_percent(&days[0], &days[1], now),
            last_hour: minutes.views().sum(),
            last_minute: minutes.0.iter().nth_back(1).map_or(0, |(_, views)| *views),
            has_unknown_ip: app.counter.diagnostics.has_unknown_ip(now),
            limited_visits: detect_excess_limiting(
                &queries::load_breakdown(site, WHOLE_SITE, two_hours).await?,
            ),
        };
        let board =
            async |window| app.boards.get(&BoardQuery::current(window, Filter::default())).await;
        let (top, rising) = (board(Window::Day).await?, board(Window::Rising).await?);
        let spikes = spikes::find_recent_spikes(site, &site.postgres.admin).await?;
        Ok(Self {
            is_stale: top.is_stale || rising.is_stale || app.archiver.job.health.is_failing(),
            review: build_review_table(app, page, &spikes),
            events: alerts::tables::load_events_table(app, page, MAX_EVENT_ROWS).await?,
            referrals: referrals::build_tables(page, referrals, &summary.today, &Fields::default()),
            minutes: ChartData::single(page, Grain::Minute, minutes),
            top: build_ranking_table(app, page, "top", &top),
            rising: build_ranking_table(app, page, "rising", &rising),
            sources: shares::build_sources_table(page, &summary.today),
            outcomes: shares::build_outcomes_table(page, &summary.today),
            summary,
            days,
            imported_views: queries::count_imported_views(site, WHOLE_SITE, today_span).await?,
        })
    }
}

/// Empty if `day` has imported views, since its hours then understate it.
async fn load_comparable_hours(site: &Site, day: Span) -> Result<Series> {
    match queries::count_imported_views(site, WHOLE_SITE, day).await? {
        0 => queries::load_series(site, WHOLE_SITE, Grain::Hour, day).await,
        _ => Ok(Series::default()),
    }
}

fn compute_change_percent(today: &Series, week_ago: &Series, now: i64) -> Option<i64> {
    let finished_hours = today.0.partition_point(|(start, _)| *start <= now) - 1;
    let [today, previous] =
        [today, week_ago].map(|day| day.views().take(finished_hours).sum::<i64>());
    (previous > 0).then(|| (today - previous) * 100 / previous)
}

fn detect_excess_limiting(recent: &Breakdown) -> Option<i64> {
    let limited = recent.outcomes[Outcome::Limited as usize];
    (limited >= 20 && limited * 20 >= recent.counted()).then_some(limited)
}

fn build_ranking_table(app: &App, page: &Page, name: &'static str, board: &Board) -> Table {
    let row_limit = if Table::is_requested(page, name) { BOARD_LENGTH } else { MAX_RANKING_ROWS };
    let mut builder = RankingTableBuilder::narrow(app, page);
    let rows = builder.build_rows(&board.scores, row_limit);
    let note = (board.scores.len() > row_limit)
        .then(|| page.translate(msg!("table-board-truncated", count = BOARD_LENGTH)));
    Table { note, ..builder.build_table(name, rows) }
}

fn build_review_table(app: &App, page: &Page, spikes: &[Spike]) -> Table {
    let rows = spikes.iter().filter_map(|spike| {
        let index = app.catalog.index();
        let entry = index.get(spike.item)?;
        let report_url = build_item_url("/editor/item", entry.kind(), entry.id());
        let day = page.time_formatter().format_input_value(Grain::Day, spike.hour);
        Some(vec![
            Cell::Link(entry.title().into(), format!("{report_url}&from={day}#discount")),
            page.time_formatter().format_date_time(spike.hour).into(),
            Cell::Number(spike.views),
            Cell::Number(spike.usual.round() as i64),
        ])
    });
    let headers = [msg!("column-item"), msg!("hour"), msg!("views"), msg!("overview-usual")];
    Table::truncated(page, "review", headers, rows, MAX_REVIEW_ROWS)
}
