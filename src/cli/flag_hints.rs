//! Describes notices, with the flag that acts on each.

use itertools::Itertools;
use motley_analysis::session::Notice;
use motley_report::text::{RowNoun, describe_notice};
use motley_table::data::Kind;
use motley_table::inference::Suggestion;
use motley_table::read::{InferenceWarning, ReadNotice};

/// Returns the text of `notice` for rows called `noun`, followed by a hint about the relevant flag if there is one.
pub fn describe_with_flag(notice: &Notice, noun: &RowNoun) -> String {
    let text = describe_notice(notice, noun);
    let hint = match notice {
        Notice::LikelyOutcome(_) => {
            "If it is, pass it to --outcome, so that it is not used for clustering.".to_owned()
        }
        Notice::LikelySurvival(endpoints) => {
            let mut flags = endpoints.iter().map(|endpoint| format!("--survival \"{endpoint}\""));
            format!(
                "If they are, pass {}, so that they are not used for clustering.",
                flags.join(" or ")
            )
        }
        Notice::Read(ReadNotice::ColumnWarning(
            column,
            InferenceWarning::RepeatedEntities { .. },
        )) => {
            format!("To aggregate them, pass --per \"{column}\".")
        }
        Notice::Read(ReadNotice::SheetSelected { .. }) => "Choose another with --sheet.".to_owned(),
        Notice::Inference(inference, _) => format!("To undo this, pass --no-infer {inference}."),
        Notice::InferredKind(Kind::Duration, _) => {
            "For times of day, pass --type COLUMN=circular.".to_owned()
        }
        Notice::InferredKind(..) => "To undo this, set another type with --type.".to_owned(),
        Notice::SharedWeightHierarchy(_) => "To change this, pass --weight.".to_owned(),
        Notice::Suggestion(suggestion) => format!("If so, pass {}.", format_flags(suggestion)),
        Notice::ResponseStyle => "To remove this effect, pass --centre-ratings.".to_owned(),
        Notice::StraightLinedRows(_) | Notice::OutlierCount(_) => {
            "To flag them in --out, pass --unusual.".to_owned()
        }
        Notice::UnmatchedChanges { .. } => "Apply them again with --edit and --rename.".to_owned(),
        _ => return text,
    };
    format!("{text} {hint}")
}

/// Formats the flags that accept `suggestion`.
fn format_flags(suggestion: &Suggestion) -> String {
    match suggestion {
        Suggestion::Transpose => "--transpose".to_owned(),
        Suggestion::Pivot { entity_column, pivot } => {
            format!("--per \"{entity_column}\" --pivot \"{pivot}\"")
        }
        Suggestion::Proportions(_) => "--row-proportions".to_owned(),
        Suggestion::ConvertUnits(conversions) => conversions
            .iter()
            .map(|(name, conversion)| format!("--convert \"{name}={conversion}\""))
            .join(" "),
        Suggestion::FillBlanks(names) => {
            names.iter().map(|name| format!("--blank \"{name}=0\"")).join(" ")
        }
    }
}
