//! The sentences for the notices of a session.

use itertools::Itertools;
use motley_analysis::selection::ExclusionReason;
use motley_analysis::session::{CompressedColumn, DroppedRole, Notice};
use motley_cluster::preprocessing::RARE_LEVEL_PROPORTION;
use motley_table::line_numbers::LineNumbers;

use super::formatting::{format_line_list, quote_names};
use super::inferences::{describe_inference, describe_inferred_kind};
use super::{
    Describe, RowNoun, format_list, format_percent, format_thousands, pluralize, quote_name,
};

/// The text of [`describe_notice`] with the default word for a row.
impl Describe for Notice {
    fn describe(&self) -> String {
        describe_notice(self, &RowNoun::default())
    }
}

/// Returns the sentences for `notice`, which call the rows of a result by `noun`.
pub fn describe_notice(notice: &Notice, noun: &RowNoun) -> String {
    let list_names = |names: &[String]| format_list(&quote_names(names));
    // Formats a count with the verb that agrees with it: `2 customers are`.
    let format_subject = |count: usize, [singular, plural]: [&str; 2]| {
        format!("{} {}", noun.format_count(count), if count == 1 { singular } else { plural })
    };
    let format_line_subject = |lines: &LineNumbers, verbs| format_subject(lines.row_count(), verbs);
    let get_pronoun = |count: usize| if count == 1 { "It was" } else { "They were" };
    let rows = noun.plural();
    match notice {
        Notice::Read(notice) => notice.describe(),
        Notice::Inference(inference, names) => describe_inference(*inference, names),
        Notice::Suggestion(suggestion) => suggestion.describe(),
        Notice::InferredKind(kind, names) => describe_inferred_kind(*kind, names),
        Notice::SharedWeightHierarchy(names) => format!(
            "{} are nested locations, so together they have the weight of one column.",
            list_names(names)
        ),
        Notice::LikelyOutcome(column) => format!("{} looks like an outcome.", quote_name(column)),
        Notice::LikelySurvival(endpoints) => format!(
            "{} and {} look like a survival outcome.",
            quote_name(&endpoints[0].time),
            quote_name(&endpoints[0].event)
        ),
        Notice::StraightLinedRows(lines) => format!(
            "{} the same answer to every rating question ({}).",
            format_line_subject(lines, ["has", "have"]),
            format_line_list(lines)
        ),
        Notice::ResponseStyle => "These groups differ mostly in their overall level of ratings. \
             Some people may simply give higher ratings than others."
            .to_owned(),
        Notice::AmountsOrCodes(columns) => format!(
            "The numbers in {} could be quantities or category codes. They are treated as \
             quantities. If they are codes, set the type to category.",
            list_names(columns)
        ),
        Notice::ExcludedRowsNotFound(row_count) => format!(
            "{} that you excluded could not be found. If the values have changed, they are no \
             longer excluded.",
            noun.format_count(*row_count)
        ),
        Notice::SavedColumnsNotFound(columns) => format!(
            "The project's settings for {} were not applied, because this table has no such column.",
            list_names(columns)
        ),
        Notice::ColumnsNotInModel(columns) => format!(
            "These groups come from a saved model, which does not use {}.",
            list_names(columns)
        ),
        Notice::SharedWeightQuestion(question) => {
            format!(
                "The columns of {} together have the weight of one column.",
                quote_name(question)
            )
        }
        Notice::ExcludedColumn { column, reason } => {
            format!("{} is not used for clustering. {}", quote_name(column), reason.describe())
        }
        Notice::ExcludedRows(counts) => {
            let reasons = (ExclusionReason::ALL.iter().zip(counts.excluded_counts))
                .filter(|&(_, row_count)| row_count > 0);
            let subject = format_subject(counts.count_excluded(), ["was", "were"]);
            match reasons.exactly_one() {
                Ok((reason, _)) => format!("{subject} excluded {}.", reason.describe()),
                Err(reasons) => {
                    let parts = reasons.map(|(reason, row_count)| {
                        format!("{} {}", format_thousands(row_count), reason.describe())
                    });
                    format!("{subject} excluded: {}.", format_list(&parts.collect_vec()))
                }
            }
        }
        Notice::EmptyRows(lines) => format!(
            "{} no group, because every column used for clustering is missing ({}).",
            format_line_subject(lines, ["has", "have"]),
            format_line_list(lines)
        ),
        Notice::MostlyEmptyRows(lines) => format!(
            "{} mostly missing values ({}). {} assigned to {} but not used for clustering.",
            format_line_subject(lines, ["has", "have"]),
            format_line_list(lines),
            get_pronoun(lines.row_count()),
            if lines.row_count() == 1 { "a group" } else { "groups" }
        ),
        Notice::Sampled { sample_size, distinct_row_count } => format!(
            "The groups were found in a random sample of {} of the {} distinct {rows}. All {rows} \
             were then assigned to a group. Maps show the sample; sizes and profiles use all {rows}.",
            format_thousands(sample_size),
            format_thousands(distinct_row_count)
        ),
        Notice::MaskedLevels(columns) => {
            let format_column_levels = |(column, levels): &(String, Vec<String>)| {
                format!("{} in {}", list_names(levels), quote_name(column))
            };
            format!(
                "These categories duplicate another column, so clustering treats them as missing \
                 values: {}.",
                format_list(&columns.iter().map(format_column_levels).collect_vec())
            )
        }
        Notice::CompressedTails(columns) => format!(
            "The influence of outliers was reduced in {}.",
            format_list(&columns.iter().map(format_fences).collect_vec())
        ),
        Notice::RareLevels(columns) => format!(
            "The influence of rare categories (under {} of {rows}) was limited in {}.",
            format_percent(RARE_LEVEL_PROPORTION),
            list_names(columns)
        ),
        Notice::FewerClusters { cluster_count, requested_k, min_cluster_size } => {
            let size = match *min_cluster_size {
                0 => String::new(),
                row_count => format!(" of at least {}", noun.format_count(row_count)),
            };
            format!(
                "The method found {}, not {requested_k}. It cannot separate more groups{size}.",
                pluralize(*cluster_count, "group")
            )
        }
        Notice::OutlierClusters(clusters) => match &clusters[..] {
            [(tag, row_count)] => format!(
                "Group {tag} has only {}. Treat it as outliers, not as a group.",
                noun.format_count(*row_count)
            ),
            _ => format!(
                "Groups {} have at most {} each. Treat them as outliers, not as groups.",
                format_list(&clusters.iter().map(|(tag, _)| tag).collect_vec()),
                noun.format_count(
                    clusters.iter().map(|&(_, row_count)| row_count).max().unwrap_or(0)
                )
            ),
        },
        Notice::OutlierCount(row_count) => format!(
            "{} far from every group. {} assigned to the nearest one.",
            format_subject(*row_count, ["is", "are"]),
            get_pronoun(*row_count)
        ),
        Notice::UnmatchedChanges { names, edits } => {
            let names =
                names.iter().map(|(tag, name)| format!("{} for group {tag}", quote_name(name)));
            format!(
                "These changes were kept but not applied, because their groups are not in this \
                 result: {}.",
                edits.iter().map(ToString::to_string).chain(names).join("; ")
            )
        }
        Notice::EmptyColumns { columns, total_column_count } => format!(
            "All values are missing in {} of the model's {}: {}. Only the other columns were used \
             to assign groups.",
            columns.len(),
            pluralize(*total_column_count, "column"),
            list_names(columns)
        ),
        Notice::UnseenLevels { column, levels, is_treated_as_missing, lines } => format!(
            "{} has categories that the model was not fitted on: {}. They {}. This affects {}.",
            quote_name(column),
            list_names(levels),
            if *is_treated_as_missing { "are treated as missing values" } else { "match no group" },
            lines.describe()
        ),
        Notice::OutOfRange { column, range: [low, high], lines } => format!(
            "{} is outside the range that the model was fitted on, {low} to {high}, in {}.",
            quote_name(column),
            lines.describe()
        ),
        Notice::OutlierRows(lines) => format!(
            "{} far from every group, and flagged as unusual ({}).",
            format_line_subject(lines, ["is", "are"]),
            format_line_list(lines)
        ),
        Notice::UnassignedRows(lines) => format!(
            "{} no group, because every column of the model is missing ({}).",
            format_line_subject(lines, ["has", "have"]),
            format_line_list(lines)
        ),
        Notice::SurvivalDropped(reason) => {
            format!("The model's survival outcome is not shown, because {}.", reason.describe())
        }
        Notice::WeightsDropped(reason) => format!(
            "The model was fitted with weights, but these {rows} are not weighted: {}.",
            reason.describe()
        ),
        Notice::RoleDropped { role, reason } => {
            let role = match role {
                DroppedRole::Outcome => "outcome",
                DroppedRole::Total => "total",
                DroppedRole::Descriptive => "descriptive column",
            };
            format!("The model's {role} is not shown, because {}.", reason.describe())
        }
        Notice::FittedWeightsUnknown => "This model was saved by an earlier version of Motley, so \
             the group shares compared here are unweighted. Fit and save it again to compare \
             weighted shares."
            .to_owned(),
        Notice::ReadNoticesTruncated => {
            "Later lines have similar problems, which are not listed.".to_owned()
        }
        Notice::EscapedFormulas(cell_count) => format!(
            "An apostrophe was put before {} that a spreadsheet would otherwise run as a formula.",
            pluralize(*cell_count, "cell")
        ),
    }
}

fn format_fences(
    CompressedColumn { column, lower_fence, upper_fence }: &CompressedColumn,
) -> String {
    let below = lower_fence.iter().map(|fence| format!("below {fence}"));
    let mut sides = below.chain(upper_fence.iter().map(|fence| format!("above {fence}")));
    format!("{} ({})", quote_name(column), sides.join(" or "))
}

/// The text is an adverbial phrase, such as `by a filter`.
impl Describe for ExclusionReason {
    fn describe(&self) -> String {
        let phrase = match self {
            Self::Filtered => "by a filter",
            Self::Manual => "manually",
            Self::TotalRow => "as a total row",
            Self::Hidden => "as hidden in the sheet",
            Self::ZeroWeight => "for a weight of 0",
        };
        phrase.to_owned()
    }
}
