//! Tables whose columns need an inference or another shape before they can be clustered.

use std::fs;

use itertools::Itertools;
use motley_analysis::session::TableReport;
use motley_analysis::settings::{MethodId, Role, Settings};
use motley_cluster::labels::Label;
use motley_cluster::metrics::CrossTabulation;
use motley_report::export::ExportFormat;
use motley_report::text::Describe;
use motley_table::data::Kind;
use motley_table::inference::{Inference, Suggestion};
use motley_table::read::{ReadOptions, SourceTable};
use motley_test_support::paths::{get_shared_path, read_case_file};
use motley_test_support::session::{TestSession, open_file, open_session, parse_settings};

fn read_kind(name: &str) -> String {
    String::from_utf8(read_case_file(&format!("kinds/{name}.csv"))).unwrap()
}

fn open_kind(name: &str, fragment: &str) -> TestSession {
    open_session(read_kind(name), parse_settings(fragment))
}

pub fn build_table_report(session: &TestSession) -> TableReport {
    TableReport::new(session.0.dataset(), session.0.settings())
}

/// Returns the names of the columns of `session` that have `role`.
pub fn list_columns_with_role(session: &TestSession, role: &Role) -> Vec<String> {
    let columns = build_table_report(session).columns.into_iter();
    columns.filter(|column| column.role == *role).map(|column| column.name).collect()
}

/// Returns the recommended k, and the ARI with every `step`-th line of the truth file of `name`.
fn score_clusters(session: TestSession, name: &str, step: usize) -> (usize, f64) {
    let labels = session.run_until(|_| true).get_labels("recommended");
    let truth = read_kind(&format!("{name}.truth"));
    let class_names = truth.lines().skip(1).unique().collect_vec();
    let classes = truth.lines().skip(1).step_by(step);
    let classes = classes.map(|class| class_names.iter().position(|&name| name == class).unwrap());
    let rows = classes.zip_eq(&labels).map(|(class, label)| (class, label.unwrap().into(), 1.0));
    (labels.iter().unique().count(), CrossTabulation::new(rows).compute_ari())
}

/// Opens the table called `name` with its suggestion accepted.
fn accept_suggestion(name: &str) -> (Suggestion, TestSession) {
    let suggestion = build_table_report(&open_kind(name, "")).suggestion.unwrap();
    let mut settings = Settings::default();
    settings.accept_suggestion(&suggestion);
    (suggestion, open_session(read_kind(name), settings))
}

#[test]
fn default_settings_recover_planted_clusters() {
    for (name, expected_k, min_ari) in [
        ("place_columns", 2, 0.7),
        ("coordinates", 3, 0.99),
        ("blank_means_none", 3, 0.99),
        ("top_ranks", 3, 0.9),
        ("rank_in_cell", 3, 0.99),
        ("zero_no_answer", 3, 0.95),
        ("survey_weight", 3, 0.9),
        ("durations", 3, 0.99),
        ("circular", 2, 0.99),
    ] {
        let (k, ari) = score_clusters(open_kind(name, ""), name, 1);
        assert!(k == expected_k && ari > min_ari, "{name}: k = {k}, ARI = {ari}");
    }
    let workbook = open_session(read_case_file("kinds/codebook_sheet.xlsx"), Settings::default());
    assert_eq!(score_clusters(workbook, "codebook_sheet", 1), (3, 1.0));
}

#[test]
fn each_inference_is_reported_and_can_be_disabled() {
    for (name, inference, column_count) in [
        ("place_columns", Inference::Location, 3),
        ("coordinates", Inference::Location, 2),
        ("blank_means_none", Inference::BlankZeros, 24),
        ("top_ranks", Inference::BlankRanks, 9),
        ("rank_in_cell", Inference::Rankings, 1),
        ("zero_no_answer", Inference::MissingZeros, 12),
    ] {
        let [enabled, disabled] = [String::new(), format!("no-infer={inference}")]
            .map(|fragment| build_table_report(&open_kind(name, &fragment)));
        let [(reported_inference, names)] = &enabled.inferences[..] else { panic!("{name}") };
        assert_eq!((*reported_inference, names.len()), (inference, column_count));
        assert_eq!(disabled.inferences, []);
        let summarize_column = |report: &TableReport| {
            let column = report.columns.iter().find(|column| column.name == names[0]).unwrap();
            (column.role.clone(), column.kind, column.missing_count)
        };
        assert_ne!(summarize_column(&enabled), summarize_column(&disabled), "{name}");
    }
}

#[test]
fn accepted_suggestions_recover_planted_clusters() {
    let (suggestion, session) = accept_suggestion("size_effect");
    assert!(matches!(suggestion, Suggestion::Proportions(names) if names.len() == 5));
    assert!(matches!(score_clusters(session, "size_effect", 1), (3, 0.95..)));

    let (suggestion, session) = accept_suggestion("mixed_units");
    assert!(matches!(suggestion, Suggestion::ConvertUnits(columns) if columns.len() == 3));
    assert_eq!(score_clusters(session, "mixed_units", 1), (3, 1.0));

    // Each patient has five consecutive lines.
    assert_eq!(score_clusters(accept_suggestion("long_format").1, "long_format", 5), (3, 1.0));

    let partition =
        accept_suggestion("transposed").1.run_until(|_| true).get_partition("recommended");
    assert_eq!(partition, [(1..=10).collect_vec(), (11..=20).collect_vec()]);
}

#[test]
fn separator_and_letter_case_do_not_change_clusters() {
    let cluster_table = |table: String| -> Vec<Option<Label>> {
        open_session(table, Settings::default()).run_until(|_| true).get_labels("recommended")
    };
    for name in ["coordinates", "top_ranks", "rank_in_cell", "durations", "circular"] {
        let table = read_kind(name);
        let expected_labels = cluster_table(table.clone());
        assert_eq!(cluster_table(table.replace(',', "\t")), expected_labels, "{name}");
        assert_eq!(cluster_table(table.to_uppercase()), expected_labels, "{name}");
    }
}

#[test]
fn location_is_clustered_if_table_has_little_else() {
    let keep_last_cells = |name: &str, cell_count: usize| {
        let table = read_kind(name);
        let mut lines = table.lines().map(|line| line.rsplit(',').take(cell_count).join(","));
        open_session(lines.join("\n"), Settings::default())
    };
    let coordinates = keep_last_cells("coordinates", 2);
    assert_eq!(list_columns_with_role(&coordinates, &Role::Used), ["longitude", "latitude"]);

    let hierarchy = build_table_report(&keep_last_cells("place_columns", 4));
    let weights = hierarchy.columns.iter().map(|column| column.weight).collect_vec();
    assert_eq!(weights, [1.0 / 3.0, 1.0 / 3.0, 1.0 / 3.0, 1.0]);
}

#[test]
fn earlier_output_columns_are_not_inputs() {
    let table = read_kind("durations");
    let mut session = open_session(&table, Settings::default()).run_to_completion();
    let method = MethodId::RECOMMENDED;
    let output = session.export_text(ExportFormat::Csv, method);
    let reopened = open_session(output, Settings::default());
    assert!(build_table_report(&reopened).columns.len() > 3);
    assert_eq!(
        list_columns_with_role(&reopened, &Role::Used),
        ["elapsed", "avg_pace", "heart_rate"]
    );
}

#[test]
fn clock_values_are_durations_or_times_of_day() {
    let list_kinds = |name: &str| {
        build_table_report(&open_kind(name, ""))
            .columns
            .iter()
            .map(|column| column.kind)
            .collect_vec()
    };
    assert_eq!(list_kinds("durations"), [Kind::Duration, Kind::Duration, Kind::Number]);
    assert_eq!(list_kinds("circular")[0], Kind::Circular);
    // The first cells are 1:42:09 and 32:55.
    let session = open_kind("durations", "");
    assert_eq!(session.0.dataset().columns[0].as_numbers()[..2], [6129.0, 1975.0]);
}

#[test]
fn orders_with_creation_time_are_offered_aggregation() {
    let format_order = |index: usize| {
        let (day, minute, amount) = (1 + index % 28, index % 60, 5 + index * 7 % 90);
        format!(
            "#{},c{}@example.com,2024-03-{day:02} 09:{minute:02}:00,{amount}",
            1001 + index,
            index * index % 61
        )
    };
    let table = format!("Name,Email,Created at,Total\n{}", (0..300).map(format_order).join("\n"));
    let notices =
        build_table_report(&open_session(&table, Settings::default())).columns.remove(1).notices;
    assert!(format!("{notices:?}").contains("Repeated"), "{notices:?}");
    let customers = build_table_report(&open_session(&table, parse_settings("per=Email")));
    assert_eq!(customers.row_count, 31);
    assert!(customers.columns.iter().any(|column| column.name.contains("Created at")));
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn real_tables_are_read_as_their_owners_intend() {
    let open_table = |name: &str| open_file(get_shared_path(&format!("data/segmented/{name}")), "");
    let list_used = |name: &str| list_columns_with_role(&open_table(name), &Role::Used);
    for (name, unused_column) in [
        ("masculinity.csv", "weight"),
        ("masculinity.csv", "educ3"),
        ("masculinity.csv", "educ4"),
        ("cities.xlsx", "clusterID"),
    ] {
        assert!(!list_used(name).contains(&unused_column.to_owned()), "{unused_column}");
    }
    let hcv = build_table_report(&open_table("hcv.csv"));
    assert!(hcv.columns[1].name == "Category" && hcv.columns[1].is_likely_outcome);
    let suggestion = build_table_report(&open_table("als.csv")).suggestion;
    assert!(
        matches!(suggestion, Some(Suggestion::ConvertUnits(columns)) if columns[0].0.starts_with("Hematocrit"))
    );
    assert_eq!(build_table_report(&open_table("nci60.csv")).row_count, 64);
    assert_eq!(list_used("nci60.csv").len(), 6830);

    let r_file = fs::read(get_shared_path("cases/kinds/other_formats.rds")).unwrap();
    let error = SourceTable::from_bytes(&r_file, &ReadOptions::default()).err().unwrap();
    assert!(error.describe().contains("readRDS"));
}
