//! A site that uses every feature that could slow counting down.

use std::fmt::Write;

use tokio::task::JoinSet;

use crate::harness::{ITEM_COUNT, Stores, open_board_stream};
use crate::newsroom::spawn_readers;
use crate::support::process::Server;
use crate::support::receiver::Receiver;

const READER_COUNT: u64 = 10_000;

pub struct FullFeatureSite {
    pub server: Server,
    pub stores: Stores,
    _webhook: Receiver,
}

impl FullFeatureSite {
    /// Each article has a nested group, an author and twenty tags. A webhook gets every kind of alert.
    pub async fn start() -> Self {
        let mut file = String::from("id;title;group;author;tags\n");
        for id in 0..ITEM_COUNT {
            let (city, district, author) = (id % 7, id % 250, id % 50);
            let tags = (0..20).map(|index| format!("tag {},", index * 50 + id * (index + 1) % 50));
            let tags: String = tags.collect();
            writeln!(
                file,
                "{id};Story {id};City {city} > District {district};Desk {author};{tags}"
            )
            .unwrap();
        }
        let (stores, webhook) = (Stores::with_csv(&file).await, Receiver::start(&[]).await);
        let events = "rising,spike,leader,daily";
        stores.installation.run(&["webhook", "add", &webhook.origin, "--event", events]);
        Self { server: stores.serve(&[]).await, stores, _webhook: webhook }
    }

    /// Until it is dropped, readers send heartbeats, and two boards are open.
    pub async fn spawn_background_load(&self) -> JoinSet<()> {
        let mut tasks = spawn_readers(&self.server, READER_COUNT, true);
        for query in ["window=now", "window=day&facet=tags:tag+0"] {
            tasks.spawn(open_board_stream(&self.server, query).await);
        }
        tasks
    }
}
