//! A release Hotboard with default settings, on stores of its own.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use sqlx::PgPool;
use tokio::task::JoinSet;

use crate::load::{Connection, LoadResult, RequestWriter, run_load};
use crate::support::editor::Editor;
use crate::support::process::{Installation, Server};
use crate::support::servers::{Postgres, Redis};
use crate::support::wait::{COMMAND_TIMEOUT, wait_until_with_timeout};
use crate::support::wait_until;
use crate::traffic::{self, ItemDistribution};

pub const ITEM_COUNT: u64 = 10_000;
pub const MILLION: u64 = 1_000_000;
/// Long, since each poll sums a table.
const SAVED_POLL_INTERVAL: Duration = Duration::from_millis(250);

pub struct Stores {
    pub installation: Installation,
    pub pool: PgPool,
    pub redis: Redis,
    pub postgres: Postgres,
}

impl Stores {
    pub async fn start() -> Self {
        let (postgres, redis) = (Postgres::start(), Redis::start(&[]));
        let pool = PgPool::connect(&postgres.url()).await.unwrap();
        Self { installation: Installation::with_stores(&postgres, &redis), pool, redis, postgres }
    }

    pub async fn with_articles(count: u64) -> Self {
        let stores = Self::start().await;
        write_articles(&stores.installation.get_path("articles.csv"), count);
        stores.installation.run(&["import", "article", "articles.csv"]);
        stores
    }

    pub async fn with_csv(articles: &str) -> Self {
        let stores = Self::start().await;
        std::fs::write(stores.installation.get_path("articles.csv"), articles).unwrap();
        stores.installation.run(&["import", "article", "articles.csv"]);
        stores
    }

    /// A server whose rankings are built.
    pub async fn serve(&self, arguments: &[&str]) -> Server {
        let server = self.installation.serve(arguments);
        let is_built = async || !server.client.is_stale().await;
        wait_until_with_timeout("the rankings are built", COMMAND_TIMEOUT, is_built).await;
        server
    }

    /// An owner who is signed in.
    pub async fn new_editor<'a>(&self, server: &'a Server) -> Editor<'a> {
        let link =
            self.installation.run(&["editor", "add", &format!("e{}", rand::random::<u32>())]);
        Editor::from_invitation(&server.client, link[link.find("/editor/").unwrap()..].trim()).await
    }

    /// Ends only when all that was counted is stored, so that no work spills into the next run.
    pub async fn run_load(
        &self,
        server: &Server,
        connections: usize,
        requests: &RequestWriter,
        length: Duration,
    ) -> LoadResult {
        let before = self.count_saved_views().await;
        let run = run_load(get_socket_address(server), connections, requests, length).await;
        self.assert_saved(before + run.counted).await;
        run
    }

    pub async fn count_saved_views(&self) -> u64 {
        let sum = sqlx::query_scalar("SELECT coalesce(sum(views), 0)::bigint FROM total_views");
        sum.fetch_one(&self.pool).await.map(|views: i64| views as u64).unwrap()
    }

    /// Waits until this many views are saved and the ranker has nothing left.
    pub async fn assert_saved(&self, views: u64) {
        let started = Instant::now();
        while self.count_saved_views().await < views && started.elapsed() < Duration::from_secs(120)
        {
            tokio::time::sleep(SAVED_POLL_INTERVAL).await;
        }
        assert_eq!(self.count_saved_views().await, views, "views saved, against `counted` replies");
        let log = self.redis.query::<Vec<String>>(&["KEYS", "*:log"]).remove(0);
        wait_until("all is ranked", async || self.redis.query::<u64>(&["XLEN", &log]) == 1).await;
    }
}

/// Articles with the ids `0`, `1` and so on, in twenty groups.
pub fn write_articles(file: &Path, count: u64) {
    let mut file = BufWriter::new(File::create(file).unwrap());
    writeln!(file, "id,title,group,author,published_at,summary").unwrap();
    for id in 0..count {
        let (group, author) = (id * 7919 % 997 % 20, id % 50);
        let published = jiff::Timestamp::from_second(1_700_000_000 + id as i64 * 61).unwrap();
        writeln!(
            file,
            "{id},골목 상권 보고서 {id}: what changed on the street,Group {group},Desk {author},\
             {published},\"Rents, footfall and the shops that opened or closed in area {id}.\""
        )
        .unwrap();
    }
}

pub fn get_socket_address(server: &Server) -> &str {
    &server.client.base_url["http://".len()..]
}

/// Sends `per_second` views until the result is dropped, so that boards keep changing.
pub async fn spawn_visit_load(
    server: &Server,
    crowd: ItemDistribution,
    per_second: u64,
) -> JoinSet<()> {
    let mut connection = Connection::open(get_socket_address(server)).await;
    let batches = traffic::generate_batches(&server.client.key, crowd, per_second / 20);
    let mut task = JoinSet::new();
    task.spawn(async move {
        let mut ticks = tokio::time::interval(Duration::from_millis(50));
        loop {
            ticks.tick().await;
            connection.send_request(&batches).await;
        }
    });
    task
}

/// Opens a board's stream. The future reads it for ever.
pub async fn open_board_stream(server: &Server, query: &str) -> impl Future<Output = ()> + use<> {
    let mut stream = server.client.get(&format!("/live?language=en&compact=false&{query}")).await;
    assert_eq!(stream.status(), 200);
    async move { while let Ok(Some(_)) = stream.chunk().await {} }
}

pub fn read_server_cpu_seconds(server: &Server) -> f64 {
    read_cpu_seconds(server.process.0.id())
}

/// `/proc` counts in hundredths of a second.
pub fn read_cpu_seconds(id: u32) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
    stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap() / 100.0).sum()
}

/// The sum of some numbers in `INFO`.
pub fn sum_redis_info(redis: &Redis, fields: &[&str]) -> f64 {
    let info: redis::InfoDict = redis.query(&["INFO"]);
    fields.iter().map(|field| info.get::<f64>(field).unwrap()).sum()
}
