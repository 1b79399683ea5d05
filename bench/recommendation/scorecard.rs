//! Prints the results as a Markdown table, and checks them against their targets.

use std::fmt::Display;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;

/// `--quick` uses one table in this many.
const QUICK_STEP: usize = 4;

/// A bound that a result must meet.
#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

/// The options of a benchmark run, and the names of its missed targets.
pub struct Scorecard {
    pub is_quick: bool,
    is_verbose: bool,
    missed_targets: Vec<String>,
}

impl Scorecard {
    /// Creates a scorecard and prints its header.
    pub fn new(is_quick: bool, is_verbose: bool) -> Self {
        println!("| Measure | Motley | Baseline | Target |\n|---|---|---|---|");
        Self { is_quick, is_verbose, missed_targets: Vec::new() }
    }

    /// Applies `run_table` to `tables` in parallel, or to a subset of them in a quick run.
    ///
    /// # Errors
    /// Returns the first error of `run_table`.
    pub fn run_tables<T: Sync, R: Send>(
        &self,
        tables: &[T],
        run_table: impl Fn(&T) -> Result<R> + Sync + Send,
    ) -> Result<Vec<R>> {
        let step = if self.is_quick { QUICK_STEP } else { 1 };
        tables.par_iter().step_by(step).map(run_table).collect()
    }

    /// Prints the `result` for one table, if that was requested.
    pub fn print_table_result(&self, table_name: &str, result: impl Display) {
        if self.is_verbose {
            eprintln!("{table_name:30} {result}");
        }
    }

    /// Prints a row for `metric`. `baseline` describes the result of an alternative, if any.
    pub fn record_metric(
        &mut self,
        metric: &str,
        actual: f64,
        baseline: &str,
        target: Option<Target>,
    ) {
        let status = target.map(|target| {
            let (bound, is_met) = match target {
                Target::AtLeast(bound) => (format!("at least {bound}"), actual >= bound),
                Target::AtMost(bound) => (format!("at most {bound}"), actual <= bound),
            };
            self.missed_targets.extend((!is_met).then(|| metric.to_owned()));
            format!("{bound}, {}", if is_met { "met" } else { "**missed**" })
        });
        println!("| {metric} | {actual:.3} | {baseline} | {} |", status.unwrap_or_default());
    }

    /// Checks the targets, unless the run was too small to judge them.
    ///
    /// # Errors
    /// Returns an error that names the missed targets.
    pub fn finish(self) -> Result<()> {
        let is_passed = self.is_quick || self.missed_targets.is_empty();
        ensure!(is_passed, "missed: {}", self.missed_targets.iter().join("; "));
        Ok(())
    }
}

/// Returns the proportion of `items` that satisfy `predicate`.
pub fn compute_proportion<T>(items: &[T], predicate: impl Fn(&T) -> bool) -> f64 {
    items.iter().filter(|item| predicate(item)).count() as f64 / items.len() as f64
}
