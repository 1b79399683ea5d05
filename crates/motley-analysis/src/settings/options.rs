//! The [`Settings`] and [`ColumnSettings`] types and their validation.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use itertools::Itertools;
use motley_cluster::methods::{MAX_K, Parameters};
use motley_table::aggregation::{Aggregate, Pivot};
use motley_table::data::{Column, IsoDate, Kind, question};
use motley_table::derivation::Derivation;
use motley_table::filter::Filter;
use motley_table::inference::Inference;
use motley_table::read::{ReadOptions, Typing};
use serde::{Deserialize, Serialize};

use super::{
    ClusterCountRange, DeckSection, Edit, Endpoint, GroupSize, MAX_QUESTION_COUNT, MAX_RULE_COUNT,
    Mark, MethodId, SettingsError, iter_all_parameters,
};
use crate::row_identity::RowSet;

/// Everything that the user can decide. The defaults suit most tables.
///
/// ```
/// # use motley_analysis::settings as motley;
/// let mut settings = motley::Settings { k: Some(4), ..Default::default() };
/// settings.outcomes.push("churn".to_owned());
/// settings.column_mut("income").weight = 2.0;
/// settings.filters.push("age>=18".parse()?);
/// settings.set_parameter("gamma", 0.5)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Options for reading the input file.
    pub read: ReadOptions,
    /// Overrides of the inferred column settings, by column name.
    pub columns: BTreeMap<String, ColumnSettings>,
    /// The columns to cluster on. The others then describe the clusters. If it is empty, the columns
    /// are inferred.
    pub only: Vec<String>,
    /// The derived columns, each after those that it depends on. Their inputs describe the clusters,
    /// unless they are used explicitly.
    pub derived: Vec<Derivation>,
    /// The disabled inferences.
    pub no_infer: BTreeSet<Inference>,
    /// The column of ground-truth classes. It is used only for scoring.
    pub truth: Option<String>,
    /// The columns whose rate or mean is reported per cluster. They are not used for clustering.
    pub outcomes: Vec<String>,
    /// The outcome that the default solution is selected to separate. It is not used for clustering.
    pub target: Option<String>,
    /// The numeric columns that are summed per cluster.
    pub totals: Vec<String>,
    /// The columns that are not used for clustering but are listed first in cluster profiles.
    pub describe: Vec<String>,
    /// The time and event columns for per-cluster survival curves. They are not used for
    /// clustering.
    pub survival: Option<Endpoint>,
    /// The column of survey weights.
    pub row_weights: Option<String>,
    /// Whether to subtract each respondent's mean rating from their ratings.
    pub centre_ratings: bool,
    /// The group-by column: input lines with the same value in it are aggregated into one row.
    pub per: Option<String>,
    /// With [`Self::per`], the columns of a table in long format.
    pub pivot: Option<Pivot>,
    /// With [`Self::per`], the reference date for recency. Lines with a later date are excluded.
    pub as_of: Option<IsoDate>,
    /// The survey questions whose columns together have the weight of one column.
    pub as_one: BTreeSet<String>,
    /// The survey questions whose checkbox columns each keep their full weight, regardless of their
    /// number.
    pub in_full: BTreeSet<String>,
    /// Whether to cluster rows that are detected as totals of other rows.
    pub keep_totals: bool,
    /// Whether to exclude a sheet's hidden rows and columns.
    pub skip_hidden: bool,
    /// Rows that fail any of these filters are excluded from clustering.
    pub filters: Vec<Filter>,
    /// The rows that the user excluded manually.
    pub set_aside: RowSet,
    /// The relative weight of column types, from 0 (numeric only) to 1 (categorical only). At 0.5,
    /// column weights are unchanged.
    pub balance: f32,
    /// Whether to disable robust preprocessing and run the textbook form of every method.
    pub plain: bool,
    /// The number of clusters, or `None` to select it automatically.
    pub k: Option<usize>,
    /// Without [`Self::k`], the range from which the number of clusters is selected.
    pub k_range: Option<ClusterCountRange>,
    /// The minimum size of a recommended cluster.
    pub smallest_group: Option<GroupSize>,
    /// The methods to run; if empty, the recommendation runs. If the list contains
    /// [`MethodId::RECOMMENDED`], the other methods run only for comparison.
    pub methods: Vec<MethodId>,
    /// The selected method, whose clustering every view and export uses, instead of the recommended
    /// or best-scoring one.
    pub answer: Option<MethodId>,
    /// The random seed. The same table, settings and seed always give the same clusters.
    pub seed: u64,
    /// The method parameters. See [`Self::set_parameter`].
    pub parameters: Parameters,
    /// The splits and merges that are applied to the selected clustering, in order.
    pub edits: Vec<Edit>,
    /// The user's names and colors for clusters.
    pub marks: Vec<Mark>,
    /// The method that the page displays on opening, which then becomes the selected method. Its
    /// stability is also measured.
    pub shown: Option<MethodId>,
    /// The optional columns of the labeled output table.
    pub labelling: Labelling,
    /// The sections of the slide deck. If it is empty, the deck has the default sections.
    pub slides: BTreeSet<DeckSection>,
    /// The title of the slide deck and the report.
    pub title: Option<String>,
    /// The word for a row in text for the user, such as `customers` or `Kunde/Kunden`.
    pub row_noun: Option<String>,
    /// The number of questions in the typing tool, or `None` to select it automatically.
    pub questions: Option<usize>,
    /// The maximum number of rules that describe the clusters, or `None` to select it automatically.
    pub rule_count: Option<usize>,
    /// Whether to run the bootstrap likelihood-ratio test for each number of latent classes.
    pub blrt: bool,
}

/// The optional columns of the labeled output table. They do not affect the clustering.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Labelling {
    /// Whether to include the name of each row's cluster.
    pub names: bool,
    /// Whether to include each row's assignment confidence.
    pub confidence: bool,
    /// Whether to include each row's 2-D embedding coordinates.
    pub coordinates: bool,
    /// Whether to include a flag for outliers, which are far from every cluster.
    pub unusual: bool,
    /// Whether to include each row's cluster under every method, and not only under the selected
    /// one.
    pub all_methods: bool,
    /// Whether to include each row's cluster in each alternative.
    pub alternatives: bool,
    /// Whether to include each row's probability of each cluster.
    pub probabilities: bool,
}

/// The user's settings for one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnSettings {
    /// Options for parsing the column.
    pub typing: Typing,
    /// Whether to use the column for clustering, or `None` to infer that.
    pub used: Option<bool>,
    /// The column's weight, from 0 to 1000. The default is 1.
    pub weight: f32,
    /// The lower edges of the bins of a numeric column, in the column's unit.
    pub edges: Vec<f64>,
    /// The display name, which replaces the column name in cluster names, cards and exports.
    pub label: Option<String>,
    /// Display labels for values, keyed by the value as it is written in the table.
    pub value_labels: BTreeMap<String, String>,
    /// The aggregates of this column in each entity's row, or `None` to infer them. See
    /// [`Settings::per`].
    pub aggregates: Option<Vec<Aggregate>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            read: ReadOptions::default(),
            columns: BTreeMap::new(),
            only: Vec::new(),
            derived: Vec::new(),
            no_infer: BTreeSet::new(),
            truth: None,
            outcomes: Vec::new(),
            target: None,
            totals: Vec::new(),
            describe: Vec::new(),
            survival: None,
            row_weights: None,
            centre_ratings: false,
            per: None,
            pivot: None,
            as_of: None,
            as_one: BTreeSet::new(),
            in_full: BTreeSet::new(),
            keep_totals: false,
            skip_hidden: false,
            filters: Vec::new(),
            set_aside: RowSet::default(),
            balance: 0.5,
            plain: false,
            k: None,
            k_range: None,
            smallest_group: None,
            methods: Vec::new(),
            answer: None,
            seed: 0,
            parameters: Parameters::default(),
            edits: Vec::new(),
            labelling: Labelling::default(),
            marks: Vec::new(),
            shown: None,
            slides: BTreeSet::new(),
            title: None,
            row_noun: None,
            questions: None,
            rule_count: None,
            blrt: false,
        }
    }
}

impl Default for ColumnSettings {
    fn default() -> Self {
        let (typing, edges, label, value_labels) = Default::default();
        Self { typing, used: None, weight: 1.0, edges, label, value_labels, aggregates: None }
    }
}

impl ColumnSettings {
    /// Returns whether the user explicitly included the column or changed its weight. Automatic
    /// exclusion never overrides that.
    pub fn is_insisted_on(&self) -> bool {
        self.used == Some(true) || self.weight != 1.0
    }

    /// Sets the column type to `kind`, or with `None` restores type inference. An explicit
    /// inclusion is reset so that use follows from the type again; an explicit exclusion is kept.
    pub fn retype(&mut self, kind: Option<Kind>) {
        self.typing.kind = kind;
        self.used.take_if(|is_used| *is_used);
        self.typing.cycle = None;
        if kind != Some(Kind::Ordered) {
            self.typing.order.clear();
        }
    }
}

impl Settings {
    /// Returns a copy of the settings of the column `name`, or the defaults if it has none.
    pub fn column(&self, name: &str) -> ColumnSettings {
        self.columns.get(name).cloned().unwrap_or_default()
    }

    /// Returns the settings of the column `name` for modification, inserting the defaults if it has
    /// none.
    pub fn column_mut(&mut self, name: &str) -> &mut ColumnSettings {
        self.columns.entry(name.to_owned()).or_default()
    }

    /// Sets the method parameter `name` to `value`, both written as for its command-line flag.
    ///
    /// # Errors
    /// Returns an error if no method has a parameter `name`, or if `value` is invalid for it.
    pub fn set_parameter(&mut self, name: &str, value: impl ToString) -> Result<(), SettingsError> {
        let spec = iter_all_parameters().find(|spec| spec.name == name);
        let spec = spec.ok_or_else(|| SettingsError::UnknownParameter(name.to_owned()))?;
        Ok(self.parameters.set(spec, &value.to_string())?)
    }

    /// Enables or disables `method` according to `is_enabled`. Disabling the last method enables
    /// all of them again.
    pub fn switch_method(&mut self, method: MethodId, is_enabled: bool) {
        let should_run = |id: &MethodId| if *id == method { is_enabled } else { self.runs(*id) };
        self.methods = MethodId::all().filter(should_run).collect();
        if self.methods.len() == MethodId::all().count() {
            self.methods.clear();
        }
    }

    /// Makes `method` the selected method, whose clustering every view and export uses.
    pub fn set_answer(&mut self, method: MethodId) {
        let default = if self.target.is_some() { MethodId::TARGET } else { MethodId::RECOMMENDED };
        self.answer = (method != default).then_some(method);
    }

    /// Sets the target, and selects the default solution for it.
    pub fn set_target(&mut self, target: Option<String>) {
        if target.is_some() && !self.runs(MethodId::RECOMMENDED) {
            self.methods.insert(0, MethodId::RECOMMENDED);
        }
        (self.target, self.answer) = (target, None);
    }

    /// Fixes the number of clusters if `range` has one value, and otherwise restricts its selection.
    pub fn set_cluster_count(&mut self, range: Option<ClusterCountRange>) {
        self.k = range.filter(|range| range.min == range.max).map(|range| range.min);
        self.k_range = range.filter(|range| range.min < range.max);
    }

    /// Returns the fixed number of clusters, or else the range from which it is selected.
    pub fn get_cluster_count(&self) -> Option<ClusterCountRange> {
        self.k.map(|k| ClusterCountRange { min: k, max: k }).or(self.k_range)
    }

    /// Returns the target and then the other outcomes.
    pub fn list_outcomes(&self) -> Vec<String> {
        self.target.iter().chain(&self.outcomes).unique().cloned().collect()
    }

    /// Makes [`Self::shown`] the selected method, as the page does when it opens these settings.
    pub fn adopt_shown_method(&mut self) {
        if let Some(method) = self.shown.take().filter(|&method| self.runs(method)) {
            self.set_answer(method);
        }
    }

    /// Returns whether `method` is enabled. Every method is enabled if [`Self::methods`] is empty.
    pub fn runs(&self, method: MethodId) -> bool {
        let method =
            if MethodId::SEARCHED.contains(&method) { MethodId::RECOMMENDED } else { method };
        self.methods.is_empty() || self.methods.contains(&method)
    }

    /// Returns whether the labeled output table has a column for each enabled method.
    #[doc(hidden)]
    pub fn has_label_column_per_method(&self) -> bool {
        self.labelling.all_methods || !self.runs(MethodId::RECOMMENDED)
    }

    /// Returns whether `method` must label every row even if it is neither selected nor displayed.
    pub(crate) fn should_label_all_rows(&self, method: MethodId) -> bool {
        self.has_label_column_per_method()
            || self.marks.iter().any(|annotation| annotation.method == Some(method))
    }

    /// Returns the weight of `column`, scaled by [`Self::balance`] for its type.
    pub(crate) fn compute_column_weight(&self, column: &Column) -> f32 {
        let type_weight =
            if column.kind == Kind::Category { self.balance } else { 1.0 - self.balance };
        2.0 * type_weight * self.column(&column.name).weight
    }

    /// Removes every setting that refers to a column that is not in `names`.
    pub fn keep_only_columns(&mut self, names: &[String]) {
        let mut known_names: HashSet<_> = names.iter().cloned().collect();
        self.derived.retain(|derivation| {
            let has_inputs = derivation.inputs.iter().all(|name| known_names.contains(name));
            known_names.extend(derivation.list_output_names().into_iter().filter(|_| has_inputs));
            has_inputs
        });
        let is_known = |name: &String| known_names.contains(name);
        self.columns.retain(|name, _| is_known(name));
        for list in [&mut self.only, &mut self.outcomes, &mut self.totals, &mut self.describe] {
            list.retain(is_known);
        }
        for column in [&mut self.truth, &mut self.target, &mut self.row_weights, &mut self.per] {
            column.take_if(|name| !is_known(name));
        }
        self.survival.take_if(|endpoint| !endpoint.get_column_names().into_iter().all(is_known));
        self.pivot.take_if(|pivot| {
            self.per.is_none() || !is_known(&pivot.name_column) || !is_known(&pivot.value_column)
        });
        self.filters.retain(|filter| is_known(&filter.column));
        self.as_one.retain(|question| has_question_column(question, names));
        self.in_full.retain(|question| has_question_column(question, names));
    }

    /// Replaces the column-related settings with those of `other`.
    pub fn take_columns_from(&mut self, other: Self) {
        *self = Self {
            columns: other.columns,
            only: other.only,
            derived: other.derived,
            truth: other.truth,
            outcomes: other.outcomes,
            target: other.target,
            totals: other.totals,
            describe: other.describe,
            survival: other.survival,
            row_weights: other.row_weights,
            per: other.per,
            pivot: other.pivot,
            as_one: other.as_one,
            in_full: other.in_full,
            filters: other.filters,
            ..std::mem::take(self)
        };
    }

    /// Removes `column` from the truth, outcome, descriptive, survival and row-weight roles.
    pub fn release(&mut self, column: &str) {
        self.truth.take_if(|name| name == column);
        self.target.take_if(|name| name == column);
        self.outcomes.retain(|name| name != column);
        self.describe.retain(|name| name != column);
        self.survival
            .take_if(|endpoint| endpoint.get_column_names().iter().any(|name| *name == column));
        self.row_weights.take_if(|name| name == column);
    }

    /// Iterates over the names of the truth, outcome, descriptive, survival and row-weight columns.
    pub(crate) fn iter_role_columns(&self) -> impl Iterator<Item = &String> {
        let survival_columns = self.survival.iter().flat_map(Endpoint::get_column_names);
        itertools::chain!(
            &self.truth,
            &self.target,
            &self.outcomes,
            &self.describe,
            survival_columns,
            &self.row_weights
        )
    }

    /// Returns whether `other` differs from `self` only in settings that do not affect the
    /// clusters.
    pub fn gives_same_groups(&self, other: &Self) -> bool {
        self.to_fit_settings() == other.to_fit_settings() && self.edits == other.edits
    }

    /// Yields every column name that a setting refers to, with duplicates.
    pub(crate) fn iter_column_names(&self) -> impl Iterator<Item = &String> {
        let filter_columns = self.filters.iter().map(|filter| &filter.column);
        itertools::chain!(
            self.columns.keys(),
            self.iter_role_columns(),
            &self.totals,
            &self.per,
            self.pivot.iter().flat_map(|pivot| [&pivot.name_column, &pivot.value_column]),
            &self.only,
            self.derived.iter().flat_map(|derivation| &derivation.inputs),
            filter_columns
        )
    }

    /// Returns a copy in which every setting that does not affect the fit, before any edits, has
    /// its default value.
    pub(crate) fn to_fit_settings(&self) -> Self {
        // A model's clusters remain valid at any `as_of` date, as they do for any new rows.
        let mut settings =
            Self { totals: Vec::new(), as_of: None, ..self.strip_presentation_settings() };
        settings.no_infer.remove(&Inference::Suggestions);
        settings.columns.retain(|_, column| {
            (column.label, column.value_labels) = Default::default();
            *column != ColumnSettings::default()
        });
        // The other methods run only for comparison, unless they determine the selected method or
        // its k.
        if self.runs(MethodId::RECOMMENDED) || self.answer.is_some() && self.k.is_some() {
            settings.methods.clear();
        }
        // An excluded column does not affect the fit, regardless of its role.
        let is_excluded = |name: &String| self.column(name).used == Some(false);
        settings.truth.take_if(|name| is_excluded(name));
        settings.outcomes.retain(|name| !is_excluded(name));
        settings.describe.retain(|name| !is_excluded(name));
        settings
            .survival
            .take_if(|endpoint| endpoint.get_column_names().into_iter().all(is_excluded));
        settings
    }

    /// Returns a copy without the method and presentation settings, which do not affect the
    /// selection of rows and columns.
    pub(crate) fn to_selection_settings(&self) -> Self {
        let Self { smallest_group, k, k_range, methods, answer, seed, parameters, .. } =
            Self::default();
        Self {
            smallest_group,
            k,
            k_range,
            methods,
            answer,
            seed,
            parameters,
            ..self.strip_presentation_settings()
        }
    }

    fn strip_presentation_settings(&self) -> Self {
        Self {
            edits: Vec::new(),
            marks: Vec::new(),
            shown: None,
            labelling: Labelling::default(),
            slides: BTreeSet::new(),
            title: None,
            row_noun: None,
            questions: None,
            rule_count: None,
            blrt: false,
            ..self.clone()
        }
    }

    /// Validates the settings as far as possible from the table's column `names` alone.
    ///
    /// # Errors
    /// Returns an error for an unknown column or question, or if a column weight, `k`, `questions`
    /// or `balance` is out of range.
    pub fn check(&self, names: &[String]) -> Result<(), SettingsError> {
        let known_names: HashSet<_> = names.iter().collect();
        let is_unknown =
            |name: &&String| !known_names.contains(name) && !self.is_derived_name(name);
        if let Some(name) = self.iter_column_names().find(is_unknown) {
            return Err(SettingsError::UnknownColumn {
                name: name.clone(),
                known_names: names.to_vec(),
            });
        }
        if let Some((name, _)) =
            self.columns.iter().find(|(_, column)| !(0.0..=1000.0).contains(&column.weight))
        {
            return Err(SettingsError::WeightOutOfRange(name.clone()));
        }
        let has_invalid_blank = |column: &ColumnSettings| {
            column.typing.blank_value.is_some_and(|value| !value.is_finite())
        };
        if let Some((name, _)) = self.columns.iter().find(|(_, column)| has_invalid_blank(column)) {
            return Err(SettingsError::InvalidBlankValue(name.clone()));
        }
        if let Some(question) = self
            .as_one
            .iter()
            .chain(&self.in_full)
            .find(|question| !has_question_column(question, names))
        {
            return Err(SettingsError::UnknownQuestion(question.clone()));
        }
        match self.k {
            Some(0) => Err(SettingsError::ClusterCountOutOfRange(0)),
            _ if let Some(k) = (self.k_range.into_iter().flat_map(ClusterCountRange::to_array))
                .find(|k| !(1..=MAX_K).contains(k)) =>
            {
                Err(SettingsError::ClusterCountOutOfRange(k))
            }
            _ if let Some(count) =
                self.rule_count.filter(|count| !(2..=MAX_RULE_COUNT).contains(count)) =>
            {
                Err(SettingsError::RuleCountOutOfRange(count))
            }
            _ if self.target.is_some() && !self.runs(MethodId::RECOMMENDED) => {
                Err(SettingsError::TargetWithoutRecommendation)
            }
            _ if self.questions.is_some_and(|question_count| {
                !(1..=MAX_QUESTION_COUNT).contains(&question_count)
            }) =>
            {
                Err(SettingsError::QuestionCountOutOfRange)
            }
            _ if self.pivot.is_some() && self.per.is_none() => {
                Err(SettingsError::PivotWithoutEntity)
            }
            _ if !(0.0..=1.0).contains(&self.balance) => Err(SettingsError::BalanceOutOfRange),
            _ => Ok(()),
        }
    }
}

fn has_question_column(question: &str, names: &[String]) -> bool {
    names.iter().filter_map(|name| question::split_name(name)).any(|(prefix, _)| prefix == question)
}
