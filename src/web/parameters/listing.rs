//! The parameters of an item list, and loading the page that they select.

use std::cmp::Reverse;

use serde::Deserialize;

use crate::base::clock::Time;
use crate::base::domain::{Kind, Window};
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::language::msg;
use crate::catalog::index::Filter;
use crate::catalog::item::Item;
use crate::catalog::lists::{
    Groups, LEADER_WEIGHT, ListQuery, Listing, PAGE_LENGTH, Position, SortKey, Totals,
};
use crate::ranking::reader::period::Period;
use crate::web::http::App;
use crate::web::render::page::Page;

/// The maximum age of the view counts in a cached list.
pub const MAX_AGE_SECONDS: i64 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Deserialize, utoipa::ToSchema)]
#[derive(strum::Display, strum::IntoStaticStr, strum::EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Order {
    Newest,
    #[serde(rename = "views")]
    #[strum(serialize = "views")]
    MostViewed,
}

pub struct ListedItem {
    pub kind: Kind,
    pub item: Item,
    /// `None` while both Redis and Postgres are unavailable.
    pub views: Option<i64>,
}

impl ListedItem {
    pub async fn load(app: &App, numbers: &[ItemNo]) -> Result<Vec<Self>> {
        let (items, totals) = tokio::join!(app.items.get(numbers), app.totals.get(numbers));
        // The totals loader logs its own errors.
        let mut totals = totals.unwrap_or_default().into_iter();
        let index = app.catalog.index();
        let listed = numbers.iter().zip(items?).filter_map(|(&no, item)| {
            let views = totals.next();
            Some(Self { kind: index.get(no)?.kind(), item: item?, views })
        });
        Ok(listed.collect())
    }
}

/// A list's query parameters, apart from those of its filter.
pub const PARAMETERS: [&str; 7] = ["q", "sort", "page", "after", "before", "as_of", "first"];
/// The parameters that identify a position in one list, and are invalid for any other.
pub const POSITION_PARAMETERS: [&str; 5] = ["page", "after", "before", "as_of", "first"];

#[derive(Deserialize)]
struct ListParams {
    q: Option<String>,
    page: Option<usize>,
    sort: Option<Order>,
    as_of: Option<Time>,
}

/// The list that a page's path and query select.
pub struct ListRequest {
    query: ListQuery,
    order: Order,
    /// With a cursor, the `page` parameter, which is only displayed.
    page_number: Option<usize>,
    snapshot: SnapshotState,
}

/// Totals change while a reader pages by them. So the first page keeps the items that it showed,
/// and the others follow a snapshot of the ranking.
#[derive(Default)]
struct SnapshotState {
    /// Identifies the snapshot. `None` until a page has needed one.
    as_of: Option<Time>,
    first_page: Vec<ItemNo>,
}

/// One page of a list.
pub struct ListResult {
    pub items: Vec<ListedItem>,
    pub match_count: usize,
    pub pagination: Pagination,
    pub order: Order,
    pub filter: Filter,
    pub groups: Groups,
}

/// A page's position in its list, and the URLs of the adjacent pages.
pub struct Pagination {
    /// Starts at 1.
    pub page_number: usize,
    pub page_count: usize,
    pub previous_url: Option<String>,
    pub next_url: Option<String>,
}

impl ListRequest {
    pub fn new(page: &Page, filter: Filter, with_unpublished: bool) -> Result<Self> {
        let ListParams { q, page: page_number, sort, as_of } = page.parse_params()?;
        let position =
            match (page.query.parse_optional("after")?, page.query.parse_optional("before")?) {
                (Some(last), _) => Position::After(last),
                (_, Some(first)) => Position::Before(first),
                _ => Position::Page(page_number.unwrap_or(1).max(1)),
            };
        let state = if with_unpublished { page.query.parse_optional("state")? } else { None };
        let query = ListQuery {
            search: q.unwrap_or_default(),
            position,
            with_unpublished,
            state,
            ..ListQuery::newest(filter)
        };
        let first_page = page
            .query
            .get_or_empty("first")
            .split('.')
            .take(PAGE_LENGTH)
            .filter_map(|no| no.parse().ok())
            .collect();
        let snapshot = match position {
            Position::Page(1) => SnapshotState::default(),
            _ => SnapshotState { as_of, first_page },
        };
        Ok(Self { query, order: sort.unwrap_or(Order::Newest), page_number, snapshot })
    }

    pub async fn load_all_matches(mut self, app: &App) -> Result<Vec<ItemNo>> {
        (self.query.position, self.query.page_length) = (Position::Page(1), usize::MAX);
        Ok(self.load_listing(app).await?.items)
    }

    pub async fn load_page(mut self, app: &App, page: &Page) -> Result<ListResult> {
        let listing = self.load_listing(app).await?;
        if listing.items.is_empty() && matches!(self.query.position, Position::Page(2..)) {
            return Err(Error::NotFound(msg!("error-no-page")));
        }
        let (pagination, Self { query, order, .. }) = (self.build_pagination(page, &listing), self);
        let mut items = ListedItem::load(app, &listing.items).await?;
        if order == Order::MostViewed {
            // The listing is ordered by archived totals, but the page shows live totals.
            items.sort_by_key(|listed| {
                (listed.item.hidden && !query.with_unpublished, Reverse(listed.views))
            });
        }
        let groups = app.lists.get_groups(query.filter.kind).await?;
        Ok(ListResult {
            items,
            match_count: listing.match_count,
            pagination,
            order,
            filter: query.filter,
            groups,
        })
    }

    /// Records in `self.snapshot` which snapshot it used.
    async fn load_listing(&mut self, app: &App) -> Result<Listing> {
        let totals = match (self.order, self.query.position) {
            (Order::Newest, _) => None,
            (Order::MostViewed, Position::Page(1)) => {
                let all_time =
                    Period::Current(Window::All).span(&app.site.calendar, app.site.clock.now());
                let scores = app.boards.historical.get_recent_ranking(all_time).await?;
                Some(Totals { scores, leaders: Vec::new() })
            }
            (Order::MostViewed, _) => {
                let snapshot = app.boards.snapshots.get_or_create(self.snapshot.as_of).await?;
                self.snapshot.as_of = Some(snapshot.created_at);
                let mut leaders = self.snapshot.first_page.clone();
                leaders.retain(|&no| app.catalog.index().get(no).is_some());
                Some(Totals { scores: snapshot.ranking, leaders })
            }
        };
        app.lists.get_page(self.query.clone(), totals).await
    }

    fn build_pagination(
        &self,
        page: &Page,
        &Listing { ref items, match_count, offset, boundary_keys }: &Listing,
    ) -> Pagination {
        let first_page_query = page.query.without(&POSITION_PARAMETERS);
        let is_first_by_views =
            self.order == Order::MostViewed && self.query.position == Position::Page(1);
        let first_page = if is_first_by_views { items } else { &self.snapshot.first_page };
        let first_page: Vec<_> = first_page.iter().map(ItemNo::to_string).collect();
        let as_of = self.snapshot.as_of.map(|as_of| as_of.to_string()).unwrap_or_default();
        let query = first_page_query.with("as_of", as_of).with("first", first_page.join("."));

        // Items that are added before this page change `offset`, and must not change its number.
        let page_number =
            self.page_number.unwrap_or(1 + offset.div_ceil(PAGE_LENGTH)).clamp(1, offset + 1);
        let remaining_count = match_count.saturating_sub(offset + items.len());
        let previous = match boundary_keys {
            _ if offset == 0 => None,
            Some((first, _)) => {
                Some(query.with("before", first).with("page", (page_number - 1).max(1)))
            }
            None => Some(first_page_query),
        };
        let next = boundary_keys.filter(|_| remaining_count > 0).map(|(_, last)| {
            let cursor =
                if is_first_by_views { SortKey(LEADER_WEIGHT, ItemNo::NONE) } else { last };
            query.with("after", cursor).with("page", page_number + 1)
        });
        let page_count = page_number + remaining_count.div_ceil(PAGE_LENGTH);
        let [previous_url, next_url] =
            [previous, next].map(|query| Some(query?.to_url(page.uri.path())));
        Pagination { page_number, page_count, previous_url, next_url }
    }
}
