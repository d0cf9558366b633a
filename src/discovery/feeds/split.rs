//! Splits a feed into its entries.
//!
//! `feedparser-rs` keeps the whole feed in memory and drops an entry with a bare `&`. `feed-rs`
//! rejects the whole feed for it. Neither exposes the elements in `EXTENSION_ELEMENTS`. So this
//! module checks each entry against the limits, makes it well-formed, and wraps it as a feed of its
//! own for `feedparser-rs`.

use std::io::{BufReader, Read};

use quick_xml::encoding::DecodingReader;
use quick_xml::events::{BytesEnd, BytesStart, BytesText, Event};
use quick_xml::{Reader, Writer};

use crate::base::error::{Error, Result};
use crate::discovery::xml_text::get_event_text;

const MAX_DEPTH: usize = 50;
const MAX_ELEMENTS: usize = 20_000;
/// For each start tag that encloses the entries, since these tags are copied for every entry.
const MAX_WRAPPER_BYTES: usize = 8 << 10;
/// FeedBurner's original link, and the status and type of a post in a WordPress export.
const EXTENSION_ELEMENTS: [&str; 3] = ["origLink", "status", "post_type"];

type XmlReader<R> = Reader<DecodingReader<BufReader<R>>>;

pub struct RawEntry {
    /// A complete feed with one entry, in UTF-8.
    pub xml: Vec<u8>,
    /// The `xml:base` attributes, outermost first.
    pub base_urls: Vec<String>,
    /// The texts of the [`EXTENSION_ELEMENTS`], in the same order.
    pub extension_texts: [String; 3],
}

/// Calls `on_entry` with each entry, or with an error message for one that exceeds a limit, until
/// it returns false. `content` is UTF-8 if `is_decoded`. Otherwise its byte order mark or XML
/// declaration gives the encoding.
pub fn split_entries(
    content: impl Read,
    is_decoded: bool,
    mut on_entry: impl FnMut(Result<RawEntry, String>) -> Result<bool>,
) -> Result<()> {
    let mut reader = Reader::from_reader(DecodingReader::new(BufReader::new(content)));
    let config = reader.config_mut();
    (config.allow_dangling_amp, config.allow_unmatched_ends, config.check_end_names) =
        (true, true, false);
    let (mut wrappers, mut buffer, mut is_feed) = (Vec::<BytesStart<'_>>::new(), Vec::new(), false);
    loop {
        match read_event(&mut reader, &mut buffer)? {
            Event::Decl(declaration) if !is_feed && !is_decoded => {
                declaration.encoder().inspect(|encoding| reader.get_mut().set_encoding(encoding));
            }
            Event::Start(tag) => match (wrappers.len(), tag.local_name().as_ref()) {
                (0, "rss" | "feed" | "RDF") | (1, "channel") if tag.len() <= MAX_WRAPPER_BYTES => {
                    wrappers.push(tag.into_owned());
                    is_feed = true;
                }
                (0, _) | (1, "channel") => {
                    return Err(invalid_feed_error(
                        "the root element is not rss, feed or RDF, or its tag is too long",
                    ));
                }
                (_, "item" | "entry") => {
                    if !on_entry(copy_entry(&mut reader, &wrappers, tag)?)? {
                        return Ok(());
                    }
                }
                _ => {
                    reader
                        .read_to_end_into(tag.name(), &mut Vec::new())
                        .map_err(invalid_feed_error)?;
                }
            },
            Event::End(tag) => drop(wrappers.pop_if(|wrapper| wrapper.name() == tag.name())),
            Event::Eof if is_feed => return Ok(()),
            Event::Eof => return Err(invalid_feed_error("the document has no elements")),
            _ => {}
        }
    }
}

/// Reads to the end of the entry that `tag` opens. The outer error ends the feed, and the inner one
/// skips only this entry.
fn copy_entry(
    reader: &mut XmlReader<impl Read>,
    wrappers: &[BytesStart<'_>],
    tag: BytesStart<'_>,
) -> Result<Result<RawEntry, String>> {
    let (mut writer, mut buffer) = (Writer::new(Vec::new()), Vec::new());
    let (mut base_urls, mut extension_texts) = (Vec::new(), <[String; 3]>::default());
    for start_tag in wrappers.iter().chain([&tag]) {
        writer.write_event(Event::Start(start_tag.borrow()))?;
        base_urls.extend(
            start_tag
                .try_get_attribute("xml:base")
                .ok()
                .flatten()
                .map(|attribute| attribute.value.to_string()),
        );
    }
    let (mut open_elements, mut element_count, mut error) =
        (vec![tag.name().as_ref().to_owned()], 0, None);
    while !open_elements.is_empty() {
        let event = read_event(reader, &mut buffer)?;
        let child = open_elements
            .get(1)
            .map_or("", |name| name.split_once(':').map_or(name, |(_, local_name)| local_name));
        if let Some(index) = EXTENSION_ELEMENTS.iter().position(|&name| name == child) {
            extension_texts[index] += &get_event_text(&event);
        }
        // Markup in a title is dropped, and its text is kept.
        let is_in_title = child == "title";
        element_count += usize::from(matches!(event, Event::Start(_) | Event::Empty(_)));
        match event {
            Event::Start(_) | Event::Empty(_) if is_in_title => {}
            Event::Start(_) if open_elements.len() == MAX_DEPTH => {
                error = Some(format!("the entry's elements are nested more than {MAX_DEPTH} deep"));
            }
            Event::Start(tag) => {
                open_elements.push(tag.name().as_ref().to_owned());
                writer.write_event(Event::Start(tag))?;
            }
            // This also closes any elements that are still open inside it, such as `<br>`.
            Event::End(tag) => {
                let index = open_elements.iter().rposition(|name| name == tag.name().as_ref());
                for name in open_elements.drain(index.unwrap_or(open_elements.len())..).rev() {
                    writer.write_event(Event::End(BytesEnd::new(name)))?;
                }
            }
            Event::Text(_) => {
                writer.write_event(Event::Text(BytesText::new(&get_event_text(&event))))?
            }
            Event::Eof => return Err(invalid_feed_error("the document ends inside an entry")),
            other => writer.write_event(other)?,
        }
    }
    for wrapper in wrappers.iter().rev() {
        writer.write_event(Event::End(wrapper.to_end()))?;
    }
    if element_count > MAX_ELEMENTS {
        error = Some(format!("the entry has more than {MAX_ELEMENTS} elements"));
    }
    Ok(error.map_or(Ok(RawEntry { xml: writer.into_inner(), base_urls, extension_texts }), Err))
}

fn read_event<'a>(reader: &mut XmlReader<impl Read>, buffer: &'a mut Vec<u8>) -> Result<Event<'a>> {
    buffer.clear();
    reader.read_event_into(buffer).map_err(invalid_feed_error)
}

pub fn invalid_feed_error(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("not RSS or Atom: {:.300}", cause.to_string()).into())
}
