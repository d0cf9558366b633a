//! An item in a list.

use leptos::prelude::*;

use super::field_values;
use super::item::format_opening_state;
use super::picture::Picture;
use crate::base::domain::Kind;
use crate::catalog::schema::{FieldType, group};
use crate::web::media::covers::Cover;
use crate::web::parameters::listing::ListedItem;
use crate::web::render::page::{t, use_page};

#[component]
pub fn Card(
    listed: ListedItem,
    #[prop(optional)] is_lead: bool,
    /// If set, the card shows this count instead of the item's total views.
    #[prop(optional_no_strip)]
    views_today: Option<i64>,
) -> impl IntoView {
    let ListedItem { kind, item, views } = listed;
    let url = item
        .url
        .clone()
        .unwrap_or_else(|| use_page().kinds.get_or_default(kind).page_path(&item.id));
    let cover = Cover::for_item(kind, &item);
    let highlight = match kind {
        Kind::ARTICLE => item.published_at.map(|at| use_page().time_formatter().format_day(at)),
        Kind::APARTMENT => {
            item.own.get_parsed::<i64>("households").map(|count| t!("card-homes", count = count))
        }
        Kind::POPUP => format_opening_state(&item),
        _ => {
            let schema = use_page().kinds.get_or_default(kind);
            let mut short_fields =
                schema.own.iter().filter(|field| field.r#type != FieldType::Link);
            short_fields
                .find_map(|field| field_values::format_field_value(field, &item))
                .map(|text| format!("{text:.60}"))
        }
    };
    // A hidden item is excluded from rankings, and showing its count would reveal its rank.
    let views = match views_today {
        Some(count) => Some(t!("card-views-today", count = count)),
        None => views.filter(|_| !item.hidden).map(|count| t!("card-views", count = count)),
    };
    let (details, key) = (highlight.into_iter().chain(views), format!("{}-{is_lead}", item.no));
    view! {
        <article class="card" class:card-lead=is_lead>
            <Picture cover is_large=is_lead />
            <div>
                <p class="kicker">
                    {item
                        .group
                        .map_or_else(
                            || use_page().kind_label(kind),
                            |path| group::format_last_levels(&path, 2),
                        )}
                </p>
                <h3 class="headline">
                    <a href=url>{item.title}</a>
                </h3>
                {item
                    .summary
                    .map(|summary| {
                        view! { <p class="card-summary">{format!("{summary:.240}")}</p> }
                    })}
                <p class="card-facts" data-facts-of=key>
                    {details.collect::<Vec<_>>().join(" · ")}
                </p>
            </div>
        </article>
    }
}

#[component]
pub fn Cards(items: Vec<ListedItem>) -> impl IntoView {
    let cards = items.into_iter().map(|listed| view! { <Card listed /> });
    view! { <div class="cards">{cards.collect_view()}</div> }
}
