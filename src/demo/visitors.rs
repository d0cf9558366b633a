//! Simulated visitors. Their visits are screened and counted like real ones.

use std::net::Ipv4Addr;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use rand::distr::weighted::WeightedIndex;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use super::{popularity, sample_items};
use crate::app::Instance;
use crate::base::clock::HOUR;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::ip::ClientIp;
use crate::base::jobs::{Job, Progress};
use crate::counting::PageVisit;
use crate::counting::attribution::{Attribution, ReferrerParams};
use crate::counting::visitor::{ClientClass, ClientInfo};
use crate::presence::TabState;

const BROWSER_USER_AGENT: &[u8] =
    b"Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";
const CRAWLER_USER_AGENT: &[u8] = b"ExampleBot/1.0";
/// Every period of this length has one trending item, which gets 40% of the visits.
const TREND_SECONDS: i64 = 40;

/// The number of visitors sent at startup, so that the demo has readers and an event to show.
const INITIAL_BURST_SIZE: usize = 70;
const HEARTBEAT_INTERVAL_SECONDS: u64 = 25;

/// Sends simulated visitors until the instance stops.
pub struct TrafficJob(pub Arc<Instance>);

impl Job for TrafficJob {
    async fn run(&mut self) -> Result<Progress> {
        simulate_visitors(self.0.clone()).await;
        Err(Error::Unavailable("the demo has no items to visit"))
    }

    fn get_delay(&self, interval: Duration, _: Duration) -> RangeInclusive<Duration> {
        interval..=interval + Duration::from_secs(60)
    }
}

async fn simulate_visitors(app: Arc<Instance>) {
    let (items, mut rng) = (sample_items::list_ids(), SmallRng::seed_from_u64(rand::random()));
    let hourly_views =
        || popularity::compute_hourly_views(items.len(), &app.site.calendar, app.site.clock.now());
    let send = |item: usize, token, attribution, rng: &mut SmallRng| {
        let user_agent =
            if rng.random_bool(0.08) { CRAWLER_USER_AGENT } else { BROWSER_USER_AGENT };
        let visitor = SampleVisitor { item: items[item], token, user_agent, attribution };
        app.tasks.spawn(visitor.simulate_reading(app.clone(), rng.random_range(10..130)));
    };

    let articles = hourly_views().enumerate().filter(|&(item, _)| items[item].0 == Kind::ARTICLE);
    let least_viewed = articles.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(item, _)| item);
    for _ in 0..INITIAL_BURST_SIZE {
        let forum = popularity::build_attribution(ReferrerParams {
            referrer: Some("city-forum.example"),
            ..ReferrerParams::default()
        });
        send(least_viewed, rng.random(), forum, &mut rng);
    }

    let mut previous = (0, 0_u128);
    while let Ok(distribution) = WeightedIndex::new(hourly_views()) {
        let delay_seconds = HOUR as f64 / distribution.total_weight() * rng.random_range(0.1..1.6);
        tokio::time::sleep(Duration::from_secs_f64(delay_seconds)).await;
        let trending = SmallRng::seed_from_u64((app.site.clock.now() / TREND_SECONDS) as u64)
            .sample(&distribution);
        previous = match rng.random_range(0..10) {
            0 => previous,
            1..5 => (trending, rng.random()),
            _ => (rng.sample(&distribution), rng.random()),
        };
        send(previous.0, previous.1, popularity::choose_attribution(&mut rng), &mut rng);
    }
}

struct SampleVisitor {
    item: (Kind, &'static str),
    token: u128,
    user_agent: &'static [u8],
    attribution: Attribution,
}

impl SampleVisitor {
    /// Sends the visit and the heartbeats that the counting script would for a page open for
    /// `seconds`.
    async fn simulate_reading(self, app: Arc<Instance>, mut seconds: u64) {
        let Self { item: (kind, id), token, user_agent, attribution } = self;
        let client = ClientInfo {
            token: Some(&format!("{token:032x}")),
            // 198.18.0.0/15 is reserved for benchmarks.
            client_ip: ClientIp::Known(
                Ipv4Addr::new(198, 18, (token >> 8) as u8, token as u8).into(),
            ),
            user_agent,
            is_editor: false,
        };
        // Errors are ignored, since a store's outage is logged elsewhere.
        let visit =
            PageVisit { kind, id, nonce: None, attribution: &|| attribution.clone(), client };
        let _ = app.counter.record_page_visit(visit).await;
        let item = app.catalog.find_public_item(kind, id, app.site.clock.now());
        let (Ok(ClientClass::Reader(visitor)), Some(item)) =
            (app.counter.classify_client(client), item)
        else {
            return;
        };

        let mut tab = TabState { id: rand::random(), sequence: 0, is_active: true };
        while tab.is_active {
            tab = TabState { sequence: tab.sequence + 1, is_active: seconds > 0, ..tab };
            app.presence.handle_heartbeat(&visitor, client.client_ip, item, tab);
            tokio::time::sleep(Duration::from_secs(seconds.min(HEARTBEAT_INTERVAL_SECONDS))).await;
            seconds = seconds.saturating_sub(HEARTBEAT_INTERVAL_SECONDS);
        }
    }
}
