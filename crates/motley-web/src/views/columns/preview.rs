//! A preview of the file's first rows, with controls for the separator, header row and
//! encoding.

use itertools::Itertools;
use leptos::prelude::*;
use motley_report::text::capitalize_first_letter;
use motley_table::read::{Encoding, FileLayout, Header, PreviewRow, Separator};

use crate::app::App;
use crate::widgets::{
    render_checkbox, render_data_cell, render_field, render_scroll_area, render_select,
};

const MAX_PREVIEW_COLUMNS: usize = 100;

/// Renders the read option controls and the first rows of the file.
pub fn render_file_preview(app: App) -> impl IntoView {
    let layout = Memo::new(move |_| Some(app.table_report.get()?.layout.clone()));
    // A rejected read option leaves the layout unchanged, so track the error message to reset the
    // menus.
    move || {
        app.error_message.track();
        layout.get().map(|layout| view! { {render_read_options(app, layout.clone())}{render_preview_rows(layout)} })
    }
}

fn render_read_options(
    app: App,
    FileLayout { separator, encoding, header, preview, is_transposed, .. }: FileLayout,
) -> impl IntoView {
    let separator = separator.map(|current_separator| {
        let get_options = || {
            Separator::ALL
                .iter()
                .map(|&separator| (separator, capitalize_first_letter(&separator.to_string())))
                .collect()
        };
        let set_value = move |separator| {
            app.update_read_options(|read_options| read_options.separator = Some(separator))
        };
        render_field(
            "Separator",
            render_select("Separator", get_options, move || current_separator, set_value),
        )
    });
    let get_options = move || {
        let lines =
            preview.iter().map(|row| (Header::Line(row.line), format!("Line {}", row.line)));
        [(Header::None, "No header".to_owned())].into_iter().chain(lines).collect()
    };
    let header = header.map(|current_header| {
        let set_value = move |header| {
            app.update_read_options(|read_options| read_options.header = Some(header))
        };
        render_field(
            "Header row",
            render_select("Header row", get_options, move || current_header, set_value),
        )
    });
    let encoding = encoding.map(|current_encoding| {
        render_field("Encoding", render_encoding_menu(app, current_encoding))
    });
    let transposition = render_checkbox(
        "Transpose: the samples are in columns",
        move || is_transposed,
        move |transpose| app.update_read_options(|read_options| read_options.transpose = transpose),
    );
    view! { <div class="toolbar">{separator}{header}{encoding}{transposition}</div> }
}

/// Renders a menu of the common encodings with `current_encoding` selected.
pub fn render_encoding_menu(app: App, current_encoding: Encoding) -> impl IntoView {
    let common_encodings = Encoding::USUAL
        .iter()
        .map(|(encoding, region)| (*encoding, format!("{encoding} ({region})")));
    let options = common_encodings
        .chain([(current_encoding, current_encoding.to_string())])
        .unique_by(|option| option.0.to_string())
        .collect_vec();
    let set_value = move |encoding| {
        app.update_read_options(|read_options| read_options.encoding = Some(encoding))
    };
    render_select("Encoding", move || options.clone(), move || current_encoding, set_value)
}

fn render_preview_rows(FileLayout { header, preview, .. }: FileLayout) -> impl IntoView {
    let render_row = |PreviewRow { line, cells, .. }| {
        let cells =
            cells.into_iter().take(MAX_PREVIEW_COLUMNS).map(render_data_cell).collect_view();
        let is_above_header = matches!(header, Some(Header::Line(header)) if line < header);
        view! { <tr class:header=header == Some(Header::Line(line)) class:skipped=is_above_header><th scope="row">{line}</th>{cells}</tr> }
    };
    let body = preview.into_iter().map(render_row).collect_view();
    render_scroll_area(
        "The first rows of the file",
        view! { <table class="data-table"><tbody>{body}</tbody></table> },
    )
}
