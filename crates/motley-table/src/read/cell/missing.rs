//! Recognizes the tokens that denote a missing value.

use crate::data::normalize_level;

/// Tokens that denote a missing value in a column of any type.
const MISSING_VALUE_TOKENS: &[&str] = &[
    "",
    "?",
    "??",
    "???",
    "n/a",
    "n.a",
    "nan",
    "null",
    "(null)",
    "<null>",
    "<na>",
    "\\n",
    "nat",
    "(blank)",
    "#n/a",
    "#na",
    "#nv",
    "#n/d",
    "#getting_data",
];

/// Tokens that denote a missing value in a numeric or date column, but may be a level in a
/// categorical one.
const NUMERIC_MISSING_VALUE_TOKENS: &[&str] = &[
    "na",
    "none",
    "nil",
    "missing",
    "unknown",
    "unk",
    "undefined",
    "blank",
    "empty",
    "nd",
    "n.d",
    "n/d",
    "nr",
    "k.a",
    "not available",
    "not applicable",
    "not recorded",
    "no data",
    "tbd",
    ".",
    "..",
    "...",
    "-",
    "--",
    "---",
    "–",
    "—",
    "−",
    "*",
    "_",
];

/// The names inside spreadsheet errors such as `#VALUE!` and `#¿NOMBRE?`: English, then German,
/// French, Spanish, Italian, Portuguese, Dutch, the Nordic languages, Polish, Czech, Hungarian,
/// Turkish and Russian.
const SPREADSHEET_ERROR_NAMES: &str = "BLOCKED BUSY CALC CONNECT ERROR EXTERNAL FIELD NAME NULL NUM PYTHON REF \
    SPILL UNKNOWN VALUE BEZUG KALK WERT ZAHL ÜBERLAUF EPARS NOM NOMBRE NUL PROPAGATION VALEUR \
    DESBORDAMIENTO NULO VALOR ESPANSIONE NOME NULLO RIF VALORE DESPEJAR NÚM GETAL LEEG NAAM \
    OVERLOPEN VERW WAARDE NAMN OGILTIGT REFERENS SAKNAS SKÄRNING VÄRDEFEL NAVN REFERENCE VERDI \
    VÆRDI ARVO LUKU NIMI PUUTTUU TYHJÄ VIITTAUS ADR ARG LICZBA N/D NAZWA ZERO HODNOTA NÁZEV ODKAZ \
    ČÍSLO HIV NULLA NÉV SZÁM ÉRTÉK AD BAŞV BOŞ DEĞER SAYI ЗНАЧ ИМЯ ПУСТО ССЫЛКА ЧИСЛО";

/// Returns whether `cell` denotes a missing value in a column of any type.
pub(crate) fn is_missing_token(cell: &str) -> bool {
    // `Nan` and `Nat` are also given names.
    MISSING_VALUE_TOKENS.contains(&normalize_level(cell).as_str())
        && !matches!(cell, "Nan" | "Nat" | "nat" | "NAT")
        || parse_error_name(cell).is_some_and(is_known_error_name)
        || is_extended_missing_value(cell)
}

/// Returns whether `cell` denotes a missing value in a numeric or date column.
pub(crate) fn is_numeric_missing_token(cell: &str) -> bool {
    if cell.len() > 20 || cell.starts_with(|c: char| c.is_ascii_digit()) {
        return cell.len() >= 8 && is_placeholder_date(cell);
    }
    let key = normalize_level(cell);
    MISSING_VALUE_TOKENS.contains(&key.as_str())
        || NUMERIC_MISSING_VALUE_TOKENS.contains(&key.as_str())
        || parse_error_name(cell).is_some()
        || is_extended_missing_value(cell)
}

/// Returns `NAME` from a cell that has the form of a spreadsheet error: `#NAME!` or `#NAME?`.
fn parse_error_name(cell: &str) -> Option<&str> {
    let name = cell.strip_prefix('#')?.strip_suffix(['!', '?'])?.trim_start_matches(['¡', '¿']);
    let is_upper_case = name.starts_with(char::is_uppercase)
        && !name.contains(|character: char| character.is_lowercase() || character == ' ');
    is_upper_case.then_some(name)
}

/// Returns whether `name` is a known spreadsheet error. Division by zero ends in `0` in most
/// languages: `DIV/0`, `DELING.DOOR.0`.
fn is_known_error_name(name: &str) -> bool {
    name.ends_with("/0")
        || name.ends_with(".0")
        || SPREADSHEET_ERROR_NAMES.split_whitespace().any(|known_name| known_name == name)
}

/// Returns whether `cell` is one of the Stata and SAS extended missing values, `.a` to `.z`.
fn is_extended_missing_value(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'.', letter] if letter.is_ascii_alphabetic())
}

/// Returns whether `cell` is a placeholder date, such as `9999-99-99`, `00/00/0000` or
/// `9999-12-31`.
fn is_placeholder_date(cell: &str) -> bool {
    let date = cell.split(' ').next().unwrap_or(cell);
    let is_filled_with = |digit| {
        date.chars().all(|character| character == digit || character == '-' || character == '/')
    };
    date.matches(['-', '/']).count() == 2
        && (is_filled_with('9') || is_filled_with('0') || date.starts_with("9999-12-31"))
}

/// Returns whether `cell` is a single hyphen, dash or minus sign.
pub(crate) fn is_dash(cell: &str) -> bool {
    matches!(cell, "-" | "–" | "—" | "−")
}
