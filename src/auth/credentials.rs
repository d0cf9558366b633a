//! An in-memory copy of all valid API keys and sessions, so that counting can check them without
//! Postgres.

use std::collections::HashMap;
use std::sync::Arc;

use arc_swap::ArcSwap;
use futures::future::BoxFuture;

use super::api_keys;
use super::api_keys::ApiKeyInfo;
use super::secret::Secret;
use crate::base::error::Result;
use crate::base::timeout::with_timeout;
use crate::storage::postgres::QUERY_TIMEOUT;
use crate::storage::site::Site;
use crate::storage::site::poller::Polled;

#[derive(Default)]
pub struct Credentials(ArcSwap<CredentialIndex>);

#[derive(Default)]
struct CredentialIndex {
    /// By the hash of the key's secret.
    keys: HashMap<Vec<u8>, ApiKeyInfo>,
    /// Editor names, by the hash of the session's secret.
    editors: HashMap<Vec<u8>, String>,
    /// By editor name, for editors who have a session.
    staff_tokens: HashMap<String, String>,
}

impl Credentials {
    pub fn find_api_key(&self, key: &Secret) -> Option<ApiKeyInfo> {
        self.0.load().keys.get(&key.hash()).cloned()
    }

    pub fn find_editor_name(&self, session: &Secret) -> Option<String> {
        self.0.load().editors.get(&session.hash()).cloned()
    }

    /// The token that an editor's browser sends from other sites. Its only effect is to exclude the
    /// visit from counting.
    pub fn find_staff_token(&self, editor: &str) -> Option<String> {
        self.0.load().staff_tokens.get(editor).cloned()
    }

    pub fn is_staff_token(&self, token: &str) -> bool {
        self.0.load().staff_tokens.values().any(|stored| stored == token)
    }
}

impl Polled for Credentials {
    fn update<'a>(&'a self, site: &'a Site, _: bool) -> BoxFuture<'a, Result<()>> {
        Box::pin(with_timeout("reading credentials from Postgres", QUERY_TIMEOUT, async {
            let keys = api_keys::read_keys_with_hashes(&site.postgres.polling)
                .await?
                .into_iter()
                .collect();
            let now = site.clock.now();
            // The salt in the password hash makes the staff token unguessable, and the same for all
            // of an editor's sessions.
            let sessions = sqlx::query!(
                r#"SELECT hash, editor,
                          encode(sha256(convert_to(concat('staff ', name, password_hash), 'UTF8')), 'hex') AS "pass!"
                   FROM sign_ins JOIN editors ON name = editor WHERE expires_at > $1"#,
                now,
            );
            let sessions =
                sessions.map(|row| ((row.hash, row.editor.clone()), (row.editor, row.pass)));
            let (editors, staff_tokens) =
                sessions.fetch_all(&site.postgres.polling).await?.into_iter().unzip();
            self.0.store(Arc::new(CredentialIndex { keys, editors, staff_tokens }));
            Ok(())
        }))
    }

    fn clear(&self) {
        self.0.store(Arc::default());
    }
}
