//! Validates an image by decoding it, and creates the scaled copies that pages show.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{PngDecoder, PngEncoder};
use image::codecs::webp::WebPDecoder;
use image::metadata::Orientation;
use image::{
    DynamicImage, ImageDecoder, ImageEncoder, ImageFormat, ImageReader, ImageResult, Limits,
};

use crate::base::error::{Error, Result};
use crate::base::language::msg;

/// Widths of the copies in pixels: for a card, a card on a high-density screen, and a page header.
pub const WIDTHS: [u16; 3] = [400, 800, 1600];
const MAX_MEGAPIXELS: i64 = 40;
const JPEG_QUALITY: u8 = 82;
const CORRUPT_IMAGE: Error = Error::Invalid(msg!("invalid-picture-damaged"));

pub struct ScaledImage {
    pub width: u16,
    pub media_type: &'static str,
    pub content: Vec<u8>,
}

/// Returns the image's media type, and the scaled copies that are smaller in bytes than `content`.
/// SVG is rejected, since it can contain scripts.
pub fn validate_and_scale(content: &[u8]) -> Result<(&'static str, Vec<ScaledImage>)> {
    let format = match image::guess_format(content) {
        Ok(
            format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Gif | ImageFormat::WebP),
        ) => format,
        // Decoding AVIF needs a C library, so only the container is validated.
        Ok(ImageFormat::Avif) => {
            let read = avif_parse::read_avif(&mut &*content);
            read.and_then(|avif| avif.primary_item_metadata()).map_err(|_| CORRUPT_IMAGE)?;
            return Ok((ImageFormat::Avif.to_mime_type(), Vec::new()));
        }
        _ => return Err(Error::Invalid(msg!("invalid-picture-type"))),
    };
    let (mut reader, mut limits) =
        (ImageReader::with_format(Cursor::new(content), format), Limits::default());
    // A GIF frame can be larger than the dimensions in the file's header.
    limits.max_alloc = Some(MAX_MEGAPIXELS as u64 * 4_000_000);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(|_| CORRUPT_IMAGE)?;
    // The limit assumes four bytes per pixel, so wider pixels count proportionally more.
    let (width, height) = decoder.dimensions();
    let pixels = (u64::from(width) * u64::from(height)).max(decoder.total_bytes() / 4);
    if pixels > MAX_MEGAPIXELS as u64 * 1_000_000 {
        return Err(Error::TooLarge(msg!("invalid-picture-pixels", megapixels = MAX_MEGAPIXELS)));
    }
    let decoded = DecodedImage::from_decoder(decoder).map_err(|_| CORRUPT_IMAGE)?;
    if may_be_animated(content, format) {
        return Ok((format.to_mime_type(), Vec::new()));
    }
    // Encoding fails only if the format does not support the dimensions. The original is then
    // served.
    let copies = WIDTHS.into_iter().filter_map(|width| decoded.scale_to_width(width).ok());
    Ok((format.to_mime_type(), copies.filter(|copy| copy.content.len() < content.len()).collect()))
}

/// Animated images are not scaled, since a copy would have only the first frame.
fn may_be_animated(content: &[u8], format: ImageFormat) -> bool {
    let content = Cursor::new(content);
    match format {
        ImageFormat::Png => PngDecoder::new(content).and_then(|png| png.is_apng()).unwrap_or(false),
        ImageFormat::WebP => WebPDecoder::new(content).is_ok_and(|webp| webp.has_animation()),
        other => other == ImageFormat::Gif,
    }
}

struct DecodedImage {
    pixels: DynamicImage,
    /// The EXIF orientation, which is applied to the copies.
    orientation: Orientation,
    colour_profile: Option<Vec<u8>>,
}

impl DecodedImage {
    fn from_decoder(mut decoder: impl ImageDecoder) -> ImageResult<Self> {
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        // Copies are RGB, so CMYK and greyscale profiles do not apply to them.
        let is_for_rgb = |profile: &Vec<u8>| profile.get(16..20) == Some(b"RGB ");
        let colour_profile = decoder.icc_profile().ok().flatten().filter(is_for_rgb);
        Ok(Self { pixels: DynamicImage::from_decoder(decoder)?, orientation, colour_profile })
    }

    fn scale_to_width(&self, width: u16) -> ImageResult<ScaledImage> {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        let (mut max_width, mut max_height) = (self.pixels.width(), self.pixels.height());
        let display_width = match self.orientation {
            Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH => &mut max_height,
            _ => &mut max_width,
        };
        *display_width = u32::from(width).min(*display_width);
        let mut thumbnail = self.pixels.thumbnail(max_width, max_height);
        thumbnail.apply_orientation(self.orientation);

        let thumbnail = thumbnail.into_rgba8();
        let mut content = Vec::new();
        let media_type = if thumbnail.pixels().all(|pixel| pixel[3] == u8::MAX) {
            let jpeg = JpegEncoder::new_with_quality(&mut content, JPEG_QUALITY);
            self.encode(&DynamicImage::from(thumbnail).into_rgb8().into(), jpeg)?;
            ImageFormat::Jpeg.to_mime_type()
        } else {
            self.encode(&thumbnail.into(), PngEncoder::new(&mut content))?;
            ImageFormat::Png.to_mime_type()
        };
        Ok(ScaledImage { width, media_type, content })
    }

    fn encode(&self, pixels: &DynamicImage, mut encoder: impl ImageEncoder) -> ImageResult<()> {
        if let Some(profile) = self.colour_profile.clone() {
            encoder.set_icc_profile(profile).map_err(image::ImageError::Unsupported)?;
        }
        pixels.write_with_encoder(encoder)
    }
}
