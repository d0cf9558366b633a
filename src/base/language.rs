//! Localisation: the Fluent files in `locales/`, and the messages that they translate.

use std::fmt;
use std::sync::LazyLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use fluent_langneg::{NegotiationStrategy, negotiate_languages, parse_accepted_languages};

/// Each language's code and Fluent source: English first, and the others sorted by code.
const LOCALE_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/locales.rs"));

struct Locale {
    /// The file stem, such as `ko`.
    code: &'static str,
    bundle: FluentBundle<FluentResource>,
    digit_separator: String,
}

static LOCALES: LazyLock<Vec<Locale>> = LazyLock::new(|| {
    LOCALE_FILES.iter().map(|(code, source)| Locale::load(code, source)).collect()
});

impl Locale {
    /// Panics if `source` is invalid. The files are compiled in, and a test loads them all.
    fn load(code: &'static str, source: &str) -> Self {
        let resource = FluentResource::try_new(source.into())
            .unwrap_or_else(|(_, errors)| panic!("{code}.ftl is not valid: {errors:?}"));
        let mut bundle = FluentBundle::new_concurrent(vec![
            code.parse().expect("the file stem is a language code"),
        ]);
        // Unicode isolation marks would end up in CSV files and in the API's errors.
        bundle.set_use_isolating(false);
        bundle.add_resource(resource).expect("no message is defined twice");

        let separator = bundle.get_message("digit-separator").and_then(|message| message.value());
        let digit_separator: String = separator
            .map_or(",".into(), |pattern| bundle.format_pattern(pattern, None, &mut vec![]).into());
        let separator = digit_separator.clone();
        let result = bundle.add_function("GROUPED", move |arguments, _| match arguments {
            [FluentValue::Number(number)] => group_digits(number.value as i64, &separator).into(),
            _ => FluentValue::Error,
        });
        result.expect("the function is added once");
        Self { code, bundle, digit_separator }
    }

    fn format_message(
        &self,
        id: &str,
        attribute: Option<&str>,
        args: &FluentArgs<'_>,
    ) -> Option<String> {
        let message = self.bundle.get_message(id)?;
        let pattern = match attribute {
            Some(name) => message.get_attribute(name)?.value(),
            None => message.value()?,
        };
        let mut errors = Vec::new();
        let text = self.bundle.format_pattern(pattern, Some(args), &mut errors).into_owned();
        debug_assert!(errors.is_empty(), "{id} in {}: {errors:?}", self.code);
        Some(text)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Language(usize);

impl Language {
    pub const ENGLISH: Self = Self(0);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..LOCALES.len()).map(Self)
    }

    /// The best match for a language tag such as `ko-KR`, if there is one.
    pub fn from_tag(tag: &str) -> Option<Self> {
        let available: Vec<_> = LOCALES.iter().map(|locale| &locale.bundle.locales[0]).collect();
        let requested = parse_accepted_languages(tag);
        let matches =
            negotiate_languages(&requested, &available, None, NegotiationStrategy::Lookup);
        let best_match = *matches.first()?;
        available.iter().position(|id| id == best_match).map(Self)
    }

    /// The best match for the value of an `Accept-Language` header, if there is one.
    pub fn from_accept_language(header: &str) -> Option<Self> {
        // `fluent-langneg` ignores quality values, and takes its input to be in order of preference.
        let mut tags: Vec<_> = header.split(',').filter_map(parse_weighted_tag).collect();
        tags.sort_by(|(_, left), (_, right)| right.total_cmp(left));
        tags.into_iter().find_map(|(tag, _)| Self::from_tag(tag))
    }

    pub fn code(self) -> &'static str {
        LOCALES[self.0].code
    }

    /// Formats `message` for display in this language.
    pub fn translate(self, message: &Message) -> String {
        self.format_message(
            message.id,
            None,
            &message.to_fluent_args(&|inner| self.translate(inner)),
        )
    }

    /// Translates the attribute `variant` of the message `id`, such as the name of one kind.
    pub fn translate_variant(self, id: &str, variant: &str) -> String {
        self.format_message(id, Some(variant), &FluentArgs::new())
    }

    pub fn format_number(self, number: i64) -> String {
        group_digits(number, &LOCALES[self.0].digit_separator)
    }

    /// Localises a decimal `number` that Rust has formatted, such as `-1234.5`.
    pub fn format_decimal(self, number: &str) -> String {
        let (sign, digits) = number.strip_prefix('-').map_or(("", number), |digits| ("−", digits));
        let (integer_part, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let decimal_mark = if fraction.is_empty() {
            String::new()
        } else {
            self.translate(&self::msg!("decimal-mark"))
        };
        format!(
            "{sign}{}{decimal_mark}{fraction}",
            self.format_number(integer_part.parse().unwrap_or_default())
        )
    }

    /// Falls back to English if this language lacks the message. A test reports such gaps.
    fn format_message(self, id: &str, attribute: Option<&str>, args: &FluentArgs<'_>) -> String {
        let mut locales = [self, Self::ENGLISH].into_iter().map(|language| &LOCALES[language.0]);
        let text = locales.find_map(|locale| locale.format_message(id, attribute, args));
        text.unwrap_or_else(|| attribute.unwrap_or(id).into())
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.code())
    }
}

impl std::str::FromStr for Language {
    type Err = String;

    fn from_str(code: &str) -> Result<Self, String> {
        let language = Self::all().find(|language| language.code().eq_ignore_ascii_case(code));
        language.ok_or_else(|| format!("unknown language {code:.60?}"))
    }
}

/// A message id with its arguments, to be translated later. [`msg!`] creates one.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub id: &'static str,
    pub args: Vec<(&'static str, Argument)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Text(String),
    Number(i64),
    /// Nested messages, one per line.
    Lines(Vec<Message>),
}

/// `msg!("list-found", count = 3)`. A test checks each id and its arguments against `locales/`.
macro_rules! msg {
    ($id:literal) => {
        $crate::base::language::Message { id: $id, args: Vec::new() }
    };
    ($id:literal, $($name:ident = $value:expr),+ $(,)?) => {
        $crate::base::language::Message { id: $id, args: vec![$((stringify!($name), $value.into())),+] }
    };
}
pub(crate) use msg;

impl Message {
    fn to_fluent_args(&self, translate: &dyn Fn(&Self) -> String) -> FluentArgs<'_> {
        let arguments = self.args.iter().map(|(name, argument)| {
            let value: FluentValue<'_> = match argument {
                Argument::Text(text) => text.as_str().into(),
                Argument::Number(number) => number.into(),
                Argument::Lines(lines) => {
                    lines.iter().map(translate).collect::<Vec<_>>().join("\n").into()
                }
            };
            (*name, value)
        });
        arguments.collect()
    }
}

/// English for the API, the CLI and logs. Prefers the message's `.technical` attribute.
impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let technical = LOCALES[0].format_message(
            self.id,
            Some("technical"),
            &self.to_fluent_args(&Self::to_string),
        );
        formatter.write_str(&technical.unwrap_or_else(|| Language::ENGLISH.translate(self)))
    }
}

/// Wraps text that only programs and operators read, which stays English.
impl From<String> for Message {
    fn from(text: String) -> Self {
        msg!("untranslated", text = text)
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Argument {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Argument {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<i64> for Argument {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Argument {
    fn from(number: usize) -> Self {
        Self::Number(number as i64)
    }
}

impl From<Message> for Argument {
    fn from(message: Message) -> Self {
        Self::Lines(vec![message])
    }
}

impl From<Vec<Message>> for Argument {
    fn from(lines: Vec<Message>) -> Self {
        Self::Lines(lines)
    }
}

/// Parses `ko;q=0.8`. Returns `None` if the quality is invalid, or is 0 and so excludes the tag.
fn parse_weighted_tag(entry: &str) -> Option<(&str, f32)> {
    let (tag, parameter) = entry.split_once(';').unwrap_or((entry, "q=1"));
    let quality: f32 =
        parameter.trim().strip_prefix(['q', 'Q'])?.strip_prefix('=')?.parse().ok()?;
    (quality > 0.0).then_some((tag, quality))
}

/// Quotes the first 200 characters of user input, for an error message.
pub fn quote_text(text: &str) -> String {
    let prefix: String = text.chars().take(200).collect();
    format!("{prefix:?}")
}

fn group_digits(number: i64, separator: &str) -> String {
    let digits = number.unsigned_abs().to_string();
    let mut text = String::from(if number < 0 { "−" } else { "" });
    for (position, digit) in digits.chars().enumerate() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            text.push_str(separator);
        }
        text.push(digit);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accept_language_selects_the_available_language_of_highest_quality() {
        let cases = [
            ("KO-kr", Some("ko")),
            ("en-GB, ko", Some("en")),
            ("fr,en;q=0.5,ko;q=0.7", Some("ko")),
            ("en; q=0.5, ko ;Q=0.7", Some("ko")),
            ("ko;q=0,fr", None),
            ("ko;q=high,en;q=0.1", Some("en")),
            ("*,und,;", None),
            ("", None),
        ];
        for (header, expected) in cases {
            let actual = Language::from_accept_language(header).map(Language::code);
            assert_eq!(actual, expected, "{header}");
        }
    }
}
