//! Converts the estimator's parameters to settings.

use std::fmt::Display;
use std::str::FromStr;

use itertools::Itertools;
use motley_analysis::formats::Document;
use motley_analysis::settings::{MethodId, Settings};
use motley_table::data::Kind;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::errors::{create_value_error, describe_error};

/// The estimator's parameters. Text values are written as for the command line's flags, and an
/// absent value leaves the base settings unchanged.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Parameters {
    /// The base settings: a settings file, or the JSON object under its `settings` key.
    settings: Option<String>,
    n_clusters: Option<String>,
    methods: Option<Vec<String>>,
    is_comparison: bool,
    seed: Option<u64>,
    columns: Option<Vec<String>>,
    ignore: Vec<String>,
    outcomes: Vec<String>,
    target: Option<String>,
    column_types: Vec<(String, String)>,
    column_weights: Vec<(String, f32)>,
    min_cluster_size: Option<String>,
    plain: bool,
    method_params: Vec<(String, String)>,
    weight_column: Option<String>,
    truth_column: Option<String>,
}

impl Parameters {
    /// Returns the base settings with the other parameters applied.
    ///
    /// # Errors
    /// Returns a `ValueError` that names the invalid parameter and its value.
    pub fn into_settings(self) -> PyResult<Settings> {
        let mut settings =
            self.settings.as_deref().map(parse_settings).transpose()?.unwrap_or_default();
        if let Some(text) = &self.n_clusters {
            settings.set_cluster_count(Some(parse_parameter("n_clusters", text)?));
        }
        if let Some(text) = &self.min_cluster_size {
            settings.smallest_group = Some(parse_parameter("min_cluster_size", text)?);
        }
        if let Some(names) = &self.methods {
            let methods: Vec<MethodId> =
                names.iter().map(|name| parse_parameter("method", name)).try_collect()?;
            (settings.methods, settings.answer) = match methods[..] {
                [method] if MethodId::SEARCHED.contains(&method) => (Vec::new(), Some(method)),
                [MethodId::RECOMMENDED] if !self.is_comparison => (Vec::new(), None),
                _ => (methods, None),
            };
        }
        if let Some(names) = self.columns {
            settings.choose_columns(names);
        }
        for name in &self.ignore {
            settings.column_mut(name).used = Some(false);
        }
        for (name, text) in &self.column_types {
            let kind = parse_parameter(&format!("column_types[{name:?}]"), text)?;
            settings.column_mut(name).typing.kind = Some(kind);
        }
        for (name, weight) in &self.column_weights {
            settings.column_mut(name).weight = *weight;
        }
        for (name, text) in &self.method_params {
            settings.set_parameter(name, text).map_err(create_value_error)?;
        }
        if let Some(name) = &self.weight_column {
            // Weights such as 0 and 1, or 999, are neither levels nor missing-value codes.
            let parse_options = &mut settings.column_mut(name).typing;
            (parse_options.kind, parse_options.gap_markers) =
                (Some(Kind::Number), Some(Vec::new()));
        }
        settings.outcomes.extend(self.outcomes);
        settings.labelling.all_methods |= self.is_comparison;
        Ok(Settings {
            seed: self.seed.unwrap_or(settings.seed),
            target: self.target.or(settings.target),
            plain: self.plain || settings.plain,
            row_weights: self.weight_column.or(settings.row_weights),
            truth: self.truth_column.or(settings.truth),
            ..settings
        })
    }
}

/// Parses `text`, the value of the parameter `name`.
///
/// # Errors
/// Returns a `ValueError` that names both.
pub fn parse_parameter<T: FromStr<Err: Display>>(name: &str, text: &str) -> PyResult<T> {
    text.parse().map_err(|error| create_value_error(format!("invalid {name} {text:?}: {error}")))
}

fn parse_settings(text: &str) -> PyResult<Settings> {
    let document = match text.parse::<Value>() {
        Ok(content) if content.get("format").is_none() => {
            let version = Settings::CURRENT_VERSION;
            &json!({ "format": "motley-settings", "version": version, "settings": content })
                .to_string()
        }
        _ => text,
    };
    Settings::from_json(document.as_bytes()).map_err(describe_error)
}
