//! Recognition of currency symbols and codes.

const CURRENCY_CODES: &[&str] = &[
    "usd", "eur", "gbp", "chf", "jpy", "cny", "rmb", "inr", "cad", "aud", "nzd", "sek", "nok",
    "dkk", "pln", "czk", "huf", "brl", "mxn", "zar", "rub", "krw", "sgd", "hkd", "aed", "kr", "fr",
    "rs", "rp", "rm", "zł", "kč",
];

/// Returns whether `character` is a currency symbol such as `$` or `€`.
pub(crate) fn is_currency_symbol(character: char) -> bool {
    matches!(character, '$' | '¢'..='¥' | '฿' | '₠'..='₿' | '＄' | '￥')
}

/// Returns whether `text` is a currency symbol or code, such as `$`, `R$`, `EUR` or `kr.`.
pub(crate) fn is_currency(text: &str) -> bool {
    match text.strip_suffix(is_currency_symbol) {
        Some(country_prefix) => {
            country_prefix.len() <= 3
                && country_prefix.bytes().all(|byte| byte.is_ascii_uppercase())
        }
        None => {
            text.len() <= 4
                && CURRENCY_CODES.contains(&text.trim_end_matches('.').to_lowercase().as_str())
        }
    }
}
