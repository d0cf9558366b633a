//! A parsed feed entry, and the catalogue edits that it causes.

use std::collections::HashSet;

use tokio::sync::OnceCell;

use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::base::name::Name;
use crate::base::workers;
use crate::catalog::Catalog;
use crate::catalog::editing::Edit;
use crate::catalog::schema::{Field, PageUrl, ValueType, Values, dates};
use crate::discovery::discovered_item;
use crate::storage::site::Site;
use crate::storage::site::audit_log::AuditAction;

/// The actor in the audit log.
const ACTOR: &str = "feed";

pub struct Article {
    pub id: String,
    /// A digest of the entry's GUID, which stays the same when its link changes.
    pub guid: Option<Vec<u8>>,
    pub url: String,
    pub title: String,
    pub group: String,
    pub author: String,
    /// The feed's text, unparsed.
    pub published: String,
    pub is_draft: bool,
}

impl Article {
    pub async fn insert_if_new(
        &self,
        site: &Site,
        catalog: &Catalog,
        deleted_pages: &DeletedPages<'_>,
    ) -> Result<()> {
        if self.find_id_and_title(catalog).is_some() || deleted_pages.contains(&self.url).await? {
            return Ok(());
        }
        // An article with an invalid date is inserted without one.
        let published = dates::parse_time(self.published.trim(), None, &site.calendar).ok();
        let published =
            published.map(|time| site.calendar.format_rfc3339(time.min(site.clock.now())));
        let texts = [
            (Field::Id, &*self.id),
            (Field::Url, &*self.url),
            (Field::Group, &*self.group),
            (Field::Own(Name::from_literal("author"), ValueType::SHORT_TEXT), &*self.author),
            (Field::Draft, if self.is_draft { "true" } else { "false" }),
            (Field::PublishedAt, published.as_deref().unwrap_or_default()),
        ];
        self.save(site, AuditAction::Created, &texts).await
    }

    /// Applies the new title, unless an editor has replaced `old_title`.
    pub async fn update_title(
        &self,
        site: &Site,
        catalog: &Catalog,
        deleted_pages: &DeletedPages<'_>,
        old_title: &str,
    ) -> Result<()> {
        let old_values = Values::parse([(Field::Title, old_title)], &site.calendar);
        match (self.find_id_and_title(catalog), old_values) {
            (Some((id, title)), Ok(old_values)) if old_values.get(Field::Title) == Some(&title) => {
                self.save(site, AuditAction::Edited, &[(Field::Id, &id)]).await
            }
            // Its old title was invalid, so it was never inserted.
            (None, Err(_)) => self.insert_if_new(site, catalog, deleted_pages).await,
            _ => Ok(()),
        }
    }

    /// Moves the item to this article's URL. `old_id` was derived from the entry's previous link.
    pub async fn apply_url_change(
        &self,
        site: &Site,
        catalog: &Catalog,
        old_id: &str,
    ) -> Result<()> {
        // An item's id comes from its first link, so a later link must be looked up as a URL.
        let old_url = PageUrl::parse(&format!("https://{}", old_id.replacen('&', "?", 1)));
        let item = {
            let index = catalog.index();
            let by_url = || index.find_by_url(Kind::ARTICLE, old_url.as_ref()?);
            index.find(Kind::ARTICLE, old_id).or_else(by_url).map(|(no, _)| no)
        };
        match item {
            Some(no) if PageUrl::parse(&self.url).is_some_and(|url| !url.is_home()) => {
                discovered_item::apply_url_change(
                    site,
                    catalog,
                    ACTOR,
                    (Kind::ARTICLE, no),
                    &self.url,
                )
                .await
            }
            _ => Ok(()),
        }
    }

    /// The id and the title of this article's item in `catalog`.
    fn find_id_and_title(&self, catalog: &Catalog) -> Option<(String, String)> {
        let index = catalog.index();
        let by_url = PageUrl::parse(&self.url)
            .and_then(|page_url| index.find_by_url(Kind::ARTICLE, &page_url));
        let item = by_url.or_else(|| index.find(Kind::ARTICLE, &self.id));
        item.map(|(_, entry)| (entry.id().into(), entry.title().into()))
    }

    async fn save(&self, site: &Site, action: AuditAction, texts: &[(Field, &str)]) -> Result<()> {
        let texts = texts.iter().copied().chain([(Field::Title, &*self.title)]);
        let Ok(values) = Values::parse(texts, &site.calendar) else {
            tracing::warn!(url = self.url, "skipped a feed entry that is not a valid article");
            return Ok(());
        };
        let mut edit = Edit::begin(site, ACTOR).await?;
        let has_changed = match action {
            AuditAction::Created => {
                discovered_item::insert_if_new(&mut edit, Kind::ARTICLE, &values).await?.is_some()
            }
            _ => edit.upsert_item(Kind::ARTICLE, &values).await?.changed > 0,
        };
        if has_changed {
            edit.commit(action, &self.title, &self.url).await?;
        }
        Ok(())
    }

    pub fn text_bytes(&self) -> usize {
        [&self.url, &self.title, &self.group, &self.author, &self.published]
            .map(String::len)
            .iter()
            .sum()
    }
}

/// The URLs of deleted items. Listing them takes a catalogue scan, so they are loaded lazily.
pub struct DeletedPages<'a> {
    catalog: &'a Catalog,
    urls: OnceCell<HashSet<PageUrl>>,
}

impl<'a> DeletedPages<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        Self { catalog, urls: OnceCell::new() }
    }

    async fn contains(&self, url: &str) -> Result<bool> {
        let scan = || {
            self.catalog.scan(&workers::FEEDS, |snapshot| {
                snapshot.deleted_entries().filter_map(|entry| entry.page_url()).collect()
            })
        };
        let urls = self.urls.get_or_try_init(scan).await?;
        Ok(PageUrl::parse(url).is_some_and(|page_url| urls.contains(&page_url)))
    }
}
