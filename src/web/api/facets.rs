//! `GET /api/v1/facets/{name}`.

use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use serde::Serialize;
use utoipa::ToSchema;

use super::etag;
use crate::base::error::Result;
use crate::base::name::Name;
use crate::web::http::App;
use crate::web::http::problem::Problem;
use crate::web::http::query::PathParams;
use crate::web::http::read_access::ReadAccess;
use crate::web::parameters::filter::{FilterParams, require_facet};
use crate::web::parameters::ranking::{DEFAULT_LIMIT, RankingParams, RankingRequest};

#[derive(Serialize, ToSchema)]
struct FacetRanking<'a> {
    values: Vec<FacetRow<'a>>,
}

#[derive(Serialize, ToSchema)]
struct FacetRow<'a> {
    rank: u32,
    value: &'a str,
    /// Left out where the site makes only ranks public.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    views: Option<i64>,
}

/// Rank a facet's values
///
/// A value has the views of all the items that have it now. For `group`, the values are the full
/// names of the groups just beneath the `group` filter, or else the top ones. The figures may be a
/// few seconds old, and `rising` cannot be asked for.
#[utoipa::path(get, path = "/api/v1/facets/{name}", operation_id = "facets", params(
    ("name" = String, Path, description = "`group`, `tags`, `author` or a facet of your own", example = "tags"),
    RankingParams,
    FilterParams,
), responses(
    (status = 200, description = "The ranking", body = FacetRanking),
    (status = 304, description = "It still has the ETag in `If-None-Match`"),
    (status = "4XX", description = "A parameter is wrong", body = Problem, content_type = "application/problem+json"),
))]
pub async fn get_facet_ranking(
    State(app): State<App>,
    PathParams(name): PathParams<Name>,
    access: ReadAccess,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response> {
    let request = RankingRequest::parse(&app, &access, &uri, None, DEFAULT_LIMIT).await?;
    require_facet(&app, request.query.filter.kind, name).await?;
    let ranked = app.facets.get(name, &request.query).await?;
    let rows = ranked.iter().zip(1..).map(|((value, views), rank)| FacetRow {
        rank,
        value,
        views: request.shows_views.then_some(*views),
    });
    Ok(etag::respond_with_json(
        &headers,
        &FacetRanking { values: rows.take(request.limit).collect() },
    ))
}
