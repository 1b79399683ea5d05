//! SQL syntax helpers, and the differences between dialects.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// A database for which SQL can be generated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum SqlDialect {
    /// Limited to syntax that SQLite also supports.
    #[default]
    PostgreSql,
    Sqlite,
    DuckDb,
    Spark,
}

impl SqlDialect {
    /// All supported dialects.
    pub const ALL: [Self; 4] = [Self::PostgreSql, Self::Sqlite, Self::DuckDb, Self::Spark];

    /// Returns the database's product name.
    pub fn get_display_name(self) -> &'static str {
        match self {
            Self::PostgreSql => "PostgreSQL",
            Self::Sqlite => "SQLite",
            Self::DuckDb => "DuckDB",
            Self::Spark => "Spark SQL",
        }
    }

    /// Quotes the identifier `name`. SQLite uses backticks, because it treats an unknown
    /// double-quoted identifier as a string literal.
    pub fn quote_identifier(self, name: &str) -> String {
        enclose_in_quotes(name, if matches!(self, Self::Sqlite | Self::Spark) { '`' } else { '"' })
    }

    /// Returns whether `first` and `second` name the same column. PostgreSQL compares only the
    /// first 63 bytes, and other dialects ignore ASCII case.
    pub fn is_same_identifier(self, first: &str, second: &str) -> bool {
        match self {
            Self::PostgreSql => first.bytes().take(63).eq(second.bytes().take(63)),
            _ => first.eq_ignore_ascii_case(second),
        }
    }

    /// Returns `text` as a string literal, with NUL characters removed.
    pub fn quote_string(self, text: &str) -> String {
        match self {
            // Spark substitutes `${name}` variables before parsing.
            Self::Spark => {
                let text = text.replace('\\', r"\\").replace('\'', r"\'").replace("${", r"$\u007B");
                format!("'{}'", text.replace('\0', ""))
            }
            _ => enclose_in_quotes(text, '\''),
        }
    }

    /// Returns SQL that casts `value` to the dialect's string type.
    pub(crate) fn cast_to_text(self, value: &str) -> String {
        format!("CAST({value} AS {})", if self == Self::Spark { "STRING" } else { "TEXT" })
    }

    /// Returns SQL that casts `value` to double precision.
    pub(crate) fn cast_to_double(self, value: &str) -> String {
        match self {
            Self::PostgreSql | Self::Sqlite => format!("CAST({value} AS DOUBLE PRECISION)"),
            Self::DuckDb | Self::Spark => format!("TRY_CAST({value} AS DOUBLE)"),
        }
    }

    /// Returns SQL that removes any of `characters` from both ends of `value`.
    pub(crate) fn render_trim(self, value: &str, characters: &str) -> String {
        let function = if self == Self::Spark { "BTRIM" } else { "TRIM" };
        format!("{function}({value}, {})", self.quote_string(characters))
    }

    /// Returns SQL that removes any of `characters` from the start of `value`.
    pub(crate) fn render_trim_start(self, value: &str, characters: &str) -> String {
        match self {
            Self::Spark => format!("TRIM(LEADING {} FROM {value})", self.quote_string(characters)),
            _ => format!("LTRIM({value}, {})", self.quote_string(characters)),
        }
    }
}

fn enclose_in_quotes(text: &str, quote: char) -> String {
    format!("{quote}{}{quote}", text.replace('\0', "").replace(quote, &format!("{quote}{quote}")))
}

/// Formats `value` as a literal that round-trips exactly, in parentheses if it is negative. It
/// always has an exponent; otherwise DuckDB and Spark would parse it as a fixed-precision decimal.
pub(crate) fn format_double(value: impl Into<f64>) -> String {
    let value = value.into() + 0.0;
    let digits = format!("{value:?}");
    let digits = if digits.contains('e') { digits } else { digits + "e0" };
    if value < 0.0 { format!("({digits})") } else { digits }
}

/// Returns SQL for the sum of `terms`, nested in chunks to stay within the databases' limits on
/// expression depth.
pub(crate) fn render_sum(terms: impl IntoIterator<Item = String>) -> String {
    const MAX_TERMS_PER_CHUNK: usize = 16;
    let terms = terms.into_iter().collect_vec();
    match terms.len() {
        0 => format_double(0.0),
        1..=MAX_TERMS_PER_CHUNK => format!("({})", terms.join(" + ")),
        _ => render_sum(
            terms.chunks(MAX_TERMS_PER_CHUNK).map(|chunk| render_sum(chunk.to_vec())).collect_vec(),
        ),
    }
}

/// Returns a `CASE` expression from `arms`, pairs of condition and result, or just `default` if
/// there are none.
pub(crate) fn render_case(
    arms: impl IntoIterator<Item = (String, String)>,
    default: &str,
) -> String {
    let arms = arms
        .into_iter()
        .map(|(condition, result)| format!(" WHEN {condition} THEN {result}"))
        .join("");
    if arms.is_empty() { default.to_owned() } else { format!("CASE{arms} ELSE {default} END") }
}

/// Returns SQL that looks up the level `code` in `level_values`. It is `unseen_value` for any other
/// code, and 0 for NULL.
pub(crate) fn render_code_lookup(
    code: &str,
    level_values: impl IntoIterator<Item = (f32, f64)>,
    unseen_value: f64,
) -> String {
    let arms = level_values
        .into_iter()
        .map(|(level, value)| (format!("{code} = {level}"), format_double(value)));
    render_case(
        [(format!("{code} IS NULL"), format_double(0.0))].into_iter().chain(arms),
        &format_double(unseen_value),
    )
}
