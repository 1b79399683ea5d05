//! A parsed column with the results of type inference.

use std::ops::{Deref, RangeInclusive};

use serde::{Deserialize, Serialize};

use super::name_hints::has_hours_name;
use super::source::ColumnSource;
use crate::data::{Column, CycleUnit, Kind, ValueFormat, Values, normalize_level};
use crate::read::cell::date::{DateLiteral, parse_time};
use crate::read::cell::duration::parse_duration;
use crate::read::cell::number::NumberLiteral;
use crate::read::cell::position::parse_position;
use crate::read::{DateOrder, DecimalMark, ReadNotice, TypeReason, Typing, UnsuitableReason};

/// A parsed column with its inferred options and notices. Everything except the line numbers in
/// `notices` is independent of row order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParsedColumn {
    pub column: Column,
    /// The reason that the column has its type.
    pub reason: TypeReason,
    /// The reason that the column is excluded from clustering by default, if it is.
    pub exclusion_reason: Option<UnsuitableReason>,
    pub semantic_type: Option<SemanticType>,
    pub notices: Vec<ReadNotice>,
    /// The non-empty cell values that are treated as missing.
    pub missing_markers: Vec<String>,
    /// The resolved parse options other than kind, order and missing-value markers.
    pub(super) resolved_options: Typing,
}

/// The semantic type of a column that is not an ordinary variable.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SemanticType {
    /// Metadata about when or how a row was collected.
    CollectionMetadata,
    RepeatedIdentifier,
    SurveyWeight,
    /// A multi-select column, whose options are also available as separate columns.
    MultiSelect,
    /// One option of a multi-select column.
    MultiSelectOption,
}

impl SemanticType {
    /// Returns whether the column is a multi-select column or one of its options.
    pub(crate) fn is_multi_select(self) -> bool {
        matches!(self, Self::MultiSelect | Self::MultiSelectOption)
    }
}

impl ParsedColumn {
    /// Returns parse options that record every inferred choice, so that another file's column is
    /// parsed identically.
    pub fn to_parse_options(&self) -> Typing {
        Typing {
            kind: Some(self.kind),
            order: match self.kind {
                Kind::Ordered if self.resolved_options.recodes.is_empty() => self.levels().to_vec(),
                Kind::Ordered => self.resolved_options.order.clone(),
                _ => Vec::new(),
            },
            cycle: self.value_format.get_cycle(),
            gap_markers: Some(self.missing_markers.clone()),
            tick_box: self.is_tick_box,
            ..self.resolved_options.clone()
        }
    }

    /// Returns whether a value can differ from the number in its cell.
    pub fn has_numeric_adjustments(&self) -> bool {
        self.resolved_options.has_numeric_adjustments()
    }

    /// Parses user-entered `text` to the range of this column's values that it denotes: one number,
    /// one level code, or a whole day or month.
    pub fn parse_value_range(&self, text: &str) -> Option<RangeInclusive<f64>> {
        let text = text.trim();
        let value = match self.kind {
            Kind::Number => {
                let mark = self.resolved_options.decimal_mark.unwrap_or(DecimalMark::Point);
                // A suffix other than the column's unit could be a multiplier or a different unit,
                // so it is rejected.
                let is_exact_value = |number: &NumberLiteral| {
                    !number.is_censored
                        && self.value_format.format_value(1.0).ends_with(number.suffix)
                };
                NumberLiteral::parse(text).filter(is_exact_value)?.compute_value(mark, 0)?
            }
            Kind::Duration => parse_duration(text, has_hours_name(&self.name))?,
            Kind::Circular => {
                let cycle = self.value_format.get_cycle()?;
                let parse_number = || text.trim_end_matches('°').parse().ok();
                match cycle.unit {
                    CycleUnit::TimeOfDay => parse_position(cycle, text)?,
                    _ => parse_position(cycle, text).or_else(parse_number)?,
                }
            }
            Kind::Date if self.value_format == ValueFormat::Time => parse_time(text)?,
            Kind::Date => {
                let date = DateLiteral::parse(text)?;
                let default_order = (!date.is_ambiguous()).then_some(DateOrder::YearFirst);
                return date.to_range(self.resolved_options.date_order.or(default_order)?);
            }
            _ => {
                let key = normalize_level(text);
                let find_level = |to_key: &dyn Fn(&String) -> String| {
                    self.levels().iter().position(|level| to_key(level) == key)
                };
                find_level(&|level| normalize_level(level))
                    .or_else(|| find_level(&|level| normalize_level(self.show_level(level))))?
                    as f64
            }
        };
        Some(value..=value)
    }

    pub(crate) fn from_column(column: Column, reason: TypeReason) -> Self {
        let (exclusion_reason, semantic_type, notices, missing_markers, resolved_options) =
            Default::default();
        Self {
            column,
            reason,
            exclusion_reason,
            semantic_type,
            notices,
            missing_markers,
            resolved_options,
        }
    }

    /// Iterates over the non-missing values if all are unitless non-negative integers, and
    /// otherwise returns `None`.
    pub(super) fn iter_integers(&self) -> Option<impl Iterator<Item = f64> + Clone> {
        let observed_values = self.as_numbers().iter().copied().filter(|number| !number.is_nan());
        let are_integers =
            observed_values.clone().all(|number| number >= 0.0 && number.fract() == 0.0);
        (self.kind == Kind::Number && self.value_format.is_unitless() && are_integers)
            .then_some(observed_values)
    }

    pub(super) fn new(
        source: &ColumnSource,
        kind: Kind,
        values: Values,
        reason: TypeReason,
    ) -> Self {
        Self::from_column(Column::new(source.name, kind, values), reason)
    }

    /// Sets the type to `kind`, drops the values and notices, and excludes the column from
    /// clustering for `reason`.
    pub(super) fn exclude_as(mut self, kind: Kind, reason: UnsuitableReason) -> Self {
        (self.column.kind, self.column.values) = (kind, Values::Unread);
        self.column.is_possibly_nominal = false;
        Self {
            reason: TypeReason::Unsuitable(reason.clone()),
            exclusion_reason: Some(reason),
            notices: Vec::new(),
            ..self
        }
    }
}

impl Deref for ParsedColumn {
    type Target = Column;

    fn deref(&self) -> &Column {
        &self.column
    }
}
