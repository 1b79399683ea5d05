//! Runs SQL scripts on real database engines, with one isolated instance per test. `cargo xtask
//! test` installs SQLite, PostgreSQL and DuckDB; `cargo xtask test-spark` runs the tests on Spark
//! instead.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use motley_report::export::SqlDialect;
use tempfile::TempDir;

/// A database engine that executes SQL scripts through its command-line client.
pub enum Database {
    Sqlite,
    DuckDb,
    /// The path of the `spark-sql` executable.
    Spark(PathBuf),
    /// A server that listens only on a Unix socket in this directory.
    PostgreSql(TempDir),
}

impl Database {
    /// Returns Spark alone if `SPARK_SQL` is set. Otherwise starts a temporary PostgreSQL server,
    /// and returns it with SQLite and DuckDB.
    pub fn start_all() -> Vec<Self> {
        if let Some(program) = std::env::var_os("SPARK_SQL") {
            return vec![Self::Spark(program.into())];
        }
        let directory = TempDir::new().unwrap();
        if is_root() {
            run_command(Command::new("chown").arg("nobody").arg(directory.path()), "");
        }
        run_command(
            build_server_command("initdb", &directory).args([
                "--auth=trust",
                "--username=test",
                "--encoding=UTF8",
                "--no-locale",
                "--no-sync",
            ]),
            "",
        );
        let options = format!("-c listen_addresses= -c jit=off -k {}", directory.path().display());
        run_command(
            build_server_command("pg_ctl", &directory).args([
                "start",
                "--wait",
                "--log=log",
                "-o",
                &options,
            ]),
            "",
        );
        vec![Self::Sqlite, Self::PostgreSql(directory), Self::DuckDb]
    }

    pub fn get_dialect(&self) -> SqlDialect {
        match self {
            Self::Sqlite => SqlDialect::Sqlite,
            Self::PostgreSql(_) => SqlDialect::PostgreSql,
            Self::DuckDb => SqlDialect::DuckDb,
            Self::Spark(_) => SqlDialect::Spark,
        }
    }

    /// Executes `script` and returns its standard output, one line per result row.
    ///
    /// # Errors
    /// Returns the command and its standard error if the client exits with a failure status.
    pub fn run_script(&self, script: &str) -> Result<String, String> {
        match self {
            Self::Sqlite => try_run_command(Command::new("sqlite3").arg("-bail"), script),
            Self::DuckDb => try_run_command(
                Command::new("duckdb").args(["-bail", "-list", "-noheader"]),
                script,
            ),
            Self::Spark(program) => {
                // Spark writes its catalog to the working directory.
                let directory = TempDir::new().unwrap();
                std::fs::write(directory.path().join("script.sql"), script).unwrap();
                let mut spark = Command::new(program);
                spark.args([
                    "--master",
                    "local[1]",
                    "-c",
                    "spark.ui.enabled=false",
                    "-S",
                    "-f",
                    "script.sql",
                ]);
                try_run_command(
                    spark.env("SPARK_LOCAL_IP", "127.0.0.1").current_dir(&directory),
                    "",
                )
            }
            Self::PostgreSql(directory) => {
                let mut psql = Command::new("psql");
                psql.args([
                    "-XqAt",
                    "--set=ON_ERROR_STOP=1",
                    "--username=test",
                    "--dbname=postgres",
                    "--host",
                ])
                .arg(directory.path());
                try_run_command(psql.env("PGCLIENTENCODING", "UTF8"), script)
            }
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Self::PostgreSql(directory) = self {
            let _ = build_server_command("pg_ctl", directory)
                .args(["stop", "--mode=immediate"])
                .output();
        }
    }
}

fn is_root() -> bool {
    run_command(Command::new("id").arg("-u"), "") == "0\n"
}

/// Builds a command for the PostgreSQL server program `name`, with its data under `directory`.
/// Debian installs these programs outside `PATH`. They refuse to run as root, so root runs them as
/// `nobody`.
fn build_server_command(name: &str, directory: &TempDir) -> Command {
    let debian_versions = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let program = debian_versions
        .map(|version| version.path().join("bin").join(name))
        .filter(|path| path.is_file())
        .max()
        .unwrap_or(PathBuf::from(name));
    let mut command = Command::new(if is_root() { "setpriv" } else { "env" });
    command.args(is_root().then_some(["--reuid=nobody", "--clear-groups"]).into_iter().flatten());
    command.arg(program).current_dir(directory).env("PGDATA", directory.path().join("data"));
    command
}

fn run_command(command: &mut Command, input: &str) -> String {
    try_run_command(command, input).unwrap()
}

fn try_run_command(command: &mut Command, input: &str) -> Result<String, String> {
    let mut script = tempfile::NamedTempFile::new().unwrap();
    script.write_all(input.as_bytes()).unwrap();
    let output = command.stdin(Stdio::from(script.reopen().unwrap())).output();
    let output = output.unwrap_or_else(|error| {
        panic!("{command:?} did not start ({error}); `cargo xtask test` installs it")
    });
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout).unwrap()),
        false => Err(format!("{command:?}: {:.1500}", String::from_utf8_lossy(&output.stderr))),
    }
}
