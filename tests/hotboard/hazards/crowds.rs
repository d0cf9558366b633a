//! Expensive requests, and large numbers of clients.

use std::time::{Duration, Instant};

use futures::future::join_all;
use image::ImageFormat;
use reqwest::Method;
use serde_json::json;
use tokio::io::AsyncReadExt;
use tokio::task::JoinSet;

use crate::images::{create_noise_image, encode_image, upload_image};
use crate::support::editor::Editor;
use crate::support::{Client, with_timeout};

/// How long a client waits for its search before it disconnects.
const ABANDON_DELAY: Duration = Duration::from_millis(200);

fn format_get_request(path: &str) -> String {
    format!("GET {path} HTTP/1.1\r\nhost: localhost\r\n\r\n")
}

/// `readers` clients send requests for five seconds, and each must succeed. Returns the requests
/// per second.
async fn measure_request_rate(
    client: &Client,
    readers: usize,
    path: impl Fn(usize) -> String,
) -> usize {
    let (started, path) = (Instant::now(), &path);
    let reader = async |first: usize| {
        let mut request_count = 0;
        while started.elapsed() < Duration::from_secs(5) {
            let response = client.get(&path(first + request_count * readers)).await;
            response.error_for_status().unwrap().bytes().await.unwrap();
            request_count += 1;
        }
        request_count
    };
    join_all((0..readers).map(reader)).await.into_iter().sum::<usize>() / 5
}

pub async fn abandon_searches(client: &Client) -> String {
    // Every item has each of these, so none is ruled out early.
    let words: Vec<_> = "골목상권보고서whatchangedonthestreet:"
        .chars()
        .cycle()
        .take(98)
        .map(String::from)
        .collect();
    let search =
        percent_encoding::utf8_percent_encode(&words.join(" "), percent_encoding::NON_ALPHANUMERIC)
            .to_string();
    for round in 0..10 {
        let pages = (1..=6).map(|page| {
            format_get_request(&format!("/articles?q={search}&page={}", round * 6 + page))
        });
        let sockets = join_all(pages.map(async |request| client.send_raw(&request).await)).await;
        tokio::time::sleep(ABANDON_DELAY).await;
        drop(sockets);
        client.put_item("article/edited", json!({ "title": format!("Edit {round}") })).await;
    }
    let started = Instant::now();
    assert!(client.get_text("/articles?q=보고서+987654").await.contains("987654: what"));
    format!("the next search took {} ms", started.elapsed().as_millis())
}

pub async fn request_tracked_links(client: &Client) -> String {
    let front = measure_request_rate(client, 64, |number| format!("/?fbclid={number}")).await;
    let board = measure_request_rate(client, 64, |_| "/popular".into()).await;
    let lists = measure_request_rate(client, 64, |number| {
        format!("/articles?page={}", 1 + number % 40_000)
    })
    .await;
    format!("{front} a second, against {board} of `/popular`; {lists} different list pages")
}

pub async fn request_deep_and_long_bodies(client: &Client) -> String {
    client.put_item("article/deep", json!({ "title": "t", "body": ">".repeat(100_000) })).await;
    client.put_item("article/long", json!({ "title": "t", "body": "*a* & ".repeat(80_000) })).await;
    let request = format_get_request("/articles/long").repeat(4);
    let _never_reading = join_all((0..200).map(|_| client.send_raw(&request))).await;
    format!("{} a second", measure_request_rate(client, 8, |_| "/articles/deep".into()).await)
}

pub async fn request_large_image(client: &Client, editor: &Editor<'_>) -> String {
    let file = tokio::task::block_in_place(|| {
        encode_image(&create_noise_image(2000, 1250), ImageFormat::Png)
    });
    assert_eq!(upload_image(editor, "pictured", &file).await.status, 303);
    let path = client.get_item("article/pictured").await["image"].as_str().unwrap().to_owned();
    let request = format_get_request(&path);
    let _never_reading = join_all((0..200).map(|_| client.send_raw(&request))).await;
    let (rate, _) = tokio::join!(
        measure_request_rate(client, 32, |_| path.clone()),
        editor.get_text("/editor/reports")
    );
    format!("32 more readers got it {rate} times a second")
}

/// Reports the longest gap between events of a board that changes continuously.
pub async fn open_many_streams(client: &Client, path: impl Fn(usize) -> String) -> String {
    let (mut readers, opening) = (JoinSet::new(), Instant::now());
    for first in (0..10_000).step_by(50) {
        assert!(opening.elapsed() < Duration::from_secs(120), "only {first} streams opened");
        let open = async |number| {
            let mut socket = client.send_raw(&format_get_request(&path(number))).await;
            let mut status = [0; 12];
            with_timeout("a stream's status line", socket.read_exact(&mut status)).await.unwrap();
            assert_eq!(&status, b"HTTP/1.1 200");
            socket
        };
        for mut socket in join_all((first..first + 50).map(open)).await {
            readers
                .spawn(async move { tokio::io::copy(&mut socket, &mut tokio::io::sink()).await });
        }
    }
    let measured_stream =
        client.request(Method::GET, "/live?window=day&limit=20&language=en&compact=false");
    let (mut measured_stream, started) = (measured_stream.send().await.unwrap(), Instant::now());
    let mut max_event_gap = Duration::ZERO;
    while started.elapsed() < Duration::from_secs(20) {
        let waiting = Instant::now();
        measured_stream.chunk().await.unwrap().unwrap();
        max_event_gap = max_event_gap.max(waiting.elapsed());
    }
    assert!(readers.try_join_next().is_none(), "a stream ended");
    assert!(max_event_gap < Duration::from_millis(1500), "{max_event_gap:?}");
    format!("another board paused for at most {} ms", max_event_gap.as_millis())
}
