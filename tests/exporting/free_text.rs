//! Tests that free text describes the clusters, and that exports do not reveal single answers.

use itertools::Itertools;
use motley_report::export::{ExportFormat, ExportOptions};
use motley_test_support::archives::extract_text;
use motley_test_support::session::{open_session, parse_settings};

/// Builds two clusters of 40 rows. Four answers of the first mention a wheelchair, and each answer
/// has words of its own.
fn build_comment_table() -> String {
    let format_row = |row: usize| {
        let topic = match row {
            0..4 => "wheelchair access and slow delivery",
            4..40 => "slow delivery",
            _ => "friendly staff",
        };
        let (score, spend) = (row / 40 * 50 + row % 7, row / 40 * 90 + row % 11);
        format!("{score},{spend},I noticed the {topic} on visit zq{row}x to the shop")
    };
    format!("score,spend,comment\n{}", (0..80).map(format_row).join("\n"))
}

#[test]
fn exports_have_common_terms_and_no_quotation() {
    for fragment in ["k=2", "k=2&describe=comment"] {
        let mut session =
            open_session(build_comment_table(), parse_settings(fragment)).run_to_completion();
        for format in
            [ExportFormat::Report, ExportFormat::Deck, ExportFormat::Crosstabs, ExportFormat::Model]
        {
            let text = extract_text(&session.export_bytes(format, &ExportOptions::default()).0);
            let has_terms = text.contains("slow delivery") && text.contains("friendly staff");
            let should_have_terms = matches!(format, ExportFormat::Report | ExportFormat::Deck);
            assert_eq!(has_terms, should_have_terms, "{fragment}, {format:?}");
            assert!(
                !text.contains("wheelchair") && !text.contains("visit zq"),
                "{fragment}, {format:?}"
            );
        }
    }
}
