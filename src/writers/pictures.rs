//! Converts a session's plots to SVG and PNG files, and its tables to TSV files.

use anyhow::{Context, Result};
use motley_report::export::plots::PlotFiles;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{self, fontdb};

/// PNG pixels per SVG user unit.
const PNG_SCALE: f32 = 2.0;
/// The first installed font in this list is used for the generic `sans-serif` family.
const PREFERRED_FONTS: [&str; 6] =
    ["Segoe UI", "Helvetica", "Arial", "Noto Sans", "Liberation Sans", "DejaVu Sans"];

/// Calls `save_file` with the name and contents of each plot as SVG and PNG, and of each table as TSV.
///
/// # Errors
/// Returns an error if a plot cannot be rasterized or `save_file` fails.
pub fn write_pictures(
    PlotFiles { svgs, tables }: &PlotFiles,
    mut save_file: impl FnMut(String, &[u8]) -> Result<()>,
) -> Result<()> {
    let fonts = usvg::FontdbResolver::new(load_font_database);
    let resolvers = usvg::Resolvers { font: &fonts, ..usvg::Resolvers::default() };

    for (name, svg) in svgs {
        save_file(format!("{name}.svg"), svg.as_bytes())?;
        let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers)?;
        let [width, height] =
            [tree.size().width(), tree.size().height()].map(|side| (side * PNG_SCALE) as u32);
        let mut pixels = Pixmap::new(width, height).context("a picture has no size")?;
        resvg::render(&tree, Transform::from_scale(PNG_SCALE, PNG_SCALE), &mut pixels.as_mut());
        save_file(format!("{name}.png"), &pixels.encode_png()?)?;
    }
    tables.iter().try_for_each(|(name, text)| save_file(format!("{name}.tsv"), text.as_bytes()))
}

fn load_font_database() -> fontdb::Database {
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    let families: Vec<_> =
        fonts.faces().flat_map(|face| &face.families).map(|(name, _)| name.clone()).collect();
    let preferred_family =
        PREFERRED_FONTS.iter().find_map(|&font| families.iter().find(|&family| family == font));
    fonts.set_sans_serif_family(preferred_family.or(families.first()).map_or("", String::as_str));
    fonts
}
