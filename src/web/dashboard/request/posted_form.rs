//! Reads a posted form and its uploads, with size limits and CSRF protection.

use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{FromRequest, FromRequestParts, Multipart, Request};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;

use super::guard::Dashboard;
use crate::base::error::{Error, Result};
use crate::base::language::msg;
use crate::catalog::editing::kinds::MAX_FIELDS;
use crate::web::http::fields::Fields;
use crate::web::http::{App, body, client};

pub const MAX_UPLOAD_BYTES: usize = 1 << 30;
const MAX_FORM_BYTES: usize = 4 << 20;
/// The item form has up to three parts for each field.
const MAX_PARTS: usize = 100 + 3 * MAX_FIELDS;
const CSRF_ERROR: Error = Error::Forbidden(msg!("error-csrf"));

pub struct Upload {
    pub name: String,
    pub file: NamedTempFile,
    /// The SHA-256 of the content, in hex.
    pub digest: String,
}

/// Extractor for a form that a signed-in editor posted from the dashboard.
pub struct PostedForm {
    pub dashboard: Dashboard,
    pub form: Fields,
    pub uploads: Vec<Upload>,
}

impl FromRequest<App> for PostedForm {
    type Rejection = Response;

    async fn from_request(request: Request, app: &App) -> Result<Self, Response> {
        let (mut parts, body) = request.into_parts();
        let dashboard = Dashboard::from_request_parts(&mut parts, app).await?;
        Self::read(dashboard, Request::from_parts(parts, body))
            .await
            .map_err(IntoResponse::into_response)
    }
}

impl PostedForm {
    async fn read(dashboard: Dashboard, request: Request) -> Result<Self> {
        reject_cross_site_request(request.headers())?;
        let mut posted = Self { dashboard, form: Fields::default(), uploads: Vec::new() };
        let is_same_origin =
            client::get_header(request.headers(), "sec-fetch-site") == Some("same-origin");
        if body::is_multipart(request.headers()) {
            let content_length = client::get_header(request.headers(), header::CONTENT_LENGTH)
                .and_then(|value| value.parse().ok());
            if content_length > Some(MAX_UPLOAD_BYTES + MAX_FORM_BYTES) {
                return Err(build_size_error());
            }
            let parts = Multipart::from_request(request, &()).await;
            let parts = parts.map_err(|error| Error::Invalid(error.body_text().into()))?;
            posted.read_parts(parts, is_same_origin).await?;
        } else {
            posted.form =
                Fields::parse(&body::read_body(request.into_body(), MAX_FORM_BYTES).await?);
        }
        posted.check_token(is_same_origin).map(|()| posted)
    }

    async fn read_parts(&mut self, mut parts: Multipart, is_same_origin: bool) -> Result<()> {
        let mut remaining_bytes = MAX_UPLOAD_BYTES;
        for _ in 0..MAX_PARTS {
            let Some(mut part) = body::with_body_timeout(parts.next_field())
                .await?
                .map_err(convert_multipart_error)?
            else {
                return Ok(());
            };
            match part.file_name().map(String::from) {
                None => {
                    let mut text = Vec::new();
                    copy_part(&mut part, &mut text, MAX_FORM_BYTES).await?;
                    self.form.0.push((
                        part.name().unwrap_or_default().into(),
                        String::from_utf8_lossy(&text).into(),
                    ));
                }
                // A file field that was left empty.
                Some(name) if name.is_empty() => {}
                Some(name) => {
                    self.check_token(is_same_origin)?;
                    let file = NamedTempFile::new()?;
                    let mut writer = tokio::fs::File::from_std(file.reopen()?);
                    let digest = copy_part(&mut part, &mut writer, remaining_bytes).await?;
                    remaining_bytes -= file.as_file().metadata()?.len() as usize;
                    self.uploads.push(Upload { name: name.replace('\0', ""), file, digest });
                }
            }
        }
        Err(Error::TooLarge(format!("the form has more than {MAX_PARTS} parts").into()))
    }

    /// The CSRF check. If the browser reports `Sec-Fetch-Site: same-origin`, the token is not
    /// checked, so that a form rendered in an earlier session can be submitted without losing its
    /// input.
    fn check_token(&self, is_same_origin: bool) -> Result<()> {
        let is_valid = is_same_origin
            || self.dashboard.session.verify_form_token(self.form.get_or_empty("token"));
        is_valid.then_some(()).ok_or(CSRF_ERROR)
    }
}

/// Copies at most `remaining_bytes` from `part` to `writer`, and returns their SHA-256 in hex.
async fn copy_part(
    part: &mut Field<'_>,
    writer: &mut (impl AsyncWriteExt + Unpin),
    mut remaining_bytes: usize,
) -> Result<String> {
    let mut digest = Sha256::new();
    while let Some(chunk) =
        body::with_body_timeout(part.chunk()).await?.map_err(convert_multipart_error)?
    {
        remaining_bytes = remaining_bytes.checked_sub(chunk.len()).ok_or_else(build_size_error)?;
        writer.write_all(&chunk).await?;
        digest.update(&chunk);
    }
    writer.flush().await?;
    Ok(hex::encode(digest.finalize()))
}

fn convert_multipart_error(error: MultipartError) -> Error {
    Error::Invalid(error.body_text().into())
}

fn build_size_error() -> Error {
    Error::TooLarge(msg!("error-upload-size", gigabytes = MAX_UPLOAD_BYTES >> 30))
}

/// Checks `Sec-Fetch-Site`, which browsers send with every request to a secure origin. Requests
/// without it are covered by the form token.
pub fn reject_cross_site_request(headers: &HeaderMap) -> Result<()> {
    match client::get_header(headers, "sec-fetch-site") {
        None | Some("same-origin" | "none") => Ok(()),
        Some(_) => Err(CSRF_ERROR),
    }
}
