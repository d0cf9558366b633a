//! An item's detail page. Rendering it records no visit: its script does that once the page is
//! visible.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use leptos::prelude::*;
use strum::IntoEnumIterator;

use crate::base::domain::{Kind, Outcome, Window};
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::catalog::index::Filter;
use crate::catalog::item;
use crate::catalog::schema::{PageUrl, group, id};
use crate::ranking::reader::board::BOARD_LENGTH;
use crate::web::components::item::{FullItem, RenderedItem};
use crate::web::components::layout::{BoardPlaceholder, Head, SiteLayout};
use crate::web::http::App;
use crate::web::http::fields::Fields;
use crate::web::live::{self, BoardRequest};
use crate::web::media::assets;
use crate::web::render::page::{Page, t, translate_variant, use_page};
use crate::web::render::template::Placeholder;

const BOARD_ROWS: usize = 6;

pub async fn show_item_page(app: App, page: Page, kind: Kind, id: &str) -> Result<Response> {
    let page = page.with_only_params(&[]);
    let find = || {
        let item_no = app.catalog.find_public_item(kind, id, page.now);
        item_no.or_else(|| app.catalog.find_public_item(kind, id.strip_suffix('/')?, page.now))
    };
    let no = app
        .site
        .poller
        .find_or_refresh(find)
        .await?
        .ok_or_else(|| item::make_not_found_error(kind, id))?;

    if let Some(page_url) = resolve_alias_path(&app, kind, id, no) {
        return Ok((StatusCode::MOVED_PERMANENTLY, [(header::LOCATION, page_url)]).into_response());
    }
    let group = app.catalog.index().get(no).and_then(|entry| entry.group().map(String::from));
    let filter = Filter::from_kind(Some(kind)).with_group(group.as_deref())?;
    let board = BoardRequest::compact(Window::Now, filter, BOARD_ROWS, page.language);
    let board = board.render_html(&app).await?;
    let stats = live::load_item_stats(&app, no, page.language).await?;
    // The cache version is the date, because a pop-up's page shows how many days are left.
    let template = page.render_cached(&app, page.today(), || async {
        let item = app.items.get(&[no]).await?.pop().flatten();
        let rendered =
            RenderedItem::render(item.ok_or_else(|| item::make_not_found_error(kind, id))?).await?;
        Ok(move || view! { <DetailPage kind rendered /> })
    });
    Ok(template.await?.fill(&[
        (Placeholder::Views, stats.views.as_bytes()),
        (Placeholder::ViewsUnit, stats.unit.as_bytes()),
        (Placeholder::Rank, stats.rank.as_bytes()),
        (Placeholder::Readers, stats.readers.as_bytes()),
        (Placeholder::Board, &board),
    ]))
}

/// The path of the item's page, if `id` is only an alias of it.
fn resolve_alias_path(app: &App, kind: Kind, id: &str, item: ItemNo) -> Option<String> {
    let index = app.catalog.index();
    let (_, entry) = index
        .find_by_alias(kind, &id::normalize_text(id))
        .filter(|alias| alias.0 == item && alias.1.id() != id)?;
    Some(app.catalog.kinds().get_or_default(kind).page_path(entry.id()))
}

#[component]
fn DetailPage(kind: Kind, rendered: RenderedItem) -> impl IntoView {
    let item = &rendered.item;
    let page_url =
        use_page().origin.clone() + &use_page().kinds.get_or_default(kind).page_path(&item.id);
    let head = Head {
        title: item.title.clone(),
        description: item.summary.clone(),
        image: item.image.clone(),
        is_duplicate: item
            .url
            .as_ref()
            .is_some_and(|url| PageUrl::parse(url) != PageUrl::parse(&page_url)),
        canonical: Some(item.url.clone().unwrap_or(page_url)),
    };
    let (no, id, group) = (item.no, item.id.clone(), item.group.clone());
    view! {
        <SiteLayout head>
            <div class="with-sidebar">
                <FullItem kind rendered>
                    <Counter kind no />
                </FullItem>
                <Sidebar kind group />
            </div>
            <script defer src="/hotboard.js" data-kind=kind.to_string() data-id=id></script>
        </SiteLayout>
    }
}

#[component]
fn Counter(kind: Kind, no: ItemNo) -> impl IntoView {
    // The stylesheet shows only the outcome that the counting script sets.
    let outcomes = Outcome::iter()
        .filter(|&outcome| outcome != Outcome::UnknownItem && assets::has_front_end());
    let outcomes = outcomes.map(|outcome| {
        view! {
            <span data-for=outcome
                .into_str()>{translate_variant("your-visit", outcome.into_str())}</span>
        }
    });
    view! {
        <p class="counter">
            <span>
                {t!("counter-before")}
                <strong
                    id="views"
                    data-item=no.0
                    data-hotboard-views
                    inner_html=Placeholder::Views.marker()
                ></strong> <span id="views-unit" inner_html=Placeholder::ViewsUnit.marker()></span>
            </span>
            <a
                id="rank"
                href=format!("/popular?window=day&kind={kind}&limit={BOARD_LENGTH}")
                inner_html=Placeholder::Rank.marker()
            ></a>
            <span id="readers" class="readers" inner_html=Placeholder::Readers.marker()></span>
            <span class="outcome" role="status" data-hotboard-outcome>
                {outcomes.collect_view()}
            </span>
        </p>
    }
}

#[component]
fn Sidebar(kind: Kind, group: Option<String>) -> impl IntoView {
    let query =
        Fields::default().with("kind", kind).with("group", group.as_deref().unwrap_or_default());
    let heading = group.map_or_else(
        || translate_variant("heading", "now"),
        |group| t!("detail-popular-in", group = group::format_last_levels(&group, 1)),
    );
    view! {
        <section class="min-w-0 self-start lg:sticky lg:top-8">
            <h2 class="section-title">
                {heading}<a href=query.to_url("/popular")>{t!("detail-more")}</a>
            </h2>
            <BoardPlaceholder />
        </section>
    }
}
