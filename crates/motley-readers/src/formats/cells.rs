//! Converts decoded values and appends them to the cells of a variable.

use crate::{CellValues, ReaderError, SizeLimits};

/// Converts `number` through its shortest decimal form, which gives 5.1 where a cast gives
/// 5.099999904632568.
pub fn widen_to_f64(number: f32) -> f64 {
    if number.fract() == 0.0 {
        number.into()
    } else {
        number.to_string().parse().unwrap_or(f64::NAN)
    }
}

impl CellValues {
    /// Appends `number`. `None` appends a missing value to cells of any type.
    pub(super) fn push_number(&mut self, number: Option<f64>) {
        match self {
            Self::Numbers(values) | Self::Dates(values) | Self::Times(values) => {
                values.push(number.filter(|value| value.is_finite()).unwrap_or(f64::NAN));
            }
            Self::Texts(texts) => texts.push(""),
        }
    }

    /// Appends `text`, or a missing value if the cells are not text.
    ///
    /// # Errors
    /// Returns an error if the text already stored exceeds `limits.max_bytes`.
    pub(super) fn push_text(&mut self, text: &str, limits: SizeLimits) -> Result<(), ReaderError> {
        match self {
            Self::Texts(texts) if texts.byte_count() > limits.max_bytes => {
                return Err(ReaderError::TooManyBytes);
            }
            Self::Texts(texts) => texts.push(text),
            _ => self.push_number(None),
        }
        Ok(())
    }
}
