//! Real processes, killed at random under load. Every visit is retried until it gets a response.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::json;
use tokio::task::{JoinSet, block_in_place};

use crate::support::process::Installation;
use crate::support::servers::{Postgres, Redis};
use crate::support::{Client, wait_until, with_timeout};

const RETRY_DELAY: Duration = Duration::from_millis(25);
/// The random delay before each kill, in milliseconds.
const KILL_DELAY_MS: std::ops::Range<u64> = 100..2000;
/// Between two steps of the memory soak, which runs 600 of them.
const SOAK_STEP_INTERVAL: Duration = Duration::from_secs(1);

pub const ITEM_COUNT: usize = 100;

/// Sends distinct visits, by page and by batch. Visit `n` is to item `n % ITEMS`.
pub struct Load {
    workers: JoinSet<()>,
    progress: Arc<Progress>,
}

#[derive(Default)]
struct Progress {
    sent: AtomicU64,
    counted: AtomicU64,
    should_stop: AtomicBool,
}

impl Load {
    /// A retry goes to the next of `instances`. Each worker waits for `delay` between requests.
    pub fn start(instances: &[Client], batch_size: u64, delay: Duration) -> Self {
        let (mut workers, progress) = (JoinSet::new(), Arc::<Progress>::default());
        for worker in 0..12 {
            let (instances, progress) = (instances.to_vec(), progress.clone());
            workers.spawn(async move {
                let length = if worker < 3 { batch_size } else { 1 };
                while !progress.should_stop.load(Ordering::Relaxed) {
                    let first = progress.sent.fetch_add(length, Ordering::Relaxed);
                    let counted = send_until_answered(&instances, worker, first, length).await;
                    progress.counted.fetch_add(counted, Ordering::Relaxed);
                    tokio::time::sleep(delay).await;
                }
            });
        }
        Self { workers, progress }
    }

    pub fn sent(&self) -> u64 {
        self.progress.sent.load(Ordering::Relaxed)
    }

    /// Returns the number of distinct visits sent.
    pub async fn finish(self) -> u64 {
        self.progress.should_stop.store(true, Ordering::Relaxed);
        self.workers.join_all().await;
        let sent = self.progress.sent.load(Ordering::Relaxed);
        assert!(self.progress.counted.load(Ordering::Relaxed) <= sent);
        sent
    }
}

pub async fn send_until_answered(
    instances: &[Client],
    worker: usize,
    first: u64,
    length: u64,
) -> u64 {
    for attempt in worker..4000 {
        match send_visits(&instances[attempt % instances.len()], first, length).await {
            Some(counted) => return counted,
            None => tokio::time::sleep(RETRY_DELAY).await,
        }
    }
    panic!("visit {first} was never answered");
}

/// Returns the number of visits counted, or `None` if the request failed.
async fn send_visits(client: &Client, first: u64, length: u64) -> Option<u64> {
    let request = match length {
        1 => {
            let client_ip =
                std::net::Ipv6Addr::from_bits((0x2001_0db8 << 32 | u128::from(first)) << 64);
            client
                .build_visit(&(first % ITEM_COUNT as u64).to_string(), first)
                .header("x-forwarded-for", client_ip.to_string())
        }
        _ => client.build_batch((first..first + length).map(
            |number| json!({ "kind": "article", "id": number % ITEM_COUNT as u64, "member": number }),
        )),
    };
    let response = request.timeout(Duration::from_secs(10)).send().await.ok()?;
    assert!(matches!(response.status().as_u16(), 200 | 503), "{}", response.text().await.unwrap());
    Some(response.error_for_status().ok()?.text().await.ok()?.matches("counted").count() as u64)
}

/// Each item's total on the board and in Postgres must be exactly what was sent to it.
pub async fn assert_counts_exact(installation: &Installation, client: &Client, sent: u64) {
    let get_expected_views = |item: u64| {
        (item.to_string(), ((sent + ITEM_COUNT as u64 - 1 - item) / ITEM_COUNT as u64) as i64)
    };
    let mut expected: Vec<_> = (0..ITEM_COUNT as u64).map(get_expected_views).collect();
    expected.sort();
    assert_eq!(
        block_in_place(|| installation.count_exported_views()),
        sent as i64,
        "views saved, against visits sent"
    );
    wait_until("the board has every view once", async || {
        let mut board = client.get_board("all&limit=100").await;
        board.sort();
        board == expected
    })
    .await;
    block_in_place(|| installation.run(&["audit"]));
}

async fn assert_exact_through_kills(kills: u32, visits: u64, batch_size: u64, delay: Duration) {
    let (mut postgres, mut redis) = (Postgres::start(), Redis::start(&[]));
    let installation = Installation::with_stores(&postgres, &redis);
    installation.import_articles(ITEM_COUNT);
    let mut server = installation.serve(&[]);
    let load = Load::start(std::slice::from_ref(&server.client), batch_size, delay);

    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    let (started, mut kill_count) = (Instant::now(), 0);
    while kill_count < kills || load.sent() < visits {
        assert!(
            started.elapsed() < Duration::from_secs(1800),
            "only {} visits got through",
            load.sent()
        );
        tokio::time::sleep(Duration::from_millis(random.random_range(KILL_DELAY_MS))).await;
        block_in_place(|| match (kill_count + random.random_range(0..2)) % 3 {
            0 => server.kill_and_restart(),
            1 => redis.restart(),
            _ => postgres.restart(),
        });
        kill_count += 1;
    }
    let sent = load.finish().await;
    assert_counts_exact(&installation, &server.client, sent).await;
    println!(
        "{kill_count} kills over {sent} visits in {:.0?}: 0 lost, 0 doubled",
        started.elapsed()
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn killing_any_process_keeps_counts_exact() {
    assert_exact_through_kills(12, 10_000, 100, Duration::from_millis(10)).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes minutes: `make soak` runs it"]
async fn soak_through_kills() {
    assert_exact_through_kills(100, 5_000_000, 1000, Duration::from_millis(20)).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes ten minutes: `make soak` runs it"]
async fn soak_with_flat_memory() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    let installation = Installation::embedded();
    installation.import_articles(ITEM_COUNT);
    let server = installation.serve(&[]);
    let connect = async |request: &str| server.client.send_raw(request).await;
    let mut idle = connect("").await;
    let mut never_reading = Vec::new();
    for _ in 0..300 {
        never_reading.push(
            connect("GET /api/v1/rankings/stream?window=now&limit=100 HTTP/1.1\r\n\r\n").await,
        );
    }
    let load = Load::start(std::slice::from_ref(&server.client), 200, Duration::from_millis(20));

    let mut megabytes = Vec::new();
    for second in 1..=600 {
        tokio::time::sleep(SOAK_STEP_INTERVAL).await;
        drop(connect("POST /api/visit HTTP/1.1\r\ncontent-length: 99\r\n\r\nkind=").await);
        server.client.get_text(&format!("/articles/{}", second % ITEM_COUNT)).await;
        megabytes
            .extend((second % 60 == 0).then(|| server.process.read_megabytes("VmRSS").round()));
    }
    // A proxy may reuse a connection after this much idle time.
    idle.write_all(b"GET /healthz HTTP/1.1\r\n\r\n").await.unwrap();
    assert_eq!(
        with_timeout("a response on the idle connection", idle.read_u8()).await.unwrap(),
        b'H'
    );
    let sent = load.finish().await;
    println!("{sent} visits; resident megabytes each minute: {megabytes:?}");
    assert!(megabytes[9] <= megabytes[2] * 1.2);
    assert_counts_exact(&installation, &server.client, sent).await;
}
