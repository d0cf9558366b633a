//! The storage flags, which every command accepts.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::BoolishValueParser;

use crate::base::clock::Clock;
use crate::base::error::{Error, Result};
use crate::storage::StorageSettings;
use crate::storage::site::Site;

/// A mistyped directory opens a new site, which must not be mistaken for the real one.
pub const EMPTY_SITE_MESSAGE: &str = "this site is empty: check --data-dir or --database-url";

#[derive(clap::Args)]
#[command(next_help_heading = "Storage")]
pub struct StorageArgs {
    /// Postgres URL. Falls back to DATABASE_URL (except in `demo`), then to an embedded server
    #[arg(
        long,
        global = true,
        env = "HOTBOARD_DATABASE_URL",
        hide_env_values = true,
        value_name = "URL"
    )]
    database_url: Option<String>,

    /// URL of Redis, or of any Redis Cluster node. Falls back to REDIS_URL (except in `demo`), then to an embedded server
    #[arg(
        long,
        global = true,
        env = "HOTBOARD_REDIS_URL",
        hide_env_values = true,
        value_name = "URL"
    )]
    redis_url: Option<String>,

    /// A PEM file with the certificate authority of a rediss:// server, if the system does not trust it
    #[arg(long, global = true, env = "HOTBOARD_REDIS_CA_FILE", value_name = "FILE")]
    redis_ca_file: Option<PathBuf>,

    /// Data directory of the embedded Postgres and Redis [default: ~/.local/share/hotboard/site]
    #[arg(long, global = true, env = "HOTBOARD_DATA_DIR", value_name = "DIRECTORY")]
    data_dir: Option<PathBuf>,

    /// Prefix of every Redis key
    #[arg(long, global = true, env = "HOTBOARD_KEY_PREFIX", default_value = "hotboard", value_parser = parse_key_prefix, value_name = "TEXT")]
    key_prefix: String,

    /// Accept a Redis that does not sync every write to disk, as many managed services do
    #[arg(long, global = true, env = "HOTBOARD_ALLOW_VOLATILE_REDIS", value_parser = BoolishValueParser::new())]
    allow_volatile_redis: bool,

    /// IANA time zone of a new site, such as Asia/Seoul. The `time-zone` command changes it later [default: the system's]
    #[arg(long, global = true, env = "HOTBOARD_TIME_ZONE", value_name = "ZONE")]
    time_zone: Option<String>,
}

impl StorageArgs {
    pub async fn open(&self) -> Result<Arc<Site>> {
        self.open_with_defaults("site", |name| env::var(name).ok()).await
    }

    /// `DATABASE_URL` and `REDIS_URL` may be meant for another program, so the demo ignores them.
    pub async fn open_demo(&self) -> Result<Arc<Site>> {
        self.open_with_defaults("demo", |_| None).await
    }

    /// `directory_name` is the last component of the default data directory. `read_variable` reads
    /// the environment variable that a URL flag falls back to.
    async fn open_with_defaults(
        &self,
        directory_name: &str,
        read_variable: fn(&str) -> Option<String>,
    ) -> Result<Arc<Site>> {
        let url = |flag: &Option<String>, name| {
            flag.iter().cloned().chain(read_variable(name)).find(|url| !url.is_empty())
        };
        let settings = StorageSettings {
            database_url: url(&self.database_url, "DATABASE_URL"),
            redis_url: url(&self.redis_url, "REDIS_URL"),
            redis_ca_file: self.redis_ca_file.clone(),
            data_dir: self
                .data_dir
                .clone()
                .map_or_else(|| get_default_data_dir(directory_name), Ok)?,
            key_prefix: self.key_prefix.clone(),
            allow_volatile_redis: self.allow_volatile_redis,
        };
        Site::open(&settings, self.time_zone.as_deref(), Clock::default()).await
    }
}

fn get_default_data_dir(directory_name: &str) -> Result<PathBuf> {
    let data_home = env::var_os("XDG_DATA_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    let data_home = data_home.or_else(|| Some(env::home_dir()?.join(".local/share")));
    let data_home = data_home
        .ok_or(Error::Setup("cannot determine the home directory: pass --data-dir".into()))?;
    Ok(data_home.join("hotboard").join(directory_name))
}

fn parse_key_prefix(text: &str) -> Result<String, &'static str> {
    match text.is_empty() || text.contains(['{', '}']) {
        true => {
            Err("the prefix must not be empty or contain braces, which select a Redis Cluster slot")
        }
        false => Ok(text.into()),
    }
}
