//! Keeps the search index up to date with Postgres.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::watch;

use super::fold::{FIELD_SEPARATOR, fold_text};
use super::index::SearchIndex;
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::jobs::{Job, JobHandle, Progress};
use crate::base::timeout::with_timeout;
use crate::base::workers;
use crate::catalog::index::{BLOCK_LENGTH, Catalog};
use crate::catalog::schema::FieldType;
use crate::storage::site::Site;

const BLOCK_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a search waits for the index to include recent edits before it uses the stale one.
const REFRESH_TIMEOUT: Duration = Duration::from_millis(200);
/// How long a search waits for the first index after startup.
const FIRST_BUILD_TIMEOUT: Duration = Duration::from_secs(10);

pub struct SearchIndexer {
    site: Arc<Site>,
    catalog: Arc<Catalog>,
    index: watch::Sender<Arc<SearchIndex>>,
    /// Until this is set, the job reads nothing.
    is_requested: AtomicBool,
    job: Arc<JobHandle>,
}

/// Reloads the blocks of the search index whose items have changed.
pub struct SearchTextJob {
    indexer: Arc<SearchIndexer>,
    has_failed: bool,
}

impl Job for SearchTextJob {
    async fn run(&mut self) -> Result<Progress> {
        if self.indexer.is_requested.load(Ordering::Relaxed) {
            let result = self.indexer.update().await;
            self.has_failed = result.is_err();
            result?;
        }
        Ok(Progress::Done)
    }

    fn handle(&self) -> Option<Arc<JobHandle>> {
        Some(self.indexer.job.clone())
    }

    /// After a failure, searches do not trigger more attempts.
    fn get_delay(&self, interval: Duration, _: Duration) -> RangeInclusive<Duration> {
        if self.has_failed { interval..=interval } else { Duration::ZERO..=interval }
    }
}

impl SearchIndexer {
    pub fn new(site: &Arc<Site>, catalog: &Arc<Catalog>) -> Arc<Self> {
        Arc::new(Self {
            site: site.clone(),
            catalog: catalog.clone(),
            index: Default::default(),
            is_requested: AtomicBool::new(false),
            job: Arc::default(),
        })
    }

    pub fn create_job(self: &Arc<Self>) -> SearchTextJob {
        SearchTextJob { indexer: self.clone(), has_failed: false }
    }

    /// Wakes the indexer. The index is first built at this call or at the first search.
    pub fn request_update(&self) {
        self.is_requested.store(true, Ordering::Relaxed);
        self.job.trigger();
    }

    pub async fn get_index(&self) -> Result<Arc<SearchIndex>> {
        let (version, mut receiver) =
            (self.catalog.index().entries.version(), self.index.subscribe());
        self.request_update();
        let timeout =
            if receiver.borrow().version.is_some() { REFRESH_TIMEOUT } else { FIRST_BUILD_TIMEOUT };
        let _ = tokio::time::timeout(
            timeout,
            receiver.wait_for(|index| index.version >= Some(version)),
        )
        .await;
        let latest = Some(receiver.borrow().clone()).filter(|index| index.version.is_some());
        latest.ok_or(Error::Unavailable("the search index is still being built: try again"))
    }

    async fn update(&self) -> Result<()> {
        let (old, entries) = (self.index.borrow().clone(), self.catalog.index().entries.clone());
        let version = Some(entries.version());
        if old.version == version {
            return Ok(());
        }
        let changed = |first_no| {
            old.version.is_none_or(|since| entries.may_have_changed(ItemNo(first_no as i32), since))
        };
        let changed: Vec<_> = (0..entries.capacity()).step_by(BLOCK_LENGTH).map(changed).collect();
        drop(entries);

        let mut blocks = old.blocks.clone();
        blocks.resize(changed.len(), Arc::default());
        for block_index in (0..changed.len()).filter(|&block_index| changed[block_index]) {
            blocks[block_index] = with_timeout(
                "reading search texts from Postgres",
                BLOCK_TIMEOUT,
                self.read_block(block_index * BLOCK_LENGTH),
            )
            .await?;
        }
        self.index.send_replace(SearchIndex { version, blocks }.into());
        Ok(())
    }

    async fn read_block(&self, first_no: usize) -> Result<Arc<[u8]>> {
        let kinds = self.catalog.kinds();
        let fields = kinds.all().iter().flat_map(|schema| &schema.own);
        let text_fields =
            fields.filter(|field| matches!(field.r#type, FieldType::Text | FieldType::Facet));
        let rows = sqlx::query!(
            r#"SELECT no, concat_ws($3, title, id, "group", tags, summary, (
                   SELECT string_agg(value, $3) FROM jsonb_each_text(fields) WHERE key = ANY($4)
               )) AS "text!"
               FROM items WHERE no >= $1 AND no < $2 AND NOT deleted ORDER BY no"#,
            first_no as i32,
            (first_no + BLOCK_LENGTH) as i32,
            FIELD_SEPARATOR.to_string(),
            &text_fields.map(|field| field.name.to_string()).collect::<Vec<_>>(),
        );
        let rows = rows.fetch_all(&self.site.postgres.background).await?;
        let compressed = workers::LISTS.run(move |_| {
            let (mut lines, mut next_no) = (String::new(), first_no);
            for row in rows {
                lines.extend(std::iter::repeat_n(
                    '\n',
                    row.no as usize - std::mem::replace(&mut next_no, row.no as usize),
                ));
                fold_text(&row.text, &mut lines);
            }
            lz4_flex::block::compress_prepend_size(lines.as_bytes()).into()
        });
        compressed.await
    }
}
