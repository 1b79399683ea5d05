//! The schema of the model file, and its migrations.

use motley_cluster::algorithms::{gaussian_mixture, kamila, latent_class};
use motley_cluster::distance::metric;
use motley_cluster::linalg::{matrix, pca, whitening};
use motley_cluster::{embedding, model, preprocessing};
use motley_table::{aggregation, data};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::document::{Document, MigrationFn};
use super::parse_options::{Aggregate, Typing};
use super::schema::{Schema, define_enum_schema, define_struct_schema};
use super::settings::{Derivation, StringEncoded};

impl Document for model::SavedModel {
    type FileSchema = SavedModel;

    const KIND_NAME: &str = "model";
    const HAS_CHECKSUM: bool = true;
    const MIGRATIONS: &[MigrationFn] =
        &[migrate_to_version_2, migrate_to_version_3, migrate_to_version_4];
}

/// Adds cluster tags and masked levels. In version 1, clusters were numbered consecutively and no
/// level was masked.
fn migrate_to_version_2(model: &mut Value) {
    for (number, cluster) in (1..).zip(iter_objects_mut(model, "/groups")) {
        cluster.insert("tag".to_owned(), format!("{number}").into());
    }
    for category in iter_objects_mut(model, "/recipe/categories") {
        category.insert("muted".to_owned(), json!([]));
    }
}

/// Adds the noise rows, centered ratings and baseline statistics, which did not exist before
/// version 3.
fn migrate_to_version_3(model: &mut Value) {
    if let Some(bounds) = model.get_mut("territories").and_then(Value::as_object_mut) {
        bounds.insert("noise".to_owned(), json!([]));
    }
    if let Some(preprocessor) = model.get_mut("recipe").and_then(Value::as_object_mut) {
        preprocessor.insert("centred".to_owned(), json!([]));
    }
    if let Some(model) = model.as_object_mut() {
        let baseline = json!({ "outcomes": [], "totals": [], "describe": [], "figures": [] });
        model.insert("baseline".to_owned(), baseline);
    }
}

/// Adds the excluded entities, date column and period of an aggregation. The highest fitted recency
/// is used as a lower bound of the period.
fn migrate_to_version_4(model: &mut Value) {
    let outputs = model.pointer("/owners/rollup/parts").and_then(Value::as_array);
    let recency = outputs.into_iter().flatten().find(|output| output["aggregate"] == "recency");
    let recency = recency.cloned().unwrap_or_default();
    let feature = iter_objects_mut(model, "/recipe/numbers")
        .find(|feature| feature.get("column") == Some(&recency["name"]));
    let days = feature.and_then(|feature| feature.get("high")?.as_f64());
    let period = days.map(|days| json!({ "days": days as u32, "is_minimum": true }));
    if let Some(aggregation) = model.pointer_mut("/owners/rollup").and_then(Value::as_object_mut) {
        aggregation.insert("date".to_owned(), recency["source"].clone());
        aggregation.insert("period".to_owned(), period.into());
    }
    if let Some(entities) = model.get_mut("owners").and_then(Value::as_object_mut) {
        entities.insert("excluded".to_owned(), json!([]));
    }
}

/// Iterates over the objects of the array at the JSON `pointer` in `value`.
fn iter_objects_mut<'a>(
    value: &'a mut Value,
    pointer: &str,
) -> impl Iterator<Item = &'a mut serde_json::Map<String, Value>> {
    let list = value.pointer_mut(pointer).and_then(Value::as_array_mut);
    list.into_iter().flatten().filter_map(Value::as_object_mut)
}

define_struct_schema!(#[serde(deny_unknown_fields)] SavedModel for model::SavedModel {
    "method" => method: String,
    "groups" => clusters: Vec<SavedCluster>,
    "typings" => parse_options: Vec<Typing>,
    "recipe" => preprocessor: Preprocessor,
    "model" => model: Model,
    "numbers" => label_mapping: Vec<Option<u16>>,
    "map" => embedding_kind: EmbeddingKind,
    "placer" => embedding_transform: EmbeddingTransform,
    "territories" => outlier_bounds: OutlierBounds,
    "baseline" => baseline: Baseline,
    "owners" => entities: Option<SavedEntities>,
    "derived" => derived: Option<SavedDerivations>,
});

define_struct_schema!(SavedDerivations for model::SavedDerivations {
    "columns" => derivations: Vec<Derivation>,
    "typings" => input_options: Vec<(String, Typing)>,
});

define_struct_schema!(Baseline for model::TrainingBaseline {
    "outcomes" => outcomes: Vec<String>,
    "totals" => totals: Vec<String>,
    "describe" => descriptive_columns: Vec<String>,
    "survival" => survival: Option<String>,
    "event_values" => event_values: Option<Vec<String>>,
    "row_weights" => row_weights: Option<String>,
    "figures" => statistics: Vec<SavedStatistic>,
});

define_struct_schema!(SavedStatistic for model::SavedStatistic {
    "column" => column: String,
    "statistic" => kind: StatisticKind,
    "values" => values: Vec<Option<f64>>,
    "variance" => variance: f64,
    "rows" => row_count: usize,
    "effective_size" => effective_size: Option<f64>,
});

define_enum_schema!(StatisticKind for model::StatisticKind {
    "Mean" => Mean,
    "Share" => Proportion(level: String),
    "Survival" => Survival(time: f64),
});

define_struct_schema!(SavedEntities for model::SavedEntities {
    "rollup" => aggregation: Aggregation,
    "members" => members: Vec<(String, u16)>,
    "excluded" => excluded: Vec<String>,
});

define_struct_schema!(Aggregation for aggregation::Aggregation {
    "owner" => entity_column: String,
    "order" => order_column: Option<String>,
    "date" => date_column: Option<String>,
    "period" => period: Option<Period>,
    "parts" => output_columns: Vec<AggregatedColumn>,
    "conditions" => conditions: Vec<(String, String)>,
    "typings" => parse_options: Vec<(String, Typing)>,
    "keep_totals" => should_keep_totals: bool,
    "skip_hidden" => should_skip_hidden: bool,
});

define_struct_schema!(AggregatedColumn for aggregation::AggregatedColumn {
    "name" => name: String,
    "source" => source: String,
    "aggregate" => aggregate: Aggregate,
    "level" => level: Option<String>,
    "pivot_column" => pivot_column: Option<String>,
    "describes" => is_descriptive: bool,
    "amount_rule" => amount_rule: Option<AmountRule>,
    "reference_date" => reference_date: Option<StringEncoded<data::IsoDate>>,
});

define_enum_schema!(AmountRule for aggregation::AmountRule {
    "once_per" => OncePer(column: String),
    "times_quantity" => TimesQuantity(column: String),
});

define_struct_schema!(Period for aggregation::Period { "days" => day_count: usize, "is_minimum" => is_minimum: bool });

define_struct_schema!(SavedCluster for model::SavedCluster {
    "tag" => tag: String,
    "name" => name: String,
    "size" => size: usize,
    "colour" => color: Option<usize>,
    "weight" => weight: Option<f64>,
});

define_struct_schema!(Preprocessor for preprocessing::Preprocessor {
    "numbers" => numeric_features: Vec<NumericFeature>,
    "categories" => categorical_features: Vec<CategoricalFeature>,
    "robust" => is_robust: bool,
    "centred" => centered_ratings: Vec<CenteredRating>,
});

define_struct_schema!(CenteredRating for preprocessing::CenteredRating {
    "column" => column: String,
    "steps" => steps: Vec<(String, f64)>,
});

define_struct_schema!(NumericFeature for preprocessing::NumericFeature {
    "column" => column: String,
    "weight" => weight: f32,
    "ranks" => ranks: Vec<(String, f64)>,
    "taming" => tail_compression: Option<TailCompression>,
    "fixed_edges" => fixed_edges: Option<Vec<f32>>,
    "low" => low: f64,
    "high" => high: f64,
});

define_struct_schema!(TailCompression for preprocessing::TailCompression {
    "low_fence" => low_fence: f64,
    "high_fence" => high_fence: f64,
    "spread" => spread: f64,
});

define_struct_schema!(CategoricalFeature for preprocessing::CategoricalFeature {
    "column" => column: String,
    "weight" => weight: f32,
    "levels" => levels: Vec<String>,
    "muted" => masked_levels: Vec<String>,
});

define_struct_schema!(Model for model::Model {
    "encoding" => encoding: Encoding,
    "rule" => classifier: Classifier,
});

define_enum_schema!(Encoding for preprocessing::Encoding {
    "Prepared" => Prepared,
    "Standardised" => Standardized(standardizer: Standardizer),
    "Binned" => Binned(bins: Bins),
    "Indicators" => Indicators(indicators: IndicatorEncoder),
    "Projected" => Projected(indicators: IndicatorEncoder, axes: PrincipalAxes),
    "Reshaped" => Gaussianized(transform: GaussianizingTransform),
});

define_struct_schema!(GaussianizingTransform for preprocessing::GaussianizingTransform {
    "numbers" => numeric_transforms: Vec<NumericTransform>,
    "categories" => categorical_transforms: Vec<CategoricalTransform>,
});

define_struct_schema!(NumericTransform for preprocessing::NumericTransform {
    "column" => column: usize,
    "pile" => point_mass: Option<f32>,
    "taming" => tail_compression: Option<TailCompression>,
    "curve" => monotonic_transform: MonotonicTransform,
    "bounds" => bounds: Option<(f64, f64)>,
    "mean" => mean: f64,
    "deviation" => standard_deviation: f64,
});

define_enum_schema!(MonotonicTransform for preprocessing::MonotonicTransform {
    "Straight" => Identity,
    "Log" => Log(origin: f64),
    "Scores" => NormalScores(knots: Vec<(f64, f64)>),
});

define_enum_schema!(CategoricalTransform for preprocessing::CategoricalTransform {
    "Levels" => Levels { "column" => column: usize, "codes" => codes: Vec<Option<u16>> },
    "Pile" => PointMass { "column" => column: usize, "value" => value: f32 },
    "Ranges" => Bins { "column" => column: usize, "edges" => edges: Vec<f32> },
});

define_struct_schema!(Standardizer for preprocessing::Standardizer {
    "shifts" => means_and_factors: Vec<(f32, f32)>,
    "bounds" => bounds: Option<Vec<(f32, f32)>>,
});

define_struct_schema!(Bins for preprocessing::Bins { "edges" => edges: Vec<Vec<f32>> });

define_struct_schema!(IndicatorEncoder for preprocessing::IndicatorEncoder {
    "numbers" => standardizer: Standardizer,
    "levels" => levels: Vec<Indicator>,
});

define_struct_schema!(Indicator for preprocessing::Indicator {
    "column" => column: usize,
    "code" => code: f32,
    "share" => proportion: f32,
    "factor" => scale_factor: f32,
});

define_struct_schema!(PrincipalAxes for pca::PrincipalAxes {
    "directions" => directions: Matrix,
    "variances" => variances: Vec<f64>,
    "total_variance" => total_variance: f64,
});

define_enum_schema!(Classifier for model::Classifier {
    "Nearest" => NearestCenter { "metric" => metric: Metric, "centres" => centers: Matrix },
    "Vote" => Knn(classifier: KnnClassifier),
    "Mixture" => LatentClass {
        "mixture" => mixture: LatentClassModel,
        "exceptions" => exceptions: Vec<(u64, u16)>,
    },
    "Gaussian" => GaussianMixture { "mixture" => mixture: GaussianMixture, "groups" => component_labels: Vec<u16> },
    "Kamila" => Kamila(kamila: KamilaModel),
    "Scorecard" => Scorecard(scorecard: Scorecard),
    "Edited" => Edited { "model" => model: Box<Model>, "steps" => steps: Vec<EditStep> },
});

define_struct_schema!(Scorecard for model::Scorecard {
    "constants" => intercepts: Vec<f64>,
    "items" => items: Vec<ScorecardItem>,
});

define_enum_schema!(ScorecardItem for model::ScorecardItem {
    "Amount" => Numeric { "usual" => baseline: f64, "points" => points: Vec<f64> },
    "Levels" => Categorical(points: Vec<Vec<f64>>),
});

define_enum_schema!(Metric for metric::Metric {
    "Gower" => Gower { "weights" => weights: Vec<f32>, "fallback" => fallback: f32 },
    "Prototype" => Prototype {
        "numbers" => numeric_column_count: usize,
        "mismatch_costs" => mismatch_costs: Vec<f32>,
    },
    "Euclidean" => Euclidean { "gap_costs" => missing_costs: Vec<f32> },
    "Dice" => Dice { "weights" => weights: Vec<f32> },
});

define_struct_schema!(KnnClassifier for model::KnnClassifier {
    "fitted" => training_labels: Vec<(u64, u16)>,
    "metric" => metric: Metric,
    "voters" => reference_rows: Matrix,
    "votes" => reference_labels: Vec<u16>,
    "measured" => scan_limit: Option<usize>,
});

define_struct_schema!(LatentClassModel for latent_class::LatentClassModel {
    "groups" => class_count: usize,
    "blocks" => blocks: Vec<ClassBlock>,
});

define_struct_schema!(ClassBlock for latent_class::ClassBlock {
    "log_shares" => log_mixing_weights: [f32; 8],
    "bells" => gaussian_terms: Vec<GaussianTerm>,
    "levels" => level_terms: Vec<Vec<[f32; 8]>>,
});

define_struct_schema!(GaussianTerm for latent_class::GaussianTerm {
    "mean" => mean: [f32; 8],
    "steepness" => half_precision: [f32; 8],
    "peak" => log_normalizer: [f32; 8],
});

define_struct_schema!(GaussianMixture for gaussian_mixture::GaussianMixture {
    "components" => components: Vec<Component>,
    "covariances" => covariances: Vec<Whitening>,
    "log_odds" => log_odds: Vec<Vec<Vec<f64>>>,
});

define_struct_schema!(Component for gaussian_mixture::Component { "share" => mixing_weight: f64, "means" => means: Vec<f64> });

define_struct_schema!(Whitening for whitening::Whitening { "columns" => columns: Vec<Vec<f64>> });

define_struct_schema!(KamilaModel for kamila::KamilaModel {
    "groups" => clusters: Vec<KamilaCluster>,
    "log_densities" => log_densities: Vec<f32>,
    "spacing" => knot_spacing: f32,
});

define_struct_schema!(KamilaCluster for kamila::KamilaCluster {
    "centre" => center: Vec<f32>,
    "levels" => level_terms: Vec<Vec<f32>>,
});

define_enum_schema!(EditStep for model::EditStep {
    "Renumber" => Relabel(label_mapping: Vec<Option<u16>>),
    "Split" => Split {
        "group" => cluster: u16,
        "columns" => columns: Vec<usize>,
        "model" => model: Box<Model>,
    },
});

define_enum_schema!(EmbeddingKind for embedding::EmbeddingKind {
    "Groups" => Clusters,
    "Columns" => Columns(x_index: u8, y_index: u8),
    "Overview" => Overview,
    "Gower" => Gower,
    "Famd" => Famd,
    "Mixed" => Mixed,
    "OneHot" => OneHot,
    "Dice" => Dice,
    "Graph" => Graph,
});

define_enum_schema!(EmbeddingTransform for embedding::EmbeddingTransform {
    "Projection" => Projection(encoding: Encoding),
    "Anchors" => Landmarks {
        "metric" => metric: Metric,
        "rows" => rows: Matrix,
        "points" => points: Matrix,
    },
});

define_struct_schema!(OutlierBounds for model::OutlierBounds {
    "metric" => metric: Metric,
    "centres" => centers: Matrix,
    "reaches" => distance_thresholds: Vec<f32>,
    "noise" => noise_hashes: Vec<u64>,
});

/// A row-major matrix. JSON has no NaN, so a missing value is `null`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Matrix {
    width: std::num::NonZeroUsize,
    cells: Vec<Option<f32>>,
}

impl Schema<matrix::Matrix> for Matrix {
    fn from_inner(matrix: &matrix::Matrix) -> Self {
        Self {
            width: matrix.column_count().try_into().expect("the matrix width must be nonzero"),
            cells: matrix.iter().flatten().map(|&cell| (!cell.is_nan()).then_some(cell)).collect(),
        }
    }

    fn into_inner(self) -> matrix::Matrix {
        let cells: Vec<_> = self.cells.iter().map(|cell| cell.unwrap_or(f32::NAN)).collect();
        matrix::Matrix::from_rows(self.width.get(), cells.chunks_exact(self.width.get()))
    }
}
