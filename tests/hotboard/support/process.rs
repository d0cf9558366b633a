//! The real `hotboard` binary.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::{LazyLock, mpsc};

use rustix::process::Signal;
use tempfile::TempDir;

use super::Client;
use super::servers::{ChildProcess, Postgres, Redis, find_free_port};
use super::wait::{COMMAND_TIMEOUT, CommandExt};

/// A time zone where it is about noon, so that no test crosses midnight. It is chosen once, so that
/// two installations of one site agree even if the hour changes between them.
pub fn get_zone_at_noon() -> String {
    static HOUR: LazyLock<i64> = LazyLock::new(|| jiff::Timestamp::now().as_second() / 3600 % 24);
    format!("Etc/GMT{:+}", *HOUR - 12)
}

/// A site's directory and storage settings, for any number of commands.
pub struct Installation {
    pub directory: TempDir,
    pub variables: Vec<(&'static str, String)>,
}

impl Installation {
    pub fn embedded() -> Self {
        let directory = TempDir::new().unwrap();
        let variables = vec![
            ("HOTBOARD_DATA_DIR", directory.path().join("data").display().to_string()),
            ("HOTBOARD_TIME_ZONE", get_zone_at_noon()),
        ];
        Self { directory, variables }
    }

    pub fn with_stores(postgres: &Postgres, redis: &Redis) -> Self {
        let mut installation = Self::embedded();
        installation
            .variables
            .extend([("DATABASE_URL", postgres.url()), ("REDIS_URL", redis.url())]);
        installation
    }

    pub fn build_command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hotboard"));
        command
            .env_remove("DATABASE_URL")
            .env_remove("REDIS_URL")
            .env_remove("PORT")
            .envs(self.variables.clone());
        command.args(arguments).current_dir(&self.directory);
        command
    }

    /// The standard output of a command that must succeed.
    pub fn run(&self, arguments: &[&str]) -> String {
        let Output { status, stdout, stderr } = self.build_command(arguments).run_with_timeout();
        let stdout = String::from_utf8(stdout).unwrap();
        assert!(status.success(), "{arguments:?}: {stdout}{}", String::from_utf8_lossy(&stderr));
        stdout
    }

    pub fn assert_fails(&self, arguments: &[&str], cause: &str) {
        let Output { status, stderr, .. } = self.build_command(arguments).run_with_timeout();
        let message = String::from_utf8_lossy(&stderr);
        assert!(
            matches!(status.code(), Some(1 | 2)) && message.contains(cause),
            "{arguments:?}: {message}"
        );
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Articles with the ids `0`, `1` and so on, in twenty groups.
    pub fn import_articles(&self, count: usize) {
        let rows: String =
            (0..count).map(|id| format!("{id},Article {id},Group {}\n", id % 20)).collect();
        fs::write(self.get_path("articles.csv"), format!("id,title,group\n{rows}")).unwrap();
        self.run(&["import", "article", "articles.csv"]);
    }

    pub fn serve(&self, arguments: &[&str]) -> Server {
        let key = self.run(&["key", "create", &format!("test {}", rand::random::<u32>())]);
        self.launch(&[&["serve"], arguments].concat(), key.trim())
    }

    pub fn launch(&self, arguments: &[&str], key: &str) -> Server {
        let address = format!("127.0.0.1:{}", find_free_port());
        let mut command = self.build_command(arguments);
        let log = File::options().create(true).append(true).open(self.get_path("log")).unwrap();
        command.args(["--listen", &address]).stdout(Stdio::piped()).stderr(log);
        let (process, startup_line) = spawn_and_read_line(&mut command);
        assert!(!startup_line.is_empty(), "{}", self.read_log());
        Server {
            process,
            startup_line,
            command,
            client: Client::new(format!("http://{address}"), key.into()),
        }
    }

    pub fn read_log(&self) -> String {
        fs::read_to_string(self.get_path("log")).unwrap()
    }

    /// The saved views of all items.
    pub fn count_exported_views(&self) -> i64 {
        let rows = self.run(&["export", "views", "--format", "jsonl"]);
        rows.lines()
            .map(|row| {
                serde_json::from_str::<serde_json::Value>(row).unwrap()["views"].as_i64().unwrap()
            })
            .sum()
    }
}

pub struct Server {
    pub process: ChildProcess,
    pub client: Client,
    /// The first line that it printed.
    pub startup_line: String,
    command: Command,
}

impl Server {
    pub fn kill_and_restart(&mut self) {
        self.process.stop_with(Signal::KILL);
        (self.process, self.startup_line) = spawn_and_read_line(&mut self.command);
        assert!(!self.startup_line.is_empty(), "the server did not start again");
    }
}

/// Sends SIGTERM, so that the server stops its embedded stores.
impl Drop for Server {
    fn drop(&mut self) {
        self.process.stop_with(Signal::TERM);
    }
}

fn spawn_and_read_line(command: &mut Command) -> (ChildProcess, String) {
    let mut process = ChildProcess(command.spawn().unwrap());
    let (mut stdout, (sender, receiver)) = (process.0.stdout.take().unwrap(), mpsc::channel());
    std::thread::spawn(move || {
        let mut line = String::new();
        BufReader::new(&mut stdout).read_line(&mut line).unwrap();
        sender.send((stdout, line))
    });
    let (stdout, startup_line) =
        receiver.recv_timeout(COMMAND_TIMEOUT).expect("the server's first line of output");
    // The server may print more, so the pipe stays open.
    process.0.stdout = Some(stdout);
    (process, startup_line)
}
