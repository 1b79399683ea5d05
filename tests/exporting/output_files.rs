//! Tests for the labeled CSV, workbook, HTML report and SVG exports.

use std::io::Cursor;

use calamine::{Data, Reader, Xlsx};
use itertools::Itertools;
use motley_analysis::settings::{Labelling, Mark};
use motley_report::export::{ExportFormat, ExportOptions, plots};
use motley_test_support::generator::TableSpec;
use motley_test_support::session::{TestSession, get_method_id, open_session, parse_settings};

use crate::build_injection_table;

/// Clusters `table` with the settings in `fragment`, enables the name, confidence and coordinate
/// output columns, and names cluster 1 `name`.
fn run_with_extra_columns(table: impl AsRef<[u8]>, fragment: &str, name: &str) -> TestSession {
    let mut settings = parse_settings(fragment);
    settings.marks.push(Mark::naming("1".parse().unwrap(), name));
    settings.labelling =
        Labelling { names: true, confidence: true, coordinates: true, ..Labelling::default() };
    open_session(table, settings).run_to_completion()
}

#[test]
fn added_columns_use_input_decimal_mark() {
    let table = "size;kind\n1,5;a\n1,5;a\n1,5;a\n3,5;b\n3,5;b\n";
    let file = run_with_extra_columns(table, "k=2&method=famd", "Small")
        .export_text(ExportFormat::Csv, get_method_id("famd"));
    // With two perfectly correlated columns, each cluster's coordinate is √2 times its z-score.
    let expected = [
        "size;kind;cluster;cluster_famd;group_name;group_confidence;map_x;map_y",
        "1,5;a;1;1;Small;1,000;-1,155;0,000",
    ];
    assert_eq!(file.lines().take(2).collect_vec(), expected);
}

#[test]
fn workbook_preserves_text_and_number_types() {
    let mut session = run_with_extra_columns(build_injection_table(), "k=2", "=2+2");
    let mut workbook = export_workbook(&mut session);
    assert_eq!(workbook.sheet_names(), ["Rows", "Profiles"]);
    for sheet in ["Rows", "Profiles"] {
        assert!(workbook.worksheet_formula(sheet).unwrap().is_empty());
    }
    let rows = workbook.worksheet_range("Rows").unwrap();
    assert_eq!([&rows[(0, 1)], &rows[(3, 2)], &rows[(2, 3)]], [&"=cmd|x", &"=1+1", &"é"]);
    assert_eq!(rows[(3, 0)], Data::Float(-2.0));
    assert_eq!(
        rows[(3, 4)],
        Data::Float(session.get_cluster_numbers(get_method_id("recommended"))[2].unwrap().into())
    );
    let profiles = workbook.worksheet_range("Profiles").unwrap();
    assert_eq!(
        (&profiles[(0, 5)], &profiles[(1, 5)]),
        (&Data::String("1. =2+2".to_owned()), &Data::Float(12.0))
    );
}

#[test]
fn report_files_escape_injected_text() {
    let mut session = run_with_extra_columns(build_injection_table(), "k=2", "<b>&\u{1}");
    let options = ExportOptions { example_rows: true, ..ExportOptions::default() };
    let report = String::from_utf8(session.export_bytes(ExportFormat::Report, &options).0).unwrap();
    let files = plots::render_plot_files(&mut session.0, &options).unwrap();
    for text in files.svgs.iter().map(|(_, svg)| svg).chain([&report]) {
        assert!(["<script", "<i>", "<b>&"].iter().all(|markup| !text.contains(markup)));
    }
    assert!(report.contains("&lt;script&gt;") && files.svgs[0].1.contains("1. &lt;b&gt;&amp;"));
    assert!(files.svgs.iter().all(|(_, svg)| {
        resvg::usvg::Tree::from_str(svg, &Default::default(), &Default::default()).is_ok()
    }));
    let mut cells = files.tables.iter().flat_map(|(_, text)| text.split(['\t', '\n']));
    assert!(
        cells.clone().any(|cell| cell.starts_with("'=cmd|x"))
            && cells.all(|cell| !cell.starts_with(['=', '@']))
    );
}

#[test]
fn report_omits_individual_rows_unless_requested() {
    let mut table = TableSpec::new_well_separated(&[60, 40]).generate_table(1);
    table.header.push("person".to_owned());
    table.rows.push(
        ["987.65", "912.34", "955.55", "odd", "odd", "odd", "class 2"].map(str::to_owned).to_vec(),
    );
    for (row_index, row) in table.rows.iter_mut().enumerate() {
        row.push(format!("Person-{row_index}"));
    }
    let mut session = open_session(
        table.to_csv(),
        parse_settings("k=3&seed=41&plain&truth=class&method=one-hot,gower"),
    )
    .run_to_completion();
    let report = session.export_text(ExportFormat::Report, get_method_id("one-hot"));
    let expected_substrings = [
        "60 rows (59%)",
        "Calinski",
        "<svg",
        "random seed 41",
        env!("CARGO_PKG_VERSION"),
        "was fixed by us",
        "withheld",
    ];
    assert!(expected_substrings.iter().all(|substring| report.contains(substring)));
    let report = report.replace("Rousseeuw, 1987", "");
    let report_text = report
        .split('<')
        .filter_map(|fragment| fragment.split_once('>'))
        .map(|(_, text)| text)
        .join(" ");
    assert!(
        ["Person-", "987", "988", "912", "odd"].iter().all(|cell| !report_text.contains(cell)),
        "{report_text}"
    );

    session.select_method(get_method_id("one-hot"));
    let example_row_options = ExportOptions { example_rows: true, ..ExportOptions::default() };
    assert!(
        String::from_utf8(session.export_bytes(ExportFormat::Report, &example_row_options).0)
            .unwrap()
            .contains("<td>987.65</td>")
    );
}

fn export_workbook(session: &mut TestSession) -> Xlsx<Cursor<Vec<u8>>> {
    Xlsx::new(Cursor::new(
        session.export_bytes(ExportFormat::Workbook, &ExportOptions::default()).0,
    ))
    .unwrap()
}

#[test]
fn workbook_cells_keep_their_data_types() {
    let table =
        "day,paid,code,cost\n31/12/2020,True,007,2\n01/02/2021,False,12,4\n13/02/2021,False,13,9\n";
    let mut workbook = export_workbook(
        &mut open_session(table, parse_settings("k=1&type.code=number")).run_to_completion(),
    );
    let [rows, profiles] = ["Rows", "Profiles"].map(|name| workbook.worksheet_range(name).unwrap());
    assert!(matches!(rows[(1, 0)], Data::DateTime(day) if day.as_f64() == 44_196.0));
    assert_eq!(
        [&rows[(1, 1)], &rows[(1, 2)]],
        [&Data::Bool(true), &Data::String("007".to_owned())]
    );
    let find_statistic = |column: &str, statistic: &str| {
        profiles.rows().find(|row| row[0] == column && row[3] == statistic).unwrap()[4].clone()
    };
    assert_eq!(
        [find_statistic("cost", "median"), find_statistic("paid", "True")],
        [4.0, 1.0 / 3.0].map(Data::Float)
    );
}

#[test]
fn formulas_are_escaped_after_any_possible_separator() {
    let table = "a,b\n1,x;=1+1\n2,＝1+1\n3,\"-1,5\"\n4,a;-3\n";
    let file = open_session(table, parse_settings("k=1&method=gower"))
        .run_to_completion()
        .export_text(ExportFormat::Csv, get_method_id("gower"));
    assert!(
        ["x;'=1+1", "'＝1+1", "\"-1,5\"", "a;-3"].iter().all(|cell| file.contains(cell)),
        "{file}"
    );
}

#[test]
fn empty_rows_keep_their_index_in_sparse_table() {
    let table = "a,b\n1,\n,\n,\n,\n,x\n9,y\n,\n,\n";
    let file = open_session(table, parse_settings("k=1&method=gower"))
        .run_to_completion()
        .export_text(ExportFormat::Csv, get_method_id("gower"));
    assert_eq!(
        file.lines().map(|line| line.rsplitn(3, ',').last().unwrap()).collect_vec(),
        table.lines().take(7).collect_vec()
    );
}
