//! `make bench`. Each part starts real servers on loopback and prints a table.
//! docs/performance.md has the method and the latest figures.

mod baseline;
mod connect;
mod facets;
mod full_features;
mod harness;
mod lighthouse;
mod load;
mod newsroom;
mod operations;
mod reads;
mod report;
mod sample;
mod scale;
mod streams;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/hotboard/support/mod.rs"]
mod support;
mod traffic;
mod transfer;
mod visits;

use futures::FutureExt;

/// The same as Hotboard's, since the baseline is this program too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if let [mode, port, redis_url] = &arguments[..]
        && mode == baseline::SERVE_FLAG
    {
        return baseline::serve(port, redis_url);
    }
    let parts = [
        ("visits", visits::compare_with_textbook(&visits::DISTRIBUTIONS).boxed_local()),
        ("repeats", visits::compare_with_textbook(&visits::REPEATS).boxed_local()),
        ("latency", visits::compare_with_textbook(&visits::FEW_CONNECTIONS).boxed_local()),
        ("batches", visits::compare_with_textbook(&visits::BATCHES).boxed_local()),
        ("memory", visits::measure_visitor_memory().boxed_local()),
        ("screening", visits::measure_screening().boxed_local()),
        ("reads", reads::compare_with_empty_handler().boxed_local()),
        ("download", reads::measure_asset_sizes().boxed_local()),
        ("lighthouse", lighthouse::measure_mobile_scores().boxed_local()),
        ("streams", streams::measure_stream_latency().boxed_local()),
        ("transfer", transfer::compare_with_copy().boxed_local()),
        ("features", visits::measure_feature_costs().boxed_local()),
        ("facets", facets::measure_filtered_boards().boxed_local()),
        ("presence", newsroom::measure_readers().boxed_local()),
        ("referrers", newsroom::measure_referrer_reports().boxed_local()),
        ("alerts", newsroom::measure_alerts().boxed_local()),
        ("discovery", connect::measure_discovery().boxed_local()),
        ("logs", connect::measure_access_logs().boxed_local()),
        ("scale", scale::compare_site_sizes().boxed_local()),
        ("chores", operations::compare_site_sizes().boxed_local()),
    ];
    let names = parts.each_ref().map(|(name, _)| *name);
    assert!(
        arguments.iter().all(|argument| names.contains(&&**argument)),
        "the parts are {names:?}"
    );

    // One thread, so that the load takes at most one core from the servers.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    for (name, part) in parts {
        if arguments.is_empty() || arguments.iter().any(|argument| argument == name) {
            println!("\n## {name}");
            runtime.block_on(part);
        }
    }
}
