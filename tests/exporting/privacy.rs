//! Tests that exports without row-level data reveal only the row count of a cluster below the
//! disclosure threshold.

use std::io::Cursor;

use calamine::{Reader, Xlsx};
use itertools::Itertools;
use motley_analysis::explanation::{ClusterTotal, SurvivalSummary};
use motley_analysis::formats::Document;
use motley_cluster::model::SavedModel;
use motley_report::export::{
    ExportContext, ExportError, ExportFormat, ExportOptions, SqlDialect, plots,
};
use motley_report::text::{Describe, Title};
use motley_table::data::ValueFormat;
use motley_test_support::archives::extract_text;
use motley_test_support::paths::read_case_file;
use motley_test_support::session::{TestSession, open_session, parse_settings};

use crate::models::predict_table;

const SINGLETON_CLUSTER_FRAGMENT: &str =
    "k=3&method=hierarchical&linkage=average&outcome=bill&total=income";

fn read_singleton_case() -> String {
    String::from_utf8(read_case_file("faults/one-row-cluster.csv")).unwrap()
}

fn get_cluster_sizes(session: &TestSession) -> &[usize] {
    &session.0.report().get_clusters(session.0.report().selected_method.unwrap()).unwrap().sizes
}

/// Returns the lowercase text of the export in `export_format`. For a workbook or deck,
/// concatenates all XML parts.
fn export_lowercase_text(
    session: &mut TestSession,
    export_format: ExportFormat,
    options: &ExportOptions,
) -> String {
    extract_text(&session.export_bytes(export_format, options).0).to_lowercase()
}

#[test]
fn exports_omit_values_and_name_of_singleton_cluster() {
    let mut session = open_session(
        read_singleton_case(),
        parse_settings(&format!("{SINGLETON_CLUSTER_FRAGMENT}&method=louvain&answer=hierarchical")),
    )
    .run_to_completion();
    assert_eq!(get_cluster_sizes(&session), [100, 100, 1]);
    let name =
        ExportContext::from_selected_clustering(&mut session.0).unwrap().collect_cluster_names()[2]
            .to_lowercase();
    let sensitive_values = ["bishopx", "871111", "871,111", "7771.11", "7,771", &name];

    let exports = [
        ExportFormat::Crosstabs,
        ExportFormat::Report,
        ExportFormat::Deck,
        ExportFormat::TypingTool,
        ExportFormat::TypingModel,
    ];
    let exports = exports.into_iter().chain(SqlDialect::ALL.map(ExportFormat::Sql));
    let mut files = exports
        .map(|export_format| {
            (
                format!("{export_format:?}"),
                export_lowercase_text(&mut session, export_format, &ExportOptions::default()),
            )
        })
        .collect_vec();
    let plots = plots::render_plot_files(&mut session.0, &ExportOptions::default()).unwrap();
    assert!(plots.svgs.iter().any(|(_, svg)| svg.contains("job: nurse")));
    let (_, embedding_svg) = plots.svgs.iter().find(|(name, _)| name == "groups").unwrap();
    assert!(!embedding_svg.contains("3. ") && embedding_svg.contains("2. "));
    files.extend(plots.svgs.into_iter().chain(plots.tables));
    for ((file_name, text), sensitive_value) in files.iter().cartesian_product(sensitive_values) {
        assert!(
            !text.to_lowercase().contains(sensitive_value),
            "{file_name} contains {sensitive_value}"
        );
    }

    let unrestricted_options = ExportOptions { example_rows: true, ..ExportOptions::default() };
    for export_format in [
        ExportFormat::Crosstabs,
        ExportFormat::Report,
        ExportFormat::Deck,
        ExportFormat::Sql(SqlDialect::Sqlite),
    ] {
        assert!(
            export_lowercase_text(&mut session, export_format, &unrestricted_options)
                .contains(&name),
            "{export_format:?}"
        );
    }
}

/// The expected statistics are computed from the same table without the row of the singleton
/// cluster.
#[test]
fn exported_statistics_exclude_suppressed_cluster() {
    let extend_line = |(index, line): (usize, &str)| match index {
        0 => format!("{line},w,days,dead"),
        201 => format!("{line},77,9999,1"),
        _ => format!("{line},{},{},{}", 1 + index % 3, 5 + index * 37 % 401, index % 5 % 2),
    };
    let lines = read_singleton_case().lines().enumerate().map(extend_line).collect_vec();
    let roles = "&type.w=number&row-weights=w&survival=days,dead=1&outcome=job&describe=town";
    let [mut complete_session, mut reduced_session] =
        [(202, 3), (201, 2)].map(|(line_count, k)| {
            open_session(
                lines[..line_count].join("\n"),
                parse_settings(&format!("{SINGLETON_CLUSTER_FRAGMENT}{roles}&k={k}")),
            )
            .run_to_completion()
        });
    assert_eq!(get_cluster_sizes(&complete_session), [100, 100, 1]);

    let read_crosstab = |session: &mut TestSession| {
        let mut workbook = Xlsx::new(Cursor::new(
            session.export_bytes(ExportFormat::Crosstabs, &ExportOptions::default()).0,
        ))
        .unwrap();
        let sheet = workbook.worksheet_range("Crosstabs").unwrap();
        let rows = sheet.rows().skip(1).filter(|row| row[3] != calamine::Data::Empty);
        rows.map(|row| row[..6].iter().join("|")).sorted().collect_vec()
    };
    for (actual, expected) in
        read_crosstab(&mut complete_session).iter().zip_eq(&read_crosstab(&mut reduced_session))
    {
        assert_eq!(actual, expected);
    }

    let [actual, expected] = [&mut complete_session, &mut reduced_session].map(|session| {
        ExportContext::from_redacted_clustering(&mut session.0, &ExportOptions::default())
            .unwrap()
            .explanation
    });
    // The suppressed cluster also has a high income. A name that set the first cluster apart from
    // it would reveal that.
    assert_eq!(actual.clusters[0].name, expected.clusters[0].name);
    // A format holds the range of its whole column, which is not exported, so formats are compared
    // by their output.
    let [actual_survival, expected_survival] = [&actual, &expected].map(|explanation| {
        let survival = explanation.survival.clone().unwrap();
        let tick_labels = survival
            .ticks
            .iter()
            .map(|&time| survival.time_format.format_value(time))
            .collect_vec();
        (SurvivalSummary { time_format: ValueFormat::default(), ..survival }, tick_labels)
    });
    assert_eq!(actual_survival, expected_survival);
    for (actual, expected) in actual.clusters.iter().zip(&expected.clusters) {
        for (actual, expected) in actual.totals.iter().zip_eq(&expected.totals) {
            assert_eq!(actual.describe(), expected.describe());
            assert_eq!(
                &ClusterTotal { format: expected.format.clone(), ..actual.clone() },
                expected
            );
        }
        assert_eq!(actual.outcomes[0].overall, expected.outcomes[0].overall);
        assert!(actual.outcomes.iter().all(|outcome| outcome.format_title() != "job: Bishopx"));
        assert!((actual.proportion - expected.proportion * 200.0 / 201.0).abs() < 1e-12);
    }
    assert_eq!((actual.clusters[2].weight, actual.clusters[2].proportion), (None, 1.0 / 201.0));
}

#[test]
fn suppressing_middle_cluster_keeps_indices_aligned() {
    let format_row = |row: usize| match row {
        0..2 => format!("{},40\n", row),
        2..60 => format!("{},{}\n", row % 7, row % 3),
        _ => format!("{},{}\n", 200 + row % 7, 200 + row % 3),
    };
    let table = format!("x,y\n{}", (0..100).map(format_row).join(""));
    let mut session =
        open_session(&table, parse_settings("k=2&method=famd&plain&weight.x=0.01&edit=split 1"))
            .run_to_completion();
    assert_eq!(get_cluster_sizes(&session), [58, 2, 40]);

    let export_context =
        ExportContext::from_redacted_clustering(&mut session.0, &ExportOptions::default()).unwrap();
    let y_profile =
        export_context.explanation.columns.iter().find(|column| column.name == "y").unwrap();
    let medians = y_profile.lines[0].cells.iter().map(|cell| cell.value).collect_vec();
    assert_eq!(medians[..3], [Some(1.0), None, Some(201.0)]);

    let model = SavedModel::from_json(
        &session.export_bytes(ExportFormat::TypingModel, &ExportOptions::default()).0,
    );
    let model = model.unwrap();
    let predictions = predict_table(&model, "x,y\n3,1\n203,201\n");
    assert_eq!(model.label_mapping, [Some(0), Some(2)]);
    assert_eq!(predictions.get_cluster_numbers()[1], Some(2), "the tags are 1a, 1b and 2");
}

#[test]
fn fully_suppressed_table_exports_no_statistics() {
    let table =
        "x,kind,bill\n1,ash,7001\n2,ash,7002\n3,ash,7003\n8,elm,7004\n9,elm,7005\n9.5,elm,7006\n";
    let mut session =
        open_session(table, parse_settings("k=2&method=hierarchical&outcome=bill&total=bill"))
            .run_to_completion();
    for export_format in [ExportFormat::Crosstabs, ExportFormat::Report, ExportFormat::Deck] {
        let text = export_lowercase_text(&mut session, export_format, &ExportOptions::default());
        assert!(text.contains("fewer than 5 rows") && !text.contains("7,00"), "{export_format:?}");
    }
    let sql = ExportFormat::Sql(SqlDialect::Sqlite).write_to(
        &mut session.0,
        &ExportOptions::default(),
        &mut Vec::new(),
    );
    assert!(matches!(sql, Err(ExportError::OnlyTinyClusters)));
}
