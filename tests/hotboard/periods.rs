//! Date ranges, the last 24 hours, and the parameters `exclude` and `fields`.

use std::collections::HashMap;

use hotboard::base::clock::{HOUR, MINUTE};
use reqwest::Method;
use serde_json::json;

use crate::import::import_items;
use crate::support::client::assert_refused;
use crate::support::editor::Page;
use crate::support::{TestSite, parse_time, to_rows, wait_until};

#[tokio::test]
async fn months_and_quarters_have_links_to_their_boards() {
    let site = TestSite::start_in_zone("Asia/Seoul", "2026-11-30T23:59:00+09:00").await;
    site.put_articles(&["a"]).await;
    site.put_item("popup/p", json!({ "title": "Shop", "closes_on": "2026-12-20" })).await;
    for (time, views) in [
        ("2026-11-30T23:59:59+09:00", 1),
        ("2026-12-01T00:00:00+09:00", 2),
        ("2026-12-31T23:59:59+09:00", 4),
        ("2027-01-01T00:00:00+09:00", 8),
    ] {
        site.set_time(parse_time(time)).await;
        site.add_views("a", views).await;
        site.add_views("popup/p", 1).await;
        site.process_visits().await;
    }
    let picker = Page { status: 200, html: site.get_text("/popular?window=day").await };
    let links =
        picker.select_texts("#days a").into_iter().zip(picker.select_attributes("#days a", "href"));
    let links: HashMap<_, _> = links.collect();
    for (name, views) in
        [("Dec 2026", &["6", "2"][..]), ("Q4 2026", &["7", "3"]), ("Q1 2027", &["8"])]
    {
        let page = Page { status: 200, html: site.get_text(&links[name]).await };
        assert_eq!(page.select_texts(".board-views"), views, "{name}");
        assert_eq!(page.select_texts("h1"), [format!("Most viewed, {name}")]);
        assert!(page.select_texts("#meaning")[0].contains("A view is one reader on one day"));
    }
}

/// Enough items expire at once to need several scripts, while a second ranker competes.
#[tokio::test]
async fn views_leave_the_last_24_hours_to_the_minute() {
    let site = TestSite::start().await;
    let _other = site.start_another(|_| {}).await;
    import_items(
        &site,
        "article",
        format!("id,title\n{}", (0..4000).map(|id| format!("{id},t\n")).collect::<String>()),
        &[],
    )
    .await
    .unwrap();
    for first in (0..4000).step_by(1000) {
        site.send_batch(
            (first..first + 1000).map(|id| json!({ "kind": "article", "id": id, "member": 1 })),
        )
        .await;
    }
    site.advance_clock(MINUTE).await;
    site.add_views("7", 2).await;
    for delay in [11 * HOUR, 11 * HOUR, 2 * HOUR - 2 * MINUTE] {
        site.advance_clock(delay).await;
        assert_eq!(site.get_processed_board("24h&limit=2").await, to_rows([("7", 3), ("3999", 1)]));
    }
    site.advance_clock(MINUTE).await;
    assert_eq!(site.get_processed_board("24h").await, to_rows([("7", 2)]));
    site.assert_audit_agrees().await;
    site.advance_clock(MINUTE).await;
    assert_eq!(site.get_processed_board("24h").await, []);
}

#[tokio::test]
async fn exclude_and_fields_apply_to_every_board_route() {
    let site = TestSite::start().await;
    let row = |id| format!("{id},Title {id},{id},Sum <{id}>,https://example.com/{id}\n");
    import_items(
        &site,
        "article",
        format!("id,title,views,summary,url\n{}", (1..=120).map(row).collect::<String>()),
        &[],
    )
    .await
    .unwrap();
    site.process_visits().await;
    let query = "window=all&limit=100&exclude=120&exclude=https://example.com/118/&fields=summary,tags,price,url";
    let ranking = site.get_json(&format!("/api/v1/rankings?{query}")).await;
    let expected = json!({
        "rank": 2, "previous_rank": 2, "kind": "article", "id": "117", "title": "Title 117", "url": "https://example.com/117",
        "group": null, "views": 117, "summary": "Sum <117>", "tags": [], "price": null,
    });
    assert_eq!((&ranking["items"][1], &ranking["items"][99]["id"]), (&expected, &json!("19")));
    for path in ["/popular", "/embed"] {
        let html = site.get_text(&format!("{path}?{query}")).await;
        assert!(html.contains("Sum &lt;117&gt;") && !html.contains("Title 118"), "{path}");
    }

    assert_eq!(site.get_board("all&limit=1&exclude=/articles/120").await, to_rows([("119", 119)]));

    let mut stream = site.get(&format!("/api/v1/rankings/stream?{query}")).await;
    site.put_item("article/119", json!({ "title": "Title 119", "summary": "Rewritten" })).await;
    wait_until("the stream has the new summary", async || {
        String::from_utf8_lossy(&stream.chunk().await.unwrap().unwrap()).contains("Rewritten")
    })
    .await;
}

#[tokio::test]
async fn an_ignored_or_invalid_parameter_is_refused() {
    let site = TestSite::start().await;
    for (query, cause) in [
        ("window=day&author=Ann", "unknown parameter \"author\""),
        ("window=day&from=2027-03-01", "cannot be combined"),
        ("to=2027-03-01", "from is missing"),
        ("from=2027-03-02&to=2027-03-01", "before `from`"),
        ("from=2028-01-01", "`from` is in the future"),
        ("from=2027-03-01&to=soon", "to: "),
        ("from=2000-01-01", "at most 3700"),
        ("window=day&fields=body", "fields: \"body\""),
        ("window=24h&at=2027-03-01", "not 24h"),
    ] {
        assert_refused(site.request(Method::GET, &format!("/api/v1/rankings?{query}")), 400, cause)
            .await;
    }
    assert_eq!(site.get("/api/v1/rankings?window=day&_=123").await.status(), 200);
}

#[tokio::test]
async fn every_api_route_refuses_an_unknown_parameter() {
    let site = TestSite::start().await;
    let document = site.get_json("/api/openapi.json").await;
    for (path, methods) in document["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            let path = path.replace(['{', '}'], "") + "?colour=red";
            assert_refused(
                site.request_with_key(method.to_uppercase().parse().unwrap(), &path),
                400,
                "colour",
            )
            .await;
        }
    }
}
