//! Disclosure control: which clusters are large enough to be described in a file that is shared
//! without the rows.

use motley_cluster::labels::Label;

use crate::explanation::MIN_REPORTABLE_ROW_COUNT;

/// The clusters of at least [`MIN_REPORTABLE_ROW_COUNT`] rows. Shared statistics are computed on
/// their rows only, so that a suppressed cluster cannot be derived from a total by subtraction.
pub struct DisclosedClusters {
    /// The indices of the disclosed clusters among all clusters, in ascending order.
    pub indices: Vec<usize>,
    cluster_count: usize,
}

impl DisclosedClusters {
    /// Selects the clusters to disclose, given the row count of every cluster in `sizes`.
    pub fn from_sizes(sizes: &[usize]) -> Self {
        let indices = (0..sizes.len())
            .filter(|&cluster| sizes[cluster] >= MIN_REPORTABLE_ROW_COUNT)
            .collect();
        Self { indices, cluster_count: sizes.len() }
    }

    /// Returns whether no cluster is suppressed.
    pub fn is_complete(&self) -> bool {
        self.indices.len() == self.cluster_count
    }

    /// Returns the index of the cluster `label` among the disclosed clusters, or `None` if it is
    /// suppressed.
    pub(crate) fn get_disclosed_label(&self, label: Label) -> Option<Label> {
        self.indices.binary_search(&label.into()).ok().map(|index| index as Label)
    }

    /// Applies [`Self::get_disclosed_label`] to each of `labels`.
    pub fn relabel_rows(&self, labels: &[Option<Label>]) -> Vec<Option<Label>> {
        labels.iter().map(|label| self.get_disclosed_label((*label)?)).collect()
    }

    /// Returns whether a row with `label` belongs to a suppressed cluster.
    pub fn is_suppressed(&self, label: Option<Label>) -> bool {
        label.is_some_and(|label| self.get_disclosed_label(label).is_none())
    }

    /// Inserts a placeholder for each suppressed cluster into `items`, which start with one item for each
    /// disclosed cluster. `create_placeholder` is given the cluster's index.
    pub fn insert_placeholders<T>(
        &self,
        items: &mut Vec<T>,
        create_placeholder: impl Fn(usize) -> T,
    ) {
        for cluster in (0..self.cluster_count).filter(|cluster| !self.indices.contains(cluster)) {
            items.insert(cluster, create_placeholder(cluster));
        }
    }
}
