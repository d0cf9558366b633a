//! The binary format of a visit log entry.
//!
//! An entry's fields are `format`, `visits`, `fresh`, `tallies` and `referrals`, in that order. A
//! visit is its item and its minute as little-endian u32, then its source's code. `fresh` has a digit
//! for each visit. A tally has its outcome's code instead, and then a u32 count. `referrals` is
//! [`PackedReferrals`] in postcard. Format 2 lacks that field, and format 1 also `format`.

use strum::{IntoEnumIterator, VariantArray};

use crate::base::clock::{MINUTE, Time};
use crate::base::domain::{Outcome, Source};
use crate::base::item_no::ItemNo;
use crate::base::referral::{Dimension, Referral};
use crate::storage::codes::VisitResult;

pub const FORMAT_VERSION: u32 = 3;
/// The digit in `fresh` for a visit whose fingerprint was already stored.
pub const DUPLICATE_FLAG: u8 = b'0';

const VISIT_BYTES: usize = 9;
const TALLY_BYTES: usize = 13;
const NO_SOURCE: u8 = u8::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LogEvent {
    pub item: ItemNo,
    pub minute: Time,
    pub result: VisitResult,
    pub count: u32,
}

/// The distinct referrals, and a pair of indexes for each visit that has one: its index among the
/// visits with a source, and the index of its referral.
type PackedReferrals<'a> = (Vec<[&'a str; Dimension::VARIANTS.len()]>, Vec<(u32, u32)>);

pub enum EntryContent {
    /// The referrals are still packed, since only the archiver needs them.
    Events { events: Vec<LogEvent>, referrals: Vec<u8> },
    /// The raw fields of an entry that matches no known format.
    Corrupt(Vec<Vec<u8>>),
    /// Written by a newer release. Only such a release may advance a cursor past it.
    NewerFormat,
}

impl EntryContent {
    pub fn decode(fields: Vec<Vec<u8>>) -> Self {
        let (format, remaining_fields) = match &fields[..] {
            [name, format, remaining_fields @ ..] if name == b"format" => {
                (str::from_utf8(format).ok().and_then(|text| text.parse().ok()), remaining_fields)
            }
            all => (Some(1), all),
        };
        if !matches!(format, Some(1..=FORMAT_VERSION)) {
            return Self::NewerFormat;
        }
        let (counts, referrals) = match remaining_fields {
            [counts @ .., name, referrals] if name == b"referrals" => (counts, referrals.clone()),
            counts => (counts, Vec::new()),
        };
        unpack_events(counts)
            .map_or(Self::Corrupt(fields), |events| Self::Events { events, referrals })
    }

    /// Decodes the non-empty referral values of the entry's views.
    pub fn referrals(&self) -> Vec<(LogEvent, Dimension, &str)> {
        let Self::Events { events, referrals } = self else { return Vec::new() };
        let (distinct, indexes): PackedReferrals<'_> =
            postcard::from_bytes(referrals).unwrap_or_default();
        let views = indexes.into_iter().filter_map(|(visit, values)| {
            let (event, values) = (*events.get(visit as usize)?, *distinct.get(values as usize)?);
            let values = Dimension::iter().zip(values).filter(|(_, value)| !value.is_empty());
            matches!(event.result, VisitResult::View(_))
                .then(|| values.map(move |(dimension, value)| (event, dimension, value)))
        });
        views.flatten().collect()
    }
}

/// `referrals` has one element for each visit that has a source.
pub fn pack_referrals<'a>(referrals: impl Iterator<Item = Option<&'a Referral>>) -> Vec<u8> {
    let (mut packed, mut indexes) = (PackedReferrals::default(), foldhash::HashMap::default());
    for (visit, referral) in (0..).zip(referrals) {
        let Some(values) = referral.map(|referral| referral.0.each_ref().map(String::as_str))
        else {
            continue;
        };
        let index = indexes.entry(values).or_insert_with(|| {
            packed.0.push(values);
            packed.0.len() as u32 - 1
        });
        packed.1.push((visit, *index));
    }
    postcard::to_vec(&packed).unwrap_or_default()
}

/// Each of `visits` is an item, a time and a source. A visit without a source is not counted.
pub fn pack_visits(
    visits: impl ExactSizeIterator<Item = (ItemNo, Time, Option<Source>)>,
) -> Vec<u8> {
    let mut packed = Vec::with_capacity(visits.len() * VISIT_BYTES);
    for (item, at, source) in visits {
        pack_event(item, at, source.map_or(NO_SOURCE, Source::code), &mut packed);
    }
    packed
}

pub fn pack_tallies(tallies: &[LogEvent]) -> Vec<u8> {
    let mut packed = Vec::with_capacity(tallies.len() * TALLY_BYTES);
    for tally in tallies {
        if let VisitResult::NotCounted(outcome) = tally.result {
            pack_event(tally.item, tally.minute, outcome.code(), &mut packed);
            packed.extend_from_slice(&tally.count.to_le_bytes());
        }
    }
    packed
}

fn pack_event(item: ItemNo, at: Time, code: u8, packed: &mut Vec<u8>) {
    packed.extend_from_slice(&item.0.to_le_bytes());
    packed.extend_from_slice(&((at / MINUTE) as u32).to_le_bytes());
    packed.push(code);
}

fn unpack_events(fields: &[Vec<u8>]) -> Option<Vec<LogEvent>> {
    let [name, visits, _, fresh, _, tallies] = fields else { return None };
    let (visits, []) = visits.as_chunks::<VISIT_BYTES>() else { return None };
    let (tallies, []) = tallies.as_chunks::<TALLY_BYTES>() else { return None };
    if name != b"visits" || visits.len() != fresh.len() {
        return None;
    }
    let read_u32 = |bytes: &[u8]| bytes.first_chunk().copied().map(u32::from_le_bytes);
    let decode_event = |bytes: &[u8], result, count| {
        let minute = i64::from(read_u32(&bytes[4..])?) * MINUTE;
        Some(LogEvent { item: ItemNo(read_u32(bytes)?.cast_signed()), minute, result, count })
    };

    let mut events = Vec::with_capacity(visits.len() + tallies.len());
    for (visit, &flag) in visits.iter().zip(fresh).filter(|(visit, _)| visit[8] != NO_SOURCE) {
        let result = match flag {
            DUPLICATE_FLAG => VisitResult::NotCounted(Outcome::Duplicate),
            _ => VisitResult::View(Source::from_code(visit[8])?),
        };
        events.push(decode_event(visit, result, 1)?);
    }
    for tally in tallies {
        let outcome = Outcome::from_code(tally[8])?;
        events.push(decode_event(tally, VisitResult::NotCounted(outcome), read_u32(&tally[9..])?)?);
    }
    Some(events)
}
