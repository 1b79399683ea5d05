//! The `motley cluster` subcommand.

use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use motley_analysis::pipeline::ComputationGoal;
use motley_analysis::session::query::Query;
use motley_analysis::session::{Session, TableFile};
use motley_analysis::settings::{Mark, Settings};
use motley_report::export;
use motley_report::export::{ExportContext, TypedTable};
use motley_report::json::ClusterSummary;
use motley_report::presentation::ReplicationQuery;
use motley_report::text::{
    Describe, DescribedError, describe_items, format_list, generate_cluster_names,
};
use motley_table::read::ReadError;

use super::arguments::{ClusterArgs, LoadedInput};
use super::cluster_output::{self, ClusterOutput};
use super::files::{self, create_write_context};
use super::output_check::check_outputs;
use super::outputs::is_parquet_path;
use super::{plots, text};
use crate::runner::run_to_completion;

/// Clusters the input table, writes the requested exports and returns the summary to print.
///
/// # Errors
/// Returns an error if the input or settings are invalid, clustering fails or an output cannot be
/// written.
pub fn run_cluster(arguments: &ClusterArgs) -> Result<String> {
    let ClusterArgs { table, outputs, .. } = arguments;
    if let Some(directory) = &outputs.pictures {
        fs::create_dir_all(directory)
            .with_context(|| format!("cannot write {}", directory.display()))?;
    }
    check_outputs(&table.list_inputs(), &outputs.list_outputs())?;
    let LoadedInput { file, is_table_embedded, source_table, settings, mut project } =
        table.load_input().map_err(add_size_limit_hint)?;
    let settings = arguments.apply_overrides(settings)?;
    if let Some(project) = project.as_mut().filter(|_| table.model.is_some()) {
        // A loaded model's clusters remain valid under any flags, which only affect the refit that
        // it is compared with.
        project.settings = Settings { edits: Vec::new(), ..settings.clone() };
    }
    let parquet_output = outputs.get_parquet_path().map(|path| (path, file.bytes.clone()));
    let options = outputs.build_export_options(
        outputs.should_embed_table(is_table_embedded).then(|| strip_directory(file)),
    );
    let base_goal = match outputs.pictures {
        Some(_) => ComputationGoal::ALL,
        None => ComputationGoal {
            needs_embeddings: settings.labelling.coordinates,
            needs_k_sweep: arguments.json || has_fit_table(&settings),
            ..ComputationGoal::SELECTED_CLUSTERING
        },
    };
    let goal = outputs
        .iter_exports()
        .map(|(format, _)| format.get_required_goal())
        .fold(base_goal, ComputationGoal::union);
    let mut session =
        Session::with_project(source_table, settings, project, goal, generate_cluster_names);
    let mut exports = Vec::new();
    for (format, path) in outputs.iter_exports().filter(|(_, path)| !is_parquet_path(path)) {
        let export = format.check_limits(session.dataset(), &options);
        exports.push((export.with_context(|| create_write_context(path))?, path));
    }
    run_with_progress(&mut session, arguments.threads)?;
    check_answer_exists(&session)?;

    let ExportContext { explanation, clusters, .. } =
        ExportContext::from_selected_clustering(&mut session)?;
    if let Some(Mark { group, .. }) =
        outputs.rename.iter().find(|annotation| !clusters.tags.contains(&annotation.group.tag))
    {
        bail!("cannot rename group {group}: the groups are {}", format_list(&clusters.tags));
    }
    let mut notices = cluster_output::collect_notices(&session, &explanation);
    let replication = ReplicationQuery.execute(&mut session);
    if let Some((path, input_bytes)) = parquet_output {
        let table = TypedTable::from_session(&mut session)?;
        files::write_parquet_output(path, &table, input_bytes)?;
    }
    for (export, path) in exports {
        match files::write_output(path, |writer| export.write_to(&mut session, writer)) {
            Err(error) if files::is_broken_pipe(&error) => {}
            result => notices.extend(result?),
        }
    }
    notices.dedup();
    if let Some(directory) = &outputs.pictures {
        plots::write_plot_files(
            directory,
            &export::plots::render_plot_files(&mut session, &options)?,
        )?;
    }
    let replication = replication.as_ref();
    Ok(if arguments.json {
        let summary = ClusterSummary::new(&session, &explanation, replication, &notices);
        serde_json::to_string_pretty(&summary)?
    } else {
        text::format_cluster_output(&ClusterOutput {
            session: &session,
            explanation: &explanation,
            notices: &notices,
            replication,
        })
    })
}

/// Returns whether `settings` select a method with a likelihood, whose fit table is then printed.
fn has_fit_table(settings: &Settings) -> bool {
    let only_method = settings.methods.iter().exactly_one().ok();
    settings.answer.as_ref().or(only_method).is_some_and(|method| method.has_likelihood)
}

fn check_answer_exists(session: &Session) -> Result<()> {
    match session.find_missing_answer() {
        Some(method) => {
            bail!(
                "no reproducible solution was found for --answer {method}; --alternatives lists those that the table has"
            )
        }
        None => Ok(()),
    }
}

fn add_size_limit_hint(error: anyhow::Error) -> anyhow::Error {
    match error
        .downcast_ref()
        .is_some_and(|DescribedError(error)| ReadError::is_length_limit(error))
    {
        true => anyhow!(
            "{error:#} To label a longer table, first cluster a random sample with `motley cluster PART.csv --save \
             model.json`. Then label all rows with `motley assign model.json WHOLE.csv --out \
             labelled.csv`, which takes a CSV file of any length, or in your database with --sql."
        ),
        false => error,
    }
}

/// Removes the directory from the table's file name, so that a shared project does not disclose a
/// local path.
fn strip_directory(TableFile { name, bytes }: TableFile) -> TableFile {
    TableFile {
        name: Path::new(&name).file_name().unwrap_or_default().display().to_string(),
        bytes,
    }
}

/// Runs the session's jobs with a progress bar, which is hidden if standard error is not a
/// terminal.
fn run_with_progress(session: &mut Session, thread_count: Option<NonZeroUsize>) -> Result<()> {
    if let Some(validation_error) = session.get_error() {
        bail!(validation_error.describe());
    }
    let style = ProgressStyle::with_template("{spinner} {bar:24} {percent:>3}%  {wide_msg}")?;
    let progress_bar = ProgressBar::new(100).with_style(style);
    progress_bar.enable_steady_tick(Duration::from_millis(100));
    run_to_completion(session, thread_count, |session| {
        progress_bar.set_position((session.report().compute_progress() * 100.0) as u64);
        progress_bar.set_message(describe_items(&session.list_running_stages()).join("; "));
    });
    progress_bar.finish_and_clear();
    session.report().find_failure().map_or(Ok(()), |failure| bail!(failure.describe()))
}
