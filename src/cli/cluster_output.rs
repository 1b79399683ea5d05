//! The result that `motley cluster` prints, and its notices.

use itertools::Itertools;
use motley_analysis::explanation::Explanation;
use motley_analysis::session::{MethodResult, Session};
use motley_report::presentation::{
    ReplicationReport, collect_clustering_notices, find_response_style_notice,
};
use motley_report::text::{RowNoun, describe_notice};

use super::flag_hints::describe_with_flag;

/// The input of the text formatter for `motley cluster`.
pub struct ClusterOutput<'a> {
    pub session: &'a Session,
    /// The explanation of the selected clustering.
    pub explanation: &'a Explanation,
    pub notices: &'a [String],
    pub replication: Option<&'a ReplicationReport>,
}

/// Collects the notices about the columns and clusters, with a hint about the relevant flag where
/// there is one.
pub fn collect_notices(session: &Session, explanation: &Explanation) -> Vec<String> {
    let response_style_notice = find_response_style_notice(explanation, session.settings());
    let noun = RowNoun::from_settings(session.settings());
    let mut notices = collect_clustering_notices(session)
        .iter()
        .chain(&response_style_notice)
        .map(|notice| describe_with_flag(notice, &noun))
        .collect_vec();
    for MethodResult { method, clusters, .. } in &session.report().results {
        let cluster_notices = clusters.iter().flat_map(|clusters| &clusters.notices);
        notices.extend(
            cluster_notices.map(|notice| format!("{method}: {}", describe_notice(notice, &noun))),
        );
    }
    notices
}
