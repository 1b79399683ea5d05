//! Closes the open card when Escape is pressed.

use leptos::prelude::*;
use motley_analysis::session::query::RowSelection;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use super::context::ClusterContext;

const MAP_SELECTOR: &str = ".embedding-viewport";

/// Makes Escape close the card of the focused row, or else that of the selection, and return the
/// focus to the control that opened it. The listener is removed with the calling view.
pub fn close_cards_on_escape(context: ClusterContext) {
    let listener = window_event_listener(leptos::ev::keydown, move |event| {
        let is_in_control = || {
            let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
            target.is_some_and(|target| target.closest("input, select, dialog") != Ok(None))
        };
        if event.key() != "Escape" || event.default_prevented() || is_in_control() {
            return;
        }
        let has_focused_row = context.focused_row.get_untracked().is_some();
        let opener_selector = match *context.selection.read_untracked() {
            _ if has_focused_row && context.is_focus_in_table.get_untracked() => {
                ".row-table .selected button"
            }
            _ if has_focused_row => MAP_SELECTOR,
            RowSelection::All => return,
            RowSelection::Cluster(_) => ".card.selected [aria-expanded]",
            _ => MAP_SELECTOR,
        };
        if let Ok(Some(opener)) = document().query_selector(opener_selector) {
            _ = opener.unchecked_into::<HtmlElement>().focus();
        }
        match has_focused_row {
            true => context.focused_row.set(None),
            false => context.selection.set(RowSelection::All),
        }
    });
    on_cleanup(move || listener.remove());
}
