//! Next and Previous on a list that changes between requests.

use hotboard::base::clock::{DAY, HOUR, MINUTE};
use hotboard::history::retention;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::import::import_items;
use crate::support::editor::Page;
use crate::support::wait::Deadline;
use crate::support::{Client, TestSite, wait_for_refresh};

const ITEM_COUNT: usize = 100;
const MOST_VIEWED: &str = "/articles?sort=views";

struct ListPage {
    /// Sorted, since a page orders its own items by their live totals.
    titles: Vec<String>,
    pager_text: String,
    previous: Option<String>,
    next: Option<String>,
}

async fn get_list_page(client: &Client, path: &str) -> ListPage {
    let page = Page { status: 200, html: client.get_text(path).await };
    let mut titles = page.select_texts("h3");
    titles.sort();
    ListPage {
        titles,
        pager_text: page.select_texts("nav[aria-label=Pages] span").concat(),
        previous: page.select_attributes("[rel=prev]", "href").pop(),
        next: page.select_attributes("[rel=next]", "href").pop(),
    }
}

/// The article with the id `n` has the title `tn`, and a starting total of `n / 2`.
async fn start_site_with_articles() -> TestSite {
    let site = TestSite::start().await;
    let rows: String = (0..ITEM_COUNT).map(|id| format!("{id},t{id},{}\n", id / 2)).collect();
    import_items(&site, "article", format!("id,title,views\n{rows}"), &[]).await.unwrap();
    site.process_visits().await;
    site
}

async fn add_backdated_views(site: &TestSite, id: usize, count: usize, age_seconds: i64) {
    let at = jiff::Timestamp::from_second(site.now() - age_seconds).unwrap();
    let visit =
        |_| json!({ "kind": "article", "id": id, "member": rand::random::<u64>(), "at": at });
    assert_eq!(site.send_batch((0..count).map(visit)).await, vec!["counted"; count]);
    site.process_visits().await;
    site.advance_clock(2 * MINUTE).await;
}

#[tokio::test]
async fn previous_returns_to_the_same_first_page() {
    let site = start_site_with_articles().await;
    for (round, path) in ["/articles", MOST_VIEWED].into_iter().enumerate() {
        let first = get_list_page(&site, path).await;
        let second = get_list_page(&site, &first.next.unwrap()).await;
        site.put_item(&format!("article/new-{round}"), json!({ "title": "New" })).await;
        add_backdated_views(&site, round, 200, 0).await;
        let again = get_list_page(&site, &second.previous.unwrap()).await;
        assert_eq!(again.titles, first.titles, "{path}");
        assert!(again.pager_text.starts_with("1 /"), "{path}: {}", again.pager_text);
        assert_eq!(get_list_page(&site, &again.next.unwrap()).await.titles, second.titles);
    }
}

#[tokio::test]
async fn previous_repeats_no_item_after_a_deletion() {
    let site = start_site_with_articles().await;
    for (path, deleted_id) in [("/articles", 99), (MOST_VIEWED, 98)] {
        let mut first = get_list_page(&site, path).await;
        let second = get_list_page(&site, &first.next.unwrap()).await;
        site.delete_item(&format!("article/{deleted_id}")).await;
        wait_for_refresh(&site.app.site).await;
        first.titles.retain(|title| *title != format!("t{deleted_id}"));
        assert_eq!(get_list_page(&site, &second.previous.unwrap()).await.titles, first.titles);
    }
}

#[tokio::test]
async fn page_numbers_are_consecutive_while_items_are_published() {
    let site = start_site_with_articles().await;
    let (mut link, mut pager_texts) = (Some("/articles".to_owned()), Vec::new());
    let deadline = Deadline::new("the last page");
    while let Some(path) = link {
        deadline.check();
        let page = get_list_page(&site, &path).await;
        link = page.next;
        pager_texts.push(page.pager_text);
        site.put_item(&format!("article/new-{}", pager_texts.len()), json!({ "title": "New" }))
            .await;
        wait_for_refresh(&site.app.site).await;
    }
    assert_eq!(pager_texts, ["1 / 5", "2 / 5", "3 / 5", "4 / 5", "5 / 5"]);
}

#[tokio::test]
async fn most_viewed_shows_each_item_once_while_past_totals_change() {
    let site = start_site_with_articles().await;
    let other = site.start_another(|_| {}).await;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(24);
    let mut expected: Vec<_> = (0..ITEM_COUNT).map(|id| format!("t{id}")).collect();
    expected.sort();
    for round in 0..3 {
        let (mut link, mut pages) = (Some(MOST_VIEWED.to_owned()), Vec::new());
        let deadline = Deadline::new("the last page");
        while let Some(path) = link {
            deadline.check();
            let page = get_list_page([&site, &other][pages.len() % 2], &path).await;
            link = page.next.clone();
            pages.push(page);
            let [viewed_id, edited_id] = [(); 2].map(|()| random.random_range(0..ITEM_COUNT));
            let fields =
                json!({ "title": format!("t{edited_id}"), "views": random.random_range(0..80) });
            site.put_item(&format!("article/{edited_id}"), fields).await;
            add_backdated_views(&site, viewed_id, 60, random.random_range(HOUR..30 * HOUR)).await;
            wait_for_refresh(&other.app.site).await;
        }
        let mut titles: Vec<_> = pages.iter().flat_map(|page| page.titles.clone()).collect();
        titles.sort();
        assert_eq!(titles, expected, "round {round}");

        let mut link = pages.pop().unwrap().previous;
        for expected_page in pages.iter().rev() {
            let page = get_list_page(&other, &link.unwrap()).await;
            assert_eq!(page.titles, expected_page.titles, "round {round}");
            link = page.previous;
        }
        assert_eq!(link, None);
    }
}

#[tokio::test]
async fn a_hidden_item_leaves_the_frozen_first_page() {
    let site = start_site_with_articles().await;
    let mut first = get_list_page(&site, MOST_VIEWED).await;
    let second = get_list_page(&site, &first.next.unwrap()).await;
    site.put_item("article/99", json!({ "title": "t99", "hidden": true })).await;
    wait_for_refresh(&site.app.site).await;
    first.titles.retain(|title| title != "t99");
    assert_eq!(get_list_page(&site, &second.previous.unwrap()).await.titles, first.titles);
}

#[tokio::test]
async fn paging_does_not_wait_for_past_boards() {
    let site = start_site_with_articles().await;
    let first = get_list_page(&site, MOST_VIEWED).await;
    let _past_board_permit = site.app.boards.historical.acquire_permit().await.unwrap();
    assert_eq!(get_list_page(&site, &first.next.unwrap()).await.titles.len(), 24);
}

#[tokio::test]
async fn an_item_hidden_after_the_first_page_is_not_repeated() {
    let site = start_site_with_articles().await;
    let mut link = get_list_page(&site, MOST_VIEWED).await.next;
    site.put_item("article/99", json!({ "title": "t99", "hidden": true })).await;
    wait_for_refresh(&site.app.site).await;
    let mut later_titles = Vec::new();
    let deadline = Deadline::new("the last page");
    while let Some(path) = link {
        deadline.check();
        let page = get_list_page(&site, &path).await;
        link = page.next;
        later_titles.extend(page.titles);
    }
    assert_eq!(later_titles.len(), ITEM_COUNT - 24);
    assert!(!later_titles.contains(&"t99".to_owned()));
}

#[tokio::test]
async fn a_link_into_a_pruned_snapshot_keeps_its_rank() {
    let site = start_site_with_articles().await;
    let second_link = get_list_page(&site, MOST_VIEWED).await.next.unwrap();
    let third_link = get_list_page(&site, &second_link).await.next.unwrap();
    let expected = get_list_page(&site, &third_link).await.titles;
    site.advance_clock(2 * DAY).await;
    retention::prune_expired_rows(&site.app.site).await.unwrap();
    let count = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM ranking_snapshots");
    assert_eq!(count.fetch_one(&site.app.site.postgres.admin).await.unwrap(), 0);
    // This instance has not cached the snapshot.
    let other = site.start_another(|_| {}).await;
    assert_eq!(get_list_page(&other, &third_link).await.titles, expected);
}
