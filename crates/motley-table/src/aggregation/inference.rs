//! Infers how each column is aggregated per entity where the options do not specify it.

use itertools::Itertools;

use super::amounts::{AmountInference, is_price};
use super::headers::find_order_noun;
use super::keys::EncodedKeys;
use super::orders::OrderGroups;
use super::pivot::build_pivot_columns;
use super::{
    Aggregate, AggregatedColumn, Aggregation, AggregationError, AggregationOptions, AmountRule,
    ColumnOptions, Pivot,
};
use crate::data::{Kind, ValueFormat, Values, trim_cell};
use crate::read::{ParsedColumn, SourceTable, Typing};

/// The name of the output column that totals price times quantity.
const SPEND_COLUMN_NAME: &str = "spend";
/// A categorical column with more levels than this is not aggregated unless the user requests it.
const MAX_INFERRED_LEVEL_COUNT: usize = 15;
/// The maximum number of levels for which a column of proportions can be requested.
const MAX_PROPORTION_LEVEL_COUNT: usize = 100;
/// A column is an entity attribute if its value varies within at most this proportion of the
/// multi-line entities, as after a change of address.
const MAX_VARYING_ENTITY_PROPORTION: f64 = 0.05;
/// If one level covers a larger proportion of the lines, the level proportions are descriptive
/// only, because they would isolate a few entities.
const MAX_DOMINANT_LEVEL_PROPORTION: f64 = 0.9;

struct AggregationInference<'a> {
    columns: &'a [ParsedColumn],
    column_options: &'a [ColumnOptions],
    entity_index: usize,
    is_constant: &'a [bool],
    order_index: Option<usize>,
    date_index: Option<usize>,
    amount_index: Option<usize>,
    amount_inference: AmountInference<'a>,
}

/// Infers the aggregation of `source_table`, whose parsed columns are `columns`, where `options` do
/// not specify it.
///
/// # Errors
/// Returns an error if `options` request an aggregate that a column's type does not support.
pub fn infer_aggregation(
    source_table: &SourceTable,
    columns: &[ParsedColumn],
    options: &AggregationOptions,
) -> Result<Aggregation, AggregationError> {
    let AggregationOptions { entity_index, should_keep_totals, should_skip_hidden, .. } = *options;
    let entity_lines =
        EncodedKeys::new(source_table, entity_index, |_| true).collect_lines_by_key();
    let is_constant = find_constant_columns(source_table, columns, &entity_lines);
    let iter_varying_indices = || (0..columns.len()).filter(|&index| !is_constant[index]);
    let date_index = iter_varying_indices().find(|&index| {
        columns[index].kind == Kind::Date && columns[index].value_format != ValueFormat::Time
    });
    // If nearly every entity has a single multi-line order, the order identifier is constant too.
    let has_several_lines = entity_lines.iter().any(|lines| lines.len() > 1);
    let candidates = (0..columns.len()).filter(|&index| {
        !is_constant[index] || index != entity_index && has_several_lines && date_index.is_none()
    });
    let named_orders =
        OrderGroups::find_by_header(source_table, columns, candidates, &entity_lines);
    let has_order_header = named_orders.is_some();
    let orders = named_orders.or_else(|| {
        let dates = date_index.map(|index| &columns[index].column);
        OrderGroups::find_by_values(
            source_table,
            columns,
            iter_varying_indices(),
            &entity_lines,
            dates,
        )
    });
    let order_index = orders.as_ref().map(|orders| orders.column_index);
    let orders =
        orders.or_else(|| Some(OrderGroups::new(source_table, date_index?, &entity_lines)));
    let amount_inference = AmountInference {
        source_table,
        columns,
        entity_lines: &entity_lines,
        is_constant: &is_constant,
        orders: orders.as_ref(),
        has_order_header,
        product_keys: Default::default(),
    };
    let amount_index = amount_inference.find_amount_column().filter(|_| has_several_lines);
    // Without an amount, a nested identifier may be that of a visit or a session.
    let order_index = order_index.filter(|_| has_order_header || amount_index.is_some());
    let is_constant = &is_constant;
    let inference = AggregationInference {
        columns,
        column_options: &options.columns,
        entity_index,
        is_constant,
        order_index,
        date_index,
        amount_index,
        amount_inference,
    };
    // Beside a pivot, only the entity's attributes and the requested aggregates are kept.
    let is_aggregated = |&index: &usize| {
        options.pivot.is_none_or(|Pivot { name_column, value_column }| {
            let ColumnOptions { aggregates, has_role, .. } = &options.columns[index];
            ![name_column, value_column].contains(&&columns[index].name)
                && (is_constant[index] && index != entity_index
                    || aggregates.is_some()
                    || *has_role)
        })
    };
    let requests = (0..columns.len()).filter(is_aggregated).flat_map(|index| {
        inference.select_aggregates(index).into_iter().map(move |aggregate| (index, aggregate))
    });
    let sorted_requests = requests
        .sorted_by_key(|(_, aggregate)| Aggregate::ALL.iter().position(|other| other == aggregate));
    let outputs: Vec<_> = sorted_requests
        .map(|(index, aggregate)| inference.build_output_columns(index, aggregate))
        .flatten_ok()
        .try_collect()?;
    let entity_column = columns[entity_index].name.clone();
    let build_pivot = |pivot: &Pivot| {
        let value_index = source_table
            .find_column(&pivot.value_column)
            .filter(|&index| ![&columns[index].name, &entity_column].contains(&&pivot.name_column));
        let pivot_columns = value_index.and_then(|index| {
            let aggregate = options.columns[index].aggregates.iter().flatten().next().copied();
            build_pivot_columns(source_table, pivot, &columns[index], aggregate)
        });
        pivot_columns.ok_or_else(|| AggregationError::InvalidPivot {
            entity_column: entity_column.clone(),
            name_column: pivot.name_column.clone(),
        })
    };
    let pivot_columns = options.pivot.map(build_pivot).transpose()?.unwrap_or_default();
    let outputs = (pivot_columns.into_iter().chain(outputs))
        .filter(|output| output.name != entity_column)
        .unique_by(|output| output.name.clone())
        .collect_vec();
    let is_line_column = |name: &String| {
        source_table.iter_all_names().contains(name)
            && outputs.iter().all(|output| output.name != *name)
    };
    let filters = options.filters.iter().filter(|filter| is_line_column(&filter.column));
    let conditions =
        filters.map(|filter| (filter.column.clone(), filter.condition())).collect_vec();
    let order_column = inference.order_index.map(|index| columns[index].name.clone());
    let date_column = select_date_column(date_index.map(|index| &columns[index].name), &outputs);
    let input_columns = outputs.iter().flat_map(AggregatedColumn::iter_input_names);
    let input_columns = input_columns.chain(conditions.iter().map(|(column, _)| column));
    let input_columns = input_columns
        .chain([&entity_column])
        .chain(&order_column)
        .chain(&date_column)
        .collect_vec();
    let parse_options = columns
        .iter()
        .zip(&options.columns)
        .filter(|(column, _)| input_columns.contains(&&column.name))
        .map(|(column, options)| {
            (
                column.name.clone(),
                select_parse_options(column, &outputs, options.has_parse_overrides),
            )
        })
        .collect();
    Ok(Aggregation {
        entity_column,
        order_column,
        date_column,
        period: None,
        output_columns: outputs,
        conditions,
        parse_options,
        should_keep_totals,
        should_skip_hidden,
    })
}

/// Returns whether each column is constant within nearly every entity.
fn find_constant_columns(
    source_table: &SourceTable,
    columns: &[ParsedColumn],
    entity_lines: &[Vec<usize>],
) -> Vec<bool> {
    let is_constant = |(index, column): (usize, &ParsedColumn)| {
        let is_text = column.values == Values::Unread;
        let get_cell = |&line: &usize| match is_text {
            true => Some((None, trim_cell(source_table.get_cell(line, index)))),
            false => column.values.get(line).map(|value| (Some(value), "")),
        };
        let multiline_entities = entity_lines.iter().filter(|lines| lines.len() > 1);
        let is_varying = |lines: &&Vec<usize>| !lines.iter().filter_map(get_cell).all_equal();
        multiline_entities.clone().filter(is_varying).count() as f64
            <= MAX_VARYING_ENTITY_PROPORTION * multiline_entities.count() as f64
    };
    columns.iter().enumerate().map(is_constant).collect()
}

/// Returns the parse options for `column`. In a quantity column, values such as -1 and 99 are
/// counts, not missing-value codes.
fn select_parse_options(
    column: &ParsedColumn,
    outputs: &[AggregatedColumn],
    has_overrides: bool,
) -> Typing {
    let rule = Some(AmountRule::TimesQuantity(column.name.clone()));
    let is_quantity = outputs.iter().any(|output| output.amount_rule == rule);
    let mut options = column.to_parse_options();
    if is_quantity && !has_overrides {
        (options.kind, options.yes_no_code) = (Some(Kind::Number), None);
        options.order.clear();
        if let Some(markers) = &mut options.gap_markers {
            markers.retain(|marker| marker.parse::<i64>().is_err());
        }
    }
    options
}

/// Returns `inferred_column` as the date column, unless `outputs` measure recency only from other
/// columns.
fn select_date_column(
    inferred_column: Option<&String>,
    outputs: &[AggregatedColumn],
) -> Option<String> {
    let recencies = outputs.iter().filter(|output| output.aggregate == Aggregate::Recency);
    let sources = recencies.map(|output| &output.source);
    sources.min_by_key(|&source| Some(source) != inferred_column).or(inferred_column).cloned()
}

impl AggregationInference<'_> {
    fn select_aggregates(&self, index: usize) -> Vec<Aggregate> {
        let (column, options) = (&self.columns[index], &self.column_options[index]);
        let infer_aggregates = || match index {
            _ if index == self.entity_index => {
                Vec::from_iter(self.order_index.is_none().then_some(Aggregate::Count))
            }
            _ if Some(index) == self.amount_index => vec![Aggregate::Total, Aggregate::Usual],
            _ if self.is_constant[index] && Some(index) != self.order_index => {
                vec![Aggregate::Commonest]
            }
            _ if options.is_excluded => Vec::new(),
            _ if Some(index) == self.order_index => vec![Aggregate::Count],
            _ if Some(index) == self.date_index => vec![Aggregate::Recency],
            _ if !options.is_feature => Vec::new(),
            _ if (1..=MAX_INFERRED_LEVEL_COUNT).contains(&column.levels().len()) => {
                vec![Aggregate::Mix]
            }
            _ if column.kind.is_additive()
                && (self.amount_index.is_none() || options.is_included) =>
            {
                vec![Aggregate::Usual]
            }
            _ => Vec::new(),
        };
        let mut aggregates = options.aggregates.clone().unwrap_or_else(infer_aggregates);
        if options.needs_total && !self.is_constant[index] {
            aggregates.push(Aggregate::Total);
        }
        if options.has_role && !aggregates.contains(&Aggregate::Total) {
            aggregates.push(Aggregate::Commonest);
        }
        aggregates
    }

    fn infer_amount_rule(&self, index: usize, aggregate: Aggregate) -> Option<AmountRule> {
        if !matches!(aggregate, Aggregate::Total | Aggregate::Usual)
            || !self.columns[index].has_numeric_values()
        {
            return None;
        }
        // If a price is not totaled, its median is that of the price itself, not multiplied by the
        // quantity.
        let has_total = self.select_aggregates(index).contains(&Aggregate::Total);
        let rule = self.amount_inference.infer_rule(index, Some(index) == self.amount_index);
        rule.filter(|rule| has_total || matches!(rule, AmountRule::OncePer(_)))
    }

    /// Returns the name of the total of the column at `index` under `rule`. The column's name is
    /// kept if the caller refers to it.
    fn build_amount_name(&self, index: usize, rule: Option<&AmountRule>) -> String {
        let (column, options) = (&self.columns[index], &self.column_options[index]);
        let Some(AmountRule::TimesQuantity(quantity)) = rule else { return column.name.clone() };
        let is_amount = self.amount_index == Some(index);
        let is_name_in_use = self.columns.iter().any(|other| other.name == SPEND_COLUMN_NAME);
        if options.needs_total || options.has_role {
            column.name.clone()
        } else if is_amount && is_price(column) && !is_name_in_use {
            SPEND_COLUMN_NAME.to_owned()
        } else {
            format!("{} times {quantity}", column.name)
        }
    }

    fn build_output_columns(
        &self,
        index: usize,
        aggregate: Aggregate,
    ) -> Result<Vec<AggregatedColumn>, AggregationError> {
        let (column, name) = (&self.columns[index], &self.columns[index].name);
        let amount_rule = self.infer_amount_rule(index, aggregate);
        let amount_name = self.build_amount_name(index, amount_rule.as_ref());
        let create_output = |name: String, level, is_descriptive| AggregatedColumn {
            name,
            source: column.name.clone(),
            aggregate,
            level,
            pivot_column: None,
            is_descriptive,
            amount_rule: amount_rule.clone(),
            reference_date: None,
        };
        let noun = self
            .order_index
            .map(|index| find_order_noun(&self.columns[index].name).unwrap_or("order"));
        let name = match (aggregate, noun) {
            (Aggregate::Count, _) if index == self.entity_index => "number of rows".to_owned(),
            (Aggregate::Count, Some(noun)) if Some(index) == self.order_index => {
                format!("number of {noun}s")
            }
            (Aggregate::Count, _) => format!("number of different {name}"),
            (Aggregate::Recency, Some(noun)) if Some(index) == self.date_index => {
                format!("days since last {noun}")
            }
            (Aggregate::Recency, _) if column.kind == Kind::Date => {
                format!("days since last {name}")
            }
            (Aggregate::Total, _) if column.has_numeric_values() => amount_name,
            (Aggregate::Usual, _) if column.has_numeric_values() => format!("usual {amount_name}"),
            (Aggregate::Commonest, _) => name.clone(),
            (Aggregate::Mix, _)
                if (1..=MAX_PROPORTION_LEVEL_COUNT).contains(&column.levels().len()) =>
            {
                let counts = (0..column.values.row_count())
                    .filter_map(|line| column.values.get(line))
                    .counts_by(|code| code as usize);
                let counts = (0..column.levels().len())
                    .map(|code| *counts.get(&code).unwrap_or(&0))
                    .collect_vec();
                let is_imbalanced = counts.iter().copied().fold(0, usize::max) as f64
                    > MAX_DOMINANT_LEVEL_PROPORTION * counts.iter().sum::<usize>() as f64;
                // With two levels, one proportion determines the other.
                let levels = column.levels().iter().skip(usize::from(counts.len() == 2));
                let create_proportion_column = |level: &String| {
                    create_output(
                        format!("{name}: {}", column.show_level(level)),
                        Some(level.clone()),
                        is_imbalanced,
                    )
                };
                return Ok(levels.map(create_proportion_column).collect());
            }
            _ => {
                return Err(AggregationError::UnsupportedAggregate {
                    entity_column: self.columns[self.entity_index].name.clone(),
                    column: name.clone(),
                    aggregate,
                });
            }
        };
        // In sales data, entities are clustered on behavior, and their attributes are descriptive
        // only.
        Ok(vec![create_output(
            name,
            None,
            aggregate == Aggregate::Commonest && self.amount_index.is_some(),
        )])
    }
}
