//! The routes of a single item, under `/api/v1/items/{kind}/{id}`.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::item_json;
use super::item_schema::ItemJson;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::catalog::editing::api_writes as writes;
use crate::catalog::item::{self, Item};
use crate::catalog::schema::{Schema, Values};
use crate::history::moderation::deletion::DeletedBy;
use crate::history::moderation::{deletion, merges};
use crate::web::http::api_key::{ReadKey, WriteKey};
use crate::web::http::problem::{Problem, reject_method};
use crate::web::http::query::PathParams;
use crate::web::http::{App, body};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ItemPath {
    #[param(inline)]
    kind: Kind,
    /// Your own id for the item, percent-encoded.
    #[param(min_length = 1, max_length = 200)]
    id: String,
}

/// Read an item
#[utoipa::path(get, path = "/api/v1/items/{kind}/{id}", operation_id = "read_item", params(ItemPath), security(("key" = [])), responses(
    (status = 200, description = "The item, even if it is a draft", body = ItemJson),
    (status = "4XX", description = "No such item, or no key", body = Problem, content_type = "application/problem+json"),
))]
pub async fn get_item(
    State(app): State<App>,
    _: ReadKey,
    PathParams(ItemPath { kind, id }): PathParams<ItemPath>,
) -> Result<Response> {
    let schema = Schema::load(&app.site.postgres.admin, kind).await?;
    let item = item::require_by_id(&app.site.postgres.admin, kind, &id).await?;
    Ok(Json(item.as_json(&schema, &app.site.calendar)).into_response())
}

/// Create or replace an item
///
/// A field that is left out is cleared, except for `views`, `tags`, `aliases` and the fields that an owner added,
/// and for `draft`, `hidden` and `published_at` where an editor set them. Counted views are never touched.
#[utoipa::path(put, path = "/api/v1/items/{kind}/{id}", operation_id = "put_item", params(ItemPath), request_body = ItemJson, security(("key" = [])), responses(
    (status = 200, description = "Replaced", body = ItemJson),
    (status = 201, description = "Created", body = ItemJson),
    (status = "4XX", description = "Nothing was changed", body = Problem, content_type = "application/problem+json"),
))]
pub async fn put_item(
    State(app): State<App>,
    key: WriteKey,
    PathParams(ItemPath { kind, id }): PathParams<ItemPath>,
    body: Body,
) -> Result<Response> {
    let (schema, values) = read_item_body(&app, kind, &id, body).await?;
    let (item, is_new) = writes::put_item(&app.site, &key.actor, kind, values).await?;
    app.show_edits().await;
    let status = if is_new { StatusCode::CREATED } else { StatusCode::OK };
    Ok((status, build_write_response(&app, &key, &schema, &item)).into_response())
}

/// Change some of an item's fields
///
/// A field that is left out stays as it is, and null clears one.
#[utoipa::path(patch, path = "/api/v1/items/{kind}/{id}", operation_id = "patch_item", params(ItemPath), request_body = ItemJson, security(("key" = [])), responses(
    (status = 200, description = "The whole item", body = ItemJson),
    (status = "4XX", description = "Nothing was changed", body = Problem, content_type = "application/problem+json"),
))]
pub async fn patch_item(
    State(app): State<App>,
    key: WriteKey,
    PathParams(ItemPath { kind, id }): PathParams<ItemPath>,
    body: Body,
) -> Result<Response> {
    let (schema, values) = read_item_body(&app, kind, &id, body).await?;
    let item = writes::patch_item(&app.site, &key.actor, kind, values).await?;
    app.show_edits().await;
    Ok(build_write_response(&app, &key, &schema, &item))
}

/// Delete an item
///
/// An item that is created later with the same id starts from no views.
#[utoipa::path(delete, path = "/api/v1/items/{kind}/{id}", operation_id = "delete_item", params(ItemPath), security(("key" = [])), responses(
    (status = 204, description = "Deleted"),
    (status = "4XX", description = "No such item, or no key", body = Problem, content_type = "application/problem+json"),
))]
pub async fn delete_item(
    State(app): State<App>,
    key: WriteKey,
    PathParams(ItemPath { kind, id }): PathParams<ItemPath>,
) -> Result<StatusCode> {
    Schema::load(&app.site.postgres.admin, kind).await?;
    deletion::delete_item(&app.site, &key.actor, kind, &id, DeletedBy::Key).await?;
    app.show_edits().await;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Merge {
    /// The id of the item that stays.
    into: String,
}

/// Handles `POST …/{id}/merge` and `POST …/{id}/unmerge`. An id may contain slashes, so the router
/// delivers the action as the last segment of `id`.
pub async fn dispatch_item_action(
    State(app): State<App>,
    key: WriteKey,
    PathParams(ItemPath { kind, id }): PathParams<ItemPath>,
    body: Body,
) -> Result<Response> {
    let schema = Schema::load(&app.site.postgres.admin, kind).await?;
    let item = match id.rsplit_once('/') {
        Some((id, "merge")) => merge_item(&app, &key, kind, id, body).await?,
        Some((id, "unmerge")) => unmerge_item(&app, &key, kind, id).await?,
        _ => return Ok(reject_method().await.into_response()),
    };
    app.show_edits().await;
    Ok(build_write_response(&app, &key, &schema, &item))
}

/// Merge an item into another
///
/// The other gains its views and their history, and its id and address as aliases. A published item cannot
/// be merged into a draft or a scheduled one, nor a scheduled one into a draft.
#[utoipa::path(post, path = "/api/v1/items/{kind}/{id}/merge", operation_id = "merge_item", params(ItemPath),
    request_body = Merge, security(("key" = [])), responses(
    (status = 200, description = "The item that stays", body = ItemJson),
    (status = "4XX", description = "Nothing was changed", body = Problem, content_type = "application/problem+json"),
))]
async fn merge_item(app: &App, key: &WriteKey, kind: Kind, id: &str, body: Body) -> Result<Item> {
    let parsed = serde_json::from_slice(&body::read_body(body, item_json::MAX_BYTES).await?);
    let Merge { into } = parsed
        .map_err(|error| Error::Invalid(format!("the body: {:.300}", error.to_string()).into()))?;
    merges::merge_items(&app.site, &key.actor, kind, id, &into).await
}

/// Undo an item's merge
///
/// It gets back the views that it had. Those counted since stay with the other.
#[utoipa::path(post, path = "/api/v1/items/{kind}/{id}/unmerge", operation_id = "unmerge_item", params(ItemPath),
    security(("key" = [])), responses(
    (status = 200, description = "The item, on its own again", body = ItemJson),
    (status = "4XX", description = "Nothing was changed", body = Problem, content_type = "application/problem+json"),
))]
async fn unmerge_item(app: &App, key: &WriteKey, kind: Kind, id: &str) -> Result<Item> {
    merges::undo_merge(&app.site, &key.actor, kind, id, None).await
}

async fn read_item_body(
    app: &App,
    kind: Kind,
    id: &str,
    body: Body,
) -> Result<(Arc<Schema>, Values<'static>)> {
    let object = serde_json::from_slice(&body::read_body(body, item_json::MAX_BYTES).await?);
    let object = object.map_err(|error| {
        Error::Invalid(format!("the body is not a JSON object: {error}").into())
    })?;
    let schema = Schema::load(&app.site.postgres.admin, kind).await?;
    let values = item_json::parse_item(&schema, id, &object, &app.site.calendar);
    Ok((schema, values.map_err(|cause| Error::Invalid(cause.into()))?))
}

/// A key without the scope `read` gets only the kind and the id. Otherwise an empty `PATCH` would let
/// it read any draft.
fn build_write_response(app: &App, key: &WriteKey, schema: &Schema, item: &Item) -> Response {
    match key.can_read {
        true => Json(item.as_json(schema, &app.site.calendar)).into_response(),
        false => Json(serde_json::json!({ "kind": schema.kind, "id": item.id })).into_response(),
    }
}
