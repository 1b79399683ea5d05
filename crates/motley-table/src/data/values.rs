//! Storage for the values of a column.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// The level code of a missing value.
pub const MISSING_CODE: u32 = u32::MAX;

/// The values of a column, one per row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Values {
    /// Numbers, with NaN for a missing value. Dates are stored as days since 1970-01-01.
    Numbers(Vec<f64>),
    /// Categorical values. Each code is an index into `levels`, or `u32::MAX` for a missing value.
    /// Ordinal levels are sorted from lowest to highest, and nominal levels alphabetically.
    Levels {
        /// The level names.
        levels: Vec<String>,
        /// One level code per row.
        codes: Vec<u32>,
    },
    /// No values are stored. Used for identifier and text columns.
    Unread,
}

impl Values {
    /// Returns the number of stored values, which is 0 for [`Self::Unread`].
    #[doc(hidden)]
    pub fn row_count(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Levels { codes, .. } => codes.len(),
            Self::Unread => 0,
        }
    }

    /// Returns the number or level code in `row`, or `None` if it is missing.
    #[inline]
    pub fn get(&self, row: usize) -> Option<f64> {
        match self {
            Self::Numbers(numbers) => Some(numbers[row]).filter(|number| !number.is_nan()),
            Self::Levels { codes, .. } => (codes[row] != MISSING_CODE).then(|| codes[row].into()),
            Self::Unread => None,
        }
    }

    /// Returns a copy in which the rows that satisfy `is_masked` are missing. Levels that no longer
    /// occur are removed.
    pub(super) fn mask_rows(&self, is_masked: impl Fn(usize) -> bool) -> Self {
        match self {
            Self::Numbers(numbers) => {
                let mask_number = |(row, &number)| if is_masked(row) { f64::NAN } else { number };
                Self::Numbers(numbers.iter().enumerate().map(mask_number).collect())
            }
            Self::Levels { levels, codes } => {
                let mask_code = |(row, &code)| if is_masked(row) { MISSING_CODE } else { code };
                let codes = codes.iter().enumerate().map(mask_code).collect_vec();
                let remaining_codes = codes
                    .iter()
                    .filter(|&&code| code != MISSING_CODE)
                    .unique()
                    .sorted()
                    .collect_vec();
                let recode = |code| {
                    remaining_codes.binary_search(&code).map_or(MISSING_CODE, |index| index as u32)
                };
                Self::Levels {
                    levels: remaining_codes
                        .iter()
                        .map(|&&code| levels[code as usize].clone())
                        .collect(),
                    codes: codes.iter().map(recode).collect(),
                }
            }
            Self::Unread => Self::Unread,
        }
    }

    /// Returns the values at the indices `rows`. Each `None` yields a missing value.
    #[doc(hidden)]
    pub fn select_rows(&self, rows: impl Iterator<Item = Option<usize>>) -> Self {
        match self {
            Self::Numbers(numbers) => {
                Self::Numbers(rows.map(|row| row.map_or(f64::NAN, |row| numbers[row])).collect())
            }
            Self::Levels { levels, codes } => Self::Levels {
                levels: levels.clone(),
                codes: rows.map(|row| row.map_or(MISSING_CODE, |row| codes[row])).collect(),
            },
            Self::Unread => Self::Unread,
        }
    }

    /// Returns whether there are at least two distinct non-missing values.
    pub fn vary(&self) -> bool {
        match self {
            Self::Numbers(numbers) => !numbers.iter().filter(|number| !number.is_nan()).all_equal(),
            Self::Levels { codes, .. } => {
                !codes.iter().filter(|&&code| code != MISSING_CODE).all_equal()
            }
            Self::Unread => false,
        }
    }

    /// Returns the number of missing values.
    pub fn gaps(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.iter().filter(|value| value.is_nan()).count(),
            Self::Levels { codes, .. } => {
                codes.iter().filter(|&&code| code == MISSING_CODE).count()
            }
            Self::Unread => 0,
        }
    }
}

/// Returns the minimum and maximum of the non-NaN `values`, or `None` if there are none. Unlike
/// `Itertools::minmax`, it does not compare adjacent elements, which causes branch mispredictions.
pub fn find_min_max(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    let extend_range = |(min, max), value: f64| {
        (if value < min { value } else { min }, if value > max { value } else { max })
    };
    Some(values.fold((f64::INFINITY, f64::NEG_INFINITY), extend_range))
        .filter(|(min, max)| min <= max)
}

/// Returns the quantiles of `values` at `probabilities`, by nearest rank, or `None` if there are no
/// values.
pub(crate) fn compute_quantiles<const N: usize>(
    values: impl Iterator<Item = f64>,
    probabilities: [f64; N],
) -> Option<[f64; N]> {
    let mut values = values.collect_vec();
    let last_index = values.len().checked_sub(1)? as f64;
    Some(probabilities.map(|probability| {
        *values
            .select_nth_unstable_by((probability * last_index).round() as usize, f64::total_cmp)
            .1
    }))
}
