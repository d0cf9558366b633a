//! Keeps the keyboard's focus on an item while it moves from row to row of a board.

use leptos::html;
use leptos::prelude::*;

/// Holds the key of the item that had the focus before the last board update.
#[derive(Clone, Copy, Default)]
pub struct Focus(StoredValue<Option<String>>);

impl Focus {
    /// Returns the `NodeRef` for a row's link. The link takes the focus when `key` becomes the
    /// focused item's key.
    pub fn create_link_ref(self, key: Memo<Option<String>>) -> NodeRef<html::A> {
        let link = NodeRef::<html::A>::new();
        Effect::new(move || {
            let key = key.get();
            if let Some(link) = link.get().filter(|_| key.is_some() && *self.0.read_value() == key)
            {
                take_focus(&link);
            }
        });
        link
    }

    /// Call this before updating the board. If the focused item is leaving the board, the list
    /// takes the focus, so that Enter does not open a different item.
    #[cfg(feature = "hydrate")]
    pub fn save_focused_key(self, is_still_listed: impl Fn(&str) -> bool) {
        use wasm_bindgen::JsCast;

        let link = document().active_element();
        let key = link.as_ref().and_then(|link| link.get_attribute("data-key"));
        if key.as_deref().is_some_and(|key| !is_still_listed(key))
            && let Some(Ok(Some(list))) = link.map(|link| link.closest("ol"))
        {
            take_focus(list.unchecked_ref());
        }
        self.0.set_value(key);
    }
}

/// Does not scroll, because the page would jump when a reader clicks a row and navigates back.
fn take_focus(element: &web_sys::HtmlElement) {
    let options = web_sys::FocusOptions::new();
    options.set_prevent_scroll(true);
    let _ = element.focus_with_options(&options);
}
