//! The list and detail pages of a kind. Kinds are added and removed at run time, so the first path
//! segment is a route parameter.

use axum::Router;
use axum::extract::{FromRequestParts, Path, State};
use axum::http::request::Parts;
use axum::response::Response;
use axum::routing::get;
use serde::Deserialize;

use super::{detail, list};
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::language::msg;
use crate::storage::site::settings::AccessLevel;
use crate::web::http::App;
use crate::web::http::problem::{Problem, reject_method};
use crate::web::render::page::Page;

pub fn build_routes() -> Router<App> {
    Router::new()
        .route("/{path}", get(show_list).fallback(reject_kind_method))
        .route("/{path}/", get(show_list).fallback(reject_kind_method))
        .route("/{path}/{*id}", get(show_item).fallback(reject_kind_method))
}

async fn show_list(State(app): State<App>, request: KindRequest) -> Result<Response> {
    list::show_list_page(app, request.page, request.kind).await
}

async fn show_item(State(app): State<App>, request: KindRequest) -> Result<Response> {
    detail::show_item_page(app, request.page, request.kind, &request.id).await
}

/// The extractor runs first, so a path that names no kind is a 404 for every method.
async fn reject_kind_method(_: KindRequest) -> Problem {
    reject_method().await
}

/// Checks that the reader may see the site's pages, and looks up the kind that the path names.
struct KindRequest {
    page: Page,
    kind: Kind,
    /// Empty on a list page.
    id: String,
}

#[derive(Deserialize)]
struct Segments {
    path: String,
    #[serde(default)]
    id: String,
}

impl FromRequestParts<App> for KindRequest {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let page = Page::from_request_parts(parts, app).await?;
        page.access.require(AccessLevel::Site)?;
        let not_found = || Error::NotFound(msg!("error-no-page"));
        let segments = Path::<Segments>::from_request_parts(parts, app).await;
        let Path(Segments { path, id }) = segments.map_err(|_| not_found())?;
        let find_kind = || {
            let kinds = app.catalog.kinds();
            let mut schemas = kinds.all().iter();
            Some(schemas.find(|schema| schema.path.strip_prefix('/') == Some(&*path))?.kind)
        };
        let kind = app.site.poller.find_or_refresh(find_kind).await?.ok_or_else(not_found)?;
        Ok(Self { page, kind, id })
    }
}
