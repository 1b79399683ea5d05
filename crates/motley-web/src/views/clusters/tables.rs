//! Reporting panels for studies: crosstabs, Table 1 and the typing tool.

use itertools::Itertools;
use leptos::prelude::*;
use leptos::task::spawn_local;
use motley_analysis::session::EvaluateTypingToolQuery;
use motley_analysis::settings::MAX_QUESTION_COUNT;
use motley_report::export::csv::format_tsv;
use motley_report::export::{ExportFormat, ExportOptions, render_journal_table};
use motley_report::presentation::Term;
use motley_report::presentation::{
    CrosstabFormat, CrosstabQuery, TableWithFootnote, describe_accuracy, tables,
};

use super::context::ClusterContext;
use crate::clipboard;
use crate::widgets::{
    render_copy_button, render_copyable_table, render_field, render_html_table,
    render_panel_with_terms, render_scroll_area, render_select,
};

/// The number of table rows shown initially.
const INITIAL_ROW_LIMIT: usize = 120;

/// Renders the crosstabs of every column by cluster.
pub fn render_crosstabs_panel(context: ClusterContext) -> impl IntoView {
    let crosstab_format = RwSignal::new(CrosstabFormat::Proportions);
    let get_format_options = || {
        [
            (CrosstabFormat::Proportions, "Column percentages"),
            (CrosstabFormat::Counts, "Counts"),
            (CrosstabFormat::Indexes, "Indexes"),
        ]
        .map(|(crosstab_format, text)| (crosstab_format, text.to_owned()))
        .into()
    };
    let response = context
        .app
        .create_query_signal(move || Some(CrosstabQuery(context.method, crosstab_format.get())));
    let content = view! {
        <div class="toolbar">
            {render_field("Show as", render_select("Show as", get_format_options, move || crosstab_format.get(), move |value| crosstab_format.set(value)))}
            {render_download_button(context, "Download crosstabs", ExportFormat::Crosstabs)}
        </div>
        {render_table_with_footnote("Crosstabs", response)}
    };
    render_panel_with_terms(
        "Crosstabs",
        "Every category of every column, by group.",
        &[Term::INDEX],
        content,
    )
}

/// Renders the table of cluster characteristics in the "Table 1" format of journals.
pub fn render_table_one_panel(context: ClusterContext) -> impl IntoView {
    let response = context
        .app
        .create_query_signal(move || Some(CrosstabQuery(context.method, CrosstabFormat::TableOne)));
    let copy_table = move |_| {
        let Some(table) = response.get() else { return };
        spawn_local(async move {
            let message = match clipboard::copy_html(
                &render_journal_table(&table),
                &format_tsv(table.table.iter_text_rows()),
            )
            .await
            {
                true => "Table 1 is copied. Paste it into your paper.",
                false => "The browser would not copy it. The workbook of crosstabs has it too.",
            };
            context.app.info_message.set(Some(message.to_owned()));
        });
    };
    let content = view! {
        <div class="toolbar"><button disabled=move || response.read().is_none() on:click=copy_table>"Copy for Word"</button></div>
        {render_table_with_footnote("Table 1", response)}
    };
    render_panel_with_terms(
        "Table 1",
        "The table of group characteristics for a journal article.",
        &[Term::MEDIAN, Term::SMD],
        content,
    )
}

/// Renders the typing tool's controls, cross-validated accuracy and confusion matrix.
pub fn render_typing_tool_panel(context: ClusterContext) -> impl IntoView {
    let app = context.app;
    let response = app.create_query_signal(move || Some(EvaluateTypingToolQuery(context.method)));
    let get_count_options = || {
        let fixed_options = (1..=MAX_QUESTION_COUNT).map(|count| (Some(count), count.to_string()));
        [(None, "Automatic".to_owned())].into_iter().chain(fixed_options).collect()
    };
    let set_question_count =
        move |count| app.update_settings_immediately(|settings| settings.questions = count);
    let render_accuracy = move || {
        let (accuracy, clusters) = (
            response.get()?,
            (0..context.cluster_count)
                .map(|cluster| {
                    (context.get_cluster_tag(cluster), context.get_cluster_name(cluster))
                })
                .collect_vec(),
        );
        Some(view! {
            <p class="finding">{describe_accuracy(&accuracy)}</p>
            <div class="two-columns">
                {render_copyable_table("Accuracy", render_html_table("numeric-table accuracy-table", tables::build_accuracy_table(&accuracy)))}
                {render_copyable_table("Confusion", render_html_table("numeric-table confusion", tables::build_confusion_table(&accuracy, &clusters)))}
            </div>
        })
    };
    let content = view! {
        <div class="toolbar">
            {render_field("Questions", render_select("Questions", get_count_options, move || app.settings.read().questions, set_question_count))}
            {render_download_button(context, "Download typing tool", ExportFormat::TypingTool)}
            {render_download_button(context, "Save it as a model", ExportFormat::TypingModel)}
        </div>
        {render_accuracy}
    };
    render_panel_with_terms(
        "Typing tool",
        "A short questionnaire that assigns a new person to a group.",
        &[Term::CROSS_VALIDATION],
        content,
    )
}

fn render_download_button(
    ClusterContext { app, .. }: ClusterContext,
    caption: &'static str,
    format: ExportFormat,
) -> impl IntoView {
    let on_click = move |_| app.start_export(format, ExportOptions::default());
    view! { <button disabled=move || !app.is_done() on:click=on_click>{caption}</button> }
}

fn render_table_with_footnote(
    name: &'static str,
    response: ReadSignal<Option<TableWithFootnote>>,
) -> impl IntoView {
    let row_limit = RwSignal::new(INITIAL_ROW_LIMIT);
    let render_table = move || {
        let mut table = response.get()?.table;
        table.rows.truncate(row_limit.get());
        Some(render_html_table("numeric-table full-width crosstab", table))
    };
    let is_fully_shown = move || {
        response.read().as_ref().is_none_or(|table| table.table.rows.len() <= row_limit.get())
    };
    view! {
        {render_scroll_area(name, render_table)}
        {render_copy_button(name, move || format_tsv(response.get().unwrap_or_default().table.iter_text_rows()))}
        <button class="link" hidden=is_fully_shown on:click=move |_| *row_limit.write() *= 4>"Show more lines"</button>
        <p class="secondary-text">{move || response.read().as_ref().map(|table| table.footnote.clone())}</p>
    }
}
