//! Redis: the client, key names, and the checks made when connecting.

mod cluster;
mod connection;
mod endpoint;
mod keys;
mod startup;
mod validation;

pub use self::cluster::generate_hash_tags;
pub use self::connection::{Redis, pack_arguments};
pub use self::endpoint::RedisEndpoint;
pub use self::keys::ShardKeys;
pub use self::startup::connect_redis;
pub use self::validation::validate_redis_config;
