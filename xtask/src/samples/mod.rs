//! Generates the synthetic tables in `samples/`. Each row is drawn from one of a few latent
//! classes, which the file does not include.

mod normal;
mod open_answers;
mod orders;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use self::normal::draw_standard_normal;

/// Generates every sample table, as pairs of path and CSV text.
pub fn generate_samples() -> [(&'static str, String); 7] {
    let cohort = TableSpec {
        seed: 5,
        row_count: 150,
        identifier: ("patient", "S"),
        class_weights: [30, 35, 35],
        ..TRIAL_SPEC
    };
    [
        ("samples/invented-customers.csv", CUSTOMERS_SPEC.generate_csv()),
        ("samples/invented-patients.csv", PATIENTS_SPEC.generate_csv()),
        ("samples/invented-survey.csv", open_answers::append_answers(SURVEY_SPEC.generate_lines())),
        ("samples/invented-trial.csv", TRIAL_SPEC.generate_csv()),
        ("samples/invented-trial-second-cohort.csv", cohort.generate_csv()),
        ("samples/invented-orders.csv", orders::generate_orders_csv(12)),
        ("samples/invented-orders-later.csv", orders::generate_orders_csv(13)),
    ]
}

struct TableSpec<const CLASS_COUNT: usize> {
    seed: u64,
    row_count: usize,
    /// The name of the identifier column, and the prefix of its values.
    identifier: (&'static str, &'static str),
    /// The relative frequency of each class.
    class_weights: [u32; CLASS_COUNT],
    /// The name, missing rate and distribution of each column.
    columns: &'static [(&'static str, f64, ColumnDistribution<CLASS_COUNT>)],
}

enum ColumnDistribution<const CLASS_COUNT: usize> {
    /// The median of each class, the standard deviation of the logarithm, and the number of
    /// decimals.
    LogNormal([f64; CLASS_COUNT], f64, usize),
    /// Each level, with its sampling weight in each class.
    Categorical(&'static [(&'static str, [u32; CLASS_COUNT])]),
    /// The mean response of each class on a scale from 1 to 5, before rounding and clamping.
    Rating([f64; CLASS_COUNT]),
    /// Two cells, the days of follow-up and the death indicator, drawn from an exponential
    /// distribution with each class's mean survival time.
    FollowUp([f64; CLASS_COUNT]),
}

use ColumnDistribution::{Categorical, FollowUp, LogNormal, Rating};

const CUSTOMERS_SPEC: TableSpec<4> = TableSpec {
    seed: 1,
    row_count: 1_200,
    identifier: ("customer", "C"),
    class_weights: [35, 30, 22, 13],
    columns: &[
        ("age", 0.0, LogNormal([26.0, 41.0, 67.0, 48.0], 0.12, 0)),
        ("income", 0.03, LogNormal([27_000.0, 54_000.0, 36_000.0, 118_000.0], 0.2, 0)),
        ("number_of_orders", 0.0, LogNormal([14.0, 32.0, 6.0, 11.0], 0.25, 0)),
        ("basket_value", 0.0, LogNormal([19.0, 64.0, 33.0, 170.0], 0.25, 2)),
        (
            "channel",
            0.0,
            Categorical(&[
                ("app", [85, 10, 1, 15]),
                ("web", [12, 75, 7, 60]),
                ("store", [3, 15, 92, 25]),
            ]),
        ),
        ("has_children", 0.0, Categorical(&[("yes", [5, 94, 4, 25]), ("no", [95, 6, 96, 75])])),
        ("owns_home", 0.01, Categorical(&[("yes", [4, 70, 90, 95]), ("no", [96, 30, 10, 5])])),
        (
            "loyalty_card",
            0.0,
            Categorical(&[
                ("none", [80, 10, 30, 5]),
                ("standard", [18, 80, 68, 10]),
                ("premium", [2, 10, 2, 85]),
            ]),
        ),
        (
            "region",
            0.0,
            Categorical(&[
                ("north", [3; 4]),
                ("east", [2; 4]),
                ("south", [3; 4]),
                ("west", [2; 4]),
            ]),
        ),
    ],
};

const PATIENTS_SPEC: TableSpec<3> = TableSpec {
    seed: 2,
    row_count: 600,
    identifier: ("patient", "P"),
    class_weights: [45, 32, 23],
    columns: &[
        ("age", 0.0, LogNormal([29.0, 54.0, 61.0], 0.15, 0)),
        ("age_at_onset", 0.04, LogNormal([8.0, 41.0, 44.0], 0.22, 0)),
        ("BMI", 0.02, LogNormal([23.5, 33.0, 25.5], 0.1, 1)),
        ("lung_function_pct", 0.0, LogNormal([88.0, 76.0, 58.0], 0.1, 0)),
        ("eosinophils", 0.08, LogNormal([310.0, 120.0, 640.0], 0.35, 0)),
        ("sex", 0.0, Categorical(&[("female", [48, 82, 38]), ("male", [52, 18, 62])])),
        ("allergies", 0.03, Categorical(&[("yes", [92, 18, 22]), ("no", [8, 82, 78])])),
        ("nasal_polyps", 0.0, Categorical(&[("yes", [4, 4, 76]), ("no", [96, 96, 24])])),
        (
            "symptoms",
            0.0,
            Categorical(&[
                ("mild", [70, 15, 5]),
                ("moderate", [26, 60, 30]),
                ("severe", [4, 25, 65]),
            ]),
        ),
    ],
};

const SURVEY_SPEC: TableSpec<4> = TableSpec {
    seed: 3,
    row_count: 600,
    identifier: ("respondent", "R"),
    class_weights: [32, 27, 23, 18],
    columns: &[
        ("beach", 0.01, Rating([4.6, 2.0, 2.4, 3.8])),
        ("sunshine", 0.01, Rating([4.7, 2.8, 2.4, 4.0])),
        ("museums", 0.01, Rating([1.8, 4.6, 2.2, 2.4])),
        ("old towns", 0.01, Rating([2.4, 4.6, 2.8, 2.6])),
        ("local food", 0.01, Rating([3.0, 4.4, 3.4, 2.6])),
        ("hiking", 0.01, Rating([1.6, 2.6, 4.7, 2.2])),
        ("wildlife", 0.01, Rating([2.2, 2.4, 4.5, 3.4])),
        ("quiet", 0.01, Rating([2.4, 3.2, 4.4, 2.0])),
        ("nightlife", 0.01, Rating([4.0, 2.6, 1.6, 1.6])),
        ("playgrounds", 0.01, Rating([1.6, 1.6, 1.8, 4.7])),
        ("short journey", 0.01, Rating([2.6, 2.6, 2.2, 4.4])),
        ("low price", 0.01, Rating([3.8, 2.6, 3.0, 4.0])),
        ("age", 0.0, LogNormal([31.0, 56.0, 45.0, 38.0], 0.2, 0)),
        ("gender", 0.0, Categorical(&[("female", [52, 58, 42, 55]), ("male", [48, 42, 58, 45])])),
        ("region", 0.0, Categorical(&[("north", [3; 4]), ("centre", [4; 4]), ("south", [3; 4])])),
        ("survey_weight", 0.0, LogNormal([1.15, 0.75, 0.9, 1.0], 0.3, 2)),
    ],
};

const TRIAL_SPEC: TableSpec<3> = TableSpec {
    seed: 4,
    row_count: 360,
    identifier: ("patient", "T"),
    class_weights: [42, 33, 25],
    columns: &[
        ("age", 0.0, LogNormal([57.0, 74.0, 69.0], 0.1, 0)),
        ("sex", 0.0, Categorical(&[("female", [30, 72, 25]), ("male", [70, 28, 75])])),
        ("ejection_fraction", 0.0, LogNormal([38.0, 57.0, 24.0], 0.13, 0)),
        ("NT-proBNP", 0.05, LogNormal([620.0, 1_100.0, 4_300.0], 0.4, 0)),
        ("creatinine", 0.02, LogNormal([0.95, 1.15, 1.9], 0.18, 2)),
        ("systolic_pressure", 0.0, LogNormal([122.0, 148.0, 104.0], 0.08, 0)),
        ("atrial_fibrillation", 0.0, Categorical(&[("yes", [10, 68, 40]), ("no", [90, 32, 60])])),
        ("diabetes", 0.0, Categorical(&[("yes", [14, 35, 62]), ("no", [86, 65, 38])])),
        ("follow_up_days,death", 0.0, FollowUp([7_000.0, 2_800.0, 1_000.0])),
    ],
};

impl<const CLASS_COUNT: usize> TableSpec<CLASS_COUNT> {
    fn generate_csv(&self) -> String {
        self.generate_lines().into_iter().map(|(_, line)| line + "\n").collect()
    }

    /// Generates the header, which has no class, and each row with its class.
    fn generate_lines(&self) -> Vec<(Option<usize>, String)> {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let (header, prefix) = self.identifier;
        let header =
            self.columns.iter().fold(header.to_owned(), |line, (name, ..)| line + "," + name);
        let mut lines = vec![(None, header)];
        let classes: [usize; CLASS_COUNT] = std::array::from_fn(|class| class);
        for row in 1..=self.row_count {
            let class = *classes
                .choose_weighted(rng, |&class| self.class_weights[class])
                .expect("`class_weights` must contain a positive weight");
            let mut cells = vec![format!("{prefix}-{row:04}")];
            cells.extend(self.columns.iter().map(|(_, missing_rate, distribution)| {
                match rng.random_bool(*missing_rate) {
                    true => String::new(),
                    false => distribution.draw_cell(class, rng),
                }
            }));
            lines.push((Some(class), cells.join(",")));
        }
        lines
    }
}

impl<const CLASS_COUNT: usize> ColumnDistribution<CLASS_COUNT> {
    fn draw_cell(&self, class: usize, rng: &mut Xoshiro256PlusPlus) -> String {
        match self {
            LogNormal(medians, log_deviation, decimals) => {
                format!(
                    "{:.decimals$}",
                    medians[class] * (log_deviation * draw_standard_normal(rng)).exp()
                )
            }
            Rating(means) => {
                (means[class] + 0.8 * draw_standard_normal(rng)).round().clamp(1.0, 5.0).to_string()
            }
            FollowUp(means) => {
                let (death_time, censoring_time) = (
                    -means[class] * (1.0 - rng.random::<f64>()).ln(),
                    rng.random_range(700.0..1_900.0),
                );
                format!(
                    "{},{}",
                    death_time.min(censoring_time).ceil(),
                    u8::from(death_time < censoring_time)
                )
            }
            Categorical(levels) => levels
                .choose_weighted(rng, |(_, weights)| weights[class])
                .expect("`levels` must contain a positive weight for `class`")
                .0
                .to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn committed_samples_match_generator_output() {
        for (path, text) in super::generate_samples() {
            let committed_text =
                std::fs::read_to_string(format!("{}/../{path}", env!("CARGO_MANIFEST_DIR")));
            assert!(
                committed_text.unwrap() == text,
                "{path} is out of date: run `cargo xtask samples`"
            );
        }
    }
}
