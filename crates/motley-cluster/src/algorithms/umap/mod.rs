//! UMAP (McInnes, Healy and Melville, 2018): a fuzzy neighbor graph, embedded in two dimensions by
//! stochastic gradient descent from the principal coordinates of the rows.
//!
//! Cost: the neighbor search, then O(e) per epoch for e edges.

mod fuzzy;
mod gradients;
mod layout;

pub(crate) use fuzzy::{build_fuzzy_graph, compute_graph_union, intersect_graphs};
pub(crate) use layout::optimize_layout;
