//! Embeds a fuzzy graph in two dimensions by stochastic gradient descent with negative sampling.

use itertools::Itertools;
use rand::{Rng, RngExt};
use wide::f32x4;

use super::fuzzy::build_undirected_graph;
use super::gradients::GradientLookupTable;
use crate::linalg::matrix::Matrix;
use crate::linalg::sparse_graph::Graph;
use crate::random::{RandomGenerator, Seed};

const NEGATIVE_SAMPLE_RATE: f32 = 5.0;
const INTERLEAVE_FACTOR: usize = 4;
const GRADIENT_CLIP: f32 = 4.0;
/// Width of the initial layout. In a narrower one, repulsion displaces disconnected clusters from
/// their relative positions.
const INITIAL_LAYOUT_WIDTH: f32 = 20.0;
/// Amplitude of the noise that separates rows with the same initial position.
const INITIAL_JITTER: f32 = 0.05;

type Point = [f32; 2];

/// An edge that is sampled once every `period` epochs.
struct ScheduledEdge {
    endpoints: [u32; 2],
    period: f32,
}

/// Returns a 2-D position for each node of the fuzzy `graph`, whose node order must be random.
///
/// `initial_coordinates` holds the leading principal coordinates of the nodes. Unlike a spectral
/// initialization, they also determine the relative positions of disconnected components.
pub(crate) fn optimize_layout(
    graph: &Graph,
    initial_coordinates: &Matrix,
    epoch_count: usize,
    seed: Seed,
) -> Matrix {
    let graph = build_undirected_graph(graph, seed);
    let mut rng = seed.create_rng();
    let mut layout = LayoutState::new(&initialize_points(initial_coordinates, &mut rng));
    let edges = schedule_edges(&graph, epoch_count);
    let mut next_epochs = edges.iter().map(|edge| edge.period).collect_vec();
    let mut sampled_edges = vec![0; edges.len() + 1];

    for epoch in 1..=epoch_count {
        // Collecting the edges of this epoch without a branch avoids one misprediction per edge.
        let mut sampled_count = 0;
        for (index, &next_epoch) in next_epochs.iter().enumerate() {
            sampled_edges[sampled_count] = index as u32;
            sampled_count += usize::from(next_epoch <= epoch as f32);
        }
        let learning_rate = 1.0 - (epoch - 1) as f32 / epoch_count as f32;
        // Consecutive steps on the same row have a data dependency, so distant edges are
        // interleaved.
        let stride = sampled_count.div_ceil(INTERLEAVE_FACTOR);
        for position in (0..stride).flat_map(|first| (first..sampled_count).step_by(stride)) {
            let (index, negative_start) = (
                sampled_edges[position] as usize,
                (u64::from(rng.next_u32()) * graph.len() as u64) >> 32,
            );
            next_epochs[index] += edges[index].period;
            let [source, target] = edges[index].endpoints.map(|endpoint| endpoint as usize);
            layout.apply_gradient_step(source, target, negative_start as usize, learning_rate);
        }
    }
    Matrix::from_rows(2, (0..graph.len()).map(|node| [layout.xs[node], layout.ys[node]]))
}

/// The point coordinates, padded with three points too distant to repel, so that four consecutive
/// points can be loaded from any index.
struct LayoutState {
    xs: Vec<f32>,
    ys: Vec<f32>,
    attraction: GradientLookupTable,
    repulsion: GradientLookupTable,
}

impl LayoutState {
    fn new(points: &[Point]) -> Self {
        let [xs, ys] =
            [0, 1].map(|axis| points.iter().map(|point| point[axis]).chain([1e9; 3]).collect());
        Self {
            xs,
            ys,
            attraction: GradientLookupTable::new_attractive(),
            repulsion: GradientLookupTable::new_repulsive(),
        }
    }

    /// Moves `source` and `target` toward each other, and moves `source` away from the four points
    /// that start at `negative_start`. Four points fill a SIMD vector, so each is weighted by a
    /// quarter of the negative sample rate.
    #[inline(always)]
    fn apply_gradient_step(
        &mut self,
        source: usize,
        target: usize,
        negative_start: usize,
        learning_rate: f32,
    ) {
        let Self { xs, ys, .. } = self;
        let (x, y) = (xs[source], ys[source]);
        let (dx, dy) = (x - xs[target], y - ys[target]);
        let attraction = self.attraction.get_coefficient(dx * dx + dy * dy);
        let [attraction_x, attraction_y] = [dx, dy].map(|offset| {
            learning_rate * (attraction * offset).clamp(-GRADIENT_CLIP, GRADIENT_CLIP)
        });

        let load_negative_samples = |values: &[f32]| {
            f32x4::from_array(*values[negative_start..].first_chunk().unwrap_or(&[0.0; 4]))
        };
        let (dx, dy) = (
            f32x4::splat(x) - load_negative_samples(xs),
            f32x4::splat(y) - load_negative_samples(ys),
        );
        let squares = (dx * dx + dy * dy).to_array();
        let repulsion =
            f32x4::from_array(squares.map(|square| self.repulsion.get_coefficient(square)));
        let [repulsion_x, repulsion_y] = [dx, dy].map(|offsets| {
            let limit = f32x4::splat(GRADIENT_CLIP);
            let [a, b, c, d] = (repulsion * offsets).fast_max(-limit).fast_min(limit).to_array();
            learning_rate * (NEGATIVE_SAMPLE_RATE / 4.0) * ((a + b) + (c + d))
        });

        (xs[source], ys[source]) = (x + attraction_x + repulsion_x, y + attraction_y + repulsion_y);
        xs[target] -= attraction_x;
        ys[target] -= attraction_y;
    }
}

fn schedule_edges(graph: &Graph, epoch_count: usize) -> Vec<ScheduledEdge> {
    let max_weight =
        graph.iter_adjacency_lists().flatten().fold(0.0, |weight, edge| edge.weight.max(weight));
    let schedule_node_edges = |source: usize| {
        let edges = graph.get_edges(source).iter();
        edges.map(move |edge| ScheduledEdge {
            endpoints: [source as u32, edge.target],
            period: max_weight / edge.weight,
        })
    };
    (0..graph.len())
        .flat_map(schedule_node_edges)
        .filter(|edge| edge.period <= epoch_count as f32)
        .collect()
}

/// Returns the first two columns of `initial_coordinates` with jitter, scaled by one factor to
/// preserve the aspect ratio.
fn initialize_points(initial_coordinates: &Matrix, rng: &mut RandomGenerator) -> Vec<Point> {
    let (low, high) = initial_coordinates.iter_column(0).minmax().into_option().unwrap_or_default();
    let scale = INITIAL_LAYOUT_WIDTH / (high - low).max(f32::EPSILON);
    let to_point = |row: &[f32]| {
        [0, 1].map(|axis| {
            scale * row.get(axis).unwrap_or(&0.0) + INITIAL_JITTER * rng.random::<f32>()
        })
    };
    initial_coordinates.iter().map(to_point).collect()
}
