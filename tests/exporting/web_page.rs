//! Tests that the project inside a saved web page lacks the omitted columns, and reopens with the
//! same clusters.

use itertools::Itertools;
use motley_analysis::formats::Document;
use motley_analysis::pipeline::ComputationGoal;
use motley_analysis::session::query::{ExcludeRowsQuery, Query, RowSelection};
use motley_analysis::session::{
    ColumnRemovalError, ColumnRequirement, Project, Session, TableFile,
};
use motley_report::export::{ExportError, ExportFormat, ExportOptions, OmittableColumnsQuery};
use motley_report::text::generate_cluster_names;
use motley_table::read::SourceTable;
use motley_test_support::paths::{find_real_tables, get_case_path, get_dataset_path};
use motley_test_support::session::{TestSession, open_file, open_session, parse_settings};

const FRAGMENT: &str = "k=2&method=famd&only=x,y";

fn build_table() -> String {
    let format_row = |row: usize| {
        let cluster = usize::from(row >= 50);
        let (x, y) = (cluster * 200 + row, cluster * 90 + row * 5 % 19);
        let (diagnosis, doctor) =
            (["Qflu", "Qgout"][cluster], ["Zadler", "Zbrown", "Zchen"][row % 3]);
        format!(
            "Zid{row},{x},{diagnosis},{y},{doctor},{},{}\n",
            7_654_000 + row % 9,
            ["north", "south"][row % 2]
        )
    };
    format!("patient_id,x,diagnosis,y,doctor,salary,region\n{}", (0..80).map(format_row).join(""))
}

fn run_table(extra_fragment: &str) -> TestSession {
    open_session(build_table(), parse_settings(&format!("{FRAGMENT}&{extra_fragment}")))
        .run_to_completion()
}

fn export_project(
    session: &mut TestSession,
    omitted_columns: &[impl ToString],
) -> Result<Project, ExportError> {
    let options = ExportOptions {
        table: Some(TableFile {
            name: "table.txt".to_owned(),
            bytes: b"the original file".to_vec(),
        }),
        omitted_columns: omitted_columns.iter().map(ToString::to_string).collect(),
        ..ExportOptions::default()
    };
    let mut json = Vec::new();
    ExportFormat::WebPage.write_to(&mut session.0, &options, &mut json)?;
    Ok(Project::from_json(&json).unwrap())
}

/// Reopens `project` with its own table, and asserts that a fresh fit gives the clusters of `original`.
fn assert_same_clusters(project: Project, original: &TestSession) -> TestSession {
    let table =
        SourceTable::from_bytes(&project.table.as_ref().unwrap().bytes, &project.settings.read)
            .unwrap();
    let (settings, goal) = (project.settings.clone(), ComputationGoal::SELECTED_CLUSTERING);
    let reopened = TestSession(Session::with_project(
        table,
        settings,
        Some(project),
        goal,
        generate_cluster_names,
    ))
    .run_to_completion();
    let method = original.0.report().selected_method.unwrap();
    assert_eq!(reopened.get_cluster_tags(method), original.get_cluster_tags(method));
    let [actual, expected] = [&reopened, original].map(|session| {
        let clusters = session.0.report().get_clusters(method).unwrap();
        (&clusters.custom_names, &clusters.colors)
    });
    assert_eq!(actual, expected);
    assert_eq!(reopened.0.report().edit_log.loaded_model_ari, None);
    reopened
}

#[test]
fn omitted_columns_are_absent_from_table_settings_and_model() {
    let mut session = run_table(
        "outcome=diagnosis&total=salary&outcome=salary&describe=doctor&recode.doctor=Zadler,Zbrown:Zab\
         &labels.diagnosis=Qflu:Qinfluenza&derive=double=sum(salary,x)&outcome=region&rename=2=Older&edit=split 1",
    );
    let method = session.0.report().selected_method.unwrap();
    let excluded_rows = ExcludeRowsQuery::Selected(method, RowSelection::Points(vec![3]))
        .execute(&mut session.0)
        .unwrap();
    let mut session = session
        .with_changed_settings(|settings| settings.set_aside = excluded_rows.clone())
        .run_to_completion();
    let collect_text = |project: &Project| {
        project.to_json() + str::from_utf8(&project.table.as_ref().unwrap().bytes).unwrap()
    };
    let omitted_columns = ["patient_id", "diagnosis", "doctor", "salary"];
    let row_hash = &excluded_rows.to_string()[..16];
    let secrets =
        ["Qflu", "Qinfluenza", "Zadler", "Zab", "7654", "diagnosis", "doctor", "salary", row_hash];

    let complete_text = collect_text(&export_project(&mut session, &[""; 0]).unwrap());
    assert_eq!(
        secrets.iter().filter(|secret| !complete_text.contains(*secret)).collect_vec(),
        [&""; 0]
    );

    let project = export_project(&mut session, &omitted_columns).unwrap();
    let text = collect_text(&project);
    let secrets = secrets.iter().chain(&["Zid", "Qgout", "patient_id"]);
    assert_eq!(secrets.filter(|secret| text.contains(*secret)).collect_vec(), [&""; 0]);
    let reopened = assert_same_clusters(project, &session);
    assert_eq!(reopened.0.dataset().source_table.column_names(), ["x", "y", "region"]);
    assert_eq!(reopened.0.settings().outcomes, ["region"]);
    assert_eq!(reopened.0.report().row_counts.count_excluded(), 1);
}

#[test]
fn required_column_is_refused_with_its_reason() {
    let mut session = run_table("where.region=%3Dnorth&row-weights=salary");
    assert_eq!(
        OmittableColumnsQuery.execute(&mut session.0).unwrap().names,
        ["patient_id", "diagnosis", "doctor"]
    );
    for (column, requirement) in [
        ("x", ColumnRequirement::Clustering),
        ("region", ColumnRequirement::Filter),
        ("salary", ColumnRequirement::RowWeights),
    ] {
        let expected = ColumnRemovalError::Required { column: column.to_owned(), requirement };
        let result = export_project(&mut session, &[column]);
        assert!(matches!(result, Err(ExportError::ColumnNotOmittable(error)) if error == expected));
    }
}

#[test]
fn entered_name_with_omitted_value_is_refused() {
    let mut session = run_table("rename=1=Seen by ZCHEN");
    let message = export_project(&mut session, &["doctor"]).unwrap_err().to_string();
    assert!(
        ["Seen by ZCHEN", "“Zchen”", "“doctor”"].iter().all(|text| message.contains(text)),
        "{message}"
    );
    assert_same_clusters(export_project(&mut session, &["diagnosis"]).unwrap(), &session);
}

#[test]
fn typed_and_aggregated_tables_reopen_with_same_clusters() {
    let tables = [
        (get_case_path("typed/survey").with_extension("sav"), "k=2&describe=region&ignore=spend"),
        (get_dataset_path("invented-survey.csv"), "k=4&describe=age&describe=gender"),
        (get_dataset_path("invented-trial.csv"), "k=3&survival=follow_up_days,death=1"),
        (get_dataset_path("invented-orders.csv"), "k=3&per=customer_id&summarise.category="),
    ];
    let real_tables = find_real_tables(&[
        "exports/personality.sav",
        "wild/marketing_campaign.csv",
        "segmented/masculinity.csv",
    ]);
    for (path, fragment) in
        tables.into_iter().chain(real_tables.into_iter().map(|path| (path, "k=3")))
    {
        let mut session = open_file(&path, &format!("method=famd&{fragment}")).run_to_completion();
        let names = OmittableColumnsQuery.execute(&mut session.0).unwrap().names;
        assert!(!names.is_empty(), "{path:?}");
        let project = export_project(&mut session, &names)
            .unwrap_or_else(|error| panic!("{path:?}: {error}"));
        let reopened = assert_same_clusters(project, &session);
        for column in &reopened.0.dataset().columns {
            assert!(!names.contains(&column.name));
            let original = session.0.dataset().find_column(&column.name).unwrap();
            let show_values = |column: &motley::Column| {
                (0..5)
                    .map(|row| column.values.get(row).map(|value| column.show(value)))
                    .collect_vec()
            };
            assert_eq!(
                (column.title(), show_values(column)),
                (original.title(), show_values(original)),
                "{path:?}"
            );
        }
    }
}
