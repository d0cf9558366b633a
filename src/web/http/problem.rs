//! Errors as RFC 9457 problems.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::base::error::Error;
use crate::base::language::{Message, msg};

/// An RFC 9457 problem.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    /// Always `about:blank`: the status is the kind of problem.
    r#type: String,
    pub title: String,
    pub status: u16,
    /// The cause, in words.
    pub detail: String,
    /// The cause as a translatable message, for an error page.
    #[serde(skip)]
    message: Option<Box<Message>>,
}

impl Problem {
    pub fn new(status: StatusCode, cause: impl Into<Message>) -> Self {
        let (title, cause) = (status.canonical_reason().unwrap_or_default().into(), cause.into());
        let (detail, message) = (cause.to_string(), Some(Box::new(cause)));
        Self { r#type: "about:blank".into(), title, status: status.as_u16(), detail, message }
    }

    pub fn into_message(self) -> Message {
        self.message.map_or_else(|| self.detail.into(), |message| *message)
    }

    pub fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(cause) => Self::new(StatusCode::BAD_REQUEST, cause),
            Error::Unauthorized(cause) => Self::new(StatusCode::UNAUTHORIZED, cause),
            Error::Forbidden(cause) => Self::new(StatusCode::FORBIDDEN, cause),
            Error::NotFound(cause) => Self::new(StatusCode::NOT_FOUND, cause),
            Error::Conflict(cause) => Self::new(StatusCode::CONFLICT, cause),
            Error::TooLarge(cause) => Self::new(StatusCode::PAYLOAD_TOO_LARGE, cause),
            Error::Throttled(cause) => Self::new(StatusCode::TOO_MANY_REQUESTS, cause),
            Error::Unavailable(_) | Error::Timeout { .. } => Self {
                detail: error.to_string(),
                ..Self::new(StatusCode::SERVICE_UNAVAILABLE, msg!("error-unavailable"))
            },
            error if error.is_outage() => {
                tracing::warn!(%error, "a request failed");
                Self::new(StatusCode::SERVICE_UNAVAILABLE, msg!("error-unavailable"))
            }
            error => {
                tracing::error!(%error, "a request failed");
                Self::new(StatusCode::INTERNAL_SERVER_ERROR, msg!("error-internal"))
            }
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let body = serde_json::to_vec(&self).unwrap_or_default();
        let media_type = [(header::CONTENT_TYPE, "application/problem+json")];
        let mut response = (self.status(), media_type, body).into_response();
        let extra_header = match self.status() {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            StatusCode::SERVICE_UNAVAILABLE => Some((header::RETRY_AFTER, "1")),
            _ => None,
        };
        response
            .headers_mut()
            .extend(extra_header.map(|(name, value)| (name, HeaderValue::from_static(value))));
        // On the routes of pages, `render_error_page` replaces the JSON with HTML.
        response.extensions_mut().insert(self);
        response
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        Problem::from(self).into_response()
    }
}

/// The handler for a method that a route does not have.
pub async fn reject_method() -> Problem {
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, "this route does not take that method")
}
