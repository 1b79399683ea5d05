//! The flags that select the output files of `motley cluster`.

use std::path::{Path, PathBuf};

use clap::Args;
use motley_analysis::session::TableFile;
use motley_analysis::settings::{DeckSection, Mark, Settings};
use motley_report::export::{ExportFormat, ExportOptions, SqlDialect};
use motley_table::read::Separator;

use super::files::get_extension;
use super::output_check::OutputFile;
use super::plots;

#[derive(Args)]
#[command(next_help_heading = "What to write")]
pub struct OutputFlags {
    /// The table with each row's group added; a workbook with profiles if the name ends in .xlsx, Parquet if in .parquet, and tabs if in .tsv
    #[arg(long, value_name = "FILE.csv")]
    out: Option<PathBuf>,
    /// Add each group's name to --out
    #[arg(long)]
    names: bool,
    /// Add each row's confidence to --out
    #[arg(long)]
    confidence: bool,
    /// Add each row's probability of each group to --out
    #[arg(long)]
    probabilities: bool,
    /// Look for up to two alternative solutions, and add them to --out
    #[arg(long)]
    alternatives: bool,
    /// Add each row's map coordinates to --out
    #[arg(long)]
    coordinates: bool,
    /// Flag outliers in --out
    #[arg(long)]
    unusual: bool,
    /// Leave cells that a spreadsheet would run as formulas unescaped in --out
    #[arg(long)]
    keep_formulas: bool,
    /// Rename a group; implies --names
    #[arg(long, value_name = "GROUP=NAME", value_parser = parse_cluster_name)]
    pub rename: Vec<Mark>,
    /// A report in one file
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// A deck of slides
    #[arg(long, value_name = "FILE.pptx")]
    deck: Option<PathBuf>,
    /// The slides of --deck: any of summary, outcomes, groups, rules, alternatives, map and appendix [default: all but map and appendix]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    slides: Vec<DeckSection>,
    /// The title of the deck and the report
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The word for a row in the output, such as "customers", or "child/children" to give both forms
    #[arg(long, value_name = "WORD")]
    row_noun: Option<String>,
    /// Every column by group, with Table 1 and any survival curves
    #[arg(long, value_name = "FILE.xlsx")]
    crosstab: Option<PathBuf>,
    /// The labelled rows, with a sheet for each group
    #[arg(long, value_name = "FILE.xlsx")]
    by_group: Option<PathBuf>,
    /// A workbook that assigns a new person to a group from a few questions
    #[arg(long, value_name = "FILE.xlsx")]
    typing_tool: Option<PathBuf>,
    /// The typing tool as a model, for `motley assign`
    #[arg(long, value_name = "MODEL")]
    typing_model: Option<PathBuf>,
    /// How many questions the typing tool asks [default: automatic]
    #[arg(long, value_name = "N")]
    questions: Option<usize>,
    /// Show individual rows in the report, and the statistics of very small groups in all exports
    #[arg(long)]
    example_rows: bool,
    /// Every plot as SVG and PNG, and every table as text
    #[arg(long, value_name = "FOLDER")]
    pub pictures: Option<PathBuf>,
    /// The model, for `motley assign`
    #[arg(long, value_name = "MODEL")]
    save: Option<PathBuf>,
    /// An SQL expression that gives each row's group
    #[arg(long, value_name = "FILE.sql")]
    sql: Option<PathBuf>,
    /// A short SQL expression that approximates the groups by a few rules
    #[arg(long, value_name = "FILE.sql")]
    rules: Option<PathBuf>,
    /// The maximum number of rules that describe the groups [default: automatic]
    #[arg(long, value_name = "N")]
    rule_count: Option<usize>,
    /// Write the SQL for SQLite, not for PostgreSQL
    #[arg(long, group = "dialect")]
    sqlite: bool,
    /// Write the SQL for DuckDB
    #[arg(long, group = "dialect")]
    duckdb: bool,
    /// Write the SQL for Spark
    #[arg(long, group = "dialect")]
    spark: bool,
    /// The settings, for --settings or the page
    #[arg(long, value_name = "FILE.json")]
    save_settings: Option<PathBuf>,
    /// The settings, names, edits and model in one file, for --project or the page
    #[arg(long, value_name = "FILE.json")]
    save_project: Option<PathBuf>,
    /// Put the table into the project too [default: if the one given to --project held a table]
    #[arg(long, requires = "save_project")]
    with_table: bool,
    /// Leave the table out of the project
    #[arg(long, requires = "save_project", conflicts_with = "with_table")]
    without_table: bool,
}

impl OutputFlags {
    /// Yields the format and path of each requested export.
    pub fn iter_exports(&self) -> impl Iterator<Item = (ExportFormat, &PathBuf)> {
        let is_workbook = self.out.as_deref().is_some_and(|out| get_extension(out) == "xlsx");
        let dialects = [
            (self.sqlite, SqlDialect::Sqlite),
            (self.duckdb, SqlDialect::DuckDb),
            (self.spark, SqlDialect::Spark),
        ];
        let dialect =
            dialects.into_iter().find_map(|(is_selected, dialect)| is_selected.then_some(dialect));
        let files = [
            (if is_workbook { ExportFormat::Workbook } else { ExportFormat::Csv }, &self.out),
            (ExportFormat::Report, &self.report),
            (ExportFormat::Deck, &self.deck),
            (ExportFormat::Crosstabs, &self.crosstab),
            (ExportFormat::ByGroup, &self.by_group),
            (ExportFormat::TypingTool, &self.typing_tool),
            (ExportFormat::TypingModel, &self.typing_model),
            (ExportFormat::Model, &self.save),
            (ExportFormat::Sql(dialect.unwrap_or_default()), &self.sql),
            (ExportFormat::Rules(dialect.unwrap_or_default()), &self.rules),
            (ExportFormat::Settings, &self.save_settings),
            (ExportFormat::Project, &self.save_project),
        ];
        files.into_iter().filter_map(|(format, path)| Some((format, path.as_ref()?)))
    }

    /// Returns the path of `--out` if the labeled table is to be written as Parquet.
    pub fn get_parquet_path(&self) -> Option<&PathBuf> {
        self.out.as_ref().filter(|path| is_parquet_path(path))
    }

    /// Lists every file that may be written, including the plots and tables of `--pictures`.
    pub fn list_outputs(&self) -> Vec<OutputFile> {
        let exports = self.iter_exports().map(|(format, path)| OutputFile {
            path: path.clone(),
            extensions: Some(get_valid_extensions(format)),
            format: Some(format),
        });
        let plot_paths = self.pictures.iter().flat_map(|directory| plots::list_paths(directory));
        exports
            .chain(plot_paths.map(|path| OutputFile { path, extensions: None, format: None }))
            .collect()
    }

    /// Returns whether the saved project should embed the table. `was_embedded` is whether the
    /// input project did.
    pub fn should_embed_table(&self, was_embedded: bool) -> bool {
        self.save_project.is_some() && !self.without_table && (self.with_table || was_embedded)
    }

    /// Applies the flags for output columns, cluster names, title and question count to the
    /// settings.
    pub fn apply_overrides(
        &self,
        Settings { labelling, marks, title, row_noun, questions, rule_count, slides, .. }: &mut Settings,
    ) {
        if !self.slides.is_empty() {
            *slides = self.slides.iter().copied().collect();
        }
        (*title, *questions) = (self.title.clone().or(title.take()), self.questions.or(*questions));
        labelling.names |= self.names || !self.rename.is_empty();
        *row_noun = self.row_noun.clone().or(row_noun.take());
        *rule_count = self.rule_count.or(*rule_count);
        labelling.alternatives |= self.alternatives;
        labelling.probabilities |= self.probabilities;
        labelling.confidence |= self.confidence;
        labelling.coordinates |= self.coordinates;
        labelling.unusual |= self.unusual;
        marks.extend_from_slice(&self.rename);
    }

    /// Builds the export options from the flags. `table_file` is the file to embed in a saved
    /// project.
    pub fn build_export_options(&self, table_file: Option<TableFile>) -> ExportOptions {
        ExportOptions {
            rows: None,
            separator: self.out.as_deref().and_then(infer_separator),
            keep_formulas: self.keep_formulas,
            example_rows: self.example_rows,
            table: table_file,
            omitted_columns: Vec::new(),
        }
    }
}

/// Returns the tab separator if `path` has the extension `.tsv`, and otherwise `None`.
pub fn infer_separator(path: &Path) -> Option<Separator> {
    (get_extension(path) == "tsv").then_some(Separator::Tab)
}

/// Returns whether `path` has the extension `.parquet`.
pub fn is_parquet_path(path: &Path) -> bool {
    get_extension(path) == "parquet"
}

/// Returns the valid file extensions for `format`.
fn get_valid_extensions(format: ExportFormat) -> &'static [&'static str] {
    match format {
        ExportFormat::Csv | ExportFormat::List | ExportFormat::Workbook => {
            &["csv", "tsv", "xlsx", "parquet"]
        }
        ExportFormat::ByGroup | ExportFormat::Crosstabs | ExportFormat::TypingTool => &["xlsx"],
        ExportFormat::Deck => &["pptx"],
        ExportFormat::Report | ExportFormat::WebPage => &["html", "htm"],
        ExportFormat::Sql(_) | ExportFormat::Rules(_) => &["sql"],
        ExportFormat::Model
        | ExportFormat::TypingModel
        | ExportFormat::Settings
        | ExportFormat::Project => &["json"],
    }
}

fn parse_cluster_name(text: &str) -> Result<Mark, &'static str> {
    let (tag, name) = text.split_once('=').ok_or("write it as GROUP=NAME, such as 2=Savers")?;
    Ok(Mark::naming(tag.parse()?, name))
}
