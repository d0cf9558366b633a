//! Which events are raised, and how often.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use hotboard::alerts::webhooks::{self, Subscription, Webhook};
use hotboard::alerts::{AlertEvent, outbox};
use hotboard::base::clock::{DAY, HOUR, MINUTE};
use hotboard::base::domain::Kind;
use hotboard::catalog::index::Filter;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use tokio::task::block_in_place;

use crate::referrals::add_referred_views;
use crate::support::editor::Editor;
use crate::support::process::{Installation, Server};
use crate::support::receiver::{NO_RESPONSE, Receiver};
use crate::support::servers::{Postgres, Redis};
use crate::support::{TestSite, parse_time, to_rows, wait_until};

/// The kills come at random points of detection and delivery, within this time after the visits.
const MAX_KILL_DELAY: Duration = Duration::from_millis(2500);

pub async fn add_webhook(site: &TestSite, url: &str, event: AlertEvent, filter: Filter) -> Webhook {
    webhooks::add_webhook(
        &site.app.site,
        "test",
        url,
        Subscription { events: vec![event], filter, hour: 9 },
    )
    .await
    .unwrap()
}

/// The item IDs and views in a webhook request's `body`.
fn get_item_views(body: &Value) -> Vec<(String, i64)> {
    let items = body["data"]["items"].as_array().unwrap().iter();
    items
        .map(|item| (item["id"].as_str().unwrap().into(), item["views"].as_i64().unwrap()))
        .collect()
}

/// Makes a marker item rise and waits for its alert, which proves that the boards were checked.
async fn wait_for_board_check(site: &TestSite) {
    let (id, receiver) = (format!("marker-{}", rand::random::<u32>()), Receiver::start(&[]).await);
    site.put_item(&format!("popup/{id}"), json!({ "title": "Marker", "group": id })).await;
    let filter = Filter::default().with_group(Some(&id)).unwrap();
    add_webhook(site, &receiver.origin, AlertEvent::Rising, filter).await;
    site.add_views(&format!("popup/{id}"), 10).await;
    receiver.wait_for_request(1).await;
}

pub async fn count_raised_alerts(site: &TestSite, webhook: &Webhook) -> usize {
    // The first wait may end in the middle of a check.
    wait_for_board_check(site).await;
    wait_for_board_check(site).await;
    outbox::list_recent(&site.app.site, &[webhook.no], 100).await.unwrap().len()
}

fn build_article_filter() -> Filter {
    Filter::from_kind(Some(Kind::ARTICLE))
}

#[tokio::test]
async fn a_rising_alert_is_signed_and_repeats_only_after_growth_or_a_day() {
    let (site, receiver) = (TestSite::start().await, Receiver::start(&[]).await);
    let _second = site.start_another(|_| {}).await;
    site.put_articles(&["a", "old"]).await;
    site.put_item("article/hidden", json!({ "title": "t", "hidden": true })).await;
    site.add_views("old", 10).await;
    let is_listed = async || {
        outbox::list_recent(&site.app.site, &[outbox::DASHBOARD_SUBSCRIBER], 9).await.unwrap().len()
            == 1
    };
    wait_until("the dashboard lists one alert", is_listed).await;
    let webhook =
        add_webhook(&site, &receiver.origin, AlertEvent::Rising, build_article_filter()).await;

    site.add_views("hidden", 30).await;
    add_referred_views(
        &site,
        "a",
        [["https://t.co/x"; 8], ["one.example", "", "", "", "", "", "", ""]].concat(),
    )
    .await;
    let request = receiver.wait_for_request(1).await;
    let body = request.json();
    assert_eq!(
        (get_item_views(&body), &body["type"], &body["data"]["referrer"]),
        (to_rows([("a", 16)]), &json!("rising"), &json!("t.co"))
    );
    assert_eq!(body["id"], request.id());
    let verifier = standardwebhooks::Webhook::new(&webhook.secret).unwrap();
    verifier.verify_with_timestamp(request.body.as_bytes(), &request.headers, site.now()).unwrap();

    site.advance_clock(2 * HOUR).await;
    site.add_views("a", 100).await;
    assert_eq!(count_raised_alerts(&site, &webhook).await, 1);
    site.add_views("a", 380).await;
    assert_eq!(
        get_item_views(&receiver.wait_for_request(2).await.json()),
        to_rows([("a", 480)]),
        "thirty times as many"
    );
    site.advance_clock(DAY + HOUR).await;
    site.add_views("a", 200).await;
    assert_eq!(get_item_views(&receiver.wait_for_request(3).await.json()), to_rows([("a", 200)]));
}

#[tokio::test]
async fn a_leader_is_announced_after_five_minutes() {
    let (site, receiver) = (TestSite::start().await, Receiver::start(&[]).await);
    site.put_articles(&["a", "b"]).await;
    let webhook =
        add_webhook(&site, &receiver.origin, AlertEvent::Leader, build_article_filter()).await;
    for (id, views) in [("a", 20), ("b", 30)] {
        site.add_views(id, views).await;
        assert_eq!(count_raised_alerts(&site, &webhook).await, 0);
        site.advance_clock(4 * MINUTE).await;
    }
    assert_eq!(count_raised_alerts(&site, &webhook).await, 0);
    site.advance_clock(MINUTE).await;
    assert_eq!(get_item_views(&receiver.wait_for_request(1).await.json()), to_rows([("b", 30)]));
    site.advance_clock(20 * MINUTE).await;
    assert_eq!(count_raised_alerts(&site, &webhook).await, 1);
}

#[tokio::test]
async fn a_spike_is_announced_unless_its_item_is_hidden() {
    let (site, receiver) = (TestSite::start().await, Receiver::start(&[]).await);
    site.put_articles(&["a", "b", "c", "d", "e", "f", "g"]).await;
    site.put_item("article/hidden", json!({ "title": "t", "hidden": true })).await;
    let webhook =
        add_webhook(&site, &receiver.origin, AlertEvent::Spike, build_article_filter()).await;
    for (id, views) in
        [("b", 1), ("c", 1), ("d", 1), ("e", 1), ("f", 1), ("g", 1), ("hidden", 90), ("a", 60)]
    {
        site.add_views(id, views).await;
    }
    let body = receiver.wait_for_request(1).await.json();
    assert_eq!(
        (get_item_views(&body), &body["data"]["from"]),
        (to_rows([("a", 60)]), &json!("2027-03-10T12:00:00+00:00"))
    );
    site.add_views("b", 55).await;
    assert_eq!(get_item_views(&receiver.wait_for_request(2).await.json()), to_rows([("b", 56)]));
    assert_eq!(count_raised_alerts(&site, &webhook).await, 2);
}

#[tokio::test]
async fn the_daily_summary_is_sent_at_its_hour() {
    let site = TestSite::start_in_zone("Asia/Seoul", "2027-03-09T23:30:00+09:00").await;
    let (receiver, ids) =
        (Receiver::start(&[]).await, ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"]);
    site.put_articles(&ids).await;
    site.add_views("a", 1).await;
    site.advance_clock(DAY).await;
    for (views, id) in (1..).zip(ids) {
        site.add_views(id, views).await;
    }
    site.put_item("article/l", json!({ "title": "t", "draft": true })).await;
    let webhook =
        add_webhook(&site, &receiver.origin, AlertEvent::Daily, build_article_filter()).await;
    assert_eq!(
        count_raised_alerts(&site, &webhook).await,
        0,
        "today's hour had passed when it was added"
    );

    site.set_time(parse_time("2027-03-11T08:59:00+09:00")).await;
    site.add_views("a", 50).await;
    assert_eq!(count_raised_alerts(&site, &webhook).await, 0);
    site.advance_clock(MINUTE).await;
    let expected: Vec<_> = ids[1..11].iter().map(|id| id.to_string()).zip(2..).collect();
    assert!(
        get_item_views(&receiver.wait_for_request(1).await.json()).into_iter().rev().eq(expected)
    );
    site.advance_clock(14 * HOUR).await;
    assert_eq!(count_raised_alerts(&site, &webhook).await, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn kills_neither_lose_nor_repeat_an_alert() {
    const ITEMS: usize = 12;
    let (mut postgres, redis) = (Postgres::start(), Redis::start(&[]));
    let installation = Installation::with_stores(&postgres, &redis);
    installation.import_articles(ITEMS);
    let receiver = Receiver::start(&[NO_RESPONSE, 500, 200, 503]).await;
    installation.run(&["webhook", "add", &receiver.origin, "--event", "rising"]);
    let mut servers = [installation.serve(&[]), installation.serve(&[])];

    let mut random = Xoshiro256PlusPlus::seed_from_u64(15);
    for item in 0..ITEMS {
        let visits =
            (0..12).map(|member| json!({ "kind": "article", "id": item, "member": member }));
        let is_accepted = async || {
            servers[0]
                .client
                .build_batch(visits.clone())
                .send()
                .await
                .is_ok_and(|response| response.status() == 200)
        };
        wait_until("the visits are accepted", is_accepted).await;
        match item {
            // Both servers are killed while one of them waits for this response.
            0 => drop(receiver.wait_for_request(1).await),
            _ => tokio::time::sleep(MAX_KILL_DELAY.mul_f64(random.random())).await,
        }
        block_in_place(|| match item {
            0 => servers.iter_mut().for_each(Server::kill_and_restart),
            5 => postgres.restart(),
            _ => servers[item % 2].kill_and_restart(),
        });
    }

    let mut ids = BTreeMap::<String, BTreeSet<String>>::new();
    wait_until("each event is delivered", async || {
        let mut delivered = BTreeSet::new();
        for request in receiver.requests() {
            let item = get_item_views(&request.json()).remove(0).0;
            ids.entry(item.clone()).or_default().insert(request.id().into());
            delivered.extend((request.status == 200).then_some(item));
        }
        delivered.len() == ITEMS
    })
    .await;
    assert!(ids.values().all(|ids| ids.len() == 1), "{ids:?}");
    let alert_count = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM alerts WHERE webhook = 1");
    assert_eq!(alert_count.fetch_one(&mut postgres.connect().await).await.unwrap(), ITEMS as i64);
}

async fn subscribe_to_group(site: &TestSite, url: &str, event: AlertEvent) -> Webhook {
    add_webhook(site, url, event, Filter::default().with_group(Some("Section")).unwrap()).await
}

/// The article `section` rises and leads its group, below 21 others on the site's boards.
async fn start_site_with_section() -> TestSite {
    let site = TestSite::start().await;
    let fields = json!({ "title": "t", "group": "Section", "published_at": "2020-01-01" });
    site.put_item("article/section", fields).await;
    for id in (0..21).map(|index| format!("other-{index}")) {
        site.put_item(
            &format!("article/{id}"),
            json!({ "title": "t", "published_at": "2020-01-01" }),
        )
        .await;
        site.add_views(&id, 70).await;
    }
    site.add_views("section", 60).await;
    site
}

#[tokio::test]
async fn a_new_webhook_is_not_sent_an_earlier_rise() {
    let (site, receiver) = (start_site_with_section().await, Receiver::start(&[]).await);
    let webhook = subscribe_to_group(&site, &receiver.origin, AlertEvent::Rising).await;
    assert_eq!(count_raised_alerts(&site, &webhook).await, 0);
}

#[tokio::test]
async fn a_new_webhook_is_not_sent_an_earlier_spike() {
    let (site, receiver) = (TestSite::start().await, Receiver::start(&[]).await);
    for id in ["earlier", "later"] {
        let fields = json!({ "title": "t", "group": "Section", "published_at": "2020-01-01" });
        site.put_item(&format!("article/{id}"), fields).await;
    }
    site.add_views("earlier", 90).await;
    subscribe_to_group(&site, &receiver.origin, AlertEvent::Spike).await;
    site.add_views("later", 60).await;
    assert_eq!(
        get_item_views(&receiver.wait_for_request(1).await.json()),
        to_rows([("later", 60)])
    );
}

#[tokio::test]
async fn a_new_webhook_is_not_sent_an_earlier_leader() {
    let (site, receiver) = (start_site_with_section().await, Receiver::start(&[]).await);
    site.advance_clock(10 * MINUTE).await;
    let webhook = subscribe_to_group(&site, &receiver.origin, AlertEvent::Leader).await;
    assert_eq!(count_raised_alerts(&site, &webhook).await, 0);
    site.advance_clock(6 * MINUTE).await;
    assert_eq!(count_raised_alerts(&site, &webhook).await, 0);
}

#[tokio::test]
async fn one_story_rises_or_leads_at_most_once_an_hour() {
    let (site, receiver) = (TestSite::start().await, Receiver::start(&[]).await);
    site.put_item("article/a", json!({ "title": "t", "published_at": "2020-01-01" })).await;
    let owner = Editor::new(&site, "owner").await;
    let form = owner.get_page("/editor/alerts").await.get_form("Add webhook");
    owner.submit_form(&form.with("url", &receiver.origin).with("kind", "article")).await;
    let webhook = webhooks::find_webhook(&site.app.site, &receiver.origin).await.unwrap();
    site.add_views("a", 10).await;
    assert_eq!(receiver.wait_for_request(1).await.json()["type"], "rising");
    site.add_views("a", 400).await;
    assert_eq!(receiver.wait_for_request(2).await.json()["type"], "spike");
    site.advance_clock(6 * MINUTE).await;
    assert_eq!(count_raised_alerts(&site, &webhook).await, 2);

    site.advance_clock(HOUR).await;
    site.add_views("a", 400).await;
    receiver.wait_for_request(3).await;
    site.advance_clock(6 * MINUTE).await;
    assert_eq!(count_raised_alerts(&site, &webhook).await, 3);
}
