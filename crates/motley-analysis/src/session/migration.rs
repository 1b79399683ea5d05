//! Migration of entities between clusters, from the table that a model was fitted on to a new one.

use std::collections::{HashMap, HashSet};

use motley_cluster::labels::Label;
use motley_cluster::model::SavedEntities;
use motley_table::aggregation::normalize_identifier;
use serde::{Deserialize, Serialize};

/// The previous and current cluster of every entity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EntityMigrations {
    /// The name of the identifier column.
    pub entity_column: String,
    /// One entry for each row of the new table, followed by one for each fitted entity that it
    /// lacks.
    pub entries: Vec<MigrationEntry>,
}

/// The previous and current cluster of one entity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MigrationEntry {
    pub identifier: String,
    pub previous_label: Option<Label>,
    pub current_label: Option<Label>,
    /// Whether the entity was in the fitted table, but had no cluster.
    pub was_excluded: bool,
}

/// How an entity's cluster has changed since the model was fitted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MigrationStatus {
    Stayed,
    Moved,
    New,
    Departed,
    /// The entity was in the fitted table, but was filtered out or otherwise had no cluster.
    PreviouslyExcluded,
}

impl EntityMigrations {
    /// Matches `current_members` to the model's entities by normalized identifier.
    pub(super) fn new<'a>(
        SavedEntities { aggregation, members: fitted_members, excluded }: &SavedEntities,
        current_members: impl Iterator<Item = (&'a str, Option<Label>)>,
    ) -> Self {
        let mut unmatched_labels: HashMap<_, _> = fitted_members
            .iter()
            .map(|(identifier, label)| (normalize_identifier(identifier), *label))
            .collect();
        let excluded_identifiers: HashSet<_> =
            excluded.iter().map(|identifier| normalize_identifier(identifier)).collect();
        let create_migration = |(identifier, current_label): (&str, _)| MigrationEntry {
            identifier: identifier.to_owned(),
            previous_label: unmatched_labels.remove(&normalize_identifier(identifier)),
            current_label,
            was_excluded: excluded_identifiers.contains(&normalize_identifier(identifier)),
        };
        let mut entries: Vec<_> = current_members.map(create_migration).collect();
        let departed_members = fitted_members.iter().filter(|(identifier, _)| {
            unmatched_labels.contains_key(&normalize_identifier(identifier))
        });
        entries.extend(departed_members.map(|(identifier, label)| MigrationEntry {
            identifier: identifier.clone(),
            previous_label: Some(*label),
            current_label: None,
            was_excluded: false,
        }));
        Self { entity_column: aggregation.entity_column.clone(), entries }
    }

    /// Iterates over the entries that have `status`.
    pub fn iter_with_status(
        &self,
        status: MigrationStatus,
    ) -> impl Iterator<Item = &MigrationEntry> {
        self.entries.iter().filter(move |migration| migration.get_status() == status)
    }
}

impl MigrationEntry {
    /// Classifies the entry by its previous and current label.
    pub fn get_status(&self) -> MigrationStatus {
        match (self.previous_label, self.current_label) {
            (None, _) if self.was_excluded => MigrationStatus::PreviouslyExcluded,
            (None, _) => MigrationStatus::New,
            (_, None) => MigrationStatus::Departed,
            (previous_label, current_label) if previous_label == current_label => {
                MigrationStatus::Stayed
            }
            _ => MigrationStatus::Moved,
        }
    }
}

impl MigrationStatus {
    /// Every status, in display order.
    pub const ALL: [Self; 5] =
        [Self::Stayed, Self::Moved, Self::New, Self::Departed, Self::PreviouslyExcluded];
    /// The statuses whose entities are listed individually.
    pub const CHANGED_STATUSES: [Self; 4] =
        [Self::Moved, Self::New, Self::Departed, Self::PreviouslyExcluded];

    /// Returns the display name of the status.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Stayed => "stayed",
            Self::Moved => "moved",
            Self::New => "new",
            Self::Departed => "gone",
            Self::PreviouslyExcluded => "previously excluded",
        }
    }
}
