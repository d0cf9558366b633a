//! A closed loop of requests. It shares the machine with the servers, so it does as little as an
//! HTTP client can.

use std::sync::Arc;
use std::time::{Duration, Instant};

use memchr::memmem::Finder;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use crate::support::wait::TIMEOUT;

/// Writes the next request into an empty buffer.
pub type RequestWriter = Arc<dyn Fn(&mut Vec<u8>) + Send + Sync>;

#[derive(Clone, Copy)]
pub struct LoadResult {
    pub per_second: f64,
    pub p99_ms: f64,
    /// The number of visits that the responses reported as counted.
    pub counted: u64,
}

pub const SHORT_RUN: Duration = Duration::from_secs(2);
/// Spans several of the ranker's and the archiver's longest delays.
pub const LONG_RUN: Duration = Duration::from_secs(10);

pub async fn run_load(
    address: &str,
    connections: usize,
    requests: &RequestWriter,
    duration: Duration,
) -> LoadResult {
    let mut open_connections = Vec::new();
    for _ in 0..connections {
        open_connections.push(Connection::open(address).await);
    }
    let (started, mut workers) = (Instant::now(), JoinSet::new());
    for mut connection in open_connections {
        let requests = requests.clone();
        workers.spawn(async move {
            let (mut latencies, mut counted, mut sent_at) = (Vec::new(), 0, Instant::now());
            while sent_at - started < duration {
                counted += connection.send_request(&requests).await;
                let previous_sent_at = std::mem::replace(&mut sent_at, Instant::now());
                latencies.push(sent_at - previous_sent_at);
            }
            (latencies, counted)
        });
    }
    let results = tokio::time::timeout(duration + TIMEOUT, workers.join_all()).await;
    let results = results.expect("a request got no response");
    let seconds = started.elapsed().as_secs_f64();
    let latencies: Vec<_> = results.iter().flat_map(|(latencies, _)| latencies).copied().collect();
    LoadResult {
        per_second: latencies.len() as f64 / seconds,
        counted: results.iter().map(|(_, counted)| counted).sum(),
        p99_ms: compute_p99_ms(latencies),
    }
}

pub fn compute_p99_ms(mut latencies: Vec<Duration>) -> f64 {
    let index = latencies.len() * 99 / 100;
    latencies.select_nth_unstable(index).1.as_secs_f64() * 1000.0
}

/// One keep-alive connection.
pub struct Connection {
    socket: TcpStream,
    buffer: Vec<u8>,
    counted: Finder<'static>,
}

impl Connection {
    pub async fn open(address: &str) -> Self {
        let socket = TcpStream::connect(address).await.unwrap();
        socket.set_nodelay(true).unwrap();
        Self { socket, buffer: Vec::with_capacity(1 << 15), counted: Finder::new("\"counted\"") }
    }

    /// Sends one request, which must succeed, and returns the number of visits counted.
    pub async fn send_request(&mut self, requests: &RequestWriter) -> u64 {
        self.buffer.clear();
        requests(&mut self.buffer);
        self.socket.write_all(&self.buffer).await.unwrap();
        self.buffer.clear();
        loop {
            assert!(
                self.socket.read_buf(&mut self.buffer).await.unwrap() > 0,
                "the server closed the connection"
            );
            if let Some(body) = parse_complete_body(&self.buffer) {
                let is_json = body.starts_with(b"{");
                return if is_json { self.counted.find_iter(body).count() as u64 } else { 0 };
            }
        }
    }
}

fn parse_complete_body(received: &[u8]) -> Option<&[u8]> {
    let mut headers = [httparse::EMPTY_HEADER; 12];
    let mut response = httparse::Response::new(&mut headers);
    let httparse::Status::Complete(head) = response.parse(received).unwrap() else { return None };
    if response.code == Some(204) {
        return Some(&[]);
    }
    assert_eq!(response.code, Some(200), "{}", String::from_utf8_lossy(received));
    let length =
        response.headers.iter().find(|header| header.name == "content-length").unwrap().value;
    received.get(head..head + str::from_utf8(length).unwrap().parse::<usize>().unwrap())
}
