//! Resolves the user's annotations (names and colors) to the clusters that they refer to.

use super::{ClusteringSummary, MethodResult, Report};
use crate::pipeline::{PipelineResults, Planner};
use crate::settings::{Anchor, Mark, MatchBy, MethodId, Settings};

/// An annotation and the cluster that it refers to.
pub(crate) struct AnnotationMatch<'a> {
    pub annotation: &'a Mark,
    pub cluster: usize,
    /// The Jaccard index of `cluster` and the originally annotated cluster.
    pub overlap: f64,
    /// Whether the annotation was made on this method's clusters.
    pub is_same_method: bool,
}

/// Returns the custom name and saved color of each of `cluster_count` clusters.
///
/// If several `matches` refer to one cluster, one made on the same method takes precedence, then
/// the one with the highest overlap, then the latest.
pub(crate) fn resolve_annotations(
    mut matches: Vec<AnnotationMatch>,
    cluster_count: usize,
) -> (Vec<Option<String>>, Vec<Option<usize>>) {
    matches.sort_by(|a, b| {
        a.is_same_method.cmp(&b.is_same_method).then(a.overlap.total_cmp(&b.overlap))
    });
    let (mut names, mut colors) = (vec![None; cluster_count], vec![None; cluster_count]);
    for AnnotationMatch { annotation, cluster, .. } in matches {
        if let Some(name) = &annotation.name {
            names[cluster] = (!name.is_empty()).then(|| name.clone());
        }
        colors[cluster] = annotation.colour.or(colors[cluster]);
    }
    (names, colors)
}

/// Sets the custom cluster names and the unmatched annotations in `report`, and returns the saved
/// colors of the selected clustering.
pub(crate) fn apply_annotations(
    planner: &mut Planner,
    results: &PipelineResults,
    report: &mut Report,
) -> Vec<Option<usize>> {
    let (settings, mut selected_clustering_colors) = (planner.settings, Vec::new());
    for MethodResult { method, clusters, .. } in &mut report.results {
        let (Ok(clusters), Some(scored_solution)) = (clusters, results.get_solution(*method))
        else {
            continue;
        };
        if scored_solution.solution.prepared_data != *planner.prepared_data {
            continue;
        }
        let mut matches = Vec::new();
        for (index, annotation) in settings.marks.iter().enumerate() {
            let is_same_method =
                get_annotated_method(annotation, settings, results) == Some(*method);
            if !is_same_method && !annotation.group.has_rows() {
                continue;
            }
            let model_anchor = planner.create_anchor_from_model(results, annotation);
            let anchor = model_anchor.as_ref().unwrap_or(&annotation.group);
            match planner.resolve_anchor(&scored_solution.solution.assignment, anchor) {
                Some((cluster, overlap)) => {
                    matches.push(AnnotationMatch { annotation, cluster, overlap, is_same_method })
                }
                None if is_same_method && annotation.has_name() => {
                    report.unmatched_annotations.push(index)
                }
                None => {}
            }
        }
        let (names, colors) = resolve_annotations(matches, clusters.sizes.len());
        clusters.custom_names = names;
        if results.selected_method == Some(*method) {
            selected_clustering_colors = colors;
        }
    }
    selected_clustering_colors
}

/// Returns the method whose clusters `annotation` was made on, or the selected method if that one
/// no longer runs.
pub(crate) fn get_annotated_method(
    annotation: &Mark,
    settings: &Settings,
    results: &PipelineResults,
) -> Option<MethodId> {
    annotation.method.filter(|&method| settings.runs(method)).or(results.selected_method)
}

impl ClusteringSummary {
    /// Returns `settings` with these clusters' colors, each identified by its tag. This needs no
    /// row hashes, but is valid only for the same table. Default colors are not recorded.
    pub fn record_colors(&self, mut settings: Settings) -> Settings {
        settings.marks.retain_mut(|annotation| {
            annotation.colour = None;
            annotation.name.is_some()
        });
        if !self.has_default_colors() {
            for (tag, &color) in self.tags.iter().zip(&self.colors) {
                let anchor = Anchor { tag: tag.clone(), known_by: MatchBy::Tag };
                settings.marks.push(Mark::from_color(anchor, color));
            }
        }
        settings
    }

    /// Returns whether each cluster's color index equals its label.
    pub(super) fn has_default_colors(&self) -> bool {
        self.colors.iter().copied().eq(0..self.colors.len())
    }
}
