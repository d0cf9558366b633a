//! SVG covers for items without an image, generated deterministically from a seed.

use axum::extract::{Path, State};
use axum::http::header;
use axum::response::IntoResponse;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::images;
use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::catalog::item::Item;
use crate::web::http::App;
use crate::web::http::read_access::ReadAccess;

/// Each has a background, a dark, an accent and a light colour.
const PALETTES: [[&str; 4]; 8] = [
    ["#f0d9b5", "#23395b", "#d9532c", "#fbf3e4"],
    ["#bcd3c7", "#1f4037", "#e8a33d", "#f5f1e3"],
    ["#f3c1ad", "#5b2333", "#c8371b", "#fdf0e6"],
    ["#c5d3e8", "#1d2d50", "#ef7b57", "#f4f6fb"],
    ["#e9c46a", "#264653", "#e76f51", "#fdf6e3"],
    ["#d9cde3", "#3d2c5e", "#e9a23b", "#f8f3f9"],
    ["#2b4560", "#16263a", "#f2b84b", "#e8dfcf"],
    ["#dfe3c3", "#3f4a2a", "#c9623b", "#faf8ec"],
];

/// The image that represents an item.
pub struct Cover {
    pub image_url: Option<String>,
    /// For an item that has no image, or whose image cannot be loaded.
    pub fallback_url: String,
}

impl Cover {
    pub fn for_item(kind: Kind, item: &Item) -> Self {
        Self { image_url: item.image.clone(), fallback_url: format!("/covers/{kind}/{}", item.no) }
    }
}

pub async fn serve_cover(
    State(app): State<App>,
    access: ReadAccess,
    Path((kind, seed)): Path<(Kind, u32)>,
) -> Result<impl IntoResponse> {
    let cache_control = images::authorize_image(&app, &access)?;
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed.into());
    let palette = PALETTES[seed as usize * 3 % PALETTES.len()];
    let shapes = match kind {
        Kind::APARTMENT => draw_skyline(rng, palette),
        Kind::POPUP => draw_shopfront(rng, palette),
        _ => draw_tiles(rng, palette),
    };
    let svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 600 400" preserveAspectRatio="xMidYMid slice">{}{shapes}</svg>"#,
        draw_rect(0, 0, 600, 400, palette[0]),
    );
    Ok(([(header::CONTENT_TYPE, "image/svg+xml"), (header::CACHE_CONTROL, cache_control)], svg))
}

fn draw_rect(x: i32, y: i32, width: i32, height: i32, fill: &str) -> String {
    format!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{fill}"/>"#)
}

fn draw_circle(x: i32, y: i32, radius: i32, fill: &str) -> String {
    format!(r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="{fill}"/>"#)
}

fn draw_tiles(rng: &mut Xoshiro256PlusPlus, palette: [&str; 4]) -> String {
    const MOTIFS: [&str; 5] = [
        "M0 0h200A200 200 0 0 1 0 200z",
        "M0 200a100 100 0 0 1 200 0zM0 100a100 100 0 0 1 200 0z",
        "M30 100a70 70 0 1 0 140 0a70 70 0 1 0-140 0",
        "M0 0h200L0 200z",
        "M0 0h200v40H0zM0 80h200v40H0zM0 160h200v40H0z",
    ];
    let tile = |index: i32| {
        let background = rng.random_range(0..4);
        let (motif, foreground) = (
            MOTIFS[rng.random_range(0..MOTIFS.len())],
            palette[(background + rng.random_range(1..4)) % 4],
        );
        let (x, y, angle) = (index % 3 * 200, index / 3 * 200, rng.random_range(0..4) * 90);
        let background = draw_rect(0, 0, 200, 200, palette[background]);
        format!(
            r#"<g transform="translate({x} {y}) rotate({angle} 100 100)">{background}<path d="{motif}" fill="{foreground}"/></g>"#
        )
    };
    (0..6).map(tile).collect()
}

fn draw_skyline(
    rng: &mut Xoshiro256PlusPlus,
    [background, dark, accent, light]: [&str; 4],
) -> String {
    let mut shapes = draw_circle(rng.random_range(90..510), rng.random_range(90..150), 58, accent);
    let mut left = rng.random_range(-40..10);
    for (wall, glass) in
        [(dark, light), (light, dark), (dark, accent), (accent, light), (light, background)]
            .into_iter()
            .cycle()
            .skip(rng.random_range(0..5))
            .take(7)
    {
        let (bays, floors) = (rng.random_range(3..6), rng.random_range(4..10));
        let (width, top) = (bays * 26 + 14, 400 - floors * 32 - 14);
        shapes += &draw_rect(left, top, width, 400, wall);
        for window in (0..bays * floors).filter(|_| rng.random_bool(0.8)) {
            shapes += &draw_rect(
                left + 14 + window % bays * 26,
                top + 16 + window / bays * 32,
                12,
                17,
                glass,
            );
        }
        left += width + rng.random_range(0..14);
    }
    shapes
}

fn draw_shopfront(rng: &mut Xoshiro256PlusPlus, [_, dark, accent, light]: [&str; 4]) -> String {
    let (door, window) = if rng.random_bool(0.5) { (70, 210) } else { (420, 70) };
    let mut shapes = draw_rect(window, 120, 320, 210, dark) + &draw_rect(door, 120, 110, 280, dark);
    shapes +=
        &(draw_circle(door + 55, 235, 30, light) + &draw_rect(window - 10, 326, 340, 14, light));
    for index in 0..4 {
        let (x, size, fill) = (
            window + 46 + index * 76,
            rng.random_range(18..32),
            [accent, light][rng.random_range(0..2)],
        );
        shapes += &match rng.random_bool(0.5) {
            true => draw_circle(x, 326 - size, size, fill),
            false => draw_rect(x - 20, 326 - size * 3, 40, size * 3, fill),
        };
    }
    let width = [50, 60, 100][rng.random_range(0..3)];
    for (left, fill) in (0..600).step_by(width as usize).zip([accent, light].into_iter().cycle()) {
        shapes += &(draw_rect(left, 0, width, 120, fill)
            + &draw_circle(left + width / 2, 120, width / 2, fill));
    }
    shapes
}
