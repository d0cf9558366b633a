//! Postgres: the migrations, the connection pools and their session settings.

mod privileges;

use std::time::Duration;

use sqlx::migrate::{MigrateError, Migrator};
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Executor, PgConnection, PgPool};

use crate::base::error::{Error, Result};

pub static MIGRATIONS: Migrator = sqlx::migrate!();

const APPLICATION_NAME: &str = concat!("hotboard ", env!("CARGO_PKG_VERSION"));

/// The limit on a query that reads a few rows.
pub const QUERY_TIMEOUT: Duration = Duration::from_secs(3);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A connection that does not answer a ping within this time is closed.
const PING_TIMEOUT: Duration = Duration::from_secs(1);

/// The visit log is trimmed after each commit, so a commit must be on disk when it returns. The
/// value is set even if it is already correct, so that a later change of the server's default does
/// not affect this session.
const DURABLE_COMMITS: &str = "SELECT set_config('synchronous_commit', \
    coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on'), false)";

/// - `idle_in_transaction_session_timeout` releases the locks of an instance that froze or lost its
///   network in a transaction.
/// - `jit` costs more than any of our queries gains from it.
/// - `backend_flush_after` writes a large import's pages gradually, since a burst would stall a
///   Redis that syncs each visit to the same disk.
/// - `client_connection_check_interval` cancels a query whose connection we have closed, on the
///   platforms that support it.
const SESSION_SETTINGS: &str = "SET idle_in_transaction_session_timeout = '15s'; SET jit = off; \
    SET client_min_messages = warning; SET work_mem = '32MB'; SET backend_flush_after = '256kB'; \
    DO $$ BEGIN SET client_connection_check_interval = '1s'; \
    EXCEPTION WHEN invalid_parameter_value THEN NULL; END $$";

/// One pool for each kind of work, so that none can exhaust another's connections.
#[derive(Clone)]
pub struct Pools {
    /// The poller and clock synchronisation, on which counting depends.
    pub polling: PgPool,
    /// The archiver, the rankers and other background jobs.
    pub background: PgPool,
    /// Short reads for readers' pages.
    pub readers: PgPool,
    pub images: PgPool,
    pub alerts: PgPool,
    /// Historical rankings, which anyone may request and which can be slow.
    pub historical: PgPool,
    /// Changes to items. They share one lock, so all of them wait while an import saves.
    pub edits: PgPool,
    /// All other queries of the dashboard, the API and the CLI.
    pub admin: PgPool,
}

pub fn parse_url(url: &str) -> Result<PgConnectOptions> {
    if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
        return Err(Error::Setup("the database URL must start with postgres://".into()));
    }
    url.parse().map_err(|error| Error::Setup(format!("the database URL is not valid: {error}")))
}

pub async fn connect_pools(connect_options: PgConnectOptions) -> Result<Pools> {
    // PgBouncer refuses a connection that asks for `extra_float_digits`.
    let connect_options = connect_options
        .application_name(APPLICATION_NAME)
        .extra_float_digits(None)
        .disable_statement_logging();
    let host_and_port = format!("{}:{}", connect_options.get_host(), connect_options.get_port());
    let format_message =
        |cause: &dyn std::fmt::Display| format!("cannot use Postgres at {host_and_port}: {cause}");
    let build_setup_error = |cause: &dyn std::fmt::Display| Error::Setup(format_message(cause));
    let classify_error = |error: sqlx::Error| match is_transient(&error) {
        true => Error::Unreachable(format_message(&error)),
        false => build_setup_error(&error),
    };

    // The first connection bypasses the pool, which would report any failure as a timeout.
    let mut connection = tokio::time::timeout(CONNECT_TIMEOUT, connect_options.connect())
        .await
        .map_err(|_| {
            Error::Unreachable(format_message(&format!(
                "no answer within {} s",
                CONNECT_TIMEOUT.as_secs()
            )))
        })?
        .map_err(classify_error)?;
    connection.execute(SESSION_SETTINGS).await?;
    connection.execute(DURABLE_COMMITS).await?;
    MIGRATIONS.run(&mut connection).await.map_err(|error| match error {
        MigrateError::VersionMissing(_) => build_setup_error(
            &"it was migrated by a newer version of Hotboard, or by another program that uses \
              sqlx: upgrade, or give Hotboard a database of its own",
        ),
        MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _)
            if is_transient(&error) =>
        {
            classify_error(error)
        }
        other => build_setup_error(&other),
    })?;
    privileges::revoke_default_grants(&mut connection).await?;
    connection.close().await?;

    let build_pool = |max_connections, acquire_timeout_seconds, settings| {
        let options = build_pool_options(settings).max_connections(max_connections);
        options
            .acquire_timeout(Duration::from_secs(acquire_timeout_seconds))
            .connect_lazy_with(connect_options.clone())
    };
    Ok(Pools {
        polling: build_pool(2, 2, ""),
        background: build_pool(4, 5, ""),
        readers: build_pool(3, 2, ""),
        images: build_pool(2, 5, ""),
        alerts: build_pool(2, 5, ""),
        historical: build_pool(2, 5, ""),
        edits: build_pool(3, 5, "SET lock_timeout = '5s'"),
        // A restore runs another program while its transaction is open.
        admin: build_pool(4, 5, "SET idle_in_transaction_session_timeout = '30s'"),
    })
}

/// Whether Postgres is down, starting, stopping or out of connections, so that a retry may succeed.
fn is_transient(error: &sqlx::Error) -> bool {
    match error {
        // A rejected certificate is `InvalidData`.
        sqlx::Error::Io(error) => error.kind() != std::io::ErrorKind::InvalidData,
        sqlx::Error::Database(error) => error
            .code()
            .is_some_and(|code| ["08", "53300", "57P"].iter().any(|class| code.starts_with(class))),
        _ => false,
    }
}

/// After a failover, open connections can hang while new ones work. sqlx pings a released
/// connection without a timeout, so each one that hangs would occupy its pool slot indefinitely.
/// Our ping, which has a timeout, runs first. Only a connection that starts to hang between the two
/// pings occupies its slot, until TCP times out.
fn build_pool_options(settings: &'static str) -> PgPoolOptions {
    PgPoolOptions::new()
        .acquire_slow_threshold(Duration::MAX)
        .idle_timeout(Duration::from_secs(60))
        .after_connect(move |connection, _| {
            let settings =
                AssertSqlSafe(format!("{SESSION_SETTINGS}; {DURABLE_COMMITS}; {settings}"));
            Box::pin(async { connection.execute(settings).await.map(drop) })
        })
        .test_before_acquire(false)
        .before_acquire(|connection, _| Box::pin(ping_connection(connection)))
        .after_release(|connection, _| {
            // Otherwise each connection would retain a buffer for its largest reply.
            connection.shrink_buffers();
            Box::pin(ping_connection(connection))
        })
}

async fn ping_connection(connection: &mut PgConnection) -> sqlx::Result<bool> {
    let result = tokio::time::timeout(PING_TIMEOUT, connection.ping()).await;
    result.map_err(std::io::Error::from)?.map(|()| true)
}
