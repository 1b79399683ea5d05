//! Command-line arguments, and their conversion to settings.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Context;
use clap::{Args, Parser};
use motley_analysis::session::{Project, TableFile};
use motley_analysis::settings::{ClusterCountRange, Edit, Endpoint, GroupSize, MethodId, Settings};
use motley_cluster::model::SavedModel;
use motley_report::export::ExportFormat;
use motley_report::text::DescribedError;
use motley_table::aggregation::Aggregate;
use motley_table::data::{IsoDate, Kind};
use motley_table::filter::Filter;
use motley_table::list_syntax::split_pairs;
use motley_table::read::{
    BUILT_IN_READER, DateOrder, DecimalMark, Encoding, Header, ReadOptions, Separator, SourceTable,
    read_with_columns,
};

use super::column_flags::ColumnFlags;
use super::files::{create_read_context, load_table_file, read_document};
use super::output_check::InputFile;
use super::outputs::OutputFlags;
use super::values::{ColumnValue, CommaList, ParameterFlags};

/// Find and understand the groups in a table of numbers and categories.
#[derive(Parser)]
#[command(name = "motley", version)]
pub enum Command {
    /// Find the groups in a table.
    Cluster(Box<ClusterArgs>),
    /// Show how each column is read, and whether it is used.
    Columns(Box<ColumnsArgs>),
    /// Assign new rows to the groups of a saved model.
    Assign(AssignArgs),
}

#[derive(Args)]
pub struct ClusterArgs {
    /// The number of groups, or a range such as 4..6 [default: automatic]
    #[arg(long, value_name = "N", conflicts_with = "model")]
    k: Option<ClusterCountRange>,
    /// Find groups that differ on this outcome. It is never used for clustering
    #[arg(long, value_name = "COLUMN", conflicts_with = "model")]
    target: Option<String>,
    /// Run the bootstrap likelihood-ratio test for each number of latent classes
    #[arg(long)]
    blrt: bool,
    /// The minimum size of a recommended group, as a number of rows or a percentage such as 5%
    #[arg(long, value_name = "SIZE", conflicts_with = "model")]
    smallest: Option<GroupSize>,
    /// Split or merge groups, in the order given: "split 3", "merge 1 and 3a"
    #[arg(long, value_name = "STEP")]
    edit: Vec<Edit>,
    #[arg(long, value_name = "NAME", value_delimiter = ',', help = format_method_help(), conflicts_with = "model")]
    method: Vec<MethodId>,
    /// Also run and compare all other methods, and add each method's groups to --out
    #[arg(long)]
    all_methods: bool,
    /// Use the groups of this method, or of alternative-2 or alternative-3, in every export
    #[arg(long, value_name = "NAME", conflicts_with = "model")]
    answer: Option<MethodId>,
    /// The random seed. The same table, settings and seed always give the same groups [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The number of parallel threads [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub table: TableFlags,
    #[command(flatten)]
    pub outputs: OutputFlags,
    #[command(flatten)]
    parameters: ParameterFlags,
}

#[derive(Args)]
pub struct ColumnsArgs {
    /// Print the columns as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub table: TableFlags,
}

#[derive(Args)]
pub struct AssignArgs {
    /// A model from `motley cluster --save`, or from the page
    pub model: PathBuf,
    /// The new rows. Their columns are matched by name
    pub file: PathBuf,
    /// The output file: the new rows with their groups, as Parquet if the name ends in .parquet
    #[arg(long, value_name = "FILE.csv")]
    pub out: PathBuf,
    /// For a model fitted with --per, the date that recency is measured from; later lines are excluded [default: the latest date of the file or the model]
    #[arg(long, value_name = "YYYY-MM-DD")]
    pub as_of: Option<IsoDate>,
    /// Leave cells that a spreadsheet would run as formulas unescaped
    #[arg(long)]
    pub keep_formulas: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub layout: LayoutFlags,
}

#[derive(Args)]
#[command(next_help_heading = "The table")]
pub struct TableFlags {
    /// A CSV, text, workbook, SPSS, Stata, Parquet or JSON file, optionally in .zip or .gz; - for standard input
    #[arg(help_heading = None, required_unless_present = "project")]
    pub file: Option<PathBuf>,
    /// A project from the page or from --save-project, with its saved groups; flags override it
    #[arg(long, value_name = "FILE.json", conflicts_with = "settings")]
    project: Option<PathBuf>,
    /// A settings file from the page or from --save-settings; flags override it
    #[arg(long, value_name = "FILE.json")]
    settings: Option<PathBuf>,
    /// A saved model. Its groups are profiled in this table, and compared with the table that it was fitted on
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["settings", "project"])]
    pub model: Option<PathBuf>,
    /// Aggregate the lines into one row for each value of this identifier
    #[arg(long, value_name = "COLUMN")]
    per: Option<String>,
    /// With --per, the date that recency is measured from; later lines are excluded [default: the latest date of the file or the model]
    #[arg(long, value_name = "YYYY-MM-DD")]
    as_of: Option<IsoDate>,
    /// With --per, how to summarise a column: count, recency, total, usual (median), mix (percentages) or commonest (mode)
    #[arg(long, value_name = "COLUMN=A,B,...")]
    summarise: Vec<ColumnValue<CommaList<Aggregate>>>,
    /// The column of each row's survey weight
    #[arg(long, value_name = "COLUMN")]
    row_weights: Option<String>,
    /// A column that describes the groups, but is not used for clustering
    #[arg(long, value_name = "COLUMN")]
    describe: Vec<String>,
    /// A survival outcome to compare between the groups. It is not used for clustering
    #[arg(long, value_name = "TIME,EVENT=LEVEL")]
    survival: Option<Endpoint>,
    /// Subtract each respondent's mean rating from their ratings
    #[arg(long)]
    centre_ratings: bool,
    /// A column of known classes to compare the groups with. It is not used for clustering
    #[arg(long, value_name = "COLUMN")]
    truth: Option<String>,
    /// An outcome whose rate or mean is reported for each group. It is not used for clustering
    #[arg(long, value_name = "COLUMN")]
    outcome: Vec<String>,
    /// A numeric column to sum in each group
    #[arg(long, value_name = "COLUMN")]
    total: Vec<String>,
    /// Cluster only the rows that meet a condition: "age>=18", "region=north,east", or "income!=" for not missing
    #[arg(long = "where", value_name = "CONDITION")]
    filters: Vec<Filter>,
    /// Give the columns of a survey question the total weight of one column
    #[arg(long, value_name = "QUESTION")]
    as_one: Vec<String>,
    /// Give each checkbox of a question the full weight of a column
    #[arg(long, value_name = "QUESTION")]
    in_full: Vec<String>,
    /// Include rows that are totals of other rows
    #[arg(long)]
    keep_totals: bool,
    /// Exclude a sheet's hidden rows and columns
    #[arg(long)]
    skip_hidden: bool,
    /// The label of a column in group names, profiles and exports
    #[arg(long, value_name = "COLUMN=TEXT")]
    label: Vec<ColumnValue<String>>,
    /// The value labels of a column
    #[arg(long, value_name = "COLUMN=1:Yes,2:No")]
    labels: Vec<ColumnValue<String>>,
    /// Exclude a column
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
    /// Use a column for clustering, even if it would be excluded or duplicates another
    #[arg(long = "use", value_name = "COLUMN")]
    used: Vec<String>,
    /// Standard preparation: do not reduce the influence of outliers, or detect category orders and missing-value codes
    #[arg(long)]
    plain: bool,
    /// Set a type: number, category, ordered, date, duration, circular, ranking, identifier or text
    #[arg(long = "type", value_name = "COLUMN=TYPE")]
    kinds: Vec<ColumnValue<Kind>>,
    /// Make a column ordered, with these categories from lowest to highest
    #[arg(long, value_name = "COLUMN=A,B,...")]
    order: Vec<ColumnValue<CommaList<String>>>,
    /// The missing-value codes of a column, in place of the detected ones; COLUMN= for none
    #[arg(long, value_name = "COLUMN=A,B,...")]
    gaps: Vec<ColumnValue<CommaList<String>>>,
    /// The cut points between the bins of a numeric column
    #[arg(long, value_name = "COLUMN=X,Y,...")]
    edges: Vec<ColumnValue<CommaList<f64>>>,
    /// The weight of a column in clustering [default: 1]
    #[arg(long, value_name = "COLUMN=WEIGHT")]
    weight: Vec<ColumnValue<f32>>,
    /// The balance of column types, from 0 (numbers only) to 1 (categories only) [default: 0.5]
    #[arg(long, value_name = "SHARE")]
    balance: Option<f32>,
    /// How to read a date such as 01/02/03: day-first, month-first or year-first
    #[arg(long, value_name = "COLUMN=ORDER")]
    date_order: Vec<ColumnValue<DateOrder>>,
    /// The decimal separator: point or comma
    #[arg(long, value_name = "COLUMN=MARK")]
    decimal_mark: Vec<ColumnValue<DecimalMark>>,
    #[command(flatten)]
    layout: LayoutFlags,
    #[command(flatten)]
    columns: ColumnFlags,
}

#[derive(Args)]
pub struct LayoutFlags {
    /// The column separator: comma, semicolon, tab, bar, spaces or aligned
    #[arg(long)]
    separator: Option<Separator>,
    /// The number of the line with the column names, or none
    #[arg(long, value_name = "LINE")]
    header: Option<Header>,
    /// The sheet of a workbook, or the file in an archive
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The encoding of a text file, such as windows-1252, macintosh or shift_jis
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// Read the columns as rows, with the variables' names in the first column
    #[arg(long)]
    transpose: bool,
}

/// The input table, with the settings and project that apply to it.
pub struct LoadedInput {
    pub file: TableFile,
    /// Whether the input project embedded a table, even if `file` was read from another path.
    pub is_table_embedded: bool,
    pub source_table: SourceTable,
    pub settings: Settings,
    pub project: Option<Project>,
}

impl Command {
    /// Returns the paths of the export files that the command writes.
    pub fn list_output_paths(&self) -> Vec<&PathBuf> {
        match self {
            Self::Cluster(arguments) => {
                arguments.outputs.iter_exports().map(|(_, path)| path).collect()
            }
            Self::Columns(_) => Vec::new(),
            Self::Assign(arguments) => vec![&arguments.out],
        }
    }
}

impl ClusterArgs {
    /// Returns `settings` with the clustering and output flags applied.
    ///
    /// # Errors
    /// Returns an error if a method parameter has an invalid value.
    pub fn apply_overrides(&self, mut settings: Settings) -> anyhow::Result<Settings> {
        self.outputs.apply_overrides(&mut settings);
        if self.k.is_some() {
            settings.set_cluster_count(self.k);
        }
        settings.seed = self.seed.unwrap_or(settings.seed);
        settings.target = self.target.clone().or(settings.target);
        settings.blrt |= self.blrt;
        settings.smallest_group = self.smallest.or(settings.smallest_group);
        settings.answer = self.answer.or(settings.answer);
        settings.edits.extend_from_slice(&self.edit);
        settings.labelling.all_methods |=
            self.all_methods || self.method.contains(&MethodId::RECOMMENDED);
        if self.all_methods || !self.method.is_empty() {
            settings.methods.clone_from(&self.method);
        }
        for (name, text) in &self.parameters.0 {
            settings.set_parameter(name, text)?;
        }
        Ok(settings)
    }
}

impl LayoutFlags {
    /// Returns `saved_options`, with each option that was given as a flag replaced.
    pub fn apply_overrides(&self, saved_options: ReadOptions) -> ReadOptions {
        ReadOptions {
            separator: self.separator.or(saved_options.separator),
            header: self.header.or(saved_options.header),
            sheet: self.sheet.clone().or(saved_options.sheet),
            encoding: self.encoding.or(saved_options.encoding),
            transpose: self.transpose || saved_options.transpose,
        }
    }
}

impl TableFlags {
    /// Returns the input files, each with the export format that is allowed to overwrite it.
    pub fn list_inputs(&self) -> Vec<InputFile<'_>> {
        let inputs = [
            (&self.file, None),
            (&self.model, None),
            (&self.project, Some(ExportFormat::Project)),
            (&self.settings, Some(ExportFormat::Settings)),
        ];
        let inputs = inputs.into_iter();
        inputs
            .filter_map(|(path, updated_by)| Some(InputFile { path: path.as_ref()?, updated_by }))
            .collect()
    }

    /// Reads the table and any project, settings or model file, and applies the flags to the
    /// settings.
    ///
    /// # Errors
    /// Returns an error if a file cannot be read or parsed, or a flag is invalid.
    pub fn load_input(&self) -> anyhow::Result<LoadedInput> {
        let mut project: Option<Project> =
            self.project.as_deref().map(read_document).transpose()?;
        let embedded_table = project.as_mut().and_then(|project| project.table.take());
        let is_table_embedded = embedded_table.is_some();
        let mut settings = self.resolve_settings(project.as_ref())?;
        let file = load_table_file(self.file.as_deref(), embedded_table)?;
        let model: Option<SavedModel> = self.model.as_deref().map(read_document).transpose()?;
        let saved_model = model.as_ref().or(project.as_ref().map(|project| &project.model));
        let required_columns =
            saved_model.map(SavedModel::list_required_columns).unwrap_or_default();
        let source_table =
            read_with_columns(&file.bytes, &settings.read, &required_columns, BUILT_IN_READER)
                .map_err(DescribedError)
                .with_context(|| create_read_context(file.name.as_ref()))?;
        if let Some(model) = model {
            project = Some(Project::from_model(model, &source_table, settings.read));
            settings = self.resolve_settings(project.as_ref())?;
        }
        anyhow::ensure!(
            self.as_of.is_none() || settings.per.is_some() || self.columns.needs_reference_date(),
            "--as-of needs --per, or a model, project or settings file that has it"
        );
        Ok(LoadedInput { file, is_table_embedded, source_table, settings, project })
    }

    /// Loads the settings from the settings file or `project`, falling back to the defaults, and
    /// applies the flags.
    fn resolve_settings(&self, project: Option<&Project>) -> anyhow::Result<Settings> {
        let saved_settings: Option<Settings> =
            self.settings.as_deref().map(read_document).transpose()?;
        let saved_settings =
            saved_settings.or(project.map(|project| project.settings.clone())).unwrap_or_default();
        let mut settings = Settings {
            read: self.layout.apply_overrides(saved_settings.read),
            truth: self.truth.clone().or(saved_settings.truth),
            balance: self.balance.unwrap_or(saved_settings.balance),
            per: self.per.clone().or(saved_settings.per),
            as_of: self.as_of.or(saved_settings.as_of),
            row_weights: self.row_weights.clone().or(saved_settings.row_weights),
            survival: self.survival.clone().or(saved_settings.survival),
            centre_ratings: self.centre_ratings || saved_settings.centre_ratings,
            plain: self.plain || saved_settings.plain,
            keep_totals: self.keep_totals || saved_settings.keep_totals,
            skip_hidden: self.skip_hidden || saved_settings.skip_hidden,
            ..saved_settings
        };
        self.columns.apply_overrides(&mut settings, self.as_of);
        settings.outcomes.extend_from_slice(&self.outcome);
        settings.describe.extend_from_slice(&self.describe);
        settings.totals.extend_from_slice(&self.total);
        settings.filters.extend_from_slice(&self.filters);
        settings.as_one.extend(self.as_one.iter().cloned());
        settings.in_full.extend(self.in_full.iter().cloned());
        for ColumnValue(name, label) in &self.label {
            settings.column_mut(name).label = Some(label.clone());
        }
        for ColumnValue(name, pairs) in &self.labels {
            settings.column_mut(name).value_labels = split_pairs(pairs).map_err(DescribedError)?;
        }
        for name in &self.used {
            settings.outcomes.retain(|outcome| outcome != name);
            settings.describe.retain(|column| column != name);
            settings.column_mut(name).used = Some(true);
        }
        for name in &self.ignore {
            settings.column_mut(name).used = Some(false);
        }
        for ColumnValue(name, CommaList(levels)) in &self.order {
            let parse_options = &mut settings.column_mut(name).typing;
            (parse_options.kind, parse_options.order) = (Some(Kind::Ordered), levels.clone());
        }
        for ColumnValue(name, kind) in &self.kinds {
            settings.column_mut(name).typing.kind = Some(*kind);
        }
        for ColumnValue(name, CommaList(na_values)) in &self.gaps {
            settings.column_mut(name).typing.gap_markers = Some(na_values.clone());
        }
        for ColumnValue(name, order) in &self.date_order {
            settings.column_mut(name).typing.date_order = Some(*order);
        }
        for ColumnValue(name, decimal_separator) in &self.decimal_mark {
            settings.column_mut(name).typing.decimal_mark = Some(*decimal_separator);
        }
        for ColumnValue(name, CommaList(edges)) in &self.edges {
            settings.column_mut(name).edges.clone_from(edges);
        }
        for ColumnValue(name, CommaList(aggregates)) in &self.summarise {
            settings.column_mut(name).aggregates = Some(aggregates.clone());
        }
        for ColumnValue(name, weight) in &self.weight {
            settings.column_mut(name).weight = *weight;
        }
        Ok(settings)
    }
}

fn format_method_help() -> String {
    let names: Vec<_> = MethodId::listed().map(|method| method.name).collect();
    format!("Run and compare only these methods: {}", names.join(", "))
}
