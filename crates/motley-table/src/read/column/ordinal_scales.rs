//! Ranks categorical levels by their text: known ordinal scales, numbered stages and numeric bins.

use itertools::Itertools;

use super::{bipolar_scales, education_levels, frequency_scales, likert_scales};
use crate::data::{is_digits, normalize_level};
use crate::read::cell::date::DateLiteral;
use crate::read::cell::number::NumberLiteral;
use crate::read::cell::unit;
use crate::read::{DateOrder, DecimalMark};

/// Known ordinal scales. Commas separate the points, from lowest to highest, and `|` separates
/// synonyms.
const KNOWN_SCALES: &[&str] = &[
    "none|no, very low, low, medium low, medium|med|mid|middle|moderate|normal|average|intermediate, medium high, high, very high, critical|extreme|urgent",
    "none|no|absent|normal, minimal|trace, mild|slight, moderate, moderately severe, severe|marked, very severe, critical|extreme",
    "never|no, almost never|very rarely, rarely|seldom, occasionally, sometimes, about half the time, fairly often, often|frequently, usually|very often|most of the time, almost always, always|yes",
    "none of the time, a little of the time, some of the time, a good bit of the time, most of the time, all of the time",
    "not at all, several days, more than half the days, nearly every day",
    "definitely not|definitely no, probably not|probably no, might or might not|maybe|possibly, probably|probably yes, definitely|definitely yes",
    "nie|niemals, fast nie|sehr selten, selten, gelegentlich, manchmal, oft|häufig, sehr oft|sehr häufig|meistens, fast immer, immer",
    "jamais, presque jamais, rarement, parfois|quelquefois|de temps en temps, souvent, très souvent, presque toujours, toujours",
    "nunca, casi nunca|quase nunca, rara vez|raramente|pocas veces, a veces|algunas veces|às vezes|ocasionalmente, a menudo|frecuentemente|con frecuencia|frequentemente|muitas vezes, casi siempre|quase sempre, siempre|sempre",
    "terrible|very poor|very bad, poor|bad, below average, fair|average|ok|okay|neutral, satisfactory|above average, good, very good|great, excellent, outstanding",
    "not at all|none at all, not much|not too much|very little, slightly|a little|a little bit, somewhat|some, moderately|a moderate amount|a fair amount, quite a bit|very|a lot, very much|extremely|a great deal",
    "tiny|very small|extra small, small, medium, large|big, very large|extra large|huge",
    "xxs, xs, s, m, l, xl, xxl",
    "beginner|novice|basic, intermediate, advanced, expert",
    "much worse, worse, same|about the same|unchanged|no change, better, much better",
    "very negative, negative, neutral, positive, very positive",
    "underweight, normal|normal weight|healthy, overweight, obese",
    "cold, cool, mild, warm, hot",
    "bronze, silver, gold, platinum, diamond",
    "first, second, third, fourth, fifth, sixth",
    "none|zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve",
    "i, ii, iii, iv, v",
];

/// Prefixes that make a numbered level ordinal: `stage 2` is ordinal, whereas `ward 2` is nominal.
const ORDINAL_PREFIXES: &[&str] = &["level", "stage", "grade", "tier", "phase"];

/// The sort key of a level. The second element breaks ties, as in `<5`, `5`, `5-9`, `>5`.
pub(crate) type LevelRank = (f64, i8);

/// Returns whether `cell` is a numeric bin, such as `18-29` or `65+`.
pub(crate) fn is_numeric_bin(cell: &str) -> bool {
    parse_bin_rank(&normalize_level(cell)).is_some_and(|(_, tie_breaker)| tie_breaker != 0)
}

/// Applies `get_rank` to the key of each of `levels`. Returns `None` unless every level has a
/// distinct rank.
pub(crate) fn rank_levels(
    levels: &[String],
    get_rank: impl Fn(&str) -> Option<LevelRank>,
) -> Option<Vec<LevelRank>> {
    let ranks: Vec<LevelRank> =
        levels.iter().map(|level| get_rank(&normalize_level(level))).collect::<Option<_>>()?;
    ranks
        .iter()
        .map(|(position, tie_breaker)| (position.to_bits(), tie_breaker))
        .all_unique()
        .then_some(ranks)
}

/// Returns the rank of each of `levels` on the first known scale that matches all of them.
pub(crate) fn infer_ranks(levels: &[String]) -> Option<Vec<LevelRank>> {
    let normalize_label = |key: &str| {
        parse_numbered_label(key).map_or(key, |(_, label)| label).replace(['_', '-'], " ")
    };
    let rank_on_scale = |scale: &&str| {
        rank_levels(levels, |key| {
            let key = normalize_label(key);
            let position = scale
                .split(", ")
                .position(|synonyms| synonyms.split('|').any(|word| word == key))?;
            Some((position as f64, 0))
        })
    };
    let responses =
        levels.iter().map(|level| normalize_label(&normalize_level(level))).collect_vec();
    let rank_on_bipolar_scale = |positive_pole| {
        rank_levels(levels, |key| {
            Some((bipolar_scales::score_response(&normalize_label(key), positive_pole)?, 0))
        })
    };
    let has_bin = levels.iter().any(|level| is_numeric_bin(level));
    // Bins are comparable only if they have the same time unit: `3 months` is less than `2 years`.
    let units = levels.iter().filter_map(|level| find_time_unit(&normalize_level(level)));
    let are_bins_comparable = has_bin && units.unique().count() <= 1;
    KNOWN_SCALES
        .iter()
        .find_map(rank_on_scale)
        .or_else(|| bipolar_scales::iter_positive_poles(&responses).find_map(rank_on_bipolar_scale))
        .or_else(|| {
            let mut scorers = [
                frequency_scales::parse_annual_rate,
                education_levels::score_education,
                likert_scales::score_agreement,
            ]
            .into_iter();
            scorers.find_map(|compute_score| {
                rank_levels(levels, |key| Some((compute_score(&normalize_label(key))?, 0)))
            })
        })
        .or_else(|| rank_levels(levels, parse_ordinal_rank))
        .or_else(|| {
            rank_levels(levels, parse_rating_rank)
                .filter(|_| levels.iter().any(|level| is_digits(level)))
        })
        .or_else(|| rank_levels(levels, parse_bin_rank).filter(|_| are_bins_comparable))
}

/// Returns whether `levels` match a known scale and are in ascending order.
pub fn is_ascending_scale(levels: &[String]) -> bool {
    infer_ranks(levels).is_some_and(|ranks| ranks.is_sorted())
}

fn find_time_unit(key: &str) -> Option<&'static str> {
    ["minute", "hour", "day", "week", "month", "year"].into_iter().find(|unit| key.contains(unit))
}

/// Splits `text` such as `1 - poor` into its number and label. The number alone does not imply an
/// order, as `1 - married` shows.
pub(crate) fn parse_numbered_label(text: &str) -> Option<(u8, &str)> {
    let (number, label) = text.split_once(['-', '–', '.', '=', ':', ')', '('])?;
    let label = label.trim().trim_end_matches(')');
    label.starts_with(char::is_alphabetic).then_some((number.trim().parse().ok()?, label))
}

/// Parses a point of a rating scale with labeled endpoints: `1 - not at all`, `2`, `3`, `4 -
/// fully`.
fn parse_rating_rank(key: &str) -> Option<LevelRank> {
    let scale_point = key.parse().ok().or_else(|| Some(parse_numbered_label(key)?.0))?;
    Some((f64::from(scale_point), 0))
}

/// Parses the rank of a level such as `stage 2`, `stage ii` or `2nd`.
fn parse_ordinal_rank(key: &str) -> Option<LevelRank> {
    let number = ORDINAL_PREFIXES.iter().find_map(|word| key.strip_prefix(word));
    let number = number
        .or_else(|| ["st", "nd", "rd", "th"].iter().find_map(|suffix| key.strip_suffix(suffix)));
    let number = number?.trim_start_matches([' ', '_']);
    let roman = || (1..).zip(["i", "ii", "iii", "iv", "v"]).find(|&(_, roman)| roman == number);
    let ordinal = number.parse::<u8>().ok().or_else(|| Some(roman()?.0))?;
    Some((f64::from(ordinal), 0))
}

/// Parses the rank of a bin such as `under 18`, `18-29`, `$25k to $50k` or `65+`, or of a single
/// number.
fn parse_bin_rank(key: &str) -> Option<LevelRank> {
    const UPPER_BOUND_PREFIXES: &[&str] =
        &["<", "≤", "under ", "less than ", "fewer than ", "below ", "up to "];
    const LOWER_BOUND_PREFIXES: &[&str] = &[">", "≥", "over ", "more than ", "above ", "at least "];
    const UPPER_BOUND_SUFFIXES: &[&str] =
        &["or less", "or fewer", "or under", "or younger", "and under"];
    const LOWER_BOUND_SUFFIXES: &[&str] =
        &["+", "plus", "or more", "or over", "or older", "or above", "and over", "and above"];
    let strip_any_prefix = |words: &[&str]| words.iter().find_map(|word| key.strip_prefix(word));
    let strip_any_suffix =
        |words: &[&str]| words.iter().find_map(|word| Some(key.split_once(word)?.0));

    if let Some(limit) =
        strip_any_prefix(UPPER_BOUND_PREFIXES).or_else(|| strip_any_suffix(UPPER_BOUND_SUFFIXES))
    {
        return Some((parse_bin_bound(limit)?, -1));
    }
    if let Some(limit) =
        strip_any_prefix(LOWER_BOUND_PREFIXES).or_else(|| strip_any_suffix(LOWER_BOUND_SUFFIXES))
    {
        return Some((parse_bin_bound(limit)?, 2));
    }
    let interval = key.trim_start_matches(['[', '(']).trim_end_matches([']', ')']);
    let delimiters = if interval.len() + 2 == key.len() {
        &[",", "-"][..]
    } else {
        &["-", "–", "—", " to ", "<=x<"]
    };
    match delimiters.iter().find_map(|delimiter| interval.split_once(delimiter)) {
        Some((low, high)) => {
            // In `25-50k` the multiplier applies to both bounds.
            let scale =
                if high.ends_with('k') && parse_bin_bound(low)? * 1e3 < parse_bin_bound(high)? {
                    1e3
                } else {
                    1.0
                };
            let (low, high) = (parse_bin_bound(low)? * scale, parse_bin_bound(high)?);
            (low < high).then_some((low, 1))
        }
        None => Some((parse_bin_bound(key)?, 0)),
    }
}

/// Parses one bound of a bin, applying any multiplier such as `k`.
fn parse_bin_bound(text: &str) -> Option<f64> {
    let number = NumberLiteral::parse(text.trim_start_matches('=').trim())?;
    let power = unit::parse_multiplier(number.suffix).map_or(0, |(power, _)| power);
    let implied_mark = number.find_ambiguous_mark().map(DecimalMark::to_opposite);
    number.compute_value(implied_mark.unwrap_or(DecimalMark::Point), power)
}

/// Returns the value of the number or date in `key` as a rank, for a column that is treated as
/// ordinal.
pub(crate) fn parse_value_rank(key: &str) -> Option<LevelRank> {
    let number =
        NumberLiteral::parse(key).and_then(|number| number.compute_value(DecimalMark::Point, 0));
    Some((number.or_else(|| DateLiteral::parse(key)?.to_epoch_days(DateOrder::DayFirst))?, 0))
}
