//! `hotboard backup` and `hotboard restore`, also in a database that Hotboard shares.

use std::fs;
use std::io::{Read, Write};
use std::process::Command;
use std::time::Duration;

use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use hotboard::storage::embedded::find_postgres;
use reqwest::Method;
use sqlx::Executor;
use tokio::task::block_in_place;

use crate::kills::{ITEM_COUNT, Load};
use crate::support::client::send_visit;
use crate::support::process::Installation;
use crate::support::released::FORMAT_1;
use crate::support::servers::{ChildProcess, Postgres, Redis};
use crate::support::wait::CommandExt;
use crate::support::{to_rows, wait_until};

/// Another program's data: beside Hotboard's tables, and under their names in its own schema.
const FOREIGN_DATA_SQL: &str = "CREATE EXTENSION pg_buffercache;
    CREATE TABLE orders AS SELECT 'a secret order' AS text;
    CREATE SCHEMA shop; CREATE TABLE shop.items AS SELECT 'a secret item' AS text";

async fn count_rows(postgres: &Postgres, rows: &str) -> i64 {
    let count = sqlx::query_scalar(sqlx::AssertSqlSafe(format!("SELECT count(*) FROM {rows}")));
    count.fetch_one(&mut postgres.connect().await).await.unwrap()
}

async fn wait_until_blocked(postgres: &Postgres) {
    let waiting = async || count_rows(postgres, "pg_locks WHERE NOT granted").await > 0;
    wait_until("the command waits for a lock", waiting).await;
}

fn read_gzip_file(installation: &Installation, name: &str) -> String {
    let mut text = String::new();
    let file = fs::File::open(installation.get_path(name)).unwrap();
    GzDecoder::new(file).read_to_string(&mut text).unwrap();
    text
}

#[tokio::test]
async fn backup_and_restore_ignore_another_programs_data() {
    let (postgres, redis) = (FORMAT_1.start_postgres().await, Redis::start(&[]));
    let mut installation = Installation::with_stores(&postgres, &redis);
    installation.variables.push(("HOTBOARD_TIME_ZONE", "Asia/Seoul".into()));
    postgres.execute(FOREIGN_DATA_SQL).await;
    // This is how 0.1.0 made its backups.
    let mut dump = Command::new(find_postgres(None).unwrap().join("pg_dump"));
    dump.args(["--format=custom", &postgres.url(), "--file"])
        .arg(installation.get_path("old.dump"));
    let output = dump.run_with_timeout();
    assert!(output.status.success(), "{output:?}");

    installation.run(&["backup", "new.dump"]);
    for (orders, backup) in (2..).zip(["old.dump", "new.dump"]) {
        postgres.execute("INSERT INTO orders VALUES (''); DELETE FROM shop.items").await;
        installation.import_articles(3);
        installation.run(&["restore", backup, "--replace"]);
        assert_eq!(count_rows(&postgres, "orders").await, orders);
        assert_eq!(count_rows(&postgres, "shop.items").await, 0);
        // A view on Hotboard's tables does not block the next restore.
        postgres.execute("CREATE OR REPLACE VIEW shop.titles AS SELECT title FROM items").await;
        assert_eq!(count_rows(&postgres, "shop.titles").await, 9);

        // Restore into an empty database, as a role that may not create the extension.
        let name = format!("plain{orders}");
        postgres.execute(&format!("CREATE ROLE {name} LOGIN")).await;
        postgres.execute(&format!("CREATE DATABASE {name} OWNER {name}")).await;
        let url = format!("postgres://{name}@127.0.0.1:{}/{name}", postgres.port);
        installation.run(&["restore", backup, "--database-url", &url]);
        let items = installation.run(&["export", "items", "--database-url", &url]);
        assert_eq!(items, installation.run(&["export", "items"]));
    }
    let text = read_gzip_file(&installation, "new.dump");
    assert!(text.contains("한강 야시장") && !text.contains("a secret"));
}

#[tokio::test]
async fn an_embedded_backup_restores_into_a_new_directory() {
    let (old, new) = (Installation::embedded(), Installation::embedded());
    old.import_articles(2);
    let server = old.serve(&[]);
    server.client.add_views("1", 7).await;
    old.run(&["backup", "site.dump"]);
    old.assert_fails(&["backup", "site.dump"], "exists");

    let dump = old.get_path("site.dump").display().to_string();
    new.run(&["restore", &dump]);
    new.assert_fails(&["restore", &dump], "--replace");
    let restored = new.launch(&["serve"], &server.client.key);
    restored.client.add_views("1", 1).await;
    restored.client.put_articles(&["newer"]).await;
    wait_until("the board has every view", async || {
        restored.client.get_board("day").await == to_rows([("1", 8)])
    })
    .await;
    new.run(&["audit"]);
}

#[test]
fn a_backup_of_an_empty_data_directory_is_refused() {
    let installation = Installation::embedded();
    installation.assert_fails(&["backup", "site.dump", "--data-dir", "dtaa"], "this site is empty");
}

#[test]
fn a_restored_site_can_be_audited_without_a_server() {
    let installation = Installation::embedded();
    installation.import_articles(2);
    installation.run(&["backup", "site.dump"]);
    installation.run(&["restore", "site.dump", "--data-dir", "new"]);
    installation.assert_fails(&["audit", "--data-dir", "new"], "--repair");
    assert!(installation.run(&["audit", "--repair", "--data-dir", "new"]).contains("agree on 2"));
}

#[tokio::test]
async fn a_killed_backup_leaves_no_file() {
    let (postgres, redis) = (Postgres::start(), Redis::start(&[]));
    let installation = Installation::with_stores(&postgres, &redis);
    installation.import_articles(2);
    let mut blocker = postgres.connect().await;
    blocker.execute("BEGIN; LOCK images").await.unwrap();
    let backup =
        ChildProcess(installation.build_command(&["backup", "site.dump"]).spawn().unwrap());
    wait_until_blocked(&postgres).await;
    drop((backup, blocker));
    assert!(!installation.get_path("site.dump").exists());
    installation.run(&["backup", "site.dump"]);
}

#[tokio::test]
async fn a_damaged_backup_changes_nothing() {
    let (postgres, redis) = (Postgres::start(), Redis::start(&[]));
    let installation = Installation::with_stores(&postgres, &redis);
    installation.import_articles(2);
    installation.run(&["backup", "site.dump"]);
    installation.import_articles(3);
    let backup_bytes = fs::read(installation.get_path("site.dump")).unwrap();
    let archive = fs::read(FORMAT_1.get_path("site.dump")).unwrap();
    let compress = |text: &str| {
        let mut zip = GzEncoder::new(Vec::new(), Default::default());
        zip.write_all(text.as_bytes()).and_then(|()| zip.finish()).unwrap()
    };
    let text = read_gzip_file(&installation, "site.dump");
    let cases: [(&[u8], &str); 7] = [
        (b"", "not written by"),
        (b"id,title\n", "not written by"),
        (&backup_bytes[..backup_bytes.len() - 3], "cut short"),
        (&backup_bytes[..backup_bytes.len() * 3 / 4], "cut short"),
        (&archive[..archive.len() - 300], "cut short"),
        (&compress(&text[..text.rfind("COPY").unwrap()]), "it lacks"),
        (&compress(&text.replacen("migration ", "migration 999", 1)), "newer version"),
    ];
    for (content, cause) in cases {
        fs::write(installation.get_path("bad.dump"), content).unwrap();
        installation.assert_fails(&["restore", "bad.dump", "--replace"], cause);
        assert_eq!(count_rows(&postgres, "items").await, 3);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_restore_never_deadlocks_with_a_transaction() {
    let (postgres, redis) = (Postgres::start(), Redis::start(&[]));
    let installation = Installation::with_stores(&postgres, &redis);
    installation.import_articles(ITEM_COUNT);
    installation.run(&["backup", "site.dump"]);
    let restore = ["restore", "site.dump", "--replace"];

    // Whichever order the restore locks these in, one of the two transactions has the other.
    for [first, second] in [["site", "total_views"], ["total_views", "site"]] {
        let mut connection = postgres.connect().await;
        let read = |table| sqlx::AssertSqlSafe(format!("BEGIN; SELECT FROM {table}"));
        connection.execute(read(first)).await.unwrap();
        let mut restoring = ChildProcess(installation.build_command(&restore).spawn().unwrap());
        wait_until_blocked(&postgres).await;
        connection.execute(read(second)).await.unwrap();
        drop(connection);
        assert!(block_in_place(|| restoring.wait_for_exit()).success());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_restore_succeeds_under_load() {
    let (postgres, redis) = (Postgres::start(), Redis::start(&[]));
    let installation = Installation::with_stores(&postgres, &redis);
    installation.import_articles(ITEM_COUNT);
    installation.run(&["backup", "site.dump"]);
    let restore = ["restore", "site.dump", "--replace"];
    let server = installation.serve(&[]);
    let load = Load::start(std::slice::from_ref(&server.client), 50, Duration::from_millis(20));
    for _ in 0..4 {
        block_in_place(|| installation.run(&restore));
    }
    load.finish().await;
    wait_until("the rankings are rebuilt", async || !server.client.is_stale().await).await;
    block_in_place(|| installation.run(&["audit"]));
}

#[tokio::test]
async fn a_restore_keeps_current_keys_and_editors() {
    let installation = Installation::embedded();
    let server = installation.serve(&[]);
    let run = |arguments: &str| installation.run(&arguments.split(' ').collect::<Vec<_>>());
    let (revoked_key, old_link) = (run("key create revoked"), run("editor add reset"));
    run("editor add removed");
    run("backup site.dump");
    for arguments in ["key revoke revoked", "editor remove removed", "editor reset-password reset"]
    {
        run(arguments);
    }
    let new_key = run("key create new");

    assert!(run("restore site.dump --replace").contains("keys and editors were kept"));
    assert_eq!(run("editor list"), "reset\tinvited\towner\n");
    let old_link = &old_link.trim()[server.client.base_url.len()..];
    assert_eq!(server.client.get(old_link).await.status(), 403);
    for (key, status) in [(new_key, 200), (revoked_key, 401)] {
        let request = || server.client.request(Method::GET, "/metrics").bearer_auth(key.trim());
        wait_until("the key gets the expected status", async || {
            request().send().await.unwrap().status() == status
        })
        .await;
    }
}

#[tokio::test]
async fn a_restore_reverts_kinds_but_not_access_level_or_time_zone() {
    let installation = Installation::embedded();
    let run = |arguments: &str| installation.run(&arguments.split(' ').collect::<Vec<_>>());
    run("kind add recipe --field cuisine:facet");
    run("backup site.dump");
    run("kind remove recipe");
    run("time-zone Asia/Kathmandu");
    let server = installation.serve(&["--public", "none"]);
    run("restore site.dump --replace");
    let list = || server.client.request_with_key(Method::GET, "/recipes?facet=cuisine:x");
    wait_until("the kind is back", async || list().send().await.unwrap().status() == 200).await;
    assert_eq!(server.client.get("/recipes").await.status(), 401);
    assert_eq!(run("time-zone"), "Asia/Kathmandu\n");
}

#[tokio::test]
async fn a_backup_holds_no_visitor_key() {
    let (postgres, redis) = (Postgres::start(), Redis::start(&[]));
    let installation = Installation::with_stores(&postgres, &redis);
    installation.import_articles(1);
    let server = installation.serve(&[]);
    assert_eq!(send_visit(server.client.build_visit("0", 1)).await, "counted");
    installation.run(&["backup", "site.dump"]);

    let keys = sqlx::query_scalar("SELECT encode(visitor_key, 'hex') FROM counting_days");
    let keys: Vec<String> = keys.fetch_all(&mut postgres.connect().await).await.unwrap();
    let text = read_gzip_file(&installation, "site.dump");
    assert!(keys.len() >= 10 && !keys.iter().any(|key| text.contains(key)));

    installation.run(&["restore", "site.dump", "--replace"]);
    assert_eq!(send_visit(installation.serve(&[]).client.build_visit("0", 1)).await, "duplicate");
}
