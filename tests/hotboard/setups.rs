//! The set-ups that the manual describes, and those that it rules out.

use std::fs;
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};

use hotboard::storage::embedded::{build_postgres_command, find_redis};

use crate::support::process::Installation;
use crate::support::servers::{ChildProcess, Postgres, Redis, find_free_port, spawn_until_ready};
use crate::support::wait_until;

/// Imports, counts, saves and checks.
async fn assert_works(installation: &Installation) {
    installation.import_articles(2);
    let server = installation.serve(&[]);
    server.client.add_views("1", 3).await;
    assert!(server.client.get_text("/articles/1").await.contains("Article 1"));
    assert_eq!(installation.count_exported_views(), 3);
    installation.run(&["audit"]);
}

#[tokio::test]
async fn pgbouncer_in_session_mode_needs_no_setting() {
    let (postgres, redis, port) = (Postgres::start(), Redis::start(&[]), find_free_port());
    let mut installation = Installation::with_stores(&postgres, &redis);
    let settings = format!(
        "[databases]\npostgres = host=127.0.0.1 port={} user=hotboard\n\
         [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
         auth_type = any\npool_mode = session\n",
        postgres.port
    );
    fs::write(installation.get_path("pgbouncer.ini"), settings).unwrap();
    // It refuses root, as Postgres does.
    let mut command = build_postgres_command(Path::new("pgbouncer"));
    command.arg("-q").arg(installation.get_path("pgbouncer.ini"));
    let _pgbouncer =
        spawn_until_ready(&mut command, || TcpStream::connect(("127.0.0.1", port)).is_ok());

    let url = format!("postgres://hotboard@127.0.0.1:{port}/postgres");
    installation.variables.push(("DATABASE_URL", url));
    assert_works(&installation).await;
}

#[tokio::test]
async fn a_kill_during_initdb_does_not_block_the_next_start() {
    let installation = Installation::embedded();
    let list_temporary_directories = || {
        let entries = fs::read_dir(installation.get_path("data")).into_iter().flatten().flatten();
        let names = entries.filter(|entry| entry.file_name().to_string_lossy().contains(".new"));
        names.map(|entry| entry.path()).collect::<Vec<_>>()
    };
    let first = ChildProcess(installation.build_command(&["key", "list"]).spawn().unwrap());
    wait_until("initdb has started", async || {
        list_temporary_directories().iter().any(|path| path.join("base").exists())
    })
    .await;
    // `initdb` is a separate process, and continues to write.
    drop(first);
    installation.run(&["key", "create", "first"]);
    assert!(installation.run(&["key", "list"]).contains("first"));
    wait_until("a start removes the temporary directories", async || {
        installation.run(&["key", "list"]);
        list_temporary_directories().is_empty()
    })
    .await;
}

/// Connects to Redis as a user with the manual's ACL.
fn install_with_acl() -> (Installation, Postgres, Redis) {
    let (postgres, redis) = (Postgres::start(), Redis::start(&[]));
    let mut lines = include_str!("../../docs/operations.md").lines();
    let acl = lines.find(|line| line.starts_with("ACL SETUSER hotboard")).unwrap();
    redis.query::<()>(&Vec::from_iter(acl.split(' ')));
    let mut installation = Installation::with_stores(&postgres, &redis);
    installation.variables.push(("REDIS_URL", redis.url().replace("//", "//hotboard:PASSWORD@")));
    (installation, postgres, redis)
}

#[tokio::test]
async fn the_documented_acl_is_sufficient() {
    let (installation, _postgres, _redis) = install_with_acl();
    assert_works(&installation).await;
}

#[test]
fn an_acl_without_info_is_refused_with_the_remedy() {
    let (installation, _postgres, redis) = install_with_acl();
    installation.run(&["key", "list"]);
    redis.query::<()>(&["ACL", "SETUSER", "hotboard", "-info"]);
    installation.assert_fails(&["key", "list"], "add `+info`");
}

#[test]
fn a_sentinel_is_refused_as_one() {
    let (installation, port) = (Installation::embedded(), find_free_port());
    fs::write(installation.get_path("sentinel.conf"), format!("bind 127.0.0.1\nport {port}\n"))
        .unwrap();
    let mut command = Command::new(find_redis().unwrap());
    command.arg(installation.get_path("sentinel.conf")).arg("--sentinel").stdout(Stdio::null());
    let _sentinel =
        spawn_until_ready(&mut command, || TcpStream::connect(("127.0.0.1", port)).is_ok());
    let url = format!("redis://127.0.0.1:{port}");
    installation.assert_fails(&["key", "list", "--redis-url", &url], "it is a Sentinel");
}

#[test]
fn a_zone_missing_from_the_system_database_works() {
    let mut installation = Installation::embedded();
    // A TZif file of version 1: a header that counts one offset and four bytes of names, then those.
    let mut zone = [0; 54];
    zone[..4].copy_from_slice(b"TZif");
    (zone[39], zone[43], zone[50]) = (1, 4, b'Z');
    fs::create_dir(installation.get_path("zones")).unwrap();
    fs::write(installation.get_path("zones/Only"), zone).unwrap();
    let zones = installation.get_path("zones").display().to_string();
    installation
        .variables
        .extend([("TZDIR", zones), ("HOTBOARD_TIME_ZONE", "Asia/Calcutta".into())]);
    installation.import_articles(1);
    installation.variables.retain(|(name, _)| *name != "HOTBOARD_TIME_ZONE");
    assert!(installation.serve(&[]).startup_line.contains("time zone Asia/Calcutta"));
}

#[test]
fn a_command_reads_the_env_file() {
    let mut installation = Installation::embedded();
    installation.variables.retain(|(name, _)| *name != "HOTBOARD_DATA_DIR");
    let (data_directory, file) =
        (installation.get_path("a $site"), installation.get_path("hotboard.env"));
    let settings = "# HOTBOARD_DATA_DIR=no\r\nHOTBOARD_TIME_ZONE=Nowhere\r\n\r\n";
    fs::write(&file, format!("{settings}HOTBOARD_DATA_DIR = \"{}\"\r\n", data_directory.display()))
        .unwrap();
    let home = installation.get_path("home").display().to_string();
    installation
        .variables
        .extend([("XDG_DATA_HOME", home), ("HOTBOARD_ENV_FILE", file.display().to_string())]);
    installation.run(&["key", "create", "first"]);
    assert!(data_directory.join("postgres").exists() && !installation.get_path("home").exists());

    fs::remove_file(file).unwrap();
    installation.assert_fails(&["key", "list"], "cannot read the environment file");
}

#[test]
fn compose_forwards_every_other_setting() {
    let (compose, installation) = (include_str!("../../compose.yaml"), Installation::embedded());
    let help = installation.run(&["serve", "--help"]);
    let names = regex::Regex::new("HOTBOARD_[A-Z_]+").unwrap();
    let names = names.find_iter(&help).map(|name| name.as_str());
    let mut others: Vec<_> =
        names.filter(|name| !compose.contains(&format!("  {name}:\n"))).collect();
    others.sort_unstable();
    let own = ["DATABASE_URL", "DATA_DIR", "LISTEN", "REDIS_CA_FILE", "REDIS_URL", "TIME_ZONE"];
    assert_eq!(others, own.map(|name| format!("HOTBOARD_{name}")));
}
