//! Text-to-number conversion in SQL that never raises an error, and the equivalent conversion in
//! Rust.
//!
//! An unguarded cast of `3500-4000` or `1e999` aborts a query in PostgreSQL, and parses a prefix in
//! SQLite. The guards avoid regular expressions, which SQLite lacks.

use super::SqlDialect;
use super::syntax::{format_double, render_case};

/// The ASCII digits, as a character set for SQL's trim functions.
pub(crate) const DIGITS: &str = "0123456789";
/// The reader does not parse a longer cell as a number.
const MAX_NUMBER_LENGTH: usize = 64;
/// Larger finite magnitudes saturate at this value, and magnitudes up to [`MIN_MAGNITUDE`] are
/// flushed to zero. This leaves headroom for multipliers and sums, where PostgreSQL raises an error
/// on overflow and underflow.
const MAX_MAGNITUDE: f64 = 1e290;
const MIN_MAGNITUDE: f64 = 1e-290;

/// Returns the value that the SQL from [`render_safe_cast`] computes for `text`.
pub(crate) fn parse_number(text: &str) -> Option<f64> {
    let value = text.parse::<f64>().ok().filter(|value| value.is_finite())?;
    (text.len() <= MAX_NUMBER_LENGTH)
        .then(|| flush_to_zero(value).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE))
}

/// Returns 0 if the magnitude of `value` is at most [`MIN_MAGNITUDE`], and otherwise `value`.
pub(crate) fn flush_to_zero(value: f64) -> f64 {
    if value.abs() <= MIN_MAGNITUDE { 0.0 } else { value }
}

/// Returns SQL that casts `text` to a number if it is a decimal numeral such as `-1.5e3`, and is
/// NULL otherwise.
pub(crate) fn render_safe_cast(text: &str, dialect: SqlDialect) -> String {
    let mut arms = vec![(format!("LENGTH({text}) > {MAX_NUMBER_LENGTH}"), "NULL".to_owned())];
    let value = dialect.cast_to_double(text);
    match dialect {
        SqlDialect::PostgreSql | SqlDialect::Sqlite => {
            arms.extend(render_syntax_checks(text, dialect))
        }
        // TRY_CAST checks the syntax, but also accepts `1_000`, `Infinity` and `+-5`.
        SqlDialect::DuckDb | SqlDialect::Spark => {
            let other_characters = dialect.render_trim(text, &format!("{DIGITS}.eE+-"));
            arms.push((
                format!("{other_characters} <> '' OR {text} LIKE '+-%'"),
                "NULL".to_owned(),
            ));
        }
    }
    // PostgreSQL's NUMERIC holds any exponent of three digits.
    let wide_value = match dialect {
        SqlDialect::PostgreSql => format!("CAST({text} AS NUMERIC)"),
        _ => value.clone(),
    };
    let render_bound_check = |limit: f64| format!("ABS({wide_value}) <= {}", format_double(limit));
    arms.extend([
        (render_bound_check(MIN_MAGNITUDE), "0".to_owned()),
        (render_bound_check(MAX_MAGNITUDE), value),
        (
            render_bound_check(f64::MAX),
            format!("SIGN({wide_value}) * {}", format_double(MAX_MAGNITUDE)),
        ),
    ]);
    render_case(arms, "NULL")
}

/// Returns `CASE` arms that handle every `text` except a valid numeral with an exponent of up to
/// three digits.
fn render_syntax_checks(text: &str, dialect: SqlDialect) -> [(String, String); 4] {
    let unsigned_text = dialect.render_trim_start(text, "+-");
    let exponent = dialect.render_trim_start(&unsigned_text, &format!("{DIGITS}."));
    let mantissa_digits = dialect.render_trim_start(&unsigned_text, ".");
    let is_malformed = [
        format!("LENGTH({text}) > LENGTH({unsigned_text}) + 1"),
        format!("{text} LIKE '%.%.%'"),
        format!("{mantissa_digits} = {}", dialect.render_trim_start(&mantissa_digits, DIGITS)),
    ];
    let exponent_marker = dialect.render_trim(&exponent, DIGITS);
    let is_exponent_malformed = format!(
        "{exponent_marker} = {exponent} OR {exponent_marker} NOT IN ('e', 'e+', 'e-', 'E', 'E+', 'E-')"
    );
    let has_long_exponent =
        format!("LENGTH({}) > 3", dialect.render_trim_start(&exponent, "eE+-0"));
    [
        (is_malformed.join(" OR "), "NULL".to_owned()),
        (format!("{exponent} = ''"), dialect.cast_to_double(text)),
        (is_exponent_malformed, "NULL".to_owned()),
        (has_long_exponent, format!("CASE WHEN {exponent} LIKE '_-%' THEN 0 END")),
    ]
}

/// Returns the value that the SQL from [`render_leading_digits`] computes for `text`.
pub(crate) fn parse_leading_digits(text: &str) -> Option<f64> {
    parse_number(text.split(|character: char| !character.is_ascii_digit()).next()?)
}

/// Returns SQL for the value of the leading digits of `text`. It is NULL if there are none or more
/// than [`MAX_NUMBER_LENGTH`].
pub(crate) fn render_leading_digits(text: &str, dialect: SqlDialect) -> String {
    let length = format!("LENGTH({text}) - LENGTH({})", dialect.render_trim_start(text, DIGITS));
    let value = dialect.cast_to_double(&format!("SUBSTR({text}, 1, {length})"));
    format!("CASE WHEN {length} BETWEEN 1 AND {MAX_NUMBER_LENGTH} THEN {value} END")
}
