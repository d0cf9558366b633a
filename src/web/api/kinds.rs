//! The routes under `/api/v1/kinds`.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::catalog::editing::kinds;
use crate::catalog::editing::kinds::Definition;
use crate::catalog::schema::{Kinds, Schema};
use crate::history::moderation::deletion;
use crate::web::http::api_key::{ReadKey, WriteKey};
use crate::web::http::fields::Fields;
use crate::web::http::problem::Problem;
use crate::web::http::query::{self, PathParams, Query};
use crate::web::http::{App, body};

const MAX_BODY_BYTES: usize = 64 << 10;

#[derive(Serialize, ToSchema)]
pub struct KindList {
    kinds: Vec<Schema>,
}

/// List the kinds
#[utoipa::path(get, path = "/api/v1/kinds", operation_id = "list_kinds", security(("key" = [])), responses(
    (status = 200, description = "Each kind with its own fields", body = KindList),
    (status = "4XX", description = "No key", body = Problem, content_type = "application/problem+json"),
))]
pub async fn list_kinds(State(app): State<App>, _: ReadKey) -> Result<Json<KindList>> {
    let kinds = Kinds::load(&app.site.postgres.admin).await?;
    Ok(Json(KindList { kinds: kinds.all().iter().map(|schema| (**schema).clone()).collect() }))
}

/// Add a kind, or add fields to one
///
/// It never removes anything.
#[utoipa::path(put, path = "/api/v1/kinds/{name}", operation_id = "put_kind", params(("name" = inline(Kind), Path)), request_body = Definition, security(("key" = [])), responses(
    (status = 200, description = "Changed", body = Schema),
    (status = 201, description = "Added", body = Schema),
    (status = "4XX", description = "Nothing was changed", body = Problem, content_type = "application/problem+json"),
))]
pub async fn put_kind(
    State(app): State<App>,
    key: WriteKey,
    PathParams(kind): PathParams<Kind>,
    body: Body,
) -> Result<Response> {
    let definition = body::parse_json(&body::read_body(body, MAX_BODY_BYTES).await?)?;
    let (schema, is_new) = kinds::define_kind(&app.site, &key.actor, kind, definition).await?;
    app.show_edits().await;
    Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, Json(schema)).into_response())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct RemoveKindParams {
    /// Remove only this field.
    field: Option<String>,
    /// Go ahead even though items or values are lost.
    #[serde(default)]
    confirm: bool,
}

/// Remove a kind, or one of its fields
#[utoipa::path(delete, path = "/api/v1/kinds/{name}", operation_id = "remove_kind", params(("name" = inline(Kind), Path), RemoveKindParams), security(("key" = [])), responses(
    (status = 204, description = "Removed"),
    (status = 409, description = "It holds data, and `confirm` was not sent", body = Problem, content_type = "application/problem+json"),
    (status = "4XX", description = "Nothing was changed", body = Problem, content_type = "application/problem+json"),
))]
pub async fn remove_kind(
    State(app): State<App>,
    key: WriteKey,
    PathParams(kind): PathParams<Kind>,
    fields: Fields,
    Query(RemoveKindParams { field, confirm }): Query<RemoveKindParams>,
) -> Result<StatusCode> {
    match field {
        Some(field) => kinds::remove_field(&app.site, &key.actor, kind, &field, confirm).await?,
        // An empty `field=` is a client's mistake, and must not remove the whole kind.
        None if fields.get_all("field").next().is_some() => {
            return Err(query::missing_parameter_error("field"));
        }
        None => deletion::remove_kind(&app.site, &key.actor, kind, confirm).await?,
    }
    app.show_edits().await;
    Ok(StatusCode::NO_CONTENT)
}
