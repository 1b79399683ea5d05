//! Replication: compares a new table with the table that a loaded model was fitted on.

use itertools::Itertools;
use motley_analysis::explanation::{StatisticChange, find_drifted_columns};
use motley_analysis::session::query::Query;
use motley_analysis::session::{Notice, Session};
use motley_cluster::model::StatisticKind;
use motley_table::data::{Column, ValueFormat};
use serde::{Deserialize, Serialize};

use super::{ShadedCell, ShadedTable};
use crate::text::{
    Describe, Title, format_list, format_percent, format_score, format_thousands, quote_name,
};

/// The comparison of the current table with a model's training table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplicationReport {
    /// The adjusted Rand index between the model's clusters and a new fit with the same k on this
    /// table.
    pub agreement: f64,
    /// The model's input columns that have no values in this table.
    pub empty_columns: Vec<String>,
    /// Each drifted column, with the standardized difference of its mean or of a level's
    /// proportion.
    pub drifted_columns: Vec<(String, f64)>,
    pub findings: Vec<String>,
    /// Each cell holds the training table's statistic followed by that of this table.
    pub table: ShadedTable,
}

/// A query for the [`ReplicationReport`]. It returns `None` unless the selected clustering comes
/// from a loaded model and the table differs from the training table.
#[derive(Serialize, Deserialize)]
pub struct ReplicationQuery;

impl Query for ReplicationQuery {
    type Output = ReplicationReport;

    fn execute(&self, session: &mut Session) -> Option<ReplicationReport> {
        let method = session.get_loaded_model().and(session.report().selected_method)?;
        let clusters = &session.get_explanation(method)?.clusters;
        let (loaded_model, prepared_data, dataset) =
            (session.get_loaded_model()?, session.get_prepared_data()?, session.dataset());
        let saved_indices = clusters.iter().map(|cluster| {
            loaded_model
                .saved_model
                .clusters
                .iter()
                .position(|saved_cluster| saved_cluster.tag == cluster.tag)
        });
        let saved_indices =
            saved_indices.chain([Some(loaded_model.saved_model.clusters.len())]).collect_vec();
        let labels = session.get_assignment(method)?.collect_row_labels(prepared_data);
        let saved_statistics = &loaded_model.saved_model.baseline.statistics;
        let changes = session.with_labeled_table(&labels, |table| {
            let compare_statistic =
                |saved_statistic| StatisticChange::new(saved_statistic, table, clusters.len());
            saved_statistics.iter().filter_map(compare_statistic).collect_vec()
        });
        if loaded_model
            .saved_model
            .clusters
            .iter()
            .map(|cluster| cluster.size)
            .eq(clusters.iter().map(|cluster| cluster.size))
            && changes.len() == saved_statistics.len()
            && changes.iter().all(StatisticChange::is_unchanged)
        {
            return None;
        }

        let are_weights_known =
            loaded_model.saved_model.clusters.iter().all(|cluster| cluster.weight.is_some());
        let lacks_weights =
            loaded_model.saved_model.baseline.row_weights.is_some() && !are_weights_known;
        let fitted_sizes = format_sizes(
            loaded_model.saved_model.clusters.iter().map(|cluster| (cluster.size, cluster.weight)),
        );
        let current_sizes = format_sizes(
            clusters
                .iter()
                .map(|cluster| (cluster.size, cluster.weight.filter(|_| !lacks_weights))),
        );
        let sizes = saved_indices.iter().zip(current_sizes).map(|(index, current_size)| {
            ShadedCell::from_text(format_transition(
                index.map(|index| fitted_sizes[index].clone()),
                Some(current_size),
            ))
        });
        let sizes_title = if are_weights_known { "Rows (weighted share)" } else { "Rows" };
        let build_row = |change @ StatisticChange {
                             saved_statistic: saved,
                             current_statistic: current,
                         }: &StatisticChange| {
            let column = dataset.find_column(&saved.column)?;
            let format_value =
                |value: Option<f64>| Some(format_statistic_value(column, &saved.kind, value?));
            let build_cell = |(saved_index, &current_value): (&Option<usize>, _)| {
                ShadedCell::from_text(format_transition(
                    format_value(saved_index.and_then(|index| saved.values[index])),
                    format_value(current_value),
                ))
            };
            let shade = change.detect_drift().map_or(0.0, |drift| drift.clamp(-1.0, 1.0));
            let drift_cell = ShadedCell::with_shade(
                change
                    .compute_signed_difference()
                    .map(|difference| format_score(Some(difference)))
                    .unwrap_or_default(),
                shade,
            );
            Some((
                format_statistic_title(column, &saved.kind),
                saved_indices
                    .iter()
                    .zip(&current.values)
                    .map(build_cell)
                    .chain([drift_cell])
                    .collect(),
            ))
        };
        let rows = [(sizes_title.to_owned(), sizes.chain([ShadedCell::default()]).collect())]
            .into_iter()
            .chain(changes.iter().filter_map(build_row));
        let headers = clusters
            .iter()
            .map(|cluster| cluster.format_title())
            .chain(["All rows", "Change (SMD)"].map(str::to_owned));
        let table = ShadedTable::from_headers("First table → this one", headers, rows.collect());

        let is_empty = |name: &&str| {
            dataset
                .find_column(name)
                .is_none_or(|column| column.gaps() == dataset.source_table.row_count())
        };
        let empty_columns = prepared_data
            .preprocessor
            .iter_column_names()
            .filter(is_empty)
            .map(str::to_owned)
            .collect_vec();
        let drifted_columns = find_drifted_columns(changes.iter().filter(|change| {
            prepared_data
                .preprocessor
                .iter_column_names()
                .contains(&&*change.saved_statistic.column)
        }));
        let agreement = session.report().edit_log.loaded_model_ari.unwrap_or(1.0);
        let empty_clusters = loaded_model.saved_model.clusters.iter().filter(|saved_cluster| {
            clusters.iter().all(|cluster| cluster.tag != saved_cluster.tag)
        });
        let empty_clusters = empty_clusters
            .map(|cluster| format!("group {}, {}", cluster.tag, quote_name(&cluster.name)))
            .collect_vec();
        let notices = session.find_dropped_roles().into_iter();
        let notices = notices.chain(lacks_weights.then_some(Notice::FittedWeightsUnknown));
        let findings = [
            Some(describe_refit_agreement(agreement)),
            (!empty_clusters.is_empty())
                .then(|| format!("No row is in {}.", format_list(&empty_clusters))),
            (!empty_columns.is_empty()).then(|| {
                Notice::EmptyColumns {
                    columns: empty_columns.clone(),
                    total_column_count: prepared_data.preprocessor.column_count(),
                }
                .describe()
            }),
            (!saved_statistics.is_empty()).then(|| describe_drift(&drifted_columns)),
        ];
        Some(ReplicationReport {
            agreement,
            empty_columns,
            drifted_columns,
            findings: notices
                .map(|notice| notice.describe())
                .chain(findings.into_iter().flatten())
                .collect(),
            table,
        })
    }
}

/// Formats the row count and proportion of each of `clusters`, followed by those of their total. A
/// proportion is weighted if the cluster has a weight.
fn format_sizes(clusters: impl Iterator<Item = (usize, Option<f64>)>) -> Vec<String> {
    let clusters =
        clusters.map(|(size, weight)| (size, weight.unwrap_or(size as f64))).collect_vec();
    let total =
        clusters.iter().fold((0, 0.0), |total, cluster| (total.0 + cluster.0, total.1 + cluster.1));
    let format_size = |(size, weight): (usize, f64)| {
        format!("{} ({})", format_thousands(size), format_percent(weight / total.1))
    };
    clusters.into_iter().chain([total]).map(format_size).collect()
}

fn format_transition(first: Option<String>, second: Option<String>) -> String {
    [first, second].map(|text| text.unwrap_or(format_score(None))).join(" → ")
}

fn format_statistic_title(column: &Column, statistic: &StatisticKind) -> String {
    match statistic {
        StatisticKind::Mean => format!("Mean {}", column.title()),
        StatisticKind::Proportion(level) => {
            format!("{}: {}", column.title(), column.show_level(level))
        }
        StatisticKind::Survival(time) => {
            format!("Survival at {} {}", column.title(), ValueFormat::default().format_value(*time))
        }
    }
}

fn format_statistic_value(column: &Column, statistic: &StatisticKind, value: f64) -> String {
    if *statistic == StatisticKind::Mean {
        column.value_format.format_value(value)
    } else {
        format_percent(value)
    }
}

fn describe_refit_agreement(agreement: f64) -> String {
    let finding = match agreement {
        super::validation_text::MIN_AGREEMENT_ARI.. => "finds the same groups",
        super::validation_text::MIN_PARTIAL_AGREEMENT_ARI.. => "finds them in part",
        _ => "finds other groups",
    };
    format!(
        "A new clustering of this table into as many groups {finding}: the agreement (ARI) is {}.",
        format_score(Some(agreement))
    )
}

fn describe_drift(drifted_columns: &[(String, f64)]) -> String {
    let format_entry =
        |(column, difference): &(String, f64)| format!("{} ({difference:+.2})", quote_name(column));
    match drifted_columns {
        [] => "No clustering column has changed notably.".to_owned(),
        _ => format!(
            "Columns that have changed, with their standardised mean differences: {}.",
            format_list(&drifted_columns.iter().map(format_entry).collect_vec())
        ),
    }
}
