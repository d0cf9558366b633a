//! Several instances, and Redis Cluster.

use std::time::Duration;

use rustix::process::Signal;
use serde_json::json;
use tokio::task::block_in_place;

use crate::faults::assert_reports_unsafe_config;
use crate::kills::{ITEM_COUNT, Load, assert_counts_exact};
use crate::support::client::send_visit;
use crate::support::process::Installation;
use crate::support::servers::{Postgres, Redis, find_free_port};
use crate::support::wait::Deadline;
use crate::support::{Client, TestSite, to_rows, wait_until};

#[tokio::test]
async fn two_instances_count_a_reader_once() {
    let first = TestSite::start().await;
    let second = first.start_another(|_| {}).await;
    first.put_articles(&["a"]).await;
    assert_eq!(send_visit(second.build_visit("a", 1)).await, "counted");
    assert_eq!(send_visit(first.build_visit("a", 1)).await, "duplicate");
    for site in [&first, &second] {
        wait_until("each instance shows the view", async || {
            site.get_board("day").await == to_rows([("a", 1)])
        })
        .await;
    }
    second.put_item("article/a", json!({ "title": "t", "hidden": true })).await;
    wait_until("the edit reaches the other", async || first.get_board("day").await.is_empty())
        .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rebuild_and_an_edit_finish_under_continuous_load() {
    let (postgres, redis) = (Postgres::start(), Redis::start(&[]));
    let installation = Installation::with_stores(&postgres, &redis);
    installation.import_articles(20_000);
    let servers = [(); 3].map(|()| installation.serve(&[]));
    let clients = servers.each_ref().map(|server| server.client.clone());
    let load = Load::start(&clients, 1, Duration::ZERO);
    wait_until("more visits are sent", async || load.sent() > 500).await;

    let state = redis.query::<Vec<String>>(&["KEYS", "*:ranker"]).remove(0);
    redis.query::<()>(&["DEL", &state]);
    wait_until("the rankings are built again", async || {
        redis
            .query::<Option<String>>(&["GET", &state])
            .is_some_and(|json| json.contains(r#""sweep":null"#))
    })
    .await;
    clients[0].put_item("article/1", json!({ "title": "t", "group": "moved" })).await;
    wait_until("the edit shows", async || clients[1].get_board("day&group=moved").await.len() == 1)
        .await;
    assert_counts_exact(&installation, &clients[2], load.finish().await).await;
}

fn get_node_id(node: &Redis) -> String {
    node.query(&["CLUSTER", "MYID"])
}

pub fn is_primary(node: &Redis) -> bool {
    node.query::<String>(&["INFO", "replication"]).contains("role:master")
}

/// Three primaries, and a replica of the first.
pub async fn start_cluster() -> [Redis; 4] {
    let bus_ports = [(); 4].map(|()| find_free_port().to_string());
    let nodes = bus_ports.each_ref().map(|bus| {
        Redis::start(&[
            "--cluster-enabled",
            "yes",
            "--cluster-port",
            bus,
            "--cluster-node-timeout",
            "2000",
            "--cluster-require-full-coverage",
            "no",
            "--repl-diskless-sync-delay",
            "0",
        ])
    });
    for (node, [first, last]) in
        nodes.iter().zip([["0", "5460"], ["5461", "10922"], ["10923", "16383"]])
    {
        node.query::<()>(&["CLUSTER", "ADDSLOTSRANGE", first, last]);
    }
    for node in &nodes[1..] {
        node.query::<()>(&[
            "CLUSTER",
            "MEET",
            "127.0.0.1",
            &nodes[0].port.to_string(),
            &bus_ports[0],
        ]);
    }
    let reply_contains = |node: &Redis, request: &[&str], expected: &str| {
        node.query::<String>(request).contains(expected)
    };
    let has_joined = |node| {
        ["cluster_state:ok", "cluster_known_nodes:4"]
            .iter()
            .all(|line| reply_contains(node, &["CLUSTER", "INFO"], line))
    };
    wait_until("the cluster forms", async || nodes.iter().all(has_joined)).await;
    nodes[3].query::<()>(&["CLUSTER", "REPLICATE", &get_node_id(&nodes[0])]);
    wait_until("the replica follows", async || {
        reply_contains(&nodes[3], &["INFO", "replication"], "master_link_status:up")
    })
    .await;
    nodes
}

/// Moves a slot key by key, as `redis-cli --cluster reshard` does.
fn migrate_slot(slot: &str, from: &Redis, to: &Redis) {
    to.query::<()>(&["CLUSTER", "SETSLOT", slot, "IMPORTING", &get_node_id(from)]);
    from.query::<()>(&["CLUSTER", "SETSLOT", slot, "MIGRATING", &get_node_id(to)]);
    let deadline = Deadline::new(&format!("the migration of slot {slot}"));
    loop {
        deadline.check();
        let keys: Vec<String> = from.query(&["CLUSTER", "GETKEYSINSLOT", slot, "10"]);
        if keys.is_empty() {
            break;
        }
        let port = to.port.to_string();
        let command = ["MIGRATE", "127.0.0.1", &port, "", "0", "5000", "KEYS"]
            .into_iter()
            .chain(keys.iter().map(String::as_str));
        from.query::<()>(&command.collect::<Vec<_>>());
    }
    for node in [to, from] {
        node.query::<()>(&["CLUSTER", "SETSLOT", slot, "NODE", &get_node_id(to)]);
    }
}

fn list_used_slots(node: &Redis) -> Vec<String> {
    let logs: Vec<String> = node.query(&["KEYS", "*:log"]);
    logs.iter().map(|log| node.query::<u16>(&["CLUSTER", "KEYSLOT", log]).to_string()).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn counts_stay_exact_through_slot_migrations_and_failovers() {
    let (postgres, mut nodes) = (Postgres::start(), start_cluster().await);
    let installation = Installation::with_stores(&postgres, &nodes[1]);
    installation.import_articles(ITEM_COUNT);
    let servers = [installation.serve(&[]), installation.serve(&[])];
    let clients = servers.each_ref().map(|server| server.client.clone());
    let load = Load::start(&clients, 50, Duration::from_millis(20));
    let wait_for_more_visits = async || {
        let sent = load.sent();
        wait_until("more visits are sent", async || load.sent() > sent + 2000).await;
    };

    wait_for_more_visits().await;
    assert!(nodes[..3].iter().map(|node| list_used_slots(node).len()).eq([5, 6, 5]));
    for primary in &nodes[..3] {
        assert_reports_unsafe_config(&clients[0], primary).await;
    }
    for from in &nodes[1..3] {
        block_in_place(|| {
            list_used_slots(from)
                .iter()
                .take(2)
                .for_each(|slot| migrate_slot(slot, from, &nodes[0]))
        });
        wait_for_more_visits().await;
    }
    // A planned failover waits for the replica, so it loses nothing.
    nodes[3].query::<()>(&["CLUSTER", "FAILOVER"]);
    wait_until("the replica is promoted", async || is_primary(&nodes[3]) && !is_primary(&nodes[0]))
        .await;
    wait_for_more_visits().await;
    let sent = load.finish().await;
    assert_counts_exact(&installation, &clients[1], sent).await;

    // A crash loses nothing either, once every view is saved and replicated.
    wait_until("the former primary follows", async || {
        nodes[0].query::<String>(&["INFO", "replication"]).contains("master_link_status:up")
    })
    .await;
    nodes[3].kill();
    wait_until("the former primary is promoted", async || is_primary(&nodes[0])).await;
    assert_every_shard_counts(&installation, &clients, sent).await;
}

/// Sends a visit to each item, after the `sent` ones.
async fn assert_every_shard_counts(installation: &Installation, clients: &[Client], sent: u64) {
    for (reader, client) in (sent..sent + ITEM_COUNT as u64).zip(clients.iter().cycle()) {
        let item = (reader % ITEM_COUNT as u64).to_string();
        let visit =
            async || client.build_visit(&item, reader).send().await.unwrap().status() == 200;
        wait_until("each shard counts again", visit).await;
    }
    let (reader, last) = (sent as u32, &clients[clients.len() - 1]);
    wait_until("a reader of one instance shows on another", async || {
        crate::presence::send_heartbeat(clients[0].build_heartbeat("7", reader, 0, true)).await;
        last.get_board("reading").await.iter().any(|(id, _)| id == "7")
    })
    .await;
    let is_ready = async || clients[0].get("/readyz").await.status() == 200;
    wait_until("the instance is ready", is_ready).await;
    assert_counts_exact(installation, &clients[0], sent + ITEM_COUNT as u64).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_hung_primary_is_replaced_by_its_replica() {
    let (postgres, nodes) = (Postgres::start(), start_cluster().await);
    let mut installation = Installation::with_stores(&postgres, &nodes[0]);
    installation.import_articles(ITEM_COUNT);
    let server = installation.serve(&[]);
    let clients = [server.client.clone()];
    assert_every_shard_counts(&installation, &clients, 0).await;

    nodes[0].process.send_signal(Signal::STOP);
    wait_until("the replica is promoted", async || is_primary(&nodes[3])).await;
    // A new command knows only the node in the URL.
    installation.variables.push(("REDIS_URL", nodes[1].url()));
    assert_every_shard_counts(&installation, &clients, ITEM_COUNT as u64).await;
}
