//! Measures the accuracy, reproducibility and calibration of the recommended clustering.
//!
//! `cargo xtask bench recommendation` generates the tables and runs all benchmarks. After that,
//! `cargo bench --bench recommendation [-- [--quick] [--tables] [PART...]]` runs a subset. `--quick`
//! uses every fourth table and skips the test half, and `--tables` prints a line for each table
//! outside the test half.

mod alternatives;
mod collections;
mod known_classes;
mod perturbation;
mod real_tables;
mod run;
mod scorecard;
mod simulated_tables;
mod synthetic_tables;

use anyhow::{Result, ensure};

use crate::scorecard::Scorecard;

type BenchmarkFunction = fn(&mut Scorecard) -> Result<()>;

const NAMED_BENCHMARKS: [(&str, BenchmarkFunction); 10] = [
    ("design", real_tables::benchmark_design_half),
    ("test", real_tables::benchmark_test_half),
    ("reference", known_classes::benchmark_reference_tables),
    ("non-gaussian", simulated_tables::benchmark_non_gaussian_tables),
    ("gaussian", simulated_tables::benchmark_gaussian_tables),
    ("shapes", known_classes::benchmark_shape_tables),
    ("shuffled", synthetic_tables::benchmark_shuffled_tables),
    ("unimodal", synthetic_tables::benchmark_unimodal_tables),
    ("planted", synthetic_tables::benchmark_planted_tables),
    ("alternatives", alternatives::benchmark_alternatives),
];

fn main() -> Result<()> {
    let (flags, requested_names): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with("--"));
    let has_flag = |flag: &str| flags.iter().any(|given| given == flag);
    let mut scorecard = Scorecard::new(has_flag("--quick"), has_flag("--tables"));
    for requested_name in &requested_names {
        let is_known = NAMED_BENCHMARKS.iter().any(|(name, _)| name == requested_name);
        ensure!(is_known, "no benchmark is named `{requested_name}`");
    }
    for (name, benchmark) in NAMED_BENCHMARKS {
        let is_default = name != "test" || !scorecard.is_quick;
        if requested_names.contains(&name.into()) || requested_names.is_empty() && is_default {
            benchmark(&mut scorecard)?;
        }
    }
    scorecard.finish()
}
