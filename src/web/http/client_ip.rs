//! The client's IP, from the headers that proxies add.

use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};

use axum::extract::{ConnectInfo, FromRequestParts};
use axum::http::header::AsHeaderName;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, HeaderValue};

use super::App;
use crate::app::Settings;
use crate::base::ip;
use crate::base::ip::ClientIp;

static FORWARDED_FOR: HeaderName = HeaderName::from_static("x-forwarded-for");
static REAL_IP: HeaderName = HeaderName::from_static("x-real-ip");

impl FromRequestParts<App> for ClientIp {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Infallible> {
        Ok(find_client_ip(parts, &app.settings))
    }
}

/// The IP of the other end of the connection, which may be a proxy.
pub fn get_peer_ip(request: &Parts) -> IpAddr {
    let peer = request.extensions.get::<ConnectInfo<SocketAddr>>();
    peer.expect("the server adds `ConnectInfo` to every request").ip()
}

pub fn find_client_ip(request: &Parts, settings: &Settings) -> ClientIp {
    let (peer, headers) = (get_peer_ip(request), &request.headers);
    let name = if headers.contains_key(&FORWARDED_FOR) { &FORWARDED_FOR } else { &REAL_IP };
    // The hops to the right of `edge_client` belong to the hosting platform, although their IPs are
    // public.
    let edge_client =
        settings.platform.client_header.and_then(|name| read_hops(headers, name).next());
    let earlier_hops = read_hops(headers, name)
        .skip_while(|&hop| edge_client.is_some_and(|edge_client| hop != edge_client));
    // A proxy that does not trust Cloudflare replaces `X-Forwarded-For`, and leaves this header. It is
    // reached only where the IP is otherwise unknown, so forging it lifts no limit.
    let cloudflare_client = std::iter::once_with(|| {
        let client = read_hops(headers, "cf-connecting-ip").next();
        client.filter(|_| settings.trusted_proxies.has_cloudflare())
    });
    let hops = edge_client.into_iter().chain(earlier_hops).chain(cloudflare_client.flatten());
    settings.trusted_proxies.find_client(peer, hops, || is_from_foreign_worker(headers, settings))
}

fn read_hops(headers: &HeaderMap, name: impl AsHeaderName) -> impl Iterator<Item = IpAddr> {
    ip::parse_hops(headers.get_all(name).into_iter().map(HeaderValue::as_bytes))
}

/// Cloudflare names a Worker's zone in this header. `Host` cannot tell whether the zone is this site's,
/// since anyone can point a DNS name at this server.
fn is_from_foreign_worker(headers: &HeaderMap, settings: &Settings) -> bool {
    let host = settings.public_url.as_ref().and_then(|url| url.host_str());
    let is_own = |zone: &HeaderValue| {
        let subdomain = host.and_then(|host| host.strip_suffix(zone.to_str().ok()?));
        subdomain.is_some_and(|subdomain| subdomain.is_empty() || subdomain.ends_with('.'))
            || settings.platform.worker_zone.is_some_and(|platform_zone| zone == platform_zone)
    };
    !headers.get_all("cf-worker").iter().all(is_own)
}
