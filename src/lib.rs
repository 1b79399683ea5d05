//! Motley clusters a table of numeric and categorical columns, assesses whether the clusters are
//! real, and describes each cluster by its distinguishing features.
//!
//! ```
//! use motley::{Column, Settings, Table, Verdict};
//!
//! // Rows 0 to 39 are students, and rows 40 to 59 are pensioners.
//! let is_pensioner = |row: u32| row >= 40;
//! let ages = (0..60).map(|row| f64::from(if is_pensioner(row) { 68 } else { 19 } + row % 7));
//! let trips = (0..60).map(|row| f64::from(if is_pensioner(row) { 2 } else { 15 } + row % 5));
//! let tickets = (0..60).map(|row| if is_pensioner(row) { "paper" } else { "app" });
//! let table = Table::new([
//!     Column::numbers("age", ages),
//!     Column::numbers("trips", trips),
//!     Column::categories("ticket", tickets),
//! ])?;
//!
//! let clustering = motley::cluster(&table, &Settings::default())?;
//! assert_eq!(clustering.verdict, Some(Verdict::Clear));
//! assert_eq!((clustering.groups.len(), clustering.groups[0].size), (2, 40));
//! assert!(clustering.groups[1].name.starts_with("Older"));
//! assert_eq!(clustering.labels[59], Some(1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`cluster_by`] runs one method, and [`cluster_file`] parses a file in any supported format. The
//! same table, settings and seed give the same clusters in the library, the web page and the CLI.

#![warn(missing_docs)]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod clustering;
mod error;
#[doc(hidden)]
pub mod runner;
#[cfg(feature = "writers")]
#[doc(hidden)]
pub mod writers;

pub use clustering::{Clustering, Group, cluster, cluster_by, cluster_file};
pub use error::{Error, ErrorKind};
pub use motley_analysis::settings::{
    Anchor, ColumnSettings, DeckSection, Edit, Endpoint, GroupSize, Labelling, Mark, MethodId,
    Settings, UnknownMethod,
};
pub use motley_cluster::recommendation::{Structure, Verdict};
pub use motley_table::aggregation::{Aggregate, Pivot};
pub use motley_table::data::{
    Column, Cycle, CycleUnit, IsoDate, Kind, Table, TableError, UnknownChoice, Values,
};
pub use motley_table::derivation::{Derivation, Operation};
pub use motley_table::filter::{Filter, Relation};
pub use motley_table::inference::Inference;
pub use motley_table::read::{
    DateOrder, DecimalMark, Encoding, Header, Listing, ReadOptions, Separator, Typing,
    UnitConversion,
};
