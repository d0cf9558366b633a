//! What the counting script's two requests, visits and heartbeats, have in common.

use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, header};

use super::client_ip::find_client_ip;
use super::{App, body, client};
use crate::base::error::{Error, Result};
use crate::base::ip::ClientIp;
use crate::counting::diagnostics::Rejection;
use crate::counting::visitor::ClientInfo;

const MAX_BODY_BYTES: usize = 16 << 10;

/// The browser that sent a visit or a heartbeat.
pub struct Browser {
    client_ip: ClientIp,
    user_agent: Option<HeaderValue>,
    is_editor: bool,
}

impl Browser {
    /// `staff_token` identifies an editor on sites that the session cookie does not reach.
    pub fn new(app: &App, request: &Parts, staff_token: Option<&str>) -> Self {
        let has_session = client::read_session_secret(&request.headers)
            .is_some_and(|session| app.credentials.find_editor_name(&session).is_some());
        let is_valid = |token: &str| !token.is_empty() && app.credentials.is_staff_token(token);
        Self {
            client_ip: find_client_ip(request, &app.settings),
            user_agent: request.headers.get(header::USER_AGENT).cloned(),
            is_editor: has_session || staff_token.is_some_and(is_valid),
        }
    }

    pub fn to_client_info<'a>(&'a self, token: Option<&'a str>) -> ClientInfo<'a> {
        ClientInfo {
            token: token.filter(|token| !token.is_empty()),
            client_ip: self.client_ip,
            user_agent: self.user_agent.as_ref().map_or(&[], HeaderValue::as_bytes),
            is_editor: self.is_editor,
        }
    }
}

/// Reads the form body. Fails with 403 if the request's origin is neither this site nor one of
/// `--allowed-origins`.
pub async fn read_counting_form(app: &App, headers: &HeaderMap, body: Body) -> Result<Bytes> {
    let form = body::read_body(body, MAX_BODY_BYTES).await?;
    let origin = client::get_header(headers, header::ORIGIN).unwrap_or_default();
    if !client::is_cross_origin(headers, &app.settings)
        || app.settings.origins().any(|allowed| allowed == "*" || allowed == origin)
    {
        return Ok(form);
    }
    app.counter.diagnostics.record_rejection(Rejection::Origin(format!("{origin:.200}")));
    Err(Error::Forbidden("this origin may not count visits: add it to --allowed-origins".into()))
}
