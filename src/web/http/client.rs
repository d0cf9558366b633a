//! Reading cookies, hosts and origins from request headers.

use axum::http::{HeaderMap, header};
use cookie::{Cookie, SameSite};

use crate::app::Settings;
use crate::auth::Secret;
use crate::counting::source::OwnHosts;

pub const SESSION_COOKIE: &str = "hotboard_editor";

pub fn get_header(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

pub fn get_cookie(headers: &HeaderMap, name: &str) -> Option<String> {
    // `CookieJar` skips a whole header if any cookie in it is not ASCII, and other applications on
    // the same host may set such cookies.
    let lines = headers.get_all(header::COOKIE).iter();
    let cookies =
        lines.flat_map(|line| Cookie::split_parse(String::from_utf8_lossy(line.as_bytes())));
    cookies.flatten().find(|cookie| cookie.name() == name).map(|cookie| cookie.value().into())
}

pub fn build_cookie(name: &'static str, value: &str, max_age_seconds: i64) -> Cookie<'static> {
    let cookie = Cookie::build((name, value.to_owned())).path("/").same_site(SameSite::Lax);
    cookie.http_only(true).max_age(cookie::time::Duration::seconds(max_age_seconds)).build()
}

pub fn read_session_secret(headers: &HeaderMap) -> Option<Secret> {
    get_cookie(headers, SESSION_COOKIE).as_deref().map(Secret::from)
}

/// This site's origin, for links that must be absolute.
pub fn get_own_origin(headers: &HeaderMap, settings: &Settings) -> String {
    if let Some(url) = &settings.public_url {
        return url.origin().ascii_serialization();
    }
    let scheme = get_header(headers, "x-forwarded-proto")
        .filter(|&scheme| scheme == "https")
        .unwrap_or("http");
    format!("{scheme}://{}", get_header(headers, header::HOST).unwrap_or("localhost"))
}

/// `page` is the URL or the origin of the visited page.
pub fn get_own_hosts<'a>(
    headers: &'a HeaderMap,
    settings: &'a Settings,
    page: Option<&'a str>,
) -> OwnHosts<'a> {
    let parse_host = |url: &'a str| url.split_once("://")?.1.split(['/', '?', '#']).next();
    let public_host = settings.public_url.as_ref().map(url::Url::authority);
    OwnHosts {
        page: page.and_then(parse_host),
        server: public_host.into_iter().chain(get_header(headers, header::HOST)).collect(),
        sites: settings.origins().filter_map(parse_host).collect(),
    }
}

/// Whether a browser sent this from a page of another origin.
pub fn is_cross_origin(headers: &HeaderMap, settings: &Settings) -> bool {
    let Some(origin) = get_header(headers, header::ORIGIN) else { return false };
    if let Some(site) = get_header(headers, "sec-fetch-site") {
        return !matches!(site, "same-origin" | "none");
    }
    // Over plain HTTP browsers omit `Sec-Fetch-Site`, and a proxy may rewrite `Host`. The counting
    // script then sends `hotboard-own-page`. Another origin would need a CORS preflight to send that
    // header, and the preflight fails.
    let host = origin.split_once("://").map(|(_, host)| host);
    let is_own = headers.contains_key("hotboard-own-page")
        || [header::HOST.as_str(), "x-forwarded-host"]
            .iter()
            .any(|&name| host.is_some() && get_header(headers, name) == host)
        || origin == get_own_origin(headers, settings);
    !is_own
}
