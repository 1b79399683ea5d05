//! Generates a name for each cluster: a few conditions that together hold for at least two thirds
//! of its rows, and for few other rows.

mod blocks;
mod column_labels;
mod conditions;
mod part;
mod phrases;
mod redundancy;
mod search;

use std::borrow::Cow;
use std::collections::HashSet;

use itertools::Itertools;
use motley_analysis::explanation::{ClusterProfile, ClusteredTable, Complement, Explanation};
use motley_analysis::session::DisclosedClusters;

pub use self::part::NamePart;
use self::search::{NameDraft, NameSearch};

/// A generated name, with the conditions that it states.
#[derive(Clone, Debug, PartialEq)]
pub struct ClusterName {
    pub text: String,
    /// Empty for a name that states nothing, such as `Group 3`.
    pub parts: Vec<NamePart>,
}

/// Returns the text of each name of [`build_cluster_names`].
///
/// This is the [`ClusterNamer`](motley_analysis::explanation::ClusterNamer) of every session.
pub fn generate_cluster_names(clusters: &[ClusterProfile], table: ClusteredTable) -> Vec<String> {
    build_cluster_names(clusters, table).into_iter().map(|name| name.text).collect()
}

/// Returns a name for each of `clusters`, the profiles of `table`. No two have the same parts. A
/// cluster that no condition distinguishes is named after its tag.
pub fn build_cluster_names(clusters: &[ClusterProfile], table: ClusteredTable) -> Vec<ClusterName> {
    if let [_] = clusters {
        return vec![ClusterName { text: "All rows".to_owned(), parts: Vec::new() }];
    }
    let clusters = &*exclude_suppressed_rows(clusters, table);
    let search = NameSearch::new(clusters, table);
    let mut drafts = (0..clusters.len()).map(|cluster| search.draft_name(cluster)).collect_vec();
    let mut contents = drafts.iter().map(|draft| search.list_phrases(draft)).collect_vec();
    // Later clusters are smaller, so they take the longer names.
    for cluster in (0..clusters.len()).rev() {
        loop {
            let mut duplicates = search.list_other_clusters(cluster);
            duplicates.retain(|&other| contents[other] == contents[cluster]);
            if duplicates.is_empty() || !search.distinguish(&mut drafts[cluster], &duplicates) {
                break;
            }
            contents[cluster] = search.list_phrases(&drafts[cluster]);
        }
    }
    let mut seen_contents = HashSet::new();
    let create_name =
        |(NameDraft { parts, cluster, .. }, content): (NameDraft, Vec<String>)| match !parts
            .is_empty()
            && seen_contents.insert(content)
        {
            true => ClusterName { text: search.format_name(&parts), parts },
            false => {
                ClusterName { text: format_default_name(&clusters[cluster].tag), parts: Vec::new() }
            }
        };
    drafts.into_iter().zip(contents).map(create_name).collect()
}

/// Returns `clusters` with the features of the disclosed ones computed without the suppressed rows,
/// which would otherwise influence the exported names.
fn exclude_suppressed_rows<'a>(
    clusters: &'a [ClusterProfile],
    table: ClusteredTable,
) -> Cow<'a, [ClusterProfile]> {
    let disclosed =
        DisclosedClusters::from_sizes(&clusters.iter().map(|cluster| cluster.size).collect_vec());
    let mut clusters = Cow::Borrowed(clusters);
    if !disclosed.is_complete() && disclosed.indices.len() > 1 {
        let table = ClusteredTable { labels: &disclosed.relabel_rows(table.labels), ..table };
        let complement = Complement::from_cluster_count(disclosed.indices.len());
        let profiles = Explanation::new(table, complement, &[]).clusters;
        for (&cluster, profile) in disclosed.indices.iter().zip(profiles) {
            clusters.to_mut()[cluster].features = profile.features;
        }
    }
    clusters
}

/// Returns a name for each of `profiles` that reveals nothing about a cluster that is not among
/// `disclosed_clusters`. `custom_names` are kept, but generated names are redacted because they
/// describe a cluster's values.
pub(crate) fn redact_cluster_names(
    profiles: &[ClusterProfile],
    custom_names: &[Option<String>],
    disclosed_clusters: &DisclosedClusters,
) -> Vec<String> {
    let redact_name = |(cluster, ClusterProfile { tag, name, .. }): (usize, &ClusterProfile)| {
        // The name of the only disclosed cluster would reveal how the suppressed rows differ from
        // it.
        let is_disclosed =
            disclosed_clusters.indices.len() > 1 && disclosed_clusters.indices.contains(&cluster);
        if disclosed_clusters.is_complete() || custom_names[cluster].is_some() || is_disclosed {
            name.clone()
        } else {
            format_default_name(tag)
        }
    };
    profiles.iter().enumerate().map(redact_name).collect()
}

/// Returns the name of the cluster `tag` when no condition describes it.
fn format_default_name(tag: &str) -> String {
    format!("Group {tag}")
}
