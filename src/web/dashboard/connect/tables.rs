//! Tables of the recent visits, rejections and feed polls of this instance.

use crate::auth::Role;
use crate::base::error::Result;
use crate::base::language::msg;
use crate::catalog::schema::PageUrl;
use crate::counting::diagnostics::{MAX_DISTINCT_CAUSES, RecentVisit, Rejection};
use crate::discovery::PollStatus;
use crate::discovery::pages::RejectionReason;
use crate::history::moderation::duplicate_items;
use crate::web::dashboard::request::guard::Dashboard;
use crate::web::dashboard::widgets::layout::build_item_url;
use crate::web::dashboard::widgets::table::{Cell, Table};
use crate::web::http::fields::Fields;

const MAX_DUPLICATE_ROWS: usize = 100;

pub fn build_visits_table(dashboard: &Dashboard) -> Table {
    let index = dashboard.app.catalog.index();
    let rows =
        dashboard.app.counter.diagnostics.recent_visits().into_iter().filter_map(|(at, visit)| {
            let (item_cell, outcome) = match visit {
                RecentVisit::Item(no, outcome) => {
                    let entry = index.get(no)?;
                    let link = build_item_url("/editor/item", entry.kind(), entry.id());
                    let title = match entry.visibility().is_hidden {
                        true => {
                            format!(
                                "{} ({})",
                                entry.title(),
                                dashboard.language.translate_variant("state", "hidden")
                            )
                        }
                        false => entry.title().into(),
                    };
                    (Cell::Link(title, link), outcome)
                }
                RecentVisit::UnknownItem(kind, id, outcome) => {
                    (build_decoded_cell(&format!("{kind} {id}")), outcome)
                }
            };
            let time = dashboard.calendar.to_local(at).strftime("%T").to_string();
            Some(vec![
                time.into(),
                item_cell,
                Cell::LongText(
                    dashboard.language.translate_variant("outcome-explained", outcome.into_str()),
                ),
            ])
        });
    Table::new(
        dashboard,
        "visits",
        [msg!("column-time"), msg!("column-item"), msg!("column-outcome")],
        rows,
    )
}

pub fn build_rejections_table(dashboard: &Dashboard) -> Table {
    let rejections = dashboard.app.counter.diagnostics.rejections();
    let note = describe_eviction(dashboard, rejections.len());
    let rows = rejections.into_iter().map(|(cause, visits)| {
        let cause = match cause {
            Rejection::Origin(origin) => {
                dashboard.translate(msg!("connect-refused", origin = origin))
            }
            Rejection::Request(detail) => detail,
        };
        vec![Cell::LongText(cause), Cell::Number(visits as i64)]
    });
    Table {
        note,
        ..Table::new(dashboard, "refusals", [msg!("connect-cause"), msg!("visits")], rows)
    }
}

/// A note for a list of `row_count` causes, if it is full and may have evicted some.
fn describe_eviction(dashboard: &Dashboard, row_count: usize) -> Option<String> {
    (row_count >= MAX_DISTINCT_CAUSES)
        .then(|| dashboard.translate(msg!("connect-most-frequent", count = MAX_DISTINCT_CAUSES)))
}

pub fn build_unknown_ids_table(dashboard: &Dashboard) -> Table {
    let app = &dashboard.app;
    let unknown_ids = app.counter.diagnostics.unknown_ids();
    let note = describe_eviction(dashboard, unknown_ids.len());
    let rows = unknown_ids.into_iter().filter_map(|((kind, requested_id), visits)| {
        let item_no = app.catalog.index().find(kind, &requested_id).map(|(no, _)| no);
        let cause = match (app.discovery.get_rejection_reason(kind, &requested_id), item_no) {
            (_, Some(no)) if !app.catalog.is_public(no, dashboard.now) => {
                dashboard.translate(msg!("connect-unpublished"))
            }
            (None | Some(RejectionReason::Outside | RejectionReason::NotListed), Some(_)) => {
                return None;
            }
            (Some(rejection), _) => {
                dashboard.language.translate_variant("refusal", rejection.into_str())
            }
            (None, None) => dashboard.translate(msg!("connect-no-item")),
        };
        let form_query = Fields::default().with("kind", kind);
        let form_query = match PageUrl::derive_item_id(&requested_id) {
            Some(page) => form_query.with("new", page).with("url", &requested_id),
            None => form_query.with("new", &requested_id),
        };
        let action = match dashboard.role > Role::Viewer && item_no.is_none() {
            true => Cell::Action(
                dashboard.translate(msg!("connect-add")),
                form_query.to_url("/editor/edit"),
            ),
            false => "".into(),
        };
        Some(vec![
            build_decoded_cell(&format!("{kind} {requested_id}")),
            Cell::LongText(cause),
            Cell::Number(visits as i64),
            action,
        ])
    });
    let headers = [msg!("column-id"), msg!("connect-cause"), msg!("visits"), msg!("column-action")];
    Table { note, ..Table::new(dashboard, "unknown", headers, rows) }
}

pub fn build_feeds_table(dashboard: &Dashboard) -> Table {
    let rows = dashboard.app.discovery.feeds.iter().map(|feed| {
        let (time, result) = match feed.last_poll() {
            None => (String::new(), msg!("connect-feed-waiting")),
            Some(PollStatus { at, result: Ok(count) }) => (
                dashboard.time_formatter().format_time(at),
                msg!("connect-feed-read", count = count),
            ),
            Some(PollStatus { at, result: Err(cause) }) => {
                (dashboard.time_formatter().format_time(at), cause.into())
            }
        };
        vec![
            Cell::LongText(feed.name().into()),
            time.into(),
            Cell::LongText(dashboard.translate(result)),
        ]
    });
    Table::new(
        dashboard,
        "feeds",
        [msg!("connect-feed"), msg!("column-time"), msg!("column-outcome")],
        rows,
    )
}

pub async fn load_duplicates_table(dashboard: &Dashboard) -> Result<Table> {
    let pairs = duplicate_items::list_open_pairs(&dashboard.app.site, None).await?;
    let note = (pairs.len() > MAX_DUPLICATE_ROWS).then(|| {
        dashboard
            .translate(msg!("connect-more-duplicates", count = pairs.len() - MAX_DUPLICATE_ROWS))
    });
    let rows = pairs.into_iter().take(MAX_DUPLICATE_ROWS).filter_map(|pair| {
        let kind = pair.kind.parse().ok()?;
        let link =
            |title, id| Cell::Link(title, build_item_url("/editor/item", kind, id) + "#merge");
        Some(vec![link(pair.title, &pair.id), link(pair.target_title, &pair.target_id)])
    });
    Ok(Table {
        note,
        ..Table::new(dashboard, "twins", [msg!("column-item"), msg!("column-item")], rows)
    })
}

fn build_decoded_cell(url: &str) -> Cell {
    Cell::LongText(format!(
        "{:.200}",
        percent_encoding::percent_decode_str(url).decode_utf8_lossy()
    ))
}
