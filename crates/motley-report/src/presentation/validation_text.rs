//! Validation text: the reason for the cluster count, and the agreement of other methods.

use itertools::Itertools;
use motley_analysis::session::{MethodResult, Report};
use motley_cluster::methods::{KCriterion, KScores};
use motley_cluster::metrics::MIN_STABLE_JACCARD;
use motley_cluster::recommendation::{Strategy, Structure};

use crate::text::{format_list, format_score, pluralize, quote_name};

/// The minimum adjusted Rand index at which two clusterings count as nearly identical.
pub(super) const MIN_AGREEMENT_ARI: f64 = 0.75;
/// The minimum adjusted Rand index at which two clusterings count as partly agreeing.
pub(super) const MIN_PARTIAL_AGREEMENT_ARI: f64 = 0.4;
/// Silhouettes that differ by less than this are treated as equal.
const SILHOUETTE_TOLERANCE: f64 = 0.01;
const MAX_LISTED_BEST_METHOD_COUNT: usize = 3;

/// Explains the preferred cluster count of `report`, or returns `None` if it has none.
/// `requested_k` is the count that the user set, if any.
pub fn explain_cluster_count(report: &Report, requested_k: Option<usize>) -> Option<String> {
    let preferred_k = report.preferred_k?;
    let find_scores = |k: usize| report.scores_over_k.iter().find(|scores| scores.k == k);
    let strategy =
        report.recommendation.as_ref().map(|recommendation| recommendation.diagnosis.strategy);
    let has_best_bic = || {
        let min_bic = report.scores_over_k.iter().filter_map(|scores| scores.bic).reduce(f64::min);
        min_bic.is_some()
            && find_scores(preferred_k).and_then(|scores: &KScores| scores.bic) == min_bic
    };
    let has_best_score = || {
        let candidates = report.scores_over_k.iter().filter(|scores| scores.k > 1);
        candidates.map(|scores| scores.score).reduce(f64::max)
            == find_scores(preferred_k).map(|scores| scores.score)
    };
    let reason = match strategy.filter(|_| requested_k.is_none_or(|k| k == preferred_k)) {
        Some(Strategy::GaussianMixture | Strategy::OrdinalMixture) if has_best_bic() => {
            "it has the lowest BIC".to_owned()
        }
        _ if report.k_criterion == KCriterion::Separation => {
            "it is the largest number at which all groups are well separated".to_owned()
        }
        Some(Strategy::Density) => {
            "few rows lie between these groups, which is not true of any finer division".to_owned()
        }
        _ if has_best_score() => {
            let sample_size = find_scores(preferred_k).and_then(|scores| scores.sample_sizes.score);
            let sample_clause = sample_size.map(|size| format!(" in a sample of {}", pluralize(size, "row")));
            format!("it has the highest score{}", sample_clause.unwrap_or_default())
        }
        _ => "that many groups remained when the best model was checked on more rows and for group size".to_owned(),
    };
    let is_k_arbitrary =
        matches!(report.get_structure(), Some(Structure::Continuum | Structure::Random));
    let arbitrary_k_note = if is_k_arbitrary {
        " The table has no natural number of groups, so choose any number that is stable and useful."
    } else {
        ""
    };
    let choice = match requested_k {
        Some(k) if k == preferred_k => format!("You chose {k}. Motley would also choose"),
        Some(k) => format!("You chose {k}. Motley would choose"),
        None => "Motley chooses".to_owned(),
    };
    let mismatch_note =
        describe_k_mismatch(report, requested_k.unwrap_or(preferred_k)).unwrap_or_default();
    Some(format!("{choice} {preferred_k}, because {reason}.{arbitrary_k_note}{mismatch_note}"))
}

/// Explains why the selected clustering differs from the `selected_k` clusters that the scores
/// describe. Returns `None` if it does not differ.
fn describe_k_mismatch(report: &Report, selected_k: usize) -> Option<String> {
    let method = report.selected_method?;
    let clusters = report.get_clusters(method)?;
    let count_text = pluralize(clusters.sizes.len(), "group");
    if report.edit_log.loaded_model_ari.is_some() {
        Some(format!(
            " These scores are for a new clustering, and not for the saved model's {count_text}."
        ))
    } else if clusters.is_edited {
        Some(format!(" Your edits then made {count_text}, which these scores do not describe."))
    } else {
        (clusters.sizes.len() != selected_k).then(|| format!(" The result has {count_text}."))
    }
}

/// Returns sentences that list the methods by their agreement with the selected clustering, and
/// explain why a method with a higher silhouette is not preferred.
pub fn describe_method_agreement(report: &Report) -> Vec<String> {
    let Some(selected_index) =
        report.results.iter().position(|result| Some(result.method) == report.selected_method)
    else {
        return Vec::new();
    };
    let other_results = report
        .results
        .iter()
        .zip(&report.pairwise_ari[selected_index])
        .filter(|(result, _)| Some(result.method) != report.selected_method);
    let other_results = other_results
        .filter_map(|(result, ari)| Some((result, (*ari)?)))
        .sorted_by(|a, b| b.1.total_cmp(&a.1))
        .collect_vec();
    let describe_ari_range = |prefix: &str, low: f64, high: f64| {
        let titles = other_results
            .iter()
            .filter(|(_, ari)| (low..high).contains(ari))
            .map(|(result, _)| result.method.title)
            .collect_vec();
        (!titles.is_empty()).then(|| {
            format!(
                "{prefix} ({} of {}): {}",
                titles.len(),
                other_results.len(),
                titles.join(" · ")
            )
        })
    };
    let get_silhouette =
        |result: &MethodResult| result.clusters.as_ref().ok()?.scores.as_ref().ok()?.silhouette;
    let selected_silhouette = get_silhouette(&report.results[selected_index]);
    let alternatives = other_results
        .iter()
        .filter_map(|(other, _)| Some((other.method.title, get_silhouette(other)?)));
    let alternatives = alternatives.filter(|&(_, other_silhouette)| {
        selected_silhouette
            .is_some_and(|silhouette| other_silhouette > silhouette + SILHOUETTE_TOLERANCE)
    });
    let is_recommended = report.get_recommendation(report.results[selected_index].method).is_some()
        && report.results[selected_index]
            .clusters
            .as_ref()
            .is_ok_and(|clusters| !clusters.is_edited);
    let higher_silhouette = alternatives.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| is_recommended).map(|(title, higher_silhouette)| {
        format!(
            "{title} has a higher silhouette than the recommended groups ({} compared with {}). That score \
             can be high when one categorical column alone decides the groups. Motley prefers groups that \
             differ in many columns and are reproducible.",
            format_score(Some(higher_silhouette)),
            format_score(selected_silhouette)
        )
    });
    let sentences = [
        describe_ari_range("Methods that agree", MIN_AGREEMENT_ARI, f64::MAX),
        describe_ari_range(
            "Methods that partly agree",
            MIN_PARTIAL_AGREEMENT_ARI,
            MIN_AGREEMENT_ARI,
        ),
        describe_ari_range(
            "Methods that find different groups",
            f64::MIN,
            MIN_PARTIAL_AGREEMENT_ARI,
        ),
        higher_silhouette,
    ];
    sentences.into_iter().flatten().collect()
}

/// Summarizes the evidence for the selected clustering: the stability of its clusters, their
/// separation, and the agreement of the other methods.
pub fn summarize_evidence(report: &Report) -> Option<String> {
    let method = report.selected_method?;
    let clusters = report.get_clusters(method)?;
    let stabilities =
        (0..clusters.sizes.len()).filter_map(|index| clusters.get_stability(index)).collect_vec();
    let stable_count = stabilities.iter().filter(|&&jaccard| jaccard >= MIN_STABLE_JACCARD).count();
    let stability = match (stable_count, stabilities.len()) {
        (_, 0) => None,
        (stable_count, count) if stable_count == count => Some("Every group is stable.".to_owned()),
        (stable_count, count) => {
            Some(format!("Stable groups: {stable_count} of {count}. Do not rely on the others."))
        }
    };
    let structure = report
        .get_recommendation(method)
        .and(report.get_structure())
        .filter(|_| !clusters.is_edited);
    let separation = structure.map(|structure| match structure {
        Structure::Separate => "The groups are well separated.",
        Structure::Overlapping => {
            "The groups overlap, so rows near a boundary could belong to either group."
        }
        Structure::Continuum => "The groups are segments of a continuous range, not natural types.",
        Structure::Random => "The grouping as a whole is not reproducible.",
    });
    let index = report.results.iter().position(|result| result.method == method)?;
    let aris = report.pairwise_ari[index].iter().enumerate().filter(|&(other, _)| other != index);
    let aris = aris.filter_map(|(_, ari)| *ari).collect_vec();
    let similar_count = aris.iter().filter(|&&ari| ari >= MIN_PARTIAL_AGREEMENT_ARI).count();
    let agreement = (!aris.is_empty()).then(|| {
        format!("Other methods that agree fully or partly: {similar_count} of {}.", aris.len())
    });
    Some([stability, separation.map(str::to_owned), agreement].into_iter().flatten().join(" "))
}

/// Names the methods that match the known classes best, if there are classes.
pub fn describe_class_agreement(report: &Report) -> Option<String> {
    let column = quote_name(&report.classes.as_ref()?.column);
    let best_methods = (report.results.iter())
        .filter_map(|result| {
            Some((result.method, result.clusters.as_ref().ok()?.class_agreement.as_ref()?.ari))
        })
        .sorted_by(|a, b| b.1.total_cmp(&a.1))
        .take(MAX_LISTED_BEST_METHOD_COUNT)
        .map(|(method, ari)| format!("{} {}", method.title, format_score(Some(ari))))
        .collect_vec();
    (!best_methods.is_empty()).then(|| {
        format!(
            "The ARI shows how well a method's groups match the known classes in {column}, from 0 (chance) to 1 (exactly). The best are {}.",
            format_list(&best_methods)
        )
    })
}

/// Returns the caption of the histogram of the verdict. `tags` identify the plotted clusters,
/// and `cluster_count` is the total number of clusters.
pub fn format_evidence_caption(
    structure: Structure,
    tags: &[String],
    cluster_count: usize,
) -> String {
    let pair = match cluster_count {
        ..=2 => {
            "The histogram shows the rows along the line from one group to the other".to_owned()
        }
        _ => format!(
            "Of the {}, the histogram shows the two closest, {}",
            pluralize(cluster_count, "group"),
            format_list(tags)
        ),
    };
    match structure {
        Structure::Separate => format!("{pair}. Almost no rows lie between them."),
        Structure::Overlapping => format!("{pair}. They differ, and some rows lie between them."),
        Structure::Continuum | Structure::Random => {
            "The histogram shows all rows along the direction in which they vary most. The groups divide one continuous range.".to_owned()
        }
    }
}
