//! Heuristics that infer the role of a column from its name.

use itertools::Itertools;

use super::source::ColumnSource;
use crate::data::{Cycle, is_digits};
use crate::name_words::{contains_word, has_name_word, split_name_words};

/// Nouns for entities that have an identifier. A table may have several rows per entity.
const ENTITY_NOUNS: &str = "account buyer case client cust customer donor employee guest household invoice \
    member order participant patient person player pupil record respondent row sample student \
    shopper subj subject transaction user visitor";
/// Entity nouns that name an identifier column without a suffix such as `id`.
const PERSON_NOUNS: &str = "buyer client customer participant patient respondent shopper subj user";
/// Names of record numbers, without spaces or punctuation.
const RECORD_NUMBER_NAMES: &str = "accession case casenum caseno obs observation rec recno recnum record recordnum \
    seq seqn seqno serial serialnum slno sno srno study studyno studynum subject";

/// Keywords of nominal variables.
const NOMINAL_KEYWORDS: &str = "arm brand branch category centre center channel city classification clinic \
    color colour country county department diagnosis district ethnic ethnicity gender hospital \
    industry language marital nationality occupation origin party province race region religion \
    school sector segment sex site species state status store treatment trt type unit village ward zone";
/// Words that may follow a nominal keyword, as in `region_code` and `ethnic_group`.
const NOMINAL_SUFFIXES: &str =
    "cat cd code coded codes final grp group id key name nr of residence birth";

/// Keywords that identify integers as quantities, counts or ratings.
const QUANTITY_KEYWORDS: &str = "age amount avg children count day dose duration freq frequency grade \
    hour how income index length level many max mean min month n nb no num number per qty quantity \
    quarter rank rate rating satisfaction scale score since size stage sum time total week weight year";

const SURVEY_WEIGHT_NAMES: &str = "anweight dweight finalweight finalwt fnlwgt hhweight hhwt perwt personweight \
    pspwght pweight sampleweight samplingweight sampwt surveyweight surveywt weightfinal wght wgt \
    wtfinal wtssall designweight postweight rakedweight caseweight";
/// Keywords that may denote either a survey weight or a physical weight.
const AMBIGUOUS_WEIGHT_KEYWORDS: &str = "w weight weights wt wts gewicht poids peso pond";
/// Words that may accompany those keywords in the name of a survey weight.
const WEIGHT_QUALIFIERS: &str = "adj design factor final hh household ind individual national pop population \
    post raked raking resp respondent rim strat svy var wave";

const DURATION_KEYWORDS: &str = "chip dauer duration durée duración elapsed gun lap length pace runtime spent split taken \
    wait waiting";
const HOUR_KEYWORDS: &str = "hh hours hrs sleep slept worked";

/// The strength of the evidence for a survey weight in a column name, in ascending order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum WeightName {
    /// The weight of something, such as `birth weight`.
    Qualified,
    /// `weight` alone, or with a word such as `final`.
    Generic,
    SurveyWeight,
}

/// The kind of identifier that a column name suggests.
#[derive(PartialEq)]
pub(crate) enum NameHint {
    /// The identifier of the entity to which a row belongs, such as `customer_id`.
    EntityId,
    Identifier,
    /// `No.`, `code`, `row` or a blank name: an identifier only if all values are distinct.
    PossibleIdentifier,
    Postcode,
    None,
}

impl NameHint {
    /// Returns whether the name definitely denotes an identifier.
    pub(crate) fn is_identifier(&self) -> bool {
        matches!(self, Self::EntityId | Self::Identifier)
    }
}

/// Returns the kind of identifier that the name of `source` suggests.
pub(crate) fn classify_name(source: &ColumnSource) -> NameHint {
    let words = split_name_words(source.name);
    let (key, words) = (words.concat(), words.iter().map(String::as_str).collect_vec());
    let has_entity_with_suffix = |suffix: &str| {
        let is_entity_name = |text: &str| {
            text.strip_suffix(suffix).is_some_and(|stem| contains_word(ENTITY_NOUNS, stem))
        };
        is_entity_name(&key) || words.last().is_some_and(|last| is_entity_name(last))
    };
    let is_unnamed = source.index == 0 && source.source_table.headings()[0].trim().is_empty();
    match words.as_slice() {
        ["id" | "pid" | "mrn" | "ssn" | "usubjid"] => NameHint::EntityId,
        [.., entity, "id"] | ["id", entity] if contains_word(ENTITY_NOUNS, entity) => {
            NameHint::EntityId
        }
        _ if has_entity_with_suffix("id") => NameHint::EntityId,
        [.., "id" | "uuid" | "guid" | "identifier" | "mrn" | "ssn" | "phone"] | ["id", ..] => {
            NameHint::Identifier
        }
        [.., "phone", "number" | "no"] => NameHint::Identifier,
        [.., "zip" | "zipcode" | "postcode" | "plz" | "postalcode"]
        | [.., "zip" | "post" | "postal", "code"] => NameHint::Postcode,
        _ if ["no", "nr", "number", "name", "code", "key"]
            .into_iter()
            .any(has_entity_with_suffix)
            || contains_word(PERSON_NOUNS, &key)
            || contains_word(RECORD_NUMBER_NAMES, &key) =>
        {
            NameHint::PossibleIdentifier
        }
        []
        | [.., "no" | "nr" | "num" | "number" | "code" | "key"]
        | ["row" | "index" | "name"]
        | ["unnamed", "0"] => NameHint::PossibleIdentifier,
        _ if is_unnamed => NameHint::PossibleIdentifier,
        _ => NameHint::None,
    }
}

/// Returns the entity noun in an identifier's `name`, as in `customer_id`, `CUSTOMERNAME` and
/// `patient`.
pub(crate) fn find_entity_noun(name: &str) -> Option<&'static str> {
    let key = split_name_words(name).concat();
    // An order export may identify its customers only by their address.
    if contains_word("email emailaddress billingemail contactemail billingname", &key) {
        return Some("customer");
    }
    let suffixes = ["id", "no", "nr", "number", "name", "code", "key", "email", "ref"];
    let matches_name = |entity: &&str| match key.rsplit_once(entity) {
        Some((before, "")) => {
            before == "id" || before.is_empty() && contains_word(PERSON_NOUNS, entity)
        }
        Some((_, suffix)) => suffixes.contains(&suffix),
        None => false,
    };
    ENTITY_NOUNS.split_whitespace().rfind(matches_name)
}

/// Returns whether `name` suggests a nominal variable, such as `region` or `product_code`.
pub(crate) fn is_nominal(name: &str) -> bool {
    let words = split_name_words(name);
    let head_noun = words.iter().rfind(|word| !contains_word(NOMINAL_SUFFIXES, word));
    let has_code_suffix =
        words.len() > 1 && words.last().is_some_and(|last| contains_word("cd code", last));
    !is_quantity(name)
        && (has_code_suffix || head_noun.is_some_and(|word| contains_word(NOMINAL_KEYWORDS, word)))
}

/// Returns whether `name` suggests a quantity, by a keyword such as `count` or a plural such as
/// `rooms`.
pub(crate) fn is_quantity(name: &str) -> bool {
    let is_plural = |word: &str| {
        word.len() > 3
            && word.ends_with('s')
            && !["ss", "us", "is", "ies"].iter().any(|suffix| word.ends_with(suffix))
    };
    split_name_words(name)
        .iter()
        .any(|word| contains_word(QUANTITY_KEYWORDS, word) || is_plural(word) && word != "codes")
}

/// Returns how strongly `name` suggests a survey weight, if at all.
pub(crate) fn classify_weight_name(name: &str) -> Option<WeightName> {
    let words = split_name_words(name);
    let is_keyword = |word: &String| {
        contains_word(AMBIGUOUS_WEIGHT_KEYWORDS, word)
            || word.strip_prefix("weight").is_some_and(is_digits)
    };
    let is_generic = |word: &String| {
        is_keyword(word) || is_digits(word) || contains_word(WEIGHT_QUALIFIERS, word)
    };
    if contains_word(SURVEY_WEIGHT_NAMES, &words.concat()) {
        Some(WeightName::SurveyWeight)
    } else if words.len() > 3 || !words.iter().any(is_keyword) {
        None
    } else {
        Some(if words.iter().all(is_generic) { WeightName::Generic } else { WeightName::Qualified })
    }
}

/// Returns whether `name` denotes a length of time.
pub(crate) fn has_duration_name(name: &str) -> bool {
    has_name_word(name, DURATION_KEYWORDS) || has_name_word(name, "hours hrs slept worked")
}

/// Returns whether `name` implies that a duration such as `7:30` is in hours and minutes.
pub fn has_hours_name(name: &str) -> bool {
    has_name_word(name, HOUR_KEYWORDS)
}

/// Returns the cycle of the numbers in a column called `name`, such as `birth month`.
pub(crate) fn find_named_cycle(name: &str) -> Option<Cycle> {
    let words = split_name_words(name);
    let head_noun = words.iter().take_while(|word| *word != "of").last()?;
    if has_name_word(name, "per a each last past next") {
        None
    } else if contains_word("month mnth monat mois mes", head_noun) {
        Some(Cycle::MONTHS)
    } else if contains_word("hour hr stunde heure hora", head_noun) {
        Some(Cycle::HOURS)
    } else {
        has_name_word(name, "aspect azimuth bearing dir direction heading hue winddir")
            .then_some(Cycle::DEGREES)
    }
}

/// Returns whether `name` denotes the date of an event in the subject's history, such as a birth or
/// an admission.
pub(crate) fn is_life_event(name: &str) -> bool {
    const EVENT_KEYWORDS: &str = "admission admitted admit birth birthdate born death died discharge \
        discharged dob due enrolled enrolment enrollment expiry first hire hired join joined \
        joining last member onset opened registered registration signed signup since";
    has_name_word(name, EVENT_KEYWORDS)
}
