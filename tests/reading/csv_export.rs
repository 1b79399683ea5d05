//! Tests for exporting the input table as CSV with an added cluster column.

use motley_report::export::ExportOptions;
use motley_report::export::csv::write_csv_table;

use crate::read_table;

fn export_csv(text: &str, should_escape: bool) -> (String, usize) {
    let added_columns = [("cluster".to_owned(), &(|row: usize| (row + 1).to_string().into()) as _)];
    let mut output = Vec::new();
    let options = ExportOptions { keep_formulas: !should_escape, ..ExportOptions::default() };
    let source_table = read_table(text);
    let escaped_count = write_csv_table(
        &source_table,
        0..source_table.row_count(),
        &added_columns,
        &options,
        &mut output,
    )
    .unwrap();
    (String::from_utf8(output).unwrap(), escaped_count)
}

fn export_escaped_csv(text: &str) -> String {
    export_csv(text, true).0
}

#[test]
fn export_preserves_cells_and_separator() {
    assert_eq!(
        export_escaped_csv("Title\r\n;b\r\n01200; 1,50 \r\n7;\"x;y\"\r\n8;2"),
        ";b;cluster\n01200; 1,50 ;1\n7;\"x;y\";2\n8;2;3\n"
    );
    assert_eq!(
        export_escaped_csv("a,b\n\"x \"\"y\"\"\",\"1\n2\"\n\"z\",3"),
        "a,b,cluster\n\"x \"\"y\"\"\",\"1\n2\",1\nz,3,2\n"
    );
    assert_eq!(export_escaped_csv("1  2\n3  4"), "Column 1,Column 2,cluster\n1,2,1\n3,4,2\n");
}

#[test]
fn ragged_rows_are_padded_before_cluster_column() {
    assert_eq!(
        export_escaped_csv("a,b\n1,2\n3,4,5\n6\n7,8"),
        "a,b,,cluster\n1,2,,1\n3,4,5,2\n6,,,3\n7,8,,4\n"
    );
}

#[test]
fn formula_escaping_skips_numbers() {
    let text = "=a;b\n=1+1;-1,5\n@x;-$5\n-2+3;-\n +cmd;+1e3\n-1.2.3;-0.5\n＝x;a,-b\n";
    let expected_csv = "'=a;b;cluster\n'=1+1;-1,5;1\n'@x;-$5;2\n'-2+3;-;3\n' +cmd;+1e3;4\n'-1.2.3;-0.5;5\n'＝x;a,'-b;6\n";
    assert_eq!(export_csv(text, true), (format!("\u{feff}{expected_csv}"), 8));
    assert!(!export_csv(text, false).0.contains('\''));
}

#[test]
fn existing_cluster_column_is_renamed() {
    assert!(
        export_escaped_csv("cluster,cluster_previous\n1,2")
            .starts_with("cluster_previous_previous,cluster_previous,cluster\n")
    );
}

#[test]
fn non_ascii_output_has_byte_order_mark() {
    assert_eq!(export_escaped_csv("a,b\n1,x\n3,foncé"), "\u{feff}a,b,cluster\n1,x,1\n3,foncé,2\n");
}
