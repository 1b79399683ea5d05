//! Preprocessing. Every transform is fitted once and can then be applied to any rows.
//!
//! A [`Preprocessor`] converts columns to *prepared rows*: min-max scaled numeric values followed
//! by category codes. A [`Sample`] holds the unique prepared rows that methods are fitted on, and
//! an [`Encoding`] transforms prepared rows to one method's feature space.

mod bins;
mod centering;
mod encoding;
mod feature;
mod gaussianizing;
mod indicators;
mod preprocessor;
pub mod redundancy;
mod sample;
mod standardizer;
mod tail_compression;
mod unique_rows;

pub use bins::{BinCount, Bins};
pub use centering::CenteredRating;
pub use encoding::Encoding;
pub use feature::{CategoricalFeature, ColumnScale, NumericFeature};
pub use gaussianizing::{
    CategoricalTransform, GaussianizingTransform, MonotonicTransform, NumericTransform,
};
pub use indicators::{Indicator, IndicatorEncoder, RARE_LEVEL_PROPORTION};
pub use preprocessor::{FeatureSpec, MissingColumnError, Preprocessor};
pub use sample::Sample;
pub use standardizer::Standardizer;
pub use tail_compression::TailCompression;
pub use unique_rows::UniqueRows;
