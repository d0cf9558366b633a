//! The same work on a small, young site and on a large, old one.

use std::time::Instant;

use hotboard::base::clock::DAY;
use hotboard::base::domain::Source;
use hotboard::base::item_no::ItemNo;
use hotboard::history::archiver;
use hotboard::storage::visit_log::{Candidate, Fingerprint, LogId};

use crate::harness::{ITEM_COUNT, get_socket_address, spawn_visit_load};
use crate::load::{LONG_RUN, RequestWriter, SHORT_RUN, run_load};
use crate::report::{Table, get_rounds, measure_ms};
use crate::sample::{SIZES, SampleSite};
use crate::support::process::Server;
use crate::traffic::{self, ItemDistribution};

impl SampleSite {
    /// Ten thousand items are visited, spread through the whole catalogue.
    fn get_distribution(&self) -> ItemDistribution {
        ItemDistribution::Scattered(ITEM_COUNT, self.items / ITEM_COUNT)
    }

    async fn measure_archiver_pass(&self, round: u64) -> f64 {
        let at = self.site.clock.now();
        for first in (round * 50..(round + 1) * 50).map(|batch| batch * 1000) {
            let candidate = |visitor: u64| Candidate {
                fingerprint: Fingerprint {
                    window_start: 0,
                    set_index: (visitor % 1000) as u16,
                    value: visitor as i64 + 1,
                    ttl_seconds: 60,
                },
                item: ItemNo(self.get_distribution().pick_item(visitor) as i32 + 1),
                at,
                source: Some(Source::Direct),
                referral: None,
            };
            let batch: Vec<_> = (first..first + 1000).map(candidate).collect();
            self.site.shards[0].append(&batch, LogId::default()).await.unwrap();
        }
        measure_ms(async { archiver::archive_all_shards(&self.site).await.unwrap() }).await
    }

    /// A server, and how many seconds it took to build its rankings in an empty Redis.
    async fn serve_on_empty_redis(&self) -> (Server, f64) {
        self.stores.redis.query::<()>(&["FLUSHALL"]);
        let started = Instant::now();
        (self.stores.serve(&[]).await, started.elapsed().as_secs_f64())
    }
}

/// Each round has new servers, so that a first request finds empty caches.
pub async fn compare_site_sizes() {
    let (small, large) = (&SampleSite::small().await, &SampleSite::large().await);
    let mut sizes = Table::new(&["", SIZES[0], SIZES[1], "ratio"]);
    let mut busy_page_table =
        Table::new(&["page", "× `/popular`'s rate", "with tracking parameters"]);
    let mut first_request_table = Table::new(&["first request", "ms"]);
    let mut memory = Table::new(&["", "MB"]);
    for round in get_rounds(3) {
        let (small_results, _) = small.measure_rates(round).await;
        let (large_results, server) = large.measure_rates(round).await;
        for ((name, small), (_, large)) in small_results.into_iter().zip(large_results) {
            sizes.add(name, &[small, large, large / small]);
        }
        let _busy = spawn_visit_load(&server, large.get_distribution(), 1000).await;
        measure_busy_pages(&server, &mut busy_page_table).await;
        measure_first_requests(large, &server, round as i64, &mut first_request_table).await;
        memory.add("the large site's peak", &[server.process.read_megabytes("VmHWM")]);
    }
    [sizes, busy_page_table, first_request_table, memory].into_iter().for_each(Table::print);
}

impl SampleSite {
    async fn measure_rates(&self, round: usize) -> (Vec<(&'static str, f64)>, Server) {
        let pass = self.measure_archiver_pass(round as u64).await;
        let (server, seconds) = self.serve_on_empty_redis().await;
        let mut figures = vec![
            ("an archiver pass of 50,000 views, ms", pass),
            ("rankings ready on an empty Redis, s", seconds),
        ];
        server.client.get_text("/articles?q=ready").await;
        figures
            .push(("the server's MB once it has started", server.process.read_megabytes("VmRSS")));

        let (some, all) = (self.get_distribution(), ItemDistribution::LongTail(self.items));
        let cases: [(_, RequestWriter, _); _] = [
            ("visits/s to 10,000 items", traffic::generate_visits(some), LONG_RUN),
            ("visits/s to all items", traffic::generate_visits(all), LONG_RUN),
            (
                "boards/s",
                traffic::generate_page_requests("/api/v1/rankings?window=month"),
                SHORT_RUN,
            ),
            (
                "detail pages/s of 10,000 items",
                traffic::generate_detail_requests(some),
                SHORT_RUN * 2,
            ),
            ("detail pages/s of all items", traffic::generate_detail_requests(all), SHORT_RUN * 2),
        ];
        for (name, requests, length) in cases {
            figures.push((
                name,
                self.stores.run_load(&server, 256, &requests, length).await.per_second,
            ));
        }
        (figures, server)
    }
}

async fn measure_busy_pages(server: &Server, table: &mut Table) {
    let rate = async |requests| {
        run_load(get_socket_address(server), 256, &requests, SHORT_RUN).await.per_second
    };
    let popular = rate(traffic::generate_page_requests("/popular")).await;
    for path in [
        "/",
        "/articles",
        "/articles?group=Group+3",
        "/popular?group=Group+3",
        "/popular?facet=author:Desk+3",
    ] {
        let rates = [
            rate(traffic::generate_page_requests(path)).await,
            rate(traffic::generate_tracked_requests(path)).await,
        ];
        table.add(&format!("`{path}`"), &rates.map(|rate| rate / popular));
    }
}

async fn measure_first_requests(
    sample: &SampleSite,
    server: &Server,
    round: i64,
    table: &mut Table,
) {
    let site = &sample.site;
    let day = |days_ago: i64| site.calendar.date_at(site.clock.now() - (days_ago + round) * DAY);
    let report = |days_ago| format!("/editor/reports?from={}&to={}", day(days_ago), day(0));
    let group = format!("&group=Group+{round}");
    let paths = [
        ("a list", format!("/articles?page={}", 100 + round)),
        ("a list by views", format!("/articles?sort=views{group}")),
        ("a Korean search", format!("/articles?q=상권+보고서+4{round}7")),
        ("a search that finds every item", "/articles?q=footfall+street".into()),
        ("a past day's board", format!("/popular?window=day&at={}", day(400))),
        ("a past month's board", format!("/popular?window=month&at={}", day(200))),
        ("the dashboard's overview", "/editor".into()),
        ("an item's report, two years", {
            format!("/editor/item?kind=article&id={round}&from={}&to={}", day(720), day(0))
        }),
        ("a report, one day", report(0)),
        ("a report, 30 days", report(29)),
        ("a group's report, 30 days", report(30) + &group),
        ("a report, two years", report(720)),
        ("a group's report, two years", report(710) + &group),
    ];
    let editor = sample.stores.new_editor(server).await;
    for (name, path) in paths {
        table.add(name, &[measure_ms(editor.get_text(&path)).await]);
    }
}
