//! Generates the methods paragraph, which describes the analysis for a publication.

use itertools::Itertools;
use motley_analysis::formats::format_command;
use motley_analysis::pipeline::{MAX_RESAMPLE_COUNT, RESAMPLE_BATCH_SIZE};
use motley_analysis::session::Session;
use motley_analysis::session::query::Query;
use motley_analysis::settings::{Endpoint, MethodId, Role};
use motley_cluster::methods::{KSelectionMode, ParameterSpec};
use motley_cluster::recommendation::{Strategy, Structure};
use motley_table::aggregation::Aggregate;
use serde::{Deserialize, Serialize};

use crate::export::ExportContext;
use crate::text::{
    Title, describe_amount, format_list, format_p_statement, format_score, format_thousands,
    pluralize, quote_name,
};

/// Query that returns the methods paragraph for the given method.
#[derive(Serialize, Deserialize)]
pub struct MethodsParagraphQuery(pub MethodId);

impl Query for MethodsParagraphQuery {
    type Output = String;

    fn execute(&self, session: &mut Session) -> Option<String> {
        Some(build_methods_paragraph(&ExportContext::new(session, self.0)?))
    }
}

/// Describes the data, preprocessing, method, user choices and validation in `context`. For a
/// loaded model, describes the assignment to its clusters instead.
pub(crate) fn build_methods_paragraph(context: &ExportContext) -> String {
    if let Some(agreement) = context
        .session
        .report()
        .edit_log
        .loaded_model_ari
        .filter(|_| context.session.report().selected_method == Some(context.method))
    {
        let assignment_sentence = format!(
            "We assigned {} to {} by a model that had been fitted earlier, with Motley {}. A fresh fit of as many groups agreed with them at an adjusted Rand index of {}.",
            pluralize(context.prepared_data.row_counts.clustered_count, "row"),
            pluralize(context.clusters.sizes.len(), "group"),
            env!("CARGO_PKG_VERSION"),
            format_score(Some(agreement))
        );
        return [assignment_sentence]
            .into_iter()
            .chain(describe_unassigned_rows(context))
            .chain(describe_user_choices(context))
            .join(" ");
    }
    let command_sentence = format!(
        "The command “{}” repeats the analysis.",
        format_command(context.session.settings())
    );
    [describe_data(context)]
        .into_iter()
        .chain(describe_preprocessing(context))
        .chain([describe_method(context)])
        .chain(describe_recommendation_steps(context))
        .chain(describe_search(context))
        .chain([describe_cluster_count(context)])
        .chain(describe_likelihood(context))
        .chain(describe_user_choices(context))
        .chain(describe_validation(context))
        .chain([command_sentence])
        .join(" ")
}

fn describe_data(ExportContext { session, prepared_data, .. }: &ExportContext) -> String {
    let row_count = prepared_data.distinct_index_by_row.len();
    let table_sentence = match row_count > prepared_data.row_counts.clustered_count {
        true => format!("The table had {}. ", pluralize(row_count, "row")),
        false => String::new(),
    };
    format!(
        "{table_sentence}We clustered {} on {} ({} numeric or ordinal, {} categorical) with Motley {}, using random seed {}.",
        pluralize(prepared_data.row_counts.clustered_count, "row"),
        pluralize(prepared_data.preprocessor.column_count(), "variable"),
        prepared_data.preprocessor.numeric_features.len(),
        prepared_data.preprocessor.categorical_features.len(),
        env!("CARGO_PKG_VERSION"),
        session.settings().seed,
    )
}

/// Reports the number of rows that passed every filter but have no cluster, or returns `None` if
/// there are none.
fn describe_unassigned_rows(ExportContext { prepared_data, .. }: &ExportContext) -> Option<String> {
    let row_count = prepared_data.distinct_index_by_row.len()
        - prepared_data.row_counts.count_excluded()
        - prepared_data.row_counts.clustered_count;
    (row_count > 0).then(|| {
        format!(
            "We excluded {} with missing values in all clustering variables.",
            pluralize(row_count, "row")
        )
    })
}

fn describe_missing_values(context: &ExportContext) -> impl Iterator<Item = String> {
    let unassigned_sentence = describe_unassigned_rows(context);
    let sparse_rows_sentence = Some(context.prepared_data.row_counts.mostly_empty_count).filter(|&count| count > 0).map(|count| {
        format!(
            "Of the clustered rows, we left {} with mostly missing values out of the fit, and assigned {} to a group afterwards.",
            pluralize(count, "row"),
            if count == 1 { "it" } else { "each" }
        )
    });
    let summary = if unassigned_sentence.is_none() && sparse_rows_sentence.is_none() {
        "No row was removed for missing values, which were"
    } else {
        "Other missing values were"
    };
    let handling = match context.method.has_likelihood {
        true => "integrated out of the likelihood",
        false => {
            "integrated out of likelihoods, skipped in distances and set to the mean in factor axes"
        }
    };
    let has_missing_values =
        context.prepared_data.sample.rows.iter().flatten().any(|cell| cell.is_nan());
    let treatment = has_missing_values.then(|| format!("{summary} {handling}."));
    unassigned_sentence.into_iter().chain(sparse_rows_sentence).chain(treatment)
}

/// Yields a sentence for each preprocessing step that applied.
fn describe_preprocessing(
    context @ ExportContext { prepared_data, .. }: &ExportContext,
) -> impl Iterator<Item = String> {
    let features = &prepared_data.preprocessor.numeric_features;
    let compressed_count =
        features.iter().filter(|feature| feature.tail_compression.is_some()).count();
    let tails_sentence = (compressed_count > 0).then(|| {
        format!(
            "The long tails of {} were compressed logarithmically.",
            pluralize(compressed_count, "variable")
        )
    });
    let weights_sentence = (!prepared_data.sample.column_weights.iter().all_equal())
        .then_some("Variables were weighted unequally.");
    let sample_sentence = prepared_data.is_sampled().then(|| {
        format!(
            "The model was fitted and scored on a sample of {} distinct rows, and the remaining rows were assigned to it.",
            format_thousands(prepared_data.sample_indices.len())
        )
    });
    let ranks_sentence = (features.iter().any(|feature| !feature.ranks.is_empty())).then_some(
        "Ordinal levels were treated as numbers: their values, or else their mid-ranks.",
    );
    (tails_sentence.into_iter())
        .chain(ranks_sentence.map(str::to_owned))
        .chain(describe_missing_values(context))
        .chain(weights_sentence.map(str::to_owned))
        .chain(sample_sentence)
}

/// Describes the solution that a search for alternatives or for a target found.
fn describe_search(ExportContext { session, method, .. }: &ExportContext) -> Option<String> {
    let recipe = session.get_recipe(*method)?;
    let algorithm =
        if recipe.is_mixture() { "a Gaussian mixture" } else { "k-means on principal axes" };
    let columns = recipe
        .count_selected_columns()
        .map_or("all variables".to_owned(), |count| pluralize(count, "variable"));
    let target = session.report().target.as_ref().filter(|target| !target.estimates.is_empty());
    let target_sentence = target.map(|target| {
        format!(" Candidates were ranked by their association with {} in a random half of the rows, and evaluated in the other half.", target.column)
    });
    Some(format!(
        "The solution is {algorithm}, on {columns}.{}",
        target_sentence.unwrap_or_default()
    ))
}

/// States the fit statistics of a method with a likelihood.
fn describe_likelihood(ExportContext { clusters, .. }: &ExportContext) -> Option<String> {
    let scores = clusters.statistics.mixture_scores?;
    Some(format!(
        "On {}, the model had a log-likelihood of {:.2} with {:.0} parameters, a BIC of {:.2} and an entropy of {}.",
        pluralize(scores.sample_size.round() as usize, "row"),
        scores.log_likelihood,
        scores.parameter_count,
        scores.compute_bic(),
        format_score(scores.entropy)
    ))
}

fn describe_method(ExportContext { session, method, .. }: &ExportContext) -> String {
    let format_parameter = |spec: &ParameterSpec| {
        format!("{} = {}", spec.name, session.settings().parameters.get_text(spec))
    };
    match &method.parameters.iter().map(format_parameter).collect_vec()[..] {
        [] => format!("Groups were found by {}.", method.description),
        parameters => {
            format!("Groups were found by {} ({}).", method.description, format_list(parameters))
        }
    }
}

/// Describes the steps that the recommended method took on this table, or returns `None` for any
/// other method.
fn describe_recommendation_steps(
    ExportContext { session, method, clusters, .. }: &ExportContext,
) -> Option<String> {
    let recommendation = session.report().get_recommendation(*method)?;
    let strategy_sentence = match recommendation.diagnosis.strategy {
        Strategy::Density => {
            "The groups are regions of high density, merged in order of the depth of the dips between them (Hennig, 2010; Chazal et al., 2013)"
        }
        Strategy::GaussianMixture => {
            "The groups are the components of a mixture with Gaussian numeric and multinomial categorical variables (Fraley and Raftery, 2002), fitted by EM"
        }
        Strategy::OrdinalMixture => {
            "The groups are the classes of an adjacent-category latent class model of the binned variables (Vermunt and Magidson, 2002), fitted by EM"
        }
        Strategy::KMeans => {
            "The groups come from k-means on the leading principal axes of the standardised numeric variables and the indicators of the categories"
        }
    };
    let covariance_note = clusters
        .statistics
        .covariance_type
        .map(|covariance_type| format!(" (covariance: {covariance_type})"))
        .unwrap_or_default();
    Some(format!(
        "The procedure uses density regions for up to three measurements, a mixture model chosen by BIC if its residuals are small, \
         and otherwise the finest solution with distant groups, or k-means. {strategy_sentence}{covariance_note}."
    ))
}

fn describe_cluster_count(
    ExportContext { session, method, clusters, .. }: &ExportContext,
) -> String {
    let report = session.report();
    let range = report.scores_over_k.iter().map(|entry| entry.k).minmax().into_option();
    let range = session.settings().k_range.map(|range| (range.min, range.max)).or(range);
    let range = range.map(|(min_k, max_k)| format!(" from {min_k} to {max_k}")).unwrap_or_default();
    let unedited_count =
        if clusters.is_edited { report.k_before_edits } else { Some(clusters.sizes.len()) };
    let selection_clause = match (session.settings().k, method.k_selection_mode) {
        (Some(k), _) if Some(k) == unedited_count => "was fixed by us".to_owned(),
        (Some(k), _) => format!("was what the method could form when we asked for {k}"),
        (None, KSelectionMode::DuringFit) => "was found by the method".to_owned(),
        (None, _) => format!(
            "was chosen{range} (criterion: {})",
            quote_name(&report.k_criterion.format_title())
        ),
    };
    let count_clause = unedited_count.map(|count| format!(", {count},")).unwrap_or_default();
    format!("The number of groups{count_clause} {selection_clause}.")
}

/// Yields a sentence for each user choice about rows, columns and clusters. Filter values are
/// omitted, because they may equal the value of an individual cell.
fn describe_user_choices(
    ExportContext { session, prepared_data, method, clusters, .. }: &ExportContext,
) -> impl Iterator<Item = String> {
    let (settings, counts) = (session.settings(), prepared_data.row_counts);
    let [filtered_count, manually_excluded_count, total_row_count, hidden_count, zero_weight_count] =
        counts.excluded_counts;
    let redundant_columns = session.dataset().data_selection.column_usages.iter().filter(|usage| {
        usage.redundancy.is_some() && (usage.role != Role::Used || !usage.masked_levels.is_empty())
    });
    let applied_edits = session.report().edit_log.applied_edits.iter().flatten();
    let descriptive_columns = session
        .dataset()
        .data_selection
        .column_usages
        .iter()
        .zip(&session.dataset().columns)
        .filter(|(usage, _)| usage.role == Role::Descriptive);
    let descriptive_columns = descriptive_columns.map(|(_, column)| &column.name).collect_vec();
    let derivations = session
        .dataset()
        .derivations
        .iter()
        .map(|applied| applied.derivation.to_string())
        .collect_vec();
    let sentences = [
        session.dataset().get_aggregation().map(|aggregation| {
            let filter_columns = aggregation.conditions.iter().map(|(column, _)| column).unique().collect_vec();
            let condition_clause = if filter_columns.is_empty() { String::new() } else { format!(" that met conditions on {}", format_list(&filter_columns)) };
            let aggregates = aggregation.output_columns.iter().map(|output_column| (output_column.aggregate, describe_amount(&output_column.source, output_column.amount_rule.as_ref(), str::to_owned))).unique().filter(|pair| pair.0 != Aggregate::Commonest);
            let date_clause = settings.as_of.map(|date| format!(" up to {date}")).unwrap_or_default();
            format!("The lines{date_clause}{condition_clause} were first aggregated to one row per {} ({}).", aggregation.entity_column, aggregates.map(|(aggregate, column)| format!("{aggregate} of {column}")).join(", "))
        }),
        settings.row_weights.as_ref().map(|column| {
            format!("Rows were weighted by {column} in the fit and in all estimates, as sampling weights. Intervals and tests used linearised, design-based variances: tables had the second-order correction of Rao and Scott (1984), and in rank and log-rank tests each group's variance was multiplied by its design effect.")
        }),
        (zero_weight_count > 0).then(|| format!("We excluded {} of weight 0.", pluralize(zero_weight_count, "row"))),
        (!prepared_data.preprocessor.centered_ratings.is_empty()).then(|| {
            format!("The {} were centred on each respondent's own mean.", pluralize(prepared_data.preprocessor.centered_ratings.len(), "rating"))
        }),
        (!derivations.is_empty()).then(|| format!("Some variables were derived: {}.", derivations.join("; "))),
        (!descriptive_columns.is_empty()).then(|| format!("Some variables only described the groups: {}.", format_list(&descriptive_columns))),
        settings.survival.as_ref().map(|Endpoint { time, event, .. }| {
            format!("Survival ({time}, {event}) was withheld from the clustering, estimated by the Kaplan–Meier method with log–log 95% intervals, and compared by the log-rank test.")
        }),
        (filtered_count > 0).then(|| {
            let columns = settings.filters.iter().map(|filter| &filter.column).unique().collect_vec();
            format!("Conditions on {} excluded {} beforehand.", format_list(&columns), pluralize(filtered_count, "row"))
        }),
        (manually_excluded_count > 0).then(|| format!("We excluded {} by hand.", pluralize(manually_excluded_count, "row"))),
        (total_row_count > 0).then(|| format!("We excluded {} of totals.", pluralize(total_row_count, "row"))),
        (hidden_count > 0).then(|| format!("We excluded {}.", pluralize(hidden_count, "hidden row"))),
        Some(redundant_columns.count()).filter(|&count| count > 0).map(|count| {
            format!("What {} repeated of others was counted once.", pluralize(count, "variable"))
        }),
        (!settings.outcomes.is_empty()).then(|| {
            format!("Outcomes ({}) were withheld from the clustering, and are given with 95% Wilson or Student intervals.", format_list(&settings.outcomes))
        }),
        settings.smallest_group.filter(|_| *method == MethodId::RECOMMENDED).map(|size| {
            format!("Groups were required to hold at least {}.", pluralize(size.among(counts.clustered_count), "row"))
        }),
        (clusters.is_edited && applied_edits.clone().next().is_some()).then(|| {
            format!("We then edited the groups ({}), which left {}.", applied_edits.clone().join("; "), clusters.sizes.len())
        }),
    ];
    sentences.into_iter().flatten()
}

fn describe_validation(
    ExportContext { session, method, clusters, .. }: &ExportContext,
) -> impl Iterator<Item = String> {
    let silhouette =
        clusters.scores.clone().ok().and_then(|scores| scores.silhouette).map(|silhouette| {
            let sample_size = session.report().get_silhouette_sample_size();
            let sample_clause =
                sample_size.map(|size| format!(", in a sample of {}", pluralize(size, "row")));
            format!(
                "The mean silhouette width (Rousseeuw, 1987) on Gower's (1971) distance was {}{}.",
                format_score(Some(silhouette)),
                sample_clause.unwrap_or_default()
            )
        });
    let range = clusters
        .stability
        .clone()
        .and_then(Result::ok)
        .and_then(|stabilities| stabilities.into_iter().flatten().minmax().into_option());
    let recommendation = session.report().get_recommendation(*method);
    let resampling = match recommendation {
        Some(_) => format!(
            "{RESAMPLE_BATCH_SIZE} resamples of two thirds of the rows (85% in tables under 30 rows), on each of which the procedure was repeated"
        ),
        None => format!(
            "resamples of two thirds of the rows (85% in tables under 30 rows), drawn {RESAMPLE_BATCH_SIZE} at a time until each group's grade was settled or there were {MAX_RESAMPLE_COUNT}"
        ),
    };
    let stability = range.map(|(low, high)| {
        let [low, high] = [low, high].map(Some).map(format_score);
        let range =
            if low == high { format!("was {low}") } else { format!("ranged from {low} to {high}") };
        format!("Cluster-wise Jaccard stability (Hennig, 2007) {range}, over {resampling}.")
    });
    let test = recommendation.and_then(|recommendation| {
        let test = recommendation.diagnosis.test;
        Some(format!(
            "The mean adjusted Rand index between the unedited groups and those of the resamples was {}. \
             Their separation at the recommended number of groups was compared with that in {} tables simulated from a one-cluster Gaussian copula model (Hennig and Lin, 2015): {}.",
            format_score(Some(recommendation.reproducibility?)),
            test.simulation_count,
            format_p_statement(test.p_value)
        ))
    });
    let verdict =
        recommendation.zip(session.report().get_structure()).map(|(recommendation, structure)| {
            let is_fixed = recommendation.requested_k.is_some() && recommendation.cluster_count > 1;
            match structure {
                Structure::Separate if is_fixed => "These groups were well separated.",
                Structure::Overlapping if is_fixed => "These groups overlapped.",
                Structure::Separate => "The data showed well-separated groups.",
                Structure::Overlapping => "The data showed groups that overlap.",
                Structure::Continuum => {
                    "The data showed a single continuum, of which the groups are a partition."
                }
                Structure::Random => "The data showed no reproducible group structure.",
            }
            .to_owned()
        });
    [silhouette, stability, test, verdict].into_iter().flatten()
}
