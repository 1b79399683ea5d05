//! The results of inference about a whole table.

use serde::{Deserialize, Serialize};

use crate::aggregation::Pivot;
use crate::choices;
use crate::read::UnitConversion;

choices! {
    /// A kind of inference about several columns together.
    #[derive(PartialOrd, Ord)]
    Inference {
        /// Coordinates and nested places only describe the clusters.
        Location = "location",
        /// The labels of an earlier clustering only describe the clusters.
        ClusterLabels = "cluster-labels",
        /// In a pivot table of amounts, a blank is zero.
        BlankZeros = "blank-zeros",
        /// In a partial ranking, a blank is the last rank.
        BlankRanks = "blank-ranks",
        /// Beside a rating scale that starts at 1, 0 is a missing value.
        MissingZeros = "missing-zeros",
        /// A list in one cell is a ranking of its options.
        Rankings = "rankings",
        /// An ambiguous table gets a question, such as whether to transpose it.
        Suggestions = "suggestions",
    }
}

impl Inference {
    /// Returns whether the inference makes its columns descriptive. The others change how their
    /// columns are parsed.
    #[doc(hidden)]
    pub fn is_descriptive(self) -> bool {
        matches!(self, Self::Location | Self::ClusterLabels)
    }
}

/// An inference and the columns that it applies to.
#[derive(Clone, Debug)]
pub struct ColumnInference {
    pub kind: Inference,
    /// The column indices, in ascending order.
    pub columns: Vec<usize>,
}

/// A change that the table may need. Columns are identified by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Suggestion {
    /// The observations may be in the columns.
    Transpose,
    /// The table has one line for each value of `entity_column` and variable.
    Pivot { entity_column: String, pivot: Pivot },
    /// These columns are counts whose row totals differ widely.
    Proportions(Vec<String>),
    /// Each of these columns seems to be in two units.
    ConvertUnits(Vec<(String, UnitConversion)>),
    /// The blanks of these columns may be zeros.
    FillBlanks(Vec<String>),
}
