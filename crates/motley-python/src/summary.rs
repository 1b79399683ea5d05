//! The results that the estimator's attributes are built from, as JSON.

use itertools::Itertools;
use motley_analysis::explanation::{ColumnProfile, ProfileLine, ProfileStatistic};
use motley_analysis::session::Session;
use motley_analysis::session::query::Query;
use motley_report::export::ExportContext;
use motley_report::json::{ClusterSummary, ColumnsSummary};
use motley_report::presentation::{ReplicationQuery, collect_clustering_notices};
use motley_report::text::{Describe, describe_items};
use motley_table::data::Kind;
use pyo3::PyResult;
use serde_json::{Value, json};

use crate::errors::create_value_error;
use crate::model::list_cluster_labels;

/// Returns an object with `cluster` and `columns`, the `--json` output of the subcommands with those
/// names; `labels`, the label of each cluster; and `profiles`, the rows of the profile table.
///
/// # Errors
/// Returns a `ValueError` if `session` has no clustering result.
pub fn build_summary(session: &mut Session) -> PyResult<String> {
    let replication = ReplicationQuery.execute(session);
    let ExportContext { session, explanation, clusters, .. } =
        ExportContext::from_selected_clustering(session).map_err(create_value_error)?;
    let notices =
        describe_items(&[collect_clustering_notices(session), clusters.notices.clone()].concat());
    let profiles = explanation.columns.iter().flat_map(|profile| {
        let kind = session.dataset().columns[profile.index].kind;
        profile.lines.iter().map(move |line| build_profile_row(profile, kind, line))
    });
    let summary = json!({
        "cluster": ClusterSummary::new(session, &explanation, replication.as_ref(), &notices),
        "columns": ColumnsSummary::new(&session.build_table_report(), &[]),
        "labels": list_cluster_labels(session, &clusters.tags),
        "profiles": profiles.collect_vec(),
    });
    Ok(summary.to_string())
}

/// Returns `line`, which belongs to a column of type `kind`, with one value for each cluster and
/// then one for all rows. A median that is not a plain number is formatted as text.
fn build_profile_row(profile: &ColumnProfile, kind: Kind, line: &ProfileLine) -> Value {
    let is_text = line.statistic == ProfileStatistic::Median && kind != Kind::Number;
    let values = line.cells.iter().map(|cell| match cell.value {
        Some(value) if is_text => json!(profile.format.format_value(value)),
        value => json!(value),
    });
    let statistic = match &line.statistic {
        ProfileStatistic::Median => "median".to_owned(),
        ProfileStatistic::Rating => "mean rating".to_owned(),
        ProfileStatistic::Proportion(_) => format!("share of {}", line.statistic.describe()),
    };
    json!({ "column": profile.name, "statistic": statistic, "values": values.collect_vec() })
}
