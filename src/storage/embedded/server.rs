//! Starts and stops one embedded server.
//!
//! A server inherits a locked file as its standard input. The lock therefore lasts exactly as long
//! as any of its processes, which a PID file cannot guarantee.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::programs::{build_command, build_postgres_command, find_postgres, list_redis_programs};
use super::redis_files::{RedisFiles, find_load_failure};
use crate::base::error::{Error, Result, Store};

pub const POSTGRES_PORT: u16 = 5432;
pub const REDIS_SOCKET: &str = "redis.sock";
/// The name prefix of a data directory that `initdb` has not finished.
const TEMP_DIR_PREFIX: &str = "postgres.new";

/// Crash recovery of a large database can take minutes.
const START_TIMEOUT: Duration = Duration::from_secs(600);
const STOP_TIMEOUT: Duration = Duration::from_millis(1500);
const PING_TIMEOUT: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

pub struct Server {
    pub store: Store,
    pub data_dir: PathBuf,
    pub socket_dir: PathBuf,
}

impl Server {
    pub fn start_if_stopped(&self) -> Result<()> {
        let Some(lock) = self.lock_if_stopped()? else { return Ok(()) };
        // A stale PID in these files may belong to another process by now, which would block the
        // start.
        let socket_lock = self.socket_dir.join(format!(".s.PGSQL.{POSTGRES_PORT}.lock"));
        remove_if_present(self.pid_file())?;
        let mut command = match self.store {
            Store::Postgres => {
                remove_if_present(socket_lock).and_then(|()| self.prepare_postgres())?
            }
            Store::Redis => self.prepare_redis()?,
        };
        let log = File::options().create(true).append(true).open(self.file_path("log"))?;
        // In its own process group, Ctrl-C reaches it only after Hotboard has saved the log.
        command.stdin(lock).stdout(log.try_clone()?).stderr(log).process_group(0);
        let mut child = command.current_dir(&self.data_dir).spawn()?;
        std::thread::spawn(move || child.wait());
        Ok(())
    }

    pub fn wait_until_ready(&self) -> Result<()> {
        if self.wait_for_start()? {
            return Ok(());
        }
        // The server may have been shutting down when it was found running, so start it once more.
        let Err(log) = self.try_start()? else { return Ok(()) };
        match find_load_failure(&log) {
            Some(cause) if self.store == Store::Redis => self.try_every_redis(cause),
            _ => Err(self.build_error("stopped while starting")),
        }
    }

    /// `cause` says why the first program could not load the files.
    fn try_every_redis(&self, cause: &str) -> Result<()> {
        let files = RedisFiles(self.store_dir());
        for program in list_redis_programs() {
            files.record_program(&program)?;
            if self.try_start()?.is_ok() {
                return Ok(());
            }
        }
        files.remove_program_link();
        Err(files.build_load_error(cause))
    }

    /// The inner error is what the server logged before it stopped.
    fn try_start(&self) -> Result<Result<(), String>> {
        let mut log = File::open(self.file_path("log"))?;
        log.seek(SeekFrom::End(0))?;
        self.start_if_stopped()?;
        Ok(if self.wait_for_start()? { Ok(()) } else { Err(io::read_to_string(log)?) })
    }

    /// Returns false if the server stops before it is ready.
    fn wait_for_start(&self) -> Result<bool> {
        let started_at = Instant::now();
        while !self.is_ready() {
            if self.lock_if_stopped()?.is_some() {
                return Ok(false);
            } else if started_at.elapsed() > START_TIMEOUT {
                return Err(self
                    .build_error(&format!("did not start within {} s", START_TIMEOUT.as_secs())));
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        Ok(true)
    }

    pub fn request_stop(&self) -> Result<()> {
        let started_at = Instant::now();
        // A server that has just started has not written its PID file yet.
        while self.lock_if_stopped()?.is_none() && started_at.elapsed() < STOP_TIMEOUT {
            let pid_file = fs::read_to_string(self.pid_file()).unwrap_or_default();
            if let Some(pid) =
                pid_file.lines().next().and_then(|line| Pid::from_raw(line.parse().ok()?))
            {
                // Both servers handle SIGINT by saving and exiting. This fails only if the server
                // has just exited.
                let _ = kill_process(pid, Signal::INT);
                break;
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        Ok(())
    }

    /// Waits for at most `STOP_TIMEOUT`. A server that needs longer finishes in the background.
    pub fn wait_until_stopped(&self) -> Result<()> {
        let started_at = Instant::now();
        while self.lock_if_stopped()?.is_none() && started_at.elapsed() < STOP_TIMEOUT {
            std::thread::sleep(POLL_INTERVAL);
        }
        Ok(())
    }

    fn prepare_postgres(&self) -> Result<Command> {
        let store_dir = self.store_dir();
        let version = fs::read_to_string(store_dir.join("PG_VERSION")).ok();
        let programs = find_postgres(version.and_then(|major| major.trim().parse().ok()))?;
        if !store_dir.exists() {
            // Created under a temporary name and then renamed, so that an interrupted first start
            // leaves no partial data directory. Its `initdb` may still be running, so each start
            // uses a new name.
            let temp_dir =
                self.data_dir.join(format!("{TEMP_DIR_PREFIX}{:x}", rand::random::<u32>()));
            let mut initdb = build_postgres_command(&programs.join("initdb"));
            initdb.args(["--auth=trust", "--username=hotboard", "--encoding=UTF8", "--locale=C"]);
            let output = initdb.arg(&temp_dir).current_dir(&self.data_dir).output()?;
            if !output.status.success() {
                return Err(Error::Setup(format!(
                    "could not create the embedded Postgres (as root, it needs `unshare --user`; \
                     or run as an ordinary user): {}",
                    String::from_utf8_lossy(&output.stderr).trim()
                )));
            }
            fs::rename(temp_dir, &store_dir)?;
        }
        for entry in fs::read_dir(&self.data_dir)?.flatten() {
            if entry.file_name().to_string_lossy().starts_with(TEMP_DIR_PREFIX) {
                // If this fails, the next start retries.
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let mut command = build_postgres_command(&programs.join("postgres"));
        command.arg("-D").arg(store_dir).arg("-k").arg(&self.socket_dir);
        command.arg(format!("--port={POSTGRES_PORT}")).arg("--listen_addresses=");
        command.args(["--shared_buffers=256MB", "--max_wal_size=2GB", "--log_checkpoints=off"]);
        Ok(command)
    }

    fn prepare_redis(&self) -> Result<Command> {
        DirBuilder::new().recursive(true).mode(0o700).create(self.store_dir())?;
        let mut command = build_command(RedisFiles(self.store_dir()).choose_program()?);
        command.args(["--port", "0", "--unixsocketperm", "700", "--unixsocket"]);
        command.arg(self.socket_dir.join(REDIS_SOCKET));
        command.arg("--dir").arg(self.store_dir()).arg("--pidfile").arg(self.pid_file());
        command.args(["--appendonly", "yes", "--appendfsync", "always", "--save", ""]);
        command.args(["--maxmemory-policy", "noeviction", "--loglevel", "warning"]);
        // Keeps fingerprints at 8 bytes each, for up to 100 million a day.
        command.args(["--set-max-intset-entries", "4096"]);
        Ok(command)
    }

    fn is_ready(&self) -> bool {
        match self.store {
            Store::Postgres => {
                let status = fs::read_to_string(self.pid_file()).unwrap_or_default();
                status.lines().nth(7).is_some_and(|line| line.trim() == "ready")
                    && UnixStream::connect(
                        self.socket_dir.join(format!(".s.PGSQL.{POSTGRES_PORT}")),
                    )
                    .is_ok()
            }
            Store::Redis => self.pid_file().exists() && self.has_redis_loaded(),
        }
    }

    /// Redis accepts connections before it has loaded its files. A server that hangs counts as
    /// loaded, so that the caller's own timeout reports it.
    fn has_redis_loaded(&self) -> bool {
        let send_ping = || {
            let mut socket = UnixStream::connect(self.socket_dir.join(REDIS_SOCKET))?;
            socket.set_read_timeout(Some(PING_TIMEOUT))?;
            socket.write_all(b"PING\r\n")?;
            let mut reply = [0; 5];
            socket.read_exact(&mut reply).map(|()| reply)
        };
        send_ping()
            .map_or_else(|error| error.kind() == ErrorKind::WouldBlock, |reply| &reply != b"-LOAD")
    }

    fn lock_if_stopped(&self) -> Result<Option<File>> {
        let lock =
            File::options().read(true).append(true).create(true).open(self.file_path("lock"))?;
        Ok(lock.try_lock().is_ok().then_some(lock))
    }

    fn build_error(&self, failure: &str) -> Error {
        let log = fs::read_to_string(self.file_path("log")).unwrap_or_default();
        let last_line = log.lines().next_back().unwrap_or_default();
        let path = self.file_path("log");
        Error::Setup(format!(
            "the embedded {} {failure}: {last_line} (see {})",
            self.store,
            path.display()
        ))
    }

    fn store_dir(&self) -> PathBuf {
        self.data_dir.join(self.store.into_str())
    }

    fn file_path(&self, extension: &str) -> PathBuf {
        self.store_dir().with_extension(extension)
    }

    fn pid_file(&self) -> PathBuf {
        self.store_dir().join(match self.store {
            Store::Postgres => "postmaster.pid",
            Store::Redis => "redis.pid",
        })
    }
}

fn remove_if_present(path: PathBuf) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
        _ => Ok(()),
    }
}
