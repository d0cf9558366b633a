use hotboard::base::clock::HOUR;
use reqwest::Method;
use serde_json::json;

use crate::support::editor::Editor;
use crate::support::{BROWSER, TestSite, parse_time};

#[tokio::test]
async fn rendering_a_page_counts_no_view() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    site.add_views("a", 1000).await;
    site.process_visits().await;
    for method in [Method::GET, Method::HEAD] {
        assert_eq!(
            site.request(method, "/articles/a")
                .header("user-agent", BROWSER)
                .send()
                .await
                .unwrap()
                .status(),
            200
        );
    }
    site.process_visits().await;
    let page = site.get_text("/articles/a").await;
    assert!(page.contains(">1,000</strong>") && page.contains("No. 1 today"), "{page}");
    assert!(
        page.contains(&format!(r#"href="{}/articles/a""#, site.base_url))
            && page.contains(r#"property="og:title""#)
    );
}

#[tokio::test]
async fn an_unknown_page_is_a_404() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    for path in ["/articles/b", "/apartments/a", "/articles/%ff%00", "/nothing", "/articles?page=2"]
    {
        let response = site.get(path).await;
        assert_eq!(response.status(), 404, "{path}");
        assert!(response.text().await.unwrap().contains("There is nothing here"));
    }
}

#[tokio::test]
async fn lists_page_search_filter_and_sort() {
    let site = TestSite::start().await;
    let filler: String =
        (0..30).map(|id| format!("f{id},Filler {id},Other,2026-01-01,\n")).collect();
    let file = format!(
        "id,title,group,published_at,views\n{filler}old,성수동 소금빵 (100%),Food,2025-01-01,50\nnew,Salt BREAD,Food,2027-01-01,2\n"
    );
    crate::import::import_items(&site, "article", file, &[]).await.unwrap();
    site.process_visits().await;
    let link = regex::Regex::new(r#"href="/articles/(\w+)""#).unwrap();
    let list_ids = async |query: &str| -> Vec<String> {
        link.captures_iter(&site.get_text(&format!("/articles?{query}")).await)
            .map(|captures| captures[1].into())
            .collect()
    };
    assert_eq!((list_ids("").await.len(), list_ids("page=2").await.len()), (24, 8));
    assert_eq!(list_ids("group=Food").await, ["new", "old"]);
    assert_eq!(list_ids("group=Food&sort=views").await, ["old", "new"]);
    assert_eq!(list_ids("q=bread+salt").await, ["new"]);
    for search in ["소금", "\u{1109}\u{1169}\u{1100}\u{1173}\u{11b7}", "(100%25"] {
        assert_eq!(list_ids(&format!("q={search}")).await, ["old"], "{search}");
    }
    assert!(list_ids("q=.*").await.is_empty() && list_ids("group=None").await.is_empty());
}

#[tokio::test]
async fn unpublished_items_are_on_no_public_route() {
    let site = TestSite::start().await;
    site.put_articles(&["draft", "later"]).await;
    for (id, state) in [
        ("draft", json!({ "draft": true })),
        ("later", json!({ "published_at": "2027-03-11T00:00:00Z" })),
    ] {
        site.add_views(id, 20).await;
        site.get_text(&format!("/articles/{id}")).await;
        let mut fields = json!({ "title": "Secret", "group": "Secret", "views": 4711 });
        fields.as_object_mut().unwrap().extend(state.as_object().unwrap().clone());
        site.put_item(&format!("article/{id}"), fields).await;
        assert_eq!(site.get(&format!("/articles/{id}")).await.status(), 404);
        assert_eq!(site.get_total(id).await, 0);
    }
    site.advance_clock(3600).await;
    site.process_visits().await;
    let paths = [
        "/",
        "/articles",
        "/articles?sort=views",
        "/articles?q=sec",
        "/popular?window=all",
        "/embed",
        "/api/v1/rankings?window=all",
        "/api/v1/rankings?window=hour&at=2027-03-10T12:00",
    ];
    for path in paths {
        assert!(!site.get_text(path).await.contains("Secret"), "{path}");
    }
    let mut live = site.get("/live?window=all&language=en&compact=true&item=1").await;
    let frame = String::from_utf8(live.chunk().await.unwrap().unwrap().into()).unwrap();
    assert!(!frame.contains("Secret") && !frame.contains("4,7"), "{frame}");

    site.advance_clock(12 * 3600).await;
    assert!(site.get_text("/articles/later").await.contains("Secret"));
}

#[tokio::test]
async fn the_language_follows_the_cookie_or_accept_language() {
    let site = TestSite::start().await;
    let cases = [
        ("", "", "en"),
        ("ko-KR,ko;q=0.9,en;q=0.8", "", "ko"),
        ("fr,en;q=0.5,ko;q=0.7", "", "ko"),
        ("en,ko", "", "en"),
        ("ko", "a=é; hotboard_language=en", "en"),
    ];
    for (accepted, cookie, expected) in cases {
        let page = site
            .request(Method::GET, "/")
            .header("accept-language", accepted)
            .header("cookie", cookie.as_bytes());
        assert!(
            page.send()
                .await
                .unwrap()
                .text()
                .await
                .unwrap()
                .contains(&format!("<html lang=\"{expected}\"")),
            "{accepted}"
        );
    }
}

#[tokio::test]
async fn the_language_switch_redirects_only_within_the_site() {
    let site = TestSite::start().await;
    for (back, expected) in [
        ("/popular%3Fwindow=day", "/popular?window=day"),
        ("//evil.example", "/"),
        ("/%5Cevil.example", "/"),
        ("/%09/evil.example", "/"),
    ] {
        assert_eq!(
            site.get(&format!("/language/ko?back={back}")).await.headers()["location"],
            expected
        );
    }
}

#[test]
fn the_two_copies_of_the_leptos_options_agree() {
    let settings = include_str!("../../Leptos.toml").lines().filter(|line| line.contains(" = "));
    assert!(
        settings.clone().count() > 0
            && settings.into_iter().all(|line| include_str!("../../Cargo.toml").contains(line))
    );
}

#[tokio::test]
async fn a_past_board_is_final_after_the_backdating_limit() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let boards = [
        ("hour&at=2027-03-10T12:00", "2027-03-10T12:59:59Z"),
        ("day&at=2027-03-10", "2027-03-10T23:59:59Z"),
        ("week&at=2027-03-11", "2027-03-11T23:59:59Z"),
    ];
    for (query, last_second) in boards {
        let visit =
            || [json!({ "kind": "article", "id": "a", "member": query, "at": last_second })];
        let page = async || site.get_text(&format!("/popular?window={query}")).await;
        site.set_time(parse_time(last_second) + 48 * HOUR).await;
        assert_eq!(site.send_batch(visit()).await, ["counted"]);
        assert!(
            page().await.contains("Late views may still arrive") && page().await.contains("/live?")
        );

        site.advance_clock(HOUR).await;
        assert_eq!(site.build_batch(visit()).send().await.unwrap().status(), 400);
        assert!(page().await.contains(">Final<") && !page().await.contains("/live?"), "{query}");
    }
}

#[tokio::test]
async fn unknown_parameters_do_not_change_a_page() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    site.process_visits().await;
    for path in [
        "/?",
        "/articles?q=Title&",
        "/articles/a?",
        "/popular?window=day&",
        "/embed?",
        "/api/docs?",
    ] {
        let tracked = site.get_text(&format!("{path}fbclid=tracer")).await;
        assert!(!tracked.contains("tracer"), "{path}");
        assert_eq!(tracked, site.get_text(path).await, "{path}");
    }
}

#[tokio::test]
async fn a_board_is_an_atom_feed_with_escaped_titles() {
    let (site, title) = (TestSite::start().await, "</title> & <b>한글</b> ]]>");
    site.put_item(
        "article/a%26b",
        json!({ "title": title, "summary": "One\u{ffff} <i>", "tags": "food" }),
    )
    .await;
    site.put_item(
        "article/c",
        json!({ "title": "Elsewhere", "url": "https://news.example/?a=1&b=2" }),
    )
    .await;
    site.put_item("article/hidden", json!({ "title": "t", "hidden": true })).await;
    for (id, views) in [("a&b", 2), ("c", 3), ("hidden", 4)] {
        site.add_views(id, views).await;
    }
    site.process_visits().await;

    let xml = site.get_text("/popular.xml?utm_source=x").await;
    let feed = feedparser_rs::parse(xml.as_bytes()).unwrap();
    assert!(
        !feed.bozo && feed.entries.iter().map(|entry| entry.updated.is_some()).eq([true, true]),
        "{xml}"
    );
    let links =
        ["https://news.example/?a=1&amp;b=2".into(), format!("{}/articles/a%26b", site.base_url)];
    let offsets = links
        .map(|link| xml.find(&format!(r#"<link rel="alternate" href="{link}"/>"#)).expect(&xml));
    assert!(offsets.is_sorted());
    assert!(
        xml.contains("<title>&lt;/title&gt; &amp; &lt;b&gt;한글&lt;/b&gt; ]]&gt;</title>"),
        "{xml}"
    );
    assert!(xml.contains("<summary>One &lt;i&gt;</summary>"), "{xml}");
    assert_eq!(
        site.get_text("/popular.xml?window=week&facet=tags:food").await.matches("<entry>").count(),
        1
    );
    assert_eq!(site.get("/popular.xml?window=x").await.status(), 400);
}

#[tokio::test]
async fn cards_label_their_view_counts() {
    let site = TestSite::start().await;
    site.put_item("article/a", json!({ "title": "t", "views": 900 })).await;
    site.put_item("article/hidden", json!({ "title": "t", "views": 5000, "hidden": true })).await;
    site.add_views("a", 2).await;
    site.process_visits().await;
    let reader = Editor::new(&site, "reader").await;
    assert_eq!(
        reader.get_page("/").await.select_texts(".card-lead .card-facts"),
        ["2 views today"]
    );
    assert_eq!(
        reader.get_page("/articles?sort=views").await.select_texts(".card-facts"),
        ["902 views", " "]
    );
    assert!(
        reader.get_page("/articles/a").await.select_attributes("#rank", "href")[0]
            .ends_with("limit=100")
    );
}

#[tokio::test]
async fn a_trailing_slash_redirects() {
    let site = TestSite::start().await;
    for (path, target) in
        [("/popular/?window=day", "/popular?window=day"), ("/editor/items/", "/editor/items")]
    {
        assert_eq!(site.get(path).await.headers()["location"], target);
    }
}

#[tokio::test]
async fn a_past_boards_links_keep_its_date() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    site.process_visits().await;
    let reader = Editor::new(&site, "reader").await;
    let past = reader.get_page("/popular?window=day&at=2027-03-08").await;
    assert!(
        past.select_attributes(".tabs a", "href")
            .contains(&"/popular?window=hour&at=2027-03-08T00%3A00".into())
    );
    assert_eq!(past.select_attributes("[type=date]", "max"), ["2027-03-10"; 3]);
}
