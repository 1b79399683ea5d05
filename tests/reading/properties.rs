//! Property tests of the reader, run with a fixed seed.

use itertools::Itertools;
use motley_table::data::Kind;
use motley_table::read::{Header, ParsedColumn, ReadOptions, Separator, SourceTable, Typing};
use motley_test_support::csv_dialects::{CsvDialect, generate_dialects};
use motley_test_support::reader_invariants;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{
    build_table_with_column, format_rows, format_values, parse_cells_with, parse_columns,
    read_table,
};

const TEXT_FRAGMENTS: &[&str] = &[
    ",", ",", ";", "\t", "|", " ", "  ", "\n", "\n", "\r", "\"", "\"\"", "0", "1", "25", "999",
    "-200", "1e308", ".", "-", "−", "(", ")", "$", "€", "%", "K", "'", "+", "<", ":", "/", "2020",
    "Mar", "NA", "low", "é", "İ", "\u{a0}", "=", "sep=", "# ", "Total", "id", "{\"a\":", "}", "[",
    "]", "１", " GMT+6", "9", ".a", "23:59", "1:06:07", "h", " min", " pm", "NNE", ">", "lat",
    "rank",
];

const EXAMPLE_CELLS: &[&str] = &[
    "",
    "NA",
    "0",
    "1",
    "2",
    "1.0",
    "999",
    "1,234",
    "1.5",
    "2,5",
    "$3",
    "4 kg",
    "-",
    "(7)",
    "low",
    "LOW",
    "medium",
    "high",
    "01/02/2020",
    "13/02/2020",
    "007",
    "23:50",
    "49:43",
    "1:06:07",
    "March",
    "NE",
];

pub fn create_proptest_config() -> ProptestConfig {
    ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn summarize_column(column: &ParsedColumn) -> (String, Kind, bool, Vec<String>) {
    (column.name.clone(), column.kind, column.exclusion_reason.is_some(), format_values(column))
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn reader_invariants_hold_for_arbitrary_bytes(bytes in vec(any::<u8>(), 0..200)) {
        reader_invariants::check_invariants(&bytes);
    }

    #[test]
    fn reader_invariants_hold_for_table_like_text(parts in vec(select(TEXT_FRAGMENTS), 0..80)) {
        reader_invariants::check_invariants(parts.concat().as_bytes());
    }

    #[test]
    fn all_dialects_parse_to_same_columns(dialect in generate_dialects()) {
        let parse_dialect = |dialect: &CsvDialect| -> Vec<_> {
            parse_columns(&read_table(dialect.serialize_table()), false).iter().map(summarize_column).collect()
        };
        prop_assert_eq!(parse_dialect(&dialect), parse_dialect(&CsvDialect::STANDARD));
    }

    #[test]
    fn inference_is_invariant_to_row_order(
        cells in vec(select(EXAMPLE_CELLS), 1..5).prop_flat_map(|distinct_cells| vec(select(distinct_cells), 2..30)),
    ) {
        let reversed_cells: Vec<_> = cells.iter().rev().collect();
        let [original_column, reversed_column] =
            [build_table_with_column("x", &cells), build_table_with_column("x", &reversed_cells)].map(|source_table| parse_columns(&source_table, false).remove(1));
        prop_assert!(format_values(&original_column).iter().eq(format_values(&reversed_column).iter().rev()));
        prop_assert_eq!(original_column.to_parse_options(), reversed_column.to_parse_options());
    }

    #[test]
    fn duration_spellings_parse_to_seconds(durations in vec(0..200_000_u32, 5..20)) {
        let spellings: [fn([u32; 3]) -> String; 3] = [
            |[hours, minutes, seconds]| format!("{hours}:{minutes:02}:{seconds:02}"),
            |[hours, minutes, seconds]| format!("{hours}h {minutes}m {seconds}s"),
            |[hours, minutes, seconds]| format!("PT{hours}H{minutes}M{seconds}S"),
        ];
        for format_duration in spellings {
            let cells = Vec::from_iter(durations.iter().map(|total| format_duration([total / 3600, total / 60 % 60, total % 60])));
            let column = parse_cells_with(&cells, &Typing { kind: Some(Kind::Duration), ..Typing::default() });
            prop_assert!(column.as_numbers().iter().copied().eq(durations.iter().map(|&total| f64::from(total))), "{:?}", cells);
        }
    }

    #[test]
    fn circular_column_keeps_differences_within_an_arc(start in 0..1440_u32, offsets in vec(0..400_u32, 20..60)) {
        let minutes = offsets.iter().map(|offset| (start + offset) % 1440);
        let cells = Vec::from_iter(minutes.map(|minute| format!("{:02}:{:02}", minute / 60, minute % 60)));
        let column = parse_cells_with(&cells, &Typing { kind: Some(Kind::Circular), ..Typing::default() });
        let values = column.as_numbers();
        for (a, b) in (0..offsets.len()).zip(1..offsets.len()) {
            prop_assert_eq!(values[a].total_cmp(&values[b]), offsets[a].cmp(&offsets[b]), "{:?}", cells);
        }
    }

    #[test]
    fn double_transposition_restores_cells(cells in vec(vec(1..99_u8, 4), 3..8)) {
        let header = ["name", "a", "b", "c", "d"].map(str::to_owned).to_vec();
        let rows = cells.iter().enumerate().map(|(index, row)| {
            Vec::from_iter([format!("r{index}")].into_iter().chain(row.iter().map(u8::to_string)))
        });
        let rows = Vec::from_iter([header].into_iter().chain(rows));
        let table = rows.iter().map(|row| row.join(",")).join("\n");
        let transposed = (0..5).map(|column| rows.iter().map(|row| &row[column]).join(",")).join("\n");
        let options = ReadOptions { transpose: true, ..ReadOptions::default() };
        let restored = SourceTable::from_bytes(transposed.as_bytes(), &options).unwrap();
        prop_assert_eq!(format_rows(&restored), format_rows(&read_table(table)));
    }

    #[test]
    fn csv_crate_output_round_trips(
        rows in vec([vec(select(TEXT_FRAGMENTS), 0..5), vec(select(TEXT_FRAGMENTS), 0..5)], 1..8),
    ) {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(["n", "a", "b"]).unwrap();
        for [a, b] in &rows {
            writer.write_record(["1", &a.concat(), &b.concat()]).unwrap();
        }
        let (separator, header) = (Some(Separator::Comma), Some(Header::Line(1)));
        let options = ReadOptions { separator, header, ..ReadOptions::default() };
        let source_table = SourceTable::from_bytes(&writer.into_inner().unwrap(), &options).unwrap();
        prop_assert_eq!(source_table.row_count(), rows.len());
        for (row, [a, b]) in rows.iter().enumerate() {
            prop_assert_eq!([source_table.get_cell(row, 1), source_table.get_cell(row, 2)], [a.concat(), b.concat()]);
        }
    }
}
