//! Scores responses on English bipolar scales, such as `strongly disagree` to `strongly agree`.

/// Words that are known to be the positive pole of a scale, even if no response contains them.
const POSITIVE_POLES: &[&str] = &[
    "agree",
    "approve",
    "comfortable",
    "confident",
    "favorable",
    "favorably",
    "favourable",
    "favourably",
    "happy",
    "helpful",
    "important",
    "interested",
    "like",
    "likely",
    "satisfied",
];
const NEGATION_PREFIXES: &[&str] = &["dis", "un", "in", "im", "ir"];
/// Pairs of a positive pole and an antonym that is not formed with a negation prefix.
const ANTONYM_PAIRS: &[(&str, &str)] = &[
    ("better", "worse"),
    ("easy", "difficult"),
    ("easy", "hard"),
    ("favor", "oppose"),
    ("favour", "oppose"),
    ("good", "bad"),
    ("good", "poor"),
    ("positive", "negative"),
    ("support", "oppose"),
    ("true", "false"),
];

/// Iterates over the candidates for the positive pole of the scale of `responses`, most likely
/// first.
pub(crate) fn iter_positive_poles(responses: &[String]) -> impl Iterator<Item = &str> {
    let known_poles =
        POSITIVE_POLES.iter().chain(ANTONYM_PAIRS.iter().map(|(pole, _)| pole)).copied();
    known_poles.chain(responses.iter().map(|response| split_degree_modifier(response).1))
}

/// Returns the score of `response`, from -5 to 5, on the scale with `positive_pole`, or `None` if
/// it is not on that scale.
pub(crate) fn score_response(response: &str, positive_pole: &str) -> Option<f64> {
    if response.starts_with("neither ")
        || matches!(response, "neutral" | "undecided" | "neither" | "no difference")
    {
        return Some(0.0);
    }
    let (degree, word) = split_degree_modifier(response);
    let strength = match degree {
        "less" => -1.5,
        "more" => 1.5,
        "not at all" => -5.0,
        "not" => -3.0,
        "not very" | "not so" | "not too" => -2.0,
        "slightly" | "a little" => 1.0,
        "somewhat" | "moderately" | "fairly" | "tend to" | "rather" | "probably" => 2.0,
        "" | "mostly" | "quite" => 3.0,
        "very" | "strongly" | "much" => 4.0,
        "extremely" | "completely" | "totally" | "definitely" => 5.0,
        _ => return None,
    };
    let is_opposite = ANTONYM_PAIRS.contains(&(positive_pole, word))
        || word
            .strip_suffix(positive_pole)
            .is_some_and(|prefix| NEGATION_PREFIXES.contains(&prefix));
    (word == positive_pole).then_some(strength).or(is_opposite.then_some(-strength))
}

fn split_degree_modifier(response: &str) -> (&str, &str) {
    match response.strip_prefix("not ").and_then(|rest| rest.strip_suffix(" at all")) {
        Some(word) => ("not at all", word),
        None => response.rsplit_once(' ').unwrap_or(("", response)),
    }
}
