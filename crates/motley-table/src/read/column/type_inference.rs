//! Selects the parser for a column, from the user's options or by type inference.

use motley_readers::MeasurementLevel;

use super::measurement_level::{self, NumberInterpretation};
use super::source::ColumnSource;
use super::{
    ParsedColumn, SemanticType, adjustments, checkboxes, circular, dates, durations, exclusion,
    level_order, levels, numbers, ranks, semantic_type, sentinels,
};
use crate::data::{Kind, ValueFormat, is_digits};
use crate::read::notice::truncate_text;
use crate::read::{ReadError, ReadNotice, SourceTable, TypeReason, Typing, UnsuitableReason};

/// Parses the column at `index` of `source_table` with the overrides in `parse_options`. If
/// `is_plain_mode` is set, sentinels such as 999 and ordinal scales are not inferred.
///
/// # Errors
/// Returns a [`ReadError`] if `index` is out of bounds, or if no cell is valid for the specified
/// type.
pub fn read_column(
    source_table: &SourceTable,
    index: usize,
    parse_options: &Typing,
    is_plain_mode: bool,
) -> Result<ParsedColumn, ReadError> {
    let missing_markers = parse_options
        .gap_markers
        .clone()
        .or_else(|| collect_declared_missing_values(source_table, index));
    let effective_options = Typing { gap_markers: missing_markers, ..parse_options.clone() };
    let source = ColumnSource::new(
        source_table,
        source_table.get_source_index(index),
        &effective_options,
        is_plain_mode,
    )?;
    let mut parsed_column =
        match (source_table.get_option_column(index), source_table.get_declared_column(index)) {
            (Some(option), _) => {
                let parsed_column = match parse_options.kind {
                    Some(Kind::Number) => ranks::parse_rank_column(&source, option),
                    _ => checkboxes::parse_option_column(&source, option),
                };
                return Ok(apply_exclusion_rules(parsed_column, &source));
            }
            (_, Some(column)) if parse_options.is_satisfied_by(column) => {
                match source_table.get_derivation(index) {
                    Some(derivation) if derivation.is_text && parse_options.kind.is_none() => {
                        ParsedColumn::from_column(column.clone(), TypeReason::Declared).exclude_as(
                            Kind::Identifier,
                            UnsuitableReason::DerivedText(derivation.formula.clone()),
                        )
                    }
                    Some(derivation) => ParsedColumn::from_column(
                        column.clone(),
                        TypeReason::Derived(derivation.formula.clone()),
                    ),
                    None => ParsedColumn::from_column(column.clone(), TypeReason::Declared),
                }
            }
            (_, declared_column) => {
                let mut parsed_column =
                    adjustments::apply_adjustments(&source, parse_by_kind(&source)?);
                if parse_options.kind.is_none()
                    && parse_options.recodes.is_empty()
                    && parse_options.order.is_empty()
                    && declared_column.is_none()
                {
                    if source.get_metadata().is_some_and(|metadata| metadata.is_index) {
                        parsed_column = parsed_column
                            .exclude_as(Kind::Identifier, UnsuitableReason::TableIndex);
                    }
                    parsed_column = semantic_type::apply_semantic_type(&source, parsed_column);
                }
                parsed_column.column.name = source.name.to_owned();
                parsed_column.column.label = source.get_label().map(str::to_owned);
                parsed_column.column.value_labels = source.iter_value_labels().cloned().collect();
                parsed_column
            }
        };
    if parse_options.kind.is_some_and(|kind| kind != Kind::Ranking) {
        parsed_column.reason = TypeReason::SetByUser;
    }
    Ok(apply_exclusion_rules(parsed_column, &source))
}

fn apply_exclusion_rules(parsed_column: ParsedColumn, source: &ColumnSource) -> ParsedColumn {
    match exclusion::find_exclusion_reason(&parsed_column, source) {
        Some(reason) => ParsedColumn {
            exclusion_reason: Some(reason),
            semantic_type: parsed_column
                .semantic_type
                .filter(|semantic_type| semantic_type.is_multi_select()),
            ..parsed_column
        },
        None => parsed_column,
    }
}

/// Returns the missing values that the file declares, and the codes that it labels as
/// non-responses.
fn collect_declared_missing_values(
    source_table: &SourceTable,
    index: usize,
) -> Option<Vec<String>> {
    let metadata = source_table.get_column_metadata(index)?;
    let non_responses =
        metadata.value_labels.iter().filter(|(_, label)| level_order::is_non_response(label));
    let mut missing_values = metadata.missing_values.clone();
    missing_values.extend(
        non_responses
            .map(|(code, _)| code.clone())
            .filter(|code| !metadata.missing_values.contains(code)),
    );
    (!missing_values.is_empty()).then_some(missing_values)
}

fn parse_by_kind(source: &ColumnSource) -> Result<ParsedColumn, ReadError> {
    let parse_options = source.parse_options;
    let kind = parse_options.kind.or((!parse_options.order.is_empty()).then_some(Kind::Ordered));
    if let (Some(code), None | Some(Kind::Category)) = (parse_options.yes_no_code, kind) {
        return Ok(sentinels::binarize_column(numbers::parse_as_numbers(source)?, code));
    }
    Ok(match kind {
        None | Some(Kind::Category) if parse_options.tick_box => checkboxes::parse_checkbox(source),
        None | Some(Kind::Ordered)
            if parse_options.order.is_empty()
                && let Some(parsed_column) = level_order::read_declared_order(source) =>
        {
            parsed_column
        }
        None if checkboxes::is_checkbox(source) => checkboxes::parse_checkbox(source),
        None if parse_options.has_numeric_adjustments() => {
            sentinels::replace_sentinels(source, numbers::parse_as_numbers(source)?)
        }
        None if !parse_options.recodes.is_empty() => infer_levels(source),
        None if source.get_metadata().is_some_and(|metadata| metadata.is_categorical) => {
            read_categorical(source)
        }
        None => infer_type(source),
        Some(Kind::Number) => {
            sentinels::replace_sentinels(source, numbers::parse_as_numbers(source)?)
        }
        Some(Kind::Date) => dates::parse_as_dates(source)?,
        Some(Kind::Duration) => durations::parse_as_durations(source)?,
        Some(Kind::Circular) => circular::parse_as_circular(source)?,
        Some(Kind::Ranking) => parse_as_ranking(source)?,
        Some(Kind::Category) => levels::parse_categories(source, &[]),
        Some(Kind::Ordered) => {
            level_order::parse_as_ordered(source, levels::parse_categories(source, &[]))
        }
        Some(kind @ (Kind::Identifier | Kind::Text)) => levels::parse_categories(source, &[])
            .exclude_as(kind, UnsuitableReason::TypeSetByUser(kind)),
    })
}

/// Parses a list column whose option columns hold ranks.
fn parse_as_ranking(source: &ColumnSource) -> Result<ParsedColumn, ReadError> {
    if !source.source_table.is_multi_select(source.index) {
        return Err(ReadError::WrongKind {
            column: source.name.to_owned(),
            kind: Kind::Ranking,
            line: source.source_table.get_line_number(0),
            example: truncate_text(source.source_table.get_cell(0, source.index)),
        });
    }
    let parsed_column = levels::parse_categories(source, &[])
        .exclude_as(Kind::Ranking, UnsuitableReason::SplitIntoRanks);
    let semantic_type = Some(SemanticType::MultiSelect);
    Ok(ParsedColumn { reason: TypeReason::Rankings, semantic_type, ..parsed_column })
}

/// Parses a column that is to be recoded, so that it has levels whatever its inferred type.
fn infer_levels(source: &ColumnSource) -> ParsedColumn {
    let parsed_column = infer_type(source);
    let parse_levels = || levels::parse_categories(source, &parsed_column.missing_markers);
    match parsed_column.kind {
        Kind::Category | Kind::Ordered if parsed_column.exclusion_reason.is_none() => parsed_column,
        Kind::Number if !parsed_column.is_possibly_nominal => {
            level_order::parse_as_ordered(source, parse_levels())
        }
        _ => parse_levels(),
    }
}

/// Parses a column that the file declares as categorical. Its values are levels even if they look
/// like numbers or dates. Text levels may still match a known scale or cycle.
fn read_categorical(source: &ColumnSource) -> ParsedColumn {
    let parsed_column = infer_type(source);
    let is_ordered = source
        .get_metadata()
        .is_some_and(|metadata| metadata.measurement_level == Some(MeasurementLevel::Ordinal));
    let has_text_values = source.source_table.get_typed_column(source.index).is_none();
    match parsed_column.kind {
        Kind::Ordered if is_ordered => parsed_column,
        _ if is_ordered => {
            let levels = levels::parse_categories(source, &[]);
            let ordered_column = level_order::parse_as_ordered(source, levels);
            ParsedColumn { reason: TypeReason::DeclaredOrdinal, ..ordered_column }
        }
        Kind::Category | Kind::Identifier | Kind::Text => parsed_column,
        Kind::Ordered | Kind::Circular if has_text_values => parsed_column,
        _ => {
            let levels = levels::parse_categories(source, &[]);
            let nominal_column = ParsedColumn { reason: TypeReason::DeclaredNominal, ..levels };
            exclusion::screen_categorical_column(source, nominal_column)
        }
    }
}

fn infer_type(source: &ColumnSource) -> ParsedColumn {
    if let Some(parsed_column) = numbers::read_plain_numbers(source)
        .filter(|_| dates::find_numeric_date_parser(source).is_none())
    {
        return refine_numeric_type(source, parsed_column);
    }
    if has_leading_zeros(source) {
        let mut parsed_column = levels::parse_categories(source, &[]);
        parsed_column.reason = TypeReason::LeadingZeros;
        return exclusion::screen_categorical_column(source, parsed_column);
    }
    if let Some(parsed_column) = dates::infer_dates(source) {
        return refine_temporal_type(source, parsed_column);
    }
    let rejection_notice = match numbers::infer_numbers(source) {
        Ok(parsed_column) => return refine_numeric_type(source, parsed_column),
        Err(notice) => notice,
    };
    let parsed_column = levels::parse_categories(source, &[]);
    let is_circular = !source.is_plain_mode && circular::has_circular_levels(&parsed_column);
    let circular_column = is_circular.then(|| circular::parse_as_circular(source).ok()).flatten();
    if let Some(parsed_column) = circular_column.or_else(|| durations::infer_durations(source)) {
        return parsed_column;
    }
    let mut parsed_column = exclusion::screen_categorical_column(source, parsed_column);
    parsed_column.notices.extend(rejection_notice);
    if parsed_column.exclusion_reason.is_some() || source.is_plain_mode {
        parsed_column
    } else {
        level_order::infer_order(source, parsed_column)
    }
}

/// Reclassifies a column of times as durations or as times of day.
fn refine_temporal_type(source: &ColumnSource, parsed_column: ParsedColumn) -> ParsedColumn {
    let refined_column = match parsed_column.value_format {
        ValueFormat::Time if durations::are_durations(source, parsed_column.as_numbers()) => {
            durations::parse_as_durations(source).ok()
        }
        ValueFormat::Time => circular::parse_as_circular(source).ok(),
        _ => None,
    };
    refined_column.unwrap_or(parsed_column)
}

/// Reclassifies a numeric column as an identifier, circular, ordinal or nominal where appropriate, and
/// replaces its sentinels.
fn refine_numeric_type(source: &ColumnSource, parsed_column: ParsedColumn) -> ParsedColumn {
    if let Some(reason) = exclusion::detect_numeric_identifier(source, &parsed_column) {
        return parsed_column.exclude_as(Kind::Identifier, reason);
    }
    let mut parsed_column = sentinels::replace_sentinels(source, parsed_column);
    if !source.is_plain_mode
        && let Some(cycle) = circular::infer_numeric_cycle(source, parsed_column.as_numbers())
    {
        return circular::convert_to_circular(source, parsed_column, cycle);
    }
    let (reason, is_ordinal) =
        match measurement_level::infer_measurement_level(source, &parsed_column) {
            NumberInterpretation::Quantitative => return parsed_column,
            NumberInterpretation::Ambiguous => {
                parsed_column.column.is_possibly_nominal = true;
                parsed_column.reason = TypeReason::QuantitiesOrCodes;
                return parsed_column;
            }
            NumberInterpretation::Ordinal(reason) => (reason, true),
            NumberInterpretation::Nominal(reason) => (reason, false),
        };
    let mut categorical_column = levels::parse_categories(source, &parsed_column.missing_markers);
    if is_ordinal {
        categorical_column = level_order::parse_as_ordered(source, categorical_column);
        categorical_column.column.is_interval_scaled =
            categorical_column.levels().iter().all(|level| is_digits(level));
    }
    categorical_column.reason = reason;
    // Invalid cells have become levels, so only the column-level warnings still apply.
    categorical_column.notices = parsed_column.notices;
    categorical_column.notices.retain(|notice| matches!(notice, ReadNotice::ColumnWarning(..)));
    exclusion::screen_categorical_column(source, categorical_column)
}

fn has_leading_zeros(source: &ColumnSource) -> bool {
    let mut cells = source.get_distinct_cells().iter().map(|distinct_cell| distinct_cell.text);
    cells.clone().all(|cell| is_digits(cell) || source.is_numeric_missing(cell))
        && cells.any(numbers::has_leading_zero)
}
