//! The parameters of a Gaussian–multinomial mixture.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::linalg::whitening::Whitening;

/// A mixture with Gaussian numeric columns and multinomial categorical columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GaussianMixture {
    pub components: Vec<Component>,
    /// One covariance shared by all components, or one per component.
    pub covariances: Vec<Whitening>,
    /// For each categorical column, level and component: the log-ratio of the level's probability
    /// in the component to its overall probability. The entry of an uninformative column is empty.
    pub log_odds: Vec<Vec<Vec<f64>>>,
}

/// The mixing weight and mean vector of one mixture component.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Component {
    pub mixing_weight: f64,
    pub means: Vec<f64>,
}

impl GaussianMixture {
    /// Returns the number of components.
    pub fn component_count(&self) -> usize {
        self.components.len()
    }

    /// Returns the number of numeric columns, which precede the categorical ones.
    pub fn numeric_column_count(&self) -> usize {
        self.covariances[0].columns.len()
    }

    /// Returns the covariance of `component`.
    pub(crate) fn get_covariance(&self, component: usize) -> &Whitening {
        get_per_covariance_entry(&self.covariances, component)
    }

    /// Returns the covariance if all components share one.
    pub(crate) fn get_tied_covariance(&self) -> Option<&Whitening> {
        self.covariances.iter().exactly_one().ok()
    }

    /// Removes `component`, without renormalizing the mixing weights.
    pub(crate) fn remove_component(&mut self, component: usize) {
        self.components.remove(component);
        if self.covariances.len() > 1 {
            self.covariances.remove(component);
        }
        for log_odds in self.log_odds.iter_mut().flatten() {
            log_odds.remove(component);
        }
    }

    /// Iterates over the indices, among the categorical columns, of those that differ between
    /// components.
    pub fn iter_informative_categories(&self) -> impl Iterator<Item = usize> {
        (0..self.log_odds.len()).filter(|&index| !self.log_odds[index].is_empty())
    }
}

/// Returns the entry for `component` from `entries`, which has either one shared entry or one per
/// component.
pub(crate) fn get_per_covariance_entry<T>(entries: &[T], component: usize) -> &T {
    &entries[component.min(entries.len() - 1)]
}
