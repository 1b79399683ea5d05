//! The E step of EM, vectorized over blocks of 16 rows in single precision.

mod e_step;
mod layout;
mod sufficient_statistics;

pub(crate) use layout::BlockedRows;

#[cfg(test)]
mod tests {
    use nalgebra::DMatrix;

    use super::*;
    use crate::algorithms::gaussian_mixture::moments::MomentOrder;
    use crate::algorithms::gaussian_mixture::{Component, GaussianMixture, PosteriorEvaluator};
    use crate::linalg::matrix::Matrix;
    use crate::linalg::whitening::Whitening;

    #[test]
    fn blocked_e_step_matches_row_wise_e_step() {
        let create_covariance = |off_diagonal: f64| {
            let entries = [2.0, off_diagonal, 0.3, off_diagonal, 1.0, -0.2, 0.3, -0.2, 1.5];
            Whitening::from_covariance(&DMatrix::from_row_slice(3, 3, &entries), &[0.0; 3])
        };
        let create_component =
            |mixing_weight, mean| Component { mixing_weight, means: vec![mean, -mean, 0.5 - mean] };
        let create_row = |index: u8| {
            let cells = [
                f32::from(index) / 20.0,
                f32::from(index % 5) / -3.0,
                f32::from(index % 7) / 9.0,
                f32::from(index % 2),
            ];
            let missing_columns: &[usize] =
                [&[0, 2][..], &[1, 3]].get(usize::from(index % 6)).unwrap_or(&&[][..]);
            std::array::from_fn::<_, 4, _>(|index| {
                if missing_columns.contains(&index) { f32::NAN } else { cells[index] }
            })
        };
        let (rows, weights) =
            (Matrix::from_rows(4, (0..42).map(create_row)), [1.0, 2.5, 0.5].repeat(14));
        let blocks = BlockedRows::new(&rows, &weights, 3, vec![2]);
        for covariances in
            [vec![create_covariance(0.5)], vec![create_covariance(0.5), create_covariance(-0.6)]]
        {
            let mixture = GaussianMixture {
                components: vec![create_component(0.7, 0.4), create_component(0.3, 1.1)],
                covariances,
                log_odds: vec![vec![vec![0.2, -0.4], vec![-0.1, 0.3]]],
            };
            let (log_likelihood, block_responsibilities) =
                blocks.compute_responsibilities(&mixture);
            let iter_centers = || mixture.components.iter().map(|component| &component.means[..]);
            let (mut posterior, mut expected) = (PosteriorEvaluator::new(&mixture), 0.0);
            let mut row_wise_moments =
                blocks.accumulate_moments(&[], iter_centers(), MomentOrder::Covariances);
            for (row, &weight) in rows.iter().zip(&weights) {
                expected += f64::from(weight) * posterior.compute_log_density(row);
                for (index, responsibility) in posterior.responsibilities.iter().enumerate() {
                    row_wise_moments.add_row(
                        index,
                        posterior.get_imputed_row(index),
                        &row[3..],
                        responsibility * f64::from(weight),
                    );
                }
            }
            assert!((log_likelihood - expected).abs() < 1e-3);

            let compute_pooled_covariance = |a, b| {
                row_wise_moments
                    .components
                    .iter()
                    .map(|component| component.compute_covariance(a, b) * component.weight / 56.0)
                    .sum::<f64>()
            };
            for order in [MomentOrder::Means, MomentOrder::Variances, MomentOrder::Covariances] {
                let moments =
                    blocks.accumulate_moments(&block_responsibilities, iter_centers(), order);
                for actual_moments in [&moments, &row_wise_moments] {
                    assert!(
                        (actual_moments.compute_pooled_covariance()
                            - DMatrix::from_fn(3, 3, compute_pooled_covariance))
                        .amax()
                            < 1e-4
                    );
                }
                for (component, row_wise_component) in
                    moments.components.iter().zip(&row_wise_moments.components)
                {
                    for (a, b) in
                        (0..3).flat_map(|a| order.get_paired_columns(a).map(move |b| (a, b)))
                    {
                        assert!(
                            (component.compute_covariance(a, b)
                                - row_wise_component.compute_covariance(a, b))
                            .abs()
                                < 1e-4
                        );
                    }
                    assert!(
                        (component.level_weights[0][1] - row_wise_component.level_weights[0][1])
                            .abs()
                            < 1e-4
                    );
                }
            }
        }
    }
}
