//! A list is complete, or its page says that it is truncated and where the rest is.

use hotboard::alerts::AlertEvent;
use hotboard::base::clock::HOUR;
use hotboard::catalog::index::Filter;
use serde_json::json;
use sqlx::{AssertSqlSafe, Executor};

use crate::alerts::add_webhook;
use crate::import::import_items;
use crate::support::editor::Editor;
use crate::support::receiver::Receiver;
use crate::support::{TestSite, wait_until};

/// The article with the id `n` has the item number `n`, and is in the group `gn`.
async fn start_site_with_articles(count: usize) -> TestSite {
    let site = TestSite::start().await;
    let rows: String =
        (1..=count).map(|id| format!("{id},Story {id},g{id},2020-01-01\n")).collect();
    import_items(&site, "article", format!("id,title,group,published_at\n{rows}"), &[])
        .await
        .unwrap();
    site
}

async fn execute_sql(site: &TestSite, sql: String) {
    site.app.site.postgres.admin.execute(AssertSqlSafe(sql)).await.unwrap();
}

/// Gives every item a spike in this hour. Item 1 has the smallest.
async fn insert_spikes(site: &TestSite) {
    let (hour, day) =
        (site.now() - site.now() % HOUR, site.app.site.calendar.day_at(site.now()).start);
    let insert = |table: &str, at: i64| {
        format!(
            "INSERT INTO {table} SELECT no, {at}, 50 + no, 0, 0, 0, 0, 0, 50 + no, 0, 0, 0, 0, 0 FROM items;"
        )
    };
    execute_sql(site, insert("hourly_views", hour) + &insert("daily_views", day)).await;
}

async fn count_csv_rows(editor: &Editor<'_>, path: &str) -> usize {
    let csv = editor.get_text(path).await;
    assert!(csv.starts_with('\u{feff}'), "{path} is not a CSV file");
    csv.lines().count() - 1
}

/// The note under the table with this title.
async fn get_table_note(editor: &Editor<'_>, path: &str, title: &str) -> String {
    editor
        .get_page(path)
        .await
        .select_texts(&format!("[aria-label^='{title}'] + [role=note]"))
        .concat()
}

#[tokio::test]
async fn a_groups_spike_is_sent_behind_600_larger_ones() {
    let (site, receiver) = (start_site_with_articles(601).await, Receiver::start(&[]).await);
    let filter = Filter::default().with_group(Some("g1")).unwrap();
    add_webhook(&site, &receiver.origin, AlertEvent::Spike, filter).await;
    insert_spikes(&site).await;
    assert_eq!(receiver.wait_for_request(1).await.json()["data"]["items"][0]["id"], "1");
}

#[tokio::test]
async fn the_overview_exports_every_spike() {
    let site = start_site_with_articles(601).await;
    insert_spikes(&site).await;
    let editor = Editor::new(&site, "editor").await;
    assert!(get_table_note(&editor, "/editor", "For review").await.contains("CSV"));
    assert_eq!(count_csv_rows(&editor, "/editor?csv=review").await, 601);
}

#[tokio::test]
async fn time_read_exports_every_item_with_readers() {
    let site = start_site_with_articles(1200).await;
    // The last 200 have readers, but no view in the period.
    site.send_batch((1..=1000).map(|id| json!({ "kind": "article", "id": id, "member": "m" })))
        .await;
    site.process_visits().await;
    let day = site.app.site.calendar.day_at(site.now()).start;
    execute_sql(&site, format!("INSERT INTO readings SELECT no, 2, {day}, 1, 1, 30 FROM items"))
        .await;
    let editor = Editor::new(&site, "editor").await;
    assert_eq!(count_csv_rows(&editor, "/editor/reports?csv=readings").await, 1200);
    assert_eq!(count_csv_rows(&editor, "/editor/reports?group=g7&csv=readings").await, 1);
    assert!(get_table_note(&editor, "/editor/reports", "Time read").await.contains("CSV"));
    assert_eq!(get_table_note(&editor, "/editor/reports?group=g7", "Time read").await, "");
}

#[tokio::test]
async fn events_and_deliveries_export_every_alert() {
    let site = start_site_with_articles(450).await;
    let webhook = add_webhook(&site, "http://127.0.0.1/hook", AlertEvent::Daily, Filter::default());
    let insert = format!(
        "INSERT INTO alerts (webhook, event, raised_at, items, views, state)
         SELECT webhook, 'rising', {}, ARRAY[no], '{{10}}', 'delivered'
         FROM items, unnest(ARRAY[0, {}]) webhook",
        site.now(),
        webhook.await.no,
    );
    execute_sql(&site, insert).await;
    let owner = Editor::new(&site, "owner").await;
    for (path, title, name) in [
        ("/editor", "Latest events", "events"),
        ("/editor/alerts", "Latest events", "events"),
        ("/editor/alerts", "Latest deliveries", "deliveries"),
    ] {
        assert!(get_table_note(&owner, path, title).await.contains("CSV"), "{path} {name}");
        assert_eq!(count_csv_rows(&owner, &format!("{path}?csv={name}")).await, 450);
    }
}

#[tokio::test]
async fn any_of_1000_groups_can_be_entered() {
    let site = start_site_with_articles(1000).await;
    let page = Editor::new(&site, "editor").await.get_page("/articles?group=g999").await;
    assert_eq!(page.select_attributes("input[name=group][list]", "value"), ["g999"]);
    assert_eq!(page.select_texts("datalist option").len(), 300);
}

#[tokio::test]
async fn a_comparison_says_when_more_items_match() {
    let site = start_site_with_articles(30).await;
    let editor = Editor::new(&site, "editor").await;
    for (search, has_more) in [("Story", true), ("g30", false)] {
        let page = editor.get_text(&format!("/editor/item?kind=article&id=1&find={search}")).await;
        assert_eq!(page.contains("More items match"), has_more, "{search}");
    }
}

#[tokio::test]
async fn every_import_of_views_is_listed_for_undo() {
    let site = TestSite::start().await;
    let insert = "INSERT INTO view_imports (revision, created_at, name, views)
                  SELECT 0, 0, 'file', 1 FROM generate_series(1, 60)";
    execute_sql(&site, insert.into()).await;
    let page = Editor::new(&site, "editor").await.get_page("/editor/import-views").await;
    assert_eq!(page.select_texts("#past li").len(), 60);
}

#[tokio::test]
async fn every_merged_item_is_listed_for_undo() {
    let site = start_site_with_articles(103).await;
    for id in 2..=103 {
        crate::merges::assert_ok(crate::merges::build_merge(&site, &id.to_string(), "1")).await;
    }
    let page = Editor::new(&site, "editor").await.get_page("/editor/item?kind=article&id=1").await;
    assert_eq!(page.select_texts("[name=merged]").len(), 102);
}

#[tokio::test]
async fn short_most_viewed_lists_note_their_truncation() {
    let site = start_site_with_articles(20).await;
    site.send_batch((1..=20).map(|id| json!({ "kind": "article", "id": id, "member": "m" }))).await;
    site.process_visits().await;
    let editor = Editor::new(&site, "editor").await;
    wait_until("the board has a note", async || {
        get_table_note(&editor, "/editor", "Top today").await.contains("the first 100")
    })
    .await;
    assert!(editor.get_text("/articles").await.contains("The Group filter has more"));
}

#[tokio::test]
async fn the_list_of_unknown_ids_says_when_it_is_full() {
    let site = TestSite::start().await;
    site.send_batch((0..150).map(|id| json!({ "kind": "article", "id": id, "member": "m" }))).await;
    let page = Editor::new(&site, "editor").await.get_text("/editor/connect").await;
    assert!(page.contains("Only the 100 most frequent"));
}
