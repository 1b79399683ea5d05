//! Opens sessions, runs their jobs and reads their results.

mod exports;
mod recommendation;

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use motley::runner::run_to_completion;
use motley_analysis::formats::link;
use motley_analysis::pipeline::{ComputationGoal, Recommendation};
use motley_analysis::session::{ClusteringSummary, Notice, Session};
use motley_analysis::settings::{MethodId, Settings};
use motley_cluster::embedding::FactorProjection;
use motley_cluster::labels::Label;
use motley_cluster::linalg::matrix::Matrix;
use motley_cluster::preprocessing::Sample;
use motley_cluster::random::Seed;
use motley_report::text::generate_cluster_names;
use motley_table::data::Table;
use motley_table::read::SourceTable;

/// The 1-based row numbers of each cluster, with clusters ordered by their first row.
pub type Partition = Vec<Vec<usize>>;

/// A session with accessors for tests.
pub struct TestSession(pub Session);

/// Parses settings from a URL fragment such as `k=2&plain`.
pub fn parse_settings(fragment: &str) -> Settings {
    link::parse_settings(fragment).unwrap()
}

/// Opens a session on the file contents `bytes`, without running any job.
pub fn open_session(bytes: impl AsRef<[u8]>, settings: Settings) -> TestSession {
    TestSession(Session::new(
        SourceTable::from_bytes(bytes.as_ref(), &settings.read).unwrap(),
        settings,
        ComputationGoal::COMPARISON,
        generate_cluster_names,
    ))
}

/// Opens a session on the typed `table`, without running any job.
pub fn open_table(table: &Table, settings: Settings) -> TestSession {
    TestSession(Session::new(
        SourceTable::from_table(table).unwrap(),
        settings,
        ComputationGoal::COMPARISON,
        generate_cluster_names,
    ))
}

/// Opens a session on the file at `path`, with the settings in the URL `fragment`.
pub fn open_file(path: impl AsRef<Path>, fragment: &str) -> TestSession {
    open_session(std::fs::read(path).unwrap(), parse_settings(fragment))
}

/// Returns the ID of the method called `name`.
pub fn get_method_id(name: &str) -> MethodId {
    MethodId::all().find(|method| method.name == name).unwrap()
}

/// Iterates over the names of all methods, including the recommendation.
pub fn iter_method_names() -> impl Iterator<Item = &'static str> {
    MethodId::all().map(|method| method.name)
}

impl TestSession {
    /// Runs all jobs. Panics if the session has a validation error.
    #[track_caller]
    pub fn run_to_completion(mut self) -> Self {
        assert_eq!(self.0.get_error(), None);
        run_to_completion(&mut self.0, None, |_| ());
        self
    }

    /// Runs jobs until the recommendation satisfies `is_ready`, which skips most methods and
    /// embeddings.
    pub fn run_until(mut self, is_ready: impl Fn(&Recommendation) -> bool) -> Self {
        while !self.0.report().recommendation.as_ref().is_some_and(&is_ready) {
            let scheduled_job = self.0.dispatch_next_job().unwrap();
            self.0.finish_job(scheduled_job.id, Ok(scheduled_job.spec.run()), 0.0);
        }
        self
    }

    /// Applies `change` to the anchored settings, and runs all jobs.
    pub fn with_changed_settings(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = self.0.build_anchored_settings();
        change(&mut settings);
        self.0.apply_settings(settings);
        self.run_to_completion()
    }

    /// Returns the sample that the methods are fitted on.
    pub fn get_sample(&self) -> &Sample {
        &self.0.get_prepared_data().unwrap().sample
    }

    /// Returns the prepared rows of the table, in file order.
    pub fn prepare_rows(&self) -> Matrix {
        self.0
            .get_prepared_data()
            .unwrap()
            .preprocessor
            .transform(&self.0.dataset().collect_columns())
            .unwrap()
    }

    /// Computes Gower's distance from the 1-based `row` to every row.
    pub fn compute_distances_from(&self, row: usize) -> Vec<f64> {
        let rows = self.prepare_rows();
        self.get_sample()
            .build_gower_metric()
            .build_kernel(&rows)
            .compute_distances(rows.get_row(row - 1))
            .iter()
            .map(|&distance| distance.into())
            .collect()
    }

    /// Computes Gower's distance between the 1-based rows `from` and `to`.
    pub fn compute_distance(&self, from: usize, to: usize) -> f64 {
        self.compute_distances_from(from)[to - 1]
    }

    /// Fits the first five FAMD axes.
    pub fn fit_famd(&self) -> FactorProjection {
        FactorProjection::fit_famd(self.get_sample(), 5, Seed(0))
    }

    /// Returns the clusters of the method called `method`.
    #[track_caller]
    pub fn get_clusters(&self, method: &str) -> &ClusteringSummary {
        let mut results = self.0.report().results.iter();
        results
            .find(|result| result.method == get_method_id(method))
            .unwrap()
            .clusters
            .as_ref()
            .unwrap()
    }

    pub fn get_cost(&self, method: &str) -> f64 {
        self.get_clusters(method).statistics.cost.unwrap()
    }

    pub fn get_silhouette(&self, method: &str) -> f64 {
        self.get_clusters(method).scores.clone().unwrap().silhouette.unwrap()
    }

    /// Returns the cluster label of each table row under `method`, or `None` for an excluded row.
    pub fn get_labels_by_id(&self, method: MethodId) -> Vec<Option<Label>> {
        let (assignment, prepared_data) =
            (self.0.get_assignment(method).unwrap(), self.0.get_prepared_data().unwrap());
        (0..self.0.dataset().source_table.row_count())
            .map(|row| Some(assignment.get_prediction(prepared_data, row)?.cluster))
            .collect()
    }

    pub fn get_labels(&self, method: &str) -> Vec<Option<Label>> {
        self.get_labels_by_id(get_method_id(method))
    }

    pub fn get_partition(&self, method: &str) -> Partition {
        build_partition(&self.get_labels(method))
    }

    pub fn has_finite_embeddings(&self) -> bool {
        let mut embeddings =
            self.0.report().embeddings.values().map(|embedding| embedding.as_ref().unwrap());
        embeddings.all(|embedding| {
            embedding.points.iter().flatten().all(|coordinate| coordinate.is_finite())
        })
    }

    pub fn get_notices(&self) -> &[Notice] {
        &self.0.report().notices
    }
}

/// Converts `labels` to a partition, which is invariant to renumbering the clusters.
pub fn build_partition(labels: &[Option<Label>]) -> Partition {
    let mut rows_by_label: BTreeMap<Label, Vec<usize>> = BTreeMap::new();
    for (row, label) in labels.iter().enumerate() {
        if let Some(label) = *label {
            rows_by_label.entry(label).or_default().push(row + 1);
        }
    }
    rows_by_label.into_values().sorted().collect()
}
