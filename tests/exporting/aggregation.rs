//! Tests for aggregating order lines to one row per customer, and for applying the saved
//! aggregation to a later period.

use std::iter::chain;

use itertools::Itertools;
use motley_analysis::formats::Document;
use motley_analysis::session::{MigrationStatus, Notice, PredictionSummary};
use motley_analysis::settings::Role;
use motley_cluster::model::SavedModel;
use motley_report::export::ExportFormat;
use motley_report::presentation::build_prompts;
use motley_report::text::Describe;
use motley_table::aggregation::{Aggregate, AggregationError, AggregationNotice};
use motley_table::line_numbers::LineNumbers;
use motley_table::read::ReadNotice;
use motley_test_support::assert_has_notice;
use motley_test_support::paths::{find_real_tables, get_dataset_path, read_case_file};
use motley_test_support::session::{
    TestSession, get_method_id, open_file, open_session, parse_settings,
};

use crate::models::{open_with_model, predict_table, save_and_load_model};

const ORDER_LINES_CSV: &str = "order_id,date,customer,town,category,amount
1,2024-01-01,Ann Ltd,Leeds,tea,10.10
1,2024-01-01,Ann Ltd,Leeds,mugs,20.20
2,2024-03-01,ANN LTD ,Leeds,tea,5
3,2024-03-10,Ann Ltd,Leeds,tea,7
4,2024-01-10,Bo,York,mugs,900
5,2024-03-11,Bo,York,mugs,700
6,2024-02-10,Cy,York,tea,12
7,2024-02-11,,York,tea,99
";

fn export_aggregated_rows(fragment: &str) -> Vec<String> {
    let mut session = open_session(
        ORDER_LINES_CSV,
        parse_settings(&format!("per=customer&k=2&method=famd{fragment}")),
    )
    .run_to_completion();
    let column_count = session.0.dataset().source_table.column_names().len();
    session
        .export_text(ExportFormat::Csv, get_method_id("famd"))
        .lines()
        .map(|line| line.split(',').take(column_count).join(","))
        .collect()
}

fn list_aggregation_notices(summary: &PredictionSummary) -> Vec<AggregationNotice> {
    let notices = summary.notices.iter().filter_map(|notice| match notice {
        Notice::Read(ReadNotice::Aggregation(notice)) => Some(notice.clone()),
        _ => None,
    });
    notices.collect()
}

fn round_to_months(day_count: usize) -> usize {
    (day_count as f64 * 12.0 / 365.25).round() as usize
}

#[test]
fn default_aggregation_derives_expected_customer_columns() {
    let expected = [
        "customer,number of orders,days since last order,amount,usual amount,category: tea,town",
        "Ann Ltd,3,1,42.3,7,75,Leeds",
        "Bo,2,0,1600,800,0,York",
        "Cy,1,30,12,12,100,York",
    ];
    assert_eq!(export_aggregated_rows(""), expected);
    let table_report =
        open_session(ORDER_LINES_CSV, parse_settings("per=customer")).0.build_table_report();
    assert_eq!(table_report.columns.last().unwrap().role, Role::Descriptive);
    let ReadNotice::Aggregated { missing_entity_lines, .. } = &table_report.notices[0] else {
        panic!("unexpected notices: {:?}", table_report.notices)
    };
    assert_eq!(*missing_entity_lines, LineNumbers::new(9..10));
}

#[test]
fn aggregation_respects_user_settings() {
    let lines = export_aggregated_rows(
        "&summarise.amount=usual&summarise.town=&summarise.category=count&where.date=<2024-03-05",
    );
    assert_eq!(
        lines[..2],
        [
            "customer,number of orders,number of different category,days since last order,usual amount",
            "Ann Ltd,2,2,0,10.1"
        ]
    );
    let session =
        open_session(ORDER_LINES_CSV, parse_settings("per=customer&summarise.town=total"));
    let expected = AggregationError::UnsupportedAggregate {
        entity_column: "customer".into(),
        column: "town".into(),
        aggregate: Aggregate::Total,
    };
    assert_eq!(session.0.get_error(), Some(&expected.into()));
}

#[test]
fn toggling_aggregation_resets_run_comparison() {
    let mut session =
        open_session(ORDER_LINES_CSV, parse_settings("k=2&method=famd")).run_to_completion();
    for (group_by, row_count) in [(Some("customer"), 3), (None, 8)] {
        session.0.apply_settings(motley::Settings {
            per: group_by.map(str::to_owned),
            ..session.0.settings().clone()
        });
        session = session.run_to_completion();
        assert_eq!(
            (session.get_labels("famd").len(), &session.0.report().changes),
            (row_count, &None)
        );
    }
}

#[test]
fn later_file_reports_migration_status_per_customer() {
    let mut session = open_session(
        ORDER_LINES_CSV,
        parse_settings("per=customer&k=2&method=famd&where.category=!%3D"),
    )
    .run_to_completion();
    let model = save_and_load_model(&mut session, get_method_id("famd"));
    assert_eq!(predict_table(&model, ORDER_LINES_CSV).get_column("change"), ["stayed"; 3]);
    let later_table = ORDER_LINES_CSV.lines().filter(|line| !line.contains("Cy")).join("\n")
        + "\n8,2024-04-01,ann ltd,Leeds,mugs,9000\n9,2024-04-01,Ann Ltd,Leeds,mugs,9000\n10,2024-04-01,Ann Ltd,Leeds,mugs,9000\n\
           11,2024-04-01,Di,Hull,tea,8\n12,2024-04-01,Eve,Hull,,8\n";
    let predictions = predict_table(&model, later_table);
    assert_eq!(predictions.get_column("change"), ["moved", "stayed", "new"]);
    assert_eq!(predictions.get_column("previous_cluster"), ["1", "2", ""]);
    let migrations = predictions.summary.migrations.unwrap();
    assert_eq!(
        migrations
            .iter_with_status(MigrationStatus::Departed)
            .map(|migration| &migration.identifier)
            .collect_vec(),
        ["Cy"]
    );
}

#[test]
fn aggregation_totals_match_pandas() {
    // Each case is (path, key, amount column, customer count, order count, total), from pandas.
    let built_in_case =
        (get_dataset_path("invented-orders.csv"), "customer_id", "amount", 119, 678.0, 243_513.17);
    let real_cases = find_real_tables(&["exports/order_lines.csv"])
        .into_iter()
        .map(|path| (path, "CUSTOMERNAME", "SALES", 92, 307.0, 10_032_628.85));
    for (path, key, amount_column, customer_count, order_count, total) in
        chain([built_in_case], real_cases)
    {
        let session = open_file(path, &format!("per={key}"));
        let dataset = session.0.dataset();
        let sum_column = |name: &str| {
            let values = &dataset.find_column(name).unwrap().values;
            (0..customer_count).map(|row| values.get(row).unwrap()).sum::<f64>()
        };
        assert_eq!(dataset.source_table.row_count(), customer_count);
        assert_eq!(sum_column("number of orders"), order_count);
        assert!((sum_column(amount_column) - total).abs() < 0.01, "{}", sum_column(amount_column));
        let mut names = dataset.source_table.column_names().iter();
        assert!(names.all(|name| name == key || !name.to_lowercase().contains("_id")));
    }
}

const BUILT_IN_ORDERS_CSV: &str = include_str!("../../samples/invented-orders.csv");

fn fit_model(table: &str, fragment: &str) -> SavedModel {
    save_and_load_model(
        &mut open_session(table, parse_settings(&format!("k=2&method=famd&{fragment}")))
            .run_to_completion(),
        get_method_id("famd"),
    )
}

fn select_lines(customer: &str) -> String {
    ORDER_LINES_CSV
        .lines()
        .filter(|line| line.contains("order_id") || line.contains(customer))
        .join("\n")
}

#[test]
fn single_inactive_customer_keeps_recency() {
    let predictions =
        predict_table(&fit_model(ORDER_LINES_CSV, "per=customer"), select_lines("Cy"));
    assert_eq!(predictions.get_column("days since last order"), ["30"]);
    assert_eq!(predictions.get_column("change"), ["stayed"]);
    assert_has_notice!(
        list_aggregation_notices(&predictions.summary),
        AggregationNotice::ModelDateUsed { model_date, .. } if model_date.to_string() == "2024-03-11"
    );

    let model = fit_model(ORDER_LINES_CSV, "per=customer&as-of=2024-04-01");
    assert_eq!(
        predict_table(&model, select_lines("Cy")).get_column("days since last order"),
        ["51"]
    );
    let later_table = format!("{ORDER_LINES_CSV}8,2024-04-10,Bo,York,tea,1\n");
    assert_eq!(
        predict_table(&model, later_table).get_column("days since last order"),
        ["31", "0", "60"]
    );
}

#[test]
fn saved_filter_accepts_a_file_without_its_level() {
    let model = fit_model(ORDER_LINES_CSV, "per=customer&where.category=!%3Dmugs");
    assert_eq!(predict_table(&model, select_lines("Cy")).get_column("amount"), ["12"]);
}

#[test]
fn as_of_excludes_later_lines() {
    assert_eq!(
        export_aggregated_rows("&as-of=2024-03-01")[1..3],
        ["Ann Ltd,2,0,35.3,17.65,66.67,Leeds", "Bo,1,51,900,900,0,York"]
    );
    let session = open_session(ORDER_LINES_CSV, parse_settings("per=customer&as-of=2024-03-01"));
    let expected = AggregationNotice::AfterAsOf {
        as_of: "2024-03-01".parse().unwrap(),
        lines: LineNumbers::new([5, 7].into_iter()).unwrap(),
    };
    assert_eq!(session.0.build_table_report().notices[1], ReadNotice::Aggregation(expected));
    let session = open_session(ORDER_LINES_CSV, parse_settings("per=customer&as-of=2023-12-31"));
    let expected = AggregationError::NoLinesByDate {
        entity_column: "customer".into(),
        as_of: "2023-12-31".parse().unwrap(),
    };
    assert_eq!(session.0.get_error(), Some(&expected.into()));
}

#[test]
fn changing_as_of_keeps_the_model() {
    let mut session =
        open_with_model(&fit_model(BUILT_IN_ORDERS_CSV, "per=customer_id"), BUILT_IN_ORDERS_CSV)
            .run_to_completion();
    for (as_of, row_count) in [("2025-01-31", 57), ("2026-06-30", 119)] {
        session.0.apply_settings(motley::Settings {
            as_of: as_of.parse().ok(),
            ..session.0.settings().clone()
        });
        session = session.run_to_completion();
        assert!(session.0.get_loaded_model().is_some());
        assert_eq!(
            (session.get_labels("famd").len(), &session.0.report().changes),
            (row_count, &None)
        );
    }
}

#[test]
fn excluded_customers_are_not_new() {
    let table =
        format!("{ORDER_LINES_CSV}8,2024-02-01,Di,Hull,tea,400\n9,2024-02-02,Eve,Hull,mugs,30\n");
    let later_table =
        format!("{table}10,2024-04-01,Cy,York,mugs,5\n11,2024-04-01,Fay,Hull,mugs,9\n");
    for (filter, expected) in [
        ("where.amount=>20", &["Cy"][..]),
        ("where.town=!%3DHull", &["Di", "Eve"]),
        ("where.category=%3Dmugs", &["Cy"]),
    ] {
        let predictions =
            predict_table(&fit_model(&table, &format!("per=customer&{filter}")), &later_table);
        assert!(predictions.get_column("change").contains(&"previously excluded"));
        let migrations = predictions.summary.migrations.unwrap();
        let list_customers = |status| {
            migrations.iter_with_status(status).map(|migration| &migration.identifier).collect_vec()
        };
        assert_eq!(list_customers(MigrationStatus::PreviouslyExcluded), expected, "{filter}");
        assert_eq!(list_customers(MigrationStatus::New), ["Fay"], "{filter}");
    }
}

#[test]
fn shorter_period_is_reported_first() {
    let model = fit_model(BUILT_IN_ORDERS_CSV, "per=customer_id");
    let one_month_csv = String::from_utf8(read_case_file("faults/orders-one-month.csv")).unwrap();
    let outlier_date_csv = format!("{one_month_csv}10001,2025-01-05,K-003,west,coffee,102.77\n");
    for table in [&one_month_csv, &outlier_date_csv] {
        let notice = predict_table(&model, table).summary.notices.remove(0);
        let Notice::Read(ReadNotice::Aggregation(AggregationNotice::PeriodMismatch {
            fitted_period: fitted,
            day_count: days,
        })) = notice
        else {
            panic!("{notice:?}")
        };
        assert_eq!(
            (round_to_months(fitted.day_count), fitted.is_minimum, round_to_months(days)),
            (12, false, 1)
        );
    }
    let TestSession(session) = open_with_model(&model, &one_month_csv);
    let prompts = build_prompts(&session.build_table_report(), session.settings());
    assert!(
        prompts[0]
            .text
            .contains(&predict_table(&model, &one_month_csv).summary.notices[0].describe())
    );
    let later_predictions =
        predict_table(&model, include_str!("../../samples/invented-orders-later.csv"));
    let notices = list_aggregation_notices(&later_predictions.summary);
    assert!(
        !notices.iter().any(|notice| matches!(notice, AggregationNotice::PeriodMismatch { .. }))
    );
}

#[test]
fn version_3_model_reports_missing_reference_date() {
    let model = include_bytes!("../fixtures/model-3/owners/recommended.json");
    let model = SavedModel::from_json(model).unwrap();
    let predictions = predict_table(&model, read_case_file("faults/orders-one-month.csv"));
    let notices = list_aggregation_notices(&predictions.summary);
    // The fitted period is a lower bound, of 10 whole months.
    assert_has_notice!(
        notices,
        AggregationNotice::PeriodMismatch { fitted_period: fitted, day_count: days }
            if fitted.is_minimum && (305..335).contains(&fitted.day_count) && round_to_months(*days) == 1
    );
    assert_has_notice!(notices, AggregationNotice::ModelDateUnknown { .. });
}
