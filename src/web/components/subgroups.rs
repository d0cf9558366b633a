//! The most viewed subgroups of the selected group.

use leptos::prelude::*;

use crate::catalog::lists::Groups;
use crate::catalog::schema::{GROUP, group};
use crate::ranking::reader::facets::RankedValues;
use crate::ranking::reader::query::BoardQuery;
use crate::web::http::App;
use crate::web::parameters::listing;
use crate::web::render::page::{format_number, t, use_page};

const MAX_CHIPS: usize = 12;

#[derive(Default)]
pub struct Subgroups(RankedValues);

impl Subgroups {
    /// Skips the aggregation if `groups` is empty or the window is `rising`.
    pub async fn load(app: &App, query: &BoardQuery, groups: &Groups) -> Self {
        if groups.is_empty() || query.period.is_rising() {
            return Self::default();
        }
        Self(app.facets.get_or_default(GROUP, query.clone()).await)
    }
}

#[component]
pub fn SubgroupChips(
    subgroups: Subgroups,
    #[prop(optional)] title: Option<String>,
) -> impl IntoView {
    let page = use_page();
    let links = subgroups.0.iter().take(MAX_CHIPS).map(|(name, views)| {
        let link = page
            .query
            .without(&listing::POSITION_PARAMETERS)
            .with("group", name)
            .to_url(page.uri.path());
        let views =
            page.access.can_see_views().then(|| view! { <small>{format_number(*views)}</small> });
        view! { <a href=link>{group::format_last_levels(name, 1)}{views}</a> }
    });
    let (links, title) = (links.collect_view(), title.unwrap_or_else(|| t!("subgroups")));
    let more = (subgroups.0.len() > MAX_CHIPS)
        .then(|| view! { <span class="text-muted">{t!("subgroups-more")}</span> });
    (!links.is_empty()).then(|| {
        view! {
            <nav id="subgroups" class="chips mt-3 items-center" aria-label=title.clone()>
                <span class="mr-1 text-muted">{title.clone()}</span>
                {links}
                {more}
            </nav>
        }
    })
}
