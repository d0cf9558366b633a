use hotboard::base::clock::{DAY, HOUR};
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::client::{assert_refused, send_visit};
use crate::support::{TestSite, to_rows};

const CURRENT_WINDOWS: [&str; 7] = ["now", "hour", "day", "week", "month", "all", "rising"];

#[tokio::test]
async fn an_item_reads_back_as_it_was_put() {
    let site = TestSite::start().await;
    let fields = json!({ "title": "Tower", "group": "강남구", "households": 1282, "completed_on": "2003-12-26", "views": 10, "published_at": "2027-01-01T09:00:00+09:00" });
    let created = site.put_item("apartment/t%2F1", fields).await;
    assert_eq!(
        [&created["id"], &created["households"], &created["published_at"]],
        [&json!("t/1"), &json!(1282), &json!("2027-01-01T00:00:00+00:00")]
    );
    let read: Value = site
        .request_with_key(Method::GET, "/api/v1/items/apartment/t/1")
        .send()
        .await
        .unwrap()
        .json()
        .await
        .unwrap();
    assert_eq!(read, created);
    assert_eq!(site.put_item("apartment/t%2F1", read).await, created);
}

#[tokio::test]
async fn a_put_replaces_the_fields_but_keeps_the_views() {
    let site = TestSite::start().await;
    site.put_item("apartment/t%2F1", json!({ "title": "Tower", "households": 1282, "views": 10 }))
        .await;
    site.add_views("apartment/t/1", 2).await;
    assert_eq!(
        site.put_item("apartment/t%2F1", json!({ "title": "Renamed" })).await["households"],
        Value::Null
    );
    assert_eq!(site.get_processed_board("all").await, to_rows([("t/1", 12)]));
    assert_eq!(site.get_json("/api/v1/rankings?window=day").await["items"][0]["title"], "Renamed");
}

#[tokio::test]
async fn an_invalid_item_is_refused_with_its_field() {
    let site = TestSite::start().await;
    let cases = [
        (json!({}), "title"),
        (json!({ "title": "t", "url": "javascript:alert(1)" }), "url:"),
        (json!({ "title": "t", "views": -1 }), "views:"),
        (json!({ "title": "t", "households": 3 }), "no field \"households\""),
        (json!({ "title": "t\u{0}" }), "NUL"),
        (json!({ "title": "t", "id": "other" }), "differs"),
        (json!([]), "not a JSON object"),
    ];
    for (body, cause) in cases {
        assert_refused(
            site.request_with_key(Method::PUT, "/api/v1/items/article/a").json(&body),
            400,
            cause,
        )
        .await;
    }
    let long = format!("/api/v1/items/article/{}", "가".repeat(201));
    assert_refused(
        site.request_with_key(Method::PUT, &long).json(&json!({ "title": "t" })),
        400,
        "200 characters",
    )
    .await;
    assert_refused(
        site.request_with_key(Method::GET, "/api/v1/items/article/a%00"),
        404,
        "no article",
    )
    .await;
}

#[tokio::test]
async fn every_encoding_of_an_id_is_one_item() {
    let site = TestSite::start().await;
    let url = "https://news.example/2027/%ED%95%9C/";
    site.put_item("article/%ED%95%9C%2F%7Ba%3Ab%7D%20c", json!({ "title": "t", "url": url })).await;
    let id_variants = [
        "한/{a:b} c",
        "\u{1112}\u{1161}\u{11ab}/{a:b} c",
        " 한/{a:b} c\n",
        "%ed%95%9c%2f%7Ba:b%7D%20c",
        url,
        "http://NEWS.example/2027/한?utm_source=x#top",
    ];
    for (index, id) in id_variants.into_iter().enumerate() {
        assert_eq!(
            send_visit(site.build_visit(id, 1)).await,
            if index == 0 { "counted" } else { "duplicate" },
            "{id}"
        );
    }
    for path in [
        "%ED%95%9C%2F%7Ba%3Ab%7D%20c",
        "%e1%84%92%e1%85%a1%e1%86%ab/%7Ba:b%7D%20c",
        "한/{a:b}%20c/",
    ] {
        assert_eq!(site.get(&format!("/articles/{path}")).await.status(), 200, "{path}");
    }
}

#[tokio::test]
async fn an_unlisted_item_leaves_every_board_and_can_return() {
    let site = TestSite::start().await;
    let popup = async |id: &str, mut fields: Value| {
        (fields["title"], fields["group"]) = (id.into(), "g".into());
        site.put_item(&format!("popup/{id}"), fields).await
    };
    for (id, views) in [
        ("deleted", 19),
        ("hidden", 18),
        ("later", 17),
        ("draft", 16),
        ("closed", 15),
        ("x", 12),
        ("y", 11),
    ] {
        popup(id, json!({})).await;
        site.add_views(&format!("popup/{id}"), views).await;
    }
    site.delete_item("popup/deleted").await;
    popup("hidden", json!({ "hidden": true })).await;
    popup("later", json!({ "published_at": "2027-03-10T12:40:00Z" })).await;
    popup("draft", json!({ "draft": true })).await;
    popup("closed", json!({ "closes_on": "2027-03-09" })).await;
    site.process_visits().await;
    for window in CURRENT_WINDOWS {
        for filter in ["", "&kind=popup", "&group=g"] {
            assert_eq!(
                site.get_board(&format!("{window}&limit=2{filter}")).await,
                to_rows([("x", 12), ("y", 11)]),
                "{window}{filter}"
            );
        }
    }
    let totals = site.get_json("/api/v1/views?kind=popup&id=hidden&id=closed&id=draft").await;
    assert_eq!(totals["views"], json!({ "hidden": 18, "closed": 15, "draft": 0 }));

    site.add_views("popup/hidden", 1).await;
    popup("hidden", json!({ "hidden": false })).await;
    site.advance_clock(600).await;
    site.process_visits().await;
    for window in CURRENT_WINDOWS {
        assert_eq!(
            site.get_board(&format!("{window}&limit=2")).await,
            to_rows([("hidden", 19), ("later", 17)]),
            "{window}"
        );
    }
    site.assert_audit_agrees().await;
}

#[tokio::test]
async fn a_popup_leaves_current_boards_after_its_last_day() {
    let site = TestSite::start().await;
    site.put_item("popup/p", json!({ "title": "p", "closes_on": "2027-03-10" })).await;
    site.add_views("popup/p", 3).await;
    site.advance_clock(11 * HOUR).await;
    assert_eq!(site.get_processed_board("all").await, to_rows([("p", 3)]));
    site.advance_clock(HOUR).await;
    assert_eq!(site.get_processed_board("all").await, []);
    site.advance_clock(DAY).await;
    assert_eq!(site.get_processed_board("day&at=2027-03-10").await, to_rows([("p", 3)]));
    site.assert_audit_agrees().await;
}

#[tokio::test]
async fn unpublished_items_use_no_board_rows() {
    let site = TestSite::start().await;
    let scheduled: String = (0..500).map(|id| format!("s{id},t,1000,2030-01-01\n")).collect();
    crate::import::import_items(
        &site,
        "article",
        format!("id,title,views,published_at\n{scheduled}a,t,5,\n"),
        &[],
    )
    .await
    .unwrap();
    assert_eq!(site.get_processed_board("all").await, to_rows([("a", 5)]));
}
