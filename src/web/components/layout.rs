//! The HTML document, header and footer that all pages share.

use leptos::prelude::*;

use super::controls::{Nav, NavLink};
use crate::base::language::{Language, msg};
use crate::catalog::images::WIDTHS;
use crate::storage::site::settings::AccessLevel;
use crate::web::http::fields::Fields;
use crate::web::media::{assets, images};
use crate::web::render::page::{t, use_page};
use crate::web::render::template::Placeholder;

/// Page metadata for browsers, search engines and link previews.
#[derive(Default)]
pub struct Head {
    pub title: String,
    pub description: Option<String>,
    pub image: Option<String>,
    /// A path or a URL. A page without one is marked `noindex`.
    pub canonical: Option<String>,
    /// Marks the page `noindex` because the item's primary page is elsewhere, and search engines
    /// should rank that one.
    pub is_duplicate: bool,
}

impl Head {
    pub fn public(title: String, canonical: impl Into<String>) -> Self {
        Self { title, canonical: Some(canonical.into()), ..Self::default() }
    }

    pub fn private(title: String) -> Self {
        Self { title, ..Self::default() }
    }
}

/// A page of the public site.
#[component]
pub fn SiteLayout(head: Head, children: Children) -> impl IntoView {
    let page = use_page();
    let popular =
        (page.access.level >= AccessLevel::Ranks).then(|| ("/popular".into(), t!("nav-popular")));
    let kinds = page
        .kinds
        .listed()
        .iter()
        .filter(|_| page.access.level == AccessLevel::Site)
        .map(|&kind| (page.kinds.get_or_default(kind).path.clone(), page.kind_plural(kind)));
    let links = popular.into_iter().chain(kinds).map(|(url, label): (String, _)| {
        let suffix = page.uri.path().strip_prefix(&url);
        let is_current = suffix.is_some_and(|suffix| suffix.is_empty() || suffix.starts_with('/'));
        NavLink { url, label, is_current }
    });
    let (links, zone) =
        (links.collect(), t!("footer-zone", zone = page.calendar.zone_name_at(page.now)));
    view! {
        <Document head>
            <Masthead home="/" links />
            <main id="main" class="frame grow py-8 md:py-12">
                {children()}
            </main>
            <footer class="frame">
                <div class="site-footer">
                    <p>{zone}</p>
                    <p class="flex gap-5">
                        <a class="link" href="/api/docs">
                            "API"
                        </a>
                        <a class="link" href="/editor">
                            {t!("dashboard-name")}
                        </a>
                    </p>
                </div>
            </footer>
        </Document>
    }
}

/// `children` are rendered next to the language links.
#[component]
pub fn Masthead(
    home: &'static str,
    #[prop(optional)] tagline: Option<String>,
    links: Vec<NavLink>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <a class="skip" href="#main">
            {t!("nav-skip")}
        </a>
        <header>
            <SampleNotice />
            <div class="frame">
                <div class="masthead">
                    <Wordmark home tagline />
                    <Nav class="sections" label=t!("nav-sections") links />
                    <div class="ml-auto flex items-center gap-4 text-sm text-muted">
                        {children.map(|children| children())} <LanguageLinks />
                    </div>
                </div>
            </div>
        </header>
    }
}

/// The site's logo and name.
#[component]
pub fn Wordmark(
    #[prop(into)] home: String,
    #[prop(optional_no_strip)] tagline: Option<String>,
) -> impl IntoView {
    view! {
        <a class="wordmark" href=home>
            {get_logo_url().map(|url| view! { <img src=url alt="" /> })}
            {use_page().settings.name.clone()}
            {tagline.map(|tagline| view! { <span>{tagline}</span> })}
        </a>
    }
}

fn get_logo_url() -> Option<String> {
    let page = use_page();
    let logo = page.settings.logo.as_ref().filter(|_| page.access.level >= AccessLevel::Ranks)?;
    images::get_scaled_url(logo, WIDTHS[0])
}

#[component]
fn LanguageLinks() -> impl IntoView {
    let page = use_page();
    let back =
        Fields::default().with("back", page.uri.path_and_query().map_or("/", |path| path.as_str()));
    let links = Language::all().filter(|&language| language != page.language).map(|language| {
        let (link, name) = (
            back.to_url(&format!("/language/{language}")),
            language.translate(&msg!("language-name")),
        );
        view! {
            <a class="link" href=link lang=language.code() rel="nofollow">
                {name}
            </a>
        }
    });
    links.collect_view()
}

#[component]
pub fn SampleNotice() -> impl IntoView {
    use_page().is_sample.then(|| {
        view! { <p class="bg-ink px-4 py-1.5 text-center text-xs text-paper">{t!("sample-notice")}</p> }
    })
}

/// Marks the position in a cached page where the live board is inserted for each request.
#[component]
pub fn BoardPlaceholder() -> impl IntoView {
    view! { <div class="contents" inner_html=Placeholder::Board.marker()></div> }
}

#[component]
pub fn Document(head: Head, children: Children) -> impl IntoView {
    let has_front_end = assets::has_front_end();
    let front_end = has_front_end.then(|| {
        view! {
            <link rel="stylesheet" href=assets::get_stylesheet_url() />
            <script type="module" src=assets::get_asset_url("islands.js")></script>
            <script type="module" src=assets::get_asset_url("page.js")></script>
        }
    });
    let accent = use_page().settings.accent.as_ref().map(|color| format!("--accent:{color}"));
    let reload = assets::RELOAD_PORT.clone().map(|port| view! {
        <script type="module" src=assets::get_asset_url("reload.js") data-reload-port=port></script>
    });
    view! {
        <!DOCTYPE html>
        <html lang=use_page().language.code() style=accent>
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <Metadata head />
                <link rel="icon" href=get_logo_url().unwrap_or_else(|| "/favicon.svg".into()) />
                {front_end}
                {reload}
            </head>
            <body>
                {(!has_front_end).then(|| view! { <p>{t!("plain-build-notice")}</p> })} {children()}
            </body>
        </html>
    }
}

#[component]
fn Metadata(head: Head) -> impl IntoView {
    let page = use_page();
    let to_absolute_url = |url: String| page.to_absolute_url(&url);
    let Head { title, description, image, canonical, is_duplicate } = head;
    let description =
        description.map_or_else(|| t!("site-description"), |text| format!("{text:.200}"));
    let robots = (canonical.is_none() || is_duplicate)
        .then(|| view! { <meta name="robots" content="noindex" /> });
    let link_preview = canonical.map(to_absolute_url).map(|url| {
        let properties = [
            ("og:type", "website".into()),
            ("og:site_name", page.settings.name.clone()),
            ("og:url", url.clone()),
            ("og:title", title.clone()),
            ("og:description", description.clone()),
        ];
        let properties =
            properties.into_iter().chain(image.map(|url| ("og:image", to_absolute_url(url))));
        let properties = properties
            .map(|(name, content)| leptos::html::meta().attr("property", name).content(content));
        view! {
            <link rel="canonical" href=url />
            {properties.collect_view()}
        }
    });
    view! {
        <title>{format!("{title} · {}", page.settings.name)}</title>
        <meta name="description" content=description />
        {robots}
        {link_preview}
    }
}
