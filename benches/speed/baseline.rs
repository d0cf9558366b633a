//! What Hotboard is measured against: the textbook design, and a handler that does nothing.

use std::process::Command;

use axum::extract::State;
use axum::routing::{any, post};
use axum::serve::ListenerExt;
use axum::{Form, Json, Router};
use redis::AsyncCommands;
use redis::aio::MultiplexedConnection;
use serde::{Deserialize, Serialize};
use tokio::net::{TcpListener, TcpStream};

use crate::support::servers::{ChildProcess, Redis, find_free_port};
use crate::support::wait_until;

pub const SERVE_FLAG: &str = "--serve-baseline";
pub const EMPTY_PATH: &str = "/empty";

pub struct Baseline {
    pub address: String,
    _process: ChildProcess,
    pub redis: Redis,
}

impl Baseline {
    pub async fn start() -> Self {
        let (redis, port) = (Redis::start(&[]), find_free_port());
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args([SERVE_FLAG, &port.to_string(), &redis.url()]);
        let (process, address) =
            (ChildProcess(command.spawn().unwrap()), format!("127.0.0.1:{port}"));
        wait_until("the baseline listens", async || TcpStream::connect(&address).await.is_ok())
            .await;
        Self { address, _process: process, redis }
    }

    pub fn count_stored_views(&self) -> u64 {
        let items: Vec<String> = self.redis.query(&["SMEMBERS", "changed"]);
        let counters: Vec<_> = items.iter().map(|item| format!("views:{item}")).collect();
        let arguments: Vec<_> =
            ["MGET"].into_iter().chain(counters.iter().map(|key| &**key)).collect();
        self.redis.query::<Vec<u64>>(&arguments).iter().sum()
    }
}

#[tokio::main]
pub async fn serve(port: &str, redis_url: &str) {
    let no_timeout = redis::AsyncConnectionConfig::new().set_response_timeout(None);
    let client = redis::Client::open(redis_url).unwrap();
    let redis = client.get_multiplexed_async_connection_with_config(&no_timeout).await.unwrap();
    let router = Router::new()
        .route("/api/visit", post(record_textbook_visit))
        .route(EMPTY_PATH, any(async || ()))
        .with_state(redis);
    let listener = TcpListener::bind(format!("127.0.0.1:{port}")).await.unwrap();
    axum::serve(listener.tap_io(|stream| stream.set_nodelay(true).unwrap()), router).await.unwrap();
}

#[derive(Deserialize)]
struct Visit {
    kind: String,
    id: String,
    token: String,
}

#[derive(Serialize)]
struct Reply {
    outcome: &'static str,
}

async fn record_textbook_visit(
    State(mut redis): State<MultiplexedConnection>,
    Form(Visit { kind, id, token }): Form<Visit>,
) -> Json<Reply> {
    let item = format!("{kind}:{id}");
    let viewers = format!("viewers:{item}");
    if !redis.sadd::<_, _, bool>(&viewers, token).await.unwrap() {
        return Json(Reply { outcome: "duplicate" });
    }
    let hour = jiff::Timestamp::now().as_second() / 3600;
    let () = redis.expire(&viewers, 86_400).await.unwrap();
    let () = redis.incr(format!("views:{item}"), 1).await.unwrap();
    let () = redis.sadd("changed", &item).await.unwrap();
    let () = redis.zincr(format!("hour:{hour}"), &item, 1).await.unwrap();
    Json(Reply { outcome: "counted" })
}
