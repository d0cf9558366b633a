//! Imports views that were counted before Hotboard, from tables and access logs. An import is atomic.

pub mod access_log;
pub mod access_log_line;
mod item_matcher;
mod table;

use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::mpsc;

use self::access_log::AccessLogCounter;
pub use self::access_log::{AccessLogStats, Screening};
use self::item_matcher::ItemMatcher;
use crate::base::calendar::Calendar;
use crate::base::clock::Time;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::language::{Message, msg, quote_text};
use crate::base::workers;
use crate::catalog::Catalog;
use crate::history::imports::{DailyViews, StagedImport};
use crate::import::items::{ColumnChoice, Progress, source};
use crate::storage::site::Site;

const ROWS_PER_CHUNK: usize = 20_000;
const CANCELLED: Error = Error::Unavailable("the import of views was cancelled");

#[derive(Clone)]
pub struct ViewsImport {
    /// Each file's path and display name.
    pub files: Vec<(PathBuf, String)>,
    pub kind: Option<Kind>,
    pub columns: Vec<ColumnChoice>,
    pub screening: Screening,
    pub is_dry_run: bool,
}

#[derive(Debug, Default)]
pub struct ViewsReport {
    /// The import's number, by which it can be undone. `None` if nothing was changed.
    pub no: Option<i64>,
    pub views: i64,
    /// The number of (item, day) pairs in the files.
    pub day_count: i64,
    /// The number of starting totals in the files.
    pub total_count: i64,
    /// How many of those pairs and totals differ from the stored ones.
    pub changed_count: i64,
    /// The number of (item, day) pairs that Hotboard has counted itself and so leaves unchanged,
    /// with the first and the last of those days.
    pub skipped_days: Option<(i64, Time, Time)>,
    pub count_header: Option<String>,
    pub log: AccessLogStats,
    pub unmatched_row_count: i64,
    /// The names that match no item, with their views, highest first.
    pub unmatched: Vec<(String, i64)>,
}

impl ViewsImport {
    pub async fn run(
        self,
        site: &Site,
        catalog: &Arc<Catalog>,
        actor: &str,
        progress: impl Fn(Progress) + Clone + Send + 'static,
    ) -> Result<ViewsReport> {
        table::check_choices(&self.columns)?;
        if let Some(kind) = self.kind {
            catalog.resolve_schema(site, kind).await?;
        }
        let _dry_run_permit =
            if self.is_dry_run { Some(workers::DRY_RUNS.acquire_permit().await?) } else { None };
        let (matcher, permit) =
            (ItemMatcher::new(catalog, self.kind).await?, workers::FILES.acquire_permit().await?);
        let (sender, mut chunks) = mpsc::channel(4);
        let (import, calendar, now, reader_progress) =
            (self.clone(), site.calendar.clone(), site.clock.now(), progress.clone());
        let reader = permit
            .run(move |_| import.read_files((&calendar, now), matcher, &sender, reader_progress));
        let writer = async {
            // Access logs yield no chunk until all have been read, so the transaction begins late.
            let mut chunk: Option<Vec<DailyViews>> = chunks.recv().await;
            let mut staged = StagedImport::begin(site).await?;
            while let Some(rows) = chunk {
                staged.insert(&rows).await?;
                chunk = chunks.recv().await;
            }
            Ok(staged)
        };
        let (report, staged) = tokio::try_join!(reader, writer)?;
        let report = report?;

        progress(Progress::Saving);
        let (no, comparison) = if self.is_dry_run {
            (None, staged.dry_run(site).await?)
        } else {
            let names = self.files.iter().map(|(_, name)| &**name).collect::<Vec<_>>().join(", ");
            staged.commit(site, actor, &format!("{names:.200}")).await?
        };
        let skipped_range = comparison.first_skipped.zip(comparison.last_skipped);
        Ok(ViewsReport {
            no,
            views: comparison.views,
            day_count: comparison.day_count,
            total_count: comparison.total_count,
            changed_count: comparison.changed_count,
            skipped_days: skipped_range
                .map(|(first, last)| (comparison.skipped_count, first, last)),
            ..report
        })
    }

    fn read_files(
        &self,
        time: (&Calendar, Time),
        mut matcher: ItemMatcher,
        sender: &mpsc::Sender<Vec<DailyViews>>,
        progress: impl Fn(Progress),
    ) -> Result<ViewsReport> {
        let (mut report, mut chunk) = (ViewsReport::default(), Vec::new());
        let mut send = |row| {
            chunk.push(row);
            match chunk.len() {
                ROWS_PER_CHUNK => {
                    sender.blocking_send(std::mem::take(&mut chunk)).or(Err(CANCELLED))
                }
                _ => Ok(()),
            }
        };
        let report_progress = |lines| {
            progress(Progress::Read { rows: lines as u64 });
            if sender.is_closed() { Err(CANCELLED) } else { Ok(()) }
        };
        let mut log_counter = AccessLogCounter::new(&self.screening, time.0, time.1)?;
        for (file, name) in &self.files {
            let result = access_log::open_access_log(file).and_then(|log| match log {
                Some(log) => log_counter.read_log(log, &mut matcher, report_progress),
                None => table::read_table(
                    file,
                    &self.columns,
                    time,
                    &mut matcher,
                    report_progress,
                    &mut send,
                )
                .map(|header| report.count_header = Some(header)),
            });
            result.map_err(|error| match error {
                Error::Invalid(cause) => {
                    Error::Invalid(msg!("views-in-file", file = quote_text(name), cause = cause))
                }
                other => other,
            })?;
        }
        report.log = log_counter.stats;
        if report.log.lines == 0 && report.count_header.is_none() {
            return Err(source::no_rows_error());
        }
        log_counter.count_views(send)?;
        sender.blocking_send(chunk).or(Err(CANCELLED))?;
        Ok(ViewsReport {
            unmatched_row_count: matcher.unmatched_row_count,
            unmatched: matcher.into_unmatched(),
            ..report
        })
    }
}

impl ViewsReport {
    /// The summary that the command and the dashboard show, without the list of unmatched names.
    pub fn build_messages(&self, calendar: &Calendar) -> Vec<Message> {
        let AccessLogStats { lines, unreadable, bots_and_staff } = self.log;
        let skipped = self.skipped_days.map(|(days, first, last)| {
            let [first, last] = [first, last].map(|day| calendar.date_at(day).to_string());
            msg!("views-left-alone", days = days, first = first, last = last)
        });
        let messages = [
            self.count_header
                .as_ref()
                .map(|header| msg!("views-column", header = quote_text(header))),
            (lines > 0).then(|| {
                msg!(
                    "views-lines",
                    lines = lines,
                    unreadable = unreadable,
                    screened = bots_and_staff
                )
            }),
            Some(msg!(
                "views-found",
                views = self.views,
                days = self.day_count,
                totals = self.total_count,
                changed = self.changed_count
            )),
            skipped,
            (self.unmatched_row_count > 0)
                .then(|| msg!("views-unmatched", rows = self.unmatched_row_count)),
        ];
        messages.into_iter().flatten().collect()
    }
}
