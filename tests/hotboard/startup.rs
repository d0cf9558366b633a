//! Starting on a new machine, with stores that are down, and with files that Redis cannot load.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use reqwest::Method;
use rustix::process::Signal;

use crate::support::process::Installation;
use crate::support::servers::{ChildProcess, Postgres, Redis, find_free_port};
use crate::support::wait::CommandExt;
use crate::support::{Client, wait_until};

#[test]
fn make_install_installs_the_stores_before_it_builds() {
    let mut command = Command::new("make");
    command.args(["--dry-run", "install"]).current_dir(env!("CARGO_MANIFEST_DIR"));
    let steps = String::from_utf8(command.run_with_timeout().stdout).unwrap();
    let (before_build, _) = steps.split_once("cargo build").unwrap();
    assert!(before_build.contains("scripts/setup run"), "{steps}");
}

#[test]
fn embedded_stores_start_with_a_missing_locale() {
    for variable in ["LANG", "LC_ALL", "LC_COLLATE"] {
        let mut installation = Installation::embedded();
        installation.variables.push((variable, "xx_YY.UTF-8".into()));
        installation.run(&["key", "create", "first"]);
        assert!(installation.run(&["key", "list"]).contains("first"));
    }
}

#[tokio::test]
async fn a_redis_too_old_for_the_files_is_skipped() {
    let mut installation = Installation::embedded();
    installation.import_articles(1);
    let older_redis = installation.get_path("redis-server");
    let script = "#!/bin/sh\n[ \"$1\" = --version ] && exec echo 'Redis server v=7.0.15'\n\
                  echo \"Can't handle RDB format version 13\"; exit 1\n";
    fs::write(&older_redis, script).unwrap();
    fs::set_permissions(&older_redis, fs::Permissions::from_mode(0o755)).unwrap();
    let path = std::env::var("PATH").unwrap();
    installation
        .variables
        .push(("PATH", format!("{}:{path}", installation.directory.path().display())));

    installation.run(&["backup", "with-record.dump"]);
    // Release 0.2.0 kept no record of the program.
    fs::remove_file(installation.get_path("data/redis.program")).unwrap();
    installation.serve(&[]).client.add_views("0", 1).await;
}

#[tokio::test]
async fn unreadable_redis_files_are_reported_with_a_remedy() {
    let mut installation = Installation::embedded();
    let data_directory = installation.get_path("the owner's data");
    installation.variables.push(("HOTBOARD_DATA_DIR", data_directory.display().to_string()));
    installation.import_articles(1);
    installation.serve(&[]).client.add_views("0", 3).await;
    let base_file = data_directory.join("redis/appendonlydir/appendonly.aof.1.base.rdb");
    let mut content = fs::read(&base_file).unwrap();
    content[..9].copy_from_slice(b"REDIS0999");
    fs::write(&base_file, content).unwrap();

    let output = installation.build_command(&["backup", "site.dump"]).run_with_timeout();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        message.contains("format version 999") && !message.contains("--redis-url"),
        "{message}"
    );
    let recovery = message.lines().next_back().unwrap();
    assert!(
        Command::new("sh").args(["-c", recovery]).run_with_timeout().status.success(),
        "{message}"
    );
    assert_eq!(installation.count_exported_views(), 3);
}

fn spawn_server(installation: &Installation) -> (ChildProcess, Client) {
    let listen_address = format!("127.0.0.1:{}", find_free_port());
    let mut command = installation.build_command(&["serve", "--listen", &listen_address]);
    command.stdout(Stdio::null()).stderr(File::create(installation.get_path("log")).unwrap());
    (
        ChildProcess(command.spawn().unwrap()),
        Client::new(format!("http://{listen_address}"), String::new()),
    )
}

async fn wait_for_log(installation: &Installation, text: &str) {
    wait_until(&format!("the log has {text:?}"), async || installation.read_log().contains(text))
        .await;
}

#[tokio::test]
async fn serve_waits_for_stores_that_are_down() {
    let (mut postgres, mut redis) = (Postgres::start(), Redis::start(&[]));
    let installation = Installation::with_stores(&postgres, &redis);
    postgres.crash();
    redis.kill();
    let (_server, client) = spawn_server(&installation);
    wait_for_log(&installation, "cannot use Redis at 127.0.0.1").await;
    assert_eq!(client.request(Method::GET, "/readyz").send().await.unwrap().status(), 503);
    redis.restart();
    wait_for_log(&installation, "cannot use Postgres at 127.0.0.1").await;
    postgres.restart();
    wait_until("the server is ready", async || {
        let response = client.request(Method::GET, "/readyz").send().await;
        response.is_ok_and(|response| response.status() == 200)
    })
    .await;
}

#[tokio::test]
async fn sigterm_ends_the_wait_for_a_store() {
    let mut installation = Installation::embedded();
    installation.variables.push(("REDIS_URL", format!("redis://127.0.0.1:{}", find_free_port())));
    let (mut server, _) = spawn_server(&installation);
    wait_for_log(&installation, "cannot use Redis").await;
    assert!(
        !installation.get_path("data").exists(),
        "the embedded Postgres is not started meanwhile"
    );
    server.send_signal(Signal::TERM);
    assert!(server.wait_for_exit().success());
}

#[test]
fn serve_does_not_wait_after_a_wrong_password_or_database() {
    let (postgres, redis) = (Postgres::start(), Redis::start(&[]));
    let installation = Installation::with_stores(&postgres, &redis);
    for (flag, url, cause) in [
        ("--database-url", postgres.url() + "x", "does not exist"),
        ("--redis-url", redis.url().replace("//", "//nobody:wrong@"), "cannot use Redis"),
    ] {
        installation.assert_fails(&["serve", "--listen", "127.0.0.1:0", flag, &url], cause);
    }
}

/// The data directory is a small file system in the server's own mount namespace.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_disk_is_reported_as_such() {
    let (postgres, installation) = (Postgres::start(), Installation::embedded());
    let listen_address = format!("127.0.0.1:{}", find_free_port());
    let script = r#"mkdir data && mount -t tmpfs -o size=32m,mode=700 none data && exec "$@""#;
    let mut command = Command::new("unshare");
    command.args(["--user", "--map-root-user", "--mount", "sh", "-c", script, "sh"]);
    command.args([env!("CARGO_BIN_EXE_hotboard"), "serve", "--listen", &listen_address]);
    command.env_remove("REDIS_URL").env("DATABASE_URL", postgres.url());
    command.envs(installation.variables.clone()).current_dir(&installation.directory);
    command.stdout(Stdio::null()).stderr(File::create(installation.get_path("log")).unwrap());
    let mut server = ChildProcess(command.spawn().unwrap());
    let client = Client::new(format!("http://{listen_address}"), String::new());
    let wait_for_readiness = async |expected: &str| {
        wait_until(&format!("/readyz has {expected:?}"), async || {
            let Ok(response) = client.request(Method::GET, "/readyz").send().await else {
                return false;
            };
            response.text().await.unwrap().contains(expected)
        })
        .await;
    };
    wait_for_readiness("ready\n").await;

    let filler = format!("/proc/{}/cwd/data/filler", server.0.id());
    assert!(fs::write(&filler, vec![0; 33 << 20]).is_err());
    wait_for_readiness("disk").await;
    wait_for_log(&installation, "is full").await;
    assert!(!client.get_readiness().await.contains("Redis"));
    fs::remove_file(filler).unwrap();
    wait_for_readiness("ready\n").await;
    server.stop_with(Signal::TERM);
}
