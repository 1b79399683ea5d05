//! What stands between the headline and the cards: warnings about the table, the excluded rows, and
//! the suggestions, of which only the most consequential is expanded.

use leptos::prelude::*;
use motley_analysis::row_identity::RowSet;
use motley_analysis::session::Notice;
use motley_analysis::session::query::ExcludeRowsQuery;
use motley_analysis::settings::Settings;
use motley_report::presentation::{SettingsPrompt, build_prompts, build_result_prompts};
use motley_report::text::{describe_notice, pluralize};
use motley_table::filter::Filter;
use motley_table::read::Encoding;

use crate::app::App;
use crate::views::columns::render_encoding_menu;
use crate::widgets::render_chip;

/// A change of settings that the user may want.
#[derive(Clone, PartialEq)]
enum Suggestion {
    Settings(SettingsPrompt),
    /// The number of rows that are mostly missing values.
    MostlyMissing(usize),
    /// The number of rows with the same answer to every rating.
    StraightLined(usize),
    Encoding(Encoding),
}

/// Renders the prompts for the open table. `response_style` is the notice that the clusters mainly
/// reflect it, if they do.
pub fn render_prompts(app: App, response_style: RwSignal<Option<Notice>>) -> impl IntoView {
    let table_change_notices = Memo::new(move |_| {
        use Notice::{ColumnsNotInModel, ExcludedRowsNotFound, SavedColumnsNotFound};
        let mut notices = app.report.read().notices.clone();
        notices.retain(|notice| {
            matches!(
                notice,
                ColumnsNotInModel(_) | ExcludedRowsNotFound(_) | SavedColumnsNotFound(_)
            )
        });
        notices
    });
    let render_notice = move |notice: Notice| view! { <p class="prompt">{describe_notice(&notice, &app.get_row_noun())}</p> };
    view! {
        {move || table_change_notices.get().into_iter().map(render_notice).collect_view()}
        {render_suggestions(app, response_style)}
        {render_exclusions(app)}
    }
}

fn render_suggestions(app: App, response_style: RwSignal<Option<Notice>>) -> impl IntoView {
    let table_prompts = Memo::new(move |_| {
        let table = app.table_report.get();
        table.map(|table| build_prompts(&table, &app.settings.read())).unwrap_or_default()
    });
    let suggestions = Memo::new(move |_| {
        let (report, settings) = (app.report.read(), app.settings.read());
        let encoding =
            app.table_report.get().and_then(|table| table.layout.encoding).filter(|&encoding| {
                settings.read.encoding.is_some() || encoding != Encoding::USUAL[0].0
            });
        let (questions, statements): (Vec<_>, Vec<_>) =
            table_prompts.get().into_iter().partition(SettingsPrompt::is_consequential);
        let result_prompts = build_result_prompts(&report, response_style.get(), &settings);
        let to_positive = |count: usize| (count > 0).then_some(count);
        Vec::from_iter(itertools::chain!(
            questions.into_iter().chain(result_prompts).map(Suggestion::Settings),
            to_positive(report.row_counts.straight_lined_count).map(Suggestion::StraightLined),
            to_positive(report.row_counts.mostly_empty_count).map(Suggestion::MostlyMissing),
            statements.into_iter().map(Suggestion::Settings),
            encoding.map(Suggestion::Encoding),
        ))
    });
    let render_range = move |start: usize, count: usize| {
        let suggestions = suggestions.get().into_iter().skip(start).take(count);
        suggestions.map(|suggestion| render_suggestion(app, suggestion)).collect_view()
    };
    let count_others = move || suggestions.read().len().saturating_sub(1);
    view! {
        <div class="suggestions" hidden=move || suggestions.read().is_empty()>
            {move || render_range(0, 1)}
            <details hidden=move || count_others() == 0>
                <summary>{move || pluralize(count_others(), "more suggestion")}</summary>
                {move || render_range(1, usize::MAX)}
            </details>
        </div>
    }
}

fn render_suggestion(app: App, suggestion: Suggestion) -> AnyView {
    let format_subject = |row_count: usize| {
        let verb = if row_count == 1 { "has" } else { "have" };
        format!("{} {verb}", app.get_row_noun().format_count(row_count))
    };
    match suggestion {
        Suggestion::Settings(prompt) => render_settings_prompt(app, prompt).into_any(),
        Suggestion::MostlyMissing(row_count) => view! {
            <p class="prompt mostly-missing">
                {format_subject(row_count)}" mostly missing values. Such rows are assigned to groups, but are not used for clustering."
                <button class="link" on:click=move |_| app.exclude_rows(ExcludeRowsQuery::MostlyEmpty)>"Exclude them"</button>
            </p>
        }
        .into_any(),
        Suggestion::StraightLined(row_count) => view! {
            <p class="prompt straight-lined">
                {format_subject(row_count)}" the same answer to every rating."
                <button class="link" aria-label="Exclude them: those with one answer" on:click=move |_| app.exclude_rows(ExcludeRowsQuery::StraightLined)>"Exclude them"</button>
            </p>
        }
        .into_any(),
        Suggestion::Encoding(encoding) => view! {
            <p class="prompt encoding">"If some letters look wrong, choose another encoding:"{render_encoding_menu(app, encoding)}</p>
        }
        .into_any(),
    }
}

fn render_settings_prompt(
    app: App,
    SettingsPrompt { topic, text, choices }: SettingsPrompt,
) -> impl IntoView {
    let render_button = move |(caption, new_settings): (String, Settings)| {
        let keeps_read_options = new_settings.read == app.settings.read_untracked().read;
        let apply_choice = move |_| match keeps_read_options {
            true => app.update_settings(|settings| settings.clone_from(&new_settings)),
            false => app.update_read_options(|options| options.clone_from(&new_settings.read)),
        };
        view! { <button class="link" on:click=apply_choice>{caption}</button> }
    };
    view! { <p class=format!("prompt {topic}")>{text}{choices.into_iter().map(render_button).collect_view()}</p> }
}

/// Renders the active filters and manual exclusions. They are read from the settings, not the
/// report, so that one that excludes every row can still be removed.
fn render_exclusions(app: App) -> impl IntoView {
    let filters = Memo::new(move |_| app.settings.read().filters.clone());
    let has_manual_exclusions = Memo::new(move |_| !app.settings.read().set_aside.is_empty());
    let render_filter_chip = move |filter: Filter| {
        let text = format!("Only where {filter}");
        render_chip(text, move || {
            app.update_settings(|settings| {
                settings.filters.retain(|other_filter| *other_filter != filter)
            })
        })
    };
    let clear_exclusions =
        move || app.update_settings(|settings| settings.set_aside = RowSet::default());
    let exclusion_summary = Memo::new(move |_| {
        Notice::from_row_counts(app.report.read().row_counts)
            .map(|notice| describe_notice(&notice, &app.get_row_noun()))
    });
    view! {
        <div class="prompt excluded-rows" hidden=move || filters.read().is_empty() && !has_manual_exclusions.get()>
            {exclusion_summary}
            <ul class="chips">
                {move || filters.get().into_iter().map(render_filter_chip).collect_view()}
                {move || has_manual_exclusions.get().then(|| render_chip("Rows that you excluded".to_owned(), clear_exclusions))}
            </ul>
        </div>
    }
}
