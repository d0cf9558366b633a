//! Selects one page from unsorted items, for queries that no pre-sorted list answers.

use jiff::civil::Date;

use super::paging::SortKey;
use super::query::{LEADER_WEIGHT, ListQuery, Listing, Totals};
use crate::base::clock::Time;
use crate::base::item_no::ItemNo;
use crate::catalog::index::{Entry, Selection};

pub(super) fn select_page<'a>(
    items: impl Iterator<Item = (ItemNo, &'a Entry)>,
    query: &ListQuery,
    selection: &Selection,
    totals: Option<Totals>,
    (today, now): (Date, Time),
) -> Listing {
    let totals = totals.map(build_weight_table);
    let is_match = |entry: &Entry| {
        (query.with_unpublished || entry.visibility().is_public(now))
            && query.state.is_none_or(|state| entry.visibility().is_in(state, today, now))
            && selection.matches(entry)
    };
    // A hidden item that a frozen first page has shown is omitted rather than moved to the end.
    let get_weight = |no: ItemNo, entry: &Entry| match &totals {
        Some(totals) => match totals.get(no.index()).copied().unwrap_or(0) {
            // This order is a ranking too, so an item that is hidden from boards sorts last.
            views if entry.visibility().is_hidden && !query.with_unpublished => {
                (views != LEADER_WEIGHT).then_some(-1)
            }
            views => Some(views),
        },
        None => Some(entry.sort_time),
    };
    let matches = items.filter(|(_, entry)| is_match(entry));
    let mut keys: Vec<_> =
        matches.filter_map(|(no, entry)| Some(SortKey(get_weight(no, entry)?, no))).collect();
    let total = keys.len();
    let range = query.position.to_range(query.page_length, total, |predicate| {
        keys.iter().filter(|&&key| predicate(key)).count()
    });

    // Only the page itself is sorted.
    let (mut page, descending) = (&mut keys[..], |a: &SortKey, b: &SortKey| b.cmp(a));
    if range.end < total {
        page = page.select_nth_unstable_by(range.end, descending).0;
    }
    if range.start < page.len() {
        page.select_nth_unstable_by(range.start, descending);
    }
    let page = &mut page[range.start..];
    page.sort_unstable_by(descending);
    Listing::new(page, range.start, total)
}

fn build_weight_table(Totals { scores, leaders }: Totals) -> Vec<i64> {
    let mut views =
        vec![0; scores.iter().map(|score| { score.item }.index() + 1).max().unwrap_or(0)];
    scores.iter().for_each(|score| views[{ score.item }.index()] = score.views);
    for leader in leaders {
        views.resize(views.len().max(leader.index() + 1), 0);
        views[leader.index()] = LEADER_WEIGHT;
    }
    views
}
