//! Column roles: whether a column is a feature, an outcome, a weight, or excluded.

use motley_table::read::UnsuitableReason;
use serde::{Deserialize, Serialize};

use super::Settings;

/// How a column is used in the analysis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    /// The column is a clustering feature.
    Used,
    /// The column is excluded, for the given reason.
    Excluded(ColumnExclusion),
    /// The column's rate or mean is reported per cluster.
    Outcome,
    /// The column holds the ground-truth classes.
    Truth,
    /// The column appears only in cluster profiles.
    Descriptive,
    /// The column is the time or the event of a survival endpoint.
    Survival,
    RowWeights,
}

/// The reason that a column is excluded from clustering.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ColumnExclusion {
    /// Type inference excludes the column.
    Unsuitable(UnsuitableReason),
    ByUser,
    /// The column is hidden in the sheet.
    Hidden,
    /// The included rows have fewer than two distinct values.
    NoVariation,
    ZeroWeight,
    /// The balance setting gives the column's type a weight of 0.
    ZeroBalance,
    Redundant(ColumnRedundancy),
    /// The column is an option of the multi-select `source_column`, which is not split.
    SourceNotSplit {
        source_column: String,
    },
    /// The loaded model does not use the column.
    NotInModel,
}

/// How a column duplicates other columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ColumnRedundancy {
    /// It duplicates the column with this name.
    Column(String),
    /// It is a component, such as the year, of the date column with this name.
    DateComponent(String),
    /// Its `levels` duplicate `columns`.
    Levels { levels: Vec<String>, columns: Vec<String> },
}

impl Role {
    /// Updates `settings` so that `column` has this role.
    pub fn assign_to_column(&self, column: &str, settings: &mut Settings) {
        settings.release(column);
        match self {
            Self::Truth => settings.truth = Some(column.to_owned()),
            Self::Outcome => settings.outcomes.push(column.to_owned()),
            Self::Descriptive => settings.describe.push(column.to_owned()),
            Self::RowWeights => settings.row_weights = Some(column.to_owned()),
            _ => settings.column_mut(column).used = Some(*self == Self::Used),
        }
    }
}
