//! Preparing the import of a stored upload, and running it as a dry run.

use std::io::Seek;
use std::sync::Arc;

use axum::body::Body;
use axum::response::Response;
use tempfile::NamedTempFile;
use tokio_util::io::ReaderStream;

use super::options::ImportOptions;
use crate::base::calendar::Calendar;
use crate::base::error::{Error, Result};
use crate::base::language::Message;
use crate::base::workers;
use crate::catalog::schema::{Field, Schema};
use crate::import::items::preview::FirstRows;
use crate::import::items::{ColumnChoice, Columns, Import, Layout, Report, preview};
use crate::storage::site::pending_uploads;
use crate::web::dashboard::request::guard::Dashboard;
use crate::web::dashboard::widgets::table::build_csv_response;

pub struct ImportPlan {
    /// Configured as a dry run that collects every invalid row.
    pub import: Import,
    schema: Arc<Schema>,
    sample: FileSample,
    _file: NamedTempFile,
}

/// The layout, columns and rows detected in the first rows of the file.
#[derive(Default)]
pub struct FileSample {
    pub detected_layout: Layout,
    pub sheets: Vec<String>,
    pub first_rows: FirstRows,
    /// Each field's columns, selected or matched by name. An excluded field has an empty header.
    pub columns: Vec<ColumnChoice>,
    validation_error: Option<Message>,
}

pub struct DryRun {
    pub file_name: String,
    pub sample: FileSample,
    /// `None` until the id's column is known.
    pub outcome: Option<Result<Report, Message>>,
}

impl ImportPlan {
    pub async fn prepare(
        dashboard: &Dashboard,
        schema: &Arc<Schema>,
        options: &ImportOptions,
    ) -> Result<Self> {
        let file = NamedTempFile::new()?;
        let writer = tokio::fs::File::from_std(file.reopen()?);
        let mut import = Import {
            kind: schema.kind,
            name: pending_uploads::read_upload(
                &dashboard.app.site,
                &dashboard.editor,
                &options.upload_id,
                writer,
            )
            .await?,
            file: file.path().into(),
            layout: options.layout.clone(),
            columns: options.columns.clone(),
            skips_bad_rows: true,
            is_dry_run: true,
            is_by_editor: true,
        };
        let (worker_import, worker_schema, calendar) =
            (import.clone(), schema.clone(), dashboard.calendar.clone());
        let sample = workers::FILES
            .run(move |_| FileSample::read(&worker_import, &worker_schema, &calendar))
            .await??;
        import.columns.clone_from(&sample.columns);
        Ok(Self { import, schema: schema.clone(), sample, _file: file })
    }

    pub async fn dry_run(mut self, dashboard: &Dashboard) -> Result<DryRun> {
        let has_id = self
            .sample
            .columns
            .iter()
            .any(|column| column.field == Field::Id.name() && !column.header.is_empty());
        let outcome = match self.sample.validation_error.take() {
            Some(message) => Some(Err(message)),
            None if has_id => Some(separate_validation_error(
                self.import.clone().run(&dashboard.app.site, &dashboard.editor, |_| {}).await,
            )?),
            None => None,
        };
        Ok(DryRun { file_name: self.import.name, sample: self.sample, outcome })
    }

    pub async fn download_bad_rows(self, dashboard: &Dashboard) -> Result<Response> {
        let report =
            self.import.clone().run(&dashboard.app.site, &dashboard.editor, |_| {}).await?;
        let page = dashboard.page.clone();
        let output_file = workers::FILES.run(move |_| {
            let Self { import, schema, _file, .. } = self;
            let (columns, mut writer) =
                (Columns::new(&schema, &import.columns)?, tempfile::tempfile()?);
            report.bad_rows.write_csv(
                &import.source(&page.calendar),
                &columns,
                |message| page.language.translate(message),
                &writer,
            )?;
            writer.rewind()?;
            Ok::<_, Error>(writer)
        });
        Ok(build_csv_response(
            "bad-rows",
            Body::from_stream(ReaderStream::new(tokio::fs::File::from_std(output_file.await??))),
        ))
    }
}

impl FileSample {
    fn read(import: &Import, schema: &Schema, calendar: &Calendar) -> Result<Self> {
        let (source, mut selected) = (import.source(calendar), import.columns.clone());
        selected.retain(|choice| schema.field(&choice.field).is_some());
        let result = preview::read_first_rows(&source, &Columns::new(schema, &selected)?).and_then(
            |first_rows| {
                // Drop choices whose column is missing, since they were made for another file or
                // sheet.
                selected.retain(|choice| {
                    choice.header.is_empty() || first_rows.headers.contains(&choice.header)
                });
                Ok((
                    Columns::new(schema, &selected)?.locate_fields(&first_rows.headers),
                    first_rows,
                ))
            },
        );
        let mut sample = Self {
            detected_layout: source.detected_layout.take(),
            sheets: source.sheet_names.take(),
            ..Self::default()
        };
        let (located, first_rows) = match separate_validation_error(result)? {
            Ok(result) => result,
            Err(message) => {
                return Ok(Self { validation_error: Some(message), columns: selected, ..sample });
            }
        };
        let located = separate_validation_error(located)?
            .map_err(|message| sample.validation_error = Some(message))
            .unwrap_or_default();
        for field in schema.fields() {
            let choice =
                |header: &str| ColumnChoice { field: field.to_string(), header: header.into() };
            let field_columns = located
                .iter()
                .filter(|(located_field, _)| *located_field == field)
                .map(|&(_, index)| choice(&first_rows.headers[index]));
            let field_columns: Vec<_> = field_columns.collect();
            let is_excluded = field_columns.is_empty() && selected.contains(&choice(""));
            sample.columns.extend(field_columns.into_iter().chain(is_excluded.then(|| choice(""))));
        }
        Ok(Self { first_rows, ..sample })
    }
}

/// Moves an error in the file into the inner `Result`. Server errors stay in the outer one.
fn separate_validation_error<T>(result: Result<T>) -> Result<Result<T, Message>> {
    match result {
        Err(Error::Invalid(message) | Error::TooLarge(message)) => Ok(Err(message)),
        other => other.map(Ok),
    }
}
