//! Loading items from Postgres into the index.

use std::sync::Arc;
use std::time::Duration;

use futures::TryStreamExt;
use parking_lot::RwLock;

use super::entry::Entry;
use super::facet::Facet;
use super::item_index::{Index, OtherNames};
use crate::base::clock::Time;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::name::Name;
use crate::base::timeout::with_timeout;
use crate::catalog::schema::{Kinds, OwnValues, TAGS, group, tags};
use crate::storage::site::Site;

/// Rows applied per acquisition of the write lock, which blocks visits.
const ROWS_PER_LOCK: usize = 256;
/// The timeout for each chunk of rows. A longer wait means that the connection is dead.
const CHUNK_TIMEOUT: Duration = Duration::from_secs(10);

struct ItemRow {
    no: ItemNo,
    kind: String,
    id: String,
    title: String,
    url: Option<String>,
    group: Option<String>,
    tags: Option<String>,
    aliases: Option<String>,
    /// The IDs, URLs and aliases gained by merges. They are read from `merges`, so that no write to
    /// `aliases` can drop them.
    merged_names: Option<Vec<String>>,
    first_id: Option<String>,
    /// The kind's own fields as JSON. The query omits those that are not a facet of any kind.
    fields: Option<String>,
    published_at: Option<Time>,
    listed_at: Time,
    closes_on: Option<String>,
    hidden: bool,
    draft: bool,
    deleted: bool,
}

/// The parts of an entry that are computed before taking the lock.
struct PreparedEntry {
    row: ItemRow,
    kind: Kind,
    group: Option<Arc<str>>,
    facets: Vec<Facet>,
    names: OtherNames,
}

/// Loads the items changed after revision `since`, or all items for `None`. Updates `index` in
/// place, so that even a full reload needs no second copy.
pub(super) async fn load_items(
    site: &Site,
    kinds: &Kinds,
    index: &RwLock<Index>,
    since: Option<i64>,
) -> Result<()> {
    let (fields, facets) =
        (kinds.all().iter().flat_map(|schema| &schema.own), kinds.facet_names(None));
    let non_facet_fields: Vec<_> = fields
        .filter(|field| !facets.contains(&field.name))
        .map(|field| field.name.to_string())
        .collect();
    let mut rows = sqlx::query_as!(
        ItemRow,
        r#"SELECT no, kind, id, title, url, "group", tags, aliases, first_id,
                  published_at, listed_at, hidden, draft, deleted,
                  nullif(fields - $2::text[], '{}')::text AS fields,
                  CASE kind WHEN 'popup' THEN fields->>'closes_on' END AS closes_on,
                  CASE WHEN no IN (SELECT holder FROM merges) THEN ARRAY(
                      SELECT DISTINCT name FROM merges JOIN items merged ON merged.no = merges.item,
                          unnest(merges.aliases || ARRAY[merged.id, merged.url, former_url]) name
                      WHERE holder = items.no AND name IS NOT NULL
                  ) END AS merged_names
           FROM items WHERE revision > $1"#,
        since.unwrap_or(-1),
        &non_facet_fields,
    )
    .fetch(&site.postgres.polling)
    .try_chunks(ROWS_PER_LOCK)
    .map_err(|error| Error::from(error.1));

    let mut max_no = ItemNo::NONE;
    while let Some(chunk) =
        with_timeout("reading items from Postgres", CHUNK_TIMEOUT, rows.try_next()).await?
    {
        let chunk = chunk.into_iter().map(|row| row.prepare(kinds)).collect::<Result<Vec<_>>>()?;
        max_no = chunk.iter().map(|item| item.row.no).fold(max_no, ItemNo::max);
        {
            let (now, mut index) = (site.clock.now(), index.write());
            chunk.into_iter().for_each(|item| item.insert_into(&mut index, now));
        }
        tokio::task::yield_now().await;
    }
    let (last_no, capacity) = {
        let mut index = index.write();
        index.complete_up_to = since.map_or(max_no, |_| max_no.max(index.complete_up_to));
        (index.complete_up_to, index.entries.capacity())
    };
    // After a restore, remove the items whose numbers the backup does not have.
    for no in ItemNo::iter_all().take(capacity).skip(last_no.index() + 1) {
        if index.read().get(no).is_some() {
            index.write().set_entry(no, None, OtherNames::default(), site.clock.now());
            tokio::task::consume_budget().await;
        }
    }
    Ok(())
}

impl ItemRow {
    fn prepare(self, kinds: &Kinds) -> Result<PreparedEntry> {
        let kind = self.kind.parse().map_err(Error::Setup)?;
        let group = self
            .group
            .as_deref()
            .map(|path| group::normalize_path(path.into()))
            .filter(|path| !path.is_empty());
        let tags = self.tags.iter().flat_map(|text| tags::split_list(text));
        let mut facets: Vec<_> = tags.map(|tag| Facet { name: TAGS, value: tag.into() }).collect();
        if let (Some(schema), Some(json)) = (kinds.get(kind), &self.fields) {
            let values = OwnValues::from(json.clone());
            let facet = |name: Name| Some(Facet { name, value: values.get(name.as_str())?.into() });
            facets.extend(schema.own_facets().filter_map(|own| facet(own.name)));
        }
        let aliases: Box<[Box<str>]> =
            self.aliases.iter().flat_map(|text| tags::split_list(text)).map(Box::from).collect();
        let merged_names = self.merged_names.iter().flatten().map(|name| name.as_str().into());
        let merged_names = merged_names.filter(|name| !aliases.contains(name)).collect();
        let names =
            OtherNames { aliases, merged_names, first_id: self.first_id.as_deref().map(Box::from) };
        Ok(PreparedEntry { group: group.map(Arc::from), row: self, kind, facets, names })
    }
}

impl PreparedEntry {
    fn insert_into(self, index: &mut Index, now: Time) {
        let Self { row, kind, group, facets, names } = self;
        let closes_on = row.closes_on.and_then(|date| date.parse().ok());
        let entry = Entry {
            text: [&row.id, &row.title, row.url.as_deref().unwrap_or_default()].concat().into(),
            id_end: row.id.len() as u16,
            title_end: (row.id.len() + row.title.len()) as u16,
            shared: index.intern_attributes((kind, group, closes_on)),
            facets: facets.iter().map(|facet| index.intern_facet(facet.clone())).collect(),
            sort_time: row.published_at.unwrap_or(row.listed_at.min(now)),
            is_scheduled: row.published_at.is_some(),
            is_hidden: row.hidden,
            is_draft: row.draft,
            is_deleted: row.deleted,
        };
        index.set_entry(row.no, Some(entry), names, now);
    }
}
