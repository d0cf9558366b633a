//! Discovery adds public pages as items, and nothing else.

use futures::future::join_all;
use hotboard::base::clock::{DAY, HOUR};
use hotboard::base::domain::Kind;
use hotboard::discovery::pages::RejectionReason;
use hotboard::history::moderation::duplicate_items;
use reqwest::Method;
use serde_json::{Value, json};

use crate::feed::build_rss;
use crate::support::blog::MockBlog;
use crate::support::client::send_visit;
use crate::support::{BROWSER, TestSite, to_rows, wait_until, with_timeout};

const DATE_TAG: &str = "<meta name=date content=2027-03-01>";

pub async fn start_site_with_blog(prefix: &str) -> (TestSite, MockBlog) {
    let blog = MockBlog::start().await;
    (
        TestSite::start_with(|config| {
            config.settings.discover = vec![blog.build_url(prefix).parse().unwrap()]
        })
        .await,
        blog,
    )
}

async fn list_items(site: &TestSite) -> Vec<Value> {
    let mut list: Value = site
        .request_with_key(Method::GET, "/api/v1/items")
        .send()
        .await
        .unwrap()
        .json()
        .await
        .unwrap();
    serde_json::from_value(list["items"].take()).unwrap()
}

async fn get_board_titles(site: &TestSite) -> Vec<(String, i64)> {
    duplicate_items::process_pending_merges(&site.app.site).await.unwrap();
    site.process_visits().await;
    let ranking = site.get_json("/api/v1/rankings?window=all").await;
    let row = |row: &Value| (row["title"].as_str().unwrap().into(), row["views"].as_i64().unwrap());
    ranking["items"].as_array().unwrap().iter().map(row).collect()
}

/// Advances the clock by `seconds`, and refreshes every page that is then due.
async fn refresh_pages_after(site: &TestSite, blog: &MockBlog, seconds: i64) {
    site.process_visits().await;
    site.advance_clock(seconds).await;
    blog.requests.lock().clear();
    with_timeout("the refresh of every due page", async {
        while site.app.discovery.refresh_next_page().await.unwrap() {}
    })
    .await;
    // The instance's own job may be in the middle of a page.
    site.run_job("page_refresh").await;
}

fn build_canonical_tag(path: &str) -> String {
    format!(r#"<link rel="canonical" href="{path}">"#)
}

#[tokio::test]
async fn a_page_is_fetched_once_for_concurrent_first_readers() {
    let (site, blog) = start_site_with_blog("/").await;
    let data = json!({ "@graph": [
        { "@type": "WebSite", "name": "Blog" },
        { "@type": ["NewsArticle"], "headline": "Tea &amp; toast", "articleSection": ["Food"], "author": { "@id": "#desk" },
          "keywords": "tea, toast", "image": { "url": "/tea.jpg" }, "description": "Both.", "datePublished": "2027-03-01T09:00:00+09:00" },
        { "@id": "#desk", "name": "Food desk" },
    ]});
    blog.set_page(
        "/tea/",
        "Tea | Blog",
        &format!(r#"<script type="application/ld+json">{data}</script>"#),
    );
    let visits = (0..60).map(|reader| {
        send_visit(
            site.build_visit(&blog.build_url("/tea/"), reader).header("origin", &blog.origin),
        )
    });
    assert_eq!(join_all(visits).await, ["counted"; 60]);
    assert_eq!(*blog.requests.lock(), ["/tea/", "/hotboardprobe/"]);
    assert_eq!(get_board_titles(&site).await, to_rows([("Tea & toast", 60)]));

    let item = list_items(&site).await.remove(0);
    let expected = json!({ "group": "Food", "author": "Food desk", "tags": ["tea", "toast"], "summary": "Both.", "url": blog.build_url("/tea/"),
        "image": blog.build_url("/tea.jpg"), "published_at": "2027-03-01T00:00:00+00:00", "hidden": false });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(item[field], *value, "{field}");
    }
}

#[tokio::test]
async fn common_page_markup_is_parsed() {
    let (site, blog) = start_site_with_blog("/").await;
    let korean = |html: &str| encoding_rs::EUC_KR.encode(html).0.into_owned();
    let deep = format!("<title>Deep</title>{}", "<div>".repeat(900_000));
    let pages = [
        ("한강", false, "text/html", korean(r#"<meta charset="euc-kr"><title>한강</title>"#)),
        ("남산", false, "text/html; charset=euc-kr", korean(r#"<meta charset="utf-8"><title>남산</title>"#)),
        ("Plain", false, "text/html", "<title>\n Plain | Blog</title><main><h1><b>Pl</b>ain</h1><svg><title>Icon</title>".into()),
        ("Q&A", false, "text/html", "<meta property=og:title content='Q&amp;A - Blog'><meta property=og:site_name content=Blog>".into()),
        ("Broken", false, "text/html", "<title>Broken</title><script type=application/ld+json>{</script><meta name=date content=2999-01-01>".into()),
        ("Deep", false, "text/html", deep.into()),
        ("Food", true, "text/html", r#"<title>Food</title><script type=application/ld+json>{"@type":"CollectionPage"}</script>"#.into()),
        ("Posts", true, "text/html", "<title>Posts</title><meta property=og:type content=website><link rel=alternate type='application/rss&#43;xml' href='#feed'>".into()),
        ("March", true, "text/html", "<title>March</title><body class='archive date'>".into()),
    ];
    for (index, (title, is_list, media_type, html)) in pages.into_iter().enumerate() {
        blog.set_response(&format!("/{index}"), 200, &[("content-type", media_type)], html);
        assert_eq!(
            send_visit(site.build_visit(&blog.build_url(&format!("/{index}")), 1)).await,
            "counted",
            "{title}"
        );
        let item = list_items(&site).await.remove(index);
        assert_eq!((&item["title"], &item["hidden"]), (&title.into(), &is_list.into()));
    }
    blog.set_page("/", "Home", "");
    assert_eq!(send_visit(site.build_visit(&blog.build_url("/"), 1)).await, "counted");
    assert_eq!(list_items(&site).await.pop().unwrap()["hidden"], true);
}

#[tokio::test]
async fn non_public_and_out_of_scope_pages_are_rejected() {
    let ((site, blog), other) = (start_site_with_blog("/blog").await, MockBlog::start().await);
    blog.set_page("/blog/", "Home", "");
    blog.set_article("/blog/login", "Sign in", "<input type=password>");
    blog.set_page(
        "/blog/unlisted",
        "t",
        "<meta name=ROBOTS content='max-image-preview:none, NOINDEX'>",
    );
    blog.set_response("/blog/header", 200, &[("x-robots-tag", "noindex")], "<title>t</title>");
    blog.set_response(
        "/blog/file",
        200,
        &[("content-type", "application/pdf")],
        "<title>t</title>",
    );
    blog.set_redirect("/blog/members", 302, "/blog/login");
    blog.set_redirect("/blog/retired", 301, "/blog/");
    blog.set_redirect("/blog/away", 301, &other.build_url("/blog/story"));
    blog.set_redirect("/blog/up", 301, "/admin");
    blog.set_redirect("/blog/loop", 301, "/blog/loop");
    blog.set_page("/blog/find", "Results for {address}", "");
    blog.set_page("/blog/echo", "Results for {address}", &build_canonical_tag("{address}"));
    blog.set_article("/blog/draft?key=1", "Secret", "");
    blog.set_article("/blog/draft?token=1", "Secret", &build_canonical_tag("{address}"));
    blog.set_article("/blog/draft?v=2", "Secret", &build_canonical_tag("/blog/draft"));
    blog.set_article("/blog/soft/*", "Not found", "");
    blog.set_article("/blog/named/*", "All about {address}", DATE_TAG);
    blog.set_page("/blog/404.html", "Page not found", "");
    blog.set_page("/blog/board", "Board", "");
    blog.set_page("/blog/board?no=7", "Board", "<h1>Seven</h1>");
    let rejections = [
        ("/blog/gone", RejectionReason::Missing),
        ("/blog/404.html", RejectionReason::Missing),
        ("/blog/unlisted", RejectionReason::NoIndex),
        ("/blog/header", RejectionReason::NoIndex),
        ("/blog/file", RejectionReason::NotAPage),
        ("/blog/members", RejectionReason::Private),
        ("/blog/retired", RejectionReason::Missing),
        ("/blog/away", RejectionReason::LeadsOutside),
        ("/blog/up", RejectionReason::LeadsOutside),
        ("/blog/loop", RejectionReason::NotAPage),
        ("/blog/find?q=rude", RejectionReason::Query),
        ("/blog/echo?q=rude", RejectionReason::AnyAddress),
        ("/blog/draft?key=1", RejectionReason::Query),
        ("/blog/draft?token=1", RejectionReason::Query),
        ("/blog/draft?v=2", RejectionReason::Missing),
        ("/blog/soft/invented", RejectionReason::AnyAddress),
        ("/blog/named/rude", RejectionReason::AnyAddress),
        ("/blog/board?no=7", RejectionReason::Query),
        ("/blog/#/route", RejectionReason::Route),
        ("/blogger", RejectionReason::Outside),
        ("/blog/../admin", RejectionReason::Outside),
        ("/blog/..%2Fadmin", RejectionReason::Outside),
    ];
    for (client, (path, reason)) in rejections.into_iter().enumerate() {
        let visit = site
            .build_visit(&blog.build_url(path), 1)
            .header("x-forwarded-for", format!("203.0.113.{client}"));
        assert_eq!(send_visit(visit).await, "unknown_item", "{path}");
        assert_eq!(
            site.app.discovery.get_rejection_reason(Kind::ARTICLE, &blog.build_url(path)),
            Some(reason),
            "{path}"
        );
    }
    assert_eq!(
        send_visit(site.build_visit(&other.build_url("/blog/story"), 1)).await,
        "unknown_item"
    );
    assert_eq!(list_items(&site).await, [Value::Null; 0]);
    assert_eq!(*other.requests.lock(), [""; 0]);
    assert!(
        blog.requests.lock().iter().all(|path| path.starts_with("/blog/") && !path.contains(".."))
    );
}

#[tokio::test]
async fn a_query_is_part_of_a_url_only_if_a_page_confirms_it() {
    let (site, blog) = start_site_with_blog("/").await;
    blog.set_page("/view", "Board", "");
    blog.set_article("/view?no=1&page=3", "One", &build_canonical_tag("/view?no=1"));
    blog.set_article("/view?no=1", "One", &build_canonical_tag("/view?no=1"));
    blog.set_article("/view?no=2", "Two", "");
    blog.set_article("/story", "Story", &(build_canonical_tag("/") + DATE_TAG));
    let visits = [
        "/view",
        "/view?no=1&page=3",
        "/view?no=2",
        "/story?letter=1",
        "/story?letter=2",
        "/story?letter=3",
    ];
    for (reader, path) in (0..).zip(visits) {
        assert_eq!(
            send_visit(site.build_visit(&blog.build_url(path), reader)).await,
            "counted",
            "{path}"
        );
    }
    assert_eq!(
        get_board_titles(&site).await,
        to_rows([("Story", 3), ("Two", 1), ("One", 1), ("Board", 1)])
    );
    assert_eq!(blog.requests.lock().iter().filter(|path| path.contains("letter")).count(), 1);
}

#[tokio::test]
async fn a_deleted_page_is_not_added_again() {
    let (site, blog) = start_site_with_blog("/").await;
    blog.set_article("/story", "Story", &(build_canonical_tag("/") + DATE_TAG));
    assert_eq!(
        send_visit(site.build_visit(&blog.build_url("/story?letter=1"), 1)).await,
        "counted"
    );
    site.process_visits().await;
    site.delete_item(&format!("article/{}/story", &blog.origin["http://".len()..])).await;
    assert_eq!(
        send_visit(site.build_visit(&blog.build_url("/story"), 9)).await,
        "unknown_item",
        "the item stays deleted"
    );
}

#[tokio::test]
async fn a_flood_of_unknown_urls_is_rate_limited_by_ip() {
    let (site, blog) = start_site_with_blog("/").await;
    blog.set_article("/real", "Real", "");
    let flood = (0..200).map(|no| {
        site.build_visit(&blog.build_url(&format!("/{no}")), 1)
            .header("x-forwarded-for", "203.0.113.9")
            .send()
    });
    let (_, real) =
        tokio::join!(join_all(flood), send_visit(site.build_visit(&blog.build_url("/real"), 2)));
    assert_eq!((&*real, list_items(&site).await.len()), ("counted", 1));
    assert!(blog.requests.lock().len() <= 25, "{}", blog.requests.lock().len());
}

#[tokio::test]
async fn an_unavailable_page_makes_the_script_retry() {
    let (site, blog) = start_site_with_blog("/").await;
    blog.set_response("/busy", 503, &[], "");
    assert_eq!(
        site.build_visit(&blog.build_url("/busy"), 1).send().await.unwrap().status(),
        503,
        "so that the script retries"
    );
}

#[tokio::test]
async fn a_page_is_not_added_under_a_second_kind() {
    let (site, blog) = start_site_with_blog("/").await;
    blog.set_article("/real", "Real", "");
    assert_eq!(send_visit(site.build_visit(&blog.build_url("/real"), 2)).await, "counted");
    let as_popup = site.build_bare_visit(&[("kind", "popup"), ("id", &blog.build_url("/real"))]);
    assert_eq!(send_visit(as_popup.header("user-agent", BROWSER)).await, "unknown_item");
}

#[tokio::test]
async fn a_refresh_keeps_manual_edits_and_hides_only_removed_pages() {
    let (site, blog) = start_site_with_blog("/").await;
    let publish = |title: &str| {
        for path in ["/a", "/b"] {
            blog.set_article(
                path,
                &format!("{title} {path}"),
                &format!("<meta name=description content={title}>"),
            );
        }
    };
    publish("First");
    for path in ["/a", "/b"] {
        send_visit(site.build_visit(&blog.build_url(path), 1)).await;
    }
    let edit = site.request_with_key(
        Method::PATCH,
        &format!("/api/v1/items/article/{}/b", &blog.origin["http://".len()..]),
    );
    edit.json(&json!({ "title": "Own" })).send().await.unwrap().error_for_status().unwrap();
    publish("Second");
    refresh_pages_after(&site, &blog, HOUR).await;
    let both = to_rows([("Own", 1), ("Second /a", 1)]);
    assert_eq!(get_board_titles(&site).await, both);
    assert_eq!(list_items(&site).await[1]["summary"], "Second");

    for status in [503, 503, 404, 404] {
        ["/a", "/b"].iter().for_each(|path| blog.set_response(path, status, &[], ""));
        refresh_pages_after(&site, &blog, DAY).await;
    }
    assert_eq!(get_board_titles(&site).await, both, "the whole site was unavailable");
    publish("Second");
    blog.set_response("/a", 410, &[], "");
    for _ in 0..2 {
        refresh_pages_after(&site, &blog, DAY).await;
    }
    assert_eq!(get_board_titles(&site).await, to_rows([("Own", 1)]));
    publish("Second");
    refresh_pages_after(&site, &blog, 7 * DAY).await;
    assert_eq!(get_board_titles(&site).await, both);
}

#[tokio::test]
async fn a_moved_page_stays_one_item() {
    let (site, blog) = start_site_with_blog("/").await;
    for name in ["redirected", "renamed", "retired", "rewritten"] {
        blog.set_article(&format!("/{name}"), name, "");
        send_visit(site.build_visit(&blog.build_url(&format!("/{name}")), 1)).await;
        blog.set_article(&format!("/new/{name}"), name, "");
    }
    blog.set_redirect("/redirected", 301, "/new/redirected");
    blog.set_article("/renamed", "renamed", &build_canonical_tag("/new/renamed"));
    blog.set_page("/food", "Food", "");
    blog.set_redirect("/retired", 301, "/food");
    blog.set_article("/new/rewritten", "Another title", "");
    blog.set_redirect("/rewritten", 301, "/new/rewritten");
    for path in ["/new/redirected", "/new/renamed", "/new/rewritten", "/food"] {
        assert_eq!(send_visit(site.build_visit(&blog.build_url(path), 2)).await, "counted");
    }
    assert_eq!(
        send_visit(site.build_visit(&blog.build_url("/new/redirected"), 1)).await,
        "duplicate"
    );
    refresh_pages_after(&site, &blog, HOUR).await;
    let board = [
        ("renamed", 2),
        ("redirected", 2),
        ("Food", 1),
        ("Another title", 1),
        ("rewritten", 1),
        ("retired", 1),
    ];
    assert_eq!(get_board_titles(&site).await, to_rows(board));
    assert_eq!(site.get_total(&blog.build_url("/redirected")).await, 2);
    let open_pairs = duplicate_items::list_open_pairs(&site.app.site, None).await.unwrap();
    assert_eq!(
        open_pairs.iter().map(|pair| (&*pair.title, &*pair.target_title)).collect::<Vec<_>>(),
        [("Another title", "rewritten")]
    );
}

#[tokio::test]
async fn a_new_page_of_a_feed_or_sitemap_counts_its_first_reader() {
    let (blog, other) = (MockBlog::start().await, MockBlog::start().await);
    let build_sitemap = |root: &str, entry: &str, pages: &[String]| {
        let entries: String = pages.iter().map(|url| format!("<{entry}><loc>{url}</loc><image:image><image:loc>x</image:loc></image:image></{entry}>")).collect();
        format!(
            r#"<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>"#
        )
    };
    ["/old", "/new", "/unlisted"].iter().for_each(|path| blog.set_article(path, path, ""));
    blog.set_response(
        "/index.xml",
        200,
        &[],
        build_sitemap("sitemapindex", "sitemap", &[blog.build_url("/posts.xml")]),
    );
    blog.set_response(
        "/posts.xml",
        200,
        &[],
        build_sitemap("urlset", "url", &[blog.build_url("/old"), other.build_url("/old")]),
    );
    blog.set_response("/feed", 200, &[], build_rss([("first", "<title>t</title>")]));
    let site = TestSite::start_with(|config| {
        config.settings.feeds =
            ["/index.xml", "/feed"].map(|path| blog.build_url(path).parse().unwrap()).into()
    })
    .await;
    wait_until("the feed and the sitemap are read", async || list_items(&site).await.len() == 2)
        .await;

    blog.set_response(
        "/posts.xml",
        200,
        &[],
        build_sitemap("urlset", "url", &[blog.build_url("/old"), blog.build_url("/new")]),
    );
    blog.set_response("/feed", 200, &[], build_rss([("second", "<title>t</title>")]));
    assert_eq!(send_visit(site.build_visit("https://news.example/second", 1)).await, "counted");
    assert_eq!(send_visit(site.build_visit(&blog.build_url("/new"), 1)).await, "counted");
    assert_eq!(send_visit(site.build_visit(&blog.build_url("/unlisted"), 1)).await, "unknown_item");
    assert!(
        other.requests.lock().is_empty() && !blog.requests.lock().contains(&"/unlisted".into())
    );
}

#[tokio::test]
async fn wrong_slugs_and_canonical_tags_add_no_duplicate_item() {
    let (site, blog) = start_site_with_blog("/blog/").await;
    blog.set_page("/blog/", "Home", "");
    blog.set_article("/blog/7/*", "Any slug", DATE_TAG);
    blog.set_article("/blog/careless", "Careless", &build_canonical_tag("/blog/"));
    for query in [
        "no=7",
        "no=7&page=2",
        "no=7&words=mine",
        "no=7&page=2&words=mine",
        "no=7&page=2&words=mine&hotboardprobe=1",
    ] {
        blog.set_article(
            &format!("/blog/view?{query}"),
            "Echoed",
            &build_canonical_tag("{address}"),
        );
    }
    let visits = [
        ("/blog/7/right", "/blog/7/right"),
        ("/blog/7/invented", "/blog/7/invented"),
        ("/blog/careless", "/blog/"),
        ("/blog/view?no=7&page=2&words=mine", "/blog/view?no=7&page=2&words=mine"),
        ("/blog/view?no=7", "/blog/view?no=7"),
    ];
    for (reader, (page, canonical_url)) in visits.into_iter().enumerate() {
        let (page, canonical_url, token) =
            (blog.build_url(page), blog.build_url(canonical_url), format!("{reader:032}"));
        let visit = site.build_bare_visit(&[
            ("kind", "article"),
            ("id", &canonical_url),
            ("page", &page),
            ("token", &token),
        ]);
        assert_eq!(send_visit(visit.header("user-agent", BROWSER)).await, "counted", "{page}");
    }
    assert_eq!(
        get_board_titles(&site).await,
        to_rows([("Echoed", 2), ("Any slug", 2), ("Careless", 1)])
    );
    assert_eq!(list_items(&site).await[2]["url"], blog.build_url("/blog/view?no=7"));
}
