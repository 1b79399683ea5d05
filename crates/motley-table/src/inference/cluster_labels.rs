//! Detects the results of an earlier clustering, including the columns that Motley's exports add.

use itertools::Itertools;

use super::nesting::is_nested_in;
use crate::data::Kind;
use crate::name_words::{has_name_word, split_name_words};
use crate::read::ParsedColumn;

/// Words that name cluster labels, if the values are small integers or tags such as `3a`.
const LABEL_WORDS: &str = "cluster clusters clusterid clust clus kmeans kmodes kmedoids kprototypes dbscan \
    hdbscan hclust gmm lca leiden louvain qcl";
/// Words that name cluster labels only if they precede a number in each cell, as in `Segment 2`.
const VALUE_PREFIXES: &str = "cluster segment clus seg";
const MAX_LABEL: f64 = 100.0;
/// The other columns that an export adds beside `cluster`, and the prefixes of such columns.
const OUTPUT_NAMES: &str = "group_confidence unusual one_answer map_x map_y set_aside change";
const OUTPUT_PREFIXES: [&str; 3] = ["group_name", "alternative_", "probability_"];

/// Returns the columns of cluster labels, those that rename the same clusters, and the other outputs
/// of the same clustering.
pub(super) fn find_cluster_labels(columns: &[ParsedColumn]) -> Vec<usize> {
    let label_indices = columns.iter().positions(is_cluster_label).collect_vec();
    let is_export =
        label_indices.iter().any(|&index| columns[index].name.eq_ignore_ascii_case("cluster"));
    let is_result = |(index, column): (usize, &ParsedColumn)| {
        let name = column.name.to_lowercase();
        let name = name.trim_end_matches("_previous");
        let is_output = OUTPUT_NAMES.split(' ').contains(&name)
            || OUTPUT_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        // With two clusters, an equivalent column is more probably the one that they were cut on.
        let renames_labels = |&label_index: &usize| {
            let labels = &columns[label_index];
            column.kind == Kind::Category
                && column.levels().len() > 2
                && is_nested_in(column, labels)
                && is_nested_in(labels, column)
        };
        label_indices.contains(&index)
            || is_export && is_output
            || !is_export && label_indices.iter().any(renames_labels)
    };
    columns.iter().enumerate().positions(is_result).collect()
}

fn is_cluster_label(column: &ParsedColumn) -> bool {
    let is_tag = |text: &str| {
        let number = text.trim_end_matches(['a', 'b', '+']).split('+').next().unwrap_or(text);
        number.trim_end_matches(['a', 'b']).parse().is_ok_and(is_label)
    };
    let is_prefixed_tag = |level: &String| {
        let level = level.to_lowercase();
        let strip_prefix =
            |prefix| Some(level.strip_prefix(prefix)?.trim_start_matches([' ', '_', '-']));
        VALUE_PREFIXES.split(' ').filter_map(strip_prefix).any(is_tag)
    };
    let words = split_name_words(&column.name);
    let is_statistic =
        has_name_word(&column.name, "size count thickness density distance per weight");
    let has_label_name =
        has_name_word(&column.name, LABEL_WORDS) && words.len() <= 4 && !is_statistic;
    let is_only_label_name =
        has_label_name && (words.len() == 1 || has_name_word(&column.name, "id label name"));
    match column.kind {
        Kind::Number => has_label_name && column.iter_numbers().all(is_label),
        Kind::Category | Kind::Ordered if !column.levels().is_empty() => {
            is_only_label_name
                || has_label_name
                    && column.levels().iter().all(|level| is_tag(level))
                    && column.levels() != ["0", "1"]
                || column.levels().iter().all(is_prefixed_tag)
        }
        _ => false,
    }
}

/// Returns whether `value` can be a cluster's number. -1 denotes noise.
fn is_label(value: f64) -> bool {
    value.fract() == 0.0 && (-1.0..=MAX_LABEL).contains(&value)
}
