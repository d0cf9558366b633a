//! The first connection to Redis: detects a cluster, and validates the configuration.

use std::fmt::Display;
use std::time::{Duration, Instant};

use redis::{ErrorKind, InfoDict};

use super::cluster::Cluster;
use super::connection::{Redis, Target};
use super::endpoint::RedisEndpoint;
use super::validation::validate_redis_config;
use crate::base::error::{Error, Result};

/// How long to wait while Redis replays its append-only file.
const LOADING_TIMEOUT: Duration = Duration::from_secs(600);
const LOADING_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Connects to `endpoint`, and rejects a Redis that could lose views unless `allow_volatile` is set.
/// Fails with [`Error::Unreachable`] if a retry may succeed, and with [`Error::Setup`] otherwise.
pub async fn connect_redis(endpoint: &RedisEndpoint, allow_volatile: bool) -> Result<Redis> {
    let format_message = |cause: &dyn Display| format!("cannot use Redis at {endpoint}: {cause}");
    let classify_error = |error| {
        let error = match error {
            Error::Redis(error) => error,
            Error::RedisTimeout { .. } => return Error::Unreachable(format_message(&error)),
            other => return other,
        };
        match error.code() {
            Some("NOPERM") => Error::Setup(format_message(
                &"its user may not run INFO, which reports whether it could lose views: add \
                  `+info` to the user's ACL",
            )),
            // The crate reports a rejected certificate as an I/O error.
            _ if error.to_string().contains("certificate") => {
                Error::Setup(format_message(&format!(
                    "{error}. For a private certificate authority, pass its certificate with --redis-ca-file"
                )))
            }
            Some("LOADING" | "CLUSTERDOWN" | "MASTERDOWN" | "BUSY") => {
                Error::Unreachable(format_message(&error))
            }
            _ if error.is_io_error() || error.kind() == ErrorKind::ClusterConnectionNotFound => {
                Error::Unreachable(format_message(&error))
            }
            _ => Error::Setup(format_message(&error)),
        }
    };
    let redis = detect_topology(endpoint).await.map_err(classify_error)?;
    match validate_redis_config(&redis, allow_volatile).await.map_err(classify_error)? {
        None => Ok(redis),
        Some(violation) => Err(Error::Setup(format_message(&violation))),
    }
}

/// Waits until the server has loaded its data, and returns a cluster client if it is a cluster node.
async fn detect_topology(endpoint: &RedisEndpoint) -> Result<Redis> {
    let single = Redis::new(Target::Single(endpoint.build_client()?));
    let started_at = Instant::now();
    let info = loop {
        let info: InfoDict = single.query(&redis::cmd("INFO")).await?;
        if info.get("loading") != Some(1) || started_at.elapsed() > LOADING_TIMEOUT {
            break info;
        }
        tokio::time::sleep(LOADING_POLL_INTERVAL).await;
    };
    Ok(match info.get("cluster_enabled") {
        Some(1) => Redis::new(Target::Cluster(Cluster::new(endpoint.clone()))),
        _ => single,
    })
}
