use std::io::{BufWriter, stdout};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::storage::{EMPTY_SITE_MESSAGE, StorageArgs};
use crate::base::calendar::{Grain, Span};
use crate::base::clock::Time;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::catalog::schema::Schema;
use crate::history::queries::Subject;
use crate::history::{archiver, queries};
use crate::reports::export::{self, ExportScope, Format};
use crate::storage::site::Site;

#[derive(clap::Subcommand)]
pub enum Command {
    /// The catalogue, in a format that `import` reads back unchanged
    Items(OutputArgs),
    /// Each item's views by hour or day, excluding discounted views
    Views(BucketArgs),
    /// Each item's views by referrer and campaign tag, by hour or day
    Referrals(BucketArgs),
    /// Each item's peak concurrent readers and mean reading time, by hour or day
    Readings(BucketArgs),
}

#[derive(clap::Args)]
pub struct BucketArgs {
    #[command(flatten)]
    output: OutputArgs,
    /// The first day or hour, such as 2027-01-01 or 2027-01-01T09:00 [default: the beginning]
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// The last day or hour, inclusive [default: now]
    #[arg(long, value_name = "TIME")]
    to: Option<String>,
    /// The length of each row's period
    #[arg(long, default_value = "day", value_parser = PossibleValuesParser::new(["hour", "day"]).try_map(|text| text.parse::<Grain>()))]
    by: Grain,
}

#[derive(clap::Args)]
pub struct OutputArgs {
    /// Only this kind
    #[arg(long)]
    kind: Option<Kind>,

    /// csv, json or jsonl
    #[arg(long, default_value = "csv")]
    format: Format,
}

pub async fn run(command: Command, storage: &StorageArgs) -> Result<()> {
    let site = storage.open().await?;
    if !site.is_in_use().await? {
        tracing::warn!("{EMPTY_SITE_MESSAGE}");
    }
    let output = match &command {
        Command::Items(output) => output,
        Command::Views(buckets) | Command::Referrals(buckets) | Command::Readings(buckets) => {
            &buckets.output
        }
    };
    let OutputArgs { kind, format } = *output;
    if let Some(kind) = kind {
        Schema::load(&site.postgres.admin, kind).await?;
    }
    let writer = BufWriter::with_capacity(1 << 16, stdout().lock());
    match command {
        Command::Items(_) => export::export_items(&site, kind, format, writer).await,
        Command::Views(buckets) => {
            let extent = buckets.prepare_extent(&site).await?;
            warn_of_imported_views(&site, extent).await?;
            export::export_views(&site, extent, format, writer).await
        }
        Command::Readings(buckets) => {
            export::export_readings(&site, buckets.prepare_extent(&site).await?, format, writer)
                .await
        }
        Command::Referrals(buckets) => {
            export::export_referrals(&site, buckets.prepare_extent(&site).await?, format, writer)
                .await
        }
    }
}

async fn warn_of_imported_views(
    site: &Site,
    ExportScope { kind, grain, span }: ExportScope,
) -> Result<()> {
    if grain == Grain::Hour
        && let views @ 1.. = queries::count_imported_views(site, &Subject::Site(kind), span).await?
    {
        tracing::warn!("{views} imported views have no hour, and are only exported with --by day");
    }
    Ok(())
}

impl BucketArgs {
    /// Parses the time range, and archives the visit log so that the export includes every view so
    /// far.
    async fn prepare_extent(self, site: &Site) -> Result<ExportScope> {
        let bucket = |name, text: Option<String>| {
            text.map(|text| site.calendar.parse_bucket(name, &text, self.by)).transpose()
        };
        let start = bucket("--from", self.from)?.map_or(0, |first| first.start);
        let end = bucket("--to", self.to)?.map_or(Time::MAX, |last| last.end);
        if end <= start {
            return Err(Error::Invalid("--to is before --from".into()));
        }
        archiver::archive_all_shards(site).await?;
        Ok(ExportScope { kind: self.output.kind, grain: self.by, span: Span::new(start, end) })
    }
}
