//! The paginated table of the rows in the current selection.

use leptos::prelude::*;
use leptos::task::spawn_local;
use motley_analysis::session::query::{
    ListRowsQuery, ROWS_PER_PAGE, RowFilter, RowRecord, RowSelection, SortKey,
};
use motley_report::export::{CopyRowsQuery, ExportFormat, ExportOptions};
use motley_report::presentation::Term;
use motley_report::text::{Describe, format_percent, format_thousands, pluralize, quote_name};

use super::context::ClusterContext;
use super::row_card;
use crate::app::App;
use crate::clipboard;
use crate::widgets::{
    render_data_cell, render_field, render_list_incrementally, render_live_text_input,
    render_panel_with_terms, render_scroll_area, render_select,
};

/// The number of columns shown initially.
const COLUMNS_PER_PAGE: usize = 30;

type SortState = RwSignal<Option<(SortKey, bool)>>;

/// Renders the table of rows with its filter, search, sort and pagination controls.
pub fn render_rows_panel(context: ClusterContext) -> impl IntoView {
    let (row_filter, search, sort) =
        (RwSignal::new(RowFilter::All), RwSignal::new(String::new()), SortState::default());
    let (page, visible_column_count) = (RwSignal::new(0), RwSignal::new(COLUMNS_PER_PAGE));
    Effect::new(move || {
        let _ = (row_filter.get(), search.read(), sort.get(), context.selection.read());
        page.set(0);
    });
    let build_query = move || {
        let (selection, row_filter, search) =
            (context.selection.get(), row_filter.get(), search.get());
        ListRowsQuery {
            method: context.method,
            selection,
            filter: row_filter,
            search,
            sort: sort.get(),
            page_index: page.get(),
        }
    };
    let response = context.app.create_query_signal(move || Some(build_query()));
    let download_rows = move |_| {
        context.app.start_export(
            ExportFormat::List,
            ExportOptions { rows: Some(build_query()), ..ExportOptions::default() },
        )
    };
    let get_total_count =
        move || response.read().as_ref().map_or(0, |response| response.total_row_count);
    let column_count = Memo::new(move |column_count| {
        response
            .with(|response| Some(response.as_ref()?.rows.first()?.cells.len()))
            .or(column_count.copied())
            .unwrap_or(0)
    });

    let has_excluded_rows =
        Memo::new(move |_| context.app.report.read().row_counts.count_excluded() > 0);
    let has_straight_lined_rows =
        Memo::new(move |_| context.app.report.read().row_counts.straight_lined_count > 0);
    let get_filter_options =
        move || {
            [
                (RowFilter::All, "Every row"),
                (RowFilter::Typical, "The most typical"),
                (RowFilter::Borderline, "The least certain"),
            ]
            .into_iter()
            .chain(has_excluded_rows.get().then_some((RowFilter::Excluded, "The excluded rows")))
            .chain(has_straight_lined_rows.get().then_some((
                RowFilter::StraightLined,
                "Those with the same answer to every rating",
            )))
            .map(|(row_filter, text)| (row_filter, text.to_owned()))
            .collect()
        };
    let get_selection_options = move || {
        let custom_option = match context.selection.get() {
            selection @ RowSelection::Points(_) => {
                Some((selection, "The selection on the map".to_owned()))
            }
            selection @ (RowSelection::Moved(_) | RowSelection::BetweenSnapshots { .. }) => {
                Some((selection, "The rows that moved this way".to_owned()))
            }
            _ => None,
        };
        let cluster_options = (0..context.cluster_count).map(|cluster| {
            (RowSelection::Cluster(cluster as _), context.format_cluster_title(cluster))
        });
        let outlier_option = context
            .get_outlier_count()
            .map(|_| (RowSelection::Outliers, "The unusual rows".to_owned()));
        [(RowSelection::All, "All groups".to_owned())]
            .into_iter()
            .chain(cluster_options)
            .chain(outlier_option)
            .chain(custom_option)
            .collect()
    };
    let render_headers = move || {
        let table = context.app.table_report.get();
        let columns = table
            .iter()
            .flat_map(|table| table.iter_source_columns())
            .take(column_count.get().min(visible_column_count.get()))
            .enumerate();
        let fixed_headers = [
            (SortKey::Line, "Line"),
            (SortKey::Cluster, "Group"),
            (SortKey::Confidence, "Confidence"),
        ]
        .into_iter();
        fixed_headers
            .chain(columns.map(|(index, column)| (SortKey::Column(index), column.name.as_str())))
            .map(|(sort_key, name)| render_sort_header(sort, sort_key, name.to_owned()))
            .collect_view()
    };
    let get_page_length =
        move || response.read().as_ref().map_or(0, |response| response.rows.len());
    let table_rows = render_list_incrementally(get_page_length, move |index| {
        move || {
            Some(render_row(
                context,
                visible_column_count.get(),
                response.read().as_ref()?.rows.get(index)?.clone(),
            ))
        }
    });
    let format_page_range = move || match (page.get() * ROWS_PER_PAGE, get_total_count()) {
        (_, 0) if !search.read().is_empty() => {
            format!("No row contains {}.", quote_name(&search.read()))
        }
        (_, total_count) if total_count <= ROWS_PER_PAGE => {
            context.app.get_row_noun().format_count(total_count)
        }
        (offset, total_count) => format!(
            "{} to {} of {}",
            format_thousands(offset + 1),
            format_thousands(total_count.min(offset + ROWS_PER_PAGE)),
            context.app.get_row_noun().format_count(total_count)
        ),
    };
    let content = view! {
        <div class="toolbar">
            {render_field("Show", render_select("Show", get_filter_options, move || row_filter.get(), move |value| row_filter.set(value)))}
            {render_field("Of", render_select("Of", get_selection_options, move || context.selection.get(), move |value| context.selection.set(value)))}
            {render_field("Search", render_live_text_input("Search", "Text in any cell", search))}
        </div>
        {render_scroll_area("Rows", view! { <table class="data-table row-table"><thead><tr>{render_headers}</tr></thead><tbody>{table_rows}</tbody></table> })}
        <div class="toolbar pagination">
            <span role="status">{format_page_range}</span>
            <button class="link" hidden=move || { visible_column_count.get() >= column_count.get() } on:click=move |_| *visible_column_count.write() += 3 * COLUMNS_PER_PAGE>"Show more columns"</button>
            <button on:click=move |_| copy_rows(context.app, build_query(), get_total_count())>"Copy all these rows"</button>
            <button on:click=download_rows>"Download these rows"</button>
            <button disabled=move || page.get() == 0 on:click=move |_| *page.write() -= 1>"Previous"</button>
            <button disabled=move || { (page.get() + 1) * ROWS_PER_PAGE >= get_total_count() } on:click=move |_| *page.write() += 1>"Next"</button>
        </div>
        {row_card::render_row_card(context, true)}
    };
    render_panel_with_terms(
        "Rows",
        "Choose a line number to see why that row is in its group.",
        &[Term::CONFIDENCE],
        content,
    )
}

fn copy_rows(app: App, query: ListRowsQuery, row_count: usize) {
    app.send_query(CopyRowsQuery(query), move |text| {
        spawn_local(async move {
            let message = match clipboard::copy_text(text.unwrap_or_default()).await {
                true => format!("Copied: {}.", pluralize(row_count, "row")),
                false => "The browser would not copy them. Download them instead.".to_owned(),
            };
            app.info_message.set(Some(message));
        })
    });
}

fn render_sort_header(sort: SortState, sort_key: SortKey, name: String) -> impl IntoView {
    let is_descending = move || {
        sort.get()
            .filter(|&(active_key, _)| active_key == sort_key)
            .map(|(_, is_descending)| is_descending)
    };
    let get_aria_sort = move || {
        is_descending().map(|is_descending| if is_descending { "descending" } else { "ascending" })
    };
    view! { <th scope="col" aria-sort=get_aria_sort><button on:click=move |_| sort.set(Some((sort_key, is_descending() == Some(false))))>{name}</button></th> }
}

fn render_row(
    context: ClusterContext,
    visible_column_count: usize,
    RowRecord { row_index, line_number, prediction, exclusion, cells }: RowRecord,
) -> impl IntoView {
    let focus_row = move |_| context.focus_row(Some(row_index), true);
    view! {
        <tr class:selected=move || context.focused_row.get() == Some(row_index)>
            <th scope="row"><button class="link" aria-label=format!("Explain line {line_number}") on:click=focus_row>{format_thousands(line_number)}</button></th>
            <td class="truncated">{prediction.map(|prediction| context.render_cluster_label(prediction.cluster.into()))}{exclusion.map(|exclusion_reason| format!("Excluded {}", exclusion_reason.describe()))}</td>
            <td>{prediction.map(|prediction| format_percent(prediction.confidence.into()))}</td>
            {cells.into_iter().take(visible_column_count).map(render_data_cell).collect_view()}
        </tr>
    }
}
