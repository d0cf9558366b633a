//! The search form and the pager of a list, shared by the public site and the dashboard.

use leptos::prelude::*;
use strum::IntoEnumIterator;

use super::controls::{GroupSelect, Input, PreservedParams, Select, ShowButton};
use crate::catalog::lists::Groups;
use crate::web::parameters::listing::{Order, Pagination};
use crate::web::render::page::{format_number, t, translate_variant, use_page};

#[component]
pub fn SearchForm(
    groups: Groups,
    order: Order,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let options = Order::iter()
        .map(|order| (order.into_str().into(), translate_variant("order", order.into_str())))
        .collect();
    let search = use_page().query.get_or_empty("q").to_owned();
    view! {
        <form class="filters" role="search">
            <PreservedParams names=&["kind", "facet", "published_within"] />
            <div class="grow basis-56">
                <Input label=t!("list-search") name="q" input_type="search" value=search />
            </div>
            <GroupSelect groups />
            {children.map(|children| children())}
            <Select label=t!("list-order") name="sort" current=order.into_str() options />
            <ShowButton />
        </form>
    }
}

#[component]
pub fn Pager(pagination: Pagination) -> impl IntoView {
    let Pagination { page_number, page_count, previous_url, next_url } = pagination;
    let render_link = |link: Option<String>, label: String, rel: &'static str| {
        link.map(|link| {
            view! {
                <a class="button" rel=rel href=link>
                    {label}
                </a>
            }
        })
    };
    let position =
        format!("{} / {}", format_number(page_number as i64), format_number(page_count as i64));
    (previous_url.is_some() || next_url.is_some()).then(|| {
        view! {
            <nav
                class="mt-10 flex items-center justify-center gap-5 text-sm"
                aria-label=t!("list-pages")
            >
                {render_link(previous_url, t!("list-previous"), "prev")}
                <span class="text-muted">{position}</span>
                {render_link(next_url, t!("list-next"), "next")}
            </nav>
        }
    })
}
