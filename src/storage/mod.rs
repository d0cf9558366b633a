//! The site's stores: connections, the visit log, and the embedded servers.

pub mod codes;
pub mod embedded;
pub mod postgres;
pub mod redis;
pub mod site;
mod stores;
pub mod visit_log;

pub use self::stores::{StorageSettings, install_tls_provider};
