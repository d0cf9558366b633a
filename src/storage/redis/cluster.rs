//! Redis Cluster: connecting while a node is unavailable, and distributing shards over the slots.

use std::time::Duration;

use parking_lot::Mutex;
use redis::cluster::ClusterClient;
use redis::cluster_async::ClusterConnection;
use redis::cluster_routing::Slot;
use redis::{ConnectionAddr, ConnectionInfo, RedisResult};

use super::endpoint::RedisEndpoint;

const SHARD_COUNT: u16 = 16;
const SLOT_COUNT: u16 = 16_384;

/// Returns a hash tag for each shard of a new site. Each tag maps to the middle slot of its own
/// sixteenth of the slots, so primaries with equal slot ranges get shard counts that differ by at
/// most one.
pub fn generate_hash_tags(site_id: &str) -> Vec<String> {
    let find_tag = |shard: u16| {
        let target_slot =
            Slot::new(SLOT_COUNT / SHARD_COUNT * shard + SLOT_COUNT / SHARD_COUNT / 2);
        let mut tags = (0_u32..).map(|number| format!("{site_id}{number:x}"));
        tags.find(|tag| Some(Slot::for_key(tag)) == target_slot).expect("some tag has that slot")
    };
    (0..SHARD_COUNT).map(find_tag).collect()
}

pub struct Cluster {
    /// The node in the configured URL.
    seed_node: RedisEndpoint,
    /// The last known primaries, through which to connect if `seed_node` hangs.
    primaries: Mutex<Vec<ConnectionInfo>>,
}

impl Cluster {
    pub fn new(seed_node: RedisEndpoint) -> Self {
        Self { seed_node, primaries: Mutex::default() }
    }

    /// Each of `primaries` is a `host:port`.
    pub fn set_primaries<'a>(&self, primaries: impl Iterator<Item = &'a str>) {
        let primaries = primaries.filter_map(|primary| {
            let (primary_host, primary_port) = primary.rsplit_once(':')?;
            let mut address = self.seed_node.info.addr().clone();
            if let ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } =
                &mut address
            {
                (*host, *port) = (primary_host.into(), primary_port.parse().ok()?);
            }
            Some(self.seed_node.info.clone().set_addr(address))
        });
        *self.primaries.lock() = primaries.collect();
    }

    /// `timeout` is the limit on a whole request, including the time to connect.
    pub async fn connect(&self, timeout: Duration) -> RedisResult<ClusterConnection> {
        let nodes = [self.seed_node.info.clone()].into_iter().chain(self.primaries.lock().clone());
        // By default the client makes 16 retries, over a second apart, and has no timeout. While
        // connecting, it waits twice for a node that hangs, so each wait gets a third of `timeout`.
        let mut builder = ClusterClient::builder(nodes)
            .retries(5)
            .min_retry_wait(5)
            .max_retry_wait(100)
            .connection_timeout(timeout / 3)
            .response_timeout(timeout);
        if let Some(certificates) = self.seed_node.certificates.clone() {
            builder = builder.certs(certificates);
        }
        builder.build()?.get_async_connection().await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shard_counts_of_equal_primaries_differ_by_at_most_one() {
        for site_id in ["000000", "a3f09c"] {
            let find_slot = |tag: &String| {
                (0..SLOT_COUNT).find(|&number| Slot::new(number) == Some(Slot::for_key(tag)))
            };
            let slots: Vec<_> =
                generate_hash_tags(site_id).iter().map(|tag| find_slot(tag).unwrap()).collect();
            for primary_count in 1..=usize::from(SHARD_COUNT) {
                let mut shard_counts = vec![0; primary_count];
                for &slot in &slots {
                    shard_counts[usize::from(slot) * primary_count / usize::from(SLOT_COUNT)] += 1;
                }
                shard_counts.sort_unstable();
                assert!(shard_counts[primary_count - 1] - shard_counts[0] <= 1, "{shard_counts:?}");
            }
        }
    }
}
