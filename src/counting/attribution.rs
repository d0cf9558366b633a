//! A visit's source, referring host and campaign tags, without the parts that could identify a
//! reader.

use std::net::IpAddr;
use std::sync::Arc;

use url::Url;

use super::source;
use super::source::OwnHosts;
use crate::base::domain::Source;
use crate::base::referral;
use crate::base::referral::Referral;
use crate::storage::visit_log::Candidate;

/// A longer campaign tag is truncated to this many characters. A host with more bytes becomes
/// [`referral::OTHER_VALUE`].
const MAX_LENGTH: usize = 100;

/// The parameters of a visit, as the client sent them.
#[derive(Clone, Copy, Default)]
pub struct ReferrerParams<'a> {
    pub referrer: Option<&'a str>,
    pub utm_source: Option<&'a str>,
    pub utm_campaign: Option<&'a str>,
}

#[derive(Clone, Debug)]
pub struct Attribution {
    pub source: Source,
    pub referral: Option<Arc<Referral>>,
}

impl Attribution {
    /// `get_own_hosts` is called only if there is a referrer.
    pub fn new<'a>(
        params: ReferrerParams<'_>,
        get_own_hosts: impl FnOnce() -> OwnHosts<'a>,
    ) -> Self {
        let [utm_source, utm_campaign] =
            [params.utm_source, params.utm_campaign].map(normalize_campaign_tag);
        let (source, host) = match params.referrer.map(str::trim).unwrap_or_default() {
            // Some assistants' apps send no referrer, but put their host into `utm_source`.
            "" => (source::classify_host(&utm_source).unwrap_or(Source::Direct), String::new()),
            text => match parse_referrer(text) {
                Some(referrer) => (
                    source::classify_referrer(&referrer, &get_own_hosts()),
                    normalize_host(&referrer),
                ),
                None => (Source::Other, referral::OTHER_VALUE.into()),
            },
        };
        let referral = Referral([host, utm_source, utm_campaign]);
        let has_values = referral.values().next().is_some();
        Self { source, referral: has_values.then(|| referral.into()) }
    }

    /// Sets the source and the referral. A candidate without a source is never counted.
    pub(super) fn apply_to(self, candidate: &mut Candidate) {
        (candidate.source, candidate.referral) = (Some(self.source), self.referral);
    }
}

/// Also accepts a bare host, which may be all that a backend has.
fn parse_referrer(referrer: &str) -> Option<Url> {
    let has_scheme = referrer.contains("://");
    (if has_scheme { Url::parse(referrer) } else { Url::parse(&format!("https://{referrer}")) })
        .ok()
}

fn normalize_host(referrer: &Url) -> String {
    let host = referrer.host_str().unwrap_or_default().trim_end_matches('.');
    let host = host.strip_prefix("www.").unwrap_or(host);
    // A numeric host can be the reader's own IP.
    let is_ip = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    match is_ip || host.is_empty() || host.len() > MAX_LENGTH {
        true => referral::OTHER_VALUE.into(),
        false => host.to_lowercase(),
    }
}

fn normalize_campaign_tag(text: Option<&str>) -> String {
    let text = text.unwrap_or_default();
    // Some mailers put each recipient's email into their links.
    if text.contains('@') || text.contains("%40") {
        return referral::OTHER_VALUE.into();
    }
    let characters = text.trim().chars().filter(|character| !character.is_control());
    characters.flat_map(char::to_lowercase).take(MAX_LENGTH).collect::<String>().trim().into()
}
