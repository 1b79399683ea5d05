//! Accumulates the sufficient statistics of each component over the row blocks.

use itertools::{Itertools, izip};
use nalgebra::{DMatrix, DVector};
use wide::f32x4;

use super::layout::{BlockResponsibilities, BlockedRows, COMPONENTS_PER_VECTOR, RowBlock};
use crate::algorithms::gaussian_mixture::moments::{
    ComponentStatistics, MixtureMoments, MomentOrder,
};
use crate::linalg::simd::{Vector, sum_lanes};

impl BlockedRows {
    /// Returns the moments of each component up to `order`. Sums are taken around the component's
    /// entry of `centers`, which limits cancellation in its variance.
    pub(crate) fn accumulate_moments<'a>(
        &self,
        block_responsibilities: &[BlockResponsibilities],
        centers: impl ExactSizeIterator<Item = &'a [f64]>,
        order: MomentOrder,
    ) -> MixtureMoments {
        let mut counts = vec![
            vec![f32x4::ZERO; self.level_counts.iter().sum()];
            centers.len().div_ceil(COMPONENTS_PER_VECTOR)
        ];
        for BlockResponsibilities { block, responsibilities, .. } in block_responsibilities {
            block.count_levels(responsibilities, &mut counts);
        }
        let collect_statistics = |(index, center): (usize, &[f64])| {
            let mut counts = counts[index / COMPONENTS_PER_VECTOR].iter().map(|lane_counts| {
                f64::from(lane_counts.as_array()[index % COMPONENTS_PER_VECTOR])
            });
            let counts = self
                .level_counts
                .iter()
                .map(|&level_count| counts.by_ref().take(level_count).collect());
            ComponentStatistics {
                level_weights: counts.collect(),
                ..self.accumulate_numeric_statistics(block_responsibilities, index, center, order)
            }
        };
        MixtureMoments {
            components: centers.enumerate().map(collect_statistics).collect(),
            half_products: self.accumulate_half_products(block_responsibilities),
        }
    }

    /// Returns the statistics of the numeric columns for `component`, with empty level counts.
    fn accumulate_numeric_statistics(
        &self,
        block_responsibilities: &[BlockResponsibilities],
        component: usize,
        center: &[f64],
        order: MomentOrder,
    ) -> ComponentStatistics {
        let (column_count, center) =
            (self.numeric_column_count, center.iter().map(|&value| value as f32).collect_vec());
        let [mut offsets, mut sums] = [(); 2].map(|()| vec![Vector::ZERO; column_count]);
        let (mut total_weight, mut products) =
            (Vector::ZERO, vec![Vector::ZERO; order.get_product_index(column_count, 0)]);
        for output in block_responsibilities
            .iter()
            .filter(|candidate| candidate.responsibilities[component].simd_gt(Vector::ZERO).any())
        {
            let (RowBlock { numeric_values, missing_columns, .. }, weights) =
                (output.block, output.responsibilities[component]);
            let (imputed_values, conditional_covariance) = output.get_imputation(component);
            total_weight += weights;
            if order == MomentOrder::Means {
                for (sum, &cells) in sums.iter_mut().zip(numeric_values) {
                    *sum += cells * weights;
                }
                for (&missing_column, &imputed_value) in missing_columns.iter().zip(imputed_values)
                {
                    sums[missing_column] += imputed_value * weights;
                }
                continue;
            }
            for (offset, &cells, &center) in izip!(&mut offsets, numeric_values, &center) {
                *offset = cells - Vector::splat(center);
            }
            for (index, &missing_column, &imputed_value) in
                izip!(0.., missing_columns, imputed_values)
            {
                offsets[missing_column] += imputed_value;
                for other in order.get_paired_columns(index) {
                    products[order.get_product_index(missing_column, missing_columns[other])] +=
                        weights
                            * Vector::splat(
                                conditional_covariance[index * missing_columns.len() + other]
                                    as f32,
                            );
                }
            }
            if order == MomentOrder::Variances {
                for (&offset, sum, square) in izip!(&offsets, &mut sums, &mut products) {
                    let weighted_offset = offset * weights;
                    (*sum, *square) = (*sum + weighted_offset, *square + weighted_offset * offset);
                }
                continue;
            }
            for (index, &offset, sum) in izip!(0.., &offsets, &mut sums) {
                let (weighted_offset, row_products) =
                    (offset * weights, &mut products[order.get_product_index(index, 0)..]);
                *sum += weighted_offset;
                for (product, &other) in row_products.iter_mut().zip(&offsets[..=index]) {
                    *product += weighted_offset * other;
                }
            }
        }
        let (total_weight, sums) = (
            sum_lanes(total_weight),
            DVector::from_iterator(column_count, sums.into_iter().map(sum_lanes)),
        );
        let get_origin =
            |value: f32| if order == MomentOrder::Means { 0.0 } else { f64::from(value) };
        let center = DVector::from_iterator(column_count, center.into_iter().map(get_origin));
        let pairs =
            (0..column_count).flat_map(|a| order.get_paired_columns(a).map(move |b| (a, b)));
        let raw_products = pairs.zip(products).map(|((a, b), product)| {
            sum_lanes(product)
                + sums[a] * center[b]
                + (sums[b] + total_weight * center[b]) * center[a]
        });
        let products = raw_products.collect();
        ComponentStatistics {
            weight: total_weight,
            numeric_sums: sums + center * total_weight,
            order,
            products,
            level_weights: Vec::new(),
        }
    }

    /// Returns the half cross products of the observed values, plus the expected contribution of
    /// the missing values.
    fn accumulate_half_products(
        &self,
        block_responsibilities: &[BlockResponsibilities],
    ) -> DMatrix<f64> {
        let mut products = vec![Vec::new(); self.numeric_column_count];
        for output in block_responsibilities {
            let RowBlock { numeric_values, missing_columns, .. } = output.block;
            for (index, &missing_column) in missing_columns.iter().enumerate() {
                let (products, mut expected_values) = (&mut products[missing_column], Vector::ZERO);
                products.resize(self.numeric_column_count, Vector::ZERO);
                for (component, &weights) in output.responsibilities.iter().enumerate() {
                    let (imputed_values, conditional_covariance) = output.get_imputation(component);
                    expected_values += weights * imputed_values[index];
                    let compute_product = |other: usize| {
                        let conditional_covariance = Vector::splat(
                            conditional_covariance[index * missing_columns.len() + other] as f32,
                        );
                        weights
                            * (imputed_values[index] * imputed_values[other]
                                + conditional_covariance)
                    };
                    for other in 0..index {
                        products[missing_columns[other]] += compute_product(other);
                    }
                    products[missing_column] += compute_product(index) * Vector::splat(0.5);
                }
                for (product, &cells) in products.iter_mut().zip(numeric_values) {
                    *product += expected_values * cells;
                }
            }
        }
        let mut half_products = &self.cross_products / 2.0;
        for (mut column, imputed_products) in half_products.column_iter_mut().zip(products) {
            for (half_product, product) in column.iter_mut().zip(imputed_products) {
                *half_product += sum_lanes(product);
            }
        }
        half_products
    }
}

impl RowBlock {
    fn count_levels(&self, responsibilities: &[Vector], counts: &mut [Vec<f32x4>]) {
        for (counts, responsibilities) in
            counts.iter_mut().zip(responsibilities.chunks(COMPONENTS_PER_VECTOR))
        {
            for (lane, level_indices) in self.level_indices.iter().enumerate() {
                let get_responsibility = |index: usize| {
                    responsibilities.get(index).map_or(0.0, |vector| vector.as_array()[lane])
                };
                let row_responsibilities =
                    f32x4::from_array(std::array::from_fn(get_responsibility));
                for &level_index in level_indices {
                    counts[level_index as usize] += row_responsibilities;
                }
            }
        }
    }
}
