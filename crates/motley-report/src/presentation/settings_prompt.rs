//! A prompt whose choices change the settings.

use motley_analysis::settings::Settings;

/// The topics that can change the result most, in descending order: the shape of the table, and then
/// the roles and types of columns. The other topics report an inference that is usually right.
const CONSEQUENTIAL_TOPICS: [&str; 9] = [
    "period",
    "suggestion",
    "repeated-identifier",
    "likely-survival",
    "likely-outcome",
    "survey-weight",
    "demographics",
    "amounts-or-codes",
    "equal-labels",
];

/// A question or warning for the user, with the available choices.
#[derive(Clone, Debug, PartialEq)]
pub struct SettingsPrompt {
    /// A short identifier of the prompt's subject, such as `likely-outcome`.
    pub topic: &'static str,
    pub text: String,
    /// The caption of each choice, with the settings that it applies.
    pub choices: Vec<(String, Settings)>,
}

impl SettingsPrompt {
    /// Returns whether the prompt comes before those about the result.
    pub fn is_consequential(&self) -> bool {
        CONSEQUENTIAL_TOPICS.contains(&self.topic)
    }

    /// Returns the prompt's rank by its effect on the result, with 0 for the largest.
    pub(super) fn get_rank(&self) -> usize {
        CONSEQUENTIAL_TOPICS.iter().take_while(|&&topic| topic != self.topic).count()
    }
}
