//! Tests that files differing only in number, date or header notation give the same results through
//! the CLI and the API.

use std::fs;
use std::process::Command;

use motley::Settings;
use motley_analysis::formats::link;
use motley_test_support::paths::read_case_file;
use serde_json::Value;
use tempfile::TempDir;

/// A temporary working directory for CLI runs.
struct TestDirectory(TempDir);

impl TestDirectory {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write_file(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    fn run_motley<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_motley"));
        let output = command.args(arguments).current_dir(&self.0).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs `command` with `--out`, and returns the `cluster` column.
    fn compute_labels(&self, command: &str) -> Vec<String> {
        self.run_motley(command.split(' ').chain(["--out", "out.tsv"]));
        let text = fs::read_to_string(self.0.path().join("out.tsv")).unwrap();
        let mut rows = text.lines().map(|line| line.split('\t'));
        let index = rows.next().unwrap().position(|name| name == "cluster").unwrap();
        rows.map(|mut cells| cells.nth(index).unwrap().to_owned()).collect()
    }

    /// Fits a model on `training_csv` with `flags`, and asserts that the saved model and the saved
    /// project assign the same labels to each of `variants`.
    fn assert_same_labels(&self, training_csv: &str, flags: &str, variants: &[&str]) {
        self.write_file("fitted.csv", training_csv);
        let expected = self.compute_labels(&format!(
            "cluster fitted.csv --k 3 --method famd --save m.json --save-project p.json{flags}"
        ));
        for variant in variants {
            self.write_file("new.csv", variant);
            for command in [
                "assign m.json new.csv",
                "cluster new.csv --model m.json",
                "cluster new.csv --project p.json",
            ] {
                assert_eq!(self.compute_labels(command), expected, "{command}: {variant:.40}");
            }
        }
    }
}

fn read_fault_case(name: &str) -> String {
    String::from_utf8(read_case_file(&format!("faults/{name}"))).unwrap()
}

/// Builds a CSV table of 60 rows. `format_row` receives a value that cycles through 1, 4 and 7, and
/// a value that increases with the row index.
fn build_table(header: &str, format_row: impl Fn(usize, usize) -> String) -> String {
    let rows = (0..60).map(|row| format_row(1 + row % 3 * 3, 101 + row * 13) + "\n");
    format!("{header}\n{}", rows.collect::<String>())
}

#[test]
fn model_accepts_either_decimal_mark() {
    let (comma, point) =
        (read_fault_case("decimal-comma.csv"), read_fault_case("decimal-point.csv"));
    let (comma_tabbed, point_semicolon) = (comma.replace(';', "\t"), point.replace(',', ";"));
    let comma_quoted: String =
        comma.lines().map(|line| format!("\"{}\"\n", line.replace(';', "\",\""))).collect();
    let variants = [&*comma, &point, &comma_tabbed, &point_semicolon, &comma_quoted];
    for training_csv in [&comma, &point] {
        TestDirectory::new().assert_same_labels(training_csv, "", &variants);
    }
}

#[test]
fn model_accepts_either_thousands_separator() {
    let build_variant = |thousands_separator: &'static str, separator: &'static str| {
        build_table(&format!("a{separator}b"), move |thousands, units| {
            format!("{thousands}{thousands_separator}{units}{separator}{}", units % 7)
        })
    };
    let (ungrouped_csv, point_grouped_csv, comma_grouped_csv) =
        (build_variant("", ","), build_variant(".", ","), build_variant(",", ";"));
    TestDirectory::new().assert_same_labels(
        &point_grouped_csv,
        " --decimal-mark a=comma",
        &[&point_grouped_csv, &comma_grouped_csv],
    );
    TestDirectory::new().assert_same_labels(
        &ungrouped_csv,
        "",
        &[&comma_grouped_csv, &build_variant(".", ";")],
    );
}

#[test]
fn aggregated_model_accepts_either_decimal_mark() {
    let build_variant = |decimal_mark: char, separator: char| {
        build_table(&format!("customer_id{separator}amount"), move |integer_part, decimals| {
            format!(
                "C{}{separator}{integer_part}{decimal_mark}{decimals}",
                (decimals - 101) / 13 % 30
            )
        })
    };
    let (comma, point) = (build_variant(',', ';'), build_variant('.', ','));
    for training_csv in [&comma, &point] {
        TestDirectory::new().assert_same_labels(
            training_csv,
            " --per customer_id",
            &[&comma, &point],
        );
    }
}

#[test]
fn model_accepts_either_date_order() {
    let day_first = build_table("day,b", |month, n| format!("{}/{month}/2024,{month}", n % 28 + 1));
    let month_first =
        build_table("day,b", |month, n| format!("{month}/{}/2024,{month}", n % 28 + 1));
    TestDirectory::new().assert_same_labels(&day_first, " --use day --use b", &[&month_first]);
}

#[test]
fn decimal_mark_persists_across_batches() {
    const REPEAT_COUNT: usize = 100;
    let directory = TestDirectory::new();
    directory.write_file("fitted.csv", read_fault_case("decimal-point.csv"));
    let labels = directory.compute_labels("cluster fitted.csv --k 3 --method famd --save m.json");
    // Only the first batch contains a cell whose decimal separator is unambiguous.
    let comma = read_fault_case("decimal-comma.csv").replace(';', "\t");
    let padding = "x".repeat(300);
    let rows: String = comma.lines().skip(1).map(|line| format!("{line}\t{padding}\n")).collect();
    let first_rows = rows.replacen('\t', "0\t", 1);
    directory.write_file(
        "long.tsv",
        format!("a\tb\tc\tnote\n{first_rows}{}", rows.repeat(REPEAT_COUNT - 1)),
    );
    let actual = directory.compute_labels("assign m.json long.tsv");
    assert_eq!(actual.len(), labels.len() * REPEAT_COUNT);
    assert!(actual.chunks(labels.len()).all(|chunk| chunk == labels));
}

#[test]
fn flags_accept_unnormalized_headers() {
    let directory = TestDirectory::new();
    directory.write_file("table.csv", read_fault_case("awkward-headers.csv"));
    let run_with_columns = |command: &str, length: &str, depth: &str| {
        let flags = [
            format!("--weight={length}=2"),
            "--label=bill length=Length".to_owned(),
            format!("--where={depth}>14"),
            format!("--ignore={depth}"),
            format!("--total={length}"),
            format!("--survival={depth},sex=male"),
        ];
        let arguments = command.split(' ').chain(flags.iter().map(String::as_str));
        directory.run_motley(arguments)
    };
    for command in ["columns table.csv", "cluster table.csv --k 3 --method famd --out -"] {
        let expected = run_with_columns(command, "bill length", "bill depth");
        assert_eq!(run_with_columns(command, "bill  length", "bill\ndepth"), expected);
    }
}

#[test]
fn links_and_api_accept_unnormalized_headers() {
    let table = read_case_file("faults/awkward-headers.csv");
    let compute_labels =
        |settings: &Settings| motley::cluster_file(&table, settings).unwrap().labels;
    let mut expected = link::parse_settings("k=3&method=famd").unwrap();
    expected.column_mut("bill length").weight = 9.0;
    expected.outcomes.push("bill depth".to_owned());
    let unnormalized_settings =
        link::parse_settings("k=3&method=famd&weight.bill++length=9&outcome=bill%0Adepth");
    assert_eq!(compute_labels(&unnormalized_settings.unwrap()), compute_labels(&expected));
}

#[test]
fn unknown_classes_are_not_scored() {
    let directory = TestDirectory::new();
    let table = read_fault_case("classes-with-unknown.csv");
    let compute_ari = |table: &str| {
        directory.write_file("table.csv", table);
        let command = "cluster table.csv --k 3 --method famd --truth Segment --json";
        let summary: Value =
            serde_json::from_str(&directory.run_motley(command.split(' '))).unwrap();
        summary["methods"][0]["ari"].as_f64().unwrap()
    };
    assert_eq!(compute_ari(&table), compute_ari(&table.replace(",unknown\n", ",\n")));
}

#[test]
fn workbook_has_error_cells_only_for_excel_errors() {
    use calamine::{Data, Reader, Xlsx};
    let directory = TestDirectory::new();
    directory.write_file("table.xlsx", read_case_file("faults/error-like-text.xlsx"));
    directory.run_motley("cluster table.xlsx --k 2 --method famd --out out.xlsx".split(' '));
    let mut workbook: Xlsx<_> =
        calamine::open_workbook(directory.0.path().join("out.xlsx")).unwrap();
    let sheets = workbook.worksheets();
    let iter_cells =
        || sheets.iter().flat_map(|(_, range)| range.used_cells().map(|(_, _, cell)| cell));
    for text in ["#WOW!", "#BEZUG!"] {
        assert!(iter_cells().any(|cell| *cell == Data::String(text.to_owned())), "{text}");
    }
    assert!(iter_cells().any(|cell| *cell == Data::Error(calamine::CellErrorType::Div0)));
}
