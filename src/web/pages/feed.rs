//! `/popular.xml`: a ranking as an Atom feed, for newsletters.

use std::io;

use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use serde_json::Value;

use super::popular;
use crate::base::domain::{Row, Window};
use crate::base::error::Result;
use crate::base::name::Name;
use crate::catalog::schema::{id, json_to_text};
use crate::web::http::App;
use crate::web::parameters::ranking::{DEFAULT_LIMIT, RankingRequest};
use crate::web::render::page::Page;

type XmlWriter = Writer<Vec<u8>>;

const DEFAULT_FIELDS: [Name; 2] = [Name::from_literal("summary"), Name::from_literal("image")];

pub async fn get_feed(State(app): State<App>, page: Page) -> Result<Response> {
    let page = page.with_only_params(&RankingRequest::PARAMETERS);
    let mut request =
        RankingRequest::parse(&app, &page.access, &page.uri, Some(Window::Day), DEFAULT_LIMIT)
            .await?;
    if request.fields.is_empty() {
        request.fields = DEFAULT_FIELDS.into();
    }
    let board = app.boards.get(&request.query).await?;
    // Newsletter tools select entries newer than their last issue, so every entry has the board's
    // timestamp.
    let updated =
        page.calendar.format_rfc3339(board.span.end.min(page.calendar.hour_at(page.now).start));

    let name = (&request, page.language, &page.origin, page.uri.query());
    let version = (
        board.digest(request.limit),
        &updated,
        &page.settings,
        RankingRequest::get_fields_version(&app),
    );
    let xml = app.caches.rankings.get(name, version, async || {
        let extra_fields = request.load_extra_fields(&app, &board).await?;
        let feed = Feed { page: &page, request: &request, updated: &updated };
        Ok(feed.write(board.rows.iter().zip(extra_fields))?.into())
    });
    let headers = [
        (header::CONTENT_TYPE, "application/atom+xml; charset=utf-8"),
        (header::VARY, "accept-language, cookie"),
    ];
    Ok((headers, xml.await?).into_response())
}

struct Feed<'a> {
    page: &'a Page,
    request: &'a RankingRequest,
    updated: &'a str,
}

impl Feed<'_> {
    /// Each row is paired with the values of the fields that `fields` requests.
    fn write<'a>(
        &self,
        mut rows: impl Iterator<Item = (&'a Row, Vec<Value>)>,
    ) -> io::Result<Vec<u8>> {
        let Self { page, request, updated } = self;
        let title = format!(
            "{} · {}",
            page.with_context(|| popular::format_title(&request.query)),
            page.settings.name
        );
        let board = request.to_fields(&page.calendar).with("fields", "").to_url("/popular");
        let self_url = self.page.to_absolute_url(&page.query.to_url("/popular.xml"));

        let mut xml = Writer::new_with_indent(Vec::new(), ' ', 1);
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("utf-8"), None)))?;
        xml.create_element("feed")
            .with_attribute(("xmlns", "http://www.w3.org/2005/Atom"))
            .write_inner_content(|xml| {
                write_text_elements(
                    xml,
                    [("id", &self_url), ("title", &title), ("updated", updated)],
                )?;
                xml.create_element("author").write_inner_content(|xml| {
                    write_text_elements(xml, [("name", &page.settings.name)])
                })?;
                write_link(xml, "self", &self_url)?;
                write_link(xml, "alternate", &self.page.to_absolute_url(&board))?;
                rows.try_for_each(|(row, extra_fields)| {
                    xml.create_element("entry")
                        .write_inner_content(|xml| self.write_entry(xml, row, &extra_fields))
                        .map(drop)
                })
            })?;
        Ok(xml.into_inner())
    }

    fn write_entry(
        &self,
        xml: &mut XmlWriter,
        row: &Row,
        extra_fields: &[Value],
    ) -> io::Result<()> {
        let mut summary = Vec::new();
        for (name, value) in self.request.fields.iter().zip(extra_fields) {
            match json_to_text(value) {
                text if text.is_empty() => {}
                picture if name.as_str() == "image" => {
                    write_link(xml, "enclosure", &self.page.to_absolute_url(&picture))?
                }
                text => summary.push(text.into_owned()),
            }
        }
        // Unlike the link, this id is stable when the item's URL changes.
        let id = self.page.to_absolute_url(&format!(
            "/popular.xml#{}/{}",
            row.kind,
            id::encode_component(&row.id)
        ));
        write_text_elements(
            xml,
            [
                ("id", &id),
                ("title", &row.title),
                ("updated", self.updated),
                ("summary", &summary.join(" · ")),
            ],
        )?;
        write_link(xml, "alternate", &self.page.to_absolute_url(&row.url))
    }
}

fn write_text_elements<const N: usize>(
    xml: &mut XmlWriter,
    elements: [(&str, &str); N],
) -> io::Result<()> {
    for (name, text) in elements.into_iter().filter(|(_, text)| !text.is_empty()) {
        xml.create_element(name)
            .write_text_content(BytesText::new(&strip_invalid_xml_chars(text)))?;
    }
    Ok(())
}

fn write_link(xml: &mut XmlWriter, relation: &str, url: &str) -> io::Result<()> {
    xml.create_element("link")
        .with_attributes([("rel", relation), ("href", &strip_invalid_xml_chars(url))])
        .write_empty()
        .map(drop)
}

/// XML 1.0 cannot represent these characters, and a single one would make the whole feed invalid.
fn strip_invalid_xml_chars(text: &str) -> String {
    text.replace(|character| matches!(character, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}'), "")
}
