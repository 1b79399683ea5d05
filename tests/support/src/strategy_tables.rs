//! Generates a table for each strategy of the recommendation.

use itertools::Itertools;
use motley_cluster::random::{RandomGenerator, Seed};
use motley_cluster::recommendation::Strategy;
use motley_cluster::stats::normal::sample_standard_normal;

use crate::generator::SyntheticTable;

/// Generates `row_count` rows that cycle through `k` classes. `generate_cells` receives the class.
pub fn generate_classes(
    row_count: usize,
    k: usize,
    seed: u64,
    mut generate_cells: impl FnMut(f64, &mut RandomGenerator) -> Vec<String>,
) -> SyntheticTable {
    let rng = &mut Seed(seed).create_rng();
    let generate_row = |row: usize| {
        let mut cells = generate_cells((row % k) as f64, rng);
        cells.push(format!("class {}", row % k));
        cells
    };
    let rows = (0..row_count).map(generate_row).collect_vec();
    let names = (1..rows[0].len()).map(|column| format!("measure_{}", column - 1));
    SyntheticTable { header: names.chain(["class".to_owned()]).collect(), rows }
}

/// Formats each of `values` with three decimal places.
pub fn format_measurements(values: impl IntoIterator<Item = f64>) -> Vec<String> {
    values.into_iter().map(|value| format!("{value:.3}")).collect()
}

/// Returns `latent_value` plus normal noise, as a rating from 1 to 5.
pub fn sample_rating(latent_value: f64, rng: &mut RandomGenerator) -> String {
    (latent_value + 0.8 * sample_standard_normal(rng)).round().clamp(1.0, 5.0).to_string()
}

/// Generates a table for each strategy, from `seed`.
pub fn generate_strategy_tables(seed: u64) -> [(Strategy, SyntheticTable); 4] {
    let rings = generate_classes(500, 2, seed, |class, rng| {
        let radius = 10.0 + 10.0 * class + sample_standard_normal(rng) / 2.0;
        let angle = 7.0 * sample_standard_normal(rng);
        format_measurements([radius * angle.cos(), radius * angle.sin()])
    });
    let measurements = generate_classes(400, 3, seed, |class, rng| {
        let size = 2.0 * sample_standard_normal(rng);
        let generate_value = |column: u8| {
            20.0 + size + 3.0 * ((class + f64::from(column)) % 3.0) + sample_standard_normal(rng)
        };
        format_measurements((0..6).map(generate_value))
    });
    // The answers reach the top of the scale, so they are far from Gaussian.
    let ratings = generate_classes(600, 3, seed, |class, rng| {
        let style = 0.6 * sample_standard_normal(rng);
        let generate_cell =
            |item: u8| sample_rating(3.2 + style + 1.2 * ((class + f64::from(item)) % 3.0), rng);
        (0..10).map(generate_cell).collect()
    });
    // One cluster with three skewed factors, which no mixture fits.
    let continuum = generate_classes(400, 1, seed, |_, rng| {
        let factors = [2.0, 1.0, 1.0].map(|scale| scale * sample_standard_normal(rng));
        let mut generate_value = |column: usize| {
            factors[0] + factors[1 + column % 2] + sample_standard_normal(rng) / 2.0
        };
        let levels = [0, 1].map(|column| if generate_value(column) > 0.0 { "oak" } else { "elm" });
        let values = (0..6).map(|column| (generate_value(column) / 4.0).exp());
        format_measurements(values).into_iter().chain(levels.map(str::to_owned)).collect()
    });
    [
        (Strategy::Density, rings),
        (Strategy::GaussianMixture, measurements),
        (Strategy::OrdinalMixture, ratings),
        (Strategy::KMeans, continuum),
    ]
}
