//! Detects survival endpoints, matches them to a table, and extracts their times and events.

use itertools::Itertools;
use motley_table::data::{Column, Kind, ValueFormat, normalize_level, parse_boolean};
use motley_table::line_numbers::LineNumbers;
use motley_table::list_syntax::{join_list, split_list};
use motley_table::name_words::split_name_words;
use motley_table::read::{ParsedColumn, SourceTable};

use crate::explanation::SurvivalData;
use crate::settings::{Endpoint, SurvivalError};

/// Words in a column name that suggest a follow-up time.
const TIME_WORDS: &[&str] =
    &["time", "futime", "follow", "followup", "survival", "os", "pfs", "dfs", "rfs", "rfstime"];
/// Words in a column name or a level that suggest an event.
const EVENT_WORDS: &[&str] =
    &["status", "fustat", "event", "death", "died", "dead", "deceased", "relapse"];
/// The maximum number of distinct values in a detected event column: censored, the event, and one
/// other reason that follow-up ended.
const MAX_STATUS_COUNT: usize = 3;
/// A model stores the values of an event column only if there are at most this many.
const MAX_EVENT_VALUES: usize = 20;

impl Endpoint {
    /// Suggests one endpoint per value that could denote the event, if `columns` has a pair named
    /// like a time and an event. `is_unassigned` returns whether the user has not yet given the
    /// named column a role.
    pub fn likely(columns: &[ParsedColumn], is_unassigned: impl Fn(&str) -> bool) -> Vec<Self> {
        let filter_by_name = |words: &'static [&str]| {
            let has_keyword =
                |name| split_name_words(name).iter().any(|word| words.contains(&&**word));
            columns.iter().filter(move |column| has_keyword(&column.name))
        };
        let time = filter_by_name(TIME_WORDS).find(|column| {
            column.kind == Kind::Number
                && column.as_numbers().iter().all(|time| time.is_nan() || *time >= 0.0)
                && list_status_values(column).is_none()
        });
        let event = filter_by_name(EVENT_WORDS)
            .find_map(|column| Some((column, list_status_values(column)?)));
        let Some((time, (event, mut levels))) = time
            .zip(event)
            .filter(|(time, (event, _))| is_unassigned(&time.name) && is_unassigned(&event.name))
        else {
            return Vec::new();
        };
        let is_numeric = event.has_numeric_values();
        let is_event_level = |level: &String| {
            split_name_words(level)
                .iter()
                .any(|word| EVENT_WORDS.contains(&&**word) || word == "yes")
        };
        levels = if is_numeric {
            levels.split_off(1)
        } else {
            levels.into_iter().filter(is_event_level).collect()
        };
        levels
            .into_iter()
            .map(|level| Self { time: time.name.clone(), event: event.name.clone(), level })
            .collect()
    }
}

/// Returns the distinct values of the `event` column, or `None` if there are more than
/// `MAX_EVENT_VALUES`.
pub(crate) fn list_event_values(event: &Column) -> Option<Vec<String>> {
    Some(list_values(event, MAX_EVENT_VALUES + 1)).filter(|values| values.len() <= MAX_EVENT_VALUES)
}

/// Returns the spelling of the level of `endpoint` in another table's `event` column.
/// `fitted_values` are the event values of the table that `endpoint` was defined for, if known.
///
/// # Errors
/// Returns an error if the coding has changed, or if no value matches.
pub(crate) fn match_event_level(
    endpoint: &Endpoint,
    fitted_values: Option<&[String]>,
    event: &ParsedColumn,
) -> Result<String, SurvivalError> {
    let values = list_values(event, usize::MAX);
    let find_value = |text: &String| {
        let value = *event.parse_value_range(text)?.start();
        let text = event.levels().get(value as usize).cloned().unwrap_or(value.to_string());
        values.contains(&text).then_some(text)
    };
    let is_fitted = |value: &String| {
        fitted_values.is_some_and(|values| {
            values.iter().any(|other| normalize_level(other) == normalize_level(value))
        })
    };
    let levels = match find_value(&endpoint.level).is_some() || is_fitted(&endpoint.level) {
        true => vec![endpoint.level.clone()],
        false => split_list(&endpoint.level),
    };
    let matched_values = levels.iter().filter_map(find_value).collect_vec();
    let column = event.name.clone();
    // If codes 0 and 1 were recoded as 1 and 2, the code 1 still occurs but has the opposite
    // meaning.
    if let Some(fitted_values) =
        fitted_values.filter(|_| event.has_numeric_values() && !matched_values.is_empty())
        && !values.iter().all(is_fitted)
        && !fitted_values.iter().all(|value| find_value(value).is_some())
    {
        return Err(SurvivalError::RecodedEvents {
            column,
            values,
            fitted_values: fitted_values.to_vec(),
        });
    }
    // An absent event value may have been respelled, unless every current value is a fitted
    // value.
    if matched_values.len() == levels.len()
        || !matched_values.is_empty() && values.iter().all(is_fitted)
    {
        return Ok(if let [value] = &matched_values[..] {
            value.clone()
        } else {
            join_list(&matched_values)
        });
    }
    let is_all_boolean =
        |values: &[String]| values.iter().all(|value| parse_boolean(value).is_some());
    let boolean_level = parse_boolean(&endpoint.level)
        .filter(|_| is_all_boolean(&values) && fitted_values.is_none_or(is_all_boolean));
    let equivalents = values
        .iter()
        .filter(|value| boolean_level.is_some() && parse_boolean(value) == boolean_level);
    match equivalents.collect_vec() {
        equivalents if !equivalents.is_empty() => Ok(join_list(&equivalents)),
        _ if boolean_level.is_some() || values.iter().all(is_fitted) => {
            Err(SurvivalError::NoEvents { column, values })
        }
        _ => Err(SurvivalError::UnmatchedEventLevel {
            column,
            level: endpoint.level.clone(),
            values,
        }),
    }
}

/// Extracts each row's time and event indicator for `endpoint`. Returns `None` if either of its
/// columns is absent from `columns`, which is validated separately.
///
/// # Errors
/// Returns an error if the time column is the event column,
/// is not numeric or has negative values, or if no row has the event.
pub(crate) fn build_survival_data(
    endpoint: &Endpoint,
    source_table: &SourceTable,
    columns: &[ParsedColumn],
) -> Result<Option<SurvivalData>, SurvivalError> {
    let [Some(time_index), Some(event_index)] = endpoint
        .get_column_names()
        .map(|name| columns.iter().position(|column| column.name == *name))
    else {
        return Ok(None);
    };
    let (column_indices, time, event) =
        ([time_index, event_index], &columns[time_index], &columns[event_index]);

    if column_indices[0] == column_indices[1] || !time.has_numeric_values() {
        return Err(SurvivalError::InvalidTimeColumn { column: time.name.clone() });
    }
    let rows = 0..source_table.row_count();
    let negative_rows =
        rows.clone().filter(|&row| time.get_number(row).is_some_and(|value| value < 0.0));
    if let Some(lines) =
        LineNumbers::new(negative_rows.map(|row| source_table.get_line_number(row)))
    {
        return Err(SurvivalError::NegativeTimes { column: time.name.clone(), lines });
    }
    let find_event_value = |text: &String| {
        let value = *event.parse_value_range(text)?.start();
        rows.clone().any(|row| event.values.get(row) == Some(value)).then_some(value)
    };
    let single_value = find_event_value(&endpoint.level).map(|value| vec![value]);
    let event_values =
        single_value.or_else(|| split_list(&endpoint.level).iter().map(find_event_value).collect());
    let Some(event_values) = event_values.filter(|values| !values.is_empty()) else {
        return Err(SurvivalError::UnknownEventLevel {
            column: event.name.clone(),
            level: endpoint.level.clone(),
            values: list_status_values(event),
        });
    };
    let get_observation =
        |row: usize| Some((time.get_number(row)?, event_values.contains(&event.values.get(row)?)));
    Ok(Some(SurvivalData {
        column_indices,
        time_title: time.title().to_owned(),
        event_title: event.title().to_owned(),
        event_levels: event_values.iter().map(|&value| event.show(value)).collect(),
        time_format: Some(time.value_format.clone())
            .filter(|format| *format != ValueFormat::Year)
            .unwrap_or_default(),
        observations: rows.map(get_observation).collect(),
    }))
}

/// Returns the distinct values of `column` as text, if there are between 2 and `MAX_STATUS_COUNT`
/// of them.
fn list_status_values(column: &Column) -> Option<Vec<String>> {
    let values = list_values(column, MAX_STATUS_COUNT + 1);
    (2..=MAX_STATUS_COUNT).contains(&values.len()).then_some(values)
}

/// Returns up to `limit` distinct values of `column` as text, with numbers in ascending order.
fn list_values(column: &Column, limit: usize) -> Vec<String> {
    let numbers = column.as_numbers().iter().filter(|number| !number.is_nan());
    let numbers = numbers.unique_by(|number| number.to_bits()).take(limit);
    let numbers = numbers.sorted_by(|a, b| a.total_cmp(b)).map(f64::to_string);
    numbers.chain(column.levels().iter().take(limit).cloned()).collect()
}
