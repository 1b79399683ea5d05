//! Speed and memory benchmarks of Motley in Chromium against Python and R, on the same tables in
//! the same run.
//!
//! `cargo xtask bench [script] [start] [peers] [kernel] [scale] [sampling]` sets up the environment
//! and runs the named benchmarks, or all of them. It requires Linux, because peak memory is read
//! from `/proc`.

mod against_peers;
mod against_script;
mod kernel;
mod memory;
mod peers;
mod sampling;
mod scale;
mod start_up;
mod tables;
mod timing;

use anyhow::{Result, ensure};
use motley_test_support::paths::get_shared_path;

/// The names of the performance targets that were missed.
#[derive(Default)]
struct MissedTargets(Vec<String>);

impl MissedTargets {
    /// Records `target_name` as missed unless `is_met`, and returns the status text for the results
    /// table.
    fn check_target(&mut self, target_name: &str, is_met: bool) -> &'static str {
        self.0.extend((!is_met).then(|| target_name.to_owned()));
        if is_met { "met" } else { "**missed**" }
    }
}

fn main() -> Result<()> {
    ensure!(get_shared_path("").is_dir(), "the directory ../shared does not exist");
    let requested_names: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let is_requested = |name: &str| {
        requested_names.is_empty()
            || requested_names.iter().any(|requested_name| requested_name == name)
    };
    let mut missed_targets = MissedTargets::default();
    let benchmarks: [(_, fn(&mut MissedTargets) -> _); _] = [
        ("script", against_script::run_benchmark),
        ("start", start_up::run_benchmark),
        ("peers", against_peers::run_benchmark),
        ("kernel", |_| kernel::run_benchmark()),
        ("scale", scale::run_benchmark),
        ("sampling", sampling::run_benchmark),
    ];
    for requested_name in &requested_names {
        let is_known = benchmarks.iter().any(|(name, _)| name == requested_name);
        ensure!(is_known, "no benchmark is named `{requested_name}`");
    }
    for (_, run_benchmark) in benchmarks.into_iter().filter(|(name, _)| is_requested(name)) {
        run_benchmark(&mut missed_targets)?;
    }
    ensure!(missed_targets.0.is_empty(), "missed: {}", missed_targets.0.join("; "));
    Ok(())
}
