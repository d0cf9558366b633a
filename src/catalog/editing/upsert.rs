//! Builds the SQL that inserts and updates items, for one item or a million.
//!
//! Each statement reads a `source` relation with a text column for each common field, in which NULL
//! keeps the stored value and an empty string clears it. The kind's own fields are JSON in the
//! column `fields`, so no user-defined name is interpolated into the SQL.
//!
//! Parameters: `$1` is the kind, `$2` the revision, `$3` the current time, and `$4` whether an
//! editor makes the edit.

use std::collections::BTreeSet;

use crate::catalog::schema::{Field, ValueType, Values};

/// A change to one of these fields requires recomputing the item's scores.
const RANKING_FIELDS: [Field; 3] = [Field::Draft, Field::Hidden, Field::Views];
const MERGED_OWN_FIELDS: &str = "CASE WHEN given.fields IS NULL THEN old.fields
                   ELSE jsonb_strip_nulls(old.fields || given.fields::jsonb) END";

/// The statement updates the items that differ from `source`, and returns their count.
pub fn build_update_sql(source: &str, fields: &[Field]) -> String {
    let new = |field: Field| match fields.contains(&field) {
        true => format!(
            r#"CASE WHEN given."{field}" IS NULL THEN old."{field}" ELSE {} END"#,
            build_cast_sql(field)
        ),
        false => format!(r#"old."{field}""#),
    };
    let differs = |fields: &[Field]| {
        let conditions =
            fields.iter().map(|&field| format!(r#"old."{field}" IS DISTINCT FROM {}"#, new(field)));
        conditions.collect::<Vec<_>>().join(" OR ")
    };
    format!(
        r#"WITH changed AS (
               UPDATE items SET {assignments}, fields = {MERGED_OWN_FIELDS}, revision = $2,
                      hidden_reason = CASE WHEN {hidden} THEN old.hidden_reason END,
                      hidden_revision = CASE WHEN old.hidden = ({hidden}) THEN old.hidden_revision ELSE $2 END,
                      listed_at = CASE WHEN old.draft AND NOT ({draft}) THEN $3 ELSE old.listed_at END,
                      set_by_editor = {set_by_editor}
               FROM {source} given
               JOIN items old ON old.kind = $1 AND old.id = given.id AND NOT old.deleted
               WHERE items.no = old.no AND ({any_differs} OR old.fields <> {MERGED_OWN_FIELDS} OR $4 AND ({newly_restricted}))
               RETURNING old.no, {ranked_differs} OR old.fields->'closes_on' IS DISTINCT FROM items.fields->'closes_on' AS affects_rankings
           ), outbox AS (
               INSERT INTO ranking_edits SELECT $2, no FROM changed WHERE affects_rankings
           )
           SELECT count(*) FROM changed"#,
        assignments = join_fields(fields, |field| format!(r#""{field}" = {}"#, new(field))),
        hidden = new(Field::Hidden),
        draft = new(Field::Draft),
        set_by_editor = build_set_by_editor_sql(|field| {
            format!("'{field}' = ANY(old.set_by_editor) AND NOT ({})", differs(&[field]))
        }),
        newly_restricted = Field::VISIBILITY.map(build_newly_restricted_sql).join(" OR "),
        any_differs = differs(fields),
        ranked_differs = differs(&RANKING_FIELDS),
    )
}

/// The statement inserts the rows of `source` that have no item yet, and returns their count.
pub fn build_insert_sql(source: &str, fields: &[Field]) -> String {
    format!(
        r#"WITH added AS (
               INSERT INTO items (no, kind, revision, listed_at, set_by_editor, fields, {columns})
               SELECT (SELECT coalesce(max(no), 0) FROM items) + row_number() OVER (),
                      $1, $2, $3, {set_by_editor}, coalesce(jsonb_strip_nulls(given.fields::jsonb), '{{}}'), {values}
               FROM (
                   SELECT * FROM {source} given WHERE NOT EXISTS (
                       SELECT FROM items WHERE kind = $1 AND id = given.id AND NOT deleted
                ) AND NOT EXISTS (SELECT FROM merged_ids WHERE kind = $1 AND id = given.id)
               ) given
               RETURNING no, views
           ), outbox AS (
               INSERT INTO ranking_edits SELECT $2, no FROM added WHERE views > 0
           )
           SELECT count(*) FROM added"#,
        columns = join_fields(fields, |field| format!(r#""{field}""#)),
        values = join_fields(fields, build_cast_sql),
        set_by_editor = build_set_by_editor_sql(|_| "false".into()),
    )
}

/// The statement gives each discovered item the ID of the row of `source` that has its URL. If an
/// item with that ID exists, it records the two as duplicates in `twins` instead. It returns the
/// number of items affected.
pub fn build_adopt_sql(source: &str) -> String {
    format!(
        r#"WITH pairs AS (
            SELECT found.no, min(given.id) AS id
            FROM items found JOIN {source} given USING (page)
            WHERE found.page IS NOT NULL AND found.kind = $1 AND NOT found.deleted
            GROUP BY found.no HAVING count(*) = 1 AND min(given.id) <> found.id
        ), owners AS (
            SELECT DISTINCT ON (pairs.id) pairs.*, own.no AS own
            FROM pairs LEFT JOIN items own ON (own.kind, own.id) = ($1, pairs.id) AND NOT own.deleted
            WHERE NOT EXISTS (SELECT FROM merged_ids WHERE kind = $1 AND id = pairs.id)
        ), renamed AS (
            UPDATE items SET id = owners.id, first_id = items.id, page = NULL, revision = $2,
                aliases = concat_ws(', ', aliases, '"' || replace(items.id, '"', '""') || '"')
            FROM owners WHERE items.no = owners.no AND own IS NULL
            RETURNING 1
        ), duplicates AS (
            INSERT INTO twins (item, target) SELECT no, own FROM owners WHERE own IS NOT NULL
            ON CONFLICT DO NOTHING RETURNING 1
        )
        SELECT (SELECT count(*) FROM renamed) + (SELECT count(*) FROM duplicates)"#
    )
}

/// SQL condition: this write restricts visibility through `field`, which is not yet in
/// `set_by_editor`.
fn build_newly_restricted_sql(field: Field) -> String {
    let comparison = if field == Field::PublishedAt { " > $3" } else { "" };
    format!("{}{comparison} AND NOT '{field}' = ANY(old.set_by_editor)", build_cast_sql(field))
}

/// SQL for the new `set_by_editor`: the fields that an editor sets in this write, and those for
/// which the condition `is_kept` holds.
fn build_set_by_editor_sql(is_kept: impl Fn(Field) -> String) -> String {
    let names = join_fields(&Field::VISIBILITY, |field| {
        let is_set_now = format!(r#"$4 AND given."{field}" NOT IN ('', 'false')"#);
        format!("CASE WHEN {is_set_now} OR {} THEN '{field}' END", is_kept(field))
    });
    format!("array_remove(ARRAY[{names}], NULL)")
}

/// Source rows as JSON, to be bound as `$5`.
pub struct JsonRows {
    pub fields: Vec<Field>,
    pub json: String,
}

impl JsonRows {
    pub fn from_values(rows: &[Values<'_>]) -> Self {
        let fields: BTreeSet<_> =
            rows.iter().flat_map(Values::fields).chain(Field::COMMON).collect();
        let json = serde_json::to_string(rows).expect("rows contain only strings");
        Self { fields: fields.into_iter().collect(), json }
    }

    pub fn source_sql() -> String {
        format!(
            "(SELECT * FROM json_to_recordset($5::text::json) AS rows ({}))",
            build_source_columns_sql()
        )
    }
}

/// The column definitions of a source relation.
pub fn build_source_columns_sql() -> String {
    join_fields(&Field::COMMON, |field| format!(r#""{field}" text COLLATE "C""#))
        + r#", fields text, page text COLLATE "C""#
}

fn join_fields(fields: &[Field], to_sql: impl Fn(Field) -> String) -> String {
    fields.iter().copied().map(to_sql).collect::<Vec<_>>().join(", ")
}

fn build_cast_sql(field: Field) -> String {
    let value = format!(r#"nullif(given."{field}", '')"#);
    match field.value_type() {
        ValueType::Count => format!("coalesce({value}::bigint, 0)"),
        ValueType::Time => format!("{value}::bigint"),
        ValueType::Bool => format!("coalesce({value}::boolean, false)"),
        _ => value,
    }
}
