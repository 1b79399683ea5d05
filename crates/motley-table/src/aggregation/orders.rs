//! Groups lines into orders, and tests whether a column is constant within each order.

use itertools::Itertools;

use super::headers::{AmountHeader, HeaderWords, find_order_noun};
use super::keys::{EncodedKeys, count_equal_pairs};
use crate::data::{Column, Kind, MISSING_CODE};
use crate::read::{ParsedColumn, SourceTable};

/// The proportion of orders in which a property must hold, which allows for corrections and errors.
const MIN_CONSISTENT_PROPORTION: f64 = 0.9;
/// Repeated values count as evidence only if their probability under chance is below this.
const SIGNIFICANCE_LEVEL: f64 = 0.05;

/// The lines of a table, grouped by entity and then by a key column.
pub(crate) struct OrderGroups {
    /// The index of the key column.
    pub column_index: usize,
    /// For each entity, the line indices of each order.
    orders_by_entity: Vec<Vec<Vec<usize>>>,
}

impl OrderGroups {
    /// Groups each entity's lines in `entity_lines` by the column at `column_index`.
    pub(crate) fn new(
        source_table: &SourceTable,
        column_index: usize,
        entity_lines: &[Vec<usize>],
    ) -> Self {
        let keys = EncodedKeys::new(source_table, column_index, |_| true);
        let orders_by_entity = entity_lines.iter().map(|lines| keys.group_lines(lines)).collect();
        Self { column_index, orders_by_entity }
    }

    /// Groups by the column among `candidates` whose header denotes an order identifier. A column
    /// with repeated values is preferred.
    pub(crate) fn find_by_header(
        source_table: &SourceTable,
        columns: &[ParsedColumn],
        candidates: impl Iterator<Item = usize>,
        entity_lines: &[Vec<usize>],
    ) -> Option<Self> {
        candidates
            .filter(|&index| columns[index].kind != Kind::Date)
            .filter(|&index| find_order_noun(&columns[index].name).is_some())
            .map(|index| Self::new(source_table, index, entity_lines))
            .min_by_key(|orders| !orders.has_multiline_order())
    }

    /// Groups by the first code column among `candidates` whose values repeat, each within one
    /// entity and on one day of `date_column`.
    pub(crate) fn find_by_values(
        source_table: &SourceTable,
        columns: &[ParsedColumn],
        candidates: impl Iterator<Item = usize>,
        entity_lines: &[Vec<usize>],
        date_column: Option<&Column>,
    ) -> Option<Self> {
        let is_code = |column: &Column| {
            column.kind != Kind::Date
                && column.as_numbers().iter().all(|number| number.is_nan() || number.fract() == 0.0)
                && HeaderWords::new(&column.name).classify_amount() == AmountHeader::Unknown
        };
        candidates.filter(|&index| is_code(&columns[index])).find_map(|index| {
            let keys = EncodedKeys::new(source_table, index, |_| true);
            let orders_by_entity =
                entity_lines.iter().map(|lines| keys.group_lines(lines)).collect();
            let orders = Self { column_index: index, orders_by_entity };
            let key_codes = entity_lines.iter().flatten().map(|&line| keys.codes[line]);
            let key_count = key_codes.filter(|&code| code != MISSING_CODE).unique().count();
            let is_nested =
                key_count as f64 >= MIN_CONSISTENT_PROPORTION * orders.iter().count() as f64;
            let is_on_one_date = |date_column: &Column| {
                let (constant_count, order_count) = orders
                    .count_constant_orders(|line| date_column.values.get(line).map(f64::floor));
                constant_count as f64 >= MIN_CONSISTENT_PROPORTION * order_count as f64
            };
            (is_nested && orders.has_multiline_order() && date_column.is_none_or(is_on_one_date))
                .then_some(orders)
        })
    }

    /// Iterates over the line indices of each order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Vec<usize>> {
        self.orders_by_entity.iter().flatten()
    }

    /// Returns whether any order has more than one line.
    pub(crate) fn has_multiline_order(&self) -> bool {
        self.iter().any(|lines| lines.len() > 1)
    }

    /// Returns whether `column` is constant within orders. An order-level or total header lowers
    /// the required evidence.
    pub(crate) fn is_constant_within(&self, column: &Column) -> bool {
        let header = HeaderWords::new(&column.name);
        let (constant_count, order_count) =
            self.count_constant_orders(|line| column.get_number(line));
        if header.is_order_level() {
            return 2 * constant_count > order_count || order_count == 0;
        }
        if order_count == 0
            || (constant_count as f64) < MIN_CONSISTENT_PROPORTION * order_count as f64
        {
            return false;
        }
        let tie_probability = self.estimate_tie_probability(column);
        header.classify_amount() == AmountHeader::Total && tie_probability <= 0.5
            || constant_count > 1
                && libm::pow(tie_probability, constant_count as f64) < SIGNIFICANCE_LEVEL
    }

    /// Returns the number of multi-value orders whose values are all equal, and the number of
    /// multi-value orders.
    fn count_constant_orders(&self, get_value: impl Fn(usize) -> Option<f64>) -> (usize, usize) {
        let (mut constant_count, mut order_count) = (0, 0);
        for lines in self.iter() {
            let mut values = lines.iter().filter_map(|&line| get_value(line));
            if values.clone().nth(1).is_some() {
                order_count += 1;
                constant_count += usize::from(values.all_equal());
            }
        }
        (constant_count, order_count)
    }

    /// Estimates the probability that two orders of one entity have the same value in `column`,
    /// with Laplace smoothing.
    fn estimate_tie_probability(&self, column: &Column) -> f64 {
        let get_value = |lines: &Vec<usize>| {
            lines.iter().filter_map(|&line| column.get_number(line)).reduce(f64::max)
        };
        let values = self.orders_by_entity.iter().enumerate().flat_map(|(entity, orders)| {
            orders.iter().filter_map(get_value).map(move |value| (entity, value.to_bits()))
        });
        let pair_count = count_equal_pairs(values.clone().map(|(entity, _)| entity));
        (count_equal_pairs(values) + 1) as f64 / (pair_count + 2) as f64
    }
}
