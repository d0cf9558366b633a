use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::actor::ACTOR;
use super::import_views;
use super::output::print_line;
use super::spinner::Spinner;
use super::storage::StorageArgs;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::language::Message;
use crate::catalog::schema::Schema;
use crate::import::items::columns::Columns;
use crate::import::items::{ColumnChoice, Import, Layout, Report, parse_encoding};

#[derive(clap::Args)]
#[command(
    subcommand_negates_reqs = true,
    args_conflicts_with_subcommands = true,
    disable_help_subcommand = true
)]
pub struct Args {
    #[command(subcommand)]
    views: Option<Views>,

    /// article, apartment, popup, or a kind created with `kind add`
    #[arg(required = true)]
    kind: Option<Kind>,

    /// The file to import. Its format and encoding are detected from its content
    #[arg(required = true)]
    file: Option<PathBuf>,

    /// Read a field from the column with this header; may be repeated. If id or group is given
    /// several times, those columns are joined
    #[arg(long, value_name = "FIELD=HEADER")]
    column: Vec<ColumnChoice>,

    /// The workbook sheet to read [default: detected]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The number of the header row [default: detected]
    #[arg(long, value_name = "ROW")]
    header_row: Option<u64>,
    /// The character encoding, such as utf-8 or cp949 [default: detected]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    encoding: Option<&'static encoding_rs::Encoding>,
    /// Import the valid rows, and write the invalid ones to this file with their errors
    #[arg(long, value_name = "CSV")]
    skip_bad_rows: Option<PathBuf>,
    /// Report what would change, without changing anything
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Subcommand)]
enum Views {
    /// Import historical views from tables or a web server's access logs
    Views(import_views::Args),
}

pub async fn run(args: Args, storage: &StorageArgs) -> Result<()> {
    if let Some(Views::Views(args)) = args.views {
        return import_views::run(args, storage).await;
    }
    let (kind, file) = args.kind.zip(args.file).expect("clap requires both without a subcommand");
    let site = storage.open().await?;
    let import = Import {
        kind,
        name: file.file_name().unwrap_or_default().to_string_lossy().into(),
        file,
        layout: Layout { sheet: args.sheet, header_row: args.header_row, encoding: args.encoding },
        columns: args.column,
        skips_bad_rows: args.skip_bad_rows.is_some(),
        is_dry_run: args.dry_run,
        is_by_editor: false,
    };
    // Created first, so that an invalid path fails before anything is imported.
    let bad_rows_file = args
        .skip_bad_rows
        .as_deref()
        .map(|path| create_bad_rows_file(path, &import.file))
        .transpose()?;
    let spinner = Spinner::start();
    let report = import.clone().run(&site, ACTOR, spinner.reporter()).await;
    drop(spinner);

    let report = report?;
    report.list_notes().iter().try_for_each(print_line)?;
    if let Some((file, path)) = bad_rows_file.zip(args.skip_bad_rows) {
        let columns =
            Columns::new(&*Schema::load(&site.postgres.admin, kind).await?, &import.columns)?;
        report.bad_rows.write_csv(
            &import.source(&site.calendar),
            &columns,
            Message::to_string,
            file,
        )?;
        print_line(format!(
            "Bad rows: {}, written to {}.",
            report.bad_rows.count(),
            path.display()
        ))?;
    }
    let Report { added, changed, unchanged, .. } = report;
    print_line(match args.dry_run {
        true => {
            format!("Dry run: would add {added}, change {changed} and leave {unchanged} unchanged.")
        }
        false => format!("{added} added, {changed} changed, {unchanged} unchanged."),
    })
}

fn create_bad_rows_file(path: &Path, imported: &Path) -> Result<File> {
    let make_error = |cause: &dyn Display| {
        Error::Invalid(format!("cannot write {}: {cause}", path.display()).into())
    };
    if path
        .canonicalize()
        .is_ok_and(|path| imported.canonicalize().is_ok_and(|source| source == path))
    {
        return Err(make_error(&"it is the file that is being imported"));
    }
    File::create(path).map_err(|error| make_error(&error))
}
