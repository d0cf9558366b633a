//! Uploaded images.

use std::io::Cursor;

use hotboard::base::jobs::{Job, Progress};
use hotboard::catalog::images;
use image::codecs::jpeg::JpegEncoder;
use image::{
    DynamicImage, GenericImageView, ImageEncoder, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage,
};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::support::editor::{Editor, Page};
use crate::support::{Client, TestSite, wait_until, with_timeout};

/// Random pixels do not compress, so each takes three bytes.
pub fn create_noise_image(width: u32, height: u32) -> DynamicImage {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    RgbImage::from_fn(width, height, |_, _| Rgb(random.random())).into()
}

pub fn encode_image(image_data: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image_data.write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// Publishes a new article with the image `file`.
pub async fn upload_image(editor: &Editor<'_>, id: &str, file: &[u8]) -> Page {
    let form = editor.get_page("/editor/edit?kind=article").await.get_form("Publish");
    editor.submit_form(&form.with("id", id).with("title", "t").with_file(file)).await
}

/// The media type and the bytes of an article's image. `width` is empty, or like `400/`.
async fn fetch_image(site: &Client, id: &str, width: &str) -> (String, Vec<u8>) {
    let path = site.get_item(&format!("article/{id}")).await["image"].as_str().unwrap().to_owned();
    let response = site.get(&path.replace("/images/", &format!("/images/{width}"))).await;
    let media_type = response.headers()["content-type"].to_str().unwrap().into();
    (media_type, response.error_for_status().unwrap().bytes().await.unwrap().into())
}

fn get_dimensions(file: &[u8]) -> (u32, u32) {
    image::load_from_memory(file).unwrap().dimensions()
}

#[tokio::test]
async fn an_image_is_served_in_every_srcset_size() {
    let site = TestSite::start().await;
    let (editor, file) = (
        Editor::new(&site, "first").await,
        encode_image(&create_noise_image(900, 150), ImageFormat::Png),
    );
    assert_eq!(upload_image(&editor, "a", &file).await.status, 303);
    assert!(fetch_image(&site, "a", "").await == ("image/png".into(), file));
    for (width, expected) in [("400/", (400, 67)), ("800/", (800, 133)), ("1600/", (900, 150))] {
        let (media_type, copy) = fetch_image(&site, "a", width).await;
        assert_eq!((&*media_type, get_dimensions(&copy)), ("image/jpeg", expected));
    }
    for path in ["/articles", "/articles/a"] {
        let srcset = editor.get_page(path).await.select_attributes("main img", "srcset").remove(0);
        assert!(srcset.starts_with("/images/400/") && srcset.ends_with(".png 1600w"), "{srcset}");
    }
}

#[tokio::test]
async fn an_unknown_image_is_a_404() {
    let site = TestSite::start().await;
    for path in ["/images/absent.png", "/images/400/absent.png", "/images/7/a.png", "/images/%00"] {
        assert_eq!(site.get(path).await.status(), 404, "{path}");
    }
}

#[tokio::test]
async fn a_scaled_image_follows_its_exif_orientation() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let mut rotated = Vec::new();
    let mut jpeg = JpegEncoder::new_with_quality(&mut rotated, 100);
    // One Exif entry: rotate 90 degrees clockwise.
    jpeg.set_exif_metadata(
        b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".into(),
    )
    .unwrap();
    create_noise_image(100, 800).write_with_encoder(jpeg).unwrap();
    upload_image(&editor, "turned", &rotated).await;
    assert_eq!(get_dimensions(&fetch_image(&site, "turned", "400/").await.1), (400, 50));
}

#[tokio::test]
async fn a_scaled_image_keeps_its_transparency() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let colours = create_noise_image(800, 40);
    let transparent =
        RgbaImage::from_fn(800, 40, |x, y| Rgba([colours.get_pixel(x, y)[0], 0, 0, 90]));
    upload_image(&editor, "clear", &encode_image(&transparent.into(), ImageFormat::Png)).await;
    let copy = image::load_from_memory(&fetch_image(&site, "clear", "400/").await.1).unwrap();
    assert_eq!((copy.width(), copy.get_pixel(5, 5)[3]), (400, 90));
}

#[tokio::test]
async fn a_gif_is_not_scaled() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let gif = encode_image(&create_noise_image(500, 4), ImageFormat::Gif);
    upload_image(&editor, "gif", &gif).await;
    assert!(fetch_image(&site, "gif", "400/").await == ("image/gif".into(), gif));
}

#[tokio::test]
async fn a_damaged_or_oversized_image_is_refused() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let formats = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP];
    let files = formats.map(|format| encode_image(&create_noise_image(40, 40), format));
    let mut oversized = files[2].clone();
    oversized[6..10].fill(0x7f);
    let truncated = files.iter().map(|file| &file[..20]).chain([&files[0][..2000]]);
    let cases = truncated.map(|file| (file, "damaged")).chain([
        (&b"\0\0\0\x1cftypavif\0\0\0\0avifmif1miaf"[..], "damaged"),
        (&oversized, "40 million pixels"),
        (b"<svg></svg>", "not a PNG"),
    ]);
    for (file, cause) in cases {
        let page = upload_image(&editor, "a", file).await;
        assert!(page.status == 422 && page.html.contains(cause), "{:?}", &file[..10]);
    }
}

#[tokio::test]
async fn the_scaling_job_skips_a_broken_image() {
    let site = TestSite::start().await;
    let file = encode_image(&create_noise_image(500, 50), ImageFormat::Png);
    for (id, content) in [("broken", &file[..20]), ("whole", &file)] {
        let insert = sqlx::query("INSERT INTO images VALUES ($1, 'image/png', $2)");
        insert.bind(id).bind(content).execute(&site.app.site.postgres.admin).await.unwrap();
        let fields = serde_json::json!({ "title": "t", "image": format!("/images/{id}") });
        site.put_item(&format!("article/{id}"), fields).await;
    }
    let mut job = images::ImageScalingJob(site.app.site.clone());
    with_timeout("the scaling of every image", async {
        while job.run().await.unwrap() == Progress::HasMore {}
    })
    .await;
    wait_until("the scaled image is served", async || {
        site.advance_clock(60).await;
        get_dimensions(&fetch_image(&site, "whole", "400/").await.1) == (400, 40)
    })
    .await;
    assert_eq!(fetch_image(&site, "broken", "400/").await.1, file[..20]);
}
