//! The parameters of the embeddings.

use motley_table::choices;

use crate::preprocessing::BinCount;

/// The binning and UMAP parameters of an embedding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EmbeddingOptions {
    pub(crate) bin_count: BinCount,
    pub(crate) neighbor_count: usize,
    pub(crate) dice_neighbor_count: usize,
    pub(crate) epoch_count: usize,
    pub(crate) graph_combination: GraphCombination,
}

choices! {
    /// How the graphs of the numeric and the categorical columns are combined.
    GraphCombination {
        Intersection = "intersection",
        Union = "union",
    }
}
