//! Generates SQL for preprocessing a row, and for the Gaussianizing transform that precedes a
//! Gaussian mixture.

use itertools::Itertools;
use motley_cluster::preprocessing::{
    CategoricalTransform, MonotonicTransform, NumericFeature, NumericTransform, Preprocessor,
    TailCompression,
};
use motley_table::data::normalize_level;

use super::column_parser::ColumnParser;
use super::program::SqlProgram;
use super::syntax::{format_double, render_case, render_sum};
use crate::export::ExportError;

/// Tolerance for comparisons with bin edges and point masses, because Motley preprocesses in `f32`
/// and a database in `f64`.
const RELATIVE_TOLERANCE: f64 = f32::EPSILON as f64;
/// Preprocessing clamps a scaled value to this magnitude.
const MAX_SCALED_MAGNITUDE: f64 = 1e6;
/// A smaller scaled value is flushed to zero, because PostgreSQL raises an error if its square
/// underflows.
const MIN_SCALED_MAGNITUDE: f64 = 1e-30;
/// A z-score is clamped to this magnitude so that a product of two cannot overflow.
const MAX_Z_SCORE: f64 = 1e9;

/// Returns SQL for each feature of a row transformed by `preprocessor`. If `should_scale` is false,
/// only the NULL pattern is meaningful and the SQL discloses no ranges or ranks.
///
/// # Errors
/// Returns an error if a feature's column is absent or cannot be parsed in SQL.
pub(crate) fn render_preprocessed_row(
    preprocessor: &Preprocessor,
    parser: &mut ColumnParser,
    should_scale: bool,
) -> Result<Vec<String>, ExportError> {
    let (mut row, centered_ratings) = (Vec::new(), render_centered_ratings(preprocessor, parser)?);
    for (feature_index, name) in preprocessor.iter_column_names().enumerate() {
        let columns = &parser.dataset.columns;
        let column = columns
            .iter()
            .position(|candidate| candidate.name == name)
            .ok_or(ExportError::NoClusters)?;
        let (value, levels) = (parser.parse_column(column)?, columns[column].levels());
        let expression = match preprocessor.numeric_features.get(feature_index) {
            Some(feature) if feature.ranks.is_empty() && !should_scale => value,
            Some(feature) if feature.ranks.is_empty() => {
                let rating_index =
                    preprocessor.centered_ratings.iter().position(|rating| rating.column == name);
                render_scaled_number(
                    feature,
                    rating_index.map_or(&value, |index| &centered_ratings[index]),
                    &mut parser.program,
                )
            }
            Some(feature) => {
                let scale = |rank: f64| if should_scale { feature.scale_value(rank) } else { 0.0 };
                let ranks = feature.ranks.iter().map(|(level, rank)| (level, scale(*rank)));
                render_recoding(&value, levels, ranks, f32::NAN)
            }
            None => {
                let feature = &preprocessor.categorical_features
                    [feature_index - preprocessor.numeric_features.len()];
                render_recoding(
                    &value,
                    levels,
                    feature.iter_level_codes(),
                    feature.levels.len() as f32,
                )
            }
        };
        row.push(parser.program.define_value(parser.dialect.cast_to_double(&expression)));
    }
    Ok(row)
}

/// Returns SQL for each rating that `preprocessor` centers, minus the row's mean rating.
fn render_centered_ratings(
    preprocessor: &Preprocessor,
    parser: &mut ColumnParser,
) -> Result<Vec<String>, ExportError> {
    let (columns, mut steps) = (&parser.dataset.columns, Vec::new());
    for rating in &preprocessor.centered_ratings {
        let column = columns
            .iter()
            .position(|candidate| candidate.name == rating.column)
            .ok_or(ExportError::NoClusters)?;
        let (value, level_steps) = (
            parser.parse_column(column)?,
            rating.steps.iter().map(|(level, step)| (level, *step as f32)),
        );
        let step = if rating.steps.is_empty() {
            value
        } else {
            render_recoding(&value, columns[column].levels(), level_steps, f32::NAN)
        };
        steps.push(parser.program.define_value(parser.dialect.cast_to_double(&step)));
    }
    if steps.is_empty() {
        return Ok(steps);
    }
    let total = render_sum(steps.iter().map(|step| format!("COALESCE({step}, 0)")));
    let count =
        render_sum(steps.iter().map(|step| format!("CASE WHEN {step} IS NULL THEN 0 ELSE 1 END")));
    let mean = parser.program.define_value(format!("({total}) / NULLIF({count}, 0)"));
    Ok(steps.iter().map(|step| parser.program.define_value(format!("{step} - {mean}"))).collect())
}

/// Returns SQL that scales `value` as `feature` does. No finite `value` causes overflow or
/// underflow.
fn render_scaled_number(feature: &NumericFeature, value: &str, program: &mut SqlProgram) -> String {
    let NumericFeature { ref tail_compression, low, high, .. } = *feature;
    let compress = |excess: &str, spread: &str| format!("(LN({spread} + {excess}) - LN({spread}))");
    let compressed_value = match tail_compression {
        Some(_) => {
            program.define_value(render_tail_transform(tail_compression.as_ref(), value, compress))
        }
        None => value.to_owned(),
    };
    let half_range = (high / 2.0 - low / 2.0).max(f64::MIN_POSITIVE);
    let [min, below_zero, above_zero, max] =
        [-MAX_SCALED_MAGNITUDE, -MIN_SCALED_MAGNITUDE, MIN_SCALED_MAGNITUDE, MAX_SCALED_MAGNITUDE]
            .map(|scaled_value| {
                format_double((low + 2.0 * scaled_value * half_range).clamp(f64::MIN, f64::MAX))
            });
    let arms = [
        (format!("{compressed_value} BETWEEN {below_zero} AND {above_zero}"), format_double(0.0)),
        (format!("{compressed_value} < {min}"), format_double(-MAX_SCALED_MAGNITUDE)),
        (format!("{compressed_value} > {max}"), format_double(MAX_SCALED_MAGNITUDE)),
    ];
    render_case(
        arms,
        &format!(
            "({compressed_value} / 2e0 - {}) / {}",
            format_double(low / 2.0),
            format_double(half_range)
        ),
    )
}

/// Returns SQL that applies `transform_excess` to a `value` outside the fences of
/// `tail_compression`. The callback receives the distance beyond the fence and the spread, and
/// returns a multiple of the spread.
fn render_tail_transform(
    tail_compression: Option<&TailCompression>,
    value: &str,
    transform_excess: impl Fn(&str, &str) -> String,
) -> String {
    let arms = tail_compression.into_iter().flat_map(|tail_compression| {
        let [low, high, spread] =
            [tail_compression.low_fence, tail_compression.high_fence, tail_compression.spread]
                .map(format_double);
        let transform_distance =
            |from: &str, to: &str| transform_excess(&format!("({to} - {from})"), &spread);
        [
            (
                format!("{value} > {high}"),
                format!("{high} + {spread} * {}", transform_distance(&high, value)),
            ),
            (
                format!("{value} < {low}"),
                format!("{low} - {spread} * {}", transform_distance(value, &low)),
            ),
        ]
    });
    render_case(arms, value)
}

/// Returns SQL that maps `code`, an index into `levels`, to its value in `level_values`, or to
/// `unseen_value` if it has none. NaN becomes NULL.
fn render_recoding<'a>(
    code: &str,
    levels: &[String],
    level_values: impl Iterator<Item = (&'a String, f32)>,
    unseen_value: f32,
) -> String {
    let format_value =
        |value: f32| if value.is_nan() { "NULL".to_owned() } else { format_double(value) };
    let keys = levels.iter().map(|level| normalize_level(level)).collect_vec();
    let arms = level_values.filter_map(|(level, value)| {
        let key = normalize_level(level);
        Some((
            format!("{code} = {}", keys.iter().position(|candidate| *candidate == key)?),
            format_value(value),
        ))
    });
    render_case(
        [(format!("{code} IS NULL"), format_value(f32::NAN))].into_iter().chain(arms),
        &format_value(unseen_value),
    )
}

/// Returns SQL that counts the `edges` below `cell`. With `side` 1 an equal edge is not counted,
/// and with −1 it is. NULL stays NULL.
pub(crate) fn render_bin_index(cell: &str, edges: &[f32], side: f64) -> String {
    let render_comparison = |&edge: &f32| {
        let edge = f64::from(edge) + side * (RELATIVE_TOLERANCE * f64::from(edge.abs())).max(1e-15);
        format!("CASE WHEN {cell} > {} THEN 1 ELSE 0 END", format_double(edge))
    };
    format!("0 * {cell} + {}", render_sum(edges.iter().map(render_comparison)))
}

fn render_approximate_equality(cell: &str, value: f32) -> String {
    let tolerance = (RELATIVE_TOLERANCE * f64::from(value.abs())).max(1e-15);
    format!("ABS({cell} - {}) <= {}", format_double(value), format_double(tolerance))
}

/// Returns SQL for the z-score that `transform` computes from `row`. It is NULL at a point mass and
/// for an outlier.
pub(crate) fn render_numeric_transform(
    transform: &NumericTransform,
    row: &[String],
    parser: &mut ColumnParser,
) -> String {
    let cell = &row[transform.column];
    // The exponent is limited to 700 so that `EXP` cannot overflow a double.
    let decompress = |excess: &str, spread: &str| {
        format!("CASE WHEN {excess} / {spread} < 700 THEN EXP({excess} / {spread}) - 1 END")
    };
    let point_mass_arm = transform
        .point_mass
        .map(|point_mass| (render_approximate_equality(cell, point_mass), "NULL".to_owned()));
    let value = parser.program.define_value(render_case(
        point_mass_arm,
        &render_tail_transform(transform.tail_compression.as_ref(), cell, decompress),
    ));
    let transformed_value = parser.program.define_value(match &transform.monotonic_transform {
        MonotonicTransform::Identity => value,
        MonotonicTransform::Log(origin) => {
            format!("CASE WHEN {value} > {0} THEN LN({value} - {0}) END", format_double(*origin))
        }
        MonotonicTransform::NormalScores(knots) => {
            let render_segment = |(&(from, low), &(to, high)): (&(f64, f64), &(f64, f64))| {
                let [slope, from, low, to] =
                    [(high - low) / (to - from), from, low, to].map(format_double);
                (format!("{value} <= {to}"), format!("{low} + {slope} * ({value} - {from})"))
            };
            let first_arm =
                (format!("{value} <= {}", format_double(knots[0].0)), format_double(knots[0].1));
            let segments =
                [first_arm].into_iter().chain(knots.iter().tuple_windows().map(render_segment));
            render_case(
                segments,
                &format!("0 * {value} + {}", format_double(knots[knots.len() - 1].1)),
            )
        }
    });
    let outlier_arm = transform.bounds.map(|(low, high)| {
        (
            format!(
                "{transformed_value} NOT BETWEEN {} AND {}",
                format_double(low),
                format_double(high)
            ),
            "NULL".to_owned(),
        )
    });
    let z_score_sql = format!(
        "({transformed_value} - {}) / {}",
        format_double(transform.mean),
        format_double(transform.standard_deviation)
    );
    let clamp_arms = [("<", -MAX_Z_SCORE), (">", MAX_Z_SCORE)].map(|(operator, z_score)| {
        let limit = format_double(transform.mean + z_score * transform.standard_deviation);
        (format!("{transformed_value} {operator} {limit}"), format_double(z_score))
    });
    parser
        .program
        .define_value(render_case(outlier_arm.into_iter().chain(clamp_arms), &z_score_sql))
}

/// Returns SQL for the categorical code that `transform` computes from `row`.
pub(crate) fn render_categorical_transform(
    transform: &CategoricalTransform,
    row: &[String],
) -> String {
    match transform {
        CategoricalTransform::Levels { column, codes } => {
            let build_arm = |(level, code): (usize, &Option<u16>)| {
                Some((format!("{} = {level}", row[*column]), (*code)?.to_string()))
            };
            render_case(codes.iter().enumerate().filter_map(build_arm), "NULL")
        }
        CategoricalTransform::PointMass { column, value } => {
            let cell = &row[*column];
            render_case(
                [(render_approximate_equality(cell, *value), "1".to_owned())],
                &format!("0 * {cell}"),
            )
        }
        CategoricalTransform::Bins { column, edges } => render_bin_index(&row[*column], edges, 1.0),
    }
}
