//! The `motley assign` subcommand, which predicts clusters for new rows with a saved model. Large
//! files are streamed in batches.

use std::io::Write;
use std::time::Duration;
use std::{fs, panic, thread};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use itertools::Itertools;
use motley_analysis::session::{
    PredictedRows, PredictionSummary, predict_rows, prepare_prediction_table,
};
use motley_cluster::model::SavedModel;
use motley_report::export::csv::CsvFormat;
use motley_report::export::{ExportOptions, LabelColumns, TypedTable};
use motley_report::json::AssignSummary;
use motley_report::text::{DescribedError, pluralize};
use motley_table::read::{BatchReader, FileBatch, SourceTable, check_file_size};

use super::arguments::AssignArgs;
use super::files::{self, create_read_context, read_document};
use super::output_check::{InputFile, OutputFile, check_outputs};
use super::outputs::{infer_separator, is_parquet_path};
use super::text;
use crate::runner::get_core_count;

/// Limits memory use, because each thread holds one batch.
const MAX_THREAD_COUNT: usize = 3;

/// Writes the labeled rows to `arguments.out` and returns the summary to print.
///
/// # Errors
/// Returns an error if an input cannot be read, the rows do not match the model or the output
/// cannot be written.
pub fn run_assign(arguments: &AssignArgs) -> Result<String> {
    let AssignArgs { model, file, out, as_of, keep_formulas, layout, .. } = arguments;
    let extensions = Some(["csv", "tsv", "parquet"].as_slice());
    let output = OutputFile { path: out.clone(), extensions, format: None };
    check_outputs(&[InputFile::new(model), InputFile::new(file)], &[output])?;
    let model: SavedModel = read_document(model)?;
    ensure!(
        as_of.is_none() || model.entities.is_some(),
        "--as-of needs a model that was fitted with --per"
    );
    let (source, read_options) =
        (files::open_input(file)?, layout.apply_overrides(Default::default()));
    let (columns, create_read_error) =
        (model.list_required_columns(), || create_read_context(file));
    // An entity's rows may occur anywhere in the file, so aggregation needs a single batch. So
    // does Parquet output, in which a column's type depends on all its cells.
    let mut batches = match model.entities.is_some() || is_parquet_path(out) {
        true => BatchReader::from_unsplit_source(source, read_options),
        false => {
            BatchReader::new(source, read_options, &columns).with_context(create_read_error)?
        }
    };
    if let Some(metadata) = fs::metadata(file).ok().filter(|_| !batches.has_multiple_batches()) {
        check_file_size(metadata.len()).map_err(DescribedError).with_context(create_read_error)?;
    }
    let first_batch = batches.read_first_batch().with_context(create_read_error)?;
    let first_table = first_batch
        .parse_table(&columns)
        .map_err(DescribedError)
        .with_context(create_read_error)?;
    let parquet_input = is_parquet_path(out).then_some(first_batch);
    // Later batches default to the number and date formats of the first batch.
    let model = model.adapt_to_file(&first_table);
    let predict_table = |source_table: SourceTable| -> Result<(SourceTable, PredictedRows)> {
        let source_table =
            prepare_prediction_table(&model, source_table, *as_of).map_err(DescribedError)?;
        let predictions = predict_rows(&model, &source_table).map_err(DescribedError)?;
        Ok((source_table, predictions))
    };
    let (source_table, first_predictions) = predict_table(first_table)?;
    if let Some(batch) = parquet_input {
        let table = TypedTable::from_predictions(&source_table, &model, &first_predictions);
        files::write_parquet_output(out, &table, batch.into_bytes())?;
        return format_summary(&first_predictions.summary, arguments.json);
    }
    let (separator, keep_formulas) = (infer_separator(out), *keep_formulas);
    let options = ExportOptions { separator, keep_formulas, ..ExportOptions::default() };
    let csv_format = CsvFormat::new(&source_table, &options);
    let label_batch = |batch: FileBatch| -> Result<(PredictionSummary, Vec<u8>)> {
        let (source_table, mut predictions) = predict_table(
            batch.parse_table(&columns).map_err(DescribedError).with_context(create_read_error)?,
        )?;
        let mut text = Vec::new();
        let escape_notice = LabelColumns::from_predictions(&predictions).append_csv(
            &source_table,
            csv_format,
            &mut text,
        )?;
        predictions.summary.notices.extend(escape_notice);
        Ok((predictions.summary, text))
    };

    let thread_count = get_core_count().min(MAX_THREAD_COUNT);
    let progress_bar = ProgressBar::new_spinner();
    progress_bar.enable_steady_tick(Duration::from_millis(100));
    let summary = files::write_output(out, |writer| {
        let escape_notice = LabelColumns::from_predictions(&first_predictions).write_csv(
            &source_table,
            &options,
            writer,
        )?;
        let PredictedRows { mut summary, .. } = first_predictions;
        summary.notices.extend(escape_notice);
        drop(source_table);
        loop {
            let next_batches =
                std::iter::from_fn(|| batches.read_next_batch().transpose()).take(thread_count);
            let next_batches: Vec<_> =
                next_batches.try_collect().with_context(create_read_error)?;
            if next_batches.is_empty() {
                return anyhow::Ok(summary);
            }
            for result in map_in_parallel(next_batches, label_batch) {
                let (batch_summary, text) = result?;
                summary.merge_batch(batch_summary);
                writer.write_all(&text)?;
            }
            progress_bar.set_message(format!("{} assigned", pluralize(summary.row_count, "row")));
        }
    });
    progress_bar.finish_and_clear();
    format_summary(&summary?, arguments.json)
}

fn format_summary(summary: &PredictionSummary, is_json: bool) -> Result<String> {
    Ok(if is_json {
        serde_json::to_string_pretty(&AssignSummary::new(summary))?
    } else {
        text::format_prediction_summary(summary)
    })
}

fn map_in_parallel<T: Send, U: Send>(items: Vec<T>, process: impl Fn(T) -> U + Sync) -> Vec<U> {
    thread::scope(|scope| {
        let handles = items.into_iter().map(|item| scope.spawn(|| process(item))).collect_vec();
        let join_thread = |handle: thread::ScopedJoinHandle<U>| {
            handle.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
        };
        handles.into_iter().map(join_thread).collect()
    })
}
