//! One line of a web server's access log, in the combined format.

use std::net::IpAddr;

pub struct AccessLogLine<'a> {
    pub peer: IpAddr,
    /// Such as `10/Oct/2026:13:55:36 +0900`.
    pub time: &'a str,
    pub method: &'a [u8],
    pub path: &'a [u8],
    pub status: &'a [u8],
    pub user_agent: &'a [u8],
    /// The `X-Forwarded-For` header, which nginx's `main` format appends. Otherwise empty.
    pub forwarded_for: &'a [u8],
}

impl<'a> AccessLogLine<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let (prefix, rest) = split_at_byte(line, b'[')?;
        // The name of a virtual host may come first.
        let peer = prefix
            .split(|&byte| byte == b' ')
            .take(2)
            .find_map(|field| str::from_utf8(field).ok()?.parse().ok())?;
        let (time, rest) = split_at_byte(rest, b']')?;
        let (request, rest) = parse_quoted(rest)?;
        let (status, _) = split_at_byte(rest.trim_ascii_start(), b' ')?;
        let (_referrer, rest) = parse_quoted(rest)?;
        let (user_agent, rest) = parse_quoted(rest)?;
        let mut request_parts = request.split(|&byte| byte == b' ');
        Some(Self {
            peer,
            time: str::from_utf8(time).ok()?,
            method: request_parts.next()?,
            path: request_parts.next().unwrap_or_default(),
            status,
            user_agent,
            forwarded_for: parse_quoted(rest).map_or(b"", |(field, _)| field),
        })
    }

    /// Whether the client received the page (200) or had it cached (304).
    pub fn is_successful_get(&self) -> bool {
        self.method == b"GET" && matches!(self.status, b"200" | b"304")
    }
}

fn split_at_byte(text: &[u8], delimiter: u8) -> Option<(&[u8], &[u8])> {
    memchr::memchr(delimiter, text).map(|index| (&text[..index], &text[index + 1..]))
}

/// Returns the next quoted field and the text after it. Apache escapes a quote with a backslash.
fn parse_quoted(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (_, text) = split_at_byte(text, b'"')?;
    let is_escaped = |index: usize| {
        text[..index].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
    };
    let end = memchr::memchr_iter(b'"', text).find(|&index| !is_escaped(index))?;
    Some((&text[..end], &text[end + 1..]))
}
