//! The output of an analysis: user-facing text, plots, exported files and JSON summaries.

#![warn(unreachable_pub)]

pub mod export;
pub mod json;
pub mod plot;
pub mod presentation;
pub mod text;
