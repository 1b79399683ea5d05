//! Tests that input exceeding a size limit is rejected quickly, with bounded memory, and with an
//! error that names the limit.

use std::time::{Duration, Instant};

use motley_table::read::limits::{MAX_COLUMN_COUNT, MAX_FILE_BYTES, MAX_ROW_COUNT};
use motley_table::read::{FileType, ReadError, check_file_size};

use crate::workbooks::{build_ods, build_xlsx};
use crate::{get_read_error, parse_columns, read_table};

#[track_caller]
fn assert_rejected_quickly(bytes: impl AsRef<[u8]>, expected: ReadError) {
    assert_eq!(get_error_within_timeout(bytes), expected);
}

#[track_caller]
fn get_error_within_timeout(bytes: impl AsRef<[u8]>) -> ReadError {
    let start = Instant::now();
    let error = get_read_error(bytes);
    assert!(start.elapsed() < Duration::from_secs(20), "{error:?}: {:?}", start.elapsed());
    error
}

/// Overwrites the uncompressed size of the last entry in the central directory of the ZIP `archive`
/// with `size`.
fn set_declared_size(mut archive: Vec<u8>, size: u32) -> Vec<u8> {
    let entry_offset = archive.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    archive[entry_offset + 24..entry_offset + 28].copy_from_slice(&size.to_le_bytes());
    archive
}

#[test]
fn capped_file_size_rejects_oversized_input() {
    assert_eq!(check_file_size(500 << 20), Ok(()));
    assert_eq!(
        check_file_size(MAX_FILE_BYTES + 1),
        Err(ReadError::TooLarge { bytes: MAX_FILE_BYTES + 1 })
    );
    // Zeroed pages that are never written use address space but no physical memory.
    assert_rejected_quickly(
        vec![0; MAX_FILE_BYTES as usize + 1],
        ReadError::TooLarge { bytes: MAX_FILE_BYTES + 1 },
    );
}

#[test]
fn capped_dimensions_reject_oversized_tables() {
    assert_rejected_quickly(
        format!("a\n{}", "1\n".repeat(MAX_ROW_COUNT + 1)),
        ReadError::TooManyRows,
    );
    assert_rejected_quickly(
        ("1,".repeat(MAX_COLUMN_COUNT) + "1\n").repeat(3),
        ReadError::TooManyColumns,
    );
    assert_rejected_quickly("1;".repeat(5_000_000), ReadError::TooManyColumns);
    let header: String = (0..4000).map(|column| format!("c{column},")).collect();
    let full_rows = ("1,".repeat(4000) + "\n").repeat(300);
    assert_rejected_quickly(
        format!("{header}\n{full_rows}{}", "1,2\n".repeat(100_000)),
        ReadError::TooManyCells,
    );
}

#[test]
fn capped_decompression_rejects_zip_bombs() {
    let bomb = build_xlsx(&[("A1", &"a".repeat(3_000_000))]);
    assert_rejected_quickly(
        set_declared_size(bomb.clone(), 4_000_000_000),
        ReadError::WorkbookTooLarge,
    );
    let error = get_error_within_timeout(set_declared_size(bomb, 100));
    assert!(matches!(error, ReadError::Corrupt { file_type: FileType::Workbook, .. }), "{error:?}");
}

#[test]
fn capped_sheet_extent_rejects_sparse_sheets() {
    let build_with_distant_cell = |cell_reference| {
        build_xlsx(&[
            ("A1", "a"),
            ("B1", "b"),
            ("A2", "1"),
            ("B2", "2"),
            ("A3", "3"),
            ("B3", "4"),
            (cell_reference, "x"),
        ])
    };
    assert_eq!(read_table(build_with_distant_cell("XFD1048576")).get_cell(1, 1), "4");

    let cell = r#"<table:table-cell office:value-type="float" office:value="1"/>"#;
    let sparse_rows = format!(
        r#"<table:table-row>{cell}</table:table-row>
           <table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row>
           <table:table-row><table:table-cell table:number-columns-repeated="90"/>{cell}</table:table-row>"#
    );
    assert_rejected_quickly(
        build_ods(&sparse_rows),
        ReadError::SheetTooSparse { limit: 65_536 * 256 },
    );
}

/// Reruns the four `capped_*` tests in a process whose address space is limited to 1 GB.
#[test]
#[cfg(target_os = "linux")]
fn rejections_fit_within_memory_limit() {
    let output = std::process::Command::new("sh")
        .args(["-c", r#"ulimit -v 1000000 && exec "$0" limits::capped --test-threads 1"#])
        .arg(std::env::current_exe().unwrap())
        .output()
        .unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && stdout.contains("4 passed"), "{stdout}");
}

#[test]
fn tables_of_documented_size_are_read() {
    assert_eq!(read_table(format!("a,b\n{}", "1,2\n".repeat(2_000_000))).row_count(), 2_000_000);
    let wide_table = read_table(("1,".repeat(2000) + "\n").repeat(20));
    assert_eq!(parse_columns(&wide_table, false).len(), 2000);
}

#[test]
fn unclosed_quotes_parse_in_linear_time() {
    let start = Instant::now();
    assert_eq!(read_table(format!("a,b\n{}", "1,\"x\n".repeat(300_000))).row_count(), 300_000);
    assert!(start.elapsed() < Duration::from_secs(20));
}
