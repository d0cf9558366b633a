//! Parses the command line, and runs the subcommand.

use std::io;
use std::io::{IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use clap::{CommandFactory, Parser, Subcommand, ValueEnum};
use futures::FutureExt;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;

use super::storage::StorageArgs;
use super::{
    audit, backup, editor, env_file, export, import, key, kind, serve, time_zone, webhook,
};
use crate::base::error::{Error, Result};

/// Counts who views articles, apartments, pop-up stores or your own kinds of item, and shows what is popular right now.
#[derive(Parser)]
#[command(name = "hotboard", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Format of the log on standard error. HOTBOARD_LOG sets the level
    #[arg(
        long,
        global = true,
        env = "HOTBOARD_LOG_FORMAT",
        default_value = "text",
        help_heading = "Logging"
    )]
    log_format: LogFormat,

    #[command(flatten)]
    storage: StorageArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server
    Serve(serve::Args),
    /// Run the server with a sample catalogue and simulated visitors, in a separate data directory
    Demo(serve::Args),
    /// Add or update items from a CSV, TSV, xlsx, JSON or JSON Lines file, a feed or a WordPress export
    Import(import::Args),
    /// Write items or their statistics to standard output
    #[command(subcommand)]
    Export(export::Command),
    /// Manage the kinds of item and their fields
    #[command(subcommand)]
    Kind(kind::Command),
    /// Manage API keys
    #[command(subcommand)]
    Key(key::Command),
    /// Manage editors
    #[command(subcommand)]
    Editor(editor::Command),
    /// Manage the webhooks that receive alerts
    #[command(subcommand)]
    Webhook(webhook::Command),
    /// Show the time zone, or change it starting at the next midnight
    TimeZone(time_zone::Args),
    /// Check that Postgres, the visit log and the rankings are consistent; exit 0 if they are
    Audit(audit::Args),
    /// Back up the site to a file; the server can keep running
    Backup(backup::BackupArgs),
    /// Restore a backup into an empty site
    Restore(backup::RestoreArgs),
    /// Print a shell's completion script
    Completions {
        /// The shell to generate the script for
        shell: clap_complete::Shell,
    },
}

pub fn run() -> ExitCode {
    match env_file::load_env_file().and_then(|()| run_command(Cli::parse())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Error::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run_command(cli: Cli) -> Result<()> {
    start_logging(cli.log_format);
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(dispatch_command(cli));
    // Drops the tasks that own the embedded servers, which stops the servers.
    runtime.shutdown_timeout(Duration::from_secs(3));
    result
}

async fn dispatch_command(Cli { command, storage, .. }: Cli) -> Result<()> {
    let shutdown = listen_for_shutdown()?;
    let storage = &storage;
    let command = match command {
        Command::Serve(args) => return serve::run(args, storage, false, shutdown).await,
        Command::Demo(args) => return serve::run(args, storage, true, shutdown).await,
        Command::Import(args) => import::run(args, storage).boxed_local(),
        Command::Export(command) => export::run(command, storage).boxed_local(),
        Command::Kind(command) => kind::run(command, storage).boxed_local(),
        Command::Key(command) => key::run(command, storage).boxed_local(),
        Command::Editor(command) => editor::run(command, storage).boxed_local(),
        Command::Webhook(command) => webhook::run(command, storage).boxed_local(),
        Command::TimeZone(args) => time_zone::run(args, storage).boxed_local(),
        Command::Audit(args) => audit::run(args, storage).boxed_local(),
        Command::Backup(args) => backup::run_backup(args, storage).boxed_local(),
        Command::Restore(args) => backup::run_restore(args, storage).boxed_local(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "hotboard", &mut script);
            return Ok(io::stdout().write_all(&script)?);
        }
    };
    tokio::select! {
        result = command => result,
        () = shutdown => Err(Error::Unavailable("interrupted")),
    }
}

/// Installs the signal handlers at once, and returns a future that resolves at SIGINT or SIGTERM.
fn listen_for_shutdown() -> Result<impl Future<Output = ()> + use<>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

fn start_logging(format: LogFormat) {
    let filter =
        EnvFilter::try_from_env("HOTBOARD_LOG").unwrap_or_else(|_| "error,hotboard=info".into());
    let logger = tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr);
    match format {
        LogFormat::Text => logger.with_ansi(io::stderr().is_terminal()).init(),
        LogFormat::Json => logger.json().flatten_event(true).init(),
    }
}
