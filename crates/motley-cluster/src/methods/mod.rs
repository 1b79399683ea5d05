//! The clustering methods, one per file. Each is a [`Method`] that is fitted on weighted unique
//! rows and returns a model that predicts the cluster of any row.

pub mod embedding_parameters;
mod initialization;
mod method;
mod parameter;
mod selection;

pub use method::{Fit, FitStatistics, FitTask, KSelectionMode, MAX_K, Method, MethodInput};
pub(crate) use parameter::Parameter;
pub use parameter::{NumericRange, OutOfRangeError, ParameterSpec, Parameters};
pub use selection::{KCriterion, KScores, KSelection, SampleSizes};

macro_rules! methods {
    ($($file:ident),*) => {
        $(mod $file;)*

        /// All methods, in display order.
        pub const METHODS: &[Method] = &[$($file::METHOD),*];
    };
}

methods!(
    gower,
    famd,
    umap_mixed,
    one_hot,
    k_modes,
    umap_dice,
    louvain,
    k_prototypes,
    latent_class,
    spectral,
    mixture,
    kamila,
    hierarchical,
    density
);
