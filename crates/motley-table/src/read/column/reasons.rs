//! The reasons for the decisions of type inference.

use serde::{Deserialize, Serialize};

use crate::data::{Cycle, Kind};
use crate::provenance::AggregateFormula;
use crate::read::DateOrder;

/// The reason that a column has its [`Kind`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TypeReason {
    /// The table or file declares the type.
    Declared,
    SetByUser,
    /// The column was computed by aggregation.
    Derived(AggregateFormula),
    /// The user derived the column with this formula, or as a proportion of the row total.
    Formula(Option<String>),
    /// The type follows from the reason that the column is not clustered.
    Unsuitable(UnsuitableReason),
    /// Numbers without a unit.
    Numbers,
    /// Numbers with this unit symbol.
    NumbersWithUnit(String),
    /// Numbers, some of which are written as sums such as `88+2`.
    Sums,
    FeetAndInches,
    /// Small integers that are treated as quantities, but may be nominal codes.
    QuantitiesOrCodes,
    /// Dates, with their field order if any cell is ambiguous.
    Dates(Option<DateOrder>),
    TimesOfDay,
    TimesOrDurations,
    /// Durations, which without this inference would be of `plain_kind`.
    Durations {
        plain_kind: Kind,
    },
    /// Circular values, which without this inference would be of `plain_kind`.
    Circular {
        cycle: Cycle,
        plain_kind: Kind,
    },
    Levels {
        level_count: usize,
    },
    LeadingZeros,
    ZeroOrOne,
    OneOrTwo,
    /// The column's name indicates nominal codes.
    NominalName,
    DeclaredNominal,
    /// Every number has a value label.
    LabeledValues,
    /// The two levels are `code` and any other value.
    Binarized {
        code: f64,
    },
    Checkbox,
    MultiSelect,
    MultiSelectOption,
    Rankings,
    /// The position of one option in each row's ranking.
    RankInList,
    DeclaredOrdinal,
    /// The value labels are those of a known scale.
    OrdinalLabels,
    /// The adjacent columns have the same rating scale.
    BatteryItem,
    /// These levels, in order, form a known scale.
    KnownScale(Vec<String>),
    /// The file declares this order of levels.
    DeclaredOrder(Vec<String>),
    OrderedByUser,
    /// Most cells hold the sentinel `code`, so the column is ordinal.
    DominantSentinel {
        code: f64,
    },
}

impl TypeReason {
    /// Returns the type that undoes the inference of durations or of circular values.
    pub fn get_plain_kind(&self) -> Option<Kind> {
        match *self {
            Self::Durations { plain_kind } | Self::Circular { plain_kind, .. } => Some(plain_kind),
            _ => None,
        }
    }
}

/// The reason that a column is excluded from clustering by default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum UnsuitableReason {
    Empty,
    Constant {
        value: String,
    },
    NearlyEmpty {
        observed_count: usize,
        row_count: usize,
    },
    /// The file declares the column as its index.
    TableIndex,
    RowNumbers,
    UniqueIntegers,
    UniqueValues,
    NearlyUniqueValues,
    /// The name is that of an identifier, and most numbers are distinct.
    NumericIdentifier,
    /// The name is that of an identifier, and there are many levels.
    TextIdentifier,
    /// The name is that of an entity, and its values repeat.
    RepeatedIdentifier,
    Urls,
    FreeText,
    TooManyLevels {
        level_count: usize,
        observed_count: usize,
    },
    /// The user set this type, which is never clustered.
    TypeSetByUser(Kind),
    /// Aggregation computed identifiers or text.
    DerivedText(AggregateFormula),
    CollectionMetadata,
    SurveyWeight,
    /// A multi-select column from which one column per option is derived.
    SplitIntoOptions,
    /// A ranking from which one column per option is derived.
    SplitIntoRanks,
    /// A multi-select column that the file follows with one column per option.
    HasOptionColumns {
        first_column: String,
    },
}
