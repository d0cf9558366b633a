//! Importing views from tables and access logs, and undoing an import.

use std::collections::{BTreeMap, HashSet};
use std::io::Write;

use hotboard::base::clock::DAY;
use hotboard::history::{imports, packed};
use hotboard::import::views::{Screening, ViewsImport, ViewsReport};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::merges::{assert_ok, build_merge, build_unmerge};
use crate::support::client::assert_refused;
use crate::support::editor::Editor;
use crate::support::{BROWSER, TestSite, to_rows};

async fn start_site_with_articles() -> TestSite {
    let site = TestSite::start_in_zone("Asia/Seoul", "2027-03-10T03:00:00Z").await;
    for id in ["1", "2"] {
        site.put_item(
            &format!("article/{id}"),
            json!({ "title": id, "url": format!("https://blog.example/p{id}/"), "aliases": [format!("https://blog.example/?p=7{id}")] }),
        )
        .await;
    }
    site
}

async fn import_views(
    site: &TestSite,
    contents: &[impl AsRef<[u8]>],
) -> Result<ViewsReport, String> {
    let directory = tempfile::tempdir().unwrap();
    let files = contents.iter().enumerate().map(|(no, content)| {
        let path = directory.path().join(no.to_string());
        std::fs::write(&path, content).unwrap();
        (path, no.to_string())
    });
    let screening = Screening {
        trusted_proxies: "private".parse().unwrap(),
        staff_ranges: "198.51.100.0/24".parse().unwrap(),
        ip_limit: 5,
    };
    let import = ViewsImport {
        files: files.collect(),
        kind: None,
        columns: Vec::new(),
        screening,
        is_dry_run: false,
    };
    let report = import.run(&site.app.site, &site.app.catalog, "test", |_| {}).await;
    site.process_visits().await;
    site.assert_audit_agrees().await;
    report.map_err(|error| error.to_string())
}

async fn undo_import(site: &TestSite, report: &ViewsReport) -> Result<(), String> {
    let undone = imports::undo_import(&site.app.site, "test", report.no.unwrap()).await;
    site.process_visits().await;
    site.assert_audit_agrees().await;
    undone.map_err(|error| error.to_string())
}

#[tokio::test]
async fn each_analytics_export_imports_and_undoes() {
    let site = start_site_with_articles().await;
    let tables = [
        (
            false,
            "# Pages\n# Start date: 20200101\nPage path and screen class,Views,Active users\n,14,9,Grand total\n/,7,1\n/p1/,5,1\n/p1/index.html?ref=x,2,1\n",
        ),
        (false, "postid,day,last_viewed,pageviews\n71,2020-01-01 10:00:00,2027-01-01 10:00:00,7\n"),
        (false, "name;visitors;pageviews\nwww.blog.example/p1;7;9\n"),
        (
            true,
            "date,hostname,page,visits,visitors,pageviews\n2027-03-08,blog.example,/p1/,8,7,9\n2027-03-08,test.example,/p1/,1,1,1\n",
        ),
        (true, "ID,postid,pageviews,view_date\n2,1,3,2027-03-08\n3,1,4,2027-03-08\n"),
        (true, "Date,Page path,Views\n08/03/2027,/p1,7\n28/02/2027,/gone,1\n"),
        (true, r#"[{"hour":"2027-03-07T16:00:00+00:00","kind":"article","id":"1","views":7}]"#),
    ];
    for (is_dated, table) in tables {
        packed::pack_finished_days(&site.app.site).await.unwrap();
        let report = import_views(&site, &[table]).await.unwrap();
        assert_eq!(site.get_board("all").await, to_rows([("1", 7)]), "{table}");
        for window in ["week", "month", "day&at=2027-03-08"] {
            assert_eq!(
                site.get_board(window).await,
                if is_dated { to_rows([("1", 7)]) } else { to_rows([]) },
                "{window}: {table}"
            );
        }
        assert_eq!(
            import_views(&site, &[table]).await.unwrap().no,
            None,
            "a second time changes nothing"
        );
        packed::pack_finished_days(&site.app.site).await.unwrap();
        undo_import(&site, &report).await.unwrap();
        assert_eq!(
            [site.get_board("all").await, site.get_board("day&at=2027-03-08").await],
            [[], []]
        );
    }
    assert_eq!(import_views(&site, &[tables[0].1]).await.unwrap().unmatched, to_rows([("/", 7)]));
}

#[tokio::test]
async fn an_invalid_table_is_refused_with_its_cause() {
    let site = start_site_with_articles().await;
    for (table, cause) in [
        ("id,views\n1,many", "many"),
        ("id,day,views\n1,2027-03-11,1", "future"),
        ("id,day,views\n1,01/02/2027,1", "01/02/2027"),
        ("a,b\n1,2", "--column"),
        ("", "no rows"),
    ] {
        let error = import_views(&site, &[table]).await.unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[tokio::test]
async fn a_later_import_replaces_imported_days_but_not_counted_ones() {
    let site = start_site_with_articles().await;
    site.add_views("1", 3).await;
    site.advance_clock(DAY).await;
    let first = import_views(&site, &["id,day,views\n1,2027-03-08,10\n1,2027-03-09,20\n1,2027-03-10,99\n2,2027-03-10,5\n2,2027-03-11,1"]).await.unwrap();
    assert_eq!(first.skipped_days.map(|skipped| skipped.0), Some(1));
    let before = to_rows([("1", 33), ("2", 6)]);
    assert_eq!(
        [site.get_board("week").await, site.get_board("day").await],
        [before.clone(), to_rows([("2", 1)])]
    );

    assert_ok(build_merge(&site, "1", "2")).await;
    assert!(undo_import(&site, &first).await.unwrap_err().contains("merged"));
    let second = import_views(&site, &["id,day,views\n2,2027-03-09,2"]).await.unwrap();
    assert_eq!(site.get_board("week").await, to_rows([("2", 21)]));
    assert_refused(build_unmerge(&site, "1"), 409, "later import").await;
    undo_import(&site, &second).await.unwrap();
    assert_ok(build_unmerge(&site, "1")).await;

    let third = import_views(&site, &["id,day,views\n1,2027-03-09,0"]).await.unwrap();
    assert_eq!(site.get_board("week").await, to_rows([("1", 13), ("2", 6)]));
    assert!(undo_import(&site, &first).await.unwrap_err().contains("later import"));
    undo_import(&site, &third).await.unwrap();
    assert_eq!(site.get_board("week").await, before);
    undo_import(&site, &first).await.unwrap();
    assert_eq!(
        [site.get_board("all").await, site.get_board("day").await],
        [to_rows([("1", 3)]), to_rows([])]
    );
}

fn format_log_line(client_ip: &str, time: &str, request: &str, agent: &str) -> String {
    format!("{client_ip} - - [{time} +0000] \"GET {request} 512 \"-\" \"{agent}\"\n")
}

#[tokio::test]
async fn access_logs_count_a_reader_once_a_day_across_files() {
    let (site, mut random) = (start_site_with_articles().await, StdRng::seed_from_u64(14));
    let (mut logs, mut readers) = (<[String; 3]>::default(), HashSet::new());
    for _ in 0..3000 {
        let (reader, item) = (random.random_range(0..200), random.random_range(1..3));
        let (day, hour) = (random.random_range(1..5), random.random_range(0..24));
        let suffix = ["/", "", "/?utm_source=x", "/index.html"][random.random_range(0..4)];
        let time = format!("{day:02}/Mar/2027:{hour:02}:10:00");
        logs[random.random_range(0..3)] += &format_log_line(
            &format!("203.0.113.{reader}"),
            &time,
            &format!("/p{item}{suffix} HTTP/1.1\" 200"),
            BROWSER,
        );
        readers.insert((day + (hour + 9) / 24, item, reader));
    }
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(logs[0].as_bytes()).unwrap();
    import_views(&site, &[&*gzip.finish().unwrap(), logs[1].as_bytes(), b"", logs[2].as_bytes()])
        .await
        .unwrap();

    let mut expected = BTreeMap::<_, i64>::new();
    readers
        .iter()
        .for_each(|&(day, item, _)| *expected.entry((day, item.to_string())).or_default() += 1);
    for ((day, id), views) in expected {
        assert!(
            site.get_board(&format!("day&at=2027-03-0{day}")).await.contains(&(id, views)),
            "day {day}"
        );
    }
}

#[tokio::test]
async fn access_logs_are_screened() {
    let (site, time, request) =
        (start_site_with_articles().await, "01/Mar/2027:01:00:00", "/p1/ HTTP/2.0\" 304");
    let mut log = vec![
        "cut off in the mid\n".into(),
        format_log_line("203.0.113.1", "32/Mar/2027:01:00:00", request, BROWSER),
        format_log_line("203.0.113.2", time, request, "Googlebot/2.1"),
        format_log_line("198.51.100.3", time, request, BROWSER),
        format_log_line("203.0.113.4", time, "/p1/ HTTP/1.1\" 404", BROWSER),
        format_log_line("203.0.113.4", time, "/style.css HTTP/1.1\" 200", BROWSER),
        format_log_line("203.0.113.4", time, "/about?mail=secret HTTP/1.1\" 200", BROWSER),
        format_log_line("blog.example:443 2001:db8::1", time, request, BROWSER),
        format_log_line("10.0.0.1", time, request, &format!("{BROWSER}\" \"203.0.113.5")),
        format_log_line("10.0.0.1", time, request, &format!("{BROWSER}\" \"203.0.113.6")),
    ];
    log.extend((0..20).map(|no| {
        format_log_line("203.0.113.7", time, "/p2 HTTP/1.1\" 200", &format!("{BROWSER}.{no}"))
    }));
    let report = import_views(&site, &[log.concat()]).await.unwrap();
    assert_eq!(site.get_board("month").await, to_rows([("2", 5), ("1", 3)]));
    assert_eq!(
        (report.log.unreadable, report.log.bots_and_staff, report.unmatched),
        (2, 2, to_rows([("/about", 1)]))
    );
}

#[tokio::test]
async fn the_common_log_format_is_refused() {
    let (site, time) = (start_site_with_articles().await, "01/Mar/2027:01:00:00");
    let common = format!("203.0.113.1 - - [{time} +0000] \"GET /p1/ HTTP/1.1\" 200 512");
    assert!(import_views(&site, &[common]).await.unwrap_err().contains("combined"));
}

#[tokio::test]
async fn log_lines_without_a_client_ip_are_not_limited() {
    let site = start_site_with_articles().await;
    let build_line = |index| {
        format_log_line(
            "10.0.0.1",
            "01/Mar/2027:01:00:00",
            "/p2 HTTP/1.1\" 200",
            &format!("{BROWSER}.{index}"),
        )
    };
    import_views(&site, &[(0..20).map(build_line).collect::<String>()]).await.unwrap();
    assert_eq!(site.get_board("month").await, to_rows([("2", 20)]));
}

#[tokio::test]
async fn the_dashboard_imports_only_the_checked_file() {
    let (site, table) = (start_site_with_articles().await, "page,views\n/p1/,7\n/elsewhere,2");
    let editor = Editor::new(&site, "first").await;
    let checked = editor
        .submit_form(
            &editor.get_page("/editor/import-views").await.get_form("Check").with_file(table),
        )
        .await;
    assert_eq!(checked.select_texts("#step td"), ["/elsewhere", "2"]);
    editor.submit_form(&checked.get_form("Import").with_file("page,views\n/p1/,8")).await;
    assert_eq!(site.get_processed_board("all").await, []);
    let imported = editor.submit_form(&checked.get_form("Import").with_file(table)).await;
    assert_eq!(site.get_processed_board("all").await, to_rows([("1", 7)]));
    editor.submit_form(&imported.get_form("Undo")).await;
    assert_eq!(site.get_processed_board("all").await, []);
}

#[tokio::test]
async fn every_import_is_listed() {
    const IMPORT_COUNT: i64 = 51;
    let site = start_site_with_articles().await;
    let insert = "INSERT INTO view_imports (revision, created_at, name, views)
                  SELECT no, no, 'file', 1 FROM generate_series(1, $1) no";
    sqlx::query(insert).bind(IMPORT_COUNT).execute(&site.app.site.postgres.admin).await.unwrap();
    assert_eq!(imports::list_imports(&site.app.site).await.unwrap().len() as i64, IMPORT_COUNT);
}
