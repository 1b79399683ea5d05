//! Detects a column of survey weights.

use itertools::Itertools;

use super::ParsedColumn;
use super::name_hints::{WeightName, classify_weight_name};
use super::source::ColumnSource;
use crate::data::{Kind, compute_quantiles};

/// The ratio between the 95th and the 5th percentile above which weights are not those of people.
const MIN_SPREAD_RATIO: f64 = 2.5;
/// A lower mean is not that of body weights in any usual unit.
const MAX_RELATIVE_MEAN: f64 = 2.0;
/// A closed question has at most this many distinct answers.
const MAX_ANSWER_COUNT: usize = 15;
const MIN_CLOSED_QUESTION_COUNT: usize = 5;

/// Returns whether `parsed_column` holds survey weights. If its name could also be that of a physical
/// weight, the values decide.
pub(crate) fn is_survey_weight(source: &ColumnSource, parsed_column: &ParsedColumn) -> bool {
    if source.get_metadata().is_some_and(|metadata| metadata.is_weight) {
        return true;
    }
    let names = [source.name].into_iter().chain(source.get_label());
    let Some(weight_name) = names.filter_map(classify_weight_name).max() else { return false };
    let iter_weights =
        || parsed_column.as_numbers().iter().copied().filter(|weight| !weight.is_nan());
    let mean = iter_weights().sum::<f64>() / iter_weights().count() as f64;
    let are_sampling_weights = || {
        compute_quantiles(iter_weights(), [0.0, 0.05, 0.95]).is_some_and(|[min, low, high]| {
            min >= 0.0 && (mean < MAX_RELATIVE_MEAN || high >= MIN_SPREAD_RATIO * low)
        })
    };
    parsed_column.kind == Kind::Number
        && parsed_column.value_format.is_unitless()
        && (weight_name == WeightName::SurveyWeight
            || (mean - 1.0).abs() < 0.05
            || weight_name == WeightName::Generic
                && are_sampling_weights()
                && is_questionnaire(source))
}

/// Returns whether at least two thirds of the other columns of `source` are closed questions.
fn is_questionnaire(source: &ColumnSource) -> bool {
    let column_count = source.source_table.column_names().len();
    let is_closed = |&index: &usize| {
        source.source_table.iter_cells(index).unique().nth(MAX_ANSWER_COUNT).is_none()
    };
    let closed_count =
        (0..column_count).filter(|&index| index != source.index).filter(is_closed).count();
    closed_count >= MIN_CLOSED_QUESTION_COUNT && 3 * closed_count >= 2 * (column_count - 1)
}
