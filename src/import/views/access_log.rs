//! Counts the views in access logs by the same rules as live visits.
//!
//! A visitor's requests of one day can be in any of the files. So visits are first partitioned into
//! temporary files by item and day, and each partition is then counted separately, which bounds the
//! memory. The partitions identify visitors only by hashes, whose key is never stored.

use std::fs::File;
use std::hash::BuildHasher;
use std::io::{BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use foldhash::quality::RandomState;
use foldhash::{HashMap, HashSet};

use super::access_log_line::AccessLogLine;
use super::item_matcher::ItemMatcher;
use crate::base::calendar::Calendar;
use crate::base::clock::{DAY, MINUTE, Time};
use crate::base::error::{Error, Result};
use crate::base::ip::{IpRanges, get_subscriber_network, parse_hops};
use crate::base::item_no::ItemNo;
use crate::base::language::msg;
use crate::catalog::schema::page_url::PAGE_EXTENSIONS;
use crate::counting::agent::is_bot;
use crate::counting::proxies::TrustedProxies;
use crate::history::imports::DailyViews;

const PARTITION_COUNT: usize = 64;
const MAX_LINE_BYTES: u64 = 64 << 10;
const LINES_PER_REPORT: i64 = 100_000;

/// The server's screening settings, which apply to access logs too.
#[derive(Clone)]
pub struct Screening {
    pub trusted_proxies: TrustedProxies,
    pub staff_ranges: IpRanges,
    pub ip_limit: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AccessLogStats {
    pub lines: i64,
    pub unreadable: i64,
    pub bots_and_staff: i64,
}

pub(super) struct AccessLogCounter<'a> {
    screening: &'a Screening,
    calendar: &'a Calendar,
    now: Time,
    hasher: RandomState,
    partitions: Vec<BufWriter<File>>,
    /// The previous line's timestamp, and the start of its hour and of its day.
    last_time: (String, Option<(Time, Time)>),
    pub stats: AccessLogStats,
}

/// The item, the day, the visitor's hash, and the hash of the client IP and the hour.
type Visit = [u64; 4];

/// Returns `None` if the file is not an access log. A gzipped file is assumed to be one.
pub fn open_access_log(path: &Path) -> Result<Option<Box<dyn BufRead>>> {
    let to_read_error = |error| Error::Invalid(format!("it cannot be read: {error}").into());
    let mut file = BufReader::with_capacity(1 << 16, File::open(path).map_err(to_read_error)?);
    let start = file.fill_buf().map_err(to_read_error)?;
    let is_request = |line: &[u8]| {
        AccessLogLine::parse(line).is_some() || memchr::memmem::find(line, b"] \"GET /").is_some()
    };
    Ok(if start.starts_with(&[0x1f, 0x8b]) {
        Some(Box::new(BufReader::with_capacity(
            1 << 16,
            flate2::bufread::MultiGzDecoder::new(file),
        )))
    } else if start.is_empty() || start.split(|&byte| byte == b'\n').any(is_request) {
        Some(Box::new(file))
    } else {
        None
    })
}

impl<'a> AccessLogCounter<'a> {
    pub fn new(screening: &'a Screening, calendar: &'a Calendar, now: Time) -> Result<Self> {
        let partitions = (0..PARTITION_COUNT).map(|_| tempfile::tempfile().map(BufWriter::new));
        Ok(Self {
            screening,
            calendar,
            now,
            hasher: RandomState::default(),
            partitions: partitions.collect::<Result<_, _>>()?,
            last_time: Default::default(),
            stats: AccessLogStats::default(),
        })
    }

    /// `report_progress` receives the number of lines read. An error from it stops the reading.
    pub fn read_log(
        &mut self,
        mut log: impl BufRead,
        matcher: &mut ItemMatcher,
        report_progress: impl Fn(i64) -> Result<()>,
    ) -> Result<()> {
        let (mut text, initial_stats) = (Vec::new(), self.stats);
        let to_read_error =
            |error| Error::Invalid(format!("it cannot be read to its end: {error}").into());
        while log
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut text)
            .map_err(to_read_error)?
            > 0
        {
            if !text.trim_ascii().is_empty() {
                self.stats.lines += 1;
                match AccessLogLine::parse(&text)
                    .and_then(|line| Some((self.parse_hour_and_day(line.time)?, line)))
                {
                    Some((time, line)) => self.process_line(&line, time, matcher)?,
                    None => self.stats.unreadable += 1,
                }
                if self.stats.lines % LINES_PER_REPORT == 0 {
                    report_progress(self.stats.lines)?;
                }
            }
            text.clear();
        }
        let (lines, unreadable) = (
            self.stats.lines - initial_stats.lines,
            self.stats.unreadable - initial_stats.unreadable,
        );
        if lines > 0 && unreadable == lines {
            Err(Error::Invalid(msg!("views-not-a-log")))
        } else {
            Ok(())
        }
    }

    fn parse_hour_and_day(&mut self, time: &str) -> Option<(Time, Time)> {
        if time != self.last_time.0 {
            let at = jiff::Timestamp::strptime("%d/%b/%Y:%H:%M:%S %z", time)
                .ok()
                .map(|timestamp| timestamp.as_second());
            let at = at.filter(|at| (2 * DAY..=self.now + MINUTE).contains(at));
            time.clone_into(&mut self.last_time.0);
            self.last_time.1 =
                at.map(|at| (self.calendar.hour_at(at).start, self.calendar.day_at(at).start));
        }
        self.last_time.1
    }

    fn process_line(
        &mut self,
        line: &AccessLogLine<'_>,
        (hour, day): (Time, Time),
        matcher: &mut ItemMatcher,
    ) -> Result<()> {
        if !line.is_successful_get() {
            return Ok(());
        }
        let forwarded_for = parse_hops([line.forwarded_for].into_iter());
        let client = self.screening.trusted_proxies.find_client(line.peer, forwarded_for, || false);
        let ip = client.farthest_hop();
        if is_bot(line.user_agent) || self.screening.staff_ranges.contains(ip) {
            self.stats.bots_and_staff += 1;
        } else if let Some(item) = matcher.find_by_path(line.path) {
            let visitor =
                self.hasher.hash_one((item, day, get_subscriber_network(ip), line.user_agent));
            // Without a client IP, the limit applies to each visitor separately.
            let limit_key =
                client.limit_key().map_or(visitor, |key| self.hasher.hash_one((item, hour, key)));
            let visit: Visit = [item.0 as u64, day as u64, visitor, limit_key];
            let partition =
                &mut self.partitions[self.hasher.hash_one((item, day)) as usize % PARTITION_COUNT];
            partition.write_all(visit.map(u64::to_le_bytes).as_flattened())?;
        } else {
            // The query string is dropped, since it can contain search terms or tokens.
            let path = String::from_utf8_lossy(line.path);
            let path = path.split('?').next().unwrap_or_default();
            let extension = Path::new(path).extension().and_then(|extension| extension.to_str());
            if extension.is_none_or(|extension| PAGE_EXTENSIONS.contains(&extension)) {
                matcher.record_unmatched(path, 1);
            }
        }
        Ok(())
    }

    /// Calls `on_row` with each item's views on each day.
    pub fn count_views(self, mut on_row: impl FnMut(DailyViews) -> Result<()>) -> Result<()> {
        for partition in self.partitions {
            let mut partition =
                BufReader::new(partition.into_inner().map_err(|error| error.into_error())?);
            partition.rewind()?;
            let (mut visitors, mut views_by_limit_key) =
                (HashSet::default(), HashMap::<u64, u32>::default());
            let (mut sums, mut bytes) = (HashMap::<_, i64>::default(), [[0; 8]; 4]);
            while !partition.fill_buf()?.is_empty() {
                partition.read_exact(bytes.as_flattened_mut())?;
                let [item, day, visitor, limit_key]: Visit = bytes.map(u64::from_le_bytes);
                let view_count = views_by_limit_key.entry(limit_key).or_default();
                if *view_count < self.screening.ip_limit && visitors.insert(visitor) {
                    *view_count += 1;
                    *sums.entry((item, day)).or_default() += 1;
                }
            }
            for ((item, day), views) in sums {
                on_row(DailyViews { item: ItemNo(item as i32), at: day as Time, views })?;
            }
        }
        Ok(())
    }
}
