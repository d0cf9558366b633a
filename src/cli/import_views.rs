use std::path::PathBuf;

use super::actor::ACTOR;
use super::output::print_line;
use super::screening::ScreeningArgs;
use super::spinner::Spinner;
use super::storage::StorageArgs;
use crate::app::load_catalog_replica;
use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::history::imports;
use crate::import::items::ColumnChoice;
use crate::import::views::ViewsImport;

/// Further unmatched names are logged at level `debug`.
const MAX_UNMATCHED_PRINTED: usize = 100;

#[derive(clap::Args)]
#[group(id = "views-import")]
pub struct Args {
    /// Tables of IDs or URLs with a view count and an optional day, or access logs in the combined
    /// format, optionally gzipped. All files form one import
    #[arg(required_unless_present = "undo", value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Match only items of this kind
    #[arg(long)]
    kind: Option<Kind>,

    /// Read id, views, day, kind or hostname from the column with this header; may be repeated
    #[arg(long, value_name = "FIELD=HEADER")]
    column: Vec<ColumnChoice>,

    /// Report what would change, without changing anything
    #[arg(long)]
    dry_run: bool,

    /// Undo the import with this number
    #[arg(long, value_name = "NUMBER", conflicts_with_all = ["files", "dry_run"])]
    undo: Option<i64>,

    #[command(flatten, next_help_heading = "Screening of access logs, as in `serve`")]
    screening: ScreeningArgs,
}

pub async fn run(args: Args, storage: &StorageArgs) -> Result<()> {
    let site = storage.open().await?;
    if let Some(import) = args.undo {
        imports::undo_import(&site, ACTOR, import).await?;
        return print_line(format!("Import {import} is undone."));
    }
    let catalog = load_catalog_replica(&site).await?;
    let with_name = |file: PathBuf| {
        (file.clone(), file.file_name().unwrap_or_default().to_string_lossy().into())
    };
    let import = ViewsImport {
        files: args.files.into_iter().map(with_name).collect(),
        kind: args.kind,
        columns: args.column,
        screening: args.screening.into(),
        is_dry_run: args.dry_run,
    };
    let spinner = Spinner::start();
    let report = import.run(&site, &catalog, ACTOR, spinner.reporter()).await?;
    drop(spinner);

    report.build_messages(&site.calendar).into_iter().try_for_each(print_line)?;
    for (index, (name, views)) in report.unmatched.iter().enumerate() {
        match index {
            ..MAX_UNMATCHED_PRINTED => {
                print_line(format!("{views:>10}  {}", name.replace(char::is_control, " ")))?
            }
            _ => tracing::debug!(name, views, "unmatched"),
        }
    }
    if report.unmatched.len() > MAX_UNMATCHED_PRINTED {
        print_line(format!(
            "Only {MAX_UNMATCHED_PRINTED} are listed. HOTBOARD_LOG=debug logs the others."
        ))?;
    }
    print_line(match report.no {
        Some(no) => format!("Imported. To undo it: hotboard import views --undo {no}"),
        None if args.dry_run => "Dry run: nothing was changed.".into(),
        None => "Nothing was changed.".into(),
    })
}
