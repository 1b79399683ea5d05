//! Candidate formulas that parse a numeric column, both in its source format and as a database
//! prints numbers.

use std::collections::{BTreeMap, BTreeSet};

use motley_table::read::DecimalMark;

use super::expression::Expr;
use super::numeric_cast::DIGITS;

/// Returns the candidate formulas for `cells`, pairs of text and parsed value, from simplest to
/// most complex: a decimal number, feet and inches, and a sum such as `90+3`.
pub(crate) fn build_candidate_formulas(
    cells: &[(&str, f64)],
    decimal_mark: DecimalMark,
) -> Vec<Expr> {
    let text = Expr::from_cell();
    let parse_decimal =
        || build_decimal_formula(&FormatCharacters::from_cells(cells, decimal_mark), decimal_mark);
    let multipliers = find_suffix_multipliers(cells, &parse_decimal());
    let parse_second_number = || text.trim_start(DIGITS).trim_start("+' ").parse_leading_digits();
    vec![
        if multipliers.is_empty() {
            parse_decimal()
        } else {
            parse_decimal() * build_multiplier_formula(&multipliers)
        },
        text.is_like("%'%").select_branch(
            text.parse_leading_digits() * 12.0 + parse_second_number().coalesce(0.0),
            parse_decimal(),
        ),
        text.is_like("%_+_%")
            .select_branch(text.parse_leading_digits() + parse_second_number(), parse_decimal()),
    ]
}

/// The characters in a column's cells other than digits, signs and the decimal mark.
#[derive(Default)]
struct FormatCharacters {
    /// Characters before or after the digits, such as currency symbols or parentheses.
    affixes: BTreeSet<char>,
    thousands_separators: BTreeSet<char>,
}

impl FormatCharacters {
    fn from_cells(cells: &[(&str, f64)], decimal_mark: DecimalMark) -> Self {
        let mut characters = Self::default();
        for (cell, _) in cells {
            let digits = cell.trim_matches(|character: char| !character.is_ascii_digit());
            characters
                .thousands_separators
                .extend(digits.chars().filter(|character| !character.is_alphanumeric()));
            characters.affixes.extend(cell.split(digits).flat_map(str::chars));
        }
        let is_numeric_syntax =
            |character: &char| [decimal_mark.symbol(), '.', '-', '+'].contains(character);
        characters
            .affixes
            .retain(|character| !is_numeric_syntax(character) && !character.is_ascii_digit());
        characters
            .thousands_separators
            .retain(|character| ![decimal_mark.symbol(), '-', '+'].contains(character));
        if decimal_mark == DecimalMark::Point && !characters.affixes.is_empty() {
            // New rows may have a thousands separator even if all values so far are below 1,000.
            characters.thousands_separators.insert(',');
        }
        characters
    }
}

fn build_decimal_formula(
    FormatCharacters { affixes, thousands_separators }: &FormatCharacters,
    decimal_mark: DecimalMark,
) -> Expr {
    let (text, mut digits) = (Expr::from_cell(), Expr::from_cell());
    if !affixes.is_empty() {
        digits = digits.trim(&(String::from_iter(affixes) + " ()+-"));
    }
    for &character in thousands_separators {
        let stripped_digits = digits.replace(character, "");
        digits = match character {
            // If the database stores the column as numbers, it prints a point as the decimal mark.
            '.' => {
                let ungrouped_digits =
                    digits.is_like("0.%").select_branch(digits.clone(), stripped_digits.clone());
                digits.is_like("%,%").select_branch(
                    stripped_digits,
                    digits.is_like("%.___").select_branch(ungrouped_digits, digits),
                )
            }
            _ => stripped_digits,
        };
    }
    if decimal_mark == DecimalMark::Comma {
        digits = digits.replace(',', ".");
    }
    if affixes.is_empty() {
        return digits.parse_number();
    }
    let sign_from_hyphen = text
        .to_lowercase()
        .is_like("%e-%")
        .select_branch(1.0, text.is_like("%-%").select_branch(-1.0, 1.0));
    let negative_signs =
        ['(', '−', '–'].into_iter().filter(|sign| *sign == '(' || affixes.contains(sign));
    digits.parse_number()
        * negative_signs.fold(sign_from_hyphen, |rest, sign| {
            text.is_like(format!("%{sign}%")).select_branch(-1.0, rest)
        })
}

/// Finds the suffixes in `cells`, such as `k`, that multiply the result of `decimal_formula` by a
/// power of ten.
fn find_suffix_multipliers(cells: &[(&str, f64)], decimal_formula: &Expr) -> BTreeMap<String, f64> {
    let find_multiplier = |&(cell, value): &(&str, f64)| {
        let suffix = cell.rsplit(|character: char| !character.is_ascii_alphabetic()).next()?;
        let ratio = value
            / Some(suffix)
                .filter(|suffix| !suffix.is_empty())
                .and_then(|_| decimal_formula.evaluate_cell(cell))?;
        let power = libm::log10(ratio).round();
        (power.is_finite() && power != 0.0).then(|| (suffix.to_lowercase(), libm::exp10(power)))
    };
    cells.iter().filter_map(find_multiplier).collect()
}

fn build_multiplier_formula(multipliers: &BTreeMap<String, f64>) -> Expr {
    let text = Expr::from_cell().to_lowercase();
    let add_arm = |rest, (suffix, &multiplier): (&String, &f64)| {
        text.is_like(format!("%{suffix}")).select_branch(multiplier, rest)
    };
    multipliers.iter().fold(1.0.into(), add_arm)
}
