//! Encodes settings in a URL fragment, such as `#k=4&truth=position&method=gower,famd`.
//!
//! Per-column settings are written as `type.COLUMN=category`. A link without `v` has version 1.

use std::str::FromStr;

use itertools::Itertools;
use motley_table::filter::Filter;
use motley_table::list_syntax::{
    PairSyntaxError, join_list, join_pairs, join_recodes, split_list, split_pairs, split_recodes,
};

use crate::settings::{
    Anchor, ColumnSettings, Mark, MatchBy, MethodId, Settings, SettingsError, UnknownMethod,
    iter_all_parameters,
};

const CURRENT_VERSION: u32 = 4;
/// The keys that are valid without a value.
pub(super) const BOOLEAN_KEYS: &[&str] = &[
    "plain",
    "keep-totals",
    "skip-hidden",
    "centre-ratings",
    "all-methods",
    "transpose",
    "alternatives",
    "probabilities",
    "blrt",
];

/// The reason that a link's settings are invalid.
#[derive(Clone, Debug, PartialEq)]
pub enum LinkError {
    NewerVersion,
    InvalidValue {
        key: String,
        value: String,
    },
    /// The value of a `where` key is not a filter condition.
    InvalidCondition(String),
    /// The value of `aside` cannot be parsed, with the error of `RowSet::from_str`.
    InvalidRowSet(&'static str),
    /// The value of `rename` has no `=`.
    InvalidName,
    /// The value of `colour` has no `=`.
    InvalidColor,
    InvalidLabels(PairSyntaxError),
    UnknownMethod(UnknownMethod),
    /// The key is that of no setting, or of a method parameter whose value is invalid.
    InvalidParameter(SettingsError),
    UnknownColumnKey(String),
}

/// A setting that a link omits because it contains cell values.
#[derive(Clone, Debug, PartialEq)]
pub enum OmittedSetting {
    Filter { column: String },
    ExcludedRows,
    Survival,
    Column { column: String, field: ColumnField },
    Edits,
    ClusterNames,
}

/// A column setting that contains cell values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColumnField {
    LevelOrder,
    MissingMarkers,
    BinEdges,
    Label,
    ValueLabels,
    BinaryCode,
    Recodes,
}

/// Settings encoded as a URL fragment, with a list of what it omits and reveals.
#[derive(Clone, Debug, PartialEq)]
pub struct SettingsLink {
    /// The URL fragment, without the leading `#`.
    pub fragment: String,
    pub omitted_settings: Vec<OmittedSetting>,
    /// The column names and the sheet name that the fragment contains.
    pub names: Vec<String>,
}

fn parse_pairs(fragment: &str) -> form_urlencoded::Parse<'_> {
    form_urlencoded::parse(fragment.trim_start_matches('#').as_bytes())
}

/// Returns the name of the built-in dataset that `fragment` opens with its `sample` key, if any.
pub fn get_builtin_dataset_name(fragment: &str) -> Option<String> {
    parse_pairs(fragment).find(|(key, _)| key == "sample").map(|(_, name)| name.into_owned())
}

/// Returns the format version of the link `fragment`, if it states one.
pub fn get_version(fragment: &str) -> Option<u32> {
    parse_pairs(fragment).find(|(key, _)| key == "v")?.1.parse().ok()
}

/// Returns the part of `fragment` that applies to the user's own table, which is empty if it names
/// a built-in dataset.
pub fn get_user_table_fragment(fragment: &str) -> &str {
    if get_builtin_dataset_name(fragment).is_some() { "" } else { fragment.trim_start_matches('#') }
}

/// Returns the default settings with the changes that `fragment` specifies.
///
/// # Errors
/// Returns an error if a key is unknown, a value is invalid, or the link has a newer version.
pub fn parse_settings(fragment: &str) -> Result<Settings, LinkError> {
    let mut settings = Settings::default();
    // The version is checked first, since a newer version would explain any other error.
    for (key, value) in parse_pairs(fragment).sorted_by_key(|(key, _)| key != "v") {
        match key.split_once('.') {
            Some(("where", column)) => Filter::on(column, &value)
                .map(|filter| settings.filters.push(filter))
                .ok_or_else(|| LinkError::InvalidCondition(value.to_string())),
            Some(("rename", method)) => parse_value("rename", method)
                .and_then(|method| parse_name_annotation(&value, Some(method)))
                .map(|annotation| settings.marks.push(annotation)),
            Some((key, column)) => apply_column_setting(settings.column_mut(column), key, &value),
            None => apply_setting(&mut settings, &key, &value),
        }?;
    }
    // Version 3 changed the recommended method, so a tag from version 2 may now denote another
    // cluster.
    if settings.methods.is_empty()
        && parse_pairs(fragment).any(|(key, value)| key == "v" && value == "2")
    {
        let to_stale_anchor =
            |anchor: &Anchor| Anchor { known_by: MatchBy::StaleTag, ..anchor.clone() };
        settings.edits = settings.edits.iter().map(|edit| edit.map(to_stale_anchor)).collect();
    }
    Ok(settings)
}

fn apply_setting(settings: &mut Settings, key: &str, value: &str) -> Result<(), LinkError> {
    match key {
        "v" if parse_value::<u32>(key, value)? > CURRENT_VERSION => {
            return Err(LinkError::NewerVersion);
        }
        "v" | "sample" => {}
        "k" if value == "auto" => settings.set_cluster_count(None),
        "k" => settings.set_cluster_count(Some(parse_value(key, value)?)),
        "target" => settings.target = Some(value.to_owned()),
        "rule-count" => settings.rule_count = Some(parse_value(key, value)?),
        "blrt" => settings.blrt = is_enabled(value),
        "alternatives" => settings.labelling.alternatives = is_enabled(value),
        "probabilities" => settings.labelling.probabilities = is_enabled(value),
        "only" => settings.only.extend(split_list(value)),
        "derive" => settings.derived.push(parse_value(key, value)?),
        "no-infer" => {
            for inference in split_list(value) {
                settings.no_infer.insert(parse_value(key, &inference)?);
            }
        }
        "slides" => {
            for section in split_list(value) {
                settings.slides.insert(parse_value(key, &section)?);
            }
        }
        "pivot" => settings.pivot = Some(parse_value(key, value)?),
        "transpose" => settings.read.transpose = is_enabled(value),
        "truth" => settings.truth = Some(value.to_owned()),
        "outcome" => settings.outcomes.push(value.to_owned()),
        "total" => settings.totals.push(value.to_owned()),
        "describe" => settings.describe.push(value.to_owned()),
        "survival" => settings.survival = Some(parse_value(key, value)?),
        "row-weights" => settings.row_weights = Some(value.to_owned()),
        "centre-ratings" => settings.centre_ratings = is_enabled(value),
        "per" => settings.per = Some(value.to_owned()),
        "as-of" => settings.as_of = Some(parse_value(key, value)?),
        "row-noun" => settings.row_noun = Some(value.to_owned()),
        "title" => settings.title = Some(value.to_owned()),
        "questions" => settings.questions = Some(parse_value(key, value)?),
        "as-one" => _ = settings.as_one.insert(value.to_owned()),
        "in-full" => _ = settings.in_full.insert(value.to_owned()),
        "keep-totals" => settings.keep_totals = is_enabled(value),
        "skip-hidden" => settings.skip_hidden = is_enabled(value),
        "encoding" => settings.read.encoding = Some(parse_value(key, value)?),
        "aside" => settings.set_aside = value.parse().map_err(LinkError::InvalidRowSet)?,
        "smallest" => settings.smallest_group = Some(parse_value(key, value)?),
        "edit" => settings.edits.push(parse_value(key, value)?),
        "rename" => settings.marks.push(parse_name_annotation(value, None)?),
        "colour" => settings.marks.push(parse_color_annotation(value)?),
        "answer" => settings.answer = Some(parse_value(key, value)?),
        "shown" => settings.shown = Some(parse_value(key, value)?),
        "method" => {
            let methods: Result<Vec<MethodId>, _> = value.split(',').map(str::parse).collect();
            settings.methods.extend(methods.map_err(LinkError::UnknownMethod)?);
        }
        "ignore" | "use" => settings.column_mut(value).used = Some(key == "use"),
        "all-methods" => settings.labelling.all_methods = is_enabled(value),
        "plain" => settings.plain = is_enabled(value),
        "seed" => settings.seed = parse_value(key, value)?,
        "balance" => settings.balance = parse_value(key, value)?,
        "separator" => settings.read.separator = Some(parse_value(key, value)?),
        "header" => settings.read.header = Some(parse_value(key, value)?),
        "sheet" => settings.read.sheet = Some(value.to_owned()),
        _ => settings.set_parameter(key, value).map_err(LinkError::InvalidParameter)?,
    }
    Ok(())
}

fn parse_name_annotation(value: &str, method: Option<MethodId>) -> Result<Mark, LinkError> {
    let (anchor, name) = value.split_once('=').ok_or(LinkError::InvalidName)?;
    Ok(Mark { method, ..Mark::naming(parse_value("rename", anchor)?, name) })
}

fn parse_color_annotation(value: &str) -> Result<Mark, LinkError> {
    let (tag, color) = value.split_once('=').ok_or(LinkError::InvalidColor)?;
    Ok(Mark::from_color(parse_value("colour", tag)?, parse_value::<u8>("colour", color)?.into()))
}

fn apply_column_setting(
    column: &mut ColumnSettings,
    key: &str,
    value: &str,
) -> Result<(), LinkError> {
    match key {
        "type" => column.typing.kind = Some(parse_value(key, value)?),
        "weight" => column.weight = parse_value(key, value)?,
        "date-order" => column.typing.date_order = Some(parse_value(key, value)?),
        "decimal-mark" => column.typing.decimal_mark = Some(parse_value(key, value)?),
        "order" => column.typing.order = split_list(value),
        "gaps" => column.typing.gap_markers = Some(split_list(value)),
        "edges" => {
            column.edges =
                split_list(value).iter().map(|edge| parse_value(key, edge)).try_collect()?
        }
        "summarise" => {
            column.aggregates = Some(
                split_list(value)
                    .iter()
                    .map(|aggregate| parse_value(key, aggregate))
                    .try_collect()?,
            )
        }
        "label" => column.label = Some(value.to_owned()),
        "labels" => column.value_labels = split_pairs(value).map_err(LinkError::InvalidLabels)?,
        "blank" => column.typing.blank_value = Some(parse_value(key, value)?),
        "convert" => column.typing.conversion = Some(parse_value(key, value)?),
        "recode" => column.typing.recodes.extend(split_recodes(value).map_err(|_| {
            LinkError::InvalidValue { key: key.to_owned(), value: value.to_owned() }
        })?),
        "code" => column.typing.yes_no_code = Some(parse_value(key, value)?),
        _ => return Err(LinkError::UnknownColumnKey(key.to_owned())),
    }
    Ok(())
}

fn is_enabled(value: &str) -> bool {
    !matches!(value, "false" | "0")
}

fn parse_value<T: FromStr>(key: &str, value: &str) -> Result<T, LinkError> {
    value
        .parse()
        .map_err(|_| LinkError::InvalidValue { key: key.to_owned(), value: value.to_owned() })
}

/// Encodes `settings` as a link, for the built-in dataset `dataset_name` or, if `None`, for the
/// recipient's own table. Only colors that are identified by tag are included.
pub fn build_link(settings: &Settings, dataset_name: Option<&str>) -> SettingsLink {
    let mut query = form_urlencoded::Serializer::new(String::new());
    query
        .append_pair("v", &CURRENT_VERSION.to_string())
        .extend_pairs(dataset_name.map(|dataset_name| ("sample", dataset_name)));
    query.extend_pairs(iter_non_default_pairs(
        collect_general_pairs(settings),
        collect_general_pairs(&Settings::default()),
    ));
    let (mut omitted_settings, mut names) = (
        Vec::new(),
        itertools::chain!(
            &settings.truth,
            &settings.target,
            &settings.row_weights,
            &settings.per,
            &settings.read.sheet
        )
        .cloned()
        .collect_vec(),
    );
    let lists = [
        ("outcome", &settings.outcomes[..]),
        ("total", &settings.totals),
        ("describe", &settings.describe),
        ("as-one", &settings.as_one.iter().cloned().collect_vec()),
        ("in-full", &settings.in_full.iter().cloned().collect_vec()),
    ];
    for (key, list) in lists {
        query.extend_pairs(list.iter().map(|name| (key, name)));
        names.extend_from_slice(list);
    }
    names.extend_from_slice(&settings.only);
    names.extend(
        settings.pivot.iter().flat_map(|pivot| [&pivot.name_column, &pivot.value_column]).cloned(),
    );
    for derivation in &settings.derived {
        query.append_pair("derive", &derivation.to_string());
        names.extend(derivation.inputs.iter().chain([&derivation.name]).cloned());
    }
    for (key, setting, value) in iter_row_selection_settings(settings) {
        match dataset_name {
            Some(_) => _ = query.append_pair(&key, &value),
            None => omitted_settings.push(setting),
        }
    }
    for (name, column) in &settings.columns {
        let mut column_pairs = iter_non_default_pairs(
            collect_column_pairs(column),
            collect_column_pairs(&ColumnSettings::default()),
        )
        .collect_vec();
        for (key, field, value) in collect_cell_value_settings(column) {
            match value {
                Some(value) if dataset_name.is_some() || value.is_empty() => {
                    column_pairs.push((key, value))
                }
                Some(_) => {
                    omitted_settings.push(OmittedSetting::Column { column: name.clone(), field })
                }
                None => {}
            }
        }
        names.extend((column.used.is_some() || !column_pairs.is_empty()).then(|| name.clone()));
        query.extend_pairs(
            column.used.map(|is_used| (if is_used { "use" } else { "ignore" }, name)),
        );
        query.extend_pairs(
            column_pairs.into_iter().map(|(key, value)| (format!("{key}.{name}"), value)),
        );
    }
    let name_pairs =
        settings.marks.iter().filter_map(|Mark { group: anchor, method, name, .. }| {
            let key =
                method.map_or("rename".to_owned(), |method| format!("rename.{}", method.name));
            Some((key, format!("{anchor:#}={}", name.as_ref()?)))
        });
    let color_pairs =
        settings.marks.iter().filter(|annotation| annotation.group.known_by == MatchBy::Tag);
    let color_pairs = color_pairs.filter_map(|annotation| {
        Some(("colour", format!("{}={}", annotation.group, annotation.colour?)))
    });
    if dataset_name.is_some() {
        query.extend_pairs(color_pairs);
        query.extend_pairs(settings.edits.iter().map(|edit| ("edit", format!("{edit:#}"))));
        query.extend_pairs(name_pairs);
    } else {
        // A tag contains no cell value, but denotes the same cluster only if no other setting is
        // omitted.
        match omitted_settings.is_empty()
            && settings
                .edits
                .iter()
                .all(|edit| edit.groups().iter().all(|anchor| anchor.known_by == MatchBy::Tag))
        {
            true => {
                _ = query.extend_pairs(settings.edits.iter().map(|edit| ("edit", edit.to_string())))
            }
            false => omitted_settings
                .extend((!settings.edits.is_empty()).then_some(OmittedSetting::Edits)),
        }
        if omitted_settings.is_empty() {
            query.extend_pairs(color_pairs);
        }
        omitted_settings.extend(name_pairs.take(1).map(|_| OmittedSetting::ClusterNames));
    }
    SettingsLink {
        fragment: query.finish().replace("%2C", ","),
        omitted_settings,
        names: names.into_iter().unique().collect(),
    }
}

type SettingPairs = Vec<(&'static str, Option<String>)>;

fn format_optional(value: Option<impl ToString>) -> Option<String> {
    value.map(|value| value.to_string())
}

fn iter_non_default_pairs(
    pairs: SettingPairs,
    defaults: SettingPairs,
) -> impl Iterator<Item = (&'static str, String)> {
    pairs
        .into_iter()
        .zip(defaults)
        .filter(|(pair, default_pair)| pair != default_pair)
        .filter_map(|((key, value), _)| Some((key, value?)))
}

fn collect_general_pairs(settings: &Settings) -> SettingPairs {
    let pairs = [
        ("k", format_optional(settings.get_cluster_count())),
        ("target", settings.target.clone()),
        ("rule-count", format_optional(settings.rule_count)),
        ("blrt", format_optional(Some(settings.blrt))),
        ("alternatives", format_optional(Some(settings.labelling.alternatives))),
        ("probabilities", format_optional(Some(settings.labelling.probabilities))),
        ("smallest", format_optional(settings.smallest_group)),
        ("truth", settings.truth.clone()),
        ("per", settings.per.clone()),
        ("pivot", format_optional(settings.pivot.as_ref())),
        ("only", Some(join_list(&settings.only))),
        ("slides", Some(settings.slides.iter().join(","))),
        ("no-infer", Some(settings.no_infer.iter().join(","))),
        ("transpose", format_optional(Some(settings.read.transpose))),
        ("as-of", format_optional(settings.as_of)),
        ("row-weights", settings.row_weights.clone()),
        ("centre-ratings", format_optional(Some(settings.centre_ratings))),
        ("row-noun", settings.row_noun.clone()),
        ("title", settings.title.clone()),
        ("questions", format_optional(settings.questions)),
        ("answer", format_optional(settings.answer)),
        ("shown", format_optional(settings.shown)),
        ("method", Some(settings.methods.iter().join(","))),
        (
            "all-methods",
            format_optional(Some(
                settings.labelling.all_methods && settings.runs(MethodId::RECOMMENDED),
            )),
        ),
        ("plain", format_optional(Some(settings.plain))),
        ("keep-totals", format_optional(Some(settings.keep_totals))),
        ("skip-hidden", format_optional(Some(settings.skip_hidden))),
        ("encoding", format_optional(settings.read.encoding)),
        ("seed", format_optional(Some(settings.seed))),
        ("balance", format_optional(Some(settings.balance))),
        ("separator", format_optional(settings.read.separator)),
        ("header", format_optional(settings.read.header)),
        ("sheet", settings.read.sheet.clone()),
    ];
    pairs
        .into_iter()
        .chain(
            iter_all_parameters()
                .map(|spec| (spec.name, format_optional(Some(settings.parameters.get_text(spec))))),
        )
        .collect()
}

fn collect_column_pairs(
    ColumnSettings { typing, weight, aggregates, .. }: &ColumnSettings,
) -> SettingPairs {
    vec![
        ("type", format_optional(typing.kind)),
        ("weight", format_optional(Some(weight))),
        ("summarise", aggregates.as_ref().map(|aggregates| aggregates.iter().join(","))),
        ("date-order", format_optional(typing.date_order)),
        ("decimal-mark", format_optional(typing.decimal_mark)),
        ("blank", format_optional(typing.blank_value)),
        ("convert", format_optional(typing.conversion)),
    ]
}

/// Returns the key, identity and value of each setting that selects rows by their cell values.
fn iter_row_selection_settings(
    settings: &Settings,
) -> impl Iterator<Item = (String, OmittedSetting, String)> {
    let filters = settings.filters.iter().map(|filter| {
        let column = &filter.column;
        (
            format!("where.{column}"),
            OmittedSetting::Filter { column: column.clone() },
            filter.condition(),
        )
    });
    let excluded_rows = Some(settings.set_aside.clone()).filter(|rows| !rows.is_empty());
    filters
        .chain(
            excluded_rows
                .map(|rows| ("aside".into(), OmittedSetting::ExcludedRows, rows.to_string())),
        )
        .chain(
            settings.survival.iter().map(|endpoint| {
                ("survival".into(), OmittedSetting::Survival, endpoint.to_string())
            }),
        )
}

/// Returns the key, identity and value of each column setting that contains values from the
/// table.
fn collect_cell_value_settings(
    ColumnSettings { typing, edges, label, value_labels, .. }: &ColumnSettings,
) -> [(&'static str, ColumnField, Option<String>); 7] {
    let keep_non_empty = |list: String| Some(list).filter(|list| !list.is_empty());
    [
        ("order", ColumnField::LevelOrder, keep_non_empty(join_list(&typing.order))),
        ("gaps", ColumnField::MissingMarkers, typing.gap_markers.as_deref().map(join_list)),
        ("edges", ColumnField::BinEdges, keep_non_empty(join_list(edges))),
        ("label", ColumnField::Label, label.clone()),
        ("labels", ColumnField::ValueLabels, keep_non_empty(join_pairs(value_labels))),
        ("code", ColumnField::BinaryCode, format_optional(typing.yes_no_code)),
        ("recode", ColumnField::Recodes, keep_non_empty(join_recodes(&typing.recodes))),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_settings_applies_every_key() {
        let settings =
            parse_settings("#k=4&truth=main%20position&method=gower,famd&gamma=2&plain").unwrap();
        assert_eq!((settings.k, settings.truth.as_deref()), (Some(4), Some("main position")));
        assert_eq!(settings.methods, ["gower".parse().unwrap(), "famd".parse().unwrap()]);
        let mut expected = Settings::default();
        expected.set_parameter("gamma", 2.0).unwrap();
        assert_eq!((settings.parameters, settings.plain), (expected.parameters, true));
        assert_eq!(parse_settings(""), Ok(Settings::default()));
        assert_eq!(["#k=3", "#sample=penguins&k=3"].map(get_user_table_fragment), ["k=3", ""]);
    }

    #[test]
    fn link_error_names_the_invalid_setting() {
        for (fragment, expected) in [
            ("k=many", LinkError::InvalidValue { key: "k".to_owned(), value: "many".to_owned() }),
            ("method=magic", LinkError::UnknownMethod("magic".parse::<MethodId>().unwrap_err())),
            ("colour=1", LinkError::InvalidColor),
            (
                "shade=1",
                LinkError::InvalidParameter(SettingsError::UnknownParameter("shade".to_owned())),
            ),
            ("new=1&v=99", LinkError::NewerVersion),
        ] {
            assert_eq!(parse_settings(fragment), Err(expected));
        }
    }

    #[test]
    fn link_to_user_table_omits_row_dependent_settings() {
        let settings =
            parse_settings("outcome=y&smallest=5%25&where.town=!%3DLeeds&edit=split+2").unwrap();
        assert_eq!(
            parse_settings(&build_link(&settings, Some("penguins")).fragment),
            Ok(settings.clone())
        );
        let SettingsLink { fragment, omitted_settings, .. } = build_link(&settings, None);
        assert_eq!((&*fragment, omitted_settings.len()), ("v=4&smallest=5%25&outcome=y", 2));
    }

    #[test]
    fn link_to_user_table_omits_cell_values() {
        let name = "a.b=\"c\"&<d>#é";
        let mut settings = parse_settings("k=3&ignore=other&bins=auto").unwrap();
        let column = settings.column_mut(name);
        (column.weight, column.typing.order) =
            (0.3, vec!["secret, low".to_owned(), "high".to_owned()]);
        assert_eq!(
            parse_settings(&build_link(&settings, Some("penguins")).fragment),
            Ok(settings.clone())
        );

        let SettingsLink { fragment, omitted_settings, names } = build_link(&settings, None);
        assert!(!fragment.contains(['<', '"', '#']) && !fragment.contains("secret"), "{fragment}");
        assert_eq!(
            omitted_settings,
            [OmittedSetting::Column { column: name.to_owned(), field: ColumnField::LevelOrder }]
        );
        assert_eq!(names, [name, "other"]);
        settings.column_mut(name).typing.order.clear();
        assert_eq!(parse_settings(&fragment), Ok(settings));
    }
}
