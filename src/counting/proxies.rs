//! Finds the client IP behind trusted reverse proxies.

use std::net::{IpAddr, Ipv6Addr};
use std::str::FromStr;
use std::sync::LazyLock;

use crate::base::ip;
use crate::base::ip::{ClientIp, IpRanges};

/// As published at <https://www.cloudflare.com/ips/>.
static CLOUDFLARE: LazyLock<IpRanges> = LazyLock::new(|| {
    "103.21.244.0/22 103.22.200.0/22 103.31.4.0/22 104.16.0.0/13 104.24.0.0/14 108.162.192.0/18 \
     131.0.72.0/22 141.101.64.0/18 162.158.0.0/15 172.64.0.0/13 173.245.48.0/20 188.114.96.0/20 \
     190.93.240.0/20 197.234.240.0/22 198.41.128.0/17 2400:cb00::/32 2405:8100::/32 \
     2405:b500::/32 2606:4700::/32 2803:f800::/32 2a06:98c0::/29 2c0f:f248::/32"
        .parse()
        .expect("the ranges are valid")
});

/// The client that Cloudflare names for a request from a Worker of another zone.
const ANY_WORKER: IpAddr = IpAddr::V6(Ipv6Addr::new(0x2a06, 0x98c0, 0x3600, 0, 0, 0, 0, 0x103));

/// The value of `--trusted-proxies`: IP ranges, and optionally the keyword `cloudflare`.
#[derive(Clone, Debug)]
pub struct TrustedProxies {
    ranges: IpRanges,
    has_cloudflare: bool,
}

impl TrustedProxies {
    pub const DEFAULT: &str = "private,cloudflare";

    pub fn has_cloudflare(&self) -> bool {
        self.has_cloudflare
    }

    /// Follows `hops` from `peer`, nearest first, and returns the first untrusted one. Any further
    /// hop comes from the client, and may be forged.
    ///
    /// Anyone can run a Worker, which sends arbitrary headers from Cloudflare's IPs. All foreign
    /// Workers therefore count as one client.
    pub fn find_client(
        &self,
        peer: IpAddr,
        mut hops: impl Iterator<Item = IpAddr>,
        is_from_foreign_worker: impl Fn() -> bool,
    ) -> ClientIp {
        let mut hop = peer.to_canonical();
        loop {
            if !self.ranges.contains(hop) {
                if !self.has_cloudflare || !CLOUDFLARE.contains(hop) {
                    return ClientIp::Known(hop);
                } else if hop == ANY_WORKER || is_from_foreign_worker() {
                    return ClientIp::Known(ANY_WORKER);
                }
            }
            let Some(next) = hops.next() else { return ClientIp::Unknown { farthest_hop: hop } };
            hop = next;
        }
    }
}

impl FromStr for TrustedProxies {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let (cloudflare, ranges): (Vec<_>, Vec<_>) =
            ip::split_list(list).partition(|&entry| entry == "cloudflare");
        Ok(Self { ranges: ranges.join(",").parse()?, has_cloudflare: !cloudflare.is_empty() })
    }
}

impl FromIterator<Self> for TrustedProxies {
    fn from_iter<T: IntoIterator<Item = Self>>(lists: T) -> Self {
        let lists = Vec::from_iter(lists);
        Self {
            has_cloudflare: lists.iter().any(|list| list.has_cloudflare),
            ranges: lists.into_iter().map(|list| list.ranges).collect(),
        }
    }
}
