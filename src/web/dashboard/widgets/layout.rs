//! The dashboard's page layout, navigation and basic components.

use leptos::prelude::*;

use super::forms::PostForm;
use crate::base::domain::Kind;
use crate::web::components::controls::NavLink;
use crate::web::components::layout::{Document, Head, Masthead};
use crate::web::dashboard::request::current_editor::use_current_editor;
use crate::web::http::fields::Fields;
use crate::web::media::assets;
use crate::web::render::page::{t, use_page};

#[component]
pub fn DashboardLayout(title: String, children: Children) -> impl IntoView {
    let script = assets::has_front_end().then(
        || view! { <script type="module" src=assets::get_asset_url("dashboard.js")></script> },
    );
    view! {
        <Document head=Head::private(title)>
            <Masthead home="/editor" tagline=t!("dashboard-tagline") links=build_nav_links()>
                <a class="link" href="/">
                    {t!("dashboard-to-site")}
                </a>
                <a class="link" href="/editor/password">
                    {t!("sign-in-password")}
                </a>
                <PostForm action="/editor/sign-out">
                    <button class="link" title=use_current_editor().name>
                        {t!("sign-out")}
                    </button>
                </PostForm>
            </Masthead>
            <main id="main" class="frame grow py-8">

                {children()}
            </main>
            <SignedOutNotice />
            {script}
        </Document>
    }
}

/// `dashboard.js` shows this when the session has ended. The link opens a new tab, to preserve
/// unsaved input in this one.
#[component]
fn SignedOutNotice() -> impl IntoView {
    view! {
        <p
            id="signed-out"
            class="notice notice-problem fixed inset-x-4 top-4 z-10 shadow-lg"
            role="alert"
            hidden
        >
            {t!("dashboard-signed-out")}
            " "
            <a class="link" href="/editor/sign-in" target="_blank">
                {t!("sign-in")}
            </a>
        </p>
    }
}

fn build_nav_links() -> Vec<NavLink> {
    let page = use_page();
    let current_section = match page.uri.path() {
        "/editor/item" | "/editor/edit" => "/editor/items",
        "/editor/referred" => "/editor/reports",
        "/editor/import-views" => "/editor/import",
        path => path,
    };
    let sections = [
        ("/editor", t!("overview-title")),
        ("/editor/reports", t!("report-title")),
        ("/editor/items", t!("items-title")),
        ("/editor/import", t!("upload-title")),
        ("/editor/connect", t!("connect-name")),
        ("/editor/alerts", t!("alerts-title")),
        ("/editor/kinds", t!("kinds-title")),
        ("/editor/people", t!("people-title")),
        ("/editor/settings", t!("settings-title")),
        ("/editor/changes", t!("changes-title")),
    ];
    let link = |(path, label): (&str, String)| NavLink {
        url: path.into(),
        label,
        is_current: path == current_section,
    };
    let allowed_paths = use_current_editor().allowed_paths;
    sections.into_iter().filter(|(path, _)| allowed_paths.contains(path)).map(link).collect()
}

/// A page's title. `children` are its main actions, rendered next to the title.
#[component]
pub fn Heading(
    title: String,
    #[prop(optional)] id: Option<&'static str>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class="flex flex-wrap items-end justify-between gap-4">
            <h1 id=id class="headline min-w-0 text-3xl md:text-4xl">
                {title}
            </h1>
            <div class="flex flex-wrap items-center gap-2">
                {children.map(|children| children())}
            </div>
        </div>
    }
}

/// `link` is the `(url, label)` of a link next to the title.
#[component]
pub fn Section(
    title: String,
    #[prop(optional)] link: Option<(&'static str, String)>,
    children: Children,
) -> impl IntoView {
    let link = link.map(|(url, label)| view! { <a href=url>{label}</a> });
    view! {
        <section class="min-w-0">
            <h2 class="section-title">{title}{link}</h2>
            {children()}
        </section>
    }
}

/// A panel that spans both columns.
#[component]
pub fn WidePanel(children: Children) -> impl IntoView {
    view! { <div class="min-w-0 lg:col-span-2">{children()}</div> }
}

/// Text with a button that copies it.
#[component]
pub fn Snippet(text: String, #[prop(optional)] id: Option<&'static str>) -> impl IntoView {
    view! {
        <div class="snippet">
            <code id=id>{text}</code>
            <button type="button" class="button" data-copied=t!("copied")>
                {t!("copy")}
            </button>
        </div>
    }
}

/// The URL of the dashboard route `path` for one item.
pub fn build_item_url(path: &str, kind: Kind, id: &str) -> String {
    Fields::default().with("kind", kind).with("id", id).to_url(path)
}
