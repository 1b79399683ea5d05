//! The document of `motley cluster --json`.

use motley_analysis::explanation::{ColumnProfile, Explanation};
use motley_analysis::session::Session;
use motley_analysis::session::query::ClassParameters;
use motley_analysis::settings::MethodId;
use motley_cluster::methods::{KCriterion, KScores};
use motley_cluster::model_selection::MixtureScores;
use serde::Serialize;

use super::method::get_outlier_count;
use super::solutions::{AlternativeSummary, ClassSummary, TargetEvaluation};
use super::{GroupSummary, MethodSummary, OrderedObject};
use crate::presentation::{Headline, ReplicationReport};
use crate::text::{Title, find_period_warning};

/// The result of a clustering.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClusterSummary {
    /// The warning that the table covers a different period than the loaded model.
    pub(crate) warning: Option<String>,
    /// The number of rows in the table.
    pub(crate) rows: usize,
    /// The number of excluded rows.
    pub(crate) set_aside: usize,
    /// The number of rows that were assigned to a cluster but had too many missing values to fit.
    pub(crate) mostly_empty: usize,
    /// The number of clusters.
    pub(crate) k: usize,
    /// `clear`, `weak` or `none`, if the recommended method is the selected method.
    pub(crate) verdict: Option<String>,
    /// The reason for the verdict: `separate`, `overlapping`, `continuum` or `random`.
    pub(crate) structure: Option<String>,
    /// The p-value of the test against a table of one cluster.
    pub(crate) p_value: Option<f64>,
    /// The mean adjusted Rand index with the results of the whole procedure on resamples.
    pub(crate) reproducibility: Option<f64>,
    /// The rationale of the recommendation.
    pub(crate) why: Option<String>,
    /// The cluster counts of the coarser and finer clusterings that nest with this one.
    pub(crate) levels: Option<Vec<usize>>,
    /// Other well-scoring cluster counts, best first.
    pub(crate) runners_up: Option<Vec<usize>>,
    /// The name of a column that alone reproduces the clustering.
    pub(crate) lone_column: Option<String>,
    /// The names of the columns that are most informative about the clusters.
    pub(crate) leading_columns: Option<Vec<String>>,
    /// The number of outliers.
    pub(crate) unusual: Option<usize>,
    /// The number of distinct rows that the methods were fitted to, or `None` for all of them.
    pub(crate) fit_sample_size: Option<usize>,
    /// The number of distinct rows behind the silhouettes, or `None` for all of them.
    pub(crate) silhouette_sample_size: Option<usize>,
    /// The name of the criterion in [`ScoresForK::score`].
    pub(crate) k_score: String,
    /// The scores of each cluster count that was tried.
    pub(crate) scores_over_k: Vec<ScoresForK>,
    /// The name of the selected method.
    pub(crate) method: Option<&'static str>,
    /// The random seed.
    pub(crate) seed: u64,
    /// The profile of each cluster.
    pub(crate) groups: Vec<GroupSummary>,
    /// The default solution and its alternatives, if they were requested.
    pub(crate) alternatives: Vec<AlternativeSummary>,
    /// The evaluation of the solution for the target, if there is one.
    pub(crate) target: Option<TargetEvaluation>,
    /// The parameters of the selected method, if it has a likelihood.
    pub(crate) classes: Option<ClassSummary>,
    /// The importance of each column.
    pub(crate) columns: Vec<ColumnImportance>,
    /// The comparison of the clusters' survival curves, if there is a survival outcome.
    pub(crate) log_rank: Option<LogRankTest>,
    /// How well a loaded model replicates on this table.
    pub(crate) replication: Option<ReplicationSummary>,
    /// The result of the recommended method, if it ran.
    pub(crate) recommended: Option<MethodSummary>,
    /// The results of the other methods that ran.
    pub(crate) methods: Vec<MethodSummary>,
    /// The adjusted Rand index of each pair of methods, by method name.
    pub(crate) agreement: OrderedObject<OrderedObject<Option<f64>>>,
    /// The notices about the table and the clusters.
    pub(crate) notices: Vec<String>,
}

impl ClusterSummary {
    /// Summarizes the finished `session`. `explanation` describes its selected clustering,
    /// `replication` is the check of a loaded model, and `notices` is copied to the output.
    pub fn new(
        session: &Session,
        explanation: &Explanation,
        replication: Option<&ReplicationReport>,
        notices: &[String],
    ) -> Self {
        let report = session.report();
        let source_table = &session.dataset().source_table;
        let recommendation = report.recommendation.as_ref();
        let structure = report.get_structure();
        let iter_method_names = || report.results.iter().map(|result| result.method.name);
        let (recommended_results, other_results): (Vec<_>, Vec<_>) =
            report.results.iter().partition(|result| result.method == MethodId::RECOMMENDED);
        let log_rank = explanation.survival.as_ref().and_then(|survival| survival.log_rank);
        // A method that is selected beside another one reports its own fit table.
        let is_primary =
            report.results.first().map(|result| result.method) == report.selected_method;
        let (scores_over_k, k_criterion) = match is_primary || report.fit_table.is_empty() {
            true => (&report.scores_over_k, report.k_criterion),
            false => (&report.fit_table, KCriterion::BicGain),
        };
        Self {
            warning: find_period_warning(source_table.notices()),
            rows: source_table.row_count(),
            set_aside: report.row_counts.count_excluded(),
            mostly_empty: report.row_counts.mostly_empty_count,
            k: explanation.clusters.len(),
            verdict: structure.map(|structure| structure.verdict().to_string()),
            structure: structure.map(|structure| structure.to_string()),
            p_value: recommendation.map(|recommendation| recommendation.diagnosis.test.p_value),
            reproducibility: recommendation
                .and_then(|recommendation| recommendation.reproducibility),
            why: recommendation
                .and_then(|recommendation| Headline::new(report, recommendation.method))
                .map(|headline| headline.rationale),
            levels: recommendation
                .map(|recommendation| recommendation.nested_cluster_counts.clone()),
            runners_up: recommendation.map(|recommendation| recommendation.alternative_k.clone()),
            lone_column: recommendation
                .and_then(|recommendation| recommendation.dominant_column.clone()),
            leading_columns: recommendation
                .map(|recommendation| recommendation.top_columns.clone()),
            unusual: report.selected_method.and_then(|selected_method| {
                get_outlier_count(report.get_clusters(selected_method)?)
            }),
            fit_sample_size: report.get_fit_sample_size(),
            silhouette_sample_size: report.get_silhouette_sample_size(),
            k_score: get_released_criterion_name(k_criterion),
            scores_over_k: scores_over_k.iter().map(ScoresForK::new).collect(),
            method: report.selected_method.map(|method| method.name),
            seed: session.settings().seed,
            groups: (explanation.clusters.iter().enumerate())
                .map(|(index, profile)| {
                    GroupSummary::new(index + 1, profile, report.get_stability(index))
                })
                .collect(),
            alternatives: report
                .solutions
                .iter()
                .flatten()
                .flatten()
                .map(AlternativeSummary::new)
                .collect(),
            target: report.target.as_ref().map(TargetEvaluation::new),
            classes: (report
                .selected_method
                .and_then(|method| ClassParameters::new(session, method)))
            .map(ClassSummary::new),
            columns: explanation.columns.iter().map(ColumnImportance::new).collect(),
            log_rank: log_rank.map(|test| LogRankTest {
                chi_square: test.statistic,
                degrees: test.degrees_of_freedom,
                p: test.compute_p_value(),
            }),
            replication: replication.map(ReplicationSummary::new),
            recommended: recommended_results
                .first()
                .map(|result| MethodSummary::new(session, result)),
            methods: other_results
                .iter()
                .map(|result| MethodSummary::new(session, result))
                .collect(),
            agreement: iter_method_names()
                .zip(&report.pairwise_ari)
                .map(|(name, row)| (name, iter_method_names().zip(row.iter().copied()).collect()))
                .collect(),
            notices: notices.to_vec(),
        }
    }
}

/// The scores of one cluster count. A score that does not apply is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct ScoresForK {
    /// The number of clusters.
    pub k: usize,
    /// The value of the criterion that [`ClusterSummary::k_score`] names.
    pub score: f64,
    /// The BIC of the best mixture with `k` components. Lower is better.
    pub bic: Option<f64>,
    /// The total log-likelihood of that mixture.
    pub log_likelihood: Option<f64>,
    /// Its number of free parameters.
    pub parameter_count: Option<usize>,
    /// Its AIC.
    pub aic: Option<f64>,
    /// Its sample-size-adjusted BIC.
    pub sabic: Option<f64>,
    /// The bootstrap p-value of `k` classes against one fewer.
    pub blrt_p: Option<f64>,
    /// The relative entropy of that mixture, 1 − H / (n ln k). Higher is better.
    pub entropy: Option<f64>,
    /// The mean silhouette.
    pub silhouette: Option<f64>,
    /// The proportion of the rows in the smallest cluster.
    pub smallest: Option<f64>,
    /// The mean stability of the clusters.
    pub stability: Option<f64>,
    /// The number of rows behind each score.
    pub sample_sizes: SampleSizes,
}

impl ScoresForK {
    fn new(scores: &KScores) -> Self {
        let sizes = scores.sample_sizes;
        Self {
            k: scores.k,
            score: scores.score,
            bic: scores.bic,
            log_likelihood: scores.mixture.map(|mixture| mixture.log_likelihood),
            parameter_count: scores.mixture.map(|mixture| mixture.parameter_count.round() as usize),
            aic: scores.mixture.map(MixtureScores::compute_aic),
            sabic: scores.mixture.map(MixtureScores::compute_sabic),
            blrt_p: scores.blrt_p,
            entropy: scores.entropy,
            silhouette: scores.silhouette,
            smallest: scores.smallest,
            stability: scores.stability,
            sample_sizes: SampleSizes {
                score: sizes.score,
                bic: sizes.mixture,
                entropy: sizes.mixture,
                silhouette: sizes.silhouette,
                smallest: sizes.smallest,
            },
        }
    }
}

/// The number of distinct rows behind the field of [`ScoresForK`] with the same name, or `None` for
/// all of them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct SampleSizes {
    pub score: Option<usize>,
    pub bic: Option<usize>,
    pub entropy: Option<usize>,
    pub silhouette: Option<usize>,
    pub smallest: Option<usize>,
}

/// How much one column differs between the clusters.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct ColumnImportance {
    /// The name of the column.
    pub name: String,
    /// Whether the column was used for clustering.
    pub used: bool,
    /// The mean of the clusters' effect sizes, weighted by cluster size, from 0 to 1.
    pub importance: f64,
    /// Whether any cluster's effect size exceeds both sampling noise and the minimum effect size.
    pub plays_a_part: bool,
}

impl ColumnImportance {
    fn new(column: &ColumnProfile) -> Self {
        Self {
            name: column.name.clone(),
            used: column.is_used,
            importance: column.importance,
            plays_a_part: column.is_informative,
        }
    }
}

/// The log-rank test of equal survival in all clusters.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct LogRankTest {
    /// The test statistic.
    pub chi_square: f64,
    /// The degrees of freedom.
    pub degrees: usize,
    /// The p-value.
    pub p: f64,
}

/// The comparison of a loaded model with the table that it is applied to.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct ReplicationSummary {
    /// The adjusted Rand index between the model's clusters and a new fit with the same k.
    pub agreement: f64,
    /// The model's input columns that have no values in this table.
    pub empty: Vec<String>,
    /// The standardized difference of each drifted column, by column name.
    pub drifted: OrderedObject<f64>,
}

impl ReplicationSummary {
    fn new(replication: &ReplicationReport) -> Self {
        Self {
            agreement: replication.agreement,
            empty: replication.empty_columns.clone(),
            drifted: replication.drifted_columns.iter().cloned().collect(),
        }
    }
}

/// Returns the value of `k_score` for `criterion`. It is released, so it does not follow the title.
fn get_released_criterion_name(criterion: KCriterion) -> String {
    match criterion {
        KCriterion::BicGain => "Gain in BIC over one group, in nats a row".to_owned(),
        KCriterion::DipMargin => "Margin of the valleys between the groups".to_owned(),
        _ => criterion.format_title(),
    }
}
