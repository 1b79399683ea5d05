//! Infers the currency or unit of a numeric column.

use std::collections::BTreeMap;

use super::source::DistinctCell;
use crate::read::cell::number::NumberLiteral;
use crate::read::cell::unit;

/// The most frequent currency or unit among the numbers of a column.
#[derive(Default)]
pub(crate) struct ColumnUnit<'a> {
    pub prefix: &'a str,
    pub suffix: &'a str,
    key: String,
    /// Whether suffixes such as `K` and `M` are multipliers. If the only such suffixes are `m`, `b`
    /// or `B` without a currency, they are units.
    has_multipliers: bool,
}

impl<'a> ColumnUnit<'a> {
    /// Infers the unit from `cells`, which pairs each distinct cell with its parsed literal.
    pub(crate) fn from_cells<'c>(
        cells: impl Iterator<Item = (&'c DistinctCell<'a>, &'c NumberLiteral<'a>)> + Clone,
    ) -> Self
    where
        'a: 'c,
    {
        let has_multipliers =
            cells.clone().any(|(_, number)| match unit::parse_multiplier(number.suffix) {
                Some((_, currency)) if !currency.is_empty() || !number.prefix.is_empty() => true,
                Some(_) => !matches!(number.suffix, "m" | "b" | "B"),
                None => false,
            });
        let suffix_parser = Self { has_multipliers, ..Self::default() };
        let mut counts = BTreeMap::new();
        for (cell, number) in cells {
            let (_, suffix) = suffix_parser.split_multiplier(number);
            if !number.prefix.is_empty() || !suffix.is_empty() {
                *counts.entry((number.prefix, suffix)).or_insert(0) += cell.row_count;
            }
        }
        let (prefix, suffix) =
            counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or_default().0;
        Self {
            prefix,
            suffix,
            key: unit::normalize_unit(&[prefix, suffix].concat()),
            has_multipliers,
        }
    }

    fn split_multiplier<'n>(&self, number: &NumberLiteral<'n>) -> (i32, &'n str) {
        unit::parse_multiplier(number.suffix)
            .filter(|_| self.has_multipliers)
            .unwrap_or((0, number.suffix))
    }

    /// Returns the power of ten by which to multiply `number`, or `None` if it has a different
    /// unit.
    pub(crate) fn get_exponent(&self, number: &NumberLiteral) -> Option<i32> {
        let (power, suffix) = self.split_multiplier(number);
        let affixes = (number.prefix, suffix);
        let has_same_unit = affixes == ("", "")
            || affixes == (self.prefix, self.suffix)
            || unit::normalize_unit(&[number.prefix, suffix].concat()) == self.key;
        has_same_unit.then_some(power)
    }
}
