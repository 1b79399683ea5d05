//! The distinguishing features of a cluster, measured against all rows.

use motley_analysis::explanation::{
    ClusteredTable, DistinguishingFeature, FeatureStatistics, ProfileStatistic,
};

use crate::export::ExportContext;
use crate::text::{describe_feature_condition, format_profile_value};

const MAX_CHARACTERISTIC_COUNT: usize = 6;
/// The maximum number of characteristics in columns that were not used for clustering.
const MAX_UNUSED_COLUMN_COUNT: usize = 2;

/// A condition on one column that is more common in a cluster than in all rows.
pub(crate) struct Characteristic {
    /// The column and the condition, such as `income: 58,000 or more`.
    pub text: String,
    /// Whether the column was used for clustering.
    pub is_used: bool,
    /// The weighted proportion that meets the condition, in the cluster and in all rows. Missing
    /// values are ignored.
    pub proportions: [f64; 2],
    /// For a numeric column, the formatted median of the cluster and of all rows.
    pub medians: Option<[String; 2]>,
}

/// Lists the strongest characteristics of each cluster, with those in used columns first.
pub(crate) fn list_characteristics(context: &ExportContext) -> Vec<Vec<Characteristic>> {
    let list_for_cluster = |table: ClusteredTable, cluster: usize| {
        let profile = &context.explanation.clusters[cluster];
        let other_features = profile.other_features.iter().take(MAX_UNUSED_COLUMN_COUNT);
        let features =
            profile.features.iter().take(MAX_CHARACTERISTIC_COUNT - other_features.len());
        let build_characteristic = |feature: &DistinguishingFeature| Characteristic {
            text: format!(
                "{}: {}",
                feature.title.trim_end_matches(':'),
                describe_feature_condition(feature)
            ),
            is_used: table.is_used[feature.column_index],
            proportions: compute_proportions(table, feature, cluster),
            medians: format_medians(context, feature, cluster),
        };
        features.chain(other_features).map(build_characteristic).collect()
    };
    let clusters = 0..context.explanation.clusters.len();
    context
        .with_disclosed_table(|table| {
            clusters.clone().map(|cluster| list_for_cluster(table, cluster)).collect()
        })
        .unwrap_or_else(|| clusters.map(|_| Vec::new()).collect())
}

fn compute_proportions(
    table: ClusteredTable,
    feature: &DistinguishingFeature,
    cluster: usize,
) -> [f64; 2] {
    let column = table.columns[feature.column_index];
    // The matching and the total weight, of the cluster and then of all rows.
    let mut sums = [[0.0; 2]; 2];
    for (row, row_cluster, weight) in table.iter_labeled_rows() {
        let Some(value) = column.values.get(row) else { continue };
        for [matching_weight, total_weight] in &mut sums[usize::from(row_cluster != cluster)..] {
            *matching_weight += if feature.condition.is_satisfied_by(value) { weight } else { 0.0 };
            *total_weight += weight;
        }
    }
    sums.map(|[matching_weight, total_weight]| matching_weight / total_weight)
}

fn format_medians(
    context: &ExportContext,
    feature: &DistinguishingFeature,
    cluster: usize,
) -> Option<[String; 2]> {
    let column =
        context.explanation.columns.iter().find(|column| column.index == feature.column_index)?;
    let line = column.lines.first().filter(|line| {
        line.statistic == ProfileStatistic::Median
            && matches!(feature.statistics, FeatureStatistics::Numeric { .. })
    })?;
    let cells = [line.cells.get(cluster)?, line.cells.last()?];
    Some(cells.map(|cell| format_profile_value(cell, &line.statistic, &column.format)))
}
