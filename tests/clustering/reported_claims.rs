//! Headlines, the methods paragraph, the table of scores by k and the embedding report only what
//! was measured.

use itertools::Itertools;
use motley::Structure;
use motley_analysis::explanation::{ProfileStatistic, find_shifts};
use motley_analysis::pipeline::ComputationGoal;
use motley_analysis::session::Session;
use motley_analysis::session::query::Query;
use motley_analysis::settings::MethodId;
use motley_cluster::embedding::Embedding;
use motley_cluster::labels::Label;
use motley_cluster::methods::KScores;
use motley_report::export::MethodsParagraphQuery;
use motley_report::presentation::{Headline, explain_cluster_count, tables};
use motley_report::text::generate_cluster_names;
use motley_table::read::{ReadOptions, SourceTable};
use motley_test_support::assertions::assert_close;
use motley_test_support::generator::TableSpec;
use motley_test_support::session::{TestSession, parse_settings};

fn run_table(csv: &str, fragment: &str) -> TestSession {
    let source_table = SourceTable::from_bytes(csv.as_bytes(), &ReadOptions::default()).unwrap();
    TestSession(Session::new(
        source_table,
        parse_settings(fragment),
        ComputationGoal { needs_k_sweep: true, ..ComputationGoal::SELECTED_CLUSTERING },
        generate_cluster_names,
    ))
    .run_to_completion()
}

fn run_three_clusters(fragment: &str) -> TestSession {
    let csv = TableSpec::new_well_separated(&[90, 60, 50]).generate_table(1).to_csv();
    run_table(&csv, &format!("ignore=class&{fragment}"))
}

fn get_headline(session: &TestSession) -> Headline {
    Headline::new(session.0.report(), MethodId::RECOMMENDED).unwrap()
}

fn write_paragraph(session: &mut TestSession) -> String {
    MethodsParagraphQuery(MethodId::RECOMMENDED).execute(&mut session.0).unwrap()
}

fn get_scores(session: &TestSession, k: usize) -> KScores {
    *session.0.report().scores_over_k.iter().find(|scores| scores.k == k).unwrap()
}

fn get_column_names(session: &TestSession) -> Vec<String> {
    let report = session.0.report();
    let table = tables::build_k_score_table(&report.scores_over_k, report.k_criterion);
    table.headers.into_iter().map(|[name, _]| name).collect()
}

#[test]
fn headline_attributes_fixed_k_to_user() {
    assert_eq!(
        get_headline(&run_three_clusters("")).sentence,
        "The table has 3 well-separated groups."
    );
    for (k, preference) in
        [(2, "would choose 3"), (3, "would also choose 3"), (5, "would choose 3")]
    {
        let mut session = run_three_clusters(&format!("k={k}"));
        let Headline { sentence, rationale, .. } = get_headline(&session);
        assert!(sentence.starts_with(&format!("You chose {k} groups. They ")), "{sentence}");
        assert!(rationale.contains(preference), "{rationale}");
        let paragraph = write_paragraph(&mut session);
        assert!(!paragraph.contains("The data showed"), "{paragraph}");
        assert!(paragraph.contains("was fixed by us"), "{paragraph}");
    }
}

#[test]
fn minimum_size_is_named_in_headline() {
    let sentence = get_headline(&run_three_clusters("smallest=55")).sentence;
    assert!(sentence.starts_with("With your minimum group size, there are 2"), "{sentence}");
}

#[test]
fn edited_clusters_have_no_verdict() {
    let mut session = run_three_clusters("edit=split 1");
    let report = session.0.report();
    assert_eq!(report.recommendation.as_ref().unwrap().structure, Ok(Structure::Separate));
    assert_eq!(report.get_structure(), None);
    let Headline { sentence, rationale, .. } = get_headline(&session);
    assert_eq!(sentence, "With your edits, there are 4 groups.");
    assert!(rationale.starts_with("Before the edits, Motley found 3 groups."), "{rationale}");
    assert!(explain_cluster_count(report, None).unwrap().contains("Your edits then made 4 groups"));
    assert!(!write_paragraph(&mut session).contains("separated"));
}

#[test]
fn paragraph_counts_rows_lost_to_missing_values() {
    let mut table = TableSpec::new_well_separated(&[90, 60]).generate_table(1);
    let paragraph = write_paragraph(&mut run_table(&table.to_csv(), "ignore=class"));
    assert!(!paragraph.contains("missing"), "{paragraph}");
    for (index, row) in table.rows.iter_mut().take(9).enumerate() {
        row[usize::from(index >= 7)..6].fill(String::new());
    }
    let mut session = run_table(&table.to_csv(), "ignore=class");
    assert_eq!(session.get_labels("recommended").iter().filter(|label| label.is_none()).count(), 7);
    let paragraph = write_paragraph(&mut session);
    assert!(paragraph.contains("The table had 150 rows. We clustered 143 rows"), "{paragraph}");
    assert!(paragraph.contains("We excluded 7 rows with missing values"), "{paragraph}");
    assert!(paragraph.contains("2 rows with mostly missing values"), "{paragraph}");
    assert!(!paragraph.contains("No row was removed"), "{paragraph}");
}

/// With two clusters, a row's posterior probabilities are its confidence and the complement.
#[test]
fn entropy_follows_standard_definition() {
    let spec = TableSpec {
        categorical_count: 0,
        separation: 2.0,
        ..TableSpec::new_well_separated(&[400, 100])
    };
    let session = run_table(&spec.generate_table(1).to_csv(), "ignore=class&method=mixture&k=2");
    let predictions = &session.get_clusters("mixture").predictions;
    let probabilities = predictions.iter().map(|prediction| f64::from(prediction.confidence));
    let terms =
        probabilities.flat_map(|p| [p, 1.0 - p]).filter(|&p| p > 0.0).map(|p| -p * libm::log(p));
    let expected = 1.0 - terms.sum::<f64>() / (predictions.len() as f64 * libm::log(2.0));
    assert!((0.6..0.95).contains(&expected), "{expected}");
    assert_close(get_scores(&session, 2).entropy.unwrap(), expected);
    assert_eq!(get_scores(&session, 1).entropy, None);
}

#[test]
fn fit_has_one_bic_when_search_is_subsampled() {
    let csv =
        TableSpec { categorical_count: 0, ..TableSpec::new_well_separated(&[2_500, 1_500, 1_000]) }
            .generate_table(1)
            .to_csv();
    for (fragment, method, k) in [("", "recommended", 3), ("method=mixture&k=4", "mixture", 4)] {
        let session = run_table(&csv, &format!("ignore=class&{fragment}"));
        let scores = get_scores(&session, k);
        assert_eq!(scores.bic, Some(session.get_clusters(method).statistics.bic.unwrap()));
        assert_eq!(scores.silhouette, Some(session.get_silhouette(method)));
        assert_eq!(scores.sample_sizes.mixture, None);
        assert_eq!(get_column_names(&session)[..3], ["BIC", "Entropy", "Silhouette (sample)"]);
    }
}

/// The search uses 3,000 of the rows, so its BIC values differ substantially from those on all
/// rows.
#[test]
fn bic_of_unselected_k_covers_all_rows() {
    let spec =
        TableSpec { categorical_count: 0, ..TableSpec::new_well_separated(&[2_500, 1_500, 1_000]) };
    let csv = spec.generate_table(1).to_csv();
    let scores = get_scores(&run_table(&csv, "ignore=class&method=mixture"), 1);
    let fixed_k_session = run_table(&csv, "ignore=class&method=mixture&k=1");
    assert_close(
        scores.bic.unwrap(),
        fixed_k_session.get_clusters("mixture").statistics.bic.unwrap(),
    );
    assert_eq!(scores.sample_sizes.score, Some(3_000));
}

#[test]
fn subsample_statistics_are_labeled() {
    assert!(get_column_names(&run_three_clusters("")).iter().all(|name| !name.contains("sample")));
    let csv = TableSpec::new_well_separated(&[7_000, 4_000]).generate_table(1).to_csv();
    let mut session = run_table(&csv, "ignore=class");
    assert_eq!(get_scores(&session, 2).sample_sizes.mixture, Some(10_000));
    assert_eq!(get_column_names(&session)[..2], ["BIC (sample)", "Entropy (sample)"]);
    assert_eq!(
        tables::build_score_table(session.0.report()).headers[2][0],
        "Davies–Bouldin (sample)"
    );
    assert!(write_paragraph(&mut session).contains("in a sample of 2,500 rows"));
}

/// A projection must not separate labels that are independent of the values.
#[test]
fn embedding_does_not_separate_arbitrary_labels() {
    let session = run_three_clusters("k=2&method=famd");
    let labels = (0..session.get_sample().rows.len()).map(|row| (row % 2) as Label).collect_vec();
    let points = Embedding::from_clusters(session.get_sample(), &labels, true).points;
    let sorted_points = points.iter_column(0).zip(&labels).sorted_by(|a, b| a.0.total_cmp(&b.0));
    let left_count = sorted_points.take(100).filter(|&(_, &label)| label == 0).count();
    assert!((30..=70).contains(&left_count), "{left_count}");
}

#[test]
fn profile_shift_compares_same_level_in_both_clusterings() {
    let plans = ["premium", "premium", "none", "basic", "basic"];
    let rows = (0..100).map(|row| format!("{},{}\n", row * 7 % 20, plans[row / 20])).join("");
    let session = run_table(&format!("visits,plan\n{rows}"), "k=2&method=gower");
    let split_at =
        |boundary: usize| (0..100).map(|row| Some(Label::from(row >= boundary))).collect_vec();
    let (earlier_labels, later_labels) = (split_at(20), split_at(60));
    let shifts = session
        .0
        .with_labeled_table(&later_labels, |table| find_shifts(table, &earlier_labels, &[0, 1]));
    assert_eq!(shifts[1].len(), 1);
    assert_eq!(shifts[1][0].column_title, "plan");
    assert_eq!(shifts[1][0].statistic, ProfileStatistic::Proportion("basic".to_owned()));
    assert_eq!(shifts[1][0].cells.map(|cell| cell.value), [Some(0.5), Some(1.0)]);
}
