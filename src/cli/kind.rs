use super::actor::ACTOR;
use super::output::print_line;
use super::storage::StorageArgs;
use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::catalog::editing::kinds;
use crate::catalog::editing::kinds::Definition;
use crate::catalog::schema::{Kinds, OwnField, Schema};
use crate::history::moderation::deletion;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a kind, or add fields to one
    Add {
        /// The kind's name, such as recipe
        name: Kind,
        /// A field, such as cuisine:facet or minutes:number:min. The types are text, number, date,
        /// link and facet; may be repeated
        #[arg(long, value_name = "NAME:TYPE[:UNIT]", value_parser = parse_own_field)]
        field: Vec<OwnField>,
        /// The singular display name [default: from the name]
        #[arg(long, value_name = "TEXT")]
        label: Option<String>,
        /// The plural display name [default: from the label]
        #[arg(long, value_name = "TEXT")]
        plural: Option<String>,
        /// The URL path of the kind's pages, such as /recipes [default: from the name]
        #[arg(long)]
        path: Option<String>,
    },
    /// List the kinds, with their paths and their own fields
    List,
    /// Remove a kind with its items, or one field with its values
    Remove {
        /// The kind's name
        name: Kind,
        /// Remove only this field
        #[arg(long, value_name = "NAME")]
        field: Option<String>,
        /// Confirm that existing data is deleted
        #[arg(long)]
        confirm: bool,
    },
}

pub async fn run(command: Command, storage: &StorageArgs) -> Result<()> {
    let site = storage.open().await?;
    match command {
        Command::Add { name, field, label, plural, path } => {
            let definition =
                Definition { fields: field, label, plural, path, ..Definition::default() };
            print_line(format_row(&kinds::define_kind(&site, ACTOR, name, definition).await?.0))
        }
        Command::List => Kinds::load(&site.postgres.admin)
            .await?
            .all()
            .iter()
            .try_for_each(|schema| print_line(format_row(schema))),
        Command::Remove { name, field: Some(field), confirm } => {
            kinds::remove_field(&site, ACTOR, name, &field, confirm).await
        }
        Command::Remove { name, field: None, confirm } => {
            deletion::remove_kind(&site, ACTOR, name, confirm).await
        }
    }
}

fn format_row(schema: &Schema) -> String {
    let fields = schema.own.iter().map(|own| {
        let unit = own.unit.as_ref().map(|unit| format!(":{unit}")).unwrap_or_default();
        format!("{}:{}{unit}", own.name, own.r#type)
    });
    format!("{}\t{}\t{}", schema.kind, schema.path, fields.collect::<Vec<_>>().join(" "))
}

fn parse_own_field(text: &str) -> Result<OwnField, String> {
    let mut parts = text.splitn(3, ':').map(str::trim);
    let (name, r#type) =
        parts.next().zip(parts.next()).ok_or("expected NAME:TYPE or NAME:TYPE:UNIT")?;
    let unit = parts.next().filter(|unit| !unit.is_empty()).map(String::from);
    Ok(OwnField {
        name: name.parse()?,
        r#type: r#type.parse()?,
        unit,
        label: None,
        is_preset: false,
    })
}
