//! The traffic model of the sample items. The generated history and the simulated visitors both use
//! it, so that charts are continuous.

use std::f64::consts::TAU;

use rand::RngExt;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::sample_items::SampleItem;
use crate::base::calendar::{Calendar, Grain, Span};
use crate::base::clock::{DAY, HOUR, Time};
use crate::base::domain::Outcome;
use crate::base::item_no::ItemNo;
use crate::counting::attribution::{Attribution, ReferrerParams};
use crate::counting::source::OwnHosts;
use crate::history::archiver::sums::VisitSums;
use crate::storage::codes::VisitResult;
use crate::storage::visit_log::format::LogEvent;

/// Each item's views per hour at the time `at`.
pub fn compute_hourly_views(
    item_count: usize,
    calendar: &Calendar,
    at: Time,
) -> impl Iterator<Item = f64> + use<> {
    let local = calendar.to_local(at);
    let hour = f64::from(local.hour()) + f64::from(local.minute()) / 60.0;
    let daily_cycle =
        1.0 + 0.45 * ((hour - 9.0) / 24.0 * TAU).sin() + 0.15 * ((hour - 6.0) / 12.0 * TAU).sin();
    (0..item_count).map(move |item| {
        let rank = (item * 67 % item_count) as f64;
        let (slow_phase, fast_phase) =
            (at as f64 / DAY as f64 / 5.0, at as f64 / HOUR as f64 / 3.0);
        let oscillate = |phase: f64, seed: f64| ((phase + item as f64 * seed) * TAU).sin();
        3600.0 / (rank + 9.0)
            * daily_cycle
            * (0.5 * oscillate(slow_phase, 0.618) + 0.3 * oscillate(fast_phase, 0.414)).exp()
    })
}

/// Tuples of referrer, `utm_source`, `utm_campaign` and relative weight.
const WEIGHTED_REFERRERS: [(&str, &str, &str, u32); 13] = [
    ("google.com", "", "", 20),
    ("search.naver.com", "", "", 12),
    ("t.co", "", "", 6),
    ("android-app://com.kakao.talk", "", "", 5),
    ("l.instagram.com", "instagram", "winter-guide", 4),
    ("news.example", "", "", 15),
    ("news.example/popular", "", "", 8),
    ("mail.google.com", "newsletter", "morning-brief", 4),
    ("", "newsletter", "weekend-reads", 2),
    ("chatgpt.com", "", "", 3),
    ("city-forum.example", "", "", 4),
    ("neighbours.example", "", "", 2),
    ("", "", "", 15),
];

pub fn choose_attribution(rng: &mut SmallRng) -> Attribution {
    let &(referrer, source, campaign, _) = WEIGHTED_REFERRERS
        .choose_weighted(rng, |&(.., weight)| weight)
        .unwrap_or(&WEIGHTED_REFERRERS[0]);
    build_attribution(ReferrerParams {
        referrer: Some(referrer),
        utm_source: Some(source),
        utm_campaign: Some(campaign),
    })
}

pub fn build_attribution(params: ReferrerParams<'_>) -> Attribution {
    Attribution::new(params, || OwnHosts { page: Some("news.example"), ..OwnHosts::default() })
}

/// Generates 14 days of visits: by minute for the last three hours, and by hour before that.
pub fn generate_history(
    samples: &[SampleItem],
    calendar: &Calendar,
    now: Time,
    rng: &mut SmallRng,
) -> VisitSums {
    let by_minute_from = calendar.hour_at(now - 3 * HOUR).start;
    let hours = calendar.iter_buckets(
        Grain::Hour,
        Span::new(calendar.day_at(now - 14 * DAY).start, by_minute_from),
    );
    let minutes = calendar.iter_buckets(Grain::Minute, Span::new(by_minute_from, now));

    let mut sums = VisitSums::default();
    for bucket in hours.chain(minutes) {
        let hours_in_bucket = (bucket.end.min(now) - bucket.start) as f64 / HOUR as f64;
        for ((item, sample), views) in ItemNo::iter_all()
            .skip(1)
            .zip(samples)
            .zip(compute_hourly_views(samples.len(), calendar, bucket.start))
        {
            let Attribution { source, referral } = choose_attribution(rng);
            let (uncounted_outcome, rate) = match rng.random_bool(0.7) {
                true => (Outcome::Duplicate, 0.3),
                false => (Outcome::Bot, 0.4),
            };
            for (result, rate) in [
                (VisitResult::View(source), 1.0),
                (VisitResult::NotCounted(uncounted_outcome), rate),
            ] {
                let count = (views * hours_in_bucket * rate * rng.random_range(0.8..1.2)
                    + rng.random::<f64>()) as u32;
                if count > 0 && bucket.start >= sample.published_at {
                    let event = LogEvent { item, minute: bucket.start, result, count };
                    sums.add(event);
                    if let (VisitResult::View(_), Some(referral)) = (result, &referral) {
                        referral.values().for_each(|(dimension, value)| {
                            sums.add_referral(event, dimension, value)
                        });
                    }
                }
            }
        }
    }
    sums
}
