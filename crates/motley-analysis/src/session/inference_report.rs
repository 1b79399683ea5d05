//! Selects the inferences and the suggestion that apply to a dataset under its settings.

use motley_table::derivation::Operation;
use motley_table::inference::{ColumnInference, Inference, Suggestion};

use crate::pipeline::Dataset;
use crate::settings::{Role, Settings};

/// Returns each inference that is in effect, with the names of the columns that it affects.
pub(super) fn list_applied_inferences(
    dataset: &Dataset,
    settings: &Settings,
) -> Vec<(Inference, Vec<String>)> {
    let describe_inference = |&ColumnInference { kind, ref columns }: &ColumnInference| {
        let is_applied = |&index: &usize| match kind.is_descriptive() {
            true => {
                dataset.data_selection.column_usages[index].role == Role::Descriptive
                    && !settings.no_infer.contains(&kind)
                    && settings.only.is_empty()
                    && !settings.describe.contains(&dataset.columns[index].name)
            }
            false => dataset
                .get_parse_options(index)
                .is_some_and(|(_, inference)| inference == Some(kind)),
        };
        let indices = columns.iter().copied().filter(is_applied);
        let names = Vec::from_iter(indices.map(|index| dataset.columns[index].name.clone()));
        (!names.is_empty()).then_some((kind, names))
    };
    let inferences = dataset.get_inferences(settings).into_iter().flat_map(|all| &all.inferences);
    inferences.filter_map(describe_inference).collect()
}

/// Returns the first suggestion that `settings` have not answered.
pub(super) fn find_open_suggestion(dataset: &Dataset, settings: &Settings) -> Option<Suggestion> {
    let file_dataset =
        dataset.aggregation_source.as_ref().map_or(dataset, |source| &source.dataset);
    let is_used = |name: &String| {
        let index = dataset.columns.iter().position(|column| column.name == *name);
        index.is_some_and(|index| dataset.data_selection.column_usages[index].role == Role::Used)
    };
    let is_unadjusted = |name: &String| !settings.column(name).typing.has_numeric_adjustments();
    let is_open = |suggestion: &&Suggestion| match suggestion {
        Suggestion::Pivot { .. } => settings.pivot.is_none(),
        _ if settings.per.is_some() => false,
        Suggestion::Transpose => true,
        Suggestion::Proportions(names) => {
            names.iter().any(is_used)
                && settings
                    .derived
                    .iter()
                    .all(|derivation| derivation.operation != Operation::Proportions)
        }
        Suggestion::ConvertUnits(conversions) => {
            conversions.iter().any(|(name, _)| is_unadjusted(name) && is_used(name))
        }
        Suggestion::FillBlanks(names) => {
            names.iter().all(is_unadjusted) && names.iter().any(is_used)
        }
    };
    let suggestions = &file_dataset.get_inferences(settings)?.suggestions;
    suggestions
        .iter()
        .find(is_open)
        .filter(|_| !settings.no_infer.contains(&Inference::Suggestions))
        .cloned()
}
