//! Queries for the distinguishing features of all clusters, of a pair of clusters, or of a
//! selection.

use itertools::Itertools;
use motley_cluster::labels::Label;
use serde::{Deserialize, Serialize};

use super::{Query, RowSelection};
use crate::explanation::{Complement, Explanation, RuleList};
use crate::pipeline::ClusterAssignment;
use crate::scheduler::Cached;
use crate::session::Session;
use crate::settings::MethodId;

/// A query that profiles each cluster of this method against the rest.
#[derive(Serialize, Deserialize)]
pub struct ExplainClustersQuery(pub MethodId);

/// A query that profiles two clusters of this method against each other.
#[derive(Serialize, Deserialize)]
pub struct ContrastClustersQuery(pub MethodId, pub [Label; 2]);

/// A query that profiles a selection, as cluster 0, against the other rows. It returns `None` for
/// all rows, a single cluster or a transition.
#[derive(Serialize, Deserialize)]
pub struct ProfileSelectionQuery(pub MethodId, pub RowSelection);

/// A query that fits and cross-validates the rules of this method's clusters.
#[derive(Serialize, Deserialize)]
pub struct ListRulesQuery(pub MethodId);

impl Query for ListRulesQuery {
    type Output = RuleList;

    fn execute(&self, session: &mut Session) -> Option<RuleList> {
        let labels =
            session.get_assignment(self.0)?.collect_row_labels(session.get_prepared_data()?);
        Some(session.with_labeled_table(&labels, RuleList::new))
    }
}

impl Query for ExplainClustersQuery {
    type Output = Cached<Explanation>;

    fn execute(&self, session: &mut Session) -> Option<Self::Output> {
        session.get_explanation(self.0)
    }
}

impl Query for ContrastClustersQuery {
    type Output = Explanation;

    fn execute(&self, session: &mut Session) -> Option<Explanation> {
        let Self(method, pair) = self;
        let ClusterAssignment { predictions, tags, .. } = session.get_assignment(*method)?;
        let tags: Option<Vec<_>> =
            pair.iter().map(|&cluster| tags.get(usize::from(cluster)).cloned()).collect();
        let get_pair_label = |distinct_index: &Option<u32>| {
            let label = predictions[(*distinct_index)? as usize].cluster;
            Some(pair.iter().position(|&cluster| cluster == label)? as Label)
        };
        let distinct_indices = &session.get_prepared_data()?.distinct_index_by_row;
        let labels = distinct_indices.iter().map(get_pair_label).collect_vec();
        Some(session.explain_labels(&labels, Complement::OtherCluster, &tags?))
    }
}

impl Query for ProfileSelectionQuery {
    type Output = Explanation;

    fn execute(&self, session: &mut Session) -> Option<Explanation> {
        let Self(method, selection) = self;
        if matches!(
            selection,
            RowSelection::All | RowSelection::Cluster(_) | RowSelection::Moved(_)
        ) {
            return None;
        }
        let is_selected = selection.select_rows(session, *method)?;
        let rows = session.get_prepared_data()?.distinct_index_by_row.iter().zip(is_selected);
        let labels = rows.map(|(index, is_selected)| index.map(|_| Label::from(!is_selected)));
        Some(session.explain_labels(&labels.collect_vec(), Complement::OtherRows, &[]))
    }
}
