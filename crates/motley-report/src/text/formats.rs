//! The sentences about stored documents and links: their errors, and what a link omits.

use motley_analysis::formats::link::{ColumnField, LinkError, OmittedSetting};
use motley_analysis::formats::{DocumentCorruption, DocumentError};
use motley_table::list_syntax::PairSyntaxError;

use super::read_errors::describe_parser_failure;
use super::{Describe, capitalize_first_letter};

impl Describe for DocumentError {
    fn describe(&self) -> String {
        match self {
            Self::WrongFormat { kind } => {
                format!("This is not a Motley {kind} file. Choose a {kind} file that Motley saved.")
            }
            Self::Corrupted { kind, cause } => {
                let cause = match cause {
                    DocumentCorruption::InvalidJson(message) => &describe_parser_failure(message),
                    DocumentCorruption::NoVersion => "it has no version number",
                    DocumentCorruption::ChecksumMismatch => "it was changed after it was saved",
                    DocumentCorruption::Nested(error) => return error.describe(),
                };
                format!("The {kind} file is damaged: {cause}. Use another copy, or save it again.")
            }
            Self::UnsupportedVersion { kind, file_version, supported_version } => format!(
                "The {kind} file was saved by a newer version of Motley (file version {file_version}; this \
                 one reads up to {supported_version}). Update Motley to open it."
            ),
        }
    }
}

impl Describe for LinkError {
    fn describe(&self) -> String {
        let cause = match self {
            Self::NewerVersion => {
                "It was made by a newer version of Motley. Update Motley.".to_owned()
            }
            Self::InvalidValue { key, value } => {
                format!("“{value}” is not a valid value for “{key}”.")
            }
            Self::InvalidCondition(value) => {
                format!("“{value}” is not a condition such as <100 or =yes.")
            }
            Self::InvalidRowSet(error) => format!("{}.", capitalize_first_letter(error)),
            Self::InvalidName => "Write a name as GROUP=NAME.".to_owned(),
            Self::InvalidColor => "Write a colour as GROUP=NUMBER.".to_owned(),
            Self::InvalidLabels(error) => error.describe(),
            Self::UnknownMethod(error) => error.to_string(),
            Self::InvalidParameter(error) => error.to_string(),
            Self::UnknownColumnKey(key) => format!("A column has no setting “{key}”."),
        };
        format!("The link's settings cannot be used. {cause}")
    }
}

impl Describe for PairSyntaxError {
    fn describe(&self) -> String {
        "Write each value with its label, as in 1:Yes, 2:No.".to_owned()
    }
}

impl Describe for OmittedSetting {
    fn describe(&self) -> String {
        match self {
            Self::Filter { column } => format!("the filter on “{column}”"),
            Self::ExcludedRows => "the excluded rows".to_owned(),
            Self::Survival => "the survival outcome".to_owned(),
            Self::Column { column, field } => {
                let field = match field {
                    ColumnField::LevelOrder => "the order of the categories",
                    ColumnField::MissingMarkers => "the missing-value codes",
                    ColumnField::BinEdges => "the bin edges",
                    ColumnField::Label => "the label",
                    ColumnField::ValueLabels => "the value labels",
                    ColumnField::Recodes => "the merged categories",
                    ColumnField::BinaryCode => "the code",
                };
                format!("{field} of “{column}”")
            }
            Self::Edits => "the splits and merges".to_owned(),
            Self::ClusterNames => "the group names".to_owned(),
        }
    }
}
