//! Finding Postgres and Redis on this machine.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::base::error::{Error, Result};

const MIN_POSTGRES_VERSION: u32 = 14;
const MIN_REDIS_VERSION: u32 = 7;

/// Returns the directory of Postgres's server programs. `major` is the version of an existing data
/// directory, which no other version can open. With `None`, any supported version matches.
pub fn find_postgres(major: Option<u32>) -> Result<PathBuf> {
    let is_supported =
        |version: u32| major.map_or(version >= MIN_POSTGRES_VERSION, |major| version == major);
    let program =
        find_program("initdb", is_supported).and_then(|initdb| initdb.canonicalize().ok());
    program.and_then(|program| Some(program.parent()?.to_owned())).ok_or_else(|| {
        Error::Setup(match major {
            Some(major) => format!(
                "this data directory was created by Postgres {major}, which is not installed: \
                 `apt install postgresql-{major}` or `brew install postgresql@{major}`"
            ),
            None => format!(
                "Postgres {MIN_POSTGRES_VERSION} or later is not installed: `apt install postgresql` \
                 or `brew install postgresql@18`, or pass --database-url"
            ),
        })
    })
}

/// The newest `pg_restore` can read the archives of all older versions.
pub fn find_newest_pg_restore() -> Result<PathBuf> {
    let programs = list_paths("pg_restore");
    let newest =
        programs.filter_map(|program| Some((read_major_version(&program)?, program))).max();
    let message = "a backup from 0.1.0 needs pg_restore: `apt install postgresql-client`";
    newest.map(|(_, program)| program).ok_or_else(|| Error::Setup(message.into()))
}

pub fn find_redis() -> Result<PathBuf> {
    list_redis_programs().next().ok_or_else(|| {
        Error::Setup(format!(
            "Redis {MIN_REDIS_VERSION} or later is not installed: `apt install redis-server` or \
             `brew install redis`, or pass --redis-url"
        ))
    })
}

/// Lists the supported Redis and Valkey programs, in order of preference.
pub fn list_redis_programs() -> impl Iterator<Item = PathBuf> {
    let programs = ["redis-server", "valkey-server"].into_iter().flat_map(list_paths);
    programs.filter(|program| read_major_version(program) >= Some(MIN_REDIS_VERSION))
}

/// Redis and `initdb` exit if `LANG` or `LC_*` names a locale that is not installed.
pub fn build_command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env("LC_ALL", "C");
    command
}

/// Postgres refuses to run as root. In a user namespace it sees an ordinary user, and can still
/// access root's private directories.
pub fn build_postgres_command(program: &Path) -> Command {
    if !rustix::process::geteuid().is_root() {
        return build_command(program);
    }
    let mut command = build_command("unshare");
    command.args(["--user", "--map-user=1000", "--map-group=1000"]).arg(program);
    command
}

fn find_program(name: &str, is_supported: impl Fn(u32) -> bool) -> Option<PathBuf> {
    list_paths(name).find(|program| read_major_version(program).is_some_and(&is_supported))
}

fn list_paths(name: &str) -> impl Iterator<Item = PathBuf> {
    list_search_directories().into_iter().map(move |directory| directory.join(name))
}

/// `PATH`, then the directories of Postgres packages, then the directory into which `make` installs
/// missing servers.
fn list_search_directories() -> Vec<PathBuf> {
    let mut directories: Vec<_> =
        env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    for major in (MIN_POSTGRES_VERSION..30).rev() {
        directories.push(format!("/usr/lib/postgresql/{major}/bin").into());
        directories.push(format!("/usr/pgsql-{major}/bin").into());
        for homebrew in ["/opt/homebrew", "/usr/local", "/home/linuxbrew/.linuxbrew"] {
            directories.push(format!("{homebrew}/opt/postgresql@{major}/bin").into());
        }
    }
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    directories.extend(cache.map(|cache| cache.join("hotboard/conda/bin")));
    directories
}

fn read_major_version(program: &Path) -> Option<u32> {
    let output = program.is_file().then(|| build_command(program).arg("--version").output())?;
    let banner = String::from_utf8(output.ok()?.stdout).ok()?;
    banner
        .split(|character: char| !character.is_ascii_digit())
        .find_map(|digits| digits.parse().ok())
}
