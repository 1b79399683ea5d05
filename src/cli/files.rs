//! File input and output for the CLI. Regular files are replaced atomically, and `-` denotes a
//! standard stream.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use motley_analysis::formats::Document;
use motley_analysis::session::TableFile;
use motley_report::export::{ExportError, TypedTable};
use motley_report::text::DescribedError;
use motley_table::read::check_file_size;
use motley_table::read::limits::MAX_FILE_BYTES;

use super::atomic_file::write_atomically;
use crate::writers::encode_parquet;

/// Returns whether `path` is `-`, which denotes standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Returns the lowercase extension of `path`, or an empty string if it has none.
pub fn get_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Reads all bytes of `path`, or of standard input up to one byte past the size limit.
///
/// # Errors
/// Returns an error if the file is unreadable or exceeds the size limit.
pub fn read_input(path: &Path) -> Result<Vec<u8>> {
    let read_bytes = || {
        if !is_standard_stream(path) {
            check_file_size(fs::metadata(path)?.len()).map_err(DescribedError)?;
            return Ok(fs::read(path)?);
        }
        let mut bytes = Vec::new();
        io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        anyhow::Ok(bytes)
    };
    read_bytes().with_context(|| create_read_context(path))
}

/// Opens `path` for streaming.
///
/// # Errors
/// Returns an error if the file cannot be opened.
pub fn open_input(path: &Path) -> Result<Box<dyn Read>> {
    if is_standard_stream(path) {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).with_context(|| create_read_context(path))?))
}

/// Reads the table at `path`, or returns a project's `embedded_table` if `path` is `None`.
///
/// # Errors
/// Returns an error if reading fails or both arguments are `None`.
pub fn load_table_file(
    path: Option<&Path>,
    embedded_table: Option<TableFile>,
) -> Result<TableFile> {
    match path {
        Some(path) => Ok(TableFile { name: path.display().to_string(), bytes: read_input(path)? }),
        None => embedded_table
            .context("the project does not contain its table. Pass the table's file too."),
    }
}

/// Reads and parses the JSON document at `path`.
///
/// # Errors
/// Returns an error if the file is unreadable or is not a valid `D`.
pub fn read_document<D: Document>(path: &Path) -> Result<D> {
    D::from_json(&read_input(path)?)
        .map_err(DescribedError)
        .with_context(|| create_read_context(path))
}

/// Error context that names the input file that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}", .0.display())]
pub struct ReadErrorContext(PathBuf);

/// Creates the error context for a failure to read `path`.
pub fn create_read_context(path: &Path) -> ReadErrorContext {
    ReadErrorContext(path.to_owned())
}

/// Calls `write` with a buffered writer for `path`. A regular file is replaced atomically, so it is
/// unchanged on failure.
///
/// # Errors
/// Returns the error from `write`, or any I/O error.
pub fn write_output<T, E: Into<anyhow::Error>>(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&mut dyn Write>) -> Result<T, E>,
) -> Result<T> {
    let write_to = |target: &mut dyn Write| {
        let mut writer = BufWriter::new(target);
        let output = write(&mut writer).map_err(Into::into)?;
        writer.flush()?;
        anyhow::Ok(output)
    };
    let try_write = || match fs::metadata(path) {
        _ if is_standard_stream(path) => write_to(&mut io::stdout().lock()),
        // A pipe or a device cannot be replaced.
        Ok(metadata) if !metadata.is_file() => write_to(&mut File::create(path)?),
        _ => write_atomically(&resolve_path(path)?, write_to),
    };
    // Streamed input can fail during a write; such an error keeps its read context.
    try_write().map_err(|error| {
        if error.is::<ReadErrorContext>() {
            error
        } else {
            error.context(create_write_context(path))
        }
    })
}

/// Writes `table` to `path` as Parquet. `input_bytes` is the file that it was read from.
///
/// # Errors
/// Returns an error if the table cannot be encoded, or any I/O error.
pub fn write_parquet_output(path: &Path, table: &TypedTable, input_bytes: Vec<u8>) -> Result<()> {
    write_output(path, |writer| anyhow::Ok(writer.write_all(&encode_parquet(table, input_bytes)?)?))
}

/// Returns the canonical form of `path`, whose last component need not exist.
///
/// # Errors
/// Returns an error if `path` has no file name or its parent directory does not exist.
pub fn resolve_path(path: &Path) -> Result<PathBuf> {
    if let Ok(resolved_path) = fs::canonicalize(path) {
        return Ok(resolved_path);
    }
    let path = std::path::absolute(path)?;
    let (directory, name) =
        path.parent().zip(path.file_name()).context("the path has no file name.")?;
    let describe_missing_directory = || format!("there is no folder {}.", directory.display());
    Ok(fs::canonicalize(directory).ok().with_context(describe_missing_directory)?.join(name))
}

/// Creates the error context for a failure to write `path`.
pub fn create_write_context(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Returns whether `error` is a broken pipe, which is expected when a consumer such as `head` exits
/// early.
pub fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(ExportError::Io(cause)) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
