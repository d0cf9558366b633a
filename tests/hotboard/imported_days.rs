//! Imported days have no hours, and still count in charts and in an item's usual hour.

use hotboard::base::clock::{DAY, HOUR};
use hotboard::history::queries::spikes;
use hotboard::import::views::{Screening, ViewsImport};
use serde_json::json;

use crate::support::TestSite;
use crate::support::editor::Editor;

/// Each of `rows` is `id,day,views`.
async fn import_views(site: &TestSite, rows: &str) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("id,day,views\n{rows}")).unwrap();
    let screening = Screening {
        trusted_proxies: "private".parse().unwrap(),
        staff_ranges: Default::default(),
        ip_limit: 200,
    };
    let import = ViewsImport {
        files: vec![(file.path().into(), "views.csv".into())],
        kind: None,
        columns: Vec::new(),
        screening,
        is_dry_run: false,
    };
    import.run(&site.app.site, &site.app.catalog, "test", |_| {}).await.unwrap();
    site.process_visits().await;
}

/// `a` has 500 imported views on March 9 and 7 counted ones on March 10.
async fn start_site_with_imported_day() -> TestSite {
    let site = TestSite::start().await;
    site.put_item("article/a", json!({ "title": "A", "group": "g" })).await;
    import_views(&site, "a,2027-03-09,500\n").await;
    site.add_views("a", 7).await;
    site.process_visits().await;
    site
}

#[tokio::test]
async fn a_short_report_charts_imported_days() {
    let site = start_site_with_imported_day().await;
    let editor = Editor::new(&site, "editor").await;
    for filter in ["", "&group=g"] {
        for (last_day, expected) in [("09", &["Views 500"][..]), ("10", &["Views 500", "Views 7"])]
        {
            let path = format!("/editor/reports?from=2027-03-09&to=2027-03-{last_day}{filter}");
            let page = editor.get_page(&path).await;
            let labels =
                page.select_attributes("[aria-label='Views by day'] .chart-column", "aria-label");
            let values: Vec<_> =
                labels.iter().filter_map(|label| label.split(": ").last()).collect();
            assert_eq!(values, expected, "{path}");
        }
    }
}

#[tokio::test]
async fn an_hourly_chart_notes_the_imported_views() {
    let site = start_site_with_imported_day().await;
    let editor = Editor::new(&site, "editor").await;
    for (path, has_note) in [
        ("/editor/reports?from=2027-03-09&to=2027-03-10", true),
        ("/editor/reports?from=2027-03-09&hour=9", true),
        ("/editor/item?kind=article&id=a", true),
        ("/editor/reports?from=2027-03-10", false),
        ("/editor/reports?from=2027-03-09&kind=popup", false),
    ] {
        assert_eq!(editor.get_text(path).await.contains("500 imported views"), has_note, "{path}");
    }
}

#[tokio::test]
async fn today_is_not_compared_with_a_partly_imported_day() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b"]).await;
    site.add_views("a", 1).await;
    site.advance_clock(7 * DAY).await;
    site.add_views("a", 40).await;
    site.advance_clock(HOUR).await;
    site.process_visits().await;
    let editor = Editor::new(&site, "editor").await;
    assert!(editor.get_text("/editor").await.contains("+3900%"));
    import_views(&site, "b,2027-03-10,900\n").await;
    assert!(!editor.get_text("/editor").await.contains("+3900%"));
}

#[tokio::test]
async fn imported_days_count_in_the_usual_hour() {
    let site = TestSite::start().await;
    site.put_item("article/dated", json!({ "title": "t", "published_at": "2020-01-01" })).await;
    site.put_articles(&["undated", "quiet"]).await;
    let rows = (1..=9).map(|day| {
        format!("dated,2027-03-0{day},2400\nundated,2027-03-0{day},2400\nquiet,2027-03-0{day},90\n")
    });
    import_views(&site, &rows.collect::<String>()).await;
    for (id, views) in [("dated", 100), ("undated", 110), ("quiet", 120)] {
        site.add_views(id, views).await;
    }
    site.process_visits().await;
    let spikes =
        spikes::find_recent_spikes(&site.app.site, &site.app.site.postgres.admin).await.unwrap();
    let actual: Vec<_> = spikes.iter().map(|spike| (spike.views, spike.usual)).collect();
    // 630 views in seven days and twelve hours.
    assert_eq!(actual, [(120, 3.5)]);
}
