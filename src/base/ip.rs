//! IP addresses and ranges, parsed from settings and proxy headers.

use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use ipnet::IpNet;

/// A set of IP ranges, parsed from a comma-separated list.
#[derive(Clone, Debug, Default)]
pub struct IpRanges(Vec<IpNet>);

/// `100.64.0.0/10` is the shared address space of cloud load balancers, Kubernetes and Tailscale.
const PRIVATE_RANGES: &str = "127.0.0.0/8,10.0.0.0/8,100.64.0.0/10,172.16.0.0/12,192.168.0.0/16,\
    169.254.0.0/16,::1,fc00::/7,fe80::/10";

impl IpRanges {
    pub fn contains(&self, ip: IpAddr) -> bool {
        self.0.iter().any(|range| range.contains(&ip))
    }
}

impl FromIterator<Self> for IpRanges {
    fn from_iter<T: IntoIterator<Item = Self>>(lists: T) -> Self {
        Self(lists.into_iter().flat_map(|list| list.0).collect())
    }
}

impl FromStr for IpRanges {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let mut ranges = Vec::new();
        for entry in split_list(list) {
            match entry {
                "none" => {}
                "private" => ranges.extend(PRIVATE_RANGES.parse::<Self>()?.0),
                _ => ranges.push(entry.parse().or_else(|_| entry.parse::<IpAddr>().map(IpNet::from)).map_err(
                    |_| format!("{entry:?} is not an IP address, a range such as 10.0.0.0/8, `private` or `none`"),
                )?),
            }
        }
        Ok(Self(ranges))
    }
}

/// Splits `list` at commas, spaces and newlines.
pub fn split_list(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ' ', '\n']).filter(|entry| !entry.is_empty())
}

/// Parses the IPs in the `X-Forwarded-For` header `lines` from right to left, and stops at the
/// first invalid one.
pub fn parse_hops<'a>(
    lines: impl DoubleEndedIterator<Item = &'a [u8]>,
) -> impl Iterator<Item = IpAddr> {
    let hops = lines.rev().flat_map(|line| line.rsplit(|&byte| byte == b','));
    // nginx writes `unix:` for a hop over a local socket.
    let hops = hops.map(<[u8]>::trim_ascii).filter(|hop| !hop.is_empty() && *hop != b"unix:");
    hops.map_while(|hop| parse_ip(str::from_utf8(hop).ok()?))
}

/// Parses an IP with an optional port, brackets, quotes or zone id.
fn parse_ip(text: &str) -> Option<IpAddr> {
    let text = text.trim_matches('"');
    let ip = text.parse().or_else(|_| text.parse().map(|socket: SocketAddr| socket.ip())).ok();
    let ip = ip.or_else(|| {
        let unbracketed = text.trim_start_matches('[').split([']', '%']).next()?;
        // Some gateways append a port to IPv6 without brackets.
        unbracketed
            .parse()
            .or_else(|_| unbracketed.rsplit_once(':').unwrap_or_default().0.parse())
            .ok()
    });
    ip.map(|ip: IpAddr| ip.to_canonical())
}

/// The IP of a request's client, as reported by trusted proxies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClientIp {
    Known(IpAddr),
    /// Every hop is a trusted proxy, so any number of clients may be behind the farthest one.
    Unknown {
        farthest_hop: IpAddr,
    },
}

impl ClientIp {
    /// The key for all per-IP limits. `None` exempts the request from them.
    pub fn limit_key(self) -> Option<u128> {
        match self {
            Self::Known(ip) => Some(get_subscriber_network(ip)),
            Self::Unknown { .. } => None,
        }
    }

    /// On an intranet, a hop in the trusted ranges is the client itself.
    pub fn farthest_hop(self) -> IpAddr {
        match self {
            Self::Known(ip) | Self::Unknown { farthest_hop: ip } => ip,
        }
    }
}

/// Identifies one subscriber: an IPv4 address, or the /64 within which IPv6 devices rotate.
pub fn get_subscriber_network(ip: IpAddr) -> u128 {
    match ip {
        IpAddr::V4(ip) => ip.to_ipv6_mapped().to_bits(),
        IpAddr::V6(ip) => ip.to_bits() >> 64 << 64,
    }
}
