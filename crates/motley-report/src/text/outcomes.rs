//! Text for a cluster's outcome estimates, totals and survival.

use motley_analysis::explanation::{ClusterTotal, OutcomeEstimate, SurvivalCurve, SurvivalSummary};
use motley_cluster::stats::chi_square::ChiSquareStatistic;

use super::subject::is_question;
use super::{
    Describe, Title, capitalize_first_letter, format_p_statement, format_percent, pluralize,
};

/// `Response rate`, `Share with plan “basic”` or `Mean income`.
impl Title for OutcomeEstimate {
    fn format_title(&self) -> String {
        let title = &self.column_title;
        match &self.level {
            Some(_) if self.is_yes_rate && !is_question(title) => {
                format!("{} rate", capitalize_first_letter(title))
            }
            Some(level) => format!("Share with {title} “{level}”"),
            None => format!("Mean {title}"),
        }
    }
}

/// `Response rate: 12%`.
impl Describe for OutcomeEstimate {
    fn describe(&self) -> String {
        format!("{}: {}", self.format_title(), format_estimate(self)[0])
    }
}

/// Formats the value, the interval and the overall value of `estimate`: as percentages for a rate,
/// and in the column's unit for a mean.
pub(crate) fn format_estimate(estimate: &OutcomeEstimate) -> [String; 3] {
    let format_value = |value: f64| match estimate.level {
        Some(_) => format_percent(value),
        None => estimate.format.format_value(value),
    };
    let interval = (estimate.interval)
        .map_or("only one value".to_owned(), |bounds| bounds.map(format_value).join(" to "));
    [format_value(estimate.value), interval, format_value(estimate.overall)]
}

/// `Total wine: 278,400 (41% of the overall total)`.
impl Describe for ClusterTotal {
    fn describe(&self) -> String {
        let share = self.proportion.map_or_else(String::new, |proportion| {
            format!(" ({} of the overall total)", format_percent(proportion))
        });
        format!("Total {}: {}{share}", self.column_title, self.format.format_value(self.sum))
    }
}

/// Formats the title of the landmark statistic of `survival`, such as `Survival at time 2,000`.
pub(crate) fn format_landmark_title(survival: &SurvivalSummary) -> String {
    let time = survival.time_format.format_value(survival.ticks[survival.landmark_index]);
    format!("Survival at {} {time}", survival.time_title)
}

/// Formats the definition of the event of `survival`, such as `status = 2`.
pub fn describe_survival_event(survival: &SurvivalSummary) -> String {
    format!("{} = {}", survival.event_title, survival.event_levels.join(" or "))
}

/// Formats a survival probability with its confidence interval: `62% (55% to 69%)`.
pub(crate) fn format_survival_probability((probability, [low, high]): (f64, [f64; 2])) -> String {
    let [probability, low, high] = [probability, low, high].map(format_percent);
    format!("{probability} ({low} to {high})")
}

/// Describes the landmark survival, the event count and the median of `curve`, which is one of the
/// curves that `survival` summarizes.
pub(crate) fn describe_survival_curve(survival: &SurvivalSummary, curve: &SurvivalCurve) -> String {
    let probability = survival
        .evaluate_at_landmark(curve)
        .map_or("follow-up is too short".to_owned(), format_survival_probability);
    let median = curve
        .median
        .map_or("not reached".to_owned(), |time| survival.time_format.format_value(time));
    format!(
        "{}: {probability}; {}; median survival {median}",
        format_landmark_title(survival),
        pluralize(curve.count_events(), "event")
    )
}

/// Returns a sentence with the result of the log-rank test of `survival`.
pub fn describe_log_rank_test(survival: &SurvivalSummary) -> String {
    let Some(test @ ChiSquareStatistic { statistic, degrees_of_freedom }) = survival.log_rank
    else {
        return "There are too few events or groups for a log-rank test.".to_owned();
    };
    let (degrees, p_value) =
        (pluralize(degrees_of_freedom, "degree"), format_p_statement(test.compute_p_value()));
    let name = if survival.is_weighted { "Design-based log-rank" } else { "Log-rank" };
    format!("{name} test: χ² = {statistic:.1} on {degrees} of freedom, {p_value}.")
}
