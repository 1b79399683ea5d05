//! The coordinate type of plots.

/// A position `[x, y]` or a size `[width, height]`, in CSS pixels.
pub type Point = [f32; 2];
