use hotboard::audit;

use crate::support::{TestSite, to_rows};

#[tokio::test]
async fn the_audit_reports_damaged_rankings_and_a_rebuild_repairs_them() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b"]).await;
    site.add_views("a", 5).await;
    site.process_visits().await;
    let key = |slot| site.app.site.shards[0].keys.ranking(slot, "article");
    let corruptions: [(&[&str], &str); 4] = [
        (
            &["ZINCRBY", &key("all"), "1", "00000001"],
            "\"a\": Redis has 6 in all:article, Postgres and the log have 5",
        ),
        (&["DEL", &key("now")], "\"a\": Redis has 0 in now:article"),
        (&["ZADD", &key("week"), "3", "00000002"], "\"b\": Redis has 3 in week:article"),
        (&["ZADD", &key("month"), "3", "000000ff"], "item number 255: does not belong"),
    ];
    for (command, expected) in corruptions {
        site.assert_audit_agrees().await;
        site.query_redis::<redis::Value>(command).await;
        let differences = site.list_audit_differences().await;
        assert!(differences.len() == 1 && differences[0].contains(expected), "{differences:?}");
        audit::request_rebuild(&site.app.site).await.unwrap();
        assert_eq!(site.get_processed_board("all").await, to_rows([("a", 5)]));
    }
}

#[tokio::test]
async fn the_audit_reports_hours_that_differ_from_their_day() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    site.add_views("a", 5).await;
    site.process_visits().await;
    sqlx::query("UPDATE hourly_views SET views = 4")
        .execute(&site.app.site.postgres.admin)
        .await
        .unwrap();
    assert!(
        site.list_audit_differences()
            .await
            .iter()
            .any(|difference| difference.contains("its hours add up to 4, not 5"))
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_audit_agrees_under_concurrent_visits_and_edits() {
    let site = TestSite::start_in_zone("UTC", "2027-03-10T22:00:00Z").await;
    let catalogue: String = (0..700).map(|id| format!("{id},t,g{}\n", id % 5)).collect();
    crate::import::import_items(&site, "article", format!("id,title,group\n{catalogue}"), &[])
        .await
        .unwrap();
    let traffic = async {
        for round in 0..60 {
            let visits = (0..700)
                .map(|id| serde_json::json!({ "kind": "article", "id": id, "member": round }));
            site.send_batch(visits).await;
            site.put_item(
                &format!("article/{round}"),
                serde_json::json!({ "title": "t", "group": "moved", "hidden": round % 2 == 0 }),
            )
            .await;
            site.advance_clock(180).await;
        }
    };
    let audits = async {
        loop {
            site.assert_audit_agrees().await;
        }
    };
    tokio::select!(() = traffic => {}, () = audits => {});
    site.process_visits().await;
    site.assert_audit_agrees().await;
    assert_eq!(site.count_saved_views().await, 60 * 700);
}
