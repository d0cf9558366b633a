//! Publishes stream events by topic. All subscribers of a topic share one publisher task, which
//! builds each event once. A slow subscriber skips events, and delays no other.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt};
use parking_lot::Mutex;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, broadcast};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::base::error::{Error, Result};
use crate::base::health::Health;
use crate::base::item_no::ItemNo;
use crate::base::signals::Signals;
use crate::base::tasks::Tasks;
use crate::ranking::reader::period::Period;
use crate::ranking::reader::query::BoardQuery;

pub const MAX_OPEN_STREAMS: usize = 20_000;
/// The [`Topic::min_interval`] of boards and reader counts.
pub const MIN_EVENT_INTERVAL: Duration = Duration::from_millis(60);
/// An unchanged event is resent at this interval, so that proxies and clients keep the connection.
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(15);
/// For each semaphore of a [`ClassState`]. It bounds the calls that are ahead of a visit in Redis.
const MAX_CONCURRENT_BUILDS: usize = 16;
/// It bounds the sends that are ahead of a visit on the async workers.
const MAX_CONCURRENT_SENDS: usize = 64;
const DELAY_PER_SUBSCRIBER: Duration = Duration::from_micros(30);

/// The `data` field of a server-sent event.
pub type EventData = Arc<str>;

/// A topic delays only the other topics of its class. Clients can create any number of `Filtered`
/// and `Historical` topics.
#[derive(Clone, Copy)]
pub enum TopicClass {
    /// The current boards of the whole site or of one kind.
    Main,
    /// Filtered boards, and the streams of detail pages.
    Filtered,
    Historical,
}

impl TopicClass {
    /// `item` is the item whose total and rank are sent with the board, if any.
    pub fn for_query(query: &BoardQuery, item: Option<ItemNo>) -> Self {
        let is_filtered =
            query.filter.has_conditions() || !query.excluded.is_empty() || item.is_some();
        match query.period {
            Period::Current(_) if is_filtered => Self::Filtered,
            Period::Current(_) => Self::Main,
            _ => Self::Historical,
        }
    }

    /// `Main` topics are prefixes of a few shared boards, so their cost depends only on
    /// `event_bytes`. Every other topic reads a board of its own.
    fn delay_per_topic(self, event_bytes: usize) -> Duration {
        Duration::from_micros(match self {
            Self::Main => 30 + event_bytes as u64 / 20,
            Self::Filtered | Self::Historical => 300,
        })
    }
}

pub struct Topic {
    pub class: TopicClass,
    pub name: String,
    /// The minimum time between two events.
    pub min_interval: Duration,
}

struct ClassState {
    /// A channel drops its event once every subscriber has received it, so an idle topic holds none.
    topics: Mutex<HashMap<String, broadcast::Sender<Event>>>,
    /// Each subscriber holds a clone, so the reference count is the number of subscribers.
    subscribers: Arc<()>,
    /// For building the event of a topic with one subscriber. There can be thousands of those.
    single_subscriber_permits: Semaphore,
    /// For building a first event, or the event of a topic with several subscribers.
    shared_permits: Semaphore,
}

#[derive(Clone)]
struct Event {
    data: EventData,
    digest: u64,
    /// Whether it is also sent to subscribers whose last event had the same digest.
    is_keep_alive: bool,
}

struct Subscriber {
    receiver: broadcast::Receiver<Event>,
    last_digest: u64,
    streams: Arc<Streams>,
    _permits: (OwnedSemaphorePermit, Arc<()>),
}

pub struct Streams {
    classes: [ClassState; 3],
    stream_permits: Arc<Semaphore>,
    send_permits: Semaphore,
    signals: Arc<Signals>,
    tasks: Tasks,
    shutdown: CancellationToken,
    health: Health,
}

impl Streams {
    pub fn new(signals: Arc<Signals>, tasks: Tasks, shutdown: CancellationToken) -> Arc<Self> {
        Arc::new(Self {
            classes: std::array::from_fn(|_| ClassState {
                topics: Mutex::default(),
                subscribers: Arc::default(),
                single_subscriber_permits: Semaphore::new(MAX_CONCURRENT_BUILDS),
                shared_permits: Semaphore::new(MAX_CONCURRENT_BUILDS),
            }),
            stream_permits: Arc::new(Semaphore::new(MAX_OPEN_STREAMS)),
            send_permits: Semaphore::new(MAX_CONCURRENT_SENDS),
            signals,
            tasks,
            shutdown,
            health: Health::new(),
        })
    }

    pub fn open_count(&self) -> usize {
        MAX_OPEN_STREAMS - self.stream_permits.available_permits()
    }

    /// Yields the topic's current data, then each change. `build_data` computes the current data.
    pub async fn subscribe<F>(
        self: &Arc<Self>,
        topic: Topic,
        build_data: impl Fn() -> F + Send + Sync + 'static,
    ) -> Result<BoxStream<'static, EventData>>
    where
        F: Future<Output = Result<EventData>> + Send + 'static,
    {
        let permit = self.stream_permits.clone().try_acquire_owned();
        let permit = permit.map_err(|_| Error::Unavailable("too many streams are open"))?;
        let (class, build_data) = (&self.classes[topic.class as usize], Arc::new(build_data));
        // Subscribing before the first event is built ensures that no change is missed.
        let receiver = {
            let mut topics = class.topics.lock();
            let sender = topics.entry(topic.name.clone()).or_insert_with(|| {
                let sender = broadcast::Sender::new(1);
                let publisher =
                    self.clone().run_publisher(topic, sender.clone(), build_data.clone());
                self.tasks.spawn(publisher);
                sender
            });
            sender.subscribe()
        };
        let first = Event::build(&class.shared_permits, &*build_data).await?;
        let subscriber = Subscriber {
            receiver,
            last_digest: first.digest,
            streams: self.clone(),
            _permits: (permit, class.subscribers.clone()),
        };
        let changes = futures::stream::unfold(subscriber, Subscriber::next_event);
        let events = futures::stream::iter([first.data]).chain(changes);
        Ok(events.take_until(self.shutdown.child_token().cancelled_owned()).boxed())
    }

    /// After a panic it removes the topic, which ends its streams. Their clients reconnect, and the
    /// first of them starts a new publisher.
    async fn run_publisher<F: Future<Output = Result<EventData>>>(
        self: Arc<Self>,
        topic: Topic,
        sender: broadcast::Sender<Event>,
        build_data: Arc<impl Fn() -> F>,
    ) {
        let publishing = self.publish_changes(&topic, &sender, &*build_data);
        if AssertUnwindSafe(publishing).catch_unwind().await.is_err() {
            tracing::error!("a stream publisher panicked: closing its streams");
            self.classes[topic.class as usize].topics.lock().remove(&topic.name);
        }
    }

    /// Runs until the topic has no subscribers, and then removes it.
    async fn publish_changes<F: Future<Output = Result<EventData>>>(
        &self,
        topic: &Topic,
        sender: &broadcast::Sender<Event>,
        build_data: &impl Fn() -> F,
    ) {
        let class = &self.classes[topic.class as usize];
        let mut version = self.signals.subscribe_to_version();
        let (mut last_digest, mut event_bytes, mut sent_at) = (None, 0, Instant::now());
        loop {
            let topic_count = {
                let mut topics = class.topics.lock();
                if sender.receiver_count() == 0 {
                    topics.remove(&topic.name);
                    return;
                }
                topics.len() as u32
            };
            // The delay grows with the class's load, which leaves CPU time for counting. The build
            // delay is divided by this topic's subscribers, so that a popular topic stays fast.
            let send_delay = DELAY_PER_SUBSCRIBER * Arc::strong_count(&class.subscribers) as u32;
            let build_delay = topic.class.delay_per_topic(event_bytes) * topic_count
                / sender.receiver_count().max(1) as u32;
            tokio::time::sleep(topic.min_interval + send_delay + build_delay).await;
            let _ = version.changed().await;

            let is_keep_alive = sent_at.elapsed() > KEEP_ALIVE_INTERVAL;
            let permits = if sender.receiver_count() > 1 {
                &class.shared_permits
            } else {
                &class.single_subscriber_permits
            };
            if let Some(event) =
                self.health.record("updating a stream", Event::build(permits, build_data).await)
                && (last_digest != Some(event.digest) || is_keep_alive)
            {
                (last_digest, event_bytes) = (Some(event.digest), event.data.len());
                sent_at = Instant::now();
                let _ = sender.send(Event { is_keep_alive, ..event });
            }
        }
    }
}

impl Event {
    async fn build<F>(permits: &Semaphore, build_data: impl Fn() -> F) -> Result<Self>
    where
        F: Future<Output = Result<EventData>>,
    {
        let _permit = permits.acquire().await;
        let data = Box::pin(build_data()).await?;
        let digest = foldhash::quality::FixedState::default().hash_one(&data);
        Ok(Self { data, digest, is_keep_alive: false })
    }
}

impl Subscriber {
    async fn next_event(mut self) -> Option<(EventData, Self)> {
        let event = loop {
            match self.receiver.recv().await {
                Ok(event) if event.is_keep_alive || event.digest != self.last_digest => {
                    break event;
                }
                Ok(_) | Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => return None,
            }
        };
        // An event wakes all its subscribers at once. Waiting for a permit keeps most of them out of
        // the scheduler's run queue, where they would delay visits.
        let permit = self.streams.send_permits.acquire().await;
        tokio::task::yield_now().await;
        drop(permit);
        self.last_digest = event.digest;
        Some((event.data, self))
    }
}
