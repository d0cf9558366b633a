//! The real binary, as an operator runs it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::Path;

use reqwest::Method;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::presence::send_heartbeat;
use crate::support::client::send_visit;
use crate::support::process::Installation;
use crate::support::servers::{Postgres, Redis};
use crate::support::{BROWSER, to_rows, wait_until, with_timeout};

fn are_stores_running(installation: &Installation) -> bool {
    ["redis.sock", ".s.PGSQL.5432"].iter().any(|socket| {
        UnixStream::connect(installation.get_path("data/sockets").join(socket)).is_ok()
    })
}

fn split_arguments(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn kill_store(installation: &Installation, pid_file: &str) {
    let pid = fs::read_to_string(installation.get_path(pid_file))
        .unwrap()
        .lines()
        .next()
        .unwrap()
        .parse()
        .unwrap();
    kill_process(Pid::from_raw(pid).unwrap(), Signal::KILL).unwrap();
}

#[tokio::test]
async fn embedded_stores_stop_with_their_last_user() {
    let installation = Installation::embedded();
    installation.import_articles(2);
    assert!(!are_stores_running(&installation));

    let mut server = installation.serve(&[]);
    assert!(server.startup_line.contains("time zone Etc/GMT"), "{}", server.startup_line);

    installation.run(&["audit"]);
    assert_eq!(send_visit(server.client.build_visit("0", 1)).await, "counted");

    let mut stream = server.client.get("/api/v1/rankings/stream?window=day").await;
    server.process.send_signal(Signal::TERM);
    with_timeout("the end of the stream", async {
        while stream.chunk().await.unwrap().is_some() {}
    })
    .await;
    assert!(server.process.wait_for_exit().success());
    wait_until("the stores stop", async || !are_stores_running(&installation)).await;
    assert_eq!(installation.read_log(), "", "a successful run logs nothing");

    // The view was saved during shutdown, so it does not depend on Redis.
    fs::remove_dir_all(installation.get_path("data/redis")).unwrap();
    assert_eq!(installation.count_exported_views(), 1);
}

#[test]
fn embedded_sockets_are_private() {
    let installation = Installation::embedded();
    let _server = installation.serve(&[]);
    let metadata = fs::metadata(installation.get_path("data/sockets")).unwrap();
    assert_eq!(metadata.permissions().mode() & 0o077, 0);
}

#[tokio::test]
async fn embedded_stores_recover_from_sigkill() {
    let installation = Installation::embedded();
    installation.import_articles(1);
    let mut server = installation.serve(&[]);
    let (postgres, redis) = ("data/postgres/postmaster.pid", "data/redis/redis.pid");
    let kills: [(bool, &[&str]); 4] =
        [(true, &[]), (false, &[redis]), (false, &[postgres]), (true, &[postgres, redis])];
    assert_eq!(send_visit(server.client.build_visit("0", 0)).await, "counted");
    for (reader, (kills_app, stores)) in (1..).zip(kills) {
        if kills_app {
            server.process.stop_with(Signal::KILL);
        }
        stores.iter().for_each(|store| kill_store(&installation, store));
        if kills_app {
            server.kill_and_restart();
        }
        assert_eq!(installation.count_exported_views(), reader as i64);
        wait_until("a visit is accepted again", async || {
            server
                .client
                .build_visit("0", reader)
                .send()
                .await
                .is_ok_and(|response| response.status() == 200)
        })
        .await;
    }
    wait_until("the board has every view", async || {
        server.client.get_board("day").await == to_rows([("0", 5)])
    })
    .await;
}

#[tokio::test]
async fn a_failed_start_leaves_no_store_running() {
    let installation = Installation::embedded();
    installation.import_articles(1);
    fs::remove_dir_all(installation.get_path("data/redis")).unwrap();
    fs::write(installation.get_path("data/redis"), "in the way").unwrap();
    installation.assert_fails(&["audit"], "cannot use the data directory");
    let postgres_lock = fs::File::open(installation.get_path("data/postgres.lock")).unwrap();
    wait_until("Postgres has stopped", async || postgres_lock.try_lock().is_ok()).await;
}

#[test]
fn a_data_directory_of_another_user_is_refused() {
    let installation = Installation::embedded();
    installation.import_articles(1);
    // Only root can change a file's owner, and only root could open another user's directory.
    if std::os::unix::fs::chown(installation.get_path("data/users.lock"), Some(65534), None).is_ok()
    {
        installation.assert_fails(&["audit"], "belongs to user 65534");
    }
}

#[test]
fn a_data_directory_may_have_a_long_or_unusual_path() {
    let installation = Installation::embedded();
    for directory in ["deep/".repeat(30), "내 자료 (new), 2".into(), "it's here".into()] {
        installation.run(&["key", "create", "k", "--data-dir", &directory]);
        assert!(installation.run(&["key", "list", "--data-dir", &directory]).starts_with("k\t"));
    }
}

#[test]
fn an_invalid_setting_is_named() {
    let installation = Installation::embedded();

    let cases = [
        ("--time-zone", "Mars/Olympus", "unknown time zone \"Mars/Olympus\""),
        ("--database-url", "mysql://localhost", "postgres://"),
        ("--redis-url", "localhost", "redis://host:port"),
        ("--repeat-window", "7h", "divides a day"),
        ("--trusted-proxies", "10.0.0.0/99", "10.0.0.0/99"),
        ("--allowed-origins", "example.com", "https://"),
        ("--key-prefix", "a{b}", "braces"),
    ];
    for (flag, value, cause) in cases {
        installation.assert_fails(&["serve", "--listen", "127.0.0.1:0", flag, value], cause);
    }
    assert!(!are_stores_running(&installation));
}

#[test]
fn an_unreachable_store_is_named() {
    let installation = Installation::embedded();
    let closed_port = crate::support::servers::find_free_port();
    for (flag, scheme, cause) in [
        ("--database-url", "postgres", "cannot use Postgres at 127.0.0.1"),
        ("--redis-url", "redis", "cannot use Redis at 127.0.0.1"),
    ] {
        installation
            .assert_fails(&["audit", flag, &format!("{scheme}://127.0.0.1:{closed_port}")], cause);
    }
    assert!(!are_stores_running(&installation));
}

#[test]
fn a_missing_import_file_is_named() {
    let installation = Installation::embedded();
    installation.assert_fails(&["import", "article", "missing.csv"], "cannot read missing.csv");
    assert!(!are_stores_running(&installation));
}

#[test]
fn a_redis_that_evicts_keys_is_refused() {
    let installation = Installation::embedded();
    let evicting = Redis::start(&["--maxmemory-policy", "allkeys-lru"]);

    installation.assert_fails(
        &["audit", "--redis-url", &evicting.url(), "--allow-volatile-redis"],
        "maxmemory-policy noeviction",
    );
}

#[test]
fn a_redis_without_durable_writes_needs_a_flag() {
    let installation = Installation::embedded();
    let volatile = Redis::start(&["--appendonly", "no", "--rename-command", "CONFIG", ""]);
    installation.assert_fails(&["audit", "--redis-url", &volatile.url()], "appendonly yes");
    installation.run(&["audit", "--redis-url", &volatile.url(), "--allow-volatile-redis"]);

    for (options, remedy) in [
        (["--appendfsync", "everysec"], "set `appendfsync always`"),
        (["--no-appendfsync-on-rewrite", "yes"], "set `no-appendfsync-on-rewrite no`"),
    ] {
        let non_durable = Redis::start(&options);
        installation.assert_fails(&["audit", "--redis-url", &non_durable.url()], remedy);
        installation.run(&["audit", "--redis-url", &non_durable.url(), "--allow-volatile-redis"]);
    }
}

#[test]
fn a_redis_that_hides_its_config_is_accepted() {
    let installation = Installation::embedded();
    // A Redis that refuses `CONFIG` is assumed to be configured correctly.
    let renamed = Redis::start(&["--rename-command", "CONFIG", ""]);
    let restricted = Redis::start(&[]);
    restricted.query::<()>(&["ACL", "SETUSER", "default", "-config"]);
    for redis in [renamed, restricted] {
        installation.run(&["audit", "--redis-url", &redis.url()]);
    }
}

#[tokio::test]
async fn the_demo_is_labelled_and_generates_visits() {
    let installation = Installation::embedded();
    let demo = installation.launch(&["demo"], "");
    assert!(demo.client.get_text("/").await.contains("Sample data"));
    let first = demo.client.get_board("all&limit=100").await;
    wait_until("the board changes", async || demo.client.get_board("all&limit=100").await != first)
        .await;
    installation.run(&["audit"]);
    assert_eq!(installation.run(&["export", "items", "--format", "jsonl"]).lines().count(), 180);
}

#[test]
fn the_demo_refuses_real_data() {
    let real = Installation::embedded();
    real.import_articles(1);
    real.assert_fails(&["demo", "--listen", "127.0.0.1:0"], "real data");
}

#[tokio::test]
async fn the_demo_ignores_generic_store_variables() {
    let (postgres, redis) = (Postgres::start(), Redis::start(&[]));
    let mut installation = Installation::with_stores(&postgres, &redis);
    let are_used = async || {
        let tables = sqlx::query("SELECT FROM pg_stat_user_tables");
        let tables = tables.fetch_all(&mut postgres.connect().await).await.unwrap();
        (!tables.is_empty(), redis.query::<u32>(&["DBSIZE"]) > 0)
    };
    drop(installation.launch(&["demo"], ""));
    assert_eq!(are_used().await, (false, false));

    installation.variables.push(("HOTBOARD_DATABASE_URL", postgres.url()));
    drop(installation.launch(&["demo", "--redis-url", &redis.url()], ""));
    assert_eq!(are_used().await, (true, true));
}

pub fn any_file_contains(path: &Path, secret: &[u8]) -> bool {
    match fs::read_dir(path) {
        Ok(mut entries) => entries.any(|entry| any_file_contains(&entry.unwrap().path(), secret)),
        Err(_) => {
            let pattern: String = secret.iter().map(|byte| format!(r"\x{byte:02x}")).collect();
            regex::bytes::Regex::new(&format!("(?-u){pattern}"))
                .unwrap()
                .is_match(&fs::read(path).unwrap_or_default())
        }
    }
}

#[tokio::test]
async fn no_reader_identifier_reaches_a_store_or_the_log() {
    let (mut installation, redis) =
        (Installation::embedded(), crate::support::servers::Redis::start(&[]));
    installation.variables.extend([("HOTBOARD_LOG", "trace".into()), ("REDIS_URL", redis.url())]);
    installation.import_articles(1);
    let server = installation.serve(&["--address-limit", "40"]);
    let (client_ip, token, agent) =
        ("203.0.113.77", "0badc0de".repeat(4), format!("{BROWSER} Unusual/9"));
    for (id, token, agent) in [
        ("0", &*token, &*agent),
        ("0", "", &agent),
        ("0", &token, &agent),
        ("no", &token, &agent),
        ("0", &token, "Unusual/9 bot"),
    ] {
        let visit = server.client.build_bare_visit(&[
            ("kind", "article"),
            ("id", id),
            ("token", token),
            ("referrer", "https://user-4711@kept.example/private-page?private-query"),
            ("utm_source", "reader@mail.example"),
            ("utm_campaign", "kept-campaign"),
        ]);
        send_visit(visit.header("user-agent", agent).header("x-forwarded-for", client_ip)).await;
    }
    for reader in 0..40 {
        send_visit(server.client.build_visit("0", reader).header("x-forwarded-for", client_ip))
            .await;
    }
    for token in [&*token, ""] {
        let heartbeat =
            server.client.request(Method::POST, "/api/heartbeat").header("user-agent", &agent);
        let form = format!("kind=article&id=0&token={token}&tab=1&number=0&here=true");
        send_heartbeat(heartbeat.header("x-forwarded-for", client_ip).body(form)).await;
    }
    server.client.wait_for_readers([("0", 2)]).await;
    let referrer = format!("http://{client_ip}/private-page");
    server
        .client
        .send_batch([
            json!({ "kind": "article", "id": "0", "member": "member-4711", "referrer": referrer }),
        ])
        .await;
    // Redis writes heartbeats to disk only in a snapshot.
    redis.query::<()>(&["CONFIG", "SET", "rdbcompression", "no"]);
    redis.query::<()>(&["SAVE"]);
    let (key, redis_directory) = (
        server.client.key.clone(),
        redis.query::<Vec<String>>(&["CONFIG", "GET", "dir"]).remove(1),
    );
    drop(server);

    let is_stored = |text: &[u8]| {
        any_file_contains(installation.directory.path(), text)
            || any_file_contains(Path::new(&redis_directory), text)
    };
    for expected in ["Article 0", "kept.example", "kept-campaign", "}:heartbeats"] {
        assert!(is_stored(expected.as_bytes()), "the search does find {expected}");
    }
    for secret in [
        client_ip.as_bytes(),
        token.as_bytes(),
        &hex::decode(&token).unwrap(),
        b"Unusual/9",
        b"member-4711",
        b"private-page",
        b"private-query",
        b"user-4711",
        b"reader@mail.example",
        key.as_bytes(),
    ] {
        assert!(!is_stored(secret), "{}", String::from_utf8_lossy(secret));
    }
}

#[tokio::test]
async fn metrics_report_outcomes_batches_lag_streams_and_errors() {
    let installation = Installation::embedded();
    installation.import_articles(1);
    let server = installation.serve(&[]);
    server.client.add_views("0", 3).await;
    let _stream = server.client.get("/api/v1/rankings/stream?window=day").await;
    let metrics = server
        .client
        .request_with_key(Method::GET, "/metrics")
        .send()
        .await
        .unwrap()
        .text()
        .await
        .unwrap();
    let lines = [
        "hotboard_visits_total{outcome=\"counted\"} 3",
        "hotboard_batch_visits_sum 3",
        "hotboard_archiver_lag_seconds ",
        "hotboard_open_streams 1",
        "hotboard_store_errors_total{store=\"redis\"} 0",
    ];
    assert!(lines.iter().all(|line| metrics.contains(line)), "{metrics}");
}

#[tokio::test]
async fn views_export_by_hour_or_day_for_a_date_range() {
    let installation = Installation::embedded();
    installation.import_articles(2);
    let server = installation.serve(&[]);
    let yesterday = (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24))
        .in_tz(&installation.variables[1].1)
        .unwrap();
    server
        .client
        .send_batch([
            json!({ "kind": "article", "id": "0", "member": "m", "at": yesterday.timestamp() }),
        ])
        .await;
    server.client.add_views("1", 2).await;

    let day = yesterday.date().to_string();
    let export =
        |by| installation.run(&["export", "views", "--by", by, "--from", &day, "--to", &day]);
    assert_eq!(
        export("day"),
        format!("\u{feff}day,kind,id,title,group,views\n{day},article,0,Article 0,Group 0,1\n")
    );
    assert!(export("hour").ends_with(&format!(
        "{},article,0,Article 0,Group 0,1\n",
        yesterday.strftime("%FT%H:00:00%:z")
    )));
    assert_eq!(installation.count_exported_views(), 3);
}

#[test]
fn every_flag_is_in_the_reference() {
    let installation = Installation::embedded();
    let reference = include_str!("../../docs/settings.md");
    for command in [&["serve"][..], &["import"], &["export", "views"], &["audit"], &["restore"]] {
        let help = installation.run(&[command, &["--help"]].concat());
        for flag in help
            .lines()
            .filter_map(|line| line.split_whitespace().next())
            .filter(|word| word.starts_with("--"))
        {
            assert!(reference.contains(&format!("`{flag}")), "{flag} is not in docs/settings.md");
        }
    }
}

#[test]
fn shell_completions_list_the_flags() {
    let installation = Installation::embedded();
    assert!(installation.run(&["completions", "bash"]).contains("--repeat-window"));
}

#[tokio::test]
async fn kind_commands_change_a_running_site() {
    let installation = Installation::embedded();
    let server = installation.serve(&["--site-name", "Kitchen", "--public", "boards"]);
    let run = |line: &str| installation.run(&split_arguments(line));
    run("kind add dish --field minutes:number:min");
    assert_eq!(
        run("kind add dish --field cuisine:facet"),
        "dish\t/dishes\tminutes:number:min cuisine:facet\n"
    );
    fs::write(installation.get_path("dishes.csv"), "id,title,cuisine\nstew,Stew,Korean\n").unwrap();
    run("import dish dishes.csv");
    server.client.add_views("dish/stew", 1).await;
    let board = async || server.client.get_board("all&facet=cuisine:Korean").await;
    wait_until("the view is ranked", async || board().await == to_rows([("stew", 1)])).await;
    assert_eq!(server.client.get("/dishes").await.status(), 401);
    installation.assert_fails(&split_arguments("kind remove dish --field cuisine"), "confirm");
    run("kind remove dish --confirm");
    assert_eq!(run("kind list").lines().count(), 3);
}

#[test]
fn editor_commands_keep_the_last_owner() {
    let installation = Installation::embedded();
    let _server = installation.serve(&[]);
    let run = |line: &str| installation.run(&split_arguments(line));
    run("editor add first");
    run("editor add second --role viewer");
    installation.assert_fails(&split_arguments("editor remove first"), "last owner");
    run("editor role second owner");
    run("editor remove first");
}

#[test]
fn key_list_shows_the_scopes() {
    let installation = Installation::embedded();
    let run = |line: &str| installation.run(&split_arguments(line));
    run("key create counter --scope count");
    assert!(
        run("key list")
            .lines()
            .any(|line| line.starts_with("counter") && line.ends_with("\tcount"))
    );
}

#[tokio::test]
async fn the_time_zone_command_schedules_a_change() {
    let installation = Installation::embedded();
    installation.import_articles(1);
    let server = installation.serve(&[]);
    server.client.add_views("0", 1).await;
    let is_ranked = async || server.client.get_board("all").await == to_rows([("0", 1)]);
    wait_until("the view is ranked", is_ranked).await;
    let run = |line: &str| installation.run(&split_arguments(line));
    assert!(run("time-zone Asia/Kathmandu").contains(" and from 20"));
    installation.assert_fails(&["time-zone", "Mars"], "unknown time zone");
}
