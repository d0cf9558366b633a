pub mod blog;
pub mod client;
pub mod editor;
pub mod process;
pub mod proxy;
pub mod receiver;
pub mod released;
pub mod servers;
pub mod site;
pub mod wait;

pub use client::{BROWSER, Client};
use hotboard::base::name::Name;
use hotboard::catalog::schema::{Field, ValueType};
pub use site::{TestSite, parse_time};
pub use wait::{wait_until, with_timeout};

/// Waits until the instance's replicas have every committed change. One refresh times out after a
/// second, which a large import on a busy machine can exceed.
pub async fn wait_for_refresh(site: &hotboard::storage::site::Site) {
    wait_until("the copies are refreshed", async || site.poller.refresh().await.is_ok()).await;
}

/// For a property test, which then tries the same cases on every run.
pub fn create_seeded_config() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}

/// Pairs of id and views, to compare with a board.
pub fn to_rows<const N: usize>(rows: [(&str, i64); N]) -> Vec<(String, i64)> {
    rows.map(|(id, views)| (id.to_owned(), views)).into()
}

/// Every Rust file at or under `path`.
pub fn list_source_files(path: &std::path::Path) -> Vec<std::path::PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => {
            entries.flat_map(|entry| list_source_files(&entry.unwrap().path())).collect()
        }
        Err(_) => Vec::from_iter(
            path.extension().filter(|extension| *extension == "rs").map(|_| path.into()),
        ),
    }
}

/// A custom field of each value type, and then the common fields.
pub fn list_sample_fields() -> impl Iterator<Item = Field> {
    let value_types = [
        ValueType::SHORT_TEXT,
        ValueType::Link,
        ValueType::Count,
        ValueType::Decimal,
        ValueType::Date,
        ValueType::PartialDate,
    ];
    value_types.map(create_custom_field).into_iter().chain(Field::COMMON)
}

pub fn create_custom_field(value_type: ValueType) -> Field {
    Field::Own(Name::from_literal("own"), value_type)
}
