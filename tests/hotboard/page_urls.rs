//! Every URL of a page resolves to its item, and never to another item.

use hotboard::catalog::schema::PageUrl;
use reqwest::Method;
use serde_json::json;

use crate::support::client::send_visit;
use crate::support::{BROWSER, TestSite};

/// Each item's views equal its one-based index in this list.
const PAGES: [&str; 13] = [
    "https://example.com/",
    "https://example.com/story/",
    "https://example.com/#/one",
    "https://example.com/#!/two",
    "https://example.com/view?t=%B0%A1",
    "https://example.com/view?t=%B3%AA",
    "https://example.com/item?pk_id=1",
    "https://example.com/item?b=2&a=1&utm_source=rss",
    "https://www.example.com/twin",
    "https://m.example.com/twin",
    "https://example.com/한글",
    "https://example.com/?p=7",
    "https://other.example/original",
];

async fn start_site_with_pages() -> TestSite {
    let site = TestSite::start().await;
    for (number, url) in (1..).zip(PAGES) {
        site.put_item(
            &format!("article/{number}"),
            json!({ "title": "t", "url": url, "views": number }),
        )
        .await;
    }
    site.process_visits().await;
    site
}

#[tokio::test]
async fn each_url_variant_resolves_to_its_item_or_none() {
    let site = start_site_with_pages().await;
    let url_variants = [
        (1, "http://www.example.com/index.html?ref=x#top"),
        (1, "https://example.com/#/"),
        (0, "https://example.com/?p=8"),
        (0, "https://example.com/?s=story"),
        (2, "https://m.example.com/story/index.php?m=1&anything=else"),
        (2, "https://example.com/story/amp/"),
        (2, "https://amp.example.com/amp/story"),
        (2, "https://example.com/story;JSESSIONID=1A2B?PHPSESSID=3#comments"),
        (0, "https://blog.example.com/story"),
        (0, "https://example.com/story/2"),
        (0, "https://example.com:8443/story"),
        (3, "https://example.com/index.html#/one/?utm_medium=x"),
        (4, "https://example.com/#/two"),
        (0, "https://example.com/#/three"),
        (5, "https://example.com/view?t=%b0%a1&x=1"),
        (6, "https://example.com/view?t=%B3%AA"),
        (0, "https://example.com/view?t=%B4%D9"),
        (7, "https://example.com/item?pk_campaign=x&pk_id=1"),
        (0, "https://example.com/item?pk_id=2"),
        (8, "https://example.com/item?a=1&b=2"),
        (0, "https://example.com/item?a=1"),
        (9, "https://www.example.com/twin?ref=x"),
        (10, "https://m.example.com/twin/"),
        (0, "https://example.com/twin"),
        (11, "https://example.com/%E1%84%92%E1%85%A1%E1%86%AB%EA%B8%80/"),
        (12, "https://www.example.com/index.php?p=7&fbclid=1"),
    ];
    for (number, url) in (1..).zip(PAGES).chain(url_variants) {
        let request =
            site.request(Method::GET, "/api/v1/views").query(&[("kind", "article"), ("id", url)]);
        let totals: serde_json::Value = request.send().await.unwrap().json().await.unwrap();
        assert_eq!(totals["views"][url], number, "{url}");
    }
}

#[tokio::test]
async fn a_wrong_canonical_tag_redirects_no_visit() {
    let site = start_site_with_pages().await;
    let cases = [
        ("https://example.com/story", "https://www.example.com/", Some(2)),
        ("https://example.com/#/one", "https://example.com/", Some(3)),
        ("https://example.com/unknown", "https://example.com/", None),
        ("https://example.com/story", "https://other.example/original", Some(2)),
        ("https://example.com/story", "https://example.com/unknown", Some(2)),
        ("https://example.com/copy", "https://other.example/original", Some(13)),
        ("https://example.com/print/7", "https://example.com/?p=7", Some(12)),
        ("https://example.com/?ref=x", "https://example.com/", Some(1)),
    ];
    for (reader, (page, canonical, item)) in cases.into_iter().enumerate() {
        let total = async || site.get_total(&item.unwrap_or(1).to_string()).await;
        let (before, token) = (total().await, format!("{reader:032}"));
        let visit = site.build_bare_visit(&[
            ("kind", "article"),
            ("id", canonical),
            ("page", page),
            ("token", &token),
        ]);
        assert_eq!(
            send_visit(visit.header("user-agent", BROWSER)).await == "counted",
            item.is_some(),
            "{page}"
        );
        site.process_visits().await;
        assert_eq!(total().await - before, i64::from(item.is_some()), "{page} names {canonical}");
    }
}

#[test]
fn an_id_is_derived_from_the_url() {
    for (url, id) in [
        ("https://www.example.com/a%20b/?utm_source=x#top", "www.example.com/a b"),
        ("https://example.com/view?no=7&board=a+b&ref=rss", "example.com/view&no=7&board=a b"),
        ("https://example.com/view?t=%B3%AA", "example.com/view&t=%B3%AA"),
        ("https://example.com/#!/two", "example.com#/two"),
    ] {
        assert_eq!(PageUrl::derive_item_id(url).unwrap(), id);
    }
}
