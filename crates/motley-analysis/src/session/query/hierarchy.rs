//! Queries for how clusters split as k increases, and for the dendrogram of a hierarchical method.

use itertools::Itertools;
use motley_cluster::algorithms::dendrogram::DendrogramMerge;
use motley_cluster::model::collect_labels;
use serde::{Deserialize, Serialize};

use super::Query;
use crate::session::Session;
use crate::session::report_builder::match_colors;
use crate::settings::MethodId;

/// The dendrogram is truncated to at most this many leaves.
const MAX_DENDROGRAM_LEAF_COUNT: usize = 40;

/// A query for the clusters of each k of the sweep, and the flow of rows between consecutive values
/// of k.
#[derive(Serialize, Deserialize)]
pub struct GetClusterFlowQuery;

/// The clusters of the solution for one `k`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlowStage {
    pub k: usize,
    pub clusters: Vec<FlowCluster>,
}

/// One cluster in a [`FlowStage`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlowCluster {
    pub name: String,
    pub size: usize,
    pub color: usize,
    /// The number of its rows that come from each cluster of the previous stage.
    pub inflow_counts: Vec<usize>,
}

impl Query for GetClusterFlowQuery {
    type Output = Vec<FlowStage>;

    fn execute(&self, session: &mut Session) -> Option<Vec<FlowStage>> {
        let (selected_method, k_sweep) =
            (session.report().selected_method?, session.collect_k_sweep());
        let (selected_solution, selected_explanation) = (
            session.get_solution(selected_method)?.clone(),
            session.get_explanation(selected_method)?,
        );
        let used_colors = session.report().get_clusters(selected_method)?.colors.clone();
        let (mut stages, mut previous_solution) = (Vec::new(), None);
        for (k, solution) in k_sweep {
            let is_selected_clustering = collect_labels(&solution.predictions)
                == collect_labels(&selected_solution.predictions);
            let (solution, explanation) = match is_selected_clustering {
                true => (selected_solution.clone(), selected_explanation.clone()),
                false => (solution.clone(), session.get_generated_explanation(&solution)),
            };
            let colors = match_colors(&solution.cross_tabulate(&selected_solution), &used_colors);
            let transitions =
                previous_solution.as_ref().map(|previous| solution.cross_tabulate(previous));
            let create_flow_cluster = |(index, &size): (usize, &usize)| FlowCluster {
                name: explanation
                    .clusters
                    .get(index)
                    .map(|profile| profile.name.clone())
                    .unwrap_or_default(),
                size,
                color: colors.get(index).copied().unwrap_or(index),
                inflow_counts: transitions
                    .iter()
                    .flat_map(|contingency_table| contingency_table.counts.get(index))
                    .flatten()
                    .map(|&count| count as usize)
                    .collect(),
            };
            stages.push(FlowStage {
                k,
                clusters: solution
                    .assignment
                    .sizes
                    .iter()
                    .enumerate()
                    .map(create_flow_cluster)
                    .collect(),
            });
            previous_solution = Some(solution);
        }
        Some(stages)
    }
}

/// A query for the truncated dendrogram of this method, if it is hierarchical and its clusters are
/// unedited.
#[derive(Serialize, Deserialize)]
pub struct GetDendrogramQuery(pub MethodId);

/// A node of a truncated dendrogram.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DendrogramNode {
    /// The merge height, as a proportion of the root's height.
    pub height: f32,
    /// The proportion of the dendrogram's rows that are under this node.
    pub proportion: f32,
    /// The color of the cluster that contains all of the node's rows, if any.
    pub color: Option<usize>,
    /// Two children, or none for a leaf.
    pub children: Vec<DendrogramNode>,
}

impl Query for GetDendrogramQuery {
    type Output = DendrogramNode;

    fn execute(&self, session: &mut Session) -> Option<DendrogramNode> {
        let (solution, clusters) =
            (session.get_solution(self.0)?, session.report().get_clusters(self.0)?);
        let tree = solution.fit.dendrogram.as_ref().filter(|_| !clusters.is_edited)?;
        let (row_count, label_mapping) = (tree.row_count(), &solution.assignment.label_mapping);
        let create_leaf = |model_label| {
            let label = label_mapping.get(usize::from(model_label)).copied().flatten();
            let color = label.map(|label| clusters.colors[usize::from(label)]);
            Some(DendrogramNode {
                height: 0.0,
                proportion: 1.0 / row_count as f32,
                color,
                children: Vec::new(),
            })
        };
        let mut nodes = tree
            .cut_into_clusters(solution.requested_k?)
            .into_iter()
            .map(create_leaf)
            .collect_vec();
        let root_height = tree.merges.last()?.height.max(f32::MIN_POSITIVE);
        for (index, DendrogramMerge { nodes: pair, height }) in tree.merges.iter().enumerate() {
            let (first, second) = (nodes[pair[0]].take()?, nodes[pair[1]].take()?);
            nodes.push(Some(DendrogramNode {
                height: height / root_height,
                proportion: first.proportion + second.proportion,
                color: first.color.filter(|_| first.color == second.color),
                children: if index + MAX_DENDROGRAM_LEAF_COUNT >= row_count {
                    vec![first, second]
                } else {
                    Vec::new()
                },
            }));
        }
        nodes.pop()?
    }
}
