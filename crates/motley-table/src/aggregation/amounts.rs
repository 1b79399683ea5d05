//! Infers which column holds a line's monetary amount, and whether its values are per line, per
//! order or per unit.

use std::cell::OnceCell;
use std::cmp::Reverse;

use itertools::Itertools;

use super::AmountRule;
use super::headers::{AmountHeader, HeaderWords, QuantityHeader};
use super::keys::EncodedKeys;
use super::orders::OrderGroups;
use super::scaling::{
    FactorScaling, LineObservation, compare_within_products, is_multiple_of_factor, test_elasticity,
};
use crate::data::{Column, Kind};
use crate::read::{ParsedColumn, SourceTable};

/// Infers amounts from the lines of one table.
pub(crate) struct AmountInference<'a> {
    pub source_table: &'a SourceTable,
    pub columns: &'a [ParsedColumn],
    /// The line indices of each entity.
    pub entity_lines: &'a [Vec<usize>],
    /// Whether each column is constant within nearly every entity.
    pub is_constant: &'a [bool],
    /// The lines grouped by order identifier or, in a table without one, by date.
    pub orders: Option<&'a OrderGroups>,
    /// Whether a header names the order identifier, which indicates a sales table.
    pub has_order_header: bool,
    /// The keys of each column that may identify products.
    pub product_keys: OnceCell<Vec<EncodedKeys>>,
}

impl AmountInference<'_> {
    /// Returns the index of the column that most likely holds what an entity spent.
    pub(crate) fn find_amount_column(&self) -> Option<usize> {
        let headers =
            self.columns.iter().map(|column| HeaderWords::new(&column.name).classify_amount());
        let candidates = headers.enumerate().filter(|&(index, _)| {
            self.columns[index].kind == Kind::Number
                && self.columns[index].exclusion_reason.is_none()
        });
        candidates
            .sorted_by_key(|&(_, header)| Reverse(header))
            .find(|&(index, header)| self.is_amount(index, header))
            .map(|(index, _)| index)
    }

    /// Returns the rule for totaling the column at `index`, or `None` if its lines are simply
    /// summed. `is_amount` is whether the column is the result of [`Self::find_amount_column`].
    pub(crate) fn infer_rule(&self, index: usize, is_amount: bool) -> Option<AmountRule> {
        let get_name = |index: usize| self.columns[index].name.clone();
        if let Some(orders) = self.orders.filter(|orders| self.is_per_order(index, orders)) {
            return Some(AmountRule::OncePer(get_name(orders.column_index)));
        }
        let header = HeaderWords::new(&self.columns[index].name).classify_amount();
        let quantity_index = self.find_quantity_column(index, header)?;
        ((is_amount || header != AmountHeader::Unknown)
            && self.is_per_unit(index, header, quantity_index))
        .then(|| AmountRule::TimesQuantity(get_name(quantity_index)))
    }

    fn is_amount(&self, index: usize, header: AmountHeader) -> bool {
        use AmountHeader::*;
        let column = &self.columns[index];
        if self.is_constant[index] {
            // A constant column still qualifies as a price if the quantity varies, or as the total
            // of an entity's only order.
            return match header {
                Price | UnitPrice => self
                    .find_quantity_column(index, header)
                    .is_some_and(|index| !self.is_constant[index]),
                _ => self.orders.is_some_and(|orders| {
                    self.is_constant[orders.column_index]
                        && HeaderWords::new(&column.name).is_order_level()
                }),
            };
        }
        let has_quantity = || self.find_quantity_column(index, header).is_some();
        let is_sales_table = || self.has_order_header || column.value_format.is_currency();
        match header {
            Adjustment => is_sales_table() || HeaderWords::new(&column.name).is_money(),
            // Outside a sales table, these headers may denote measurements.
            Value => is_sales_table() || has_quantity(),
            Total => is_sales_table() || has_quantity() || self.infer_rule(index, true).is_some(),
            UnitPrice => has_quantity() || HeaderWords::new(&column.name).is_money(),
            Quantity => is_sales_table() || !column.name.to_lowercase().contains("units"),
            Unknown => column.value_format.is_currency() || self.has_amount_like_values(index),
            Amount => !self.is_quantity_named_amount(index),
            _ => true,
        }
    }

    /// Returns whether the column at `index`, whose header is uninformative, has two-decimal values
    /// that behave as a price or a total.
    fn has_amount_like_values(&self, index: usize) -> bool {
        let iter_values =
            || self.columns[index].as_numbers().iter().filter(|value| !value.is_nan());
        let has_cents = iter_values().any(|value| value.fract() != 0.0)
            && iter_values().all(|value| (value * 100.0 - (value * 100.0).round()).abs() < 1e-4);
        let quantity_index = self.find_quantity_column(index, AmountHeader::Unknown);
        has_cents
            && (self.has_order_header || quantity_index.is_some())
            && (self.infer_rule(index, true).is_some()
                || quantity_index.is_some_and(|quantity_index| {
                    is_multiple_of_factor(
                        &self.collect_observations(index, quantity_index).concat(),
                    )
                }))
    }

    /// Returns whether the column at `index` is named `amount`, but holds integers too small to be
    /// totals of a price column.
    fn is_quantity_named_amount(&self, index: usize) -> bool {
        let column = &self.columns[index];
        let is_far_below = |price: &ParsedColumn| {
            let is_below = |&line: &usize| {
                column
                    .get_number(line)
                    .zip(price.get_number(line))
                    .is_some_and(|(count, price)| 2.0 * count.abs() < price.abs())
            };
            4 * (0..self.source_table.row_count()).filter(is_below).count()
                >= self.source_table.row_count()
        };
        column.name.trim().eq_ignore_ascii_case("amount")
            && column.value_format.is_unitless()
            && column.as_numbers().iter().all(|value| value.is_nan() || value.fract() == 0.0)
            && self.columns.iter().filter(|other| is_price(other)).any(is_far_below)
    }

    fn is_per_order(&self, index: usize, orders: &OrderGroups) -> bool {
        let (column, header) = (&self.columns[index], HeaderWords::new(&self.columns[index].name));
        let is_keyed_by_date = self.columns[orders.column_index].kind == Kind::Date;
        // An order of several identical items also repeats one value, but that value is determined
        // by the product.
        let is_fixed_by_product = || {
            let observations = orders.iter().flat_map(|lines| {
                let line_count = Some(lines.len() as f64);
                (lines.iter()).filter_map(move |&line| {
                    LineObservation::new(line, column.get_number(line), line_count)
                })
            });
            compare_within_products(&observations.collect_vec(), self.get_product_keys())
                == Some(FactorScaling::Independent)
        };
        if header.is_order_level() {
            // Without an order identifier, two lines with the same date may be separate orders.
            return orders.is_constant_within(column)
                && (!is_keyed_by_date || orders.has_multiline_order());
        }
        !header.is_line_level()
            && !is_price(column)
            && orders.is_constant_within(column)
            && (header.classify_amount() == AmountHeader::Adjustment || !is_fixed_by_product())
    }

    /// Returns the index of the quantity column for which the column at `index` could be the unit
    /// price.
    fn find_quantity_column(&self, index: usize, header: AmountHeader) -> Option<usize> {
        let min_rank = match header {
            AmountHeader::UnitPrice => QuantityHeader::Measure,
            AmountHeader::Price => QuantityHeader::Count,
            _ => QuantityHeader::Quantity,
        };
        let rank_column = |(other_index, column): (usize, &ParsedColumn)| {
            let header_words = HeaderWords::new(&column.name);
            let rank = header_words.classify_quantity().or_else(|| {
                self.is_quantity_named_amount(other_index).then_some(QuantityHeader::Count)
            })?;
            let is_usable = other_index != index
                && column.has_numeric_values()
                && column.gaps() < self.source_table.row_count()
                && rank >= min_rank;
            is_usable.then_some((Reverse(rank), header_words.is_total(), other_index))
        };
        self.columns.iter().enumerate().filter_map(rank_column).min().map(|(.., index)| index)
    }

    /// Returns whether the column at `index` is per unit of the column at `quantity_index`. Exact
    /// relations between the values take precedence, then their elasticity, then `header`.
    fn is_per_unit(&self, index: usize, header: AmountHeader, quantity_index: usize) -> bool {
        use AmountHeader::*;
        if matches!(header, Adjustment | Quantity | Paid | Total | Revenue | Sales) {
            return false;
        }
        let observations_by_entity = self.collect_observations(index, quantity_index);
        let observations = observations_by_entity.concat();
        if let Some(scaling) = compare_within_products(&observations, self.get_product_keys()) {
            return scaling == FactorScaling::Independent;
        }
        !is_multiple_of_factor(&observations)
            && match header {
                UnitPrice | ListPrice => true,
                Price => {
                    test_elasticity(&observations_by_entity) != Some(FactorScaling::Proportional)
                }
                Cost => {
                    test_elasticity(&observations_by_entity) == Some(FactorScaling::Independent)
                }
                _ => false,
            }
    }

    fn collect_observations(
        &self,
        index: usize,
        quantity_index: usize,
    ) -> Vec<Vec<LineObservation>> {
        let (column, quantity) = (&self.columns[index], &self.columns[quantity_index]);
        let create_observation = |&line: &usize| {
            LineObservation::new(line, column.get_number(line), quantity.get_number(line))
        };
        self.entity_lines
            .iter()
            .map(|lines| lines.iter().filter_map(create_observation).collect())
            .collect()
    }

    fn get_product_keys(&self) -> &[EncodedKeys] {
        let may_identify_products = |&index: &usize| {
            let column = &self.columns[index];
            !self.is_constant[index]
                && self.orders.is_none_or(|orders| orders.column_index != index)
                && column.kind != Kind::Date
                && (column.kind != Kind::Number || HeaderWords::new(&column.name).is_product_code())
        };
        self.product_keys.get_or_init(|| {
            let indices = (0..self.source_table.column_names().len()).filter(may_identify_products);
            indices.map(|index| EncodedKeys::new(self.source_table, index, |_| true)).collect()
        })
    }
}

/// Returns whether `column` is numeric and its header denotes a price.
pub(crate) fn is_price(column: &Column) -> bool {
    use AmountHeader::*;
    column.has_numeric_values()
        && matches!(HeaderWords::new(&column.name).classify_amount(), ListPrice | Price | UnitPrice)
}
