//! The progress messages of jobs, and the sentences for failed jobs and edits.

use motley_analysis::pipeline::{EditError, JobStage};
use motley_analysis::scheduler::JobFailure;
use motley_analysis::session::RunFailure;
use motley_cluster::methods::MAX_K;

use super::{Describe, Title, format_list};

impl Describe for JobStage {
    fn describe(&self) -> String {
        let message = match self {
            Self::DiagnoseTable | Self::SearchMixtures => "Looking for groups",
            Self::SelectK => "Choosing the number of groups",
            Self::ScoreMixtures => "Scoring each number of groups",
            Self::ComputeEmbedding(kind) => {
                return format!("Drawing a map: {}", kind.format_title());
            }
            Self::ComputeClusterEmbedding => "Drawing the groups",
            Self::BuildNeighborGraph => "Finding nearest neighbours",
            Self::FitMethod(method) => return format!("Finding groups: {}", method.title),
            Self::PredictRows => "Assigning rows to groups",
            Self::SplitCluster => "Splitting a group",
            Self::ScoreClusters => "Scoring the groups",
            Self::FindKeyColumns => "Finding the most important columns",
            Self::FindNestedClusterCounts => "Looking for subgroups",
            Self::FitOutlierBounds => "Measuring the spread of the groups",
            Self::FlagOutliers => "Looking for outliers",
            Self::FindAlternatives => "Looking for alternative solutions",
            Self::TestClassCount => "Testing the number of classes",
            Self::RefitOnResample => "Testing the stability of the groups",
        };
        message.to_owned()
    }
}

impl Describe for JobFailure {
    fn describe(&self) -> String {
        match self {
            Self::Panicked(_) | Self::UndecodableOutput(_) => {
                "Motley had an internal error. Try another method or other settings."
            }
            Self::Worker(_) => {
                "The calculation stopped unexpectedly, possibly for lack of memory. Try again, or \
                 use fewer rows or columns."
            }
        }
        .to_owned()
    }
}

impl Describe for EditError {
    fn describe(&self) -> String {
        match self {
            Self::UnknownCluster { anchor, tags } => {
                format!("There is no group {anchor}. The groups are {}.", format_list(tags))
            }
            Self::SameCluster => "Choose two different groups to merge.".to_owned(),
            Self::TooManyClusters => {
                format!("There can be at most {MAX_K} groups. Merge some groups first.")
            }
            Self::Unsplittable => {
                "The group has too few distinct rows. Choose another group.".to_owned()
            }
            Self::Job(failure) => failure.describe(),
        }
    }
}

impl Describe for RunFailure {
    fn describe(&self) -> String {
        match self {
            Self::Edit(failure) => {
                format!("Could not {}. {}", failure.edit, failure.error.describe())
            }
            Self::Method(method, failure) => {
                format!("{} failed. {}", method.title, failure.describe())
            }
        }
    }
}
