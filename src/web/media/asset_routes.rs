//! The routes of the files that are built into the binary.

use std::collections::HashMap;
use std::io::Write;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::assets::{IMMUTABLE_CACHE_CONTROL, RELOAD_PORT, VERSION, find_file};
use super::memory_directory::{MemoryDirectory, MemoryFile};
use crate::base::error::{Error, Result};
use crate::web::http::App;

const COUNTING_SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/hotboard.js"));
const EMBED_SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/embed.js"));

static SCRIPTS: LazyLock<HashMap<String, MemoryFile>> =
    LazyLock::new(|| build_scripts(COUNTING_SCRIPT));
static COOKIELESS_SCRIPTS: LazyLock<HashMap<String, MemoryFile>> =
    LazyLock::new(|| build_scripts(&COUNTING_SCRIPT.replace("mayStore=true", "mayStore=false")));

/// The scripts that other sites load by a fixed URL, which therefore has no version.
pub fn build_script_routes() -> Router<App> {
    Router::new().route("/hotboard.js", get(serve_script)).route("/embed.js", get(serve_script))
}

pub fn build_file_routes() -> Router<App> {
    let icon_headers =
        [(header::CONTENT_TYPE, "image/svg+xml"), (header::CACHE_CONTROL, "public, max-age=86400")];
    Router::new()
        .route("/assets/{version}/{file}", get(serve_asset))
        .route("/favicon.svg", get((icon_headers, include_str!("../../../public/favicon.svg"))))
}

/// Every `version` gets the current file, so that a page which a CDN cached before an upgrade still
/// has styles. Only the current version's response is immutable.
async fn serve_asset(
    Path((version, name)): Path<(String, String)>,
    request: Request,
) -> Result<Response> {
    if name.contains('/') || find_file(&name).is_none() {
        return Err(Error::NotFound("no such file".into()));
    }
    let is_immutable = version == *VERSION && RELOAD_PORT.is_none();
    let cache_control = if is_immutable { IMMUTABLE_CACHE_CONTROL } else { "no-cache" };
    let response = MemoryDirectory(open_asset).serve(request).await?;
    Ok(set_cache_control(response.into_response(), cache_control))
}

/// An error, such as a 412 for `If-Match` or a 416 for `Range`, must not reach a shared cache.
fn set_cache_control(mut response: Response, cache_control: &'static str) -> Response {
    if response.status().is_success() || response.status() == StatusCode::NOT_MODIFIED {
        response
            .headers_mut()
            .insert(header::CACHE_CONTROL, HeaderValue::from_static(cache_control));
    }
    response
}

fn open_asset(name: &str) -> Option<MemoryFile> {
    let file = find_file(name)?;
    let modified_at = Duration::from_secs(file.metadata.last_modified().unwrap_or(0));
    Some(MemoryFile::new(Bytes::from_owner(file.data), SystemTime::UNIX_EPOCH + modified_at))
}

async fn serve_script(State(app): State<App>, request: Request) -> Result<Response> {
    let directory = match app.settings.counting.is_cookieless {
        true => MemoryDirectory(|name| COOKIELESS_SCRIPTS.get(name).cloned()),
        false => MemoryDirectory(|name| SCRIPTS.get(name).cloned()),
    };
    let content_type = [(header::CONTENT_TYPE, "text/javascript; charset=utf-8")];
    let response = (content_type, directory.serve(request).await?).into_response();
    Ok(set_cache_control(response, "public, max-age=3600"))
}

/// Both scripts and their gzipped variants, by file name.
fn build_scripts(counting_script: &str) -> HashMap<String, MemoryFile> {
    let (mut files, now) = (HashMap::new(), SystemTime::now());
    for (name, source) in [("hotboard.js", counting_script), ("embed.js", EMBED_SCRIPT)] {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
        let gzipped = encoder.write_all(source.as_bytes()).and_then(|()| encoder.finish());
        let gzipped = gzipped.expect("writing to memory succeeds");
        files.insert(format!("{name}.gz"), MemoryFile::new(gzipped.into(), now));
        files.insert(name.into(), MemoryFile::new(source.to_owned().into(), now));
    }
    files
}
