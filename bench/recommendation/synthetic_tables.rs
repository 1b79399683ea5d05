//! Benchmarks on the tables that the test suite's generators produce, whose verdict is known.

use anyhow::Result;
use itertools::Itertools;
use motley::Verdict;
use motley_test_support::synthetic::{self, LabeledTable};

use crate::known_classes::{ClassResult, load_reference_tables};
use crate::scorecard::{Scorecard, Target, compute_proportion};
use crate::simulated_tables::record_false_claims;

const UNIMODAL_TABLE_COUNT: usize = 60;
const PLANTED_TABLE_COUNT: usize = 70;

/// Records the false claims on real tables whose columns are shuffled independently and converted to
/// normal scores.
///
/// # Errors
/// Returns an error if a table cannot be read or clustered.
pub fn benchmark_shuffled_tables(scorecard: &mut Scorecard) -> Result<()> {
    let results = scorecard.run_tables(&load_reference_tables("real")?, |table| {
        let csv = synthetic::convert_to_normal_scores(&synthetic::shuffle_columns(&table.csv, 0));
        ClassResult::new(&LabeledTable { csv, name: table.name.clone(), k: 1 }, scorecard)
    })?;
    record_false_claims(scorecard, "reference tables with each column permuted", &results);
    Ok(())
}

/// Records the false claims on one cluster whose correlated columns are partly discretized.
///
/// # Errors
/// Returns an error if a table cannot be clustered.
pub fn benchmark_unimodal_tables(scorecard: &mut Scorecard) -> Result<()> {
    let tables = (0..UNIMODAL_TABLE_COUNT).map(synthetic::generate_unimodal_table).collect_vec();
    let results = scorecard.run_tables(&tables, |table| ClassResult::new(table, scorecard))?;
    record_false_claims(scorecard, "factor models cut into categories", &results);
    Ok(())
}

/// Records how many tables with planted clusters get the true k and a `clear` verdict.
///
/// # Errors
/// Returns an error if a table cannot be clustered.
pub fn benchmark_planted_tables(scorecard: &mut Scorecard) -> Result<()> {
    let tables = (0..PLANTED_TABLE_COUNT).map(synthetic::generate_planted_table).collect_vec();
    let results = scorecard.run_tables(&tables, |table| ClassResult::new(table, scorecard))?;
    let is_correct =
        |result: &ClassResult| result.has_true_k && result.run.has_verdict(Verdict::Clear);
    let metric = format!("{} tables of planted clusters: correct k and `clear`", results.len());
    scorecard.record_metric(
        &metric,
        compute_proportion(&results, is_correct),
        "",
        Some(Target::AtLeast(0.9)),
    );
    Ok(())
}
