//! Merging two items with their history, and undoing the merge.

use hotboard::base::clock::{DAY, HOUR};
use hotboard::base::domain::{Kind, Source};
use hotboard::base::item_no::ItemNo;
use hotboard::history::archiver::ShardLock;
use hotboard::history::archiver::sums::VisitSums;
use hotboard::history::moderation::{discounts, duplicate_items};
use hotboard::history::{packed, retention};
use hotboard::storage::codes::VisitResult;
use hotboard::storage::visit_log::format::LogEvent;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use reqwest::{Method, RequestBuilder};
use serde_json::json;

use crate::feed::{FeedServer, build_rss};
use crate::import::import_items;
use crate::support::client::{assert_refused, send_visit};
use crate::support::editor::Editor;
use crate::support::{TestSite, to_rows};

const LATER: &str = "2027-06-01T09:00";
const MERGE_ERROR_SELECTOR: &str = "#merge ~ div .notice-problem";

pub fn build_merge(site: &TestSite, id: &str, into: &str) -> RequestBuilder {
    site.request_with_key(Method::POST, &format!("/api/v1/items/article/{id}/merge"))
        .json(&json!({ "into": into }))
}

pub fn build_unmerge(site: &TestSite, id: &str) -> RequestBuilder {
    site.request_with_key(Method::POST, &format!("/api/v1/items/article/{id}/unmerge"))
}

pub async fn assert_ok(request: RequestBuilder) {
    let response = request.send().await.unwrap();
    assert_eq!(response.status(), 200, "{}", response.text().await.unwrap());
}

async fn get_all_boards(site: &TestSite) -> Vec<Vec<(String, i64)>> {
    duplicate_items::process_pending_merges(&site.app.site).await.unwrap();
    site.process_visits().await;
    site.assert_audit_agrees().await;
    let mut boards = Vec::new();
    for window in [
        "now",
        "hour",
        "day",
        "24h",
        "week",
        "month",
        "all",
        "day&at=2027-03-10",
        "week&at=2027-03-10",
    ] {
        boards.push(site.get_board(window).await);
    }
    boards
}

#[tokio::test]
async fn a_merge_sums_every_board_and_an_unmerge_restores_it() {
    let (site, mut random) = (TestSite::start().await, StdRng::seed_from_u64(14));
    for (id, views) in [("a", 100), ("b", 20), ("c", 0)] {
        site.put_item(&format!("article/{id}"), json!({ "title": id, "views": views, "body": id }))
            .await;
    }
    for delay in [DAY, 9 * DAY, 20 * HOUR, 2 * HOUR, 120, 60] {
        for id in ["a", "b", "c"] {
            site.add_views(id, random.random_range(1..9)).await;
        }
        if delay == 2 * HOUR {
            discounts::create_discount(
                &site.app.site,
                "test",
                Kind::ARTICLE,
                "a",
                &[site.now()],
                "rigged",
            )
            .await
            .unwrap();
        }
        site.process_visits().await;
        site.advance_clock(delay).await;
    }
    site.add_views("a", 3).await;
    retention::prune_expired_rows(&site.app.site).await.unwrap();
    packed::pack_finished_days(&site.app.site).await.unwrap();
    let (before, item) = (get_all_boards(&site).await, site.get_item("article/a").await);

    assert_ok(build_merge(&site, "a", "b")).await;
    assert_ok(build_merge(&site, "b", "c")).await;
    let summed = before.iter().map(|board| to_rows([("c", board.iter().map(|row| row.1).sum())]));
    assert_eq!(get_all_boards(&site).await, summed.collect::<Vec<_>>());
    let total = site.get_total("c").await;
    site.put_item("article/c", json!({ "title": "c", "views": 0 })).await;
    assert_eq!(site.get_total("c").await, total, "the starting totals that it gained stay");
    assert_eq!(site.get("/articles/a").await.headers()["location"], "/articles/c");
    let again = site
        .request_with_key(Method::PUT, "/api/v1/items/article/a")
        .json(&json!({ "title": "a" }));
    assert_refused(again, 409, "merged into \"c\"").await;
    assert_refused(build_unmerge(&site, "a"), 409, "later merge").await;

    assert_ok(build_unmerge(&site, "b")).await;
    assert_ok(build_unmerge(&site, "a")).await;
    assert_eq!((get_all_boards(&site).await, site.get_item("article/a").await), (before, item));
    assert_eq!(site.get_item("article/c").await["aliases"], json!([]));
    assert_refused(build_unmerge(&site, "a"), 404, "not a merged item").await;
}

#[tokio::test]
async fn an_item_cannot_be_merged_into_itself() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    assert_refused(build_merge(&site, "a", "a"), 400, "itself").await;
}

#[tokio::test]
async fn views_during_a_merge_are_not_lost() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b"]).await;
    let visits = async {
        for reader in 0..150 {
            assert_eq!(send_visit(site.build_visit("a", reader)).await, "counted");
        }
    };
    let merges = async {
        for _ in 0..3 {
            assert_ok(build_merge(&site, "a", "b")).await;
            assert_ok(build_unmerge(&site, "a")).await;
        }
        assert_ok(build_merge(&site, "a", "b")).await;
    };
    tokio::join!(visits, merges);
    site.process_visits().await;
    assert_eq!(get_all_boards(&site).await[0], to_rows([("b", 150)]));

    // Simulates the archiver saving views from an instance that has not seen the merge.
    let late = LogEvent {
        item: ItemNo(1),
        minute: site.now(),
        result: VisitResult::View(Source::Direct),
        count: 5,
    };
    let (mut sums, mut lock) =
        (VisitSums::default(), ShardLock::acquire(&site.app.site, 0).await.unwrap());
    sums.add(late);
    sums.write(&mut lock.transaction, &site.app.site.calendar).await.unwrap();
    lock.transaction.commit().await.unwrap();
    site.process_visits().await;
    assert_eq!(get_all_boards(&site).await[0], to_rows([("b", 155)]));
}

#[tokio::test]
async fn a_later_discount_blocks_an_unmerge() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b"]).await;
    site.add_views("a", 5).await;
    assert_ok(build_merge(&site, "a", "b")).await;
    discounts::create_discount(&site.app.site, "test", Kind::ARTICLE, "b", &[site.now()], "rigged")
        .await
        .unwrap();
    assert_refused(build_unmerge(&site, "a"), 409, "discount").await;
}

#[tokio::test]
async fn duplicates_that_both_have_views_wait_for_an_editor() {
    let (site, feed_server) = (TestSite::start().await, FeedServer::start().await);
    site.put_articles(&["quiet", "read"]).await;
    feed_server
        .publish_and_poll(&site, build_rss(["quiet", "read"].map(|id| (id, "<title>t</title>"))))
        .await
        .unwrap();
    for (id, views) in [("read", 1), ("news.example/read", 2), ("news.example/quiet", 4)] {
        site.add_views(&format!("article/{id}"), views).await;
    }
    for id in ["quiet", "read"] {
        site.put_item(
            &format!("article/{id}"),
            json!({ "title": id, "url": format!("https://news.example/{id}") }),
        )
        .await;
    }
    let unmerged_board = to_rows([("quiet", 4), ("news.example/read", 2), ("read", 1)]);
    assert_eq!(get_all_boards(&site).await[0], unmerged_board);

    let editor = Editor::new(&site, "first").await;
    let links =
        editor.get_page("/editor/connect").await.select_attributes("a[href$='#merge']", "href");
    let merged = editor.submit_form(&editor.get_page(&links[0]).await.get_form("Merge them")).await;
    assert_eq!(get_all_boards(&site).await[0], to_rows([("quiet", 4), ("read", 3)]));
    let undone = editor.submit_form(&merged.get_form("Undo the merge")).await;
    assert_eq!(get_all_boards(&site).await[0], unmerged_board);
    assert!(!undone.html.contains("Merge them"));
}

fn get_report_url(id: &str) -> String {
    format!("/editor/item?kind=article&id={id}")
}

#[tokio::test]
async fn a_merge_never_unpublishes() {
    let site = TestSite::start().await;
    site.put_articles(&["public"]).await;
    site.put_item("article/scheduled", json!({ "title": "t", "published_at": LATER })).await;
    site.put_item("article/draft", json!({ "title": "t", "draft": true })).await;
    for (id, into) in [("public", "draft"), ("public", "scheduled"), ("scheduled", "draft")] {
        assert_refused(build_merge(&site, id, into), 409, "is not published").await;
    }
    assert_ok(build_merge(&site, "draft", "scheduled")).await;
    assert_ok(build_merge(&site, "scheduled", "public")).await;
    assert_eq!(site.get("/articles/public").await.status(), 200);
}

#[tokio::test]
async fn a_scheduled_duplicate_waits_for_an_editor() {
    let (site, feed_server) = (TestSite::start().await, FeedServer::start().await);
    site.put_articles(&["own"]).await;
    feed_server.publish_and_poll(&site, build_rss([("story", "<title>t</title>")])).await.unwrap();
    let url = "https://news.example/story";
    site.put_item("article/own", json!({ "title": "t", "url": url, "published_at": LATER })).await;
    duplicate_items::process_pending_merges(&site.app.site).await.unwrap();
    assert_eq!(duplicate_items::list_open_pairs(&site.app.site, None).await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_stale_undo_leaves_a_later_merge_alone() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b", "c"]).await;
    let editor = Editor::new(&site, "first").await;
    assert_ok(build_merge(&site, "a", "b")).await;
    let stale_undo = editor.get_page(&get_report_url("b")).await.get_form("Undo the merge");
    for target in ["c", "b"] {
        assert_ok(build_unmerge(&site, "a")).await;
        assert_ok(build_merge(&site, "a", target)).await;
        assert_eq!(editor.submit_form(&stale_undo).await.status, 409, "{target}");
        assert_eq!(site.get_item(&format!("article/{target}")).await["aliases"], json!(["a"]));
    }
}

#[tokio::test]
async fn a_refused_merge_form_keeps_its_text() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b"]).await;
    site.put_item("article/draft", json!({ "title": "t", "draft": true })).await;
    let editor = Editor::new(&site, "first").await;
    let mut page = editor.get_page(&get_report_url("a")).await;
    for (text, status) in [("<unknown>", 400), ("a", 400), ("draft", 409)] {
        page = editor.submit_form(&page.get_form("Merge into it").with("into", text)).await;
        assert_eq!(
            (page.status, page.select_attributes("[name=into]", "value")),
            (status, vec![text.into()])
        );
        assert_eq!(page.select_texts(MERGE_ERROR_SELECTOR).len(), 1);
    }
    assert_eq!(
        editor.submit_form(&page.get_form("Merge into it").with("into", "b")).await.status,
        303
    );
}

#[tokio::test]
async fn the_merge_form_accepts_urls_of_this_site() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "%ED%95%9C%2F1"]).await;
    let editor = Editor::new(&site, "first").await;
    let merge_into = async |text: &str| {
        let form = editor.get_page(&get_report_url("a")).await.get_form("Merge into it");
        editor.submit_form(&form.with("into", text)).await
    };
    for path in [
        "/articles/%ED%95%9C%2F1",
        "/articles/한/1/?utm_source=x#top",
        "/editor/item?kind=article&id=%ED%95%9C%2F1",
    ] {
        for text in [format!(" {}{path} ", site.base_url), path.into()] {
            assert_eq!(merge_into(&text).await.status, 303, "{text}");
            assert_ok(build_unmerge(&site, "a")).await;
        }
    }
    for text in ["https://other.example/articles/한/1", "/popups/한/1", "absent"] {
        let page = merge_into(text).await;
        assert!(
            page.status == 400 && page.select_texts(MERGE_ERROR_SELECTOR)[0].contains(text),
            "{text}"
        );
    }
}

#[tokio::test]
async fn saving_a_merged_item_names_its_target() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b"]).await;
    let editor = Editor::new(&site, "first").await;
    let form = editor.get_page("/editor/edit?kind=article&id=a").await.get_form("Save");
    assert_ok(build_merge(&site, "a", "b")).await;

    let page = editor.submit_form(&form.with("body", "Unsaved")).await;
    assert_eq!((page.status, page.select_texts("#body")), (409, vec!["Unsaved".into()]));
    let cause = &page.select_texts("main [role=alert]")[0];
    assert!(cause.contains("merged into") && cause.contains("Title of b"), "{cause}");

    assert_ok(build_unmerge(&site, "a")).await;
    assert_eq!(editor.submit_form(&page.get_form("Save")).await.status, 303);
    assert_eq!(site.get_item("article/a").await["body"], "Unsaved");
}

#[tokio::test]
async fn a_request_for_a_merged_id_names_its_target() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b"]).await;
    let editor = Editor::new(&site, "first").await;
    let report = editor.get_page(&get_report_url("a")).await;
    assert_ok(build_merge(&site, "a", "b")).await;

    let cause = "merged into \"b\"";
    for form in
        [report.get_form("Hide").with("reason", "Legal"), report.get_form("Delete for good")]
    {
        assert!(editor.submit_form(&form).await.select_texts("#cause")[0].contains(cause));
    }
    for method in [Method::GET, Method::DELETE] {
        assert_refused(site.request_with_key(method, "/api/v1/items/article/a"), 404, cause).await;
    }
}

#[tokio::test]
async fn deleting_a_target_names_every_merged_item() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b", "c"]).await;
    assert_ok(build_merge(&site, "a", "b")).await;
    assert_ok(build_merge(&site, "b", "c")).await;
    let editor = Editor::new(&site, "first").await;
    let report = editor.get_page(&get_report_url("c")).await;
    assert_eq!(report.select_texts("details li"), ["Title of b (b)", "Title of a (a)"]);

    editor.submit_form(&report.get_form("Delete for good")).await;
    let log_entry = &editor.get_page("/editor/changes").await.select_texts("tbody tr")[0];
    assert!(log_entry.contains("Title of a") && log_entry.contains("Title of b"), "{log_entry}");
}

#[tokio::test]
async fn every_merge_can_be_undone_from_the_report() {
    const MERGE_COUNT: usize = 101;
    let site = TestSite::start().await;
    let rows: String = (0..=MERGE_COUNT).map(|id| format!("{id},t\n")).collect();
    import_items(&site, "article", format!("id,title\n{rows}"), &[]).await.unwrap();
    for id in 1..=MERGE_COUNT {
        assert_ok(build_merge(&site, &id.to_string(), "0")).await;
    }
    let report = Editor::new(&site, "first").await.get_page(&get_report_url("0")).await;
    assert_eq!(report.select_attributes("[name=merged]", "value").len(), MERGE_COUNT);
}
