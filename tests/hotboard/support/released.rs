//! The sites that releases wrote for `scripts/record-site`, and their recorded responses.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use serde_json::Value;

use super::servers::Postgres;
use super::site::SiteConfig;

/// The directory of one released storage format.
#[derive(Clone, Copy)]
pub struct Recording(&'static str);

/// Written by release 0.1.0.
pub const FORMAT_1: Recording = Recording("format-1");
/// Written by release 0.2.0.
pub const FORMAT_2: Recording = Recording("format-2");

impl Recording {
    pub fn get_path(self, name: &str) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/hotboard/files").join(self.0).join(name)
    }

    pub fn load_responses(self) -> Value {
        serde_json::from_slice(&fs::read(self.get_path("answers.json")).unwrap()).unwrap()
    }

    /// A configuration with empty stores, the site's time zone, and the time of the recording.
    pub fn create_config(self) -> SiteConfig {
        let config = SiteConfig { zone: "Asia/Seoul", ..SiteConfig::default() };
        config.time.store(self.load_responses()["time"].as_i64().unwrap(), Ordering::Relaxed);
        config
    }

    pub async fn start_postgres(self) -> Postgres {
        let postgres = Postgres::start();
        postgres.execute(&fs::read_to_string(self.get_path("tables.sql")).unwrap()).await;
        postgres
    }

    /// Puts both stores' files where the release kept them.
    pub async fn fill_data_directory(self, directory: &Path) {
        self.start_postgres().await.stop_and_move_to(&directory.join("postgres"));

        // The keys' expiry times have passed, so they are moved into the future.
        let expiry = regex::bytes::Regex::new(r"(PEXPIREAT\r\n.*\n.*\n\$13\r\n)\d{13}").unwrap();
        let commands = fs::read(self.get_path("redis.aof")).unwrap();
        let redis = directory.join("redis/appendonlydir");
        fs::create_dir_all(&redis).unwrap();
        let (name, manifest) = ("appendonly.aof.1.base.aof", redis.join("appendonly.aof.manifest"));
        fs::write(redis.join(name), expiry.replace_all(&commands, b"${1}9999999999999")).unwrap();
        fs::write(manifest, format!("file {name} seq 1 type b\n")).unwrap();
    }
}
