//! The page's active filters, each with a link that removes it.

use leptos::prelude::*;

use super::controls::{Nav, NavLink};
use crate::base::domain::Kind;
use crate::base::name::Name;
use crate::catalog::index::{Facet, Filter};
use crate::catalog::schema::{GROUP, group};
use crate::web::http::fields::Fields;
use crate::web::parameters::listing;
use crate::web::render::page::{t, translate_variant, use_page};

#[component]
pub fn ActiveFilters(filter: Filter) -> impl IntoView {
    let page = use_page();
    let (query, path) = (page.query.without(&listing::POSITION_PARAMETERS), page.uri.path());
    let breadcrumbs = filter.group().map(|current| {
        let links = [""].into_iter().chain(group::list_ancestors_and_self(current)).map(|group| NavLink {
            url: query.with("group", group).to_url(path),
            label: if group.is_empty() { t!("every-group") } else { group::format_last_levels(group, 1) },
            is_current: group == current,
        });
        view! { <Nav class="trail mt-4" label=translate_variant("field", "group") links=links.collect() /> }
    });
    let facets = query.get_all("facet").filter_map(|text| {
        let (facet, mut remaining_query) = (Facet::parse(text).ok()?, query.clone());
        remaining_query.0.retain(|(name, value)| name != "facet" || value != text);
        let label = page.kinds.facet_label(facet.name, page.language);
        Some((format!("{label}: {:.60}", facet.value), remaining_query))
    });
    let max_age = query.get("published_within").map(|duration| {
        (t!("filter-fresh", length = duration), query.with("published_within", ""))
    });
    let chips = facets.chain(max_age).map(|(label, remaining_query)| {
        view! {
            <a href=remaining_query.to_url(path) aria-current="true" rel="nofollow">
                {format!("{label} ✕")}
            </a>
        }
    });
    let chips = chips.collect_view();
    view! {
        {breadcrumbs}
        {(!chips.is_empty()).then(|| view! { <p class="chips mt-4">{chips}</p> })}
    }
}

/// The URL of a kind's list page, filtered by one facet value.
pub fn build_list_url(kind: Kind, name: Name, value: &str) -> String {
    let query = match name == GROUP {
        true => Fields::default().with("group", value),
        false => Fields::default().with("facet", format!("{name}:{value}")),
    };
    query.to_url(&use_page().kinds.get_or_default(kind).path)
}
