//! Measures peak resident memory, in megabytes, through `/proc`.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

/// The standard output, elapsed time and peak memory of a finished process.
pub struct ProcessResult {
    pub output: String,
    pub seconds: f64,
    pub peak_megabytes: f64,
}

fn read_status_field(process_id: u32, field: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process_id}/status")).ok()?;
    status
        .lines()
        .find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse().ok())
}

fn read_peak_megabytes(process_id: u32) -> Option<f64> {
    Some(read_status_field(process_id, "VmHWM:")? / 1024.0)
}

/// Returns the largest peak memory among the renderer processes started by this program. The page
/// and all its workers share that renderer.
pub fn read_renderer_peak_megabytes() -> f64 {
    let is_descendant = |process_id: &u32| {
        let mut ancestors = std::iter::successors(Some(*process_id), |&child| {
            Some(read_status_field(child, "PPid:")? as u32)
        });
        ancestors.any(|ancestor| ancestor == std::process::id())
    };
    let is_renderer = |process_id: &u32| {
        fs::read_to_string(format!("/proc/{process_id}/cmdline"))
            .is_ok_and(|line| line.contains("--type=renderer"))
    };
    let processes = fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    processes
        .filter(is_renderer)
        .filter(is_descendant)
        .filter_map(read_peak_megabytes)
        .fold(0.0, f64::max)
}

/// Runs `command` to completion, polling its peak memory every 20 ms.
///
/// # Errors
/// Returns an error if `command` cannot start or exits with a failure status.
pub fn run_and_measure(command: &mut Command) -> Result<ProcessResult> {
    let start = Instant::now();
    let mut child = command
        .stdout(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot start {command:?}"))?;
    let (process_id, mut output, mut peak_megabytes) = (child.id(), String::new(), 0.0);
    let mut pipe = child.stdout.take().context("the child process has no stdout pipe")?;
    let seconds = thread::scope(|scope| {
        let reader =
            scope.spawn(|| pipe.read_to_string(&mut output).map(|_| start.elapsed().as_secs_f64()));
        while !reader.is_finished() {
            peak_megabytes = read_peak_megabytes(process_id).unwrap_or(peak_megabytes);
            thread::sleep(Duration::from_millis(20));
        }
        reader.join().expect("the stdout reader thread must not panic")
    })?;
    ensure!(child.wait()?.success(), "{command:?} failed");
    Ok(ProcessResult { output, seconds, peak_megabytes })
}
