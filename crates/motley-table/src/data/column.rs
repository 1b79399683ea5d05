//! A typed column with its labels and missing values.

use std::collections::HashMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{MISSING_CODE, ValueFormat, Values, normalize_level, trim_cell};
use crate::choices;

choices! {
    /// The data type of a column.
    Kind {
        Number = "number",
        Category = "category",
        /// Levels from lowest to highest.
        Ordered = "ordered",
        /// Dates, with or without a time.
        Date = "date",
        /// Lengths of time, in seconds.
        Duration = "duration",
        /// Values whose highest is next to the lowest: times of day, months or bearings.
        Circular = "circular",
        /// Lists of options in order of preference. Each option becomes a column of ranks.
        Ranking = "ranking",
        /// Names or codes that identify rows.
        Identifier = "identifier",
        Text = "text",
    }
}

impl Kind {
    /// Returns whether the values are stored as numbers.
    #[doc(hidden)]
    pub fn is_quantitative(self) -> bool {
        matches!(self, Self::Number | Self::Date | Self::Duration | Self::Circular)
    }

    /// Returns whether the values have a meaningful sum.
    #[doc(hidden)]
    pub fn is_additive(self) -> bool {
        matches!(self, Self::Number | Self::Duration)
    }
}

/// A named column of numbers, dates or categorical levels. Any value may be missing.
///
/// ```
/// # use motley_table::data as motley;
/// use motley::Column;
///
/// let age = Column::numbers("age", [34.0, f64::NAN, 51.0]).with_label("Age in years");
/// let pet = Column::categories("pet", ["cat", "", "dog"]);
/// let pain = Column::numbers("q7", [1.0, 3.0, 1.0]).with_value_labels([(1.0, "None")]);
/// assert_eq!((age.gaps(), pet.gaps(), pain.show(1.0)), (1, 1, "None".to_owned()));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// The name by which settings and models refer to the column.
    pub name: String,
    /// The display label, for a column whose `name` is a code such as `q7`.
    pub label: Option<String>,
    /// The data type.
    pub kind: Kind,
    /// One value per row.
    pub values: Values,
    /// Pairs of a value (a number or a level) and its display label.
    pub value_labels: Vec<(String, String)>,
    #[doc(hidden)]
    pub value_format: ValueFormat,
    /// Whether the column is a checkbox, with the two levels `not ticked` and `ticked`.
    pub is_tick_box: bool,
    /// Whether the ordered levels are numbers on an interval scale, so that their differences are
    /// meaningful.
    #[doc(hidden)]
    pub is_interval_scaled: bool,
    /// Whether the numbers may be nominal codes, in which case they are not described as high or
    /// low.
    #[doc(hidden)]
    pub is_possibly_nominal: bool,
}

impl Column {
    /// Creates a numeric column. Non-finite `values` are treated as missing.
    pub fn numbers(name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let numbers = replace_non_finite_with_nan(values);
        let value_format = ValueFormat::from_numbers(&numbers, "", "");
        Self { value_format, ..Self::new(name, Kind::Number, Values::Numbers(numbers)) }
    }

    /// Creates a date column from `days` since 1970-01-01. Non-finite values are treated as
    /// missing.
    pub fn dates(name: impl Into<String>, days: impl IntoIterator<Item = f64>) -> Self {
        let days = replace_non_finite_with_nan(days);
        Self {
            value_format: ValueFormat::from_dates(&days),
            ..Self::new(name, Kind::Date, Values::Numbers(days))
        }
    }

    /// Creates a nominal column. `cells` are compared ignoring case and whitespace, and a blank
    /// cell is missing.
    pub fn categories(
        name: impl Into<String>,
        cells: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let cells = cells.into_iter().collect_vec();
        let distinct_cells = cells.iter().map(AsRef::as_ref).unique();
        let levels = distinct_cells.sorted_by_cached_key(|&level| (normalize_level(level), level));
        Self::new(name, Kind::Category, encode_levels(levels, &cells))
    }

    /// Creates an ordinal column whose levels are `order`, from lowest to highest. A cell that
    /// matches no level is missing.
    pub fn ordered<'a>(
        name: impl Into<String>,
        order: impl IntoIterator<Item = &'a str>,
        cells: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        Self::new(
            name,
            Kind::Ordered,
            encode_levels(order.into_iter(), &cells.into_iter().collect_vec()),
        )
    }

    /// Sets the display `label`, which replaces the column name in cluster names, descriptions and
    /// rules.
    #[must_use]
    pub fn with_label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Sets the value labels from `labels`, which are pairs of a number and its display text.
    #[must_use]
    pub fn with_value_labels<'a>(self, labels: impl IntoIterator<Item = (f64, &'a str)>) -> Self {
        let labels = labels.into_iter().map(|(value, label)| (value.to_string(), label.to_owned()));
        Self { value_labels: labels.collect(), ..self }
    }

    /// Returns the label, or the name if there is no label.
    pub fn title(&self) -> &str {
        self.label.as_ref().unwrap_or(&self.name)
    }

    /// Returns the number of missing values.
    pub fn gaps(&self) -> usize {
        self.values.gaps()
    }

    /// Returns the levels of a nominal or ordinal column, or an empty slice for any other kind.
    pub fn levels(&self) -> &[String] {
        if let Values::Levels { levels, .. } = &self.values { levels } else { &[] }
    }

    /// Formats `value` (a number or a level code) for display: as a level or value label, a date,
    /// or a rounded number with its unit.
    pub fn show(&self, value: f64) -> String {
        match self.levels().get(value as usize) {
            Some(level) => self.show_level(level).to_owned(),
            None => self
                .find_value_label(value)
                .cloned()
                .unwrap_or_else(|| self.value_format.format_value(value)),
        }
    }

    /// Returns the value label of `level`, or `level` itself if it has none.
    pub fn show_level<'a>(&'a self, level: &'a str) -> &'a str {
        let matches_level = |(value, _): &&(String, String)| {
            value == level || normalize_level(value) == normalize_level(level)
        };
        self.value_labels.iter().find(matches_level).map_or(level, |(_, label)| label)
    }

    /// Creates a column of `kind` without labels, and with the default value format.
    pub(crate) fn new(name: impl Into<String>, kind: Kind, values: Values) -> Self {
        let (label, value_labels, value_format) = Default::default();
        let (name, [is_tick_box, is_interval_scaled, is_possibly_nominal]) =
            (name.into(), [false; 3]);
        Self {
            name,
            label,
            kind,
            values,
            value_labels,
            value_format,
            is_tick_box,
            is_interval_scaled,
            is_possibly_nominal,
        }
    }

    /// Returns the label of the numeric `value`, if it has one.
    fn find_value_label(&self, value: f64) -> Option<&String> {
        self.value_labels
            .iter()
            .find(|(labeled_value, _)| labeled_value.parse() == Ok(value))
            .map(|(_, label)| label)
    }

    /// Returns whether the values must be treated as unordered.
    #[doc(hidden)]
    pub fn is_nominal(&self) -> bool {
        self.kind == Kind::Category || self.is_possibly_nominal
    }

    /// Returns the numeric value in `row`, parsing the level if the column is categorical. Returns
    /// `None` if it is missing or not a number.
    #[doc(hidden)]
    #[inline]
    pub fn get_number(&self, row: usize) -> Option<f64> {
        let value = self.values.get(row)?;
        match &self.values {
            Values::Levels { levels, .. } => levels[value as usize].replace(',', ".").parse().ok(),
            _ => Some(value),
        }
    }

    /// Returns whether [`Self::get_number`] yields every non-missing value of the column.
    #[doc(hidden)]
    pub fn has_numeric_values(&self) -> bool {
        let is_number = |level: &String| level.replace(',', ".").parse().is_ok_and(f64::is_finite);
        matches!(self.kind, Kind::Number | Kind::Duration | Kind::Category | Kind::Ordered)
            && self.levels().iter().all(is_number)
    }

    /// Iterates over the results of [`Self::get_number`], without the missing values.
    pub(crate) fn iter_numbers(&self) -> impl Iterator<Item = f64> + Clone {
        (0..self.values.row_count()).filter_map(|row| self.get_number(row))
    }

    /// Returns the number or level code in `row` as it is written, which for a circular column
    /// differs from the stored value.
    #[doc(hidden)]
    pub fn get_written_value(&self, row: usize) -> Option<f64> {
        let value = self.values.get(row)?;
        Some(self.value_format.get_cycle().map_or(value, |cycle| cycle.to_written_value(value)))
    }

    /// Returns the values of a numeric or date column, or an empty slice for any other kind.
    #[doc(hidden)]
    pub fn as_numbers(&self) -> &[f64] {
        if let Values::Numbers(numbers) = &self.values { numbers } else { &[] }
    }

    /// Returns a copy in which the rows that satisfy `is_masked` are missing.
    #[doc(hidden)]
    pub fn mask_rows(&self, is_masked: impl Fn(usize) -> bool) -> Self {
        self.with_values(self.values.mask_rows(is_masked))
    }

    /// Returns a column with the same metadata and the given `values`.
    #[doc(hidden)]
    pub fn with_values(&self, values: Values) -> Self {
        let (name, label) = (self.name.clone(), self.label.clone());
        Self {
            name,
            label,
            values,
            value_labels: self.value_labels.clone(),
            value_format: self.value_format.clone(),
            ..*self
        }
    }
}

fn replace_non_finite_with_nan(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    values.into_iter().map(|value| if value.is_finite() { value } else { f64::NAN }).collect()
}

/// Encodes each of `cells` as an index into `levels`. Levels with the same normalized key are
/// merged under the first spelling.
fn encode_levels<'a>(levels: impl Iterator<Item = &'a str>, cells: &[impl AsRef<str>]) -> Values {
    let levels = levels.map(trim_cell).filter(|level| !level.is_empty());
    let levels = levels.unique_by(|level| normalize_level(level)).map(str::to_owned).collect_vec();
    let codes: HashMap<_, _> = levels.iter().map(|level| normalize_level(level)).zip(0..).collect();
    let codes = cells
        .iter()
        .map(|cell| *codes.get(&normalize_level(cell.as_ref())).unwrap_or(&MISSING_CODE));
    Values::Levels { levels, codes: codes.collect() }
}
