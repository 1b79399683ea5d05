//! Collects the notices that accompany a table or a clustering.

use itertools::Itertools;
use motley_analysis::explanation::Explanation;
use motley_analysis::session::{Notice, Report, Session, TableReport};
use motley_analysis::settings::{Role, Settings};

use super::collect_inference_notices;

/// Collects the notices that accompany the selected clustering of `session` in non-interactive
/// output, where the user cannot be prompted.
pub fn collect_clustering_notices(session: &Session) -> Vec<Notice> {
    let (report, mut notices) =
        (session.report(), collect_data_notices(session.build_table_report(), session.report()));
    notices.splice(..0, session.find_dropped_roles());
    notices.sort_by_key(|notice| !notice.is_period_mismatch());
    notices.extend(find_unmatched_changes_notice(session.settings(), report));
    let outlier_count = report.selected_method.and_then(|selected_method| {
        Some(report.get_clusters(selected_method)?.outliers.as_ref()?.count)
    });
    notices.extend(outlier_count.filter(|&row_count| row_count > 0).map(Notice::OutlierCount));
    notices
}

/// Returns a response-style warning if ratings are not centered and more than half of their
/// between-cluster variation is common to the whole battery.
pub fn find_response_style_notice(
    explanation: &Explanation,
    settings: &Settings,
) -> Option<Notice> {
    explanation
        .response_style
        .filter(|&proportion| proportion > 0.5 && !settings.centre_ratings)
        .map(|_| Notice::ResponseStyle)
}

/// Returns a notice that lists the names and edits whose clusters were not found in this run, if
/// there are any.
fn find_unmatched_changes_notice(settings: &Settings, report: &Report) -> Option<Notice> {
    let annotations = report.unmatched_annotations.iter().map(|&index| &settings.marks[index]);
    let names = annotations
        .filter_map(|annotation| Some((annotation.group.tag.clone(), annotation.name.clone()?)))
        .collect_vec();
    let edits = settings
        .edits
        .iter()
        .zip(&report.edit_log.applied_edits)
        .filter(|(_, applied_edit)| applied_edit.is_none());
    let edits = edits.map(|(edit, _)| edit.clone()).collect_vec();
    (names.len() + edits.len() > 0).then_some(Notice::UnmatchedChanges { names, edits })
}

/// Collects the notices about the file, its columns and their preprocessing.
pub(crate) fn collect_data_notices(table_report: TableReport, report: &Report) -> Vec<Notice> {
    let mut notices = collect_inference_notices(&table_report);
    notices.extend(table_report.notices.into_iter().map(Notice::Read));
    let ambiguous_columns = table_report
        .columns
        .iter()
        .filter(|column| column.is_possibly_nominal && column.role == Role::Used);
    let ambiguous_columns = ambiguous_columns.map(|column| column.name.clone()).collect_vec();
    notices.extend(
        (!ambiguous_columns.is_empty()).then_some(Notice::AmountsOrCodes(ambiguous_columns)),
    );
    notices.extend(
        Some(table_report.likely_survival)
            .filter(|endpoints| !endpoints.is_empty())
            .map(Notice::LikelySurvival),
    );
    notices
        .extend(table_report.shared_weight_questions.into_iter().map(Notice::SharedWeightQuestion));
    for column in table_report.columns {
        notices.extend(column.notices.into_iter().map(Notice::Read));
        if column.is_likely_outcome {
            notices.push(Notice::LikelyOutcome(column.name));
        } else if let Role::Excluded(reason) = column.role {
            notices.push(Notice::ExcludedColumn { column: column.name, reason });
        }
    }
    notices.extend_from_slice(&report.notices);
    notices
}
