//! A site of a million items under an open-loop load: visits are sent at a constant rate whether or
//! not earlier ones have finished, so that a stall shows in every visit that it delays.

use std::fmt::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::process::Signal;
use tokio::task::{JoinSet, block_in_place};
use tokio_util::sync::CancellationToken;

use crate::kills::{ITEM_COUNT, send_until_answered};
use crate::support::process::{Installation, Server};
use crate::support::wait::{COMMAND_TIMEOUT, wait_until_with_timeout};
use crate::support::{Client, wait_until};

pub const GROUP_COUNT: usize = 2000;
const VISIT_INTERVAL: Duration = Duration::from_millis(5);
/// The visits of this period after a hazard are measured with it.
const COOLDOWN: Duration = Duration::from_secs(1);
const MAX_P99: Duration = Duration::from_millis(250);
const MAX_MEGABYTES: f64 = 500.0;
const MAX_EXIT_TIME: Duration = Duration::from_secs(5);

/// A fifth of the items start with views, but not those that are visited.
pub fn write_catalogue(installation: &Installation, variant: &str) {
    let mut file = String::from("id,title,group,views\n");
    for id in 0..1_000_000 {
        let views = if (ITEM_COUNT..200_000 + ITEM_COUNT).contains(&id) { 1 + id % 47 } else { 0 };
        let title = format!("골목 상권 보고서 {id}: what changed on the {variant} street");
        writeln!(file, "{id},{title},Group {},{views}", id % GROUP_COUNT).unwrap();
    }
    std::fs::write(installation.get_path("articles.csv"), file).unwrap();
}

pub struct Visit {
    pub item: u64,
    pub sent_at: Instant,
    pub latency: Duration,
}

pub struct SteadyLoad<'a> {
    pub installation: &'a Installation,
    pub server: Server,
    visits: Arc<Mutex<Vec<Visit>>>,
    /// The hazards that exceeded a limit. The others still run, so that the table is complete.
    failed: Mutex<Vec<String>>,
    stop: CancellationToken,
    sender: std::thread::JoinHandle<u64>,
}

impl<'a> SteadyLoad<'a> {
    pub async fn start(installation: &'a Installation, arguments: &[&str]) -> Self {
        write_catalogue(installation, "first");
        let server = block_in_place(|| {
            installation.run(&["import", "article", "articles.csv"]);
            installation.serve(arguments)
        });
        let is_built = async || !server.client.is_stale().await;
        wait_until_with_timeout("the rankings are built", COMMAND_TIMEOUT, is_built).await;

        let (visits, stop) = (Arc::default(), CancellationToken::new());
        // On a thread of its own, so that the hazards' clients do not delay it.
        let sending =
            send_visits(server.client.base_url.clone(), Arc::clone(&visits), stop.clone());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let sender = std::thread::spawn(move || runtime.block_on(sending));
        println!(
            "\n| beside 200 visits a second | their p99 ms | slowest ms | peak MB so far | found |\n|---|---|---|---|---|"
        );
        Self { installation, server, visits, failed: Mutex::default(), stop, sender }
    }

    /// Runs `hazard`, which returns a summary for the table.
    pub async fn run_scenario(&self, name: &str, hazard: impl Future<Output = String>) {
        self.run_hazard_filtered(name, hazard, |_| true).await;
    }

    /// The latency limit applies only to the visits that `is_limit_applied` selects. Returns the
    /// others.
    pub async fn run_hazard_filtered(
        &self,
        name: &str,
        hazard: impl Future<Output = String>,
        is_limit_applied: impl Fn(&Visit) -> bool,
    ) -> Vec<Visit> {
        self.visits.lock().clear();
        let summary = hazard.await;
        tokio::time::sleep(COOLDOWN).await;
        let (mut measured, others): (Vec<_>, _) =
            self.visits.lock().drain(..).partition(is_limit_applied);
        measured.sort_by_key(|visit| visit.latency);
        let [p99, slowest] =
            [measured.len() * 99 / 100, measured.len() - 1].map(|at| measured[at].latency);
        let megabytes = self.server.process.read_megabytes("VmHWM");
        println!(
            "| {name} | {} | {} | {megabytes:.0} | {summary} |",
            p99.as_millis(),
            slowest.as_millis()
        );
        if p99 > MAX_P99 || megabytes > MAX_MEGABYTES {
            self.failed.lock().push(name.into());
        }
        others
    }

    /// Ends the visits, sends SIGTERM while `busy` runs, and checks every total.
    pub async fn finish(mut self, busy: impl Future<Output = String>) {
        self.stop.cancel();
        let sent = block_in_place(|| self.sender.join().unwrap());
        let client = &self.server.client;
        for item in 0..ITEM_COUNT as u64 {
            let expected = ((sent + ITEM_COUNT as u64 - 1 - item) / ITEM_COUNT as u64) as i64;
            wait_until("its total is exact", async || {
                client.get_total(&item.to_string()).await == expected
            })
            .await;
        }
        let mut busy = std::pin::pin!(busy);
        let _ = tokio::time::timeout(Duration::from_millis(500), &mut busy).await;
        let signalled = Instant::now();
        block_in_place(|| self.server.process.stop_with(Signal::TERM));
        let exit = signalled.elapsed();
        assert!(exit <= MAX_EXIT_TIME, "{exit:?}");
        assert_eq!(block_in_place(|| self.installation.count_exported_views()), sent as i64);
        block_in_place(|| self.installation.run(&["audit"]));
        println!("\n{sent} visits: 0 lost, 0 doubled. It exited {exit:.1?} after SIGTERM.");
        assert_eq!(*self.failed.lock(), [""; 0]);
    }
}

/// Returns how many visits it sent. It ends by itself within an hour.
async fn send_visits(
    base_url: String,
    visits: Arc<Mutex<Vec<Visit>>>,
    stop: CancellationToken,
) -> u64 {
    let (clients, mut running) = ([Client::new(base_url, String::new())], JoinSet::new());
    let (mut ticks, mut sent) = (tokio::time::interval(VISIT_INTERVAL), 0);
    while !stop.is_cancelled() && sent < 720_000 {
        let (sent_at, clients, visits) =
            (ticks.tick().await.into_std(), clients.clone(), visits.clone());
        running.spawn(async move {
            send_until_answered(&clients, 0, sent, 1).await;
            visits.lock().push(Visit {
                item: sent % ITEM_COUNT as u64,
                sent_at,
                latency: sent_at.elapsed(),
            });
        });
        sent += 1;
        while let Some(ended) = running.try_join_next() {
            ended.unwrap();
        }
    }
    running.join_all().await;
    sent
}
