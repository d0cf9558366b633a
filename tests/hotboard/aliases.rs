//! An item keeps one count through changes of its ID and URL.

use hotboard::catalog::schema::field::MAX_ALIASES;
use reqwest::Method;
use serde_json::json;

use crate::feed::{FeedServer, build_rss};
use crate::import::import_items;
use crate::merges::{assert_ok, build_merge, build_unmerge};
use crate::support::client::send_visit;
use crate::support::editor::Editor;
use crate::support::{TestSite, to_rows};

#[tokio::test]
async fn an_alias_resolves_unless_another_item_has_an_equal_claim() {
    let site = TestSite::start().await;
    let aliases =
        json!(["old", "b", "shared", "https://example.com/old?no=1", "https://example.com/b"]);
    site.put_item("article/a", json!({ "title": "A", "views": 1, "aliases": aliases })).await;
    site.put_item(
        "article/b",
        json!({ "title": "B", "views": 2, "url": "https://example.com/b", "aliases": ["shared"] }),
    )
    .await;
    assert_eq!(
        site.put_item("article/a", json!({ "title": "A" })).await["aliases"],
        aliases,
        "a PUT keeps them"
    );
    site.process_visits().await;
    let names = [
        ("old", 1),
        ("b", 2),
        ("shared", 0),
        ("https://www.example.com/old/?no=1", 1),
        ("https://example.com/old?no=2", 0),
        ("https://example.com/b", 2),
    ];
    for (name, views) in names {
        assert_eq!(site.get_total(name).await, views, "{name}");
    }
    let moved = site.get("/articles/old").await;
    assert_eq!(
        (moved.status().as_u16(), moved.headers()["location"].to_str().unwrap()),
        (301, "/articles/a")
    );

    site.put_item("article/a", json!({ "title": "A", "aliases": [] })).await;
    assert_eq!([site.get_total("old").await, site.get_total("shared").await], [0, 2]);
}

#[tokio::test]
async fn a_feed_entry_keeps_its_item_when_its_link_changes() {
    let (site, publisher) = (TestSite::start().await, FeedServer::start().await);
    for (reader, slug) in (1..).zip(["one", "two?no=1", "three", "one"]) {
        let entry = format!(r#"<title>Story {reader}</title><guid isPermaLink="false">7</guid>"#);
        publisher.publish_and_poll(&site, build_rss([(slug, entry)])).await.unwrap();
        let url = format!("https://news.example/{slug}");
        assert_eq!(send_visit(site.build_visit(&url, reader)).await, "counted");
        assert_eq!(send_visit(site.build_visit("https://news.example/one", 1)).await, "duplicate");
        assert_eq!(
            site.get_processed_board("day").await,
            to_rows([("news.example/one", reader as i64)])
        );
        let item = site.get_item("article/news.example/one").await;
        assert_eq!([&item["url"], &item["title"]], [&url, &format!("Story {reader}")]);
    }
    let shared_guid_entries =
        ["x", "y"].map(|slug| (slug, r#"<title>t</title><guid isPermaLink="false">7</guid>"#));
    publisher.publish_and_poll(&site, build_rss(shared_guid_entries)).await.unwrap();
    assert_eq!(site.get_total("https://news.example/x").await, 0, "a shared guid joins nothing");
}

#[tokio::test]
async fn an_explicit_id_adopts_the_item_from_a_feed() {
    let (site, publisher) = (TestSite::start().await, FeedServer::start().await);
    let slugs = ["file", "list", "put"];
    publisher
        .publish_and_poll(&site, build_rss(slugs.map(|slug| (slug, "<title>t</title>"))))
        .await
        .unwrap();
    for slug in slugs {
        assert_eq!(
            send_visit(site.build_visit(&format!("news.example/{slug}"), 1)).await,
            "counted"
        );
    }
    assert_eq!(
        import_items(&site, "article", "id,title,url\nfile,t,https://www.news.example/file/", &[])
            .await,
        Ok([0, 1, 0])
    );
    let list = json!({ "items": [{ "kind": "article", "id": "list", "title": "t", "url": "https://news.example/list" }] });
    site.request_with_key(Method::POST, "/api/v1/items")
        .json(&list)
        .send()
        .await
        .unwrap()
        .error_for_status()
        .unwrap();
    site.put_item("article/put", json!({ "title": "t", "url": "https://news.example/put" })).await;

    for slug in slugs {
        assert_eq!(send_visit(site.build_visit(slug, 1)).await, "duplicate");
        assert_eq!(
            send_visit(site.build_visit(&format!("news.example/{slug}"), 2)).await,
            "counted"
        );
    }
    assert_eq!(
        site.get_processed_board("day").await,
        to_rows([("put", 2), ("list", 2), ("file", 2)])
    );
    site.put_item("article/second", json!({ "title": "t", "url": "https://news.example/put" }))
        .await;
    assert_eq!(
        site.get_item("article/put").await["id"],
        "put",
        "items with explicit IDs are not merged"
    );
}

#[tokio::test]
async fn merged_names_count_until_the_merge_is_undone() {
    let site = TestSite::start().await;
    let url = "https://news.example/a";
    site.put_item("article/a", json!({ "title": "t", "url": url, "aliases": ["old"] })).await;
    site.put_articles(&["b", "c"]).await;
    assert_ok(build_merge(&site, "a", "b")).await;
    assert_ok(build_merge(&site, "b", "c")).await;

    site.put_item("article/c", json!({ "title": "t", "aliases": ["own"] })).await;
    import_items(&site, "article", "id,title,aliases\nc,t,\n", &[]).await.unwrap();
    for (reader, name) in (1..).zip(["a", "b", "old", url]) {
        assert_eq!(send_visit(site.build_visit(name, reader)).await, "counted", "{name}");
    }
    assert_eq!(site.get("/articles/a").await.headers()["location"], "/articles/c");

    assert_ok(build_unmerge(&site, "b")).await;
    assert_eq!(send_visit(site.build_visit("old", 5)).await, "counted");
    assert_eq!(site.get_processed_board("day").await, to_rows([("c", 4), ("b", 1)]));
}

#[tokio::test]
async fn a_merge_evicts_no_alias_from_a_full_list() {
    let site = TestSite::start().await;
    let aliases: Vec<_> = (0..MAX_ALIASES).map(|index| format!("alias-{index}")).collect();
    site.put_item("article/b", json!({ "title": "t", "aliases": aliases })).await;
    site.put_articles(&["a"]).await;
    assert_ok(build_merge(&site, "a", "b")).await;
    for (reader, name) in (1..).zip(["a", "alias-0"]) {
        assert_eq!(send_visit(site.build_visit(name, reader)).await, "counted", "{name}");
    }
}

#[tokio::test]
async fn restoring_a_version_loses_no_name() {
    let (site, form_url) = (TestSite::start().await, "/editor/edit?kind=article&id=b");
    let [old_url, new_url] = ["https://news.example/old", "https://news.example/new"];
    site.put_articles(&["a"]).await;
    site.put_item("article/b", json!({ "title": "First", "url": old_url, "aliases": ["early"] }))
        .await;
    let editor = Editor::new(&site, "first").await;
    let form = editor.get_page(form_url).await.get_form("Save").with("title", "Second");
    editor.submit_form(&form.with("url", new_url).with("aliases", "late")).await;
    assert_ok(build_merge(&site, "a", "b")).await;

    let oldest =
        editor.get_page(form_url).await.select_attributes("#versions a", "href").pop().unwrap();
    editor.submit_form(&editor.get_page(&oldest).await.get_form("Save")).await;
    assert_eq!(site.get_item("article/b").await["title"], "First");
    for (reader, name) in (1..).zip(["a", "early", "late", old_url, new_url]) {
        assert_eq!(send_visit(site.build_visit(name, reader)).await, "counted", "{name}");
    }
}

#[tokio::test]
async fn a_merged_name_can_be_given_to_another_item() {
    let (site, url) = (TestSite::start().await, "https://news.example/a");
    site.put_item("article/a", json!({ "title": "t", "url": url, "aliases": ["old"] })).await;
    site.put_item("article/b", json!({ "title": "t", "url": "https://news.example/b" })).await;
    assert_ok(build_merge(&site, "a", "b")).await;

    site.put_item(
        "article/b",
        json!({ "title": "t", "url": "https://news.example/b", "aliases": [] }),
    )
    .await;
    site.put_item("article/c", json!({ "title": "t", "aliases": ["old", url] })).await;
    for (reader, name) in (1..).zip(["a", "old", url, "https://m.news.example/a"]) {
        assert_eq!(send_visit(site.build_visit(name, reader)).await, "counted", "{name}");
    }
    assert_eq!(site.get_processed_board("day").await, to_rows([("c", 3), ("b", 1)]));
}
