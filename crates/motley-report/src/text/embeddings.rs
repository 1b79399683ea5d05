//! Titles, captions and level names of 2-D embeddings.

use motley_analysis::session::{LevelName, LevelValue};
use motley_cluster::embedding::{Embedding, EmbeddingKind};

use super::{Describe, Title};

impl Title for EmbeddingKind {
    fn format_title(&self) -> String {
        match self {
            Self::Clusters => "Best view of the groups",
            Self::Columns(..) => "Two columns",
            Self::Overview => "UMAP of the main axes",
            Self::Gower => "UMAP on Gower",
            Self::Famd => "FAMD axes",
            Self::Mixed => "UMAP of numbers and categories",
            Self::OneHot => "PCA of dummy variables",
            Self::Dice => "UMAP on Dice",
            Self::Graph => "Network of rows and categories",
        }
        .to_owned()
    }
}

/// Returns the caption that explains how to interpret distances in `embedding`, which was computed
/// for this `kind`.
pub fn get_embedding_caption(embedding: &Embedding, kind: EmbeddingKind) -> &'static str {
    // The embedding of the clusters can fall back to two columns or to the FAMD axes.
    let displayed_kind = match kind {
        _ if embedding.axis_titles.is_some() && embedding.axis_columns.is_none() => {
            EmbeddingKind::Columns(0, 1)
        }
        EmbeddingKind::Clusters if embedding.axes.is_some() => EmbeddingKind::Famd,
        _ => kind,
    };
    match displayed_kind {
        EmbeddingKind::Clusters => {
            "The two axes are the combinations of columns that best separate the groups, before any edits. Groups that overlap here may differ in other ways."
        }
        EmbeddingKind::Columns(..) => {
            "Each axis is a column. Missing values are drawn just outside the axis."
        }
        EmbeddingKind::Overview
        | EmbeddingKind::Gower
        | EmbeddingKind::Mixed
        | EmbeddingKind::Dice => {
            "Nearby points have similar values. The sizes of the groups on the map and the distances between them are not meaningful."
        }
        EmbeddingKind::Famd | EmbeddingKind::OneHot => {
            "Distant points have different values. Nearby points may still differ in ways that two axes cannot show."
        }
        EmbeddingKind::Graph => {
            "Each point is drawn near the categories that it belongs to. Nearby points may still differ in other categories."
        }
    }
}

/// `age: 20 to 30`.
impl Describe for LevelName {
    fn describe(&self) -> String {
        let level = match &self.value {
            LevelValue::Level(level) => level.clone(),
            LevelValue::Bin([Some(lower), Some(upper)]) => format!("{lower} to {upper}"),
            LevelValue::Bin([Some(lower), None]) => format!("from {lower}"),
            LevelValue::Bin([None, Some(upper)]) => format!("under {upper}"),
            LevelValue::Bin([None, None]) => "any".to_owned(),
        };
        format!("{}: {level}", self.column)
    }
}
