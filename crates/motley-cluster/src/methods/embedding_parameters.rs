//! The parameters of embeddings and binning, shared by the methods that use them.

use super::{NumericRange, Parameter, ParameterSpec, Parameters};
use crate::embedding::{EmbeddingKind, EmbeddingOptions, GraphCombination};
use crate::preprocessing::BinCount;

/// All parameters that affect an embedding.
pub const EMBEDDING_PARAMETERS: &[ParameterSpec] = &[
    BIN_COUNT_PARAMETER.spec,
    NEIGHBOR_COUNT_PARAMETER.spec,
    DICE_NEIGHBOR_COUNT_PARAMETER.spec,
    EPOCH_COUNT_PARAMETER.spec,
    GRAPH_COMBINATION_PARAMETER.spec,
];

/// The number of bins per numeric column. `None` selects it automatically.
pub(crate) const BIN_COUNT_PARAMETER: Parameter<Option<usize>> =
    Parameter::new_with_auto(ParameterSpec {
        name: "bins",
        label: "Bins for each number",
        help: "The number of bins for each numeric column, in methods that need categories",
        default: "5",
        range: NumericRange::Integer(2, 20),
        keywords: &[],
    });

const NEIGHBOR_COUNT_PARAMETER: Parameter<usize> = Parameter::new(ParameterSpec {
    name: "neighbours",
    label: "Neighbours",
    help: "The number of nearest neighbours that UMAP uses for each row",
    default: "15",
    range: NumericRange::Integer(3, 200),
    keywords: &[],
});

const DICE_NEIGHBOR_COUNT_PARAMETER: Parameter<usize> = Parameter::new(ParameterSpec {
    name: "dice-neighbours",
    label: "Neighbours by category",
    help: "The number of nearest neighbours that UMAP uses with the Dice distance",
    default: "150",
    range: NumericRange::Integer(3, 500),
    keywords: &[],
});

const EPOCH_COUNT_PARAMETER: Parameter<usize> = Parameter::new(ParameterSpec {
    name: "epochs",
    label: "UMAP epochs",
    help: "The number of iterations in which UMAP optimises its layout",
    default: "200",
    range: NumericRange::Integer(10, 2_000),
    keywords: &[],
});

const GRAPH_COMBINATION_PARAMETER: Parameter<GraphCombination> = Parameter::new(ParameterSpec {
    name: "join",
    label: "Combining numbers and categories",
    help: "Whether neighbours must be similar in both (intersection) or in either (union)",
    default: "intersection",
    range: NumericRange::None,
    keywords: &["intersection", "union"],
});

/// Returns the parameters that affect an embedding of this `kind`.
pub const fn get_parameter_specs(kind: EmbeddingKind) -> &'static [ParameterSpec] {
    match kind {
        EmbeddingKind::Overview | EmbeddingKind::Gower => {
            &[NEIGHBOR_COUNT_PARAMETER.spec, EPOCH_COUNT_PARAMETER.spec]
        }
        EmbeddingKind::Famd
        | EmbeddingKind::OneHot
        | EmbeddingKind::Clusters
        | EmbeddingKind::Columns(..) => &[],
        EmbeddingKind::Mixed => &[
            NEIGHBOR_COUNT_PARAMETER.spec,
            DICE_NEIGHBOR_COUNT_PARAMETER.spec,
            EPOCH_COUNT_PARAMETER.spec,
            GRAPH_COMBINATION_PARAMETER.spec,
        ],
        EmbeddingKind::Dice => &[
            BIN_COUNT_PARAMETER.spec,
            DICE_NEIGHBOR_COUNT_PARAMETER.spec,
            EPOCH_COUNT_PARAMETER.spec,
        ],
        EmbeddingKind::Graph => &[BIN_COUNT_PARAMETER.spec],
    }
}

/// Reads the embedding options from `parameters`.
pub fn build_embedding_options(parameters: &Parameters) -> EmbeddingOptions {
    EmbeddingOptions {
        bin_count: get_bin_count(parameters),
        neighbor_count: parameters.get(&NEIGHBOR_COUNT_PARAMETER),
        dice_neighbor_count: parameters.get(&DICE_NEIGHBOR_COUNT_PARAMETER),
        epoch_count: parameters.get(&EPOCH_COUNT_PARAMETER),
        graph_combination: parameters.get(&GRAPH_COMBINATION_PARAMETER),
    }
}

/// Reads the bin count from `parameters`.
pub(crate) fn get_bin_count(parameters: &Parameters) -> BinCount {
    parameters.get(&BIN_COUNT_PARAMETER).map_or(BinCount::Automatic, BinCount::Fixed)
}
