//! The flags that choose, derive and reshape the clustered columns.

use std::time::{SystemTime, UNIX_EPOCH};

use clap::Args;
use motley_analysis::settings::Settings;
use motley_table::aggregation::Pivot;
use motley_table::data::{IsoDate, SECONDS_PER_DAY};
use motley_table::derivation::{Derivation, Operation};
use motley_table::inference::Inference;
use motley_table::read::UnitConversion;

use super::values::{ColumnRecodes, ColumnValue, CommaList};

#[derive(Args)]
#[command(next_help_heading = "The columns to cluster on")]
pub struct ColumnFlags {
    /// Cluster on these columns, and describe the groups with the others. FIRST..LAST is a range, and a question selects all its columns
    #[arg(long, value_name = "A,B,...")]
    only: Vec<CommaList<String>>,
    /// Add a column: sum, mean, product, ratio, difference, any, count, years-since or proportions
    #[arg(long, value_name = "NAME=sum(A,B)")]
    derive: Vec<Derivation>,
    /// Merge categories of a column under a new name
    #[arg(long, value_name = "COLUMN=A,B:NEW")]
    recode: Vec<ColumnRecodes>,
    /// With --per, make a column for each category of NAME_COLUMN, from the values in VALUE_COLUMN
    #[arg(long, value_name = "NAME_COLUMN=VALUE_COLUMN")]
    pivot: Option<Pivot>,
    /// Cluster on counts as percentages of each row's total
    #[arg(long)]
    row_proportions: bool,
    /// Replace missing values with this number, such as 0
    #[arg(long, value_name = "COLUMN=NUMBER")]
    blank: Vec<ColumnValue<f64>>,
    /// Multiply the values under LIMIT by FACTOR, or the other values if FACTOR is under 1
    #[arg(long, value_name = "COLUMN=FACTOR,LIMIT")]
    convert: Vec<ColumnValue<UnitConversion>>,
    /// Turn off automatic detection of location, cluster-labels, blank-zeros, blank-ranks, missing-zeros, rankings or suggestions
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    no_infer: Vec<Inference>,
}

impl ColumnFlags {
    /// Returns whether a derived column counts years to a date that it does not state.
    pub fn needs_reference_date(&self) -> bool {
        self.derive.iter().any(needs_reference_date)
    }

    /// Applies the flags to `settings`. Years are counted to `as_of`, or else to today.
    pub fn apply_overrides(&self, settings: &mut Settings, as_of: Option<IsoDate>) {
        let proportions =
            self.row_proportions.then(|| Derivation::from_row_proportions(Vec::new()));
        for mut derivation in self.derive.iter().cloned().chain(proportions) {
            if needs_reference_date(&derivation) {
                derivation.as_of = as_of.or_else(get_today);
            }
            settings.derived.retain(|other| other.name != derivation.name);
            settings.add_derivation(derivation);
        }
        if !self.only.is_empty() {
            settings.choose_columns(
                self.only.iter().flat_map(|CommaList(names)| names.clone()).collect(),
            );
        }
        settings.pivot = self.pivot.clone().or(settings.pivot.take());
        settings.no_infer.extend(&self.no_infer);
        for ColumnRecodes(name, recodes) in &self.recode {
            settings.column_mut(name).typing.recodes.extend(recodes.clone());
        }
        for ColumnValue(name, value) in &self.blank {
            settings.column_mut(name).typing.blank_value = Some(*value);
        }
        for ColumnValue(name, conversion) in &self.convert {
            settings.column_mut(name).typing.conversion = Some(*conversion);
        }
    }
}

fn needs_reference_date(derivation: &Derivation) -> bool {
    derivation.operation == Operation::YearsSince && derivation.as_of.is_none()
}

/// Returns the current date in UTC.
fn get_today() -> Option<IsoDate> {
    let elapsed_time = SystemTime::now().duration_since(UNIX_EPOCH).ok()?;
    IsoDate::from_epoch_days(elapsed_time.as_secs_f64() / SECONDS_PER_DAY)
}
