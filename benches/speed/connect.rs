//! The cost of connecting a site: its pages' first visits, visits by URL, and importing access
//! logs.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::Command;
use std::time::{Duration, Instant};

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use crate::harness::{ITEM_COUNT, MILLION, Stores};
use crate::load::LONG_RUN;
use crate::report::{Table, format_integer, get_rounds, measure_ms};
use crate::support::BROWSER;
use crate::support::blog::MockBlog;
use crate::support::client::send_visit;
use crate::support::wait::COMMAND_TIMEOUT;
use crate::traffic;

const MEMORY_SAMPLE_INTERVAL: Duration = Duration::from_millis(50);

/// Each article's page is `/posts/ID/` on this origin.
async fn create_stores(origin: &str, items: u64) -> Stores {
    let rows: String =
        (0..items).map(|id| format!("{id},Story {id},{origin}/posts/{id}/\n")).collect();
    Stores::with_csv(&format!("id,title,url\n{rows}")).await
}

pub async fn measure_discovery() {
    let mut table =
        Table::new(&["items", "a page's first visit, ms", "visits/s by URL", "× those by id"]);
    for items in [ITEM_COUNT, MILLION] {
        let blog = MockBlog::start().await;
        let stores = create_stores(&blog.origin, items).await;
        let server = stores.serve(&["--discover", &blog.origin]).await;
        // Otherwise the first run shares the cores with the search's preparation.
        server.client.get_text("/articles?q=ready").await;
        let rate = async |start: &str| {
            stores
                .run_load(
                    &server,
                    256,
                    &traffic::generate_prefixed_visits(start, ITEM_COUNT),
                    LONG_RUN / 2,
                )
                .await
                .per_second
        };
        for round in get_rounds(3) {
            let (by_id, by_url) = (rate("").await, rate(&blog.build_url("/posts/")).await);
            let path = format!("/new/{round}");
            let text = "<p>Some <a href=/>text</a>.</p>".repeat(3000);
            blog.set_article(&path, &format!("New story {round}"), &text);
            let saved = stores.count_saved_views().await;
            let visit = async {
                assert_eq!(
                    send_visit(server.client.build_visit(&blog.build_url(&path), 1)).await,
                    "counted"
                )
            };
            table.add(&format_integer(items), &[measure_ms(visit).await, by_url, by_url / by_id]);
            stores.assert_saved(saved + 1).await;
        }
    }
    table.print();
}

pub async fn measure_access_logs() {
    let mut table = Table::new(&["log", "items' days", "seconds", "× `awk`'s", "peak MB"]);
    let cases = [(MILLION, 750), (10 * MILLION, 750), (10 * MILLION, ITEM_COUNT)];
    for (lines, items) in get_rounds(3).flat_map(|_| cases) {
        let stores = create_stores("https://blog.example", items).await;
        let log = stores.installation.get_path("access.log");
        write_log(File::create(&log).unwrap(), lines, items);

        let mut awk = Command::new("awk");
        awk.arg("$9 == 200 && !seen[$1 $7 substr($4, 1, 12)]++ { views++ } END { exit !views }")
            .arg(&log);
        let awk = measure_ms(async { assert!(awk.status().unwrap().success()) }).await;

        let (started, mut peak) = (Instant::now(), 0.0);
        let mut import = stores.installation.build_command(&["import", "views", "access.log"]);
        let mut import = import.stdout(std::process::Stdio::null()).spawn().unwrap();
        while import.try_wait().unwrap().is_none() {
            assert!(started.elapsed() < COMMAND_TIMEOUT, "the import of {lines} lines timed out");
            let status = std::fs::read_to_string(format!("/proc/{}/status", import.id())).unwrap();
            let kilobytes = status.lines().find_map(|line| {
                line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok()
            });
            peak = kilobytes.map_or(peak, |kilobytes: f64| kilobytes / 1024.0);
            tokio::time::sleep(MEMORY_SAMPLE_INTERVAL).await;
        }
        assert!(import.wait().unwrap().success());
        let seconds = started.elapsed().as_secs_f64();
        let days: i64 = sqlx::query_scalar("SELECT count(*) FROM daily_views")
            .fetch_one(&stores.pool)
            .await
            .unwrap();
        let name = format!("{} lines, {} pages", format_integer(lines), format_integer(items));
        table.add(&name, &[days as f64, seconds, seconds * 1000.0 / awk, peak]);
    }
    table.print();
}

/// A year that ended a week ago. A tenth of the lines are a crawler's, and a fifth are for a stylesheet.
fn write_log(file: File, lines: u64, items: u64) {
    let (mut file, mut random) = (BufWriter::new(file), SmallRng::seed_from_u64(14));
    let (year, end) = (365 * 86_400, jiff::Timestamp::now().as_second() - 7 * 86_400);
    for line in 0..lines {
        let time =
            jiff::Timestamp::from_second(end - year + line as i64 * year / lines as i64).unwrap();
        let time = time.strftime("%d/%b/%Y:%H:%M:%S +0000");
        let client_ip =
            std::net::Ipv4Addr::from_bits(0x0b00_0000 + random.random_range(0..1_000_000));
        let item = (items as f64).powf(random.random()) as u64;
        let path = if line % 5 == 0 { "/style.css".into() } else { format!("/posts/{item}/") };
        let agent = if line % 10 == 1 { "Googlebot/2.1" } else { BROWSER };
        writeln!(file, r#"{client_ip} - - [{time}] "GET {path} HTTP/1.1" 200 5120 "-" "{agent}""#)
            .unwrap();
    }
}
