//! A Postgres that blocks or stops responding without an error.

use futures::future::join_all;
use hotboard::catalog::editing::Edit;
use hotboard::history::archiver;
use reqwest::Method;
use serde_json::json;

use crate::support::editor::Editor;
use crate::support::proxy::Proxy;
use crate::support::servers::Postgres;
use crate::support::{TestSite, wait_until};

#[tokio::test]
async fn edits_behind_an_import_time_out_without_blocking_other_pools() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let editor = Editor::new(&site, "first").await;
    let mut import = Edit::begin(&site.app.site, "import").await.unwrap();
    // A real import is never idle, so the idle timeout does not end it.
    let disable_timeout = sqlx::raw_sql("SET LOCAL idle_in_transaction_session_timeout = 0");
    disable_timeout.execute(&mut *import.transaction).await.unwrap();

    let put = async |id| {
        let request = site.request_with_key(Method::PUT, &format!("/api/v1/items/article/{id}"));
        request.json(&json!({ "title": "t" })).send().await.unwrap().status()
    };
    let concurrent_checks = async {
        let edits = &site.app.site.postgres.edits;
        wait_until("the edits wait", async || edits.size() == 3 && edits.num_idle() == 0).await;
        site.add_views("a", 3).await;
        archiver::archive_all_shards(&site.app.site).await.unwrap();
        assert_eq!(site.count_saved_views().await, 3);
        assert!(site.get_text("/articles/a").await.contains("Title of a"));
        assert!(editor.get_text("/editor/reports").await.contains("Title of a"));
    };
    let (statuses, ()) = tokio::join!(join_all((0..16).map(put)), concurrent_checks);
    assert_eq!(statuses, [503; 16]);
    drop(import);
    assert_eq!(put(0).await, 201);
}

#[tokio::test]
async fn silent_connections_are_replaced() {
    let postgres = Postgres::start();
    let proxy = Proxy::start(postgres.port).await;
    let url = postgres.url().replace(&postgres.port.to_string(), &proxy.port.to_string());
    let site = TestSite::start_with(|config| config.storage.database_url = Some(url)).await;
    site.put_articles(&["a"]).await;

    // Every connection of every pool is open, and some are in use.
    let pools = &site.app.site.postgres;
    for pool in [
        &pools.polling,
        &pools.background,
        &pools.readers,
        &pools.images,
        &pools.edits,
        &pools.admin,
    ] {
        let slow_queries = (0..4).map(|_| sqlx::query("SELECT pg_sleep(0.1)").execute(pool));
        assert!(join_all(slow_queries).await.iter().all(Result::is_ok));
    }
    let lock = archiver::ShardLock::acquire(&site.app.site, 0).await.unwrap();
    proxy.go_silent();
    // Its rollback never arrives, so Postgres has to end the transaction by itself.
    drop(lock);

    site.add_views("a", 5).await;
    let mut direct = postgres.connect().await;
    wait_until("the views are saved", async || {
        let saved = sqlx::query_scalar("SELECT sum(views)::bigint FROM total_views");
        saved.fetch_one(&mut direct).await.ok() == Some(Some(5_i64))
    })
    .await;
    wait_until("an edit is saved and shown", async || {
        let put = site
            .request_with_key(Method::PUT, "/api/v1/items/article/a")
            .json(&json!({ "title": "New" }));
        put.send().await.unwrap().status() == 200
            && site.get("/articles/a").await.text().await.unwrap().contains("New")
    })
    .await;
}
