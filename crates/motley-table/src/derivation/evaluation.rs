//! Computes the values of derived columns.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use itertools::Itertools;

use super::{Derivation, Operation};
use crate::data::{
    Column, IsoDate, Kind, MISSING_CODE, ValueFormat, Values, normalize_level, parse_boolean,
};
use crate::read::{ParsedColumn, TypeReason, Typing};

/// The mean length of a Gregorian year.
pub const DAYS_PER_YEAR: f64 = 365.2425;

/// An input column of a derivation.
pub struct DerivationInput<'a> {
    column: &'a Column,
    /// The keys of all levels of an ordered column, lowest first. The table may lack some of them.
    level_keys: Vec<String>,
}

/// The error for a derivation that does not apply to a table.
#[derive(Clone, Debug, PartialEq)]
pub struct DerivationError {
    /// The name of the derived column.
    pub name: String,
    pub kind: DerivationErrorKind,
}

/// The cause of a [`DerivationError`].
#[derive(Clone, Debug, PartialEq)]
pub enum DerivationErrorKind {
    /// The table already has a column with the derived column's name.
    DuplicateName,
    UnknownInput(String),
    /// The type of this input column does not support the operation.
    UnsuitableInput(String),
    /// The number of inputs is outside the operation's range.
    WrongInputCount(Operation, RangeInclusive<usize>),
    NoReferenceDate,
}

impl ParsedColumn {
    /// Returns the column as an input. `parse_options` are those of the table that was fitted.
    pub fn to_derivation_input(&self, parse_options: &Typing) -> DerivationInput<'_> {
        let recode_level = |level: &String| {
            let key = normalize_level(level);
            let recode =
                parse_options.recodes.iter().find(|(level, _)| normalize_level(level) == key);
            recode.map_or(key.clone(), |(_, new_level)| normalize_level(new_level))
        };
        DerivationInput {
            column: self,
            level_keys: parse_options.order.iter().map(recode_level).unique().collect(),
        }
    }
}

impl DerivationInput<'_> {
    /// Returns the number that each level stands for: its own value, 1 for yes and 0 for no, or its
    /// position in the order, from 1.
    pub fn list_level_values(&self) -> Vec<Option<f64>> {
        let get_value = |(code, level): (usize, &String)| {
            let key = normalize_level(level);
            let position = self.level_keys.iter().position(|other| *other == key);
            let number =
                level.replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite());
            (self.column.is_tick_box.then_some(code as f64).or(number))
                .or(position.map(|position| position as f64 + 1.0))
                .or(parse_boolean(level).map(f64::from))
        };
        self.column.levels().iter().enumerate().map(get_value).collect()
    }

    /// Returns the value of each row, or `None` if `operation` does not support the column's type.
    fn to_numbers(&self, operation: Operation) -> Option<Vec<f64>> {
        let takes_dates = matches!(operation, Operation::Difference | Operation::YearsSince);
        match (&self.column.values, self.column.kind) {
            (_, Kind::Circular) | (Values::Unread, _) => None,
            (_, Kind::Date) if !takes_dates => None,
            (Values::Numbers(numbers), _) => Some(numbers.clone()),
            (Values::Levels { codes, .. }, _) => {
                let values = self.list_level_values();
                let get_value = |&code: &u32| values.get(code as usize).copied().flatten();
                (values.is_empty() || values.iter().any(Option::is_some))
                    .then(|| codes.iter().map(|code| get_value(code).unwrap_or(f64::NAN)).collect())
            }
        }
    }
}

impl Derivation {
    /// Checks the number of inputs, the reference date, and that no output is one of `column_names`.
    ///
    /// # Errors
    /// Returns the first of those errors.
    #[doc(hidden)]
    pub fn check_definition(
        &self,
        column_names: &[impl AsRef<str>],
    ) -> Result<(), DerivationError> {
        let (arity, output_names) = (self.operation.get_arity(), self.list_output_names());
        let output_names: HashSet<_> = output_names.iter().map(String::as_str).collect();
        let kind = if !arity.contains(&self.inputs.len()) {
            DerivationErrorKind::WrongInputCount(self.operation, arity)
        } else if self.operation == Operation::YearsSince && self.as_of.is_none() {
            DerivationErrorKind::NoReferenceDate
        } else if column_names.iter().any(|name| output_names.contains(name.as_ref())) {
            DerivationErrorKind::DuplicateName
        } else {
            return Ok(());
        };
        Err(DerivationError { name: self.name.clone(), kind })
    }

    /// Computes the derived columns. `find_input` returns the column with a given name.
    ///
    /// # Errors
    /// Returns an error if an input is missing or has an unsuitable type, or the definition is
    /// incomplete.
    #[doc(hidden)]
    pub fn compute_columns<'a>(
        &self,
        find_input: impl Fn(&str) -> Option<DerivationInput<'a>>,
    ) -> Result<Vec<ParsedColumn>, DerivationError> {
        self.check_definition(&[""; 0])?;
        let columns = self.compute_unnamed_columns(find_input);
        let columns = columns.map_err(|kind| DerivationError { name: self.name.clone(), kind })?;
        let formula = match self.operation {
            Operation::Proportions => None,
            _ => Some(self.format_formula()),
        };
        let name_column = |(column, name)| {
            ParsedColumn::from_column(
                Column { name, ..column },
                TypeReason::Formula(formula.clone()),
            )
        };
        Ok(columns.into_iter().zip(self.list_output_names()).map(name_column).collect())
    }

    /// Returns the reference date of [`Operation::YearsSince`] on the scale of an input of `kind`: in
    /// days for a date, and otherwise as a year.
    #[doc(hidden)]
    pub fn get_reference_value(&self, kind: Kind) -> Option<f64> {
        self.as_of.map(if kind == Kind::Date { IsoDate::to_epoch_days } else { IsoDate::get_year })
    }

    fn compute_unnamed_columns<'a>(
        &self,
        find_input: impl Fn(&str) -> Option<DerivationInput<'a>>,
    ) -> Result<Vec<Column>, DerivationErrorKind> {
        use DerivationErrorKind::*;
        let operation = self.operation;
        let read_input = |name: &String| {
            let input = find_input(name).ok_or_else(|| UnknownInput(name.clone()))?;
            let numbers =
                input.to_numbers(operation).ok_or_else(|| UnsuitableInput(name.clone()))?;
            Ok((input.column, numbers))
        };
        let (columns, inputs): (Vec<_>, Vec<_>) =
            self.inputs.iter().map(read_input).collect::<Result<_, _>>()?;
        let (first_column, rows) = (columns[0], 0..inputs[0].len());
        let iter_values = |row: usize| inputs.iter().map(move |input| input[row]);
        let iter_observed = |row: usize| iter_values(row).filter(|value| !value.is_nan());
        let sum_row = |row: usize| iter_observed(row).reduce(|a, b| a + b).unwrap_or(f64::NAN);
        let count_nonzero = |row: usize| {
            iter_observed(row).map(|value| f64::from(value != 0.0)).reduce(|a, b| a + b)
        };
        let build_column = |compute_value: &dyn Fn(usize) -> f64| {
            Column::numbers("", rows.clone().map(compute_value))
        };
        let is_date = |column: &&Column| column.kind == Kind::Date;
        Ok(vec![match operation {
            Operation::Sum => inherit_unit(build_column(&sum_row), &columns),
            Operation::Mean => {
                let compute_mean = |row| sum_row(row) / iter_observed(row).count() as f64;
                inherit_unit(build_column(&compute_mean), &columns)
            }
            Operation::Product => build_column(&|row| iter_values(row).product()),
            Operation::Ratio => build_column(&|row| inputs[0][row] / inputs[1][row]),
            Operation::Difference if !columns.iter().map(is_date).all_equal() => {
                return Err(UnsuitableInput(self.inputs[1].clone()));
            }
            Operation::Difference => {
                inherit_unit(build_column(&|row| inputs[0][row] - inputs[1][row]), &columns)
            }
            Operation::Count => build_column(&|row| count_nonzero(row).unwrap_or(f64::NAN)),
            Operation::Any => {
                let to_code =
                    |row| count_nonzero(row).map_or(MISSING_CODE, |count| (count > 0.0).into());
                let levels = ["no", "yes"].map(str::to_owned).into();
                Column::new(
                    "",
                    Kind::Category,
                    Values::Levels { levels, codes: rows.map(to_code).collect() },
                )
            }
            Operation::YearsSince => {
                let reference =
                    self.get_reference_value(first_column.kind).ok_or(NoReferenceDate)?;
                let year_length = if is_date(&first_column) { DAYS_PER_YEAR } else { 1.0 };
                build_column(&|row| (reference - inputs[0][row]) / year_length)
            }
            Operation::Proportions => {
                let totals = rows.clone().map(sum_row).collect_vec();
                let build_proportions = |(input, numbers): (&&Column, &Vec<f64>)| {
                    let column = build_column(&|row| 100.0 * numbers[row] / totals[row]);
                    Column {
                        label: Some(format!("{} of {}", self.name, input.title())),
                        value_format: ValueFormat::from_numbers(column.as_numbers(), "", "%"),
                        ..column
                    }
                };
                return Ok(columns.iter().zip(&inputs).map(build_proportions).collect());
            }
        }])
    }
}

/// Gives `column` the unit of `inputs`, if they are all durations or amounts in the same unit.
fn inherit_unit(column: Column, inputs: &[&Column]) -> Column {
    let formats =
        inputs.iter().map(|input| input.value_format.clone().refit_scale(column.as_numbers()));
    match formats.dedup().exactly_one() {
        Ok(value_format @ (ValueFormat::Number { .. } | ValueFormat::Duration)) => {
            let kind =
                if value_format == ValueFormat::Duration { Kind::Duration } else { Kind::Number };
            Column { kind, value_format, ..column.clone() }
        }
        _ => column.clone(),
    }
}
