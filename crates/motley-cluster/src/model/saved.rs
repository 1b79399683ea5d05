//! A saved clustering, with everything needed to predict the clusters of new rows.

use std::collections::HashSet;

use motley_table::aggregation::{AggregatedColumn, Aggregation};
use motley_table::derivation::Derivation;
use motley_table::read::Typing;
use serde::{Deserialize, Serialize};

use super::{Model, OutlierBounds, TrainingBaseline};
use crate::embedding::{EmbeddingKind, EmbeddingTransform};
use crate::labels::Label;
use crate::preprocessing::Preprocessor;

/// A fitted model with its preprocessing, cluster names and training statistics.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedModel {
    /// The text that identifies the method in a model file, such as `Latent class`.
    pub method: String,
    pub clusters: Vec<SavedCluster>,
    /// The parse options of each column, in the order of the preprocessor's columns.
    pub parse_options: Vec<Typing>,
    pub preprocessor: Preprocessor,
    pub model: Model,
    /// Maps each label of `model` to its index in `clusters`, or to `None` if it had no rows.
    pub label_mapping: Vec<Option<Label>>,
    pub embedding_kind: EmbeddingKind,
    pub embedding_transform: EmbeddingTransform,
    pub outlier_bounds: OutlierBounds,
    pub baseline: TrainingBaseline,
    /// Present if the model was fitted on rows aggregated by entity.
    pub entities: Option<SavedEntities>,
    /// Present if some of the preprocessor's columns are derived. Their parse options are unused.
    pub derived: Option<SavedDerivations>,
}

/// How the derived columns of a model are computed.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedDerivations {
    /// The definitions, each after those that it depends on.
    pub derivations: Vec<Derivation>,
    /// The parse options of the inputs that are neither derived nor clustered.
    pub input_options: Vec<(String, Typing)>,
}

/// The aggregation and the entities of a model that was fitted on one row per entity.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedEntities {
    pub aggregation: Aggregation,
    /// The identifier and cluster of each entity.
    pub members: Vec<(String, Label)>,
    /// The identifiers of the training entities that were in no cluster.
    pub excluded: Vec<String>,
}

/// The name, size and color of one cluster of a saved model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedCluster {
    pub tag: String,
    pub name: String,
    /// The number of training rows in the cluster.
    pub size: usize,
    /// The index in the palette. It is `None` in models before format version 4.
    pub color: Option<usize>,
    /// The total weight of the training rows in the cluster, if they were weighted.
    pub weight: Option<f64>,
}

impl SavedModel {
    /// Returns how the rows of the training table were aggregated, if they were.
    pub fn get_aggregation(&self) -> Option<&Aggregation> {
        Some(&self.entities.as_ref()?.aggregation)
    }

    /// Iterates over the names of the clustered columns.
    pub fn iter_column_names(&self) -> impl Iterator<Item = &str> {
        self.preprocessor.iter_column_names()
    }

    /// Returns the definitions of the derived columns.
    pub fn get_derivations(&self) -> &[Derivation] {
        self.derived.as_ref().map_or(&[], |derived| &derived.derivations)
    }

    /// Iterates over the columns that are clustered or that such columns are derived from, with their
    /// parse options. The derived columns themselves are omitted.
    pub fn iter_column_options(&self) -> impl Iterator<Item = (&str, &Typing)> {
        let derived_names: HashSet<_> =
            self.get_derivations().iter().flat_map(Derivation::list_output_names).collect();
        let inputs = self.derived.iter().flat_map(|derived| &derived.input_options);
        (self.iter_column_names().zip(&self.parse_options))
            .filter(move |(name, _)| !derived_names.contains(*name))
            .chain(inputs.map(|(name, parse_options)| (&**name, parse_options)))
    }

    /// Returns the columns that a file of new rows must have, with their parse options.
    pub fn list_required_columns(&self) -> Vec<(&str, &Typing)> {
        let Some(SavedEntities { aggregation, .. }) = &self.entities else {
            return self.iter_column_options().collect();
        };
        let used_names: HashSet<_> = self.iter_column_options().map(|(name, _)| name).collect();
        let used_columns = (aggregation.output_columns.iter())
            .filter(|output_column| used_names.contains(&*output_column.name));
        let filter_columns = aggregation.conditions.iter().map(|(column, _)| column);
        let required_columns: Vec<_> = used_columns
            .flat_map(AggregatedColumn::iter_input_names)
            .chain([&aggregation.entity_column])
            .chain(&aggregation.order_column)
            .chain(filter_columns)
            .collect();
        let parse_options =
            aggregation.parse_options.iter().filter(|(name, _)| required_columns.contains(&name));
        parse_options.map(|(name, options)| (&**name, options)).collect()
    }
}

impl SavedCluster {
    /// Returns the cluster's palette index, which defaults to its `index` among the model's
    /// clusters.
    pub fn get_color(&self, index: usize) -> usize {
        self.color.unwrap_or(index)
    }
}
