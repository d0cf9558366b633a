//! Presence, referrer reports and alerts.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use reqwest::Method;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpSocket;
use tokio::task::JoinSet;

use crate::harness::{
    ITEM_COUNT, Stores, get_socket_address, read_cpu_seconds, read_server_cpu_seconds,
    spawn_visit_load, sum_redis_info,
};
use crate::load::{Connection, LONG_RUN, RequestWriter};
use crate::report::{Table, get_rounds, measure_ms};
use crate::support::process::Server;
use crate::support::receiver::Receiver;
use crate::support::{BROWSER, with_timeout};
use crate::traffic::{self, ItemDistribution, VISIT_PATH};

const READER_COUNT: u64 = 100_000;
const HEARTBEAT_INTERVAL_SECONDS: u64 = 25;
/// After this many heartbeats a reader leaves, and a new one takes the slot.
const HEARTBEATS_PER_READER: u64 = 3;
const SENDER_COUNT: u64 = 100;
/// The load runs this long before it is measured, so that the stream and the table reach their full size.
const WARM_UP: Duration = Duration::from_secs(HEARTBEATS_PER_READER * HEARTBEAT_INTERVAL_SECONDS);
const MEMORY_SAMPLE_INTERVAL: Duration = Duration::from_secs(1);
/// Multiplied by the sample's number, so that the samples meet the alert job at different phases.
const ALERT_PHASE_STEP: Duration = Duration::from_millis(370);

pub async fn measure_readers() {
    let mut table = Table::new(&[
        "100,000 readers",
        "counted",
        "cores, with both stores",
        "added MB, with Redis",
        "until a newcomer shows, ms",
        "`export readings`, ms",
    ]);
    for (name, is_proxied) in [("behind a proxy", true), ("a connection for each heartbeat", false)]
    {
        let stores = Stores::with_articles(ITEM_COUNT + 1).await;
        let server = stores.installation.serve(&[]);
        let cost = async || {
            let cores = read_server_cpu_seconds(&server)
                + sum_redis_info(&stores.redis, &["used_cpu_sys", "used_cpu_user"])
                + read_postgres_cpu_seconds(&stores).await;
            (
                cores,
                server.process.read_megabytes("VmRSS")
                    + sum_redis_info(&stores.redis, &["used_memory"]) / 1e6,
            )
        };
        let (_, idle_megabytes) = cost().await;
        let _readers = spawn_readers(&server, READER_COUNT, is_proxied);
        tokio::time::sleep(WARM_UP).await;
        for round in get_rounds(3) {
            let (before, started, mut peak) = (cost().await.0, Instant::now(), 0_f64);
            for _ in 0..10 {
                tokio::time::sleep(MEMORY_SAMPLE_INTERVAL).await;
                peak = peak.max(cost().await.1);
            }
            let cores = (cost().await.0 - before) / started.elapsed().as_secs_f64();
            let metrics =
                server.client.request_with_key(Method::GET, "/metrics").send().await.unwrap();
            let metrics = metrics.text().await.unwrap();
            let counted =
                metrics.lines().find_map(|connection| connection.strip_prefix("hotboard_readers "));
            let counted = counted.unwrap().parse().unwrap();
            let delay = measure_new_reader_latency(&server, round as u32).await;
            let export = async { stores.installation.run(&["export", "readings"]) };
            let export = measure_ms(export).await;
            table.add(name, &[counted, cores, peak - idle_megabytes, delay, export]);
        }
    }
    table.print();
}

/// `readers` readers send heartbeats until the result is dropped.
pub fn spawn_readers(server: &Server, readers: u64, is_proxied: bool) -> JoinSet<()> {
    let server = get_socket_address(server).parse().unwrap();
    (0..SENDER_COUNT).map(|sender| send_heartbeats(server, readers, sender, is_proxied)).collect()
}

/// The CPU time of the current Postgres processes.
async fn read_postgres_cpu_seconds(stores: &Stores) -> f64 {
    let processes =
        sqlx::query_scalar::<_, i32>("SELECT pid FROM pg_stat_activity").fetch_all(&stores.pool);
    processes.await.unwrap().into_iter().map(|id| read_cpu_seconds(id as u32)).sum()
}

/// Sends the heartbeats of an equal share of the reader slots, evenly spread over time.
async fn send_heartbeats(server: SocketAddr, readers: u64, sender: u64, is_proxied: bool) {
    let slot_count = readers / SENDER_COUNT;
    let interval = Duration::from_secs(HEARTBEAT_INTERVAL_SECONDS) / slot_count as u32;
    tokio::time::sleep(interval * sender as u32 / SENDER_COUNT as u32).await;
    let mut ticks = tokio::time::interval(interval);
    let mut connection = Connection::open(&server.to_string()).await;
    for tick in 0..10 * slot_count {
        ticks.tick().await;
        let slot = tick % slot_count * SENDER_COUNT + sender;
        let heartbeat_count = tick / slot_count + slot % HEARTBEATS_PER_READER;
        let (reader, number) = (
            heartbeat_count / HEARTBEATS_PER_READER * readers + slot,
            heartbeat_count % HEARTBEATS_PER_READER,
        );
        let leaving_reader = (number == 0 && tick >= slot_count)
            .then(|| (reader - readers, HEARTBEATS_PER_READER, false));
        for (reader, number, is_here) in leaving_reader.into_iter().chain([(reader, number, true)])
        {
            let (item, from) = (
                ItemDistribution::LongTail(ITEM_COUNT).pick_item(reader),
                Ipv4Addr::from((127 << 24) + 2 + reader as u32),
            );
            let body = format!(
                "kind=article&id={item}&token={reader:032x}&tab=1&number={number}&here={is_here}"
            );
            let headers = if is_proxied {
                format!("x-forwarded-for: 11{}\r\n", &from.to_string()[3..])
            } else {
                "connection: close\r\n".into()
            };
            let request = format!(
                "POST /api/heartbeat HTTP/1.1\r\nhost: localhost\r\nuser-agent: {BROWSER}\r\n\
                 {headers}content-length: {}\r\n\r\n{body}",
                body.len()
            );
            if is_proxied {
                let requests: RequestWriter =
                    Arc::new(move |buffer| buffer.extend(request.as_bytes()));
                connection.send_request(&requests).await;
            } else {
                let socket = TcpSocket::new_v4().unwrap();
                socket.bind((from, 0).into()).unwrap();
                let mut socket = socket.connect(server).await.unwrap();
                socket.write_all(request.as_bytes()).await.unwrap();
                socket.read_to_end(&mut Vec::new()).await.unwrap();
            }
        }
    }
}

/// `earlier` readers from previous rounds are still present.
async fn measure_new_reader_latency(server: &Server, earlier: u32) -> f64 {
    let (client, item) = (&server.client, ITEM_COUNT.to_string());
    let mut stream = client.get(&format!("/api/v1/readers/stream?kind=article&id={item}")).await;
    let ending = format!(":{}}}\n\n", earlier + 1);
    let shown = async {
        client.build_heartbeat(&item, 5_000_000 + earlier, 0, true).send().await.unwrap();
        while !stream.chunk().await.unwrap().unwrap().ends_with(ending.as_bytes()) {}
    };
    measure_ms(with_timeout("the new reader to show", shown)).await
}

/// Each round follows ten more seconds of visits at full speed.
pub async fn measure_referrer_reports() {
    let stores = Stores::with_articles(ITEM_COUNT).await;
    let server = stores.serve(&[]).await;
    let editor = stores.new_editor(&server).await;
    let pages = [
        "/editor",
        "/editor/reports",
        "/editor/reports?group=Group+3",
        "/editor/item?kind=article&id=0",
        "/editor/referred?referrer=site-0.example",
    ];
    let mut table = Table::new(&["first request", "ms"]);
    for _ in get_rounds(3) {
        let visits = traffic::generate_referred_visits(
            VISIT_PATH,
            ItemDistribution::LongTail(ITEM_COUNT),
            1,
        );
        stores.run_load(&server, 256, &visits, LONG_RUN).await;
        for path in pages {
            table.add(&format!("`{path}`"), &[measure_ms(editor.get_text(path)).await]);
        }
        let export = async { stores.installation.run(&["export", "referrals"]) };
        table.add("`hotboard export referrals`", &[measure_ms(export).await]);
    }
    table.print();
}

pub async fn measure_alerts() {
    let (stores, receiver) =
        (Stores::with_articles(ITEM_COUNT + 9).await, Receiver::start(&[]).await);
    let server = stores.installation.serve(&[]);
    let _busy = spawn_visit_load(&server, ItemDistribution::LongTail(ITEM_COUNT), 1000).await;
    for id in ITEM_COUNT..ITEM_COUNT + 9 {
        server
            .client
            .put_item(
                &format!("article/{id}"),
                serde_json::json!({ "title": "t", "group": "Watched" }),
            )
            .await;
    }
    stores.installation.run(&[
        "webhook",
        "add",
        &receiver.origin,
        "--event",
        "rising",
        "--group",
        "Watched",
    ]);
    let mut table = Table::new(&["", "ms"]);
    for (number, id) in (1..).zip(ITEM_COUNT..ITEM_COUNT + 9) {
        tokio::time::sleep(ALERT_PHASE_STEP * number as u32).await;
        server.client.add_views(&id.to_string(), 10).await;
        let delay = measure_ms(receiver.wait_for_request(number)).await;
        table.add("from an item's tenth view to its webhook", &[delay]);
    }
    table.print();
}
