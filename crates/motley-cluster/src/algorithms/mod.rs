//! Clustering, classification and layout algorithms on numeric arrays and graphs. They do not
//! depend on tables or their preprocessing.

pub(crate) mod component_merging;
pub mod dendrogram;
pub(crate) mod discriminant;
pub mod gaussian_mixture;
pub(crate) mod hdbscan;
pub(crate) mod k_means;
pub mod k_medoids;
pub mod kamila;
pub(crate) mod kmeans_plus_plus;
pub mod latent_class;
pub(crate) mod linkage;
pub(crate) mod louvain;
pub(crate) mod natural_breaks;
pub(crate) mod ordinal_mixture;
pub mod spectral;
pub(crate) mod umap;
