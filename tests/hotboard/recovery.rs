//! A store that was emptied, or restored from an older copy.

use std::process::Command;

use hotboard::base::clock::HOUR;
use hotboard::history::archiver;
use hotboard::storage::visit_log::LogId;
use serde_json::json;

use crate::faults::start_site_on_redis;
use crate::import::import_items;
use crate::support::client::send_visit;
use crate::support::process::Installation;
use crate::support::servers::{Postgres, Redis};
use crate::support::wait::CommandExt;
use crate::support::{TestSite, to_rows, wait_until};

async fn assert_converges_to(site: &TestSite, views: i64) {
    for window in ["now", "hour", "day", "week", "month", "all"] {
        wait_until("the rankings are rebuilt", async || {
            !site.is_stale().await && site.get_board(window).await == to_rows([("a", views)])
        })
        .await;
    }
    wait_until("the views are saved", async || site.count_saved_views().await == views).await;
    site.process_visits().await;
    site.assert_audit_agrees().await;
}

#[tokio::test]
async fn an_emptied_redis_is_rebuilt_without_showing_empty_boards() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    site.add_views("a", 5).await;
    assert_eq!(site.get_processed_board("day").await, to_rows([("a", 5)]));
    site.query_redis::<()>(&["FLUSHALL"]).await;
    site.add_views("a", 2).await;
    wait_until("the board has the new views", async || {
        let views = site.get_board("day").await[0].1;
        assert!(views >= 5);
        views == 7
    })
    .await;
    assert_converges_to(&site, 7).await;
}

#[tokio::test]
async fn a_redis_restored_from_an_older_copy_doubles_no_view() {
    let mut redis = Redis::start(&[]);
    let site = start_site_on_redis(&redis).await;
    let copy = |redis: &Redis, from: &str, to: &str| {
        let script = format!("rm -rf {to} && cp -R {from} {to}");
        assert!(
            Command::new("sh")
                .args(["-c", &script])
                .current_dir(&redis.directory)
                .run_with_timeout()
                .status
                .success()
        );
    };
    // The copy holds entries that Postgres is about to save, and misses an edit.
    site.add_views("a", 5).await;
    copy(&redis, "appendonlydir", "copy");
    site.add_views("a", 3).await;
    site.put_item("article/a", json!({ "title": "t", "group": "moved" })).await;
    site.process_visits().await;

    redis.kill();
    copy(&redis, "copy", "appendonlydir");
    redis.restart();
    wait_until("Redis is back", async || site.get("/readyz").await.status() == 200).await;
    wait_until("a visit counts", async || {
        site.build_visit("a", 1).send().await.unwrap().status() == 200
    })
    .await;
    assert_converges_to(&site, 9).await;
    assert_eq!(site.get_board("day&group=moved").await, to_rows([("a", 9)]));
}

#[tokio::test]
async fn a_new_redis_with_a_slow_clock_skips_no_view() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let far_ahead: LogId = "9000000000000-0".parse().unwrap();
    site.app.site.shards[0].append(&[], far_ahead).await.unwrap();
    site.add_views("a", 5).await;
    site.process_visits().await;
    site.query_redis::<()>(&["FLUSHALL"]).await;
    site.add_views("a", 2).await;
    assert_converges_to(&site, 7).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn rankings_follow_a_postgres_restored_under_a_running_site() {
    let (postgres, redis) = (Postgres::start(), Redis::start(&[]));
    let commands = Installation::with_stores(&postgres, &redis);
    let site = TestSite::start_with(|config| {
        (config.storage.database_url, config.storage.redis_url) =
            (Some(postgres.url()), Some(redis.url()))
    })
    .await;
    site.put_articles(&["a"]).await;
    site.add_views("a", 5).await;
    let run = |arguments: &[&str]| commands.run(&[arguments, &["--time-zone", "UTC"]].concat());
    run(&["backup", "site.dump"]);

    site.put_articles(&["lost"]).await;
    site.add_views("a", 3).await;
    // The log always keeps its last entry, so this one meets the restored catalogue.
    assert_eq!(send_visit(site.build_visit("lost", 1)).await, "counted");
    site.process_visits().await;
    site.process_visits().await;
    tokio::task::block_in_place(|| run(&["restore", "site.dump", "--replace"]));

    site.add_views("a", 1).await;
    assert_converges_to(&site, 6).await;
    site.put_articles(&["newer"]).await;
    assert_eq!(site.get_total("newer").await, 0, "it does not inherit the lost item's views");
    assert_eq!(send_visit(site.build_visit("newer", 1)).await, "counted", "or its readers");
    assert_eq!(site.get("/articles/lost").await.status(), 404);
}

#[tokio::test]
async fn a_clock_that_was_ahead_leaves_no_window_empty() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    site.advance_clock(9 * HOUR).await;
    site.process_visits().await;
    site.advance_clock(-9 * HOUR).await;
    site.add_views("a", 2).await;
    assert_converges_to(&site, 2).await;
}

#[tokio::test]
async fn an_instance_of_a_replaced_site_saves_nothing() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    site.add_views("a", 2).await;
    site.process_visits().await;
    sqlx::query("UPDATE site SET id = 'other'")
        .execute(&site.app.site.postgres.admin)
        .await
        .unwrap();
    let error = archiver::archive_all_shards(&site.app.site).await.unwrap_err();
    assert!(error.to_string().contains("replaced"), "{error}");
}

#[tokio::test]
async fn a_rebuild_in_several_steps_is_complete() {
    let site = TestSite::start().await;
    let row = |id| format!("{id},t,{}\n", if id < 12_000 { id } else { 0 });
    let file = format!("id,title,views\n{}", (0..51_000).map(row).collect::<String>());
    import_items(&site, "article", file, &[]).await.unwrap();
    // On both sides of the end of a read, and of a step.
    for id in ["0", "4999", "5000", "49999", "50000", "50999"] {
        site.add_views(id, 2).await;
    }
    site.process_visits().await;
    site.query_redis::<()>(&["FLUSHALL"]).await;
    site.process_visits().await;
    site.assert_audit_agrees().await;
    assert_eq!(site.get_board("day").await.len(), 6);
    assert_eq!((site.get_total("4999").await, site.get_total("5001").await), (5001, 5001));
}
