//! A write whose reply was lost is sent again, and adds nothing.

use rustix::process::Signal;

use crate::faults::start_site_on_redis;
use crate::support::client::send_visit;
use crate::support::proxy::Proxy;
use crate::support::servers::{Postgres, Redis};
use crate::support::{TestSite, wait_until};

#[tokio::test]
async fn tallies_are_stored_once_after_redis_pauses() {
    let redis = Redis::start(&[]);
    let site = start_site_on_redis(&redis).await;
    site.add_views("a", 1).await;
    site.process_visits().await;
    redis.process.send_signal(Signal::STOP);
    for _ in 0..2 {
        for _ in 0..10 {
            let visit = site.build_bare_visit(&[("kind", "article"), ("id", "a")]);
            assert_eq!(send_visit(visit.header("user-agent", "curl/8")).await, "bot");
        }
        site.app.counter.flush_tallies().await;
    }
    redis.process.send_signal(Signal::CONT);
    site.process_visits().await;
    let bot_count = sqlx::query_scalar::<_, i64>("SELECT sum(bot)::bigint FROM daily_views");
    assert_eq!(bot_count.fetch_one(&site.app.site.postgres.admin).await.unwrap(), 20);
}

#[tokio::test(flavor = "multi_thread")]
async fn readings_are_stored_once_after_a_lost_reply() {
    let postgres = Postgres::start();
    let proxy = Proxy::start(postgres.port).await;
    let url = format!("postgres://hotboard@127.0.0.1:{}/postgres", proxy.port);
    let site = TestSite::start_with(|config| config.storage.database_url = Some(url)).await;
    site.put_articles(&["a"]).await;
    site.build_heartbeat("a", 1, 1, true).send().await.unwrap();
    site.wait_for_readers([("a", 1)]).await;

    // Only the parameters of that statement have an array of two copies of this hour.
    let hour = [&8_u32.to_be_bytes()[..], &(site.now() / 3600 * 3600).to_be_bytes()].concat();
    proxy.lose_reply_to(hour.repeat(2).leak());
    wait_until("a save succeeds after the lost reply", async || {
        site.app.presence.save_stats().await.is_ok() && proxy.has_lost_reply()
    })
    .await;
    site.app.presence.save_stats().await.unwrap();
    let readings = sqlx::query_scalar::<_, i64>("SELECT max(readings)::bigint FROM readings");
    assert_eq!(readings.fetch_one(&site.app.site.postgres.admin).await.unwrap(), 1);
}
