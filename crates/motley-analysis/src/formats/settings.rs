//! The schema of the settings file. Users may edit it by hand, and omit any field to get its
//! default value.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::str::FromStr;

use motley_cluster::methods;
use motley_table::{aggregation, data, derivation, filter, inference, read};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::document::{Document, MigrationFn};
use super::parse_options::{Aggregate, Typing};
use super::schema::{Schema, define_enum_schema, define_struct_schema, impl_schema_default};
use crate::row_identity::RowSet;
use crate::settings;
use crate::settings::{MethodId, iter_all_parameters};

impl Document for settings::Settings {
    type FileSchema = Settings;

    const KIND_NAME: &str = "settings";
    const HAS_CHECKSUM: bool = false;
    // Versions 2 and 4 only added fields.
    const MIGRATIONS: &[MigrationFn] = &[|_| (), migrate_to_version_3, |_| ()];
}

/// Before version 3, a cluster was identified by its tag alone. That version also changed the
/// recommended method, so only the tags of listed methods still denote the same clusters.
fn migrate_to_version_3(settings: &mut Value) {
    let has_listed_methods =
        settings["methods"].as_array().is_some_and(|methods| !methods.is_empty());
    let format_anchor = |tag: &str| format!("{tag}{}", if has_listed_methods { "" } else { "?" });
    let edits = settings.get_mut("edits").and_then(Value::as_array_mut).into_iter().flatten();
    for edit in edits {
        for pointer in ["/split", "/merge/0", "/merge/1"] {
            if let Some(Value::String(tag)) = edit.pointer_mut(pointer) {
                *tag = format_anchor(tag);
            }
        }
    }
    let output_columns = settings.get_mut("labelling").and_then(Value::as_object_mut);
    if let Some(Value::Object(names)) =
        output_columns.and_then(|options| options.remove("group_names"))
    {
        let create_annotation =
            |(tag, name): (String, Value)| json!({ "group": format_anchor(&tag), "name": name });
        settings["groups"] = names.into_iter().map(create_annotation).collect();
    }
}

define_struct_schema!(#[serde(default, deny_unknown_fields)] Settings for settings::Settings {
    "read" => read: ReadOptions,
    "columns" => columns: BTreeMap<String, ColumnSettings>,
    "only" => only: Vec<String>,
    "derived" => derived: Vec<Derivation>,
    "no_infer" => no_infer: Vec<StringEncoded<inference::Inference>>,
    "truth" => truth: Option<String>,
    "outcomes" => outcomes: Vec<String>,
    "target" => target: Option<String>,
    "totals" => totals: Vec<String>,
    "describe" => describe: Vec<String>,
    "survival" => survival: Option<StringEncoded<settings::Endpoint>>,
    "row_weights" => row_weights: Option<String>,
    "centre_ratings" => centre_ratings: bool,
    "per" => per: Option<String>,
    "pivot" => pivot: Option<Pivot>,
    "as_of" => as_of: Option<StringEncoded<data::IsoDate>>,
    "as_one" => as_one: BTreeSet<String>,
    "in_full" => in_full: BTreeSet<String>,
    "keep_totals" => keep_totals: bool,
    "skip_hidden" => skip_hidden: bool,
    "filters" => filters: Vec<Filter>,
    "set_aside" => set_aside: StringEncoded<RowSet>,
    "balance" => balance: f32,
    "plain" => plain: bool,
    "k" => k: Option<usize>,
    "k_range" => k_range: Option<StringEncoded<settings::ClusterCountRange>>,
    "smallest_group" => smallest_group: Option<StringEncoded<settings::GroupSize>>,
    "methods" => methods: Vec<StringEncoded<MethodId>>,
    "answer" => answer: Option<StringEncoded<MethodId>>,
    "seed" => seed: u64,
    "tuning" => parameters: Parameters,
    "edits" => edits: Vec<Edit>,
    "labelling" => labelling: Labelling,
    "shown" => shown: Option<StringEncoded<MethodId>>,
    "slides" => slides: Vec<StringEncoded<settings::DeckSection>>,
    "title" => title: Option<String>,
    "row_noun" => row_noun: Option<String>,
    "questions" => questions: Option<usize>,
    "rule_count" => rule_count: Option<usize>,
    "blrt" => blrt: bool,
    "groups" => marks: Vec<Mark>,
});

define_struct_schema!(#[serde(deny_unknown_fields)] Mark for settings::Mark {
    "name" => name: Option<String>,
    "colour" => colour: Option<usize>,
    "method" => method: Option<StringEncoded<MethodId>>,
    "group" => group: StringEncoded<settings::Anchor>,
});

define_struct_schema!(#[serde(default)] ReadOptions for read::ReadOptions {
    "separator" => separator: Option<Separator>,
    "header" => header: Option<Header>,
    "sheet" => sheet: Option<String>,
    "encoding" => encoding: Option<StringEncoded<read::Encoding>>,
    "transpose" => transpose: bool,
});

define_struct_schema!(#[serde(deny_unknown_fields)] Derivation for derivation::Derivation {
    "name" => name: String,
    "operation" => operation: StringEncoded<derivation::Operation>,
    "inputs" => inputs: Vec<String>,
    "as_of" => as_of: Option<StringEncoded<data::IsoDate>>,
});

define_struct_schema!(#[serde(deny_unknown_fields)] Pivot for aggregation::Pivot {
    "names" => name_column: String,
    "values" => value_column: String,
});

define_struct_schema!(#[serde(default, deny_unknown_fields)] ColumnSettings for settings::ColumnSettings {
    "typing" => typing: Typing,
    "used" => used: Option<bool>,
    "weight" => weight: f32,
    "edges" => edges: Vec<f64>,
    "label" => label: Option<String>,
    "value_labels" => value_labels: BTreeMap<String, String>,
    "summarise" => aggregates: Option<Vec<Aggregate>>,
});

define_struct_schema!(#[serde(deny_unknown_fields)] Filter for filter::Filter {
    "column" => column: String,
    "test" => relation: Relation,
    "value" => value: String,
});

define_struct_schema!(#[serde(default, deny_unknown_fields)] Labelling for settings::Labelling {
    "names" => names: bool,
    "confidence" => confidence: bool,
    "coordinates" => coordinates: bool,
    "unusual" => unusual: bool,
    "all_methods" => all_methods: bool,
    "alternatives" => alternatives: bool,
    "probabilities" => probabilities: bool,
});

impl_schema_default!(
    Settings for settings::Settings,
    ReadOptions for read::ReadOptions,
    ColumnSettings for settings::ColumnSettings,
    Labelling for settings::Labelling
);

define_enum_schema!(Separator for read::Separator {
    "comma" => Comma,
    "semicolon" => Semicolon,
    "tab" => Tab,
    "bar" => Bar,
    "spaces" => Spaces,
    "aligned" => Aligned,
});

define_enum_schema!(Header for read::Header { "none" => None, "line" => Line(line: usize) });

define_enum_schema!(Relation for filter::Relation {
    "is" => Is,
    "is-not" => IsNot,
    "at-most" => AtMost,
    "at-least" => AtLeast,
    "under" => Under,
    "over" => Over,
});

define_enum_schema!(Edit for settings::Edit {
    "split" => Split(anchor: StringEncoded<settings::Anchor>),
    "merge" => Merge(first: StringEncoded<settings::Anchor>, second: StringEncoded<settings::Anchor>),
});

/// A value that is serialized with `Display` and validated with `FromStr`, as in a link.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[serde(bound = "T: Clone + Display + FromStr<Err: Display>")]
pub(crate) struct StringEncoded<T>(T);

impl<T: Clone> Schema<T> for StringEncoded<T> {
    fn from_inner(inner: &T) -> Self {
        Self(inner.clone())
    }

    fn into_inner(self) -> T {
        self.0
    }
}

impl<T: Display> From<StringEncoded<T>> for String {
    fn from(StringEncoded(value): StringEncoded<T>) -> Self {
        format!("{value:#}")
    }
}

impl<T: FromStr> TryFrom<String> for StringEncoded<T> {
    type Error = T::Err;

    fn try_from(text: String) -> Result<Self, T::Err> {
        text.parse().map(Self)
    }
}

/// Method parameters, serialized as a map from name to text. All are written, so that a changed
/// default cannot affect a saved file.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "BTreeMap<String, String>", try_from = "BTreeMap<String, String>")]
pub(crate) struct Parameters(methods::Parameters);

impl Schema<methods::Parameters> for Parameters {
    fn from_inner(inner: &methods::Parameters) -> Self {
        Self(inner.clone())
    }

    fn into_inner(self) -> methods::Parameters {
        self.0
    }
}

impl From<Parameters> for BTreeMap<String, String> {
    fn from(Parameters(parameters): Parameters) -> Self {
        iter_all_parameters()
            .map(|spec| (spec.name.to_owned(), parameters.get_text(spec).to_owned()))
            .collect()
    }
}

impl TryFrom<BTreeMap<String, String>> for Parameters {
    type Error = settings::SettingsError;

    fn try_from(texts: BTreeMap<String, String>) -> Result<Self, Self::Error> {
        let mut settings = settings::Settings::default();
        for (name, text) in texts {
            settings.set_parameter(&name, text)?;
        }
        Ok(Self(settings.parameters))
    }
}
