//! The full view of an item, with a layout for each kind. The dashboard's preview uses it too.

use jiff::civil::Date;
use leptos::either::EitherOf3;
use leptos::prelude::*;

use super::field_values::FieldValues;
use super::filter::build_list_url;
use super::picture::Picture;
use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::base::name::Name;
use crate::catalog::item::Item;
use crate::catalog::schema::{GROUP, TAGS, group};
use crate::web::media::covers::Cover;
use crate::web::render::markdown;
use crate::web::render::page::{t, translate_variant, use_page};

/// An item with its Markdown body rendered to HTML.
pub struct RenderedItem {
    pub item: Item,
    body_html: Option<String>,
}

impl RenderedItem {
    pub async fn render(mut item: Item) -> Result<Self> {
        Ok(Self { body_html: markdown::render_body(item.body.take()).await?, item })
    }
}

/// `children` are rendered below the heading.
#[component]
pub fn FullItem(
    kind: Kind,
    rendered: RenderedItem,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let RenderedItem { item, body_html } = rendered;
    let children = || children.map(|children| children());
    let body_html = body_html.map(|html| view! { <div class="prose" inner_html=html></div> });
    let external_link = item.url.clone().map(|url| {
        view! {
            <a class="button button-strong mt-8" href=url>
                {t!("item-own-page")}
            </a>
        }
    });
    let schema = use_page().kinds.get_or_default(kind);
    let custom_fields =
        schema.own.iter().filter(|field| !field.is_preset).map(|field| field.name.to_string());
    let custom_fields =
        view! { <FieldValues kind item=item.clone() names=custom_fields.collect() /> };
    let tags = item
        .tags()
        .map(|tag| view! { <a href=build_list_url(kind, TAGS, &tag)>{tag.to_string()}</a> });
    let tags = tags.collect_view();
    let tags = (!tags.is_empty()).then(|| {
        view! {
            <nav class="chips mt-8" aria-label=translate_variant("field", "tags")>
                {tags}
            </nav>
        }
    });
    let header = match kind {
        Kind::APARTMENT => {
            EitherOf3::A(view! { <ApartmentHeader item>{children()}</ApartmentHeader> })
        }
        Kind::POPUP => EitherOf3::B(view! { <PopupHeader item>{children()}</PopupHeader> }),
        _ => EitherOf3::C(view! {
            <DefaultHeader kind item>
                {children()}
            </DefaultHeader>
        }),
    };
    view! {
        <article class="min-w-0" data-kind=kind.to_string()>
            {header}
            <dl class="facts mt-5">{custom_fields}</dl>
            {body_html}
            {tags}
            {external_link}
        </article>
    }
}

/// The header for articles and for custom kinds.
#[component]
fn DefaultHeader(kind: Kind, item: Item, children: Children) -> impl IntoView {
    let published = item.published_at.map(|at| use_page().time_formatter().format_date_time(at));
    let author = item.own.get("author").filter(|_| kind == Kind::ARTICLE).map(|name| {
        let link = build_list_url(kind, Name::from_literal("author"), name);
        view! {
            <a class="link" href=link>
                {name.to_owned()}
            </a>
            {published.as_ref().map(|_| " · ")}
        }
    });
    let cover = Cover::for_item(kind, &item);
    view! {
        <ItemHeading kind item />
        <p class="mt-5 text-sm">{author}{published}</p>
        {children()}
        <Picture class="cover" cover is_large=true />
    }
}

#[component]
fn ApartmentHeader(item: Item, children: Children) -> impl IntoView {
    let (kind, names) = (Kind::APARTMENT, ["price", "households", "completed_on", "address"]);
    let cover = Cover::for_item(kind, &item);
    let field_values =
        view! { <FieldValues kind item=item.clone() names=names.map(String::from).into() /> };
    view! {
        <Picture class="cover" cover is_large=true />
        <div class="mt-7">
            <ItemHeading kind item />
        </div>
        {children()}
        <dl class="facts">{field_values}</dl>
    }
}

#[component]
fn PopupHeader(item: Item, children: Children) -> impl IntoView {
    let (kind, names) = (Kind::POPUP, ["opens_on", "closes_on", "address"]);
    let (state, cover) = (format_opening_state(&item), Cover::for_item(kind, &item));
    let field_values =
        view! { <FieldValues kind item=item.clone() names=names.map(String::from).into() /> };
    view! {
        <ItemHeading kind item />
        {children()}
        <div class="ticket">
            <Picture class="cover" cover is_large=true />
            <div>
                <OpeningState state />
                <dl>{field_values}</dl>
            </div>
        </div>
    }
}

#[component]
fn OpeningState(state: Option<String>) -> impl IntoView {
    state.map(|state| view! { <p class="ticket-state">{state}</p> })
}

#[component]
fn ItemHeading(kind: Kind, item: Item) -> impl IntoView {
    let page = use_page();
    let trail = item.group.iter().flat_map(|group| group::list_ancestors_and_self(group));
    let mut trail: Vec<_> = trail
        .map(|path| (build_list_url(kind, GROUP, path), group::format_last_levels(path, 1)))
        .collect();
    if trail.is_empty() {
        trail.push((page.kinds.get_or_default(kind).path.clone(), page.kind_label(kind)));
    }
    let trail =
        trail.into_iter().map(|(link, name)| view! { <a href=link>{name}</a> }).collect_view();
    view! {
        <p class="kicker trail">{trail}</p>
        <h1 class="headline mt-2 text-4xl md:text-5xl">{item.title}</h1>
        {item
            .summary
            .map(|summary| view! { <p class="mt-4 font-serif text-xl text-muted">{summary}</p> })}
    }
}

pub fn format_opening_state(popup: &Item) -> Option<String> {
    let today = use_page().today();
    let days_until = |name| {
        popup.own.get_parsed::<Date>(name).map(|day| today.duration_until(day).as_hours() / 24)
    };
    Some(match (days_until("opens_on"), days_until("closes_on")) {
        (_, Some(..0)) => translate_variant("state", "closed"),
        (Some(1), _) => t!("popup-opens-tomorrow"),
        (Some(days @ 2..), _) => t!("popup-opens-in", days = days),
        (_, Some(0)) => t!("popup-closes-today"),
        (_, Some(1)) => t!("popup-closes-tomorrow"),
        (_, Some(days @ ..100)) => t!("popup-closes-in", days = days),
        (None, None) => return None,
        _ => t!("popup-open"),
    })
}
