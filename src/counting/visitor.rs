//! A visitor's identity. Only keyed hashes of it leave the process.

use std::hash::Hasher;
use std::net::IpAddr;

use siphasher::sip128::{Hasher128, SipHasher13};

use super::days::{CountingDay, MAX_BACKDATING};
use crate::base::clock::Time;
use crate::base::ip;
use crate::base::ip::ClientIp;
use crate::base::item_no::ItemNo;
use crate::storage::visit_log::Fingerprint;

/// Redis stores a set of up to 512 integers at 8 bytes each, and a larger set at about 60. With
/// this many sets, they stay compact up to 10 million visits for each shard and repeat window. More
/// sets would cost more memory in keys.
pub(super) const FINGERPRINT_SET_COUNT: u64 = 22_000;

/// The parts of a browser's request that identify the client.
#[derive(Clone, Copy)]
pub struct ClientInfo<'a> {
    pub token: Option<&'a str>,
    pub client_ip: ClientIp,
    pub user_agent: &'a [u8],
    pub is_editor: bool,
}

pub enum ClientClass<'a> {
    Bot,
    Staff,
    Reader(Visitor<'a>),
}

pub enum Visitor<'a> {
    Member(&'a str),
    Token([u8; 16]),
    Anonymous(IpAddr, &'a [u8]),
}

impl Visitor<'_> {
    /// `nonce` distinguishes page loads when the repeat window is off, and is empty otherwise. The
    /// item's `id` is hashed with its number, because a restored Postgres can reuse a number.
    pub fn compute_fingerprint(
        &self,
        (item, id): (ItemNo, &str),
        nonce: &[u8],
        day: &CountingDay,
        at: Time,
        now: Time,
    ) -> Fingerprint {
        let window = day.get_repeat_span(at);
        let mut hasher = SipHasher13::new_with_key(&day.key);
        // Fixed byte order and length prefixes: every instance must compute the same hash.
        hasher.write(&window.start.to_le_bytes());
        hasher.write(&item.0.to_le_bytes());
        for part in [id.as_bytes(), nonce] {
            hasher.write(&(part.len() as u32).to_le_bytes());
            hasher.write(part);
        }
        self.write_to(&mut hasher);
        let (value, set_hash) = hasher.finish128().as_u64();
        Fingerprint {
            window_start: window.start,
            set_index: (set_hash % FINGERPRINT_SET_COUNT) as u16,
            // It is never 0, since append.lua puts 0 in every set to tell whether the set is new.
            value: value as i64 | 1,
            ttl_seconds: (window.end + MAX_BACKDATING - now).max(1) as u32,
        }
    }

    /// Identifies this visitor on `item` for all of `day`, in heartbeats.
    pub fn compute_reader_id(&self, item: ItemNo, day: &CountingDay) -> u64 {
        let mut hasher = SipHasher13::new_with_key(&day.key);
        hasher.write(b"reader");
        hasher.write(&item.0.to_le_bytes());
        self.write_to(&mut hasher);
        hasher.finish()
    }

    fn write_to(&self, hasher: &mut SipHasher13) {
        match self {
            Self::Member(member) => {
                hasher.write(b"m");
                hasher.write(member.as_bytes());
            }
            Self::Token(token) => {
                hasher.write(b"t");
                hasher.write(token);
            }
            Self::Anonymous(client_ip, user_agent) => {
                hasher.write(b"a");
                hasher.write(&ip::get_subscriber_network(*client_ip).to_le_bytes());
                hasher.write(user_agent);
            }
        }
    }
}
