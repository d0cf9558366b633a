//! What the API and the pages share: the server, extractors, error responses and event streams.

pub mod api_key;
pub mod body;
pub mod client;
pub mod client_ip;
pub mod counting_request;
pub mod events;
pub mod fields;
pub mod problem;
pub mod query;
pub mod read_access;
pub mod server;
mod state;
pub mod stream_limiter;
pub mod streams;
pub mod timeouts;

pub use self::state::{App, WebState};
