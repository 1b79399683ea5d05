//! The column and the level or bin that each level node of the graph embedding represents.

use motley_cluster::embedding::{Embedding, LevelNode};
use motley_cluster::preprocessing::Preprocessor;
use serde::{Deserialize, Serialize};

use crate::pipeline::Dataset;

/// The column and value of a level node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LevelName {
    pub column: String,
    pub value: LevelValue,
}

/// A level of a column, or a bin of a numeric column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LevelValue {
    Level(String),
    /// The lower and upper edge in the column's unit, or `None` where the bin is unbounded.
    Bin([Option<String>; 2]),
}

/// Returns the name of each level node of `embedding`, or `None` for a node whose column or level is
/// unknown.
pub(crate) fn resolve_level_names(
    embedding: &Embedding,
    preprocessor: &Preprocessor,
    dataset: &Dataset,
) -> Vec<Option<LevelName>> {
    embedding
        .level_nodes
        .iter()
        .map(|node| resolve_level_name(node, preprocessor, dataset))
        .collect()
}

fn resolve_level_name(
    node: &LevelNode,
    preprocessor: &Preprocessor,
    dataset: &Dataset,
) -> Option<LevelName> {
    let Some(feature) = preprocessor.numeric_features.get(node.column) else {
        let category = preprocessor
            .categorical_features
            .get(node.column - preprocessor.numeric_features.len())?;
        let value = LevelValue::Level(category.levels.get(node.code)?.clone());
        return Some(LevelName { column: category.column.clone(), value });
    };
    let column = dataset.find_column(&feature.column)?;
    let format_value = |value: f64| {
        if preprocessor.is_centered(&column.name) {
            format!("{value:+.1}")
        } else {
            column.show(value)
        }
    };
    let value = match feature.ranks.get(node.code) {
        Some((level, _)) => LevelValue::Level(level.clone()),
        None => LevelValue::Bin(
            node.bounds.map(|bound| Some(format_value(feature.unscale_value(bound?)))),
        ),
    };
    Some(LevelName { column: column.name.clone(), value })
}
