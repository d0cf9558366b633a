//! An item's picture, or its generated cover.

use leptos::prelude::*;

use crate::catalog::images::WIDTHS;
use crate::web::media::covers::Cover;
use crate::web::media::images;

/// Values for the `sizes` attribute, which must match the widths in style/items.css.
const CARD_SIZES: &str = "(min-width: 64rem) 18rem, (min-width: 40rem) 50vw, 10rem";
const LARGE_SIZES: &str = "(min-width: 64rem) 50rem, 100vw";

/// A large picture is at the top of its page, so it is loaded eagerly.
#[component]
pub fn Picture(
    cover: Cover,
    is_large: bool,
    #[prop(optional)] class: Option<&'static str>,
) -> impl IntoView {
    let fallback = cover.image_url.as_ref().map(|_| cover.fallback_url.clone());
    let url = cover.image_url.unwrap_or(cover.fallback_url);
    let to_candidate = |width| Some(format!("{} {width}w", images::get_scaled_url(&url, width)?));
    let srcset_value = WIDTHS
        .into_iter()
        .map(to_candidate)
        .collect::<Option<Vec<_>>>()
        .map(|candidates| candidates.join(", "));
    let sizes = srcset_value.is_some().then_some(if is_large { LARGE_SIZES } else { CARD_SIZES });
    view! {
        <img
            class=class
            src=url
            data-fallback=fallback
            srcset=srcset_value
            sizes=sizes
            alt=""
            width="600"
            height="400"
            loading=(!is_large).then_some("lazy")
        />
    }
}
