//! Determines a text file's encoding.
//!
//! `chardetng` detects legacy encodings. UTF-8 is decided before it runs, because it rules UTF-8 out
//! at the first invalid byte, and one truncated character would then garble the whole file.

use std::io::{self, BufRead, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use crate::base::calendar::Calendar;
use crate::base::clock::Time;

const SAMPLE_BYTES: usize = 1 << 20;

/// Time zones with their country's top-level domain. The domain is `chardetng`'s hint, and decides
/// the encoding of a file that has few non-ASCII characters.
const TLD_BY_TIME_ZONE: [(&str, &str); 8] = [
    ("Asia/Seoul", "kr"),
    ("Asia/Tokyo", "jp"),
    ("Asia/Shanghai", "cn"),
    ("Asia/Taipei", "tw"),
    ("Asia/Hong_Kong", "hk"),
    ("Asia/Bangkok", "th"),
    ("Europe/Moscow", "ru"),
    ("Europe/Istanbul", "tr"),
];

/// A byte order mark overrides `requested`, and `requested` overrides detection.
pub(super) fn detect_encoding(
    mut file: impl BufRead,
    requested: Option<&'static Encoding>,
    country_tld: Option<&str>,
) -> io::Result<&'static Encoding> {
    let bom_encoding = Encoding::for_bom(file.fill_buf()?).map(|(encoding, _)| encoding);
    if let Some(encoding) = bom_encoding.or(requested) {
        return Ok(encoding);
    }
    // ASCII is valid in every candidate, so the sample starts at the first chunk with other bytes.
    while let chunk @ [_, ..] = file.fill_buf()?
        && chunk.is_ascii()
    {
        let length = chunk.len();
        file.consume(length);
    }
    let mut sample = Vec::new();
    file.take(SAMPLE_BYTES as u64).read_to_end(&mut sample)?;
    if is_mostly_utf8(&sample) {
        return Ok(encoding_rs::UTF_8);
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, sample.len() < SAMPLE_BYTES);
    Ok(detector.guess(country_tld.map(str::as_bytes), Utf8Detection::Deny))
}

/// Whether `sample` has at least two valid non-ASCII characters for each invalid sequence.
fn is_mostly_utf8(sample: &[u8]) -> bool {
    let valid_characters = sample.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
    let invalid_count = sample.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count();
    valid_characters.filter(|character| !character.is_ascii()).count() >= 2 * invalid_count
}

pub fn parse_encoding(name: &str) -> Result<&'static Encoding, String> {
    // The Encoding Standard lacks these names of Windows code pages.
    let name = name.trim().to_lowercase();
    let label = match &*name {
        "cp949" | "ms949" => "euc-kr",
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp950" => "big5",
        name => name,
    };
    let create_error = || "expected an encoding name, such as utf-8, cp949 or windows-1252".into();
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(create_error)
}

pub(super) fn find_country_tld(calendar: &Calendar) -> Option<&'static str> {
    let zone = calendar.zone_name_at(Time::MAX);
    TLD_BY_TIME_ZONE.into_iter().find(|(name, _)| *name == zone).map(|(_, tld)| tld)
}
