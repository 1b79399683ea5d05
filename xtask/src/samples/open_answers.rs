//! Generates the answers to the survey sample's open question.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const QUESTION: &str = "What made your best holiday?";
const OPENINGS: [&str; 8] = [
    "We loved",
    "I still remember",
    "Mostly it was",
    "The best part was",
    "For me it was",
    "Definitely",
    "It has to be",
    "We really enjoyed",
];
const LINKS: [&str; 4] = ["and", "as well as", "and also", "along with"];
/// The favorite topics of each class.
const CLASS_TOPICS: [[&str; 5]; 4] = [
    [
        "the beach bars",
        "dancing until dawn",
        "the warm sea",
        "cheap cocktails",
        "meeting new people",
    ],
    [
        "the art galleries",
        "a guided tour of the cathedral",
        "the street markets",
        "long lunches",
        "the architecture",
    ],
    [
        "the mountain trails",
        "watching eagles",
        "the silence",
        "sleeping in a tent",
        "the forest lakes",
    ],
    [
        "the kids' club",
        "the shallow pool",
        "an easy drive",
        "building sandcastles",
        "the family rooms",
    ],
];
const COMMON_TOPICS: [&str; 5] = [
    "the good weather",
    "the friendly staff",
    "time away from work",
    "the views",
    "a comfortable bed",
];

/// Appends a column of answers to `lines`, each of which has its class unless it is the header. No
/// answer contains a comma.
pub(super) fn append_answers(lines: Vec<(Option<usize>, String)>) -> String {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(6);
    let append_cell = |(class, line): (Option<usize>, String)| {
        let cell = match class {
            None => QUESTION.to_owned(),
            Some(_) if rng.random_bool(0.25) => String::new(),
            Some(class) => draw_answer(class, rng),
        };
        format!("{line},{cell}\n")
    };
    lines.into_iter().map(append_cell).collect()
}

fn draw_answer(class: usize, rng: &mut Xoshiro256PlusPlus) -> String {
    let topic_class =
        if rng.random_bool(0.8) { class } else { rng.random_range(0..CLASS_TOPICS.len()) };
    let parts = [&OPENINGS[..], &CLASS_TOPICS[topic_class], &LINKS, &COMMON_TOPICS];
    parts.map(|phrases| *phrases.choose(rng).expect("each list must have a phrase")).join(" ") + "."
}
