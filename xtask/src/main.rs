//! Builds, serves and tests Motley, and installs the required tools. Run it as `cargo xtask`.

mod assemble;
mod packages;
mod python;
mod releases;
mod samples;
mod tools;

use std::env;
use std::path::Path;

use anyhow::{Context, Result};
use xshell::{Cmd, Shell, cmd};

use crate::tools::WASM_TARGET;

xflags::xflags! {
    /// Builds, serves and tests Motley, and installs the required tools.
    cmd xtask {
        /// Serve the page, and rebuild it when a source file changes.
        cmd serve {
            /// The port on localhost; 8080 by default.
            optional --port port: u16
            /// Use a lower optimization level for faster rebuilds.
            optional --quick
        }
        /// Write the site to dist/, and the single-file build to dist/motley.html.
        cmd build {
            /// Use a lower optimization level for faster rebuilds.
            optional --quick
        }
        /// Run the linters, the native tests, the Python tests and the browser tests.
        cmd test {}
        /// Build the Python extension module, and run only the Python tests.
        cmd test-python {
            /// Run the tests that match this pytest `-k` expression.
            optional filter: String
        }
        /// Build the site and run only the browser tests.
        cmd test-browser {
            /// Run the tests whose names contain this text.
            optional filter: String
            /// Use a lower optimization level for faster rebuilds.
            optional --quick
        }
        /// Run the SQL export tests on a local Spark.
        cmd test-spark {}
        /// Benchmark accuracy and speed against the Python and R baselines.
        cmd bench {
            /// Any of recommendation, script, start, peers, python, kernel, scale and sampling; all by default.
            repeated parts: String
        }
        /// Regenerate the synthetic tables in samples/.
        cmd samples {}
        /// Assemble the site from Trunk's output. Trunk runs this as a post-build hook.
        cmd assemble {}
    }
}

fn main() -> Result<()> {
    let sh = Shell::new()?;
    let xtask_directory = env::var_os("CARGO_MANIFEST_DIR").context("run this as `cargo xtask`")?;
    sh.change_dir(Path::new(&xtask_directory).join(".."));

    match Xtask::from_env_or_exit().subcommand {
        XtaskCmd::Serve(Serve { port, quick }) => {
            let port = port.unwrap_or(8080).to_string();
            Ok(create_trunk_command(&sh, "serve", quick)?.args(["--port", &port]).run()?)
        }
        XtaskCmd::Build(Build { quick }) => Ok(create_trunk_command(&sh, "build", quick)?.run()?),
        XtaskCmd::Test(Test) => {
            use packages::{CHROMIUM, FIREFOX, LIBREOFFICE, POPPLER, POSTGRESQL, SQLITE, WEBKIT};
            packages::ensure_installed(
                &sh,
                &[CHROMIUM, FIREFOX, WEBKIT, LIBREOFFICE, POPPLER, POSTGRESQL, SQLITE],
            )?;
            run_linters(&sh)?;
            run_native_tests(&sh)?;
            python::run_tests(&sh, None)?;
            run_browser_tests(&sh, None, false)
        }
        XtaskCmd::TestPython(TestPython { filter }) => python::run_tests(&sh, filter),
        XtaskCmd::TestBrowser(TestBrowser { filter, quick }) => {
            run_browser_tests(&sh, filter, quick)
        }
        XtaskCmd::TestSpark(TestSpark) => {
            let (program, path) = tools::ensure_spark_sql(&sh)?;
            let tests = cmd!(
                sh,
                "cargo test --locked --workspace --test exporting -- --include-ignored sql::"
            );
            Ok(tests.env("SPARK_SQL", program).env("PATH", path).run()?)
        }
        XtaskCmd::Bench(Bench { parts }) => run_benchmarks(&sh, &parts),
        XtaskCmd::Samples(Samples) => Ok(samples::generate_samples()
            .iter()
            .try_for_each(|(path, text)| sh.write_file(path, text))?),
        XtaskCmd::Assemble(Assemble) => {
            let staging_directory = env::var_os("TRUNK_STAGING_DIR")
                .context("only Trunk runs this step; use `cargo xtask build`")?;
            sh.change_dir(staging_directory);
            assemble::assemble_site(&sh)
        }
    }
}

fn create_trunk_command<'a>(sh: &'a Shell, action: &str, is_quick: bool) -> Result<Cmd<'a>> {
    tools::ensure_wasm_target(sh)?;
    let trunk = tools::ensure_trunk(sh)?;
    let path = tools::build_path_with_wasm_bindgen(sh)?;
    let profile = is_quick.then_some("--cargo-profile=site-quick");
    Ok(cmd!(sh, "{trunk} {action} --skip-version-check {profile...}")
        .env("PATH", path)
        // Trunk rejects any `NO_COLOR` value other than `true` or `false`, but the conventional
        // value is `1`.
        .env_remove("NO_COLOR"))
}

fn run_linters(sh: &Shell) -> Result<()> {
    tools::ensure_linters(sh)?;
    tools::ensure_wasm_target(sh)?;
    cmd!(sh, "cargo fmt --all --check").run()?;
    // `cargo fmt` skips these files, because a macro declares their modules.
    let methods = sh.read_dir("crates/motley-cluster/src/methods")?;
    cmd!(sh, "rustfmt --check --edition 2024 {methods...}").run()?;
    cmd!(sh, "cargo fmt --check --manifest-path .fuzz/Cargo.toml").run()?;
    let programs = tools::ensure_node_modules(sh)?.join(".bin");
    cmd!(sh, "{programs}/biome lint --error-on-warnings --skip=style/noDescendingSpecificity xtask/offline.js xtask/start.js style crates/motley-report/src/export")
        .run()?;
    for (scope, script) in [("webworker", "xtask/offline.js"), ("dom", "xtask/start.js")] {
        cmd!(
            sh,
            "{programs}/tsc --allowJs --checkJs --noEmit --strict --lib es2022,{scope} {script}"
        )
        .run()?;
    }

    python::run_linters(sh)?;

    let native_targets = ["--workspace", "--all-targets"].as_slice();
    // `--all-targets` omits a test target that runs only when it is selected by name.
    let browser_tests = &["--workspace", "--test=browser"];
    // With the `site` profile, clippy and the build share the compiled Leptos macros.
    let wasm_targets = &[
        "--target",
        WASM_TARGET,
        "--profile=site",
        "-pmotley-web",
        "-pmotley-web-readers",
        "-pmotley-unpack",
        "-pmotley-kernel",
    ];
    // The library alone, without the features that dev-dependencies enable.
    let public_api = &["-pmotley", "--lib"];
    for targets in [native_targets, browser_tests, public_api, wasm_targets] {
        cmd!(sh, "cargo clippy --locked {targets...} -- --deny warnings").run()?;
    }
    cmd!(sh, "cargo doc --locked -pmotley --lib --no-deps")
        .env("RUSTDOCFLAGS", "--deny warnings")
        .run()?;
    Ok(())
}

fn run_benchmarks(sh: &Shell, parts: &[String]) -> Result<()> {
    let python = tools::ensure_benchmark_python(sh)?;
    let is_requested = |name: &str| parts.is_empty() || parts.iter().any(|part| part == name);
    let speed_parts: Vec<_> = parts
        .iter()
        .filter(|part| !["recommendation", "python"].contains(&part.as_str()))
        .collect();
    let mut speed_result = match parts.is_empty() || !speed_parts.is_empty() {
        true => run_speed_benchmarks(sh, &python, &speed_parts),
        false => Ok(()),
    };
    if is_requested("python") {
        speed_result = speed_result.and(python::run_benchmark(sh, &python));
    }
    if is_requested("recommendation") {
        // The procedure was designed on the simulators' seeds 0 to 4.
        for arguments in [
            "../shared/reference/simulate.py target/benchmark-tables/gaussian --seed 20",
            "../shared/reference/simulate_non_gaussian.py target/benchmark-tables/non-gaussian --seed 20 --each 15",
            "bench/recommendation/export_rdatasets.py target/benchmark-tables/rdatasets",
        ] {
            sh.cmd(&python).args(arguments.split(' ')).run()?;
        }
        cmd!(sh, "cargo bench --locked --bench recommendation").run()?;
    }
    speed_result
}

fn run_speed_benchmarks(sh: &Shell, python: &Path, parts: &[&String]) -> Result<()> {
    packages::ensure_installed(sh, &[packages::CHROMIUM])?;
    if parts.is_empty() || parts.iter().any(|part| *part == "peers") {
        packages::ensure_installed(sh, &[packages::R_CLUSTER])?;
    }
    create_trunk_command(sh, "build", false)?.run()?;
    cmd!(sh, "cargo build --locked --release -pmotley --target-dir target").run()?;
    cmd!(sh, "cargo build --locked --target {WASM_TARGET} --profile site -pmotley-kernel --target-dir target").run()?;
    // The measured binaries are built above. The benchmark harness does not need a release build.
    let harness = cmd!(sh, "cargo bench --locked --profile dev --bench speed -- {parts...}");
    Ok(harness
        .env("PEERS_PYTHON", python)
        .env("MOTLEY", sh.current_dir().join("target/release/motley"))
        .run()?)
}

/// Runs every native test, except that those that need `../shared` stay ignored if it is absent.
fn run_native_tests(sh: &Shell) -> Result<()> {
    let _path = sh.push_env("PATH", tools::build_path_with_duckdb(sh)?);
    let include_ignored = get_include_ignored_flag(sh);
    cmd!(sh, "cargo test --locked --workspace -- {include_ignored...}").run()?;
    if include_ignored.is_none() {
        // The ignored tests of this binary need only the databases and LibreOffice.
        cmd!(sh, "cargo test --locked --workspace --test exporting -- --ignored").run()?;
    }
    Ok(())
}

fn run_browser_tests(sh: &Shell, filter: Option<String>, is_quick: bool) -> Result<()> {
    packages::ensure_installed(sh, &[packages::CHROMIUM, packages::FIREFOX, packages::WEBKIT])?;
    let _axe =
        sh.push_env("AXE_SCRIPT", tools::ensure_node_modules(sh)?.join("axe-core/axe.min.js"));
    let _path = sh.push_env("PATH", tools::build_path_with_geckodriver(sh)?);
    create_trunk_command(sh, "build", is_quick)?.run()?;
    let include_ignored = get_include_ignored_flag(sh);
    Ok(cmd!(
        sh,
        "cargo test --locked --workspace --test browser -- {include_ignored...} {filter...}"
    )
    .run()?)
}

/// Returns `--include-ignored` if the reference datasets exist. Tests that need them are marked as
/// ignored if they were absent at the first build.
fn get_include_ignored_flag(sh: &Shell) -> Option<&'static str> {
    sh.path_exists("../shared/data").then_some("--include-ignored")
}
