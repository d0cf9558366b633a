//! Heartbeats, and the counts of current readers.

use std::collections::{BTreeMap, BTreeSet};

use hotboard::base::item_no::ItemNo;
use hotboard::presence::table::{HEARTBEAT_TIMEOUT, Heartbeat, ReaderLimits, ReaderTable};
use proptest::prelude::*;
use reqwest::{Method, RequestBuilder};
use serde_json::json;

use crate::support::client::assert_refused;
use crate::support::editor::Editor;
use crate::support::{BROWSER, TestSite, to_rows, wait_until};

pub async fn send_heartbeat(heartbeat: RequestBuilder) {
    assert_eq!(heartbeat.send().await.unwrap().status(), 204);
}

#[tokio::test]
async fn readers_come_and_go_through_any_instance() {
    let first = TestSite::start().await;
    first.put_articles(&["a", "b"]).await;
    first.put_item("article/a", json!({ "title": "t", "group": "north" })).await;
    let second = first.start_another(|_| {}).await;
    for (site, id, reader) in
        [(&first, "a", 1), (&second, "a", 2), (&first, "b", 3), (&second, "a", 1)]
    {
        send_heartbeat(site.build_heartbeat(id, reader, 0, true)).await;
    }
    let late = first.start_another(|_| {}).await;
    for site in [&first, &second, &late] {
        site.wait_for_readers([("a", 2), ("b", 1)]).await;
    }
    assert_eq!(first.get_board("reading&group=north").await, to_rows([("a", 2)]));
    assert_eq!(first.get_facet_board("group", "reading").await, to_rows([("north", 2)]));

    send_heartbeat(second.build_heartbeat("a", 1, 1, false)).await;
    first.wait_for_readers([("b", 1), ("a", 1)]).await;
    first.advance_clock(30).await;
    send_heartbeat(first.build_heartbeat("a", 2, 1, true)).await;
    first.advance_clock(29).await;
    second.wait_for_readers([("a", 1)]).await;

    first.put_item("article/a", json!({ "title": "t", "hidden": true })).await;
    second.wait_for_readers([]).await;
    assert_eq!(first.get_processed_board("all").await, [], "a heartbeat is no view");
}

#[tokio::test]
async fn bots_and_staff_are_not_readers_and_one_ip_is_limited() {
    let site = TestSite::start().await;
    let ids = ["a", "b", "c", "d", "e", "f", "g"];
    site.put_articles(&ids).await;
    let editor = Editor::new(&site, "editor").await;
    crate::support::wait_for_refresh(&site.app.site).await;
    let heartbeat = |id: &str, reader: u32, agent: &str| {
        let form = format!("kind=article&id={id}&token={reader:032}&tab=1&number=0&here=true");
        let request = site.request(Method::POST, "/api/heartbeat").body(form);
        request.header("user-agent", agent).header("x-forwarded-for", "198.51.100.1")
    };
    send_heartbeat(heartbeat("g", 1, "ExampleBot/1.0")).await;
    send_heartbeat(editor.add_session(heartbeat("g", 2, BROWSER))).await;
    assert_refused(
        heartbeat("g", 3, BROWSER).header("origin", "https://other.example"),
        403,
        "origin",
    )
    .await;
    assert_refused(site.request(Method::POST, "/api/heartbeat").body("kind=article"), 400, "id")
        .await;
    for id in &ids[..6] {
        for reader in 0..30 {
            send_heartbeat(heartbeat(id, reader, BROWSER)).await;
        }
    }
    send_heartbeat(site.build_heartbeat("a", 99, 0, true)).await;
    site.wait_for_readers([("a", 11), ("e", 10), ("d", 10), ("c", 10), ("b", 10)]).await;
}

#[tokio::test]
async fn pages_and_the_stream_show_the_reader_count() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b"]).await;
    let mut stream = site.get("/api/v1/readers/stream?kind=article&id=a").await;
    assert_eq!(stream.chunk().await.unwrap().unwrap(), "data: {\"readers\":0}\n\n");
    send_heartbeat(site.build_heartbeat("a", 1, 0, true)).await;
    assert_eq!(stream.chunk().await.unwrap().unwrap(), "data: {\"readers\":1}\n\n");

    send_heartbeat(site.build_heartbeat("b", 2, 0, true)).await;
    site.wait_for_readers([("b", 1), ("a", 1)]).await;
    assert!(site.get_text("/articles/a").await.contains(">1 reading now<"));
    let korean = site.request(Method::GET, "/articles/a").header("accept-language", "ko");
    assert!(korean.send().await.unwrap().text().await.unwrap().contains(">1명이 보는 중<"));
    assert!(site.get_text("/popular?wall=1").await.contains(">2 on the site now<"));
}

#[tokio::test]
async fn peaks_and_reading_time_are_saved_once_across_instances() {
    let first = TestSite::start_in_zone("UTC", "2027-03-10T12:59:30Z").await;
    first.put_articles(&["a", "b"]).await;
    first.add_views("a", 1).await;
    let second = first.start_another(|_| {}).await;
    // The first reader stays for 20 and 10 seconds around a short break. The second stays for 20.
    let steps = [
        (0, 1, true, 1),
        (10, 2, true, 2),
        (10, 1, false, 1),
        (10, 2, false, 0),
        (5, 1, true, 1),
        (10, 1, false, 0),
    ];
    for (number, (seconds, reader, is_here, readers)) in (0..).zip(steps) {
        first.advance_clock(seconds).await;
        send_heartbeat(
            [&first, &second][number as usize % 2].build_heartbeat("a", reader, number, is_here),
        )
        .await;
        for site in [&first, &second] {
            wait_until("the heartbeat is applied", async || {
                site.app.presence.readers().total == readers
            })
            .await;
        }
    }
    let editor = Editor::new(&first, "editor").await;
    let csv = async |path: &str| {
        first.app.presence.save_stats().await.unwrap();
        second.app.presence.save_stats().await.unwrap();
        editor.get_text(path).await.lines().skip(1).map(String::from).collect::<Vec<_>>()
    };
    first.process_visits().await;
    assert_eq!(csv("/editor/item?kind=article&id=a&csv=readings").await, ["2027-03-10,2,25"]);
    let by_hour = csv("/editor/item?kind=article&id=a&from=2027-03-10&csv=readings").await;
    assert_eq!(by_hour, ["2027-03-10 13:00,1,–", "2027-03-10 12:00,2,25"]);
    assert_eq!(csv("/editor/reports?csv=readings").await, ["Title of a,2,25"]);
    assert_eq!(
        editor.get_page("/editor/reports").await.select_texts(".figures strong")[4..],
        ["2", "0:25"]
    );
}

#[tokio::test]
async fn a_reader_is_one_across_midnight() {
    let site = TestSite::start_in_zone("Asia/Seoul", "2027-03-10T23:59:50+09:00").await;
    site.put_articles(&["a", "b"]).await;
    send_heartbeat(site.build_heartbeat("a", 1, 0, true)).await;
    site.wait_for_readers([("a", 1)]).await;
    site.advance_clock(25).await;
    send_heartbeat(site.build_heartbeat("a", 1, 1, true)).await;
    send_heartbeat(site.build_heartbeat("b", 2, 0, true)).await;
    site.wait_for_readers([("b", 1), ("a", 1)]).await;
}

#[tokio::test]
async fn heartbeats_are_not_written_to_disk() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    site.add_views("a", 2).await;
    send_heartbeat(site.build_heartbeat("a", 1, 0, true)).await;
    site.wait_for_readers([("a", 1)]).await;
    let is_on_disk =
        |text: &[u8]| crate::commands::any_file_contains(&site.config.storage.data_dir, text);
    site.add_views("a", 1).await;
    assert!(is_on_disk(b"}:log") && !is_on_disk(b"}:heartbeats"));
}

#[tokio::test]
async fn losing_the_heartbeat_stream_loses_no_reader_or_view() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    site.add_views("a", 3).await;
    send_heartbeat(site.build_heartbeat("a", 1, 0, true)).await;
    site.wait_for_readers([("a", 1)]).await;
    let stream = site.app.site.shards[0].keys.heartbeats();
    assert_eq!(site.query_redis::<u32>(&["DEL", &stream]).await, 1);
    send_heartbeat(site.build_heartbeat("a", 2, 0, true)).await;
    site.wait_for_readers([("a", 2)]).await;
    assert_eq!(site.get_processed_board("day").await, to_rows([("a", 3)]));
}

proptest! {
    #![proptest_config(crate::support::create_seeded_config())]

    /// Heartbeats arrive out of order and repeated, all within the reader's retention period.
    #[test]
    fn a_reader_is_present_while_any_tab_is(
        heartbeats in prop::collection::vec((0..6_u64, 0..3_u32, 0..8_u32, 0..25_i64), 0..60),
        later in 0..2 * HEARTBEAT_TIMEOUT,
    ) {
        let (mut table, mut latest) = (ReaderTable::new(ReaderLimits { per_item: 9, per_site: 9 }), BTreeMap::new());
        let mut heartbeats = heartbeats;
        heartbeats.sort_by_key(|heartbeat| heartbeat.3);
        for (reader, tab, number, at) in heartbeats {
            let (item, is_here) = (ItemNo(reader as i32 % 2), number % 3 < 2);
            table.apply_heartbeat(Heartbeat { item, reader_id: reader, ip_hash: 0, tab_id: tab, sequence: number, is_active: is_here }, at);
            table.expire_readers(at);
            let known = latest.entry((reader, tab)).or_insert((number, is_here, at));
            if number > known.0 {
                *known = (number, is_here, at);
            }
        }
        table.expire_readers(25 + later);

        let here = latest.iter().filter(|(_, state)| state.1 && 25 + later < state.2 + HEARTBEAT_TIMEOUT);
        let readers: BTreeSet<_> = here.map(|((reader, _), _)| reader).collect();
        for item in 0..2 {
            let expected = readers.iter().filter(|&&&reader| reader % 2 == item).count() as u32;
            prop_assert_eq!(table.by_item().get(&ItemNo(item as i32)).copied().unwrap_or(0), expected);
        }
    }
}
