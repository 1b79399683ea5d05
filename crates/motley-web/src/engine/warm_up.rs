//! JIT warm-up. Browsers compile a WebAssembly function on its first call and optimize it once it
//! is hot. All workers share the compiled code, so one worker clusters the sample tables while the
//! user selects a file.

use std::io;

use motley_analysis::pipeline::{ComputationGoal, JobSpec};
use motley_analysis::scheduler::{JobFailure, JobOutput, ScheduledJob};
use motley_analysis::session::Session;
use motley_analysis::settings::{Labelling, Settings};
use motley_report::export::{ExportFormat, ExportOptions};
use motley_report::text::generate_cluster_names;
use motley_table::read::SourceTable;

use super::protocol::encode_payload;
use crate::samples::SampleTable;

/// Sample names, each with an optional column to upweight. Together they cover numeric,
/// categorical, missing and rating values. An upweighted column triggers the latent class strategy,
/// which many real tables need but no sample uses by default.
const WARM_UP_SAMPLES: [(&str, Option<&str>); 4] =
    [("penguins", None), ("customers", None), ("survey", None), ("patients", Some("age"))];

/// Clusters and exports each of `WARM_UP_SAMPLES`, discarding the output.
pub fn run_warm_up() {
    for (name, weighted_column) in WARM_UP_SAMPLES {
        let output_columns = Labelling { names: true, ..Labelling::default() };
        let mut settings = Settings { labelling: output_columns, ..Settings::default() };
        if let Some(column) = weighted_column {
            settings.column_mut(column).weight = 2.0;
        }
        let sample =
            SampleTable::find_by_name(name).expect("`WARM_UP_SAMPLES` must name built-in samples");
        let Ok(source_table) = SourceTable::from_bytes(sample.csv.as_bytes(), &settings.read)
        else {
            continue;
        };
        let mut session = Session::new(
            source_table,
            settings,
            ComputationGoal { needs_embeddings: true, ..ComputationGoal::SELECTED_CLUSTERING },
            generate_cluster_names,
        );
        while let Some(ScheduledJob { id: job, spec: job_spec }) = session.dispatch_next_job() {
            session.finish_job(
                job,
                JobSpec::run_encoded(job_spec.to_bytes())
                    .map(JobOutput::Encoded)
                    .map_err(JobFailure::Worker),
                0.0,
            );
        }
        encode_payload(&(session.report(), session.build_table_report()));
        _ = ExportFormat::Csv.write_to(&mut session, &ExportOptions::default(), &mut io::sink());
    }
}
