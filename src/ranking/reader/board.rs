//! One ranking at one moment, serialised once for all its readers.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;
use std::sync::Arc;

use bytes::Bytes;
use serde::Serialize;
use smallvec::SmallVec;
use utoipa::ToSchema;

use super::period::Period;
use super::query::MAX_EXCLUDED;
use crate::base::calendar::Span;
use crate::base::domain::{Row, Window};
use crate::base::item_no::ItemNo;
use crate::catalog::{Catalog, Score};
use crate::history::queries::item_sums::ALL_TIME_START;
use crate::storage::site::Site;

pub const BOARD_LENGTH: usize = 100;
/// Includes the spare rows that replace excluded items.
pub const BOARD_DEPTH: usize = BOARD_LENGTH + MAX_EXCLUDED;
const JSON_SUFFIX: &[u8] = b"]}";

/// A ranking as the API gives it.
#[derive(Serialize, ToSchema)]
pub struct Ranking {
    /// Null for a run of days.
    #[schema(required)]
    window: Option<Window>,
    /// Null for `all`.
    #[schema(format = DateTime, required)]
    from: Option<String>,
    #[schema(format = DateTime)]
    to: String,
    /// True while these are the last known figures, not live ones.
    stale: bool,
    items: Vec<Row>,
}

pub struct Board {
    period: Period,
    pub span: Span,
    pub is_stale: bool,
    pub scores: Vec<Score>,
    pub rows: Vec<Row>,
    previous_ranks: Arc<HashMap<ItemNo, u32>>,
    /// The whole ranking without its closing brackets.
    json: Vec<u8>,
    /// For each row count from 0: the length of that prefix of `json`, and its hash.
    prefixes: Vec<(usize, u64)>,
}

impl Board {
    pub fn new(
        site: &Site,
        catalog: &Catalog,
        period: Period,
        span: Span,
        scores: Vec<Score>,
        previous_ranks: Arc<HashMap<ItemNo, u32>>,
        is_stale: bool,
    ) -> Self {
        let (kinds, index) = (catalog.kinds(), catalog.index());
        let entries = scores.iter().filter_map(|score| Some((*score, index.get(score.item)?)));
        let rows = entries.zip(1..).map(|((Score { item, views }, entry), rank)| Row {
            rank,
            previous_rank: previous_ranks
                .get(&item)
                .copied()
                .filter(|&rank| rank as usize <= BOARD_LENGTH),
            kind: entry.kind(),
            id: entry.id().into(),
            title: entry.title().into(),
            url: entry.link(&kinds),
            group: entry.group().map(String::from),
            hint: None,
            views,
        });
        let mut rows: Vec<Row> = rows.collect();
        drop(index);
        disambiguate_titles(&mut rows);

        let calendar = &site.calendar;
        let from = (span.start != ALL_TIME_START).then(|| calendar.format_rfc3339(span.start));
        let envelope = Ranking {
            window: period.window(),
            from,
            to: calendar.format_rfc3339(span.end),
            stale: is_stale,
            items: vec![],
        };
        let mut json = serde_json::to_vec(&envelope).unwrap_or_default();
        json.truncate(json.len() - JSON_SUFFIX.len());

        // The same on every instance, so that it can serve as an ETag.
        let hash_bytes = |seed: u64, bytes: &[u8]| {
            foldhash::quality::FixedState::with_seed(seed).hash_one(bytes)
        };
        let mut prefixes = vec![(json.len(), hash_bytes(0, &json))];
        for (index, row) in rows.iter().enumerate() {
            let (start, digest) = prefixes[index];
            json.extend((index > 0).then_some(b','));
            serde_json::to_writer(&mut json, row).unwrap_or_default();
            prefixes.push((json.len(), hash_bytes(digest, &json[start..])));
        }
        json.shrink_to_fit();
        Self { period, span, is_stale, scores, rows, previous_ranks, json, prefixes }
    }

    /// The board as if `items` had no views in this period or the preceding one.
    pub fn without_items(&self, site: &Site, catalog: &Catalog, items: &[ItemNo]) -> Self {
        let scores = self.scores.iter().copied().filter(|score| !items.contains(&{ score.item }));
        let removed_ranks: HashSet<_> =
            items.iter().filter_map(|item| self.previous_ranks.get(item)).collect();
        let adjust_rank =
            |rank| rank - removed_ranks.iter().filter(|&&&removed| removed < rank).count() as u32;
        let previous = self.previous_ranks.iter().map(|(&item, &rank)| (item, adjust_rank(rank)));
        Self::new(
            site,
            catalog,
            self.period,
            self.span,
            scores.collect(),
            Arc::new(previous.collect()),
            self.is_stale,
        )
    }

    /// The first `limit` rows as the JSON of a [`Ranking`].
    pub fn to_json(&self, limit: usize) -> Bytes {
        [&self.json[..self.get_prefix(limit).0], JSON_SUFFIX].concat().into()
    }

    /// A hash of the JSON of the first `limit` rows.
    pub fn digest(&self, limit: usize) -> u64 {
        self.get_prefix(limit).1
    }

    fn get_prefix(&self, limit: usize) -> (usize, u64) {
        self.prefixes[limit.min(self.rows.len())]
    }
}

/// Gives rows with equal titles a `hint`: the group if it is unique among them, or else the id.
fn disambiguate_titles(rows: &mut [Row]) {
    let mut indexes_by_title = foldhash::HashMap::<&str, SmallVec<usize, 1>>::default();
    rows.iter()
        .enumerate()
        .for_each(|(index, row)| indexes_by_title.entry(&row.title).or_default().push(index));
    let duplicates: Vec<_> =
        indexes_by_title.into_values().filter(|indexes| indexes.len() > 1).collect();
    for indexes in duplicates {
        for &index in &indexes {
            let is_unique = |_: &String| {
                indexes
                    .iter()
                    .all(|&other| other == index || rows[other].group != rows[index].group)
            };
            let hint = rows[index]
                .group
                .clone()
                .filter(is_unique)
                .unwrap_or_else(|| rows[index].id.clone());
            rows[index].hint = Some(hint);
        }
    }
}
