//! Filtered boards and the API on a large site.

use std::fmt::Write;
use std::time::Instant;

use reqwest::Method;
use serde_json::json;

use crate::harness::{MILLION, Stores, get_socket_address, spawn_visit_load};
use crate::load::{Connection, SHORT_RUN, run_load};
use crate::report::{Table, get_rounds, measure_ms};
use crate::support::Client;
use crate::support::process::Server;
use crate::traffic::{self, BATCH_SIZE, ItemDistribution};

const STARTING_VIEWS: u64 = 7_000_000_000;

/// Every item starts with views, so that the rankings are full.
async fn create_tagged_stores() -> Stores {
    let mut file = String::from("id;title;group;views;tags\n");
    for id in 0..MILLION {
        let group = format!("City {} > District {}", id % 7, id % 250);
        let views = if id == 0 { STARTING_VIEWS } else { 1 + id * 7919 % 100_003 };
        let tags = format!("rare {},middling {},common {}", id % 10_000, id % 100, id % 3);
        writeln!(file, "{id};Story {id};{group};{views};{tags}").unwrap();
    }
    Stores::with_csv(&file).await
}

/// Each round has a new server, so that a first request finds empty caches.
pub async fn measure_filtered_boards() {
    let stores = create_tagged_stores().await;
    // The first item has all these values, and leads every board.
    let filters = [
        ("none", ""),
        ("a rare tag, of 100 items", "facet=tags:rare+0"),
        ("a tag of 10,000", "facet=tags:middling+0"),
        ("a common tag, of 333,334", "facet=tags:common+0"),
        ("a common tag in a city", "facet=tags:common+0&group=City+0"),
    ];
    let mut boards = Table::new(&[
        "filter, of all time",
        "first request, ms",
        "requests/s",
        "p99 ms",
        "visit to stream, ms",
    ]);
    let (mut first_requests, mut memory) =
        (Table::new(&["first request", "ms"]), Table::new(&["", "MB"]));
    for round in get_rounds(3) {
        let server = stores.serve(&[]).await;
        server.client.get_text("/articles?q=ready").await;
        let _busy = spawn_visit_load(&server, ItemDistribution::LongTail(MILLION), 1000).await;
        for (name, filter) in filters {
            let path = format!("/api/v1/rankings?window=all&{filter}");
            let first = measure_ms(server.client.get_text(&path)).await;
            let run = run_load(
                get_socket_address(&server),
                256,
                &traffic::generate_page_requests(&path),
                SHORT_RUN,
            )
            .await;
            let delay = measure_stream_latency(&server, filter).await;
            boards.add(name, &[first, run.per_second, run.p99_ms, delay]);
        }
        measure_other_requests(&server.client, round, &mut first_requests).await;
        memory.add("the server's peak", &[server.process.read_megabytes("VmHWM")]);
    }
    [boards, first_requests, memory].into_iter().for_each(Table::print);
}

/// The median of 21.
async fn measure_stream_latency(server: &Server, filter: &str) -> f64 {
    let mut stream =
        server.client.get(&format!("/api/v1/rankings/stream?window=all&limit=1&{filter}")).await;
    let (visits, mut connection) = (
        traffic::generate_batches(&server.client.key, ItemDistribution::Only(0), BATCH_SIZE),
        Connection::open(get_socket_address(server)).await,
    );
    let mut delays = Vec::new();
    for _ in 0..21 {
        // More than the other traffic adds to this item meanwhile.
        let expected_views = server.client.get_total("0").await + BATCH_SIZE as i64;
        let sent = Instant::now();
        connection.send_request(&visits).await;
        loop {
            assert!(sent.elapsed().as_secs() < 30, "the visits never showed for {filter:?}");
            let event = stream.chunk().await.unwrap().unwrap();
            let ranking: serde_json::Value =
                serde_json::from_slice(&event["data: ".len()..]).unwrap_or_default();
            if ranking["items"][0]["views"].as_i64() >= Some(expected_views) {
                break;
            }
        }
        delays.push(sent.elapsed().as_secs_f64() * 1000.0);
    }
    delays.sort_by(f64::total_cmp);
    delays[10]
}

async fn measure_other_requests(client: &Client, round: usize, table: &mut Table) {
    let paths = [
        "/api/v1/facets/tags?window=all",
        "/api/v1/facets/group?window=all&group=City+1",
        "/api/v1/rankings?from=2026-12-01&facet=tags:common+1",
        "/api/v1/rankings?window=all&exclude=0&fields=summary,tags",
        "/popular?window=all&group=City+2",
        "/articles?facet=tags:rare+7",
        "/api/v1/items?limit=1000&cursor=900000",
        "/api/v1/history?kind=article&id=0&by=hour",
        "/sitemap.xml",
        "/sitemap/150.xml",
    ];
    let time = async |request: reqwest::RequestBuilder| {
        let answered =
            async { drop(request.send().await.unwrap().error_for_status().unwrap().bytes().await) };
        [measure_ms(answered).await]
    };
    for path in paths {
        table.add(&format!("`{path}`"), &time(client.request_with_key(Method::GET, path)).await);
    }
    let title = format!("New {round}");
    // Not the first item, which must keep its group for the next round.
    let item = |index| json!({ "kind": "article", "id": 1 + index * 997, "title": title });
    let items: Vec<_> = (0..1000).map(item).collect();
    let batch =
        client.request_with_key(Method::POST, "/api/v1/items").json(&json!({ "items": items }));
    table.add("`POST /api/v1/items`, 1,000", &time(batch).await);
    let patch = client
        .request_with_key(Method::PATCH, "/api/v1/items/article/5")
        .json(&json!({ "tags": [title] }));
    table.add("`PATCH` of one item", &time(patch).await);
}
