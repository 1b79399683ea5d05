//! Integration tests for exports. Each output is verified by reading it back as its consumer would.
//!
//! A test that needs a database or LibreOffice is marked `#[ignore]`. `cargo xtask test` installs
//! those programs and runs every ignored test of this binary, so none may require `../shared`.

mod aggregation;
mod amounts;
mod cohorts;
mod database_loading;
mod databases;
mod deck;
mod deliverables;
mod derived_columns;
mod findings;
mod formats;
mod free_text;
mod models;
mod office;
mod output_files;
mod persistence;
mod privacy;
mod reopening;
mod repeat_command;
mod simulated_page;
mod sql;
mod study_statistics;
mod table_one;
mod typing_tool;
mod web_page;
mod workflow;

/// Builds a CSV table of two clusters of 12 rows whose headers and cells contain HTML markup,
/// quotes, SQL and formulas.
fn build_injection_table() -> String {
    let format_row = |row_index: usize| match row_index % 2 {
        0 => format!("-{row_index},\"<script>alert('a')</script>\",=1+1,x\n"),
        _ => format!("{},\"O'Neil \"\"--\\\"\"; DROP TABLE t\",@SUM(A1),é\n", 100 + row_index),
    };
    format!(
        "\"a\"\"b'<i>\",\"=cmd|x\",\"line\nbreak\",motley_0\n{}",
        (0..24).map(format_row).collect::<String>()
    )
}

/// Builds a survey CSV with a checkbox block that every ninth respondent skipped, and a `food`
/// level that is redundant with a `pet` level.
fn build_survey_table() -> String {
    let format_row = |row_index: usize| {
        let format_checkbox = |option: &'static str, modulus: usize| {
            if !row_index.is_multiple_of(9)
                && (row_index.is_multiple_of(2) || row_index % modulus == 1)
            {
                option
            } else {
                ""
            }
        };
        let pet = ["none", "cat", "dog"][row_index % 3];
        let food = if pet == "none" { "No pet" } else { ["dry", "wet"][row_index / 4 % 2] };
        format!(
            "{},{},{},{},{pet},{food}\n",
            20 + row_index % 2 * 30 + row_index % 11,
            format_checkbox("Bus", 3),
            format_checkbox("x", 5),
            format_checkbox("Boat", 7)
        )
    };
    format!(
        "age,Used: bus,Used: train,Used: boat,pet,food\n{}",
        (0..120).map(format_row).collect::<String>()
    )
}
