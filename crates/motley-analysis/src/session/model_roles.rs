//! Matches a model's outcome, survival and weight roles to the columns of another table.

use itertools::Itertools;
use motley_cluster::model::TrainingBaseline;
use motley_table::data::Values;
use motley_table::name_words::split_name_words;
use motley_table::read::{ParsedColumn, SourceTable, Typing, read_column};

use super::{DroppedRole, Notice, RoleError, Session};
use crate::selection::{ExclusionReason, build_survival_data, match_event_level, read_row_weights};
use crate::settings::{Endpoint, Settings};

/// Returns the name of the column of `source_table` that equals `name`, or else of the only one that
/// does so ignoring case and punctuation.
pub(crate) fn match_column_name<'a>(
    source_table: &'a SourceTable,
    name: &str,
) -> Option<&'a String> {
    let key = split_name_words(name).concat();
    let similar_names =
        source_table.iter_all_names().filter(|other| split_name_words(other).concat() == key);
    match source_table.find_column(name) {
        Some(index) => source_table.iter_all_names().nth(index),
        None => similar_names.exactly_one().ok().filter(|_| !key.is_empty()),
    }
}

/// Matches the column roles of a model to one table.
pub(crate) struct RoleMatcher<'a> {
    pub source_table: &'a SourceTable,
    /// See [`Settings::plain`].
    pub is_plain: bool,
}

impl RoleMatcher<'_> {
    /// Copies each role of `baseline` that the table supports into `settings`, and returns a notice
    /// for each other role.
    pub(crate) fn apply_roles(
        &self,
        baseline: &TrainingBaseline,
        settings: &mut Settings,
    ) -> Vec<Notice> {
        let mut notices = Vec::new();
        let mut match_columns = |names: &[String], role: DroppedRole| {
            let results = names.iter().map(|name| self.match_outcome_column(name, role));
            let (matched_names, reasons): (Vec<_>, Vec<_>) = results.partition_result();
            let to_notice = |reason| Notice::RoleDropped { role, reason };
            notices.extend(reasons.into_iter().map(to_notice));
            matched_names
        };
        settings.outcomes = match_columns(&baseline.outcomes, DroppedRole::Outcome);
        settings.totals = match_columns(&baseline.totals, DroppedRole::Total);
        settings.describe = match_columns(&baseline.descriptive_columns, DroppedRole::Descriptive);
        match self.match_survival(baseline) {
            Ok(endpoint) => settings.survival = endpoint,
            Err(reason) => notices.push(Notice::SurvivalDropped(reason)),
        }
        let no_exclusions = &mut Vec::new();
        match baseline.row_weights.as_ref().map(|name| self.read_weights(name, no_exclusions)) {
            Some(Ok((name, _))) => settings.row_weights = Some(name),
            Some(Err(reason)) => notices.push(Notice::WeightsDropped(reason)),
            None => {}
        }
        notices
    }

    /// Returns the table's name for the weight column `name`, and each row's weight. A row with an
    /// entry in `exclusions` needs no weight, and gets 0.
    ///
    /// # Errors
    /// Returns the reason if the column is missing, has invalid weights, or is 0 in every row.
    pub(crate) fn read_weights(
        &self,
        name: &str,
        exclusions: &mut Vec<Option<ExclusionReason>>,
    ) -> Result<(String, Vec<f32>), RoleError> {
        let column = self.read_matching_column(name)?;
        let weights = read_row_weights(self.source_table, &column, exclusions)
            .map_err(|error| RoleError::InvalidWeights { column: column.name.clone(), error })?;
        let get_weight = |row: usize| match exclusions.get(row) {
            Some(Some(_)) => 0.0,
            _ => weights.get(row),
        };
        let weights = (0..self.source_table.row_count()).map(get_weight).collect_vec();
        match weights.iter().any(|&weight| weight > 0.0) {
            true => Ok((column.column.name, weights)),
            false => Err(RoleError::AllWeightsZero(column.column.name)),
        }
    }

    /// Parses the column that matches `name`.
    ///
    /// # Errors
    /// Returns the reason if the column is missing, cannot be parsed, or is empty.
    pub(crate) fn read_matching_column(&self, name: &str) -> Result<ParsedColumn, RoleError> {
        let index = match_column_name(self.source_table, name)
            .and_then(|name| self.source_table.find_column(name));
        let index = index.ok_or_else(|| RoleError::MissingColumn(name.to_owned()))?;
        let column = read_column(self.source_table, index, &Typing::default(), self.is_plain);
        let column = column.map_err(RoleError::Read)?;
        match column.gaps() < self.source_table.row_count() {
            true => Ok(column),
            false => Err(RoleError::EmptyColumn(column.column.name)),
        }
    }

    fn match_outcome_column(&self, name: &str, role: DroppedRole) -> Result<String, RoleError> {
        let ParsedColumn { column, .. } = self.read_matching_column(name)?;
        if role == DroppedRole::Total && !column.kind.is_additive() {
            Err(RoleError::NonNumericColumn(column.name))
        } else if role == DroppedRole::Outcome && column.values == Values::Unread {
            Err(RoleError::UnusableColumn(column.name))
        } else {
            Ok(column.name)
        }
    }

    fn match_survival(&self, baseline: &TrainingBaseline) -> Result<Option<Endpoint>, RoleError> {
        let Some(fitted_endpoint) = &baseline.survival else { return Ok(None) };
        let fitted_endpoint: Endpoint = fitted_endpoint
            .parse()
            .map_err(|message: &str| RoleError::InvalidEndpoint { message: message.to_owned() })?;
        let columns = [
            self.read_matching_column(&fitted_endpoint.time)?,
            self.read_matching_column(&fitted_endpoint.event)?,
        ];
        let [time, event] = &columns;
        let level = match_event_level(&fitted_endpoint, baseline.event_values.as_deref(), event)
            .map_err(RoleError::Survival)?;
        let endpoint = Endpoint { time: time.name.clone(), event: event.name.clone(), level };
        build_survival_data(&endpoint, self.source_table, &columns).map_err(RoleError::Survival)?;
        Ok(Some(endpoint))
    }
}

impl Session {
    /// Returns a notice for each role of the loaded model that the table does not support, unless
    /// the settings assign that role to another column.
    pub fn find_dropped_roles(&self) -> Vec<Notice> {
        let Some(loaded_model) = self.get_loaded_model() else { return Vec::new() };
        let (settings, baseline) = (self.settings(), &loaded_model.saved_model.baseline);
        // A project's missing columns are reported by a separate notice.
        let find_unassigned_names = |fitted_names: &[String], current_names: &[String]| {
            let is_unassigned = |name: &&String| {
                !current_names.contains(name) && !loaded_model.missing_columns.contains(name)
            };
            fitted_names.iter().filter(is_unassigned).cloned().collect()
        };
        let unassigned_roles = TrainingBaseline {
            outcomes: find_unassigned_names(&baseline.outcomes, &settings.outcomes),
            totals: find_unassigned_names(&baseline.totals, &settings.totals),
            descriptive_columns: find_unassigned_names(
                &baseline.descriptive_columns,
                &settings.describe,
            ),
            survival: baseline.survival.clone().filter(|_| settings.survival.is_none()),
            row_weights: baseline.row_weights.clone().filter(|_| settings.row_weights.is_none()),
            event_values: baseline.event_values.clone(),
            statistics: Vec::new(),
        };
        let matcher =
            RoleMatcher { source_table: &self.dataset().source_table, is_plain: settings.plain };
        matcher.apply_roles(&unassigned_roles, &mut Settings::default())
    }
}
