//! A dry run predicts an import exactly, and blocks no edit.

use futures::future::join_all;
use hotboard::base::item_no::ItemNo;
use hotboard::catalog::item;
use hotboard::import::items::Report;
use serde_json::json;
use sqlx::AssertSqlSafe;

use crate::feed::{FeedServer, build_rss};
use crate::import::run_import_with;
use crate::merges::{assert_ok, build_merge};
use crate::support::editor::Editor;
use crate::support::{TestSite, wait_until};

/// Stalls `dry_runs` with a lock on `table`, and asserts that an item can be written meanwhile.
async fn assert_edit_succeeds_during<T>(
    site: &TestSite,
    table: &str,
    dry_runs: impl Future<Output = T>,
) -> T {
    let postgres = &site.app.site.postgres.admin;
    let mut blocker = postgres.begin().await.unwrap();
    let lock = format!("SET LOCAL idle_in_transaction_session_timeout = 0; LOCK TABLE {table}");
    sqlx::raw_sql(AssertSqlSafe(lock)).execute(&mut *blocker).await.unwrap();
    let edit = async {
        // A dry run has a transaction ID because of its staging table. A polling job has none.
        let is_stalled = "SELECT EXISTS (
            SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND backend_xid IS NOT NULL
        )";
        wait_until("a dry run waits for the table lock", async || {
            sqlx::query_scalar(is_stalled).fetch_one(postgres).await.unwrap()
        })
        .await;
        site.put_item("article/a", json!({ "title": "Edited" })).await;
        blocker.rollback().await.unwrap();
    };
    tokio::join!(dry_runs, edit).0
}

#[tokio::test]
async fn item_dry_runs_block_no_edit() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let file = "id,title\na,From the file\nb,New\n";
    let connection_count = site.app.site.postgres.edits.options().get_max_connections();
    let dry_runs = (0..connection_count)
        .map(|_| run_import_with(&site, "article", file, |import| import.is_dry_run = true));
    for report in assert_edit_succeeds_during(&site, "twins", join_all(dry_runs)).await {
        assert_eq!(report.map(|report| (report.added, report.changed)), Ok((1, 1)));
    }
    assert_eq!(site.get_item("article/a").await["title"], "Edited");
}

#[tokio::test]
async fn a_view_dry_run_blocks_no_edit() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let editor = Editor::new(&site, "first").await;
    let form =
        editor.get_page("/editor/import-views").await.get_form("Check").with_file("id,views\na,7");
    let page =
        assert_edit_succeeds_during(&site, "imported_views", editor.submit_form(&form)).await;
    assert_eq!(page.select_texts("#step button"), ["Import"]);
    assert_eq!(site.get_processed_board("all").await, []);
}

#[tokio::test]
async fn a_dry_run_predicts_the_import() {
    let (site, publisher) = (TestSite::start().await, FeedServer::start().await);
    site.put_articles(&["merged", "twin", "same", "untouched"]).await;
    site.put_item("article/changed", json!({ "title": "Old", "body": "Kept" })).await;
    assert_ok(build_merge(&site, "merged", "untouched")).await;
    let entries = ["adopted", "twin"].map(|slug| (slug, "<title>t</title>"));
    publisher.publish_and_poll(&site, build_rss(entries)).await.unwrap();
    // Every connection gets a cached plan that reads the real `items` table.
    let pool = &site.app.site.postgres.edits;
    let connections = (0..pool.options().get_max_connections()).map(|_| pool.acquire());
    for connection in join_all(connections).await {
        item::find_by_number(&mut *connection.unwrap(), ItemNo(1)).await.unwrap();
    }

    let file = json!([
        { "id": "new", "title": "New" },
        { "id": "changed", "title": "Corrected" },
        { "id": "same" },
        { "id": "merged", "title": "Skipped" },
        { "id": "untitled" },
        { "id": "adopted", "title": "Adopted", "url": "https://news.example/adopted" },
        { "id": "twin", "url": "https://news.example/twin" },
    ]);
    let run_import = async |is_dry_run| {
        let report = run_import_with(&site, "article", file.to_string(), |import| {
            (import.is_dry_run, import.skips_bad_rows) = (is_dry_run, true);
        });
        report.await.unwrap()
    };
    let get_counts =
        |report: &Report| (report.added, report.changed, report.unchanged, report.bad_rows.count());
    let prediction = run_import(true).await;
    let samples = prediction.samples.iter().map(|sample| {
        let fields = sample.changes.iter().flatten().map(|(field, ..)| field.name());
        format!("{}: {}", sample.id, fields.collect::<Vec<_>>().join(" "))
    });
    assert_eq!(
        samples.collect::<Vec<_>>(),
        ["new: ", "twin: url", "changed: title", "adopted: id title aliases"]
    );
    assert_eq!(site.get_item("article/changed").await["title"], "Old");
    assert_eq!(get_counts(&prediction), (1, 3, 2, 1));
    assert_eq!(get_counts(&run_import(false).await), (1, 3, 2, 1));
}
