//! Updates a board from its event stream, along with the item statistics and the link to the
//! previous period.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use super::data::{BoardView, ItemStats, Status};
use super::focus::Focus;

#[wasm_bindgen(raw_module = "./stream.js")]
extern "C" {
    #[wasm_bindgen(js_name = followStream)]
    fn follow_stream(url: &str, on_message: JsValue, on_lost: JsValue);
}

pub fn subscribe_to_board(mut url: String, board: RwSignal<BoardView>, focus: Focus) {
    // On a detail page, the stream also carries that item's statistics.
    if let Some(item) =
        document().get_element_by_id("views").and_then(|element| element.get_attribute("data-item"))
    {
        url = format!("{url}&item={item}");
    }
    let on_lost = move || board.write().status = Status::Stale;
    let on_message = move |json: String| {
        // After a server upgrade, an open page may be unable to parse the update.
        let Ok(update) = serde_json::from_str::<BoardView>(&json) else { return on_lost() };
        update.standing.iter().for_each(show_item_stats);
        update.earlier.iter().for_each(|at| update_earlier_link(at));
        focus.save_focused_key(|key| update.lines.iter().any(|line| line.key == key));
        board.set(update);
    };
    follow_stream(
        &url,
        Closure::<dyn Fn(String)>::new(on_message).into_js_value(),
        Closure::<dyn Fn()>::new(on_lost).into_js_value(),
    );
}

fn show_item_stats(ItemStats { views, unit, rank, readers }: &ItemStats) {
    for (id, text) in [("views", views), ("views-unit", unit), ("rank", rank), ("readers", readers)]
    {
        if let Some(element) = document().get_element_by_id(id) {
            element.set_text_content(Some(text));
            // Without this attribute the counting script, whose count may be older, does not update
            // the element.
            let _ = element.remove_attribute("data-hotboard-views");
        }
    }
}

fn update_earlier_link(at: &str) {
    if let Some(link) = document().get_element_by_id("earlier") {
        let start = link.get_attribute("data-link-start").unwrap_or_default();
        let _ = link.set_attribute("href", &format!("{start}{at}"));
    }
}
