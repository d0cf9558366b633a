//! `/api/v1/items`: listing items, and writing them in batches.

use std::collections::{BTreeMap, HashMap};

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::Uri;
use futures::TryStreamExt;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use super::item_json::{self, Object};
use super::item_schema::ItemJson;
use crate::base::calendar::Calendar;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::workers;
use crate::catalog::editing::{UpsertCounts, api_writes};
use crate::catalog::item;
use crate::catalog::schema::{Kinds, Values, id, json_to_text};
use crate::web::http::api_key::{ReadKey, WriteKey};
use crate::web::http::problem::Problem;
use crate::web::http::query::Query;
use crate::web::http::{App, body};
use crate::web::parameters::filter;
use crate::web::parameters::filter::FilterParams;

const DEFAULT_LIMIT: usize = 100;
const MAX_ITEMS: usize = 1000;
const MAX_BODY_BYTES: usize = 16 << 20;
/// A page ends early with the item that takes it past this size.
const MAX_PAGE_BYTES: usize = 2 << 20;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PageParams {
    /// The `next` of the page before.
    #[param(pattern = "^[0-9]{0,9}$")]
    cursor: Option<String>,
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub struct ItemPage {
    #[schema(value_type = Vec<ItemJson>)]
    items: Vec<Box<RawValue>>,
    /// The `cursor` of the next page, or null after the last.
    #[schema(required)]
    next: Option<String>,
}

/// List items
///
/// In the order in which they were added, drafts included, so that edits meanwhile make no item
/// come twice or not at all. A page of long bodies may hold fewer than `limit`.
#[utoipa::path(get, path = "/api/v1/items", operation_id = "list_items", params(FilterParams, PageParams), security(("key" = [])), responses(
    (status = 200, description = "One page", body = ItemPage),
    (status = "4XX", description = "A parameter is wrong, or no key", body = Problem, content_type = "application/problem+json"),
))]
pub async fn list_items(
    State(app): State<App>,
    _: ReadKey,
    Query(PageParams { cursor, limit }): Query<PageParams>,
    uri: Uri,
) -> Result<Json<ItemPage>> {
    let after = cursor
        .map_or(Some(ItemNo::NONE), |cursor| cursor.parse().ok())
        .filter(|&no| no >= ItemNo::NONE);
    let after = after.ok_or(Error::Invalid("cursor: send the `next` of the page before".into()))?;
    let limit =
        Some(limit.unwrap_or(DEFAULT_LIMIT)).filter(|limit| (1..=MAX_ITEMS).contains(limit));
    let limit =
        limit.ok_or(Error::Invalid(format!("limit must be from 1 to {MAX_ITEMS}").into()))?;
    let (site, filter) = (&app.site, filter::parse_filter(&app, &uri).await?);
    site.poller.refresh().await?;
    let selection = app.catalog.index().resolve_filter(&filter, site.clock.now());
    let matches = app.catalog.scan(&workers::DASHBOARD, move |snapshot| {
        let selected = snapshot.items_after(after).filter(|(_, entry)| selection.matches(entry));
        selected.take(limit + 1).map(|(no, entry)| (no, entry.kind())).collect::<BTreeMap<_, _>>()
    });
    let (matches, kinds) = (matches.await?, app.catalog.kinds());
    let numbers: Vec<_> = matches.keys().copied().take(limit).collect();

    let (mut items, mut page_bytes, mut last) = (Vec::new(), 0, numbers.last().copied());
    let mut stored = std::pin::pin!(item::stream_by_numbers(&site.postgres.admin, &numbers));
    while let Some(item) = stored.try_next().await? {
        let json = serde_json::value::to_raw_value(
            &item.as_json(&kinds.get_or_default(matches[&item.no]), &site.calendar),
        );
        let json = json.map_err(std::io::Error::from)?;
        page_bytes += json.get().len();
        items.push(json);
        if page_bytes > MAX_PAGE_BYTES {
            last = Some(item.no);
            break;
        }
    }
    let next = last.filter(|last| matches.keys().next_back() != Some(last));
    Ok(Json(ItemPage { items, next: next.map(|no| no.to_string()) }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ItemBatch<'a> {
    /// Each with its `kind`, `id` and `title`.
    #[schema(value_type = Vec<ItemJson>, max_items = 1000)]
    #[serde(borrow)]
    items: Vec<&'a RawValue>,
}

#[derive(Serialize, ToSchema)]
pub struct BatchReport {
    added: i64,
    changed: i64,
    unchanged: i64,
}

/// Create or replace many items
///
/// Each is written as by a `PUT`. One bad item refuses them all.
#[utoipa::path(post, path = "/api/v1/items", operation_id = "put_items", request_body = ItemBatch, security(("key" = [])), responses(
    (status = 200, description = "All were written", body = BatchReport),
    (status = "4XX", description = "Nothing was changed", body = Problem, content_type = "application/problem+json"),
))]
pub async fn put_items(
    State(app): State<App>,
    key: WriteKey,
    body: Body,
) -> Result<Json<BatchReport>> {
    let body = body::read_body(body, MAX_BODY_BYTES).await?;
    let (kinds, calendar) =
        (Kinds::load(&app.site.postgres.admin).await?, app.site.calendar.clone());
    let by_kind = workers::DASHBOARD.run(move |_| parse_batch(&body, &kinds, &calendar)).await??;
    let item_count: usize = by_kind.values().map(Vec::len).sum();
    let UpsertCounts { added, changed } =
        api_writes::put_items(&app.site, &key.actor, by_kind).await?;
    app.show_edits().await;
    Ok(Json(BatchReport { added, changed, unchanged: item_count as i64 - added - changed }))
}

fn parse_batch(
    body: &[u8],
    kinds: &Kinds,
    calendar: &Calendar,
) -> Result<BTreeMap<Kind, Vec<Values<'static>>>> {
    let ItemBatch { items } = body::parse_json(body)?;
    if items.len() > MAX_ITEMS {
        return Err(Error::TooLarge(format!("send at most {MAX_ITEMS} items at once").into()));
    }
    let (mut by_kind, mut index_by_id) = (BTreeMap::<_, Vec<_>>::new(), HashMap::new());
    for (index, json) in items.iter().enumerate() {
        // Items are parsed one at a time, because a parsed `Value` can take many times the memory of
        // its text.
        let object = Some(json.get()).filter(|json| json.len() <= item_json::MAX_BYTES);
        let object: Object =
            object.and_then(|json| serde_json::from_str(json).ok()).ok_or_else(|| {
                Error::Invalid(
                    format!(
                        "items[{index}]: must be an object of at most {} MB",
                        item_json::MAX_BYTES >> 20
                    )
                    .into(),
                )
            })?;
        let field_error = |cause| Error::Invalid(format!("items[{index}].{cause}").into());
        let require_text = |name| {
            object
                .get(name)
                .map(json_to_text)
                .ok_or_else(|| field_error(format!("{name}: is required")))
        };
        if object.get("id").is_some_and(|id| id.is_array() || id.is_object()) {
            return Err(field_error("id: must be a plain value".into()));
        }
        let (kind, id, _) = (require_text("kind")?, require_text("id")?, require_text("title")?);
        let schema =
            kind.parse().and_then(|kind| kinds.require(kind).map_err(|error| error.to_string()));
        let schema = schema.map_err(|cause| field_error(format!("kind: {cause}")))?;
        let values = item_json::parse_item(&schema, &id, &object, calendar).map_err(field_error)?;
        if let Some(first_index) =
            index_by_id.insert((schema.kind, id::normalize_text(&id).into_owned()), index)
        {
            return Err(field_error(format!("id: is also that of items[{first_index}]")));
        }
        by_kind.entry(schema.kind).or_default().push(values);
    }
    Ok(by_kind)
}
