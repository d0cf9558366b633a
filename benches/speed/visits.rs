//! Counting.

use std::hint::black_box;

use hotboard::counting::agent::is_bot;

use crate::baseline::{Baseline, EMPTY_PATH};
use crate::full_features::FullFeatureSite;
use crate::harness::{
    ITEM_COUNT, MILLION, Stores, get_socket_address, read_server_cpu_seconds, sum_redis_info,
};
use crate::load::{Connection, LONG_RUN, RequestWriter, SHORT_RUN, run_load};
use crate::report::{Table, format_integer, get_rounds, measure_ms};
use crate::support::BROWSER;
use crate::support::servers::Redis;
use crate::support::wait::COMMAND_TIMEOUT;
use crate::traffic::{self, BATCH_SIZE, ItemDistribution, VISIT_PATH};

const LONG_TAIL: ItemDistribution = ItemDistribution::LongTail(ITEM_COUNT);

pub struct Case {
    name: &'static str,
    connections: usize,
    crowd: ItemDistribution,
    /// One visit in `new_every` is a new visitor's.
    new_every: u64,
    /// Makes Hotboard's requests from its key, if they are batches.
    batches: Option<fn(&str, ItemDistribution, u64) -> RequestWriter>,
}

const DEFAULT_CASE: Case =
    Case { name: "long tail", connections: 256, crowd: LONG_TAIL, new_every: 1, batches: None };

pub const DISTRIBUTIONS: [Case; 2] = [
    DEFAULT_CASE,
    Case { name: "one viral item", crowd: ItemDistribution::Only(0), ..DEFAULT_CASE },
];
pub const REPEATS: [Case; 1] = [Case { name: "80% repeats", new_every: 5, ..DEFAULT_CASE }];
pub const FEW_CONNECTIONS: [Case; 2] = [
    Case { name: "16 connections", connections: 16, ..DEFAULT_CASE },
    Case { name: "1 connection", connections: 1, ..DEFAULT_CASE },
];
pub const BATCHES: [Case; 2] = [
    Case { name: "batches", batches: Some(traffic::generate_batches), ..DEFAULT_CASE },
    Case {
        name: "batches with referrers",
        batches: Some(traffic::generate_referred_batches),
        ..DEFAULT_CASE
    },
];

pub async fn compare_with_textbook(cases: &[Case]) {
    let (site, baseline) = (FullFeatureSite::start().await, Baseline::start().await);
    let mut rates = Table::new(&["case", "visits/s", "× the textbook's", "× an empty handler's"]);
    let mut costs = Table::new(&[
        "case",
        "p99 ms",
        "× the textbook's",
        "Redis µs/view",
        "× the textbook's",
        "server µs/visit",
    ]);
    for case in cases {
        for _ in get_rounds(5) {
            let (ours, server_cost) = case.measure_hotboard(&site).await;
            let theirs = case.measure_textbook(&baseline).await;
            let requests =
                traffic::generate_referred_visits(EMPTY_PATH, case.crowd, case.new_every);
            let empty = run_load(&baseline.address, case.connections, &requests, SHORT_RUN).await;
            let Measurement { rate, p99, redis_cost } = ours;
            rates.add(case.name, &[rate, rate / theirs.rate, rate / empty.per_second]);
            let (p99_ratio, redis_ratio) = (p99 / theirs.p99, redis_cost / theirs.redis_cost);
            costs.add(case.name, &[p99, p99_ratio, redis_cost, redis_ratio, server_cost]);
        }
    }
    rates.print();
    costs.print();
    site.stores.installation.run(&["audit"]);
}

struct Measurement {
    rate: f64,
    p99: f64,
    /// Microseconds of Redis's processor time for each view.
    redis_cost: f64,
}

impl Case {
    /// Also gives the server's own microseconds for each visit.
    async fn measure_hotboard(&self, site: &FullFeatureSite) -> (Measurement, f64) {
        let FullFeatureSite { server, stores, .. } = site;
        let (connections, length, requests) = match self.batches {
            Some(batches) => (8, BATCH_SIZE, batches(&server.client.key, self.crowd, BATCH_SIZE)),
            None => (self.connections, 1, self.generate_single_visits()),
        };
        delete_visitor_sets(&stores.redis);
        let (saved, in_use) =
            (stores.count_saved_views().await, site.spawn_background_load().await);
        let (redis_before, before) =
            (read_redis_cpu_seconds(&stores.redis), read_server_cpu_seconds(server));
        let run = run_load(get_socket_address(server), connections, &requests, LONG_RUN).await;
        drop(in_use);
        stores.assert_saved(saved + run.counted).await;

        let rate = run.per_second * length as f64;
        let redis_cost =
            (read_redis_cpu_seconds(&stores.redis) - redis_before) * 1e6 / run.counted as f64;
        let server_cost =
            (read_server_cpu_seconds(server) - before) * 1e6 / rate / LONG_RUN.as_secs_f64();
        (Measurement { rate, p99: run.p99_ms, redis_cost }, server_cost)
    }

    async fn measure_textbook(&self, baseline: &Baseline) -> Measurement {
        baseline.redis.query::<()>(&["FLUSHALL"]);
        let before = read_redis_cpu_seconds(&baseline.redis);
        let run =
            run_load(&baseline.address, self.connections, &self.generate_single_visits(), LONG_RUN)
                .await;
        let redis_cost =
            (read_redis_cpu_seconds(&baseline.redis) - before) * 1e6 / run.counted as f64;
        assert_eq!(baseline.count_stored_views(), run.counted);
        Measurement { rate: run.per_second, p99: run.p99_ms, redis_cost }
    }

    fn generate_single_visits(&self) -> RequestWriter {
        traffic::generate_referred_visits(VISIT_PATH, self.crowd, self.new_every)
    }
}

fn read_redis_cpu_seconds(redis: &Redis) -> f64 {
    sum_redis_info(redis, &["used_cpu_user", "used_cpu_sys"])
}

/// What each feature takes from the rate of a site that uses none.
pub async fn measure_feature_costs() {
    let (full, stores) = (FullFeatureSite::start().await, Stores::with_articles(ITEM_COUNT).await);
    let server = stores.serve(&[]).await;
    let (plain, referred) = (
        traffic::generate_visits(LONG_TAIL),
        traffic::generate_referred_visits(VISIT_PATH, LONG_TAIL, 1),
    );
    let mut table = Table::new(&["single visits", "visits/s", "× a plain site's"]);
    for _ in get_rounds(3) {
        let unused = stores.run_load(&server, 256, &plain, LONG_RUN).await.per_second;
        let mut add = |name, rate| table.add(name, &[rate, rate / unused]);
        add("with referrers", stores.run_load(&server, 256, &referred, LONG_RUN).await.per_second);

        let (saved, in_use) =
            (full.stores.count_saved_views().await, full.spawn_background_load().await);
        let run = run_load(get_socket_address(&full.server), 256, &plain, LONG_RUN).await;
        drop(in_use);
        full.stores.assert_saved(saved + run.counted).await;
        add("with tags, readers, open boards and alerts", run.per_second);
    }
    table.print();
}

/// Like the textbook design's runs, each run starts with no stored visitors.
fn delete_visitor_sets(redis: &Redis) {
    let sets: Vec<String> = redis.query(&["KEYS", "*}:[0-9]*"]);
    if !sets.is_empty() {
        redis
            .query::<()>(&Vec::from_iter(["DEL"].into_iter().chain(sets.iter().map(|key| &**key))));
    }
}

/// All visits go to one item, so that the rankings take no room.
pub async fn measure_visitor_memory() {
    let stores = Stores::with_articles(1).await;
    let server = stores.installation.serve(&[]);
    let batches =
        traffic::generate_batches(&server.client.key, ItemDistribution::Only(0), BATCH_SIZE);
    let (mut connection, mut counted) = (Connection::open(get_socket_address(&server)).await, 0);
    let before = sum_redis_info(&stores.redis, &["used_memory"]);
    let mut table = Table::new(&["visits remembered", "bytes each in Redis"]);
    for visits in [MILLION, 10 * MILLION] {
        let sending = async {
            while counted < visits {
                counted += connection.send_request(&batches).await;
            }
        };
        tokio::time::timeout(COMMAND_TIMEOUT, sending).await.expect("the batches timed out");
        stores.assert_saved(counted).await;
        let bytes = (sum_redis_info(&stores.redis, &["used_memory"]) - before) / counted as f64;
        table.add(&format_integer(counted), &[bytes]);
    }
    table.print();
}

pub async fn measure_screening() {
    let mut table = Table::new(&["user agent", "nanoseconds to screen"]);
    let agents: Vec<_> = (0..MILLION).map(|index| format!("{BROWSER} new/{index}")).collect();
    for _ in get_rounds(3) {
        let bots = agents.iter().filter(|agent| is_bot(agent.as_bytes()));
        table.add("new", &[measure_ms(async { black_box(bots.count()) }).await]);
    }
    table.print();
}
