//! Tests of the decimals, the p column and the row counts of Table 1.

use itertools::Itertools;
use motley_analysis::session::query::Query;
use motley_report::presentation::{CrosstabFormat, CrosstabQuery, TableWithFootnote};
use motley_test_support::session::{get_method_id, open_session, parse_settings};

/// Builds Table 1 of two clusters of 60 and 40 rows. Their means of `ph` are 7.400 and 7.402.
fn query_table_one(fragment: &str) -> TableWithFootnote {
    let format_row = |row: usize| {
        let cluster = usize::from(row >= 60);
        let ph = [7.2, 7.3, 7.4, 7.5, 7.6][row % 5] + 0.002 * cluster as f64;
        let days = if row % 25 == 3 { String::new() } else { (10 + row * 7 % 90).to_string() };
        format!(
            "{},{},{ph:.3},{days},{}\n",
            5 + cluster * 100 + row % 5,
            cluster * 50 + row % 7,
            row % 2
        )
    };
    let table = format!("x,y,ph,days,dead\n{}", (0..100).map(format_row).join(""));
    let settings = parse_settings(&format!(
        "k=2&method=famd&survival=days,dead=1&row-noun=patient&{fragment}"
    ));
    let mut session = open_session(table, settings).run_to_completion();
    CrosstabQuery(get_method_id("famd"), CrosstabFormat::TableOne).execute(&mut session.0).unwrap()
}

#[test]
fn decimals_are_equal_in_a_row_and_distinguish_clusters() {
    let rows = query_table_one("describe=ph&type.ph=number").table.iter_text_rows().collect_vec();
    let ph_row = rows.iter().find(|row| row[0] == "ph, mean (SD)").unwrap();
    // The standard deviations are √(0.02 n / (n − 1)) for n = 60 and n = 40.
    assert_eq!(ph_row[2..4], ["7.400 (0.143)", "7.402 (0.143)"]);
    for row in &rows[1..] {
        let numbers = row[1..4].iter().flat_map(|cell| cell.split([' ', '(', ')', '[', ']']));
        let numbers = numbers.filter(|text| text.parse::<f64>().is_ok());
        assert!(numbers.map(|text| text.split('.').nth(1).map(str::len)).all_equal(), "{row:?}");
    }
}

#[test]
fn p_column_is_present_only_with_a_test() {
    let list_last_cells = |fragment| {
        query_table_one(fragment)
            .table
            .iter_text_rows()
            .map(|row| row.last().unwrap().clone())
            .collect_vec()
    };
    assert_eq!(list_last_cells("use=ph&type.ph=number&weight.ph=0.01")[0], "SMD");
    let p_cells = list_last_cells("describe=ph&type.ph=number");
    assert!(p_cells[0] == "p" && p_cells.iter().all(|cell| !cell.is_empty()), "{p_cells:?}");
}

#[test]
fn footnote_counts_omitted_rows() {
    // The filter excludes rows 0, 5, …, 55. Rows 3, 28, 53 and 78 have no time.
    let footnote = query_table_one("describe=ph&where.x=>5").footnote;
    assert!(footnote.contains("12 of 100 patients"), "{footnote}");
    assert!(footnote.contains("survival analysis: 4 patients"), "{footnote}");
    assert!(query_table_one("describe=ph").footnote.contains("No patients were excluded."));
}
