//! How much of the site a request may read. Editors and keys with the scope `read` may read all of
//! it, and anybody else what the owner has made public.

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::request::Parts;
use futures::{Stream, StreamExt};

use super::{App, api_key, client};
use crate::auth::{KeyScope, Secret};
use crate::base::error::{Error, Result};
use crate::base::language::msg;
use crate::storage::site::settings::AccessLevel;

#[derive(Clone)]
pub struct ReadAccess {
    pub level: AccessLevel,
    /// Kept so that an open stream can check them again. Boxed, because a public site has none.
    secrets: Option<Box<Secrets>>,
    /// Whether the request has a valid key without the scope `read`.
    lacks_scope: bool,
}

#[derive(Clone)]
struct Secrets {
    session: Option<Secret>,
    key: Option<Secret>,
}

impl FromRequestParts<App> for ReadAccess {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let access = Self::new(app, &parts.headers);
        if access.level == AccessLevel::Site || access.secrets.is_none() {
            return Ok(access);
        }
        // Another instance may have created the key or the session since the last poll.
        let _ = app.site.poller.refresh().await;
        Ok(Self::from_secrets(app, access.secrets))
    }
}

impl ReadAccess {
    pub fn new(app: &App, headers: &HeaderMap) -> Self {
        if app.site_settings.public() == AccessLevel::Site {
            return Self { level: AccessLevel::Site, secrets: None, lacks_scope: false };
        }
        let secrets = Secrets {
            session: client::read_session_secret(headers),
            key: api_key::read_bearer_token(headers),
        };
        Self::from_secrets(
            app,
            (secrets.session.is_some() || secrets.key.is_some()).then(|| secrets.into()),
        )
    }

    fn from_secrets(app: &App, secrets: Option<Box<Secrets>>) -> Self {
        let editor = secrets
            .as_ref()
            .and_then(|secrets| app.credentials.find_editor_name(secrets.session.as_ref()?));
        let key = secrets
            .as_ref()
            .and_then(|secrets| app.credentials.find_api_key(secrets.key.as_ref()?));
        let has_scope = key.map(|key| key.scopes.contains(&KeyScope::Read));
        let has_full_access = editor.is_some() || has_scope == Some(true);
        let level = if has_full_access { AccessLevel::Site } else { app.site_settings.public() };
        Self { level, secrets, lacks_scope: has_scope == Some(false) }
    }

    pub fn require(&self, required_level: AccessLevel) -> Result<()> {
        match self.lacks_scope {
            _ if self.level >= required_level => Ok(()),
            true => Err(api_key::missing_scope_error(KeyScope::Read)),
            false => Err(Error::Unauthorized(msg!("error-private"))),
        }
    }

    pub fn can_see_views(&self) -> bool {
        self.level >= AccessLevel::Boards
    }

    /// Checks this reader's access before each of `events`, and ends the stream once it is reduced.
    pub fn take_while_authorized<T>(
        self,
        app: App,
        events: impl Stream<Item = T>,
    ) -> impl Stream<Item = T> {
        let required_level = self.level.min(AccessLevel::Boards);
        events.take_while(move |_| {
            std::future::ready(
                Self::from_secrets(&app, self.secrets.clone()).level >= required_level,
            )
        })
    }
}
