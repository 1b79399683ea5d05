//! The trait that every plot implements.

use plotters::prelude::DrawingBackend;

use super::{Canvas, DrawResult, Marker, Point, Theme};

/// A plot that can be drawn on any plotters backend.
pub trait Plot {
    /// Returns the scatter markers, which lie below all other elements. They are too numerous to
    /// draw individually on an HTML canvas, so the caller chooses how to render them.
    fn build_markers(&self, _size: Point, _theme: Theme) -> Vec<Marker> {
        Vec::new()
    }

    /// Draws everything except the scatter markers on `canvas`.
    ///
    /// # Errors
    /// Returns the backend's error if drawing fails.
    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> DrawResult<B>;
}
