//! The items that a report's charts compare with, and the search that adds more.

use leptos::prelude::*;

use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::catalog::index::Filter;
use crate::catalog::lists::ListQuery;
use crate::web::dashboard::request::guard::Dashboard;
use crate::web::render::page::{t, use_page};

const MAX_COMPARED: usize = 4;
const MAX_MATCHES: usize = 8;

/// Each entry is an item's number and title.
pub struct Comparison {
    pub compared: Vec<(ItemNo, String)>,
    /// `None` unless the editor has searched.
    matches: Option<Vec<(ItemNo, String)>>,
    has_more_matches: bool,
}

impl Comparison {
    pub async fn load(dashboard: &Dashboard, reported: ItemNo) -> Result<Self> {
        let requested =
            dashboard.query.get_or_empty("with").split('.').filter_map(|no| no.parse().ok());
        let compared = attach_titles(dashboard, requested.take(MAX_COMPARED));
        let Some(search) = dashboard.query.get("find") else {
            return Ok(Self { compared, matches: None, has_more_matches: false });
        };
        let query = ListQuery { search: search.into(), ..ListQuery::newest(Filter::default()) };
        let mut results = dashboard.app.lists.get_page(query, None).await?.items;
        results.retain(|&no| no != reported && compared.iter().all(|(other, _)| *other != no));
        let has_more_matches = results.len() > MAX_MATCHES;
        let matches = Some(attach_titles(dashboard, results.into_iter().take(MAX_MATCHES)));
        Ok(Self { compared, matches, has_more_matches })
    }
}

fn attach_titles(
    dashboard: &Dashboard,
    items: impl Iterator<Item = ItemNo>,
) -> Vec<(ItemNo, String)> {
    let index = dashboard.app.catalog.index();
    items
        .filter_map(|no| {
            Some((no, index.get(no).filter(|entry| !entry.is_deleted)?.title().into()))
        })
        .collect()
}

/// Links that remove an item from the comparison, or add a search result to it.
#[component]
pub fn ComparisonChips(comparison: Comparison) -> impl IntoView {
    let Comparison { compared, matches, has_more_matches } = comparison;
    let (candidates, note) = match matches {
        Some(_) if compared.len() == MAX_COMPARED => (Vec::new(), Some(t!("compare-full"))),
        Some(matches) if matches.is_empty() => (matches, Some(t!("list-nothing"))),
        matches => (matches.unwrap_or_default(), has_more_matches.then(|| t!("compare-more"))),
    };
    let numbers = || compared.iter().map(|(no, _)| *no);
    let remove_links = compared.iter().map(|(no, title)| {
        let link = build_comparison_url(numbers().filter(|other| other != no));
        view! {
            <a href=link aria-current="true">
                {format!("{title:.40} ✕")}
            </a>
        }
    });
    let candidates = candidates.into_iter().map(|(no, title)| {
        view! { <a href=build_comparison_url(numbers().chain([no]))>{format!("+ {title:.40}")}</a> }
    });
    view! {
        <p class="chips mt-4 items-center text-muted">
            {remove_links.collect_view()}{candidates.collect_view()}{note}
        </p>
    }
}

fn build_comparison_url(items: impl Iterator<Item = ItemNo>) -> String {
    let (page, items) = (use_page(), items.map(|no| no.to_string()).collect::<Vec<_>>());
    page.query.with("find", "").with("with", items.join(".")).to_url(page.uri.path())
}
