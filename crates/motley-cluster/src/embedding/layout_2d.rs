//! Two-dimensional embeddings of a sample.

use serde::{Deserialize, Serialize};

use super::axis_columns::{AxisColumn, find_axis_columns};
use super::discriminant::DiscriminantSpace;
use super::factors::{AXES_SEED, FactorProjection};
use super::level_graph::LevelGraph;
use super::{EmbeddingOptions, umap_layouts};
use crate::labels::Label;
use crate::linalg::matrix::Matrix;
use crate::preprocessing::{IndicatorEncoder, Sample};
use crate::random::Seed;

/// Approximate limit on the eigensolver's passes over the edges of the level graph.
const MAX_GRAPH_PASSES: usize = 100;
/// Maximum number of edges drawn per level node.
const MAX_DRAWN_EDGES: usize = 16;

/// The method that produces an embedding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum EmbeddingKind {
    /// The embedding for the recommended method. It also depends on the labels: see
    /// [`Embedding::from_clusters`].
    Clusters,
    /// Two numeric columns, given by their indices in a prepared row.
    Columns(u8, u8),
    /// The default for methods that do not define a feature space.
    Overview,
    Gower,
    Famd,
    Mixed,
    OneHot,
    Dice,
    Graph,
}

/// The 2-D coordinates of a sample's rows, with what is needed to annotate their plot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Embedding {
    /// Two coordinates for each row of the sample.
    pub points: Matrix,
    /// The description of the axes, if they are principal components.
    pub axes: Option<EmbeddingAxes>,
    /// The level nodes, if this is an embedding of the level graph.
    pub level_nodes: Vec<LevelNode>,
    /// For a cluster embedding: the columns that each axis follows.
    pub axis_columns: Option<[Vec<AxisColumn>; 2]>,
    /// The axis titles, if the axes are columns or are named after `axis_columns`.
    pub axis_titles: Option<[String; 2]>,
    /// For a cluster embedding: each row's position on the 1-D projection that best illustrates the
    /// verdict, or NaN.
    pub profile_positions: Vec<f32>,
}

/// The interpretation of two principal axes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EmbeddingAxes {
    /// The proportion of the variance that each axis explains.
    pub explained_variance_ratios: [f64; 2],
    /// The proportion that each column of a prepared row contributes to each axis.
    pub contributions: Vec<[f32; 2]>,
}

/// A level node in the embedding of the level graph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LevelNode {
    /// The column's index in a prepared row.
    pub column: usize,
    pub code: usize,
    /// For a bin of a numeric column: its lower and upper edge, or `None` where it is unbounded.
    pub bounds: [Option<f32>; 2],
    pub point: [f32; 2],
    /// The weighted proportion of the rows that have this level.
    pub proportion: f32,
    /// The indices of the first rows that have this level, to which edges are drawn.
    pub row_indices: Vec<u32>,
}

impl Embedding {
    /// Creates an embedding of `points` without annotations.
    pub fn from_points(points: Matrix) -> Self {
        Self { points, ..Self::default() }
    }

    /// Adds the columns of `sample` that each axis follows.
    pub fn with_axis_columns(self, sample: &Sample) -> Self {
        Self { axis_columns: Some(find_axis_columns(sample, &self.points)), ..self }
    }

    /// Embeds `sample` on its first two FAMD axes. It is used for unimodal data, where axes that
    /// depend on the labels could suggest clusters that do not exist.
    pub fn from_famd(sample: &Sample) -> Self {
        let embedding =
            build_factor_embedding(FactorProjection::fit_famd(sample, 2, AXES_SEED), sample);
        Self { profile_positions: embedding.points.iter_column(0).collect(), ..embedding }
    }

    /// Embeds `sample` on the discriminant axes of `labels`, which must have at least two clusters.
    pub fn from_clusters(sample: &Sample, labels: &[Label], is_separated: bool) -> Self {
        let space = DiscriminantSpace::new(sample, labels);
        Self {
            profile_positions: space.project_closest_pair(is_separated),
            ..Self::from_points(space.project_to_2d())
        }
    }
}

impl EmbeddingKind {
    /// Computes the embedding of `sample`. Kinds that need labels or column values fall back to
    /// FAMD.
    pub fn compute_embedding(
        self,
        sample: &Sample,
        options: &EmbeddingOptions,
        seed: Seed,
    ) -> Embedding {
        let seed = seed.derive_for_purpose("map");
        match self {
            Self::Overview => {
                Embedding::from_points(umap_layouts::embed_principal_axes(sample, options, seed))
            }
            Self::Gower => Embedding::from_points(umap_layouts::embed_gower(sample, options, seed)),
            Self::Mixed => Embedding::from_points(umap_layouts::embed_mixed(sample, options, seed)),
            Self::Dice => Embedding::from_points(umap_layouts::embed_dice(sample, options, seed)),
            Self::Famd | Self::Clusters | Self::Columns(..) => Embedding::from_famd(sample),
            Self::OneHot => build_factor_embedding(
                FactorProjection::fit(
                    IndicatorEncoder::fit_standardized(sample),
                    sample,
                    2,
                    AXES_SEED,
                ),
                sample,
            ),
            Self::Graph => {
                build_graph_embedding(&LevelGraph::new(sample, options.bin_count), sample, seed)
            }
        }
    }
}

/// Returns two columns of `coordinates`, starting at `first_column` and padded with zeros.
fn select_two_columns(coordinates: &Matrix, first_column: usize) -> Matrix {
    coordinates.map_rows(2, |row, point| {
        for (output, value) in point.iter_mut().zip(row.iter().skip(first_column)) {
            *output = *value;
        }
    })
}

fn build_factor_embedding(
    FactorProjection { indicators, axes, coordinates }: FactorProjection,
    sample: &Sample,
) -> Embedding {
    let total_variance = axes.total_variance.max(f64::MIN_POSITIVE);
    let explained_variance_ratios = [0, 1]
        .map(|axis| axes.variances.get(axis).map_or(0.0, |variance| variance / total_variance));
    let mut contributions = vec![[0.0; 2]; sample.rows.column_count()];
    for (axis, direction) in axes.directions.iter().enumerate() {
        let columns = (0..sample.numeric_column_count())
            .chain(indicators.levels.iter().map(|level| level.column));
        for (column, entry) in columns.zip(direction) {
            contributions[column][axis] += entry * entry;
        }
    }
    Embedding {
        axes: Some(EmbeddingAxes { explained_variance_ratios, contributions }),
        ..Embedding::from_points(select_two_columns(&coordinates, 0))
    }
}

/// Returns the spectral layout of the level graph, which positions each node near the mean of its
/// neighbors.
fn build_graph_embedding(level_graph: &LevelGraph, sample: &Sample, seed: Seed) -> Embedding {
    let nodes = select_two_columns(
        &level_graph.graph.compute_spectrum(3, MAX_GRAPH_PASSES, seed).coordinates,
        1,
    );
    let node_indices = &level_graph.binned_rows.unique_row_indices;
    let total_weight = crate::linalg::sum_as_f64(&sample.weights) as f32;

    let build_level_node = |(node, &(column, code)): (usize, &(usize, usize))| {
        let members = level_graph.graph.get_edges(node).iter().map(|edge| edge.target as usize);
        let edges = level_graph.bins.edges.get(column).map_or(&[][..], Vec::as_slice);
        let get_bin_edge = |index: Option<usize>| edges.get(index?).copied();
        LevelNode {
            column,
            code,
            bounds: [get_bin_edge(code.checked_sub(1)), get_bin_edge(Some(code))],
            point: [nodes.get_row(node)[0], nodes.get_row(node)[1]],
            proportion: members
                .clone()
                .map(|row| level_graph.binned_rows.weights[row])
                .sum::<f32>()
                / total_weight,
            row_indices: members
                .take(MAX_DRAWN_EDGES)
                .map(|row| level_graph.binned_rows.first_row_indices[row] as u32)
                .collect(),
        }
    };
    let level_nodes =
        (level_graph.row_node_count()..).zip(&level_graph.levels).map(build_level_node).collect();
    Embedding { level_nodes, ..Embedding::from_points(nodes.select_rows(node_indices)) }
}
