//! Request generators. Visitor number `n` always has the same token, client IP and item.

use std::hash::BuildHasher;
use std::io::Write;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::quality::FixedState;

use crate::load::RequestWriter;
use crate::support::BROWSER;

pub const VISIT_PATH: &str = "/api/visit";
pub const BATCH_SIZE: u64 = 1000;

/// Which items are visited.
#[derive(Clone, Copy)]
pub enum ItemDistribution {
    /// A Zipf-like distribution over this many items: rank `r` gets a share of about `1 / r`.
    LongTail(u64),
    /// A long tail over `.0` items, which are `.1` IDs apart.
    Scattered(u64, u64),
    /// A uniform distribution over this many items.
    Even(u64),
    Only(u64),
}

impl ItemDistribution {
    pub fn pick_item(self, visitor: u64) -> u64 {
        match self {
            Self::LongTail(items) => {
                let chance = (hash_number(visitor) >> 11) as f64 / (1_u64 << 53) as f64;
                ((items + 1) as f64).powf(chance) as u64 - 1
            }
            Self::Scattered(items, stride) => Self::LongTail(items).pick_item(visitor) * stride,
            Self::Even(items) => hash_number(visitor) % items,
            Self::Only(item) => item,
        }
    }
}

fn hash_number(number: u64) -> u64 {
    FixedState::with_seed(7).hash_one(number)
}

fn allocate_visitor() -> u64 {
    static VISITORS: AtomicU64 = AtomicU64::new(0);
    VISITORS.fetch_add(1, Ordering::Relaxed)
}

pub fn generate_visits(crowd: ItemDistribution) -> RequestWriter {
    generate_visits_with(VISIT_PATH, String::new(), crowd, 1, |_| String::new())
}

/// Each visit's `id` is `prefix` and the item's number.
pub fn generate_prefixed_visits(prefix: &str, items: u64) -> RequestWriter {
    generate_visits_with(
        VISIT_PATH,
        hotboard::catalog::schema::id::encode_component(prefix).to_string(),
        ItemDistribution::LongTail(items),
        1,
        |_| String::new(),
    )
}

/// Seven in ten have a referrer, from a long tail of 300 hosts, and one in ten a campaign.
fn build_referrer_params(visitor: u64) -> Vec<(&'static str, String)> {
    let (host, campaign) = (ItemDistribution::LongTail(300).pick_item(!visitor), visitor / 10 % 20);
    let mut params = vec![("referrer", format!("https://site-{host}.example/"))];
    match visitor % 10 {
        0 => params.extend([
            ("utm_source", "letter".into()),
            ("utm_campaign", format!("issue-{campaign}")),
        ]),
        1..7 => {}
        _ => params.clear(),
    }
    params
}

pub fn generate_referred_visits(
    path: &'static str,
    crowd: ItemDistribution,
    new_every: u64,
) -> RequestWriter {
    let fields = |visitor| {
        build_referrer_params(visitor)
            .iter()
            .map(|(name, value)| format!("&{name}={value}"))
            .collect()
    };
    generate_visits_with(path, String::new(), crowd, new_every, fields)
}

/// One visit in `new_every` is a new visitor's. The others repeat one of the last thousand.
/// `extra_fields` returns a visitor's further form fields.
fn generate_visits_with(
    path: &'static str,
    prefix: String,
    crowd: ItemDistribution,
    new_every: u64,
    extra_fields: fn(u64) -> String,
) -> RequestWriter {
    let (sent, first) = (AtomicU64::new(0), allocate_visitor());
    let latest = AtomicU64::new(first);
    Arc::new(move |request| {
        let number = sent.fetch_add(1, Ordering::Relaxed);
        if number.is_multiple_of(new_every) {
            latest.store(allocate_visitor(), Ordering::Relaxed);
        }
        let back = if number.is_multiple_of(new_every) { 0 } else { hash_number(number) % 1000 };
        let visitor = latest.load(Ordering::Relaxed).saturating_sub(back).max(first);
        let (item, client_ip) =
            (crowd.pick_item(visitor), Ipv4Addr::from((11 << 24) + visitor as u32));
        let (high, low) = (hash_number(visitor), visitor);
        let body = format!(
            "kind=article&id={prefix}{item}&token={high:016x}{low:016x}{}",
            extra_fields(visitor)
        );
        write!(
            request,
            "POST {path} HTTP/1.1\r\nhost: localhost\r\nuser-agent: {BROWSER}\r\n\
             x-forwarded-for: {client_ip}\r\ncontent-type: application/x-www-form-urlencoded\r\n\
             content-length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
    })
}

pub fn generate_batches(key: &str, crowd: ItemDistribution, length: u64) -> RequestWriter {
    generate_batches_with(key, crowd, length, |_| String::new())
}

pub fn generate_referred_batches(key: &str, crowd: ItemDistribution, length: u64) -> RequestWriter {
    let fields = |member| {
        build_referrer_params(member)
            .iter()
            .map(|(name, value)| format!(r#","{name}":"{value}""#))
            .collect()
    };
    generate_batches_with(key, crowd, length, fields)
}

fn generate_batches_with(
    key: &str,
    crowd: ItemDistribution,
    length: u64,
    extra_fields: fn(u64) -> String,
) -> RequestWriter {
    let key = key.to_owned();
    Arc::new(move |request| {
        let mut visits = Vec::new();
        for member in (0..length).map(|_| allocate_visitor()) {
            let item = crowd.pick_item(member);
            write!(
                visits,
                r#",{{"kind":"article","id":"{item}","member":"m{member}"{}}}"#,
                extra_fields(member)
            )
            .unwrap();
        }
        let body = [br#"{"visits":["#, &visits[1..], b"]}"].concat();
        write!(
            request,
            "POST /api/v1/visits HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {key}\r\n\
             content-type: application/json\r\ncontent-length: {}\r\n\r\n",
            body.len()
        )
        .unwrap();
        request.extend(body);
    })
}

pub fn generate_page_requests(path: &str) -> RequestWriter {
    let path = path.to_owned();
    Arc::new(move |request| write_get_request(request, &path))
}

/// Each request has a click id of its own.
pub fn generate_tracked_requests(path: &str) -> RequestWriter {
    let prefix = format!("{path}{}utm_source=letter", if path.contains('?') { '&' } else { '?' });
    Arc::new(move |request| {
        write_get_request(request, format_args!("{prefix}&fbclid={}", allocate_visitor()))
    })
}

pub fn generate_detail_requests(crowd: ItemDistribution) -> RequestWriter {
    Arc::new(move |request| {
        write_get_request(
            request,
            format_args!("/articles/{}", crowd.pick_item(allocate_visitor())),
        )
    })
}

pub fn write_get_request(request: &mut Vec<u8>, path: impl std::fmt::Display) {
    write!(request, "GET {path} HTTP/1.1\r\nhost: localhost\r\nuser-agent: {BROWSER}\r\n\r\n")
        .unwrap();
}
