//! Selection of the number of clusters, with the statistics of each candidate.

use itertools::{Itertools, chain, izip};
use serde::{Deserialize, Serialize};

use crate::labels::{Label, sum_weights_by_cluster};
use crate::linalg::{argmax, sum_as_f64};
use crate::metrics::compute_silhouette;
use crate::model::Model;
use crate::model_selection::{MixtureScores, MixtureSearch, OrdinalSearch};
use crate::preprocessing::Sample;
use crate::random::Seed;

/// The maximum number of alternative cluster counts to suggest.
const MAX_ALTERNATIVE_COUNT: usize = 3;
/// An alternative's score must exceed this proportion of the best score.
const MIN_ALTERNATIVE_SCORE_RATIO: f64 = 0.5;
/// The maximum number of rows on which a candidate's silhouette is computed.
const MAX_SILHOUETTE_ROWS: usize = 400;

/// The score by which the number of clusters is selected. Higher scores are better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum KCriterion {
    /// The mean silhouette, which is used when no method has a criterion of its own.
    #[default]
    Silhouette,
    /// The BIC gain of a mixture over one component, in nats per row.
    BicGain,
    /// The mean silhouette on the principal axes.
    AxisSilhouette,
    /// The distance between the two closest clusters, in standard deviations. The largest k above a
    /// threshold is selected.
    Separation,
    /// The margin of the density dips between the clusters.
    DipMargin,
}

/// The selected number of clusters and the candidates that were evaluated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KSelection {
    /// The best number of clusters, at least 2. The verdict reports whether one cluster fits
    /// better.
    pub k: usize,
    pub criterion: KCriterion,
    pub candidates: Vec<KScores>,
}

/// The statistics of one number of clusters. Each is `None` if it does not apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KScores {
    pub k: usize,
    /// The value of the selection's criterion.
    pub score: f64,
    /// The BIC of the best mixture with `k` components, which `entropy` also describes.
    pub bic: Option<f64>,
    /// See [`MixtureScores::entropy`]. Higher is better.
    pub entropy: Option<f64>,
    /// The likelihood of that mixture.
    pub mixture: Option<MixtureScores>,
    /// The bootstrap p-value of `k` classes against one fewer.
    pub blrt_p: Option<f64>,
    pub silhouette: Option<f64>,
    /// The proportion of the rows in the smallest cluster.
    pub smallest: Option<f64>,
    /// The mean stability of the clusters. It is measured only for `k` near the current number of
    /// clusters.
    pub stability: Option<f64>,
    pub sample_sizes: SampleSizes,
}

/// The number of distinct rows that each statistic of a [`KScores`] was computed on. In a report, a
/// size is `None` if no row was left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SampleSizes {
    pub score: Option<usize>,
    /// The row count for the BIC and the entropy.
    pub mixture: Option<usize>,
    pub silhouette: Option<usize>,
    pub smallest: Option<usize>,
}

impl SampleSizes {
    /// Clears the sizes that cover all `distinct_row_count` rows.
    pub fn clear_complete_sizes(&mut self, distinct_row_count: usize) {
        for size in [&mut self.score, &mut self.mixture, &mut self.silhouette, &mut self.smallest] {
            size.take_if(|size| *size >= distinct_row_count);
        }
    }
}

impl KSelection {
    /// Selects the candidate with the highest score among those with at least two clusters.
    pub fn new(criterion: KCriterion, candidates: Vec<KScores>) -> Self {
        let multi_cluster_scores = candidates.iter().filter(|scores| scores.k > 1).collect_vec();
        let k = multi_cluster_scores
            .get(argmax(multi_cluster_scores.iter().map(|scores| scores.score)))
            .map_or(2, |scores| scores.k);
        Self { k, criterion, candidates }
    }

    /// Creates a selection from the subsample fits of `search`, scored by their BIC gain over one
    /// component.
    pub(crate) fn from_mixture_search(search: &MixtureSearch, sample: &Sample, seed: Seed) -> Self {
        let sample = &sample.draw_subsample(MAX_SILHOUETTE_ROWS, seed);
        let build_candidate = |&k: &usize| {
            let mut scores = KScores::new(
                k,
                search.compute_gain(k)?,
                sample,
                &search.get_subsample_estimate(k)?.to_model().predict_labels(&sample.rows),
            );
            scores.sample_sizes.score = Some(search.subsample_size);
            Some(scores)
        };
        let selection = Self::new(
            KCriterion::BicGain,
            search.subsample_fits.keys().filter_map(build_candidate).collect(),
        );
        // The fit to the full sample determines `k`, and can differ from the best subsample fit.
        Self { k: search.best_estimate.fit.component_count().max(2), ..selection }
    }

    /// Creates a selection from the subsample fits of `search`, scored by their BIC gain over one
    /// component.
    pub(crate) fn from_ordinal_search(search: &OrdinalSearch, sample: &Sample, seed: Seed) -> Self {
        let subsample = &sample.draw_subsample(MAX_SILHOUETTE_ROWS, seed);
        let build_candidate = |(k, model, gain): (usize, Model, f64)| {
            let mut scores =
                KScores::new(k, gain, subsample, &model.predict_labels(&subsample.rows));
            scores.sample_sizes.score = Some(search.count_subsample_rows());
            scores
        };
        let candidates =
            izip!(1.., search.iter_models(sample), search.iter_gains()).map(build_candidate);
        Self::new(KCriterion::BicGain, candidates.collect())
    }

    /// Selects the best candidate in `k_range` instead, or the nearest k if there is none.
    pub fn restrict_to_range(self, k_range: Option<[usize; 2]>) -> Self {
        let Some([min_k, max_k]) = k_range.filter(|&[min, max]| !(min..=max).contains(&self.k))
        else {
            return self;
        };
        let best = (self.candidates.iter().rev())
            .filter(|scores| (min_k..=max_k).contains(&scores.k))
            .max_by(|a, b| a.score.total_cmp(&b.score));
        Self { k: best.map_or(self.k.clamp(min_k, max_k), |scores| scores.k), ..self }
    }

    /// Returns the best alternatives to `k`: the selected count, then `nested_cluster_counts`, then
    /// other high-scoring counts in descending order of score.
    pub fn find_alternative_k(&self, k: usize, nested_cluster_counts: &[usize]) -> Vec<usize> {
        let ranked_scores =
            self.candidates.iter().sorted_by(|a, b| b.score.total_cmp(&a.score)).collect_vec();
        let competitive_scores = ranked_scores.iter().filter(|scores| {
            scores.k > 1
                && scores.score > MIN_ALTERNATIVE_SCORE_RATIO * ranked_scores[0].score.abs()
        });
        let cluster_counts = chain!(
            [self.k],
            nested_cluster_counts.iter().copied(),
            competitive_scores.map(|scores| scores.k)
        );
        cluster_counts
            .unique()
            .filter(|&other_k| other_k != k)
            .take(MAX_ALTERNATIVE_COUNT)
            .collect()
    }
}

impl KScores {
    /// Computes the statistics of the `k` clusters that `labels` define on `sample`.
    pub fn new(k: usize, score: f64, sample: &Sample, labels: &[Label]) -> Self {
        let (subsample, subsample_indices) =
            sample.draw_inference_subsample(MAX_SILHOUETTE_ROWS, Seed(0));
        let sizes =
            sum_weights_by_cluster(labels, &sample.weights).into_iter().filter(|&size| size > 0.0);
        Self {
            k,
            score,
            silhouette: compute_silhouette(
                &subsample,
                &subsample_indices.iter().map(|&row| labels[row]).collect_vec(),
            ),
            smallest: sizes.reduce(f64::min).map(|size| size / sum_as_f64(&sample.weights)),
            sample_sizes: SampleSizes {
                score: Some(sample.rows.len()),
                mixture: None,
                silhouette: Some(subsample.rows.len()),
                smallest: Some(sample.rows.len()),
            },
            ..Self::default()
        }
    }

    /// Stores the BIC and entropy in `scores`, which were computed on `sample_size` rows.
    pub fn set_mixture_scores(&mut self, scores: MixtureScores, sample_size: usize) {
        (self.bic, self.entropy, self.mixture) =
            (Some(scores.compute_bic()), scores.entropy, Some(scores));
        self.sample_sizes.mixture = Some(sample_size);
    }
}
