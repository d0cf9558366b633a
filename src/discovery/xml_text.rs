//! The text in a stream of XML events, for feeds and sitemaps.

use quick_xml::events::Event;

/// Empty for an event that is not text, CDATA or an entity reference. HTML entities such as
/// `&nbsp;` are resolved too, since publishers write them without a declaration.
pub fn get_event_text(event: &Event<'_>) -> String {
    match event {
        Event::Text(text) => text.to_string(),
        Event::CData(text) => text.to_string(),
        Event::GeneralRef(name) => {
            html_escape::decode_html_entities(&format!("&{};", &**name)).into()
        }
        _ => String::new(),
    }
}
