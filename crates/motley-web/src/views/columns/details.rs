//! Advanced settings for one column. Each control is shown only for the column types that it
//! applies to.

use std::fmt::Display;

use leptos::prelude::*;
use motley_report::text::{Describe, capitalize_first_letter};
use motley_table::data::{Kind, normalize_level};
use motley_table::list_syntax::{join_list, join_pairs, split_list, split_pairs};
use motley_table::read::{DateOrder, DecimalMark};

use super::handle::ColumnHandle;
use super::recoding::render_recoding_editor;
use crate::widgets::{render_field, render_select, render_text_input};

/// Renders the advanced settings of `column`.
pub fn render_column_details(column: ColumnHandle) -> impl IntoView {
    let kind = Memo::new(move |_| {
        column.with_report(|report| (!report.is_derived()).then_some(report.kind))
    });
    let render_type_controls = move || {
        match kind.get() {
        Some(Kind::Number) => {
            view! { {render_bin_edges_field(column)}{render_decimal_separator_field(column)}{render_blank_value_field(column)}{render_conversion_field(column)} }
                .into_any()
        }
        Some(Kind::Date) => render_date_order_field(column).into_any(),
        Some(Kind::Ordered) => {
            view! { {render_level_order_editor(column)}{render_recoding_editor(column)} }.into_any()
        }
        Some(Kind::Category) => render_recoding_editor(column).into_any(),
        _ => ().into_any(),
    }
    };
    view! { <div class="column-details">{render_label_fields(column)}{render_na_values_field(column)}{render_type_controls}</div> }
}

fn render_label_fields(column: ColumnHandle) -> impl IntoView {
    let get_label = move || column.with_report(|report| report.label.clone().unwrap_or_default());
    let set_label = move |text: &str| {
        column.update_settings(|settings| settings.label = Some(text.to_owned()));
        Ok(())
    };
    let get_value_labels =
        move || join_pairs(column.with_report(|report| report.value_labels.clone()));
    let set_value_labels = move |text: &str| {
        let pairs = split_pairs(text).map_err(|error| error.describe())?;
        column.update_settings(|settings| settings.value_labels = pairs);
        Ok(())
    };
    view! {
        {render_field("Label", render_text_input(column.format_aria_label("Label"), "a readable name", get_label, set_label))}
        {render_field("Labels of its values", render_text_input(column.format_aria_label("Value labels"), "such as 1:Yes, 2:No", get_value_labels, set_value_labels))}
    }
}

fn render_na_values_field(column: ColumnHandle) -> impl IntoView {
    let get_value = move || {
        join_list(
            &column
                .get_settings()
                .typing
                .gap_markers
                .unwrap_or_else(|| column.with_report(|report| report.missing_markers.clone())),
        )
    };
    let set_value = move |text: &str| {
        column.update_settings(|settings| settings.typing.gap_markers = Some(split_list(text)))
    };
    render_field(
        "Missing-value codes",
        render_text_input(
            column.format_aria_label("Missing-value codes"),
            "such as NA, 999",
            get_value,
            move |text| {
                set_value(text);
                Ok(())
            },
        ),
    )
}

fn render_bin_edges_field(column: ColumnHandle) -> impl IntoView {
    let set_value = move |text: &str| {
        let edges: Result<Vec<f64>, _> = split_list(text).iter().map(|edge| edge.parse()).collect();
        let edges = edges.map_err(|_| "Type numbers with commas between them.")?;
        column.update_settings(|settings| settings.edges = edges);
        Ok(())
    };
    let get_value = move || join_list(&column.get_settings().edges);
    render_field(
        "Lower limits of the bins",
        render_text_input(
            column.format_aria_label("Bin edges"),
            "such as 18, 40, 65",
            get_value,
            set_value,
        ),
    )
}

fn render_blank_value_field(column: ColumnHandle) -> impl IntoView {
    let set_value = move |text: &str| {
        let value = (!text.is_empty()).then(|| text.replace(',', ".").parse()).transpose();
        let value = value.map_err(|_| "Type a number, or nothing.")?;
        column.update_settings(|settings| settings.typing.blank_value = value);
        Ok(())
    };
    let get_value = move || {
        column.get_settings().typing.blank_value.map(|value| value.to_string()).unwrap_or_default()
    };
    render_field(
        "A blank means",
        render_text_input(
            column.format_aria_label("Blank value"),
            "such as 0",
            get_value,
            set_value,
        ),
    )
}

fn render_conversion_field(column: ColumnHandle) -> impl IntoView {
    let set_value = move |text: &str| {
        let conversion = (!text.is_empty()).then(|| text.parse()).transpose();
        let conversion =
            conversion.map_err(|_| "Type 100,2 to multiply the values under 2 by 100.")?;
        column.update_settings(|settings| settings.typing.conversion = conversion);
        Ok(())
    };
    let get_value = move || {
        column.get_settings().typing.conversion.map(|value| value.to_string()).unwrap_or_default()
    };
    render_field(
        "Second unit: factor, limit",
        render_text_input(
            column.format_aria_label("Unit conversion"),
            "such as 100,2",
            get_value,
            set_value,
        ),
    )
}

fn build_options_with_inferred<T: Copy + Display>(choices: &[T]) -> Vec<(Option<T>, String)> {
    let explicit_options = choices.iter().map(|&choice| {
        (Some(choice), capitalize_first_letter(&choice.to_string().replace('-', " ")))
    });
    [(None, "Guessed".to_owned())].into_iter().chain(explicit_options).collect()
}

fn render_decimal_separator_field(column: ColumnHandle) -> impl IntoView {
    let set_value = move |separator| {
        column.update_settings(|settings| settings.typing.decimal_mark = separator)
    };
    let get_value = move || column.get_settings().typing.decimal_mark;
    render_field(
        "Decimal mark",
        render_select(
            column.format_aria_label("Decimal mark"),
            || build_options_with_inferred(DecimalMark::ALL),
            get_value,
            set_value,
        ),
    )
}

fn render_date_order_field(column: ColumnHandle) -> impl IntoView {
    let set_value =
        move |order| column.update_settings(|settings| settings.typing.date_order = order);
    let get_value = move || column.get_settings().typing.date_order;
    render_field(
        "Day and month",
        render_select(
            column.format_aria_label("Date order"),
            || build_options_with_inferred(DateOrder::ALL),
            get_value,
            set_value,
        ),
    )
}

fn render_level_order_editor(column: ColumnHandle) -> impl IntoView {
    // Sort the current levels by the requested order, so that a change shows before the worker
    // responds.
    let get_ordered_levels = move || {
        let (requested_order, mut levels) = (
            column.get_settings().typing.order,
            column.with_report(|report| report.levels.clone()),
        );
        levels.sort_by_key(|level| {
            requested_order
                .iter()
                .position(|requested_level| {
                    normalize_level(requested_level) == normalize_level(level)
                })
                .unwrap_or(usize::MAX)
        });
        levels
    };
    let render_level = move |level: String| {
        let name = StoredValue::new(level.clone());
        let move_level = move |event: leptos::ev::MouseEvent, offset: isize| {
            // Moving a button in the DOM removes its focus, so restore it.
            let button = event_target::<web_sys::HtmlElement>(&event);
            request_animation_frame(move || _ = button.focus());
            let mut order = get_ordered_levels();
            let from_index =
                order.iter().position(|other_level| *other_level == *name.read_value());
            let to_index = from_index
                .and_then(|from_index| from_index.checked_add_signed(offset))
                .filter(|&to_index| to_index < order.len());
            if let Some((from_index, to_index)) = from_index.zip(to_index) {
                order.swap(from_index, to_index);
                column.update_settings(|settings| {
                    (settings.typing.kind, settings.typing.order) = (Some(Kind::Ordered), order)
                });
            }
        };
        view! {
            <li>
                <button aria-label=format!("Move {level} earlier") on:click=move |event| move_level(event, -1)>"‹"</button>
                {level.clone()}
                <button aria-label=format!("Move {level} later") on:click=move |event| move_level(event, 1)>"›"</button>
            </li>
        }
    };
    view! {
        <div class="field full-width">
            <span>"Levels, from lowest to highest"</span>
            <ol class="levels"><For each=get_ordered_levels key=String::clone children=render_level /></ol>
            <p class="secondary-text" hidden=move || !get_ordered_levels().is_empty()>"It has too many levels to list."</p>
        </div>
    }
}
