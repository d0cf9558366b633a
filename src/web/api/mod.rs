//! The JSON API, its event streams, and the routes that operators probe.

mod etag;
mod facets;
mod health;
pub mod heartbeat;
mod history;
mod item_json;
mod item_list;
mod item_schema;
mod items;
mod kinds;
pub mod openapi;
mod parameters;
mod rankings;
mod readers;
mod streams;
mod views;
mod visits;

use axum::Router;
use axum::http::StatusCode;
use axum::middleware::from_fn;
use axum::routing::{any, get, post, put};

use crate::web::http::App;
use crate::web::http::problem::Problem;

/// The routes that need no key, and that a page of any origin may read.
pub fn build_public_routes() -> Router<App> {
    Router::new()
        .route("/api/v1/rankings", get(rankings::get_ranking))
        .route("/api/v1/rankings/stream", get(rankings::stream_ranking))
        .route("/api/v1/rankings/streams", get(streams::stream_rankings))
        .route("/api/v1/readers/stream", get(readers::stream_readers))
        .route("/api/v1/views", get(views::get_totals))
        .route("/api/openapi.json", get(openapi::get_document))
        .route("/api/v1/facets/{name}", get(facets::get_facet_ranking))
        .route_layer(from_fn(parameters::reject_unknown_parameters))
}

pub fn build_same_origin_routes() -> Router<App> {
    Router::new()
        .route("/api/v1/visits", post(visits::record_visits))
        .route(
            "/api/v1/items/{kind}/{*id}",
            get(items::get_item)
                .put(items::put_item)
                .patch(items::patch_item)
                .post(items::dispatch_item_action)
                .delete(items::delete_item),
        )
        .route("/api/v1/items", get(item_list::list_items).post(item_list::put_items))
        .route("/api/v1/history", get(history::get_history))
        .route("/api/v1/kinds", get(kinds::list_kinds))
        .route("/api/v1/kinds/{name}", put(kinds::put_kind).delete(kinds::remove_kind))
        .route_layer(from_fn(parameters::reject_unknown_parameters))
        .route("/healthz", get(health::check_liveness))
        .route("/readyz", get(health::check_readiness))
        .route("/metrics", get(health::render_metrics))
        .route(
            "/api/{*rest}",
            any(async || Problem::new(StatusCode::NOT_FOUND, "no such route: see /api/docs")),
        )
}
