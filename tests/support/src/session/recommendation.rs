//! Accessors for the recommended clustering of a test session.

use motley_analysis::pipeline::Recommendation;
use motley_cluster::recommendation::{Structure, Verdict};

use super::TestSession;

impl TestSession {
    /// Runs jobs until the recommendation has a verdict.
    pub fn run_until_verdict(self) -> Self {
        self.run_until(|recommendation| recommendation.structure.is_ok())
    }

    pub fn get_recommendation(&self) -> &Recommendation {
        self.0.report().recommendation.as_ref().unwrap()
    }

    pub fn get_k_and_structure(&self) -> (usize, Structure) {
        (
            self.get_clusters("recommended").sizes.len(),
            self.get_recommendation().structure.clone().unwrap(),
        )
    }

    pub fn get_k_and_verdict(&self) -> (usize, Verdict) {
        let (k, structure) = self.get_k_and_structure();
        (k, structure.verdict())
    }

    /// Returns the adjusted Rand index of the recommended clusters against the known classes.
    pub fn get_ari(&self) -> f64 {
        self.get_clusters("recommended").class_agreement.as_ref().unwrap().ari
    }
}
