//! PowerPoint export (.pptx, 16:9) with editable text, tables and charts.

mod chart;
mod fill;
mod layout;
mod presentation;
mod shapes;
mod slides;
mod text;

use std::io::Write;

pub use slides::describe_deck_section;

use super::{ExportContext, ExportError};

/// Writes the slide deck for `context` to `writer`.
///
/// # Errors
/// Returns an error if chart data exceeds a worksheet limit or writing fails.
pub(crate) fn write_deck(
    context: &ExportContext,
    writer: &mut impl Write,
) -> Result<(), ExportError> {
    presentation::write_presentation(&slides::build_slides(context), writer)
}
