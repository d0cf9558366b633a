//! Which program can load the embedded Redis's files. An older Redis cannot load a newer one's, and
//! Redis and Valkey cannot load each other's.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use regex::bytes::Regex;

use super::programs::find_redis;
use crate::base::error::{Error, Result};

/// What Redis and Valkey log for a snapshot or a command that they do not understand.
const LOAD_FAILURES: [&str; 4] =
    ["RDB format", "RDB base file", "RDB preamble", "reading the append only file"];

/// Holds the directory of Redis's files.
pub struct RedisFiles(pub PathBuf);

impl RedisFiles {
    /// The program that last ran on these files, or else the preferred one.
    pub fn choose_program(&self) -> Result<PathBuf> {
        match fs::read_link(self.get_program_link()) {
            Ok(program) if program.is_file() => Ok(program),
            _ => find_redis().and_then(|program| self.record_program(&program)),
        }
    }

    pub fn record_program(&self, program: &Path) -> Result<PathBuf> {
        let program = std::path::absolute(program)?;
        self.remove_program_link();
        std::os::unix::fs::symlink(&program, self.get_program_link())?;
        Ok(program)
    }

    pub fn remove_program_link(&self) {
        // There is none before the first start.
        let _ = fs::remove_file(self.get_program_link());
    }

    /// The last line of the message is a shell command that recovers.
    pub fn build_load_error(&self, cause: &str) -> Error {
        let writer =
            self.read_writer_version().unwrap_or_else(|| "the Redis that wrote them".into());
        let backup_path =
            self.0.with_extension(format!("unreadable-{}", jiff::Timestamp::now().as_second()));
        let [source, target] =
            [&self.0, &backup_path].map(|path| path.to_string_lossy().replace('\'', r"'\''"));
        Error::Setup(format!(
            "no installed Redis can load the embedded Redis's files: {cause}\n\
             Unless they are damaged, install {writer}. Or set them aside with the command below. \
             Rankings are then rebuilt from Postgres, today's visitors can count once more, and views \
             that a crash left unsaved are lost.\n\
             mv '{source}' '{target}'"
        ))
    }

    fn get_program_link(&self) -> PathBuf {
        self.0.with_extension("program")
    }

    /// The name and version in the header of the snapshot, such as `redis 8.8.0`.
    fn read_writer_version(&self) -> Option<String> {
        let mut paths =
            fs::read_dir(self.0.join("appendonlydir")).ok()?.flatten().map(|entry| entry.path());
        let snapshot = File::open(paths.find(|path| path.extension() == Some("rdb".as_ref()))?);
        let mut header = Vec::new();
        snapshot.ok()?.take(256).read_to_end(&mut header).ok()?;
        let field =
            Regex::new(r"(?s-u)(redis|valkey)-ver.(\d+\.\d+\.\d+)").ok()?.captures(&header)?;
        String::from_utf8([&field[1], &field[2]].join(&b' ')).ok()
    }
}

/// The message in `log` which says that the files could not be loaded, if there is one.
pub fn find_load_failure(log: &str) -> Option<&str> {
    let line = log.lines().find(|line| LOAD_FAILURES.iter().any(|text| line.contains(text)))?;
    line.rsplit(" # ").next()
}
