//! The schema of the JSON summaries that the CLI prints with `--json`.
//!
//! The keys, their order and their types are a stable public interface, which
//! `docs/command-line.md` describes. A field is written as `null` if it is `None`, unless its
//! documentation says that it is omitted. Each type holds only primitives and other types of this
//! module, so a change to an internal type cannot change the output.

mod cluster;
mod columns;
mod group;
mod method;
mod prediction;
mod solutions;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

pub use self::cluster::ClusterSummary;
pub use self::columns::ColumnsSummary;
pub(crate) use self::group::GroupSummary;
pub(crate) use self::method::MethodSummary;
pub use self::prediction::AssignSummary;

/// A JSON object whose keys are data, in insertion order. A repeated key keeps its first position
/// and its last value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OrderedObject<V>(pub IndexMap<String, V>);

impl<K: Into<String>, V> FromIterator<(K, V)> for OrderedObject<V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        Self(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }
}

impl<V: Serialize> Serialize for OrderedObject<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(&self.0)
    }
}
