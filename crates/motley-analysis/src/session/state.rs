//! The session: one table with its settings, the jobs that they require, and the results.

use std::collections::HashSet;

use std::hash::Hash;

use itertools::Itertools;
use motley_cluster::labels::Label;
use motley_cluster::recommendation::alternatives::Recipe;
use motley_table::aggregation::Aggregation;
use motley_table::read::{ParsedColumn, SourceTable};

use super::annotations::get_annotated_method;
use super::classes::ClassColumn;
use super::history::ClusteringHistory;
use super::snapshot::SnapshotList;
use super::{PreviousCluster, Project, Report, TableReport, report_builder};
use crate::explanation::{ClusterNamer, ClusteredTable, Complement, Crosstab, Explanation};
use crate::pipeline::{
    ClusterAssignment, ComputationGoal, Dataset, JobSpec, JobStage, LoadedModel, PipelineCache,
    PipelineResults, Planner, PreparedData, Solution, SolutionForK, run_planning_pass,
};
use crate::scheduler::{Cached, JobFailure, JobId, JobOutput, Priority, ScheduledJob};
use crate::selection::ColumnUsage;
use crate::settings::{Anchor, MatchBy, MethodId, Role, Settings, ValidationError};

/// Coordinates the analysis of one table. It does little computation itself: it dispatches jobs,
/// which the caller may run in any order on any thread, and receives their results.
pub struct Session {
    dataset: Dataset,
    settings: Settings,
    goal: ComputationGoal,
    cache: PipelineCache,
    prepared_data: Result<Cached<PreparedData>, ValidationError>,
    classes: Option<Cached<ClassColumn>>,
    /// The loaded model. It is kept while the settings request another fit, so that undoing that
    /// change restores it.
    loaded_model: Option<LoadedModel>,
    results: PipelineResults,
    report: Report,
    history: ClusteringHistory,
    generate_names: ClusterNamer,
    pub(super) snapshots: SnapshotList,
}

impl Session {
    /// Creates a session for `source_table` and schedules the jobs that `settings` and `goal` require.
    /// `generate_names` names the clusters that the user has not named.
    pub fn new(
        source_table: SourceTable,
        settings: Settings,
        goal: ComputationGoal,
        generate_names: ClusterNamer,
    ) -> Self {
        Self::with_project(source_table, settings, None, goal, generate_names)
    }

    /// Creates a session whose selected clustering comes from the model of `project`, for as long
    /// as `settings` request the fit that it was saved with. `settings` may refer to columns by
    /// their raw headings.
    pub fn with_project(
        mut source_table: SourceTable,
        mut settings: Settings,
        project: Option<Project>,
        goal: ComputationGoal,
        generate_names: ClusterNamer,
    ) -> Self {
        source_table.add_option_columns(
            project.iter().flat_map(|project| project.model.iter_column_options()),
        );
        settings.resolve_column_names(&source_table);
        let mut dataset = Dataset::new(source_table);
        let loaded_model = project.map(|project| project.load_model(&mut dataset, &mut settings));
        let mut session = Self {
            dataset,
            settings: Settings::default(),
            goal,
            cache: PipelineCache::default(),
            prepared_data: Err(ValidationError::NoColumns),
            classes: None,
            loaded_model,
            results: PipelineResults::default(),
            report: Report::default(),
            history: ClusteringHistory::default(),
            generate_names,
            snapshots: SnapshotList::default(),
        };
        session.apply_settings(settings);
        session
    }

    /// Replaces the settings with `settings`, keeping every cached result that the change does not
    /// affect.
    pub fn apply_settings(&mut self, mut settings: Settings) {
        if let Some(loaded_model) =
            self.loaded_model.as_ref().filter(|loaded_model| !loaded_model.is_valid_for(&settings))
        {
            loaded_model.invalidate_annotations(&mut settings.marks);
        }
        self.record_selected_clustering();
        self.cache.evict_stale_entries();
        self.settings = settings;
        self.prepared_data = self.prepare_data();
        self.update_plan();
    }

    /// Replaces the goal with `goal`, and schedules the jobs that it requires.
    pub fn set_goal(&mut self, goal: ComputationGoal) {
        self.goal = goal;
        self.update_plan();
    }

    /// Returns a reference that identifies `cluster` of `method` by its rows.
    pub fn create_anchor(&mut self, method: MethodId, cluster: usize) -> Option<Anchor> {
        let assignment = self.get_full_solution(method)?.assignment.clone();
        let (mut planner, _) = self.borrow_planner()?;
        (cluster < assignment.sizes.len()).then(|| planner.create_anchor(&assignment, cluster))
    }

    /// Returns the context for using the cache outside a planning pass, and the latest results.
    pub(super) fn borrow_planner(&mut self) -> Option<(Planner<'_>, &PipelineResults)> {
        let Self { dataset, settings, cache, prepared_data, loaded_model, results, .. } = self;
        let loaded_model = get_valid_model(loaded_model, settings);
        Some((
            Planner {
                cache,
                prepared_data: prepared_data.as_ref().ok()?,
                dataset,
                settings,
                loaded_model,
            },
            results,
        ))
    }

    /// Returns the settings with each cluster reference that is tag-based, or relative to the
    /// loaded model, replaced by one that is based on this table's rows.
    pub fn build_anchored_settings(&mut self) -> Settings {
        let mut settings = self.settings.clone();
        for (edit, applied_edit) in
            settings.edits.iter_mut().zip(&self.report.edit_log.applied_edits)
        {
            if let Some(applied_edit) = applied_edit
                .as_ref()
                .filter(|_| !edit.groups().iter().all(|anchor| anchor.has_rows()))
            {
                edit.clone_from(applied_edit);
            }
        }
        if let Some((mut planner, results)) = self.borrow_planner() {
            for annotation in &mut settings.marks {
                if let Some(anchor) = planner.create_anchor_from_model(results, annotation) {
                    annotation.group = anchor;
                }
            }
        }
        for annotation in
            settings.marks.iter_mut().filter(|annotation| annotation.group.known_by == MatchBy::Tag)
        {
            let method = get_annotated_method(annotation, &self.settings, &self.results);
            let tags = method.and_then(|method| Some(&self.get_assignment(method)?.tags));
            let cluster =
                tags.and_then(|tags| tags.iter().position(|tag| *tag == annotation.group.tag));
            match method
                .zip(cluster)
                .and_then(|(method, cluster)| self.create_anchor(method, cluster))
            {
                Some(anchor) => annotation.group = anchor,
                None => annotation.group.known_by = MatchBy::StaleTag,
            }
        }
        settings
    }

    /// Returns the error that prevents the table from being clustered under the current settings,
    /// if any.
    pub fn get_error(&self) -> Option<&ValidationError> {
        self.prepared_data.as_ref().err()
    }

    /// Returns the alternative that the settings select, if the finished search did not find it.
    pub fn find_missing_answer(&self) -> Option<MethodId> {
        self.settings.answer.filter(|&method| {
            MethodId::SEARCHED.contains(&method)
                && self.get_loaded_model().is_none()
                && self.report.selected_method != Some(method)
        })
    }

    /// Returns the highest-priority job that is ready to run, and marks it as running.
    pub fn dispatch_next_job(&mut self) -> Option<ScheduledJob<JobSpec>> {
        self.cache.dispatch_next_job()
    }

    /// Records the output or failure of the job `id`, and schedules the jobs that depend on
    /// it.
    pub fn finish_job(
        &mut self,
        id: JobId,
        result: Result<JobOutput, JobFailure>,
        elapsed_seconds: f64,
    ) {
        self.cache.record_result(id, result, elapsed_seconds);
        self.update_plan();
    }

    /// Cancels the running jobs that are no longer required, and returns their IDs.
    pub fn cancel_obsolete_jobs(&mut self) -> Vec<JobId> {
        self.cache.cancel_jobs(false)
    }

    /// Cancels every running job and returns their IDs. Each can be dispatched again.
    pub fn cancel_all_jobs(&mut self) -> Vec<JobId> {
        self.cache.cancel_jobs(true)
    }

    /// Returns the number of dispatched jobs that have not finished.
    pub fn running_job_count(&self) -> usize {
        self.cache.running_job_count()
    }

    /// Returns whether the selected clustering is complete. The k sweep and the method comparison
    /// may still be pending.
    pub fn is_done(&self) -> bool {
        self.cache.is_idle()
    }

    /// Returns the distinct stages of the running jobs, in queue order.
    pub fn list_running_stages(&self) -> Vec<JobStage> {
        self.cache.iter_running_jobs().map(|spec| spec.get_stage()).unique().collect()
    }

    /// Returns the report of the results so far.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Returns a description of the table's columns under the current settings.
    pub fn build_table_report(&self) -> TableReport {
        TableReport::new(&self.dataset, &self.settings)
    }

    /// Returns the loaded model if it is valid for the current settings.
    pub fn get_loaded_model(&self) -> Option<&LoadedModel> {
        get_valid_model(&self.loaded_model, &self.settings)
    }

    /// Returns whether every scheduled job that `goal` requires has finished. Only jobs within the
    /// session's own goal are scheduled.
    pub fn has_reached(&self, goal: ComputationGoal) -> bool {
        self.cache.is_complete_up_to(match goal {
            ComputationGoal { needs_comparison: true, .. } => Priority::Idle,
            ComputationGoal { needs_k_sweep: true, .. }
            | ComputationGoal { needs_alternatives: true, .. } => Priority::Prefetch,
            _ => Priority::Background,
        })
    }

    /// Returns the table with its parsed columns.
    pub fn dataset(&self) -> &Dataset {
        &self.dataset
    }

    /// Returns the current settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Returns the preprocessed rows, or `None` if the table cannot be clustered.
    pub fn get_prepared_data(&self) -> Option<&PreparedData> {
        self.prepared_data.as_deref().ok()
    }

    /// Returns the solution of `method`, if it is available.
    pub fn get_solution(&self, method: MethodId) -> Option<&Solution> {
        Some(&self.results.get_solution(method)?.solution)
    }

    /// Returns the cluster assignment of `method`, or `None` if it is unavailable or covers only
    /// the sample.
    pub fn get_assignment(&self, method: MethodId) -> Option<&ClusterAssignment> {
        Some(&self.get_full_solution(method)?.assignment)
    }

    /// Iterates over each alternative that assigns every row, with its unedited assignment.
    pub fn iter_alternatives(&self) -> impl Iterator<Item = (MethodId, &ClusterAssignment)> {
        (self.results.alternatives.iter().flatten().flatten())
            .filter(|found| {
                found.method != MethodId::TARGET
                    && self.prepared_data.as_ref() == Ok(&found.solution.prepared_data)
            })
            .map(|found| (found.method, &*found.solution.assignment))
    }

    /// Returns the definition of the unedited solution of `method`, if a search found it.
    pub fn get_recipe(&self, method: MethodId) -> Option<&Recipe> {
        let mut solutions = self.results.alternatives.iter().flatten().flatten();
        solutions.find(|found| found.method == method)?.solution.recipe.as_ref()
    }

    /// Returns the solution of `method` if it assigns every row, not only the sample.
    pub(super) fn get_full_solution(&self, method: MethodId) -> Option<&Solution> {
        self.get_solution(method)
            .filter(|solution| self.prepared_data.as_ref() == Ok(&solution.prepared_data))
    }

    /// Returns whether each distinct row is an outlier under the clustering of `method`.
    pub fn get_outlier_flags(&self, method: MethodId) -> Option<&[bool]> {
        Some(
            self.get_full_solution(method)
                .and(self.results.get_solution(method))?
                .outlier_flags
                .as_ref()
                .ok()?,
        )
    }

    /// Returns the profile of each cluster of `method` against the rest, with any custom names
    /// applied.
    pub fn get_explanation(&mut self, method: MethodId) -> Option<Cached<Explanation>> {
        let generated_explanation =
            self.get_generated_explanation(&self.get_solution(method)?.clone());
        let names = &self.report.get_clusters(method)?.custom_names;
        Some(self.cache.get_or_insert_with((&generated_explanation, names), || {
            let mut explanation = Explanation::clone(&generated_explanation);
            for (profile, name) in explanation.clusters.iter_mut().zip(names) {
                profile.name = name.clone().unwrap_or(std::mem::take(&mut profile.name));
            }
            explanation
        }))
    }

    /// Calls `explain` with a view of the table whose rows are labeled by `labels`.
    pub fn with_labeled_table<T>(
        &self,
        labels: &[Option<Label>],
        explain: impl FnOnce(ClusteredTable) -> T,
    ) -> T {
        let Dataset { columns, data_selection, battery, .. } = &self.dataset;
        let map_columns = |predicate: &dyn Fn(&ParsedColumn, &ColumnUsage) -> bool| {
            columns
                .iter()
                .zip(&data_selection.column_usages)
                .map(|(column, usage)| predicate(column, usage))
                .collect_vec()
        };
        let fitted_columns: HashSet<_> = self
            .get_prepared_data()
            .into_iter()
            .flat_map(|prepared_data| prepared_data.preprocessor.iter_column_names())
            .collect();
        let points = (self.get_prepared_data().into_iter()).flat_map(|prepared_data| {
            prepared_data.points.row_indices.iter().zip(&prepared_data.sample.weights)
        });
        let sampled_rows = points
            .map(|(&row, &weight)| (row as usize, weight))
            .filter(|&(row, _)| labels[row].is_some());
        explain(ClusteredTable {
            columns: &self.dataset.collect_columns(),
            is_used: &map_columns(&|_, usage| usage.role == Role::Used),
            is_descriptive: &map_columns(&|column, usage| {
                usage.role == Role::Descriptive && self.settings.describe.contains(&column.name)
            }),
            is_testable: &map_columns(&|column, usage| {
                usage.redundancy.is_none() && !fitted_columns.contains(&*column.name)
            }),
            is_incidental: &map_columns(&|column, usage| match usage.role {
                Role::Descriptive | Role::Outcome => false,
                Role::RowWeights => true,
                _ => column.semantic_type.is_some(),
            }),
            texts: &self.dataset.list_text_columns(&self.settings),
            battery,
            survival_data: data_selection.survival_data.as_ref(),
            scales: &self.dataset.rating_scales,
            masked_levels: &data_selection
                .column_usages
                .iter()
                .map(|usage| &usage.masked_levels[..])
                .collect_vec(),
            outcomes: &self.settings.list_outcomes(),
            totals: &self.settings.totals,
            labels,
            weights: &data_selection.weights,
            sampled_rows: &sampled_rows.collect_vec(),
            rule_count: self.settings.rule_count,
            row_noun: self.settings.row_noun.as_deref(),
        })
    }

    /// Returns the crosstab of the table's columns by the clusters of `method`.
    pub fn build_crosstab(&self, method: MethodId) -> Option<Crosstab<'_>> {
        let labels = self.get_assignment(method)?.collect_row_labels(self.get_prepared_data()?);
        Some(self.with_labeled_table(&labels, |table| {
            Crosstab::new(table, &self.dataset.collect_columns())
        }))
    }

    /// Profiles and names the clusters that the row `labels` define. Clusters without an entry in
    /// `tags` are numbered.
    pub(super) fn explain_labels(
        &self,
        labels: &[Option<Label>],
        complement: Complement,
        tags: &[String],
    ) -> Explanation {
        self.with_labeled_table(labels, |table| {
            let mut explanation = Explanation::new(table, complement, tags);
            let names = (self.generate_names)(&explanation.clusters, table);
            for (profile, name) in explanation.clusters.iter_mut().zip(names) {
                profile.name = name;
            }
            explanation
        })
    }

    /// Returns each k of the sweep whose solution is available, with that solution.
    pub(super) fn collect_k_sweep(&self) -> Vec<(usize, Solution)> {
        let to_entry = |entry: &SolutionForK| Some((entry.k, entry.solution.clone().ok()?));
        self.results.k_sweep.iter().filter_map(to_entry).collect()
    }

    /// Returns the explanation of `solution`, with names generated from the clusters'
    /// distinguishing features.
    pub(super) fn get_generated_explanation(&mut self, solution: &Solution) -> Cached<Explanation> {
        let Solution { assignment, prepared_data, .. } = solution;
        let key = &self.create_explanation_key(solution);
        self.cache.get_cached(key).unwrap_or_else(|| {
            let complement = Complement::from_cluster_count(assignment.sizes.len());
            let labels = assignment.collect_row_labels(prepared_data);
            let explanation = self.explain_labels(&labels, complement, &assignment.tags);
            self.cache.get_or_insert_with(key, || explanation)
        })
    }

    /// Returns each row's label in the most recently selected clustering that differs from that of
    /// `method`.
    pub(super) fn get_previous_labels(&self, method: MethodId) -> Option<&[Option<Label>]> {
        Some(&self.history.find_previous(&self.get_solution(method)?.assignment)?.labels)
    }

    /// Returns the cache key of the explanation of `solution`.
    fn create_explanation_key(&self, solution: &Solution) -> impl Hash + use<> {
        let Settings { rule_count, row_noun, .. } = &self.settings;
        (solution.assignment.clone(), self.dataset.revision(), *rule_count, row_noun.clone())
    }

    /// Adds the selected clustering, if it is final, to the history for comparison with the next
    /// one.
    fn record_selected_clustering(&mut self) {
        if self.results.is_selected_method_final()
            && let Some(method) = self.report.selected_method
            && let Some(solution) = self.get_solution(method).cloned()
            && let (Some(clusters), Ok(prepared_data)) =
                (self.report.get_clusters(method), &self.prepared_data)
        {
            let explanation =
                self.cache.get_cached::<Explanation>(self.create_explanation_key(&solution));
            let get_generated_name =
                |cluster: usize| Some(explanation.as_ref()?.clusters[cluster].name.clone());
            let create_previous_cluster = |cluster: usize| PreviousCluster {
                tag: clusters.tags[cluster].clone(),
                name: clusters.custom_names[cluster]
                    .clone()
                    .or_else(|| get_generated_name(cluster)),
                color: clusters.colors[cluster],
            };
            self.history.record_clustering(
                prepared_data,
                &solution.assignment,
                (0..clusters.sizes.len()).map(create_previous_cluster).collect(),
            );
        }
    }

    fn prepare_data(&mut self) -> Result<Cached<PreparedData>, ValidationError> {
        let Self { dataset, settings, cache, loaded_model, .. } = self;
        let loaded_model = get_valid_model(loaded_model, settings);
        let get_row_key = |dataset: &Dataset| {
            dataset.aggregation_source.as_ref().map(|source| {
                let Aggregation {
                    entity_column,
                    conditions,
                    should_keep_totals,
                    should_skip_hidden,
                    ..
                } = source.aggregation.clone();
                (
                    entity_column,
                    conditions,
                    should_keep_totals,
                    should_skip_hidden,
                    source.late_line_count,
                )
            })
        };
        let previous_row_key = get_row_key(dataset);
        let result = match loaded_model {
            Some(loaded_model) => loaded_model.apply_settings(dataset, settings),
            None => dataset.apply_settings(settings),
        };
        if get_row_key(dataset) != previous_row_key {
            // The rows have changed, so earlier clusterings are no longer comparable.
            self.history = ClusteringHistory::default();
            self.snapshots.clear();
        }
        result?;
        self.classes = ClassColumn::get_or_parse(cache, dataset, settings)?;
        PreparedData::get_or_build(
            cache,
            dataset,
            settings,
            loaded_model.map(|loaded_model| &loaded_model.saved_model.preprocessor),
        )
    }

    fn update_plan(&mut self) {
        let Self { dataset, settings, cache, classes, history, loaded_model, .. } = self;
        cache.clear_requests();
        (self.results, self.report) = Default::default();
        if let Ok(prepared_data) = &self.prepared_data {
            let loaded_model = get_valid_model(loaded_model, settings);
            let planner = &mut Planner { cache, prepared_data, dataset, settings, loaded_model };
            self.results = run_planning_pass(planner, self.goal);
            self.report =
                report_builder::build_report(planner, &self.results, classes.as_ref(), history);
        }
    }
}

/// Returns `loaded_model` if it is valid for `settings`.
fn get_valid_model<'a>(
    loaded_model: &'a Option<LoadedModel>,
    settings: &Settings,
) -> Option<&'a LoadedModel> {
    loaded_model.as_ref().filter(|loaded_model| loaded_model.is_valid_for(settings))
}
