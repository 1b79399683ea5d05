//! Parsers for structured flag values.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use clap::{Arg, ArgMatches, Args, FromArgMatches};
use motley_analysis::settings::iter_all_parameters;
use motley_table::list_syntax::{RecodeSyntaxError, split_list, split_recodes};

/// A flag value of the form `COLUMN=VALUE`. It is split at the last `=` that is not part of `<=` or
/// `>=`, or at the last `=` if there is no such sign, in which case the column name ends in `<` or
/// `>`.
#[derive(Clone)]
pub struct ColumnValue<T>(pub String, pub T);

impl<T: FromStr<Err: Display>> FromStr for ColumnValue<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut equals_offsets = text.rmatch_indices('=').map(|(offset, _)| offset);
        let offset = equals_offsets
            .find(|&offset| !text[..offset].ends_with(['<', '>']))
            .or_else(|| text.rfind('='))
            .ok_or("write it as COLUMN=VALUE")?;
        Ok(Self(
            text[..offset].to_owned(),
            text[offset + 1..].parse().map_err(|error| format!("{error}"))?,
        ))
    }
}

/// A comma-separated list. An item that contains a comma must be in double quotes.
#[derive(Clone)]
pub struct CommaList<T>(pub Vec<T>);

impl<T: FromStr<Err: Display>> FromStr for CommaList<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse_item = |item: &String| item.parse().map_err(|error| format!("“{item}”: {error}"));
        split_list(text).iter().map(parse_item).collect::<Result<_, _>>().map(Self)
    }
}

/// A flag value of the form `COLUMN=A,B:NEW`. It is split at the first `=`, which levels often contain.
#[derive(Clone)]
pub struct ColumnRecodes(pub String, pub BTreeMap<String, String>);

impl FromStr for ColumnRecodes {
    type Err = RecodeSyntaxError;

    fn from_str(text: &str) -> Result<Self, RecodeSyntaxError> {
        let (column, recodes) = text.split_once('=').ok_or(RecodeSyntaxError)?;
        Ok(Self(column.to_owned(), split_recodes(recodes)?))
    }
}

/// One flag per method parameter. Holds the name and unparsed value of each flag that was given.
pub struct ParameterFlags(pub Vec<(&'static str, String)>);

impl Args for ParameterFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(iter_all_parameters().map(|spec| {
            let help = format!(
                "{}. Accepts {} [default: {}]",
                spec.help,
                spec.describe_accepted_values(),
                spec.default
            );
            Arg::new(spec.name)
                .long(spec.name)
                .value_name("VALUE")
                .help(help)
                .help_heading("Method parameters")
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for ParameterFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(
            iter_all_parameters()
                .filter_map(|spec| Some((spec.name, matches.get_one::<String>(spec.name)?.clone())))
                .collect(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parameters| *self = parameters)
    }
}
