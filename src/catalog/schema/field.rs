//! An item's fields, and the conversion of input text to stored values. File imports, the API and
//! the dashboard's form all use [`Field::parse_value`].

use std::borrow::Cow;

use super::dates::DayOrder;
use super::decimals::DecimalMark;
use super::validation_error::ValidationError;
use super::{booleans, dates, decimals, group, id, numbers, tags};
use crate::base::calendar::Calendar;
use crate::base::error::Result;
use crate::base::language::{msg, quote_text};
use crate::base::name::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Field {
    Id,
    Title,
    Group,
    Tags,
    Summary,
    Body,
    Image,
    Url,
    PublishedAt,
    Draft,
    Hidden,
    Views,
    Aliases,
    /// A field that the kind's schema defines.
    Own(Name, ValueType),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ValueType {
    /// One line, of at most this many characters.
    Line(usize),
    /// Text with line breaks, of at most this many characters.
    Multiline(usize),
    /// A list, with its maximum number of elements and the maximum characters of each.
    List(usize, usize),
    Link,
    Count,
    Decimal,
    Bool,
    Date,
    /// A date that may be given as only a year, or a year and a month.
    PartialDate,
    Time,
}

impl ValueType {
    pub const SHORT_TEXT: Self = Self::Line(1000);

    pub fn is_text(self) -> bool {
        matches!(self, Self::Line(_) | Self::Multiline(_) | Self::List(..))
    }
}

/// What the input's source has shown about how to parse ambiguous dates and numbers.
#[derive(Clone, Copy, Default)]
pub struct ParseHints {
    pub day_order: Option<DayOrder>,
    pub decimal_mark: Option<DecimalMark>,
    pub is_stored_number: bool,
}

impl ParseHints {
    /// For a value that its source stores as a number, as JSON and workbooks do.
    pub const STORED_NUMBER: Self =
        Self { day_order: None, decimal_mark: Some(DecimalMark::Point), is_stored_number: true };
}

pub const MAX_ALIASES: usize = 100;
const MAX_LINK_LENGTH: usize = 2000;
/// Texts that mean "no value" in spreadsheets and government data.
const NULL_MARKERS: [&str; 3] = ["-", "null", "none"];
/// Texts that mean "unknown". Visibility fields reject them, since treating one as empty would
/// publish the item.
const UNKNOWN_MARKERS: [&str; 2] = ["n/a", "na"];

impl Field {
    /// The fields that can restrict an item's visibility.
    pub const VISIBILITY: [Self; 3] = [Self::Draft, Self::Hidden, Self::PublishedAt];

    /// The list-valued fields, which come last in an export.
    pub const LISTS: [Self; 2] = [Self::Tags, Self::Aliases];

    /// The fields that every kind has. Each is a column of the table `items`.
    pub const COMMON: [Self; 13] = [
        Self::Id,
        Self::Title,
        Self::Group,
        Self::Summary,
        Self::Body,
        Self::Image,
        Self::Url,
        Self::PublishedAt,
        Self::Draft,
        Self::Hidden,
        Self::Views,
        Self::Tags,
        Self::Aliases,
    ];

    pub fn name(&self) -> &str {
        match self {
            Self::Id => "id",
            Self::Title => "title",
            Self::Group => "group",
            Self::Tags => "tags",
            Self::Summary => "summary",
            Self::Body => "body",
            Self::Image => "image",
            Self::Url => "url",
            Self::PublishedAt => "published_at",
            Self::Draft => "draft",
            Self::Hidden => "hidden",
            Self::Views => "views",
            Self::Aliases => "aliases",
            Self::Own(name, _) => name.as_str(),
        }
    }

    pub fn value_type(self) -> ValueType {
        match self {
            Self::Id => ValueType::Line(id::MAX_LENGTH),
            Self::Title => ValueType::SHORT_TEXT,
            Self::Group => ValueType::Line(200),
            Self::Tags => ValueType::List(tags::MAX_TAGS, tags::MAX_LENGTH),
            Self::Aliases => ValueType::List(MAX_ALIASES, MAX_LINK_LENGTH),
            Self::Summary => ValueType::Multiline(20_000),
            Self::Body => ValueType::Multiline(500_000),
            Self::Image | Self::Url => ValueType::Link,
            Self::PublishedAt => ValueType::Time,
            Self::Draft | Self::Hidden => ValueType::Bool,
            Self::Views => ValueType::Count,
            Self::Own(_, value_type) => value_type,
        }
    }

    pub fn is_own(self) -> bool {
        matches!(self, Self::Own(..))
    }

    pub fn is_required(self) -> bool {
        matches!(self, Self::Id | Self::Title)
    }

    /// Validates `text` and returns the value in Postgres's input syntax, or `""` for no value.
    pub(super) fn parse_value<'a>(
        self,
        text: &'a str,
        calendar: &Calendar,
        ParseHints { day_order, decimal_mark, is_stored_number }: ParseHints,
    ) -> Result<Cow<'a, str>, ValidationError> {
        let text = text.trim();
        let value_type = self.value_type();
        let is_text = value_type.is_text();
        let is_one_of = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        let may_be_unknown = !Self::VISIBILITY.contains(&self);
        if text.is_empty() && self.is_required() {
            return Err(msg!("invalid-required").into());
        } else if text.contains('\0') {
            return Err(msg!("invalid-nul").into());
        } else if text.is_empty()
            || (!is_text
                && (is_one_of(&NULL_MARKERS) || (may_be_unknown && is_one_of(&UNKNOWN_MARKERS))))
        {
            return Ok("".into());
        }
        Ok(match value_type {
            ValueType::Line(max_length) if self == Self::Id => {
                let id = check_length(max_length, id::normalize_text(text))?;
                id::find_validation_error(&id).map_or(Ok(id), Err)?
            }
            ValueType::Line(max_length) if self == Self::Group => check_length(
                max_length,
                group::normalize_path(join_lines(id::normalize_text(text))),
            )?,
            ValueType::Line(max_length) => {
                check_length(max_length, join_lines(id::normalize_text(text)))?
            }
            ValueType::Multiline(max_length) => {
                check_length(max_length, normalize_line_endings(text))?
            }
            ValueType::Link => {
                check_length(MAX_LINK_LENGTH, parse_link(text, self == Self::Image)?)?
            }
            ValueType::List(max_count, max_length) => {
                parse_list(text, max_count, max_length)?.into()
            }
            ValueType::Count => numbers::parse_count(text, is_stored_number)?.to_string().into(),
            ValueType::Decimal => decimals::parse_decimal(text, decimal_mark)?.to_string().into(),
            ValueType::Bool
                if self == Self::Draft
                    && let Some(is_draft) = booleans::parse_draft_status(text) =>
            {
                is_draft.to_string().into()
            }
            ValueType::Bool => booleans::parse_bool(text)?.to_string().into(),
            ValueType::Date | ValueType::PartialDate => {
                dates::parse_date(text, day_order, calendar, value_type == ValueType::PartialDate)?
                    .to_string()
                    .into()
            }
            ValueType::Time => dates::parse_time(text, day_order, calendar)?.to_string().into(),
        })
    }
}

impl std::fmt::Display for Field {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}

fn parse_list(text: &str, max_count: usize, max_length: usize) -> Result<String, ValidationError> {
    let mut list = Vec::new();
    for tag in tags::split_list(text) {
        let tag = check_length(max_length, join_lines(id::normalize_text(&tag)))?.into_owned();
        if !tag.is_empty() && !list.contains(&tag) {
            list.push(tag);
        }
        if list.len() > max_count {
            return Err(msg!("invalid-tags", max = max_count).into());
        }
    }
    Ok(tags::join_list(list))
}

fn check_length(max_length: usize, text: Cow<'_, str>) -> Result<Cow<'_, str>, ValidationError> {
    if text.len() > max_length && text.chars().count() > max_length {
        return Err(ValidationError::Invalid(msg!("invalid-length", max = max_length)));
    }
    Ok(text)
}

fn join_lines(text: Cow<'_, str>) -> Cow<'_, str> {
    if !text.bytes().any(|byte| byte.is_ascii_control()) {
        return text;
    }
    let parts = text.split(char::is_control).map(str::trim).filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join(" ").into()
}

fn normalize_line_endings(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() }
}

/// Accepts only HTTP(S) URLs, since the value is rendered into `href` and `src`. With
/// `allows_local_path`, also accepts a path such as `/images/a.png`.
fn parse_link(text: &str, allows_local_path: bool) -> Result<Cow<'_, str>, ValidationError> {
    let is_local = text.starts_with('/') && !text.starts_with("//") && !text.contains('\\');
    let has_no_controls = !text.contains(char::is_control);
    if allows_local_path && is_local && has_no_controls {
        return Ok(text.into());
    }
    let starts_with = |prefix: &str| {
        text.get(..prefix.len()).is_some_and(|head| head.eq_ignore_ascii_case(prefix))
    };
    let has_scheme = starts_with("http://") || starts_with("https://");
    let scheme = if starts_with("//") || starts_with("www.") { "https:" } else { "" };
    match url::Url::parse(&format!("{scheme}{text}")) {
        // URL parsers remove line breaks and tabs, which would join two URLs into one.
        _ if text.trim().contains(['\n', '\r', '\t']) => {
            Err(ValidationError::Invalid(msg!("invalid-link", text = quote_text(text))))
        }
        Ok(_) if has_scheme && has_no_controls => Ok(text.into()),
        // Use the URL as a browser would normalise it.
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(String::from(url).into()),
        _ => Err(ValidationError::Invalid(msg!("invalid-link", text = quote_text(text)))),
    }
}
