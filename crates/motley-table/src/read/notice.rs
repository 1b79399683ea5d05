//! Notices and warnings that are reported while reading a table.

use serde::{Deserialize, Serialize};

use super::{DateOrder, DecimalMark, Encoding};
use crate::data::Kind;
use crate::line_numbers::LineNumbers;
use crate::provenance::AggregationNotice;

/// Maximum number of notices of one kind that are reported individually. The rest are counted.
pub(super) const MAX_REPORTED_CASES: usize = 5;

/// A notice about how the table was read. Line numbers are 1-based.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ReadNotice {
    SheetSelected {
        name: String,
        other_sheets: Vec<String>,
    },
    ArchiveMemberSelected {
        name: String,
        other_members: Vec<String>,
    },
    EncodingInferred(Encoding),
    LinesUnquoted,
    /// `line_count` lines were aggregated to one row per value of `entity_column`.
    /// `missing_entity_lines` had no value and were excluded.
    Aggregated {
        line_count: usize,
        entity_column: String,
        missing_entity_lines: Option<LineNumbers>,
    },
    Aggregation(AggregationNotice),
    TotalRows(LineNumbers),
    HiddenRows(LineNumbers),
    HiddenColumns(Vec<String>),
    UncachedFormulas {
        formula_count: usize,
        columns: Vec<String>,
    },
    TitleRows {
        table_line: usize,
        title_count: usize,
    },
    NoHeader {
        line: usize,
    },
    ExtraHeaderRow {
        line: usize,
        is_third: bool,
    },
    ShortHeader {
        line: usize,
        cell_count: usize,
    },
    DuplicateName {
        position: usize,
        name: String,
    },
    UnterminatedQuote {
        line: usize,
        position: usize,
    },
    ShortRow {
        line: usize,
        cell_count: usize,
        expected_count: usize,
        first_empty_column: String,
    },
    LongRow {
        line: usize,
        cell_count: usize,
        expected_count: usize,
        last_column: String,
        surplus: String,
    },
    MultilineCell {
        line: usize,
        column: String,
    },
    EmptyRows(usize),
    SkippedLine {
        line: usize,
        preview: String,
        reason: SkipReason,
    },
    /// A cell that is neither a valid value nor a missing value. `other_row_count` further rows
    /// contain the same text.
    InvalidCell {
        line: usize,
        column: String,
        text: String,
        kind: Kind,
        other_row_count: usize,
    },
    /// The number of additional notices of one kind, beyond those reported individually.
    MoreCases(NoticeKind, usize),
    ColumnWarning(String, InferenceWarning),
}

impl ReadNotice {
    /// Returns whether the notice reports that the table and the model cover different periods.
    /// This notice is displayed first.
    pub fn is_period_mismatch(&self) -> bool {
        matches!(self, Self::Aggregation(AggregationNotice::PeriodMismatch { .. }))
    }
}

/// The reason why a line was skipped.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SkipReason {
    RepeatedHeader,
    HorizontalRule,
    Comment,
    Footer,
}

/// A kind of notice whose occurrences are only counted after the first few.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum NoticeKind {
    DuplicateName,
    UnterminatedQuote,
    RaggedRow,
    MultilineCell,
    SkippedLine,
}

/// A warning about an inference for a whole column, which the user may want to override.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum InferenceWarning {
    MoreInvalidCells(usize),
    NotNumeric {
        line: usize,
        text: String,
    },
    AmbiguousDecimalMark {
        example: String,
        parsed_value: f64,
        alternative_value: f64,
        alternative: DecimalMark,
    },
    AmbiguousDateOrder {
        example: String,
        parsed_value: f64,
        alternative_value: f64,
        alternative: DateOrder,
    },
    CensoredValues {
        example: String,
        cell_count: usize,
    },
    SentinelAsLevel {
        code: f64,
        cell_count: usize,
    },
    SentinelAsMissing {
        code: f64,
        cell_count: usize,
    },
    RepeatedEntities {
        noun: String,
        entity_count: usize,
        row_count: usize,
    },
    WordAsMissing {
        word: String,
        cell_count: usize,
    },
    WordAsLevel(String),
    OffScaleLevels(Vec<String>),
    NoKnownOrder,
    UnlistedLevels(Vec<String>),
}

/// Returns a notice from `create_notice` for each of the first `MAX_REPORTED_CASES` `cases`, then
/// one from `create_remainder_notice` with the number of remaining cases, if any.
pub(super) fn summarize_cases<T>(
    cases: impl IntoIterator<Item = T>,
    create_notice: impl Fn(T) -> ReadNotice,
    create_remainder_notice: impl FnOnce(usize) -> ReadNotice,
) -> Vec<ReadNotice> {
    let mut cases = cases.into_iter().fuse();
    let mut notices: Vec<_> = cases.by_ref().take(MAX_REPORTED_CASES).map(create_notice).collect();
    notices.extend(
        Some(cases.count())
            .filter(|&remaining_count| remaining_count > 0)
            .map(create_remainder_notice),
    );
    notices
}

/// Truncates `text` to `MAX_CHARACTER_COUNT` characters for use in a message, replacing control
/// characters with spaces.
pub fn truncate_text(text: &str) -> String {
    const MAX_CHARACTER_COUNT: usize = 40;
    let mut characters = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
    let prefix: String = characters.by_ref().take(MAX_CHARACTER_COUNT).collect();
    if characters.next().is_some() { prefix + "…" } else { prefix }
}
