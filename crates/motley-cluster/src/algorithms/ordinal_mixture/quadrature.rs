//! The quadrature rule that integrates out the factor.

/// A value of the factor, and its prior probability.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub position: f32,
    pub probability: f32,
}

pub(super) const MAX_NODE_COUNT: usize = 8;

/// Equally spaced nodes, with probabilities proportional to the standard normal density.
const FACTOR_NODES: [Node; MAX_NODE_COUNT] = [
    Node { position: -2.45, probability: 0.013_945 },
    Node { position: -1.75, probability: 0.060_648 },
    Node { position: -1.05, probability: 0.161_596 },
    Node { position: -0.35, probability: 0.263_811 },
    Node { position: 0.35, probability: 0.263_811 },
    Node { position: 1.05, probability: 0.161_596 },
    Node { position: 1.75, probability: 0.060_648 },
    Node { position: 2.45, probability: 0.013_945 },
];

/// Returns the nodes of a model with a factor, or the single node of a model without one.
pub(super) fn get_nodes(has_factor: bool) -> &'static [Node] {
    if has_factor { &FACTOR_NODES } else { &[Node { position: 0.0, probability: 1.0 }] }
}
