//! From a visit to the boards that are open.

use std::time::{Duration, Instant};

use memchr::memmem::Finder;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use crate::harness::{ITEM_COUNT, Stores, get_socket_address, open_board_stream, spawn_visit_load};
use crate::load::{Connection, compute_p99_ms};
use crate::report::{Table, get_rounds};
use crate::support::with_timeout;
use crate::traffic::{self, ItemDistribution};

/// What `/popular` follows.
const STREAM: &str = "/live?window=all&limit=20&language=en&compact=false";
/// Keeps the watched item first on the board, and makes its count easy to find in an event.
const STARTING_VIEWS: u64 = 7_000_000_000;
const MANY_ITEMS: u64 = 100_000;
const VISIT_COUNT: u64 = 100;
/// The background load runs this long before the first measured visit.
const WARM_UP: Duration = Duration::from_secs(2);
/// A prime number, so that the visits meet the server's jobs at different phases.
const VISIT_INTERVAL: Duration = Duration::from_millis(97);

pub async fn measure_stream_latency() {
    hotboard::web::http::server::raise_file_limit();
    let mut table = Table::new(&["open streams", "p99 ms until each shows a visit", "server MB"]);
    let (usual, spread) = (
        (ItemDistribution::LongTail(ITEM_COUNT), 1000),
        (ItemDistribution::Even(MANY_ITEMS), 20_000),
    );
    let cases = [
        ("1", 1, ITEM_COUNT, usual),
        ("1,000", 1000, ITEM_COUNT, usual),
        ("10,000", 10_000, ITEM_COUNT, usual),
        ("1, among 20,000 views a second of 100,000 items", 1, MANY_ITEMS, spread),
    ];
    for (name, readers, items, (crowd, per_second)) in get_rounds(3).flat_map(|_| cases) {
        let stores = Stores::with_articles(items).await;
        let server = stores.serve(&[]).await;
        let watched = serde_json::json!({ "title": "Watched", "views": STARTING_VIEWS });
        server.client.put_item(&format!("article/{items}"), watched).await;
        let mut busy = spawn_visit_load(&server, crowd, per_second).await;
        busy.spawn(open_board_stream(&server, "window=now").await);

        let mut streams = JoinSet::new();
        for _ in 0..readers {
            let (mut socket, mut request) =
                (TcpStream::connect(get_socket_address(&server)).await.unwrap(), Vec::new());
            traffic::write_get_request(&mut request, STREAM);
            socket.write_all(&request).await.unwrap();
            streams.spawn(record_arrival_times(socket));
        }
        tokio::time::sleep(WARM_UP).await;

        let visits = traffic::generate_visits(ItemDistribution::Only(items));
        let (mut connection, mut sent_at) =
            (Connection::open(get_socket_address(&server)).await, Vec::new());
        for _ in 0..VISIT_COUNT {
            sent_at.push(Instant::now());
            assert_eq!(connection.send_request(&visits).await, 1);
            tokio::time::sleep(VISIT_INTERVAL).await;
        }
        let arrivals = with_timeout("every stream to show every visit", streams.join_all()).await;
        let latencies =
            arrivals.iter().flat_map(|times| times.iter().zip(&sent_at).map(|(a, b)| *a - *b));
        let figures = [compute_p99_ms(latencies.collect()), server.process.read_megabytes("VmHWM")];
        table.add(name, &figures);
    }
    table.print();
}

/// When this stream first showed each of the visits.
async fn record_arrival_times(mut socket: TcpStream) -> Vec<Instant> {
    let (mut buffer, mut arrivals) = (Vec::with_capacity(1 << 13), Vec::new());
    let marker = Finder::new("\"views\":\"7,000,000,");
    while (arrivals.len() as u64) < VISIT_COUNT {
        assert!(socket.read_buf(&mut buffer).await.unwrap() > 0, "the stream ended");
        // The end of an event, with or without the end of its HTTP chunk.
        if buffer.ends_with(b"\n\n\r\n") || buffer.ends_with(b"\n\n") {
            let digits = marker.find_iter(&buffer).last().unwrap() + marker.needle().len();
            let shown = str::from_utf8(&buffer[digits..digits + 3]).unwrap().parse().unwrap();
            arrivals.resize(shown, Instant::now());
            buffer.clear();
        }
    }
    arrivals
}
