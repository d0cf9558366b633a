//! The transaction in which the catalogue is changed. Edits are serialised by a row lock on `site`,
//! so revisions increase in commit order and a reader that polls by revision misses none.

use std::sync::Arc;

use sqlx::{AssertSqlSafe, Postgres, Transaction};

use super::field_texts::FieldTexts;
use super::{upsert, versions};
use crate::base::calendar::Calendar;
use crate::base::clock::Time;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::language::{msg, quote_text};
use crate::catalog::item::Item;
use crate::catalog::schema::{Field, Schema, Values};
use crate::storage::site::audit_log::AuditAction;
use crate::storage::site::{Site, audit_log};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UpsertCounts {
    pub added: i64,
    pub changed: i64,
}

pub struct Edit<'a> {
    pub transaction: Transaction<'static, Postgres>,
    /// Whether an editor makes this edit. Visibility fields that an editor sets keep their value
    /// until a later write sets them explicitly.
    pub is_by_editor: bool,
    actor: &'a str,
    pub revision: i64,
    now: Time,
}

impl<'a> Edit<'a> {
    pub async fn begin(site: &Site, actor: &'a str) -> Result<Self> {
        Self::begin_in(site.postgres.edits.begin().await?, site, actor).await
    }

    /// Takes the edit lock in an open `transaction`, so that slow preparation can precede it.
    pub async fn begin_in(
        mut transaction: Transaction<'static, Postgres>,
        site: &Site,
        actor: &'a str,
    ) -> Result<Self> {
        let revision = sqlx::query_scalar!(
            "UPDATE site SET latest_revision =
                 greatest(latest_revision + 1, extract(epoch FROM clock_timestamp()) * 1e6)
             RETURNING latest_revision"
        );
        let revision = revision.fetch_one(&mut *transaction).await?;
        Ok(Self { transaction, is_by_editor: false, actor, revision, now: site.clock.now() })
    }

    /// Takes no lock, for a read-only `transaction` whose statements write to temporary tables.
    pub fn for_dry_run(
        transaction: Transaction<'static, Postgres>,
        site: &Site,
        actor: &'a str,
    ) -> Self {
        // No stored item has this revision, so it marks those that the dry run changes.
        Self { transaction, is_by_editor: false, actor, revision: i64::MAX, now: site.clock.now() }
    }

    /// Reads the schema of `kind`, which cannot change until this edit ends.
    pub async fn load_schema(&mut self, kind: Kind) -> Result<Arc<Schema>> {
        Schema::load(&mut *self.transaction, kind).await
    }

    /// Inserts and updates items from `source`, an SQL relation as [`upsert`] describes it. `rows`
    /// is bound as `$5`.
    pub async fn upsert_from(
        &mut self,
        kind: Kind,
        source: &str,
        mut fields: Vec<Field>,
        rows: Option<&str>,
    ) -> Result<UpsertCounts> {
        // The values were validated before the edit lock was taken, so a field may be gone.
        let schema = self.load_schema(kind).await?;
        if let Some(removed) =
            fields.iter().find(|&&field| schema.field(field.name()) != Some(field))
        {
            return Err(Error::Conflict(msg!(
                "error-no-field",
                kind = kind.name(),
                name = quote_text(removed.name())
            )));
        }
        fields.retain(|field| !field.is_own());
        let mut counts = [0; 2];
        let statements =
            [upsert::build_update_sql(source, &fields), upsert::build_insert_sql(source, &fields)];
        for (count, sql) in counts.iter_mut().zip(statements) {
            *count = self.execute_counting(kind, sql, rows).await?;
        }
        Ok(UpsertCounts { changed: counts[0], added: counts[1] })
    }

    /// Gives discovered items the IDs of the rows of `source` that have their URLs. Call it before
    /// upserting from a file or the API, so that one page does not become two items.
    pub async fn adopt_discovered_items(
        &mut self,
        kind: Kind,
        source: &str,
        rows: Option<&str>,
    ) -> Result<i64> {
        self.execute_counting(kind, upsert::build_adopt_sql(source), rows).await
    }

    pub(super) async fn adopt_discovered_rows(
        &mut self,
        kind: Kind,
        rows: &upsert::JsonRows,
    ) -> Result<i64> {
        self.adopt_discovered_items(kind, &upsert::JsonRows::source_sql(), Some(&rows.json)).await
    }

    /// Runs a statement from [`upsert`] and returns its count. The SQL is safe because it
    /// interpolates only the names of the common fields.
    async fn execute_counting(
        &mut self,
        kind: Kind,
        sql: String,
        rows: Option<&str>,
    ) -> Result<i64> {
        let statement = sqlx::query_scalar(AssertSqlSafe(sql)).persistent(rows.is_some());
        let statement = statement.bind(kind.name()).bind(self.revision).bind(self.now);
        Ok(statement.bind(self.is_by_editor).bind(rows).fetch_one(&mut *self.transaction).await?)
    }

    pub(super) async fn upsert_rows(
        &mut self,
        kind: Kind,
        rows: upsert::JsonRows,
    ) -> Result<UpsertCounts> {
        self.upsert_from(kind, &upsert::JsonRows::source_sql(), rows.fields, Some(&rows.json)).await
    }

    pub async fn upsert_item(&mut self, kind: Kind, values: &Values<'_>) -> Result<UpsertCounts> {
        let merged_into = sqlx::query_scalar!(
            r#"SELECT into_id AS "into_id!" FROM merged_ids WHERE kind = $1 AND id = $2"#,
            kind.name(),
            values.get(Field::Id),
        );
        if let Some(target_id) = merged_into.fetch_optional(&mut *self.transaction).await? {
            return Err(Error::Conflict(msg!("error-merged", into = quote_text(&target_id))));
        }
        self.upsert_rows(kind, upsert::JsonRows::from_values(std::slice::from_ref(values))).await
    }

    /// Soft-deletes `item`. Its versions are deleted only if an editor makes the edit.
    pub async fn mark_deleted(&mut self, item: &Item) -> Result<()> {
        if self.is_by_editor {
            versions::delete_versions(&mut self.transaction, item.no).await?;
        }
        sqlx::query!(
            "UPDATE items SET deleted = true, summary = NULL, body = NULL, revision = $2
             WHERE no = $1",
            item.no as ItemNo,
            self.revision,
        )
        .execute(&mut *self.transaction)
        .await?;
        self.enqueue_rerank(item.no).await
    }

    /// Hides the item with `reason`, or unhides it for `None`.
    pub(super) async fn set_hidden(&mut self, item: ItemNo, reason: Option<&str>) -> Result<()> {
        sqlx::query!(
        "UPDATE items SET hidden = $2::text IS NOT NULL, hidden_reason = $2, hidden_revision = $3,
                    revision = $3, set_by_editor = array_remove(set_by_editor, 'hidden')
                        || CASE WHEN $2 IS NOT NULL THEN ARRAY['hidden'] END
             WHERE no = $1",
        item as ItemNo,
        reason,
        self.revision,
    )
        .execute(&mut *self.transaction)
        .await?;
        self.enqueue_rerank(item).await
    }

    /// Adds the item to the outbox, so that the ranker recomputes its scores.
    pub async fn enqueue_rerank(&mut self, item: ItemNo) -> Result<()> {
        sqlx::query!(
            "INSERT INTO ranking_edits VALUES ($1, $2) ON CONFLICT DO NOTHING",
            self.revision,
            item as ItemNo,
        )
        .execute(&mut *self.transaction)
        .await?;
        Ok(())
    }

    /// Saves `old` and `new` as versions of the item.
    pub(super) async fn save_versions(
        &mut self,
        calendar: &Calendar,
        schema: &Schema,
        old: Option<&Item>,
        new: &Item,
    ) -> Result<()> {
        let (postgres, texts) =
            (&mut *self.transaction, |item| FieldTexts::from_item(schema, item, calendar));
        if let Some(old) = old {
            // A revision is the time of its change in microseconds.
            versions::save_version(
                postgres,
                (schema, old.no),
                &texts(old),
                None,
                old.revision / 1_000_000,
            )
            .await?;
        }
        versions::save_version(postgres, (schema, new.no), &texts(new), Some(self.actor), self.now)
            .await
    }

    /// Commits the change from `old` to `new` with an audit log entry. Rolls back if nothing
    /// changed.
    pub(super) async fn commit_item(
        self,
        calendar: &Calendar,
        schema: &Schema,
        old: Option<&Item>,
        new: &Item,
    ) -> Result<()> {
        let kind = schema.kind;
        let Some(old) = old else {
            return self.commit(AuditAction::Created, &format_audit_subject(kind, new), "").await;
        };
        let action = match (old.draft, new.draft) {
            _ if old.revision == new.revision => return Ok(self.transaction.rollback().await?),
            (true, false) => AuditAction::Published,
            (false, true) => AuditAction::Unpublished,
            _ => AuditAction::Edited,
        };
        let text = |item, field| Item::value(item, field, calendar).into_text();
        let changed = schema.fields().filter(|&field| text(old, field) != text(new, field));
        let changed = changed.map(|field| field.to_string()).collect::<Vec<_>>().join(", ");
        self.commit(action, &format_audit_subject(kind, new), &changed).await
    }

    pub(super) async fn record_audit_entry(
        &mut self,
        action: AuditAction,
        subject: &str,
        detail: &str,
    ) -> Result<()> {
        audit_log::record_change(
            &mut *self.transaction,
            self.now,
            self.actor,
            action,
            subject,
            detail,
        )
        .await
    }

    pub async fn commit(mut self, action: AuditAction, subject: &str, detail: &str) -> Result<()> {
        self.record_audit_entry(action, subject, detail).await?;
        Ok(self.transaction.commit().await?)
    }
}

/// Formats an item as the subject of an audit log entry.
pub fn format_audit_subject(kind: Kind, item: &Item) -> String {
    format!("{} ({kind} {})", item.title, item.id)
}
