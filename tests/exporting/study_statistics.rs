//! Tests of row weights, crosstabs, survival analysis and replication on a second table, against
//! reference values from SciPy, NumPy, lifelines and R.

use std::cmp::Ordering;

use itertools::Itertools;
use motley::Settings;
use motley_analysis::explanation::{ColumnCrosstab, Crosstab};
use motley_analysis::pipeline::ComputationGoal;
use motley_analysis::session::query::Query;
use motley_analysis::session::{Notice, Project, Session};
use motley_analysis::settings::{
    InvalidWeight, Role, RowWeightError, SurvivalError, ValidationError,
};
use motley_report::presentation::{
    ReplicationQuery, build_prompts, build_table_one, find_response_style_notice,
};
use motley_report::text::generate_cluster_names;
use motley_table::line_numbers::LineNumbers;
use motley_table::read::{ReadOptions, SourceTable};
use motley_test_support::assertions::{assert_all_close, assert_close};
use motley_test_support::session::{
    TestSession, build_partition, get_method_id, open_session, parse_settings,
};

use crate::models::{predict_table, save_and_load_model};

const STUDY_SETTINGS_FRAGMENT: &str =
    "k=3&method=famd&ignore=w&describe=age&describe=shoe&outcome=smokes&survival=days,dead=1";

/// Builds a CSV table with clusters of 40, 30 and 20 rows, which are determined only by `x` and
/// `y`.
fn build_study_table() -> String {
    let format_row = |row_index: usize| {
        let cluster = usize::from(row_index >= 40) + usize::from(row_index >= 70);
        let (x, y, weight) = (
            cluster * 100 + row_index % 7,
            cluster * 50 + row_index % 5,
            [0.5, 1.0, 1.5, 3.0][row_index * row_index % 11 % 4],
        );
        let (age, smokes) = (
            20 + row_index * row_index % 37 + cluster * 6,
            if row_index * 7 % 10 < 2 + 3 * cluster { "yes" } else { "no" },
        );
        let (shoe, days, dead) = (
            36 + row_index * 5 % 9,
            5 + row_index * 13 % 50 * (3 - cluster),
            u8::from(!row_index.is_multiple_of(4)),
        );
        format!("{x},{y},{weight},{age},{smokes},{shoe},{days},{dead}\n")
    };
    format!("x,y,w,age,smokes,shoe,days,dead\n{}", (0..90).map(format_row).join(""))
}

fn run_study(extra_fragment: &str) -> TestSession {
    open_session(
        build_study_table(),
        parse_settings(&format!("{STUDY_SETTINGS_FRAGMENT}&plain{extra_fragment}")),
    )
    .run_to_completion()
}

fn find_column_crosstab<'a>(crosstab: &'a Crosstab, name: &str) -> &'a ColumnCrosstab<'a> {
    crosstab.columns.iter().find(|column_crosstab| column_crosstab.column.name == name).unwrap()
}

/// Reference values: SciPy's `kruskal` and `chi2_contingency(correction=False)`, and NumPy's
/// `std(ddof=1)` and `percentile`.
#[test]
fn crosstab_statistics_match_scipy() {
    let mut session = run_study("");
    let explanation = session.0.get_explanation(get_method_id("famd")).unwrap();
    let crosstab = session.0.build_crosstab(get_method_id("famd")).unwrap();
    let age = find_column_crosstab(&crosstab, "age").summaries[1].unwrap();
    assert_all_close(&[age.mean, age.standard_deviation.unwrap()], &[47.033_333, 10.672_179]);
    assert_eq!(age.quartiles, [37.0, 51.0, 55.5]);
    for (name, statistic, p_value) in [
        ("age", 13.920_676, 0.000_948_776),
        ("shoe", 0.178, 0.914_846),
        ("smokes", 20.361_991, 3.788_348e-5),
    ] {
        let test = find_column_crosstab(&crosstab, name).test.unwrap().statistic;
        assert_close(test.get_value_and_df()[0], statistic);
        assert_close(test.compute_p_value() / p_value, 1.0);
    }
    // Four columns are tested and `smokes` has the lowest p-value, so its adjustment factor is 4.
    assert_close(
        find_column_crosstab(&crosstab, "smokes").test.unwrap().adjusted_p_value / 3.788_348e-5,
        4.0,
    );
    assert!(
        ["x", "y", "days", "dead"]
            .iter()
            .all(|name| find_column_crosstab(&crosstab, name).test.is_none())
    );
    let directions = find_column_crosstab(&crosstab, "smokes").levels[1]
        .1
        .iter()
        .map(|cell| cell.unwrap().significance)
        .collect_vec();
    assert_eq!(directions, [Ordering::Less, Ordering::Equal, Ordering::Greater, Ordering::Equal]);

    let lines =
        build_table_one(&crosstab, &explanation, &session.0).table.iter_text_rows().collect_vec();
    let find_line = |prefix: &str| lines.iter().find(|cells| cells[0].starts_with(prefix)).unwrap();
    assert_eq!((&*find_line("age, mean (SD)")[3], &*find_line("age")[5]), ("47.0 (10.7)", "0.90"));
    assert_eq!(
        find_line("smokes")[..5],
        ["smokes: yes, n (%)", "39 (43.3)", "8 (20.0)", "15 (50.0)", "16 (80.0)"]
    );
}

/// Reference values: NumPy's `average` and `cov(aweights=…)`, and R's `svymean`, `svychisq`,
/// `survfit(robust = TRUE)` and `prop.test` on the design-based effective sample size.
#[test]
fn row_weights_apply_to_all_statistics() {
    let mut session = run_study("&row-weights=w&outcome=age");
    let clusters = session.0.get_explanation(get_method_id("famd")).unwrap().clusters.clone();
    assert_eq!(
        clusters.iter().map(|cluster| (cluster.size, cluster.weight.unwrap())).collect_vec(),
        [(40, 50.5), (30, 33.5), (20, 25.5)]
    );
    assert_close(clusters[1].proportion, 33.5 / 109.5);
    assert_all_close(&clusters[1].outcomes[1].interval.unwrap(), &[42.308_101, 50.915_780]);
    assert_all_close(&clusters[1].outcomes[0].interval.unwrap(), &[0.362_940, 0.750_861]);
    let curve = clusters[1].survival.as_ref().unwrap();
    assert_all_close(
        &[30.0, 60.0].map(|time| curve.evaluate_at(time).unwrap().0),
        &[0.746_269, 0.610_484],
    );
    assert_all_close(&curve.evaluate_at(30.0).unwrap().1, &[0.496_900, 0.884_727]);
    assert_all_close(&curve.evaluate_at(60.0).unwrap().1, &[0.374_497, 0.780_387]);

    let crosstab = session.0.build_crosstab(get_method_id("famd")).unwrap();
    let (age, smokers) = (
        find_column_crosstab(&crosstab, "age").summaries[1].unwrap(),
        find_column_crosstab(&crosstab, "smokes").levels[1].1[1].unwrap(),
    );
    assert_all_close(
        &[age.mean, age.standard_deviation.unwrap(), age.quartiles[1]],
        &[46.611_940, 10.250_974, 47.0],
    );
    assert_all_close(
        &[
            crosstab.sample_sizes[1].compute_effective_size(),
            smokers.proportion,
            smokers.relative_index,
        ],
        &[20.312_217, 0.567_164, 132.137_186],
    );
    let test = find_column_crosstab(&crosstab, "smokes").test.unwrap().statistic;
    assert_all_close(&test.get_value_and_df(), &[17.767_805, 1.975_273]);
    assert_close(test.compute_p_value() * 1e7, 1.080_509);
}

/// The reference value comes from the variance of the mean given by R's `svymean`, without its
/// factor n / (n − 1).
#[test]
fn saved_statistic_has_design_based_sample_size() {
    let get_size = |fragment: &str| {
        let statistics = save_and_load_model(&mut run_study(fragment), get_method_id("famd"))
            .baseline
            .statistics;
        statistics
            .into_iter()
            .find(|statistic| statistic.column == "smokes")
            .unwrap()
            .effective_size
    };
    assert_close(get_size("&row-weights=w").unwrap(), 60.0938);
    assert_eq!(get_size(""), None);
}

#[test]
fn only_valid_row_weights_act_as_frequencies() {
    let build_table =
        |weights: [&str; 2]| format!("x,w\n0,1\n4,1\n6,{}\n10,{}\n", weights[0], weights[1]);
    let open_with_weights = |weights| {
        open_session(
            build_table(weights),
            parse_settings("k=2&method=famd&plain&type.w=number&row-weights=w"),
        )
    };
    assert_eq!(
        open_with_weights(["1", "1"]).run_to_completion().get_partition("famd"),
        [[1, 2], [3, 4]]
    );
    assert_eq!(
        open_with_weights(["90", "90"]).run_to_completion().get_partition("famd"),
        [vec![1, 2, 3], vec![4]]
    );
    assert_eq!(open_with_weights(["0", "1"]).run_to_completion().get_labels("famd")[2], None);
    for (weight, cause) in [("-2", InvalidWeight::Negative), ("", InvalidWeight::Missing)] {
        let session = open_with_weights([weight, "1"]);
        let Some(ValidationError::InvalidRowWeights { error, .. }) = session.0.get_error() else {
            panic!("unexpected error: {:?}", session.0.get_error())
        };
        assert_eq!(*error, RowWeightError::InvalidValues(cause, LineNumbers::new(4..5).unwrap()));
    }
}

/// Reference values: SciPy's `ecdf` with log–log intervals and `logrank`, and lifelines'
/// `multivariate_logrank_test` for three clusters.
#[test]
fn survival_statistics_match_reference() {
    let explanation = run_study("").0.get_explanation(get_method_id("famd")).unwrap();
    let curve = explanation.clusters[1].survival.as_ref().unwrap();
    for (time, expected) in
        [(30.0, [0.766_667, 0.572_034, 0.881_268]), (60.0, [0.598_148, 0.401_966, 0.748_421])]
    {
        let (survival_probability, [low, high]) = curve.evaluate_at(time).unwrap();
        assert_all_close(&[survival_probability, low, high], &expected);
    }
    let test = explanation.survival.as_ref().unwrap().log_rank.unwrap();
    assert_all_close(&[test.statistic, test.compute_p_value() * 1e7], &[30.171_822, 2.807_192]);
    let two_cluster_explanation =
        run_study("&k=2&where.x=<200").0.get_explanation(get_method_id("famd")).unwrap();
    assert_close(
        two_cluster_explanation.survival.as_ref().unwrap().log_rank.unwrap().statistic,
        10.275_121,
    );

    let session = open_session(build_study_table(), parse_settings("survival=days,dead=2"));
    let expected = SurvivalError::UnknownEventLevel {
        column: "dead".into(),
        level: "2".into(),
        values: Some(vec!["0".into(), "1".into()]),
    };
    assert_eq!(session.0.get_error(), Some(&expected.into()));
}

#[test]
fn suggested_survival_columns_are_excluded_from_clustering() {
    let table = include_str!("../../samples/invented-trial.csv");
    let TestSession(mut session) = open_session(table, parse_settings(""));
    let prompt = build_prompts(&session.build_table_report(), session.settings()).remove(0);
    assert_eq!(prompt.choices[0].0, "The event is death: 1");
    session.apply_settings(prompt.choices[0].1.clone());
    assert_eq!(
        session
            .build_table_report()
            .columns
            .iter()
            .filter(|column| column.role == Role::Survival)
            .count(),
        2
    );
    assert_eq!(session.get_prepared_data().unwrap().preprocessor.column_count(), 8);

    let TestSession(customer_session) =
        open_session(include_str!("../../samples/invented-customers.csv"), parse_settings(""));
    assert!(
        build_prompts(&customer_session.build_table_report(), customer_session.settings())
            .is_empty()
            && !customer_session.build_table_report().is_study()
    );
}

/// Builds a CSV table of 80 respondents by 8 ratings with a response-style bias. Odd rows rate the
/// first four items higher, and even rows the last four. Rows from index 40 rate every item higher,
/// and the last row rates every item 4.
pub fn build_biased_ratings_table() -> String {
    let compute_rating = |row: usize, item: usize| match row {
        79 => 4,
        _ => {
            1 + row / 40 * 4
                + usize::from((item < 4) == (row % 2 == 1))
                + usize::from((row * 7 + item * item * 3) % 11 < 2)
        }
    };
    let format_row = |row: usize| {
        (0..8)
            .map(|item| {
                if (row, item) == (5, 2) {
                    String::new()
                } else {
                    compute_rating(row, item).to_string()
                }
            })
            .join(",")
    };
    format!(
        "{}\n{}\n",
        (b'a'..=b'h').map(|letter| format!("{} rating", char::from(letter))).join(","),
        (0..80).map(format_row).join("\n")
    )
}

#[test]
fn centering_removes_response_style_bias() {
    let mut uncentered_session =
        open_session(build_biased_ratings_table(), parse_settings("k=2&method=famd"))
            .run_to_completion();
    assert!(
        find_response_style_notice(
            &uncentered_session.0.get_explanation(get_method_id("famd")).unwrap(),
            uncentered_session.0.settings()
        )
        .is_some()
    );
    assert!(
        uncentered_session
            .get_notices()
            .contains(&Notice::StraightLinedRows(LineNumbers::new(81..82).unwrap()))
    );

    let mut centered_session = open_session(
        build_biased_ratings_table(),
        parse_settings("k=2&method=famd&centre-ratings"),
    )
    .run_to_completion();
    let expected_labels = (0..79).map(|row| Some(row % 2)).collect_vec();
    assert_eq!(
        build_partition(&centered_session.get_labels("famd")[..79]),
        build_partition(&expected_labels)
    );
    let predictions = predict_table(
        &save_and_load_model(&mut centered_session, get_method_id("famd")),
        build_biased_ratings_table(),
    );
    assert_eq!(
        predictions.get_cluster_numbers(),
        centered_session.get_cluster_numbers(get_method_id("famd"))
    );
}

#[test]
fn replication_compares_second_table_with_training_table() {
    // Gower distance is used because it ignores a column whose values are all missing.
    let model = save_and_load_model(&mut run_study("&method=gower"), get_method_id("gower"));
    let clear_y_cell = |line: &str| {
        let cells = line.split(',').collect_vec();
        format!("{},,{}", cells[0], cells[2..].join(","))
    };
    let study_table = build_study_table();
    let rows = study_table
        .lines()
        .skip(1)
        .enumerate()
        .filter(|(row, _)| *row >= 34)
        .map(|(_, line)| clear_y_cell(line));
    let second_table = format!("X,y,w,age,smokes,shoe,days,dead\n{}", rows.format("\n"));
    let mut source_table =
        SourceTable::from_bytes(second_table.as_bytes(), &ReadOptions::default()).unwrap();
    source_table.align_column_names(model.iter_column_names());
    let project = Project::from_model(model, &source_table, ReadOptions::default());
    let mut session = TestSession(Session::with_project(
        source_table,
        project.settings.clone(),
        Some(project),
        ComputationGoal::COMPARISON,
        generate_cluster_names,
    ))
    .run_to_completion();
    assert_eq!(session.get_clusters("gower").sizes, [6, 30, 20]);

    let replication = ReplicationQuery.execute(&mut session.0).unwrap();
    assert_eq!(
        (
            replication.empty_columns,
            replication.drifted_columns[0].0.as_str(),
            replication.agreement
        ),
        (vec!["y".to_owned()], "x", 1.0)
    );
    let lines = replication.table.iter_text_rows().collect_vec();
    assert_eq!(lines[1][1..3], ["40 (44%) → 6 (11%)", "30 (33%) → 30 (54%)"]);
    assert!(
        lines[2][0].starts_with("Survival at days")
            && lines[3][..3] == ["smokes: yes", "20% → 0%", "50% → 50%"],
        "{lines:?}"
    );

    session.0.apply_settings(Settings { k: Some(2), ..session.0.settings().clone() });
    let session = session.run_to_completion();
    assert_eq!(
        session.get_clusters("gower").custom_names,
        [None, None],
        "the model's names must not apply to clusters refitted with k = 2"
    );
}
