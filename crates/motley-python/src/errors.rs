//! Converts the library's errors to Python exceptions.

use std::fmt::Display;

use motley_report::text::Describe;
use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

/// Creates a `ValueError` with the user-facing description of `error`.
pub fn describe_error(error: impl Describe) -> PyErr {
    PyValueError::new_err(error.describe())
}

/// Creates a `ValueError` with `message`.
pub fn create_value_error(message: impl Display) -> PyErr {
    PyValueError::new_err(message.to_string())
}
