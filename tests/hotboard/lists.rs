//! The readers' lists, against a model of the catalogue.

use std::cmp::Reverse;

use hotboard::base::domain::Kind;
use hotboard::base::item_no::ItemNo;
use hotboard::base::workers;
use hotboard::catalog::index::Filter;
use hotboard::catalog::lists::{ListQuery, Position};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::import::import_items;
use crate::support::client::send_visit;
use crate::support::editor::Editor;
use crate::support::wait::{Deadline, TIMEOUT};
use crate::support::{TestSite, wait_for_refresh, wait_until, with_timeout};

const WORDS: [&str; 8] = ["래미안", "안양", "Market", "marker", "ΟΔΟΣ", "café", "x", "4단지"];
const SEARCHES: [&str; 9] = ["", "", "안", "미안 MARK", "arke", "οδοσ", "CAFÉ x", "4단", "absent"];
const GROUPS: [&str; 4] = ["", "East", "West", "Rare"];

struct ModelItem {
    title: String,
    group: &'static str,
    published_at: i64,
    is_draft: bool,
}

impl ModelItem {
    fn random(random: &mut Xoshiro256PlusPlus, now: i64) -> Self {
        let title: Vec<_> = WORDS.sample(random, 3).copied().collect();
        Self {
            title: title.join(" "),
            group: GROUPS[if random.random_ratio(1, 400) { 3 } else { random.random_range(0..3) }],
            published_at: now + 600 * random.random_range(-40..8),
            is_draft: random.random_ratio(1, 10),
        }
    }

    fn to_csv_row(&self, id: usize) -> String {
        let at = jiff::Timestamp::from_second(self.published_at).unwrap();
        format!("{id},{},{},{at},{}\n", self.title, self.group, self.is_draft)
    }

    fn matches_search(&self, search: &str) -> bool {
        let text = format!("{} {}", self.title, self.group).to_uppercase();
        search.to_uppercase().split_whitespace().all(|word| text.contains(word))
    }
}

#[tokio::test]
async fn every_page_of_a_list_follows_edits_and_the_clock() {
    let (site, random) = (TestSite::start().await, &mut Xoshiro256PlusPlus::seed_from_u64(12));
    let mut items: Vec<ModelItem> = Vec::new();
    for round in 0..12 {
        // The first round fills several blocks, and later ones change few of them.
        let known = items.len();
        items.extend(
            (0..if round == 0 { 1600 } else { round % 3 })
                .map(|_| ModelItem::random(random, site.now())),
        );
        let mut changed: Vec<_> = (known..items.len()).collect();
        for _ in 0..round.min(2) {
            let id = random.random_range(0..known);
            items[id] = ModelItem::random(random, site.now());
            changed.push(id);
        }
        let rows: String = changed.iter().map(|&id| items[id].to_csv_row(id)).collect();
        import_items(&site, "article", format!("id,title,group,published_at,draft\n{rows}"), &[])
            .await
            .unwrap();
        site.advance_clock(600).await;

        let is_public = |item: &ModelItem| !item.is_draft && item.published_at <= site.now();
        let number = |id: usize| {
            site.app.catalog.index().find_by_id(Kind::ARTICLE, &id.to_string()).unwrap().0
        };
        for (search, group) in
            SEARCHES.iter().flat_map(|search| GROUPS.map(|group| (*search, group)))
        {
            let is_match = |item: &ModelItem| {
                is_public(item) && item.matches_search(search) && ["", item.group].contains(&group)
            };
            let matching = items.iter().enumerate().filter(|(_, item)| is_match(item));
            let mut expected: Vec<_> =
                matching.map(|(id, item)| Reverse((item.published_at, number(id)))).collect();
            expected.sort_unstable();
            let expected: Vec<ItemNo> = expected.iter().map(|&Reverse((_, no))| no).collect();

            let (page, page_length) =
                (random.random_range(1..4), *[24, 700].choose(random).unwrap());
            let query = ListQuery {
                search: search.into(),
                position: Position::Page(page),
                page_length,
                ..ListQuery::newest(
                    Filter::from_kind(Some(Kind::ARTICLE)).with_group(Some(group)).unwrap(),
                )
            };
            let expected_page = expected.chunks(page_length).nth(page - 1).unwrap_or_default();
            // The search index is updated shortly after an edit.
            let is_current = async || {
                site.app.lists.get_page(query.clone(), None).await.unwrap().match_count
                    == expected.len()
            };
            wait_until(&format!("{search:?} is found"), is_current).await;
            let listing = site.app.lists.get_page(query, None).await.unwrap();
            assert_eq!(
                (&listing.items[..], listing.match_count),
                (expected_page, expected.len()),
                "{search:?} in {group:?}"
            );
        }
        let is_used =
            |group: &&str| items.iter().any(|item| is_public(item) && item.group == *group);
        let groups = site.app.lists.get_groups(None).await.unwrap();
        assert!(
            groups
                .iter()
                .map(|group| &**group)
                .eq(["East", "Rare", "West"].into_iter().filter(is_used))
        );
    }
}

#[tokio::test]
async fn a_scan_blocks_no_edit_and_sees_one_snapshot() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let (end_sender, end) = std::sync::mpsc::channel();
    let (start_sender, started) = tokio::sync::oneshot::channel();
    let scan = site.app.catalog.scan(&workers::DASHBOARD, move |all| {
        start_sender.send(()).unwrap();
        end.recv_timeout(TIMEOUT).unwrap();
        all.items().map(|(_, entry)| entry.title().to_owned()).collect::<Vec<_>>()
    });
    let meanwhile = async {
        with_timeout("the start of the scan", started).await.unwrap();
        site.put_item("article/a", json!({ "title": "Edited" })).await;
        wait_for_refresh(&site.app.site).await;
        assert_eq!(send_visit(site.build_visit("a", 1)).await, "counted");
        assert!(site.get_text("/articles").await.contains("Edited"));
        end_sender.send(()).unwrap();
    };
    assert_eq!(tokio::join!(scan, meanwhile).0.unwrap(), ["Title of a"]);
}

#[tokio::test]
async fn a_small_groups_past_board_finds_low_ranked_items() {
    let site = TestSite::start().await;
    let rows: String =
        (0..2500).map(|id| format!("{id},t,{}\n", if id == 0 { "Rare" } else { "" })).collect();
    import_items(&site, "article", format!("id,title,group\n{rows}"), &[]).await.unwrap();
    for first in (0..2500).step_by(500) {
        let visit = |id| json!({ "kind": "article", "id": id, "member": "m" });
        site.send_batch((first..first + 500).map(visit)).await;
    }
    site.advance_clock(86_400).await;
    assert_eq!(site.get_processed_board("day&at=2027-03-10&group=Rare").await, [("0".into(), 1)]);
    assert_eq!(site.get_board("day&at=2027-03-10&group=Unknown").await, []);
}

#[tokio::test]
async fn a_search_normalizes_every_text_field() {
    let site = TestSite::start().await;
    let items = [
        (
            "apartment/spaced",
            json!({ "title": "래미안 4단지", "address": "양천구 목동서로 100", "price": 7_654_321 }),
        ),
        ("apartment/joined", json!({ "title": "래미안4단지" })),
        (
            "article/accent",
            json!({ "title": "Pokémon’s Straße", "author": "Łódź desk", "url": "https://news.example/p" }),
        ),
        (
            "article/plain",
            json!({ "title": "Pokemon's new", "summary": "Story of\nthe night market", "tags": "food" }),
        ),
        ("article/draft", json!({ "title": "t", "summary": "night market", "draft": true })),
    ];
    for (item, fields) in items {
        site.put_item(item, fields).await;
    }
    let (both, two) = (&[2, 1][..], &[4, 3][..]);
    for (search, expected) in [
        ("래미안4단지", both),
        ("래미안 4단지", both),
        ("\u{1105}\u{1162}미안", both),
        ("목동서로100", &[1]),
        ("pokemon's", two),
        ("POKÉMON’S", two),
        ("ｐｏｋｅｍｏｎ", two),
        ("strasse lodz", &[3]),
        ("market FOOD", &[4]),
        ("https://news.example/p?utm_source=x", &[3]),
        ("newstory", &[]),
        ("nightmarket", &[]),
        ("7654321", &[]),
        ("단지양천", &[]),
    ] {
        let query = ListQuery { search: search.into(), ..ListQuery::newest(Filter::default()) };
        let has_expected_items = async || {
            site.app
                .lists
                .get_page(query.clone(), None)
                .await
                .unwrap()
                .items
                .iter()
                .map(|no| no.0)
                .eq(expected.iter().copied())
        };
        wait_until(&format!("{search:?} finds {expected:?}"), has_expected_items).await;
    }
}

#[tokio::test]
async fn paging_shows_each_item_once_while_the_list_changes() {
    let site = TestSite::start().await;
    let rows: String = (0..80).map(|id| format!("{id},t{id},{}\n", id % 40)).collect();
    import_items(&site, "article", format!("id,title,views\n{rows}"), &[]).await.unwrap();
    let editor = Editor::new(&site, "reader").await;
    for (round, start) in
        ["/articles", "/articles?q=t", "/articles?sort=views"].into_iter().enumerate()
    {
        site.add_views(&round.to_string(), 50).await;
        site.process_visits().await;
        let (mut link, mut pages) = (Some(start.to_owned()), Vec::new());
        let deadline = Deadline::new("the last page");
        while let Some(path) = link {
            deadline.check();
            let page = editor.get_page(&path).await;
            link = page.select_attributes("[rel=next]", "href").pop();
            pages.push((
                page.select_texts("h3"),
                page.select_attributes("[rel=prev]", "href").pop(),
            ));
            site.put_item(
                &format!("article/new-{round}-{}", pages.len()),
                json!({ "title": "New" }),
            )
            .await;
            site.add_views(&(3 + pages.len() + 5 * round).to_string(), 100).await;
            site.process_visits().await;
            site.advance_clock(70).await;
        }
        let mut shown: Vec<_> = pages
            .iter()
            .flat_map(|page| &page.0)
            .filter_map(|title| title.strip_prefix('t')?.parse::<u32>().ok())
            .collect();
        shown.sort_unstable();
        assert_eq!(shown, (0..80).collect::<Vec<_>>(), "{start}");
        let mut back = [
            editor.get_page(pages[2].1.as_ref().unwrap()).await.select_texts("h3"),
            pages[1].0.clone(),
        ];
        back.iter_mut().for_each(|titles| titles.sort());
        assert_eq!(back[0], back[1], "{start}");
    }
}
