//! A question of the typing tool, with its heading, valid responses and their points.

use itertools::Itertools;
use motley_analysis::pipeline::Dataset;
use motley_cluster::model::{SavedModel, ScorecardItem};
use motley_cluster::preprocessing::NumericFeature;
use motley_table::data::{RatingScale, ValueFormat, normalize_level};
use motley_table::read::ParsedColumn;

/// An input column of the typing tool.
pub(crate) struct Question<'a> {
    pub column: &'a ParsedColumn,
    pub responses: ValidResponses,
    /// Cell values that are treated as missing, such as `99` or `n/a`.
    pub missing_codes: Vec<String>,
}

/// The valid responses to a question: a numeric range or a list of levels.
pub(crate) enum ValidResponses {
    Numeric(NumericResponses),
    Discrete(DiscreteResponses),
}

/// The scoring and valid range of a numeric question. All values are in the column's unit, in which
/// `70%` is 70.
pub(crate) struct NumericResponses {
    /// The value that scores zero points.
    pub mean: f64,
    /// The slope of each cluster's score.
    pub points_per_unit: Vec<f64>,
    pub valid_range: [f64; 2],
    /// The minimum value in the training data.
    pub observed_min: f64,
}

/// The accepted spellings and points of a question with discrete levels.
pub(crate) struct DiscreteResponses {
    /// Each accepted spelling, with its points for each cluster.
    pub spellings: Vec<(String, Vec<f64>)>,
    /// Number of leading `spellings`, the value labels and codes, that the drop-down list offers.
    pub choice_count: usize,
    /// Each level, with its value label if it has one.
    descriptions: Vec<String>,
    /// The first and the last level, if the levels are consecutive integers without labels.
    pub integer_range: Option<[f64; 2]>,
}

impl<'a> Question<'a> {
    /// Creates the question for `dataset.columns[column_index]`, which is feature `feature_index`
    /// of `model` and is scored by `item`.
    pub(crate) fn new(
        dataset: &'a Dataset,
        column_index: usize,
        model: &SavedModel,
        feature_index: usize,
        item: &ScorecardItem,
    ) -> Self {
        let (column, preprocessor) = (&dataset.columns[column_index], &model.preprocessor);
        let build_discrete_responses = |levels: Vec<(String, f32)>| {
            ValidResponses::Discrete(DiscreteResponses::new(dataset, column_index, levels, item))
        };
        let scale = dataset.rating_scales[column_index]
            .filter(|_| column.levels().is_empty() || column.is_interval_scaled);
        let responses = match (preprocessor.numeric_features.get(feature_index), scale, item) {
            (Some(feature), Some(RatingScale { min, max }), _) => {
                let steps = min as u8..=max as u8;
                build_discrete_responses(
                    steps
                        .map(|step| (step.to_string(), feature.scale_value(step.into())))
                        .collect(),
                )
            }
            (Some(feature), None, ScorecardItem::Numeric { baseline: scaled_mean, points })
                if feature.ranks.is_empty() =>
            {
                ValidResponses::Numeric(NumericResponses::new(
                    feature,
                    *scaled_mean,
                    points,
                    &column.value_format,
                ))
            }
            (Some(feature), ..) => {
                let ranks = feature.ranks.iter();
                build_discrete_responses(
                    ranks
                        .map(|(level, rank)| (level.clone(), feature.scale_value(*rank)))
                        .collect(),
                )
            }
            (None, ..) => {
                let codes = preprocessor.categorical_features
                    [feature_index - preprocessor.numeric_features.len()]
                .iter_level_codes();
                build_discrete_responses(codes.map(|(level, code)| (level.clone(), code)).collect())
            }
        };
        let missing_codes =
            column.missing_markers.iter().flat_map(|marker| list_stored_forms(marker));
        let missing_codes = missing_codes.filter(|code| !code.is_empty()).unique().collect();
        Self { column, responses, missing_codes }
    }

    /// Returns the unit prefix and the unit suffix of the column's numbers.
    pub(crate) fn get_unit_affixes(&self) -> [&'a str; 2] {
        get_unit_affixes(&self.column.value_format)
    }

    /// Returns whether the column's unit is `%`.
    pub(crate) fn is_percentage(&self) -> bool {
        is_percentage(&self.column.value_format)
    }

    /// Formats the column's name, its label if any, and its unit or integer range.
    pub(crate) fn format_heading(&self) -> String {
        let name = &self.column.name;
        let title =
            self.column.label.as_ref().map_or(name.clone(), |label| format!("{name}: {label}"));
        let unit = match &self.responses {
            ValidResponses::Numeric(_) => self.get_unit_affixes().join(" ").trim().to_owned(),
            ValidResponses::Discrete(DiscreteResponses {
                integer_range: Some([min, max]), ..
            }) => {
                format!("{min} to {max}")
            }
            ValidResponses::Discrete(_) => String::new(),
        };
        if unit.is_empty() { title } else { format!("{title} ({unit})") }
    }

    /// Describes the valid responses in a noun phrase such as `a whole number from 1 to 5`.
    pub(crate) fn describe_valid_responses(&self) -> String {
        match &self.responses {
            ValidResponses::Numeric(NumericResponses { valid_range, .. }) => {
                let [min, max] = valid_range.map(|bound| match &self.column.value_format {
                    ValueFormat::FeetAndInches => format!("{bound} inches"),
                    value_format => value_format.format_value(bound),
                });
                let noun = if self.is_percentage() { "percentage" } else { "number" };
                format!("a {noun} from {min} to {max}")
            }
            ValidResponses::Discrete(DiscreteResponses {
                integer_range: Some([min, max]), ..
            }) => {
                format!("a whole number from {min} to {max}")
            }
            ValidResponses::Discrete(discrete_responses) => {
                format!("one of: {}", discrete_responses.descriptions.join("; "))
            }
        }
    }
}

impl NumericResponses {
    /// Converts `scaled_mean` and `points` from the 0-to-1 scale of `feature` to the column's unit,
    /// and derives the valid range.
    fn new(
        feature: &NumericFeature,
        scaled_mean: f64,
        points: &[f64],
        value_format: &ValueFormat,
    ) -> Self {
        let NumericFeature { low, high, .. } = *feature;
        let range = high - low;
        // A value more than one full range outside the training range is treated as an input error.
        let step = libm::exp10(libm::log10(range).floor());
        let mut min = round_to_significant_digits(((low - range) / step).floor() * step);
        let mut max = round_to_significant_digits(((high + range) / step).ceil() * step);
        if low >= 0.0 {
            min = min.max(0.0);
        }
        if is_percentage(value_format) && high <= 100.0 {
            max = max.min(100.0);
        }
        Self {
            mean: low + scaled_mean * range,
            points_per_unit: points.iter().map(|points| points / range).collect(),
            valid_range: [min, max],
            observed_min: low,
        }
    }
}

impl DiscreteResponses {
    /// Collects the accepted spellings for `levels`, which pairs each level with its preprocessed
    /// value.
    fn new(
        dataset: &Dataset,
        column_index: usize,
        levels: Vec<(String, f32)>,
        item: &ScorecardItem,
    ) -> Self {
        let column = &dataset.columns[column_index];
        let labels = levels.iter().map(|(level, cell)| (column.show_level(level), *cell));
        let codes = levels.iter().map(|(level, cell)| (&**level, *cell));
        let choices = labels.chain(codes).map(|(text, cell)| (collapse_spaces(text), cell));
        let choices = choices.unique_by(|(text, _)| text.to_lowercase()).collect_vec();

        let row_levels = (0..dataset.source_table.row_count()).filter_map(|row| {
            let level = column.levels().get(column.values.get(row)? as usize)?;
            Some((dataset.source_table.get_cell(row, column_index), level))
        });
        let variants = row_levels.unique().filter_map(|(text, row_level)| {
            let key = normalize_level(row_level);
            let &(_, cell) = levels.iter().find(|(level, _)| normalize_level(level) == key)?;
            Some(list_stored_forms(text).map(move |form| (form, cell)))
        });
        let spellings = choices.iter().cloned().chain(variants.flatten());
        let spellings = spellings.unique_by(|(text, _)| text.to_lowercase());

        let describe_level = |(level, _): &(String, f32)| match column.show_level(level) {
            label if label == level => level.clone(),
            label => format!("{level} = {label}"),
        };
        Self {
            spellings: spellings.map(|(text, cell)| (text, item.compute_points(cell))).collect(),
            choice_count: choices.len(),
            descriptions: levels.iter().map(describe_level).collect(),
            integer_range: find_integer_range(choices.iter().map(|(text, _)| &**text)),
        }
    }
}

/// Returns the first and last of `texts` if they are consecutive integers.
fn find_integer_range<'a>(texts: impl Iterator<Item = &'a str>) -> Option<[f64; 2]> {
    let integers = texts.map(|text| text.parse::<i32>().ok()).collect::<Option<Vec<_>>>()?;
    let integers = integers.into_iter().map(f64::from).collect_vec();
    let is_consecutive = integers.iter().tuple_windows().all(|(first, next)| first + 1.0 == *next);
    is_consecutive.then_some([*integers.first()?, *integers.last()?])
}

/// Yields `text` and any number that a spreadsheet converts it to when it is pasted: `01` to 1,
/// `10%` to 0.1, and in LibreOffice `true` to 1.
fn list_stored_forms(text: &str) -> impl Iterator<Item = String> + use<> {
    let text = collapse_spaces(text);
    let (digits, divisor) = text.strip_suffix('%').map_or((&*text, 1.0), |digits| (digits, 100.0));
    let number = digits.parse::<f64>().ok().filter(|number| number.is_finite());
    let stored_number =
        number.map(|number| round_to_significant_digits(number / divisor).to_string());
    let boolean = text.to_lowercase().parse::<bool>().ok().map(|value| u8::from(value).to_string());
    [text].into_iter().chain(stored_number).chain(boolean)
}

/// Trims and collapses spaces like a spreadsheet's `TRIM`, including non-breaking spaces.
fn collapse_spaces(text: &str) -> String {
    text.split([' ', '\u{a0}']).filter(|word| !word.is_empty()).join(" ")
}

/// Rounds `value` to the 15 significant digits that a spreadsheet stores.
pub(crate) fn round_to_significant_digits(value: f64) -> f64 {
    format!("{value:.14e}").parse().unwrap_or(value)
}

fn get_unit_affixes(value_format: &ValueFormat) -> [&str; 2] {
    match value_format {
        ValueFormat::Number { prefix, suffix, .. } => [prefix, suffix],
        ValueFormat::FeetAndInches => ["", "inches"],
        _ => ["", ""],
    }
}

fn is_percentage(value_format: &ValueFormat) -> bool {
    get_unit_affixes(value_format).contains(&"%")
}
