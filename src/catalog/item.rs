//! A complete item, and the queries that read it from Postgres.

use std::borrow::Cow;

use futures::Stream;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use sqlx::{PgExecutor, PgPool};

use super::schema::{Field, OwnValues, Schema, ValueType, Visibility, decimals, id, tags};
use crate::base::calendar::Calendar;
use crate::base::clock::Time;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::language::{msg, quote_text};

#[derive(Clone, Debug, Default)]
pub struct Item {
    pub no: ItemNo,
    pub id: String,
    pub title: String,
    pub group: Option<String>,
    pub summary: Option<String>,
    pub body: Option<String>,
    pub image: Option<String>,
    pub url: Option<String>,
    pub published_at: Option<Time>,
    pub draft: bool,
    pub hidden: bool,
    pub hidden_reason: Option<String>,
    /// The revision at which the item was last hidden or unhidden.
    pub hidden_revision: i64,
    /// Names of the visibility fields that an editor has set. A write that omits one keeps its
    /// value.
    pub set_by_editor: Vec<String>,
    /// The starting total: views from before Hotboard counted the item.
    pub views: i64,
    pub tags: Option<String>,
    pub aliases: Option<String>,
    pub own: OwnValues,
    /// A pop-up's last day on the boards.
    pub last_day: Option<String>,
    pub revision: i64,
}

/// Builds a query for the non-deleted items that satisfy `$condition`.
macro_rules! select_items {
    ($condition:literal, $($argument:tt)+) => {
        sqlx::query_as!(
            Item,
            r#"SELECT no, id, title, "group", summary, body, image, url, published_at, draft, hidden,
                      hidden_reason, hidden_revision, set_by_editor, views, tags, aliases, fields::text AS "own!",
                      CASE kind WHEN 'popup' THEN fields->>'closes_on' END AS last_day, revision
               FROM items WHERE NOT deleted AND "# + $condition,
            $($argument)+
        )
    };
}

pub async fn find_by_id(
    postgres: impl PgExecutor<'_>,
    kind: Kind,
    id: &str,
) -> Result<Option<Item>> {
    let id = id::normalize_text(id);
    if id::find_validation_error(&id).is_some() {
        return Ok(None);
    }
    let item = select_items!("kind = $1 AND id = $2", kind.name(), &*id);
    Ok(item.fetch_optional(postgres).await?)
}

pub async fn find_by_number(postgres: impl PgExecutor<'_>, no: ItemNo) -> Result<Option<Item>> {
    Ok(select_items!("no = $1", no as ItemNo).fetch_optional(postgres).await?)
}

/// What an ID refers to.
pub enum Lookup {
    Found(Item),
    /// The item was merged. Holds the target item, which has its views.
    MergedInto(Item),
    Missing,
}

pub async fn resolve_id(postgres: impl PgExecutor<'_>, kind: Kind, id: &str) -> Result<Lookup> {
    let id = id::normalize_text(id);
    if id::find_validation_error(&id).is_some() {
        return Ok(Lookup::Missing);
    }
    let item = select_items!(
        "no = coalesce(
             (SELECT no FROM items WHERE kind = $1 AND id = $2 AND NOT deleted),
             (SELECT holder FROM merges WHERE kind = $1 AND id = $2 ORDER BY revision DESC LIMIT 1)
         )",
        kind.name(),
        &*id
    );
    Ok(match item.fetch_optional(postgres).await? {
        Some(item) if item.id == id => Lookup::Found(item),
        Some(target) => Lookup::MergedInto(target),
        None => Lookup::Missing,
    })
}

pub async fn require_by_id(postgres: impl PgExecutor<'_>, kind: Kind, id: &str) -> Result<Item> {
    match resolve_id(postgres, kind, id).await? {
        Lookup::Found(item) => Ok(item),
        Lookup::MergedInto(target) => {
            Err(Error::NotFound(msg!("error-merged", into = quote_text(&target.id))))
        }
        Lookup::Missing => Err(make_not_found_error(kind, id)),
    }
}

pub fn make_not_found_error(kind: Kind, id: &str) -> Error {
    Error::NotFound(msg!("error-no-item", kind = kind.name(), id = quote_text(id)))
}

/// Returns the items in the order of `numbers`.
pub(super) async fn fetch_by_numbers(
    postgres: PgPool,
    numbers: Vec<ItemNo>,
) -> Result<Vec<Option<Item>>> {
    let stored = select_items!("no = ANY($1)", &numbers as &[ItemNo]).fetch_all(&postgres).await?;
    Ok(numbers.iter().map(|&no| stored.iter().find(|item| item.no == no).cloned()).collect())
}

/// Streams the items in ascending order of item number.
pub fn stream_by_numbers<'a>(
    postgres: &'a PgPool,
    numbers: &'a [ItemNo],
) -> impl Stream<Item = sqlx::Result<Item>> + 'a {
    select_items!("no = ANY($1) ORDER BY no", numbers as &[ItemNo]).fetch(postgres)
}

pub fn stream_by_kind<'a>(
    postgres: impl PgExecutor<'a> + 'a,
    kind: Kind,
) -> impl Stream<Item = sqlx::Result<Item>> + 'a {
    select_items!("kind = $1 ORDER BY no", kind.to_string()).fetch(postgres)
}

/// A field's value as a JSON type.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Value<'a> {
    Text(Option<Cow<'a, str>>),
    Integer(Option<i64>),
    Decimal(f64),
    Bool(bool),
    List(Vec<Cow<'a, str>>),
}

impl<'a> Value<'a> {
    /// Formats the value as text that parses to the same value.
    pub fn into_text(self) -> Cow<'a, str> {
        match self {
            Self::Text(text) => text.unwrap_or_default(),
            Self::Integer(number) => {
                number.map(|number| number.to_string()).unwrap_or_default().into()
            }
            Self::Decimal(number) => decimals::format_decimal(number).into(),
            Self::List(list) => tags::join_list(list).into(),
            Self::Bool(flag) => if flag { "true" } else { "false" }.into(),
        }
    }
}

impl Item {
    pub fn visibility(&self) -> Visibility {
        Visibility {
            is_deleted: false,
            is_draft: self.draft,
            is_hidden: self.hidden,
            published_at: self.published_at,
            closes_on: self.last_day.as_ref().and_then(|date| date.parse().ok()),
        }
    }

    pub fn value<'a>(&'a self, field: Field, calendar: &Calendar) -> Value<'a> {
        let text = |text: &'a Option<String>| Value::Text(text.as_deref().map(Cow::from));
        match field {
            Field::Id => Value::Text(Some(Cow::from(&self.id))),
            Field::Title => Value::Text(Some(Cow::from(&self.title))),
            Field::Group => text(&self.group),
            Field::Summary => text(&self.summary),
            Field::Body => text(&self.body),
            Field::Image => text(&self.image),
            Field::Url => text(&self.url),
            Field::PublishedAt => {
                Value::Text(self.published_at.map(|at| calendar.format_rfc3339(at).into()))
            }
            Field::Draft => Value::Bool(self.draft),
            Field::Hidden => Value::Bool(self.hidden),
            Field::Views => Value::Integer(Some(self.views)),
            Field::Tags => Value::List(self.tags().collect()),
            Field::Aliases => Value::List(self.aliases().collect()),
            Field::Own(name, value_type) => match (value_type, self.own.get(name.as_str())) {
                (ValueType::Count | ValueType::Decimal, Some(number)) if number.contains('.') => {
                    Value::Decimal(number.parse().unwrap_or_default())
                }
                (ValueType::Count | ValueType::Decimal, _) => {
                    Value::Integer(self.own.get_parsed(name.as_str()))
                }
                (_, text) => Value::Text(text.map(Cow::from)),
            },
        }
    }

    pub fn tags(&self) -> impl Iterator<Item = Cow<'_, str>> {
        tags::split_list(self.tags.as_deref().unwrap_or_default())
    }

    pub fn aliases(&self) -> impl Iterator<Item = Cow<'_, str>> {
        tags::split_list(self.aliases.as_deref().unwrap_or_default())
    }

    pub fn as_json<'a>(
        &'a self,
        schema: &'a Schema,
        calendar: &'a Calendar,
    ) -> impl Serialize + 'a {
        AsJson(self, schema, calendar)
    }
}

struct AsJson<'a>(&'a Item, &'a Schema, &'a Calendar);

impl Serialize for AsJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(item, schema, calendar) = *self;
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("kind", &schema.kind)?;
        for field in schema.fields() {
            object.serialize_entry(field.name(), &item.value(field, calendar))?;
        }
        object.end()
    }
}
