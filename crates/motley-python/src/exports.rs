//! Maps the arguments of `Motley.export` to the library's exports.

use motley::writers::{encode_parquet, write_pictures};
use motley_analysis::pipeline::ComputationGoal;
use motley_analysis::session::{Session, TableFile};
use motley_analysis::settings::{Labelling, Settings};
use motley_report::export::plots::render_plot_files;
use motley_report::export::{ExportFormat, ExportOptions, SqlDialect, TypedTable};
use motley_table::read::Separator;
use pyo3::prelude::*;

use crate::errors::create_value_error;

/// The arguments of one export.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct ExportRequest {
    format: String,
    dialect: String,
    /// The optional columns to add to a labeled table.
    include: Vec<String>,
    title: Option<String>,
    example_rows: bool,
    keep_formulas: bool,
    with_table: bool,
}

/// The name and contents of each exported file, and a notice for the user. Only pictures have names.
pub type ExportResult = (Vec<(String, Vec<u8>)>, Option<String>);

enum OutputFormat {
    Library(ExportFormat),
    Parquet,
    Pictures,
}

impl ExportRequest {
    /// Exports the selected clustering of `session`, whose table was read from `file`. `run_to_goal`
    /// runs the jobs that a goal requires. The session's settings are restored afterwards.
    ///
    /// # Errors
    /// Returns the error of `run_to_goal`, or a `ValueError` if the request is invalid or the format
    /// cannot represent the result.
    pub fn export(
        &self,
        session: &mut Session,
        file: &TableFile,
        run_to_goal: impl FnOnce(&mut Session, ComputationGoal) -> PyResult<()>,
    ) -> PyResult<ExportResult> {
        let (format, original_settings) = (self.parse_format()?, session.settings().clone());
        let settings = self.apply_overrides(original_settings.clone())?;
        let base_goal = match format {
            OutputFormat::Library(format) => format.get_required_goal(),
            OutputFormat::Parquet => ComputationGoal::SELECTED_CLUSTERING,
            OutputFormat::Pictures => ComputationGoal::ALL,
        };
        let needs_embeddings = base_goal.needs_embeddings || settings.labelling.coordinates;
        let has_overrides = settings != original_settings;
        if has_overrides {
            session.apply_settings(settings);
        }
        let result = run_to_goal(session, ComputationGoal { needs_embeddings, ..base_goal })
            .and_then(|()| self.encode_files(format, session, file));
        if has_overrides {
            session.apply_settings(original_settings);
        }
        result
    }

    fn encode_files(
        &self,
        format: OutputFormat,
        session: &mut Session,
        file: &TableFile,
    ) -> PyResult<ExportResult> {
        let options = ExportOptions {
            separator: (self.format == "tsv").then_some(Separator::Tab),
            keep_formulas: self.keep_formulas,
            example_rows: self.example_rows,
            table: self.with_table.then(|| file.clone()),
            ..ExportOptions::default()
        };
        let (mut files, mut notice) = (Vec::new(), None);
        match format {
            OutputFormat::Library(format) => {
                let mut bytes = Vec::new();
                notice =
                    format.write_to(session, &options, &mut bytes).map_err(create_value_error)?;
                files.push((String::new(), bytes));
            }
            OutputFormat::Parquet => {
                let table = TypedTable::from_session(session).map_err(create_value_error)?;
                let bytes =
                    encode_parquet(&table, file.bytes.clone()).map_err(create_value_error)?;
                files.push((String::new(), bytes));
            }
            OutputFormat::Pictures => {
                let plot_files =
                    render_plot_files(session, &options).map_err(create_value_error)?;
                let save_file = |name, bytes: &[u8]| {
                    files.push((name, bytes.to_vec()));
                    Ok(())
                };
                write_pictures(&plot_files, save_file).map_err(create_value_error)?;
            }
        }
        Ok((files, notice))
    }

    fn parse_format(&self) -> PyResult<OutputFormat> {
        let dialect = match self.dialect.as_str() {
            "postgresql" => SqlDialect::default(),
            "sqlite" => SqlDialect::Sqlite,
            "duckdb" => SqlDialect::DuckDb,
            "spark" => SqlDialect::Spark,
            name => return Err(create_value_error(format!("invalid dialect {name:?}"))),
        };
        Ok(OutputFormat::Library(match self.format.as_str() {
            "parquet" => return Ok(OutputFormat::Parquet),
            "pictures" => return Ok(OutputFormat::Pictures),
            "csv" | "tsv" => ExportFormat::Csv,
            "workbook" => ExportFormat::Workbook,
            "by-group" => ExportFormat::ByGroup,
            "report" => ExportFormat::Report,
            "deck" => ExportFormat::Deck,
            "crosstab" => ExportFormat::Crosstabs,
            "typing-tool" => ExportFormat::TypingTool,
            "typing-model" => ExportFormat::TypingModel,
            "model" => ExportFormat::Model,
            "sql" => ExportFormat::Sql(dialect),
            "rules" => ExportFormat::Rules(dialect),
            "settings" => ExportFormat::Settings,
            "project" => ExportFormat::Project,
            name => return Err(create_value_error(format!("invalid format {name:?}"))),
        }))
    }

    fn apply_overrides(&self, mut settings: Settings) -> PyResult<Settings> {
        settings.title = self.title.clone().or(settings.title);
        let Labelling {
            names,
            confidence,
            coordinates,
            unusual,
            all_methods,
            alternatives,
            probabilities,
        } = &mut settings.labelling;
        for name in &self.include {
            match name.as_str() {
                "names" => *names = true,
                "confidence" => *confidence = true,
                "coordinates" => *coordinates = true,
                "unusual" => *unusual = true,
                "all-methods" => *all_methods = true,
                "alternatives" => *alternatives = true,
                "probabilities" => *probabilities = true,
                _ => return Err(create_value_error(format!("invalid include {name:?}"))),
            }
        }
        Ok(settings)
    }
}
