//! The sufficient statistics from which a mixture is estimated.

use std::ops::Range;

use itertools::izip;
use nalgebra::{DMatrix, DVector};

use super::posterior::ImputedRow;
use crate::linalg::add_scaled;

/// The sufficient statistics of all components.
pub(crate) struct MixtureMoments {
    pub components: Vec<ComponentStatistics>,
    /// A matrix H such that H + Hᵀ is the cross-product matrix of the numeric columns over all
    /// components.
    pub half_products: DMatrix<f64>,
}

/// The weighted sums over the rows of one component.
pub(crate) struct ComponentStatistics {
    pub weight: f64,
    pub numeric_sums: DVector<f64>,
    pub order: MomentOrder,
    /// The cross products that `order` includes, packed as [`MomentOrder::get_product_index`]
    /// specifies.
    pub products: Vec<f64>,
    /// The weight of each level of each categorical column.
    pub level_weights: Vec<Vec<f64>>,
}

/// The moments that are accumulated per component. Only `Covariances` costs O(d²) per row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MomentOrder {
    Means,
    Variances,
    Covariances,
}

impl MomentOrder {
    /// Returns the columns whose products with `column` are accumulated.
    pub(crate) fn get_paired_columns(self, column: usize) -> Range<usize> {
        match self {
            Self::Means => column..column,
            Self::Variances => column..column + 1,
            Self::Covariances => 0..column + 1,
        }
    }

    /// Returns the index of the product of `column` and `paired_column` in the packed products.
    pub(crate) fn get_product_index(self, column: usize, paired_column: usize) -> usize {
        match self {
            Self::Means => 0,
            Self::Variances => column,
            Self::Covariances => column * (column + 1) / 2 + paired_column,
        }
    }
}

impl MixtureMoments {
    /// Adds `row` to `component` with the given `weight`. `half_products` must already include the
    /// products of the row's observed values.
    pub(crate) fn add_row(
        &mut self,
        component: usize,
        row: ImputedRow,
        codes: &[f32],
        weight: f64,
    ) {
        let ImputedRow { numeric_values, missing_columns, imputed_values, conditional_covariance } =
            row;
        let ComponentStatistics {
            weight: component_weight,
            numeric_sums,
            order,
            products,
            level_weights,
        } = &mut self.components[component];
        let mut completed_row = numeric_values.to_vec();
        for (index, &missing_column, &imputed_value) in izip!(0.., missing_columns, imputed_values)
        {
            completed_row[missing_column] = imputed_value;
            let half_products =
                &mut self.half_products.as_mut_slice()[missing_column * numeric_values.len()..];
            add_scaled(half_products, numeric_values, weight * imputed_value);
            let covariance_row = &conditional_covariance[index * missing_columns.len()..];
            for (&other, other_imputed_value, covariance) in
                izip!(missing_columns, imputed_values, covariance_row)
            {
                half_products[other] +=
                    weight * (imputed_value * other_imputed_value + covariance) / 2.0;
            }
            for other in order.get_paired_columns(index) {
                products[order.get_product_index(missing_column, missing_columns[other])] +=
                    weight * covariance_row[other];
            }
        }
        *component_weight += weight;
        add_scaled(numeric_sums.as_mut_slice(), &completed_row, weight);
        for (index, value) in completed_row.iter().enumerate() {
            let row_products = &mut products[order.get_product_index(index, 0)..];
            add_scaled(
                row_products,
                &completed_row[order.get_paired_columns(index)],
                weight * value,
            );
        }
        for (counts, &code) in
            level_weights.iter_mut().zip(codes).filter(|(_, code)| !code.is_nan())
        {
            counts[code as usize] += weight;
        }
    }

    /// Returns the total weight of all components.
    fn sum_weights(&self) -> f64 {
        self.components.iter().map(|component| component.weight).sum()
    }

    /// Returns the pooled within-component covariance matrix.
    pub(crate) fn compute_pooled_covariance(&self) -> DMatrix<f64> {
        let mut within_scatter = self.compute_cross_products();
        for ComponentStatistics { weight, numeric_sums, .. } in
            self.components.iter().filter(|component| component.weight > 0.0)
        {
            within_scatter.ger(-1.0 / weight, numeric_sums, numeric_sums, 1.0);
        }
        within_scatter / self.sum_weights()
    }

    fn compute_cross_products(&self) -> DMatrix<f64> {
        self.half_products.transpose() + &self.half_products
    }
}

impl ComponentStatistics {
    /// Returns the component's mean of `column`.
    fn compute_mean(&self, column: usize) -> f64 {
        self.numeric_sums[column] / self.weight
    }

    /// Returns the covariance of columns `a` and `b`, whose product `order` must include.
    pub(crate) fn compute_covariance(&self, a: usize, b: usize) -> f64 {
        debug_assert!(self.order.get_paired_columns(a.max(b)).contains(&a.min(b)));
        let product = self.products[self.order.get_product_index(a.max(b), a.min(b))];
        product / self.weight - self.compute_mean(a) * self.compute_mean(b)
    }
}
