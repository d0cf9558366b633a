//! Read requests and asset sizes.

use hotboard::base::domain::Window;
use strum::IntoEnumIterator;

use crate::baseline::{Baseline, EMPTY_PATH};
use crate::harness::{ITEM_COUNT, Stores, get_socket_address, spawn_visit_load};
use crate::load::{Connection, SHORT_RUN, run_load};
use crate::report::{Table, get_rounds};
use crate::traffic::{self, BATCH_SIZE, ItemDistribution};

const CONNECTIONS: usize = 256;

pub async fn compare_with_empty_handler() {
    let (stores, baseline) = (Stores::with_articles(ITEM_COUNT).await, Baseline::start().await);
    let (server, crowd) = (stores.installation.serve(&[]), ItemDistribution::LongTail(ITEM_COUNT));
    let batches = traffic::generate_batches(&server.client.key, crowd, BATCH_SIZE);
    let mut connection = Connection::open(get_socket_address(&server)).await;
    for _ in 0..200 {
        connection.send_request(&batches).await;
    }
    let _busy = spawn_visit_load(&server, crowd, 1000).await;

    let rankings = Window::iter()
        .map(|window| format!("/api/v1/rankings?window={window}"))
        .collect::<Vec<_>>();
    let others =
        ["/api/v1/views?kind=article&id=7", "/popular", "/", "/articles", "/embed", "/popular.xml"];
    let paths = rankings.iter().map(|path| &**path).chain(others);
    let mut cases: Vec<_> =
        paths.map(|path| (format!("`{path}`"), traffic::generate_page_requests(path))).collect();
    cases.push(("detail pages, long tail".into(), traffic::generate_detail_requests(crowd)));

    let mut table = Table::new(&["path", "requests/s", "× an empty handler's", "p99 ms"]);
    for _ in get_rounds(3) {
        let empty = run_load(
            &baseline.address,
            CONNECTIONS,
            &traffic::generate_page_requests(EMPTY_PATH),
            SHORT_RUN,
        )
        .await;
        for (name, requests) in &cases {
            let run = run_load(get_socket_address(&server), CONNECTIONS, requests, SHORT_RUN).await;
            table.add(name, &[run.per_second, run.per_second / empty.per_second, run.p99_ms]);
        }
    }
    table.print();
}

pub async fn measure_asset_sizes() {
    let stores = Stores::start().await;
    let server = stores.installation.serve(&[]);
    let page = server.client.get_text("/").await;
    let version = &page.split_once("/assets/").unwrap().1.split_once('/').unwrap().0;
    let assets = ["hotboard.wasm", "hotboard.js", "hotboard.css"];
    let paths = assets.map(|name| format!("/assets/{version}/{name}"));
    let mut table = Table::new(&["file and encoding", "bytes"]);
    for path in paths.iter().map(|path| &**path).chain(["/hotboard.js", "/embed.js"]) {
        let request = server.client.request(reqwest::Method::GET, path);
        let response = request.header("accept-encoding", "gzip, br").send().await.unwrap();
        let encoding = response.headers()["content-encoding"].to_str().unwrap().to_owned();
        let bytes = response.bytes().await.unwrap().len() as f64;
        table.add(&format!("`{}`, {encoding}", path.replace(version, "…")), &[bytes]);
    }
    table.print();
}
