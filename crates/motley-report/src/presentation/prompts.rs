//! Prompts to confirm or override the inferred settings that most affect the clusters.

use itertools::Itertools;
use motley_analysis::selection::is_demographic;
use motley_analysis::session::{ColumnReport, Notice, TableReport};
use motley_analysis::settings::{Endpoint, Role, Settings};
use motley_table::data::Kind;
use motley_table::inference::Suggestion;
use motley_table::read::{InferenceWarning, ReadNotice, SemanticType};

use super::SettingsPrompt;
use super::inference_prompts::build_inference_prompts;
use crate::text::{Describe, find_period_warning, format_list, pluralize, quote_name};

/// Builds the prompts that apply to `table_report` under `settings`, the most consequential first.
pub fn build_prompts(table_report: &TableReport, settings: &Settings) -> Vec<SettingsPrompt> {
    let builder = PromptBuilder { table_report, settings };
    let prompts = [
        builder.build_period_prompt(),
        builder.build_outcome_prompt(),
        builder.build_survival_prompt(),
        builder.build_numeric_codes_prompt(),
        builder.build_excluded_columns_prompt(
            SemanticType::CollectionMetadata,
            "metadata",
            "These columns record when or how the data were collected, so they are not used for clustering",
        ),
        builder.build_survey_weight_prompt(),
        builder.build_demographics_prompt(),
        builder.build_repeated_identifier_prompt(),
        builder.build_total_rows_prompt(),
        builder.build_hidden_cells_prompt(),
    ];
    (prompts.into_iter().flatten())
        .chain(build_inference_prompts(table_report, settings))
        .sorted_by_key(SettingsPrompt::get_rank)
        .collect()
}

struct PromptBuilder<'a> {
    table_report: &'a TableReport,
    settings: &'a Settings,
}

impl PromptBuilder<'_> {
    fn derive_settings(&self, update: impl FnOnce(&mut Settings)) -> Settings {
        let mut settings = self.settings.clone();
        update(&mut settings);
        settings
    }

    fn derive_settings_for_columns(
        &self,
        columns: &[&ColumnReport],
        update: impl Fn(&mut Settings, &str),
    ) -> Settings {
        self.derive_settings(|settings| {
            for column in columns {
                update(settings, &column.name);
            }
        })
    }

    fn find_columns(
        &self,
        is_selected: impl Fn(&ColumnReport) -> bool,
    ) -> Option<Vec<&ColumnReport>> {
        let columns =
            self.table_report.columns.iter().filter(|column| is_selected(column)).collect_vec();
        (!columns.is_empty()).then_some(columns)
    }

    fn build_period_prompt(&self) -> Option<SettingsPrompt> {
        let text = find_period_warning(&self.table_report.notices)?;
        Some(SettingsPrompt { topic: "period", text, choices: Vec::new() })
    }

    fn build_outcome_prompt(&self) -> Option<SettingsPrompt> {
        let column = self.table_report.columns.iter().rfind(|column| column.is_likely_outcome)?;
        let assign_role = |role: Role| {
            self.derive_settings(|settings| role.assign_to_column(&column.name, settings))
        };
        Some(SettingsPrompt {
            topic: "likely-outcome",
            text: format!(
                "{} looks like an outcome. Report it for each group, instead of using it for clustering?",
                format_column_titles(&[column])
            ),
            choices: vec![
                ("Make it an outcome".into(), assign_role(Role::Outcome)),
                ("No, use it for clustering".into(), assign_role(Role::Used)),
            ],
        })
    }

    fn build_survival_prompt(&self) -> Option<SettingsPrompt> {
        let endpoints = &self.table_report.likely_survival;
        let Endpoint { time, event, .. } = endpoints.first()?;
        let create_choice = |endpoint: &Endpoint| {
            (
                format!("The event is {event}: {}", endpoint.level),
                self.derive_settings(|settings| settings.survival = Some(endpoint.clone())),
            )
        };
        let declined_settings =
            self.derive_settings(|settings| Role::Used.assign_to_column(time, settings));
        Some(SettingsPrompt {
            topic: "likely-survival",
            text: format!(
                "{} Draw survival curves, instead of using these columns for clustering?",
                Notice::LikelySurvival(endpoints.clone()).describe()
            ),
            choices: endpoints
                .iter()
                .map(create_choice)
                .chain([("No, use them for clustering".into(), declined_settings)])
                .collect(),
        })
    }

    fn build_survey_weight_prompt(&self) -> Option<SettingsPrompt> {
        let mut prompt = self.build_excluded_columns_prompt(
            SemanticType::SurveyWeight,
            "survey-weight",
            "This column looks like a survey weight, so it is not used for clustering",
        )?;
        let column = self
            .find_columns(|column| column.semantic_type == Some(SemanticType::SurveyWeight))?[0];
        let weighted_settings = self
            .derive_settings(|settings| Role::RowWeights.assign_to_column(&column.name, settings));
        prompt.choices.insert(0, ("Weight the rows by it".into(), weighted_settings));
        self.settings.row_weights.is_none().then_some(prompt)
    }

    fn build_demographics_prompt(&self) -> Option<SettingsPrompt> {
        let is_selected = |column: &ColumnReport| {
            column.role == Role::Used
                && is_demographic(column.label.as_ref().unwrap_or(&column.name))
                && !self.settings.column(&column.name).is_insisted_on()
                && self.settings.only.is_empty()
        };
        let columns = self.find_columns(is_selected).filter(|_| self.table_report.has_battery)?;
        let assign_role = |role: Role| {
            self.derive_settings_for_columns(&columns, |settings, name| {
                role.assign_to_column(name, settings)
            })
        };
        Some(SettingsPrompt {
            topic: "demographics",
            text: format!(
                "Cluster on the survey answers only, and use {} just to describe the groups?",
                format_column_titles(&columns)
            ),
            choices: vec![
                ("Only describe".into(), assign_role(Role::Descriptive)),
                ("No, use all for clustering".into(), assign_role(Role::Used)),
            ],
        })
    }

    fn build_numeric_codes_prompt(&self) -> Option<SettingsPrompt> {
        let columns =
            self.find_columns(|column| column.is_possibly_nominal && column.role == Role::Used)?;
        let set_kind = |kind| {
            self.derive_settings_for_columns(&columns, |settings, name| {
                settings.column_mut(name).retype(Some(kind))
            })
        };
        Some(SettingsPrompt {
            topic: "amounts-or-codes",
            text: format!(
                "Are the numbers in {} amounts, or codes for categories?",
                format_column_titles(&columns)
            ),
            choices: vec![
                ("Codes".into(), set_kind(Kind::Category)),
                ("Amounts".into(), set_kind(Kind::Number)),
            ],
        })
    }

    fn build_excluded_columns_prompt(
        &self,
        semantic_type: SemanticType,
        topic: &'static str,
        reason: &str,
    ) -> Option<SettingsPrompt> {
        let is_undecided = |column: &ColumnReport| {
            matches!(column.role, Role::Excluded(_))
                && self.settings.column(&column.name).used.is_none()
        };
        let columns = self.find_columns(|column| {
            column.semantic_type == Some(semantic_type) && is_undecided(column)
        })?;
        let included_settings = self.derive_settings_for_columns(&columns, |settings, name| {
            Role::Used.assign_to_column(name, settings)
        });
        Some(SettingsPrompt {
            topic,
            text: format!("{reason}: {}.", format_column_titles(&columns)),
            choices: vec![("Use for clustering".into(), included_settings)],
        })
    }

    /// Offers aggregation by a repeated identifier. Of several, the one with the fewest distinct
    /// values is selected: customers and not orders.
    fn build_repeated_identifier_prompt(&self) -> Option<SettingsPrompt> {
        if matches!(self.table_report.suggestion, Some(Suggestion::Pivot { .. })) {
            return None;
        }
        let notices = self.table_report.columns.iter().flat_map(|column| &column.notices);
        let candidates = notices.filter_map(|notice| match notice {
            ReadNotice::ColumnWarning(
                name,
                InferenceWarning::RepeatedEntities { entity_count, noun, .. },
            ) => Some((entity_count, name, noun, notice)),
            _ => None,
        });
        let (_, name, noun, notice) = candidates.min_by_key(|&(entity_count, ..)| entity_count)?;
        let categorical_settings =
            self.derive_settings(|settings| settings.column_mut(name).retype(Some(Kind::Category)));
        Some(SettingsPrompt {
            topic: "repeated-identifier",
            text: notice.describe(),
            choices: vec![
                (
                    format!("Make one row per {noun}"),
                    self.derive_settings(|settings| settings.per = Some(name.clone())),
                ),
                ("It is not an identifier".into(), categorical_settings),
            ],
        })
    }

    fn build_total_rows_prompt(&self) -> Option<SettingsPrompt> {
        let notice = self
            .table_report
            .notices
            .iter()
            .find(|notice| matches!(notice, ReadNotice::TotalRows(_)))?;
        let (status, caption) = match self.settings.keep_totals {
            true => ("They are clustered like the other rows.", "Exclude them"),
            false => ("They are excluded.", "Include them"),
        };
        let choices =
            vec![(caption.into(), self.derive_settings(|settings| settings.keep_totals ^= true))];
        Some(SettingsPrompt {
            topic: "totals",
            text: format!("{} {status}", notice.describe()),
            choices,
        })
    }

    fn build_hidden_cells_prompt(&self) -> Option<SettingsPrompt> {
        let layout = &self.table_report.layout;
        let counts = [
            (layout.hidden_rows.len(), "hidden row"),
            (layout.hidden_columns.len(), "hidden column"),
        ];
        let hidden_count_texts =
            counts.iter().filter(|entry| entry.0 > 0).map(|&(count, noun)| pluralize(count, noun));
        let hidden_count_texts =
            Some(hidden_count_texts.collect_vec()).filter(|items| !items.is_empty())?;
        let (status, caption) = match self.settings.skip_hidden {
            true => ("Excluded", "Include them"),
            false => ("Included", "Exclude the hidden ones"),
        };
        let choices =
            vec![(caption.into(), self.derive_settings(|settings| settings.skip_hidden ^= true))];
        Some(SettingsPrompt {
            topic: "hidden",
            text: format!("{status}: {}.", format_list(&hidden_count_texts)),
            choices,
        })
    }
}

fn format_column_titles(columns: &[&ColumnReport]) -> String {
    format_list(
        &columns
            .iter()
            .map(|column| quote_name(column.label.as_ref().unwrap_or(&column.name)))
            .collect_vec(),
    )
}
