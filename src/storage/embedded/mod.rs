//! The Postgres and Redis servers that Hotboard starts itself, shared by all processes that use the
//! same data directory.
//!
//! All state is in file locks, so `kill -9` leaves nothing stale: each process holds a shared lock
//! on `users.lock`, and starts or stops servers only while it holds `start.lock`.

mod programs;
mod redis_files;
mod server;

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use redis::{ConnectionAddr, IntoConnectionInfo};
use sha2::{Digest, Sha256};
use sqlx::postgres::PgConnectOptions;
use strum::IntoEnumIterator;

pub use self::programs::{
    build_postgres_command, find_newest_pg_restore, find_postgres, find_redis,
};
use self::server::Server;
use super::redis::RedisEndpoint;
use crate::base::error::{Error, Result, Store};
use crate::base::jobs::{Job, Progress};

/// A socket's whole path must fit in 104 bytes on macOS and 108 on Linux.
const MAX_SOCKET_DIR_LENGTH: usize = 80;
/// Postgres needs this much for a new WAL segment.
const MIN_FREE_BYTES: u64 = 16 << 20;

pub struct EmbeddedStores {
    data_dir: PathBuf,
    socket_dir: PathBuf,
    servers: Vec<Server>,
    users_lock: File,
}

impl EmbeddedStores {
    pub async fn start(
        data_dir: &Path,
        needs_postgres: bool,
        needs_redis: bool,
    ) -> Result<Arc<Self>> {
        let build_error = |error| {
            Error::Setup(format!("cannot use the data directory {}: {error}", data_dir.display()))
        };
        let embedded = Arc::new(
            Self::register_user(data_dir, needs_postgres, needs_redis).map_err(build_error)?,
        );
        let steps = &[Server::start_if_stopped, Server::wait_until_ready];
        match embedded.clone().run_with_start_lock(steps).await {
            Err(_) if let Err(disk_error) = embedded.check_disk() => Err(build_error(disk_error)),
            Err(error @ Error::Io(_)) => Err(build_error(error)),
            result => result.map(|()| embedded),
        }
    }

    fn register_user(data_dir: &Path, needs_postgres: bool, needs_redis: bool) -> Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(data_dir)?;
        let dir = data_dir.canonicalize()?;
        // Root has access, but would create files that the owner cannot open.
        if let Ok(owner) = fs::metadata(dir.join("users.lock")).map(|lock| lock.uid())
            && owner != rustix::process::geteuid().as_raw()
        {
            return Err(Error::Setup(format!("it belongs to user {owner}: run this as that user")));
        }
        let mut socket_dir = dir.join("sockets");
        if socket_dir.as_os_str().len() > MAX_SOCKET_DIR_LENGTH
            || dir.to_string_lossy().contains(',')
        {
            let digest = Sha256::digest(dir.as_os_str().as_encoded_bytes());
            socket_dir = format!("/tmp/hotboard-{}", hex::encode(&digest[..8])).into();
        }

        let stores = [(Store::Postgres, needs_postgres), (Store::Redis, needs_redis)];
        let servers = stores
            .into_iter()
            .filter(|&(_, is_needed)| is_needed)
            .map(|(store, _)| Server {
                store,
                data_dir: dir.clone(),
                socket_dir: socket_dir.clone(),
            })
            .collect();
        let _start_lock = acquire_start_lock(&dir)?;
        create_private_dir(&socket_dir)?;
        let users_lock = File::create(dir.join("users.lock"))?;
        users_lock.lock_shared()?;
        Ok(Self { data_dir: dir, socket_dir, servers, users_lock })
    }

    /// Redis exits when it cannot write, so the cause has to be found here.
    pub fn check_disk(&self) -> Result<()> {
        let disk = rustix::fs::statvfs(&self.data_dir).map_err(std::io::Error::from)?;
        let cause = match disk.f_bavail.saturating_mul(disk.f_frsize) {
            free_bytes @ ..MIN_FREE_BYTES => format!("{} KB are free", free_bytes >> 10),
            // Some file systems have no fixed number of inodes, and report 0 of 0.
            _ if disk.f_files > 0 && disk.f_favail == 0 => "no inode is free".into(),
            _ => return Ok(()),
        };
        Err(Error::Setup(format!("the disk of the data directory is full: {cause}")))
    }

    /// Starts any server that has stopped. It does not wait for readiness, so that a long recovery
    /// of one server does not delay restarting the other.
    pub async fn restart_stopped_servers(self: Arc<Self>) -> Result<()> {
        self.run_with_start_lock(&[Server::start_if_stopped]).await
    }

    #[expect(clippy::disallowed_methods, reason = "an exit must wait for it, to stop the servers")]
    async fn run_with_start_lock(
        self: Arc<Self>,
        steps: &'static [fn(&Server) -> Result<()>],
    ) -> Result<()> {
        let task = tokio::task::spawn_blocking(move || {
            let _start_lock = acquire_start_lock(&self.data_dir)?;
            steps.iter().try_for_each(|step| self.servers.iter().try_for_each(step))
        });
        task.await.map_err(std::io::Error::from)?
    }

    pub fn postgres_options(&self) -> PgConnectOptions {
        PgConnectOptions::new_without_pgpass()
            .socket(&self.socket_dir)
            .port(server::POSTGRES_PORT)
            .ssl_mode(sqlx::postgres::PgSslMode::Disable)
            .username("hotboard")
            .database("postgres")
    }

    pub fn redis_endpoint(&self) -> Result<RedisEndpoint> {
        let socket = ConnectionAddr::Unix(self.socket_dir.join(server::REDIS_SOCKET));
        Ok(RedisEndpoint { info: socket.into_connection_info()?, certificates: None })
    }

    fn unregister_user(&self) -> Result<()> {
        let _start_lock = acquire_start_lock(&self.data_dir)?;
        self.users_lock.unlock()?;
        if self.users_lock.try_lock().is_ok() {
            let servers = Store::iter()
                .map(|store| Server {
                    store,
                    data_dir: self.data_dir.clone(),
                    socket_dir: self.socket_dir.clone(),
                })
                .collect::<Vec<_>>();
            servers.iter().try_for_each(Server::request_stop)?;
            servers.iter().try_for_each(Server::wait_until_stopped)?;
            fs::remove_dir_all(&self.socket_dir)?;
            self.users_lock.unlock()?;
        }
        Ok(())
    }
}

/// The last process to exit stops the servers.
impl Drop for EmbeddedStores {
    fn drop(&mut self) {
        if let Err(error) = self.unregister_user() {
            tracing::warn!(%error, "could not stop the embedded stores");
        }
    }
}

fn acquire_start_lock(dir: &Path) -> Result<StartLock> {
    let lock = File::create(dir.join("start.lock"))?;
    lock.lock()?;
    Ok(StartLock(lock))
}

struct StartLock(File);

impl Drop for StartLock {
    fn drop(&mut self) {
        // Closing alone is not enough while a child that is about to exec shares the file.
        let _ = self.0.unlock();
    }
}

/// The servers trust every client of their sockets, so only the current user may access `dir`.
fn create_private_dir(dir: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)?;
    let metadata = fs::symlink_metadata(dir)?;
    if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.mode() & 0o077 != 0 {
        return Err(Error::Setup(format!("{} must belong to you, with mode 700", dir.display())));
    }
    Ok(())
}

/// Restarts an embedded server that has exited.
pub struct ServerRestartJob(pub Arc<EmbeddedStores>);

impl Job for ServerRestartJob {
    async fn run(&mut self) -> Result<Progress> {
        self.0.clone().restart_stopped_servers().await?;
        Ok(Progress::Done)
    }
}

/// Fails while the data directory is full.
pub struct DiskCheckJob(pub Arc<EmbeddedStores>);

impl Job for DiskCheckJob {
    async fn run(&mut self) -> Result<Progress> {
        self.0.check_disk()?;
        Ok(Progress::Done)
    }
}
