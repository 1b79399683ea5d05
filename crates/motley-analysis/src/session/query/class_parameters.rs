//! The parameters of a probability model in the table's units, and its average posteriors.

use itertools::Itertools;
use motley_table::data::Column;
use serde::{Deserialize, Serialize};

use super::Query;
use crate::explanation::ColumnFormat;
use crate::session::Session;
use crate::settings::MethodId;

/// A query for the [`ClassParameters`] of this method. It returns `None` if the method has no
/// likelihood, or its clusters are edited.
#[derive(Serialize, Deserialize)]
pub struct EstimateClassParametersQuery(pub MethodId);

/// The classes of a probability model. Each value is an average over the fitted rows, weighted by
/// their posterior probabilities, which at convergence equals the model's parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassParameters {
    pub proportions: Vec<f64>,
    pub items: Vec<ItemParameters>,
    /// For the rows that are assigned to each class, the mean posterior of each class.
    pub average_posteriors: Vec<Vec<f64>>,
}

/// The mean of a numeric column, or the probability of one level, in each class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItemParameters {
    pub column: String,
    /// The display title of the column.
    pub title: String,
    /// The level whose probability is given, or `None` for a mean.
    pub level: Option<String>,
    pub values: Vec<Option<f64>>,
    /// The standard deviation in each class, for a mean.
    pub deviations: Vec<Option<f64>>,
    pub format: ColumnFormat,
}

/// The index, weight, class and posterior probabilities of a fitted row.
struct FittedRow {
    index: usize,
    weight: f64,
    class: usize,
    posteriors: Vec<f32>,
}

impl Query for EstimateClassParametersQuery {
    type Output = ClassParameters;

    fn execute(&self, session: &mut Session) -> Option<ClassParameters> {
        ClassParameters::new(session, self.0)
    }
}

impl ClassParameters {
    /// Estimates the parameters of `method` in `session`, as the query does.
    pub fn new(session: &Session, method: MethodId) -> Option<Self> {
        let solution = session
            .get_solution(method)
            .filter(|solution| solution.fit.statistics.mixture_scores.is_some())?;
        let (data, class_count) = (&solution.prepared_data, solution.assignment.sizes.len());
        let posteriors = solution
            .fit
            .model
            .predict_probabilities(&data.sample.rows, &solution.assignment.label_mapping);
        let build_row = |(point, posteriors): (usize, Vec<f32>)| FittedRow {
            index: data.points.row_indices[point] as usize,
            weight: data.sample.weights[point].into(),
            class: solution.predictions[point].cluster.into(),
            posteriors,
        };
        let rows = posteriors.into_iter().enumerate().map(build_row).collect_vec();
        let average_posteriors = |assigned_class: Option<usize>| {
            let members =
                || rows.iter().filter(|row| assigned_class.is_none_or(|class| class == row.class));
            let average_class = |class: usize| {
                compute_mean(members().map(|row| (row.posteriors[class].into(), row.weight)))
            };
            (0..class_count).map(|class| average_class(class).unwrap_or_default()).collect_vec()
        };
        let columns =
            data.points.column_names.iter().filter_map(|name| session.dataset().find_column(name));
        Some(Self {
            proportions: average_posteriors(None),
            items: columns.flat_map(|column| estimate_items(column, &rows, class_count)).collect(),
            average_posteriors: (0..class_count)
                .map(|class| average_posteriors(Some(class)))
                .collect(),
        })
    }
}

fn estimate_items(column: &Column, rows: &[FittedRow], class_count: usize) -> Vec<ItemParameters> {
    let average_in_class = |class: usize, transform: &dyn Fn(f64) -> f64| {
        compute_mean(rows.iter().filter_map(|row| {
            Some((
                transform(column.values.get(row.index)?),
                row.weight * f64::from(row.posteriors[class]),
            ))
        }))
    };
    let build_item = |code: Option<usize>| {
        let transform = |value: f64| code.map_or(value, |code| f64::from(value == code as f64));
        let values =
            (0..class_count).map(|class| average_in_class(class, &transform)).collect_vec();
        let compute_deviation = |(class, mean): (usize, &Option<f64>)| {
            let mean = mean.filter(|_| code.is_none())?;
            Some(average_in_class(class, &|value| (value - mean) * (value - mean))?.sqrt())
        };
        ItemParameters {
            column: column.name.clone(),
            title: column.title().to_owned(),
            level: code.map(|code| column.show(code as f64)),
            deviations: values.iter().enumerate().map(compute_deviation).collect(),
            values,
            format: ColumnFormat::new(column, []),
        }
    };
    match column.levels().len() {
        0 => vec![build_item(None)],
        level_count => (0..level_count).map(Some).map(build_item).collect(),
    }
}

fn compute_mean(weighted_values: impl Iterator<Item = (f64, f64)>) -> Option<f64> {
    let (sum, total_weight) = weighted_values
        .fold((0.0, 0.0), |sums, (value, weight)| (sums.0 + weight * value, sums.1 + weight));
    (total_weight > 0.0).then(|| sum / total_weight)
}
