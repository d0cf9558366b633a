//! `/popular`: the board for any period and filter, and its full-screen wall mode.

use axum::extract::State;
use axum::response::Response;
use leptos::either::Either;
use leptos::prelude::*;

use super::period::{AdjacentPeriodLinks, DaysPicker, TimePicker, WindowTabs};
use crate::base::domain::Window;
use crate::base::error::Result;
use crate::catalog::lists::Groups;
use crate::catalog::schema::group;
use crate::counting::days::RepeatWindow;
use crate::ranking::reader::facets::FACET_REFRESH_SECONDS;
use crate::ranking::reader::period::Period;
use crate::ranking::reader::query::BoardQuery;
use crate::web::components::controls::{GroupSelect, KindChips, PreservedParams, ShowButton};
use crate::web::components::filter::ActiveFilters;
use crate::web::components::layout::{
    BoardPlaceholder, Document, Head, SampleNotice, SiteLayout, Wordmark,
};
use crate::web::components::subgroups::{SubgroupChips, Subgroups};
use crate::web::http::App;
use crate::web::live::BoardRequest;
use crate::web::parameters::ranking::RankingRequest;
use crate::web::render::page::{Page, t, translate_variant, use_page};
use crate::web::render::template::Placeholder;

const DEFAULT_ROWS: usize = 20;
const WALL_ROWS: usize = 10;

pub async fn show_popular_page(State(app): State<App>, page: Page) -> Result<Response> {
    let page = page.with_only_params(&[&RankingRequest::PARAMETERS[..], &["wall"]].concat());
    let mut ranking =
        RankingRequest::parse(&app, &page.access, &page.uri, Some(Window::Now), DEFAULT_ROWS)
            .await?;
    let is_wall = page.query.get("wall").is_some();
    if is_wall {
        ranking.limit = WALL_ROWS;
    }
    let request = BoardRequest { ranking, language: page.language, is_compact: false };
    let board = request.render_html(&app).await?;
    let template = page.render_cached(&app, page.now / FACET_REFRESH_SECONDS, || async {
        let query = request.ranking.query.clone();
        let groups = app.lists.get_groups(query.filter.kind).await?;
        let subgroups = if is_wall {
            Subgroups::default()
        } else {
            Subgroups::load(&app, &query, &groups).await
        };
        let repeat = app.days.repeat_window(page.now);
        Ok(move || match is_wall {
            true => Either::Left(view! { <Wall query /> }),
            false => Either::Right(view! { <PopularPage query groups subgroups repeat /> }),
        })
    });
    Ok(template.await?.fill(&[(Placeholder::Board, &board)]))
}

pub(super) fn format_title(query: &BoardQuery) -> String {
    let heading = match query.period {
        Period::Current(window) => translate_variant("heading", window.message_id()),
        Period::Past(..) => t!("heading-past"),
        Period::Days(span) => {
            t!("heading-days", days = use_page().time_formatter().format_day_range(span))
        }
    };
    let kind = query.filter.kind.map(|kind| use_page().kind_plural(kind));
    let values = query
        .filter
        .facets()
        .iter()
        .map(|facet| format!("{:.60}", group::format_last_levels(&facet.value, 1)));
    let scope: Vec<_> = kind.into_iter().chain(values).collect();
    if scope.is_empty() { heading } else { format!("{heading}: {}", scope.join(" · ")) }
}

#[component]
fn Wall(query: BoardQuery) -> impl IntoView {
    let (title, board) = (format_title(&query), use_page().url_with_param("wall", ""));
    view! {
        <Document head=Head::public(title.clone(), board.clone())>
            <main class="wall">
                <SampleNotice />
                <div class="wall-heading">
                    <h1 class="headline">{title}</h1>
                    <Wordmark home=board />
                </div>
                <BoardPlaceholder />
            </main>
        </Document>
    }
}

#[component]
fn PopularPage(
    query: BoardQuery,
    groups: Groups,
    subgroups: Subgroups,
    repeat: RepeatWindow,
) -> impl IntoView {
    let (page, title) = (use_page(), format_title(&query));
    let BoardQuery { period, filter, .. } = query;
    let kind = filter.kind;
    // Set `window` explicitly, because the feed's default differs from this page's.
    let feed_url = period
        .window()
        .map_or(page.query.clone(), |window| page.query.with("window", window))
        .to_url("/popular.xml");
    let top_100 = page.query.get("limit").is_none().then(|| {
        view! {
            <a class="button" href=page.url_with_param("limit", 100)>
                {t!("popular-top-100")}
            </a>
        }
    });
    view! {
        <SiteLayout head=Head::public(title.clone(), page.url_with_param("wall", ""))>
            <div class="mx-auto max-w-4xl">
                <h1 class="headline text-4xl md:text-5xl">{title}</h1>
                <WindowTabs period />
                <DaysPicker period repeat>
                    <form class="filters">
                        <PreservedParams names=&[
                            "window",
                            "from",
                            "to",
                            "kind",
                            "facet",
                            "published_within",
                            "limit",
                            "exclude",
                            "fields",
                        ] />
                        <GroupSelect groups />
                        <TimePicker period />
                        <ShowButton />
                    </form>
                </DaysPicker>
                <div class="mt-4">
                    <KindChips kinds=page.kinds.listed().into() current=kind />
                </div>
                <ActiveFilters filter />
                <SubgroupChips subgroups />
                <div class="mt-6">
                    <BoardPlaceholder />
                </div>
                <div class="mt-6 flex flex-wrap gap-3">
                    <AdjacentPeriodLinks period />
                    <span class="grow"></span>
                    {top_100}
                    <a class="button" href=feed_url rel="nofollow">
                        {t!("popular-feed")}
                    </a>
                    <a class="button" href=page.url_with_param("wall", 1)>
                        {t!("popular-wall")}
                    </a>
                </div>
            </div>
        </SiteLayout>
    }
}
