//! An instance's in-memory replica of the catalogue, which the poller keeps up to date.

use std::sync::Arc;

use arc_swap::ArcSwap;
use futures::future::BoxFuture;
use parking_lot::{RwLock, RwLockReadGuard};

use super::entries::Snapshot;
use super::entry::Entry;
use super::filter::Selection;
use super::item_index::Index;
use super::load::load_items;
use crate::base::clock::Time;
use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::timeout::with_timeout;
use crate::base::workers::WorkerPool;
use crate::catalog::edit_id::EditId;
use crate::catalog::schema::{Kinds, PageUrl, Schema, Visibility};
use crate::catalog::score::Score;
use crate::storage::postgres::QUERY_TIMEOUT;
use crate::storage::site::Site;
use crate::storage::site::poller::Polled;

/// The maximum number of entries to read while holding the index's lock.
const MAX_LOCKED_SCAN: usize = 2000;

#[derive(Default)]
pub struct Catalog {
    index: RwLock<Index>,
    kinds: ArcSwap<Kinds>,
    status: ArcSwap<Status>,
}

#[derive(Clone, Copy, Default)]
pub struct Status {
    /// The index holds every change up to this revision.
    pub revision: i64,
    pub latest_edit: EditId,
    /// Whether the site holds the demo's sample data.
    pub is_sample: bool,
}

impl Catalog {
    /// Takes the read lock. Visits need it too, so hold it only for a few lookups.
    pub fn index(&self) -> RwLockReadGuard<'_, Index> {
        self.index.read()
    }

    /// Runs `job` on one of `workers` with a snapshot of all entries.
    pub async fn scan<T: Send + 'static>(
        &self,
        workers: &'static WorkerPool,
        job: impl FnOnce(&Snapshot<'_>) -> T + Send + 'static,
    ) -> Result<T> {
        let permit = workers.acquire_permit().await?;
        let entries = self.index().entries.clone();
        permit.run(|cancellation| job(&Snapshot { entries, cancellation })).await
    }

    /// The first `count` of `scores` that match `selection` and `is_shown`. If the first
    /// [`MAX_LOCKED_SCAN`] scores hold too few, as with a rare facet value, scans all on a worker.
    pub async fn select_top(
        &self,
        workers: &'static WorkerPool,
        scores: Arc<[Score]>,
        (selection, count): (Selection, usize),
        is_shown: impl Fn(&Entry) -> bool + Send + 'static,
    ) -> Result<Vec<Score>> {
        if selection.is_empty() {
            return Ok(Vec::new());
        }
        let is_match = move |entry: &Entry| selection.matches(entry) && is_shown(entry);
        let top = &scores[..scores.len().min(MAX_LOCKED_SCAN)];
        let matches = self.index().entries.take_matching(top, count, &is_match);
        if matches.len() == count || top.len() == scores.len() {
            return Ok(matches);
        }
        self.scan(workers, move |snapshot| snapshot.take_matching(&scores, count, is_match)).await
    }

    pub fn kinds(&self) -> Arc<Kinds> {
        self.kinds.load_full()
    }

    /// Returns the schema of a requested `kind`. If it is unknown, waits for a poll first, since
    /// another process may have just added it.
    pub async fn resolve_schema(&self, site: &Site, kind: Kind) -> Result<Arc<Schema>> {
        match site.poller.find_or_refresh(|| self.kinds.load().get(kind).cloned()).await? {
            Some(schema) => Ok(schema),
            None => self.kinds().require(kind),
        }
    }

    pub fn status(&self) -> Status {
        **self.status.load()
    }

    fn update_listed_kinds(&self, now: Time) {
        let (kinds, index) = (self.kinds(), self.index());
        let listed: Vec<_> =
            kinds.names().filter(|&kind| index.listed_kinds.contains(kind, now)).collect();
        if listed != kinds.listed() {
            self.kinds.store(Arc::unwrap_or_clone(kinds).with_listed(listed).into());
        }
    }

    /// Whether to count a visit for `page`, on which it was made, rather than for that page's
    /// `canonical` URL. Themes often declare the home page as canonical, and syndicated copies
    /// declare their original on another site.
    pub fn prefers_page(&self, kind: Kind, page: &str, canonical: &str) -> bool {
        let (Some(page_url), Some(canonical_url)) =
            (PageUrl::parse(page), PageUrl::parse(canonical))
        else {
            return false;
        };
        let is_item = |url| self.index().find(kind, url).is_some();
        (canonical_url.is_home() && !page_url.is_home())
            || ((page_url.bare_host() != canonical_url.bare_host() || !is_item(canonical))
                && is_item(page))
    }

    pub fn visibility(&self, item: ItemNo) -> Option<Visibility> {
        self.index().get(item).map(Entry::visibility)
    }

    pub fn is_public(&self, item: ItemNo, now: Time) -> bool {
        self.visibility(item).is_some_and(|visibility| visibility.is_public(now))
    }

    /// The number of an item that readers may see.
    pub fn find_public_item(&self, kind: Kind, id: &str, now: Time) -> Option<ItemNo> {
        self.index()
            .find(kind, id)
            .filter(|(_, entry)| entry.visibility().is_public(now))
            .map(|(no, _)| no)
    }
}

impl Polled for Catalog {
    fn update<'a>(&'a self, site: &'a Site, is_restored: bool) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let (previous, status) = (
                self.status(),
                with_timeout(
                    "reading the catalogue's revision from Postgres",
                    QUERY_TIMEOUT,
                    read_status(site),
                )
                .await?,
            );
            let is_full_reload = is_restored || status.revision < previous.revision;
            if is_full_reload || status.revision > previous.revision {
                let since = (!is_full_reload).then_some(previous.revision);
                // Load kinds before items, so that every indexed item has its schema.
                let kinds = with_timeout(
                    "reading the kinds from Postgres",
                    QUERY_TIMEOUT,
                    Kinds::load(&site.postgres.polling),
                )
                .await?;
                self.kinds.store(kinds.with_listed(self.kinds().listed().into()).into());
                load_items(site, &self.kinds(), &self.index, since).await?;
            }
            self.update_listed_kinds(site.clock.now());
            self.status.store(Arc::new(status));
            Ok(())
        })
    }

    fn clear(&self) {
        self.status.store(Arc::default());
    }
}

async fn read_status(site: &Site) -> Result<Status> {
    let row = sqlx::query!(
        "SELECT latest_revision, sample, edit.revision, edit.item FROM site,
         (SELECT revision, item FROM ranking_edits ORDER BY revision DESC, item DESC LIMIT 1) edit"
    );
    let row = row.fetch_one(&site.postgres.polling).await?;
    let latest_edit = EditId { revision: row.revision, item: row.item.into() };
    Ok(Status { revision: row.latest_revision, latest_edit, is_sample: row.sample })
}
