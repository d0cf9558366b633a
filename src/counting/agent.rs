//! Bot detection by user agent.
//!
//! A list of crawlers is always out of date, so the rules are an allowlist first: a user agent
//! belongs to a person only if it names a device or browser that people use, and matches no pattern
//! for programs.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// In bytes. It is well above the long user agents of in-app browsers.
const MAX_LENGTH: usize = 1024;

fn compile_pattern(source: &str) -> Regex {
    let mut pattern = RegexBuilder::new(source);
    pattern.ignore_whitespace(true).case_insensitive(true).unicode(false);
    pattern.build().expect("the pattern is valid")
}

static PERSON: LazyLock<Regex> =
    LazyLock::new(|| compile_pattern(include_str!("agent/person.regex")));
static PROGRAM: LazyLock<Regex> =
    LazyLock::new(|| compile_pattern(include_str!("agent/program.regex")));
static SUSPECT: LazyLock<Regex> =
    LazyLock::new(|| compile_pattern(include_str!("agent/suspect.regex")));
/// The web views of Android and iOS.
static IN_APP: LazyLock<Regex> = LazyLock::new(|| compile_pattern(r";\ wv\) | gecko\)\ mobile/"));
static HARMLESS: LazyLock<Regex> =
    LazyLock::new(|| compile_pattern(include_str!("agent/harmless.regex")));

pub fn is_bot(user_agent: &[u8]) -> bool {
    if user_agent.len() > MAX_LENGTH || !PERSON.is_match(user_agent) {
        return true;
    }
    let stripped = HARMLESS.replace_all(user_agent, &b" "[..]);
    PROGRAM.is_match(&stripped) || (SUSPECT.is_match(&stripped) && !IN_APP.is_match(user_agent))
}
