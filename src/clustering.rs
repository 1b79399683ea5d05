//! The public API: functions that cluster a table, and their result types.

use itertools::Itertools;
use motley_analysis::explanation::ClusterProfile;
use motley_analysis::formats::Document;
use motley_analysis::pipeline::ComputationGoal;
use motley_analysis::session::{Session, export_model, predict_rows, prepare_prediction_table};
use motley_analysis::settings::Settings;
use motley_cluster::model::SavedModel;
use motley_cluster::recommendation::{Structure, Verdict};
use motley_report::presentation::{ClusterCard, collect_clustering_notices};
use motley_report::text::{Describe, RowNoun, describe_notice, generate_cluster_names};
use motley_table::data::Table;
use motley_table::read::SourceTable;

use crate::Error;
use crate::runner::run_to_completion;

/// Clusters the rows of `table` according to `settings`, using all CPU cores.
///
/// With default settings, Motley selects the method and the number of clusters, and assesses
/// whether the clusters are real. If `settings` lists methods, the result with the highest
/// silhouette is returned.
///
/// # Errors
/// Returns an error if `settings` is invalid for `table`, or `table` has no data to cluster.
pub fn cluster(table: &Table, settings: &Settings) -> Result<Clustering, Error> {
    Clustering::fit(SourceTable::from_table(table).map_err(Error::from_read_error)?, settings)
}

/// Clusters `table` into `k` clusters with `method`, which is a name that the `--method` flag
/// accepts.
///
/// ```
/// # let table = motley::Table::new([motley::Column::numbers("x", [1.0, 2.0, 3.0, 11.0, 12.0])])?;
/// let clustering = motley::cluster_by("gower", &table, 2)?;
/// assert_eq!(clustering.labels, [0, 0, 0, 1, 1].map(Some));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Returns an error if `method` is unknown, or `table` cannot be partitioned into `k` clusters.
pub fn cluster_by(method: &str, table: &Table, k: usize) -> Result<Clustering, Error> {
    let methods = vec![method.parse().map_err(|error| Error::from_unknown_method(method, &error))?];
    cluster(table, &Settings { methods, k: Some(k), ..Settings::default() })
}

/// Parses `bytes` as a text file or workbook and clusters its rows according to `settings`, as the
/// web page and the CLI do.
///
/// # Errors
/// Returns an error if `bytes` contains no readable table, or for any reason listed under
/// [`cluster`].
pub fn cluster_file(bytes: &[u8], settings: &Settings) -> Result<Clustering, Error> {
    Clustering::fit(
        SourceTable::from_bytes(bytes, &settings.read).map_err(Error::from_read_error)?,
        settings,
    )
}

/// The result of clustering a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Clustering {
    /// For each row, the index of its cluster in `groups`, or `None` if the row is empty or
    /// excluded.
    pub labels: Vec<Option<usize>>,
    /// For each row, the confidence of its cluster assignment, from 0 to 1.
    pub confidence: Vec<Option<f32>>,
    /// The clusters in descending order of size, unless the settings contain edits.
    pub groups: Vec<Group>,
    /// Whether the clusters are real. It is `None` unless the recommended method was used.
    pub verdict: Option<Verdict>,
    /// The cluster structure that was detected, from which `verdict` is derived.
    pub structure: Option<Structure>,
    /// The p-value of the test against a table of one cluster. It is `None` unless the recommended
    /// method was used.
    pub p_value: Option<f64>,
    /// The mean adjusted Rand index between the recommended clusters and those that the whole
    /// procedure finds in resamples of the rows. It is 1 if they are always the same.
    pub reproducibility: Option<f64>,
    /// Human-readable notices about how the table was parsed, preprocessed and clustered.
    pub notices: Vec<String>,
    model: SavedModel,
}

/// A cluster, described in terms of the table's columns.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Group {
    /// The cluster's identifier in exports and edits, such as `1` or `3a`.
    pub tag: String,
    /// A descriptive name, generated from the strongest distinguishing features.
    pub name: String,
    /// The number of rows in the cluster.
    pub size: usize,
    /// The cluster's weighted proportion of all clustered rows.
    pub share: f64,
    /// Jaccard stability under resampling, from 0 to 1. It is computed only for the recommended
    /// method.
    pub stability: Option<f64>,
    /// The distinguishing features, strongest first, such as `Median age is 58 (others: 41)`.
    pub traits: Vec<String>,
    /// One sentence for each outcome and total that the settings request.
    pub measures: Vec<String>,
}

impl Clustering {
    /// Predicts the cluster of each row of `table`, as an index into `groups`. Columns are matched
    /// by name.
    ///
    /// # Errors
    /// Returns an error if `table` lacks a column that the model uses.
    pub fn assign(&self, table: &Table) -> Result<Vec<Option<usize>>, Error> {
        let source_table = SourceTable::from_table(table).map_err(Error::from_read_error)?;
        let source_table = prepare_prediction_table(&self.model, source_table, None)
            .map_err(Error::from_validation_error)?;
        let predictions =
            predict_rows(&self.model, &source_table).map_err(Error::from_validation_error)?;
        let rows = predictions.predictions.iter().zip(predictions.is_usable);
        Ok(rows
            .map(|(prediction, is_usable)| is_usable.then_some(prediction.cluster.into()))
            .collect())
    }

    /// Serializes the model as JSON that the web page and `motley assign` can load.
    pub fn model_json(&self) -> String {
        self.model.to_json()
    }

    fn fit(source_table: SourceTable, settings: &Settings) -> Result<Self, Error> {
        let mut session = Session::new(
            source_table,
            settings.clone(),
            ComputationGoal::SELECTED_CLUSTERING,
            generate_cluster_names,
        );
        run_to_completion(&mut session, None, |_| ());
        if let Some(error) = session.get_error() {
            return Err(Error::from_validation_error(error.clone()));
        }
        if let Some(failure) = session.report().find_failure() {
            return Err(Error::from_run_failure(failure));
        }
        Ok(Self::from_session(&mut session)
            .expect("`session` must have a selected clustering if it has not failed"))
    }

    fn from_session(session: &mut Session) -> Option<Self> {
        let method = session.report().selected_method?;
        let explanation = session.get_explanation(method)?;
        let profiles = &explanation.clusters;
        let (report, prepared_data, assignment) =
            (session.report(), session.get_prepared_data()?, session.get_assignment(method)?);
        let predictions = (0..prepared_data.distinct_index_by_row.len())
            .map(|row| assignment.get_prediction(prepared_data, row));
        let build_group = |(cluster, profile): (usize, &ClusterProfile)| Group {
            tag: profile.tag.clone(),
            name: profile.name.clone(),
            size: profile.size,
            share: profile.proportion,
            stability: report.get_stability(cluster),
            traits: profile.features.iter().map(Describe::describe).collect(),
            measures: ClusterCard::new(profile, &explanation).iter_outcome_sentences().collect(),
        };
        let notices = collect_clustering_notices(session);
        let noun = RowNoun::from_settings(session.settings());
        let recommendation = report.recommendation.as_ref();
        Some(Self {
            labels: predictions
                .clone()
                .map(|prediction| Some(prediction?.cluster.into()))
                .collect(),
            confidence: predictions.map(|prediction| Some(prediction?.confidence)).collect(),
            groups: profiles.iter().enumerate().map(build_group).collect(),
            verdict: report.get_structure().map(Structure::verdict),
            structure: report.get_structure(),
            p_value: recommendation.map(|recommendation| recommendation.diagnosis.test.p_value),
            reproducibility: recommendation
                .and_then(|recommendation| recommendation.reproducibility),
            notices: notices
                .iter()
                .chain(&report.get_clusters(method)?.notices)
                .map(|notice| describe_notice(notice, &noun))
                .collect_vec(),
            model: export_model(session, method, profiles)?,
        })
    }
}
