//! Fitted models that predict a row's cluster (centers, mixtures and k-NN), user edits of them, and
//! outlier detection.

mod baseline;
mod classifier;
mod knn;
mod notation;
mod outliers;
mod prediction;
mod saved;
mod scorecard;
mod soft_assignment;

pub use baseline::{SavedStatistic, StatisticKind, TrainingBaseline};
pub use classifier::{Classifier, EditStep, Model, RELATIVE_TIE_TOLERANCE};
pub use knn::KnnClassifier;
pub use outliers::OutlierBounds;
pub use prediction::{Prediction, collect_labels};
pub use saved::{SavedCluster, SavedDerivations, SavedEntities, SavedModel};
pub use scorecard::{Scorecard, ScorecardItem};
