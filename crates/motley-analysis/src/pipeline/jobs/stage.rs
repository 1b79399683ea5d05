//! The stages of an analysis, by which progress is reported.

use motley_cluster::embedding::EmbeddingKind;

use super::JobSpec;
use crate::settings::MethodId;

/// What a job contributes to the analysis. Several job types may share a stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JobStage {
    DiagnoseTable,
    SearchMixtures,
    SelectK,
    ScoreMixtures,
    ComputeEmbedding(EmbeddingKind),
    ComputeClusterEmbedding,
    BuildNeighborGraph,
    FitMethod(MethodId),
    PredictRows,
    SplitCluster,
    ScoreClusters,
    FindKeyColumns,
    FindNestedClusterCounts,
    FitOutlierBounds,
    FlagOutliers,
    RefitOnResample,
    FindAlternatives,
    TestClassCount,
}

impl JobSpec {
    /// Returns the stage that this job belongs to.
    pub(crate) fn get_stage(&self) -> JobStage {
        match self {
            Self::SelectKJob(_) | Self::SelectBySilhouetteJob(_) => JobStage::SelectK,
            Self::ComputeEmbeddingJob(job) => JobStage::ComputeEmbedding(job.kind),
            Self::FitMethodJob(job) => JobStage::FitMethod(job.request.method),
            Self::DiagnoseTableJob(_) => JobStage::DiagnoseTable,
            Self::SearchMixturesJob(_) => JobStage::SearchMixtures,
            Self::ScoreMixturesJob(_) => JobStage::ScoreMixtures,
            Self::ComputeClusterEmbeddingJob(_) => JobStage::ComputeClusterEmbedding,
            Self::BuildNeighborGraphJob(_) => JobStage::BuildNeighborGraph,
            Self::PredictRowsJob(_) => JobStage::PredictRows,
            Self::SplitClusterJob(_) => JobStage::SplitCluster,
            Self::ScoreClustersJob(_) => JobStage::ScoreClusters,
            Self::FindKeyColumnsJob(_) => JobStage::FindKeyColumns,
            Self::FindNestedClusterCountsJob(_) => JobStage::FindNestedClusterCounts,
            Self::FitOutlierBoundsJob(_) => JobStage::FitOutlierBounds,
            Self::FindAlternativesJob(_) => JobStage::FindAlternatives,
            Self::TestClassCountJob(_) => JobStage::TestClassCount,
            Self::FlagOutliersJob(_) => JobStage::FlagOutliers,
            Self::SearchResampleJob(_) | Self::RefitOnResampleJob(_) => JobStage::RefitOnResample,
        }
    }
}
