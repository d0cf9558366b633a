//! A kind's list page, with search, filters and pagination.

use axum::response::Response;
use leptos::prelude::*;

use crate::base::domain::{Kind, Window};
use crate::base::error::Result;
use crate::ranking::reader::query::BoardQuery;
use crate::web::components::card::Cards;
use crate::web::components::filter::ActiveFilters;
use crate::web::components::layout::{Head, SiteLayout};
use crate::web::components::listing::{Pager, SearchForm};
use crate::web::components::subgroups::{SubgroupChips, Subgroups};
use crate::web::http::App;
use crate::web::parameters::filter::FilterParams;
use crate::web::parameters::listing::{ListRequest, ListResult, MAX_AGE_SECONDS};
use crate::web::parameters::{filter, listing};
use crate::web::render::page::{Page, t, use_page};

pub async fn show_list_page(app: App, page: Page, kind: Kind) -> Result<Response> {
    let page = page.with_only_params(
        &[&listing::PARAMETERS[..], &["group", "facet", "published_within"]].concat(),
    );
    let template = page.render_cached(&app, page.now / MAX_AGE_SECONDS, || async {
        let mut params: FilterParams = page.parse_params()?;
        params.kind = Some(kind);
        let result = ListRequest::new(&page, params.into_filter(&app).await?, false)?
            .load_page(&app, &page)
            .await?;
        let week = BoardQuery::current(Window::Week, result.filter.clone());
        let subgroups = Subgroups::load(&app, &week, &result.groups).await;
        Ok(move || view! { <ListPage kind result subgroups /> })
    });
    Ok(template.await?.fill(&[]))
}

#[component]
fn ListPage(kind: Kind, result: ListResult, subgroups: Subgroups) -> impl IntoView {
    let ListResult { items, match_count, pagination, order, filter, groups } = result;
    let board_url = filter::encode_filter(&filter).to_url("/popular");
    let title = use_page().kind_plural(kind);
    let empty_notice = (match_count == 0)
        .then(|| view! { <p class="py-16 text-center text-muted">{t!("list-nothing")}</p> });
    view! {
        <SiteLayout head=Head::public(title.clone(), use_page().url_with_param("q", ""))>
            <h1 class="headline text-4xl md:text-5xl">{title}</h1>
            <ActiveFilters filter />
            <SubgroupChips subgroups title=t!("subgroups-this-week") />
            <SearchForm groups order />
            <h2 class="section-title mt-8">
                {t!("list-found", count = match_count)}
                <a href=board_url>{t!("list-live-board")}</a>
            </h2>
            <Cards items />
            {empty_notice}
            <Pager pagination />
        </SiteLayout>
    }
}
