//! `make soak`: each load or fault that could stall the site, one at a time, with a million items.

mod crowds;
mod steady;

use std::time::{Duration, Instant};

use futures::future::join_all;
use hotboard::base::domain::Window;
use reqwest::Method;
use rustix::process::Signal;
use serde_json::json;
use strum::VariantArray;

use self::steady::{GROUP_COUNT, SteadyLoad, write_catalogue};
use crate::cluster::{is_primary, start_cluster};
use crate::connections::stall_upload;
use crate::feed::{FeedServer, build_hostile_feed, build_rss};
use crate::limits::build_repetitive_workbook;
use crate::support::editor::Editor;
use crate::support::process::Installation;
use crate::support::proxy::Proxy;
use crate::support::servers::{Postgres, Redis};
use crate::support::wait::CommandExt;
use crate::support::{Client, wait_until};

/// Between two rounds of other requests during the large import.
const PROBE_INTERVAL: Duration = Duration::from_secs(1);
/// The rankings and the indexes follow the import, so the visits of this period are measured too.
const IMPORT_AFTERMATH: Duration = Duration::from_secs(5);
/// How long visits are measured after the replica's promotion, while the old primary still hangs.
const HANG_AFTERMATH: Duration = Duration::from_secs(20);

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes minutes: `make soak` runs it"]
async fn soak_beside_costly_readers_and_files() {
    hotboard::web::http::server::raise_file_limit();
    let (postgres, redis, feed) = (Postgres::start(), Redis::start(&[]), FeedServer::start().await);
    let installation = Installation::with_stores(&postgres, &redis);
    feed.publish(build_rss([("first", "<title>t</title>")]));
    let site = SteadyLoad::start(&installation, &["--feed", feed.url.as_str()]).await;
    let (client, link) =
        (&site.server.client.clone(), installation.run(&["editor", "add", "first"]));
    let editor =
        &Editor::from_invitation(client, link[link.find("/editor/").unwrap()..].trim()).await;

    site.run_scenario("abandoned searches, and edits", crowds::abandon_searches(client)).await;
    site.run_scenario("`/?fbclid=N`", crowds::request_tracked_links(client)).await;
    site.run_scenario(
        "a deep body, and slow readers of a long one",
        crowds::request_deep_and_long_bodies(client),
    )
    .await;
    site.run_scenario("200 slow readers of 7.5 MB", crowds::request_large_image(client, editor))
        .await;
    let get_group_path = |number| {
        let (group, limit) = (number % GROUP_COUNT, 100 - number / GROUP_COUNT);
        format!("/api/v1/rankings/stream?window=all&group=Group+{group}&limit={limit}")
    };
    site.run_scenario(
        "10,000 streams of groups",
        crowds::open_many_streams(client, get_group_path),
    )
    .await;
    let get_limit_path = |number: usize| {
        let (window, limit) = (Window::VARIANTS[number % 9], 1 + number / 9 % 100);
        let (language, compact) = (["en", "ko"][number / 800 % 2], number / 1600 % 2 == 1);
        format!("/live?window={window}&limit={limit}&language={language}&compact={compact}")
    };
    site.run_scenario(
        "10,000 streams of all limits",
        crowds::open_many_streams(client, get_limit_path),
    )
    .await;
    site.run_scenario(
        "files that unpack or nest, and a stalled upload",
        upload_hostile_files(client, editor),
    )
    .await;
    site.run_scenario("changing every item, and 16 `PUT`s", run_large_import(&site, editor)).await;
    site.run_scenario("a deep feed, then one of 15 MB", publish_hostile_feeds(client, &feed)).await;
    site.finish(crowds::abandon_searches(client)).await;
}

async fn upload_hostile_files(client: &Client, editor: &Editor<'_>) -> String {
    let form = editor.get_page("/editor/import").await.get_form("Read the file");
    let html =
        json!([{ "id": "html", "title": "t", "a": { "rendered": "<div>".repeat(100_000) } }]);
    let files = [
        (build_repetitive_workbook(1, 16_000), "longer than 16 MB"),
        (build_repetitive_workbook(16_000, 1), "unpacks to over"),
        (html.to_string().into(), "a.rendered"),
    ];
    let started = Instant::now();
    for (file, expected) in files {
        assert!(
            editor.submit_form(&form.clone().with_file(file)).await.html.contains(expected),
            "{expected}"
        );
    }
    let (answered, stalled) = (started.elapsed(), Instant::now());
    assert!(stall_upload(client, editor, "").await.contains("timed out"));
    format!("answered in {answered:.1?}; timed out after {:.0?}", stalled.elapsed())
}

async fn run_large_import(site: &SteadyLoad<'_>, editor: &Editor<'_>) -> String {
    let client = &site.server.client;
    tokio::task::block_in_place(|| write_catalogue(site.installation, "second"));
    let mut import = site.installation.build_command(&["import", "article", "articles.csv"]);
    let import = std::thread::spawn(move || import.run_with_timeout());
    let put = async |id| {
        let (request, started) = (
            client.request_with_key(Method::PUT, &format!("/api/v1/items/article/put-{id}")),
            Instant::now(),
        );
        let status = request.json(&json!({ "title": "t" })).send().await.unwrap().status();
        assert!(status.is_success() || status == 503);
        started.elapsed()
    };
    let mut max_event_gap = Duration::ZERO;
    while !import.is_finished() {
        let others = async {
            tokio::time::sleep(PROBE_INTERVAL).await;
            editor.get_text("/editor/changes").await;
            client.get_text(&format!("/articles/{}", rand::random_range(0..1_000_000))).await;
            assert_eq!(client.get_readiness().await, "ready\n");
        };
        let (latencies, ()) = tokio::join!(join_all((0..16).map(put)), others);
        max_event_gap = latencies.into_iter().fold(max_event_gap, Duration::max);
    }
    assert!(import.join().unwrap().status.success());
    let is_shown =
        async || client.get_text("/articles?q=second+999999").await.contains("999999: what");
    wait_until("a search finds the new titles", is_shown).await;
    tokio::time::sleep(IMPORT_AFTERMATH).await;
    format!("a `PUT` waited at most {max_event_gap:.1?}")
}

async fn publish_hostile_feeds(client: &Client, feed: &FeedServer) -> String {
    let wait_for_entry = async |id: &str| {
        let path = format!("/articles/news.example/{id}");
        wait_until("the entry arrives", async || client.get(&path).await.status() == 200).await;
    };
    feed.publish(build_hostile_feed());
    wait_for_entry("last").await;
    let large = build_rss((0..190_000).map(|id| (id, "<title>A short title</title>")));
    feed.publish(&large);
    wait_for_entry("1000").await;
    format!("{} entries in {} MB", 190_000, large.len() / 1_000_000)
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes minutes: `make soak` runs it"]
async fn soak_beside_stores_that_hang() {
    let (postgres, nodes) = (Postgres::start(), start_cluster().await);
    let (mut installation, proxy) =
        (Installation::with_stores(&postgres, &nodes[1]), Proxy::start(postgres.port).await);
    let url = postgres.url().replace(&postgres.port.to_string(), &proxy.port.to_string());
    installation.variables.push(("DATABASE_URL", url));
    let site = SteadyLoad::start(&installation, &[]).await;

    let silence = async {
        let mut direct = postgres.connect().await;
        let mut saved = async || -> i64 {
            let sum = sqlx::query_scalar("SELECT coalesce(sum(views), 0)::bigint FROM total_views");
            sum.fetch_one(&mut direct).await.unwrap()
        };
        let mut slowest = Duration::ZERO;
        for _ in 0..4 {
            // At the worst moment: while an archiver holds its lock.
            let busy = "SELECT FROM pg_stat_activity WHERE state = 'idle in transaction'";
            let mut monitor = postgres.connect().await;
            wait_until("a transaction is open", async || {
                sqlx::query(busy).fetch_optional(&mut monitor).await.unwrap().is_some()
            })
            .await;
            proxy.go_silent();
            let (started, before) = (Instant::now(), saved().await);
            // Visits come at 200 a second, so this is all that was sent until a second ago.
            wait_until("saving has caught up", async || {
                let behind = started.elapsed().as_secs() as i64 * 200 - (saved().await - before);
                started.elapsed().as_secs() > 5 && behind < 200
            })
            .await;
            slowest = slowest.max(started.elapsed());
        }
        assert!(slowest <= Duration::from_secs(30), "{slowest:?}");
        format!("saving had caught up within {slowest:.0?}")
    };
    site.run_scenario("Postgres's connections go silent, four times", silence).await;

    let mut promoted_at = Instant::now();
    let hang = async {
        nodes[0].process.send_signal(Signal::STOP);
        wait_until("the replica is promoted", async || is_primary(&nodes[3])).await;
        promoted_at = Instant::now();
        tokio::time::sleep(HANG_AFTERMATH).await;
        "other shards only".into()
    };
    // Item numbers start at 1, and the first primary has the first five shards.
    let affected_visits =
        site.run_hazard_filtered("a primary hangs", hang, |visit| (visit.item + 1) % 16 >= 5).await;
    let delayed = affected_visits.iter().filter(|visit| visit.latency > Duration::from_secs(1));
    let recovery = delayed.map(|visit| visit.sent_at + visit.latency).max().unwrap() - promoted_at;
    println!("\nIts shards counted again {recovery:.1?} after the promotion.");
    assert!(recovery <= Duration::from_secs(10));

    proxy.go_silent();
    site.finish(std::future::pending()).await;
}
