//! The OpenAPI document, generated from the handlers and their types.

use std::sync::LazyLock;

use axum::http::HeaderMap;
use axum::response::Response;
use serde_json::{Value, json};
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};

use super::{
    etag, facets, history, item_list, items, kinds, rankings, readers, streams, views, visits,
};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Hotboard",
        description = "Count visits and read what is popular. Errors are RFC 9457 problems."
    ),
    paths(
        rankings::get_ranking,
        rankings::stream_ranking,
        streams::stream_rankings,
        readers::stream_readers,
        facets::get_facet_ranking,
        views::get_totals,
        visits::record_visits,
        history::get_history,
        item_list::list_items,
        item_list::put_items,
        items::get_item,
        items::put_item,
        items::patch_item,
        items::delete_item,
        items::merge_item,
        items::unmerge_item,
        kinds::list_kinds,
        kinds::put_kind,
        kinds::remove_kind
    )
)]
struct ApiDoc;

pub static DOCUMENT: LazyLock<Value> = LazyLock::new(|| {
    let mut api = ApiDoc::openapi();
    let key = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    api.components.get_or_insert_default().add_security_scheme("key", key);
    json!(api)
});

pub async fn get_document(headers: HeaderMap) -> Response {
    etag::respond_with_json(&headers, &*DOCUMENT)
}
