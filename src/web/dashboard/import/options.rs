//! The options of an import, as encoded in a URL's query or a form.

use sha2::{Digest, Sha256};

use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::import::items::{ColumnChoice, Layout, parse_encoding};
use crate::web::http::fields::Fields;
use crate::web::http::query::invalid_parameter_error;

#[derive(Clone)]
pub struct ImportOptions {
    pub kind: Kind,
    /// The id of the stored upload, or empty if no file has been uploaded.
    pub upload_id: String,
    pub layout: Layout,
    pub columns: Vec<ColumnChoice>,
}

impl ImportOptions {
    pub fn parse(fields: &Fields) -> Result<Self> {
        let encoding = fields.get("encoding").map(|name| {
            parse_encoding(name)
                .map_err(|error_message| invalid_parameter_error("encoding", name, &error_message))
        });
        Ok(Self {
            kind: fields.parse_optional("kind")?.unwrap_or(Kind::ARTICLE),
            upload_id: fields.get_or_empty("upload").into(),
            layout: Layout {
                sheet: fields.get("sheet").map(String::from),
                header_row: fields.parse_optional("header_row")?,
                encoding: encoding.transpose()?,
            },
            // Browsers submit a line break in a column header as CRLF.
            columns: fields
                .get_all("column")
                .filter_map(|text| text.replace('\r', "").parse().ok())
                .collect(),
        })
    }

    pub fn to_fields(&self) -> Fields {
        let Layout { sheet, header_row, encoding } = &self.layout;
        let fields = (Fields::default().with("kind", self.kind).with("upload", &self.upload_id))
            .with("sheet", sheet.as_deref().unwrap_or_default())
            .with("header_row", header_row.map(|row| row.to_string()).unwrap_or_default())
            .with("encoding", encoding.map_or("", |encoding| encoding.name()));
        self.columns.iter().fold(fields, |fields, choice| fields.with_appended("column", choice))
    }

    pub fn digest(&self) -> String {
        hex::encode(Sha256::digest(self.to_fields().to_url("")))
    }
}
