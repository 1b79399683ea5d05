//! Self-contained, printable HTML report of a clustering result. It contains no scripts.

mod methods_paragraph;
mod notebook;

use itertools::Itertools;
use maud::{DOCTYPE, Html, html};
pub use methods_paragraph::MethodsParagraphQuery;
pub(crate) use methods_paragraph::build_methods_paragraph;
use motley_analysis::explanation::ClusterProfile;
use motley_analysis::session::query::{ListRowsQuery, Query, RowFilter, RowRecord, RowSelection};
use motley_analysis::session::{ColumnReport, Notice, Session};
use motley_analysis::settings::{MethodId, Role};
pub use notebook::render_notebook_html;

use super::findings::{self, OutcomeComparison};
use super::{ExportContext, ExportError, ExportOptions, plots};
use crate::plot::{Theme, format_css_color};
use crate::presentation::{
    self, ClusterCard, FeatureLine, Headline, ShadedTable, StabilityRating, TableWithFootnote,
    build_table_one, explain_cluster_count, tables,
};
use crate::text::{
    Title, describe_log_rank_test, describe_notice, describe_survival_event, describe_unused_role,
    format_score, format_thousands, get_embedding_caption,
};
use motley_analysis::explanation::MIN_REPORTABLE_ROW_COUNT;

const MAX_PROFILE_ROWS: usize = 40;
/// Blocks all scripts and external resources, regardless of the content of the input cells.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

/// Renders the report for the selected clustering of `session` as an HTML document.
///
/// # Errors
/// Returns an error if `session` has no clustering result.
pub(crate) fn render_report(
    session: &mut Session,
    options: &ExportOptions,
) -> Result<String, ExportError> {
    let method = session.report().selected_method.ok_or(ExportError::NoClusters)?;
    let example_rows = options.example_rows.then(|| collect_example_rows(session, method));
    let context = ExportContext::from_redacted_clustering(session, options)?;
    let (report, clusters) = (context.session.report(), &context.explanation.clusters);
    let mut table_report = context.session.build_table_report();
    exclude_suppressed_missing_values(&mut table_report.columns, &context);
    // The tail compression notice lists thresholds that the rows of a suppressed cluster are likely
    // to exceed, so it is omitted.
    let notices = (report.notices.iter()).filter(|notice| {
        context.suppressed_rows.is_none() || !matches!(notice, Notice::CompressedTails(_))
    });
    let mut profile_table = tables::build_profile_table(&context.explanation);
    profile_table.rows.truncate(MAX_PROFILE_ROWS);
    let survival = context
        .explanation
        .survival
        .as_ref()
        .zip(tables::build_at_risk_table(&context.explanation));
    let crosstab = survival.is_some().then(|| context.build_crosstab()).transpose()?;

    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(CONTENT_SECURITY_POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (context.format_title()) }
                style { (Html::from_already_escaped_const(include_str!("report.css"))) }
            }
            body {
                (render_headline(&context))
                (render_findings(&context))
                h2 { "The groups at a glance" }
                (render_shaded_table(&tables::build_overview_table(&context.explanation, context.clusters)))
                h2 { "Each group, compared with the others" }
                div.cards { @for (cluster, profile) in clusters.iter().enumerate() { (render_cluster_card(&context, cluster, profile)) } }
                h2 { "Profile of the groups" }
                p.secondary-text { "The columns that differ most between the groups come first. A cell is shaded if the group is higher or lower than the others." }
                (render_shaded_table(&profile_table))
                @if let Some(rows) = &example_rows { h2 { "Typical " (context.row_noun.plural()) } (render_row_table(&table_report.columns, &context.clusters.tags, rows)) }
                @if let Some(crosstab) = &crosstab { h2 { "Table 1" } (Html::from_already_escaped(render_journal_table(&build_table_one(crosstab, &context.explanation, context.session)))) }
                @if let Some((survival, at_risk)) = &survival {
                    h2 { "Survival" }
                    (render_figure(plots::draw_survival_curves(&context), &format!("The event is {}. {}", describe_survival_event(survival), describe_log_rank_test(survival))))
                    (render_shaded_table(at_risk))
                }
                (render_solutions(&context))
                h2 { "Map of the groups" }
                (render_figure(plots::draw_labeled_embedding(&context), context.get_embedding().map_or("", |embedding| get_embedding_caption(embedding, method.embedding))))
                @if let Some(rationale) = explain_cluster_count(report, context.session.settings().k) {
                    h2 { "Appendix: the number of groups" }
                    p { (rationale) }
                    (render_shaded_table(&tables::build_k_score_table(&report.scores_over_k, report.k_criterion)))
                    (render_figure(plots::draw_scores_by_k(report), &format!("{}, for each number of groups.", report.k_criterion.format_title())))
                }
                (render_class_model(&context))
                h2 { "Appendix: method" }
                p { (build_methods_paragraph(&context)) }
                h2 { "Appendix: comparison of methods" }
                div.embedding-grid { @for result in &report.results { (render_figure(plots::draw_embedding_thumbnail(&context, result.method), result.method.title)) } }
                (render_shaded_table(&tables::build_score_table(report)))
                h3 { "Agreement between methods (adjusted Rand index)" }
                (render_shaded_table(&tables::build_agreement_table(report)))
                h2 { "Appendix: how each column was used" }
                (render_column_table(&table_report.columns))
                ul.secondary-text { @for notice in notices { li { (describe_notice(notice, &context.row_noun)) } } }
            }
        }
    };
    Ok(page.into_string())
}

/// Renders the summary, and a table for each outcome and total.
fn render_findings(context: &ExportContext) -> Html {
    let comparisons = OutcomeComparison::list_all(context);
    html! {
        h2 { "Summary" }
        ul { @for (label, text) in findings::list_findings(context, &comparisons) { li { b { (label) ": " } (text) } } }
        p.secondary-text { (findings::list_row_notes(context).join(" ")) }
        @for comparison in &comparisons {
            h2 { (comparison.title) " by group" }
            (render_shaded_table(&comparison.build_table(context, &comparison.clusters)))
            p.secondary-text { (comparison.notes.join(" ")) }
        }
    }
}

/// Renders the fit table and the parameters of a method with a likelihood.
fn render_class_model(context: &ExportContext) -> Html {
    html! {
        @if let Some(parameters) = context.estimate_class_parameters() {
            h2 { "Appendix: model fit" }
            (render_shaded_table(&presentation::build_fit_table(&context.session.report().fit_table)))
            h3 { "Class parameters" }
            (render_figure(Some(plots::draw_class_parameters(context, &parameters)), &presentation::build_item_plot(&parameters).title))
            (render_shaded_table(&presentation::build_item_table(&parameters)))
            h3 { "Average posterior probabilities" }
            (render_shaded_table(&presentation::build_posterior_table(&parameters)))
        }
    }
}

/// Renders the evaluation of the goal, and the solutions that the search found.
fn render_solutions(context: &ExportContext) -> Html {
    let report = context.session.report();
    let are_large = report
        .solutions
        .iter()
        .flatten()
        .flatten()
        .flat_map(|solution| &solution.sizes)
        .all(|&size| size >= 2 * MIN_REPORTABLE_ROW_COUNT);
    html! {
        @if let Some(target) = &report.target {
            h2 { "Test of the goal" }
            p { (presentation::describe_target(target)) }
            @if let Some(table) = presentation::build_target_table(target).filter(|_| are_large) { (render_shaded_table(&table)) }
        }
        @if let Some(table) = findings::build_alternatives_table(context) {
            h2 { "Other ways to group the " (context.row_noun.plural()) }
            p.secondary-text { (findings::describe_alternatives(context).join(" ")) }
            (render_shaded_table(&table))
        }
    }
}

/// Renders `table` and its `footnote` as journal-style HTML, with horizontal rules at the top,
/// below the header and at the bottom. Styles are inline so that word processors preserve them.
pub fn render_journal_table(TableWithFootnote { table, footnote }: &TableWithFootnote) -> String {
    const BORDER_STYLE: &str = "1px solid #000";
    let get_alignment = |column_index: usize| if column_index == 0 { "left" } else { "center" };
    let markup = html! {
        table style={ "border-collapse: collapse; font-size: 9pt; border-top: " (BORDER_STYLE) "; border-bottom: " (BORDER_STYLE) } {
            thead { tr { @for (column_index, header) in table.iter_text_rows().take(1).flatten().enumerate() {
                th style={ "padding: 2px 6px; border-bottom: " (BORDER_STYLE) "; text-align: " (get_alignment(column_index)) } { (header) }
            } } }
            @for row in table.iter_text_rows().skip(1) {
                tr { @for (column_index, cell) in row.iter().enumerate() { td style={ "padding: 1px 6px; border: 0; text-align: " (get_alignment(column_index)) } { (cell) } } }
            }
        }
        p style="font-size: 8pt" { (footnote) }
    };
    markup.into_string()
}

fn collect_example_rows(session: &mut Session, method: MethodId) -> Vec<RowRecord> {
    let build_query = |page| ListRowsQuery {
        method,
        selection: RowSelection::All,
        filter: RowFilter::Typical,
        search: String::new(),
        sort: None,
        page_index: page,
    };
    (0..)
        .map_while(|page_index| {
            Some(build_query(page_index).execute(session)?.rows).filter(|rows| !rows.is_empty())
        })
        .flatten()
        .collect()
}

fn render_headline(context: &ExportContext) -> Html {
    html! {
        p.secondary-text { "Cluster analysis of " (context.row_noun.format_count(context.prepared_data.row_counts.clustered_count)) }
        @if let Some(headline) = Headline::new(context.session.report(), context.method) {
            @match &context.session.settings().title {
                Some(title) => { h1 { (title) } p { b { (headline.sentence) } } },
                None => h1 { (headline.sentence) },
            }
            p { (headline.rationale) }
            @if let Some(caveat) = headline.caveat { p { (caveat) } }
        }
        ul.secondary-text { @for notice in &context.clusters.notices { li { (describe_notice(notice, &context.row_noun)) } } }
    }
}

/// Wraps `svg` in a figure with `caption`. It is inserted unescaped, because plotters has already
/// escaped all its text.
fn render_figure(svg: Option<String>, caption: &str) -> Html {
    html! { @if let Some(svg) = svg { figure { (Html::from_already_escaped(svg)) figcaption.secondary-text { (caption) } } } }
}

fn render_cluster_card(context: &ExportContext, cluster: usize, profile: &ClusterProfile) -> Html {
    let card = ClusterCard::new(profile, &context.explanation);
    let stability = context.clusters.get_stability(cluster).map(StabilityRating::new);
    let render_features = |lines: &[FeatureLine]| html! { ul { @for line in lines { li { b { (line.column_title) ": " } (line.sentence) } } } };
    html! {
        article style={ "border-color: " (format_css_color(Theme::Light.get_palette_color(context.clusters.colors[cluster]))) } {
            h3 { (card.title) }
            p.secondary-text { (card.size) @if let Some(stability) = stability { ", " (stability.text) } }
            @if let Some(reason) = card.suppression_note { p.secondary-text { (reason) } }
            @for sentence in card.iter_outcome_sentences() { p { b { (sentence) } } }
            (render_features(&card.features))
            @if !card.other_features.is_empty() { p.secondary-text { (ClusterCard::OTHER_FEATURES_HEADING) ":" } (render_features(&card.other_features)) }
            @for (title, sentence) in &card.terms { p { b { (title) ": " } (sentence) } }
            @if let Some(rule) = &card.rule { p.secondary-text { "Simple rule: " (rule.text) ". " (rule.accuracy_text) } }
        }
    }
}

fn render_shaded_table(table: &ShadedTable) -> Html {
    html! {
        table {
            thead { tr { th { (table.row_header_title) } @for header in &table.headers { th { (header.join(" ")) } } } }
            @for (name, cells) in &table.rows {
                tr { th { (name) } @for cell in cells { td style={ "background: " (format_css_color(Theme::Light.get_shade_color(0.8 * cell.shade))) } { (cell.text) } } }
            }
        }
    }
}

fn render_row_table(columns: &[ColumnReport], tags: &[String], rows: &[RowRecord]) -> Html {
    let iter_used_columns = || {
        columns
            .iter()
            .filter(|column| column.role == Role::Used && !column.is_derived())
            .map(|column| column.source_index)
            .unique()
    };
    html! {
        table {
            thead { tr { th { "Line" } th { "Group" } @for column_index in iter_used_columns() { th { (columns[column_index].name) } } } }
            @for row in rows {
                tr {
                    td { (row.line_number) }
                    td { @if let Some(prediction) = row.prediction { (tags[usize::from(prediction.cluster)]) } }
                    @for column_index in iter_used_columns() { td { (row.cells.get(column_index).map_or("", String::as_str)) } }
                }
            }
        }
    }
}

/// Subtracts the suppressed rows from the missing-value counts of `columns`. Otherwise their counts
/// could be derived by comparison with the crosstab.
fn exclude_suppressed_missing_values(columns: &mut [ColumnReport], context: &ExportContext) {
    let dataset = context.session.dataset();
    let rows = (0..dataset.source_table.row_count())
        .filter(|&row| context.is_row_suppressed(row))
        .collect_vec();
    for (report, column) in columns.iter_mut().zip(&dataset.columns) {
        let missing_count = rows.iter().filter(|&&row| column.values.get(row).is_none()).count();
        report.missing_count = report.missing_count.saturating_sub(missing_count);
    }
}

/// Renders the type, missing count, weight and role of `columns`. Parser notices are omitted
/// because they quote individual cells.
fn render_column_table(columns: &[ColumnReport]) -> Html {
    html! {
        table {
            thead { tr { @for header in ["Column", "Type", "Missing values", "Weight", "Use"] { th { (header) } } } }
            @for column in columns {
                tr {
                    th { (column.name) @if let Some(label) = &column.label { ": " (label) } }
                    td { (column.kind) }
                    td { (format_thousands(column.missing_count)) }
                    td { @if column.role == Role::Used { (format_score(Some(column.weight.into()))) } }
                    td { (describe_unused_role(&column.role).as_deref().unwrap_or("Used for clustering.")) }
                }
            }
        }
    }
}
