//! One client for a single Redis server and for a cluster.
//!
//! The `redis` crate reopens dropped connections, follows cluster redirects and loads scripts. This
//! module adds a timeout that includes connecting, and replaces the connections that the crate
//! would keep: see [`needs_new_connection`].

use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwap;
use redis::aio::{ConnectionLike, ConnectionManager, ConnectionManagerConfig};
use redis::cluster_async::ClusterConnection;
use redis::cluster_routing::{MultipleNodeRoutingInfo, RoutingInfo};
use redis::{Arg, Client, Cmd, FromRedisValue, RedisError, RedisResult, ScriptInvocation, Value};
use serde::Serialize;
use tokio::sync::OnceCell;

use super::cluster::Cluster;
use crate::base::error::{Error, Result, Store};

/// The limit on one request, including the time to connect.
const COMMAND_TIMEOUT: Duration = Duration::from_millis(1500);
const ALL_PRIMARIES: RoutingInfo =
    RoutingInfo::MultiNode((MultipleNodeRoutingInfo::AllMasters, None));

/// A Redis client that connects on first use. Its clones share one connection.
///
/// A request that fails may still have run, so every write must be idempotent.
#[derive(Clone)]
pub struct Redis {
    target: Arc<Target>,
    connection: Arc<ArcSwap<OnceCell<Connection>>>,
}

pub(super) enum Target {
    Single(Client),
    Cluster(Cluster),
}

#[derive(Clone)]
enum Connection {
    Single(ConnectionManager),
    Cluster(ClusterConnection),
}

#[derive(Clone, Copy)]
enum Request<'a> {
    /// In a cluster, goes to the node that owns the command's keys.
    Command(&'a Cmd),
    /// In a cluster, goes to every primary.
    Broadcast(&'a Cmd),
    Script(&'a ScriptInvocation<'a>),
}

impl Redis {
    pub(super) fn new(target: Target) -> Self {
        Self { target: Arc::new(target), connection: Arc::default() }
    }

    pub fn is_cluster(&self) -> bool {
        matches!(*self.target, Target::Cluster(_))
    }

    /// Returns a client for the same Redis with a connection of its own, so that this client's slow
    /// replies and failures do not affect it.
    pub fn with_new_connection(&self) -> Self {
        Self { target: self.target.clone(), connection: Arc::default() }
    }

    pub async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<T> {
        self.execute(Request::Command(command)).await
    }

    /// Returns the reply of each primary, in no particular order.
    pub async fn query_all_primaries<T: FromRedisValue>(&self, command: &Cmd) -> Result<Vec<T>> {
        let Target::Cluster(cluster) = &*self.target else {
            return Ok(vec![self.query(command).await?]);
        };
        let replies: Vec<(String, Value)> = self.execute(Request::Broadcast(command)).await?;
        cluster.set_primaries(replies.iter().map(|(node, _)| node.as_str()));
        replies.into_iter().map(|(_, reply)| decode_reply(reply.extract_error()?)).collect()
    }

    /// Runs a Lua script. `invocation` must declare every key that the script touches, or a slot
    /// migration could abort the script halfway.
    ///
    /// In a cluster the crate loads a missing script on every node. If one of them is down, that
    /// call fails, and the next one finds the script.
    pub async fn run_script<T: FromRedisValue>(
        &self,
        invocation: &ScriptInvocation<'_>,
    ) -> Result<T> {
        self.execute(Request::Script(invocation)).await
    }

    async fn execute<T: FromRedisValue>(&self, request: Request<'_>) -> Result<T> {
        let cell = self.connection.load_full();
        let reply = tokio::time::timeout(COMMAND_TIMEOUT, async {
            let connection = cell.get_or_try_init(|| Box::pin(self.target.connect())).await?;
            connection.clone().send(request).await
        });
        let reply = reply.await;
        if reply.as_ref().map_or(true, |reply| reply.as_ref().is_err_and(needs_new_connection)) {
            // Has no effect if another request has replaced this connection already.
            self.connection.compare_and_swap(&cell, Arc::default());
        }
        let Ok(reply) = reply else {
            Store::Redis.error_counter().increment(1);
            return Err(Error::RedisTimeout {
                command: request.get_name(),
                timeout: COMMAND_TIMEOUT,
            });
        };
        decode_reply(reply?)
    }
}

impl Target {
    async fn connect(&self) -> RedisResult<Connection> {
        match self {
            Self::Single(client) => {
                // Without retries, requests fail at once while Redis is down.
                let config = ConnectionManagerConfig::new()
                    .set_number_of_retries(0)
                    .set_connection_timeout(Some(COMMAND_TIMEOUT))
                    .set_response_timeout(None);
                ConnectionManager::new_with_config(client.clone(), config)
                    .await
                    .map(Connection::Single)
            }
            Self::Cluster(cluster) => {
                cluster.connect(COMMAND_TIMEOUT).await.map(Connection::Cluster)
            }
        }
    }
}

impl Connection {
    async fn send(self, request: Request<'_>) -> RedisResult<Value> {
        match (self, request) {
            (Self::Single(mut manager), _) => match request.send(&mut manager).await {
                // The manager returns the error of its previous connection attempt, however old,
                // and only then starts the next one. Nothing was sent, so a retry is safe.
                Err(error) if error.is_connection_refusal() => request.send(&mut manager).await,
                reply => reply,
            },
            (Self::Cluster(mut cluster), Request::Broadcast(command)) => {
                cluster.route_command(command.clone(), ALL_PRIMARIES).await
            }
            (Self::Cluster(mut cluster), _) => request.send(&mut cluster).await,
        }
    }
}

impl Request<'_> {
    async fn send(self, connection: &mut impl ConnectionLike) -> RedisResult<Value> {
        match self {
            Self::Command(command) | Self::Broadcast(command) => {
                command.query_async(connection).await
            }
            Self::Script(invocation) => invocation.invoke_async(connection).await,
        }
    }

    /// The command's name, without its arguments.
    fn get_name(self) -> String {
        match self {
            Self::Command(command) | Self::Broadcast(command) => match command.args_iter().next() {
                Some(Arg::Simple(name)) => name.escape_ascii().to_string(),
                _ => String::new(),
            },
            Self::Script(_) => "EVALSHA".into(),
        }
    }
}

/// Whether `error` leaves the connection unusable in a way that the crate does not repair. It keeps
/// a connection to a server that hangs or was demoted to a replica, and `ConnectionManager` never
/// retries a rejected `AUTH` or `SELECT`.
fn needs_new_connection(error: &RedisError) -> bool {
    let is_server_reply = error.clone().into_server_errors().is_some();
    if is_server_reply { error.code() == Some("READONLY") } else { !error.is_connection_dropped() }
}

fn decode_reply<T: FromRedisValue>(reply: Value) -> Result<T> {
    Ok(T::from_redis_value(reply).map_err(RedisError::from)?)
}

/// Packs many script arguments into one JSON array for `cjson.decode`, because ElastiCache
/// Serverless rejects a command with over 3,999 arguments. The elements are strings, since Lua's
/// numbers hold only 53 bits.
pub fn pack_arguments<T: AsRef<str> + Serialize>(
    arguments: impl IntoIterator<Item = T>,
) -> Vec<u8> {
    serde_json::to_vec(&Vec::from_iter(arguments)).unwrap_or_default()
}
