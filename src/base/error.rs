use std::time::Duration;

use crate::base::language::Message;

pub type Result<T, E = Error> = std::result::Result<T, E>;

const DISK_FULL: &str = "53100";

/// The crate's error type. The message of a store's error is logged, and never sent to clients.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(Message),
    #[error("{0}")]
    NotFound(Message),
    #[error("{0}")]
    Conflict(Message),
    #[error("{0}")]
    TooLarge(Message),
    #[error("{0}")]
    Unauthorized(Message),
    #[error("{0}")]
    Forbidden(Message),
    #[error("{0}")]
    Throttled(Message),
    /// A temporary failure, which the caller may retry.
    #[error("{0}")]
    Unavailable(&'static str),
    #[error("{operation} did not finish within {} ms", timeout.as_millis())]
    Timeout { operation: &'static str, timeout: Duration },
    /// The operator must change something before Hotboard can run.
    #[error("{0}")]
    Setup(String),
    /// The first connection to a store failed, and a retry may succeed.
    #[error("{0}")]
    Unreachable(String),
    #[error("Postgres: {0}")]
    Postgres(sqlx::Error),
    #[error("Redis: {0}")]
    Redis(redis::RedisError),
    #[error("Redis did not answer {command} within {} ms", timeout.as_millis())]
    RedisTimeout { command: String, timeout: Duration },
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    /// What the operator must change, if the error has such a cause. It contains no text from a
    /// store.
    pub fn remedy(&self) -> Option<String> {
        match self {
            Self::Setup(remedy) => Some(remedy.clone()),
            Self::Postgres(sqlx::Error::Database(error))
                if error.code().as_deref() == Some(DISK_FULL) =>
            {
                Some("the disk of Postgres is full".into())
            }
            Self::Redis(error) if error.to_string().contains("No space left") => {
                Some("the disk of Redis is full".into())
            }
            _ => None,
        }
    }

    /// Whether the cause is an unavailable, overloaded or read-only store, rather than a bug.
    pub fn is_outage(&self) -> bool {
        match self {
            Self::Unavailable(_)
            | Self::Timeout { .. }
            | Self::RedisTimeout { .. }
            | Self::Unreachable(_)
            | Self::Setup(_) => true,
            // SQLSTATE prefixes for: connection failures, read-only and timed-out transactions,
            // authorisation, a missing database, deadlocks, exhausted resources, lock timeouts,
            // shutdowns and I/O errors.
            Self::Postgres(sqlx::Error::Database(error)) => error.code().is_some_and(|code| {
                ["08", "25006", "25P03", "28", "3D", "40", "53", "55P03", "57", "58"]
                    .iter()
                    .any(|class| code.starts_with(class))
            }),
            Self::Postgres(error) => {
                use sqlx::Error::{Io, PoolClosed, PoolTimedOut, Protocol, Tls};
                matches!(error, Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed)
            }
            Self::Redis(error) => {
                error.kind() != redis::ErrorKind::UnexpectedReturnType
                    && error.code() != Some("WRONGTYPE")
            }
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(strum::Display, strum::IntoStaticStr, strum::EnumIter)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Store {
    Postgres,
    Redis,
}

impl Store {
    pub fn error_counter(self) -> metrics::Counter {
        metrics::counter!("hotboard_store_errors_total", "store" => self.into_str())
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Store::Postgres.error_counter().increment(1);
        Self::Postgres(error)
    }
}

impl From<redis::RedisError> for Error {
    fn from(error: redis::RedisError) -> Self {
        Store::Redis.error_counter().increment(1);
        Self::Redis(error)
    }
}
