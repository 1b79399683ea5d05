//! The greedy search for the parts of a name.
//!
//! Each step adds the part that best separates the cluster's matching rows from the clusters that
//! the name still describes, or from all other rows if there are none. Parts are scored on a
//! bounded sample and a bounded number of columns. Only a part that is about to be added is
//! checked on all of the cluster's rows.

use std::ops::Range;

use itertools::Itertools;
use motley_analysis::explanation::{
    ClusterProfile, ClusteredTable, Condition, DistinguishingFeature, FeatureDirection,
    FeatureStatistics,
};
use motley_analysis::session::DisclosedClusters;
use motley_table::data::Kind;

use super::NamePart;
use super::blocks::{find_blocks, summarize_block};
use super::column_labels::{ColumnLabel, build_column_labels};
use super::conditions::{
    Contrast, WeightedRows, compute_proportion, find_level_condition, find_range_condition,
    sum_weights,
};
use super::phrases::{accepts_degree, build_phrase, join_phrases};
use super::redundancy::are_redundant;

/// The proportion of its cluster that a name is true of, by count and by weight.
const MIN_COVERAGE: f64 = 2.0 / 3.0;
/// The coverage that is required on the sample, which allows for sampling error.
const MIN_SAMPLE_COVERAGE: f64 = 0.69;
/// The maximum number of parts and of characters, unless more are needed to tell two names apart.
const MAX_PART_COUNT: usize = 3;
const MAX_NAME_CHARS: usize = 60;
const MAX_EXTENDED_PART_COUNT: usize = 5;
/// The maximum number of a cluster's features whose columns are searched in each step.
const MAX_FEATURE_COUNT: usize = 24;
/// The maximum number of rows on each side of a [`Contrast`].
const MAX_SAMPLE_SIZE: usize = 1_500;
/// A name still describes another cluster if it is true of this proportion of it.
const MIN_RIVAL_COVERAGE: f64 = 0.5;
/// The minimum score of a part that is needed because the name is empty or a duplicate.
const MIN_REQUIRED_SCORE: f64 = 0.05;
/// The minimum score of a part against the clusters that the name still describes.
const MIN_RIVAL_SCORE: f64 = 0.3;
/// The minimum score of any other part, relative to the score of the first.
const MIN_RELATIVE_SCORE: f64 = 0.6;
/// "High" or "low" replaces a range if it keeps this proportion of the range's effect.
const MIN_DEGREE_EFFECT_RATIO: f64 = 0.5;
/// The factors on the scores of parts that are harder to read, or that say less.
const NUMERIC_RANGE_FACTOR: f64 = 0.85;
const MISSING_FACTOR: f64 = 0.6;
const LONG_NAME_FACTOR: f64 = 0.5;
/// A column of fewer distinct integers is described by its values, and not as high or low.
const MIN_DEGREE_VALUE_COUNT: usize = 5;

/// The state that the searches for all names of one clustering share.
pub(super) struct NameSearch<'a> {
    clusters: &'a [ClusterProfile],
    table: ClusteredTable<'a>,
    column_labels: Vec<ColumnLabel>,
    blocks: Vec<Range<usize>>,
    /// The indices of the clusters that are large enough to be described in exports.
    disclosed_clusters: Vec<usize>,
    /// All rows of each cluster.
    rows: Vec<Vec<(usize, f32)>>,
    /// The sampled rows of each cluster.
    samples: Vec<Vec<(usize, f32)>>,
}

/// The parts of one cluster's name so far.
pub(super) struct NameDraft {
    pub cluster: usize,
    pub parts: Vec<NamePart>,
    /// The rows of the cluster that satisfy all `parts`.
    matching_rows: Vec<(usize, f32)>,
}

/// What one step of the search must achieve.
#[derive(Clone, Copy)]
struct Step<'a> {
    /// The rows to separate the cluster from.
    other_rows: &'a WeightedRows,
    min_score: f64,
    /// Whether the name needs this part, so that it may use any column and exceed the length limit.
    is_required: bool,
    /// Whether a range of a numeric column is allowed. It is too detailed for a part that the name can do without.
    allows_numeric_range: bool,
}

impl<'a> NameSearch<'a> {
    pub(super) fn new(clusters: &'a [ClusterProfile], table: ClusteredTable<'a>) -> Self {
        let split_by_cluster = |rows: &mut dyn Iterator<Item = (usize, f32)>| {
            let mut by_cluster = vec![Vec::new(); clusters.len()];
            for (row, weight) in rows {
                if let Some(label) = table.labels[row] {
                    by_cluster[usize::from(label)].push((row, weight));
                }
            }
            by_cluster
        };
        let rows =
            split_by_cluster(&mut (0..table.labels.len()).map(|row| (row, table.weights.get(row))));
        let mut samples = split_by_cluster(&mut table.sampled_rows.iter().copied());
        for (sample, rows) in samples.iter_mut().zip(&rows) {
            if sample.is_empty() {
                *sample = subsample(rows);
            }
        }
        let (column_labels, blocks) = (build_column_labels(table.columns), find_blocks(table));
        let disclosed_clusters =
            DisclosedClusters::from_sizes(&rows.iter().map(Vec::len).collect_vec()).indices;
        Self { clusters, table, column_labels, blocks, disclosed_clusters, rows, samples }
    }

    /// Returns the clusters that the name of `cluster` must set it apart from. An exported name is
    /// not contrasted with a suppressed cluster, because it would reveal that cluster's values.
    pub(super) fn list_other_clusters(&self, cluster: usize) -> Vec<usize> {
        let is_exported =
            self.disclosed_clusters.len() > 1 && self.disclosed_clusters.contains(&cluster);
        let mut clusters = match is_exported {
            true => self.disclosed_clusters.clone(),
            false => (0..self.clusters.len()).collect(),
        };
        clusters.retain(|&other| other != cluster);
        clusters
    }

    /// Selects the parts of the name of `cluster`, without regard to the other names.
    pub(super) fn draft_name(&self, cluster: usize) -> NameDraft {
        let mut draft =
            NameDraft { cluster, parts: Vec::new(), matching_rows: self.rows[cluster].clone() };
        let other_clusters = self.list_other_clusters(cluster);
        let other_rows = self.sample_matching_rows(&other_clusters, &[]);
        let first_step = Step {
            other_rows: &other_rows,
            min_score: MIN_REQUIRED_SCORE,
            is_required: false,
            allows_numeric_range: true,
        };
        let Some(first_score) = (self.add_part(&mut draft, first_step))
            .or_else(|| self.add_part(&mut draft, Step { is_required: true, ..first_step }))
        else {
            return draft;
        };
        let general_step = Step {
            min_score: MIN_RELATIVE_SCORE * first_score.min(1.0),
            allows_numeric_range: false,
            ..first_step
        };
        while draft.parts.len() < MAX_PART_COUNT {
            let is_rival = |&other: &usize| {
                compute_proportion(&self.samples[other], |row| self.matches_row(&draft.parts, row))
                    >= MIN_RIVAL_COVERAGE
            };
            let rivals = other_clusters.iter().copied().filter(is_rival).collect_vec();
            let rival_rows = self.sample_matching_rows(&rivals, &draft.parts);
            let rival_step =
                Step { other_rows: &rival_rows, min_score: MIN_RIVAL_SCORE, ..first_step };
            if [rival_step, general_step]
                .into_iter()
                .all(|step| self.add_part(&mut draft, step).is_none())
            {
                break;
            }
        }
        draft
    }

    /// Adds a part to `draft` that separates its cluster from `duplicates`, the clusters with the
    /// same name. Returns whether there is one.
    pub(super) fn distinguish(&self, draft: &mut NameDraft, duplicates: &[usize]) -> bool {
        let other_rows = self.sample_matching_rows(duplicates, &draft.parts);
        let step = Step {
            other_rows: &other_rows,
            min_score: MIN_REQUIRED_SCORE,
            is_required: true,
            allows_numeric_range: true,
        };
        draft.parts.len() < MAX_EXTENDED_PART_COUNT && self.add_part(draft, step).is_some()
    }

    /// Returns the sorted phrases of `draft`, which are equal for names with the same content.
    pub(super) fn list_phrases(&self, draft: &NameDraft) -> Vec<String> {
        draft.parts.chunks(1).map(|part| self.format_name(part)).sorted().collect()
    }

    pub(super) fn format_name(&self, parts: &[NamePart]) -> String {
        let phrases =
            parts.iter().map(|part| build_phrase(part, self.table.columns, &self.column_labels));
        join_phrases(&phrases.collect_vec())
    }

    /// Adds the best part that `step` admits to `draft`, and returns its score.
    fn add_part(&self, draft: &mut NameDraft, step: Step) -> Option<f64> {
        let (columns, all_rows) = (self.table.columns, &self.rows[draft.cluster]);
        let cluster_rows = self.sample_matching_rows(&[draft.cluster], &draft.parts);
        if cluster_rows.is_empty() || step.other_rows.is_empty() {
            return None;
        }
        let total_weight = sum_weights(all_rows.iter());
        let compute_coverage = |rows: &WeightedRows| {
            (rows.len() as f64 / all_rows.len() as f64).min(sum_weights(rows.iter()) / total_weight)
        };
        let target_coverage = if step.is_required { MIN_COVERAGE } else { MIN_SAMPLE_COVERAGE };
        // The bound below 1 lets a part that is true of every row pass despite rounding.
        let min_coverage =
            (target_coverage / compute_coverage(&draft.matching_rows)).min(1.0 - 1e-9);
        let contrast =
            Contrast { cluster_rows: &cluster_rows, other_rows: step.other_rows, min_coverage };
        let apply_length_limit = |(part, score): (NamePart, f64)| {
            let parts = draft.parts.iter().chain([&part]).cloned().collect_vec();
            if self.format_name(&parts).chars().count() <= MAX_NAME_CHARS {
                return Some((part, score));
            }
            (step.is_required || draft.parts.is_empty()).then_some((part, score * LONG_NAME_FACTOR))
        };
        let candidates = (self.list_candidates(draft, contrast, step).into_iter())
            .filter(|&(_, score)| score >= step.min_score)
            .filter_map(apply_length_limit)
            .sorted_by(|a, b| b.1.total_cmp(&a.1));
        for (part, score) in candidates {
            let is_redundant = |earlier| are_redundant([earlier, &part], columns, contrast);
            if !step.is_required && draft.parts.iter().any(is_redundant) {
                continue;
            }
            let rows =
                draft.matching_rows.iter().filter(|&&(row, _)| part.matches_row(columns, row));
            let rows = rows.copied().collect_vec();
            if compute_coverage(&rows) >= MIN_COVERAGE {
                draft.matching_rows = rows;
                // A range replaces "high" or "low" for the same column.
                draft.parts.retain(|earlier| earlier.get_columns() != part.get_columns());
                draft.parts.push(part);
                return Some(score);
            }
        }
        None
    }

    /// Returns a scored part for each block and column that `draft` can still use.
    fn list_candidates(
        &self,
        draft: &NameDraft,
        contrast: Contrast,
        step: Step,
    ) -> Vec<(NamePart, f64)> {
        let cluster = &self.clusters[draft.cluster];
        let find_part =
            |column: usize| draft.parts.iter().find(|part| part.get_columns().contains(&column));
        let free_blocks = (self.blocks.iter())
            .filter(|&block| block.clone().all(|column| find_part(column).is_none()));
        let mut candidates = free_blocks
            .filter_map(|block| summarize_block(block, cluster, self.table.columns, contrast))
            .collect_vec();
        let features = &cluster.features[..cluster.features.len().min(MAX_FEATURE_COUNT)];
        let mut columns = features.iter().map(|feature| feature.column_index).collect_vec();
        if step.is_required {
            columns.extend(self.table.is_used.iter().positions(|&is_used| is_used));
        }
        for column in columns.into_iter().unique() {
            let feature = match find_part(column) {
                None => features.iter().find(|feature| feature.column_index == column),
                Some(NamePart::Degree { .. }) => None,
                Some(_) => continue,
            };
            candidates.extend(self.describe_column(column, feature, contrast, step));
        }
        candidates
    }

    /// Returns the best part for the column at `index`, and its score. It can be "high" or "low"
    /// only if the cluster has a `feature` in the column.
    fn describe_column(
        &self,
        index: usize,
        feature: Option<&DistinguishingFeature>,
        contrast: Contrast,
        step: Step,
    ) -> Option<(NamePart, f64)> {
        let (columns, column) = (self.table.columns, self.table.columns[index]);
        let compute_effect = |part: &NamePart| {
            contrast.compute_effect(Some(column), |row| part.matches_row(columns, row))
        };
        let missing = NamePart::Missing { column: index };
        if let Some(effect) = contrast.compute_effect(None, |row| missing.matches_row(columns, row))
        {
            return Some((missing, effect * MISSING_FACTOR));
        }
        let values = contrast.tabulate(column);
        if column.kind == Kind::Category {
            let is_unmasked = |code: f64| {
                !self.table.masked_levels[index].contains(&column.levels()[code as usize])
            };
            let (condition, penalty) =
                find_level_condition(&values, contrast.min_coverage, is_unmasked)?;
            let part = NamePart::Values { column: index, condition };
            return compute_effect(&part).map(|effect| (part, effect * (1.0 - penalty)));
        }
        let condition = find_range_condition(column, &values, contrast.min_coverage)?;
        let is_rating = self.table.scales[index].is_some();
        let direction = match condition {
            Condition::AtLeast(_) => Some(FeatureDirection::High),
            Condition::AtMost(_) => Some(FeatureDirection::Low),
            Condition::OneOf(_) if is_rating => feature.and_then(|feature| feature.direction),
            _ => None,
        };
        let range = NamePart::Values { column: index, condition };
        let effect = compute_effect(&range)?;
        let has_many_values = is_rating
            || values.len() >= MIN_DEGREE_VALUE_COUNT
            || values.iter().any(|(value, _)| value.fract() != 0.0);
        let degree = feature
            .filter(|_| has_many_values && accepts_degree(column, &self.column_labels[index]))
            .and_then(|feature| build_degree_part(feature, direction?))
            .filter(|part| compute_effect(part) >= Some(MIN_DEGREE_EFFECT_RATIO * effect));
        Some(match degree {
            Some(part) => (part, effect),
            None if column.kind == Kind::Ordered || !has_many_values => (range, effect),
            None if step.allows_numeric_range => (range, effect * NUMERIC_RANGE_FACTOR),
            None => return None,
        })
    }

    /// Returns a bounded sample of the rows of `clusters` that satisfy all `parts`.
    fn sample_matching_rows(&self, clusters: &[usize], parts: &[NamePart]) -> Vec<(usize, f32)> {
        let rows = clusters.iter().flat_map(|&cluster| &self.samples[cluster]);
        subsample(&rows.copied().filter(|&(row, _)| self.matches_row(parts, row)).collect_vec())
    }

    fn matches_row(&self, parts: &[NamePart], row: usize) -> bool {
        parts.iter().all(|part| part.matches_row(self.table.columns, row))
    }
}

/// Returns at most [`MAX_SAMPLE_SIZE`] evenly spaced elements of `rows`.
fn subsample(rows: &WeightedRows) -> Vec<(usize, f32)> {
    rows.iter().copied().step_by(rows.len().div_ceil(MAX_SAMPLE_SIZE).max(1)).collect()
}

/// Returns the part that says that the column of `feature` is on the side `direction` of the other
/// rows' median.
fn build_degree_part(
    feature: &DistinguishingFeature,
    direction: FeatureDirection,
) -> Option<NamePart> {
    let is_high = direction == FeatureDirection::High;
    let condition = match feature.statistics {
        _ if direction == FeatureDirection::Middle => return None,
        // A value is not high only because it is above zero.
        FeatureStatistics::Numeric { medians: [_, 0.0], .. } if is_high => return None,
        FeatureStatistics::Numeric { medians: [_, median], .. } if is_high => {
            Condition::AtLeast(median.next_up())
        }
        FeatureStatistics::Numeric { medians: [_, median], .. } => Condition::LessThan(median),
        FeatureStatistics::Levels { proportions: [_, other_proportion] }
            if other_proportion < 0.5 && feature.direction == Some(direction) =>
        {
            feature.condition.clone()
        }
        FeatureStatistics::Levels { .. } => return None,
    };
    Some(NamePart::Degree { column: feature.column_index, is_high, condition })
}
