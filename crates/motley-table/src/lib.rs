//! The typed table, the parsing and inference that create it from a file, row filters, derived
//! columns, and aggregation by an identifier.

#![warn(unreachable_pub)]

pub mod aggregation;
pub mod data;
pub mod derivation;
pub mod filter;
pub mod inference;
pub mod line_numbers;
pub mod list_syntax;
pub mod name_words;
mod provenance;
pub mod read;
