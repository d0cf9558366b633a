use hotboard::auth::{KeyScope, Secret, api_keys};
use hotboard::base::clock::DAY;
use reqwest::Method;
use serde_json::{Value, json};
use strum::VariantArray;

use crate::support::client::assert_refused;
use crate::support::{TestSite, to_rows};

fn build_visit(id: &str, member: &str, at: Option<&str>) -> Value {
    json!({ "kind": "article", "id": id, "member": member, "at": at })
}

#[tokio::test]
async fn a_resent_batch_adds_no_views() {
    for window in ["1d", "1h", "off"] {
        let site =
            TestSite::start_with(|config| config.settings.repeat_window = window.parse().ok())
                .await;
        site.put_articles(&["a"]).await;
        let (today, yesterday) = (Some("2027-03-10T12:00:00Z"), Some("2027-03-09T23:59:59Z"));
        let batch = [
            build_visit("a", "m1", today),
            build_visit("gone", "m1", today),
            build_visit("a", "m1", yesterday),
            build_visit("a", "m2", today),
            build_visit("a", "m2", today),
        ];
        assert_eq!(
            site.send_batch(batch.clone()).await,
            ["counted", "unknown_item", "counted", "counted", "duplicate"]
        );
        site.advance_clock(DAY).await;
        assert_eq!(
            site.send_batch(batch).await,
            ["duplicate", "unknown_item", "duplicate", "duplicate", "duplicate"]
        );
        assert_eq!(site.get_processed_board("day&at=2027-03-10").await, to_rows([("a", 2)]));
        assert_eq!(site.get_board("day&at=2027-03-09").await, to_rows([("a", 1)]));
    }
}

#[tokio::test]
async fn an_invalid_visit_fails_its_whole_batch() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let cases = [
        (
            build_visit("a", "m", Some("2027-03-08T12:29:00Z")),
            "visits[1]: at is more than 48 hours ago",
        ),
        (build_visit("a", "m", Some("2027-03-10T13:30:00Z")), "visits[1]: at is in the future"),
        (build_visit("a", "m", Some("yesterday")), "visits[1].at"),
        (build_visit("a", "", None), "visits[1]: member"),
        (json!({ "kind": "video", "id": "a", "member": "m" }), "visits[1].kind"),
        (json!({ "kind": "article", "id": "a" }), "`member`"),
    ];
    for (invalid_visit, cause) in cases {
        assert_refused(
            site.build_batch([build_visit("a", "fine", None), invalid_visit]),
            400,
            cause,
        )
        .await;
    }
    assert_refused(site.build_batch(vec![build_visit("a", "m", None); 1001]), 413, "at most 1000")
        .await;
    assert_eq!(site.get_processed_board("all").await, []);
}

#[tokio::test]
async fn keyed_routes_need_a_key_that_is_not_revoked() {
    let site = TestSite::start().await;
    let revoked = Secret::generate();
    api_keys::create_key(&site.app.site, "test", "old", KeyScope::VARIANTS, &revoked)
        .await
        .unwrap();
    api_keys::revoke_key(&site.app.site, "test", "old").await.unwrap();
    let item = "/api/v1/items/article/a";
    for (method, path) in [
        (Method::POST, "/api/v1/visits"),
        (Method::GET, item),
        (Method::PUT, item),
        (Method::DELETE, item),
        (Method::GET, "/metrics"),
    ] {
        assert_refused(site.request(method.clone(), path), 401, "Bearer").await;
        assert_refused(
            site.request(method, path).bearer_auth(revoked.expose()),
            401,
            "unknown or revoked",
        )
        .await;
    }
}
