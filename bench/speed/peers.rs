//! Runs the Python and R reference implementations.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use motley_test_support::paths::get_shared_path;
use serde::Deserialize;

use crate::memory;

const FASTER_PAM_SCRIPT: &str = r#"
data <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE); k <- nlevels(data[[ncol(data)]]); library(cluster)
cat(median(replicate(3, system.time(pam(daisy(data[-ncol(data)], metric = "gower"), k, variant = "faster"))[["elapsed"]])))
"#;

const TRUSTWORTHINESS_SCRIPT: &str = r#"
import sys, pandas, umap
from sklearn.manifold import trustworthiness
table = pandas.read_csv(sys.argv[1])
numeric_columns = table.iloc[:, : int(sys.argv[2])]
standardized = (numeric_columns - numeric_columns.mean()) / numeric_columns.std(ddof=0)
embeddings = umap.UMAP(random_state=0, n_jobs=1).fit_transform(standardized), table[["map_x", "map_y"]]
print([float(trustworthiness(standardized, embedding, n_neighbors=15)) for embedding in embeddings])
"#;

/// The output of `reference/peers.py` for one table. The timings exclude file reading and
/// compilation.
#[derive(Deserialize)]
pub struct PythonResults {
    pub seconds: BTreeMap<String, f64>,
    pub ari: BTreeMap<String, f64>,
    errors: BTreeMap<String, String>,
    #[serde(skip)]
    pub peak_megabytes: f64,
}

/// Runs the Python implementations of `methods` on `table`.
///
/// # Errors
/// Returns an error if the script or any method fails.
pub fn run_python_peers(table: &Path, methods: &[&str]) -> Result<PythonResults> {
    let mut command = create_python_command()?;
    command
        .arg(get_shared_path("reference/peers.py"))
        .arg(table)
        .args(["--methods", &methods.join(",")]);
    let run = memory::run_and_measure(&mut command)?;
    let results: PythonResults = serde_json::from_str(&run.output)?;
    ensure!(results.errors.is_empty(), "a peer failed: {:?}", results.errors);
    Ok(PythonResults { peak_megabytes: run.peak_megabytes, ..results })
}

/// Returns scikit-learn's trustworthiness of two embeddings of the first `numeric_count` columns of
/// `labeled_path`: umap-learn's, and the one stored in the file.
///
/// # Errors
/// Returns an error if the script fails.
pub fn compute_trustworthiness(labeled_path: &Path, numeric_count: usize) -> Result<[f64; 2]> {
    let mut command = create_python_command()?;
    command
        .args(["-W", "ignore", "-c", TRUSTWORTHINESS_SCRIPT])
        .arg(labeled_path)
        .arg(numeric_count.to_string());
    Ok(serde_json::from_str(&memory::run_and_measure(&mut command)?.output)?)
}

/// Returns the seconds that `reference/quick.py` takes from `table` to a labeled file, excluding
/// imports.
///
/// # Errors
/// Returns an error if the script fails.
pub fn time_baseline_script(table: &Path) -> Result<f64> {
    let (mut command, output_file) = (create_python_command()?, tempfile::NamedTempFile::new()?);
    command.arg(get_shared_path("reference/quick.py")).arg(table).arg(output_file.path());
    Ok(memory::run_and_measure(&mut command)?.output.trim().parse()?)
}

fn create_python_command() -> Result<Command> {
    let python = std::env::var_os("PEERS_PYTHON").context("run this as `cargo xtask bench`")?;
    let mut command = Command::new(python);
    // These variables would restrict NumPy to slower BLAS kernels than it selects by default.
    command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
    Ok(command)
}

/// Returns the median seconds that R takes for `daisy` and FasterPAM on `table`.
///
/// # Errors
/// Returns an error if `Rscript` fails.
pub fn time_r_faster_pam(table: &Path) -> Result<f64> {
    Ok(memory::run_and_measure(Command::new("Rscript").args(["-e", FASTER_PAM_SCRIPT]).arg(table))?
        .output
        .trim()
        .parse()?)
}
