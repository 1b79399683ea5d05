//! The export formats, and dispatch to the writer of each format.

use std::io::{self, Write};

use itertools::Itertools;
use motley_analysis::formats::Document;
use motley_analysis::pipeline::{ComputationGoal, Dataset};
use motley_analysis::session::{
    DisclosedClusters, Project, Session, TableFile, TypingTool, export_model, export_settings,
};
use motley_analysis::settings::Settings;
use motley_cluster::model::SavedModel;
use motley_table::read::SourceTable;
use serde::{Deserialize, Serialize};

use super::{
    ExportContext, ExportError, ExportOptions, SqlDialect, crosstabs, deck, report, row_list, sql,
    typing_tool, web_page, workbook, xlsx,
};
use crate::presentation::{describe_accuracy, describe_disclosure};
use crate::text::redact_cluster_names;

/// A kind of file that can be exported from a session.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ExportFormat {
    Csv,
    Workbook,
    /// A workbook with one sheet per cluster.
    ByGroup,
    /// A CSV file of the rows that the export options select.
    List,
    Report,
    Deck,
    Crosstabs,
    TypingTool,
    TypingModel,
    Model,
    Sql(SqlDialect),
    /// A short SQL expression that approximates the clusters by their rules.
    Rules(SqlDialect),
    Settings,
    Project,
    /// The project that a saved web page contains, with its table. The page wraps it in a copy of
    /// itself.
    WebPage,
}

impl ExportFormat {
    /// Returns the suffix, including the extension, that is appended to the input file's stem to
    /// name the export.
    pub fn get_file_suffix(self) -> &'static str {
        match self {
            Self::Csv => "-labelled.csv",
            Self::Workbook => "-labelled.xlsx",
            Self::Report => "-report.html",
            Self::ByGroup => "-by-group.xlsx",
            Self::List => "-list.csv",
            Self::Deck => "-groups.pptx",
            Self::Crosstabs => "-crosstabs.xlsx",
            Self::TypingTool => "-typing-tool.xlsx",
            Self::TypingModel => "-typing-model.json",
            Self::Model => "-model.json",
            Self::Sql(_) => "-groups.sql",
            Self::Rules(_) => "-rules.sql",
            Self::Settings => "-settings.json",
            Self::Project => "-project.json",
            Self::WebPage => ".html",
        }
    }

    /// Returns whether exporting this format counts as saving the user's work.
    pub fn is_save_format(self) -> bool {
        matches!(self, Self::Csv | Self::Workbook | Self::Settings | Self::Project)
    }

    /// Returns the pipeline results that must be computed before this format is written.
    pub fn get_required_goal(self) -> ComputationGoal {
        match self {
            Self::Report => ComputationGoal::ALL,
            Self::Deck => ComputationGoal { needs_comparison: false, ..ComputationGoal::ALL },
            Self::Model | Self::TypingModel | Self::Project | Self::WebPage => {
                ComputationGoal { needs_embeddings: true, ..ComputationGoal::SELECTED_CLUSTERING }
            }
            _ => ComputationGoal::SELECTED_CLUSTERING,
        }
    }

    /// Checks the limits that do not depend on the clusters, so that a caller can fail before
    /// fitting. Returns the export, to be written from the session that holds `dataset`.
    ///
    /// # Errors
    /// Returns an error if `dataset` or the embedded table in `options` is too large for the
    /// format, or if SQL is requested for aggregated data.
    pub fn check_limits<'a>(
        self,
        dataset: &Dataset,
        options: &'a ExportOptions,
    ) -> Result<CheckedExport<'a>, ExportError> {
        let table_size = options.table.as_ref().map_or(0, |table| table.bytes.len());
        let source_table = &dataset.source_table;
        match self {
            Self::Project if table_size > TableFile::MAX_BYTES => {
                Err(ExportError::TooLargeForProject)
            }
            Self::WebPage
                if table_size > TableFile::MAX_BYTES && options.omitted_columns.is_empty() =>
            {
                Err(ExportError::TooLargeForWebPage)
            }
            Self::Workbook if source_table.row_count() >= xlsx::MAX_ROW_COUNT => {
                Err(ExportError::TooLargeForWorkbook)
            }
            Self::Workbook | Self::ByGroup if has_oversized_cell(source_table) => {
                Err(ExportError::TooLargeForWorkbook)
            }
            Self::Sql(_) | Self::Rules(_) if dataset.get_aggregation().is_some() => {
                Err(ExportError::AggregationUnsupportedInSql)
            }
            _ => Ok(CheckedExport { format: self, options }),
        }
    }

    /// Checks the limits, writes the export to `writer` and returns a notice for the user, if there
    /// is one.
    ///
    /// # Errors
    /// Returns an error if `session` has no clustering result, the result cannot be represented in
    /// this format or writing fails.
    pub fn write_to(
        self,
        session: &mut Session,
        options: &ExportOptions,
        writer: &mut impl Write,
    ) -> Result<Option<String>, ExportError> {
        self.check_limits(session.dataset(), options)?.write_to(session, writer)
    }
}

/// An export that has passed [`ExportFormat::check_limits`].
#[derive(Clone, Copy)]
pub struct CheckedExport<'a> {
    format: ExportFormat,
    options: &'a ExportOptions,
}

impl CheckedExport<'_> {
    /// Writes the export to `writer` and returns a notice for the user, if there is one.
    ///
    /// # Errors
    /// Returns an error if `session` has no clustering result, the result cannot be represented in
    /// the format or writing fails.
    pub fn write_to(
        self,
        session: &mut Session,
        writer: &mut impl Write,
    ) -> Result<Option<String>, ExportError> {
        let Self { format, options } = self;
        let mut notice = None;
        match format {
            ExportFormat::Csv | ExportFormat::List => {
                notice = row_list::write_labeled_csv(session, options, writer)?;
            }
            ExportFormat::Workbook => workbook::write_labeled_workbook(session, writer)?,
            ExportFormat::ByGroup => workbook::write_cluster_sheets(session, writer)?,
            ExportFormat::Crosstabs => crosstabs::write_crosstabs(session, options, writer)?,
            ExportFormat::Deck => {
                deck::write_deck(
                    &ExportContext::from_redacted_clustering(session, options)?,
                    writer,
                )?;
            }
            ExportFormat::Report => {
                writer.write_all(report::render_report(session, options)?.as_bytes())?;
            }
            ExportFormat::TypingTool => {
                let tool = build_typing_tool(session)?;
                typing_tool::write_typing_tool(&tool, session.dataset(), writer)?;
                notice = Some(describe_accuracy(&tool.accuracy));
            }
            ExportFormat::TypingModel => {
                let TypingTool { model, accuracy } = build_typing_tool(session)?;
                write_document(&model, writer)?;
                let disclosure = model.entities.is_some().then(|| describe_disclosure(&model));
                notice =
                    Some([describe_accuracy(&accuracy)].into_iter().chain(disclosure).join(" "));
            }
            ExportFormat::Model => {
                let model = build_saved_model(ExportContext::from_selected_clustering(session)?)?;
                write_document(&model, writer)?;
                notice = Some(describe_disclosure(&model));
            }
            ExportFormat::Settings => write_document(&build_saved_settings(session)?, writer)?,
            ExportFormat::Project | ExportFormat::WebPage => {
                let settings = build_saved_settings(session)?;
                let model = build_saved_model(ExportContext::from_selected_clustering(session)?)?;
                let mut project = Project { settings, model, table: options.table.clone() };
                if format == ExportFormat::WebPage {
                    project = web_page::omit_columns(project, session, options)?;
                    notice =
                        Some(web_page::describe_web_page_content(options.omitted_columns.len()));
                }
                write_document(&project, writer)?;
            }
            ExportFormat::Sql(dialect) | ExportFormat::Rules(dialect) => {
                let context = ExportContext::from_redacted_clustering(session, options)?;
                let sql = match format {
                    ExportFormat::Rules(_) => sql::generate_rule_sql(&context, dialect)?,
                    _ => sql::generate_sql(&context, dialect)?,
                };
                writer.write_all(sql.text.as_bytes())?;
                notice = Some(sql.notice);
            }
        }
        Ok(notice)
    }
}

fn write_document(document: &impl Document, writer: &mut impl Write) -> io::Result<()> {
    writer.write_all(document.to_json().as_bytes())
}

fn has_oversized_cell(source_table: &SourceTable) -> bool {
    let mut cells = (0..source_table.row_count())
        .flat_map(|row| (0..source_table.headings().len()).map(source_table.get_row_accessor(row)));
    cells.any(xlsx::is_over_cell_limit)
}

fn build_saved_settings(session: &mut Session) -> Result<Settings, ExportError> {
    export_settings(session).ok_or(ExportError::NoClusters)
}

fn build_typing_tool(session: &mut Session) -> Result<TypingTool, ExportError> {
    let method = session.report().selected_method.ok_or(ExportError::NoClusters)?;
    let (explanation, clusters) = (session.get_explanation(method))
        .zip(session.report().get_clusters(method))
        .ok_or(ExportError::TypingToolUnavailable)?;
    let (mut profiles, disclosed_clusters) =
        (explanation.clusters.clone(), DisclosedClusters::from_sizes(&clusters.sizes));
    let names = redact_cluster_names(&profiles, &clusters.custom_names, &disclosed_clusters);
    for (profile, name) in profiles.iter_mut().zip(names) {
        profile.name = name;
    }
    TypingTool::new(session, method, &profiles).ok_or(ExportError::TypingToolUnavailable)
}

fn build_saved_model(
    ExportContext { session, method, explanation, .. }: ExportContext,
) -> Result<SavedModel, ExportError> {
    export_model(session, method, &explanation.clusters).ok_or(ExportError::NoClusters)
}
