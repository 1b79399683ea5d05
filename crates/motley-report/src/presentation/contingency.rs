//! A query for the contingency table of a clustering against another, or against the ground-truth
//! classes.

use motley_analysis::explanation::ClusterProfile;
use motley_analysis::session::Session;
use motley_analysis::session::query::Query;
use motley_analysis::settings::MethodId;
use motley_cluster::metrics::CrossTabulation;
use serde::{Deserialize, Serialize};

use crate::text::Title;

/// Cross-tabulates the first method's clusters against the second's, or against the ground-truth
/// classes if the second is `None`.
#[derive(Serialize, Deserialize)]
pub struct ContingencyTableQuery(pub MethodId, pub Option<MethodId>);

impl Query for ContingencyTableQuery {
    /// The column names of the contingency table, and the table.
    type Output = (Vec<String>, CrossTabulation);

    fn execute(&self, session: &mut Session) -> Option<Self::Output> {
        let Self(method, other_method) = *self;
        let Some(other_method) = other_method else {
            let report = session.report();
            let contingency_table =
                report.get_clusters(method)?.class_agreement.as_ref()?.contingency_table.clone();
            return Some((report.classes.as_ref()?.names.clone(), contingency_table));
        };
        let explanation = session.get_explanation(other_method)?;
        let names = explanation.clusters.iter().map(ClusterProfile::format_title);
        Some((
            names.collect(),
            session.get_solution(method)?.cross_tabulate(session.get_solution(other_method)?),
        ))
    }
}
