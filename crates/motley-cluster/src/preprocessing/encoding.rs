//! Transforms from prepared rows to the feature space of a clustering method.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Bins, GaussianizingTransform, IndicatorEncoder, Standardizer};
use crate::linalg::matrix::Matrix;
use crate::linalg::pca::PrincipalAxes;

/// A fitted transform from prepared rows to a method's feature space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Encoding {
    Prepared,
    Standardized(Standardizer),
    Binned(Bins),
    Indicators(IndicatorEncoder),
    /// Indicator columns, with missing values imputed by the column mean, projected onto principal
    /// axes.
    Projected(IndicatorEncoder, PrincipalAxes),
    Gaussianized(GaussianizingTransform),
}

impl Encoding {
    /// Returns `prepared_rows` in the encoded feature space. [`Encoding::Prepared`] borrows them
    /// unchanged.
    pub fn transform<'a>(&self, prepared_rows: &'a Matrix) -> Cow<'a, Matrix> {
        Cow::Owned(match self {
            Self::Prepared => return Cow::Borrowed(prepared_rows),
            Self::Standardized(standardizer) => standardizer.transform(prepared_rows),
            Self::Gaussianized(gaussianizer) => gaussianizer.transform(prepared_rows),
            Self::Binned(bins) => bins.transform(prepared_rows),
            Self::Indicators(indicators) => indicators.transform(prepared_rows),
            Self::Projected(indicators, axes) => {
                axes.transform_sparse(&indicators.transform_sparse(prepared_rows))
            }
        })
    }
}
