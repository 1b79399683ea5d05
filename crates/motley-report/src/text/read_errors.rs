//! The sentences for the errors of reading a file or parsing a column.

use motley_table::data::Kind;
use motley_table::read::limits::{
    MAX_CELL_COUNT, MAX_COLUMN_COUNT, MAX_DECOMPRESSED_BYTES, MAX_FILE_BYTES, MAX_ROW_COUNT,
};
use motley_table::read::{
    CorruptionCause, FileType, NonTabularType, ReadError, StatisticsFormat, TypedFormat,
};

use super::read_notices::format_quoted_list;
use super::{Describe, format_thousands};

const BYTES_PER_MEGABYTE: u64 = 1_000_000;
const MAX_MEGABYTES: u64 = MAX_FILE_BYTES / BYTES_PER_MEGABYTE;

impl Describe for ReadError {
    fn describe(&self) -> String {
        match self {
            Self::Empty => "The file is empty.".to_owned(),
            Self::NoDataRows => "The file has a header but no rows under it.".to_owned(),
            Self::NotATable(file_type) => format!(
                "This is {}, not a table. Motley reads CSV, text, Excel and OpenDocument sheets, \
                 SPSS, Stata, Parquet and JSON tables.",
                file_type.describe()
            ),
            Self::UnsupportedFormat(format) => format.describe(),
            Self::TooLarge { bytes } => format!(
                "The file is {} MB, and the limit is {MAX_MEGABYTES} MB. Remove some rows or columns.",
                format_thousands(bytes.div_ceil(BYTES_PER_MEGABYTE))
            ),
            Self::WorkbookTooLarge => format!(
                "The uncompressed workbook is larger than the limit of {MAX_MEGABYTES} MB ({} MB for the \
                 sheets of an .xlsx file). Save the sheet as CSV.",
                format_thousands(MAX_DECOMPRESSED_BYTES / BYTES_PER_MEGABYTE)
            ),
            Self::TooManyRows => format!(
                "The table has more than the limit of {} rows. Use a sample of the rows.",
                format_thousands(MAX_ROW_COUNT)
            ),
            Self::TooManyColumns => format!(
                "The table has more than the limit of {} columns. Remove some columns.",
                format_thousands(MAX_COLUMN_COUNT)
            ),
            Self::TooManyCells => format!(
                "The table has more than the limit of {} cells. Remove some rows or columns.",
                format_thousands(MAX_CELL_COUNT)
            ),
            Self::SheetTooSparse { limit } => format!(
                "The sheet's used range has more than the limit of {} cells. \
                 Delete any stray cells far from the table, or save the sheet as CSV.",
                format_thousands(limit)
            ),
            Self::ArchiveTooLarge => {
                format!("The uncompressed file is larger than the limit of {MAX_MEGABYTES} MB. Remove some rows or columns.")
            }
            Self::ReadersNotLoaded => {
                "Support for SPSS, Stata and Parquet files is not loaded. Try again, or save the table as CSV.".to_owned()
            }
            Self::PasswordProtected => {
                "The file is protected by a password. Save a copy without one.".to_owned()
            }
            Self::Corrupt { file_type, cause } => format!(
                "The {} cannot be read and may be damaged: {}. Export it again, or save it as CSV.",
                file_type.describe(),
                cause.describe()
            ),
            Self::NoSuchSheet { name, sheets } => format!(
                "The workbook has no sheet named “{name}”. Choose one of {}.",
                format_quoted_list(sheets)
            ),
            Self::NoSuchHeader { line } => {
                format!("Line {line} cannot be the header, because no row starts there. Choose another line.")
            }
            Self::NoSuchColumn { index } => {
                format!("The table has no column {}.", index.saturating_add(1))
            }
            Self::WrongKind { column, kind, line, example } => format!(
                "Column “{column}” cannot be read as a {kind}{}: none of its values has that format. Line \
                 {line} holds “{example}”. Choose another type.",
                if *kind == Kind::Circular { " value" } else { "" }
            ),
        }
    }
}

impl Describe for StatisticsFormat {
    fn describe(&self) -> String {
        let (file, conversion) = match self {
            Self::Rds => (
                "an R data file (.rds)",
                r#"In R, run write.csv(readRDS("data.rds"), "data.csv", row.names = FALSE)"#,
            ),
            Self::RData => (
                "an R workspace (.RData)",
                r#"In R, run write.csv(get(load("data.RData")[1]), "data.csv", row.names = FALSE)"#,
            ),
            Self::Compressed => (
                "a bzip2 or xz file",
                "Unpack it or, if it is an R data file, load it in R and save it with write.csv()",
            ),
            Self::Sas => (
                "a SAS data set (.sas7bdat)",
                r#"Use PROC EXPORT in SAS, or in R run write.csv(haven::read_sas("data.sas7bdat"), "data.csv", row.names = FALSE)"#,
            ),
            Self::SasTransport => (
                "a SAS transport file (.xpt)",
                r#"In R, run write.csv(haven::read_xpt("data.xpt"), "data.csv", row.names = FALSE)"#,
            ),
        };
        format!("This is {file}, which Motley cannot read. {conversion}, and open the result.")
    }
}

impl Describe for NonTabularType {
    fn describe(&self) -> String {
        let phrase = match self {
            Self::Image => "a picture",
            Self::ImageOrVideo => "a picture or a video",
            Self::Pdf => "a PDF document",
            Self::OfficeDocument => "a document",
            Self::RichText => "a rich-text document",
            Self::HtmlOrXml => "a web page or XML document",
            Self::Binary => "a binary file or text in an unknown encoding",
            Self::SevenZipArchive => "a 7-Zip archive",
            Self::NestedArchive => "an archive inside an archive",
            Self::ZipWithoutTable => "a zip archive with no table in it",
            Self::JsonWithoutRows => "JSON without an object or an array for each row",
        };
        phrase.to_owned()
    }
}

impl Describe for FileType {
    fn describe(&self) -> String {
        let noun = match self {
            Self::Workbook => "workbook",
            Self::Archive => "archive",
            Self::WorkbookOrArchive => "workbook or archive",
            Self::Json => "JSON file",
            Self::Typed(TypedFormat::Spss) => "SPSS file",
            Self::Typed(TypedFormat::Stata) => "Stata file",
            Self::Typed(TypedFormat::Parquet) => "Parquet file",
        };
        noun.to_owned()
    }
}

/// Returns a clause in place of a library's error `message`, of which it keeps only the line number
/// and the first name in backticks.
pub(super) fn describe_parser_failure(message: &str) -> String {
    let name = message.split('`').nth(1).map(|name| format!(" at “{name}”"));
    let line_number = (message.rsplit_once(" line "))
        .and_then(|(_, rest)| rest.split(' ').next()?.parse::<usize>().ok());
    format!(
        "its content is incomplete or not valid{}{}",
        name.unwrap_or_default(),
        line_number.map_or_else(String::new, |number| format!(" on line {number}"))
    )
}

impl Describe for CorruptionCause {
    fn describe(&self) -> String {
        let clause = match self {
            Self::Decoder(message) => return describe_parser_failure(message),
            Self::Panic => "its content is not valid",
            Self::Trap => "its content is not valid, or is too large for the browser's memory",
            Self::UnequalColumnLengths => "its columns differ in length",
            Self::TruncatedColumn => "a column ends early",
            Self::MissingRows { row_count, declared_row_count } => {
                return format!("it ends after {row_count} of {declared_row_count} rows");
            }
            Self::TooShort => "it is too short for the rows that it declares",
            Self::RowsOutOfOrder => "its rows are out of order",
            Self::CellsOutOfOrder => "its cells are out of order",
        };
        clause.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parser_failure_keeps_only_name_and_line() {
        assert_eq!(
            describe_parser_failure("unknown variant `x`, expected `y` at line 12 column 5"),
            "its content is incomplete or not valid at “x” on line 12"
        );
        assert_eq!(
            describe_parser_failure("invalid Zip archive: Could not find EOCD"),
            "its content is incomplete or not valid"
        );
    }
}
