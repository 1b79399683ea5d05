//! Runs the CLI, whose output the page's downloads must equal.

use std::path::Path;
use std::process::Command;

/// Runs `motley cluster` on `table` with `flags`, and returns the contents of the `--out` file.
/// Adds `--names`, because the page exports cluster names by default.
pub fn run_cli_cluster(table: &Path, flags: &[&str]) -> Vec<u8> {
    let output_directory = tempfile::tempdir().unwrap();
    let output_path = output_directory.path().join("out.csv");
    let mut command = Command::new(env!("CARGO_BIN_EXE_motley"));
    let output = command
        .arg("cluster")
        .arg(table)
        .args(flags)
        .args(["--names", "--out"])
        .arg(&output_path)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    std::fs::read(output_path).unwrap()
}
