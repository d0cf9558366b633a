//! Turns a board into the data of its island, and renders the island.

use axum::body::Bytes;
use leptos::prelude::*;

use super::sparklines;
use crate::base::clock::MINUTE;
use crate::base::domain::{Row, Window};
use crate::base::error::Result;
use crate::base::language::{Language, msg};
use crate::catalog::index::Filter;
use crate::catalog::schema::{group, id, json_to_text};
use crate::counting::days::MAX_BACKDATING;
use crate::ranking::reader::board::Board;
use crate::ranking::reader::period::{Direction, Period};
use crate::ranking::reader::query::BoardQuery;
use crate::web::http::App;
use crate::web::islands::board::LiveBoard;
use crate::web::islands::data::{BoardView, Labels, Movement, RowView, Status};
use crate::web::parameters::ranking::RankingRequest;
use crate::web::render::format::TimeFormatter;

/// Height is reserved for at most this many rows, which is more than fits on a screen.
const MAX_RESERVED_ROWS: usize = 10;

/// The board that a page shows, and its presentation.
#[derive(Clone, Debug, Hash)]
pub struct BoardRequest {
    pub ranking: RankingRequest,
    pub language: Language,
    /// A compact board has no sparklines.
    pub is_compact: bool,
}

impl BoardRequest {
    pub fn compact(window: Window, filter: Filter, limit: usize, language: Language) -> Self {
        Self {
            ranking: RankingRequest::new(BoardQuery::current(window, filter), limit),
            language,
            is_compact: true,
        }
    }

    /// The island's HTML.
    pub async fn render_html(&self, app: &App) -> Result<Bytes> {
        let board = app.boards.get(&self.ranking.query).await?;
        let status = self.get_status(app, &board);
        let sparkline_version = app.site.clock.now() / sparklines::REFRESH_INTERVAL_SECONDS;
        let html = app.caches.boards.get(
            self,
            (
                board.digest(self.ranking.limit),
                status,
                sparkline_version,
                self.count_site_readers(app),
                app.catalog.kinds().digest(),
                RankingRequest::get_fields_version(app),
            ),
            async || {
                let initial = self.build_view(app, &board, status).await?;
                let stream = (status != Status::Final).then(|| self.build_stream_url(app));
                let (labels, is_compact) = (translate_labels(self.language), self.is_compact);
                let may_grow = matches!(status, Status::Live | Status::Stale);
                let reserved_rows =
                    if may_grow { self.ranking.limit.min(MAX_RESERVED_ROWS) } else { 0 };
                let island = || {
                    view! { <LiveBoard initial stream labels is_compact reserved_rows /> }.to_html()
                };
                Ok(Owner::new().with(island).into())
            },
        );
        html.await
    }

    pub(super) fn get_status(&self, app: &App, board: &Board) -> Status {
        let archived_until = || app.site.clock.now() - app.archiver.lag().as_secs() as i64;
        match self.ranking.query.period {
            _ if board.is_stale => Status::Stale,
            Period::Current(_) => Status::Live,
            _ if board.span.end > app.site.clock.now() => Status::Live,
            _ if archived_until() > board.span.end + MAX_BACKDATING + MINUTE => Status::Final,
            _ => Status::Provisional,
        }
    }

    /// The number of readers on the whole site, if this board shows it.
    fn count_site_readers(&self, app: &App) -> Option<i64> {
        let is_current = matches!(self.ranking.query.period, Period::Current(_));
        let readers = app
            .presence
            .current_readers()
            .filter(|_| is_current && !self.is_compact && self.ranking.shows_views)?;
        Some(readers.total).filter(|&total| total > 0)
    }

    fn build_stream_url(&self, app: &App) -> String {
        let query = self.ranking.to_fields(&app.site.calendar);
        query.with("language", self.language).with("compact", self.is_compact).to_url("/live")
    }

    pub(super) async fn build_view(
        &self,
        app: &App,
        board: &Board,
        status: Status,
    ) -> Result<BoardView> {
        let (calendar, kinds, language) = (&app.site.calendar, app.catalog.kinds(), self.language);
        let mut sparklines = match self.is_compact || !self.ranking.shows_views {
            true => Vec::new().into_iter(),
            false => {
                sparklines::load_sparklines(app, &self.ranking.query, board, self.ranking.limit)
                    .await
                    .into_iter()
            }
        };
        let rows = &board.rows[..self.ranking.limit.min(board.rows.len())];
        let max_views = rows.iter().map(|row| row.views).max().unwrap_or(0).max(1);
        let mut extra_fields = self.ranking.load_extra_fields(app, board).await?.into_iter();
        let shows_kind = self.ranking.query.filter.kind.is_none() && kinds.listed().len() > 1;
        let shows_views = self.ranking.shows_views;
        let lines = rows.iter().map(|row| {
            let location = describe_location(row);
            let kind = (shows_kind || location.is_empty())
                .then(|| kinds.get_or_default(row.kind).label(language));
            let extra_fields =
                self.ranking.fields.iter().zip(extra_fields.next().unwrap_or_default());
            let extra_fields = extra_fields.filter(|(name, _)| name.as_str() != "image");
            let extra_fields = extra_fields
                .map(|(_, value)| format!("{:.100}", json_to_text(&value)))
                .filter(|text| !text.is_empty());
            RowView {
                key: format!("{}/{}", row.kind, row.id),
                title: row.title.clone(),
                url: row.url.clone(),
                about: kind
                    .into_iter()
                    .chain(location)
                    .chain(extra_fields)
                    .collect::<Vec<_>>()
                    .join(" · "),
                views: if shows_views { language.format_number(row.views) } else { String::new() },
                share: if shows_views { row.views * 100 / max_views } else { 0 },
                movement: describe_movement(row, language),
                sparkline: sparklines.next().unwrap_or_default(),
            }
        });
        let earlier = self.ranking.query.period.format_adjacent_at(
            calendar,
            board.span.end - 1,
            Direction::Earlier,
        );
        Ok(BoardView {
            lines: lines.collect(),
            period: TimeFormatter { calendar, language }
                .format_period(self.ranking.query.period, board.span),
            status,
            readers: self
                .count_site_readers(app)
                .map(|count| language.translate(&msg!("board-readers", count = count)))
                .unwrap_or_default(),
            earlier: earlier.map(|at| id::encode_component(&at).to_string()),
            standing: None,
        })
    }
}

/// The last levels of the row's group, and the hint that distinguishes rows with the same title.
fn describe_location(row: &Row) -> Vec<String> {
    let is_hint_the_group = row.hint.is_some() && row.hint == row.group;
    let group = row
        .group
        .iter()
        .map(|name| group::format_last_levels(name, if is_hint_the_group { 3 } else { 2 }));
    group.chain(row.hint.clone().filter(|_| !is_hint_the_group)).collect()
}

fn translate_labels(language: Language) -> Labels {
    Labels {
        live: language.translate(&msg!("status-live")),
        stale: language.translate(&msg!("status-stale")),
        provisional: language.translate(&msg!("status-provisional")),
        finalized: language.translate(&msg!("status-final")),
        empty: language.translate(&msg!("board-empty")),
    }
}

fn describe_movement(row: &Row, language: Language) -> Movement {
    let (direction, mark, label) =
        match row.previous_rank.map(|previous| i64::from(previous) - i64::from(row.rank)) {
            None => ("new", None, msg!("movement-new")),
            Some(0) => ("same", Some("–".into()), msg!("movement-same")),
            Some(up @ 1..) => ("up", Some(format!("▲{up}")), msg!("movement-up", positions = up)),
            Some(up) => ("down", Some(format!("▼{}", -up)), msg!("movement-down", positions = -up)),
        };
    let label = language.translate(&label);
    Movement { direction: direction.into(), mark: mark.unwrap_or_else(|| label.clone()), label }
}
