//! Buffers heartbeats between their requests and the next exchange with Redis.

use parking_lot::Mutex;
use siphasher::sip::SipHasher13;

use super::table::{HEARTBEAT_TIMEOUT, Heartbeat};
use crate::base::calendar;
use crate::base::clock::Time;
use crate::base::ip::ClientIp;
use crate::base::item_no::ItemNo;
use crate::counting::days::CountingDay;
use crate::counting::rate_limiter::RateLimiter;
use crate::counting::visitor::Visitor;

/// At five exchanges a second, this is enough for 600,000 readers.
const QUEUE_CAPACITY: usize = 5000;
const RATE_LIMITER_SLOTS: usize = 1 << 17;

/// The state that a browser tab reports in a heartbeat.
#[derive(Clone, Copy)]
pub struct TabState {
    pub id: u32,
    pub sequence: u32,
    pub is_active: bool,
}

pub(super) struct HeartbeatQueue(Mutex<(Vec<Heartbeat>, RateLimiter)>);

impl HeartbeatQueue {
    /// One client IP may send `per_minute` heartbeats.
    pub fn new(per_minute: u32) -> Self {
        Self(Mutex::new((Vec::new(), RateLimiter::new(RATE_LIMITER_SLOTS, per_minute))))
    }

    pub fn push(
        &self,
        (visitor, client_ip): (&Visitor<'_>, ClientIp),
        item: ItemNo,
        tab: TabState,
        days: &[CountingDay],
        now: Time,
    ) {
        let find_day = |at| days.iter().find(|day| day.span.contains(at));
        let Some(today) = find_day(now) else { return };
        let ip_hash = match client_ip.limit_key() {
            Some(key) => SipHasher13::new_with_key(&today.key).hash(&key.to_le_bytes()),
            // Without a client IP, the limits apply to each reader separately.
            None => visitor.compute_reader_id(item, today),
        };
        let build_heartbeat = |day, is_active| Heartbeat {
            item,
            reader_id: visitor.compute_reader_id(item, day),
            ip_hash: ip_hash as u32,
            tab_id: tab.id,
            sequence: tab.sequence,
            is_active,
        };
        // The reader id changes with the day's key at midnight. The old id is marked as gone, or
        // the tab would count as two readers.
        let yesterday = find_day(now - HEARTBEAT_TIMEOUT).filter(|day| day.span != today.span);
        let heartbeats = [
            yesterday.map(|day| build_heartbeat(day, false)),
            Some(build_heartbeat(today, tab.is_active)),
        ];

        let (queued, rate_limiter) = &mut *self.0.lock();
        if !rate_limiter.window.contains(now) {
            rate_limiter.start_window(calendar::get_minute_span(now));
        }
        if queued.len() < QUEUE_CAPACITY && rate_limiter.try_acquire(ip_hash) {
            queued.extend(heartbeats.into_iter().flatten());
        }
    }

    pub fn drain(&self) -> Vec<Heartbeat> {
        std::mem::take(&mut self.0.lock().0)
    }
}
