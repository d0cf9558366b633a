//! `/embed`: a ranking as plain HTML, for an iframe on a page without JavaScript.

use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use leptos::prelude::*;
use serde::Deserialize;

use crate::base::domain::{Row, Window};
use crate::base::error::{Error, Result};
use crate::base::language::{msg, quote_text};
use crate::base::name::Name;
use crate::catalog::schema::json_to_text;
use crate::storage::site::settings::DEFAULT_ACCENT;
use crate::web::http::App;
use crate::web::parameters::ranking::{DEFAULT_LIMIT, RankingRequest};
use crate::web::render::page::{Page, format_number, t, use_page};

const STYLE: &str = "\
    body{margin:0;font:16px/1.35 system-ui,sans-serif}ol{list-style:none;margin:0;padding:0}\
    li{display:flex;gap:.75em;align-items:baseline;padding:.55em 0;border-top:1px solid #8884}\
    b{min-width:1.3em;color:var(--accent)}a{flex:1;color:inherit;text-decoration:none}\
    a:hover{text-decoration:underline}small{font-variant-numeric:tabular-nums}\
span{display:block;font-size:.8em}img{width:4.5em;height:3em;object-fit:cover;align-self:center}";
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src *";

#[derive(Deserialize)]
struct ColorParams {
    color: Option<String>,
    accent: Option<String>,
}

pub async fn show_embed_page(State(app): State<App>, page: Page) -> Result<Response> {
    let page =
        page.with_only_params(&[&RankingRequest::PARAMETERS[..], &["color", "accent"]].concat());
    let request =
        RankingRequest::parse(&app, &page.access, &page.uri, Some(Window::Day), DEFAULT_LIMIT)
            .await?;
    let (board, limit) = (app.boards.get(&request.query).await?, request.limit);
    let colors: ColorParams = page.parse_params()?;
    let template = page.render_cached(&app, board.digest(limit), || async {
        let text = parse_hex_color("color", colors.color.as_deref().unwrap_or("1c1917"))?;
        let accent = parse_hex_color(
            "accent",
            colors
                .accent
                .as_ref()
                .or(page.settings.accent.as_ref())
                .map_or(DEFAULT_ACCENT, String::as_str),
        )?;
        let theme = format!("color:#{text};--accent:#{accent}");
        let mut extra_fields = request.load_extra_fields(&app, &board).await?.into_iter();
        let rows = board.rows.iter().take(limit).map(|row| {
            let texts = extra_fields
                .next()
                .into_iter()
                .flatten()
                .map(|value| json_to_text(&value).into_owned());
            (
                row.clone(),
                request
                    .fields
                    .iter()
                    .copied()
                    .zip(texts)
                    .filter(|field| !field.1.is_empty())
                    .collect(),
            )
        });
        let rows = rows.collect();
        Ok(move || view! { <EmbedPage rows theme /> })
    });
    let headers = [
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (header::CACHE_CONTROL, "private, max-age=5"),
    ];
    Ok((headers, template.await?.fill(&[])).into_response())
}

fn parse_hex_color<'a>(name: &str, value: &'a str) -> Result<&'a str> {
    match value.trim_start_matches('#') {
        hex if [3, 6].contains(&hex.len()) && hex.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            Ok(hex)
        }
        _ => Err(Error::Invalid(msg!("error-colour", name = name, value = quote_text(value)))),
    }
}

/// Each row is paired with the names and texts of the fields that `fields` requests.
#[component]
fn EmbedPage(rows: Vec<(Row, Vec<(Name, String)>)>, theme: String) -> impl IntoView {
    let rows = rows.into_iter().map(|(row, extra_fields)| {
        let (images, texts): (Vec<_>, Vec<_>) =
            extra_fields.into_iter().partition(|field| field.0.as_str() == "image");
        let images =
            images.into_iter().map(|(_, url)| view! { <img src=url alt="" loading="lazy" /> });
        let texts = row.hint.into_iter().chain(texts.into_iter().map(|(_, text)| text));
        view! {
            <li>
                <b>{row.rank}</b>
                {images.collect_view()}
                <a href=row.url target="_top">
                    {row.title}
                    {texts.map(|text| view! { <span>{text}</span> }).collect_view()}
                </a>
                <small>{use_page().access.can_see_views().then(|| format_number(row.views))}</small>
            </li>
        }
    });
    view! {
        <!DOCTYPE html>
        <html lang=use_page().language.code()>
            <head>
                <meta charset="utf-8" />
                <meta name="robots" content="noindex" />
                <title>{t!("embed-title")}</title>
                <link rel="icon" href="/favicon.svg" />
                <style>{STYLE}</style>
            </head>
            <body style=theme>
                <main>
                    <ol>{rows.collect_view()}</ol>
                </main>
            </body>
        </html>
    }
}
