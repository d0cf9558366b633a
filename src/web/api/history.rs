//! `GET /api/v1/history`.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::base::calendar::{Grain, Span};
use crate::base::clock::DAY;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::language::msg;
use crate::catalog::item;
use crate::history::queries::{Subject, load_series};
use crate::history::retention;
use crate::history::retention::HOUR_RETENTION_DAYS;
use crate::ranking::reader::period::MAX_DAYS;
use crate::storage::site::Site;
use crate::web::http::App;
use crate::web::http::api_key::ReadKey;
use crate::web::http::problem::Problem;
use crate::web::http::query::Query;

const DEFAULT_DAYS: i32 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
#[derive(strum::Display, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Step {
    Hour,
    Day,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct HistoryParams {
    #[param(inline)]
    kind: Kind,
    #[param(min_length = 1, max_length = 200)]
    id: String,
    /// Without it, `day`. Hours are kept for 800 days.
    #[param(inline)]
    by: Option<Step>,
    /// The first day, or with a time the first hour. Without it, the last 30 days up to `to`.
    from: Option<String>,
    /// The last day or hour, which is included. Without it, now.
    to: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct History {
    /// Oldest first, with those that have no views.
    buckets: Vec<HistoryBucket>,
}

#[derive(Serialize, ToSchema)]
struct HistoryBucket {
    /// When the hour or day starts.
    #[schema(format = DateTime)]
    at: String,
    views: i64,
}

/// Read an item's views by hour or day
///
/// Discounted views and the starting total are left out. The figures may be a few seconds old.
#[utoipa::path(get, path = "/api/v1/history", operation_id = "history", params(HistoryParams), security(("key" = [])), responses(
    (status = 200, description = "The views", body = History),
    (status = "4XX", description = "No such item, a wrong parameter, or no key", body = Problem, content_type = "application/problem+json"),
))]
pub async fn get_history(
    State(app): State<App>,
    _: ReadKey,
    Query(params): Query<HistoryParams>,
) -> Result<Json<History>> {
    let site = &app.site;
    let grain = if params.by == Some(Step::Hour) { Grain::Hour } else { Grain::Day };
    let span = params.to_span(site, grain)?;
    app.catalog.resolve_schema(site, params.kind).await?;
    let item = item::require_by_id(&site.postgres.admin, params.kind, &params.id).await?;
    let series = load_series(site, &Subject::Items(vec![item.no]), grain, span).await?;
    let bucket = |(at, views)| HistoryBucket { at: site.calendar.format_rfc3339(at), views };
    Ok(Json(History { buckets: series.0.into_iter().map(bucket).collect() }))
}

impl HistoryParams {
    fn to_span(&self, site: &Site, grain: Grain) -> Result<Span> {
        let calendar = &site.calendar;
        let parse_bucket = |name, text: &Option<String>| {
            text.as_ref().map(|text| calendar.parse_bucket(name, text, grain)).transpose()
        };
        let end = parse_bucket("to", &self.to)?
            .unwrap_or(calendar.bucket_at(grain, site.clock.now()))
            .end;
        let start = parse_bucket("from", &self.from)?
            .unwrap_or(calendar.day_range(end - 1, 1 - DEFAULT_DAYS, 1))
            .start;
        let message = if end <= start {
            msg!("error-ends-first")
        } else if end - start > MAX_DAYS * DAY {
            msg!("error-period-length", days = MAX_DAYS)
        } else if grain == Grain::Hour
            && (start < retention::get_hour_cutoff(site)
                || end - start > (HOUR_RETENTION_DAYS + 2) * DAY)
        {
            msg!("error-hours-kept", days = HOUR_RETENTION_DAYS)
        } else {
            return Ok(Span::new(start, end));
        };
        Err(Error::Invalid(message))
    }
}
