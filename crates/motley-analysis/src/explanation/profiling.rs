//! Builds the profiles of all clusters and columns of a clustering.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::cluster_split::ColumnDistributions;
use super::distinguishing_features::MIN_EFFECT_SIZE;
use super::{
    ClusterProfile, ClusterRule, ClusterTotal, ClusteredTable, ColumnProfile, ColumnTerms,
    Complement, Condition, DistinguishingFeature, OutcomeEstimate, RuleTree, SurvivalSummary,
    TextIndex,
};

/// The number of distinguishing features that a cluster keeps even if their effects are below the
/// threshold.
const MIN_FEATURE_COUNT: usize = 2;

/// The cluster and column profiles of one clustering.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    pub clusters: Vec<ClusterProfile>,
    /// Descriptive columns come first, then used columns, each in descending order of importance.
    pub columns: Vec<ColumnProfile>,

    pub survival: Option<SurvivalSummary>,
    /// The proportion of the between-cluster variation in a battery of ratings that is a shift
    /// common to all its items.
    pub response_style: Option<f64>,
    /// The user's word for a row.
    pub row_noun: Option<String>,
}

impl Explanation {
    /// Profiles every cluster of `table`. Clusters without an entry in `tags` are numbered.
    /// The clusters' names are left empty.
    pub fn new(table: ClusteredTable, complement: Complement, tags: &[String]) -> Self {
        let sizes = table.compute_cluster_sizes();
        let total_weight: f64 = sizes.iter().map(|&(_, total_weight)| total_weight).sum();
        let mut features = vec![Vec::new(); sizes.len()];
        let mut columns = Vec::new();
        for (index, column) in table.columns.iter().enumerate() {
            let Some(distributions) =
                ColumnDistributions::new(table.collect_values_by_cluster(column, sizes.len()))
            else {
                continue;
            };
            let find_feature = |cluster: usize| {
                DistinguishingFeature::new(
                    index,
                    column,
                    distributions.compare_with_rest(cluster)?,
                    sizes[cluster].1,
                    complement,
                )
            };
            let column_features = (0..sizes.len()).map(find_feature).collect_vec();
            columns.push(ColumnProfile::new(table, index, &distributions, &column_features));
            for (features, feature) in features.iter_mut().zip(column_features) {
                features.extend(feature);
            }
        }
        columns.sort_by(|a, b| {
            (b.is_descriptive, b.is_used)
                .cmp(&(a.is_descriptive, a.is_used))
                .then(b.importance.total_cmp(&a.importance))
        });

        let mut rules = match sizes.len() > 1 {
            true => ClusterRule::from_tree(&RuleTree::fit(table), table),
            false => Vec::new(),
        };
        let build_profile = |(cluster, mut features): (usize, Vec<DistinguishingFeature>)| {
            features.retain(|feature| !is_redundant_feature(table, feature));
            features.sort_by(DistinguishingFeature::compare_by_effect_descending);
            let (mut features, mut other_features): (Vec<_>, Vec<_>) =
                features.into_iter().partition(|feature| table.is_used[feature.column_index]);
            let is_strong = |feature: &DistinguishingFeature| feature.effect >= MIN_EFFECT_SIZE;
            features.truncate(features.partition_point(is_strong).max(MIN_FEATURE_COUNT));
            other_features.retain(|feature| {
                table.is_descriptive[feature.column_index]
                    || is_strong(feature)
                        && !table.is_incidental[feature.column_index]
                        && !table.is_survival_column(feature.column_index)
                        && !table.outcomes.contains(&feature.column)
            });
            other_features.sort_by_key(|feature| !table.is_descriptive[feature.column_index]);
            let rule = rules.get_mut(cluster).and_then(Option::take);
            let tag = tags.get(cluster).cloned().unwrap_or_else(|| (cluster + 1).to_string());
            let (name, outcomes, totals) = Default::default();
            ClusterProfile {
                tag,
                name,
                size: sizes[cluster].0,
                proportion: sizes[cluster].1 / total_weight,
                weight: table.weights.as_slice().map(|_| sizes[cluster].1),
                survival: None,
                descriptive_feature_count: other_features
                    .partition_point(|feature| table.is_descriptive[feature.column_index]),
                outcomes,
                totals,
                features,
                other_features,
                terms: collect_terms(table, cluster),
                rule,
                is_suppressed: false,
            }
        };
        let mut clusters = features.into_iter().enumerate().map(build_profile).collect_vec();

        for column in table.find_columns(table.outcomes) {
            let by_cluster = table.collect_values_by_cluster(column, sizes.len());
            for (cluster, estimates) in
                clusters.iter_mut().zip(OutcomeEstimate::compute_per_cluster(column, &by_cluster))
            {
                cluster.outcomes.extend(estimates);
            }
        }

        let proportions = clusters.iter().map(|cluster| cluster.proportion).collect_vec();
        for column in table.find_columns(table.totals) {
            let by_cluster = table.collect_values_by_cluster(column, sizes.len());
            for (cluster, total) in clusters.iter_mut().zip(ClusterTotal::compute_per_cluster(
                column,
                &by_cluster,
                &proportions,
            )) {
                cluster.totals.push(total);
            }
        }
        let survival_result = table.survival_data.and_then(|survival_data| {
            SurvivalSummary::new(survival_data, table.labels, table.weights, sizes.len())
        });
        let (survival, curves) = survival_result.unzip();
        for (cluster, curve) in clusters.iter_mut().zip(curves.into_iter().flatten()) {
            cluster.survival = curve;
        }

        let response_style = compute_response_style(table, &columns, &proportions);
        let row_noun = table.row_noun.map(str::to_owned);
        Self { clusters, columns, survival, response_style, row_noun }
    }
}

fn collect_terms(table: ClusteredTable, cluster: usize) -> Vec<ColumnTerms> {
    let describe_column = |&(column_index, text_index): &(usize, &TextIndex)| {
        let (column, terms) =
            (table.columns[column_index], text_index.find_distinctive_terms(table.labels, cluster));
        (!terms.is_empty()).then(|| ColumnTerms {
            column: column.name.clone(),
            title: column.title().to_owned(),
            terms,
        })
    };
    table.texts.iter().filter_map(describe_column).collect()
}

/// Returns the proportion of the clusters' squared rating offsets that is explained by each
/// cluster's mean offset. `proportions` are the cluster weights.
fn compute_response_style(
    table: ClusteredTable,
    columns: &[ColumnProfile],
    proportions: &[f64],
) -> Option<f64> {
    let ratings = columns.iter().filter(|column| table.battery.0.contains(&column.index));
    let (mut common_variation, mut total_variation) = (0.0, 0.0);
    for (cluster, proportion) in proportions.iter().enumerate() {
        let compute_offset = |column: &ColumnProfile| {
            let cells = &column.lines[0].cells;
            Some(cells[cluster].value? - cells.last()?.value?)
        };
        let offsets = ratings.clone().filter_map(compute_offset).collect_vec();
        let sum: f64 = offsets.iter().sum();
        common_variation += proportion * sum * sum / offsets.len().max(1) as f64;
        total_variation += proportion * offsets.iter().map(|offset| offset * offset).sum::<f64>();
    }
    (total_variation > 1e-12).then(|| common_variation / total_variation)
}

/// Returns whether the condition of `feature` involves only masked levels, which duplicate another
/// column.
fn is_redundant_feature(table: ClusteredTable, feature: &DistinguishingFeature) -> bool {
    let is_masked = |&code: &f64| {
        table.columns[feature.column_index]
            .levels()
            .get(code as usize)
            .is_some_and(|level| table.masked_levels[feature.column_index].contains(level))
    };
    match &feature.condition {
        Condition::OneOf(codes) => codes.iter().all(is_masked),
        Condition::NotEqual(code) => is_masked(code),
        _ => false,
    }
}
