//! Parses numbers with locale-specific separators, signs, currencies and units.

use unicode_normalization::UnicodeNormalization;

use super::{missing, unit};
use crate::data::{is_currency, is_digits};
use crate::read::DecimalMark;

const MINUS_SIGNS: [char; 3] = ['-', '−', '–'];
/// Characters that can be thousands separators but never decimal marks.
const THOUSANDS_SEPARATORS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// A parsed numeric cell. Its value depends on the decimal mark and unit of its column.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct NumberLiteral<'a> {
    pub magnitude: Magnitude<'a>,
    pub is_negative: bool,
    /// Whether the number is in parentheses, which is the accounting notation for a negative value.
    pub is_parenthesized: bool,
    /// Whether the number is a censored value such as `<5`.
    pub is_censored: bool,
    /// The currency or symbol before the digits.
    pub prefix: &'a str,
    /// The unit, currency or multiplier after the digits.
    pub suffix: &'a str,
}

/// The unsigned part of a numeric cell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Magnitude<'a> {
    /// The digits with their separators, and a decimal exponent.
    Digits(&'a str, i32),
    /// A length in feet and inches, such as `5'7"`, converted to inches.
    Inches(f64),
    /// The value of a sum such as `88+2` (a rating plus a bonus).
    Sum(f64),
    /// The accounting notation for zero, `$ -`.
    #[default]
    Dash,
}

impl<'a> NumberLiteral<'a> {
    /// Parses a trimmed `cell`, or returns `None` if it is not a number under either decimal mark.
    pub(crate) fn parse(cell: &'a str) -> Option<Self> {
        if cell.len() > 64 {
            return None;
        }
        let Some(first_digit_index) = cell.find(|c: char| c.is_ascii_digit()) else {
            return Self::parse_accounting_zero(cell);
        };
        if let Some(magnitude) = parse_feet_and_inches(cell).or_else(|| parse_sum(cell)) {
            return Some(Self { magnitude, ..Self::default() });
        }
        // A point or comma before the first digit is a decimal mark, unless it ends an
        // abbreviation, as in `Rs.50`.
        let start = match cell[..first_digit_index].strip_suffix(['.', ',']) {
            Some(leading_text) if !leading_text.ends_with(char::is_alphabetic) => {
                leading_text.len()
            }
            _ => first_digit_index,
        };
        let (leading_text, rest) = cell.split_at(start);
        let is_number_character = |c: char| {
            c.is_ascii_digit() || c == '.' || c == ',' || THOUSANDS_SEPARATORS.contains(&c)
        };
        let digits =
            rest[..rest.find(|c| !is_number_character(c)).unwrap_or(rest.len())].trim_end();
        let (exponent, trailing_text) = parse_exponent(&rest[digits.len()..]);

        let number = Self { magnitude: Magnitude::Digits(digits, exponent), ..Self::default() };
        let number = number.with_affixes(leading_text, trailing_text)?;
        DecimalMark::ALL
            .iter()
            .any(|&decimal_mark| number.is_valid_with(decimal_mark))
            .then_some(number)
    }

    fn parse_accounting_zero(cell: &'a str) -> Option<Self> {
        let is_dash = |c: char| missing::is_dash(c.encode_utf8(&mut [0; 4]));
        let (prefix, suffix) = cell.split_once(is_dash).map(|(a, b)| (a.trim(), b.trim()))?;
        let is_only_currency = |text: &str, other: &str| other.is_empty() && is_currency(text);
        (is_only_currency(prefix, suffix) || is_only_currency(suffix, prefix)).then_some(Self {
            prefix,
            suffix,
            ..Self::default()
        })
    }

    /// Parses `leading_text` and `trailing_text`, which surround the digits. Signs and parentheses
    /// may be on either side of a currency: `-$5`, `$-5`, `$(5)`, `(5 €)`.
    fn with_affixes(
        mut self,
        mut leading_text: &'a str,
        mut trailing_text: &'a str,
    ) -> Option<Self> {
        if let Some(rest) = leading_text.strip_prefix(['<', '>', '≤', '≥']) {
            self.is_censored = true;
            leading_text = rest.trim_start_matches('=');
        }
        self.is_parenthesized = strip_affix(&mut leading_text, &['(']);
        if self.is_parenthesized != strip_affix(&mut trailing_text, &[')']) {
            return None;
        }
        // In `5,-` the dash means zero cents, not a negative sign.
        let ends_with_separator =
            matches!(self.magnitude, Magnitude::Digits(digits, _) if digits.ends_with(['.', ',']));
        let can_end_in_dash = ends_with_separator || trailing_text.chars().count() == 1;
        let has_trailing_dash = can_end_in_dash && strip_affix(&mut trailing_text, &MINUS_SIGNS);
        let has_minus = strip_affix(&mut leading_text, &MINUS_SIGNS)
            || (has_trailing_dash && !ends_with_separator);
        if !has_minus {
            strip_affix(&mut leading_text, &['+']);
        }
        self.is_negative = has_minus || self.is_parenthesized;
        (self.prefix, self.suffix) = (leading_text.trim(), trailing_text.trim());
        if ends_with_separator
            && self.suffix.starts_with(char::is_alphabetic)
            && !is_currency(self.suffix)
        {
            // A cell such as `1. Poor` is a numbered label, not a number with a unit.
            return None;
        }
        let is_valid_prefix =
            unit::is_empty_or_symbol(self.prefix) || self.prefix == "%" || is_currency(self.prefix);
        (is_valid_prefix && (unit::is_empty_or_symbol(self.suffix) || unit::is_unit(self.suffix)))
            .then_some(self)
    }

    /// Returns whether the digits are well formed under `decimal_mark`.
    fn is_valid_with(&self, decimal_mark: DecimalMark) -> bool {
        let Magnitude::Digits(digits, _) = self.magnitude else { return true };
        let (integer_part, decimals) =
            digits.split_once(decimal_mark.symbol()).unwrap_or((digits, ""));
        decimals.bytes().all(|byte| byte.is_ascii_digit())
            && (integer_part.bytes().all(|byte| byte.is_ascii_digit())
                || has_valid_digit_groups(integer_part))
    }

    /// Returns the decimal mark if the digits are well formed under only one of the two.
    pub(crate) fn find_unambiguous_mark(&self) -> Option<DecimalMark> {
        DecimalMark::ALL
            .iter()
            .copied()
            .find(|decimal_mark| !self.is_valid_with(decimal_mark.to_opposite()))
    }

    /// Returns the separator of a number such as `1,234`, where it could be a decimal mark or a
    /// thousands separator.
    pub(crate) fn find_ambiguous_mark(&self) -> Option<DecimalMark> {
        let Magnitude::Digits(digits, _) = self.magnitude else { return None };
        let decimal_mark = DecimalMark::ALL
            .iter()
            .copied()
            .find(|decimal_mark| digits.contains(decimal_mark.symbol()))?;
        self.find_unambiguous_mark().is_none().then_some(decimal_mark)
    }

    /// Returns the value under `decimal_mark`, multiplied by 10^`power`, or `None` if it is not
    /// finite. Digits that are invalid under `decimal_mark` are parsed with the other one.
    pub(crate) fn compute_value(&self, decimal_mark: DecimalMark, power: i32) -> Option<f64> {
        let magnitude = match self.magnitude {
            Magnitude::Digits(digits, exponent) => {
                let decimal_mark = if self.is_valid_with(decimal_mark) {
                    decimal_mark
                } else {
                    decimal_mark.to_opposite()
                }
                .symbol();
                let characters =
                    digits.chars().filter(|&c| c.is_ascii_digit() || c == decimal_mark);
                let mut normalized_text: String =
                    characters.map(|c| if c == decimal_mark { '.' } else { c }).collect();
                // Parsing the exponent together with the digits avoids a rounding error: `1.1K` is
                // exactly 1100.
                if exponent + power != 0 {
                    normalized_text = format!("{normalized_text}e{}", exponent + power);
                }
                normalized_text.parse().ok()?
            }
            Magnitude::Inches(value) | Magnitude::Sum(value) => value,
            Magnitude::Dash => 0.0,
        };
        // Subtracting from zero avoids a negative zero.
        magnitude.is_finite().then_some(if self.is_negative { 0.0 - magnitude } else { magnitude })
    }
}

/// Trims `text` and removes one of `characters` from its start or end. Returns whether one was
/// removed.
fn strip_affix(text: &mut &str, characters: &[char]) -> bool {
    let trimmed_text = text.trim();
    let rest =
        trimmed_text.strip_prefix(characters).or_else(|| trimmed_text.strip_suffix(characters));
    *text = rest.unwrap_or(trimmed_text);
    rest.is_some()
}

/// Returns whether `integer_part` is grouped with a single separator, in threes or in the Indian
/// system (twos before a final three).
fn has_valid_digit_groups(integer_part: &str) -> bool {
    let Some(separator) = integer_part.chars().find(|c| !c.is_ascii_digit()) else { return false };
    let Some((first, rest)) = integer_part.split_once(separator) else { return false };
    let (middle, last) =
        rest.rsplit_once(separator).map_or((None, rest), |(middle, last)| (Some(middle), last));
    let has_length = |group: &str, length| group.len() == length && is_digits(group);
    let have_middle_length = |length| {
        middle.is_none_or(|groups| groups.split(separator).all(|group| has_length(group, length)))
    };
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && has_length(last, 3)
        && (have_middle_length(3) || (separator == ',' && have_middle_length(2)))
}

/// Parses a leading exponent such as `e-5` from `text`. Returns it with the remaining text, or `(0,
/// text)` if there is none.
fn parse_exponent(text: &str) -> (i32, &str) {
    let exponent_and_rest = text.strip_prefix(['e', 'E']).and_then(|signed_text| {
        let after_minus = signed_text.strip_prefix(MINUS_SIGNS);
        let unsigned_text =
            after_minus.or_else(|| signed_text.strip_prefix('+')).unwrap_or(signed_text);
        let rest = unsigned_text.trim_start_matches(|c: char| c.is_ascii_digit());
        let magnitude =
            i32::from(unsigned_text[..unsigned_text.len() - rest.len()].parse::<u16>().ok()?);
        Some((if after_minus.is_some() { -magnitude } else { magnitude }, rest))
    });
    exponent_and_rest.unwrap_or((0, text))
}

fn parse_feet_and_inches(cell: &str) -> Option<Magnitude<'static>> {
    let (feet, inches) = cell.split_once(['\'', '’', '′'])?;
    let inches = inches.trim_end_matches(['"', '”', '″', '\'']).trim_start();
    let is_short = feet.len() == 1 && inches.bytes().take_while(u8::is_ascii_digit).count() <= 2;
    let inches =
        if inches.is_empty() { 0.0 } else { parse_plain_number(inches, DecimalMark::Point)? };
    let feet = f64::from(feet.parse::<u8>().ok()?);
    (is_short && (0.0..12.0).contains(&inches)).then_some(Magnitude::Inches(12.0 * feet + inches))
}

fn parse_sum(cell: &str) -> Option<Magnitude<'static>> {
    let (base, bonus) = cell.split_once('+').filter(|(a, b)| is_digits(a) && is_digits(b))?;
    Some(Magnitude::Sum(base.parse::<f64>().ok()? + bonus.parse::<f64>().ok()?))
}

/// Converts full-width digits and signs in `cell` to ASCII. Returns `None` if it has no full-width
/// digits, or has letters other than `年月日円`.
pub(crate) fn normalize_full_width(cell: &str) -> Option<String> {
    let has_wide_digits =
        !cell.is_ascii() && cell.contains(|character| ('０'..='９').contains(&character));
    let is_allowed = |character: char| !character.is_alphabetic() || "年月日円".contains(character);
    (has_wide_digits && cell.chars().all(is_allowed)).then(|| cell.nfkc().collect())
}

/// Parses a `cell` that contains only digits, an optional minus sign and `decimal_mark`.
pub(crate) fn parse_plain_number(cell: &str, decimal_mark: DecimalMark) -> Option<f64> {
    let unsigned_text = cell.strip_prefix('-').unwrap_or(cell);
    let is_number_byte =
        |byte: u8| byte.is_ascii_digit() || char::from(byte) == decimal_mark.symbol();
    if cell.len() > 64 || !unsigned_text.bytes().all(is_number_byte) {
        return None;
    }
    let value: f64 = match decimal_mark {
        DecimalMark::Point => cell.parse().ok()?,
        DecimalMark::Comma => cell.replace(',', ".").parse().ok()?,
    };
    // Adding zero converts a negative zero to a positive zero.
    Some(value + 0.0)
}

/// Returns the majority decimal mark among the unambiguous `cells`, or `None` on a tie. All cells
/// are counted, so the result is independent of row order. If `has_only_points` is set, no cell can
/// imply a comma, and the search stops at the first match.
pub(crate) fn find_majority_decimal_mark<'a>(
    mut cells: impl Iterator<Item = &'a str>,
    has_only_points: bool,
) -> Option<DecimalMark> {
    if has_only_points {
        return cells.find_map(detect_unambiguous_mark);
    }
    let to_vote = |decimal_mark| if decimal_mark == DecimalMark::Point { 1 } else { -1 };
    match cells.filter_map(detect_unambiguous_mark).map(to_vote).sum::<i64>() {
        0 => None,
        1.. => Some(DecimalMark::Point),
        _ => Some(DecimalMark::Comma),
    }
}

/// Returns whether `text` has three digits between two points. This is the only way in which a
/// number without a comma can imply a decimal comma.
// Browsers apply optimized WebAssembly code only from the next call, so this function is called
// once per chunk and is not inlined.
#[inline(never)]
pub(crate) fn has_points_as_thousands(text: &str) -> bool {
    let is_digit_group = |&[before, a, b, c, after]: &[u8; 5]| {
        (before == b'.')
            & a.is_ascii_digit()
            & b.is_ascii_digit()
            & c.is_ascii_digit()
            & (after == b'.')
    };
    // The fold is branch-free, so it is vectorized.
    text.as_bytes()
        .array_windows()
        .fold(false, |has_match, window| has_match | is_digit_group(window))
}

/// Equivalent to [`NumberLiteral::find_unambiguous_mark`] on the parsed `cell`, with a fast path
/// for simple decimals.
pub(crate) fn detect_unambiguous_mark(cell: &str) -> Option<DecimalMark> {
    let mark_index = cell.bytes().position(|byte| matches!(byte, b'.' | b','))?;
    let (integer_part, decimals) = (&cell[..mark_index], &cell[mark_index + 1..]);
    let integer_part = integer_part.strip_prefix('-').unwrap_or(integer_part);
    if !is_digits(integer_part) || !is_digits(decimals) {
        return NumberLiteral::parse(cell)?.find_unambiguous_mark();
    }
    let can_be_thousands =
        decimals.len() == 3 && integer_part.len() <= 3 && !integer_part.starts_with('0');
    let decimal_mark =
        if cell.as_bytes()[mark_index] == b'.' { DecimalMark::Point } else { DecimalMark::Comma };
    (!can_be_thousands).then_some(decimal_mark)
}
