//! End-to-end tests of the `motley` executable.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use motley_test_support::paths::read_case_file;
use motley_test_support::synthetic::generate_two_partitions;
use serde_json::{Value, json};
use tempfile::TempDir;

const TABLE_CSV: &str = "id;price;shop;note\nA1;1,5;café;=1+1\nA2;2,5;café;\nA3;;café;-3\nA4;9,0;kiosk;\nA5;9,5;kiosk;\n";

/// A temporary working directory that contains `table.csv`.
struct TestDirectory(TempDir);

impl TestDirectory {
    fn with_table(table: &str) -> Self {
        let directory = TempDir::new().unwrap();
        fs::write(directory.path().join("table.csv"), table).unwrap();
        Self(directory)
    }

    fn create_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_motley"));
        command.args(arguments.split(' ')).current_dir(&self.0);
        command
    }

    /// Runs `motley` with the space-separated `arguments`. Returns standard output on success and
    /// standard error on failure, and asserts that the other stream is empty.
    fn run_motley(&self, arguments: &str) -> Result<String, String> {
        let output = self.create_command(arguments).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(if output.status.success() { &stderr } else { &stdout }, "");
        if output.status.success() { Ok(stdout) } else { Err(stderr) }
    }

    fn run_with_json_output(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run_motley(&format!("{arguments} --json")).unwrap()).unwrap()
    }

    fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

const CLUSTER_ARGUMENTS: &str = "cluster table.csv --k 2 --ignore note --ignore id";

#[test]
fn csv_output_preserves_input_except_formulas() {
    let directory = TestDirectory::with_table(TABLE_CSV);
    let stdout = directory
        .run_motley(&format!("{CLUSTER_ARGUMENTS} --method gower,famd --out out.csv"))
        .unwrap();
    let expected = "\u{feff}id;price;shop;note;cluster;cluster_gower;cluster_famd\nA1;1,5;café;'=1+1;1;1;1\nA2;2,5;café;;1;1;1\nA3;;café;-3;1;1;1\nA4;9,0;kiosk;;2;2;2\nA5;9,5;kiosk;;2;2;2\n";
    assert_eq!(directory.read_file("out.csv"), expected);
    for expected_text in
        ["apostrophe was put before 1 cell", "Median price is 9.25 (other group: 2)", "Silhouette"]
    {
        assert!(stdout.contains(expected_text), "{stdout}");
    }

    directory
        .run_motley(&format!(
            "{CLUSTER_ARGUMENTS} --method gower --out out.csv --keep-formulas --rename 1=Cheap"
        ))
        .unwrap();
    assert!(
        directory
            .read_file("out.csv")
            .contains("cluster_gower;group_name\nA1;1,5;café;=1+1;1;1;Cheap\n")
    );
}

#[test]
fn cluster_json_has_stable_field_names() {
    let result = TestDirectory::with_table(TABLE_CSV)
        .run_with_json_output(&format!("{CLUSTER_ARGUMENTS} --method one-hot --truth shop"));
    assert_eq!((&result["rows"], &result["k"]), (&json!(5), &json!(2)));
    let mut clusters = result["groups"].as_array().unwrap().iter();
    let (method, cluster) =
        (&result["methods"][0], clusters.find(|cluster| cluster["name"] == "High price").unwrap());
    assert_eq!((&method["name"], &method["k"]), (&json!("one-hot"), &json!(2)));
    assert!(method["seconds"].is_f64() && method["ari"].is_f64());
    assert_eq!(cluster["size"], 2);
    assert_eq!(cluster["traits"][0]["column"], "price");
}

#[test]
fn json_includes_requested_segmentation_statistics() {
    let result = TestDirectory::with_table(TABLE_CSV).run_with_json_output(&format!(
        "{CLUSTER_ARGUMENTS} --outcome shop --total price --where price!=2.5"
    ));
    let cluster = &result["groups"][0];
    assert_eq!(
        (&result["set_aside"], &cluster["tag"], &cluster["size"]),
        (&json!(1), &json!("1"), &json!(2))
    );
    assert_eq!(cluster["totals"], json!([{ "column": "price", "sum": 18.5, "share": 0.925 }]));
    let outcome = &cluster["outcomes"][0];
    assert_eq!(
        (&outcome["level"], &outcome["value"], &outcome["interval"][0]),
        (&json!("café"), &json!(0.0), &json!(0.0))
    );
}

#[test]
fn columns_json_has_stable_field_names() {
    let result = TestDirectory::with_table(TABLE_CSV)
        .run_with_json_output("columns table.csv --type id=identifier");
    let get_column_fields = |index: usize| {
        ["name", "type", "used", "missing"].map(|field| result["columns"][index][field].clone())
    };
    assert_eq!(result["rows"], 5);
    assert_eq!(
        json!([get_column_fields(0), get_column_fields(1)]),
        json!([["id", "identifier", false, 0], ["price", "number", true, 1]])
    );
}

#[test]
fn error_message_states_cause() {
    let cases = [
        ("", "cluster table.csv", "is empty"),
        ("a,b\n", "cluster table.csv", "no rows"),
        ("a,b\n1,x\n", "cluster table.csv", "only one row"),
        (TABLE_CSV, "cluster absent.csv", "cannot read absent.csv"),
        (TABLE_CSV, "cluster table.csv --k 6", "Choose 5 groups or fewer"),
        (TABLE_CSV, "cluster table.csv --k 0", "from 1 to"),
        (TABLE_CSV, "cluster table.csv --truth cost", "no column “cost”"),
        (TABLE_CSV, "cluster table.csv --method magic", "no method “magic”"),
        (TABLE_CSV, "cluster table.csv --type shop=number", "cannot be read as a number"),
        (TABLE_CSV, "cluster table.csv --weight shop=-1", "weight of “shop”"),
        (TABLE_CSV, "cluster table.csv --total shop", "cannot be summed"),
        (TABLE_CSV, "cluster table.csv --where price", "COLUMN=A,B"),
        (TABLE_CSV, "cluster table.csv --where shop=bar", "café and kiosk"),
        (TABLE_CSV, "cluster table.csv --smallest 60%", "up to 50%"),
        (TABLE_CSV, "cluster table.csv --as-one Rate", "share the question “Rate”"),
        (TABLE_CSV, "cluster table.csv --k 2 --rename 3=Other", "the groups are 1 and 2"),
        (TABLE_CSV, "cluster table.csv --bins 1", "from 2 to 20"),
        (TABLE_CSV, "cluster table.csv --out table.csv", "would overwrite"),
        (TABLE_CSV, "cluster absent.csv --out nowhere/out.csv", "there is no folder"),
        (TABLE_CSV, "cluster absent.csv --out same --save ./same", "given for two outputs"),
        (TABLE_CSV, "cluster absent.csv --out out.feather", "not a .feather file"),
        (TABLE_CSV, "assign absent.json table.csv --out out.xlsx", "not a .xlsx file"),
    ];
    for (table, arguments, expected_message) in cases {
        let directory = TestDirectory::with_table(table);
        let error = directory.run_motley(arguments).unwrap_err();
        assert!(error.contains(expected_message), "{arguments}: {error}");
        assert_eq!(directory.read_file("table.csv"), table);
    }
}

#[test]
fn failed_write_preserves_existing_file() {
    let directory =
        TestDirectory::with_table(&format!("{TABLE_CSV}A6;3,5;café;{}\n", "x".repeat(40_000)));
    fs::write(directory.0.path().join("out.xlsx"), "earlier").unwrap();
    assert!(
        directory
            .run_motley(&format!("{CLUSTER_ARGUMENTS} --out out.xlsx"))
            .unwrap_err()
            .contains("32,767")
    );
    assert_eq!(
        (directory.read_file("out.xlsx"), fs::read_dir(&directory.0).unwrap().count()),
        ("earlier".to_owned(), 2)
    );
}

#[test]
fn output_path_determines_delimiter() {
    let directory = TestDirectory::with_table(TABLE_CSV);
    directory.run_motley(&format!("{CLUSTER_ARGUMENTS} --method gower --out out.tsv")).unwrap();
    assert!(directory.read_file("out.tsv").contains("id\tprice\tshop\t"));
    let input = fs::File::open(directory.0.path().join("table.csv")).unwrap();
    let arguments =
        format!("{} --method gower --out -", CLUSTER_ARGUMENTS.replace("table.csv", "-"));
    let output =
        Command::new(env!("CARGO_BIN_EXE_motley")).args(arguments.split(' ')).stdin(input).output();
    assert_eq!(
        String::from_utf8(output.unwrap().stdout).unwrap(),
        directory.read_file("out.tsv").replace('\t', ";")
    );
}

#[test]
fn project_with_embedded_table_is_self_contained() {
    let directory = TestDirectory::with_table(TABLE_CSV);
    directory
        .run_motley(&format!(
            "{CLUSTER_ARGUMENTS} --rename 1=Cheap --out a.csv --save-project p.json --with-table"
        ))
        .unwrap();
    fs::remove_file(directory.0.path().join("table.csv")).unwrap();
    directory.run_motley("cluster --project p.json --out b.csv").unwrap();
    assert!(
        directory.read_file("a.csv").contains("Cheap")
            && directory.read_file("a.csv") == directory.read_file("b.csv")
    );
}

#[test]
fn resaved_project_preserves_embedded_table() {
    let directory = TestDirectory::with_table(TABLE_CSV);
    directory
        .run_motley(&format!("{CLUSTER_ARGUMENTS} --save-project p.json --with-table"))
        .unwrap();
    directory
        .run_motley("cluster --project p.json --rename 1=Cheap --save-project p.json")
        .unwrap();
    assert_eq!(
        directory.run_with_json_output("cluster --project p.json")["groups"][0]["name"],
        "Cheap"
    );
    directory.run_motley("cluster --project p.json --save-project q.json --without-table").unwrap();
    assert!(
        directory
            .run_motley("cluster --project q.json")
            .unwrap_err()
            .contains("does not contain its table")
    );
}

#[test]
fn output_cannot_overwrite_input_of_different_format() {
    let directory = TestDirectory::with_table(TABLE_CSV);
    directory
        .run_motley(&format!(
            "{CLUSTER_ARGUMENTS} --save m.json --save-settings s.json --save-project p.json"
        ))
        .unwrap();
    fs::write(directory.0.path().join("scores.tsv"), TABLE_CSV).unwrap();
    let read_inputs =
        || ["m.json", "s.json", "p.json", "scores.tsv"].map(|name| directory.read_file(name));
    let expected = read_inputs();
    for arguments in [
        "table.csv --project p.json --save p.json",
        "table.csv --project p.json --save-settings ./p.json",
        "table.csv --settings s.json --save-project s.json",
        "table.csv --settings s.json --typing-model s.json",
        "table.csv --model m.json --save-project m.json",
        "scores.tsv --pictures .",
    ] {
        let error = directory.run_motley(&format!("cluster {arguments}")).unwrap_err();
        assert!(error.contains("overwrite"), "{arguments}: {error}");
    }
    let input = fs::File::open(directory.0.path().join("scores.tsv")).unwrap();
    let mut redirected_command = directory.create_command("cluster - --out scores.tsv");
    assert!(!redirected_command.stdin(input).output().unwrap().status.success());
    let error =
        directory.run_motley("cluster table.csv --pictures . --out profiles.tsv").unwrap_err();
    assert!(error.contains("two outputs"), "{error}");
    assert_eq!(read_inputs(), expected);
    directory
        .run_motley("cluster table.csv --settings s.json --seed 1 --save-settings s.json")
        .unwrap();
}

#[test]
fn size_limits_are_checked_before_any_output() {
    let directory =
        TestDirectory::with_table(&format!("{TABLE_CSV}A6;3,5;café;{}\n", "x".repeat(40_000)));
    let error = directory
        .run_motley(&format!("{CLUSTER_ARGUMENTS} --out out.csv --by-group out.xlsx"))
        .unwrap_err();
    assert!(error.contains("32,767"), "{error}");
    assert!(!directory.0.path().join("out.csv").exists());
}

#[test]
fn broken_pipe_does_not_skip_other_outputs() {
    let directory = TestDirectory::with_table(TABLE_CSV);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command =
        directory.create_command(&format!("{CLUSTER_ARGUMENTS} --out - --save m.json"));
    assert!(command.stdout(writer).output().unwrap().status.success());
    assert!(directory.read_file("m.json").contains("motley-model"));
}

#[test]
#[cfg(unix)]
fn interrupt_leaves_no_partial_file() {
    let directory = TestDirectory::with_table(TABLE_CSV);
    directory.run_motley(&format!("{CLUSTER_ARGUMENTS} --save m.json")).unwrap();
    let mut command = directory.create_command("assign m.json - --out out.csv");
    let mut process = command.stdin(Stdio::piped()).spawn().unwrap();
    // After reading more than two batches, the process has written the first one and blocks on
    // input.
    let mut input = process.stdin.take().unwrap();
    let row = format!("A6;3,5;café;{}\n", "x".repeat(1_000));
    input.write_all(format!("{TABLE_CSV}{}", row.repeat(10_000)).as_bytes()).unwrap();
    Command::new("sh").arg("-c").arg(format!("kill -INT {}", process.id())).status().unwrap();
    assert_eq!(process.wait().unwrap().code(), Some(130));
    assert_eq!(fs::read_dir(&directory.0).unwrap().count(), 2);
}

#[test]
fn comparison_methods_run_only_when_requested() {
    let directory = TestDirectory::with_table(TABLE_CSV);
    let default_result =
        directory.run_with_json_output(&format!("{CLUSTER_ARGUMENTS} --out out.csv"));
    assert_eq!(
        (&default_result["methods"], &default_result["recommended"]["k"]),
        (&json!([]), &json!(2))
    );
    assert!(directory.read_file("out.csv").contains("note;cluster\n"));
    directory
        .run_motley(&format!("{CLUSTER_ARGUMENTS} --out out.csv --report report.html"))
        .unwrap();
    assert!(directory.read_file("out.csv").contains("note;cluster\n"));
    assert!(directory.read_file("report.html").contains("k-prototypes"));

    let all_methods_result =
        directory.run_with_json_output(&format!("{CLUSTER_ARGUMENTS} --out out.csv --all-methods"));
    assert_eq!(all_methods_result["methods"].as_array().unwrap().len(), 14);
    assert_eq!(all_methods_result["groups"], default_result["groups"]);
    assert!(directory.read_file("out.csv").contains("note;cluster;cluster_gower;"));
}

#[test]
fn assign_tracks_line_numbers_across_batches() {
    const ROW_COUNT: usize = 150_000;
    let directory = TestDirectory::with_table(TABLE_CSV);
    directory.run_motley(&format!("{CLUSTER_ARGUMENTS} --method gower --save model.json")).unwrap();
    // Each record spans two lines, so a batch boundary may fall inside a record.
    let note = format!("\"{}\r\nsecond; line\"", "long ".repeat(12));
    let format_row = |row: usize| match row {
        140_000 => format!("{row};9,5;stall;{note};surplus"),
        _ if row.is_multiple_of(3) => format!("{row};9,25;kiosk;{note}"),
        _ => format!("{row};2;café;{note}"),
    };
    let rows: Vec<_> = (0..ROW_COUNT).map(format_row).collect();
    let text = format!("Sales\r\n\r\nid;price;shop;note\r\n{}\r\n", rows.join("\r\n"));
    fs::write(directory.0.path().join("long.csv"), text).unwrap();

    let summary = directory.run_with_json_output("assign model.json long.csv --out out.csv");
    assert_eq!(
        (&summary["rows"], &summary["groups"][1]["size"]),
        (&json!(ROW_COUNT), &json!(50_001))
    );
    let notices = summary["notices"].to_string();
    assert!(notices.contains("stall") && notices.contains("1 row (line 280004)"), "{notices}");

    let output = directory.read_file("out.csv");
    let mut reader = csv::ReaderBuilder::new();
    let mut reader = reader.delimiter(b';').flexible(true).from_reader(output.as_bytes());
    let records: Vec<_> = reader.records().map(Result::unwrap).collect();
    assert_eq!(records.len(), ROW_COUNT);
    for (row, record) in records.iter().enumerate() {
        let expected_tag = if row.is_multiple_of(3) || row == 140_000 { "2" } else { "1" };
        assert_eq!([&record[0], &record[4]], [&row.to_string(), expected_tag]);
    }
    assert_eq!(records[140_000].iter().next_back(), Some("surplus"));
}

#[test]
fn size_limit_error_suggests_alternatives() {
    let directory = TestDirectory::with_table("");
    let file = fs::File::options().write(true).open(directory.0.path().join("table.csv")).unwrap();
    file.set_len(700_000_000).unwrap();
    let error = directory.run_motley("cluster table.csv").unwrap_err();
    assert!(
        ["limit is 600 MB", "motley assign", "--sql"]
            .iter()
            .all(|expected_text| error.contains(expected_text))
    );
}

#[test]
fn loaded_model_preserves_clusters_under_other_flags() {
    let directory = TestDirectory::with_table(include_str!("../samples/invented-trial.csv"));
    let get_clusters = |arguments: &str| {
        let result = directory.run_with_json_output(&format!("cluster table.csv {arguments}"));
        let clusters = result["groups"].as_array().unwrap().iter();
        clusters
            .map(|cluster| (cluster["name"].clone(), cluster["size"].clone()))
            .collect::<Vec<_>>()
    };
    let expected = get_clusters("--method famd --k 5 --rename 5=Few --save model.json");
    assert_eq!(expected[4].0, "Few");
    for flags in ["--seed 1", "--all-methods", "--balance 0.9"] {
        assert_eq!(get_clusters(&format!("--model model.json {flags}")), expected, "{flags}");
    }
    assert!(
        directory
            .run_motley("cluster table.csv --model model.json --k 2")
            .unwrap_err()
            .contains("--k")
    );
}

#[test]
fn reader_panic_is_printed_only_as_an_error() {
    let directory = TestDirectory::with_table("");
    let mut bytes = read_case_file("typed/kinds.parquet");
    // This change makes the `parquet` crate panic.
    bytes[265] = 0;
    fs::write(directory.0.path().join("corrupt.parquet"), bytes).unwrap();
    assert_eq!(
        directory.run_motley("columns corrupt.parquet").unwrap_err(),
        "error: cannot read corrupt.parquet: The Parquet file cannot be read and may be damaged: its \
         content is not valid. Export it again, or save it as CSV.\n"
    );
}

#[test]
fn notices_name_flags_that_work() {
    for (name, flags, expected_row_count) in [
        ("coordinates", "--no-infer location", 600),
        ("long_format", r#"--per "patient_id" --pivot "test=result""#, 200),
        ("size_effect", "--row-proportions", 500),
        ("transposed", "--transpose", 20),
    ] {
        let table = String::from_utf8(read_case_file(&format!("kinds/{name}.csv"))).unwrap();
        let directory = TestDirectory::with_table(&table);
        assert!(directory.run_motley("cluster table.csv").unwrap().contains(flags), "{name}");
        let arguments = format!("cluster table.csv {}", flags.replace('"', ""));
        assert!(!directory.run_motley(&arguments).unwrap().contains(flags), "{name}");
        assert_eq!(directory.run_with_json_output(&arguments)["rows"], expected_row_count);
    }
}

#[test]
fn invalid_column_choice_names_its_cause() {
    let directory = TestDirectory::with_table(TABLE_CSV);
    for (flags, expected_text) in [
        ("--only prize", "prize"),
        ("--derive x=sum(price,prize)", "prize"),
        ("--derive x=sum(price,shop)", "shop"),
        ("--derive price=sum(price)", "a column with that name"),
        ("--derive x=ratio(price)", "ratio"),
        ("--derive x=median(price)", "years-since"),
        ("--pivot shop=price", "the column that identifies each row"),
    ] {
        let error = directory.run_motley(&format!("cluster table.csv {flags}")).unwrap_err();
        assert!(error.contains(expected_text), "{flags}: {error}");
    }
}

#[test]
fn searched_solutions_survive_models_and_projects() {
    let table = generate_two_partitions([3, 2], 0);
    let directory = TestDirectory::with_table(&table);
    // The new rows lack the target, and are too few to have the alternative.
    let new_rows =
        table.lines().take(9).map(|line| line.rsplit_once(',').unwrap().0.to_owned() + "\n");
    fs::write(directory.0.path().join("new.csv"), new_rows.collect::<String>()).unwrap();
    let read_clusters = |name: &str, index: usize| -> Vec<String> {
        directory
            .read_file(name)
            .lines()
            .map(|line| line.split(',').nth(index).unwrap().to_owned())
            .take(9)
            .collect()
    };
    for flags in ["--target buys", "--ignore buys --answer alternative-2"] {
        let outputs = "--out out.csv --save model.json --save-project project.json --deck deck.pptx --report report.html";
        directory.run_motley(&format!("cluster table.csv {flags} {outputs}")).unwrap();
        for command in [
            "assign model.json new.csv",
            "cluster new.csv --model model.json",
            "cluster new.csv --project project.json",
        ] {
            directory.run_motley(&format!("{command} --out new-out.csv")).unwrap();
            assert_eq!(
                read_clusters("new-out.csv", 6),
                read_clusters("out.csv", 7),
                "{flags}, {command}"
            );
        }
    }
}

#[test]
fn alternatives_and_probabilities_are_added_to_output() {
    let directory = TestDirectory::with_table(&generate_two_partitions([3, 2], 0));
    let result = directory.run_with_json_output(
        "cluster table.csv --ignore buys --alternatives --probabilities --out out.csv",
    );
    assert_eq!(result["alternatives"][2]["name"], "alternative-3");
    let output = directory.read_file("out.csv");
    assert!(output.contains(",cluster,alternative_2,alternative_3,probability_1,probability_2,"));
    for line in output.lines().skip(1) {
        let cells: Vec<f64> = line.split(',').skip(7).map(|cell| cell.parse().unwrap()).collect();
        let probabilities = &cells[3..];
        assert!((probabilities.iter().sum::<f64>() - 1.0).abs() < 0.01, "{line}");
        assert!(
            probabilities.iter().all(|&value| value <= probabilities[cells[0] as usize - 1]),
            "{line}"
        );
    }
    let error = directory.run_motley("cluster table.csv --k 1 --answer alternative-2").unwrap_err();
    assert!(error.contains("alternative-2"), "{error}");
}
