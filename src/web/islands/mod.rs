//! The components that are also compiled to WebAssembly and hydrated in the browser.

pub mod board;
pub mod data;
mod focus;
#[cfg(feature = "hydrate")]
mod stream;

#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    leptos::mount::hydrate_islands();
}
