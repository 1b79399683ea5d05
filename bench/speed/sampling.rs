//! Measures how much the loss increases when a method is fitted on a sample instead of on all rows.

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use motley_analysis::pipeline::ComputationGoal;
use motley_analysis::session::Session;
use motley_analysis::settings::{MethodId, Settings};
use motley_cluster::linalg::matrix::Matrix;
use motley_cluster::linalg::simd::SimdArray;
use motley_cluster::methods::FitTask;
use motley_cluster::model::{Classifier, Model};
use motley_cluster::preprocessing::Sample;
use motley_cluster::random::Seed;
use motley_report::text::{DescribedError, generate_cluster_names};
use motley_table::read::{ReadOptions, SourceTable};
use motley_test_support::paths::get_shared_path;

use crate::MissedTargets;

/// The name, file stem and k of each dataset.
const LARGE_DATASETS: [(&str, &str, usize); 3] =
    [("Adult", "adult-full", 2), ("Bank marketing", "bank-full", 2), ("Diamonds", "diamonds", 5)];
/// The methods that minimize a loss function.
const LOSS_MINIMIZING_METHODS: [&str; 5] = ["gower", "famd", "one-hot", "k-modes", "k-prototypes"];
const MAX_RELATIVE_LOSS_INCREASE: f64 = 0.02;

/// Prints each method's relative loss increase and records missed targets in `missed_targets`.
///
/// # Errors
/// Returns an error if a table cannot be read or clustered.
pub fn run_benchmark(missed_targets: &mut MissedTargets) -> Result<()> {
    println!(
        "\n| Dataset | `{}` | Target: at most +2% |\n|---|--:|--:|--:|--:|--:|---|",
        LOSS_MINIMIZING_METHODS.join("` | `")
    );
    for (name, file_stem, k) in LARGE_DATASETS {
        let source_table = SourceTable::from_bytes(
            &std::fs::read(get_shared_path(&format!("data/large/{file_stem}.csv")))?,
            &ReadOptions::default(),
        )
        .map_err(DescribedError)?;
        let settings =
            Settings { truth: source_table.column_names().last().cloned(), ..Settings::default() };
        let session = Session::new(
            source_table,
            settings.clone(),
            ComputationGoal::COMPARISON,
            generate_cluster_names,
        );
        let prepared_data = session.get_prepared_data().context("the table cannot be clustered")?;
        let rows = Matrix::from_rows(
            prepared_data.preprocessor.column_count(),
            prepared_data.chunks.iter().flat_map(|chunk| chunk.iter()),
        );
        let full_sample = prepared_data.sample.with_rows(
            rows,
            prepared_data.weights.clone(),
            prepared_data.frequencies.clone(),
        );

        let compute_loss_increase = |method: &str| -> Result<f64> {
            let method: MethodId = method.parse()?;
            let create_task =
                |sample| FitTask::new(sample, Some(k), &settings.parameters, Seed(settings.seed));
            let sampled_fit = (method.fit)(&FitTask {
                candidate_rows: Some(&prepared_data.candidate_rows),
                ..create_task(&prepared_data.sample)
            });
            Ok(compute_loss(&sampled_fit.model, &full_sample)?
                / compute_loss(&(method.fit)(&create_task(&full_sample)).model, &full_sample)?
                - 1.0)
        };
        let loss_increases: Vec<_> =
            LOSS_MINIMIZING_METHODS.into_iter().map(compute_loss_increase).try_collect()?;
        let status = missed_targets.check_target(
            &format!("sampling {name}"),
            loss_increases.iter().all(|&increase| increase <= MAX_RELATIVE_LOSS_INCREASE),
        );
        println!(
            "| {name}, k = {k} | {} | {status} |",
            loss_increases.iter().map(|increase| format!("{:+.1}%", 100.0 * increase)).join(" | ")
        );
    }
    Ok(())
}

fn compute_loss(model: &Model, sample: &Sample) -> Result<f64> {
    let Classifier::NearestCenter { metric, centers } = &model.classifier else {
        bail!("`model` must have a nearest-center classifier")
    };
    let distance_kernel = metric.build_kernel(&model.encoding.transform(&sample.rows));
    let min_distances = centers
        .iter()
        .map(|center| distance_kernel.compute_distances(center))
        .reduce(|a, b| a.compute_elementwise_min(&b));
    Ok(min_distances
        .context("`model` must have at least one center")?
        .compute_weighted_sum(&SimdArray::from_slice(&sample.weights)))
}
