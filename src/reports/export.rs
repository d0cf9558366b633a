//! Exports items, views, referrals and readings as CSV or JSON.

use std::borrow::Cow;
use std::io::Write;

use futures::{Stream, TryStreamExt};
use serde::Serialize;
use serde_json::Value;

use crate::base::calendar::Grain;
use crate::base::clock::Time;
use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::base::referral::Dimension;
use crate::base::spreadsheet::SheetWriter;
use crate::base::variants::describe_unknown_variant;
use crate::catalog::item;
use crate::catalog::schema::{Field, Kinds};
pub use crate::history::queries::buckets::ExportScope;
use crate::history::queries::buckets::{self, ReadingRow, ReferralRow, ViewRow};
use crate::presence::stats::ReadingStats;
use crate::storage::site::Site;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    strum::EnumIter
)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[strum(parse_err_ty = String, parse_err_fn = describe_unknown_variant::<Self>)]
pub enum Format {
    Csv,
    Json,
    #[strum(serialize = "jsonl")]
    JsonLines,
}

/// Writes items in a form that can be imported again unchanged, so `views` is the starting total.
pub async fn export_items(
    site: &Site,
    kind: Option<Kind>,
    format: Format,
    output: impl Write,
) -> Result<()> {
    let kinds = Kinds::load(&site.postgres.admin).await?;
    let mut names: Vec<String> = Vec::new();
    for field in kinds
        .filter_by_kind(kind)
        .flat_map(|schema| schema.fields())
        .filter(|field| !Field::LISTS.contains(field))
        .chain(Field::LISTS)
    {
        if !names.iter().any(|name| name == field.name()) {
            names.push(field.to_string());
        }
    }
    let mut table = TableWriter::begin(
        format,
        ["kind"].into_iter().chain(names.iter().map(String::as_str)),
        output,
    )?;
    for schema in kinds.filter_by_kind(kind) {
        let fields: Vec<_> = names.iter().map(|name| schema.field(name)).collect();
        let mut items = std::pin::pin!(item::stream_by_kind(&site.postgres.admin, schema.kind));
        while let Some(item) = items.try_next().await? {
            let get_text = |field| item.value(field, &site.calendar).into_text();
            let cells = fields.iter().map(|field| field.map(get_text).unwrap_or_default());
            table.write_row(
                [schema.kind.name().into()].into_iter().chain(cells),
                &item.as_json(schema, &site.calendar),
            )?;
        }
    }
    table.finish()
}

/// Writes every bucket with views, oldest first.
pub async fn export_views(
    site: &Site,
    scope: ExportScope,
    format: Format,
    output: impl Write,
) -> Result<()> {
    let headers = ["kind", "id", "title", "group", "views"];
    let rows = buckets::stream_views(&site.postgres.admin, scope).map_ok(|row| {
        let ViewRow { at, kind, id, title, group, views } = row;
        (at, [kind.into(), id.into(), title.into(), group.into(), views.into()])
    });
    write_buckets(site, scope.grain, headers, rows, format, output).await
}

pub async fn export_referrals(
    site: &Site,
    scope: ExportScope,
    format: Format,
    output: impl Write,
) -> Result<()> {
    let headers = ["kind", "id", "title", "dimension", "value", "views"];
    let rows = buckets::stream_referrals(&site.postgres.admin, scope).map_ok(|row| {
        let ReferralRow { at, kind, id, title, dimension, value, views } = row;
        let dimension = Dimension::from_code(dimension).map(|dimension| dimension.into_str());
        (at, [kind.into(), id.into(), title.into(), dimension.into(), value.into(), views.into()])
    });
    write_buckets(site, scope.grain, headers, rows, format, output).await
}

pub async fn export_readings(
    site: &Site,
    scope: ExportScope,
    format: Format,
    output: impl Write,
) -> Result<()> {
    let headers = ["kind", "id", "title", "peak", "readings", "mean_seconds"];
    let rows = buckets::stream_readings(&site.postgres.admin, scope).map_ok(|row| {
        let ReadingRow { at, kind, id, title, peak, readings, seconds } = row;
        let mean = ReadingStats { peak_readers: peak, readings, seconds }.mean_seconds();
        (at, [kind.into(), id.into(), title.into(), peak.into(), readings.into(), mean.into()])
    });
    write_buckets(site, scope.grain, headers, rows, format, output).await
}

/// Adds a first column with each row's hour or day.
async fn write_buckets<const N: usize>(
    site: &Site,
    grain: Grain,
    headers: [&str; N],
    mut rows: impl Stream<Item = sqlx::Result<(Time, [Value; N])>> + Unpin,
    format: Format,
    output: impl Write,
) -> Result<()> {
    let headers = [&[grain.into_str()], &headers[..]].concat();
    let mut table = TableWriter::begin(format, headers.iter().copied(), output)?;
    while let Some((at, values)) = rows.try_next().await? {
        let time = Value::from(match grain {
            Grain::Day => site.calendar.date_at(at).to_string(),
            _ => site.calendar.format_rfc3339(at),
        });
        let values = || [&time].into_iter().chain(&values);
        let cells = values().map(|value| match value {
            Value::String(text) => Cow::from(text),
            Value::Null => "".into(),
            number => number.to_string().into(),
        });
        table.write_row(cells, &OrderedMap(headers.iter().zip(values())))?;
    }
    table.finish()
}

/// Serialises key-value pairs as a JSON object, in their given order.
struct OrderedMap<I>(I);

impl<K: Serialize, V: Serialize, I: Iterator<Item = (K, V)> + Clone> Serialize for OrderedMap<I> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

enum TableWriter<W: Write> {
    Csv(Box<SheetWriter<W>>),
    Json { output: W, is_empty: bool },
    JsonLines(W),
}

impl<W: Write> TableWriter<W> {
    fn begin<'a>(
        format: Format,
        headers: impl IntoIterator<Item = &'a str>,
        mut output: W,
    ) -> Result<Self> {
        Ok(match format {
            Format::Csv => {
                let mut sheet = SheetWriter::new(output)?;
                sheet.write_row(headers)?;
                Self::Csv(Box::new(sheet))
            }
            Format::Json => {
                output.write_all(b"[")?;
                Self::Json { output, is_empty: true }
            }
            Format::JsonLines => Self::JsonLines(output),
        })
    }

    fn write_row(
        &mut self,
        cells: impl IntoIterator<Item = impl AsRef<str>>,
        json: &impl Serialize,
    ) -> std::io::Result<()> {
        match self {
            Self::Csv(sheet) => sheet.write_row(cells),
            Self::Json { output, is_empty } => {
                output.write_all(if std::mem::take(is_empty) { b"\n" } else { b",\n" })?;
                Ok(serde_json::to_writer(output, json)?)
            }
            Self::JsonLines(output) => {
                serde_json::to_writer(&mut *output, json)?;
                output.write_all(b"\n")
            }
        }
    }

    fn finish(self) -> Result<()> {
        let mut output = match self {
            Self::Csv(sheet) => sheet.finish()?,
            Self::Json { mut output, .. } => output.write_all(b"\n]\n").map(|()| output)?,
            Self::JsonLines(output) => output,
        };
        Ok(output.flush()?)
    }
}
