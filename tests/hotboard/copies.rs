//! A second database with the site's rows, on the live site's Redis.

use std::process::Command;

use hotboard::history::archiver;
use hotboard::storage::embedded::find_postgres;
use rustix::process::Signal;

use crate::support::client::send_visit;
use crate::support::process::{Installation, Server};
use crate::support::proxy::Proxy;
use crate::support::receiver::Receiver;
use crate::support::released::FORMAT_2;
use crate::support::servers::{Postgres, Redis};
use crate::support::wait::CommandExt;
use crate::support::{TestSite, to_rows, wait_until};

/// A site with five saved views, the first by visitor 1, and a webhook.
struct LiveSite {
    server: Server,
    installation: Installation,
    postgres: Postgres,
    redis: Redis,
    _receiver: Receiver,
}

impl LiveSite {
    async fn start() -> Self {
        let (postgres, redis) = (Postgres::start(), Redis::start(&[]));
        let (installation, receiver) =
            (Installation::with_stores(&postgres, &redis), Receiver::start(&[]).await);
        installation.import_articles(1);
        installation.run(&["webhook", "add", &receiver.origin]);
        let server = installation.serve(&[]);
        assert_eq!(send_visit(server.client.build_visit("0", 1)).await, "counted");
        server.client.add_views("0", 4).await;
        installation.run(&["backup", "site.dump"]);
        Self { server, installation, postgres, redis, _receiver: receiver }
    }

    fn restore_into(&self, postgres: &Postgres) -> Installation {
        let copy = Installation::with_stores(postgres, &self.redis);
        copy.run(&["restore", self.installation.get_path("site.dump").to_str().unwrap()]);
        copy
    }

    fn dump_into(&self, postgres: &Postgres) -> Installation {
        let script = r#"set -o pipefail; "$0/pg_dump" "$1" | "$0/psql" --quiet "$2""#;
        let mut command = Command::new("bash");
        command.args(["-c", script]).arg(find_postgres(None).unwrap());
        let output = command.args([self.postgres.url(), postgres.url()]).run_with_timeout();
        assert!(output.status.success(), "{output:?}");
        Installation::with_stores(postgres, &self.redis)
    }

    async fn assert_independent_of(&self, copy: &Installation) {
        let copy_server = copy.serve(&[]);
        assert_eq!(send_visit(copy_server.client.build_visit("0", 2)).await, "counted");
        assert_eq!(send_visit(self.server.client.build_visit("0", 2)).await, "counted");
        // Each export archives the visit log, so the two databases alternate.
        for round in 1..=3 {
            self.server.client.add_views("0", 10).await;
            assert_eq!(copy.count_exported_views(), 6);
            assert_eq!(self.installation.count_exported_views(), 6 + 10 * round);
        }
        for (server, views) in [(&self.server, 36), (&copy_server, 6)] {
            let has_own_views =
                async || server.client.get_board("all").await == to_rows([("0", views)]);
            wait_until("each board has its own views", has_own_views).await;
        }
        assert!(copy.run(&["webhook", "list"]).contains("paused"));
        assert!(!self.installation.run(&["webhook", "list"]).contains("paused"));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_restored_backup_gets_its_own_log() {
    let (live, postgres) = (LiveSite::start().await, Postgres::start());
    live.assert_independent_of(&live.restore_into(&postgres)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pg_dump_copy_gets_its_own_log() {
    let (live, postgres) = (LiveSite::start().await, Postgres::start());
    live.assert_independent_of(&live.dump_into(&postgres)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_physical_copy_gets_its_own_log() {
    let live = LiveSite::start().await;
    let postgres = live.postgres.start_physical_copy();
    live.assert_independent_of(&Installation::with_stores(&postgres, &live.redis)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_copy_keeps_its_own_log_through_another_restore() {
    let (live, postgres) = (LiveSite::start().await, Postgres::start());
    let copy = live.restore_into(&postgres);
    copy.run(&["restore", live.installation.get_path("site.dump").to_str().unwrap(), "--replace"]);
    live.assert_independent_of(&copy).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn views_of_an_outage_reach_both_the_copy_and_the_original() {
    let (mut live, postgres) = (LiveSite::start().await, Postgres::start());
    live.postgres.crash();
    live.server.client.add_views("0", 7).await;
    live.server.process.stop_with(Signal::KILL);

    let copy = live.restore_into(&postgres);
    let copy_server = copy.serve(&[]);
    assert_eq!(copy.count_exported_views(), 12);
    copy_server.client.add_views("0", 1).await;
    assert_eq!(copy.count_exported_views(), 13);

    live.postgres.restart();
    assert_eq!(live.installation.count_exported_views(), 12);
    assert!(!live.installation.run(&["webhook", "list"]).contains("paused"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_move_by_pg_dump_keeps_todays_visitors() {
    let (mut live, postgres) = (LiveSite::start().await, Postgres::start());
    live.server.process.stop_with(Signal::TERM);
    let moved = live.dump_into(&postgres);
    assert_eq!(send_visit(moved.serve(&[]).client.build_visit("0", 1)).await, "duplicate");
    assert_eq!(moved.count_exported_views(), 5);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_restart_of_postgres_is_not_taken_for_a_copy() {
    let mut live = LiveSite::start().await;
    live.postgres.restart();
    let second_server = live.installation.serve(&[]);
    assert_eq!(send_visit(second_server.client.build_visit("0", 1)).await, "duplicate");
    assert!(!live.installation.run(&["webhook", "list"]).contains("paused"));
}

#[tokio::test]
async fn an_instance_without_the_lease_neither_saves_nor_ranks() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let lease = site.app.site.shards[0].keys.lease();
    site.query_redis::<()>(&["SET", &lease, "another database"]).await;
    wait_until("/readyz reports the other copy", async || {
        site.get_readiness().await.contains("another copy")
    })
    .await;
    site.add_views("a", 2).await;
    assert!(archiver::archive_all_shards(&site.app.site).await.is_err());
    assert!(site.app.catch_up_rankings().await.is_err());
    assert_eq!(site.count_saved_views().await, 0);

    site.query_redis::<()>(&["DEL", &lease]).await;
    wait_until("the views are saved", async || site.count_saved_views().await == 2).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_read_only_database_gives_up_the_lease() {
    let live = LiveSite::start().await;
    let promoted = live.postgres.start_physical_copy();
    live.postgres.execute("ALTER SYSTEM SET default_transaction_read_only = on").await;
    live.postgres.execute("SELECT pg_reload_conf()").await;
    let is_read_only = async || {
        let setting = sqlx::query_scalar::<_, String>("SHOW transaction_read_only");
        setting.fetch_one(&mut live.postgres.connect().await).await.unwrap() == "on"
    };
    wait_until("the old primary is read-only", is_read_only).await;
    live.server.client.add_views("0", 7).await;

    let successor = Installation::with_stores(&promoted, &live.redis);
    assert_eq!(successor.count_exported_views(), 12);
    assert!(!successor.run(&["webhook", "list"]).contains("paused"));
}

#[tokio::test]
async fn an_upgrade_rehearsal_leaves_the_live_log() {
    let (postgres, redis) = (FORMAT_2.start_postgres().await, Redis::start(&[]));
    let hash_tag = sqlx::query_scalar::<_, String>("SELECT hash_tag FROM shards");
    let hash_tag = hash_tag.fetch_one(&mut postgres.connect().await).await.unwrap();
    // The live site has trimmed its log past the cursor of this dump.
    let log = format!("hotboard:{{{hash_tag}}}:log");
    for id in ["9000000000000-0", "9000000000000-1"] {
        redis.query::<()>(&["XADD", &log, id, "visits", "", "fresh", "", "tallies", ""]);
    }
    let mut rehearsal = Installation::with_stores(&postgres, &redis);
    rehearsal.variables.push(("HOTBOARD_TIME_ZONE", "Asia/Seoul".into()));
    rehearsal.count_exported_views();
    assert_eq!(redis.query::<u32>(&["XLEN", &log]), 2);
    assert!(rehearsal.run(&["webhook", "list"]).contains("paused"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_copy_of_a_stopped_moved_site_is_detected() {
    let mut live = LiveSite::start().await;
    live.server.process.stop_with(Signal::TERM);
    let (moved_postgres, copy_postgres) = (Postgres::start(), Postgres::start());
    live.installation = live.dump_into(&moved_postgres);
    live.postgres = moved_postgres;
    live.installation.run(&["webhook", "resume", "1"]);
    // Both were restored into new servers, so their tables have the same OIDs.
    assert!(live.dump_into(&copy_postgres).run(&["webhook", "list"]).contains("paused"));
}

#[tokio::test(flavor = "multi_thread")]
async fn pg_upgrade_is_not_taken_for_a_copy() {
    let live = LiveSite::start().await;
    // `pg_upgrade` gives the server another identifier.
    live.postgres.execute("UPDATE log_owner SET system_identifier = 1").await;
    assert!(!live.installation.run(&["webhook", "list"]).contains("paused"));
    live.server.client.add_views("0", 1).await;
    assert_eq!(live.installation.count_exported_views(), 6);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_retried_first_opening_copies_the_log_once() {
    let (mut live, postgres) = (LiveSite::start().await, Postgres::start());
    live.server.process.stop_with(Signal::TERM);
    let (mut copy, proxy) = (live.restore_into(&postgres), Proxy::start(live.redis.port).await);
    copy.variables.push(("REDIS_URL", format!("redis://127.0.0.1:{}", proxy.port)));
    proxy.lose_reply_to(b"COPY");
    copy.assert_fails(&["key", "list"], "Redis");
    assert_eq!(copy.count_exported_views(), 5);
    assert_eq!(live.redis.query::<Vec<String>>(&["KEYS", "*:log"]).len(), 2);
}
