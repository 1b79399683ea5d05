//! k-medoids on Gower's (1971) distance, the mean of one dissimilarity per column. Each cluster
//! consists of the rows nearest to its medoid.
//!
//! Cost: O(n²·d) in the worst case for n rows of d columns, and much less when swaps are screened.

use super::{Fit, FitStatistics, FitTask, Method, MethodInput};
use crate::algorithms::k_medoids::fit_k_medoids;
use crate::embedding::EmbeddingKind;
use crate::linalg::matrix::Matrix;
use crate::model::{Classifier, Model};
use crate::preprocessing::Encoding;

/// The `gower` method.
pub(super) const METHOD: Method = Method {
    name: "gower",
    title: "Gower",
    summary: "Groups rows around typical rows (medoids), by their average difference over all columns.",
    description: "k-medoids (FasterPAM; Schubert and Rousseeuw, 2021) on Gower's distance",
    embedding: EmbeddingKind::Gower,
    input: MethodInput::MedoidCandidates,
    fit: fit_gower_k_medoids,
    ..Method::DEFAULT
};

fn fit_gower_k_medoids(task: &FitTask) -> Fit {
    let sample = task.sample;
    let metric = sample.build_gower_metric();
    let rows = Matrix::from_rows(
        sample.rows.column_count(),
        sample.rows.iter().chain(task.candidate_rows.into_iter().flat_map(Matrix::iter)),
    );
    let medoid_fit =
        fit_k_medoids(&rows, &sample.weights, &metric, task.get_k_or_default(), task.seed);
    let classifier =
        Classifier::NearestCenter { metric, centers: rows.select_rows(&medoid_fit.indices) };
    let statistics = FitStatistics { cost: Some(medoid_fit.cost), ..FitStatistics::default() };
    Fit::with_statistics(Model { encoding: Encoding::Prepared, classifier }, statistics)
}
