//! The names that owners give to kinds and fields.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const MAX_LENGTH: usize = 32;

/// An identifier of up to 32 ASCII characters, stored inline so that it is `Copy`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name([u8; MAX_LENGTH]);

impl Name {
    /// Does not validate `text`. Use `parse` for input.
    pub const fn from_literal(text: &str) -> Self {
        let mut bytes = [0; MAX_LENGTH];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        Self(bytes)
    }

    pub fn as_str(&self) -> &str {
        let length = self.0.iter().position(|&byte| byte == 0).unwrap_or(MAX_LENGTH);
        str::from_utf8(&self.0[..length]).unwrap_or_default()
    }

    /// Formats `cook_time` as "Cook time".
    pub fn to_label(&self) -> String {
        let mut label = self.as_str().replace(['_', '-'], " ");
        label[..1].make_ascii_uppercase();
        label
    }
}

impl FromStr for Name {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-');
        if text.len() <= MAX_LENGTH
            && text.starts_with(|character: char| character.is_ascii_lowercase())
            && text.bytes().all(is_allowed)
        {
            return Ok(Self::from_literal(text));
        }
        Err(format!(
            "{text:.60?} is not a name: use up to {MAX_LENGTH} of a-z, 0-9, _ and -, starting with a letter"
        ))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), formatter)
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(NameVisitor)
    }
}

/// Avoids allocating a `String` for each visit of a batch.
struct NameVisitor;

impl de::Visitor<'_> for NameVisitor {
    type Value = Name;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a name")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Name, E> {
        text.parse().map_err(E::custom)
    }
}
