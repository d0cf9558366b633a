use hotboard::base::clock::{DAY, HOUR, MINUTE};
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::client::assert_refused;
use crate::support::{TestSite, to_rows, wait_until};

#[tokio::test]
async fn a_ranking_has_the_documented_shape() {
    let site = TestSite::start_in_zone("Asia/Seoul", "2027-03-10T09:10:00+09:00").await;
    site.put_item("article/a%2Fb", json!({ "title": "Here", "group": "City" })).await;
    site.put_item("popup/p", json!({ "title": "Elsewhere", "url": "https://example.com/p" })).await;
    site.add_views("popup/p", 1).await;
    site.advance_clock(HOUR).await;
    site.add_views("article/a/b", 2).await;
    site.add_views("popup/p", 1).await;
    site.process_visits().await;
    assert_eq!(
        site.get_json("/api/v1/rankings?window=hour").await,
        json!({ "window": "hour", "from": "2027-03-10T10:00:00+09:00", "to": "2027-03-10T11:00:00+09:00", "stale": false, "items": [
            { "rank": 1, "previous_rank": null, "kind": "article", "id": "a/b", "title": "Here", "url": "/articles/a%2Fb", "group": "City", "views": 2 },
            { "rank": 2, "previous_rank": 1, "kind": "popup", "id": "p", "title": "Elsewhere", "url": "https://example.com/p", "group": null, "views": 1 },
        ]})
    );
}

#[tokio::test]
async fn rolling_windows_expire_views_on_time() {
    let site = TestSite::start_in_zone("UTC", "2027-03-01T00:00:00Z").await;
    site.put_articles(&["a"]).await;
    site.add_views("a", 3).await;
    let start = site.now();
    for (window, length) in [("now", HOUR), ("week", 7 * DAY), ("month", 30 * DAY)] {
        site.set_time(start + length - 1).await;
        assert_eq!(site.get_processed_board(window).await, to_rows([("a", 3)]), "{window}");
        site.advance_clock(1).await;
        assert_eq!(site.get_processed_board(window).await, [], "{window}");
    }
    assert_eq!(site.get_board("all").await, to_rows([("a", 3)]));
}

#[tokio::test]
async fn rising_compares_an_item_with_its_usual_hour() {
    let site = TestSite::start().await;
    site.put_articles(&["steady", "surging", "new", "night"]).await;
    for _ in 0..6 {
        for _ in 0..3 {
            site.add_views("steady", 1000).await;
        }
        site.add_views("surging", 100).await;
        site.add_views("night", 1).await;
        site.advance_clock(DAY).await;
    }
    for (id, views) in [("steady", 150), ("surging", 80), ("new", 20), ("night", 3)] {
        site.add_views(id, views).await;
    }
    assert_eq!(site.get_processed_board("rising").await, to_rows([("surging", 80), ("new", 20)]));

    site.advance_clock(61 * MINUTE).await;
    site.add_views("new", 40).await;
    site.process_visits().await;
    let rising = site.get_json("/api/v1/rankings?window=rising").await;
    assert_eq!(
        (&rising["items"][0]["id"], &rising["items"][0]["previous_rank"]),
        (&json!("new"), &json!(2))
    );
}

#[tokio::test]
async fn the_stream_sends_what_the_route_answers() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let mut stream = site.get("/api/v1/rankings/stream?window=day&limit=3").await;
    assert_eq!(stream.headers()["content-type"], "text/event-stream");
    let mut next = async || {
        let event = stream.chunk().await.unwrap().unwrap();
        serde_json::from_slice::<Value>(event.strip_prefix(b"data: ").unwrap()).unwrap()
    };
    assert_eq!(next().await["items"], json!([]));
    site.add_views("a", 2).await;
    assert_eq!(next().await, site.get_json("/api/v1/rankings?window=day&limit=3").await);

    drop(stream);
    wait_until("the stream is closed", async || site.app.streams.open_count() == 0).await;
}

#[tokio::test]
async fn public_reads_allow_any_origin_and_carry_etags() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    for path in ["/api/v1/rankings?window=day", "/api/v1/views?kind=article&id=a"] {
        let first = site.get(path).await;
        assert_eq!(first.headers()["access-control-allow-origin"], "*");
        let again = async || {
            site.request(Method::GET, path)
                .header("if-none-match", &first.headers()["etag"])
                .send()
                .await
                .unwrap()
                .status()
        };
        assert_eq!(again().await, 304);
        site.add_views("a", 1).await;
        site.process_visits().await;
        assert_eq!(again().await, 200);
    }
}

#[tokio::test]
async fn an_invalid_query_is_refused_with_its_cause() {
    let site = TestSite::start().await;
    let too_many = format!("views?kind=article{}", "&id=a".repeat(101));
    let cases = [
        ("rankings", "window is missing"),
        ("rankings?window=year", "window: unknown variant `year`"),
        ("rankings/stream?window=day&kind=video", "unknown kind \"video\""),
        ("rankings?window=day&limit=101", "limit"),
        ("rankings?window=day&limit=ten", "limit"),
        ("rankings?window=day&at=soon", "not a time"),
        ("rankings?window=day&at=2030-01-01", "future"),
        ("rankings?window=now&at=2027-01-01", "`at` requires"),
        ("rankings?window=day&window=week", "window is given more than once"),
        ("views?id=a", "kind is missing"),
        (&too_many, "100"),
    ];
    for (path, cause) in cases {
        assert_refused(site.request(Method::GET, &format!("/api/v1/{path}")), 400, cause).await;
    }
    assert_refused(site.request(Method::GET, "/api/v2/rankings"), 404, "no such route").await;
}
