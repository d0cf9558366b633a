//! Storing images and their scaled copies.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use sha2::{Digest, Sha256};
use sqlx::{Postgres, Transaction};

use super::scale;
use super::scale::ScaledImage;
use crate::base::error::{Error, Result};
use crate::base::jobs::{Job, Progress};
use crate::base::language::msg;
use crate::base::timeout::with_timeout;
use crate::base::workers;
use crate::storage::site::Site;

/// The URL path prefix of every uploaded image.
pub const PATH_PREFIX: &str = "/images/";
const MAX_BYTES: u64 = 8 << 20;
const SCALE_TIMEOUT: Duration = Duration::from_secs(120);

/// Validates and stores an image with its scaled copies, and returns its URL path.
pub async fn store_image(site: &Site, file: PathBuf) -> Result<String> {
    if tokio::fs::metadata(&file).await?.len() > MAX_BYTES {
        return Err(Error::TooLarge(msg!(
            "invalid-picture-size",
            megabytes = MAX_BYTES as i64 >> 20
        )));
    }
    let read = workers::FILES.run(move |_| {
        let content = std::fs::read(file)?;
        let (media_type, copies) = scale::validate_and_scale(&content)?;
        let extension = media_type.trim_start_matches("image/");
        let name = format!("{}.{extension}", hex::encode(&Sha256::digest(&content)[..16]));
        Ok::<_, Error>((name, media_type, content, copies))
    });
    let (name, media_type, content, copies) = read.await??;

    let mut transaction = site.postgres.admin.begin().await?;
    sqlx::query!(
        "INSERT INTO images VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        name,
        media_type,
        content,
    )
    .execute(&mut *transaction)
    .await?;
    commit_copies(transaction, &name, &copies).await?;
    Ok(format!("{PATH_PREFIX}{name}"))
}

async fn commit_copies(
    mut transaction: Transaction<'_, Postgres>,
    name: &str,
    copies: &[ScaledImage],
) -> Result<()> {
    for copy in copies {
        sqlx::query!(
            "INSERT INTO scaled_images VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            name,
            i32::from(copy.width),
            copy.media_type,
            copy.content,
        )
        .execute(&mut *transaction)
        .await?;
    }
    sqlx::query!("UPDATE images SET is_scaled = true WHERE name = $1", name)
        .execute(&mut *transaction)
        .await?;
    Ok(transaction.commit().await?)
}

/// Creates the scaled copies of images that have none, as after an upgrade or a restore of an older
/// backup.
pub struct ImageScalingJob(pub Arc<Site>);

impl Job for ImageScalingJob {
    async fn run(&mut self) -> Result<Progress> {
        let scaled = with_timeout("scaling an image", SCALE_TIMEOUT, scale_next_image(&self.0));
        Ok(Progress::from_has_more(scaled.await?))
    }
}

/// Scales one unscaled image. Returns false if there was none.
async fn scale_next_image(site: &Site) -> Result<bool> {
    let postgres = &site.postgres.background;
    let next = sqlx::query!("SELECT name, content FROM images WHERE NOT is_scaled LIMIT 1");
    let Some(next) = next.fetch_optional(postgres).await? else { return Ok(false) };
    // An image that cannot be decoded gets no copies, and is served unscaled.
    let permit = workers::FILES.acquire_permit().await?;
    let scaled = permit.run(move |_| scale::validate_and_scale(&next.content)).await.flatten();
    let copies = scaled.map(|(_, copies)| copies).unwrap_or_default();
    commit_copies(postgres.begin().await?, &next.name, &copies).await.map(|()| true)
}
