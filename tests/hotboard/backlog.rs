//! Boards and totals show views that the ranker has not written yet, and show them once.

use std::collections::BTreeMap;
use std::sync::Arc;

use hotboard::base::batch_loader::BatchLoader;
use hotboard::base::clock::{DAY, HOUR, MINUTE, Time};
use hotboard::base::domain::{Source, Window};
use hotboard::base::item_no::ItemNo;
use hotboard::base::jobs::{Job, JobRunner, Schedule};
use hotboard::base::signals::BoardTickJob;
use hotboard::base::tasks::Tasks;
use hotboard::catalog::Score;
use hotboard::catalog::index::Filter;
use hotboard::ranking::reader::board::BOARD_DEPTH;
use hotboard::ranking::reader::boards::Boards;
use hotboard::ranking::reader::period::Period;
use hotboard::ranking::reader::totals;
use hotboard::storage::site::poller::PollerJob;
use hotboard::storage::visit_log::{Candidate, Fingerprint, LogId};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use reqwest::Method;
use serde_json::json;

use crate::support::{TestSite, wait_until};

/// More than a board holds, and more than the ranker writes in one script.
const ITEMS: i32 = 400;
const WINDOWS: [Window; 5] =
    [Window::Now, Window::Hour, Window::Day, Window::Last24Hours, Window::All];

/// A site whose ranker runs only when the test calls it.
struct ManualRankerSite {
    site: TestSite,
    boards: Arc<Boards>,
    totals: BatchLoader<ItemNo, i64>,
    views: Vec<(ItemNo, Time)>,
}

impl ManualRankerSite {
    async fn start() -> Self {
        let site = TestSite::start().await;
        let item = |id| json!({ "kind": "article", "id": id, "title": "t", "group": format!("{}", id % 2) });
        let items = json!({ "items": Vec::from_iter((1..=ITEMS).map(item)) });
        let added = site.request_with_key(Method::POST, "/api/v1/items").json(&items).send().await;
        assert_eq!(added.unwrap().status(), 200);
        site.process_visits().await;

        let app = &site.app;
        app.tasks.stop().await;
        let boards = Boards::new(&app.site, &app.catalog, &app.signals, &app.presence);
        let totals = totals::create_loader(&app.site, &boards);

        // Only the jobs that reading needs, and no ranker.
        let (runner, schedule) = (
            JobRunner::new(Tasks::default()),
            Schedule::every(std::time::Duration::from_millis(100)),
        );
        let (store, catalog, signals) =
            (app.site.clone(), app.catalog.clone(), app.signals.clone());
        let (job_boards, totals_job) = (boards.clone(), totals.create_job());
        runner.spawn("poller", schedule, move || PollerJob {
            site: store.clone(),
            copies: vec![catalog.clone()],
        });
        runner.spawn("board_tick", schedule, move || BoardTickJob(signals.clone()));
        runner.spawn("backlog", schedule, move || job_boards.create_backlog_job(0));
        runner.spawn("totals", Schedule::CONTINUOUS, move || totals_job.clone());
        Self { totals, boards, site, views: Vec::new() }
    }

    async fn append_views(&mut self, views: Vec<(ItemNo, Time)>) {
        let candidate = |&(item, at)| Candidate {
            fingerprint: Fingerprint {
                window_start: 0,
                set_index: 0,
                value: rand::random::<i64>() | 1,
                ttl_seconds: 60,
            },
            item,
            at,
            source: Some(Source::Direct),
            referral: None,
        };
        let candidates: Vec<_> = views.iter().map(candidate).collect();
        self.site.app.site.shards[0].append(&candidates, LogId::default()).await.unwrap();
        self.views.extend(views);
    }

    /// The score of every item in `window`, highest first.
    fn compute_expected_scores(&self, window: Window) -> Vec<Score> {
        let span = Period::Current(window).span(&self.site.app.site.calendar, self.site.now());
        let mut sums = BTreeMap::new();
        for &(item, _) in self.views.iter().filter(|(_, at)| span.contains(*at)) {
            *sums.entry(item).or_default() += 1;
        }
        let mut scores: Vec<_> =
            sums.into_iter().map(|(item, views)| Score { item, views }).collect();
        scores.sort_by(|a, b| b.cmp(a));
        scores
    }

    async fn has_expected_totals(&self) -> bool {
        let expected = self.compute_expected_scores(Window::All);
        let items: Vec<_> = expected.iter().map(|score| score.item).collect();
        self.totals
            .get(&items)
            .await
            .unwrap()
            .into_iter()
            .eq(expected.iter().map(|score| score.views))
    }

    async fn assert_boards(&self) {
        let group = Filter::default().with_group(Some("1")).unwrap();
        for window in WINDOWS {
            let (period, mut expected) =
                (Period::Current(window), self.compute_expected_scores(window));
            let scores = self.boards.read_scores(period, &Filter::default()).await.unwrap();
            assert_eq!(scores, expected[..expected.len().min(BOARD_DEPTH)], "{window}");

            let index = |item| self.site.app.catalog.index().get(item).cloned().unwrap();
            expected.retain(|score| index(score.item).group() == Some("1"));
            expected.truncate(BOARD_DEPTH);
            assert_eq!(
                self.boards.read_scores(period, &group).await.unwrap(),
                expected,
                "{window}"
            );
        }
    }
}

#[tokio::test]
async fn unranked_views_are_shown_exactly_once() {
    let (mut fixture, mut random) =
        (ManualRankerSite::start().await, Xoshiro256PlusPlus::seed_from_u64(17));
    for round in 0..12 {
        // In each round, an item with few views becomes the leader.
        let (now, leader) = (fixture.site.now(), ItemNo(ITEMS - round));
        fixture.append_views(vec![(leader, now); 300 + 100 * round as usize]).await;
        let mut view = |_| {
            let item = f64::from(ITEMS).powf(random.random()) as i32;
            let age = [1, 2 * HOUR, 2 * DAY - MINUTE][random.random_range(0..3)];
            (ItemNo(item), now - random.random_range(0..age))
        };
        fixture.append_views((0..1500).map(&mut view).collect()).await;
        wait_until("the totals include the views", async || fixture.has_expected_totals().await)
            .await;
        fixture.assert_boards().await;

        if round % 3 == 2 {
            let reading = async {
                loop {
                    assert!(fixture.has_expected_totals().await);
                }
            };
            tokio::select! {
                ranked = fixture.site.app.catch_up_rankings() => ranked.unwrap(),
                _ = reading => {}
            }
            fixture.assert_boards().await;
            fixture.site.advance_clock(17 * MINUTE).await;
            fixture.site.app.catch_up_rankings().await.unwrap();
        }
    }
}

#[tokio::test]
async fn a_restarted_backlog_job_adds_no_view_twice() {
    let mut fixture = ManualRankerSite::start().await;
    fixture.append_views(vec![(ItemNo(1), fixture.site.now()); 3]).await;
    wait_until("the totals include the backlog", async || fixture.has_expected_totals().await)
        .await;

    fixture.boards.create_backlog_job(0).run().await.unwrap();
    assert!(fixture.has_expected_totals().await);
}
