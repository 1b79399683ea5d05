//! Generates synthetic tables with and without planted clusters.

use itertools::Itertools;
use motley_cluster::random::{RandomGenerator, Seed};
use motley_cluster::stats::normal::{compute_normal_quantile, sample_standard_normal};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

/// A CSV table whose last column is the known class.
pub struct LabeledTable {
    pub name: String,
    pub csv: String,
    pub k: usize,
}

type TextColumn = Vec<String>;

/// Generates well-separated clusters with equal numbers of informative and noise columns. `index`
/// seeds the table and cycles through k from 2 to 8, the column types, and equal and unequal
/// cluster sizes.
pub fn generate_planted_table(index: usize) -> LabeledTable {
    let rng = &mut Seed(0).derive_for_purpose("planted").derive_for_index(index).create_rng();
    let (k, has_unequal_sizes) = (2 + index % 7, index % 2 == 1);
    let variant = ["mixed", "numbers", "mixed", "categories", "tilted"][index % 5];
    let row_count = (*[200, 500, 1_000, 3_000].choose(rng).unwrap()).max(60 * k);
    let column_count = rng.random_range(3..=10).max(if variant == "categories" { 8 } else { 0 });
    let numeric_count = match variant {
        "numbers" | "tilted" => column_count,
        "categories" => 0,
        _ => column_count / 2,
    };
    // With unequal sizes, the largest cluster is ten times the smallest.
    let ratio: f64 = if has_unequal_sizes { 10.0 } else { 1.0 };
    let relative_sizes =
        (0..k).map(|cluster| ratio.powf(cluster as f64 / (k - 1) as f64)).collect_vec();
    let compute_cluster_size = |cluster: usize| {
        (row_count as f64 * relative_sizes[cluster] / relative_sizes.iter().sum::<f64>()) as usize
    };
    let labels =
        (0..k).flat_map(|cluster| vec![cluster; compute_cluster_size(cluster)]).collect_vec();

    // In the "tilted" variant, a common factor also correlates the columns within each cluster.
    let loading: f64 = if variant == "tilted" { 0.6 } else { 0.0 };
    let factor = labels.iter().map(|_| loading * sample_standard_normal(rng)).collect_vec();
    let mut columns = Vec::new();
    for means in generate_centers(
        k,
        numeric_count,
        if numeric_count == column_count { 7.0 } else { 5.0 },
        rng,
    ) {
        let unique_scale = (1.0 - loading * loading).sqrt();
        let generate_cell = |(&cluster, factor): (&usize, &f64)| {
            means[cluster] + factor + unique_scale * sample_standard_normal(rng)
        };
        columns.push(format_numbers(labels.iter().zip(&factor).map(generate_cell)));
    }
    let (level_count, noise_probability) =
        (rng.random_range(k.min(4)..=k + 1), rng.random_range(0.05..0.2));
    for _ in numeric_count..column_count {
        let mut modal_levels = (0..k).map(|cluster| cluster % level_count).collect_vec();
        modal_levels.shuffle(rng);
        let sample_level = |&cluster: &usize| match rng.random_bool(noise_probability) {
            true => rng.random_range(0..level_count),
            false => modal_levels[cluster],
        };
        columns.push(format_levels(labels.iter().map(sample_level)));
    }
    for column in 0..column_count {
        let values = labels.iter().map(|_| sample_standard_normal(rng)).collect_vec();
        columns.push(if column < numeric_count {
            apply_random_skew(&values, rng)
        } else {
            discretize_values(&values, rng)
        });
    }
    let sizes = if has_unequal_sizes { "unequal" } else { "equal" };
    let name = format!("{variant}, {sizes}, {} × {}", labels.len(), columns.len());
    LabeledTable { name, csv: format_csv(columns, &labels), k }
}

/// Generates one multivariate Gaussian with one to three factors, then skews some columns and
/// discretizes others. `index` seeds the table and selects its parameters.
pub fn generate_unimodal_table(index: usize) -> LabeledTable {
    let rng = &mut Seed(0).derive_for_purpose("cloud").derive_for_index(index).create_rng();
    let (factor_count, communality) = (1 + index % 3, [0.3, 0.5, 0.7, 0.9][index % 4]);
    let categorical_proportion = [0.3, 0.5, 0.0, 0.7, 1.0][index % 5];
    let row_count = *[200, 500, 1_000, 3_000].choose(rng).unwrap();
    let column_count = rng.random_range(4..=20);
    let scores = (0..row_count).map(|_| sample_normal_vector(factor_count, rng)).collect_vec();
    let generate_column = |column: usize| {
        let loadings = sample_normal_vector(factor_count, rng);
        let scale = (communality / compute_dot_product(&loadings, &loadings)).sqrt();
        let generate_cell = |scores: &Vec<f64>| {
            scale * compute_dot_product(scores, &loadings)
                + f64::sqrt(1.0 - communality) * sample_standard_normal(rng)
        };
        let values = scores.iter().map(generate_cell).collect_vec();
        match (column as f64) < categorical_proportion * column_count as f64 {
            true => discretize_values(&values, rng),
            false if index % 7 < 3 => apply_random_skew(&values, rng),
            false => format_numbers(values),
        }
    };
    let name = format!(
        "{factor_count} factors at {communality}, {categorical_proportion} cut, {row_count} × {column_count}"
    );
    LabeledTable {
        name,
        csv: format_csv((0..column_count).map(generate_column).collect(), &vec![0; row_count]),
        k: 1,
    }
}

/// Permutes each column of the CSV `table` independently, using `seed`. Cells must be unquoted.
pub fn shuffle_columns(table: &str, seed: u64) -> String {
    let mut lines = table.lines().map(|line| line.split(',').collect_vec());
    let (header, mut rows) = (lines.next().unwrap_or_default(), lines.collect_vec());
    for column in 0..header.len() {
        let mut cells = rows.iter().map(|row| row[column]).collect_vec();
        cells.shuffle(&mut Seed(seed).derive_for_index(column).create_rng());
        for (row, cell) in rows.iter_mut().zip(cells) {
            row[column] = cell;
        }
    }
    [header].iter().chain(&rows).map(|row| row.join(",") + "\n").collect()
}

/// Replaces each value in the numeric columns of the CSV `table` with the normal score of its
/// mid-rank. Cells must be unquoted.
pub fn convert_to_normal_scores(table: &str) -> String {
    let rows = table.lines().map(|line| line.split(',').collect_vec()).collect_vec();
    let collect_sorted_numbers = |column: usize| {
        let present_cells = rows[1..].iter().map(|row| row[column]).filter(|cell| !cell.is_empty());
        let numbers: Result<Vec<f64>, _> = present_cells.map(str::parse).collect();
        numbers.unwrap_or_default().into_iter().sorted_by(f64::total_cmp).collect_vec()
    };
    let numbers = (0..rows[0].len()).map(collect_sorted_numbers).collect_vec();
    let to_normal_score = |(cell, sorted_values): (&&str, &Vec<f64>)| match cell.parse::<f64>() {
        Ok(value) if !sorted_values.is_empty() => {
            let rank_sum = sorted_values.partition_point(|&x| x < value)
                + sorted_values.partition_point(|&x| x <= value);
            format!(
                "{:.6}",
                compute_normal_quantile(rank_sum as f64 / 2.0 / sorted_values.len() as f64)
            )
        }
        _ => cell.to_string(),
    };
    let lines = rows[1..].iter().map(|row| row.iter().zip(&numbers).map(to_normal_score).join(","));
    [rows[0].join(",")].into_iter().chain(lines).map(|line| line + "\n").collect()
}

/// Returns the means of `k` clusters, indexed by column and then by cluster. The closest two
/// centers are `separation` standard deviations apart.
fn generate_centers(
    k: usize,
    column_count: usize,
    separation: f64,
    rng: &mut RandomGenerator,
) -> Vec<Vec<f64>> {
    let compute_min_distance = |centers: &[Vec<f64>]| {
        let compute_squared_distance = |[a, b]: [&Vec<f64>; 2]| {
            compute_dot_product(a, a) + compute_dot_product(b, b) - 2.0 * compute_dot_product(a, b)
        };
        centers
            .iter()
            .array_combinations()
            .map(compute_squared_distance)
            .fold(f64::MAX, f64::min)
            .sqrt()
    };
    let draws =
        (0..5).map(|_| (0..k).map(|_| sample_normal_vector(column_count, rng)).collect_vec());
    let best_centers =
        draws.max_by(|a, b| compute_min_distance(a).total_cmp(&compute_min_distance(b))).unwrap();
    let scale = separation / compute_min_distance(&best_centers);
    (0..column_count)
        .map(|column| best_centers.iter().map(|center| scale * center[column]).collect())
        .collect()
}

fn sample_normal_vector(column_count: usize, rng: &mut RandomGenerator) -> Vec<f64> {
    (0..column_count).map(|_| sample_standard_normal(rng)).collect()
}

fn compute_dot_product(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Formats the standard normal `values`, either unchanged or transformed to log-normal, chosen at
/// random.
fn apply_random_skew(values: &[f64], rng: &mut RandomGenerator) -> TextColumn {
    let skew = *[0.0, 0.5, 1.0].choose(rng).unwrap();
    format_numbers(
        values.iter().map(|&value| if skew > 0.0 { (skew * value).exp() } else { value }),
    )
}

/// Bins the standard normal `values` into two to five levels of unequal width. The level names are
/// shuffled, so they carry no order.
fn discretize_values(values: &[f64], rng: &mut RandomGenerator) -> TextColumn {
    let level_count = rng.random_range(2..=5);
    let sample_edge =
        |index| 2.4 * (index as f64 + rng.random_range(-0.4..0.4)) / level_count as f64 - 1.2;
    let edges = (1..level_count).map(sample_edge).collect_vec();
    let mut codes = (0..level_count).collect_vec();
    codes.shuffle(rng);
    format_levels(values.iter().map(|value| codes[edges.partition_point(|edge| edge < value)]))
}

fn format_numbers(values: impl IntoIterator<Item = f64>) -> TextColumn {
    values.into_iter().map(|value| format!("{value:.3}")).collect()
}

fn format_levels(codes: impl Iterator<Item = usize>) -> TextColumn {
    const LEVEL_NAMES: [&str; 9] =
        ["oak", "elm", "ash", "fir", "yew", "lime", "pine", "birch", "beech"];
    codes.map(|code| LEVEL_NAMES[code].to_owned()).collect()
}

fn format_csv(mut columns: Vec<TextColumn>, labels: &[usize]) -> String {
    let header = (0..columns.len()).map(|column| format!("x{column},")).join("") + "class\n";
    columns.push(labels.iter().map(|cluster| format!("class {cluster}")).collect());
    let format_line = |row: usize| columns.iter().map(|column| &column[row]).join(",") + "\n";
    header + &(0..labels.len()).map(format_line).join("")
}

/// Adds five copies of `column` to the CSV `table`, `insert_index` of them before the original
/// columns. Numeric copies are rescaled and categorical copies are relabeled. Cells must be
/// unquoted.
pub fn duplicate_column(table: &str, column: usize, insert_index: usize) -> String {
    let format_line = |(row, line): (usize, &str)| {
        let cell = line.split(',').nth(column).unwrap_or_default();
        let mut cells = (0..5)
            .map(|copy| match cell.parse::<f64>() {
                _ if row == 0 => format!("copy {}", char::from(b'p' + copy)),
                _ if cell.is_empty() => String::new(),
                Ok(value) => format!("{:.6}", value * (2.2 * f64::from(copy) - 3.0) + 32.5),
                Err(_) => format!("{}z{copy}", cell.chars().rev().collect::<String>()),
            })
            .collect_vec();
        cells.insert(insert_index, line.to_owned());
        cells.join(",") + "\n"
    };
    table.lines().enumerate().map(format_line).collect()
}

/// Generates a CSV table of two independent partitions, each in three columns. Row `r` is in cluster
/// `r % first_k` of the first, and `r / first_k % second_k` of the second. `buys` is yes in 60% of
/// cluster 1 of the second partition, and in 10% of the other rows.
pub fn generate_two_partitions([first_k, second_k]: [usize; 2], seed: u64) -> String {
    let mut rng = Seed(seed).create_rng();
    let format_row = |row: usize| {
        let clusters = [(row % first_k, first_k), (row / first_k % second_k, second_k)];
        let means = clusters
            .into_iter()
            .flat_map(|(cluster, k)| (0..3).map(move |shift| (cluster + shift) % k));
        let cells = means
            .map(|mean| format!("{:.2}", 5.0 * mean as f64 + sample_standard_normal(&mut rng)))
            .join(",");
        let has_bought = rng.random_bool(if clusters[1].0 == 1 { 0.6 } else { 0.1 });
        format!("{cells},{}", if has_bought { "yes" } else { "no" })
    };
    format!("food,drink,fuel,age,rooms,cars,buys\n{}", (0..600).map(format_row).join("\n"))
}
