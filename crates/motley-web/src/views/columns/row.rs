//! The row for one column in the Columns view.

use std::collections::BTreeSet;

use itertools::Itertools;
use leptos::prelude::*;
use motley_analysis::session::ColumnReport;
use motley_analysis::settings::{ColumnExclusion, Role};
use motley_report::text::{
    Describe, capitalize_first_letter, describe_items, describe_unused_role, format_percent,
    format_thousands,
};
use motley_table::data::{ColumnSummary, Kind};
use motley_table::list_syntax::join_list;
use motley_table::read::{SemanticType, TypeReason};

use super::details;
use super::handle::ColumnHandle;
use crate::app::App;
use crate::widgets::{render_histogram, render_notes, render_select, render_text_input};

/// The names of the columns selected for a bulk change.
pub type SelectedColumns = RwSignal<BTreeSet<String>>;

/// Iterates over every column type with its menu caption.
pub fn iter_kind_options() -> impl Iterator<Item = (Kind, String)> {
    Kind::ALL.iter().map(|&kind| (kind, capitalize_first_letter(&kind.to_string())))
}

/// Renders the row for the column called `name`. Its checkbox updates `selected_columns`.
pub fn render_column_row(
    app: App,
    name: String,
    selected_columns: SelectedColumns,
) -> impl IntoView {
    let stored_name = StoredValue::new(name.clone());
    let report = Memo::new(move |_| {
        app.table_report
            .get()?
            .columns
            .iter()
            .find(|report| report.name == *stored_name.read_value())
            .cloned()
    });
    let column = ColumnHandle { app, name: stored_name, report };
    let is_open = RwSignal::new(false);

    let toggle_selection = move |event| match event_target_checked(&event) {
        true => drop(selected_columns.write().insert(stored_name.get_value())),
        false => drop(selected_columns.write().remove(&*stored_name.read_value())),
    };
    let get_row_count = move || app.table_report.read().as_ref().map_or(1, |table| table.row_count);
    let format_missing_count = move || match column.with_report(|report| report.missing_count) {
        0 => "none".to_owned(),
        missing_count => format!(
            "{} ({})",
            format_thousands(missing_count),
            format_percent(missing_count as f64 / get_row_count() as f64)
        ),
    };
    // A rejected type stays selected, so that choosing another one triggers a change that clears
    // the error.
    let get_kind = move || {
        column.get_settings().typing.kind.or(column.with_report(|report| Some(report.kind)))
    };
    // The type of a derived column follows from its operation.
    let get_options = move || {
        let fixed_kind = column.with_report(|report| report.is_derived().then_some(report.kind));
        let options =
            iter_kind_options().filter(|&(kind, _)| fixed_kind.is_none_or(|fixed| fixed == kind));
        options.map(|(kind, text)| (Some(kind), text)).collect()
    };
    view! {
        <div class="column-row" data-column=name.clone() class:unused=move || column.with_report(|report| report.role != Role::Used)>
            <input type="checkbox" aria-label=format!("Tick {name}") prop:checked=move || selected_columns.read().contains(&*stored_name.read_value()) on:change=toggle_selection />
            <div class="name"><strong>{name.clone()}</strong>{move || column.with_report(|report| report.label.clone()).map(|label| view! { <p>{label}</p> })}<p class="secondary-text">{move || column.with_report(format_role_reason)}</p></div>
            <div class="values">{move || report.get().map(|report| render_value_summary(report.summary))}</div>
            <span class="missing-count"><span class="narrow-only">"Missing: "</span>{format_missing_count}</span>
            {render_select(column.format_aria_label("Type"), get_options, get_kind, move |kind| column.update_settings(|settings| settings.retype(kind)))}
            {render_role_menu(column)}
            <div class="weight">{render_weight_field(column)}</div>
            <button class="link" aria-label=column.format_aria_label("More settings") aria-expanded=move || is_open.get().to_string() on:click=move |_| is_open.update(|is_expanded| *is_expanded = !*is_expanded)>
                {move || if is_open.get() { "Less" } else { "More" }}
            </button>
            <div class="column-footer">
                {move || render_notes(describe_items(&column.with_report(|report| report.notices.clone())))}
                {move || render_redundancy_notice(column)}
                {move || render_list_split_toggle(column)}
                {move || render_na_values_toggle(column)}
                {move || is_open.get().then(|| details::render_column_details(column))}
            </div>
        </div>
    }
}

fn format_role_reason(column: &ColumnReport) -> String {
    [
        // For plain numbers, the reason adds nothing to the type.
        (column.reason != TypeReason::Numbers).then(|| column.reason.describe()),
        describe_unused_role(&column.role),
    ]
    .into_iter()
    .flatten()
    .dedup()
    .join(" ")
}

fn render_value_summary(summary: ColumnSummary) -> impl IntoView {
    let (counts, caption) = match summary {
        ColumnSummary::Histogram { counts, min, max } => (counts, format!("{min} to {max}")),
        ColumnSummary::Levels { top_levels, other_count } => {
            let remainder_text =
                (other_count > 0).then(|| format!("{} more", format_thousands(other_count)));
            (
                top_levels.iter().map(|level| level.count).collect(),
                top_levels.into_iter().map(|level| level.level).chain(remainder_text).join(", "),
            )
        }
        ColumnSummary::Empty => return None,
    };
    let heights = counts.iter().map(|&count| count as f32).collect_vec();
    Some(
        view! { {render_histogram(&heights, &[])}<p class="secondary-text" title=caption.clone()>{caption.clone()}</p> },
    )
}

fn render_role_menu(column: ColumnHandle) -> impl IntoView {
    // The menu has a single option for unused columns, regardless of the reason.
    let get_unused_role = || Role::Excluded(ColumnExclusion::ByUser);
    let get_options = move || {
        [
            (Role::Used, "Used"),
            (get_unused_role(), "Excluded"),
            (Role::Descriptive, "Description only"),
            (Role::Outcome, "Outcome"),
            (Role::Truth, "Known class"),
            (Role::RowWeights, "Row weights"),
        ]
        .map(|(role, text)| (role, text.to_owned()))
        .into()
    };
    let get_value = move || match column.with_report(|report| Some(report.role.clone())) {
        Some(Role::Excluded(_)) => get_unused_role(),
        Some(Role::Survival) => Role::Outcome,
        role => role.unwrap_or(Role::Used),
    };
    let set_value = move |role: Role| {
        column
            .app
            .update_settings(|settings| role.assign_to_column(&column.name.get_value(), settings))
    };
    render_select(column.format_aria_label("Role"), get_options, get_value, set_value)
}

fn render_weight_field(column: ColumnHandle) -> impl IntoView {
    let set_value = move |text: &str| {
        let weight = text.replace(',', ".").parse().map_err(|_| "Type a number.")?;
        column.update_settings(|settings| settings.weight = weight);
        Ok(())
    };
    render_text_input(
        column.format_aria_label("Weight"),
        "",
        move || column.get_settings().weight.to_string(),
        set_value,
    )
}

fn render_redundancy_notice(column: ColumnHandle) -> Option<impl IntoView> {
    let (redundancy, is_used) = column.with_report(|report| {
        Some((report.redundancy.as_ref()?.describe(), report.role == Role::Used))
    })?;
    let has_full_weight = column.get_settings().is_insisted_on();
    let (consequence, action) = match has_full_weight {
        true => ("but keeps its full weight", "Reduce its weight"),
        false => ("so those cells are treated as missing here", "Use it with its full weight"),
    };
    let on_click = move |_| {
        column.update_settings(|settings| {
            (settings.used, settings.weight) = ((!has_full_weight).then_some(true), 1.0)
        })
    };
    Some(view! {
        <p class="redundancy-notice">
            {is_used.then(|| format!("{redundancy}, {consequence}. "))}
            <button class="link" on:click=on_click>{action}</button>
        </p>
    })
}

fn render_list_split_toggle(column: ColumnHandle) -> Option<impl IntoView> {
    let is_unsplit = column.with_report(|report| {
        (report.semantic_type == Some(SemanticType::MultiSelect))
            .then_some(report.role == Role::Used)
    })?;
    let text = if is_unsplit { "Split it into its answers" } else { "Undo: use each cell whole" };
    let on_click =
        move |_| column.update_settings(|settings| settings.used = (!is_unsplit).then_some(true));
    Some(view! { <button class="link" on:click=on_click>{text}</button> })
}

fn render_na_values_toggle(column: ColumnHandle) -> Option<impl IntoView> {
    let na_values = column.with_report(|report| report.missing_markers.clone());
    let explicit_na_values = column.get_settings().typing.gap_markers;
    let (text, next_na_values) = match explicit_na_values {
        None if na_values.is_empty() => return None,
        None => {
            (format!("Undo: do not read {} as missing", join_list(&na_values)), Some(Vec::new()))
        }
        Some(_) => ("Detect the missing-value codes again".to_owned(), None),
    };
    let on_click = move |_| {
        column.update_settings(|settings| settings.typing.gap_markers = next_na_values.clone())
    };
    Some(view! { <button class="link" on:click=on_click>{text}</button> })
}
