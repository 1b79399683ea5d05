//! Tests that execute the exported SQL scoring expression in real databases.

use std::iter::chain;
use std::path::PathBuf;

use itertools::Itertools;
use motley_analysis::settings::MethodId;
use motley_report::export::{ExportError, ExportFormat, ExportOptions, SqlDialect};
use motley_report::text::format_percent;
use motley_test_support::generator::SyntheticTable;
use motley_test_support::generator::TableSpec;
use motley_test_support::paths::{
    find_real_tables, get_case_path, get_dataset_path, list_dataset_paths,
};
use motley_test_support::session::{
    TestSession, get_method_id, open_file, open_session, parse_settings,
};
use motley_test_support::strategy_tables::generate_strategy_tables;
use motley_test_support::synthetic::generate_two_partitions;
use tempfile::TempDir;

use crate::database_loading::build_load_script;
use crate::databases::Database;
use crate::derived_columns::iter_derived_tables;
use crate::models::{predict_table, save_and_load_model};
use crate::{build_injection_table, build_survey_table};

/// The methods whose SQL export must reproduce the labels exactly.
const EXACT_SQL_METHODS: [&str; 7] =
    ["gower", "famd", "one-hot", "k-modes", "k-prototypes", "latent-class", "mixture"];
/// The maximum number of rows on which SQL that is declared exact is tested.
const MAX_TESTED_ROW_COUNT: usize = 400;

/// Runs the exported SQL of each of `tables` in every database, on both text and typed columns, and
/// asserts the agreement that the SQL declares. Uses one script per database.
fn assert_sql_matches_labels(tables: Vec<(String, TestSession)>) {
    assert_exports_match_labels(tables, export_each_method);
}

fn assert_exports_match_labels(
    mut tables: Vec<(String, TestSession)>,
    export_sql: fn(&mut TestSession, &[SqlDialect]) -> Vec<MethodExport>,
) {
    let directory = TempDir::new().unwrap();
    let databases = Database::start_all();
    let dialects = databases.iter().map(Database::get_dialect).collect_vec();
    let exports =
        tables.iter_mut().map(|(_, session)| export_sql(session, &dialects)).collect_vec();
    for (database_index, database) in databases.iter().enumerate() {
        let (dialect, mut script, mut queries) =
            (database.get_dialect(), String::new(), Vec::new());
        for (table_index, is_typed) in (0..tables.len()).cartesian_product([false, true]) {
            let (name, session) = &tables[table_index];
            let sqls = (exports[table_index].iter())
                .map(|export| (export.method, &export.sql_by_dialect[database_index], &export.tags))
                .collect_vec();
            let row_count = session.0.dataset().source_table.row_count();
            let is_exact = sqls.iter().all(|(_, sql, _)| sql.contains("the same group"));
            let rows = (0..row_count)
                .step_by(if is_exact { row_count.div_ceil(MAX_TESTED_ROW_COUNT) } else { 1 })
                .collect_vec();
            let file = directory.path().join(format!("{table_index}.csv"));
            script += &build_load_script(session.0.dataset(), &rows, dialect, is_typed, &file);
            for (method, sql, tags) in sqls {
                script += &format!(
                    "\nSELECT {sql} AS cluster FROM t ORDER BY CAST(test_row AS INTEGER);\n"
                );
                let expected = rows.iter().map(|&row| tags[row].to_owned()).collect_vec();
                queries.push((
                    format!("{name}, {method} in {dialect:?}, typed: {is_typed}"),
                    sql,
                    expected,
                ));
            }
        }
        let output = database.run_script(&script).unwrap();
        let mut lines = output.lines().map(|tag| if tag == "NULL" { "" } else { tag });
        for (context, sql, expected) in queries {
            assert_declared_agreement(
                &context,
                sql,
                &lines.by_ref().take(expected.len()).collect_vec(),
                &expected,
            );
        }
    }
}

fn assert_declared_agreement(context: &str, sql: &str, actual: &[&str], expected: &[String]) {
    let unlabeled_rows = actual.iter().positions(|tag| tag.is_empty());
    assert!(unlabeled_rows.eq(expected.iter().positions(String::is_empty)), "{context}");
    let agreement_count =
        actual.iter().zip(expected).filter(|(a, b)| a == b && !a.is_empty()).count();
    let agreement = format_percent(
        agreement_count as f64 / expected.iter().filter(|tag| !tag.is_empty()).count() as f64,
    );
    match sql.contains("the same group") {
        true => assert_eq!(agreement, "100%", "{context}"),
        false => {
            assert!(
                sql.contains(&format!("agrees with Motley on {agreement} of")),
                "{context}: {agreement}"
            )
        }
    }
}

/// Exports SQL in each of `dialects` for every finished method. Each method is first selected,
/// which applies any cluster edits to it.
fn export_each_method(session: &mut TestSession, dialects: &[SqlDialect]) -> Vec<MethodExport> {
    let mut methods = session.list_methods();
    methods.retain(|&method| session.0.get_assignment(method).is_some());
    let export_method = |method: MethodId| {
        let sqls =
            dialects.iter().map(|&dialect| session.export_sql(dialect, method)).collect_vec();
        let is_exact = sqls.iter().all(|sql| sql.contains("the same group"));
        assert!(
            is_exact
                || !EXACT_SQL_METHODS.contains(&method.name) && method != MethodId::RECOMMENDED,
            "{method}"
        );
        let tags = session.get_cluster_tags(method).into_iter().map(str::to_owned).collect();
        MethodExport { method, sql_by_dialect: sqls, tags }
    };
    methods.into_iter().map(export_method).collect()
}

fn export_rules(session: &mut TestSession, dialects: &[SqlDialect]) -> Vec<MethodExport> {
    let method = session.0.report().selected_method.unwrap();
    let sqls =
        dialects.iter().map(|&dialect| session.export_text(ExportFormat::Rules(dialect), method));
    let sql_by_dialect = sqls.collect_vec();
    assert!(sql_by_dialect.iter().all(|sql| sql.lines().count() < 150), "{}", sql_by_dialect[0]);
    let tags = session.get_cluster_tags(method).into_iter().map(str::to_owned).collect();
    vec![MethodExport { method, sql_by_dialect, tags }]
}

struct MethodExport {
    method: MethodId,
    /// The SQL expression for each dialect.
    sql_by_dialect: Vec<String>,
    /// The expected cluster tag of each row.
    tags: Vec<String>,
}

fn create_named_session(
    name: &str,
    table: impl AsRef<[u8]>,
    fragment: &str,
) -> (String, TestSession) {
    (name.to_owned(), open_session(table, parse_settings(fragment)).run_to_completion())
}

fn create_default_session(file: PathBuf) -> (String, TestSession) {
    (format!("{:?}", file.file_name()), open_file(file, "").run_until(|_| true))
}

fn build_table(header: &str, row_count: usize, format_row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}\n", (0..row_count).map(format_row).join("\n"))
}

#[test]
#[ignore = "needs SQLite, PostgreSQL and DuckDB; run `cargo xtask test`"]
fn sql_matches_labels_of_inferred_and_derived_columns() {
    assert_sql_matches_labels(Vec::from_iter(iter_derived_tables().map(|(table, fragment)| {
        create_named_session(
            &format!("{} {fragment}", table.lines().next().unwrap()),
            &table,
            fragment,
        )
    })));
}

#[test]
#[ignore = "needs SQLite, PostgreSQL and DuckDB; run `cargo xtask test`"]
fn rules_have_their_stated_agreement() {
    let patients = include_str!("../../samples/invented-patients.csv");
    let tables = vec![
        create_named_session("patients", patients, "method=recommended"),
        create_named_session("few rules", patients, "method=recommended&rule-count=2"),
        create_named_session("edited", patients, "method=famd&k=5&edit=split 1&rule-count=20"),
        create_named_session("hostile", build_injection_table(), "method=famd&k=2"),
        create_named_session("survey", build_survey_table(), "method=famd&k=4"),
    ];
    assert_exports_match_labels(tables, export_rules);
}

#[test]
#[ignore = "needs SQLite, PostgreSQL and DuckDB; run `cargo xtask test`"]
fn sql_matches_labels_of_searched_solutions() {
    let open_solution = |fragment| {
        create_named_session(
            fragment,
            generate_two_partitions([3, 2], 0),
            &format!("method=recommended&{fragment}"),
        )
    };
    assert_sql_matches_labels(
        ["target=buys", "outcome=buys&answer=alternative-2&edit=split 1"].map(open_solution).into(),
    );
}

#[test]
#[ignore = "needs SQLite, PostgreSQL and DuckDB; run `cargo xtask test`"]
fn sql_matches_labels_of_edge_case_tables() {
    let doses = build_table("seen,dose,smokes", 90, |row| {
        let dose = if row % 9 == 0 { -200 } else { 10 + (row as i64 % 13).pow(row as u32 % 5) };
        let smokes = ["Yes", "yes ", "no", "N/A"][row % 4];
        format!("20{}-0{}-1{},{dose},{smokes}", 20 + row % 2 * 3, 1 + row % 9, row % 7)
    });
    let spec = TableSpec {
        missing_rate: 0.1,
        separation: 2.0,
        ..TableSpec::new_well_separated(&[90, 70, 50])
    };
    let edits = "truth=class&edit=split 1&edit=merge 1b and 3&edit=split 2";
    assert_sql_matches_labels(vec![
        create_named_session(
            "penguins",
            include_str!("../../samples/penguins.csv"),
            "k=4&edges.body_mass_g=3500,4000",
        ),
        create_named_session("hostile", build_injection_table(), "k=2"),
        create_named_session("doses", doses + ",,\n", "k=3"),
        create_named_session("survey", build_survey_table(), "k=2&edit=split 1"),
        create_named_session(
            "mixture",
            spec.generate_table(1).to_csv(),
            &format!("method=mixture&{edits}"),
        ),
        create_named_session(
            "centres",
            spec.generate_table(1).to_csv(),
            &format!("method=famd&k=3&{edits}"),
        ),
    ]);
}

#[test]
#[ignore = "needs SQLite, PostgreSQL and DuckDB; run `cargo xtask test`"]
fn sql_parses_all_number_and_date_formats() {
    let formatters: [fn(usize) -> String; 12] = [
        |row| format!("{:02}/{:02}/20{}", 1 + row % 28, 1 + row % 12, 10 + row % 9),
        |row| format!("{}-{}-{}", 1 + row % 28, ["Jan", "Mar", "Dec"][row % 3], 95 + row % 5),
        |row| format!("{} {} 2020", 1 + row % 28, ["März", "Mai", "Juli"][row % 3]),
        |row| format!("2021-03-{:02}T{:02}:15:00+02:00", 1 + row % 3, row % 24),
        |row| format!("{}:{:02} {}", 1 + row % 12, row % 60, ["am", "PM"][row % 2]),
        |row| format!("2021{:02}{:02}", 1 + row % 12, 1 + row % 28),
        |row| format!("{}.{:03},{} €", 1 + row % 9, row * 37 % 1_000, row % 10),
        |row| format!("€{}.{}{}", 1 + row % 90, row % 10, ["K", "M"][row % 2]),
        |row| format!("{}$1,{:03}.50{}", ["", "("][row % 2], row * 37 % 1_000, ["", ")"][row % 2]),
        |row| format!("{}'{}", 4 + row % 3, row % 11),
        |row| format!("{}+{}", 50 + row % 41, row % 4),
        |row| format!("{}%", row * 7 % 97),
    ];
    let create_session = |format_value: &fn(usize) -> String| {
        let text = build_table(" value ;kind", 150, |row| {
            format!("{};{}", format_value(row), ["u", "v"][row / 75])
        });
        let mut session =
            open_session(text, parse_settings("method=gower&k=5")).run_to_completion();
        assert!(session.0.dataset().columns[0].levels().is_empty(), "{}", format_value(1));
        assert!(
            !session
                .export_sql(SqlDialect::Sqlite, session.list_methods()[0])
                .contains("known only"),
            "{}",
            format_value(1)
        );
        (format_value(1), session)
    };
    let cases = ["bools", "flags", "money", "months", "times"];
    let cases = cases.map(|name| create_default_session(get_case_path(&format!("sql/{name}"))));
    assert_sql_matches_labels(formatters.iter().map(create_session).chain(cases).collect());
}

/// Returns cells that are not valid numbers or dates, or that overflow or underflow a cast or the
/// arithmetic after it.
fn list_irregular_cells() -> Vec<String> {
    let cells = "3500-4000|1.2.3|1..2|--5|+-5|.-5|.|-|e|e5|5e+-3|1e5e5|1e2.5|1e999|-1e999|1e60000|1e-999|\
        1e-60000|1e-320|1e-200|1e-40|1e15|-1e15|1e200|1e305|-1.7e308|1.8e308|-9223372036854775808|.5|5.|\
        +.5e+1|5E0001|Infinity|NaN|0x10|1_000|'|%|2021-13-01|2021-02-30|0000-00-00|99999-01-01|\
        2021-03-04 10:99|31/31/2020|20211345";
    let long_cells = ["9".repeat(400), format!("0.{}1", "0".repeat(400)), "1-".repeat(200)];
    cells.split('|').map(str::to_owned).chain(long_cells).collect()
}

/// The expected labels come from the saved model, which parses the new rows as `motley assign`
/// does.
#[test]
#[ignore = "needs SQLite, PostgreSQL and DuckDB; run `cargo xtask test`"]
fn sql_matches_model_on_irregular_cells() {
    let formatters: [fn(usize) -> String; 5] = [
        |value| value.to_string(),
        |value| if value == 7 { "90000".to_owned() } else { value.to_string() },
        |value| format!("{}-{:02}-15", 1_950 + value / 3, 1 + value % 12),
        |value| format!("15/{:02}/{}", 1 + value % 12, 1_950 + value / 3),
        |value| format!("{:02}:{:02}", value / 10, value % 60),
    ];
    let (databases, irregular_cells) = (Database::start_all(), list_irregular_cells());
    let format_row = |row: usize, cell: &str| format!("{cell},{}", row % 2 * 20 + row % 7);
    for (format_value, method) in
        formatters.iter().cartesian_product(["gower", "famd", "latent-class", "mixture"])
    {
        let training_table = build_table("value,other", 120, |row| {
            format_row(row, &format_value(row % 2 * 150 + row % 41))
        });
        let (_, mut session) =
            create_named_session("", training_table, &format!("k=2&method={method}"));
        let cells = irregular_cells.iter().flat_map(|cell| [cell.clone(), cell.clone()]);
        let cells = cells.chain((0..200).map(format_value)).collect_vec();
        let new_table = build_table("value,other", cells.len(), |row| format_row(row, &cells[row]));
        let expected =
            predict_table(&save_and_load_model(&mut session, get_method_id(method)), new_table)
                .get_cluster_numbers();
        for database in &databases {
            let dialect = database.get_dialect();
            let format_select_row = |(row, cell): (usize, &String)| {
                let other = format_row(row, "");
                format!(
                    "SELECT {row} AS test_row, {} AS value{other} AS other",
                    dialect.quote_string(cell)
                )
            };
            let rows = cells.iter().enumerate().map(format_select_row).join(" UNION ALL ");
            let sql = session.export_sql(dialect, get_method_id(method));
            let output =
                database.run_script(&format!("SELECT {sql} FROM ({rows}) AS t ORDER BY test_row;"));
            let labels = output.unwrap().lines().map(|line| line.parse().ok()).collect_vec();
            assert_eq!(labels.len(), cells.len());
            let mismatches = (0..cells.len()).filter(|&row| labels[row] != expected[row]);
            let mismatches = mismatches.map(|row| &cells[row]).collect_vec();
            assert!(
                mismatches.is_empty(),
                "{}, {method}, {dialect:?}: {mismatches:?}",
                format_value(0)
            );
        }
    }
}

#[test]
#[ignore = "needs SQLite, PostgreSQL and DuckDB; run `cargo xtask test`"]
fn irregular_training_cells_do_not_abort_query() {
    let irregular_cells = list_irregular_cells();
    let create_session = |(unit, fragment): (&str, &str)| {
        let text = build_table("value,other", 400, |row| match irregular_cells.get(row) {
            Some(cell) => format!("{cell}{unit},{}", row % 2 * 20),
            None => format!("{}{unit},{}", row % 2 * 150 + row % 41, row % 2 * 20 + row % 7),
        });
        create_named_session(
            fragment,
            text,
            &format!("k=2&type.value=number&method=gower,famd{fragment}"),
        )
    };
    assert_sql_matches_labels(
        [("", ""), ("", "&plain"), (" kg", ""), ("K €", "")].map(create_session).into(),
    );
}

#[test]
#[ignore = "needs SQLite, PostgreSQL and DuckDB; run `cargo xtask test`"]
fn sql_applies_rating_centering() {
    let fragment = "k=2&method=famd,k-prototypes&centre-ratings";
    assert_sql_matches_labels(vec![create_named_session(
        "raters",
        crate::study_statistics::build_biased_ratings_table(),
        fragment,
    )]);
}

#[test]
#[ignore = "needs SQLite, PostgreSQL and DuckDB; run `cargo xtask test`"]
fn sql_matches_labels_of_survey_exports() {
    let cases = ["multi_select", "multi_select_codes", "ratings_9", "time_zones", "yes_1_no_2"];
    assert_sql_matches_labels(
        cases.map(|name| create_default_session(get_case_path(&format!("exports/{name}")))).into(),
    );
}

#[test]
#[ignore = "needs SQLite, PostgreSQL and DuckDB; run `cargo xtask test`"]
fn sql_matches_labels_of_high_dimensional_tables() {
    let build_wide_table = |column_count: usize, row_count, format_cell: fn(usize) -> String| {
        let header = (0..column_count).map(|column_index| format!("c{column_index}")).join(",");
        let hash_cell = |row: usize, column_index: usize| {
            xxhash_rust::xxh3::xxh3_64(&(row << 16 | column_index).to_le_bytes())
        };
        build_table(&header, row_count, |row| {
            (0..column_count)
                .map(|column_index| format_cell(hash_cell(row, column_index) as usize % 200))
                .join(",")
        })
    };
    assert_sql_matches_labels(vec![
        create_named_session(
            "numbers",
            build_wide_table(1_100, 40, |value| value.to_string()),
            "k=2&method=famd",
        ),
        create_named_session(
            "levels",
            build_wide_table(30, 1_200, |value| format!("l{value}x")),
            "k=2&method=famd,one-hot",
        ),
    ]);
}

#[test]
#[ignore = "needs SQLite, PostgreSQL and DuckDB; run `cargo xtask test`"]
fn sql_runs_only_when_required_columns_exist() {
    let (_, mut session) =
        create_named_session("", "a,b\n1,x\n2,x\n8,y\n9,y\n9,x\n", "k=2&method=gower");
    let method = session.list_methods()[0];
    for database in Database::start_all() {
        let run_query = |sql: String, select_list| {
            database.run_script(&format!("SELECT {sql} FROM (SELECT {select_list}) AS t;"))
        };
        assert!(run_query(session.export_sql(database.get_dialect(), method), "1 AS a").is_err());
        let dialect = if database.get_dialect() == SqlDialect::Sqlite {
            SqlDialect::PostgreSql
        } else {
            database.get_dialect()
        };
        let output = run_query(session.export_sql(dialect, method), "1 AS a, 'x' AS b");
        assert_eq!(output.unwrap().trim(), session.get_cluster_tags(method)[0]);
    }
}

#[test]
fn export_fails_for_column_unparsable_in_sql() {
    let format_date = |row: usize| match (1 + row % 28, 2_000 + row / 28) {
        (day, year) if row.is_multiple_of(2) => format!("{day}/03/{year}"),
        (day, year) => format!("{day} April {year}"),
    };
    let (_, mut session) = create_named_session(
        "",
        build_table("day,x", 600, |row| format!("{},{}", format_date(row), row % 7)),
        "k=2&method=gower",
    );
    let result = ExportFormat::Sql(SqlDialect::Sqlite).write_to(
        &mut session.0,
        &ExportOptions::default(),
        &mut Vec::new(),
    );
    assert!(matches!(result, Err(ExportError::UnparsableInSql { column, .. }) if column == "day"));
}

#[test]
#[ignore = "needs SQLite, PostgreSQL and DuckDB; run `cargo xtask test`"]
fn sql_matches_labels_of_every_strategy() {
    let create_session = |(strategy, table): (_, SyntheticTable)| {
        create_named_session(
            &format!("{strategy:?}"),
            table.to_csv(),
            "truth=class&method=recommended",
        )
    };
    assert_sql_matches_labels(generate_strategy_tables(1).map(create_session).into());
}

#[test]
#[ignore = "needs SQLite, PostgreSQL and DuckDB; run `cargo xtask test`"]
fn sql_matches_labels_of_unmodified_tables() {
    let paths = chain(list_dataset_paths(), find_real_tables(&["wild"]));
    assert_sql_matches_labels(paths.map(create_default_session).collect());
}

#[test]
#[ignore = "needs SQLite, PostgreSQL and DuckDB; run `cargo xtask test`"]
fn exact_sql_methods_match_labels_of_irregular_data() {
    let real_tables = find_real_tables(&[
        "labelled/credit-approval.csv",
        "labelled/zoo.csv",
        "labelled/contraceptive.csv",
    ]);
    let cases = chain(
        [(get_dataset_path("invented-patients.csv"), 3)],
        real_tables.into_iter().zip([3, 7, 4]),
    );
    let create_session = |(path, k): (PathBuf, usize)| {
        let fragment = format!("k={k}&method={}", EXACT_SQL_METHODS.join(","));
        (path.display().to_string(), open_file(path, &fragment).run_to_completion())
    };
    assert_sql_matches_labels(cases.map(create_session).collect());
}
