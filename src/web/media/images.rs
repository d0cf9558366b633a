//! Serves uploaded images. They are read and cached in chunks, so that a slow client holds only one
//! shared chunk, and no Postgres connection.

use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use futures::{StreamExt, stream};

use super::assets::IMMUTABLE_CACHE_CONTROL;
use crate::base::clock::MINUTE;
use crate::base::error::{Error, Result};
use crate::base::timeout::with_timeout;
use crate::catalog::images;
use crate::catalog::images::{ImageFile, WIDTHS};
use crate::storage::site::settings::AccessLevel;
use crate::web::http::App;
use crate::web::http::read_access::ReadAccess;

const CHUNK_BYTES: i32 = 128 << 10;
const READ_TIMEOUT: Duration = Duration::from_secs(10);

pub fn build_routes() -> Router<App> {
    let serve_original =
        async |State(app), access, Path(name)| serve_image(app, access, name, 0).await;
    let serve_scaled = async |State(app), access, Path((width, name)): Path<(String, String)>| {
        let width = width.parse().ok().filter(|width| WIDTHS.contains(width));
        serve_image(
            app,
            access,
            name,
            width.ok_or(Error::NotFound("no picture has this width".into()))?,
        )
        .await
    };
    Router::new()
        .route("/images/{name}", get(serve_original))
        .route("/images/{width}/{name}", get(serve_scaled))
}

/// The URL of an uploaded image scaled to `width`, one of [`WIDTHS`]. `None` for an external image.
pub fn get_scaled_url(url: &str, width: u16) -> Option<String> {
    let name = url.strip_prefix(images::PATH_PREFIX).filter(|name| !name.contains(['/', ' ']))?;
    Some(format!("{}{width}/{name}", images::PATH_PREFIX))
}

/// Boards can show images, so images need the same access level. Returns the `Cache-Control` value.
pub fn authorize_image(app: &App, access: &ReadAccess) -> Result<&'static str> {
    access.require(AccessLevel::Ranks)?;
    Ok(if app.site_settings.public() == AccessLevel::Nothing {
        "private, max-age=3600"
    } else {
        IMMUTABLE_CACHE_CONTROL
    })
}

async fn serve_image(app: App, access: ReadAccess, name: String, width: u16) -> Result<Response> {
    let cache_control = authorize_image(&app, &access)?;
    // The entry is reloaded each minute, because a background job may add missing scaled copies.
    let minute = app.site.clock.now() / MINUTE;
    let lookup =
        app.caches.images.get((&name, width), minute, || ImageFile::find(&app.site, &name, width));
    let file = with_timeout("finding a picture in Postgres", READ_TIMEOUT, lookup).await?;
    let is_other_width = file.width != i32::from(width);
    let headers = [
        (header::CONTENT_TYPE, file.media_type.clone()),
        (header::CONTENT_LENGTH, file.length.to_string()),
        (
            header::CACHE_CONTROL,
            if is_other_width && cache_control == IMMUTABLE_CACHE_CONTROL {
                "public, max-age=3600"
            } else {
                cache_control
            }
            .into(),
        ),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff".into()),
    ];
    let offsets = stream::iter((0..file.length).step_by(CHUNK_BYTES as usize));
    let chunks = offsets.then(move |offset| read_chunk(app.clone(), file.clone(), offset));
    Ok((headers, Body::from_stream(chunks)).into_response())
}

async fn read_chunk(app: App, file: ImageFile, offset: i32) -> Result<Bytes> {
    let read = async || Ok(file.read_range(&app.site, offset, CHUNK_BYTES).await?.into());
    with_timeout(
        "reading a picture from Postgres",
        READ_TIMEOUT,
        app.caches.image_chunks.get((&file.name, file.width, offset), file.length, read),
    )
    .await
}
