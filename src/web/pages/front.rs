//! The front page: the lead item, a live board and the newest items of each kind.

use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use leptos::either::Either;
use leptos::prelude::*;

use crate::base::domain::{Kind, Window};
use crate::base::error::Result;
use crate::catalog::index::Filter;
use crate::catalog::lists::ListQuery;
use crate::ranking::reader::query::BoardQuery;
use crate::storage::site::settings::AccessLevel;
use crate::web::components::card::{Card, Cards};
use crate::web::components::layout::{BoardPlaceholder, Head, SiteLayout};
use crate::web::http::App;
use crate::web::live::BoardRequest;
use crate::web::parameters::listing::{ListedItem, MAX_AGE_SECONDS};
use crate::web::render::page::{Page, t, translate_variant, use_page};
use crate::web::render::template::Placeholder;

const CARDS_PER_KIND: usize = 4;
const BOARD_ROWS: usize = 8;

struct FrontPageData {
    lead: Option<ListedItem>,
    /// The lead item's views today. `None` if nothing has been viewed today, and the lead is then
    /// the newest item.
    views_today: Option<i64>,
    newest: Vec<(Kind, Vec<ListedItem>)>,
}

pub async fn show_front_page(State(app): State<App>, page: Page) -> Result<Response> {
    if (AccessLevel::Ranks..AccessLevel::Site).contains(&page.access.level) {
        return Ok(Redirect::temporary("/popular").into_response());
    }
    page.access.require(AccessLevel::Site)?;
    let page = page.with_only_params(&[]);
    let board = BoardRequest::compact(Window::Now, Filter::default(), BOARD_ROWS, page.language);
    let board = board.render_html(&app).await?;
    let template = page.render_cached(&app, page.now / MAX_AGE_SECONDS, || async {
        let data = load_page_data(&app).await?;
        Ok(move || view! { <FrontPage data /> })
    });
    Ok(template.await?.fill(&[(Placeholder::Board, &board)]))
}

async fn load_page_data(app: &App) -> Result<FrontPageData> {
    let (mut newest, mut first) = (Vec::new(), None);
    for &kind in app.catalog.kinds().listed() {
        let query = ListQuery {
            page_length: CARDS_PER_KIND,
            ..ListQuery::newest(Filter::from_kind(Some(kind)))
        };
        let items = app.lists.get_page(query, None).await?.items;
        if let Some(&item) = items.first() {
            first.get_or_insert(item);
            newest.push((kind, ListedItem::load(app, &items).await?));
        }
    }
    let today = app.boards.get(&BoardQuery::current(Window::Day, Filter::default())).await?;
    let most_viewed = today.scores.first().map(|score| score.item);
    let lead = ListedItem::load(app, most_viewed.or(first).as_slice()).await?.pop();
    Ok(FrontPageData { lead, views_today: today.scores.first().map(|score| score.views), newest })
}

#[component]
fn FrontPage(data: FrontPageData) -> impl IntoView {
    let FrontPageData { lead, views_today, newest } = data;
    view! {
        <SiteLayout head=Head::public(t!("front-title"), "/")>
            <h1 class="sr-only">{t!("front-title")}</h1>
            <div class="with-sidebar">
                <section class="min-w-0">
                    <LeadItem lead views_today />
                </section>
                <section class="min-w-0">
                    <h2 class="section-title">
                        {translate_variant("heading", "now")}
                        <a href="/popular">{t!("front-full-board")}</a>
                    </h2>
                    <BoardPlaceholder />
                </section>
            </div>
            {newest
                .into_iter()
                .map(|(kind, items)| view! { <NewestItems kind items /> })
                .collect_view()}
        </SiteLayout>
    }
}

#[component]
fn LeadItem(lead: Option<ListedItem>, views_today: Option<i64>) -> impl IntoView {
    let title = if views_today.is_some() { t!("front-most-viewed") } else { t!("front-newest") };
    match lead {
        Some(listed) => Either::Left(view! {
            <h2 class="section-title">{title}</h2>
            <Card listed is_lead=true views_today />
        }),
        None => Either::Right(view! {
            <h2 class="headline text-4xl">{t!("front-empty")}</h2>
            <p class="mt-4 text-muted">
                {t!("front-empty-advice")}" "<code>"hotboard import"</code>
            </p>
        }),
    }
}

#[component]
fn NewestItems(kind: Kind, items: Vec<ListedItem>) -> impl IntoView {
    view! {
        <section class="mt-14">
            <h2 class="section-title">
                {use_page().kind_plural(kind)}
                <a href=use_page().kinds.get_or_default(kind).path.clone()>{t!("front-see-all")}</a>
            </h2>
            <Cards items />
        </section>
    }
}
