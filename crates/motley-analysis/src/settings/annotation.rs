//! Cluster annotations: the names and colors that the user assigns.

use serde::{Deserialize, Serialize};

use super::{Anchor, MethodId};

/// A user-assigned name or color. It applies to the cluster with the same rows in any clustering.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Mark {
    /// The annotated cluster.
    pub group: Anchor,
    /// The method whose clustering was annotated, or `None` for the selected method.
    pub method: Option<MethodId>,
    /// The cluster name. An empty string restores the generated name.
    pub name: Option<String>,
    /// An index into the color palette.
    pub colour: Option<usize>,
}

impl Mark {
    /// Creates an annotation that assigns `name` to `cluster` of the selected clustering.
    pub fn naming(cluster: Anchor, name: &str) -> Self {
        Self { group: cluster, method: None, name: Some(name.to_owned()), colour: None }
    }

    /// Creates an annotation that assigns the palette index `color` to `cluster` of the selected
    /// clustering.
    pub(crate) fn from_color(cluster: Anchor, color: usize) -> Self {
        Self { group: cluster, method: None, name: None, colour: Some(color) }
    }

    /// Returns whether the annotation has a non-empty name.
    pub(crate) fn has_name(&self) -> bool {
        self.name.as_ref().is_some_and(|name| !name.is_empty())
    }

    /// Appends this annotation to `annotations`, replacing any for the same cluster and inheriting
    /// its name or color where this one has none.
    pub fn add_to(self, annotations: &mut Vec<Self>) {
        let is_same_cluster = |other: &Self| {
            other.method == self.method
                && other.group.known_by == self.group.known_by
                && (other.group.tag == self.group.tag || self.group.has_rows())
        };
        let previous_annotation =
            annotations.iter().position(is_same_cluster).map(|index| annotations.remove(index));
        let (name, color) = previous_annotation
            .map(|annotation| (annotation.name, annotation.colour))
            .unwrap_or_default();
        annotations.push(Self { name: self.name.or(name), colour: self.colour.or(color), ..self });
    }
}
