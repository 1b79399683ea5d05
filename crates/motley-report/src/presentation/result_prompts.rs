//! Prompts about what the selected clusters turned out to reflect.

use motley_analysis::session::{Notice, Report};
use motley_analysis::settings::Settings;

use super::{SettingsPrompt, describe_dominant_column};
use crate::text::Describe;

/// Builds the prompts for a column that alone determines the selected clusters of `report`, and for
/// the `response_style` notice.
pub fn build_result_prompts(
    report: &Report,
    response_style: Option<Notice>,
    settings: &Settings,
) -> Vec<SettingsPrompt> {
    let recommendation =
        report.selected_method.and_then(|method| report.get_recommendation(method));
    let dominant_column =
        recommendation.and_then(|recommendation| recommendation.dominant_column.as_ref());
    let build_column_prompt = |column: &String| {
        let mut settings = settings.clone();
        settings.column_mut(column).used = Some(false);
        SettingsPrompt {
            topic: "dominant-column",
            text: describe_dominant_column(column),
            choices: vec![("Run without it".to_owned(), settings)],
        }
    };
    let build_style_prompt = |notice: Notice| SettingsPrompt {
        topic: "response-style",
        text: notice.describe(),
        choices: vec![(
            "Centre each person's ratings".to_owned(),
            Settings { centre_ratings: true, ..settings.clone() },
        )],
    };
    dominant_column
        .map(build_column_prompt)
        .into_iter()
        .chain(response_style.map(build_style_prompt))
        .collect()
}
