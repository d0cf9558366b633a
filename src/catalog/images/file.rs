//! Reading stored images.

use crate::base::error::{Error, Result};
use crate::storage::site::Site;

/// An original image or one of its scaled copies.
#[derive(Clone)]
pub struct ImageFile {
    pub name: String,
    /// In pixels, or 0 for the original.
    pub width: i32,
    pub media_type: String,
    pub length: i32,
}

impl ImageFile {
    /// Finds the copy of this `width`, or else the original.
    pub async fn find(site: &Site, name: &str, width: u16) -> Result<Self> {
        let file = sqlx::query_as!(
            Self,
            r#"SELECT name AS "name!", width AS "width!", media_type AS "media_type!",
                      length(content) AS "length!"
               FROM image_files WHERE name = $1 AND width IN (0, $2) ORDER BY width DESC LIMIT 1"#,
            name.replace('\0', ""),
            i32::from(width),
        );
        let file = file.fetch_optional(&site.postgres.images).await?;
        file.ok_or(Error::NotFound("no such image".into()))
    }

    /// Reads up to `length` bytes from the zero-based offset `start`.
    pub async fn read_range(&self, site: &Site, start: i32, length: i32) -> Result<Vec<u8>> {
        let slice = sqlx::query_scalar!(
            r#"SELECT substring(content FROM $3::int + 1 FOR $4::int) AS "slice!"
               FROM image_files WHERE name = $1 AND width = $2"#,
            self.name,
            self.width,
            start,
            length,
        );
        Ok(slice.fetch_one(&site.postgres.images).await?)
    }
}
