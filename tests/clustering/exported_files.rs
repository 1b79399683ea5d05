//! Files exported by survey and statistics tools are clustered correctly with default settings.

use std::iter::chain;

use itertools::Itertools;
use motley_analysis::pipeline::Dataset;
use motley_analysis::settings::{MethodId, Role};
use motley_cluster::metrics::CrossTabulation;
use motley_report::presentation::build_prompts;
use motley_test_support::paths::{
    find_real_tables, get_dataset_path, get_shared_path, read_case_file,
};
use motley_test_support::session::{TestSession, open_file, open_session, parse_settings};

fn run_case(path: &str, fragment: &str) -> TestSession {
    open_session(read_case_file(path), parse_settings(fragment)).run_until_verdict()
}

fn collect_cluster_names(session: &mut TestSession) -> Vec<String> {
    let explanation = session.0.get_explanation(MethodId::RECOMMENDED).unwrap();
    explanation.clusters.iter().map(|cluster| cluster.name.clone()).collect()
}

fn collect_unused_columns(session: &TestSession) -> Vec<String> {
    let columns = session.0.build_table_report().columns.into_iter();
    columns.filter(|column| column.role != Role::Used).map(|column| column.name).collect()
}

#[test]
fn known_clusters_are_found_in_every_export_style() {
    let truth = String::from_utf8(read_case_file("exports/groups.csv")).unwrap();
    for name in [
        "form_metadata.xlsx",
        "time_zones.csv",
        "multi_select.csv",
        "multi_select_codes.csv",
        "bare_tick_columns.csv",
        "yes_1_no_2.csv",
        "region_codes.csv",
        "ratings_9.csv",
        "ratings_98_99.csv",
        "ratings_minus_77.csv",
        "ratings_dot_letters.csv",
        "age_888888.csv",
        "repeated_id.csv",
        "quoted_lines.csv",
    ] {
        let labels =
            run_case(&format!("exports/{name}"), "").get_labels_by_id(MethodId::RECOMMENDED);
        let pairs = labels.iter().zip_eq(truth.lines().skip(1));
        let contingency_table = CrossTabulation::new(
            pairs.map(|(label, class)| (label.unwrap().into(), class.parse().unwrap(), 1.0)),
        );
        assert!(
            contingency_table.compute_ari() >= 0.9,
            "{name}: {}",
            contingency_table.compute_ari()
        );
    }
}

#[test]
fn clusters_are_identical_across_file_formats() {
    let compute_labels = |extension| {
        let session = open_session(
            read_case_file(&format!("typed/survey.{extension}")),
            parse_settings("k=4"),
        )
        .run_to_completion();
        MethodId::all().map(|method| session.get_labels_by_id(method)).collect_vec()
    };
    assert!(["csv", "sav", "dta", "parquet"].map(compute_labels).iter().all_equal());
}

#[test]
fn cluster_names_show_codes_unless_value_labels_exist() {
    let file = "exports/yes_1_no_2.csv";
    assert!(
        collect_cluster_names(&mut run_case(file, ""))
            .iter()
            .any(|name| name.contains("hypertension: 1"))
    );
    let labeled_names = collect_cluster_names(&mut run_case(
        file,
        "label.hypertension=High blood pressure&labels.hypertension=1:Yes,2:No",
    ));
    let older_cluster_name = labeled_names.iter().find(|name| name.contains("Older")).unwrap();
    assert!(older_cluster_name.contains("High blood pressure: Yes"), "{older_cluster_name}");
}

#[test]
fn prompt_choice_overrides_each_inference() {
    let apply_prompt_choice = |file: &str, topic: &str| {
        let mut session =
            open_session(read_case_file(&format!("exports/{file}")), parse_settings(""));
        let all_prompts = build_prompts(&session.0.build_table_report(), session.0.settings());
        session.0.apply_settings(
            all_prompts
                .into_iter()
                .find(|prompt| prompt.topic == topic)
                .unwrap()
                .choices
                .pop()
                .unwrap()
                .1,
        );
        session
    };
    assert_eq!(
        collect_unused_columns(&apply_prompt_choice("repeated_id.csv", "repeated-identifier")),
        [""; 0]
    );
    assert_eq!(
        collect_unused_columns(&apply_prompt_choice("form_metadata.xlsx", "metadata")),
        ["ID", "Email"]
    );
    let visible_only_session = apply_prompt_choice("hidden_rows.xlsx", "hidden");
    assert_eq!(collect_unused_columns(&visible_only_session), ["secret", "calc"]);
    assert_eq!(visible_only_session.0.report().row_counts.clustered_count, 60);
}

#[test]
fn multi_select_settings_apply_to_all_options() {
    let open_with_settings = |fragment| {
        open_session(read_case_file("exports/multi_select_codes.csv"), parse_settings(fragment))
    };
    let get_weight =
        |fragment| open_with_settings(fragment).0.build_table_report().columns[5].weight;
    assert_eq!(["", "in-full=channels", "weight.channels=5"].map(get_weight), [0.2, 1.0, 1.0]);
    assert_eq!(
        ["", "type.channels=category", "ignore=channels"]
            .map(|fragment| collect_unused_columns(&open_with_settings(fragment)).len()),
        [1, 5, 6]
    );
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn real_exports_have_expected_rows_and_columns() {
    for (file, expected_row_count, expected_unused_columns) in [
        ("odk_safi.csv", 131, "key_ID interview_date items_owned months_lack_food instanceID"),
        ("covid_mexico.csv", 5_000, "No Age Type"),
        ("ja_ssdse_c.csv", 48, "SSDSE-C-2025 2022-2024年 City"),
        (
            "order_lines.csv",
            2_823,
            "ORDERNUMBER ORDERLINENUMBER QTR_ID MONTH_ID YEAR_ID CUSTOMERNAME CITY STATE COUNTRY TERRITORY",
        ),
        ("personality.sav", 2_800, "respondent wt"),
        ("spss_survey.sav", 237, ""),
        ("stata_iris.dta", 150, ""),
        ("titanic.parquet", 891, "PassengerId Name Ticket Cabin"),
        ("vega_cars.json", 406, "Name"),
    ] {
        let session = open_file(get_shared_path("data/exports").join(file), "");
        assert_eq!(
            (
                session.0.report().row_counts.clustered_count,
                &*collect_unused_columns(&session).join(" ")
            ),
            (expected_row_count, expected_unused_columns)
        );
    }
    let open_export = |file| open_file(get_shared_path("data/exports").join(file), "").0;
    let districts = open_export("de_btw21_strukturdaten.csv");
    assert_eq!(
        (districts.report().row_counts.clustered_count, districts.dataset().columns.len()),
        (299, 52)
    );
    assert_eq!(
        open_export("personality.sav").build_table_report().columns[1..26]
            .iter()
            .map(|column| column.missing_count)
            .sum::<usize>(),
        508
    );
    assert_eq!(
        open_export("covid_mexico.csv").dataset().find_column("INTUBED").unwrap().levels(),
        ["1", "2"]
    );
    let developers = open_export("stackoverflow_2011.csv");
    let Dataset { source_table, columns, data_selection: scope, .. } = developers.dataset();
    assert_eq!(
        (
            source_table.row_count(),
            scope.iter_used_columns().filter(|&index| columns[index].is_tick_box).count()
        ),
        (2_813, 49)
    );
    let buying = open_export("gforms_buying.csv").build_table_report();
    assert_eq!(buying.columns[4].levels, ["Rarely", "Monthly", "Weekly", "Daily"]);
    assert_ne!(buying.columns[0].role, Role::Used);
}

#[test]
fn semantic_inference_has_no_false_positives() {
    let dataset_names = ["invented-customers.csv", "invented-patients.csv", "penguins.csv"];
    let real_tables =
        find_real_tables(&["article", "labelled", "labelled-more", "large", "shapes"]);
    let expected: &[&str] = if real_tables.is_empty() { &[] } else { &["fnlwgt"] };
    let names_with_meaning = chain(dataset_names.map(get_dataset_path), real_tables)
        .flat_map(|path| open_file(path, "").0.build_table_report().columns)
        .filter(|column| column.semantic_type.is_some())
        .map(|column| column.name);
    assert_eq!(names_with_meaning.collect_vec(), expected);
}
