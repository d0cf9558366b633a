//! The site's settings: its name, appearance, default language and public access level.

use std::sync::Arc;

use arc_swap::ArcSwap;
use futures::future::BoxFuture;
use sqlx::PgExecutor;

use super::audit_log;
use super::audit_log::AuditAction;
use super::poller::Polled;
use super::state::Site;
use crate::base::error::{Error, Result};
use crate::base::language::{Language, msg, quote_text};
use crate::base::timeout::with_timeout;
use crate::base::variants::describe_unknown_variant;
use crate::storage::postgres::QUERY_TIMEOUT;

pub const MAX_NAME_LENGTH: usize = 60;
/// As in style/theme.css.
pub const DEFAULT_ACCENT: &str = "#bd3116";

/// How much a client may read. Each level includes the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Deserialize)]
#[derive(
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    strum::EnumIter
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
#[strum(parse_err_ty = String, parse_err_fn = describe_unknown_variant::<Self>)]
pub enum AccessLevel {
    #[serde(rename = "none")]
    #[strum(serialize = "none")]
    Nothing,
    Ranks,
    Boards,
    Site,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct SiteSettings {
    pub name: String,
    pub logo: Option<String>,
    pub accent: Option<String>,
    /// The fallback when `Accept-Language` matches no locale.
    pub language: Language,
    pub public: AccessLevel,
    pub revision: i64,
}

impl SiteSettings {
    pub async fn read(postgres: impl PgExecutor<'_>) -> Result<Self> {
        let row = sqlx::query!("SELECT * FROM site_settings").fetch_one(postgres).await?;
        Ok(Self {
            name: row.name,
            logo: row.logo,
            accent: row.accent,
            language: row.language.parse().unwrap_or(Language::ENGLISH),
            public: row.public.parse().unwrap_or(AccessLevel::Nothing),
            revision: row.revision,
        })
    }
}

pub fn validate_site_name(name: &str) -> Result<String> {
    let name = name.trim();
    if name.is_empty() || name.chars().count() > MAX_NAME_LENGTH || name.contains(char::is_control)
    {
        return Err(Error::Invalid(msg!("error-name", max = MAX_NAME_LENGTH)));
    }
    Ok(name.into())
}

pub fn validate_accent(colour: &str) -> Result<Option<String>> {
    let colour = colour.trim().to_lowercase();
    match colour.strip_prefix('#') {
        _ if colour.is_empty() || colour == DEFAULT_ACCENT => Ok(None),
        Some(hex) if hex.len() == 6 && hex.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            Ok(Some(colour))
        }
        _ => {
            Err(Error::Invalid(msg!("error-colour", name = "accent", value = quote_text(&colour))))
        }
    }
}

/// Applies `update` to the stored settings. A form sets `revision` to the one that it displayed,
/// and gets a conflict if that is stale. `actor` is `None` for a CLI flag, which is not recorded in
/// the audit log.
pub async fn update_settings(
    site: &Site,
    actor: Option<&str>,
    update: impl FnOnce(&mut SiteSettings),
) -> Result<()> {
    let mut transaction = site.postgres.admin.begin().await?;
    sqlx::query!("SELECT FROM site_settings FOR UPDATE").execute(&mut *transaction).await?;
    let old = SiteSettings::read(&mut *transaction).await?;
    let mut new = old.clone();
    update(&mut new);
    if (SiteSettings { revision: old.revision, ..new.clone() }) == old {
        return Ok(());
    } else if new.revision != old.revision {
        return Err(Error::Conflict(msg!("error-settings-changed")));
    }
    sqlx::query!(
        "UPDATE site_settings SET name = $1, logo = $2, accent = $3, language = $4, public = $5, revision = revision + 1",
        new.name, new.logo, new.accent, new.language.code(), new.public.into_str(),
    )
    .execute(&mut *transaction)
    .await?;
    if let Some(actor) = actor {
        let detail = format!("{}, public: {}", new.name, new.public);
        audit_log::record_change(
            &mut *transaction,
            site.clock.now(),
            actor,
            AuditAction::Edited,
            "settings",
            &detail,
        )
        .await?;
    }
    Ok(transaction.commit().await?)
}

/// An instance's in-memory copy of the settings.
pub struct CurrentSettings(ArcSwap<SiteSettings>);

impl CurrentSettings {
    pub async fn load(site: &Site) -> Result<Arc<Self>> {
        Ok(Arc::new(Self(ArcSwap::from_pointee(SiteSettings::read(&site.postgres.admin).await?))))
    }

    pub fn get(&self) -> Arc<SiteSettings> {
        self.0.load_full()
    }

    pub fn public(&self) -> AccessLevel {
        self.0.load().public
    }
}

impl Polled for CurrentSettings {
    fn update<'a>(&'a self, site: &'a Site, _: bool) -> BoxFuture<'a, Result<()>> {
        Box::pin(with_timeout("reading the settings from Postgres", QUERY_TIMEOUT, async {
            self.0.store(Arc::new(SiteSettings::read(&site.postgres.polling).await?));
            Ok(())
        }))
    }

    /// Keeps the settings, so that the old site's cached data stays under its access level.
    fn clear(&self) {}
}
