//! Factor axes, graphs and 2-D embeddings, used by both the clustering methods and the plots.

mod axis_columns;
mod discriminant;
mod factors;
mod layout_2d;
mod level_graph;
mod neighbor_graph;
mod options;
mod transform;
mod umap_layouts;

pub use axis_columns::AxisColumn;
pub use factors::FactorProjection;
pub use layout_2d::{Embedding, EmbeddingAxes, EmbeddingKind, LevelNode};
pub use level_graph::LevelGraph;
pub use neighbor_graph::NeighborGraph;
pub use options::{EmbeddingOptions, GraphCombination};
pub use transform::EmbeddingTransform;
