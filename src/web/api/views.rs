//! `GET /api/v1/views`.

use std::collections::BTreeMap;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::etag;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::storage::site::settings::AccessLevel;
use crate::web::http::App;
use crate::web::http::problem::Problem;
use crate::web::http::query::Query;
use crate::web::http::read_access::ReadAccess;

const MAX_IDS: usize = 100;

#[derive(Deserialize)]
pub struct TotalsParams {
    kind: Kind,
    #[serde(default, rename = "id")]
    ids: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Totals<'a> {
    /// By id, as it was sent. An unknown id has 0.
    views: BTreeMap<&'a str, i64>,
}

/// Read all-time totals
#[utoipa::path(get, path = "/api/v1/views", operation_id = "views", params(
    ("kind" = inline(Kind), Query),
    ("id" = Vec<String>, Query, min_items = 1, max_items = 100, description = "Repeated for each item"),
), responses(
    (status = 200, description = "The totals", body = Totals),
    (status = 304, description = "They still have the ETag in `If-None-Match`"),
    (status = "4XX", description = "A parameter is wrong", body = Problem, content_type = "application/problem+json"),
))]
pub async fn get_totals(
    State(app): State<App>,
    access: ReadAccess,
    Query(TotalsParams { kind, ids }): Query<TotalsParams>,
    headers: HeaderMap,
) -> Result<Response> {
    access.require(AccessLevel::Boards)?;
    let ids: Vec<&str> = ids.iter().map(String::as_str).collect();
    if ids.is_empty() || ids.len() > MAX_IDS {
        return Err(Error::Invalid(format!("send id from 1 to {MAX_IDS} times").into()));
    }
    app.catalog.resolve_schema(&app.site, kind).await?;
    let now = app.site.clock.now();
    let known =
        ids.iter().filter_map(|&id| Some((id, app.catalog.find_public_item(kind, id, now)?)));
    let (known, items): (Vec<&str>, Vec<ItemNo>) = known.unzip();

    let mut views: BTreeMap<_, _> = ids.iter().map(|&id| (id, 0)).collect();
    views.extend(known.into_iter().zip(app.totals.get(&items).await?));
    Ok(etag::respond_with_json(&headers, &Totals { views }))
}
