//! Implements `--pictures`, which writes every plot as SVG and PNG and every table as TSV.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use motley_report::export::plots::PlotFiles;

use super::files;
use crate::writers::write_pictures;

/// Lists every file that [`write_plot_files`] may create in `directory`.
pub fn list_paths(directory: &Path) -> Vec<PathBuf> {
    let plots = PlotFiles::list_plot_names()
        .flat_map(|name| [format!("{name}.svg"), format!("{name}.png")]);
    let tables = PlotFiles::TABLE_NAMES.map(|name| format!("{name}.tsv"));
    plots.chain(tables).map(|name| directory.join(name)).collect()
}

/// Writes each plot as SVG and PNG, and each table as TSV, to `directory`.
///
/// # Errors
/// Returns an error if a plot cannot be rasterized or a file cannot be written.
pub fn write_plot_files(directory: &Path, plot_files: &PlotFiles) -> Result<()> {
    write_pictures(plot_files, |name, bytes| {
        files::write_output(&directory.join(name), |writer| writer.write_all(bytes))
    })
}
