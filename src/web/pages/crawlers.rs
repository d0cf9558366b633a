//! `robots.txt` and the sitemap. Part 0 of the sitemap has the list pages, and each later part has
//! a range of item numbers. Items whose page is on another site are omitted.

use axum::extract::{Path, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};

use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::language::msg;
use crate::base::workers;
use crate::catalog::index::Entry;
use crate::catalog::schema::PageUrl;
use crate::storage::site::settings::AccessLevel;
use crate::web::http::App;
use crate::web::render::page::Page;

const ITEMS_PER_PART: usize = 5000;
/// A scheduled item is listed within this time.
const MAX_AGE_SECONDS: i64 = 600;
const NAMESPACE: &str = "http://www.sitemaps.org/schemas/sitemap/0.9";

pub async fn get_robots_txt(page: Page) -> String {
    // These parameters create an unbounded number of URLs: one for each search, ranking snapshot
    // and past hour.
    let unbounded_urls =
        "Disallow: /*?*q=\nDisallow: /*?*as_of=\nDisallow: /popular?*at=\nDisallow: /language/\n";
    let rules = match page.settings.public {
        AccessLevel::Site => format!(
            "Disallow: /editor$\nDisallow: /editor/\nDisallow: /live?\n{unbounded_urls}\nSitemap: {}/sitemap.xml\n",
            page.origin
        ),
        AccessLevel::Boards | AccessLevel::Ranks => {
            format!("Allow: /popular\nAllow: /assets/\n{unbounded_urls}Disallow: /\n")
        }
        AccessLevel::Nothing => "Disallow: /\n".into(),
    };
    format!("User-agent: *\n{rules}")
}

pub async fn get_sitemap_index(State(app): State<App>, page: Page) -> Result<Response> {
    let is_listed = build_sitemap_filter(&page);
    let paths = app.catalog.scan(&workers::SEARCHES, move |snapshot| {
        let listed = snapshot.items().filter(|(_, entry)| is_listed(entry));
        let mut parts: Vec<_> =
            listed.map(|(no, _)| 1 + (no.index() - 1) / ITEMS_PER_PART).collect();
        parts.dedup();
        [0].iter().chain(&parts).map(|part| format!("/sitemap/{part}.xml")).collect()
    });
    respond_with_xml(&app, &page, ["sitemapindex", "sitemap"], paths).await
}

pub async fn get_sitemap_part(
    State(app): State<App>,
    page: Page,
    Path(part): Path<String>,
) -> Result<Response> {
    let part = part.strip_suffix(".xml").and_then(|number| number.parse::<u16>().ok());
    let (part, kinds, is_listed) = (
        part.ok_or(Error::NotFound(msg!("error-no-page")))?,
        page.kinds.clone(),
        build_sitemap_filter(&page),
    );
    let paths = app.catalog.scan(&workers::SEARCHES, move |snapshot| {
        match usize::from(part).checked_sub(1) {
            None => {
                let lists =
                    kinds.listed().iter().map(|&kind| kinds.get_or_default(kind).path.clone());
                ["/".into(), "/popular".into()].into_iter().chain(lists).collect()
            }
            Some(before) => {
                let [after, last] =
                    [before, before + 1].map(|parts| ItemNo((parts * ITEMS_PER_PART) as i32));
                let numbers = after.iter_following(last);
                let listed =
                    numbers.filter_map(|no| snapshot.get(no)).filter(|entry| is_listed(entry));
                listed
                    .map(|entry| kinds.get_or_default(entry.kind()).page_path(entry.id()))
                    .collect()
            }
        }
    });
    respond_with_xml(&app, &page, ["urlset", "url"], paths).await
}

fn build_sitemap_filter(page: &Page) -> impl Fn(&Entry) -> bool + use<> {
    let (origin, kinds, now) = (page.origin.clone(), page.kinds.clone(), page.now);
    move |entry| {
        let own_page =
            || origin.clone() + &kinds.get_or_default(entry.kind()).page_path(entry.id());
        // The prefix check avoids parsing most URLs.
        let is_own_page = |url: &str| {
            url.starts_with(&origin) && PageUrl::parse(url) == PageUrl::parse(&own_page())
        };
        entry.visibility().is_public(now) && entry.url().is_none_or(is_own_page)
    }
}

async fn respond_with_xml(
    app: &App,
    page: &Page,
    [root_tag, entry_tag]: [&str; 2],
    paths: impl Future<Output = Result<Vec<String>>>,
) -> Result<Response> {
    page.access.require(AccessLevel::Site)?;
    let version = (app.catalog.status().revision, page.now / MAX_AGE_SECONDS);
    let xml = app.caches.sitemaps.get((&page.origin, page.uri.path()), version, async || {
        let origin = html_escape::encode_text(&page.origin);
        // Paths hold nothing that needs escaping, since ids are percent-encoded.
        let entry = |path| format!("<{entry_tag}><loc>{origin}{path}</loc></{entry_tag}>\n");
        let entries: String = paths.await?.into_iter().map(entry).collect();
        let start = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
        Ok(format!("{start}\n<{root_tag} xmlns=\"{NAMESPACE}\">\n{entries}</{root_tag}>\n").into())
    });
    Ok(([(header::CONTENT_TYPE, "application/xml")], xml.await?).into_response())
}
