//! Detects columns that parse correctly but are excluded from clustering because of their semantic
//! type, such as survey weights and collection metadata.

use itertools::Itertools;

use super::name_hints::{self, NameHint};
use super::source::ColumnSource;
use super::survey_weights::is_survey_weight;
use super::{ParsedColumn, SemanticType, levels};
use crate::data::{Kind, ValueFormat, Values};
use crate::read::notice::InferenceWarning;
use crate::read::{TypeReason, Typing, UnsuitableReason};

/// With fewer distinct values, a column that is named after an entity may hold entity types rather
/// than identifiers.
const MIN_ENTITY_COUNT: usize = 12;

/// Infers the semantic type of `parsed_column` and, if it has one, excludes the column from
/// clustering.
pub(crate) fn apply_semantic_type(
    source: &ColumnSource,
    mut parsed_column: ParsedColumn,
) -> ParsedColumn {
    let entity = name_hints::find_entity_noun(source.name);
    let min_entity_count = match name_hints::classify_name(source) {
        NameHint::EntityId if entity.is_some() => Some(3),
        // A bare `id` with few values in many rows is a code, as `pid` is for a party.
        NameHint::EntityId => {
            Some((source.source_table.row_count() / 100).clamp(3, MIN_ENTITY_COUNT))
        }
        _ => entity.map(|_| MIN_ENTITY_COUNT),
    };
    if let Some((entity_count, row_count)) =
        min_entity_count.and_then(|min_count| count_repeated_values(source, min_count))
    {
        let noun = entity.filter(|&name| name != "row").unwrap_or("identifier").to_owned();
        parsed_column =
            parsed_column.exclude_as(Kind::Identifier, UnsuitableReason::RepeatedIdentifier);
        parsed_column.notices.push(source.create_notice(InferenceWarning::RepeatedEntities {
            noun,
            entity_count,
            row_count,
        }));
        parsed_column.semantic_type = Some(SemanticType::RepeatedIdentifier);
        return parsed_column;
    }
    let (semantic_type, reason) = if source.source_table.is_multi_select(source.index) {
        // A cell such as `3,4` is a list, so the column is categorical even if the user includes it
        // unsplit.
        if parsed_column.kind == Kind::Number {
            parsed_column = ParsedColumn {
                column: levels::parse_categories(source, &[]).column,
                ..parsed_column
            };
            parsed_column.resolved_options = Typing::default();
        }
        parsed_column.notices.clear();
        parsed_column.reason = TypeReason::MultiSelect;
        (SemanticType::MultiSelect, UnsuitableReason::SplitIntoOptions)
    } else if parsed_column.values == Values::Unread {
        return parsed_column;
    } else if is_collection_metadata(source, &parsed_column) {
        (SemanticType::CollectionMetadata, UnsuitableReason::CollectionMetadata)
    } else if is_survey_weight(source, &parsed_column) {
        (SemanticType::SurveyWeight, UnsuitableReason::SurveyWeight)
    } else if let Some(first_option_name) = find_first_option_column(source) {
        (
            SemanticType::MultiSelect,
            UnsuitableReason::HasOptionColumns { first_column: first_option_name.to_owned() },
        )
    } else {
        return parsed_column;
    };
    ParsedColumn {
        semantic_type: Some(semantic_type),
        exclusion_reason: Some(reason),
        ..parsed_column
    }
}

/// Returns the numbers of distinct values and of non-missing rows, if some value repeats and there
/// are at least `min_distinct_count` distinct values.
fn count_repeated_values(
    source: &ColumnSource,
    min_distinct_count: usize,
) -> Option<(usize, usize)> {
    let iter_observed =
        || source.get_distinct_cells().iter().filter(|cell| !source.is_numeric_missing(cell.text));
    let (distinct_count, row_count) =
        (iter_observed().count(), iter_observed().map(|cell| cell.row_count).sum());
    (distinct_count >= min_distinct_count && row_count > distinct_count)
        .then_some((distinct_count, row_count))
}

fn is_collection_metadata(source: &ColumnSource, parsed_column: &ParsedColumn) -> bool {
    let survey_export = source.source_table.survey_export();
    let mut names = [source.name].into_iter().chain(source.get_label());
    if names.any(|name| survey_export.is_metadata_column(name)) {
        return true;
    }
    // Many distinct values with a time of day indicate a machine-generated timestamp rather than an
    // entered date.
    let iter_observed = || parsed_column.as_numbers().iter().filter(|day| !day.is_nan());
    let is_timestamp = || {
        let timestamps = iter_observed().filter(|day| day.fract() != 0.0).map(|day| day.to_bits());
        let distinct_count = timestamps.sorted_unstable().dedup().count();
        distinct_count >= 10
            && distinct_count * if survey_export.is_recognized() { 10 } else { 2 }
                > iter_observed().count()
    };
    parsed_column.kind == Kind::Date
        && parsed_column.value_format != ValueFormat::Time
        && !name_hints::is_life_event(source.name)
        && is_timestamp()
}

/// Returns the name of the first option column that follows `source`, if any. KoboToolbox exports a
/// multi-select column `fuel` followed by `fuel/wood` and `fuel/gas`.
fn find_first_option_column<'a>(source: &ColumnSource<'a>) -> Option<&'a str> {
    let next_names = source.source_table.column_names().get(source.index + 1..source.index + 3)?;
    let is_option = |name: &String| {
        name.strip_prefix(source.name).is_some_and(|suffix| suffix.starts_with('/'))
    };
    next_names.iter().all(is_option).then_some(&next_names[0])
}
