//! Listing items, writing many at once, changing some fields, and an item's history.

use hotboard::base::clock::HOUR;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::support::TestSite;
use crate::support::client::assert_refused;
use crate::support::editor::Editor;
use crate::support::wait::Deadline;

async fn send_for_json(request: RequestBuilder) -> Value {
    let response = request.send().await.unwrap();
    assert!(response.status().is_success(), "{}", response.text().await.unwrap());
    response.json().await.unwrap()
}

fn build_item_batch(site: &TestSite, items: impl IntoIterator<Item = Value>) -> RequestBuilder {
    site.request_with_key(Method::POST, "/api/v1/items")
        .json(&json!({ "items": Vec::from_iter(items) }))
}

fn build_article(id: usize) -> Value {
    json!({ "kind": "article", "id": id, "title": "t", "tags": [format!("t{}", id % 2)] })
}

#[tokio::test]
async fn paging_returns_each_item_once_despite_edits() {
    let site = TestSite::start().await;
    let long =
        |id| json!({ "kind": "article", "id": id, "title": "t", "body": "가".repeat(400_000) });
    send_for_json(build_item_batch(
        &site,
        (0..995).map(build_article).chain((995..1000).map(long)),
    ))
    .await;
    for (query, expected) in [("limit=300", 0..1000), ("limit=250&facet=tags:t1", 1..995)] {
        let (mut ids, mut cursor) = (Vec::new(), Some(String::new()));
        let deadline = Deadline::new("the last page");
        while let Some(after) = cursor {
            deadline.check();
            let page =
                send_for_json(site.request_with_key(
                    Method::GET,
                    &format!("/api/v1/items?{query}&cursor={after}"),
                ))
                .await;
            assert!(page.to_string().len() < 4 << 20);
            ids.extend(
                page["items"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|item| item["id"].as_str().unwrap().parse::<usize>().unwrap()),
            );
            cursor = page["next"].as_str().map(String::from);
            site.put_item("article/0", json!({ "title": format!("After {after}") })).await;
        }
        assert_eq!(ids, expected.clone().step_by(1 + expected.start).collect::<Vec<_>>());
    }
}

#[tokio::test]
async fn an_invalid_cursor_is_refused() {
    let site = TestSite::start().await;
    assert_refused(site.request_with_key(Method::GET, "/api/v1/items?cursor=-1"), 400, "cursor")
        .await;
}

#[tokio::test]
async fn a_batch_is_atomic_and_writes_like_put() {
    let site = TestSite::start().await;
    site.put_item("article/0", json!({ "title": "t", "author": "Ann" })).await;
    let editor = Editor::new(&site, "first").await;
    editor
        .submit_form(&editor.get_page("/editor/edit?kind=article&id=0").await.get_form("Unpublish"))
        .await;
    for (invalid_item, cause) in [
        (
            json!({ "kind": "popup", "id": "p", "title": "t", "opens_on": "soon" }),
            "items[2].opens_on: ",
        ),
        (json!({ "kind": "popup", "id": "p", "title": "t", "price": 1 }), "items[2].price: "),
        (json!({ "kind": "popup", "id": "p" }), "items[2].title: "),
        (json!({ "kind": "recipe", "id": "p", "title": "t" }), "items[2].kind: "),
        (build_article(1), "items[2].id: is also that of items[1]"),
    ] {
        assert_refused(
            build_item_batch(&site, [build_article(0), build_article(1), invalid_item]),
            400,
            cause,
        )
        .await;
    }
    assert_refused(build_item_batch(&site, (0..1001).map(build_article)), 413, "at most 1000")
        .await;
    let items =
        [build_article(0), build_article(1), json!({ "kind": "popup", "id": 1, "title": "t" })];
    assert_eq!(
        send_for_json(build_item_batch(&site, items.clone())).await,
        json!({ "added": 2, "changed": 1, "unchanged": 0 })
    );
    assert_eq!(
        send_for_json(build_item_batch(&site, items)).await,
        json!({ "added": 0, "changed": 0, "unchanged": 3 })
    );
    let first = site.get_item("article/0").await;
    assert_eq!((&first["author"], &first["draft"]), (&Value::Null, &json!(true)));
}

#[tokio::test]
async fn a_patch_changes_only_what_it_names() {
    let site = TestSite::start().await;
    let mut item = site
        .put_item(
            "popup/p",
            json!({ "title": "t", "summary": "s", "address": "a", "opens_on": "2027-03-01" }),
        )
        .await;
    let patch = |id: &str, body: Value| {
        site.request_with_key(Method::PATCH, &format!("/api/v1/items/popup/{id}")).json(&body)
    };
    assert_refused(patch("absent", json!({ "title": "t" })), 404, "absent").await;
    assert_refused(patch("p", json!({ "title": null })), 400, "title: is required").await;
    assert_refused(
        patch("p", json!({ "summary": "x", "closes_on": "2027-02-01" })),
        400,
        "closes_on",
    )
    .await;
    (item["group"], item["address"]) = (json!("g"), Value::Null);
    assert_eq!(send_for_json(patch("p", json!({ "group": "g", "address": null }))).await, item);
    site.add_views("popup/p", 1).await;
    send_for_json(patch("p", json!({ "closes_on": "2027-03-09" }))).await;
    assert_eq!(site.get_processed_board("day").await, []);
    site.assert_audit_agrees().await;
}

#[tokio::test]
async fn history_has_every_hour_or_day_of_its_span() {
    let site = TestSite::start_in_zone("Asia/Seoul", "2027-03-10T23:30:00+09:00").await;
    site.put_articles(&["a"]).await;
    site.add_views("a", 2).await;
    site.advance_clock(2 * HOUR).await;
    site.add_views("a", 3).await;
    site.process_visits().await;
    let history = |query: &str| {
        site.request_with_key(Method::GET, &format!("/api/v1/history?kind=article&id=a&{query}"))
    };
    let expected = json!([
        { "at": "2027-03-10T23:00:00+09:00", "views": 2 },
        { "at": "2027-03-11T00:00:00+09:00", "views": 0 },
        { "at": "2027-03-11T01:00:00+09:00", "views": 3 },
    ]);
    assert_eq!(send_for_json(history("by=hour&from=2027-03-10T23:00")).await["buckets"], expected);
    let days = send_for_json(history("to=2027-03-10")).await;
    assert_eq!(
        (days["buckets"].as_array().unwrap().len(), &days["buckets"][29]["views"]),
        (30, &json!(2))
    );
    for (query, cause) in [
        ("by=week", "by: "),
        ("from=x", "from: "),
        ("by=hour&from=2020-01-01", "800 days"),
        ("from=2027-04-01", "before"),
    ] {
        assert_refused(history(query), 400, cause).await;
    }
}
