//! The sentences about aggregation: its notices, and the formulas of the columns that it derives.

use motley_table::aggregation::{
    AggregateFormula, AggregationNotice, AmountRule, Period, ReferenceDateOrigin,
};
use motley_table::data::ValueFormat;

use super::{Describe, pluralize, quote_name};

const DAYS_PER_MONTH: f64 = 365.25 / 12.0;

impl Describe for AggregateFormula {
    fn describe(&self) -> String {
        match self {
            Self::Entity => "It identifies each aggregated row.".to_owned(),
            Self::LineCount => "It counts the lines in the file.".to_owned(),
            Self::DistinctCount { column } => {
                format!("It counts the distinct values of “{column}”.")
            }
            Self::Recency { column, reference: None } => {
                format!(
                    "It is the number of days from the latest “{column}” to the file's last date."
                )
            }
            Self::Recency { column, reference: Some((origin, date)) } => {
                let origin = match origin {
                    ReferenceDateOrigin::AsOf => "the as-of date",
                    ReferenceDateOrigin::Model => "the model's reference date",
                    ReferenceDateOrigin::LastDate => "the file's last date",
                };
                let date = ValueFormat::Date.format_value(date.to_epoch_days());
                format!("It is the number of days from the latest “{column}” to {origin}, {date}.")
            }
            Self::Total { column, rule } => {
                format!("It is the sum of {}.", describe_amount(column, rule.as_ref(), quote_name))
            }
            Self::Median { column, rule, order_column } => {
                let unit = match (rule, order_column) {
                    (Some(AmountRule::OncePer(_)), _) => String::new(),
                    (_, Some(order_column)) => format!(" per “{order_column}”"),
                    (_, None) => " per line".to_owned(),
                };
                let amount = describe_amount(column, rule.as_ref(), quote_name);
                format!("It is the median of {amount}{unit}.")
            }
            Self::Percentage { column, level } => {
                format!("It is the percentage of lines where “{column}” is “{level}”.")
            }
            Self::Pivot { column, name_column, level } => {
                format!("It is “{column}” where “{name_column}” is “{level}”.")
            }
            Self::Mode { column } => format!("It is the most frequent value of “{column}”."),
        }
    }
}

/// Describes the amount that `rule` computes from `column`, such as `price times quantity`.
/// `format_name` formats each column name.
pub(crate) fn describe_amount(
    column: &str,
    rule: Option<&AmountRule>,
    format_name: impl Fn(&str) -> String,
) -> String {
    let source = format_name(column);
    match rule {
        None => source,
        Some(AmountRule::OncePer(key)) => {
            format!("{source} counted once for each {}", format_name(key))
        }
        Some(AmountRule::TimesQuantity(quantity)) => {
            format!("{source} times {}", format_name(quantity))
        }
    }
}

impl Describe for AggregationNotice {
    fn describe(&self) -> String {
        match self {
            Self::PeriodMismatch { fitted_period: fitted, day_count: days } => format!(
                "The model was {}. Counts and totals depend on the period, so rows may change \
                 group for that reason alone.",
                format_periods(*fitted, *days)
            ),
            Self::AfterAsOf { as_of, lines } => {
                format!(
                    "Lines dated after the as-of date, {as_of}, are excluded: {lines}.",
                    lines = lines.describe()
                )
            }
            Self::NoDateColumn => {
                "The as-of date has no effect, because the table has no date column.".to_owned()
            }
            Self::AsOfBeforeModel { as_of, model_date } => format!(
                "The as-of date, {as_of}, is before the model's reference date, {model_date}."
            ),
            Self::ModelDateUsed { model_date, last_date } => format!(
                "Recency is measured from the model's reference date, {model_date}, because this \
                 file ends earlier, on {last_date}. Set an as-of date to use another."
            ),
            Self::ModelDateUnknown { last_date } => format!(
                "This model was saved by an earlier version of Motley and has no reference date, so recency is \
                 measured from this file's last date, {last_date}. If the file lacks the latest \
                 orders, set an as-of date."
            ),
        }
    }
}

/// Formats both periods, as in `fitted on 12 months; this file covers 1`. Uses days where whole
/// months would be misleading.
fn format_periods(fitted_period: Period, days: usize) -> String {
    let to_months = |days: usize| (days as f64 / DAYS_PER_MONTH).round() as usize;
    // A lower bound is rounded down, so that it remains a lower bound.
    let (bound, fitted_months) = match fitted_period.is_minimum {
        true => ("at least ", (fitted_period.day_count as f64 / DAYS_PER_MONTH) as usize),
        false => ("", to_months(fitted_period.day_count)),
    };
    let (fitted_text, current_text) = match (fitted_months, to_months(days)) {
        (2.., 0) => (pluralize(fitted_months, "month"), pluralize(days, "day")),
        (1.., months @ 1..) if months != fitted_months => {
            (pluralize(fitted_months, "month"), months.to_string())
        }
        _ => (pluralize(fitted_period.day_count, "day"), days.to_string()),
    };
    format!("fitted on {bound}{fitted_text}; this file covers {current_text}")
}
