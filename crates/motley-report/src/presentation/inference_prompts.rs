//! The notices for inferences about a whole table, and the prompts that undo or accept them.

use itertools::Itertools;
use motley_analysis::session::{ColumnReport, Notice, TableReport};
use motley_analysis::settings::{Role, Settings};
use motley_table::data::Kind;
use motley_table::inference::{Inference, Suggestion};

use super::SettingsPrompt;
use crate::text::{Describe, quote_name};

/// Collects the notices for the suggestion and the inferences in `table_report`.
pub fn collect_inference_notices(table_report: &TableReport) -> Vec<Notice> {
    let inferred_kinds = [Kind::Duration, Kind::Circular].into_iter().filter_map(|kind| {
        let is_inferred = |column: &&ColumnReport| {
            column.kind == kind
                && column.role == Role::Used
                && column.reason.get_plain_kind().is_some()
        };
        let names = table_report
            .columns
            .iter()
            .filter(is_inferred)
            .map(|column| column.name.clone())
            .collect_vec();
        (!names.is_empty()).then_some(Notice::InferredKind(kind, names))
    });
    let TableReport { suggestion, inferences, shared_weight_hierarchies, .. } = table_report;
    itertools::chain!(
        suggestion.clone().map(Notice::Suggestion),
        inferences.iter().map(|(inference, names)| Notice::Inference(*inference, names.clone())),
        inferred_kinds,
        shared_weight_hierarchies.iter().cloned().map(Notice::SharedWeightHierarchy),
    )
    .collect()
}

/// Builds a prompt for each of those notices, and for levels that share a label.
pub(super) fn build_inference_prompts(
    table_report: &TableReport,
    settings: &Settings,
) -> Vec<SettingsPrompt> {
    let create_choice = |caption: &str, update: &dyn Fn(&mut Settings)| {
        let mut new_settings = settings.clone();
        update(&mut new_settings);
        (caption.to_owned(), new_settings)
    };
    let create_disabling_choice = |caption, inference| {
        create_choice(caption, &|settings| _ = settings.no_infer.insert(inference))
    };
    let build_prompt = |notice: &Notice| {
        let (topic, choices) = match notice {
            Notice::Suggestion(suggestion) => {
                let acceptance = create_choice(get_acceptance_caption(suggestion), &|settings| {
                    settings.accept_suggestion(suggestion)
                });
                (
                    "suggestion",
                    vec![
                        acceptance,
                        create_disabling_choice("No, keep it as it is", Inference::Suggestions),
                    ],
                )
            }
            Notice::Inference(inference, _) => (
                "inference",
                vec![create_disabling_choice(get_undo_caption(*inference), *inference)],
            ),
            Notice::InferredKind(_, names) => {
                let restore_kinds = |settings: &mut Settings| {
                    for column in
                        table_report.columns.iter().filter(|column| names.contains(&column.name))
                    {
                        settings.column_mut(&column.name).retype(column.reason.get_plain_kind());
                    }
                };
                ("inferred-type", vec![create_choice("Read as written", &restore_kinds)])
            }
            _ => ("hierarchy", Vec::new()),
        };
        SettingsPrompt { topic, text: notice.describe(), choices }
    };
    let build_merge_prompt = |column: &ColumnReport| {
        let value_labels = &settings.columns.get(&column.name)?.value_labels;
        let label = value_labels.values().duplicates().next()?;
        let merge_levels = |settings: &mut Settings| {
            let column = settings.column_mut(&column.name);
            let merged_levels =
                column.value_labels.extract_if(.., |_, other_label| other_label == label);
            column.typing.recodes.extend(merged_levels);
        };
        let text = format!(
            "Several categories of {} have the label {}.",
            quote_name(&column.name),
            quote_name(label)
        );
        Some(SettingsPrompt {
            topic: "equal-labels",
            text,
            choices: vec![create_choice("Merge them", &merge_levels)],
        })
    };
    let merge_prompt = table_report.columns.iter().find_map(build_merge_prompt);
    collect_inference_notices(table_report).iter().map(build_prompt).chain(merge_prompt).collect()
}

fn get_undo_caption(inference: Inference) -> &'static str {
    match inference {
        Inference::Location => "Cluster on the location too",
        Inference::ClusterLabels => "Cluster on them too",
        Inference::BlankZeros | Inference::BlankRanks => "Read blanks as missing",
        Inference::MissingZeros => "Keep 0 as a value",
        Inference::Rankings | Inference::Suggestions => "Ignore the order",
    }
}

fn get_acceptance_caption(suggestion: &Suggestion) -> &'static str {
    match suggestion {
        Suggestion::Transpose => "Transpose",
        Suggestion::Pivot { .. } => "Pivot",
        Suggestion::Proportions(_) => "Use proportions",
        Suggestion::ConvertUnits(_) => "Convert",
        Suggestion::FillBlanks(_) => "Yes, read blanks as 0",
    }
}
