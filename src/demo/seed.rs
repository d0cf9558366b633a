//! Writes the sample catalogue and its history to Postgres.

use rand::SeedableRng;
use rand::rngs::SmallRng;

use super::{popularity, sample_items};
use crate::base::error::{Error, Result};
use crate::catalog::editing::Edit;
use crate::catalog::schema::Values;
use crate::history::queries::buckets::list_hourly_views;
use crate::storage::site::Site;
use crate::storage::site::audit_log::AuditAction;

/// Fills an empty site with sample data. Does nothing if the site already holds it.
pub async fn seed_site(site: &Site) -> Result<()> {
    let mut edit = Edit::begin(site, "demo").await?;
    if sqlx::query_scalar!("SELECT sample FROM site").fetch_one(&mut *edit.transaction).await? {
        return Ok(());
    } else if site.is_in_use().await? {
        return Err(Error::Conflict(
            "this database holds real data, which the demo would mix with simulated views: \
             use `hotboard serve`, or give the demo an empty --data-dir"
                .into(),
        ));
    }

    let mut rng = SmallRng::seed_from_u64(7);
    let samples = sample_items::generate_items(&site.calendar, site.clock.now(), &mut rng);
    for sample in &samples {
        let schema = edit.load_schema(sample.kind).await?;
        let texts =
            sample.texts.iter().map(|(name, text)| Ok((schema.require_field(name)?, &**text)));
        let values = Values::parse(texts.collect::<Result<Vec<_>>>()?, &site.calendar);
        let values = values
            .map_err(|errors| Error::Setup(format!("the sample data is invalid: {errors:?}")))?;
        edit.upsert_item(sample.kind, &values).await?;
    }
    let history =
        popularity::generate_history(&samples, &site.calendar, site.clock.now(), &mut rng);
    history.write(&mut edit.transaction, &site.calendar).await?;
    let hourly_views = list_hourly_views(&mut *edit.transaction).await?.into_iter();
    let (items, hours, days, views): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = hourly_views
        .map(|(item, hour, views)| (item.0, hour, site.calendar.day_at(hour).start, views))
        .collect();
    sqlx::query_file!("src/demo/readings.sql", &items, &hours, &days, &views)
        .execute(&mut *edit.transaction)
        .await?;
    sqlx::query!(
        "WITH rankings AS (UPDATE shards SET generation = $1) UPDATE site SET sample = true",
        rand::random::<i64>()
    )
    .execute(&mut *edit.transaction)
    .await?;
    edit.commit(AuditAction::Imported, "sample data", "").await
}
