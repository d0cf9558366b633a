//! Saves a feed's articles. The `feed_entries` table keeps each entry as it was last seen.

use std::collections::HashSet;
use std::time::Duration;

use sha2::{Digest, Sha256};
use url::Url;

use super::article::{Article, DeletedPages};
use crate::base::error::Result;
use crate::base::timeout::with_timeout;
use crate::catalog::Catalog;
use crate::storage::site::Site;

const BATCH_SIZE: usize = 100;
const BATCH_TIMEOUT: Duration = Duration::from_secs(20);

/// Inserts new articles, applies changed links, and applies changed titles unless an editor has
/// replaced them. All other edits, including deletion, are left to the editors.
pub async fn save_articles(
    site: &Site,
    catalog: &Catalog,
    feed_url: &Url,
    articles: &[Article],
) -> Result<()> {
    let deleted_pages = DeletedPages::new(catalog);
    // A digest, since the URL can contain a secret.
    let feed_digest = &Sha256::digest(feed_url.as_str())[..8];
    let listed_ids = articles.iter().map(|article| &*article.id).collect();
    for articles in articles.chunks(BATCH_SIZE) {
        with_timeout(
            "saving a feed's entries to Postgres",
            BATCH_TIMEOUT,
            save_batch(site, catalog, feed_digest, (articles, &listed_ids), &deleted_pages),
        )
        .await?;
    }
    Ok(())
}

/// `listed_ids` has the id of every article in the feed, not only those of this batch.
async fn save_batch(
    site: &Site,
    catalog: &Catalog,
    feed_digest: &[u8],
    (articles, listed_ids): (&[Article], &HashSet<&str>),
    deleted_pages: &DeletedPages<'_>,
) -> Result<()> {
    let postgres = &site.postgres.background;
    let ids: Vec<_> = articles.iter().map(|article| article.id.clone()).collect();
    let guids: Vec<_> = articles.iter().filter_map(|article| article.guid.clone()).collect();
    let query = sqlx::query!(
        "SELECT id, title, guid FROM feed_entries WHERE feed = $1 AND (id = ANY($2) OR guid = ANY($3))",
        feed_digest,
        &ids,
        &guids,
    );
    let stored_rows = query.fetch_all(postgres).await?;
    for article in articles {
        let row_with_id = stored_rows.iter().find(|row| row.id == article.id);
        let is_unlisted = |id: &String| !listed_ids.contains(&**id);
        let moved_row = stored_rows
            .iter()
            .find(|row| row.guid.is_some() && row.guid == article.guid && is_unlisted(&row.id));
        if let Some(moved_row) = moved_row {
            article.apply_url_change(site, catalog, &moved_row.id).await?;
        }
        match moved_row.or(row_with_id) {
            Some(row)
                if (&row.id, &row.title, &row.guid)
                    == (&article.id, &article.title, &article.guid) =>
            {
                continue;
            }
            Some(row) => article.update_title(site, catalog, deleted_pages, &row.title).await?,
            None => article.insert_if_new(site, catalog, deleted_pages).await?,
        }
        sqlx::query!(
            "WITH former AS (DELETE FROM feed_entries WHERE feed = $1 AND id = $5)
             INSERT INTO feed_entries VALUES ($1, $2, $3, $4)
             ON CONFLICT (feed, id) DO UPDATE SET title = excluded.title, guid = excluded.guid",
            feed_digest,
            article.id,
            article.title,
            article.guid,
            moved_row.map(|row| &row.id),
        )
        .execute(postgres)
        .await?;
    }
    Ok(())
}
