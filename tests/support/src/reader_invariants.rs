//! Invariants of the reader that hold for arbitrary input bytes. Shared by the property tests and
//! the fuzzer.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use motley_report::export::ExportOptions;
use motley_report::export::csv::write_csv_table;
use motley_report::text::Describe;
use motley_table::data::{ColumnSummary, Kind, MISSING_CODE, Values};
use motley_table::inference::TableInferences;
use motley_table::read::{
    Header, ParsedColumn, ReadOptions, Separator, SourceTable, Typing, read_column,
};

const FORCED_KINDS: [Kind; 5] =
    [Kind::Number, Kind::Ordered, Kind::Date, Kind::Duration, Kind::Circular];

/// Asserts the reader's invariants for `bytes`, with default and overridden read options, and with
/// inferred and forced column kinds.
pub fn check_invariants(bytes: &[u8]) {
    for options in [ReadOptions::default(), create_override_options(bytes.len())] {
        check_with_options(bytes, &options, 0..12, &FORCED_KINDS);
    }
}

/// Asserts the reader's invariants for `bytes`, with default read options and inferred column kinds
/// only.
pub fn check_with_default_options(bytes: &[u8]) {
    check_with_options(bytes, &ReadOptions::default(), 0..12, &[]);
}

/// Checks one combination of read options, column and forced kind, selected by the length of
/// `bytes`, so that the fuzzer covers all combinations across inputs.
pub fn check_one_configuration(bytes: &[u8]) {
    let seed = bytes.len();
    let options = if seed.is_multiple_of(4) {
        create_override_options(seed / 4)
    } else {
        ReadOptions::default()
    };
    check_with_options(bytes, &options, seed % 5..seed % 5 + 1, &FORCED_KINDS[seed / 5 % 5..][..1]);
}

fn create_override_options(seed: usize) -> ReadOptions {
    ReadOptions {
        separator: Some(Separator::ALL[seed % Separator::ALL.len()]),
        header: [None, Some(Header::None), Some(Header::Line(2))][seed / 7 % 3],
        transpose: seed % 11 < 3,
        ..ReadOptions::default()
    }
}

fn check_with_options(
    bytes: &[u8],
    options: &ReadOptions,
    column_indices: Range<usize>,
    kinds: &[Kind],
) {
    let source_table = &match SourceTable::from_bytes(bytes, options) {
        Ok(source_table) => source_table,
        Err(error) => return assert!(error.describe().ends_with('.')),
    };
    let (names, column_count) = (
        source_table.iter_all_names().filter(|name| !name.is_empty()),
        source_table.iter_all_names().count(),
    );
    assert_eq!(names.collect::<HashSet<_>>().len(), column_count);
    assert!(source_table.row_count() > 0 && source_table.notices().len() < 50);

    for index in column_indices.take(column_count).map(|index| index % column_count) {
        let inferred_column = read_column(source_table, index, &Typing::default(), false).unwrap();
        check_column(source_table, &inferred_column);
        let reparsed_column =
            read_column(source_table, index, &inferred_column.to_parse_options(), false).unwrap();
        assert_eq!(reparsed_column.kind, inferred_column.kind);
        for &kind in kinds.iter().filter(|_| source_table.get_option_column(index).is_none()) {
            let parse_options = Typing { kind: Some(kind), ..Typing::default() };
            if let Ok(column) = read_column(source_table, index, &parse_options, true) {
                assert_eq!(column.kind, kind);
                check_column(source_table, &column);
            }
        }
    }
    check_export(source_table);
    check_inferences(source_table);
}

/// Asserts that each column can be parsed with the options that are inferred from the whole table.
fn check_inferences(source_table: &SourceTable) {
    let parse_column =
        |index, options: &Typing| read_column(source_table, index, options, false).unwrap();
    let indices = 0..source_table.iter_all_names().count();
    let columns =
        Vec::from_iter(indices.clone().map(|index| parse_column(index, &Typing::default())));
    let inferences = TableInferences::new(source_table, &columns);
    for index in indices {
        if let (options, Some(_)) =
            inferences.complete_parse_options(index, Typing::default(), &BTreeSet::new())
        {
            check_column(source_table, &parse_column(index, &options));
        }
    }
}

fn check_export(source_table: &SourceTable) {
    let mut output = Vec::new();
    let added_columns = [("cluster".to_owned(), &(|row: usize| row.to_string().into()) as _)];
    write_csv_table(
        source_table,
        0..source_table.row_count(),
        &added_columns,
        &ExportOptions { keep_formulas: true, ..ExportOptions::default() },
        &mut output,
    )
    .unwrap();
    let separator = source_table.layout().separator.and_then(Separator::byte).unwrap_or(b',');
    let reader = csv::ReaderBuilder::new().delimiter(separator).from_reader(output.as_slice());
    let records: Vec<_> = reader.into_records().map(Result::unwrap).collect();
    assert_eq!(records.len(), source_table.row_count());
    for (row, record) in records.iter().enumerate() {
        assert!(
            (0..source_table.headings().len())
                .all(|column| &record[column] == source_table.get_cell(row, column))
        );
    }
}

fn check_column(source_table: &SourceTable, column: &ParsedColumn) {
    ColumnSummary::from_column(column);
    assert!(column.notices.len() < 20);
    match &column.values {
        Values::Numbers(numbers) => {
            assert_eq!(numbers.len(), source_table.row_count());
            assert_eq!(numbers.iter().filter(|number| !number.is_finite()).count(), column.gaps());
        }
        Values::Levels { levels, codes } => {
            assert_eq!(codes.len(), source_table.row_count());
            assert!(
                codes.iter().all(|&code| code == MISSING_CODE || (code as usize) < levels.len())
            );
            assert_eq!(codes.iter().filter(|&&code| code == MISSING_CODE).count(), column.gaps());
        }
        Values::Unread => assert!(column.exclusion_reason.is_some()),
    }
}
