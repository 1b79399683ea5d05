//! The findings that the deck and the report present. Every cluster is compared with one baseline:
//! all clustered rows, except those that are suppressed.

mod alternatives;
mod characteristics;
mod outcomes;
mod summary;

pub(crate) use alternatives::{build_alternatives_table, describe_alternatives};
pub(crate) use characteristics::{Characteristic, list_characteristics};
pub(crate) use outcomes::{ClusterOutcome, OutcomeComparison, OutcomeUnit};
pub(crate) use summary::{describe_stability, format_key_finding, list_findings, list_row_notes};

use motley_table::data::question;

use crate::text::{extract_subject, format_list, quote_name};

/// A longer column title is replaced by its subject where several are listed.
const MAX_LISTED_TITLE_LENGTH: usize = 40;

/// Formats the column `titles` as a list. A long question is reduced to its option or subject.
fn format_column_list<'a>(titles: impl Iterator<Item = &'a String>) -> String {
    let shorten_title = |title: &String| match question::split_name(title) {
        _ if title.chars().count() <= MAX_LISTED_TITLE_LENGTH => quote_name(title),
        Some((_, option)) => quote_name(option),
        None => quote_name(&extract_subject(title)),
    };
    format_list(&Vec::from_iter(titles.map(shorten_title)))
}
