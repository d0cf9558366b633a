//! The Items page: the whole catalogue, including drafts and scheduled items.

use axum::response::Response;
use futures::{StreamExt, stream};
use leptos::prelude::*;
use strum::IntoEnumIterator;

use super::bulk_form::{BulkForm, BulkFormState};
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::language::msg;
use crate::catalog::editing::bulk::SelectedItem;
use crate::catalog::item::Item;
use crate::catalog::schema::ItemState;
use crate::web::components::controls::{KindChips, Select};
use crate::web::components::filter::ActiveFilters;
use crate::web::components::listing::{Pager, SearchForm};
use crate::web::dashboard::request::current_editor::can_edit;
use crate::web::dashboard::request::guard::Dashboard;
use crate::web::dashboard::widgets::forms::FormError;
use crate::web::dashboard::widgets::layout::{DashboardLayout, Heading, build_item_url};
use crate::web::dashboard::widgets::table::{Cell, ExportableSection, Table, TableView};
use crate::web::parameters::filter;
use crate::web::parameters::listing::{ListRequest, ListResult, ListedItem};
use crate::web::render::page::{Page, t, translate_variant, use_page};

pub const PATH: &str = "/editor/items";

pub async fn show_item_list(dashboard: Dashboard) -> Result<Response> {
    if Table::is_requested(&dashboard, "items") {
        let request = parse_search(&dashboard).await?;
        let (headers, items) =
            (build_table(&dashboard, Vec::new()), request.load_all_matches(&dashboard.app).await?);
        let rows = stream::iter(items)
            .chunks(100)
            .then(move |items| load_export_rows(dashboard.clone(), items));
        return headers.download_with(rows).await;
    }
    render_list(dashboard, BulkFormState::default()).await
}

async fn parse_search(dashboard: &Dashboard) -> Result<ListRequest> {
    ListRequest::new(dashboard, filter::parse_filter(&dashboard.app, &dashboard.uri).await?, true)
}

/// Selected items that are not on the requested page are listed first, so that they stay selected.
pub async fn render_list(dashboard: Dashboard, bulk_form: BulkFormState) -> Result<Response> {
    let mut result = parse_search(&dashboard).await?.load_page(&dashboard.app, &dashboard).await?;
    let find_item_no = |selected_item: &SelectedItem| {
        dashboard
            .app
            .catalog
            .index()
            .find_by_id(selected_item.kind, &selected_item.id)
            .map(|(no, _)| no)
    };
    let selected: Vec<_> = bulk_form.selected_items.iter().filter_map(find_item_no).collect();
    let mut unlisted = selected.clone();
    unlisted.retain(|&no| result.items.iter().all(|listed| listed.item.no != no));
    if !unlisted.is_empty() {
        result.items.splice(..0, ListedItem::load(&dashboard.app, &unlisted).await?);
    }
    dashboard.respond(move || view! { <ItemsPage result selected bulk_form /> }).await
}

/// Fails if any view count is unavailable, because a CSV with gaps would give wrong sums.
async fn load_export_rows(dashboard: Dashboard, items: Vec<ItemNo>) -> Result<Vec<Vec<Cell>>> {
    let items = ListedItem::load(&dashboard.app, &items).await?;
    if dashboard.app.site.poller.is_unavailable() || items.iter().any(|item| item.views.is_none()) {
        return Err(Error::Unavailable(
            "cannot export the items: Postgres or Redis is unavailable",
        ));
    }
    Ok(build_table(&dashboard, items).rows)
}

fn build_table(page: &Page, items: Vec<ListedItem>) -> Table {
    let headers = [
        msg!("column-item"),
        msg!("column-id"),
        msg!("kind-label"),
        msg!("column-group"),
        msg!("column-state"),
        msg!("views"),
    ];
    let row = |ListedItem { kind, item, views }| {
        let (state, link) =
            (translate_item_state(page, &item), build_item_url("/editor/item", kind, &item.id));
        vec![
            Cell::Link(item.title, link),
            Cell::Secondary(item.id),
            Cell::Secondary(page.kind_label(kind)),
            Cell::Secondary(item.group.unwrap_or_default()),
            state.into(),
            views.map_or(Cell::Unknown, Cell::Number),
        ]
    };
    Table::new(page, "items", headers, items.into_iter().map(row))
}

pub fn translate_item_state(page: &Page, item: &Item) -> String {
    page.language
        .translate_variant("state", item.visibility().state(page.today(), page.now).into_str())
}

#[component]
fn ItemsPage(result: ListResult, selected: Vec<ItemNo>, bulk_form: BulkFormState) -> impl IntoView {
    let ListResult { items, match_count, pagination, order, filter, groups } = result;
    let (kind, error_message) = (filter.kind, bulk_form.error_message.clone());
    let checkboxes: Vec<_> = items
        .iter()
        .map(|ListedItem { kind, item, .. }| {
            Cell::Checkbox(
                item.title.clone(),
                SelectedItem::format_form_value(*kind, item),
                selected.contains(&item.no),
            )
        })
        .collect();
    let mut table = build_table(&use_page(), items);
    if can_edit() {
        table.headers.insert(0, t!("items-select"));
        table.rows.iter_mut().zip(checkboxes).for_each(|(row, checkbox)| row.insert(0, checkbox));
    }
    let page = use_page();
    let create_links = page.kinds.filter_by_kind(kind).map(|schema| {
        let label = t!("items-new", kind = schema.label(page.language).to_lowercase());
        view! {
            <a class="button" href=format!("/editor/edit?kind={}", schema.kind)>
                {label}
            </a>
        }
    });
    let create_links = create_links.collect_view();
    let mut states = vec![(String::new(), t!("items-every-state"))];
    states.extend(
        ItemState::iter()
            .map(|state| (state.into_str().into(), translate_variant("state", state.into_str())))
            .collect::<Vec<_>>(),
    );
    let current_state = page.query.get_or_empty("state").to_owned();
    view! {
        <DashboardLayout title=t!("items-title")>
            <Heading title=t!("items-title")>{can_edit().then_some(create_links)}</Heading>
            <FormError error_message />
            <div class="mt-5">
                <KindChips kinds=use_page().kinds.names().collect() current=kind />
            </div>
            <ActiveFilters filter />
            <SearchForm groups order>
                <Select
                    label=t!("column-state")
                    name="state"
                    current=current_state
                    options=states
                />
            </SearchForm>
            <div class="mt-8">
                <ExportableSection
                    title=t!("list-found", count = match_count)
                    name=table.name.clone()
                >
                    <BulkForm state=bulk_form>
                        <TableView title=t!("items-title") table />
                    </BulkForm>
                </ExportableSection>
            </div>
            <Pager pagination />
        </DashboardLayout>
    }
}
