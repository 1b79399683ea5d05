//! Removes columns from a project, so that it can be shared without their values.
//!
//! Apart from the table, a project can hold a column's values in its settings (labels, recodings and
//! hashes of rows), in its model (statistics and generated names) and in the names that the user
//! entered. The reduced project is reopened, to verify that it has the same rows and columns.

use std::collections::HashSet;

use itertools::Itertools;
use motley_cluster::model::{SavedModel, StatisticKind};
use motley_table::read::{Header, ParsedColumn, ReadOptions, Separator, SourceTable};

use super::column_requirements::list_source_indices;
use super::{ColumnRequirement, Project, Session, TableFile};
use crate::pipeline::{ComputationGoal, Dataset};
use crate::row_identity::{RowKey, RowSet};
use crate::selection::ExclusionReason;
use crate::settings::{Role, Settings};

/// A shorter cell is too likely to occur in a name by chance.
const MIN_MATCHED_VALUE_LENGTH: usize = 3;

/// The reason that columns cannot be removed from a project.
#[derive(Clone, Debug, PartialEq)]
pub enum ColumnRemovalError {
    UnknownColumn(String),
    Required {
        column: String,
        requirement: ColumnRequirement,
    },
    /// The title or a cluster name, `text`, contains `value` of the removed `column`.
    ValueInName {
        column: String,
        value: String,
        text: String,
    },
    /// The remaining columns do not determine the same included rows.
    RowsChanged,
    /// This remaining column is parsed or used differently.
    ColumnChanged(String),
}

impl Project {
    /// Removes the file's columns `removed_names` from this project, which must be that of
    /// `session`. `table` holds the other columns as UTF-8 CSV with a header line.
    ///
    /// # Errors
    /// Returns an error if the reduced project would disclose a removed value, or would not have the
    /// same clusters.
    pub fn remove_columns(
        mut self,
        session: &Session,
        removed_names: &[String],
        table: TableFile,
    ) -> Result<Self, ColumnRemovalError> {
        check_requirements(session, removed_names)?;
        let settings = &mut self.settings;
        settings.keep_only_columns(&list_remaining_names(session, removed_names));
        // `export_settings` ends with a new annotation for each cluster, or has none. Earlier ones may
        // hash the removed columns.
        settings.marks.drain(..settings.marks.len().saturating_sub(self.model.clusters.len()));
        settings.edits =
            session.report().edit_log.applied_edits.iter().flatten().cloned().collect();
        check_entered_names(session.get_file_dataset(), removed_names, settings)?;
        settings.read = ReadOptions {
            separator: Some(Separator::Comma),
            header: Some(Header::Line(1)),
            ..ReadOptions::default()
        };
        let source_table = SourceTable::from_bytes(&table.bytes, &settings.read)
            .ok()
            .filter(|reduced| {
                reduced.row_count() == session.get_file_dataset().source_table.row_count()
            })
            .ok_or(ColumnRemovalError::RowsChanged)?;
        if settings.per.is_none() {
            restate_exclusions(settings, session.dataset(), &source_table);
        }
        remove_from_model(&mut self.model, settings, session, removed_names);

        let reopen = |project: &Self| {
            let (settings, goal) = (project.settings.clone(), ComputationGoal::SELECTED_CLUSTERING);
            Session::with_project(
                source_table.clone(),
                settings,
                Some(project.clone()),
                goal,
                |_, _| Vec::new(),
            )
        };
        let first_attempt = reopen(&self);
        if first_attempt.dataset().source_table.row_count()
            == session.dataset().source_table.row_count()
        {
            restate_column_types(&mut self.settings, session.dataset(), first_attempt.dataset());
        }
        drop(first_attempt);
        check_equivalence(session, &reopen(&self))?;
        Ok(Self { table: Some(table), ..self })
    }
}

fn check_requirements(
    session: &Session,
    removed_names: &[String],
) -> Result<(), ColumnRemovalError> {
    let requirements = session.list_column_requirements();
    removed_names.iter().try_for_each(|column| {
        match requirements.iter().find(|(name, _)| *name == column) {
            None => Err(ColumnRemovalError::UnknownColumn(column.clone())),
            Some(&(_, Some(requirement))) => {
                Err(ColumnRemovalError::Required { column: column.clone(), requirement })
            }
            Some((_, None)) => Ok(()),
        }
    })
}

/// Lists the names that settings may refer to, except `removed_names` and the columns that are split
/// or derived from them.
fn list_remaining_names(session: &Session, removed_names: &[String]) -> Vec<String> {
    let dataset = session.get_file_dataset();
    let is_removed = |&index: &usize| {
        list_source_indices(dataset, index)
            .iter()
            .any(|&source| removed_names.contains(&dataset.columns[source].name))
    };
    let dependent_names: HashSet<_> = (0..dataset.columns.len())
        .filter(is_removed)
        .map(|index| &dataset.columns[index].name)
        .collect();
    let mut names = session.dataset().list_column_names();
    names.retain(|name| !dependent_names.contains(name));
    names
}

/// Checks that the title and the cluster names contain no value that only the removed columns have.
fn check_entered_names(
    dataset: &Dataset,
    removed_names: &[String],
    settings: &Settings,
) -> Result<(), ColumnRemovalError> {
    let texts =
        settings.marks.iter().flat_map(|annotation| &annotation.name).chain(&settings.title);
    let texts = texts.map(|text| (text, normalize_words(text))).collect_vec();
    if texts.is_empty() {
        return Ok(());
    }
    let table = &dataset.source_table;
    let iter_values = |index: usize| {
        let labels = dataset.columns[index].value_labels.iter().map(|(_, label)| &**label);
        (0..table.row_count()).map(move |row| table.get_cell(row, index)).chain(labels).unique()
    };
    let (removed_indices, remaining_indices): (Vec<_>, Vec<_>) = (0..table.column_names().len())
        .partition(|&index| removed_names.contains(&table.column_names()[index]));
    for index in removed_indices {
        let is_matchable = |value: &&str| {
            value.trim().chars().count() >= MIN_MATCHED_VALUE_LENGTH
                && value.contains(char::is_alphanumeric)
        };
        for value in iter_values(index).filter(is_matchable) {
            let words = normalize_words(value);
            if let Some((text, _)) =
                texts.iter().find(|(_, text_words)| text_words.contains(&words))
                && !remaining_indices.iter().flat_map(|&other| iter_values(other)).contains(&value)
            {
                let (column, value) = (table.column_names()[index].clone(), value.to_owned());
                return Err(ColumnRemovalError::ValueInName {
                    column,
                    value,
                    text: (*text).clone(),
                });
            }
        }
    }
    Ok(())
}

/// Returns the words of `text` in lower case, with a space before and after each.
fn normalize_words(text: &str) -> String {
    let words =
        text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    format!(" {} ", words.format(" ")).to_lowercase()
}

/// Identifies the manually excluded, total and hidden rows of `dataset` by the columns of
/// `reduced_table`, because the removed columns may have identified them.
fn restate_exclusions(settings: &mut Settings, dataset: &Dataset, reduced_table: &SourceTable) {
    let is_excluded = |row| {
        let reason = dataset.data_selection.get_exclusion_reason(row);
        matches!(
            reason,
            Some(ExclusionReason::Manual | ExclusionReason::TotalRow | ExclusionReason::Hidden)
        )
    };
    let exclusion_flags = (0..reduced_table.row_count()).map(is_excluded).collect_vec();
    (settings.set_aside, settings.skip_hidden) = (RowSet::default(), false);
    settings.keep_totals |= !reduced_table.layout().total_rows.is_empty();
    if exclusion_flags.contains(&true) {
        let key = RowKey::new(reduced_table, 0..reduced_table.column_names().len());
        let fingerprints = Dataset::new(reduced_table.clone()).get_fingerprints(&key);
        settings.set_aside = RowSet::default().with_rows(&fingerprints, &exclusion_flags);
    }
}

/// Removes everything about `removed_names` from `model`. `settings` no longer refer to them.
fn remove_from_model(
    model: &mut SavedModel,
    settings: &Settings,
    session: &Session,
    removed_names: &[String],
) {
    let remaining_names = list_remaining_names(session, removed_names);
    let baseline = &mut model.baseline;
    for names in [&mut baseline.outcomes, &mut baseline.totals, &mut baseline.descriptive_columns] {
        names.retain(|name| remaining_names.contains(name));
    }
    if settings.survival.is_none() {
        (baseline.survival, baseline.event_values) = (None, None);
    }
    baseline.statistics.retain(|statistic| match statistic.kind {
        StatisticKind::Survival(_) => settings.survival.is_some(),
        _ => remaining_names.contains(&statistic.column),
    });
    if let Some(entities) = &mut model.entities {
        entities.aggregation.parse_options.retain(|(name, _)| remaining_names.contains(name));
    }
    // A generated name can quote any column. It is generated again when the project is opened.
    for cluster in &mut model.clusters {
        if !settings.marks.iter().any(|annotation| annotation.name.as_ref() == Some(&cluster.name))
        {
            cluster.name.clone_from(&cluster.tag);
        }
    }
}

/// Adds the settings that make each column of `reduced` as it is in `original`. They replace what a
/// typed file declared, and what was inferred from the removed columns.
fn restate_column_types(settings: &mut Settings, original: &Dataset, reduced: &Dataset) {
    for [(column, role), (reduced_column, reduced_role)] in iter_common_columns(original, reduced) {
        if !have_equal_values(column, reduced_column, original) {
            settings.column_mut(&column.name).typing = column.to_parse_options();
        }
        if column.label != reduced_column.label {
            settings.column_mut(&column.name).label.clone_from(&column.label);
        }
        if column.value_labels != reduced_column.value_labels {
            settings.column_mut(&column.name).value_labels =
                column.value_labels.iter().cloned().collect();
        }
        if (*role == Role::Used) != (*reduced_role == Role::Used) {
            settings.column_mut(&column.name).used = Some(*role == Role::Used);
        }
    }
}

/// Checks that `reduced` includes the same rows as `original`, and clusters the same values.
fn check_equivalence(original: &Session, reduced: &Session) -> Result<(), ColumnRemovalError> {
    let datasets = [original.dataset(), reduced.dataset()];
    let [inclusion_flags, reduced_inclusion_flags] = datasets.map(|dataset| {
        let rows = 0..dataset.source_table.row_count();
        rows.map(|row| dataset.data_selection.get_exclusion_reason(row).is_none()).collect_vec()
    });
    if inclusion_flags != reduced_inclusion_flags {
        return Err(ColumnRemovalError::RowsChanged);
    }
    for [(column, role), (reduced_column, reduced_role)] in
        iter_common_columns(datasets[0], datasets[1])
    {
        if (*role == Role::Used) != (*reduced_role == Role::Used)
            || !matches!(role, Role::Excluded(_))
                && !have_equal_values(column, reduced_column, datasets[0])
        {
            return Err(ColumnRemovalError::ColumnChanged(column.name.clone()));
        }
    }
    let mut used_columns =
        datasets[0].data_selection.iter_used_columns().map(|index| &datasets[0].columns[index]);
    match used_columns.find(|column| datasets[1].find_column(&column.name).is_none()) {
        Some(column) => Err(ColumnRemovalError::ColumnChanged(column.name.clone())),
        None if reduced.get_error().is_some() => Err(ColumnRemovalError::RowsChanged),
        None => Ok(()),
    }
}

/// Yields each column that both datasets have, with its role, first in `original` and then in
/// `reduced`.
fn iter_common_columns<'a>(
    original: &'a Dataset,
    reduced: &'a Dataset,
) -> impl Iterator<Item = [(&'a ParsedColumn, &'a Role); 2]> {
    let iter_columns = |dataset: &'a Dataset| {
        dataset
            .columns
            .iter()
            .zip(dataset.data_selection.column_usages.iter().map(|usage| &usage.role))
    };
    let reduced_columns =
        iter_columns(reduced).into_group_map_by(|(column, _)| column.name.clone());
    iter_columns(original)
        .filter_map(move |entry| Some([entry, reduced_columns.get(&entry.0.name)?[0]]))
}

/// Returns whether `column` of `dataset` has the same type and values as `other`.
fn have_equal_values(column: &ParsedColumn, other: &ParsedColumn, dataset: &Dataset) -> bool {
    let mut rows = 0..dataset.source_table.row_count();
    column.kind == other.kind
        && column.levels() == other.levels()
        && rows.all(|row| column.values.get(row) == other.values.get(row))
}
