//! `/language/{language}`: stores the reader's language in a cookie, and redirects back.

use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Redirect, Response};
use axum_extra::extract::cookie::CookieJar;

use crate::base::clock::DAY;
use crate::base::error::{Error, Result};
use crate::base::language::{Language, msg};
use crate::web::http::client;
use crate::web::http::fields::Fields;
use crate::web::render::page::LANGUAGE_COOKIE;

pub async fn set_language(Path(code): Path<String>, query: Fields) -> Result<Response> {
    let language: Language = code.parse().map_err(|_| Error::NotFound(msg!("error-no-page")))?;
    let cookie = client::build_cookie(LANGUAGE_COOKIE, language.code(), 365 * DAY);
    let back = Redirect::to(query.get_local_path("back").unwrap_or("/"));
    Ok(([(header::CACHE_CONTROL, "no-store")], CookieJar::new().add(cookie), back).into_response())
}
