//! The dashboard's numbers: each total equals the sum of its parts, and an unknown one is not
//! shown.

use hotboard::base::clock::{DAY, HOUR};
use hotboard::base::domain::Kind;
use hotboard::history::moderation::discounts;
use hotboard::history::queries::spikes;
use hotboard::history::{packed, retention};
use serde_json::json;
use sqlx::Executor;

use crate::import::import_items;
use crate::support::client::send_visit;
use crate::support::editor::Editor;
use crate::support::released::FORMAT_1;
use crate::support::servers::Redis;
use crate::support::{TestSite, wait_until};

fn sum_figures(figures: impl IntoIterator<Item = impl AsRef<str>>) -> i64 {
    let number = |text: &str| text.replace(',', "").replace('−', "-").parse::<i64>().unwrap();
    figures.into_iter().map(|figure| number(figure.as_ref())).sum()
}

async fn sum_csv_column(editor: &Editor<'_>, path: &str, column: usize) -> i64 {
    sum_figures(
        editor.get_text(path).await.lines().skip(1).map(|row| row.split(',').nth(column).unwrap()),
    )
}

/// `chart` names the grain of the report's chart.
async fn assert_report(editor: &Editor<'_>, query: &str, chart: &str, views: i64) {
    let path = format!("/editor/reports?{query}");
    let page = editor.get_page(&path).await;
    let actual = [
        sum_figures(&page.select_texts(".figures strong")[..1]),
        sum_figures(page.select_texts("[aria-label='Most viewed'] td.figure")),
        sum_csv_column(editor, &format!("{path}&csv=items"), 5).await,
        sum_csv_column(editor, &format!("{path}&csv=sources"), 1).await,
        sum_csv_column(editor, &format!("{path}&csv={chart}"), 1).await,
    ];
    assert_eq!(actual, [views; 5], "{query}");
}

#[tokio::test]
async fn totals_equal_their_parts_after_deletions_and_discounts() {
    let site = TestSite::start().await;
    let (store, editor) = (&site.app.site, Editor::new(&site, "first").await);
    let catalogue: String = (0..60).map(|id| format!("{id},t,g\n")).collect();
    import_items(&site, "article", format!("id,title,group\n{catalogue}"), &[]).await.unwrap();
    for delay in [DAY, 0] {
        site.send_batch((0..60).map(|id| json!({ "kind": "article", "id": id, "member": "m" })))
            .await;
        site.add_views("0", 519).await;
        for id in ["0", "1"] {
            discounts::create_discount(store, "test", Kind::ARTICLE, id, &[site.now()], "Rigged")
                .await
                .unwrap();
        }
        site.add_views("0", 7).await;
        assert_eq!(send_visit(site.build_visit("0", 1)).await, "counted");
        assert_eq!(send_visit(site.build_visit("0", 1)).await, "duplicate");
        site.process_visits().await;
        site.advance_clock(delay).await;
    }
    packed::pack_finished_days(store).await.unwrap();
    // These views are probably still in the visit log when the item is deleted.
    site.add_views("0", 5).await;
    site.delete_item("article/0").await;
    site.process_visits().await;

    for filter in ["", "&kind=article", "&group=g"] {
        assert_report(&editor, &format!("from=2027-03-11&hour=12{filter}"), "minute", 58).await;
        assert_report(&editor, &format!("from=2027-03-11{filter}"), "hour", 58).await;
        assert_report(&editor, &format!("from=2027-03-01&to=2027-03-11{filter}"), "day", 116).await;
    }
    assert_eq!(
        editor.get_page("/editor").await.select_texts(":is(#minutes, #figures) strong"),
        ["58", "0", "58", "0", "–", "0"]
    );
    site.assert_audit_agrees().await;

    store
        .postgres
        .admin
        .execute("UPDATE site_views SET count = count + 1 WHERE grain = 2")
        .await
        .unwrap();
    assert!(site.list_audit_differences().await[0].starts_with("the site's day"));
}

#[tokio::test]
async fn an_item_deleted_before_an_upgrade_is_not_in_the_totals() {
    let config = FORMAT_1.create_config();
    FORMAT_1.fill_data_directory(&config.storage.data_dir).await;
    let site = config.start().await;
    site.process_visits().await;
    let hours = FORMAT_1.load_responses()["hours"].as_array().unwrap().clone();
    let exported = hours.iter().map(|hour| hour["views"].as_i64().unwrap()).sum();
    assert_report(
        &Editor::new(&site, "first").await,
        "from=2027-01-01&to=2027-01-09",
        "day",
        exported,
    )
    .await;
}

#[tokio::test]
async fn unreadable_views_are_not_shown_as_zero() {
    let mut redis = Redis::start(&[]);
    let site = crate::faults::start_site_on_redis(&redis).await;
    let editor = Editor::new(&site, "first").await;
    site.add_views("a", 3).await;
    site.process_visits().await;
    let mut overview = editor.get("/editor/stream").await;

    redis.kill();
    site.app
        .site
        .postgres
        .admin
        .execute("ALTER VIEW all_views RENAME TO unreadable")
        .await
        .unwrap();
    assert_eq!(editor.get_page("/articles").await.select_texts(".card-facts")[0].trim(), "");
    assert_eq!(editor.get_page("/editor/items").await.select_texts("td.figure"), ["–"]);
    assert_eq!(editor.get("/editor/items?csv=items").await.status(), 503);
    wait_until("the overview is marked stale", async || {
        String::from_utf8_lossy(&overview.chunk().await.unwrap().unwrap())
            .contains(r#""stale":true"#)
    })
    .await;
}

#[tokio::test]
async fn expired_hours_are_not_shown_as_empty() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    site.add_views("a", 3).await;
    site.process_visits().await;
    site.advance_clock(900 * DAY).await;
    retention::prune_expired_rows(&site.app.site).await.unwrap();
    let editor = Editor::new(&site, "first").await;
    assert_report(&editor, "from=2027-03-10", "day", 3).await;
    assert_eq!(editor.get("/editor/reports?from=2027-03-10&hour=12").await.status(), 400);
    let item = editor.get_text("/editor/item?kind=article&id=a&from=2027-03-10").await;
    assert!(item.contains("Views by day") && !item.contains("Views by hour"));
}

#[tokio::test(flavor = "multi_thread")]
async fn long_tables_export_every_row() {
    const ROWS: usize = 100_100;
    let site = TestSite::start().await;
    let catalogue: String = (0..ROWS).map(|id| format!("{id},t\n")).collect();
    import_items(&site, "article", format!("id,title\n{catalogue}"), &[]).await.unwrap();
    let history = "INSERT INTO changes (at, who, action, subject, detail)
            SELECT 0, '', 'edited', id, '' FROM items;
        INSERT INTO daily_views SELECT no, 1803859200, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0 FROM items";
    site.app.site.postgres.admin.execute(history).await.unwrap();
    let editor = Editor::new(&site, "first").await;
    for (path, other_lines) in [
        ("/editor/items?csv=items", 1),
        ("/editor/reports?from=2027-03-01&csv=items", 1),
        ("/editor/changes?csv=changes", 4),
    ] {
        assert_eq!(editor.get_text(path).await.lines().count(), ROWS + other_lines, "{path}");
    }
}

#[tokio::test]
async fn a_new_items_spike_is_measured_against_other_launches() {
    let site = TestSite::start().await;
    let launch_item = async |id: &str, views: usize| {
        site.put_articles(&[id]).await;
        for batch in (0..views).step_by(1000) {
            site.add_views(id, (views - batch).min(1000)).await;
        }
        site.process_visits().await;
    };
    let list_spikes = async || {
        let spikes = spikes::find_recent_spikes(&site.app.site, &site.app.site.postgres.admin)
            .await
            .unwrap();
        spikes.iter().map(|spike| (spike.views, spike.usual)).collect::<Vec<_>>()
    };
    launch_item("alone", 100).await;
    assert_eq!(list_spikes().await, [(100, 0.0)], "with nothing to compare it to");
    site.advance_clock(2 * DAY).await;
    for (id, views) in [("quiet", 80), ("usual", 120), ("good", 400)] {
        launch_item(id, views).await;
    }
    assert_eq!(list_spikes().await, []);
    launch_item("rigged", 3000).await;
    assert_eq!(list_spikes().await, [(3000, 110.0)]);

    // A sustained rate does not make the launch normal.
    site.advance_clock(4 * HOUR).await;
    launch_item("rigged", 3100).await;
    assert_eq!(list_spikes().await, [(3000, 110.0)]);
}

#[tokio::test]
async fn tables_by_group_and_author_add_up_to_the_total() {
    let site = TestSite::start().await;
    let mut rows: String =
        (0..30).map(|id| format!("{id},t,g{} > s{id},a{id}\n", id % 15)).collect();
    rows += "30,t,,\n31,t,g0,\n";
    import_items(&site, "article", format!("id,title,group,author\n{rows}"), &[]).await.unwrap();
    for id in 0..32 {
        site.add_views(&id.to_string(), id + 1).await;
    }
    site.process_visits().await;
    let editor = Editor::new(&site, "first").await;
    for (query, total) in [("", 528), ("group=g0", 49)] {
        let path = format!("/editor/reports?{query}");
        let page = editor.get_page(&path).await;
        for (name, label) in [("group", "Group"), ("author", "Author")] {
            let shown = sum_figures(
                page.select_texts(&format!("[aria-label='Most viewed: {label}'] td.figure")),
            );
            let exported = sum_csv_column(&editor, &format!("{path}&csv=by-{name}"), 2).await;
            assert_eq!([shown, exported], [total; 2], "{name} with {query:?}");
        }
    }
}

#[tokio::test]
async fn a_discounted_spike_does_not_raise_the_usual_hour() {
    let site = TestSite::start().await;
    let store = &site.app.site;
    site.put_articles(&["a"]).await;
    site.add_views("a", 1000).await;
    discounts::create_discount(store, "test", Kind::ARTICLE, "a", &[site.now()], "Rigged")
        .await
        .unwrap();
    site.advance_clock(5 * HOUR).await;
    site.add_views("a", 900).await;
    site.process_visits().await;
    let spikes = spikes::find_recent_spikes(store, &store.postgres.admin).await.unwrap();
    assert_eq!(spikes.iter().map(|spike| spike.views).collect::<Vec<_>>(), [900]);
}
