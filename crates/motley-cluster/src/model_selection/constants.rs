//! The constants of the Gaussian mixture's transforms and feature selection.

// Numeric transforms

/// A column is discrete or zero-inflated, rather than continuous, if one value has more than this
/// proportion of the rows. Not tuned.
pub(crate) const FREQUENT_VALUE_PROPORTION: f64 = 0.1;
/// A frequent value is a point mass if it is this many times as frequent as the next. Not tuned.
pub(crate) const POINT_MASS_FREQUENCY_RATIO: f64 = 3.0;
/// A discrete column whose mode exceeds this proportion is not modeled as Gaussian. Ratings stay
/// below it.
pub(crate) const MAX_GAUSSIAN_MODE_PROPORTION: f64 = 0.4;
/// The z-score beyond which an isolated value is an outlier. A normal distribution exceeds it once
/// in 1.7 million.
pub(crate) const OUTLIER_Z_SCORE: f64 = 5.0;
/// Fewer extreme values than this are outliers, which a component must not describe.
pub(crate) const MIN_ROWS_PER_CLUSTER: usize = 5;
/// The minimum variance of a standardized column, which allows clusters 100 standard deviations
/// apart.
pub(crate) const MIN_VARIANCE: f64 = 1e-4;
/// A column whose resolution exceeds this proportion of its standard deviation is too coarse for
/// the bimodality test.
pub(crate) const MAX_RELATIVE_RESOLUTION: f64 = 0.11;

// Feature selection

/// The probability of finding an association among independent columns, by the Bonferroni bound.
pub(crate) const FAMILYWISE_ALPHA: f64 = 0.01;
/// The probability that a noise column passes screening and is left for BIC to assess. Tuned.
pub(crate) const SCREENING_ALPHA: f64 = 0.4;
/// A categorical column is redundant if a numeric column explains more than this proportion of its
/// entropy.
pub(crate) const MAX_EXPLAINED_ENTROPY_PROPORTION: f64 = 0.5;
/// The likelihood has no column weights, so a column whose user weight is below this proportion of
/// the largest is omitted. Not tuned.
pub(crate) const MIN_RELATIVE_COLUMN_WEIGHT: f32 = 1.0 / 16.0;
/// The z-score of a density dip that makes a column bimodal. 300 windows are tested.
pub(crate) const UNIVARIATE_DIP_Z_THRESHOLD: f64 = 3.5;
