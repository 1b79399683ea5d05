//! The persistent formats: settings, model and project files, and links. Every release reads those
//! of all earlier releases.
//!
//! File schemas are declared here, separately from the in-memory types, which may change freely. An
//! old file is migrated as JSON, one version at a time, before it is deserialized. No other module
//! depends on format versions.

mod command;
mod document;
pub mod link;
mod model;
mod parse_options;
mod project;
mod schema;
mod settings;

pub use command::format_command;
pub use document::{Document, DocumentCorruption, DocumentError};
