//! Tests for detecting the separator, header, encoding and table bounds of a text file.

use motley_table::read::{
    FileType, Header, NonTabularType, NoticeKind, ReadError, ReadNotice, ReadOptions, Separator,
    SourceTable,
};
use motley_test_support::assert_has_notice;

use crate::{format_rows, get_read_error, read_table};

#[test]
fn all_layouts_parse_to_same_table() {
    let body = "town,size,rate\nYork,12,5\nBath,7,30\nEly,9,4\n";
    let layouts = [
        body.replace(',', ";"),
        body.replace(',', "\t"),
        body.replace(',', " | "),
        body.replace(',', " "),
        body.replace(',', "   "),
        body.replace('\n', "\r"),
        body.replace('\n', "\r\r\n"),
        body.replace('\n', ",,\n"),
        body.replace('\n', "\n\n"),
        body.replace('\n', "\n,,\n"),
        format!("sep=;\n{}", body.replace(',', ";")),
        format!("\u{feff}{body}\u{1a}"),
        format!("Towns\n{body}"),
        format!("Towns,,\n,,\n{body}"),
        format!("Towns, sizes, rates\n\n{body}"),
        format!("Made by:,the council\nYear:,2020\n{body}"),
        format!("# one, two, three, four\n# five\n{body}"),
        format!("Place,Figures,\n{body}"),
        format!("{body}Total,28,39\n\nFigures are rounded.\n"),
        format!("{body}(3 rows)\n"),
        format!("```\n{body}```\n"),
        body.replace("Ely", "town,size,rate\nEly"),
        body.replace("York", ",km2,%\nYork"),
        body.lines().map(|line| format!(",{line}\n")).collect(),
        "|town|size|rate|\n|---|---:|---|\n|York|12|5|\n|Bath|7|30|\n|Ely|9|4|".to_owned(),
    ];
    for layout in layouts {
        let source_table = read_table(&layout);
        assert_eq!(source_table.column_names(), ["town", "size", "rate"], "{layout}");
        assert_eq!(format_rows(&source_table), ["York|12|5", "Bath|7|30", "Ely|9|4"], "{layout}");
    }
}

#[test]
fn fixed_width_cells_allow_blanks_and_spaces() {
    let source_table = read_table(
        [
            "town       mean age  rate",
            "New York         12     5",
            "Bath                   30",
            "Los Altos         9     4",
        ]
        .join("\n"),
    );
    assert_eq!(source_table.column_names(), ["town", "mean age", "rate"]);
    assert_eq!(format_rows(&source_table), ["New York|12|5", "Bath||30", "Los Altos|9|4"]);
}

#[test]
fn single_column_is_not_split() {
    assert_eq!(format_rows(&read_table("size\n1,5\n2,25\n3")), ["1,5", "2,25", "3"]);
    assert_eq!(format_rows(&read_table("size\n1 kg\n2 kg")), ["1 kg", "2 kg"]);
    assert_eq!(
        format_rows(&read_table("town\nNew York\nLos Altos\nEly")),
        ["New York", "Los Altos", "Ely"]
    );
    assert_eq!(format_rows(&read_table("body mass\n1,5\n2,25\n3,5")), ["1,5", "2,25", "3,5"]);
    assert_eq!(format_rows(&read_table("home town\nNew York\nLos Altos\nEly")).len(), 3);
}

#[test]
fn separator_detection_ignores_separators_inside_cells() {
    assert_eq!(format_rows(&read_table("1,5;2,5\n3,5;4,5")), ["1,5|2,5", "3,5|4,5"]);
    assert_eq!(
        format_rows(&read_table("n,tags\n1,a;b\n2,c;d\n3,e;f")),
        ["1|a;b", "2|c;d", "3|e;f"]
    );
    assert_eq!(format_rows(&read_table("n, name\n1, \"b, c\"\n2, d")), ["1|b, c", "2|d"]);
    assert_eq!(format_rows(&read_table("n;name, full\n1;a, b\n2;c, d")), ["1|a, b", "2|c, d"]);
}

#[test]
fn header_row_is_distinguished_from_data() {
    let has_header = |text: &str| read_table(text).layout().header == Some(Header::Line(1));
    assert!(has_header("land,2019,2020\nPeru,5,6\nMali,7,8"));
    assert!(has_header("0,1,2\n5.5,1.5,3\n7.5,2,8"));
    assert!(has_header("colour,shape\nred,round\nblue,flat"));
    assert!(has_header(",x\n0,1.5\n1,2.5"));
    assert!(!has_header("1,2\n3,4\n5,6"));
    assert!(!has_header("red,round\nblue,flat\nred,flat\nblue,round"));
    assert!(!has_header("Ann,NA,3\nBo,5,4\nCy,6,7"));
    assert_eq!(read_table("1,,\n3,4,5\n5,6,7").row_count(), 3);
    assert_eq!(read_table("red,,\nblue,4,5\nred,6,7").row_count(), 3);
}

#[test]
fn column_names_are_unique_and_non_empty() {
    let source_table = read_table(",a, a ,a (2),\"two\nlines\"\n1,2,3,4,5\n6,7,8,9,0");
    assert_eq!(source_table.column_names(), ["Column 1", "a", "a (3)", "a (2)", "two lines"]);
    assert_has_notice!(
        source_table.notices(),
        ReadNotice::DuplicateName { position: 3, name } if name == "a (3)"
    );
}

#[test]
fn unnamed_row_name_column_keeps_header_aligned() {
    let source_table = read_table("\"x\" \"y\"\n\"1\" 5 6\n\"2\" 7 8\n\"3\" 9 1\n");
    assert_eq!(source_table.column_names(), ["Column 1", "x", "y"]);
    assert_has_notice!(source_table.notices(), ReadNotice::ShortHeader { cell_count: 2, .. });
}

#[test]
fn first_row_of_nonresponses_is_not_header() {
    assert_eq!(read_table("who,a,b\nK1,refused,refused\nK2,1,2\nK3,3,4\nK4,5,6").row_count(), 4);
}

#[test]
fn header_breaks_tie_in_column_count() {
    let source_table = read_table("who,sum\nA,1,234\nB,500\nC,2,500\nD,20");
    assert_has_notice!(
        source_table.notices(),
        ReadNotice::LongRow { line: 2, cell_count: 3, expected_count: 2, .. }
    );
}

#[test]
fn ragged_rows_are_kept_with_notice() {
    let source_table = read_table("a,b,c\r1,2,3\r4,5\r\r6,7,8,9\r1,1,1\r");
    assert_eq!(format_rows(&source_table), ["1|2|3", "4|5|", "6|7|8", "1|1|1"]);
    assert_has_notice!(
        source_table.notices(),
        ReadNotice::ShortRow { line: 3, cell_count: 2, first_empty_column, .. }
            if first_empty_column == "c"
    );
    assert_has_notice!(
        source_table.notices(),
        ReadNotice::LongRow { line: 5, cell_count: 4, surplus, .. } if surplus == "9"
    );
}

#[test]
fn ragged_row_notice_count_is_bounded() {
    let source_table = read_table(format!("a,b,c\n{}", "1,2,3\n1,2,3\n4,5\n".repeat(1000)));
    assert_eq!((source_table.row_count(), source_table.notices().len()), (3000, 6));
    assert_has_notice!(source_table.notices(), ReadNotice::MoreCases(NoticeKind::RaggedRow, 995));
}

#[test]
fn unclosed_quote_does_not_consume_following_rows() {
    let source_table =
        read_table("n,name,m\n1,\"two\nlines\",2\n3,\"open,4\n5,\"shut\",6\n7,5\" nail,8\n");
    assert_eq!(
        format_rows(&source_table),
        ["1|two\nlines|2", "3|\"open|4", "5|shut|6", "7|5\" nail|8"]
    );
    assert_has_notice!(
        source_table.notices(),
        ReadNotice::UnterminatedQuote { line: 4, position: 2 }
    );
}

#[test]
fn accidentally_paired_quotes_are_reported() {
    let source_table = read_table("n,name,m\n1,\"open,2\n3,nail 5\",4\n5,c,6\n");
    assert_has_notice!(
        source_table.notices(),
        ReadNotice::MultilineCell { line: 2, column } if column == "name"
    );
}

#[test]
fn legacy_encodings_are_decoded() {
    let text = "région;coût\nOcéanie;1\nAmérique du Sud;2\nCôte d'Azur;3\n";
    let latin1: Vec<u8> = text.chars().map(|character| character as u8).collect();
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    assert_eq!(format_rows(&read_table(latin1)), format_rows(&read_table(text)));
    assert_eq!(format_rows(&read_table(utf16)), format_rows(&read_table(text)));
}

#[test]
fn read_options_override_detected_layout() {
    let read_with_options = |separator, header| {
        SourceTable::from_bytes(
            b"a;b,c\n\n1;2,3\n4;5,6",
            &ReadOptions { separator, header, ..ReadOptions::default() },
        )
    };
    assert_eq!(
        read_with_options(Some(Separator::Comma), None).unwrap().column_names(),
        ["a;b", "c"]
    );
    assert_eq!(read_with_options(None, Some(Header::None)).unwrap().row_count(), 3);
    let third_line_header_table =
        read_with_options(Some(Separator::Semicolon), Some(Header::Line(3))).unwrap();
    assert_eq!(third_line_header_table.column_names(), ["1", "2,3"]);
    assert_eq!(
        third_line_header_table.layout().preview.iter().map(|row| row.line).collect::<Vec<_>>(),
        [1, 3, 4]
    );
    assert_eq!(
        read_with_options(None, Some(Header::Line(2))).unwrap_err(),
        ReadError::NoSuchHeader { line: 2 }
    );
}

#[test]
fn non_tabular_input_is_rejected_with_cause() {
    let cases: [(&[u8], ReadError); 6] = [
        (b"", ReadError::Empty),
        (b" \n,,\n", ReadError::Empty),
        (b"a,b\n", ReadError::NoDataRows),
        (b"\x89PNG\r\n\x1a\n", ReadError::NotATable(NonTabularType::Image)),
        (b"%PDF-1.7", ReadError::NotATable(NonTabularType::Pdf)),
        (b"\0\x01\x02\x03\x04\x05", ReadError::NotATable(NonTabularType::Binary)),
    ];
    for (bytes, expected) in cases {
        assert_eq!(get_read_error(bytes), expected);
    }
    for (text, expected) in [
        ("[\n  {\"a\": 1},", FileType::Json),
        ("PK\x03\x04 cut short", FileType::WorkbookOrArchive),
    ] {
        let error = get_read_error(text);
        assert!(
            matches!(error, ReadError::Corrupt { file_type, .. } if file_type == expected),
            "{error:?}"
        );
    }
    assert_eq!(read_table("a,b\n1,2").row_count(), 1);
}
