//! Builds shaded tables from the statistics of a report.

use itertools::Itertools;
use motley_analysis::explanation::{ClusterProfile, Explanation, SurvivalSummary};
use motley_analysis::session::query::{DendrogramNode, FlowCluster, FlowStage};
use motley_analysis::session::{
    ClusteringSummary, MethodResult, MigrationEntry, MigrationStatus, PredictionSummary, Report,
    TypingToolAccuracy,
};
use motley_analysis::settings::MethodId;
use motley_cluster::labels::Label;
use motley_cluster::methods::{KCriterion, KScores};
use motley_cluster::metrics::ValidityScores;
use motley_cluster::model::SavedCluster;

use super::{ClusterCard, ShadedCell, ShadedTable, StabilityRating};
use crate::text::{
    Describe, RowNoun, Title, format_cluster_title, format_percent, format_profile_cell,
    format_score, format_survival_probability, format_thousands,
};

const HIGHER_IS_BETTER_HINT: &str = "higher is better";
const DAVIES_BOULDIN_HEADER: &str = "Davies–Bouldin";
const CALINSKI_HARABASZ_HEADER: &str = "Calinski–Harabasz";
const SILHOUETTE_HEADER: &str = "Silhouette";
const BIC_HEADER: &str = "BIC";
const ENTROPY_HEADER: &str = "Entropy";
const SMALLEST_CLUSTER_HEADER: &str = "Smallest group";
const SCORE_HEADER: &str = "Score";
/// An upper bound on the width of one header character, in pixels.
const HEADER_CHARACTER_WIDTH: f32 = 6.5;

/// The definition of one column of a score table.
struct ScoreColumn<Row> {
    header: [&'static str; 2],
    /// 1 if higher is better, −1 if lower is, and 0 if neither.
    direction: f64,
    get_value: fn(&Row) -> Option<f64>,
    format_value: fn(Option<f64>) -> String,
}

fn get_internal_scores(clusters: &ClusteringSummary) -> ValidityScores {
    clusters.scores.clone().unwrap_or_default()
}

const FIT_COLUMNS: [ScoreColumn<ClusteringSummary>; 5] = [
    ScoreColumn {
        header: ["Groups", "k"],
        direction: 0.0,
        get_value: |clusters| Some(clusters.sizes.len() as f64),
        format_value: |count| count.map_or_else(|| format_score(None), |count| count.to_string()),
    },
    ScoreColumn {
        header: [SILHOUETTE_HEADER, HIGHER_IS_BETTER_HINT],
        direction: 1.0,
        get_value: |clusters| get_internal_scores(clusters).silhouette,
        format_value: format_score,
    },
    ScoreColumn {
        header: [DAVIES_BOULDIN_HEADER, "lower is better"],
        direction: -1.0,
        get_value: |clusters| get_internal_scores(clusters).davies_bouldin,
        format_value: format_score,
    },
    ScoreColumn {
        header: [CALINSKI_HARABASZ_HEADER, HIGHER_IS_BETTER_HINT],
        direction: 1.0,
        get_value: |clusters| get_internal_scores(clusters).calinski_harabasz,
        format_value: format_score,
    },
    ScoreColumn {
        header: ["Seconds", ""],
        direction: 0.0,
        get_value: |clusters| Some(clusters.elapsed_seconds),
        format_value: format_score,
    },
];

const EXTERNAL_SCORE_COLUMNS: [ScoreColumn<ClusteringSummary>; 2] = [
    ScoreColumn {
        header: ["ARI", "1 is a full match"],
        direction: 1.0,
        get_value: |clusters| Some(clusters.class_agreement.as_ref()?.ari),
        format_value: format_score,
    },
    ScoreColumn {
        header: ["AMI", "1 is a full match"],
        direction: 1.0,
        get_value: |clusters| Some(clusters.class_agreement.as_ref()?.ami),
        format_value: format_score,
    },
];

/// Builds the table of each method's cluster count, validation scores and run time.
pub fn build_score_table(report: &Report) -> ShadedTable {
    let columns = FIT_COLUMNS
        .iter()
        .chain(EXTERNAL_SCORE_COLUMNS.iter().filter(|_| report.classes.is_some()));
    let rows = report
        .results
        .iter()
        .map(|result| (result.method.title.to_owned(), result.clusters.as_ref().ok()));
    let mut table = build_ranked_table("Method", columns, rows);
    annotate_sampled_columns(&mut table, |name| match name {
        SILHOUETTE_HEADER => report.get_silhouette_sample_size().is_some(),
        DAVIES_BOULDIN_HEADER | CALINSKI_HARABASZ_HEADER => report.get_fit_sample_size().is_some(),
        _ => false,
    });
    table
}

/// Appends "(sample)" to each column header for which `is_sampled` returns true.
fn annotate_sampled_columns(table: &mut ShadedTable, is_sampled: impl Fn(&str) -> bool) {
    for [name, _] in table.headers.iter_mut().filter(|[name, _]| is_sampled(name)) {
        name.push_str(" (sample)");
        table.min_column_width =
            table.min_column_width.max(HEADER_CHARACTER_WIDTH * name.chars().count() as f32);
    }
}

/// Builds a table of `columns` for each of the named `records`, shading each column from its worst
/// value to its best.
fn build_ranked_table<'a, Row: 'a>(
    row_header_title: &str,
    columns: impl Iterator<Item = &'a ScoreColumn<Row>> + Clone,
    records: impl Iterator<Item = (String, Option<&'a Row>)> + Clone,
) -> ShadedTable {
    let mut rows = records.clone().map(|(name, _)| (name, Vec::new())).collect_vec();
    for column in columns.clone() {
        let values = records.clone().map(|(_, record)| (column.get_value)(record?));
        let signed_values = values.clone().flatten().map(|value| value * column.direction);
        let (worst, best) = signed_values.minmax().into_option().unwrap_or_default();
        for ((_, cells), value) in rows.iter_mut().zip(values) {
            let relative_score = value
                .filter(|_| best > worst)
                .map(|value| (value * column.direction - worst) / (best - worst));
            let shade = 0.7 * relative_score.unwrap_or(0.0) as f32;
            cells.push(ShadedCell {
                text: (column.format_value)(value),
                shade,
                is_best: relative_score == Some(1.0),
            });
        }
    }
    let headers = columns.map(|column| column.header.map(str::to_owned)).collect();
    ShadedTable {
        row_header_title: row_header_title.to_owned(),
        headers,
        rows,
        min_column_width: 112.0,
    }
}

/// Builds the matrix of adjusted Rand indices between methods. Its column headers are the row
/// numbers.
pub fn build_agreement_table(report: &Report) -> ShadedTable {
    let build_cell = |&ari: &Option<f64>| ShadedCell {
        text: format_score(ari),
        shade: ari.unwrap_or(0.0).max(0.0) as f32,
        is_best: false,
    };
    let build_row = |((number, result), aris): ((usize, &MethodResult), &Vec<_>)| {
        (format!("{number} {}", result.method.title), aris.iter().map(build_cell).collect())
    };
    ShadedTable {
        row_header_title: "Method".to_owned(),
        headers: (1..=report.results.len())
            .map(|number| [number.to_string(), String::new()])
            .collect(),
        rows: (1..).zip(&report.results).zip(&report.pairwise_ari).map(build_row).collect(),
        min_column_width: 48.0,
    }
}

/// Builds the profile table of columns by clusters, with each cell shaded by its signed effect
/// size.
pub(crate) fn build_profile_table(explanation: &Explanation) -> ShadedTable {
    let names = explanation
        .clusters
        .iter()
        .map(|cluster| [format!("{}.", cluster.tag), cluster.name.clone()]);
    let rows = explanation.columns.iter().flat_map(|column| {
        column.lines.iter().map(|line| {
            let cells = line.cells.iter().map(|cell| {
                let text = format_profile_cell(cell, &line.statistic, &column.format);
                ShadedCell::with_shade(text, cell.signed_effect)
            });
            let remark = if column.is_used || column.is_descriptive {
                ""
            } else {
                " (not used for clustering)"
            };
            (format!("{}: {}{remark}", column.title, line.statistic.describe()), cells.collect())
        })
    });
    ShadedTable {
        row_header_title: "Column".to_owned(),
        headers: names
            .chain([[
                "All".to_owned(),
                RowNoun::new(explanation.row_noun.as_deref()).plural().to_owned(),
            ]])
            .collect(),
        rows: rows.collect(),
        min_column_width: 140.0,
    }
}

const K_SCORE_COLUMNS: [ScoreColumn<KScores>; 6] = [
    ScoreColumn {
        header: [BIC_HEADER, "lower is better"],
        direction: -1.0,
        get_value: |scores| scores.bic,
        format_value: |bic| bic.map_or(format_score(None), format_signed_integer),
    },
    ScoreColumn {
        header: [ENTROPY_HEADER, HIGHER_IS_BETTER_HINT],
        direction: 1.0,
        get_value: |scores| scores.entropy,
        format_value: format_score,
    },
    ScoreColumn {
        header: [SILHOUETTE_HEADER, HIGHER_IS_BETTER_HINT],
        direction: 1.0,
        get_value: |scores| scores.silhouette,
        format_value: format_score,
    },
    ScoreColumn {
        header: [SMALLEST_CLUSTER_HEADER, "of the rows"],
        direction: 0.0,
        get_value: |scores| scores.smallest,
        format_value: |proportion| proportion.map_or(format_score(None), format_percent),
    },
    ScoreColumn {
        header: ["Stability", "mean of the groups"],
        direction: 1.0,
        get_value: |scores| scores.stability,
        format_value: format_score,
    },
    ScoreColumn {
        header: [SCORE_HEADER, HIGHER_IS_BETTER_HINT],
        direction: 1.0,
        get_value: |scores| Some(scores.score),
        format_value: format_score,
    },
];

fn format_signed_integer(value: f64) -> String {
    format!("{}{}", if value < 0.0 { "−" } else { "" }, format_thousands(value.abs().round()))
}

/// Builds the table of `scores` for each k, omitting columns that have no values. The score of
/// `criterion` is omitted if it duplicates the silhouette.
pub fn build_k_score_table(scores: &[KScores], criterion: KCriterion) -> ShadedTable {
    let is_shown = |column: &&ScoreColumn<KScores>| match column.header[0] {
        SCORE_HEADER => criterion != KCriterion::Silhouette,
        _ => scores.iter().any(|k_scores| (column.get_value)(k_scores).is_some()),
    };
    let rows = scores.iter().map(|k_scores| (k_scores.k.to_string(), Some(k_scores)));
    let mut table = build_ranked_table("Groups", K_SCORE_COLUMNS.iter().filter(is_shown), rows);
    annotate_sampled_columns(&mut table, |name| {
        scores.iter().any(|KScores { sample_sizes, .. }| match name {
            BIC_HEADER | ENTROPY_HEADER => sample_sizes.mixture.is_some(),
            SILHOUETTE_HEADER => sample_sizes.silhouette.is_some(),
            SMALLEST_CLUSTER_HEADER => sample_sizes.smallest.is_some(),
            SCORE_HEADER => sample_sizes.score.is_some(),
            _ => false,
        })
    });
    table
}

/// Builds the table that lists, for each k in `stages`, the clusters of the previous k that each
/// cluster's rows came from.
pub fn build_flow_table(stages: &[FlowStage]) -> ShadedTable {
    let rows = stages.iter().flat_map(|FlowStage { k, clusters }| {
        (1..).zip(clusters).map(move |(number, FlowCluster { name, size, inflow_counts, .. })| {
            let sources = (1..).zip(inflow_counts).filter(|(_, row_count)| **row_count > 0);
            let sources = sources
                .map(|(from, row_count)| format!("{} from {from}", format_thousands(row_count)))
                .join(", ");
            (
                k.to_string(),
                [format!("{number}. {name}"), format_thousands(size), sources]
                    .map(ShadedCell::from_text)
                    .into(),
            )
        })
    });
    ShadedTable::from_fixed_headers(
        "Groups",
        ["Group", "Rows", "Their groups with one fewer"],
        rows,
    )
}

/// Builds the table of the merges in the dendrogram at `root`, highest first.
pub fn build_dendrogram_table(root: &DendrogramNode) -> ShadedTable {
    let mut merges = vec![root];
    for index in 0.. {
        let Some(merge) = merges.get(index) else { break };
        merges.extend(merge.children.iter().filter(|child| !child.children.is_empty()));
    }
    let build_row = |(k, merge): (usize, &DendrogramNode)| {
        let child_proportions = merge
            .children
            .iter()
            .map(|child| format_percent(child.proportion.into()))
            .join(" and ");
        (
            k.to_string(),
            [format_score(Some(merge.height.into())), child_proportions]
                .map(ShadedCell::from_text)
                .into(),
        )
    };
    let sorted_merges = merges.into_iter().sorted_by(|a, b| b.height.total_cmp(&a.height));
    ShadedTable::from_fixed_headers(
        "Groups",
        ["Height", "Sizes of the two parts"],
        (2..).zip(sorted_merges).map(build_row),
    )
}

/// Builds the table of each saved cluster's proportion of the new rows, next to its proportion of
/// the training rows.
pub fn build_prediction_table(summary: &PredictionSummary) -> ShadedTable {
    let build_row = |(index, (cluster, size)): (usize, &(SavedCluster, usize))| {
        let [current_proportion, fitted_proportion] =
            summary.compute_proportions(index).map(format_percent);
        (
            cluster.format_title(),
            [format_thousands(size), current_proportion, fitted_proportion]
                .map(ShadedCell::from_text)
                .into(),
        )
    };
    let rows = summary.clusters.iter().enumerate().map(build_row);
    let [is_weighted, was_weighted] = summary.get_weighting_flags();
    let current_header = if is_weighted { "Weighted share now" } else { "Share now" };
    let fitted_header =
        if was_weighted { "Weighted share when fitted" } else { "Share when fitted" };
    ShadedTable::from_fixed_headers("Group", ["New rows", current_header, fitted_header], rows)
}

/// Builds the table of each cluster's size, stability, and outcomes or top features.
pub(crate) fn build_overview_table(
    explanation: &Explanation,
    clusters: &ClusteringSummary,
) -> ShadedTable {
    let cards = explanation
        .clusters
        .iter()
        .map(|cluster| ClusterCard::new(cluster, explanation))
        .collect_vec();
    let has_outcomes = cards.iter().any(|card| !card.outcome_summaries.is_empty());
    let build_row = |(index, card): (usize, ClusterCard)| {
        let stability = clusters
            .get_stability(index)
            .map_or(format_score(None), |jaccard| StabilityRating::new(jaccard).text);
        let features = card.features.iter().take(2).map(|feature| feature.summary.clone());
        let summary = if has_outcomes {
            card.outcome_summaries.iter().take(2).join("; ")
        } else {
            features.collect_vec().join("; ")
        };
        (card.title, [card.size, stability, summary].map(ShadedCell::from_text).into())
    };
    let last_header = if has_outcomes { "Outcomes" } else { "Main differences" };
    ShadedTable::from_fixed_headers(
        "Group",
        ["Size", "Stability", last_header],
        cards.into_iter().enumerate().map(build_row),
    )
}

/// Builds the table of each cluster's number at risk and survival probability at each tick. Returns
/// `None` if there is no survival outcome.
pub fn build_at_risk_table(explanation: &Explanation) -> Option<ShadedTable> {
    let SurvivalSummary { ticks, time_format, .. } = explanation.survival.as_ref()?;
    let build_row = |cluster: &ClusterProfile| {
        let curve = cluster.survival.as_ref()?;
        let build_cell = |(&time, at_risk_count): (&f64, &usize)| {
            let survival = curve
                .evaluate_at(time)
                .map(|estimate| format!("; {}", format_survival_probability(estimate)));
            ShadedCell::from_text(format!(
                "{}{}",
                format_thousands(at_risk_count),
                survival.filter(|_| time > 0.0).unwrap_or_default()
            ))
        };
        Some((
            cluster.format_title(),
            ticks.iter().zip(&curve.at_risk_counts).map(build_cell).collect(),
        ))
    };
    let rows = explanation.clusters.iter().filter_map(build_row).collect();
    Some(ShadedTable::from_headers(
        "At risk; survival (95% interval)",
        ticks.iter().map(|&time| time_format.format_value(time)),
        rows,
    ))
}

/// Builds the table of the typing tool's accuracy for each number of questions.
pub fn build_accuracy_table(
    TypingToolAccuracy { cumulative_accuracies, question_count, .. }: &TypingToolAccuracy,
) -> ShadedTable {
    let build_row = |(count, (title, proportion)): (usize, &(String, f64))| {
        let shade = if count <= *question_count { 0.5 } else { 0.0 };
        (
            count.to_string(),
            [title.clone(), format_percent(*proportion)]
                .map(|text| ShadedCell::with_shade(text, shade))
                .into(),
        )
    };
    ShadedTable::from_fixed_headers(
        "Questions",
        ["Question added", "Correctly assigned"],
        (1..).zip(cumulative_accuracies).map(build_row),
    )
}

/// Builds the typing tool's confusion matrix. `clusters` holds the tag and the name of each
/// cluster.
pub fn build_confusion_table(
    accuracy: &TypingToolAccuracy,
    clusters: &[(String, String)],
) -> ShadedTable {
    let build_cells = |proportions: &Vec<f64>| {
        proportions
            .iter()
            .map(|&proportion| ShadedCell::with_shade(format_percent(proportion), proportion))
            .collect()
    };
    let clusters = accuracy.cluster_indices.iter().filter_map(|&cluster| clusters.get(cluster));
    let titles = clusters.clone().map(|(tag, name)| format_cluster_title(tag, name));
    let rows = titles.zip(accuracy.confusion_matrix.iter().map(build_cells)).collect();
    let headers = clusters.map(|(tag, _)| format!("Assigned to {tag}"));
    ShadedTable::from_headers("Actual group", headers, rows)
}

/// Builds the matrix of entity counts by previous and current cluster. Returns `None` if `summary`
/// has no migration data.
pub fn build_migration_table(summary: &PredictionSummary) -> Option<ShadedTable> {
    let migrations = &summary.migrations.as_ref()?.entries;
    let counts = migrations.iter().counts_by(|migration| {
        ((migration.previous_label, migration.was_excluded), migration.current_label)
    });
    let iter_labels =
        || (0..summary.clusters.len()).map(|index| Some(index as Label)).chain([None]);
    let build_count_cell = |from, to| {
        ShadedCell::from_text(counts.get(&(from, to)).map(format_thousands).unwrap_or_default())
    };
    let titles = summary
        .clusters
        .iter()
        .map(|(cluster, _)| cluster.format_title())
        .chain(["New".to_owned()]);
    let has_excluded = migrations.iter().any(|migration| migration.was_excluded);
    let rows = titles
        .zip(iter_labels().map(|from| (from, false)))
        .chain(has_excluded.then(|| ("Previously excluded".to_owned(), (None, true))))
        .map(|(title, from)| (title, iter_labels().map(|to| build_count_cell(from, to)).collect()));
    let headers = summary
        .clusters
        .iter()
        .map(|(cluster, _)| format!("Now in {}", cluster.tag))
        .chain(["Gone".to_owned()]);
    Some(ShadedTable::from_headers("Before", headers, rows.collect()))
}

/// Builds the list of entities that changed cluster, are new, or are absent. Returns `None` if
/// `summary` has no migration data.
pub fn build_migrated_entity_table(summary: &PredictionSummary) -> Option<ShadedTable> {
    let migrations = summary.migrations.as_ref()?;
    let format_title = |cluster: Option<Label>| {
        cluster
            .map(|label| summary.clusters[usize::from(label)].0.format_title())
            .unwrap_or_default()
    };
    let build_row = |migration: &MigrationEntry| {
        (
            migration.identifier.clone(),
            [
                migration.get_status().as_str().to_owned(),
                format_title(migration.previous_label),
                format_title(migration.current_label),
            ]
            .map(ShadedCell::from_text)
            .into(),
        )
    };
    let rows = MigrationStatus::CHANGED_STATUSES
        .into_iter()
        .flat_map(|status| migrations.iter_with_status(status))
        .map(build_row);
    Some(ShadedTable::from_fixed_headers(
        &migrations.entity_column,
        ["Change", "Before", "Now"],
        rows,
    ))
}

/// Returns the name and value of each parameter of `method` whose value in the fit differs from its
/// default, such as one that was selected automatically.
pub fn list_resolved_parameters(
    method: MethodId,
    clusters: &ClusteringSummary,
) -> Vec<(&'static str, String)> {
    let resolved_parameters = &clusters.statistics.resolved_parameters;
    let specs =
        method.parameters.iter().filter(|spec| resolved_parameters.get_text(spec) != spec.default);
    specs.map(|spec| (spec.name, resolved_parameters.get_text(spec).to_owned())).collect()
}
