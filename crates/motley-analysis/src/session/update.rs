//! Delta encoding of reports. A report is sent after every job, so large values that were already
//! sent are omitted.

use serde::{Deserialize, Serialize};

use super::report::Report;
use crate::scheduler::Cached;

/// A report whose unchanged large values are placeholders, to be restored from the previous report.
#[derive(Serialize, Deserialize)]
pub struct ReportDelta(Report);

#[derive(Clone, Copy)]
enum DeltaOperation {
    Strip,
    Restore,
}

impl ReportDelta {
    /// Creates the delta of `report` relative to `previous_report`.
    pub fn new(mut report: Report, previous_report: &Report) -> Self {
        DeltaOperation::Strip.apply_to_report(&mut report, previous_report);
        Self(report)
    }

    /// Returns the full report, taking the omitted values from `previous_report`.
    pub fn apply_to(mut self, previous_report: &Report) -> Report {
        DeltaOperation::Restore.apply_to_report(&mut self.0, previous_report);
        self.0
    }
}

impl DeltaOperation {
    fn apply_to_report(self, report: &mut Report, previous_report: &Report) {
        self.apply_to_value(report.points.as_mut(), previous_report.points.as_ref());
        self.apply_to_value(report.classes.as_mut(), previous_report.classes.as_ref());
        self.apply_to_value(report.changes.as_mut(), previous_report.changes.as_ref());
        self.apply_to_value(report.level_names.as_mut(), previous_report.level_names.as_ref());
        for (kind, embedding) in &mut report.embeddings {
            self.apply_to_value(
                embedding.as_mut().ok(),
                previous_report.embeddings.get(kind).and_then(|embedding| embedding.as_ref().ok()),
            );
        }
        for result in &mut report.results {
            let predictions =
                result.clusters.as_mut().ok().map(|clusters| &mut clusters.predictions);
            self.apply_to_value(
                predictions,
                previous_report.get_clusters(result.method).map(|clusters| &clusters.predictions),
            );
        }
    }

    fn apply_to_value<T: Default>(
        self,
        current_value: Option<&mut Cached<T>>,
        previous_value: Option<&Cached<T>>,
    ) {
        if let Some((current_value, previous_value)) = current_value
            .zip(previous_value)
            .filter(|(current_value, previous_value)| current_value == previous_value)
        {
            *current_value = match self {
                Self::Strip => previous_value.to_placeholder(),
                Self::Restore => previous_value.clone(),
            };
        }
    }
}
