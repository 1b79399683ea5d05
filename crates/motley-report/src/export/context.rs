//! The context of an export: one method's cluster assignment, with its data, model and explanation.

use itertools::Itertools;
use motley_analysis::explanation::{ClusterProfile, ClusteredTable, Crosstab, Explanation};
use motley_analysis::pipeline::{ClusterAssignment, PreparedData};
use motley_analysis::session::query::ClassParameters;
use motley_analysis::session::{ClusteringSummary, Session};
use motley_analysis::settings::MethodId;
use motley_cluster::embedding::Embedding;
use motley_cluster::model::Model;

use super::{ExportError, ExportOptions};
use crate::presentation::SuppressedRows;
use crate::text::{RowNoun, Title, pluralize};

/// Everything that an export needs to describe the clusters of one method.
pub struct ExportContext<'a> {
    pub session: &'a Session,
    pub prepared_data: &'a PreparedData,
    pub method: MethodId,
    pub clusters: &'a ClusteringSummary,
    pub assignment: &'a ClusterAssignment,
    pub model: &'a Model,
    pub explanation: Explanation,
    pub row_noun: RowNoun,
    /// The rows of very small clusters, which are omitted for privacy. If set, `explanation` is
    /// redacted accordingly.
    pub suppressed_rows: Option<SuppressedRows<'a>>,
}

impl<'a> ExportContext<'a> {
    /// Creates the context for the selected clustering of `session`.
    ///
    /// # Errors
    /// Returns [`ExportError::NoClusters`] if no clustering is available yet.
    pub fn from_selected_clustering(session: &'a mut Session) -> Result<Self, ExportError> {
        let method = session.report().selected_method;
        method.and_then(|method| Self::new(session, method)).ok_or(ExportError::NoClusters)
    }

    /// Creates the context of the selected clustering for a file that is shared without the input
    /// rows. Very small clusters are suppressed unless `options.example_rows` is set.
    ///
    /// # Errors
    /// Returns [`ExportError::NoClusters`] if no clustering is available yet.
    pub fn from_redacted_clustering(
        session: &'a mut Session,
        options: &ExportOptions,
    ) -> Result<Self, ExportError> {
        let mut context = Self::from_selected_clustering(session)?;
        if !options.example_rows {
            context.suppressed_rows = SuppressedRows::from_clusters(
                context.clusters,
                context.assignment.collect_row_labels(context.prepared_data),
            );
        }
        if let Some(suppressed_rows) = &context.suppressed_rows {
            context.explanation =
                suppressed_rows.redact_explanation(context.session, &context.explanation);
        }
        Ok(context)
    }

    /// Creates the context for `method`, or returns `None` if it has no result.
    pub(crate) fn new(session: &'a mut Session, method: MethodId) -> Option<Self> {
        let explanation = (*session.get_explanation(method)?).clone();
        let session = &*session;
        let (clusters, assignment) =
            (session.report().get_clusters(method)?, session.get_assignment(method)?);
        Some(Self {
            session,
            prepared_data: session.get_prepared_data()?,
            method,
            clusters,
            assignment,
            model: &session.get_solution(method)?.fit.model,
            explanation,
            row_noun: RowNoun::from_settings(session.settings()),
            suppressed_rows: None,
        })
    }

    /// Builds the crosstab, excluding any suppressed rows.
    ///
    /// # Errors
    /// Returns [`ExportError::NoClusters`] if the method has no result.
    pub(crate) fn build_crosstab(&self) -> Result<Crosstab<'a>, ExportError> {
        match &self.suppressed_rows {
            Some(suppressed_rows) => Ok(suppressed_rows.build_crosstab(self.session)),
            None => self.session.build_crosstab(self.method).ok_or(ExportError::NoClusters),
        }
    }

    /// Returns whether the table row at index `row` is omitted for privacy.
    pub(crate) fn is_row_suppressed(&self, row: usize) -> bool {
        self.suppressed_rows.as_ref().is_some_and(|suppressed_rows| suppressed_rows.contains(row))
    }

    /// Calls `explain` with the clustered table, in which suppressed rows have no label.
    pub(crate) fn with_disclosed_table<T>(
        &self,
        explain: impl FnOnce(ClusteredTable) -> T,
    ) -> Option<T> {
        let mut labels = self.assignment.collect_row_labels(self.prepared_data);
        for (row, label) in labels.iter_mut().enumerate() {
            label.take_if(|_| self.is_row_suppressed(row));
        }
        labels
            .iter()
            .any(Option::is_some)
            .then(|| self.session.with_labeled_table(&labels, explain))
    }

    /// Returns the parameters of a method with a likelihood, unless a cluster is suppressed.
    pub(crate) fn estimate_class_parameters(&self) -> Option<ClassParameters> {
        self.suppressed_rows.is_none().then(|| ClassParameters::new(self.session, self.method))?
    }

    /// Returns the privacy note about suppressed rows, if there are any.
    pub(crate) fn describe_suppressed_rows(&self) -> Option<String> {
        self.suppressed_rows.as_ref().map(SuppressedRows::format_note)
    }

    /// Returns the user's title, or a default that states the cluster and row counts.
    pub(crate) fn format_title(&self) -> String {
        let (cluster_count, row_count) =
            (self.clusters.sizes.len(), self.prepared_data.row_counts.clustered_count);
        let format_default_title = || {
            format!(
                "{} in {}",
                self.row_noun.format_count(row_count),
                pluralize(cluster_count, "group")
            )
        };
        self.session.settings().title.clone().unwrap_or_else(format_default_title)
    }

    /// Returns the label of the baseline that every cluster is compared with: `All customers`.
    pub(crate) fn format_baseline_label(&self) -> String {
        format!("All {}", self.row_noun.plural())
    }

    /// Returns the name of each cluster, in label order.
    pub fn collect_cluster_names(&self) -> Vec<String> {
        self.explanation.clusters.iter().map(|profile| profile.name.clone()).collect_vec()
    }

    /// Yields each cluster's title, which consists of its tag and name.
    pub(crate) fn iter_cluster_titles(&self) -> impl Iterator<Item = String> {
        self.explanation.clusters.iter().map(ClusterProfile::format_title)
    }

    /// Returns the method's 2-D embedding, if it was computed successfully.
    pub(crate) fn get_embedding(&self) -> Option<&'a Embedding> {
        self.session.report().embeddings.get(&self.method.embedding)?.as_deref().ok()
    }
}
