//! How streams share the server.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering};
use std::time::Duration;

use futures::StreamExt;
use hotboard::base::signals::Signals;
use hotboard::web::http::streams::{Streams, Topic, TopicClass};
use tokio::io::AsyncReadExt;

use crate::support::{TestSite, wait_until, with_timeout};

const VERSION_INTERVAL: Duration = Duration::from_millis(5);

fn start_streams() -> Arc<Streams> {
    let signals = Arc::new(Signals::new(1));
    let streams = Streams::new(signals.clone(), Default::default(), Default::default());
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(VERSION_INTERVAL).await;
            signals.increment_version();
        }
    });
    streams
}

fn build_topic(topic_class: TopicClass, name: impl ToString) -> Topic {
    Topic { class: topic_class, name: name.to_string(), min_interval: Duration::ZERO }
}

#[tokio::test]
async fn hung_topics_block_only_their_own_class() {
    let streams = start_streams();
    let started_count = Arc::new(AtomicU8::new(0));
    for (topic_class, name) in
        [TopicClass::Filtered, TopicClass::Historical].into_iter().cycle().zip(0..200)
    {
        let (streams, started_count) = (streams.clone(), started_count.clone());
        let hang = move || {
            started_count.fetch_add(1, Ordering::Relaxed);
            std::future::pending()
        };
        tokio::spawn(async move {
            streams.subscribe(build_topic(topic_class, name), hang).await.map(drop)
        });
    }
    wait_until("all streams are open", async || streams.open_count() == 200).await;

    let count = AtomicU8::new(0);
    let next =
        move || std::future::ready(Ok(count.fetch_add(1, Ordering::Relaxed).to_string().into()));
    let events = streams.subscribe(build_topic(TopicClass::Main, "board"), next).await.unwrap();
    assert_eq!(with_timeout("three events", events.take(3).count()).await, 3);
    assert!(
        started_count.load(Ordering::Relaxed) <= 64,
        "16 at once in each of the two queues of two classes"
    );
}

#[tokio::test]
async fn subscribers_get_each_change_once() {
    let (streams, value) = (start_streams(), Arc::new(AtomicU8::new(1)));
    let contents: [Arc<str>; 3] = ["0", "1", "2"].map(Arc::from);
    let (current_value, shared) = (value.clone(), Arc::new(contents));
    let contents = shared.clone();
    let build_count = Arc::new(AtomicUsize::new(0));
    let counter = build_count.clone();
    let build_event = move || {
        counter.fetch_add(1, Ordering::Relaxed);
        let content = shared[usize::from(current_value.load(Ordering::Relaxed))].clone();
        std::future::ready(Ok(content))
    };
    let mut readers = Vec::new();
    for _ in 0..100 {
        readers.push(
            streams
                .subscribe(build_topic(TopicClass::Main, "board"), build_event.clone())
                .await
                .unwrap(),
        );
    }
    for expected in ["1", "2"] {
        for reader in &mut readers {
            assert_eq!(&*with_timeout("an event", reader.next()).await.unwrap(), expected);
        }
        // The topic publishes an event that its subscribers already have. A second build proves that
        // the first one has been sent.
        let count_before = build_count.load(Ordering::Relaxed);
        wait_until("the topic has built two events", async || {
            build_count.load(Ordering::Relaxed) >= count_before + 2
        })
        .await;
        value.store(2, Ordering::Relaxed);
    }
    wait_until("every event is dropped", async || {
        contents.iter().all(|content| Arc::strong_count(content) == 1)
    })
    .await;
}

#[tokio::test]
async fn a_pipelined_stream_ends_when_its_client_disconnects() {
    let site = TestSite::start().await;
    let stream = "/api/v1/rankings/stream?window=day";
    let requests = [("HEAD", stream), ("GET", "/healthz"), ("GET", stream)]
        .map(|(method, path)| format!("{method} {path} HTTP/1.1\r\nhost: localhost\r\n\r\n"));
    let (mut socket, mut responses) = (site.send_raw(&requests.concat()).await, Vec::new());
    with_timeout("the first event", async {
        while !responses.ends_with(b"\"items\":[]}\n\n\r\n") {
            assert_ne!(socket.read_buf(&mut responses).await.unwrap(), 0);
        }
    })
    .await;
    let responses = String::from_utf8(responses).unwrap();
    let count = |text| responses.matches(text).count();
    assert_eq!([count("200 OK"), count("allow-origin: *"), count("data: ")], [3, 2, 1]);
    assert_eq!(site.app.streams.open_count(), 1);
    drop(socket);
    wait_until("the stream's permit is released", async || site.app.streams.open_count() == 0)
        .await;
}

#[tokio::test]
async fn a_publisher_panic_ends_its_streams_and_frees_the_topic() {
    let (streams, build_count) = (start_streams(), Arc::new(AtomicU8::new(0)));
    let build_data = move || {
        let count = build_count.fetch_add(1, Ordering::Relaxed);
        assert_ne!(count, 1, "the publisher's first build panics");
        std::future::ready(Ok(count.to_string().into()))
    };
    for expected_count in [1, 3] {
        let events =
            streams.subscribe(build_topic(TopicClass::Main, "board"), build_data.clone()).await;
        let event_count = events.unwrap().take(3).count();
        let event_count = tokio::time::timeout(Duration::from_secs(30), event_count).await;
        assert_eq!(event_count, Ok(expected_count));
    }
}
