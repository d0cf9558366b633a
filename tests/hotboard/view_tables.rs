//! `src/history/` owns the SQL on the view tables, and lists their counter columns once.

use std::fs;
use std::path::{Path, PathBuf};

use hotboard::history::counters::COUNTERS;
use regex::Regex;

use crate::support::TestSite;

/// The tables, and the SQL views and functions over them.
const RELATIONS: &str = "minute_views|hourly_views|daily_views|total_views|site_views|packed_days|\
    raw_views|net_views|site_net_views|all_views|views_between|item_counts|merged_counts|\
    discounts|discounted_views|corrections|view_imports|imported_views|imported_days|\
    referrals|open_referrals|all_referrals|item_referrals|site_referrals";

/// Both are in layers below `history/`, and only test whether a row of `daily_views` exists.
const EXCEPTIONS: [&str; 2] = [
    // Claims a page and sets its next due time, which depends on recent views, in one statement.
    "discovery/pages/due.sql",
    // A site chooses its time zone while it opens, and may do so freely only before its first visit.
    "storage/site/state.rs",
];

fn list_files(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { list_files(&path) } else { vec![path] }).collect()
}

/// Returns the sorted paths, relative to `src/`, of the files that match `pattern`.
fn find_matching_files(pattern: &str) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let pattern = Regex::new(pattern).unwrap();
    let mut paths: Vec<_> = list_files(&root)
        .iter()
        .filter(|path| fs::read_to_string(path).is_ok_and(|text| pattern.is_match(&text)))
        .map(|path| path.strip_prefix(&root).unwrap().display().to_string())
        .collect();
    paths.sort();
    paths
}

#[test]
fn only_history_queries_the_view_tables() {
    let keywords = "FROM|JOIN|INTO|UPDATE|USING|TABLE|TRUNCATE|ANALYZE|LOCK|COPY";
    let mut paths = find_matching_files(&format!(r"\b({keywords})\s+({RELATIONS})\b"));
    paths.retain(|path| !path.starts_with("history/"));
    assert_eq!(paths, EXCEPTIONS);
}

#[test]
fn counter_columns_are_listed_once() {
    assert_eq!(find_matching_files(r"\bfrom_social\b"), ["history/counters.rs"]);
}

#[tokio::test]
async fn item_counts_gives_each_counter_its_result_code() {
    let site = TestSite::start().await;
    let mut transaction = site.app.site.postgres.admin.begin().await.unwrap();
    for (item, (column, result)) in (1..).zip(COUNTERS) {
        for table in ["hourly_views", "daily_views"] {
            let insert =
                format!("INSERT INTO {table} (item, at, views, {column}) VALUES ({item}, 0, 0, 7)");
            sqlx::query(sqlx::AssertSqlSafe(insert)).execute(&mut *transaction).await.unwrap();
        }
        let query = sqlx::query_as("SELECT result, count FROM item_counts WHERE item = $1");
        let rows: Vec<(i16, i64)> =
            query.bind::<i32>(item).fetch_all(&mut *transaction).await.unwrap();
        assert_eq!(rows, [(result.code(), 7); 2], "{column}");
    }
}
