//! The dialog in which the user chooses the columns to cluster on.

use std::collections::BTreeSet;

use itertools::Itertools;
use leptos::html::Dialog;
use leptos::prelude::*;
use motley_analysis::settings::Role;
use motley_report::presentation::{ColumnChoice, list_column_choices, search_column_choices};
use motley_report::text::{format_thousands, pluralize};
use web_sys::MouseEvent;

use crate::app::App;
use crate::widgets::render_live_text_input;

const TITLE: &str = "Cluster on these columns";
/// More matching columns can be selected, but are not listed.
const MAX_LISTED_COLUMN_COUNT: usize = 400;

/// The selection before it is applied. Columns are indices into `choices`.
#[derive(Clone, Copy)]
struct Draft {
    choices: StoredValue<Vec<ColumnChoice>>,
    selected: RwSignal<BTreeSet<usize>>,
    matching: Memo<Vec<usize>>,
    /// The column that was clicked last, where a range starts.
    range_start: StoredValue<Option<usize>>,
}

/// Renders the button that opens the dialog, with the number of used columns.
pub fn render_column_chooser(app: App) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let format_count = move || {
        let table = app.table_report.get()?;
        let used_count = table.columns.iter().filter(|column| column.role == Role::Used).count();
        Some(format!(" ({})", format_thousands(used_count)))
    };
    view! {
        <button class="column-chooser-button" aria-label=TITLE aria-haspopup="dialog" on:click=move |_| is_open.set(true)>{TITLE}{format_count}</button>
        {move || is_open.get().then(|| untrack(|| render_dialog(app, move || is_open.set(false))))}
    }
}

fn render_dialog(app: App, on_close: impl Fn() + 'static) -> impl IntoView {
    let choices =
        app.table_report.get().map(|table| list_column_choices(&table)).unwrap_or_default();
    let selected = RwSignal::new(choices.iter().positions(|choice| choice.is_used).collect());
    let (choice_count, choices, search) =
        (choices.len(), StoredValue::new(choices), RwSignal::new(String::new()));
    let matching = Memo::new(move |_| search_column_choices(&choices.read_value(), &search.read()));
    let draft = Draft { choices, selected, matching, range_start: StoredValue::new(None) };
    let dialog = NodeRef::<Dialog>::new();
    dialog.on_load(|dialog| _ = dialog.show_modal());
    // Closing the element returns the focus to the button, and then calls `on_close`.
    let close_dialog = move || _ = dialog.get_untracked().map(|dialog| dialog.close());
    let apply_choice = move |names: Vec<String>| {
        close_dialog();
        app.update_settings_immediately(|settings| settings.choose_columns(names));
    };
    let apply_selection = move |_| {
        let names = Vec::from_iter(
            selected.read().iter().map(|&index| choices.read_value()[index].name.clone()),
        );
        apply_choice(names);
    };
    let format_status = move || match matching.read().len() {
        0 => "No column matches the search.".to_owned(),
        count if count > MAX_LISTED_COLUMN_COUNT => {
            format!(
                "The first {MAX_LISTED_COLUMN_COUNT} of {} are listed.",
                pluralize(count, "matching column")
            )
        }
        _ => "Shift-click selects a range. The other columns describe the groups.".to_owned(),
    };
    view! {
        <dialog class="column-chooser" aria-label=TITLE node_ref=dialog on:close=move |_| on_close()>
            <h2>{TITLE}</h2>
            <div class="toolbar">
                {render_live_text_input("Search the columns", "Search, or type a range: q1..q9", search)}
                <button on:click=move |_| draft.set_selected(matching.get(), true)>"Select all"</button>
                <button on:click=move |_| draft.set_selected(matching.get(), false)>"Select none"</button>
            </div>
            <p class="secondary-text" role="status">{format_status}</p>
            <ul>{move || draft.render_list()}</ul>
            <div class="toolbar">
                <strong>{move || format_thousands(selected.read().len())}" of "{format_thousands(choice_count)}" selected"</strong>
                <button class="link" hidden=app.settings.read().only.is_empty() on:click=move |_| apply_choice(Vec::new())>"Choose automatically"</button>
                <button on:click=move |_| close_dialog()>"Cancel"</button>
                <button class="primary" disabled=move || selected.read().is_empty() on:click=apply_selection>"Apply"</button>
            </div>
        </dialog>
    }
}

impl Draft {
    fn set_selected(self, indices: impl IntoIterator<Item = usize>, is_selected: bool) {
        let mut selected = self.selected.write();
        for index in indices {
            _ = if is_selected { selected.insert(index) } else { selected.remove(&index) };
        }
    }

    /// Renders the matching columns, with a checkbox for each question that has several.
    fn render_list(self) -> impl IntoView {
        let (matching, choices) = (self.matching.get(), self.choices.read_value());
        let have_same_question = |&a: &usize, &b: &usize| {
            choices[a].question.is_some() && choices[a].question == choices[b].question
        };
        let mut remaining_count = MAX_LISTED_COLUMN_COUNT;
        let render_block = |block: &[usize]| {
            let listed_indices = &block[..block.len().min(remaining_count)];
            remaining_count -= listed_indices.len();
            let question =
                choices[*listed_indices.first()?].question.clone().filter(|_| block.len() > 1);
            let is_nested = question.is_some();
            let columns = listed_indices
                .iter()
                .map(|&index| self.render_column(index, choices[index].caption.clone(), is_nested));
            Some(
                view! { {question.map(|question| self.render_question(question, block.to_vec()))}{columns.collect_view()} },
            )
        };
        matching.chunk_by(have_same_question).map_while(render_block).collect_view()
    }

    fn render_question(self, question: String, block: Vec<usize>) -> impl IntoView {
        let (caption, block) =
            (format!("{question} ({})", pluralize(block.len(), "column")), StoredValue::new(block));
        let count_selected = move || {
            block.read_value().iter().filter(|index| self.selected.read().contains(index)).count()
        };
        let is_checked = move || count_selected() == block.read_value().len();
        view! {
            <li class="question"><label class="checkbox-field">
                <input type="checkbox" prop:checked=is_checked prop:indeterminate=move || { count_selected() > 0 && !is_checked() } on:change=move |event| self.set_selected(block.get_value(), event_target_checked(&event)) />
                {caption}
            </label></li>
        }
    }

    fn render_column(self, index: usize, caption: String, is_nested: bool) -> impl IntoView {
        let on_click = move |event: MouseEvent| {
            let start = self.range_start.get_value().filter(|_| event.shift_key()).unwrap_or(index);
            let range = start.min(index)..=start.max(index);
            let indices = self.matching.get().into_iter().filter(|other| range.contains(other));
            self.set_selected(indices, event_target_checked(&event));
            self.range_start.set_value(Some(index));
        };
        view! {
            <li class:nested=is_nested><label class="checkbox-field">
                <input type="checkbox" prop:checked=move || self.selected.read().contains(&index) on:click=on_click />
                {caption}
            </label></li>
        }
    }
}
