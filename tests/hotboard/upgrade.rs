//! Data that a release stored opens completely, and gives the responses that the release gave. Data
//! from a newer version is not modified.

use hotboard::base::calendar::{Grain, Span};
use hotboard::base::clock::{DAY, Time};
use hotboard::base::item_no::ItemNo;
use hotboard::history::queries::Subject;
use hotboard::history::{archiver, packed, queries};
use hotboard::reports::export::{self, Format};
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::client::send_visit;
use crate::support::process::Installation;
use crate::support::released::{FORMAT_1, FORMAT_2, Recording};
use crate::support::{TestSite, to_rows, wait_until};

/// A response may gain keys, but must keep every key that it had.
fn assert_json_contains(actual: &Value, expected: &Value, json_path: &str) {
    match (actual, expected) {
        (Value::Object(_), Value::Object(keys)) => {
            for (key, value) in keys {
                let actual = actual.get(key).unwrap_or_else(|| panic!("{json_path} lacks {key}"));
                assert_json_contains(actual, value, &format!("{json_path} {key}"));
            }
        }
        (Value::Array(actual), Value::Array(expected)) => {
            assert_eq!(actual.len(), expected.len(), "the length of {json_path}");
            actual
                .iter()
                .zip(expected)
                .for_each(|(element, value)| assert_json_contains(element, value, json_path));
        }
        _ => assert_eq!(actual, expected, "{json_path}"),
    }
}

async fn assert_released_responses(site: &TestSite, recording: Recording) {
    let responses = recording.load_responses();
    let store = &site.app.site;
    site.process_visits().await;
    for (path, expected) in responses["api"].as_object().unwrap() {
        let request =
            site.request(Method::GET, path).bearer_auth(responses["key"].as_str().unwrap());
        assert_json_contains(&request.send().await.unwrap().json().await.unwrap(), expected, path);
    }
    let (mut hours, all_hours) = (
        Vec::new(),
        export::ExportScope { kind: None, grain: Grain::Hour, span: Span::new(0, Time::MAX) },
    );
    export::export_views(store, all_hours, Format::Json, &mut hours).await.unwrap();
    assert_json_contains(
        &serde_json::from_slice(&hours).unwrap(),
        &responses["hours"],
        "the export",
    );
    // Format 1 has no referrals, readings or webhooks.
    if responses.get("referrals").is_some() {
        let all_days =
            || export::ExportScope { kind: None, grain: Grain::Day, span: Span::new(0, Time::MAX) };
        let (mut referrals, mut readings) = (Vec::new(), Vec::new());
        export::export_referrals(store, all_days(), Format::Json, &mut referrals).await.unwrap();
        export::export_readings(store, all_days(), Format::Json, &mut readings).await.unwrap();
        for (name, json) in [("referrals", referrals), ("readings", readings)] {
            assert_json_contains(&serde_json::from_slice(&json).unwrap(), &responses[name], name);
        }
        let data_directory = site.config.storage.data_dir.to_str().unwrap();
        let arguments =
            ["webhook", "list", "--data-dir", data_directory, "--time-zone", "Asia/Seoul"];
        let webhooks = Installation::embedded().run(&arguments);
        assert!(webhooks.starts_with(responses["webhooks"].as_str().unwrap().trim()), "{webhooks}");
    }

    // Every source and outcome keeps its meaning, whether it was in a row, packed or in the log.
    let many_items = Subject::Items([0, 1].into_iter().chain(100..130).map(ItemNo).collect());
    let two_days = store.calendar.day_range(site.now(), -1, 2);
    let postgres = &mut store.postgres.admin.acquire().await.unwrap();
    let stores = (&**store, &*site.app.catalog);
    let report = queries::load_report(stores, postgres, &many_items, Grain::Day, two_days).await;
    let visits = report.unwrap().breakdown;
    assert_eq!(visits.sources, [2, 2, 2, 4, 0, 0, 2, 27]);
    assert_eq!(visits.outcomes, [39, 2, 4, 2, 0, 6]);

    let image_path = responses["api"]["/api/v1/items/article/market"]["image"].as_str().unwrap();
    assert!(site.get(image_path).await.bytes().await.unwrap().starts_with(b"GIF89a"));
    let form = [("name", "desk"), ("password", responses["password"].as_str().unwrap())];
    let signed_in = site.request(Method::POST, "/editor/sign-in").form(&form).send().await;
    assert_eq!(signed_in.unwrap().status(), 303);
    assert_eq!(site.get("/articles/deleted").await.status(), 404);
    site.assert_audit_agrees().await;
}

#[tokio::test]
async fn a_released_data_directory_gives_the_same_responses() {
    for recording in [FORMAT_1, FORMAT_2] {
        let config = recording.create_config();
        recording.fill_data_directory(&config.storage.data_dir).await;
        let site = config.start().await;
        assert_released_responses(&site, recording).await;

        assert_eq!(send_visit(site.build_visit("market", 101)).await, "duplicate");
        let member = |member: u32| json!({ "kind": "article", "id": "market", "member": member });
        assert_eq!(site.send_batch([member(103), member(104)]).await, ["duplicate", "counted"]);
    }
}

#[tokio::test]
async fn a_released_merge_can_be_undone() {
    let config = FORMAT_2.create_config();
    FORMAT_2.fill_data_directory(&config.storage.data_dir).await;
    let site = config.start().await;
    let unmerge = site.request_with_key(Method::POST, "/api/v1/items/recipe/kimchi-copy/unmerge");
    unmerge.send().await.unwrap().error_for_status().unwrap();
    let expected = to_rows([("kimchi-copy", 46), ("bread", 42), ("kimchi", 8)]);
    assert_eq!(site.get_processed_board("all&kind=recipe").await, expected);
}

#[tokio::test]
async fn a_released_backup_gives_the_same_responses() {
    for recording in [FORMAT_1, FORMAT_2] {
        let config = recording.create_config();
        let (backup, data_directory) =
            (recording.get_path("site.dump"), config.storage.data_dir.to_str().unwrap());
        Installation::embedded().run(&[
            "restore",
            backup.to_str().unwrap(),
            "--data-dir",
            data_directory,
        ]);
        assert_released_responses(&config.start().await, recording).await;
    }
}

#[tokio::test]
async fn a_released_instance_cannot_save_trim_or_edit_after_the_upgrade() {
    // Its archiver starts with the first statement, and its edits with the second.
    let statements = [
        "SELECT log_cursor, generation FROM shards, site FOR UPDATE OF shards",
        "UPDATE site SET revision = greatest(revision + 1, 0) RETURNING revision",
    ];
    let postgres = FORMAT_1.start_postgres().await;
    let mut released_instance = postgres.connect().await;
    let mut config = FORMAT_1.create_config();
    config.storage.database_url = Some(postgres.url());
    for is_upgraded in [false, true] {
        for statement in statements {
            let ran = sqlx::query(statement).execute(&mut released_instance).await;
            assert_eq!(ran.is_err(), is_upgraded, "{statement}");
        }
        config.open().await.unwrap();
    }
}

#[tokio::test]
async fn a_newer_log_entry_is_neither_skipped_nor_trimmed() {
    for loses_its_cursor in [false, true] {
        let site = TestSite::start().await;
        site.put_articles(&["a"]).await;
        site.add_views("a", 2).await;
        let log = site.app.site.shards[0].keys.visit_log();
        if loses_its_cursor {
            site.process_visits().await;
        }
        let newer: String = site
            .query_redis(&[
                "XADD",
                &log,
                "*",
                "format",
                &(hotboard::storage::visit_log::format::FORMAT_VERSION + 1).to_string(),
                "views",
                "?",
            ])
            .await;
        if loses_its_cursor {
            site.query_redis::<()>(&["XTRIM", &log, "MINID", &newer]).await;
        }
        site.add_views("a", 3).await;

        let error = archiver::archive_all_shards(&site.app.site).await.unwrap_err().to_string();
        assert!(error.contains("newer version"), "{error}");
        assert_eq!(site.count_saved_views().await, 2);
        wait_until("/readyz asks for an upgrade", async || {
            site.get_readiness().await.contains("upgrade")
        })
        .await;
        wait_until("its boards are stale", async || site.is_stale().await).await;

        // This stands for the upgrade, after which everything that waited is saved.
        assert_eq!(site.query_redis::<u32>(&["XDEL", &log, &newer]).await, 1);
        assert_eq!(site.get_processed_board("day").await, to_rows([("a", 5)]));
    }
}

#[tokio::test]
async fn a_day_packed_in_a_newer_format_is_read_from_rows() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    for views in [1, 2, 4] {
        site.add_views("a", views).await;
        site.advance_clock(DAY).await;
    }
    site.process_visits().await;
    packed::pack_finished_days(&site.app.site).await.unwrap();
    let repack = sqlx::query(
        r"UPDATE packed_days SET format = $1, counts = '\x00'
          WHERE at = (SELECT at FROM packed_days ORDER BY at OFFSET 1 LIMIT 1)",
    );
    let repack = repack.bind(packed::FORMAT + 1);
    assert_eq!(repack.execute(&site.app.site.postgres.admin).await.unwrap().rows_affected(), 1);
    assert_eq!(site.get_board("month&at=2027-03-12").await, to_rows([("a", 7)]));
}
