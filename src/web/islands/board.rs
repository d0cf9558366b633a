//! The live board.

use leptos::prelude::*;

use super::data::{BoardView, Labels, RowView, Status};
use super::focus::Focus;

/// The items' keys, in their order now and before the last change of order.
#[derive(Clone, Default, PartialEq)]
struct Order {
    current: Vec<String>,
    previous: Vec<String>,
}

/// Without a `stream` URL the board is static. It reserves space for `reserved_rows` rows, so that the
/// layout does not shift when rows arrive.
///
/// Rows are keyed by index and their content changes, because `<For>` misplaces keyed rows when one
/// update both adds and reorders them.
#[island]
pub fn LiveBoard(
    initial: BoardView,
    stream: Option<String>,
    labels: Labels,
    is_compact: bool,
    reserved_rows: usize,
) -> impl IntoView {
    let (board, focus) = (RwSignal::new(initial), Focus::default());
    #[cfg(feature = "hydrate")]
    if let Some(url) = stream {
        super::stream::subscribe_to_board(url, board, focus);
    }
    #[cfg(not(feature = "hydrate"))]
    let _ = stream;

    let Labels { live, stale, provisional, finalized, empty } = labels;
    let status = move || match board.read().status {
        Status::Live => live.clone(),
        Status::Stale => stale.clone(),
        Status::Provisional => provisional.clone(),
        Status::Final => finalized.clone(),
    };
    let state = move || match board.read().status {
        Status::Live => "live",
        Status::Stale => "stale",
        Status::Provisional | Status::Final => "past",
    };
    let order = Memo::new(move |previous: Option<&Order>| {
        let current = board.read().lines.iter().map(|line| line.key.clone()).collect();
        match previous.cloned().unwrap_or_default() {
            previous if previous.current == current => previous,
            previous => Order { current, previous: previous.current },
        }
    });
    let indices = move || 0..order.read().current.len();
    let style_variables = move || {
        format!(
            "--room:{reserved_rows};--figures:{}",
            board.read().lines.iter().map(|line| line.views.len()).max().unwrap_or(0)
        )
    };
    let is_known_empty =
        move || board.read().lines.is_empty() && board.read().status != Status::Stale;
    view! {
        <div class="board" class:board-compact=is_compact data-state=state data-hotboard-board>
            <p class="board-status">
                <span class="status" role="status">
                    {status}
                </span>
                <span class="board-readers">{move || board.read().readers.clone()}</span>
                <span>{move || board.read().period.clone()}</span>
            </p>
            <ol tabindex="-1" style=style_variables>
                <For each=indices key=|index| *index let:index>
                    <BoardRow board order index focus />
                </For>
            </ol>
            <p class="board-empty" hidden=move || !is_known_empty()>
                {empty}
            </p>
        </div>
    }
}

/// The animation that moves an item from its previous row.
#[derive(PartialEq)]
struct Slide {
    /// The distance from the previous row, in row heights. All rows have the same height.
    from: i64,
    /// A CSS animation restarts only when its name changes, so two names alternate.
    has_second_name: bool,
}

#[component]
fn BoardRow(
    board: RwSignal<BoardView>,
    order: Memo<Order>,
    index: usize,
    focus: Focus,
) -> impl IntoView {
    let line = Memo::new(move |_| board.read().lines.get(index).cloned().unwrap_or_default());
    let text = move |field: fn(&RowView) -> &String| move || field(&line.read()).clone();
    let key = Memo::new(move |_| order.read().current.get(index).cloned());
    let slide = Memo::new(move |previous: Option<&Slide>| {
        let key = key.get();
        let previous_index = order
            .read_untracked()
            .previous
            .iter()
            .position(|previous_key| Some(previous_key) == key.as_ref());
        Slide {
            from: previous_index.map_or(0, |previous_index| previous_index as i64 - index as i64),
            has_second_name: previous.is_some_and(|previous| !previous.has_second_name),
        }
    });
    let style = move || {
        let (Slide { from, has_second_name }, share) = (&*slide.read(), line.read().share);
        format!(
            "--from:{from};--share:{share}%;animation-name:slide-{}",
            u8::from(*has_second_name)
        )
    };
    view! {
        <li class="board-row" style=style>
            <span class="board-rank">{(index + 1).to_string()}</span>
            <span
                class="board-move"
                role="img"
                data-move=text(|line| &line.movement.direction)
                aria-label=text(|line| &line.movement.label)
            >
                {text(|line| &line.movement.mark)}
            </span>
            <span class="board-item">
                <a node_ref=focus.create_link_ref(key) data-key=key href=text(|line| &line.url)>
                    {text(|line| &line.title)}
                </a>
                <span class="board-about">
                    <span>{text(|line| &line.about)}</span>
                </span>
            </span>
            <svg
                class="board-trend"
                viewBox="0 0 100 24"
                preserveAspectRatio="none"
                aria-hidden="true"
            >
                <polyline points=text(|line| &line.sparkline) />
            </svg>
            <span class="board-views">{text(|line| &line.views)}</span>
        </li>
    }
}
