//! The document of `motley assign --json`.

use motley_analysis::session::{MigrationEntry, MigrationStatus, PredictionSummary};
use serde::Serialize;

use crate::text::{Describe, describe_items};

/// The result of assigning new rows with a saved model. The four lists of migrations are `None`
/// unless the rows are entities whose identifiers the model stores.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AssignSummary {
    /// The warning that the table covers a different period than the model.
    pub(crate) warning: Option<String>,
    /// The number of new rows.
    pub(crate) rows: usize,
    /// The model's clusters.
    pub(crate) groups: Vec<AssignedGroup>,
    /// The entities that changed cluster.
    pub(crate) moved: Option<Vec<EntityMigration>>,
    /// The entities that were not in the fitted table.
    pub(crate) new: Option<Vec<EntityMigration>>,
    /// The entities of the fitted table that are not in the new one.
    pub(crate) gone: Option<Vec<EntityMigration>>,
    /// The entities that were in the fitted table, but had no cluster.
    pub(crate) previously_excluded: Option<Vec<EntityMigration>>,
    /// The notices about the new rows.
    pub(crate) notices: Vec<String>,
}

impl AssignSummary {
    /// Converts `summary` to the output schema.
    pub fn new(summary: &PredictionSummary) -> Self {
        let list_migrations = |status| {
            let migrations = summary.migrations.as_ref()?.iter_with_status(status);
            Some(migrations.map(|migration| EntityMigration::new(summary, migration)).collect())
        };
        Self {
            warning: (summary.notices.iter())
                .find(|notice| notice.is_period_mismatch())
                .map(Describe::describe),
            rows: summary.row_count,
            groups: (0..summary.clusters.len())
                .map(|index| AssignedGroup::new(summary, index))
                .collect(),
            moved: list_migrations(MigrationStatus::Moved),
            new: list_migrations(MigrationStatus::New),
            gone: list_migrations(MigrationStatus::Departed),
            previously_excluded: list_migrations(MigrationStatus::PreviouslyExcluded),
            notices: describe_items(&summary.notices),
        }
    }
}

/// The size of one of the model's clusters in the new table and in the fitted table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct AssignedGroup {
    /// The one-based index of the cluster.
    pub number: usize,
    /// The label in the `cluster` output column, such as `1` or `3a`.
    pub tag: String,
    /// The name of the cluster.
    pub name: String,
    /// The number of new rows.
    pub size: usize,
    /// The number of rows in the fitted table.
    pub fitted_size: usize,
    /// The proportion of the new rows, which is weighted if the model is.
    pub share: f64,
    /// The same proportion in the fitted table.
    pub fitted_share: f64,
}

impl AssignedGroup {
    fn new(summary: &PredictionSummary, index: usize) -> Self {
        let (cluster, size) = &summary.clusters[index];
        let [share, fitted_share] = summary.compute_proportions(index);
        Self {
            number: index + 1,
            tag: cluster.tag.clone(),
            name: cluster.name.clone(),
            size: *size,
            fitted_size: cluster.size,
            share,
            fitted_share,
        }
    }
}

/// The change of one entity's cluster.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct EntityMigration {
    /// The identifier of the entity.
    pub id: String,
    /// The tag of its cluster in the fitted table.
    pub from: Option<String>,
    /// The tag of its cluster in the new table.
    pub to: Option<String>,
}

impl EntityMigration {
    fn new(summary: &PredictionSummary, migration: &MigrationEntry) -> Self {
        let get_tag = |label: u16| summary.clusters[usize::from(label)].0.tag.clone();
        Self {
            id: migration.identifier.clone(),
            from: migration.previous_label.map(get_tag),
            to: migration.current_label.map(get_tag),
        }
    }
}
