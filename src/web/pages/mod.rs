//! The readers' pages.

mod api_docs;
mod crawlers;
mod detail;
mod embed;
mod feed;
mod front;
mod kind_routes;
mod language;
mod list;
mod period;
mod popular;

use axum::Router;
use axum::response::Redirect;
use axum::routing::{any, get};

use super::render::page::Page;
use crate::base::error::{Error, Result};
use crate::base::language::msg;
use crate::storage::site::settings::AccessLevel;
use crate::web::http::App;

pub fn build_routes() -> Router<App> {
    Router::new()
        .route("/", get(front::show_front_page))
        .route("/popular", get(popular::show_popular_page))
        .route("/popular.xml", get(feed::get_feed))
        .route("/embed", get(embed::show_embed_page))
        .route("/robots.txt", get(crawlers::get_robots_txt))
        .route("/sitemap.xml", get(crawlers::get_sitemap_index))
        .route("/sitemap/{part}", get(crawlers::get_sitemap_part))
        .route("/api/docs", get(api_docs::show_api_docs))
        .route("/language/{language}", get(language::set_language))
        .merge(kind_routes::build_routes())
        // Without these, the routes of the kinds would match.
        .route("/popular/", any(handle_unknown_path))
        .route("/embed/", any(handle_unknown_path))
        .route("/editor/", any(handle_unknown_path))
        .route("/editor/{*rest}", any(handle_unknown_path))
        .fallback(handle_unknown_path)
}

/// Redirects a built-in page's path with a trailing slash to that page. Anything else is a 404.
async fn handle_unknown_path(page: Page) -> Result<Redirect> {
    if let Some(path) = page.uri.path().strip_suffix('/').filter(|path| is_builtin_page(path)) {
        return Ok(Redirect::permanent(&page.query.to_url(path)));
    }
    page.access.require(AccessLevel::Site)?;
    Err(Error::NotFound(msg!("error-no-page")))
}

fn is_builtin_page(path: &str) -> bool {
    matches!(path, "/popular" | "/embed" | "/editor")
        || (path.starts_with("/editor/") && !path.contains("//"))
}
