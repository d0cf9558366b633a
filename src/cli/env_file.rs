//! Loads the service's environment file for commands that are run manually as the service user.
//!
//! systemd reads the file for the service, but `sudo` does not. Without it, a command would open a
//! different, empty site and create its key or editor there.

use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use crate::base::error::{Error, Result};

const SERVICE_USER: &str = "hotboard";
const DEFAULT_PATH: &str = "/etc/hotboard.env";

/// Re-executes the program if the file defines variables that are not set, since Rust cannot safely
/// modify its own environment. Variables that are already set take precedence.
pub fn load_env_file() -> Result<()> {
    let is_outside_systemd = env::var_os("INVOCATION_ID").is_none();
    let path = match env::var_os("HOTBOARD_ENV_FILE") {
        Some(path) => PathBuf::from(path),
        None if is_outside_systemd && env::var("USER").as_deref() == Ok(SERVICE_USER) => {
            DEFAULT_PATH.into()
        }
        None => return Ok(()),
    };
    let text = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound && path == *DEFAULT_PATH => return Ok(()),
        read => read.map_err(|error| {
            Error::Setup(format!("cannot read the environment file {}: {error}", path.display()))
        })?,
    };
    let missing: Vec<_> =
        parse_variables(&text).filter(|(name, _)| env::var_os(name).is_none()).collect();
    if missing.is_empty() {
        return Ok(());
    }
    Err(Command::new(env::current_exe()?).args(env::args_os().skip(1)).envs(missing).exec().into())
}

/// Parses `NAME=value` lines as systemd does. The `.env` libraries would expand a `$` in a
/// password.
fn parse_variables(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| {
        let (name, value) = line.split_once('=')?;
        let (name, value) = (name.trim(), value.trim());
        let unquote = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
        let is_name = !name.is_empty()
            && name.chars().all(|character| character.is_alphanumeric() || character == '_');
        is_name.then(|| (name, unquote('"').or_else(|| unquote('\'')).unwrap_or(value)))
    })
}
