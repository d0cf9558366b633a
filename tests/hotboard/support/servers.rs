//! An operator's own Postgres and Redis, on loopback, which a test may stop and kill.

use std::fs::File;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU16, Ordering};
use std::time::Duration;

use hotboard::storage::embedded::{build_postgres_command, find_postgres, find_redis};
use redis::{FromRedisValue, RedisResult};
use rustix::process::{Pid, Signal, kill_process};
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;

use super::wait::{CommandExt, Deadline};

const PROCESS_POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Returns a port below the ephemeral range, so that it is still free after a restart.
pub fn find_free_port() -> u16 {
    static NEXT: AtomicU16 = AtomicU16::new(0);
    let first = 11_000 + (std::process::id() % 40) as u16 * 250;
    let ports = std::iter::repeat_with(|| first + NEXT.fetch_add(1, Ordering::Relaxed));
    ports.take(1000).find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}

/// A child process that ends with the test.
pub struct ChildProcess(pub Child);

impl ChildProcess {
    pub fn send_signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    pub fn stop_with(&mut self, signal: Signal) {
        if self.0.try_wait().unwrap().is_none() {
            self.send_signal(signal);
            self.wait_for_exit();
        }
    }

    pub fn wait_for_exit(&mut self) -> ExitStatus {
        let deadline = Deadline::new(&format!("the exit of process {}", self.0.id()));
        loop {
            if let Some(status) = self.0.try_wait().unwrap() {
                return status;
            }
            if deadline.has_passed() {
                self.send_signal(Signal::KILL);
                // This also runs in `drop`, where a second panic would abort every test.
                if !std::thread::panicking() {
                    deadline.check();
                }
            }
            std::thread::sleep(PROCESS_POLL_INTERVAL);
        }
    }

    /// A field of `/proc/…/status`, in megabytes.
    pub fn read_megabytes(&self, field: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
    }
}

impl Drop for ChildProcess {
    fn drop(&mut self) {
        self.stop_with(Signal::KILL);
    }
}

/// Starts a server, again if it exits, until it is ready.
pub fn spawn_until_ready(command: &mut Command, is_ready: impl Fn() -> bool) -> ChildProcess {
    let deadline = Deadline::new(&format!("the start of {command:?}"));
    let mut running = ChildProcess(command.spawn().unwrap());
    while !is_ready() {
        deadline.check();
        std::thread::sleep(PROCESS_POLL_INTERVAL);
        if running.0.try_wait().unwrap().is_some() {
            running = ChildProcess(command.spawn().unwrap());
        }
    }
    running
}

pub struct Redis {
    pub process: ChildProcess,
    pub port: u16,
    pub directory: TempDir,
    command: Command,
}

impl Redis {
    /// Durable, unless `options` say otherwise.
    pub fn start(options: &[&str]) -> Self {
        let (port, directory) = (find_free_port(), TempDir::new().unwrap());
        let mut command = Command::new(find_redis().unwrap());
        command.args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", ""]);
        command.args(["--appendonly", "yes", "--appendfsync", "always"]).args(options);
        command.current_dir(&directory).stdout(Stdio::null());
        Self {
            process: spawn_until_ready(&mut command, || {
                query_redis::<String>(port, &["PING"]).is_ok()
            }),
            port,
            directory,
            command,
        }
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn query<T: FromRedisValue>(&self, arguments: &[&str]) -> T {
        query_redis(self.port, arguments).unwrap()
    }

    pub fn kill(&mut self) {
        self.process.stop_with(Signal::KILL);
    }

    pub fn restart(&mut self) {
        self.kill();
        self.process = spawn_until_ready(&mut self.command, || {
            query_redis::<String>(self.port, &["PING"]).is_ok()
        });
    }
}

fn query_redis<T: FromRedisValue>(port: u16, arguments: &[&str]) -> RedisResult<T> {
    let mut connection = redis::Client::open(("127.0.0.1", port))?.get_connection()?;
    connection.set_read_timeout(Some(super::wait::TIMEOUT))?;
    redis::cmd(arguments[0]).arg(&arguments[1..]).query(&mut connection)
}

pub struct Postgres {
    pub process: ChildProcess,
    pub port: u16,
    command: Command,
    directory: TempDir,
}

impl Postgres {
    pub fn start() -> Self {
        let (directory, programs) = (TempDir::new().unwrap(), find_postgres(None).unwrap());
        let data = directory.path().join("data");
        let mut initdb = build_postgres_command(&programs.join("initdb"));
        initdb.args([
            "--auth=trust",
            "--username=hotboard",
            "--encoding=UTF8",
            "--locale=C",
            "--no-sync",
        ]);
        assert!(initdb.arg(&data).current_dir(&directory).run_with_timeout().status.success());
        Self::start_in(directory)
    }

    /// A second server on a copy of the files, as a provider's branch or restored snapshot is.
    pub fn start_physical_copy(&self) -> Self {
        let directory = TempDir::new().unwrap();
        let mut command = Command::new(find_postgres(None).unwrap().join("pg_basebackup"));
        command.args(["--checkpoint=fast", "--no-sync", "--dbname", &self.url(), "--pgdata"]);
        let output = command.arg(directory.path().join("data")).run_with_timeout();
        assert!(output.status.success(), "{output:?}");
        Self::start_in(directory)
    }

    fn start_in(directory: TempDir) -> Self {
        let (port, data) = (find_free_port(), directory.path().join("data"));
        let mut command = build_postgres_command(&find_postgres(None).unwrap().join("postgres"));
        command.arg("-D").arg(&data).args(["-h", "127.0.0.1", "-k", "", "-p", &port.to_string()]);
        command.args(["--shared_buffers=256MB", "--max_wal_size=2GB"]);
        command.current_dir(&directory).stderr(File::create(directory.path().join("log")).unwrap());
        Self {
            process: spawn_until_ready(&mut command, || is_accepting(port)),
            port,
            command,
            directory,
        }
    }

    pub fn url(&self) -> String {
        format!("postgres://hotboard@127.0.0.1:{}/postgres", self.port)
    }

    pub async fn connect(&self) -> PgConnection {
        PgConnection::connect(&self.url()).await.unwrap()
    }

    pub async fn execute(&self, sql: &str) {
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut self.connect().await).await.unwrap();
    }

    pub fn stop_and_move_to(mut self, data: &Path) {
        self.process.stop_with(Signal::INT);
        std::fs::rename(self.directory.path().join("data"), data).unwrap();
    }

    /// Ends every backend at once, with no checkpoint.
    pub fn crash(&mut self) {
        self.process.stop_with(Signal::QUIT);
    }

    pub fn restart(&mut self) {
        self.process.stop_with(Signal::KILL);
        self.process = spawn_until_ready(&mut self.command, || is_accepting(self.port));
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}

fn is_accepting(port: u16) -> bool {
    let mut probe = Command::new(find_postgres(None).unwrap().join("pg_isready"));
    probe
        .args(["-q", "-h", "127.0.0.1", "-U", "hotboard", "-p", &port.to_string()])
        .status()
        .unwrap()
        .success()
}
