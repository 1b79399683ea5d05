//! Scores Likert agreement and satisfaction responses in German, French, Spanish and Portuguese.
//! Word order varies, so a response is scored by the keywords that it contains.

use unicode_normalization::UnicodeNormalization;

/// Word prefixes that express agreement or satisfaction, without diacritics.
const POSITIVE_STEMS: &str = "stimme zustimm trifft zutreff einverstanden zufrieden accord satisfai acuerdo satisfech concord acordo satisfeit";
const NEGATIVE_STEMS: &str =
    "lehne ablehn unzufrieden unzutreff desaccord insatisf desacuerdo discord desacordo";
/// Negation words. This list and those below are matched as whole words.
const NEGATION_WORDS: &str = "nicht pas no nao nada";
const NEUTRAL_WORDS: &str =
    "weder teils neutral neutre neutro ni nem unentschieden indiferente indifferent indeciso";
const INTENSIFIER_WORDS: &str = "voll ganz vollig vollkommen uberhaupt gar stark sehr absolut tout totalement \
    completement fortement tres entierement absolument totalmente completamente muy muito fortemente \
    plenamente nada";
const DOWNTONER_WORDS: &str = "eher etwas teilweise weniger uberwiegend plutot assez peu algo parcialmente parte bien poco pouco";

/// Returns the score of the lowercase `response`, from -3 to 3, or `None` if it is not recognized.
pub(crate) fn score_agreement(response: &str) -> Option<f64> {
    let unaccented_text: String =
        response.nfd().filter(|character| !('\u{300}'..'\u{370}').contains(character)).collect();
    let iter_words = || unaccented_text.split(|character: char| !character.is_alphabetic());
    let has_word = |list: &str| {
        iter_words().any(|word| list.split_whitespace().any(|keyword| keyword == word))
    };
    let has_stem = |list: &str| {
        iter_words().any(|word| list.split_whitespace().any(|stem| word.starts_with(stem)))
    };
    let is_negative = has_stem(NEGATIVE_STEMS);
    if has_word(NEUTRAL_WORDS)
        || is_negative && has_stem(POSITIVE_STEMS) && has_word(NEGATION_WORDS)
        || unaccented_text == "stimme teilweise zu"
        || unaccented_text == "trifft teilweise zu"
    {
        return Some(0.0);
    }
    let is_negated =
        has_word(NEGATION_WORDS) || has_word("peu poco pouco weniger") && !has_word("un um");
    let strength = if has_word(INTENSIFIER_WORDS) {
        3.0
    } else if has_word(DOWNTONER_WORDS) {
        1.0
    } else {
        2.0
    };
    (is_negative || has_stem(POSITIVE_STEMS)).then_some(if is_negative || is_negated {
        -strength
    } else {
        strength
    })
}
