//! Candidate formulas that parse a date column, both in its source format and as a database prints
//! dates. They compute days since 1970-01-01 with arithmetic only, because date parsing differs
//! between databases.

use std::collections::BTreeSet;
use std::iter::successors;
use std::ops::Range;

use itertools::Itertools;
use motley_table::data::SECONDS_PER_DAY;
use motley_table::read::{EPOCH_SERIAL_DAY, parse_month_name};

use super::expression::Expr;
use super::numeric_cast::DIGITS;

/// The indices of the year, month and day among the numeric fields of a cell.
type FieldOrder = [Option<usize>; 3];

const ISO_ORDER: FieldOrder = [Some(0), Some(1), Some(2)];
const NUMERIC_MONTH_ORDERS: [FieldOrder; 4] =
    [ISO_ORDER, [Some(2), Some(1), Some(0)], [Some(2), Some(0), Some(1)], [Some(1), Some(0), None]];
const NAMED_MONTH_ORDERS: [FieldOrder; 3] =
    [[Some(1), None, Some(0)], [Some(0), None, Some(1)], [Some(0), None, None]];
/// Ranges of numbers that the reader parses as dates: a bare year, a compact date such as
/// `20210315`, and a spreadsheet serial number.
const BARE_YEAR_RANGE: Range<f64> = 1_800.0..2_200.0;
const COMPACT_DATE_RANGE: Range<f64> = 19e6..21e6;
const SERIAL_DATE_RANGE: Range<f64> = 7_306.0..69_400.0;
const MONTH_ABBREVIATIONS: &str = "jan feb mar apr may jun jul aug sep oct nov dec";
/// The characters of a date without month names, and of a timestamp as a database prints it.
const NUMERIC_DATE_CHARACTERS: &str = "0123456789 -/.,:+TZ";
const SEPARATOR_CHARACTERS: &str = " -/.,:ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// Returns the candidate date formulas for `cells`, pairs of text and parsed value, from simplest
/// to most complex.
pub(crate) fn build_candidate_formulas(cells: &[(&str, f64)]) -> Vec<Expr> {
    let characters = cells.iter().flat_map(|(cell, _)| cell.chars());
    let non_ascii_characters: BTreeSet<_> =
        characters.filter(|character| !character.is_ascii()).collect();
    let separators = SEPARATOR_CHARACTERS.chars().chain(non_ascii_characters).collect::<String>();
    let build_date_formula = |order: FieldOrder, month: Option<Expr>| {
        let fields = extract_fields(&separators);
        let parse = |order, month| {
            let date = parse_date(&fields, order, month);
            let time_fields = &fields[order.iter().flatten().count()..];
            let time = Expr::from_cell()
                .is_like("%:%")
                .select_branch(compute_day_fraction(time_fields), Expr::new_null());
            date + time_fields[0].is_at_least(0.0).select_branch(time, 0.0) - parse_utc_offset()
        };
        match month {
            Some(month) => parse(order, Some(month)).coalesce(parse(ISO_ORDER, None)),
            None if order == ISO_ORDER => parse(ISO_ORDER, None),
            None => fields[0]
                .is_at_least(1_000.0)
                .select_branch(parse(ISO_ORDER, None), parse(order, None)),
        }
    };
    let number_parsers =
        [parse_compact_date, |value: Expr| value.restrict_to(SERIAL_DATE_RANGE) - EPOCH_SERIAL_DAY];
    let named_month_formulas = NAMED_MONTH_ORDERS.iter().filter_map(|&order| {
        Some(build_date_formula(order, Some(build_month_name_formula(cells)?)))
    });
    (NUMERIC_MONTH_ORDERS
        .iter()
        .map(|&order| build_date_formula(order, None))
        .chain(named_month_formulas))
    .chain(number_parsers.map(|parse| {
        parse(Expr::from_cell().parse_number()).coalesce(build_date_formula(ISO_ORDER, None))
    }))
    .chain([parse_time(&extract_fields(&separators))])
    .map(|formula| reject_words(formula, cells))
    .collect()
}

/// Returns the formula for a time of day, in seconds.
pub(crate) fn build_time_of_day_formula() -> Expr {
    (parse_time(&extract_fields(SEPARATOR_CHARACTERS)) * SECONDS_PER_DAY + 0.5).floor()
}

/// Returns the first six integers of the cell, which are delimited by any of `separators`.
fn extract_fields(separators: &str) -> Vec<Expr> {
    let skip_field = |rest: &Expr| Some(rest.trim_start(DIGITS).trim_start(separators));
    let suffixes = successors(Some(Expr::from_cell().trim_start(separators)), skip_field);
    suffixes.take(6).map(|rest| rest.parse_leading_digits()).collect_vec()
}

/// Wraps `formula` to yield NULL for a cell with letters, such as `Q3 2021`, unless some of `cells`
/// contain letters.
fn reject_words(formula: Expr, cells: &[(&str, f64)]) -> Expr {
    let is_numeric =
        |cell: &str| cell.chars().all(|character| NUMERIC_DATE_CHARACTERS.contains(character));
    match cells.iter().all(|(cell, _)| is_numeric(cell)) {
        true => Expr::from_cell()
            .trim(NUMERIC_DATE_CHARACTERS)
            .is_like("")
            .select_branch(formula, Expr::new_null()),
        false => formula,
    }
}

fn parse_date(fields: &[Expr], [year, month, day]: FieldOrder, named_month: Option<Expr>) -> Expr {
    let year = fields[year.unwrap_or(0)].clone();
    // Two-digit years fall between 1940 and 2039.
    let short_year = year.clone() + year.is_at_least(40.0).select_branch(1_900.0, 2_000.0);
    // The shortest date with a two-digit year has six characters, as in `1/2/03`.
    let short_year =
        Expr::from_cell().is_like("______%").select_branch(short_year, Expr::new_null());
    let full_year = year.is_at_least(100.0).select_branch(year.restrict_to(1e3..1e4), short_year);
    // A numeric month without a day requires a four-digit year.
    let first_day = match named_month {
        Some(_) => 1.0.into(),
        None => year.is_at_least(1e3).select_branch(1.0, Expr::new_null()),
    };
    let month = named_month.unwrap_or_else(|| {
        let is_bare_year = year.restrict_to(BARE_YEAR_RANGE).is_at_least(0.0);
        let january = Expr::from_cell().is_like("____").select_branch(1.0, Expr::new_null());
        fields[month.unwrap_or(1)].coalesce(is_bare_year.select_branch(january, Expr::new_null()))
    });
    convert_valid_date(
        full_year,
        month,
        day.map_or(first_day.clone(), |index| fields[index].coalesce(first_day)),
    )
}

/// Parses a `YYYYMMDD` number such as `20210315`.
fn parse_compact_date(value: Expr) -> Expr {
    let value = value.restrict_to(COMPACT_DATE_RANGE);
    let [year, year_month] = [1e4, 1e2].map(|unit| (value.clone() / unit).floor());
    convert_valid_date(year.clone(), year_month.clone() - year * 1e2, value - year_month * 1e2)
}

/// Converts a date to days since 1970-01-01, or to NULL if `month` or `day` is invalid.
fn convert_valid_date(year: Expr, month: Expr, day: Expr) -> Expr {
    let month = month.restrict_to(1.0..13.0);
    let date = compute_days_from_civil(year.clone(), month.clone(), day.restrict_to(1.0..32.0));
    let next_month = compute_days_from_civil(year, month + 1.0, 1.0.into());
    (next_month - date.clone()).is_at_least(1.0).select_branch(date, Expr::new_null())
}

/// Converts a date to days since 1970-01-01 with Hinnant's `days_from_civil` algorithm, whose years
/// start in March.
fn compute_days_from_civil(year: Expr, month: Expr, day: Expr) -> Expr {
    let year = year - month.is_at_least(3.0).select_branch(0.0, 1.0);
    let month = month.is_at_least(3.0).select_branch(-3.0, 9.0) + month;
    let count_periods = |years: f64| (year.clone() / years).floor();
    let leap_days = count_periods(4.0) - count_periods(100.0) + count_periods(400.0);
    year * 365.0 + leap_days + ((month * 153.0 + 2.0) / 5.0).floor() + day - 719_469.0
}

/// Parses a time-only cell as a fraction of a day. Spark's CSV reader prepends the current date,
/// which is skipped.
fn parse_time(fields: &[Expr]) -> Expr {
    let (text, time) = (Expr::from_cell(), compute_day_fraction(fields));
    let undated_time = text.is_like("%:%").select_branch(
        time.clone(),
        text.is_like("%.__.__%").select_branch(time, Expr::new_null()),
    );
    text.is_like("____-__-__%").select_branch(compute_day_fraction(&fields[3..]), undated_time)
}

/// Converts the hours, minutes and seconds at the start of `fields` to a fraction of a day, or to
/// NULL if they are not a valid time.
fn compute_day_fraction(fields: &[Expr]) -> Expr {
    let (text, hours) = (Expr::from_cell().to_lowercase(), fields[0].clone());
    let hours_mod_12 = hours.clone() - hours.is_at_least(12.0).select_branch(12.0, 0.0);
    let non_pm_hours = text.is_like("%:%a%m%").select_branch(hours_mod_12.clone(), hours);
    let hours = text.is_like("%:%p%m%").select_branch(hours_mod_12 + 12.0, non_pm_hours);
    let [minutes, seconds] =
        [fields[1].clone(), fields[2].coalesce(0.0)].map(|part| part.restrict_to(0.0..60.0));
    (hours * 3_600.0 + minutes * 60.0 + seconds) / SECONDS_PER_DAY
}

/// Parses the UTC offset of a timestamp such as `2021-03-15 18:00:00+01:30`, in days.
fn parse_utc_offset() -> Expr {
    let text = Expr::from_cell();
    let time_text = text.trim_start(&format!("{DIGITS}-")).trim_start("T ");
    let signed_offset = time_text.trim_start(&format!("{DIGITS}:."));
    let unsigned_offset = signed_offset.trim_start("+-");
    let minutes =
        unsigned_offset.trim_start(DIGITS).trim_start(":").parse_leading_digits().coalesce(0.0);
    let days = (unsigned_offset.parse_leading_digits() * 60.0 + minutes) * 60.0 / SECONDS_PER_DAY;
    text.is_like("____-__-__%").select_branch(
        (days * signed_offset.is_like("-%").select_branch(-1.0, 1.0)).coalesce(0.0),
        0.0,
    )
}

/// Builds a formula for the number of the month named in a cell, or returns `None` if none of
/// `cells` contains a month name.
fn build_month_name_formula(cells: &[(&str, f64)]) -> Option<Expr> {
    let words =
        cells.iter().flat_map(|(cell, _)| cell.split(|character: char| !character.is_alphabetic()));
    let observed_names: BTreeSet<_> = words
        .filter(|word| parse_month_name(word).is_some())
        .map(str::to_ascii_lowercase)
        .collect();
    let text = Expr::from_cell().to_lowercase();
    let other_names = observed_names.iter().filter(|word| {
        !MONTH_ABBREVIATIONS.split(' ').any(|abbreviation| word.starts_with(abbreviation))
    });
    let names = MONTH_ABBREVIATIONS.split(' ').chain(other_names.map(String::as_str));
    let month_numbers = names.filter_map(|name| Some((name, f64::from(parse_month_name(name)?))));
    let add_arm =
        |rest, (name, month)| text.is_like(format!("%{name}%")).select_branch(month, rest);
    (!observed_names.is_empty()).then(|| month_numbers.fold(Expr::new_null(), add_arm))
}
