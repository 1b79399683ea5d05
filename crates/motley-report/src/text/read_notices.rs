//! The sentences for the notices that are reported while reading a table.

use itertools::Itertools;
use motley_table::data::{Kind, ValueFormat};
use motley_table::read::{InferenceWarning, NoticeKind, ReadNotice, SkipReason, truncate_text};

use super::{Describe, format_thousands, pluralize};

/// Returns the text of the first of `notices` that satisfies [`ReadNotice::is_period_mismatch`].
pub fn find_period_warning(notices: &[ReadNotice]) -> Option<String> {
    notices.iter().find(|notice| notice.is_period_mismatch()).map(ReadNotice::describe)
}

impl Describe for ReadNotice {
    fn describe(&self) -> String {
        let format_cell_count = |line, cell_count, expected_count| {
            format!("Line {line} has {} instead of {expected_count}", pluralize(cell_count, "cell"))
        };
        match self {
            Self::SheetSelected { name, other_sheets } => {
                format!(
                    "Sheet “{name}” was read. The workbook also has {}.",
                    format_quoted_list(other_sheets)
                )
            }
            Self::ArchiveMemberSelected { name, other_members } => {
                format!(
                    "The file “{name}” was read. The archive also has {}.",
                    format_quoted_list(other_members)
                )
            }
            Self::EncodingInferred(encoding) => format!(
                "The file was read with the {encoding} text encoding. If some letters look wrong, choose \
                 another encoding."
            ),
            Self::LinesUnquoted => {
                "Each line was enclosed in quotes, which were removed.".to_owned()
            }
            Self::Aggregated { line_count, entity_column, missing_entity_lines } => {
                let lines = pluralize(*line_count, "line");
                let text =
                    format!("{lines} were aggregated into one row for each “{entity_column}”.");
                match missing_entity_lines {
                    Some(lines) => format!(
                        "{text} It is missing in {lines}, which the result excludes.",
                        lines = lines.describe()
                    ),
                    None => text,
                }
            }
            Self::Aggregation(notice) => notice.describe(),
            Self::TotalRows(lines) => {
                format!(
                    "The table contains totals of other rows in {lines}.",
                    lines = lines.describe()
                )
            }
            Self::HiddenRows(lines) => {
                format!("The sheet has hidden rows: {lines}.", lines = lines.describe())
            }
            Self::HiddenColumns(names) => {
                format!("The sheet has hidden columns: {}.", format_quoted_list(names))
            }
            Self::UncachedFormulas { formula_count, columns } => format!(
                "The workbook stores no value for {} in {}, so those cells are empty. Open it in a \
                 spreadsheet and save it again.",
                pluralize(*formula_count, "formula"),
                format_quoted_list(columns)
            ),
            Self::TitleRows { table_line, title_count } => format!(
                "The table starts on line {table_line}. Motley skipped {} of text above it.",
                pluralize(*title_count, "line")
            ),
            Self::NoHeader { line } => {
                format!("Line {line} looks like data, not a header, so columns are numbered.")
            }
            Self::ExtraHeaderRow { line, is_third } => {
                let ordinal = if *is_third { "third" } else { "second" };
                format!("Line {line} looks like a {ordinal} header row, and is not read as data.")
            }
            Self::ShortHeader { line, cell_count } => format!(
                "The header on line {line} has only {}, fewer than the rows under it. Check that \
                 each name is above the right column.",
                pluralize(*cell_count, "cell")
            ),
            Self::DuplicateName { position, name } => {
                format!("Column {position} has a duplicate name, so it was renamed “{name}”.")
            }
            Self::UnterminatedQuote { line, position } => format!(
                "Line {line}, column {position}: a quote is opened and never closed. It was kept \
                 as part of the cell."
            ),
            Self::ShortRow { line, cell_count, expected_count, first_empty_column } => format!(
                "{}. Its values from “{first_empty_column}” onwards are read as missing.",
                format_cell_count(line, *cell_count, expected_count)
            ),
            Self::LongRow { line, cell_count, expected_count, last_column, surplus } => format!(
                "{}, so some may be in the wrong column. What follows “{last_column}” \
                 (“{surplus}”) is kept but not used.",
                format_cell_count(line, *cell_count, expected_count)
            ),
            Self::MultilineCell { line, column } => format!(
                "Line {line}, column “{column}”: a quoted cell spans several lines. If those are \
                 separate rows, add the missing closing quote."
            ),
            Self::EmptyRows(row_count) => {
                format!("Motley skipped {}.", pluralize(*row_count, "empty row"))
            }
            Self::SkippedLine { line, preview, reason } => {
                let reason = match reason {
                    SkipReason::RepeatedHeader => "repeats the header",
                    SkipReason::HorizontalRule => "is only a divider",
                    SkipReason::Comment => "is a comment",
                    SkipReason::Footer => "is a total or a note under the table",
                };
                format!("Line {line} (“{preview}”) {reason}, and was skipped.")
            }
            Self::InvalidCell { line, column, text, kind, other_row_count } => {
                let other_rows = match other_row_count {
                    0 => String::new(),
                    _ => format!(", here and in {}", pluralize(*other_row_count, "more row")),
                };
                let noun =
                    if *kind == Kind::Circular { "value".to_owned() } else { kind.to_string() };
                format!(
                    "Line {line}, column “{column}”: “{text}” is not a {noun} like the others, and \
                     is read as a missing value{other_rows}."
                )
            }
            Self::MoreCases(problem_kind, count) => {
                let [rows, columns, cells, lines] =
                    ["more row", "more column", "more cell", "more line"]
                        .map(|noun| pluralize(*count, noun));
                match problem_kind {
                    NoticeKind::DuplicateName => format!("The same applies to {columns}."),
                    NoticeKind::UnterminatedQuote => {
                        format!("A quote is also left open in {cells}.")
                    }
                    NoticeKind::RaggedRow => {
                        format!("The number of cells is also wrong in {rows}.")
                    }
                    NoticeKind::MultilineCell => format!("The same applies to {rows}."),
                    NoticeKind::SkippedLine => format!("Motley skipped {lines} like these."),
                }
            }
            Self::ColumnWarning(name, warning) => {
                format!("Column “{name}”: {}", warning.describe())
            }
        }
    }
}

impl Describe for InferenceWarning {
    fn describe(&self) -> String {
        match self {
            Self::MoreInvalidCells(count) => {
                format!("the same applies to {}.", pluralize(*count, "more value"))
            }
            Self::NotNumeric { line, text } => format!(
                "it is not read as numbers, because too many cells hold other text or another \
                 unit, such as “{text}” on line {line}."
            ),
            Self::AmbiguousDecimalMark {
                example,
                parsed_value,
                alternative_value,
                alternative,
            } => format!(
                "“{example}” could mean {parsed_value} or {alternative_value}, and is read as \
                 {parsed_value}. If that is wrong, set the decimal mark to {alternative}."
            ),
            Self::AmbiguousDateOrder { example, parsed_value, alternative_value, alternative } => {
                let [parsed_value, alternative_value] = [parsed_value, alternative_value]
                    .map(|&days| ValueFormat::Date.format_value(days));
                format!(
                    "“{example}” could be {parsed_value} or {alternative_value}, and is read as {parsed_value}. If that is wrong, set the date \
                     order to {alternative}."
                )
            }
            Self::CensoredValues { example, cell_count } => format!(
                "values such as “{example}” are read as the number, without the < or > sign ({}).",
                pluralize(*cell_count, "cell")
            ),
            Self::SentinelAsLevel { code, cell_count } => format!(
                "{code} occurs in {} and is far from the other numbers, so it looks like a code. Only the \
                 order of the column's values is used. To undo this, set its type to \
                 number.",
                pluralize(*cell_count, "cell")
            ),
            Self::SentinelAsMissing { code, cell_count } => format!(
                "{code} occurs in {} and is far from the other numbers, so it is read as a missing value. \
                 If it is a real value, remove it from the missing-value codes.",
                pluralize(*cell_count, "cell")
            ),
            Self::RepeatedEntities { noun, entity_count, row_count } => format!(
                "there are {} rows for {}. Each row is clustered separately.",
                format_thousands(row_count),
                pluralize(*entity_count, noun)
            ),
            Self::WordAsMissing { word, cell_count } => format!(
                "“{word}” ({}) is read as a missing value. If it is a real category, remove it from the \
                 missing-value codes.",
                pluralize(*cell_count, "cell")
            ),
            Self::WordAsLevel(word) => format!(
                "“{word}” is kept as a category, because the others are similar short codes. If it means \
                 a missing value, add it to the missing-value codes."
            ),
            Self::OffScaleLevels(responses) => format!(
                "answers that are not on the scale are read as missing values: {}. To keep them, set its type to \
                 category.",
                format_quoted_list(responses)
            ),
            Self::NoKnownOrder => {
                "its categories have no natural order, so they are sorted alphabetically."
                    .to_owned()
            }
            Self::UnlistedLevels(levels) => {
                format!(
                    "the order does not list {}, which is put last.",
                    format_quoted_list(levels)
                )
            }
        }
    }
}

/// Formats the first `MAX_ITEM_COUNT` `texts` as a comma-separated list of quoted, truncated items.
pub(super) fn format_quoted_list(texts: &[impl AsRef<str>]) -> String {
    const MAX_ITEM_COUNT: usize = 8;
    let quoted_items =
        texts.iter().take(MAX_ITEM_COUNT).map(|text| format!("“{}”", truncate_text(text.as_ref())));
    quoted_items.chain((texts.len() > MAX_ITEM_COUNT).then(|| "…".to_owned())).join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invalid_cell_notice_counts_other_rows() {
        let describe_notice = |other_row_count| {
            let (column, text) = ("age".to_owned(), "ten".to_owned());
            ReadNotice::InvalidCell { line: 4, column, text, kind: Kind::Number, other_row_count }
                .describe()
        };
        let prefix = "Line 4, column “age”: “ten” is not a number like the others, and is read as";
        assert_eq!(describe_notice(0), format!("{prefix} a missing value."));
        assert_eq!(
            describe_notice(2),
            format!("{prefix} a missing value, here and in 2 more rows.")
        );
    }
}
