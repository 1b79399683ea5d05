//! Validates output paths before any work starts, rejecting those that are unwritable or would
//! overwrite an input.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use atomic_write_file::AtomicWriteFile;
use motley_report::export::ExportFormat;
use same_file::Handle;

use super::files::{create_write_context, get_extension, is_standard_stream, resolve_path};

/// Extensions that imply a file format. An output may use one only if it is written in that format.
const FORMAT_EXTENSIONS: &str = "arrow avro bz2 csv db doc docx dta feather gz htm html json jsonl \
    ods orc parquet pdf png pptx rds sas7bdat sav sql sqlite tsv xls xlsb xlsm xlsx xml xz zip zst";

/// An input file that must be protected from being overwritten.
pub struct InputFile<'a> {
    pub path: &'a Path,
    /// The only export format that may overwrite this file, because it writes an updated version of
    /// it.
    pub updated_by: Option<ExportFormat>,
}

/// A file that the command will write.
pub struct OutputFile {
    pub path: PathBuf,
    /// The valid extensions for the output's format, or `None` if the file name is generated.
    pub extensions: Option<&'static [&'static str]>,
    pub format: Option<ExportFormat>,
}

impl<'a> InputFile<'a> {
    /// Creates an input at `path` that no output may overwrite.
    pub fn new(path: &'a Path) -> Self {
        Self { path, updated_by: None }
    }
}

/// Checks each of `outputs` against `inputs` and the file system.
///
/// # Errors
/// Returns an error if an output would overwrite an input or another output, has the extension of
/// another format, or is not writable.
pub fn check_outputs(inputs: &[InputFile], outputs: &[OutputFile]) -> Result<()> {
    let mut resolved_paths = Vec::new();
    for output in outputs {
        check_output(output, inputs, &mut resolved_paths)
            .with_context(|| create_write_context(&output.path))?;
    }
    Ok(())
}

/// Checks `output`. `resolved_paths` contains the paths of the outputs checked so far, and this
/// output's path is appended to it.
fn check_output(
    output: &OutputFile,
    inputs: &[InputFile],
    resolved_paths: &mut Vec<PathBuf>,
) -> Result<()> {
    let OutputFile { path, extensions, format } = output;
    let (resolved_path, extension) = (resolve_path(path)?, get_extension(path));
    if !is_standard_stream(path)
        && let Some(identity) = identify_file(path)
    {
        let is_overwritten = |input: &InputFile| {
            let is_update = input.updated_by.is_some() && input.updated_by == *format;
            !is_update && identify_file(input.path).as_ref() == Some(&identity)
        };
        ensure!(
            !inputs.iter().any(is_overwritten),
            "it would overwrite an input. Give it another name."
        );
    }
    ensure!(
        !resolved_paths.contains(&resolved_path),
        "it is given for two outputs. Give each its own name."
    );
    if let Some(extensions) = extensions
        && FORMAT_EXTENSIONS.split(' ').any(|known_extension| known_extension == extension)
        && !extensions.contains(&&*extension)
    {
        bail!(
            "this output is not a .{extension} file. End its name in .{}.",
            extensions.join(" or .")
        );
    }
    match fs::metadata(&resolved_path) {
        _ if is_standard_stream(path) => {}
        Ok(metadata) if metadata.is_dir() => bail!("it is a folder. Add a file name."),
        Ok(metadata) if !metadata.is_file() => return Ok(()),
        Ok(metadata) if metadata.permissions().readonly() => {
            bail!("it is read-only. Give it another name.")
        }
        _ => AtomicWriteFile::open(&resolved_path)?.discard()?,
    }
    resolved_paths.push(resolved_path);
    Ok(())
}

/// Returns a handle that identifies the regular file at `path` across links, or the source of
/// standard input if `path` is `-`.
fn identify_file(path: &Path) -> Option<Handle> {
    match is_standard_stream(path) {
        true => Handle::stdin().ok(),
        // Opening a named pipe would block.
        false => path.is_file().then(|| Handle::from_path(path).ok()).flatten(),
    }
}
