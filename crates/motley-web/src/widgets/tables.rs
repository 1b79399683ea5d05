//! Table components, rendered as HTML or on a canvas.

use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;
use motley_report::export::csv::format_tsv;
use motley_report::presentation::{ShadedCell, ShadedTable};
use web_sys::Element;

use super::{PlotWidget, Screen};
use crate::clipboard;

/// Wraps `content` in a keyboard-focusable scroll container, so that wide content does not make the
/// page scroll horizontally.
pub fn render_scroll_area(name: &'static str, content: impl IntoView) -> impl IntoView {
    view! { <div class="scroll-area" role="group" aria-label=name tabindex="0">{content}</div> }
}

/// Renders a cell of the user's table. Long `text` is truncated by CSS.
pub fn render_data_cell(text: String) -> impl IntoView {
    const MAX_UNTRUNCATED_BYTES: usize = 24;
    view! { <td class:truncated={ text.len() > MAX_UNTRUNCATED_BYTES }>{text.clone()}</td> }
}

/// Renders `table` in a scroll container, with a button that copies it as tab-separated text.
pub fn render_copyable_table(name: &'static str, table: impl IntoView) -> impl IntoView {
    let node = NodeRef::<Div>::new();
    let extract_table_text = move || {
        let sections = node
            .get()
            .into_iter()
            .flat_map(|container| iter_children(container.query_selector("table").ok().flatten()));
        let collect_cell_texts = |row| {
            iter_children(Some(row)).map(|cell| cell.text_content().unwrap_or_default()).collect()
        };
        format_tsv(
            sections.flat_map(|section| iter_children(Some(section))).map(collect_cell_texts),
        )
    };
    view! { <div node_ref=node>{render_scroll_area(name, table)}{render_copy_button(name, extract_table_text)}</div> }
}

/// Renders a button that copies the result of `get_text` to the clipboard. `name` completes its
/// accessible name.
pub fn render_copy_button(
    name: &'static str,
    get_text: impl Fn() -> String + 'static,
) -> impl IntoView {
    let caption = RwSignal::new("Copy");
    let on_click = move |_| {
        let text = get_text();
        spawn_local(async move {
            caption.set(if clipboard::copy_text(text).await {
                "Copied"
            } else {
                "Not allowed to copy"
            })
        });
    };
    view! { <span class="export-buttons"><button class="link" aria-label=format!("Copy {name}") on:click=on_click on:blur=move |_| _ = caption.try_set("Copy")>{caption}</button></span> }
}

fn iter_children(parent: Option<Element>) -> impl Iterator<Item = Element> {
    std::iter::successors(
        parent.and_then(|parent| parent.first_element_child()),
        Element::next_element_sibling,
    )
}

/// Renders `table` as a heatmap on a canvas, followed by its text alternative.
pub fn render_heatmap_table(
    screen: Screen,
    name: &'static str,
    table: Memo<ShadedTable>,
) -> impl IntoView {
    let get_css_length = move |axis: usize| format!("{}px", table.read().compute_size()[axis]);
    let format_description = move || format!("{name}. The same figures follow as a table.");
    let plot_widget = PlotWidget::new(screen, RwSignal::default(), move |surface| {
        surface.draw_plot(&*table.read())
    });
    view! {
        {render_scroll_area(name, view! { <div class="plot-container" style:min-width=move || get_css_length(0) style:height=move || get_css_length(1)>{plot_widget.render_canvas(format_description)}</div> })}
        {plot_widget.render_save_buttons(name.to_lowercase())}
        {render_text_alternative(name, table)}
    }
}

/// Renders `table` as the collapsed text alternative to a plot, for screen readers and copying.
pub fn render_text_alternative(name: &'static str, table: Memo<ShadedTable>) -> impl IntoView {
    view! {
        <details class="text-alternative">
            <summary>{name}" as text"</summary>
            {render_copyable_table(name, move || render_html_table("numeric-table", table.get()))}
        </details>
    }
}

/// Renders a shaded table as an HTML table with the CSS `class`.
pub fn render_html_table(
    class: &'static str,
    ShadedTable { row_header_title, headers, rows, .. }: ShadedTable,
) -> impl IntoView {
    let render_header =
        |lines: [String; 2]| view! { <th scope="col">{lines.join(" ").trim().to_owned()}</th> };
    let render_cell = |ShadedCell { text, shade, .. }| {
        view! { <td style=(shade != 0.0).then(|| format!("--heatmap-intensity: {:.2}", shade.abs())) class:negative={ shade < 0.0 }>{text}</td> }
    };
    let render_row = |(name, cells): (String, Vec<ShadedCell>)| {
        let is_nested = name.starts_with(char::is_whitespace);
        view! { <tr class:nested=is_nested><th scope="row">{name}</th>{cells.into_iter().map(render_cell).collect_view()}</tr> }
    };
    view! {
        <table class=class>
            <thead><tr><th scope="col">{row_header_title}</th>{headers.into_iter().map(render_header).collect_view()}</tr></thead>
            <tbody>{rows.into_iter().map(render_row).collect_view()}</tbody>
        </table>
    }
}
