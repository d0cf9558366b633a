//! Classifies a referrer as a [`Source`], such as search or social.

use std::sync::LazyLock;

use foldhash::HashMap;
use smallvec::SmallVec;
use url::Url;

use crate::base::domain::Source;

static HOSTS: LazyLock<Hosts> = LazyLock::new(|| Hosts::parse(include_str!("hosts.txt")));

/// The hosts that belong to the site, each with its port if it has one.
#[derive(Default)]
pub struct OwnHosts<'a> {
    /// The host of the visited page, if known.
    pub page: Option<&'a str>,
    pub server: SmallVec<&'a str, 2>,
    /// The other sites that may report visits to this server.
    pub sites: SmallVec<&'a str, 4>,
}

pub fn classify_referrer(referrer: &Url, own_hosts: &OwnHosts<'_>) -> Source {
    let is_listed = |host: &str, hosts: &[&str]| {
        hosts
            .iter()
            .any(|listed| strip_host_prefix(listed).eq_ignore_ascii_case(strip_host_prefix(host)))
    };
    let host = referrer.authority();
    let is_from_server = is_listed(host, &own_hosts.server);
    if is_from_server || is_listed(host, own_hosts.page.as_slice()) {
        // Across origins a browser sends the referrer without its path. Only boards link from this
        // server to another site's page.
        let is_external_page = is_from_server
            && own_hosts.page.is_some_and(|page| !is_listed(page, &own_hosts.server));
        let is_board = is_external_page || matches!(referrer.path(), "/popular" | "/embed");
        if is_board { Source::Board } else { Source::Site }
    } else if is_listed(host, &own_hosts.sites) {
        Source::Site
    } else {
        classify_host(&referrer.host_str().unwrap_or_default().to_lowercase())
            .unwrap_or(Source::Other)
    }
}

/// Looks `host` up in `hosts.txt`. It may also be an Android app id, and must be in lower case.
pub fn classify_host(host: &str) -> Option<Source> {
    let host = strip_host_prefix(host.trim_end_matches('.'));
    let mut parents = std::iter::successors(Some(host), |host| Some(host.split_once('.')?.1));
    (HOSTS.exact.get(host))
        .or_else(|| HOSTS.in_any_country.get(strip_country_suffix(host)?))
        .or_else(|| parents.find_map(|parent| HOSTS.with_subdomains.get(parent)))
        .copied()
}

/// The hosts that `hosts.txt` lists, which are known to be real.
pub fn list_known_hosts() -> Vec<String> {
    let literal_hosts =
        HOSTS.exact.keys().chain(HOSTS.with_subdomains.keys()).map(|host| host.to_string());
    literal_hosts.chain(HOSTS.in_any_country.keys().map(|name| format!("{name}.com"))).collect()
}

fn strip_host_prefix(host: &str) -> &str {
    host.strip_prefix("www.").or_else(|| host.strip_prefix("m.")).unwrap_or(host)
}

fn strip_country_suffix(host: &str) -> Option<&str> {
    match host.rsplit_once('.')? {
        (name, "com") => Some(name),
        (name, country) if country.len() == 2 => {
            Some(name.strip_suffix(".co").or(name.strip_suffix(".com")).unwrap_or(name))
        }
        _ => None,
    }
}

#[derive(Default)]
struct Hosts {
    exact: HashMap<&'static str, Source>,
    with_subdomains: HashMap<&'static str, Source>,
    in_any_country: HashMap<&'static str, Source>,
}

impl Hosts {
    /// Panics on an unknown heading. The file is compiled in, and a test parses it.
    fn parse(file: &'static str) -> Self {
        let (mut hosts, mut source) = (Self::default(), Source::Other);
        let lines = file.lines().filter(|line| !line.starts_with('#'));
        for token in lines.flat_map(str::split_whitespace) {
            if token.starts_with('[') {
                source = token.trim_matches(['[', ']']).parse().expect("a heading names a source");
            } else if let Some(host) = token.strip_prefix("*.") {
                hosts.with_subdomains.insert(host, source);
            } else if let Some(name) = token.strip_suffix(".*") {
                hosts.in_any_country.insert(name, source);
            } else {
                hosts.exact.insert(token, source);
            }
        }
        hosts
    }
}
