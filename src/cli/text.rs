//! Human-readable text output of the CLI.

use std::io;

use comfy_table::{CellAlignment, Table, presets};
use itertools::Itertools;
use motley_analysis::explanation::ClusterProfile;
use motley_analysis::scheduler::JobError;
use motley_analysis::session::Session;
use motley_analysis::session::query::ClassParameters;
use motley_analysis::session::{
    ColumnReport, MigrationStatus, PredictionSummary, Report, TableReport,
};
use motley_analysis::settings::MethodId;
use motley_analysis::settings::Role;
use motley_report::export::ExportError;
use motley_report::presentation::{
    self, ClusterCard, Headline, ShadedTable, SolutionCard, StabilityRating,
    describe_dominant_column, tables,
};
use motley_report::text::{
    Describe, capitalize_first_letter, describe_items, describe_log_rank_test,
    describe_unused_role, find_period_warning, format_list, format_thousands, pluralize,
    quote_name,
};

use super::cluster_output::ClusterOutput;

/// Formats the result of `motley cluster`: the headline, cluster descriptions, scores and notices.
pub fn format_cluster_output(
    &ClusterOutput { session, explanation, notices, replication }: &ClusterOutput,
) -> String {
    let (report, profiles) = (session.report(), &explanation.clusters);
    let cards = profiles.iter().enumerate().map(|(cluster, profile)| {
        format_card(
            profile,
            &ClusterCard::new(profile, explanation),
            report.get_stability(cluster).map(StabilityRating::new),
        )
    });
    let survival = explanation.survival.as_ref().map(describe_log_rank_test);
    let findings = replication.iter().flat_map(|replication| &replication.findings).collect_vec();
    let replication = replication.map(|replication| {
        let mut table = replication.table.clone();
        for ([header, _], profile) in table.headers.iter_mut().zip(profiles) {
            header.clone_from(&profile.tag);
        }
        replication
            .findings
            .iter()
            .map(|line| sanitize_text(line))
            .chain([format_statistics_table(&table)])
            .join("\n")
    });
    let warning = find_period_warning(session.dataset().source_table.notices());
    let printed_lines = warning.iter().chain(findings).collect_vec();
    let notices =
        notices.iter().filter(|notice| !printed_lines.contains(notice)).cloned().collect_vec();
    let trailing_sections = [
        survival,
        replication,
        format_target(report),
        format_solutions(report),
        format_class_model(session),
        Some(format_scores(report)),
        format_agreement(report),
        format_notices(&notices),
    ];
    warning
        .into_iter()
        .chain(format_headline(report))
        .chain(cards)
        .chain(trailing_sections.into_iter().flatten())
        .join("\n\n")
}

/// Formats the result of `motley assign`: cluster proportions, migrations and notices.
pub fn format_prediction_summary(summary: &PredictionSummary) -> String {
    let proportions = format_statistics_table(&tables::build_prediction_table(summary));
    let format_migrations = |status: MigrationStatus| {
        let names = summary
            .migrations
            .as_ref()?
            .iter_with_status(status)
            .map(|migration| &migration.identifier)
            .collect_vec();
        (!names.is_empty()).then(|| {
            sanitize_text(&format!(
                "{}: {}.",
                capitalize_first_letter(status.as_str()),
                format_list(&names)
            ))
        })
    };
    let migrations = tables::build_migration_table(summary).map(|table| {
        [format_statistics_table(&table)]
            .into_iter()
            .chain(MigrationStatus::CHANGED_STATUSES.into_iter().filter_map(format_migrations))
            .join("\n")
    });
    let (warnings, notices): (Vec<_>, Vec<_>) =
        summary.notices.iter().partition(|notice| notice.is_period_mismatch());
    let sections = describe_items(&warnings).into_iter().chain([proportions]).chain(migrations);
    sections.chain(format_notices(&describe_items(&notices))).join("\n\n")
}

/// Formats the result of `motley columns`: the table size, one row per column, and notices,
/// starting with `inference_notices`.
pub fn format_table_report(report: &TableReport, inference_notices: &[String]) -> String {
    let build_row = |column: &ColumnReport| {
        let exclusion_reason = describe_unused_role(&column.role);
        vec![
            column.name.clone(),
            column.kind.to_string(),
            if exclusion_reason.is_none() { "yes" } else { "no" }.to_owned(),
            format_thousands(column.missing_count),
            exclusion_reason.unwrap_or_else(|| column.reason.describe()),
        ]
    };
    let size = format!(
        "{}, {}",
        pluralize(report.row_count, "row"),
        pluralize(report.columns.len(), "column")
    );
    let columns = format_aligned_table(
        ["column", "type", "used", "missing", "reason"],
        report.columns.iter().map(build_row),
        3..4,
    );
    let column_notices = report.columns.iter().flat_map(|column| &column.notices);
    let redundancy_notices =
        report.columns.iter().filter(|column| column.role == Role::Used).filter_map(|column| {
            Some(format!(
                "Column {}: {}.",
                quote_name(&column.name),
                column.redundancy.as_ref()?.describe()
            ))
        });
    let notices = report
        .notices
        .iter()
        .chain(column_notices)
        .map(Describe::describe)
        .chain(redundancy_notices)
        .collect_vec();
    [size, columns]
        .into_iter()
        .chain(format_notices(&[inference_notices, &notices].concat()))
        .join("\n\n")
}

/// Formats `error` and its causes on one line. A common I/O error is replaced by its fix.
pub fn format_error(error: &anyhow::Error) -> String {
    let describe_cause = |cause: &(dyn std::error::Error + 'static)| {
        let io_error = match cause.downcast_ref() {
            Some(ExportError::Io(io_error)) => Some(io_error),
            _ => cause.downcast_ref::<io::Error>(),
        };
        match io_error.map(io::Error::kind) {
            Some(io::ErrorKind::NotFound) => "there is no such file. Check its name and folder.",
            Some(io::ErrorKind::PermissionDenied) => {
                "permission was denied. Check the permissions of the file and its folder."
            }
            Some(io::ErrorKind::IsADirectory) => "it is a folder. Add a file name.",
            Some(io::ErrorKind::StorageFull) => {
                "the disk is full. Free some space, or choose another folder."
            }
            _ => return cause.to_string(),
        }
        .to_owned()
    };
    sanitize_text(&error.chain().map(describe_cause).join(": "))
}

/// Replaces the control characters in `text` with spaces, so that input data cannot inject terminal
/// escape sequences.
pub fn sanitize_text(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn format_headline(report: &Report) -> Option<String> {
    let Headline { sentence, caveat, rationale, dominant_column } =
        Headline::new(report, report.selected_method?)?;
    let alternative_k = report
        .recommendation
        .as_ref()
        .map(|recommendation| &recommendation.alternative_k)
        .filter(|counts| !counts.is_empty());
    let alternatives_hint = alternative_k
        .map(|counts| format!("Other values to try for --k: {}.", format_list(counts)));
    let dominant_column_hint = dominant_column.map(|column| {
        format!("{} To exclude it, pass --ignore.", describe_dominant_column(&column))
    });
    let lines = [Some(sentence), caveat, Some(rationale), alternatives_hint, dominant_column_hint];
    Some(lines.iter().flatten().map(|line| sanitize_text(line)).join("\n"))
}

fn format_card(
    profile: &ClusterProfile,
    card: &ClusterCard,
    stability: Option<StabilityRating>,
) -> String {
    let stability = stability.map_or(String::new(), |stability| format!(", {}", stability.text));
    let mut lines = vec![format!("{} – {}{stability}", card.title, card.size)];
    lines.extend(card.iter_outcome_sentences());
    lines.extend(describe_items(&profile.features[..card.features.len()]));
    if !card.other_features.is_empty() {
        lines.push(format!("{}:", ClusterCard::OTHER_FEATURES_HEADING));
        let other_features = &profile.other_features[..card.other_features.len()];
        lines.extend(other_features.iter().map(|feature| format!("  {}", feature.describe())));
    }
    lines.extend(card.terms.iter().map(|(title, sentence)| format!("{title}: {sentence}")));
    lines.extend(
        card.rule.iter().map(|rule| format!("Rule: {}. {}", rule.text, rule.accuracy_text)),
    );
    lines.iter().map(|line| sanitize_text(line)).join("\n   ")
}

fn format_target(report: &Report) -> Option<String> {
    let target = report.target.as_ref()?;
    let table = presentation::build_target_table(target)
        .filter(|_| report.selected_method == Some(MethodId::TARGET));
    let lines = [sanitize_text(&presentation::describe_target(target))].into_iter();
    Some(lines.chain(table.as_ref().map(format_statistics_table)).join("\n"))
}

fn format_solutions(report: &Report) -> Option<String> {
    let cards = SolutionCard::list_cards(report);
    let format_card = |SolutionCard { method, title, details }: &SolutionCard| {
        sanitize_text(&format!("- {method}: {title}. {}.", details.join(". ")))
    };
    match cards.len() {
        0 => None,
        1 => Some("No alternative solution is both reproducible and different.".to_owned()),
        _ => Some(format!(
            "Solutions (choose one with --answer)\n{}",
            cards.iter().map(format_card).join("\n")
        )),
    }
}

/// Formats the fit table, the parameters and the average posteriors of a method with a likelihood.
fn format_class_model(session: &Session) -> Option<String> {
    let report = session.report();
    let parameters = ClassParameters::new(session, report.selected_method?)
        .filter(|_| !report.fit_table.is_empty())?;
    let tables = [
        presentation::build_fit_table(&report.fit_table),
        presentation::build_item_table(&parameters),
        presentation::build_posterior_table(&parameters),
    ];
    Some(tables.iter().map(format_statistics_table).join("\n\n"))
}

fn format_scores(report: &Report) -> String {
    let failures = report.results.iter().filter_map(|result| match &result.clusters {
        Err(JobError::Failed(failure)) => {
            Some(format!("{} failed. {}", result.method, failure.describe()))
        }
        _ => None,
    });
    [format_statistics_table(&rename_method_rows(tables::build_score_table(report), report))]
        .into_iter()
        .chain(failures)
        .join("\n")
}

fn format_agreement(report: &Report) -> Option<String> {
    let mut table = rename_method_rows(tables::build_agreement_table(report), report);
    "Agreement (ARI)".clone_into(&mut table.row_header_title);
    for (number, (name, _)) in (1..).zip(&mut table.rows) {
        *name = format!("{number:>2} {name}");
    }
    (table.rows.len() > 1).then(|| format_statistics_table(&table))
}

/// Renames the rows of `table` to the method names that `--method` accepts.
fn rename_method_rows(mut table: ShadedTable, report: &Report) -> ShadedTable {
    for ((name, _), result) in table.rows.iter_mut().zip(&report.results) {
        *name = result.method.to_string();
    }
    table
}

/// Formats `table` with right-aligned values and only the first line of each header.
fn format_statistics_table(table: &ShadedTable) -> String {
    let headers =
        [&table.row_header_title].into_iter().chain(table.headers.iter().map(|[first, _]| first));
    format_aligned_table(headers, table.iter_text_rows().skip(1), 1..table.headers.len() + 1)
}

fn format_notices(notices: &[String]) -> Option<String> {
    let lines = notices.iter().map(|notice| format!("- {}", sanitize_text(notice))).join("\n");
    (!notices.is_empty()).then(|| format!("Notes\n{lines}"))
}

fn format_aligned_table(
    headers: impl IntoIterator<Item = impl ToString>,
    rows: impl Iterator<Item = Vec<String>>,
    numeric_columns: std::ops::Range<usize>,
) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(headers.into_iter().map(|header| header.to_string()));
    table.add_rows(rows.map(|row| row.iter().map(|cell| sanitize_text(cell)).collect_vec()));
    for (column_index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if numeric_columns.contains(&column_index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
