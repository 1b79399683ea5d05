//! Cluster validity indices and agreement measures. They depend only on the labels, not on the
//! method that produced them.

mod agreement;
mod centroid_silhouette;
mod dominant_column;
mod scores;
mod stability;
mod top_columns;

pub use agreement::CrossTabulation;
pub(crate) use centroid_silhouette::compute_centroid_silhouette;
pub use dominant_column::find_dominant_column;
pub use scores::{ValidityScores, compute_silhouette, count_silhouette_rows};
pub use stability::{
    MIN_DOUBTFUL_JACCARD, MIN_STABLE_JACCARD, MIN_VERY_STABLE_JACCARD, compute_recovery,
    compute_stability, draw_resample, is_stability_grade_conclusive,
};
pub(crate) use top_columns::discretize_columns;
pub use top_columns::find_top_columns;
