//! A linear classifier that sums points per column for each cluster, so that a spreadsheet can
//! reproduce it.

use serde::{Deserialize, Serialize};

use crate::linalg::add_scaled;

/// The intercepts and per-column points of each cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scorecard {
    /// The intercept of each cluster.
    pub intercepts: Vec<f64>,
    /// One item per column of a prepared row. A missing value or an unseen level scores no points.
    pub items: Vec<ScorecardItem>,
}

/// The points that one column contributes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ScorecardItem {
    /// For a numeric column: each cluster's points per unit above `baseline`.
    Numeric { baseline: f64, points: Vec<f64> },
    /// For a categorical column: each cluster's points for each level.
    Categorical(Vec<Vec<f64>>),
}

impl Scorecard {
    /// Returns the log-odds of each cluster for `row`, up to a common constant.
    pub(crate) fn compute_scores(&self, row: &[f32]) -> Vec<f64> {
        let mut scores = self.intercepts.clone();
        for (item, &cell) in self.items.iter().zip(row) {
            add_scaled(&mut scores, &item.compute_points(cell), 1.0);
        }
        scores
    }
}

impl ScorecardItem {
    /// Returns each cluster's points for `cell`, or an empty vector for a missing value or an
    /// unseen level.
    pub fn compute_points(&self, cell: f32) -> Vec<f64> {
        match self {
            _ if cell.is_nan() => Vec::new(),
            Self::Numeric { baseline, points } => {
                points.iter().map(|slope| slope * (f64::from(cell) - baseline)).collect()
            }
            Self::Categorical(points) => points.get(cell as usize).cloned().unwrap_or_default(),
        }
    }
}
