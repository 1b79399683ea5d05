//! The metadata that an aggregated table carries: the derivation of each column, and notices about
//! the dates of its lines. `aggregation` creates it and `read` stores it.

use serde::{Deserialize, Serialize};

use crate::data::IsoDate;
use crate::line_numbers::LineNumbers;

/// Describes how a column of an aggregated table was derived.
#[derive(Clone, Debug)]
pub struct ColumnDerivation {
    pub formula: AggregateFormula,
    /// Whether the column is an identifier or text, although it is stored as levels.
    pub is_text: bool,
    pub is_proportion: bool,
    pub is_descriptive: bool,
}

/// The time span that a table covers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Period {
    pub day_count: usize,
    /// Whether `day_count` is only a lower bound, as for a model from before version 4.
    pub is_minimum: bool,
}

/// A notice about the dates of aggregated lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AggregationNotice {
    /// The table covers `day_count` days, which is much longer or shorter than `fitted_period`.
    PeriodMismatch {
        fitted_period: Period,
        day_count: usize,
    },
    AfterAsOf {
        as_of: IsoDate,
        lines: LineNumbers,
    },
    /// An as-of date is set, but the lines have no date column.
    NoDateColumn,
    AsOfBeforeModel {
        as_of: IsoDate,
        model_date: IsoDate,
    },
    ModelDateUsed {
        model_date: IsoDate,
        last_date: IsoDate,
    },
    ModelDateUnknown {
        last_date: IsoDate,
    },
}

/// How to sum a column whose values are not per-line amounts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AmountRule {
    /// A value is repeated on the lines that share a value of this column, and counts once.
    OncePer(String),
    /// A value is a unit price, and is multiplied by this column.
    TimesQuantity(String),
}

/// What a column of an aggregated table computes from the lines of each entity. `column` is the
/// name of the input column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AggregateFormula {
    /// The entity's identifier.
    Entity,
    LineCount,
    DistinctCount {
        column: String,
    },
    /// The days from the entity's last date to `reference`, which is `None` if no line has a date.
    Recency {
        column: String,
        reference: Option<(ReferenceDateOrigin, IsoDate)>,
    },
    Total {
        column: String,
        rule: Option<AmountRule>,
    },
    /// The median over the totals of the orders in `order_column`, or else over lines.
    Median {
        column: String,
        rule: Option<AmountRule>,
        order_column: Option<String>,
    },
    /// The percentage of lines that have `level`.
    Percentage {
        column: String,
        level: String,
    },
    Mode {
        column: String,
    },
    /// The values of `column` in the lines that have `level` in `name_column`.
    Pivot {
        column: String,
        name_column: String,
        level: String,
    },
}

/// The source of the date that recency is measured from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ReferenceDateOrigin {
    /// The as-of date of the settings.
    AsOf,
    /// The reference date of the saved model.
    Model,
    /// The latest date in the table.
    LastDate,
}
