//! Stores that are unavailable, hung or full, lost replies, and cancelled work.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::Poll;
use std::time::Duration;

use hotboard::base::clock::HOUR;
use hotboard::base::domain::Source;
use hotboard::base::item_no::ItemNo;
use hotboard::base::jobs::Progress;
use hotboard::history::archiver;
use hotboard::ranking::state::StoredState;
use hotboard::ranking::writer::ranker::Ranker;
use hotboard::storage::visit_log::{Candidate, Fingerprint, LogId};
use reqwest::Method;
use rustix::process::Signal;
use serde_json::json;

use crate::support::client::{assert_refused, send_visit};
use crate::support::proxy::Proxy;
use crate::support::servers::{Postgres, Redis};
use crate::support::{
    Client, TestSite, parse_time, to_rows, wait_for_refresh, wait_until, with_timeout,
};

pub async fn start_site_on_redis(redis: &Redis) -> TestSite {
    let site = TestSite::start_with(|config| config.storage.redis_url = Some(redis.url())).await;
    site.put_articles(&["a"]).await;
    site
}

#[tokio::test]
async fn counting_continues_without_postgres_past_midnight() {
    let mut postgres = Postgres::start();
    let site = TestSite::start_with(|config| {
        config.storage.database_url = Some(postgres.url());
        config.time.store(parse_time("2027-03-10T22:30:00Z"), Ordering::Relaxed);
    })
    .await;
    site.put_articles(&["a"]).await;
    site.add_views("a", 2).await;
    postgres.crash();
    wait_until("/readyz names Postgres", async || site.get_readiness().await.contains("Postgres"))
        .await;

    site.add_views("a", 3).await;
    wait_until("the board has the new views", async || {
        site.get_board("day").await == to_rows([("a", 5)])
    })
    .await;
    site.config.time.fetch_add(2 * HOUR, Ordering::Relaxed);
    assert_eq!(send_visit(site.build_visit("a", 1)).await, "counted");
    wait_until("the new day has its board", async || {
        site.get_board("day").await == to_rows([("a", 1)])
    })
    .await;
    wait_until("old minutes expire", async || site.get_board("now").await == to_rows([("a", 1)]))
        .await;
    for page in ["/", "/popular", "/articles", "/articles/a"] {
        assert!(site.get_text(page).await.contains("Title of a"), "{page}");
    }

    postgres.restart();
    wait_until("the instance is ready", async || site.get_readiness().await == "ready\n").await;
    wait_until("the log is saved", async || site.count_saved_views().await == 6).await;
    site.assert_audit_agrees().await;
}

#[tokio::test]
async fn without_redis_visits_are_refused_and_boards_are_stale() {
    let mut redis = Redis::start(&[]);
    let site = start_site_on_redis(&redis).await;
    type Act = fn(&mut Redis);
    let faults: [(Act, Act); 3] = [
        (Redis::kill, Redis::restart),
        (
            |redis| redis.process.send_signal(Signal::STOP),
            |redis| redis.process.send_signal(Signal::CONT),
        ),
        (
            |redis| redis.query(&["CONFIG", "SET", "maxmemory", "1"]),
            |redis| redis.query(&["CONFIG", "SET", "maxmemory", "0"]),
        ),
    ];
    site.add_views("a", 1).await;
    for (views, (fault, recover)) in (1..).zip(faults) {
        assert_eq!(site.get_processed_board("all").await, to_rows([("a", views)]));
        fault(&mut redis);
        assert_refused(site.build_visit("a", views as u64), 503, "try again").await;
        wait_until("the board is stale", async || site.is_stale().await).await;
        assert_eq!(site.get_board("all").await, to_rows([("a", views)]));
        assert!(site.get_text("/articles/a").await.contains(r#"data-state="stale""#));
        assert!(site.get_readiness().await.contains("Redis"));

        recover(&mut redis);
        wait_until("the board is fresh again", async || !site.is_stale().await).await;
        send_visit(site.build_visit("a", views as u64)).await;
    }
    assert_eq!(site.get_processed_board("all").await, to_rows([("a", 4)]));
}

#[tokio::test]
async fn a_full_redis_is_still_ranked_archived_and_trimmed() {
    let redis = Redis::start(&[]);
    let site = start_site_on_redis(&redis).await;
    site.app.tasks.stop().await;
    for batch in 0..300 {
        append_views(&site, batch, 1).await;
    }
    redis.query::<()>(&["CONFIG", "SET", "maxmemory", "1"]);
    let mut ranker =
        Ranker::new(0, site.app.site.clone(), site.app.catalog.clone(), site.app.signals.clone());
    assert_eq!(ranker.run_pass().await.unwrap(), Progress::Done);
    archiver::archive_all_shards(&site.app.site).await.unwrap();
    assert_eq!(site.count_saved_views().await, 300);
    assert_eq!(redis.query::<u32>(&["XLEN", &site.app.site.shards[0].keys.visit_log()]), 1);

    // The same holds if Postgres is restored to a cursor that the visit log has already trimmed.
    let rewind_cursor = sqlx::query("UPDATE shards SET saved_until = '1-1'");
    rewind_cursor.execute(&site.app.site.postgres.admin).await.unwrap();
    archiver::archive_all_shards(&site.app.site).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_lost_reply_from_a_store_doubles_no_view() {
    let (postgres, redis) = (Postgres::start(), Redis::start(&[]));
    let (to_postgres, to_redis) =
        (Proxy::start(postgres.port).await, Proxy::start(redis.port).await);
    let site = TestSite::start_with(|config| {
        config.storage.database_url =
            Some(format!("postgres://hotboard@127.0.0.1:{}/postgres", to_postgres.port));
        config.storage.redis_url = Some(format!("redis://127.0.0.1:{}", to_redis.port));
    })
    .await;
    site.put_articles(&["a"]).await;
    site.add_views("a", 1).await;
    site.process_visits().await;

    // Only the script that appends to the log has a key with the window's first minute.
    to_redis.lose_reply_to(
        format!(":{}:", site.app.site.calendar.day_at(site.now()).start / 60).leak().as_bytes(),
    );
    assert_refused(site.build_visit("a", 1), 503, "try again").await;
    assert_eq!(send_visit(site.build_visit("a", 1)).await, "duplicate");

    for (proxy, request) in
        [(&to_redis, &b"zset"[..]), (&to_postgres, b"COMMIT"), (&to_redis, b"XTRIM")]
    {
        proxy.lose_reply_to(request);
        site.add_views("a", 10).await;
        wait_until("the reply is lost", async || proxy.has_lost_reply()).await;
    }
    wait_until("every view is saved", async || site.count_saved_views().await >= 32).await;
    assert_eq!(site.get_processed_board("all").await, to_rows([("a", 32)]));
    assert_eq!(site.count_saved_views().await, 32);
    site.assert_audit_agrees().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_silent_redis_connection_is_replaced_under_load() {
    let redis = Redis::start(&[]);
    let proxy = Proxy::start(redis.port).await;
    let url = format!("redis://127.0.0.1:{}", proxy.port);
    let site = TestSite::start_with(|config| config.storage.redis_url = Some(url)).await;
    site.put_articles(&["a"]).await;
    site.add_views("a", 1).await;

    // A slow call first, so that those behind it have little of their timeout left.
    proxy.stall_and_go_silent(Duration::from_millis(800));
    let mut visits = tokio::task::JoinSet::new();
    let mut counted = 0;
    wait_until("visits count again", async || {
        visits.spawn(site.build_visit("a", rand::random()).send());
        let replies = std::iter::from_fn(|| visits.try_join_next());
        counted += replies
            .filter(|result| result.as_ref().unwrap().as_ref().unwrap().status() == 200)
            .count();
        counted > 10
    })
    .await;
}

/// Logs a view of each of the first `items`, with no batcher.
async fn append_views(site: &TestSite, reader: i64, items: u32) {
    let candidate = |item: u32| Candidate {
        fingerprint: Fingerprint {
            window_start: 0,
            set_index: item as u16,
            value: reader + 1,
            ttl_seconds: 600,
        },
        item: ItemNo(item.cast_signed()),
        at: site.now(),
        source: Some(Source::Direct),
        referral: None,
    };
    let candidates: Vec<_> = (1..=items).map(candidate).collect();
    site.app.site.shards[0].append(&candidates, LogId::default()).await.unwrap();
}

/// Drops `future` at its `steps`th suspension, as a crash would. Returns whether it finished first.
async fn cancel_after_steps(steps: usize, future: impl Future) -> bool {
    let (mut future, mut await_count) = (std::pin::pin!(future), 0);
    poll_fn(|context| match future.as_mut().poll(context) {
        Poll::Ready(_) => Poll::Ready(true),
        Poll::Pending if await_count == steps => Poll::Ready(false),
        Poll::Pending => {
            await_count += 1;
            Poll::Pending
        }
    })
    .await
}

#[tokio::test]
async fn a_crash_at_any_ranker_or_archiver_step_keeps_counts_exact() {
    const ITEMS: u32 = 400;
    const MAX_STEPS: usize = 1000;
    let mut site = TestSite::start().await;
    let catalogue: String = (0..ITEMS).map(|id| format!("{id},t,g\n")).collect();
    crate::import::import_items(&site, "article", format!("id,title,group\n{catalogue}"), &[])
        .await
        .unwrap();
    site.process_visits().await;
    // Only the poller keeps running.
    site.app.tasks.stop().await;
    let store = site.app.site.clone();
    let catalog = hotboard::app::load_catalog_replica(&store).await.unwrap();
    let signals = Arc::new(hotboard::base::signals::Signals::new(1));

    let mut rounds = 0;
    for steps in 0.. {
        assert!(steps < MAX_STEPS, "a pass did not finish in {MAX_STEPS} steps");
        // Each pass has the last round's minute to expire, new views to rank and an edit to apply.
        site.config.time.fetch_add(60, Ordering::Relaxed);
        append_views(&site, rounds, ITEMS).await;
        rounds += 1;
        let reason = (steps % 2 == 0).then_some("test");
        hotboard::catalog::editing::hiding::set_item_hidden(
            &store,
            "test",
            hotboard::base::domain::Kind::ARTICLE,
            "0",
            reason,
            None,
        )
        .await
        .unwrap();
        wait_for_refresh(&store).await;

        let mut ranker = Ranker::new(0, store.clone(), catalog.clone(), signals.clone());
        let has_ranked = cancel_after_steps(steps, ranker.run_pass()).await;
        let has_saved = cancel_after_steps(steps, archiver::archive_shard(&store, 0)).await;
        assert_eq!(
            hotboard::audit::run_audit(&store, &catalog).await.unwrap().differences,
            [""; 0],
            "after {steps} steps"
        );
        site.config.time.fetch_add(59 * 60, Ordering::Relaxed);
        with_timeout("the ranker to catch up", async {
            while ranker.run_pass().await.unwrap() == Progress::HasMore {}
        })
        .await;
        if has_ranked && has_saved {
            break;
        }
    }
    site = site.start_another(|_| {}).await;
    assert!(rounds > 10);
    assert_eq!(site.get_processed_board("all&limit=1").await, [((ITEMS - 1).to_string(), rounds)]);
    assert_eq!(site.count_saved_views().await, rounds * i64::from(ITEMS));
    site.assert_audit_agrees().await;
}

#[tokio::test]
async fn a_ranker_applies_an_edit_after_a_conflict() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    site.process_visits().await;
    site.app.tasks.stop().await;
    let store = site.app.site.clone();
    let catalog = hotboard::app::load_catalog_replica(&store).await.unwrap();
    let kind = hotboard::base::domain::Kind::ARTICLE;
    hotboard::catalog::editing::hiding::set_item_hidden(
        &store,
        "test",
        kind,
        "a",
        Some("test"),
        None,
    )
    .await
    .unwrap();
    wait_for_refresh(&store).await;

    let lock = archiver::ShardLock::acquire(&store, 0).await.unwrap();
    let start_pass = || {
        let signals = Arc::new(hotboard::base::signals::Signals::new(1));
        let mut ranker = Ranker::new(0, store.clone(), catalog.clone(), signals);
        tokio::spawn(async move { ranker.run_pass().await })
    };
    let count_lock_waiters = async || {
        let count = sqlx::query_scalar::<_, i64>(
            "SELECT count(*) FROM pg_stat_activity
             WHERE datname = current_database() AND wait_event_type = 'Lock'",
        );
        count.fetch_one(&store.postgres.admin).await.unwrap()
    };
    let first_pass = start_pass();
    wait_until("the first ranker waits", async || count_lock_waiters().await == 1).await;
    append_views(&site, 0, 1).await;
    // This pass ranks the new view, and is aborted before it gets the shard lock.
    let second_pass = start_pass();
    wait_until("the second ranker waits", async || count_lock_waiters().await == 2).await;
    second_pass.abort();
    drop(lock);

    with_timeout("the first ranker's pass", first_pass).await.unwrap().unwrap();
    let state = StoredState::read(&store.shards[0]).await.unwrap().parse().unwrap();
    assert_eq!(state.edit, catalog.status().latest_edit);
}

#[tokio::test]
async fn a_deleted_item_or_damaged_entry_blocks_no_other_view() {
    let site = TestSite::start().await;
    site.put_articles(&["gone", "a"]).await;
    site.send_batch(["gone", "a"].map(|id| json!({ "kind": "article", "id": id, "member": "m" })))
        .await;
    site.delete_item("article/gone").await;
    let log = site.app.site.shards[0].keys.visit_log();
    for fields in [
        &["what", "ever"][..],
        &["visits", "short", "fresh", "1", "tallies", ""],
        &["visits", "123456789", "fresh", "1", "tallies", ""],
    ] {
        site.query_redis::<String>(&[&["XADD", &log, "*"], fields].concat()).await;
        site.add_views("a", 1).await;
    }
    assert_eq!(site.get_processed_board("day").await, to_rows([("a", 4)]));
    let damaged_entries =
        sqlx::query_scalar("SELECT fields[2] FROM damaged_log_entries ORDER BY 1");
    let damaged_entries: Vec<Vec<u8>> =
        damaged_entries.fetch_all(&site.app.site.postgres.admin).await.unwrap();
    assert_eq!(damaged_entries, [&b"123456789"[..], b"ever", b"short"]);
    site.assert_audit_agrees().await;
}

#[tokio::test]
async fn stalled_and_disconnected_clients_block_nobody() {
    use tokio::io::AsyncWriteExt;
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let mut idle = Vec::new();
    for request in [
        "GET /api/v1/rankings/stream?window=day HTTP/1.1\r\n\r\n",
        "POST /api/visit HTTP/1.1\r\ncontent-length: 99\r\n\r\nkind=",
        "GET /po",
    ] {
        for _ in 0..100 {
            let mut socket =
                tokio::net::TcpStream::connect(&site.base_url["http://".len()..]).await.unwrap();
            socket.write_all(request.as_bytes()).await.unwrap();
            idle.push(socket);
        }
    }
    wait_until("the streams are open", async || site.app.streams.open_count() == 100).await;
    site.add_views("a", 3).await;
    assert_eq!(site.get_processed_board("day").await, to_rows([("a", 3)]));
    drop(idle);
    wait_until("the streams are closed", async || site.app.streams.open_count() == 0).await;
    assert_eq!(site.request(Method::GET, "/healthz").send().await.unwrap().status(), 200);
}

/// Sets each Redis option that could lose views to an unsafe value, and then restores it.
pub async fn assert_reports_unsafe_config(site: &Client, redis: &Redis) {
    for (name, unsafe_value, safe_value) in [
        ("appendfsync", "everysec", "always"),
        ("maxmemory-policy", "allkeys-lru", "noeviction"),
        ("appendonly", "no", "yes"),
    ] {
        redis.query::<()>(&["CONFIG", "SET", name, unsafe_value]);
        let remedy = format!("`{name} {safe_value}`");
        wait_until("/readyz names the remedy", async || {
            site.get_readiness().await.contains(&remedy)
        })
        .await;
        redis.query::<()>(&["CONFIG", "SET", name, safe_value]);
        wait_until("the instance is ready again", async || site.get_readiness().await == "ready\n")
            .await;
    }
}

#[tokio::test]
async fn an_unsafe_redis_config_change_is_reported() {
    let redis = Redis::start(&[]);
    assert_reports_unsafe_config(&start_site_on_redis(&redis).await.client, &redis).await;
}

#[tokio::test]
async fn an_internal_error_is_a_500_without_retry_after() {
    let site = TestSite::start().await;
    let editor = crate::support::editor::Editor::new(&site, "editor").await;
    let postgres = &site.app.site.postgres.admin;
    sqlx::query("ALTER TABLE changes RENAME TO gone").execute(postgres).await.unwrap();

    let response = editor.get("/editor/changes").await;
    assert_eq!(response.status(), 500);
    assert!(!response.headers().contains_key("retry-after"));
    assert!(!response.text().await.unwrap().contains("relation"));
}
