//! The reasons that a model's column role cannot be applied to another table.

use motley_table::read::ReadError;
use serde::{Deserialize, Serialize};

use crate::settings::{RowWeightError, SurvivalError};

/// A role that a model gives to any number of columns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum DroppedRole {
    Outcome,
    Total,
    Descriptive,
}

/// The reason that a table does not support one of a model's roles. An unnamed `String` is the name
/// of the column concerned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RoleError {
    MissingColumn(String),
    EmptyColumn(String),
    NonNumericColumn(String),
    /// The column holds identifiers or text.
    UnusableColumn(String),
    AllWeightsZero(String),
    InvalidWeights {
        column: String,
        error: RowWeightError,
    },
    /// The model's endpoint cannot be parsed, with the error of `Endpoint::from_str`.
    InvalidEndpoint {
        message: String,
    },
    Survival(SurvivalError),
    Read(ReadError),
}
