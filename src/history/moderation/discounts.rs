//! Discounts an item's views in selected hours, and undoes such discounts.

use sqlx::PgExecutor;

use crate::base::calendar::{Calendar, Span};
use crate::base::clock::Time;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::language::msg;
use crate::catalog::editing::{Edit, edit, hiding};
use crate::catalog::item;
use crate::history::{archiver, retention};
use crate::storage::site::Site;
use crate::storage::site::audit_log::AuditAction;

const MAX_HOURS: usize = 1000;

pub struct Discount {
    pub no: i64,
    pub reason: String,
    /// Each is a range of consecutive hours within one day.
    pub spans: Vec<Span>,
    pub views: i64,
}

/// Discounts the views that `hours` have so far, and returns their number. Later views count,
/// even in the same hour.
pub async fn create_discount(
    site: &Site,
    actor: &str,
    kind: Kind,
    id: &str,
    hours: &[Time],
    reason: &str,
) -> Result<i64> {
    let reason = hiding::validate_reason(reason)?;
    let mut hours: Vec<Span> =
        hours.iter().map(|&at| site.calendar.hour_at(at.clamp(0, site.clock.now()))).collect();
    hours.sort_unstable_by_key(|hour| hour.start);
    hours.dedup();
    if hours.is_empty() || hours.len() > MAX_HOURS {
        return Err(Error::Invalid(msg!("error-choose-hours", max = MAX_HOURS)));
    }
    let item = item::require_by_id(&site.postgres.admin, kind, id).await?;
    archiver::archive_shard(site, site.shard_index(item.no)).await?;

    let mut edit = Edit::begin(site, actor).await?;
    let (starts, ends): (Vec<_>, Vec<_>) = hours.iter().map(|hour| (hour.start, hour.end)).unzip();
    let (now, minute_cutoff) = (site.clock.now(), retention::get_minute_cutoff(site));
    let query = sqlx::query_file_scalar!(
        "src/history/moderation/create_discount.sql",
        item.no as ItemNo,
        reason,
        now,
        &starts,
        &ends,
        minute_cutoff
    );
    let Some(discounted_views) = query.fetch_one(&mut *edit.transaction).await? else {
        return Err(Error::Invalid(msg!("error-nothing-to-discount")));
    };
    edit.enqueue_rerank(item.no).await?;
    let detail = format!(
        "−{discounted_views}: {reason} ({})",
        format_spans(&site.calendar, &group_consecutive_hours(&site.calendar, &starts))
    );
    edit.commit(AuditAction::Discounted, &edit::format_audit_subject(kind, &item), &detail).await?;
    Ok(discounted_views)
}

pub async fn undo_discount(
    site: &Site,
    actor: &str,
    kind: Kind,
    id: &str,
    discount_no: i64,
) -> Result<()> {
    let mut edit = Edit::begin(site, actor).await?;
    let item = item::require_by_id(&mut *edit.transaction, kind, id).await?;
    // Undoing is idempotent, since another editor may have undone the discount already.
    let discounts = load_discounts(&mut *edit.transaction, &site.calendar, item.no).await?;
    let Some(undone) = discounts.into_iter().find(|discount| discount.no == discount_no) else {
        return Ok(());
    };
    sqlx::query!("DELETE FROM discounts WHERE no = $1", discount_no)
        .execute(&mut *edit.transaction)
        .await?;
    edit.enqueue_rerank(item.no).await?;
    let detail = format!(
        "+{}: {} ({})",
        undone.views,
        undone.reason,
        format_spans(&site.calendar, &undone.spans)
    );
    edit.commit(AuditAction::Restored, &edit::format_audit_subject(kind, &item), &detail).await
}

/// Newest first.
pub async fn list_discounts(site: &Site, item: ItemNo) -> Result<Vec<Discount>> {
    load_discounts(&site.postgres.admin, &site.calendar, item).await
}

async fn load_discounts(
    postgres: impl PgExecutor<'_>,
    calendar: &Calendar,
    item: ItemNo,
) -> Result<Vec<Discount>> {
    let rows = sqlx::query!(
        r#"SELECT no, reason, array_agg(at ORDER BY at) AS "times!", sum(views)::bigint AS "views!"
           FROM discounts JOIN discounted_views ON discount = no
           WHERE discounts.item = $1 GROUP BY no ORDER BY no DESC"#,
        item as ItemNo,
    );
    let discounts = rows.fetch_all(postgres).await?.into_iter().map(|row| Discount {
        no: row.no,
        reason: row.reason,
        spans: group_consecutive_hours(calendar, &row.times),
        views: row.views,
    });
    Ok(discounts.collect())
}

/// `times` must be in ascending order.
fn group_consecutive_hours(calendar: &Calendar, times: &[Time]) -> Vec<Span> {
    let are_consecutive = |&earlier: &Time, &later: &Time| {
        calendar.hour_at(later).start <= calendar.hour_at(earlier).end
            && calendar.day_at(earlier).contains(later)
    };
    let to_span = |group: &[Time]| {
        Span::new(calendar.hour_at(group[0]).start, calendar.hour_at(group[group.len() - 1]).end)
    };
    times.chunk_by(are_consecutive).map(to_span).collect()
}

/// Formats `spans` for the audit log, which is not translated.
fn format_spans(calendar: &Calendar, spans: &[Span]) -> String {
    let format_span = |span: &Span| {
        let [start, end] = [span.start, span.end].map(|time| calendar.to_local(time));
        format!("{}–{}", start.strftime("%F %R"), end.strftime("%R"))
    };
    spans.iter().map(format_span).collect::<Vec<_>>().join(", ")
}
