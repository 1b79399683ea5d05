//! Tests for inferring column semantics (survey metadata, multi-select lists, codes, weights,
//! scales) on variations of the fixtures in `tests/cases`.

use itertools::Itertools;
use motley_table::data::Kind;
use motley_table::read::{
    ParsedColumn, ReadNotice, ReadOptions, SemanticType, SourceTable, TypeReason, Typing,
    read_column,
};
use motley_test_support::assert_has_notice;
use motley_test_support::paths::read_case_file;

use crate::{
    build_table_with_column, format_rows, get_numbers, infer_column, parse_columns, read_table,
};

/// Splits `cells` at `¦` and repeats the values cyclically to `row_count` cells.
fn cycle_cells(cells: &str, row_count: usize) -> Vec<&str> {
    cells.split('¦').cycle().take(row_count).collect()
}

fn infer_named_column(name: &str, cells: &str) -> ParsedColumn {
    parse_columns(&build_table_with_column(name, &cycle_cells(cells, 120)), false).remove(1)
}

fn find_metadata_columns(header: &str) -> Vec<String> {
    let format_row = |row_index: usize| {
        header.split(',').map(|_| (row_index * 37 % 11 + 20).to_string()).join(",")
    };
    let parsed_columns = parse_columns(
        &read_table(format!("{header}\n{}", (0..40).map(format_row).join("\n"))),
        false,
    )
    .into_iter();
    parsed_columns
        .filter(|column| column.semantic_type == Some(SemanticType::CollectionMetadata))
        .map(|column| column.column.name)
        .collect()
}

#[test]
fn survey_metadata_columns_are_distinguished_from_responses() {
    for (metadata_header, response_header) in [
        (
            "StartDate,Status,Progress,Duration (in seconds),LocationLatitude,Q1_Page Submit",
            "Q1,Age",
        ),
        ("Start Date,End Date,Custom Data 1,IP Address", "Respondent ID,Marital status"),
        ("Start Date (UTC),Submit Date (UTC),Tags", "Which device do you use?"),
        ("submitdate,lastpage,seed,interviewtime", "G1Q1[SQ001],income"),
        ("start,end,today,_status,_index,_gps_altitude", "crop,rooms"),
        ("redcap_repeat_instance,baseline_complete", "status,dob"),
        ("Timestamp,Duration", "How old are you?"),
        ("interviewer,device,latitude", "age"),
        ("ORDERLINENUMBER", "duration,status,start,latitude,progress,device"),
    ] {
        assert_eq!(
            find_metadata_columns(&format!("{metadata_header},{response_header}")).join(","),
            metadata_header
        );
    }
}

#[test]
fn timestamp_is_metadata_unless_named_as_event() {
    let timestamps = (10..50).map(|minute| format!("2024-03-01 09:{minute}:07")).join("¦");
    let infer_semantic_type = |name| {
        parse_columns(&build_table_with_column(name, &cycle_cells(&timestamps, 40)), false)[1]
            .semantic_type
    };
    assert_eq!(
        ["Gesendet", "joined_at", "last_login"].map(infer_semantic_type),
        [Some(SemanticType::CollectionMetadata), None, None]
    );
}

#[test]
fn time_zones_normalize_to_same_instant() {
    let column = infer_column(&[
        "2025-07-18 12:00:00 UTC",
        "2025-07-18 08:00:00 -0400",
        "2025/07/18 6:00:00 PM GMT+6",
        "2025/07/18 04:00:00 AM PST",
        "2025-07-18T17:30:00+05:30",
        "2025-07-18 14:00:00+02",
        "Fri Jul 18 2025 14:00:00 GMT+0200 (Central European Summer Time)",
    ]);
    assert!(
        get_numbers(&column).iter().all(|days| (days.unwrap() - 20_287.5).abs() < 1e-9),
        "{column:?}"
    );
}

fn list_multi_select_options(cells: &str) -> Vec<String> {
    let source_table = build_table_with_column("Q", &cycle_cells(cells, 60));
    source_table.iter_all_names().skip(2).map(|name| name.replace("Q: ", "")).collect()
}

#[test]
fn multi_select_lists_split_at_any_delimiter() {
    for delimiter in [";", ", ", "|", "; "] {
        let cells = "Bus+Car¦Car¦Car+TV (old, new)¦TV (old, new)+¦bus".replace('+', delimiter);
        assert_eq!(
            list_multi_select_options(&cells)
                .iter()
                .map(|option| option.to_lowercase())
                .collect_vec(),
            ["bus", "car", "tv (old, new)"]
        );
    }
    assert_eq!(list_multi_select_options("1,2¦2,10¦10¦1,10¦2"), ["1", "2", "10"]);
    assert_eq!(list_multi_select_options("['a', 'b']¦['b']¦['c', 'a']¦[]"), ["a", "b", "c"]);
}

#[test]
fn decimals_and_phrases_with_commas_are_not_lists() {
    for cells in [
        "1,5¦2,5¦3,5¦4,5¦1¦2¦5",
        "-1,2¦2,1¦1,3¦3,2¦2¦0,4",
        "1,3¦1,7¦2,3¦3,3¦2,1¦1¦3",
        "Austin, TX¦Dallas, TX¦Paris, TX¦Paris, France",
        "Yes, often¦Yes, once¦No¦Yes",
    ] {
        assert_eq!(list_multi_select_options(cells), [""; 0], "{cells}");
    }
}

#[test]
fn multi_select_option_is_missing_for_missing_list() {
    let source_table = build_table_with_column("Q", &cycle_cells("a;b¦b;c¦c¦¦NULL¦c;a", 12));
    let option = read_column(&source_table, 2, &Typing::default(), false).unwrap();
    let indicators = (0..6).map(|row| option.values.get(row)).collect_vec();
    assert_eq!(indicators, [Some(1.0), Some(0.0), Some(0.0), None, None, Some(1.0)]);
}

#[test]
fn checkbox_columns_are_detected_from_cell_values() {
    let detect_checkboxes = |text| {
        parse_columns(&read_table(text), false)
            .iter()
            .map(|column| column.is_tick_box)
            .collect_vec()
    };
    assert_eq!(detect_checkboxes("age,Bus,Car\n31,1,\n45,,1\n52,1,1\n29,,"), [false, true, true]);
    assert_eq!(
        detect_checkboxes("age,Q_1,Q_2,Q_3\n31,1,,0\n45,,1,0\n52,1,1,0"),
        [false, true, true, false]
    );
    assert_eq!(detect_checkboxes("age,country,currency\n31,UK,GBP\n45,,\n52,UK,GBP"), [false; 3]);
    assert_eq!(
        format_rows(&read_table("Bus,Car\nBus,\nBus,Car\n,Car")),
        ["Bus|", "Bus|Car", "|Car"]
    );
}

#[test]
fn column_name_distinguishes_codes_from_quantities() {
    for (name, kind) in [
        ("ethnic_group", Kind::Category),
        ("RegionCode", Kind::Category),
        ("marital", Kind::Category),
        ("rooms", Kind::Number),
        ("age_group", Kind::Number),
        ("price_per_unit", Kind::Number),
    ] {
        assert_eq!(infer_named_column(name, "1¦2¦3¦4¦5").kind, kind, "{name}");
    }
    assert_eq!(infer_named_column("v17", "1¦2¦3¦4¦5").reason, TypeReason::QuantitiesOrCodes);
    assert_eq!(infer_named_column("children", "1¦2¦3¦4¦5").reason, TypeReason::Numbers);
}

#[test]
fn sentinels_are_missing_but_count_tails_are_valid() {
    let long_tailed_counts = format!("{}3¦4¦5¦6¦6¦9¦9", "0¦0¦1¦2¦".repeat(28));
    for (cells, markers) in [
        ("1¦2¦3¦4¦5¦8¦9", "8 9"),
        ("1¦2¦3¦4¦5¦6¦7¦9", "9"),
        ("0¦1¦9", "9"),
        ("-1¦-2¦1¦2¦3¦4¦99", "-2 -1 99"),
        ("1¦2¦97¦97¦97¦99", "97 99"),
        ("1¦2¦3¦4¦5¦6¦7¦8¦9", ""),
        ("-2¦-1¦1¦2", ""),
        ("-1¦0¦1", ""),
        ("3¦4¦5¦6¦8", ""),
        (&long_tailed_counts, ""),
    ] {
        assert_eq!(infer_named_column("x", cells).missing_markers.join(" "), markers, "{cells}");
    }
}

#[test]
fn single_sentinel_is_missing_if_other_columns_use_it() {
    let format_row = |row_index: usize, frequent_value: &str| {
        format!(
            "{},{}",
            if row_index == 7 { 999 } else { 20 + row_index },
            if row_index.is_multiple_of(9) {
                frequent_value
            } else {
                ["31", "35", "44"][row_index % 3]
            }
        )
    };
    let count_missing = |frequent_value| {
        parse_columns(
            &read_table(format!(
                "a,b\n{}",
                (0..40).map(|row_index| format_row(row_index, frequent_value)).join("\n")
            )),
            false,
        )[0]
        .gaps()
    };
    assert_eq!(["999", "40"].map(count_missing), [1, 0]);
}

#[test]
fn survey_weight_is_distinguished_from_body_weight() {
    let cases = [
        ("wt", "0.8¦1.2¦1"),
        ("weight", "61.5¦80¦72"),
        ("wt", "2.6¦3.4¦1.9"),
        ("fnlwgt", "77516¦83311"),
    ];
    let is_survey_weight = |(name, cells)| {
        infer_named_column(name, cells).semantic_type == Some(SemanticType::SurveyWeight)
    };
    assert_eq!(cases.map(is_survey_weight), [true, false, false, true]);
}

#[test]
fn frequency_education_and_translated_scales_are_ordinal() {
    for scale in [
        "Rarely¦Monthly¦Weekly¦Daily",
        "Never¦Less than once a month¦Once a month¦2-3 times a month¦Every week¦A few times a week¦Every day",
        "Once a year¦Every 3 months¦Every other week¦Twice a week¦Several times a day",
        "Less than high school¦High school graduate¦Some college¦Associate degree¦Bachelor's degree¦Master's degree¦PhD",
        "none¦primary¦secondary¦tertiary",
        "Stimme überhaupt nicht zu¦Stimme eher nicht zu¦Teils/teils¦Stimme eher zu¦Stimme voll und ganz zu",
        "Trifft gar nicht zu¦Trifft nicht zu¦Weder noch¦Trifft zu¦Trifft völlig zu",
        "Pas du tout d'accord¦Plutôt pas d'accord¦Ni d'accord ni pas d'accord¦Plutôt d'accord¦Tout à fait d'accord",
        "Totalmente en desacuerdo¦En desacuerdo¦Ni de acuerdo ni en desacuerdo¦De acuerdo¦Muy de acuerdo",
        "Discordo totalmente¦Discordo¦Não concordo nem discordo¦Concordo¦Concordo totalmente",
    ] {
        let column = infer_named_column("x", &scale.split('¦').rev().join("¦"));
        assert_eq!((column.kind, column.levels().join("¦")), (Kind::Ordered, scale.to_owned()));
    }
}

#[test]
fn total_rows_require_matching_sums() {
    let find_total_rows = |text: &str| read_table(text).layout().total_rows.clone();
    assert_eq!(
        find_total_rows("area,n\nA,10\nB,15\nNorth total,25\nC,7\nD,9\nSouth total,16\nE,3"),
        [2, 5]
    );
    assert_eq!(
        find_total_rows("sex,n\nTotal,25\nMale,10\nFemale,15\nTotal,9\nMale,4\nFemale,5"),
        [0, 3]
    );
    assert_eq!(
        find_total_rows(
            "knee,age\nPartial,61\nPartial,70\nTotal,66\nPartial,58\nPartial,72\nTotal,80"
        ),
        [0; 0]
    );
}

#[test]
fn irregular_notation_parses_to_same_numbers() {
    for text in [
        "a,b\n-,-\n1,2.5\n3,4.5",
        "\"a,b\"\n\"1,2.5\"\n\"3,4.5\"",
        "a,b\n\"1,\"\"2.5\"\"\"\n3,4.5",
        "a,b\n１,２．５\n３,４．５",
        "a,b\n¤1,2.5 ₸\n¤3,4.5 ₸",
    ] {
        let parsed_columns = parse_columns(&read_table(text), false);
        assert_eq!(
            parsed_columns.iter().map(get_numbers).collect_vec(),
            [[1.0, 3.0].map(Some), [2.5, 4.5].map(Some)],
            "{text}"
        );
    }
}

#[test]
fn second_header_row_provides_variable_labels() {
    let parsed_columns =
        parse_columns(&read_table("V1,V2,V3\nAge,Height,Income\n31,170,2500\n45,165,3100"), false);
    assert_eq!(
        parsed_columns.iter().map(|column| [&column.name, column.title()]).collect_vec()[2],
        ["V3", "Income"]
    );
    assert_eq!(
        parse_columns(&read_table("age,height\nyears,cm\n31,170\n45,165"), false)[1].label,
        None
    );
}

#[test]
fn inferred_encoding_can_be_overridden() {
    for (file, encoding, cell) in [
        ("pounds_windows_1252.csv", "cp1252", "£401.48"),
        ("mac_roman.csv", "mac-roman", "Genève"),
        ("one_bad_byte.csv", "utf8", "€309.20"),
    ] {
        let bytes = read_case_file(&format!("exports/{file}"));
        assert_has_notice!(read_table(&bytes).notices(), ReadNotice::EncodingInferred(_));
        let options = ReadOptions { encoding: encoding.parse().ok(), ..ReadOptions::default() };
        assert_eq!(SourceTable::from_bytes(&bytes, &options).unwrap().get_cell(0, 0), cell);
    }
    assert_eq!(
        parse_columns(&read_table(read_case_file("exports/pounds_windows_1252.csv")), false)[0]
            .kind,
        Kind::Number
    );
}

#[test]
fn workbook_formatting_is_applied_when_reading() {
    let read_sheet = |name| read_table(read_case_file(&format!("exports/{name}.xlsx")));
    assert_eq!(parse_columns(&read_sheet("merged_cells"), false)[0].gaps(), 0);
    let hidden_rows_table = read_sheet("hidden_rows");
    assert_eq!(
        (
            hidden_rows_table.layout().hidden_rows.len(),
            &hidden_rows_table.layout().hidden_columns[..]
        ),
        (60, &[2][..])
    );
    assert_has_notice!(
        hidden_rows_table.notices(),
        ReadNotice::UncachedFormulas { formula_count: 120, columns } if columns == &["calc"]
    );

    let formatted_table = read_sheet("formatted_cells");
    assert_eq!(
        format_rows(&formatted_table)[0],
        "2020-01-01|01002|0.78|FALSE|00:00:10.465|#SPILL!|8.59|-02:00:00"
    );
    let parsed_columns = parse_columns(&formatted_table, false);
    let get_first_milliseconds = |column_index: usize| {
        parsed_columns[column_index].values.get(0).map(|seconds| (seconds * 1e3).round())
    };
    assert_eq!([4, 5, 7].map(get_first_milliseconds), [Some(10_465.0), None, Some(-7_200e3)]);
}
