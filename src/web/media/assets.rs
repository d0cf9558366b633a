//! The files that cargo-leptos builds, and their URLs.

use std::sync::LazyLock;

use leptos::config::{LeptosOptions, get_config_from_str};
use rust_embed::EmbeddedFile;
use sha2::{Digest, Sha256};

pub const IMMUTABLE_CACHE_CONTROL: &str = "public, max-age=31536000, immutable";

/// What cargo-leptos built, and its copy of `public/`. A plain `cargo install` has none of it.
#[derive(rust_embed::Embed)]
#[folder = "target/site"]
#[allow_missing = true]
struct SiteFiles;

pub(super) fn find_file(name: &str) -> Option<EmbeddedFile> {
    SiteFiles::get(&format!("{}/{name}", OPTIONS.site_pkg_dir)).or_else(|| SiteFiles::get(name))
}

/// Under `cargo leptos watch`, the port of its live-reload WebSocket.
pub static RELOAD_PORT: LazyLock<Option<String>> = LazyLock::new(|| {
    let is_watched = cfg!(debug_assertions) && std::env::var_os("LEPTOS_WATCH").is_some();
    std::env::var("LEPTOS_RELOAD_PORT").ok().filter(|_| is_watched)
});

static OPTIONS: LazyLock<LeptosOptions> = LazyLock::new(|| {
    get_config_from_str(include_str!("../../../Leptos.toml")).expect("Leptos.toml is valid")
});

/// A hash of all the files. It is part of every asset's URL, so that browsers can cache them
/// indefinitely.
pub(super) static VERSION: LazyLock<String> = LazyLock::new(|| {
    let hashes = SiteFiles::iter()
        .filter_map(|name| SiteFiles::get(&name))
        .map(|file| file.metadata.sha256_hash());
    hex::encode(&hashes.fold(Sha256::new(), Sha256::chain_update).finalize()[..6])
});

pub fn has_front_end() -> bool {
    static HAS_FRONT_END: LazyLock<bool> =
        LazyLock::new(|| find_file(&format!("{}.wasm", OPTIONS.output_name)).is_some());
    *HAS_FRONT_END
}

pub fn get_asset_url(file: &str) -> String {
    format!("/assets/{}/{file}", *VERSION)
}

pub fn get_stylesheet_url() -> String {
    get_asset_url(&format!("{}.css", OPTIONS.output_name))
}
