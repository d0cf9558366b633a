//! API keys in requests. A handler declares the scope that it needs by its extractor's type.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use strum::VariantArray;

use super::{App, client};
use crate::auth::api_keys::ApiKeyInfo;
use crate::auth::{KeyScope, Secret};
use crate::base::error::{Error, Result};

pub type CountKey = ApiKey<{ KeyScope::Count as usize }>;
pub type ReadKey = ApiKey<{ KeyScope::Read as usize }>;
pub type WriteKey = ApiKey<{ KeyScope::Write as usize }>;

pub struct ApiKey<const SCOPE: usize> {
    /// The name under which the audit log records this key's changes.
    pub actor: String,
    pub can_read: bool,
}

impl<const SCOPE: usize> FromRequestParts<App> for ApiKey<SCOPE> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let missing = || Error::Unauthorized("send an API key as `Authorization: Bearer …`".into());
        let secret = read_bearer_token(&parts.headers).ok_or_else(missing)?;
        let key = authorize_key(app, &secret, KeyScope::VARIANTS[SCOPE]).await?;
        Ok(Self {
            actor: format!("key {}", key.name),
            can_read: key.scopes.contains(&KeyScope::Read),
        })
    }
}

pub fn read_bearer_token(headers: &HeaderMap) -> Option<Secret> {
    let (scheme, key) = client::get_header(headers, header::AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| key.trim().into())
}

async fn authorize_key(app: &App, secret: &Secret, scope: KeyScope) -> Result<ApiKeyInfo> {
    match app.site.poller.find_or_refresh(|| app.credentials.find_api_key(secret)).await? {
        Some(key) if key.scopes.contains(&scope) => Ok(key),
        Some(_) => Err(missing_scope_error(scope)),
        None => Err(Error::Unauthorized("this API key is unknown or revoked".into())),
    }
}

pub(super) fn missing_scope_error(scope: KeyScope) -> Error {
    Error::Forbidden(format!("this API key lacks the scope `{scope}`").into())
}
