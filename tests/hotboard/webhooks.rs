//! Adding webhooks, and delivering to them.

use hotboard::alerts::AlertEvent;
use hotboard::alerts::outbox::{self, DeliveryState};
use hotboard::alerts::webhooks::Webhook;
use hotboard::base::clock::{DAY, HOUR, MINUTE};
use hotboard::base::domain::Kind;
use hotboard::catalog::index::Filter;
use serde_json::json;
use sqlx::Executor;
use tokio::task::block_in_place;

use crate::alerts::{add_webhook, count_raised_alerts};
use crate::support::editor::Editor;
use crate::support::process::Installation;
use crate::support::receiver::{NO_RESPONSE, Receiver};
use crate::support::{TestSite, wait_until};

const DISCORD_PATH: &str = "/api/webhooks/123456789012345678/token";

async fn add_rising_receiver(site: &TestSite, path: &str, statuses: &[u16]) -> (Receiver, Webhook) {
    let receiver = Receiver::start(statuses).await;
    let webhook = add_webhook(
        site,
        &format!("{}{path}", receiver.origin),
        AlertEvent::Rising,
        Filter::default(),
    )
    .await;
    (receiver, webhook)
}

/// Waits until the webhook's oldest alert has the `expected` state and attempt count, and the
/// webhook is not claimed.
async fn wait_for_state(site: &TestSite, webhook: &Webhook, expected: (DeliveryState, i32)) {
    let store = &site.app.site;
    wait_until(&format!("the alert is {expected:?}"), async || {
        let first = outbox::list_recent(store, &[webhook.no], 9).await.unwrap().pop();
        let is_claimed = sqlx::query_scalar::<_, bool>(
            "SELECT rests_until = $2 + 20 FROM webhooks WHERE no = $1",
        );
        let is_claimed = is_claimed
            .bind(webhook.no)
            .bind(site.now())
            .fetch_one(&store.postgres.admin)
            .await
            .unwrap();
        first.is_some_and(|alert| (alert.state, alert.attempts) == expected) && !is_claimed
    })
    .await;
}

#[tokio::test]
async fn a_failed_delivery_is_retried_and_blocks_no_other() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let (hanging, stuck) = add_rising_receiver(&site, "/hook", &[NO_RESPONSE]).await;
    let (flaky, retried) = add_rising_receiver(&site, "/hook", &[500, 307, 429]).await;
    let (_gone, abandoned) = add_rising_receiver(&site, "/hook", &[410]).await;
    site.add_views("a", 10).await;
    hanging.wait_for_request(1).await;
    wait_for_state(&site, &abandoned, (DeliveryState::Failed, 1)).await;
    wait_for_state(&site, &retried, (DeliveryState::Waiting, 1)).await;
    let stuck_attempts =
        outbox::list_recent(&site.app.site, &[stuck.no], 1).await.unwrap()[0].attempts;
    assert_eq!(stuck_attempts, 0, "the others did not wait for its timeout");

    // The last delay is the receiver's `Retry-After`, which is longer than the default.
    let (started, mut times) = (site.now(), vec![0]);
    for (attempts, delay) in [(2, 5), (3, 30), (4, 601)] {
        site.advance_clock(delay - 1).await;
        // A delivery that this run started would end before the claim is released.
        site.run_job("alert_delivery").await;
        wait_for_state(&site, &retried, (DeliveryState::Waiting, attempts - 1)).await;
        site.advance_clock(1).await;
        let state = if attempts < 4 { DeliveryState::Waiting } else { DeliveryState::Delivered };
        wait_for_state(&site, &retried, (state, attempts)).await;
        times.push(site.now() - started);
    }
    let requests = flaky.requests();
    let sent_at = requests.iter().map(|request| {
        request.headers["webhook-timestamp"].to_str().unwrap().parse::<i64>().unwrap() - started
    });
    assert_eq!(sent_at.collect::<Vec<_>>(), times);
    assert!(
        requests.iter().all(|request| request.id() == requests[0].id() && request.uri == "/hook")
    );
}

#[tokio::test]
async fn an_item_hidden_before_delivery_is_not_sent() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let (receiver, webhook) = add_rising_receiver(&site, "/hook", &[500]).await;
    site.add_views("a", 10).await;
    wait_for_state(&site, &webhook, (DeliveryState::Waiting, 1)).await;
    site.put_item("article/a", json!({ "title": "Held back", "hidden": true })).await;
    site.advance_clock(5).await;
    wait_for_state(&site, &webhook, (DeliveryState::Withheld, 1)).await;
    assert_eq!(receiver.requests().len(), 1);
    assert!(
        !Editor::new(&site, "owner").await.get_text("/editor/alerts").await.contains("Held back")
    );
}

#[tokio::test]
async fn chat_messages_are_escaped_and_rate_limited() {
    let site = TestSite::start().await;
    let title = "<!channel> @everyone *big* [x](https://a.example) & `more`";
    site.put_item("article/a", json!({ "title": title, "url": "https://news.example/기사 1" }))
        .await;
    site.put_item("article/b", json!({ "title": "*".repeat(300) })).await;
    let (slack, slack_webhook) =
        add_rising_receiver(&site, "/services/T012AB/B034CD/token", &[]).await;
    let (discord, webhook) =
        add_rising_receiver(&site, "/api/webhooks/123456789012345678/token", &[]).await;
    let visits = |id: &'static str, count| {
        (0..count).map(move |member| json!({ "kind": "article", "id": id, "member": member }))
    };
    site.send_batch(visits("a", 20).chain(visits("b", 10))).await;

    let (body, url) =
        (slack.wait_for_request(1).await.json(), "https://news.example/%EA%B8%B0%EC%82%AC%201");
    let link = &body["blocks"][0]["elements"][0]["elements"][2];
    assert_eq!(*link, json!({ "type": "link", "url": url, "text": title }));
    assert!(
        body["mrkdwn"] == false && body["text"].as_str().unwrap().contains("&lt;!channel&gt;"),
        "{body}"
    );

    let request = discord.wait_for_request(1).await;
    let body = request.json();
    assert!(
        request.uri.ends_with("?wait=true") && body["allowed_mentions"] == json!({ "parse": [] })
    );
    let escaped = r"\<!channel\> \@everyone \*big\* \[x\](https://a.example) & \`more\`";
    assert_eq!(
        body["embeds"],
        json!([{ "title": escaped, "url": url, "description": "20 views in 60 minutes" }])
    );

    // The first round waits for the first deliveries to end. In the second, the alert for `b` is
    // queued and the delivery job could claim it.
    for _ in 0..2 {
        site.run_job("board_alerts").await;
        site.run_job("alert_delivery").await;
        for webhook in [&slack_webhook, &webhook] {
            wait_for_state(&site, webhook, (DeliveryState::Delivered, 1)).await;
        }
    }
    assert_eq!(
        [slack.requests().len(), discord.requests().len()],
        [1, 1],
        "the clock has not advanced"
    );
    site.advance_clock(20).await;
    assert!(
        discord.wait_for_request(2).await.json()["embeds"][0]["title"].as_str().unwrap().len()
            <= 256
    );
}

#[tokio::test]
async fn the_dashboard_adds_tests_and_removes_a_webhook() {
    let (site, receiver) = (TestSite::start().await, Receiver::start(&[404]).await);
    let owner = Editor::new(&site, "owner").await;
    let url = format!("{}/secret-path", receiver.origin);
    let form = owner.get_page("/editor/alerts").await.get_form("Add webhook").with("url", &url);
    let refused = owner.submit_form(&form.clone().with("facet", "colour:red")).await;
    assert!(refused.status == 400 && refused.select_attributes("[name=url]", "value") == [&*url]);
    let page = owner.submit_form(&form.with("facet", "tags:food")).await;
    assert_eq!(
        owner
            .submit_form(&page.get_form("Add webhook").with("url", &url).with("facet", "tags:food"))
            .await
            .status,
        409
    );

    let page = owner.submit_form(&page.get_form("Send a test")).await;
    assert!(owner.get_text("/editor").await.contains("did not accept its last alert"));
    let page = owner.submit_form(&page.get_form("Send a test")).await;
    assert_eq!(
        page.select_texts("#deliveries td:is(:nth-child(2), :nth-child(3))"),
        ["Delivered", "HTTP 200", "Failed", "HTTP 404"]
    );
    assert!(
        !(page.html.clone() + &owner.get_text("/editor/changes").await).contains("secret-path")
    );
    assert_eq!(
        owner.submit_form(&page.get_form("Remove webhook")).await.select_texts("#webhooks li"),
        [""; 0]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_command_adds_lists_tests_and_removes_a_webhook() {
    let (receiver, installation) = (Receiver::start(&[500]).await, Installation::embedded());
    let _server = installation.serve(&[]);
    let url = &*receiver.origin;
    block_in_place(|| {
        installation.assert_fails(&["webhook", "add", "hooks.example/x"], "https://");
        installation.assert_fails(
            &["webhook", "add", url, "--event", "test"],
            "rising, spike, leader, daily",
        );
        installation.assert_fails(&["webhook", "add", url, "--kind", "video"], "video");
        let secret = installation.run(&[
            "webhook",
            "add",
            url,
            "--event",
            "daily,rising",
            "--group",
            "Seoul",
            "--hour",
            "7",
        ]);
        assert_eq!(
            installation.run(&["webhook", "list"]),
            "1\t127.0.0.1\trising, daily at 07:00\tgroup:Seoul\n"
        );

        installation.assert_fails(&["webhook", "test", "1"], "500");
        installation.run(&["webhook", "test", url]);
        let request = &receiver.requests()[1];
        standardwebhooks::Webhook::new(secret.trim())
            .unwrap()
            .verify(request.body.as_bytes(), &request.headers)
            .unwrap();
        installation.run(&["webhook", "remove", "1"]);
        installation.assert_fails(&["webhook", "test", "1"], "no such webhook");
    });
}

async fn subscribe_to_articles(site: &TestSite, url: &str, event: AlertEvent) -> Webhook {
    add_webhook(site, url, event, Filter::from_kind(Some(Kind::ARTICLE))).await
}

async fn pause_as_copy(site: &TestSite) {
    let pause = "UPDATE webhooks SET pause_reason = 'copy' WHERE pause_reason IS NULL";
    site.app.site.postgres.admin.execute(pause).await.unwrap();
}

async fn resume_first_webhook(site: &TestSite) {
    let owner = Editor::new(site, "resuming owner").await;
    let page = owner.submit_form(&owner.get_page("/editor/alerts").await.get_form("Resume")).await;
    assert_eq!((page.status, page.select_texts("#webhooks .notice").len()), (303, 0));
}

#[tokio::test]
async fn a_test_fails_while_no_item_matches_the_filter() {
    let (site, receiver) = (TestSite::start().await, Receiver::start(&[]).await);
    site.put_item("article/a", json!({ "title": "t", "group": "Sports" })).await;
    let owner = Editor::new(&site, "owner").await;
    let form = owner.get_page("/editor/alerts").await.get_form("Add webhook");
    let page = owner.submit_form(&form.with("url", &receiver.origin).with("group", "Sport")).await;
    assert!(
        page.select_texts("#webhooks .notice").concat().contains("No item matches group:Sport")
    );
    assert_eq!(owner.submit_form(&page.get_form("Send a test")).await.status, 409);

    site.put_item("article/b", json!({ "title": "t", "group": "Sport > Golf" })).await;
    let page =
        owner.submit_form(&owner.get_page("/editor/alerts").await.get_form("Send a test")).await;
    assert_eq!((page.status, page.select_texts("#webhooks .notice").len()), (303, 0));
}

#[tokio::test]
async fn a_404_from_discord_pauses_the_webhook() {
    let (site, receiver) = (TestSite::start().await, Receiver::start(&[404]).await);
    site.put_articles(&["a", "b"]).await;
    let url = format!("{}{DISCORD_PATH}", receiver.origin);
    let webhook = subscribe_to_articles(&site, &url, AlertEvent::Rising).await;
    site.add_views("a", 10).await;
    wait_for_state(&site, &webhook, (DeliveryState::Failed, 1)).await;
    site.advance_clock(MINUTE).await;
    site.add_views("b", 10).await;
    assert_eq!(count_raised_alerts(&site, &webhook).await, 1);

    let owner = Editor::new(&site, "owner").await;
    let notices = owner.get_page("/editor/alerts").await.select_texts("#webhooks .notice");
    assert!(notices.concat().contains("404"), "{notices:?}");
    let test = [("request", "test"), ("webhook", &webhook.no.to_string())];
    assert_eq!(owner.post("/editor/alerts", &test).await.0, 409);
    assert_eq!(receiver.requests().len(), 1);
}

#[tokio::test]
async fn a_404_from_another_receiver_is_retried() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let (_receiver, webhook) = add_rising_receiver(&site, "/hook", &[404]).await;
    site.add_views("a", 10).await;
    wait_for_state(&site, &webhook, (DeliveryState::Waiting, 1)).await;
    site.advance_clock(5).await;
    wait_for_state(&site, &webhook, (DeliveryState::Delivered, 2)).await;
}

#[tokio::test]
async fn a_paused_webhook_is_not_sent_its_queued_alerts() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let (receiver, webhook) = add_rising_receiver(&site, "/hook", &[500]).await;
    site.add_views("a", 10).await;
    wait_for_state(&site, &webhook, (DeliveryState::Waiting, 1)).await;
    pause_as_copy(&site).await;
    site.advance_clock(5).await;
    wait_for_state(&site, &webhook, (DeliveryState::Withheld, 1)).await;
    assert_eq!(receiver.requests().len(), 1);
    assert!(Editor::new(&site, "owner").await.get_text("/editor").await.contains("is paused"));
}

#[tokio::test]
async fn a_resumed_webhook_is_sent_only_later_events() {
    let site = TestSite::start().await;
    site.put_articles(&["queued", "paused", "resumed"]).await;
    let (receiver, webhook) = add_rising_receiver(&site, "/hook", &[500]).await;
    site.add_views("queued", 10).await;
    wait_for_state(&site, &webhook, (DeliveryState::Waiting, 1)).await;
    pause_as_copy(&site).await;
    site.add_views("paused", 30).await;
    resume_first_webhook(&site).await;
    wait_for_state(&site, &webhook, (DeliveryState::Withheld, 1)).await;
    site.advance_clock(5).await;
    site.add_views("resumed", 10).await;
    assert_eq!(receiver.wait_for_request(2).await.json()["data"]["items"][0]["id"], "resumed");
}

#[tokio::test]
async fn a_resumed_webhook_is_not_sent_a_missed_daily_summary() {
    let (site, receiver) = (TestSite::start().await, Receiver::start(&[]).await);
    site.put_articles(&["a"]).await;
    let webhook = subscribe_to_articles(&site, &receiver.origin, AlertEvent::Daily).await;
    pause_as_copy(&site).await;
    site.add_views("a", 1).await;
    site.advance_clock(DAY).await;
    site.add_views("a", 2).await;
    resume_first_webhook(&site).await;
    assert_eq!(count_raised_alerts(&site, &webhook).await, 0);
    site.advance_clock(DAY - HOUR).await;
    assert_eq!(receiver.wait_for_request(1).await.json()["data"]["items"][0]["views"], 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_command_lists_a_pause_and_resumes() {
    let (receiver, installation) = (Receiver::start(&[404]).await, Installation::embedded());
    let _server = installation.serve(&[]);
    block_in_place(|| {
        installation.run(&["webhook", "add", &format!("{}{DISCORD_PATH}", receiver.origin)]);
        installation.assert_fails(&["webhook", "test", "1"], "404");
        assert!(installation.run(&["webhook", "list"]).contains("\tpaused: "));
        installation.assert_fails(&["webhook", "test", "1"], "webhook resume");
        installation.run(&["webhook", "resume", "1"]);
        installation.assert_fails(&["webhook", "resume", "1"], "not paused");
        installation.run(&["webhook", "test", "1"]);
    });
}

#[tokio::test(flavor = "multi_thread")]
async fn the_command_reports_a_filter_that_matches_no_item() {
    let (receiver, installation) = (Receiver::start(&[]).await, Installation::embedded());
    let _server = installation.serve(&[]);
    block_in_place(|| {
        installation.import_articles(2);
        installation.run(&["webhook", "add", &receiver.origin, "--group", "Group 1"]);
        installation.run(&["webhook", "add", &receiver.origin, "--group", "Grupo 1"]);
        installation.run(&["webhook", "test", "1"]);
        installation.assert_fails(&["webhook", "test", "2"], "group:Grupo 1");
        assert_eq!(installation.run(&["webhook", "list"]).matches("no item matches").count(), 1);
    });
}
