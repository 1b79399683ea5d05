//! Lints the Python code, and tests and benchmarks the Python package.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools;

const PACKAGE_DIRECTORY: &str = "crates/motley-python";

/// Runs Ruff on all Python code, and mypy on all but the package's tests.
///
/// # Errors
/// Returns an error if a linter cannot be installed or reports a problem.
pub fn run_linters(sh: &Shell) -> Result<()> {
    let (programs, python) = (tools::install_python_linters(sh)?, tools::ensure_test_python(sh)?);
    cmd!(sh, "{programs}/ruff check --no-cache bench tests {PACKAGE_DIRECTORY}").run()?;
    cmd!(sh, "{programs}/ruff format --no-cache --check bench tests {PACKAGE_DIRECTORY}").run()?;
    cmd!(
        sh,
        "{programs}/mypy --strict --ignore-missing-imports --cache-dir target/mypy bench tests"
    )
    .run()?;
    let _directory = sh.push_dir(PACKAGE_DIRECTORY);
    cmd!(sh, "{programs}/mypy --python-executable {python} --cache-dir ../../target/mypy-package python examples")
        .run()?;
    Ok(())
}

/// Builds the extension module into the package's source directory, and runs the tests that match
/// `filter`.
///
/// # Errors
/// Returns an error if the build or a test fails.
pub fn run_tests(sh: &Shell, filter: Option<String>) -> Result<()> {
    let python = tools::ensure_test_python(sh)?;
    // With a test target, the features are those of `cargo test --workspace`, whose artifacts are
    // then reused. maturin would select other features, and compile every crate again.
    cmd!(sh, "cargo build --locked --workspace --lib --bins --test command_line").run()?;
    let target_directory = sh.var_os("CARGO_TARGET_DIR").map_or("target".into(), PathBuf::from);
    let artifacts = sh.current_dir().join(target_directory).join("debug");

    let _directory = sh.push_dir(PACKAGE_DIRECTORY);
    let module = "python/motley/_native.abi3.so";
    // Overwriting the file in place would crash a process that has it loaded.
    sh.remove_path(module)?;
    sh.copy_file(artifacts.join(format!("{DLL_PREFIX}motley_python{DLL_SUFFIX}")), module)?;
    let filter = filter.map(|filter| format!("-k={filter}"));
    Ok(cmd!(sh, "{python} -m pytest --quiet {filter...}")
        .env("PYTHONPATH", sh.current_dir().join("python"))
        // scikit-learn skips its array API check without this.
        .env("SCIPY_ARRAY_API", "1")
        .env("MOTLEY", artifacts.join(format!("motley{EXE_SUFFIX}")))
        .run()?)
}

/// Installs the package with pip in the environment of `python`, which has the baselines, and
/// times it against them.
///
/// # Errors
/// Returns an error if the installation fails or a target is missed.
pub fn run_benchmark(sh: &Shell, python: &Path) -> Result<()> {
    cmd!(sh, "{python} -m pip install --quiet ./{PACKAGE_DIRECTORY}").run()?;
    Ok(cmd!(sh, "{python} bench/speed/python_package.py")
        // These variables would restrict NumPy to slower BLAS kernels than it selects by default.
        .env_remove("OPENBLAS_CORETYPE")
        .env_remove("OPENBLAS_L2_SIZE")
        .run()?)
}
