//! Validates that Redis's configuration can neither lose views nor evict fingerprints.

use std::collections::HashMap;

use redis::InfoDict;

use super::connection::Redis;
use crate::base::error::{Error, Result};

/// The settings with which Redis syncs every write to disk before it replies.
const SYNC_SETTINGS: [(&str, &str); 2] =
    [("appendfsync", "always"), ("no-appendfsync-on-rewrite", "no")];
const ALLOW_VOLATILE_HINT: &str = "or pass --allow-volatile-redis for a managed service";

/// Returns the first violation on any primary, as a message that says what to change.
pub async fn validate_redis_config(redis: &Redis, allow_volatile: bool) -> Result<Option<String>> {
    // As much as possible comes from `INFO`, because managed services often disable `CONFIG`.
    let nodes: Vec<InfoDict> = redis.query_all_primaries(&redis::cmd("INFO")).await?;
    let violation = nodes.iter().find_map(|node| validate_info(node, allow_volatile));
    if violation.is_some() || allow_volatile {
        return Ok(violation);
    }
    let mut config = redis::cmd("CONFIG");
    config.arg("GET").arg(&SYNC_SETTINGS.map(|(name, _)| name));
    match redis.query_all_primaries(&config).await {
        Ok(nodes) => Ok(nodes.iter().find_map(validate_sync_settings)),
        Err(Error::Redis(error)) if matches!(error.code(), Some("ERR" | "NOPERM")) => Ok(None),
        Err(error) => Err(error),
    }
}

fn validate_info(node: &InfoDict, allow_volatile: bool) -> Option<String> {
    let version: String = node.get("redis_version").unwrap_or_default();
    let policy: String = node.get("maxmemory_policy").unwrap_or_default();
    let mode: Option<String> = node.get("redis_mode").or_else(|| node.get("server_mode"));
    // Serverless services fix their policy or do not report it, and evict only at a limit that the
    // operator sets. A `volatile-` policy spares the log even then, since the log has no expiry.
    let is_elastic = node.get::<u64>("maxmemory").unwrap_or(0) == 0
        && (policy.is_empty() || policy.starts_with("volatile-"));
    if mode.as_deref() == Some("sentinel") {
        Some(
            "it is a Sentinel, which Hotboard cannot query for the primary: pass a URL that \
             always resolves to the primary, or use a cluster"
                .into(),
        )
    } else if version.split('.').next().and_then(|major| major.parse().ok()) < Some(7) {
        Some(format!("it is version {version}, and Hotboard needs 7.0 or later"))
    } else if policy != "noeviction" && !(allow_volatile && is_elastic) {
        let alternative =
            if is_elastic { format!(", {ALLOW_VOLATILE_HINT}") } else { String::new() };
        Some(format!(
            "its policy {policy:?} can evict visitor fingerprints: set `maxmemory-policy noeviction`{alternative}"
        ))
    } else if node.get("aof_enabled") != Some(1) && !allow_volatile {
        Some(format!(
            "it has no append-only file, so a crash would lose views: set `appendonly yes` and \
             `appendfsync always`, {ALLOW_VOLATILE_HINT}"
        ))
    } else {
        None
    }
}

fn validate_sync_settings(node: &HashMap<String, String>) -> Option<String> {
    SYNC_SETTINGS.into_iter().find_map(|(name, expected)| {
        let actual = node.get(name).filter(|actual| *actual != expected)?;
        Some(format!(
            "with `{name} {actual}` a power failure would lose counted views: set `{name} {expected}`, \
             {ALLOW_VOLATILE_HINT}"
        ))
    })
}
