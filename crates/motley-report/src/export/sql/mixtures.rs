//! Generates SQL for a row's weighted log-likelihood under each component of a mixture model.

use itertools::Itertools;
use motley_cluster::algorithms::gaussian_mixture::GaussianMixture;
use motley_cluster::algorithms::latent_class::{CLASSES_PER_BLOCK, LatentClassModel};
use nalgebra::DMatrix;

use super::column_parser::ColumnParser;
use super::syntax::{format_double, render_code_lookup, render_sum};

/// Returns SQL for the weighted log-likelihood of the preprocessed `row` under each class of
/// `mixture`.
pub(crate) fn render_latent_class_log_likelihoods(
    mixture: &LatentClassModel,
    row: &[String],
) -> Vec<String> {
    let render_class = |class: usize| {
        let (block, lane) = (&mixture.blocks[class / CLASSES_PER_BLOCK], class % CLASSES_PER_BLOCK);
        let numeric_terms = block.gaussian_terms.iter().zip(row).map(|(gaussian, cell)| {
            let [mean, half_precision, log_normalizer] =
                [gaussian.mean, gaussian.half_precision, gaussian.log_normalizer].map(|lanes| format_double(lanes[lane]));
            format!("COALESCE({log_normalizer} - {half_precision} * ({cell} - {mean}) * ({cell} - {mean}), 0)")
        });
        let categorical_terms =
            block.level_terms.iter().zip(&row[block.gaussian_terms.len()..]).map(
                |(level_terms, code)| {
                    render_code_lookup(
                        code,
                        (0_u16..)
                            .zip(level_terms)
                            .map(|(level, term)| (level.into(), term[lane].into())),
                        0.0,
                    )
                },
            );
        render_sum(
            [format_double(block.log_mixing_weights[lane])]
                .into_iter()
                .chain(numeric_terms)
                .chain(categorical_terms),
        )
    };
    (0..mixture.class_count).map(render_class).collect()
}

/// Returns SQL for the weighted log-likelihood of `row` under each component of `mixture`, up to a
/// constant. `row` must already have the Gaussianizing transform applied.
pub(crate) fn render_gaussian_log_likelihoods(
    mixture: &GaussianMixture,
    row: &[String],
    parser: &mut ColumnParser,
) -> Vec<String> {
    let (numbers, codes) = row.split_at(mixture.numeric_column_count());
    let components_by_covariance =
        mixture.components.chunks(mixture.component_count() / mixture.covariances.len());
    let mut numeric_terms = Vec::new();
    for (covariance, components) in mixture.covariances.iter().zip(components_by_covariance) {
        let means = components.iter().map(|component| &component.means[..]).collect_vec();
        numeric_terms.extend(render_log_densities(
            &covariance.to_covariance(),
            &means,
            numbers,
            parser,
        ));
    }
    let render_component = |(component_index, numeric_terms): (usize, String)| {
        let categorical_terms = mixture.iter_informative_categories().map(|category| {
            let log_probabilities = (0_u16..).zip(&mixture.log_odds[category]);
            render_code_lookup(
                &codes[category],
                log_probabilities
                    .map(|(code, by_component)| (code.into(), by_component[component_index])),
                0.0,
            )
        });
        let log_mixing_weight =
            format_double(libm::log(mixture.components[component_index].mixing_weight));
        render_sum([log_mixing_weight, numeric_terms].into_iter().chain(categorical_terms))
    };
    numeric_terms.into_iter().enumerate().map(render_component).collect()
}

/// Returns SQL for the log-density of `row`, up to a constant, under Gaussians with the given
/// `means` and a common `covariance`. Each variable is conditioned on the preceding ones with the
/// sweep operator (Goodnight, 1979); skipping a missing variable marginalizes it out.
fn render_log_densities(
    covariance: &DMatrix<f64>,
    means: &[&[f64]],
    row: &[String],
    ColumnParser { program, dialect, .. }: &mut ColumnParser,
) -> Vec<String> {
    let dimension = row.len();
    // Lower triangle of the conditional covariance matrix, with `None` for a zero entry.
    let get_entry =
        |a, b| Some(covariance[(a, b)]).filter(|&entry| entry != 0.0).map(format_double);
    let mut conditional_covariance =
        (0..dimension).map(|a| (0..=a).map(|b| get_entry(a, b)).collect_vec()).collect_vec();
    let render_residual =
        |(cell, &mean): (&String, &f64)| format!("COALESCE({cell} - {}, 0)", format_double(mean));
    let mut residuals = means
        .iter()
        .map(|means| row.iter().zip(*means).map(render_residual).collect_vec())
        .collect_vec();
    let mut deviance_terms = vec![Vec::new(); means.len()];
    for (pivot, cell) in row.iter().enumerate() {
        let variance = dialect.cast_to_double(
            &conditional_covariance[pivot][pivot].clone().unwrap_or_else(|| format_double(1.0)),
        );
        let zero_if_missing =
            |value: String| format!("CASE WHEN {cell} IS NULL THEN 0 ELSE {value} END");
        let precision = zero_if_missing(format!("1 / {variance}"));
        let pivot_covariances = (pivot + 1..dimension)
            .filter_map(|a| Some((a, conditional_covariance[a][pivot].clone()?)))
            .collect_vec();
        for (residuals, deviance_terms) in residuals.iter_mut().zip(&mut deviance_terms) {
            let residual = residuals[pivot].clone();
            deviance_terms.push(zero_if_missing(format!(
                "{residual} * {residual} / {variance} + LN({variance})"
            )));
            if !pivot_covariances.is_empty() {
                *deviance_terms = vec![program.define_value(render_sum(deviance_terms.clone()))];
            }
            for (a, pivot_covariance) in &pivot_covariances {
                residuals[*a] = program.define_value(format!(
                    "{} - {pivot_covariance} * {precision} * {residual}",
                    residuals[*a]
                ));
            }
        }
        for ((b, second), (a, first)) in pivot_covariances
            .iter()
            .cartesian_product(&pivot_covariances)
            .filter(|(b, a)| b.0 <= a.0)
        {
            let previous_entry =
                conditional_covariance[*a][*b].take().unwrap_or_else(|| format_double(0.0));
            conditional_covariance[*a][*b] = Some(
                program
                    .define_value(format!("{previous_entry} - {first} * {precision} * {second}")),
            );
        }
    }
    deviance_terms
        .into_iter()
        .map(|deviance_terms| format!("{} * {}", format_double(-0.5), render_sum(deviance_terms)))
        .collect()
}
