//! A cache that is bounded by the size of its values, not by their number.

use std::hash::Hash;

use quick_cache::sync::Cache;
use quick_cache::{OptionsBuilder, Weighter};

/// Stands for an entry's own bookkeeping.
const ENTRY_BYTES: usize = 200;

pub type WeightedCache<K, V> = Cache<K, V, BySize<V>>;

#[derive(Clone)]
pub struct BySize<V>(fn(&V) -> usize);

impl<K, V> Weighter<K, V> for BySize<V> {
    fn weight(&self, _: &K, value: &V) -> u64 {
        (self.0(value) + ENTRY_BYTES) as u64
    }
}

/// A value must fit into one of the shards, between which the megabytes are divided.
pub fn create_weighted_cache<K: Eq + Hash, V: Clone>(
    megabytes: u64,
    shards: usize,
    bytes: fn(&V) -> usize,
) -> WeightedCache<K, V> {
    let mut options = OptionsBuilder::new();
    options.shards(shards).estimated_items_capacity(megabytes as usize * 256);
    let options = options.weight_capacity(megabytes << 20).build();
    let options = options.expect("both capacities are set");
    Cache::with_options(options, BySize(bytes), Default::default(), Default::default())
}
