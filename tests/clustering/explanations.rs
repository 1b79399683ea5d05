//! Cluster explanations, checked against statistics computed directly from the cells.

use itertools::Itertools;
use motley_analysis::explanation::{
    ColumnFormat, Complement, Condition, Explanation, FeatureStatistics, ProfileLine,
    ProfileStatistic,
};
use motley_analysis::session::query::{
    ContrastClustersQuery, ExplainClustersQuery, ListRowsQuery, Query, RowFilter, RowSelection,
};
use motley_test_support::assertions::assert_close;
use motley_test_support::generator::{SyntheticTable, TableSpec};
use motley_test_support::paths::get_case_path;
use motley_test_support::session::{
    TestSession, get_method_id, open_file, open_session, parse_settings,
};

fn get_explanation(session: &mut TestSession, method: &str) -> Explanation {
    (*ExplainClustersQuery(get_method_id(method)).execute(&mut session.0).unwrap()).clone()
}

fn compute_median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

/// Returns whether `cell` satisfies `condition`. The operands are read back from their display form
/// in `format`, so a threshold that is displayed with too few digits fails.
fn matches_condition(cell: &str, condition: &Condition, format: &ColumnFormat) -> bool {
    let parse_number = |text: &str| text.replace(',', "").parse::<f64>().unwrap();
    let is_level = |&code: &f64| cell == format.format_value(code);
    match condition {
        _ if cell.is_empty() => false,
        Condition::LessThan(limit) => {
            parse_number(cell) < parse_number(&format.format_value(*limit))
        }
        Condition::AtLeast(low) => parse_number(cell) >= parse_number(&format.format_value(*low)),
        Condition::NotEqual(code) => !is_level(code),
        Condition::OneOf(codes) => codes.iter().any(is_level),
        _ => panic!("unexpected condition {condition:?}"),
    }
}

fn get_cell<'a>(table: &'a SyntheticTable, row: usize, column: &str) -> &'a str {
    &table.rows[row][table.header.iter().position(|name| name == column).unwrap()]
}

#[test]
fn card_statistics_match_direct_computation() {
    let table = TableSpec {
        separation: 2.0,
        random_level_rate: 0.4,
        missing_rate: 0.08,
        ..TableSpec::new_well_separated(&[90, 70, 50, 40])
    }
    .generate_table(1);
    let mut session = open_session(table.to_csv(), parse_settings("k=4&ignore=class&method=famd"))
        .run_to_completion();
    let labels = session.get_labels("famd");
    for (label, cluster) in get_explanation(&mut session, "famd").clusters.iter().enumerate() {
        let (cluster_rows, other_rows): (Vec<_>, Vec<_>) =
            (0..labels.len()).partition(|&row| labels[row] == Some(label as u16));
        assert_eq!(cluster.size, cluster_rows.len());
        assert!(cluster.features.is_sorted_by(|a, b| a.effect >= b.effect));
        assert_eq!(cluster.other_features[0].column, "class");

        for feature in cluster.features.iter().chain(&cluster.other_features) {
            let collect_observed = |rows: &[usize]| {
                rows.iter()
                    .map(|&row| get_cell(&table, row, &feature.column))
                    .filter(|cell| !cell.is_empty())
                    .collect_vec()
            };
            for (side_index, cells) in
                [collect_observed(&cluster_rows), collect_observed(&other_rows)]
                    .into_iter()
                    .enumerate()
            {
                match &feature.statistics {
                    FeatureStatistics::Numeric { medians, means } => {
                        let numbers = cells.iter().map(|cell| cell.parse().unwrap()).collect_vec();
                        assert!(
                            (means[side_index]
                                - numbers.iter().sum::<f64>() / numbers.len() as f64)
                                .abs()
                                < 1e-9
                        );
                        assert!((medians[side_index] - compute_median(numbers)).abs() < 1e-9);
                    }
                    FeatureStatistics::Levels { proportions } => {
                        let proportion = cells
                            .iter()
                            .filter(|cell| {
                                matches_condition(cell, &feature.condition, &feature.format)
                            })
                            .count() as f64
                            / cells.len() as f64;
                        assert!((proportions[side_index] - proportion).abs() < 1e-9, "{feature:?}");
                    }
                }
            }
        }

        let rule = cluster.rule.as_ref().unwrap();

        let count_matching = |rows: &[usize]| {
            rows.iter()
                .filter(|&&row| {
                    rule.paths.iter().any(|path| {
                        path.clauses.iter().all(|clause| {
                            match get_cell(&table, row, &clause.column) {
                                "" => clause.includes_missing,
                                cell => clause.conditions.iter().all(|condition| {
                                    matches_condition(cell, condition, &clause.format)
                                }),
                            }
                        })
                    })
                })
                .count() as f64
        };
        let [correct_count, wrong_count] =
            [&cluster_rows, &other_rows].map(|rows| count_matching(rows));
        assert_close(rule.coverage, correct_count / cluster_rows.len() as f64);
        assert_close(rule.precision, correct_count / (correct_count + wrong_count));
        assert!(rule.coverage > 0.6 && rule.precision > 0.6, "{rule:?}");
    }
}

#[test]
fn informative_columns_rank_above_noise_columns() {
    for (seed, sizes) in [&[150, 150][..], &[200, 100, 40], &[90; 6]].into_iter().enumerate() {
        let spec = TableSpec {
            numeric_count: 2,
            categorical_count: 2,
            noise_count: 4,
            separation: 4.0,
            random_level_rate: 0.2,
            ..TableSpec::new_well_separated(sizes)
        };
        let fragment = format!("k={}&truth=class&method=famd", sizes.len());
        let explanation = get_explanation(
            &mut open_session(spec.generate_table(seed as u64).to_csv(), parse_settings(&fragment))
                .run_to_completion(),
            "famd",
        );
        for cluster in &explanation.clusters {
            assert!(
                cluster.features[..2].iter().all(|feature| !feature.column.starts_with("noise")),
                "{cluster:?}"
            );
        }
        for column in explanation.columns.iter().filter(|column| column.is_used) {
            assert_eq!(column.is_informative, !column.name.starts_with("noise"), "{}", column.name);
        }
        assert!(explanation.clusters.iter().map(|cluster| &cluster.name).all_unique());
    }
}

#[test]
fn profiles_report_typical_values_per_cluster() {
    let file = get_case_path("three_groups");
    let explanation =
        get_explanation(&mut open_file(file, "method=gower").run_to_completion(), "gower");
    let get_typical_values = |cluster: usize| {
        let get_lines =
            |name| &explanation.columns.iter().find(|column| column.name == name).unwrap().lines;
        let get_value = |line: &ProfileLine| line.cells[cluster].value.unwrap();
        let find_only_level = |name| {
            let line = get_lines(name).iter().find(|line| get_value(line) == 1.0).unwrap();
            line.statistic.clone()
        };
        (["tree", "slope"].map(find_only_level), get_value(&get_lines("girth")[0]))
    };
    let expected = [(["oak", "north"], 13.0), (["elm", "south"], 53.0), (["ash", "west"], 93.0)]
        .map(|(levels, girth)| {
            (levels.map(|level| ProfileStatistic::Proportion(level.to_owned())), girth)
        });
    let actual = (0..3).map(get_typical_values).sorted_by(|a, b| a.1.total_cmp(&b.1));
    assert_eq!(actual.collect_vec(), expected);
}

#[test]
fn cluster_name_omits_redundant_columns() {
    let format_row = |row: usize| {
        let (length, kind) =
            if row < 20 { (100 + row, "oak,Quercus") } else { (200 + row, "elm,Ulmus") };
        format!("{length},{:.1},{kind}\n", length as f64 / 2.54)
    };
    let table = format!("reach,span,tree,genus\n{}", (0..50).map(format_row).collect::<String>());
    let explanation = get_explanation(
        &mut open_session(table, parse_settings("k=2&method=gower")).run_to_completion(),
        "gower",
    );
    assert_eq!(
        [0, 1].map(|cluster| explanation.clusters[cluster].name.as_str()),
        ["High reach, tree: elm", "Low reach, tree: oak"]
    );
}

#[test]
fn pairwise_contrast_ignores_other_clusters() {
    let table = "size,shape\n1,a\n2,a\n3,a\n4,a\n11,b\n12,b\n13,b\n31,c\n32,c\n";
    let mut session = open_session(table, parse_settings("k=3&method=gower&type.size=number"))
        .run_to_completion();
    let contrast =
        ContrastClustersQuery(get_method_id("gower"), [2, 1]).execute(&mut session.0).unwrap();
    let feature = &contrast.clusters[0].features[0];
    assert_eq!(
        feature.statistics,
        FeatureStatistics::Numeric { medians: [31.5, 12.0], means: [31.5, 12.0] }
    );
    assert_eq!(feature.complement, Complement::OtherCluster);
}

#[test]
fn typical_and_borderline_rows_are_ordered_by_position() {
    let sizes = (0..=12).chain(20..=30).map(|size| format!("{}\n", size * 3)).collect::<String>();
    let mut session =
        open_session(format!("size\n{sizes}"), parse_settings("k=2&method=gower&type.size=number"))
            .run_to_completion();
    let mut get_first_cell = |filter| {
        let query = ListRowsQuery {
            method: get_method_id("gower"),
            selection: RowSelection::Cluster(0),
            filter,
            search: String::new(),
            sort: None,
            page_index: 0,
        };
        query.execute(&mut session.0).unwrap().rows[0].cells[0].clone()
    };
    assert_eq!(
        [get_first_cell(RowFilter::Typical), get_first_cell(RowFilter::Borderline)],
        ["18", "36"]
    );
}
