//! Titles of clusters, snapshots and selection criteria.

use motley_analysis::explanation::ClusterProfile;
use motley_analysis::session::{SnapshotCluster, SnapshotLabel};
use motley_cluster::methods::KCriterion;
use motley_cluster::model::SavedCluster;

use super::pluralize;

/// A value that has a heading, as opposed to the sentence of [`Describe`](super::Describe).
pub trait Title {
    /// Returns the user-facing title of this value.
    fn format_title(&self) -> String;
}

/// Formats the `tag` and the `name` of a cluster as its title, such as `3a. Older`.
pub fn format_cluster_title(tag: &str, name: &str) -> String {
    format!("{tag}. {name}")
}

impl Title for ClusterProfile {
    fn format_title(&self) -> String {
        format_cluster_title(&self.tag, &self.name)
    }
}

impl Title for SavedCluster {
    fn format_title(&self) -> String {
        format_cluster_title(&self.tag, &self.name)
    }
}

impl Title for SnapshotCluster {
    fn format_title(&self) -> String {
        format_cluster_title(&self.tag, &self.name)
    }
}

/// `A: 3 groups, Recommended, 12 columns`.
impl Title for SnapshotLabel {
    fn format_title(&self) -> String {
        format!(
            "{}: {}, {}, {}",
            self.letter,
            pluralize(self.cluster_count, "group"),
            self.method.title,
            pluralize(self.column_count, "column")
        )
    }
}

impl Title for KCriterion {
    fn format_title(&self) -> String {
        match self {
            Self::Silhouette => "Silhouette",
            Self::BicGain => "BIC improvement over one group, per row",
            Self::AxisSilhouette => "Silhouette on the principal axes",
            Self::Separation => "Distance between the closest groups, in standard deviations",
            Self::DipMargin => "Drop in density between the groups",
        }
        .to_owned()
    }
}
