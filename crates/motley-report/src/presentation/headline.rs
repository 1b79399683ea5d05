//! The one-sentence summary of a clustering, with its caveat and rationale.

use itertools::Itertools;
use motley_analysis::pipeline::Recommendation;
use motley_analysis::scheduler::JobError;
use motley_analysis::session::Report;
use motley_analysis::settings::{ClusterCountRange, MethodId};
use motley_cluster::recommendation::{Strategy, Structure, THRESHOLDS, Verdict};

use super::describe_basis;
use crate::text::{
    Describe, RowNoun, extract_subject, format_list, format_p_statement, format_score, pluralize,
    quote_name,
};

/// A headline lists no further column once the column names reach this many characters.
const MAX_COLUMN_LIST_CHARS: usize = 36;

/// The one-sentence summary of a clustering, with supporting text.
#[derive(Clone, Debug, PartialEq)]
pub struct Headline {
    pub sentence: String,
    /// A note that the result is provisional or could not be tested.
    pub caveat: Option<String>,
    /// A description of how the clusters were found.
    pub rationale: String,
    /// A column that determines these clusters by itself.
    pub dominant_column: Option<String>,
}

impl Headline {
    /// Builds the headline for `method` from `report`. Returns `None` while the method's result is
    /// pending.
    pub fn new(report: &Report, method: MethodId) -> Option<Self> {
        let noun = &RowNoun::new(report.row_noun.as_deref());
        let recommendation = report.get_recommendation(method);
        let rationale = recommendation
            .map_or(method.summary.to_owned(), |recommendation| describe_fit(recommendation, noun));
        let clusters = match &report.results.iter().find(|result| result.method == method)?.clusters
        {
            Ok(clusters) => clusters,
            Err(JobError::Pending) => return None,
            Err(JobError::Failed(cause)) => {
                let sentence = format!("This method failed. {}", cause.describe());
                return Some(Self { sentence, caveat: None, rationale, dominant_column: None });
            }
        };
        let (cluster_text, row_text) = (
            pluralize(clusters.sizes.len(), "group"),
            noun.format_count(clusters.sizes.iter().sum()),
        );
        if let Some(agreement) =
            report.edit_log.loaded_model_ari.filter(|_| report.selected_method == Some(method))
        {
            let sentence = format!("{cluster_text} in {row_text}, assigned by the saved model.");
            let rationale = format!(
                "Clustering this table again would give other groups. Their agreement with these is {} out of 1 (ARI).",
                format_score(Some(agreement))
            );
            return Some(Self { sentence, rationale, caveat: None, dominant_column: None });
        }
        let edit_suffix = if clusters.is_edited { ", with your edits" } else { "" };
        let (sentence, rationale) = match (recommendation, report.get_structure()) {
            (Some(recommendation), _) if clusters.is_edited => (
                format!("With your edits, there are {cluster_text}."),
                describe_unedited_clusters(recommendation),
            ),
            (Some(recommendation), Some(structure)) => {
                (describe_verdict(structure, recommendation), rationale)
            }
            (Some(_), None) => (format!("{cluster_text} in {row_text}."), rationale),
            (None, _) if MethodId::SEARCHED.contains(&method) => (
                format!(
                    "{}{edit_suffix}.",
                    describe_searched_solution(report, method, &cluster_text)
                ),
                rationale,
            ),
            (None, Some(structure)) if structure.verdict() == Verdict::None => {
                let title = method.title;
                (
                    format!(
                        "No distinct groups were found. This is the split by {title}{edit_suffix}."
                    ),
                    rationale,
                )
            }
            (None, _) => (
                format!("{cluster_text} in {row_text}, by {}{edit_suffix}.", method.title),
                rationale,
            ),
        };
        let caveat = match (
            recommendation.map(|recommendation| &recommendation.structure),
            &clusters.stability,
        ) {
            (Some(Err(JobError::Failed(cause))), _) => {
                Some(format!("Not tested: {}", cause.describe()))
            }
            (Some(Err(JobError::Pending)), _) | (Some(_), Some(Err(JobError::Pending))) => {
                Some("Provisional".to_owned())
            }
            _ => None,
        };
        Some(Self {
            sentence,
            caveat,
            rationale,
            dominant_column: recommendation
                .and_then(|recommendation| recommendation.dominant_column.clone()),
        })
    }
}

/// Returns the warning that `column` alone determines the clusters.
pub fn describe_dominant_column(column: &str) -> String {
    format!(
        "The column {} alone determines these groups, and may hide other differences.",
        quote_name(column)
    )
}

/// Describes the `cluster_text` of an alternative or of the solution for a goal. Neither is tested
/// against one cluster, so neither is called distinct.
fn describe_searched_solution(report: &Report, method: MethodId, cluster_text: &str) -> String {
    let solution =
        report.solutions.iter().flatten().flatten().find(|solution| solution.method == method);
    let basis = solution.map(describe_basis).filter(|basis| !basis.is_empty());
    let target = report.target.as_ref().filter(|target| !target.estimates.is_empty());
    let purpose = target.map(|target| format!("that differ on {}", quote_name(&target.title)));
    let origin = (method != MethodId::TARGET).then(|| format!("{}:", method.title));
    [origin, Some(cluster_text.to_owned()), basis, purpose].into_iter().flatten().join(" ")
}

/// Describes the recommended clusters as they were before the user's edits.
fn describe_unedited_clusters(recommendation: &Recommendation) -> String {
    let verdict = match recommendation.structure {
        Ok(Structure::Continuum | Structure::Random) => " No distinct groups were found.",
        _ => " The edited groups were not tested, and may overlap.",
    };
    let origin = match recommendation.requested_k {
        Some(k) if k == recommendation.cluster_count => "you chose",
        _ => "Motley found",
    };
    format!(
        "Before the edits, {origin} {}.{verdict}",
        pluralize(recommendation.cluster_count, "group")
    )
}

/// Describes how the recommended clusters were found. The evidence for `preferred_k` is not cited
/// if the user chose another k, because it does not apply.
fn describe_fit(recommendation: &Recommendation, noun: &RowNoun) -> String {
    let Recommendation {
        cluster_count,
        requested_k,
        preferred_k,
        diagnosis,
        structure,
        reproducibility,
        nested_cluster_counts,
        ..
    } = recommendation;
    let is_overridden = recommendation.is_k_overridden();
    let is_irreproducible =
        reproducibility.is_some_and(|value| value < THRESHOLDS.min_reproducibility);
    let rows = noun.plural();
    let description = match (diagnosis.strategy, structure.clone().unwrap_or(diagnosis.structure)) {
        _ if *cluster_count == 1 => {
            "You asked for one group, or no second group is large enough.".to_owned()
        }
        _ if is_irreproducible => {
            format!("Other samples of the {rows} give different groups, so do not rely on these.")
        }
        (_, Structure::Continuum) => {
            format!(
                "The {rows} differ gradually, so the boundaries between the groups are a matter of convenience."
            )
        }
        (_, Structure::Random) => {
            "No two columns are significantly associated, so any other split is as good.".to_owned()
        }
        (Strategy::Density, _) if is_overridden => {
            format!("Each group joins neighbouring regions with many {rows}.")
        }
        (Strategy::Density, _) => format!("Few {rows} lie between these groups."),
        (Strategy::GaussianMixture, _) => "Method: Gaussian mixture model.".to_owned(),
        (Strategy::OrdinalMixture, _) => "Method: latent class model.".to_owned(),
        (Strategy::KMeans, _) => "Method: k-means.".to_owned(),
    };
    let evidence = reproducibility.map(|reproducibility| {
        let is_significant = diagnosis.test.is_significant();
        format!(
            "The groups are {}further apart than chance would explain ({}). Reproducibility: {} out of 1.",
            if is_significant { "" } else { "no " },
            format_p_statement(diagnosis.test.p_value),
            format_score(Some(reproducibility))
        )
    });
    let describe_nested_count = |&k: &usize| match k < *cluster_count {
        true => format!("A coarser solution with {k} groups is well separated."),
        false => format!("A finer solution with {k} groups is also well separated."),
    };
    let preference = requested_k.and(*preferred_k).map(|k| {
        format!("Motley would {}choose {k} groups.", if is_overridden { "" } else { "also " })
    });
    [description]
        .into_iter()
        .chain(evidence)
        .chain(nested_cluster_counts.iter().map(describe_nested_count))
        .chain(preference)
        .join(" ")
}

/// States the verdict on the unedited clusters. Their number is presented as a finding only if the
/// user did not constrain it.
fn describe_verdict(structure: Structure, recommendation: &Recommendation) -> String {
    let cluster_count = recommendation.cluster_count;
    let constraint = match recommendation.requested_k {
        Some(k) if k == cluster_count => Some(format!("You chose {k} groups.")),
        Some(k) => Some(format!("You asked for {k} groups, and {cluster_count} could be formed.")),
        None if let Some(ClusterCountRange { min, max }) = recommendation.k_range => {
            Some(format!("You asked for {min} to {max} groups, and {cluster_count} fit best."))
        }
        None if recommendation.has_min_size && structure.verdict() != Verdict::None => {
            Some(format!("With your minimum group size, there are {cluster_count} groups."))
        }
        None => None,
    };
    let mut remaining_chars = MAX_COLUMN_LIST_CHARS;
    let names =
        recommendation.top_column_titles.iter().map(|title| quote_name(&extract_subject(title)));
    let has_remaining_chars = |name: &String| {
        remaining_chars = remaining_chars.saturating_sub(name.chars().count());
        remaining_chars > 0
    };
    let column_clause = match names.take_while_inclusive(has_remaining_chars).collect_vec()[..] {
        [] => String::new(),
        ref names => format!(" along {}", format_list(names)),
    };
    match structure {
        Structure::Continuum | Structure::Random if cluster_count < 2 => {
            "No distinct groups were found, and all rows are in one.".to_owned()
        }
        _ if cluster_count < 2 => format!(
            "All rows are in one group, though the table has {} groups.",
            if structure == Structure::Separate { "well-separated" } else { "overlapping" }
        ),
        _ if let Some(constraint) = constraint => match structure {
            Structure::Separate => format!("{constraint} They are well separated."),
            Structure::Overlapping => format!("{constraint} They overlap at their edges."),
            Structure::Continuum => {
                format!(
                    "{constraint} They are reproducible segments of one continuous range{column_clause}."
                )
            }
            Structure::Random => format!("{constraint} They are not reproducible."),
        },
        Structure::Separate => format!("The table has {cluster_count} well-separated groups."),
        Structure::Overlapping => {
            format!("The table has {cluster_count} groups that overlap but are reproducible.")
        }
        Structure::Continuum => {
            format!(
                "No distinct groups were found. These {cluster_count} reproducible segments divide a continuous range{column_clause}."
            )
        }
        Structure::Random => format!(
            "No reproducible groups were found. This is the best split into {cluster_count} parts."
        ),
    }
}
