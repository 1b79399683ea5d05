//! Runs the recommendation, or the k-means baseline, on a table without its known classes.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result};
use itertools::Itertools;
use motley::{MethodId, Settings, Verdict};
use motley_analysis::pipeline::{ClusterAssignment, ComputationGoal, Recommendation};
use motley_analysis::session::Session;
use motley_cluster::metrics::CrossTabulation;
use motley_cluster::model::Prediction;
use motley_report::text::{DescribedError, generate_cluster_names};
use motley_table::read::{ReadOptions, SourceTable};

use crate::perturbation::TextTable;

/// What a run computes.
#[derive(Clone, Copy)]
pub enum RunGoal {
    /// The recommended clusters, with this number of clusters or an automatic one.
    Clusters(Option<usize>),
    /// The recommended clusters and their verdict.
    Verdict,
    /// The `famd` method alone, which is k-means on FAMD axes.
    Baseline(Option<usize>),
}

/// The clusters of one table.
pub struct ClusteringRun {
    /// The diagnostics, unless the run is of the baseline.
    pub recommendation: Option<Recommendation>,
    /// The evaluated numbers of clusters, best first.
    pub ranked_counts: Vec<usize>,
    /// The prediction of each assigned row, by its original index.
    predictions: BTreeMap<usize, Prediction>,
}

impl ClusteringRun {
    /// Clusters `table` on one thread with `seed`, until `goal` is reached.
    ///
    /// # Errors
    /// Returns an error if `table` cannot be parsed or clustered.
    pub fn new(table: &TextTable, goal: RunGoal, seed: u64) -> Result<Self> {
        let (method, k) = match goal {
            RunGoal::Clusters(k) => (MethodId::RECOMMENDED, k),
            RunGoal::Verdict => (MethodId::RECOMMENDED, None),
            RunGoal::Baseline(k) => ("famd".parse()?, k),
        };
        let settings = Settings { k, seed, methods: [method].into(), ..Settings::default() };
        let is_finished = |session: &Session| match goal {
            RunGoal::Verdict => session.report().get_structure().is_some(),
            _ => session.get_assignment(method).is_some(),
        };
        let session = run_session(table, settings, is_finished)?;
        Self::from_assignment(table, &session, session.get_assignment(method))
    }

    /// Finds the recommended solution for `table`, and then its alternatives.
    ///
    /// # Errors
    /// Returns an error if `table` cannot be parsed or clustered.
    pub fn find_alternatives(table: &TextTable) -> Result<Vec<Self>> {
        let mut settings =
            Settings { methods: [MethodId::RECOMMENDED].into(), ..Settings::default() };
        settings.labelling.alternatives = true;
        let session = run_session(table, settings, |session| {
            matches!(session.report().solutions, Some(Ok(_)))
        })?;
        let alternatives = session.iter_alternatives().map(|(_, assignment)| Some(assignment));
        let assignments =
            [session.get_assignment(MethodId::RECOMMENDED)].into_iter().chain(alternatives);
        assignments.map(|assignment| Self::from_assignment(table, &session, assignment)).collect()
    }

    fn from_assignment(
        table: &TextTable,
        session: &Session,
        assignment: Option<&ClusterAssignment>,
    ) -> Result<Self> {
        let (assignment, prepared_data) = assignment
            .zip(session.get_prepared_data())
            .context("the session has no cluster assignment")?;
        let predict_row = |(row, &(original_index, _)): (usize, &(usize, _))| {
            Some((original_index, assignment.get_prediction(prepared_data, row)?))
        };
        let ranked_scores =
            session.report().scores_over_k.iter().sorted_by(|a, b| b.score.total_cmp(&a.score));
        Ok(Self {
            recommendation: session.report().recommendation.clone(),
            ranked_counts: ranked_scores.map(|scores| scores.k).collect(),
            predictions: table.rows.iter().enumerate().filter_map(predict_row).collect(),
        })
    }

    /// Returns the number of clusters that have rows.
    pub fn count_clusters(&self) -> usize {
        self.predictions.values().map(|prediction| prediction.cluster).unique().count()
    }

    /// Returns whether the run's verdict equals `verdict`.
    pub fn has_verdict(&self, verdict: Verdict) -> bool {
        let structure = self.recommendation.as_ref().and_then(|one| one.structure.as_ref().ok());
        structure.is_some_and(|structure| structure.verdict() == verdict)
    }

    /// Returns the adjusted Rand index against the known `classes`.
    pub fn compute_ari(&self, classes: &[String]) -> f64 {
        self.cross_tabulate_classes(classes).0.compute_ari()
    }

    /// Returns the adjusted Rand index against `other`, over the rows that both assign.
    pub fn compute_agreement(&self, other: &Self) -> f64 {
        let pair_labels = |(row, prediction): (&usize, &Prediction)| {
            Some((prediction.cluster, other.predictions.get(row)?.cluster))
        };
        let (first, second): (Vec<_>, Vec<_>) =
            self.predictions.iter().filter_map(pair_labels).unzip();
        CrossTabulation::from_labels(&first, &second, &vec![1.0; first.len()]).compute_ari()
    }

    /// Returns, for each row with a confidence in [0.85, 0.95), whether its cluster is matched to its
    /// entry of `classes`.
    pub fn collect_calibration_hits(&self, classes: &[String]) -> Vec<bool> {
        let (table, codes) = self.cross_tabulate_classes(classes);
        let class_by_cluster = table.match_clusters();
        let rows = self.predictions.values().zip(codes);
        rows.filter(|(prediction, _)| (0.85..0.95).contains(&prediction.confidence))
            .map(|(prediction, code)| {
                class_by_cluster[usize::from(prediction.cluster)] == usize::from(code)
            })
            .collect()
    }

    /// Also returns the code of each assigned row's class.
    fn cross_tabulate_classes(&self, classes: &[String]) -> (CrossTabulation, Vec<u16>) {
        let codes_by_class: BTreeMap<_, _> = classes.iter().unique().zip(0..).collect();
        let pair_labels = |(&row, prediction): (&usize, &Prediction)| {
            (prediction.cluster, codes_by_class[&classes[row]])
        };
        let (labels, codes): (Vec<_>, Vec<_>) = self.predictions.iter().map(pair_labels).unzip();
        (CrossTabulation::from_labels(&labels, &codes, &vec![1.0; labels.len()]), codes)
    }
}

/// Runs the jobs for `table` and `settings` on one thread, until `is_finished` holds.
fn run_session(
    table: &TextTable,
    settings: Settings,
    is_finished: impl Fn(&Session) -> bool,
) -> Result<Session> {
    let source_table = SourceTable::from_bytes(&table.to_csv()?, &ReadOptions::default())
        .map_err(DescribedError)?;
    let mut session = Session::new(
        source_table,
        settings,
        ComputationGoal::SELECTED_CLUSTERING,
        generate_cluster_names,
    );
    while !is_finished(&session) {
        let job = session.dispatch_next_job().context("the session ran out of jobs")?;
        session.finish_job(job.id, Ok(job.spec.run()), 0.0);
    }
    Ok(session)
}

impl fmt::Display for ClusteringRun {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "k {:3}", self.count_clusters())?;
        let Some(Recommendation { diagnosis, structure, .. }) = &self.recommendation else {
            return Ok(());
        };
        let strategy = format!("{:?}", diagnosis.strategy);
        let structure = structure.as_ref().map_or(String::new(), ToString::to_string);
        write!(formatter, " {strategy:15} {structure:11} p {:.4}", diagnosis.test.p_value)
    }
}
