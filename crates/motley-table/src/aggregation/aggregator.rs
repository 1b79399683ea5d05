//! Applies an aggregation to a table's lines, producing one row per entity.

use itertools::Itertools;

use super::dates::{ReferenceDate, compare_periods, measure_period};
use super::keys::EncodedKeys;
use super::line_filter::{LineStatus, classify_lines};
use super::pivot::PivotLines;
use super::{
    Aggregate, AggregateFormula, AggregatedColumn, Aggregation, AggregationError,
    AggregationNotice, AmountRule, ColumnDerivation, Period,
};
use crate::data::{
    Column, IsoDate, Kind, MISSING_CODE, Table, ValueFormat, Values, normalize_level,
};
use crate::line_numbers::LineNumbers;
use crate::read::{ParsedColumn, ReadNotice, SourceTable, read_column};

/// The result of aggregating a table's lines.
pub struct AggregatedTable {
    /// The aggregated table, with one row for each entity.
    pub source_table: SourceTable,
    /// The aggregation, with the reference dates that were used and the fitted period.
    pub aggregation: Aggregation,
    /// The identifiers of the entities whose lines were all excluded.
    pub excluded_entities: Vec<String>,
    /// The number of lines dated after the as-of date.
    pub late_line_count: usize,
}

struct Aggregator<'a> {
    source_table: &'a SourceTable,
    columns: &'a [ParsedColumn],
    aggregation: &'a Aggregation,
    /// The line indices of each entity.
    entity_lines: Vec<Vec<usize>>,
    order_keys: Option<EncodedKeys>,
    is_from_model: bool,
    as_of: Option<IsoDate>,
}

/// Aggregates the lines of `source_table`, whose parsed columns are `columns`, up to the date `as_of`.
/// `is_from_model` is whether `aggregation` comes from a saved model. An output with a missing
/// input column is omitted.
///
/// # Errors
/// Returns an error if the identifier column is missing, a filter is invalid, no line remains, or
/// the output is not a valid table within the size limits.
pub fn apply_aggregation(
    aggregation: &Aggregation,
    is_from_model: bool,
    as_of: Option<IsoDate>,
    source_table: &SourceTable,
    columns: &[ParsedColumn],
) -> Result<AggregatedTable, AggregationError> {
    let entity_column = aggregation.entity_column.clone();
    let statuses = classify_lines(aggregation, is_from_model, as_of, source_table, columns)
        .map_err(AggregationError::InvalidFilter)?;
    let is_included = |line: usize| statuses[line] == LineStatus::Included;
    let Some(entity_index) = source_table.find_column(&entity_column) else {
        return Err(AggregationError::MissingEntityColumn { entity_column });
    };
    let entities = EncodedKeys::new(source_table, entity_index, is_included);
    let late_lines = statuses.iter().positions(|&status| status == LineStatus::AfterAsOf);
    let late_line_count = late_lines.clone().count();
    let late_lines =
        as_of.zip(LineNumbers::new(late_lines.map(|line| source_table.get_line_number(line))));
    if entities.identifiers.is_empty() {
        return Err(match late_lines {
            Some((as_of, _)) => AggregationError::NoLinesByDate { entity_column, as_of },
            None => AggregationError::NoIdentifiers { entity_column },
        });
    }
    let unidentified_lines = entities
        .codes
        .iter()
        .positions(|&code| code == MISSING_CODE)
        .filter(|&line| is_included(line));
    let notice = ReadNotice::Aggregated {
        line_count: entities.codes.iter().filter(|&&code| code != MISSING_CODE).count(),
        entity_column: aggregation.entity_column.clone(),
        missing_entity_lines: LineNumbers::new(
            unidentified_lines.map(|line| source_table.get_line_number(line)),
        ),
    };
    let excluded_entities = find_excluded_entities(source_table, entity_index, &statuses);
    let order_index =
        aggregation.order_column.as_ref().and_then(|name| source_table.find_column(name));
    let order_keys = order_index.map(|index| EncodedKeys::new(source_table, index, is_included));
    let aggregator = Aggregator {
        source_table,
        columns,
        aggregation,
        entity_lines: entities.collect_lines_by_key(),
        order_keys,
        is_from_model,
        as_of,
    };
    let (resolved_aggregation, mut notices) = aggregator.resolve_dates();
    notices.extend(late_lines.map(|(as_of, lines)| AggregationNotice::AfterAsOf { as_of, lines }));
    let identifiers = Values::Levels {
        codes: (0..entities.identifiers.len() as u32).collect(),
        levels: entities.identifiers,
    };
    let identifier_derivation = ColumnDerivation {
        formula: AggregateFormula::Entity,
        is_text: true,
        is_proportion: false,
        is_descriptive: false,
    };
    let has_inputs = |output: &&AggregatedColumn| {
        output.iter_input_names().all(|name| source_table.find_column(name).is_some())
    };
    let pivot_lines = (aggregation.output_columns.iter())
        .find_map(|output| source_table.find_column(output.pivot_column.as_ref()?))
        .map(|index| PivotLines::new(source_table, index, &aggregator.entity_lines));
    let outputs = aggregation.output_columns.iter().filter(has_inputs).filter_map(|output| {
        let index = source_table.find_column(&output.source)?;
        Some(match pivot_lines.as_ref().filter(|_| output.pivot_column.is_some()) {
            Some(pivot_lines) => aggregator.compute_pivot_column(output, index, pivot_lines),
            None => aggregator.compute_output_column(output, index, &columns[index]),
        })
    });
    let (columns, derivations): (Vec<_>, _) = [(
        Column::new(&aggregation.entity_column, Kind::Category, identifiers),
        identifier_derivation,
    )]
    .into_iter()
    .chain(outputs)
    .unzip();
    let table = Table::new(columns)
        .map_err(|error| AggregationError::InvalidOutput { entity_column, error })?;
    let notices = [notice].into_iter().chain(notices.into_iter().map(ReadNotice::Aggregation));
    let source_table = source_table
        .to_aggregated(&table, derivations, notices)
        .map_err(AggregationError::OutputTooLarge)?;
    Ok(AggregatedTable {
        source_table,
        aggregation: resolved_aggregation,
        excluded_entities,
        late_line_count,
    })
}

/// Returns the identifiers that have an excluded line and no included one.
fn find_excluded_entities(
    source_table: &SourceTable,
    entity_index: usize,
    statuses: &[LineStatus],
) -> Vec<String> {
    if !statuses.contains(&LineStatus::Excluded) {
        return Vec::new();
    }
    let entities = EncodedKeys::new(source_table, entity_index, |line| {
        statuses[line] != LineStatus::AfterAsOf
    });
    let is_excluded =
        |lines: &[usize]| lines.iter().all(|&line| statuses[line] != LineStatus::Included);
    let entities = entities.collect_lines_by_key().into_iter().zip(entities.identifiers);
    entities.filter(|(lines, _)| is_excluded(lines)).map(|(_, identifier)| identifier).collect()
}

/// Returns the sum of `values`, or `None` if there are none. It does not depend on their order.
fn compute_sum(mut values: Vec<f64>) -> Option<f64> {
    values.sort_unstable_by(f64::total_cmp);
    let runs = values.chunk_by(|a, b| a == b);
    (!values.is_empty()).then(|| runs.map(|run| run[0] * run.len() as f64).sum())
}

/// Returns the median of `values`, or `None` if there are none.
fn compute_median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_unstable_by(f64::total_cmp);
    let last_index = values.len().checked_sub(1)?;
    // Taking the first equal value gives -0 and 0 one representative.
    let get_value = |index: usize| values[values.partition_point(|&value| value < values[index])];
    Some(get_value(last_index / 2).midpoint(get_value(last_index.div_ceil(2))))
}

impl Aggregator<'_> {
    fn find_column(&self, name: &str) -> Option<&Column> {
        Some(&self.columns[self.source_table.find_column(name)?])
    }

    /// Returns the aggregation with its reference dates and period filled in, and the notices about
    /// them.
    fn resolve_dates(&self) -> (Aggregation, Vec<AggregationNotice>) {
        let (mut resolved_aggregation, mut notices) = (self.aggregation.clone(), Vec::new());
        let dates =
            resolved_aggregation.date_column.as_ref().and_then(|name| self.find_column(name));
        let day_count = dates
            .and_then(|dates| measure_period(dates, self.entity_lines.iter().flatten().copied()));
        if self.is_from_model {
            let periods = resolved_aggregation.period.zip(day_count);
            notices.extend(
                periods.and_then(|(fitted_period, day_count)| {
                    compare_periods(fitted_period, day_count)
                }),
            );
        } else {
            resolved_aggregation.period =
                day_count.map(|day_count| Period { day_count, is_minimum: false });
        }
        notices.extend(
            self.as_of.filter(|_| dates.is_none()).map(|_| AggregationNotice::NoDateColumn),
        );
        for output in resolved_aggregation
            .output_columns
            .iter_mut()
            .filter(|output| output.aggregate == Aggregate::Recency)
        {
            if let Some(ReferenceDate { date, notice, .. }) = self.select_reference_date(output) {
                output.reference_date = Some(date);
                notices.extend(notice);
            }
        }
        notices.dedup();
        (resolved_aggregation, notices)
    }

    fn select_reference_date(&self, output: &AggregatedColumn) -> Option<ReferenceDate> {
        let dates = self.find_column(&output.source)?;
        let last_days =
            self.entity_lines.iter().filter_map(|lines| self.find_last_day(dates, lines));
        let last_date = last_days.reduce(f64::max).and_then(IsoDate::from_epoch_days);
        ReferenceDate::from_candidates(
            self.as_of,
            output.reference_date,
            last_date,
            self.is_from_model,
        )
    }

    /// Returns the latest of `dates` on `lines` that is not after the as-of date, in days since 1970.
    fn find_last_day(&self, dates: &Column, lines: &[usize]) -> Option<f64> {
        let limit = self.as_of.map_or(f64::MAX, IsoDate::to_epoch_days);
        let days = lines.iter().filter_map(|&line| dates.values.get(line)).map(f64::floor);
        days.filter(|&day| day <= limit).reduce(f64::max)
    }

    fn compute_recency(
        &self,
        output: &AggregatedColumn,
        dates: &Column,
    ) -> (Column, AggregateFormula) {
        let reference = self.select_reference_date(output);
        let reference_day = reference.as_ref().map(|reference| reference.date.to_epoch_days());
        let column = self.build_numeric_column(None, |lines| {
            Some(reference_day? - self.find_last_day(dates, lines)?)
        });
        let reference = reference.map(|reference| (reference.origin, reference.date));
        (column, AggregateFormula::Recency { column: dates.name.clone(), reference })
    }

    /// Parses the quantity column `name` with the aggregation's parse options, which may differ
    /// from the inferred ones.
    fn read_quantity(&self, name: &str) -> Option<ParsedColumn> {
        let index = self.source_table.find_column(name)?;
        let parse_options =
            self.aggregation.parse_options.iter().find(|(column, _)| column == name);
        let reparsed = parse_options.and_then(|(_, parse_options)| {
            read_column(self.source_table, index, parse_options, true).ok()
        });
        Some(reparsed.unwrap_or_else(|| self.columns[index].clone()))
    }

    /// Computes the total or median of `source` for each entity, under the amount rule of `output`.
    /// Returns the column and its formula.
    fn compute_amount(
        &self,
        output: &AggregatedColumn,
        source: &Column,
    ) -> (Column, AggregateFormula) {
        let (mut repeat_keys, mut quantity) = (None, None);
        match &output.amount_rule {
            Some(AmountRule::OncePer(key)) => {
                repeat_keys = self
                    .source_table
                    .find_column(key)
                    .map(|index| EncodedKeys::new(self.source_table, index, |_| true));
            }
            Some(AmountRule::TimesQuantity(name)) => quantity = self.read_quantity(name),
            None => {}
        }
        let get_amount = |&line: &usize| {
            Some(
                source.get_number(line)?
                    * quantity.as_ref().map_or(Some(1.0), |column| column.get_number(line))?,
            )
        };
        let list_amounts = |lines: &[usize]| match &repeat_keys {
            // If an order has several distinct values, each of them counts once.
            Some(keys) => (keys.group_lines(lines).iter())
                .flat_map(|order| {
                    order.iter().filter_map(get_amount).unique_by(|value| value.to_bits())
                })
                .collect_vec(),
            None => lines.iter().filter_map(get_amount).collect(),
        };
        let compute_total = |lines: &[usize]| compute_sum(list_amounts(lines));
        let (name, rule) = (output.source.clone(), output.amount_rule.clone());
        if output.aggregate == Aggregate::Total {
            let column = self.build_numeric_column(Some(&source.value_format), compute_total);
            return (column, AggregateFormula::Total { column: name, rule });
        }
        let order_keys = self.order_keys.as_ref().filter(|_| self.has_total(output));
        let compute_entity_median = |lines: &[usize]| {
            let amounts = order_keys.map_or_else(
                || list_amounts(lines),
                |keys| {
                    keys.group_lines(lines)
                        .iter()
                        .filter_map(|order| compute_total(order))
                        .collect()
                },
            );
            compute_median(amounts)
        };
        let order_column = order_keys.and(self.aggregation.order_column.clone());
        let column = self.build_numeric_column(Some(&source.value_format), compute_entity_median);
        (column, AggregateFormula::Median { column: name, rule, order_column })
    }

    /// Aggregates the column at `column_index` over the lines that have the level of `output`. The
    /// total of an entity without such a line is 0.
    fn compute_pivot_column(
        &self,
        output: &AggregatedColumn,
        column_index: usize,
        pivot_lines: &PivotLines,
    ) -> (Column, ColumnDerivation) {
        let (source, level) =
            (&self.columns[column_index], output.level.clone().unwrap_or_default());
        let entity_lines = pivot_lines.collect_entity_lines(&level);
        let aggregator = Self { entity_lines, order_keys: None, ..*self };
        let list_values =
            |lines: &[usize]| lines.iter().filter_map(|&line| source.get_number(line)).collect();
        let value_format = Some(&source.value_format);
        let column = match output.aggregate {
            Aggregate::Total => aggregator.build_numeric_column(value_format, |lines| {
                if lines.is_empty() { Some(0.0) } else { compute_sum(list_values(lines)) }
            }),
            Aggregate::Usual => aggregator
                .build_numeric_column(value_format, |lines| compute_median(list_values(lines))),
            _ => aggregator.compute_mode(column_index, source).mask_rows(|_| false),
        };
        let name_column = output.pivot_column.clone().unwrap_or_default();
        let formula = AggregateFormula::Pivot { column: source.name.clone(), name_column, level };
        let derivation = ColumnDerivation {
            formula,
            is_text: false,
            is_proportion: false,
            is_descriptive: false,
        };
        (Column { name: output.name.clone(), label: None, ..column }, derivation)
    }

    fn compute_output_column(
        &self,
        output: &AggregatedColumn,
        column_index: usize,
        source: &Column,
    ) -> (Column, ColumnDerivation) {
        let name = source.name.clone();
        let (column, formula) = match output.aggregate {
            Aggregate::Count if source.name == self.aggregation.entity_column => (
                self.build_numeric_column(None, |lines| Some(lines.len() as f64)),
                AggregateFormula::LineCount,
            ),
            Aggregate::Count => {
                let codes = EncodedKeys::new(self.source_table, column_index, |_| true).codes;
                let count_distinct = |lines: &[usize]| {
                    lines
                        .iter()
                        .map(|&line| codes[line])
                        .filter(|&code| code != MISSING_CODE)
                        .sorted_unstable()
                        .dedup()
                        .count()
                };
                (
                    self.build_numeric_column(None, |lines| Some(count_distinct(lines) as f64)),
                    AggregateFormula::DistinctCount { column: name },
                )
            }
            Aggregate::Recency => self.compute_recency(output, source),
            Aggregate::Total | Aggregate::Usual => self.compute_amount(output, source),
            Aggregate::Mix => {
                let level = output.level.as_deref().unwrap_or_default();
                let code = source
                    .levels()
                    .iter()
                    .position(|candidate| normalize_level(candidate) == normalize_level(level))
                    .map(|code| code as f64);
                let compute_percentage = |lines: &[usize]| {
                    let present_values = lines.iter().filter_map(|&line| source.values.get(line));
                    let proportion =
                        present_values.clone().filter(|&value| Some(value) == code).count() as f64
                            / present_values.count() as f64;
                    Some((proportion * 1e4).round() / 100.0)
                };
                let formula = AggregateFormula::Percentage {
                    column: name,
                    level: source.show_level(level).to_owned(),
                };
                let column = self.build_numeric_column(
                    Some(&ValueFormat::from_numbers(&[], "", "%")),
                    compute_percentage,
                );
                let label = format!("share of {} ({})", source.show_level(level), source.title());
                (Column { label: Some(label), ..column }, formula)
            }
            Aggregate::Commonest => {
                (self.compute_mode(column_index, source), AggregateFormula::Mode { column: name })
            }
        };
        let is_text = output.aggregate == Aggregate::Commonest && source.values == Values::Unread;
        let derivation = ColumnDerivation {
            formula,
            is_text,
            is_proportion: output.level.is_some(),
            is_descriptive: output.is_descriptive,
        };
        (Column { name: output.name.clone(), ..column }, derivation)
    }

    /// Builds a column by calling `compute_value` on each entity's lines. Values are rounded to 12
    /// significant digits to remove floating-point error from sums.
    fn build_numeric_column(
        &self,
        value_format: Option<&ValueFormat>,
        compute_value: impl Fn(&[usize]) -> Option<f64>,
    ) -> Column {
        let round_value = |value: f64| format!("{value:.11e}").parse().unwrap_or(value);
        let column = Column::numbers(
            "",
            self.entity_lines
                .iter()
                .map(|lines| compute_value(lines).map_or(f64::NAN, round_value)),
        );
        let value_format = value_format
            .filter(|value_format| **value_format != ValueFormat::Year)
            .map(|value_format| value_format.clone().refit_scale(column.as_numbers()));
        let value_format = value_format.unwrap_or(column.value_format.clone());
        let kind =
            if value_format == ValueFormat::Duration { Kind::Duration } else { Kind::Number };
        Column { kind, value_format, ..column }
    }

    /// Returns whether the source column of `output` is also totaled. Only then is its median taken
    /// over order totals.
    fn has_total(&self, output: &AggregatedColumn) -> bool {
        let is_total = |other: &AggregatedColumn| {
            other.source == output.source && other.aggregate == Aggregate::Total
        };
        self.aggregation.output_columns.iter().any(is_total)
    }

    /// Returns the most frequent value of `source` for each entity. Ties go to the highest value.
    fn compute_mode(&self, column_index: usize, source: &Column) -> Column {
        let text_column = (source.values == Values::Unread).then(|| {
            Column::new(
                "",
                Kind::Category,
                EncodedKeys::new(self.source_table, column_index, |_| true).into_values(),
            )
        });
        let source = text_column.as_ref().unwrap_or(source);
        let find_mode_line = |lines: &Vec<usize>| {
            let present_values =
                lines.iter().filter_map(|&line| Some((source.values.get(line)?, line)));
            let sorted_values = present_values.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
            Some(sorted_values.chunk_by(|a, b| a.0 == b.0).max_by_key(|run| run.len())?[0].1)
        };
        source.with_values(source.values.select_rows(self.entity_lines.iter().map(find_mode_line)))
    }
}
