//! Method hyperparameters. One declaration defines the typed value, the CLI flag, the UI control
//! and the URL key.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

const AUTO_KEYWORD: &str = "auto";

/// A hyperparameter whose values have type `T`.
pub(crate) struct Parameter<T> {
    pub spec: ParameterSpec,
    /// Called only with text that `spec` accepts.
    parse: fn(&str) -> Option<T>,
}

/// The user-facing description of a parameter and of the values that it accepts.
pub struct ParameterSpec {
    pub name: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub default: &'static str,
    pub range: NumericRange,
    /// The keywords that are accepted instead of a number.
    pub keywords: &'static [&'static str],
}

/// The type and inclusive bounds of the numbers that a parameter accepts.
#[derive(Clone, Copy)]
pub enum NumericRange {
    None,
    Integer(usize, usize),
    Real(f64, f64),
}

/// The method parameters that differ from their defaults, by name.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Parameters(BTreeMap<String, String>);

/// A value that a parameter does not accept.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{name} must be {accepted}, not “{given}”.")]
pub struct OutOfRangeError {
    name: &'static str,
    accepted: String,
    given: String,
}

impl<T: FromStr> Parameter<T> {
    /// Creates a parameter whose values are parsed with `FromStr`.
    pub(crate) const fn new(spec: ParameterSpec) -> Self {
        Self { spec, parse: |text| text.parse().ok() }
    }
}

impl<T: FromStr> Parameter<Option<T>> {
    /// Creates a parameter that also accepts `auto`, which parses to `None` and lets the method
    /// select the value.
    pub(crate) const fn new_with_auto(spec: ParameterSpec) -> Self {
        Self {
            spec: ParameterSpec { keywords: &[AUTO_KEYWORD], ..spec },
            parse: |text| Some(text.parse().ok()),
        }
    }
}

impl ParameterSpec {
    /// Describes the accepted values in English, for help and error messages.
    pub fn describe_accepted_values(&self) -> String {
        let range_description = match self.range {
            NumericRange::None => None,
            NumericRange::Integer(min, max) => Some(format!("a whole number from {min} to {max}")),
            NumericRange::Real(min, max) => Some(format!("a number from {min} to {max}")),
        };
        range_description
            .as_deref()
            .into_iter()
            .chain(self.keywords.iter().copied())
            .collect_vec()
            .join(" or ")
    }

    /// Returns the canonical form of `text`, so that equal values compare equal, or `None` if it is
    /// not accepted.
    fn canonicalize_value(&self, text: &str) -> Option<String> {
        fn parse_in_range<T: FromStr + PartialOrd + Display>(
            text: &str,
            min: T,
            max: T,
        ) -> Option<String> {
            text.parse()
                .ok()
                .filter(|value| (min..=max).contains(value))
                .map(|value| value.to_string())
        }
        match self.range {
            _ if self.keywords.contains(&text) => Some(text.to_owned()),
            NumericRange::None => None,
            NumericRange::Integer(min, max) => parse_in_range(text, min, max),
            NumericRange::Real(min, max) => parse_in_range(text, min, max),
        }
    }
}

impl Parameters {
    /// Returns the value of `parameter`, or its default if it is not set.
    pub(crate) fn get<T>(&self, parameter: &Parameter<T>) -> T {
        (parameter.parse)(self.get_text(&parameter.spec))
            .expect("a value accepted by `spec` must parse as `T`")
    }

    #[doc(hidden)]
    pub fn get_text(&self, spec: &ParameterSpec) -> &str {
        self.0.get(spec.name).map_or(spec.default, String::as_str)
    }

    /// Parses `text` and stores it as the value of the parameter that `spec` describes.
    ///
    /// # Errors
    /// Returns [`OutOfRangeError`] if `spec` does not accept `text`.
    pub fn set(&mut self, spec: &ParameterSpec, text: &str) -> Result<(), OutOfRangeError> {
        let Some(value) = spec.canonicalize_value(text) else {
            return Err(OutOfRangeError {
                name: spec.name,
                accepted: spec.describe_accepted_values(),
                given: text.into(),
            });
        };
        if value == spec.default {
            self.0.remove(spec.name);
        } else {
            self.0.insert(spec.name.to_owned(), value);
        }
        Ok(())
    }

    /// Returns a copy in which every parameter outside `specs` has its default, so that a job is
    /// not recomputed when an unrelated parameter changes.
    pub fn filter_by_specs(&self, specs: &[ParameterSpec]) -> Self {
        let mut filtered_parameters = self.clone();
        filtered_parameters.0.retain(|name, _| specs.iter().any(|spec| spec.name == name));
        filtered_parameters
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEPTH_PARAMETER: Parameter<Option<usize>> = Parameter::new_with_auto(ParameterSpec {
        name: "depth",
        label: "",
        help: "",
        default: "5",
        range: NumericRange::Integer(2, 20),
        keywords: &[],
    });

    #[test]
    fn parameters_store_only_non_default_values() {
        let mut parameters = Parameters::default();
        for (text, expected) in [("7", Some(7)), ("auto", None), ("05", Some(5))] {
            parameters.set(&DEPTH_PARAMETER.spec, text).unwrap();
            assert_eq!(
                (
                    parameters.get(&DEPTH_PARAMETER),
                    parameters.filter_by_specs(&[]).get(&DEPTH_PARAMETER)
                ),
                (expected, Some(5))
            );
        }
        assert_eq!(parameters, Parameters::default());
    }

    #[test]
    fn out_of_range_error_names_accepted_values() {
        let error = Parameters::default().set(&DEPTH_PARAMETER.spec, "1").unwrap_err();
        assert_eq!(
            error.to_string(),
            "depth must be a whole number from 2 to 20 or auto, not “1”."
        );
    }
}
