//! Computes the leading eigenvectors of a symmetric operator by Chebyshev-filtered subspace
//! iteration (Zhou and Saad, 2007). Unlike the Lanczos method it finds repeated eigenvalues, which
//! every disconnected graph has.
//!
//! Cost: a bounded number of operator applications to each of v vectors of length m, and O(m·v²)
//! between filters.

use itertools::Itertools;
use nalgebra::{DMatrix, SymmetricEigen};
use rand::RngExt;

use crate::linalg::argmax;
use crate::random::Seed;

/// Largest dimension for which a full dense eigendecomposition is used.
const MAX_DENSE_DIMENSION: usize = 128;
/// Number of additional vectors in the subspace, which speed up convergence of the last requested
/// ones.
const OVERSAMPLING_COUNT: usize = 4;
const MAX_FILTER_DEGREE: usize = 12;
/// Logarithm of the maximum amplification of the first vector by one filter. More would lose the
/// other vectors to rounding.
const MAX_LOG_GAIN: f64 = 18.0;
const RESIDUAL_TOLERANCE: f64 = 1e-5;

/// A block of vectors, one per matrix row, so that the entries of one coordinate are contiguous.
pub(crate) type VectorBlock = DMatrix<f64>;

/// A symmetric linear operator.
pub(crate) trait SymmetricOperator {
    /// A lower bound on the eigenvalues.
    const EIGENVALUE_LOWER_BOUND: f64;

    /// Returns the length of the vectors that the operator acts on.
    fn get_dimension(&self) -> usize;

    /// Applies the operator to each of `vectors`.
    fn apply(&self, vectors: &VectorBlock) -> VectorBlock;

    /// Returns the operator as a dense matrix. Called only for small dimensions.
    fn to_dense_matrix(&self) -> DMatrix<f64> {
        self.apply(&VectorBlock::identity(self.get_dimension(), self.get_dimension()))
    }
}

/// Eigenvalues and their eigenvectors.
pub(crate) struct Eigenpairs {
    /// The eigenvalues in descending order.
    pub values: Vec<f64>,
    /// The unit eigenvectors, each with its largest-magnitude entry positive.
    pub vectors: VectorBlock,
}

/// Returns the `count` largest eigenpairs of `operator`, or the current estimate after about
/// `max_applications` applications.
pub(crate) fn compute_leading_eigenpairs<O: SymmetricOperator>(
    operator: &O,
    count: usize,
    max_applications: usize,
    seed: Seed,
) -> Eigenpairs {
    let dimension = operator.get_dimension();
    let count = count.min(dimension);
    let truncate_eigenpairs = |Eigenpairs { mut values, vectors }| {
        values.truncate(count);
        Eigenpairs { values, vectors: normalize_signs(vectors.rows(0, count).into_owned()) }
    };
    if dimension <= MAX_DENSE_DIMENSION.max(count + OVERSAMPLING_COUNT) {
        return truncate_eigenpairs(decompose_dense(operator.to_dense_matrix()));
    }
    let mut rng = seed.create_rng();
    let mut block = VectorBlock::from_fn(count + OVERSAMPLING_COUNT, dimension, |_, _| {
        rng.random::<f64>() - 0.5
    });
    let mut application_count = 0;
    loop {
        let (eigenpairs, images) = compute_ritz_pairs(operator, &block);
        let compute_residual = |index: usize| {
            (images.row(index) - eigenpairs.vectors.row(index) * eigenpairs.values[index]).norm()
        };
        let has_converged = (0..count).all(|index| {
            compute_residual(index) <= RESIDUAL_TOLERANCE * eigenpairs.values[0].abs()
        });
        if has_converged || application_count >= max_applications {
            return truncate_eigenpairs(eigenpairs);
        }
        let degree;
        (block, degree) = apply_chebyshev_filter(operator, eigenpairs, images);
        application_count += degree;
    }
}

/// Returns the Rayleigh–Ritz approximations in the span of `block`, and the image of each under
/// `operator`.
fn compute_ritz_pairs(
    operator: &impl SymmetricOperator,
    block: &VectorBlock,
) -> (Eigenpairs, VectorBlock) {
    let columns = block.transpose().qr().q();
    let basis = columns.transpose();
    let images = operator.apply(&basis);
    let Eigenpairs { values, vectors: rotation } = decompose_dense(&images * columns);
    (Eigenpairs { values, vectors: &rotation * basis }, rotation * images)
}

fn decompose_dense(symmetric_matrix: DMatrix<f64>) -> Eigenpairs {
    let SymmetricEigen { eigenvalues: values, eigenvectors } = symmetric_matrix.symmetric_eigen();
    let order = (0..values.len()).sorted_by(|&a, &b| values[b].total_cmp(&values[a])).collect_vec();
    Eigenpairs {
        values: order.iter().map(|&index| values[index]).collect(),
        vectors: eigenvectors.select_columns(&order).transpose(),
    }
}

/// Damps the spectrum below the smallest Ritz value. Returns the filtered block and the polynomial
/// degree.
fn apply_chebyshev_filter<O: SymmetricOperator>(
    operator: &O,
    eigenpairs: Eigenpairs,
    images: VectorBlock,
) -> (VectorBlock, usize) {
    let (max_eigenvalue, cutoff) =
        (eigenpairs.values[0], eigenpairs.values[eigenpairs.values.len() - 1]);
    let radius = ((cutoff - O::EIGENVALUE_LOWER_BOUND) / 2.0)
        .max((max_eigenvalue - O::EIGENVALUE_LOWER_BOUND) * 1e-6)
        .max(f64::EPSILON);
    let center = O::EIGENVALUE_LOWER_BOUND + radius;
    let log_gain = libm::acosh(((max_eigenvalue - center) / radius).max(1.0));
    let degree = ((MAX_LOG_GAIN / log_gain) as usize).clamp(1, MAX_FILTER_DEGREE);

    let mut current = (images - &eigenpairs.vectors * center) / radius;
    let mut previous = eigenpairs.vectors;
    for _ in 1..degree {
        let mut next = operator.apply(&current);
        next.zip_zip_apply(&current, &previous, |next, current, previous| {
            *next = (*next - center * current) * (2.0 / radius) - previous;
        });
        (previous, current) = (current, next);
    }
    (current, degree)
}

fn normalize_signs(mut vectors: VectorBlock) -> VectorBlock {
    for mut vector in vectors.row_iter_mut() {
        if vector[argmax(vector.iter().map(|entry| entry.abs()))] < 0.0 {
            vector.neg_mut();
        }
    }
    vectors
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    /// Averages the two neighbors of each node of a cycle graph. Its eigenvalues are cos(2πj/n), in
    /// pairs.
    struct CycleOperator(usize);

    impl SymmetricOperator for CycleOperator {
        const EIGENVALUE_LOWER_BOUND: f64 = -1.0;

        fn get_dimension(&self) -> usize {
            self.0
        }

        fn apply(&self, vectors: &VectorBlock) -> VectorBlock {
            let n = self.0;
            let average_neighbors = |vector_index, index| {
                (vectors[(vector_index, (index + 1) % n)]
                    + vectors[(vector_index, (index + n - 1) % n)])
                    / 2.0
            };
            VectorBlock::from_fn(vectors.nrows(), n, average_neighbors)
        }
    }

    #[test]
    fn both_eigensolvers_find_repeated_eigenvalues() {
        for dimension in [20, 200] {
            let eigenpairs =
                compute_leading_eigenpairs(&CycleOperator(dimension), 5, 2_000, Seed(0));
            for (value, frequency) in eigenpairs.values.iter().zip([0.0, 1.0, 1.0, 2.0, 2.0]) {
                assert!((value - libm::cos(TAU * frequency / dimension as f64)).abs() < 1e-7);
            }
            assert!((&eigenpairs.vectors * eigenpairs.vectors.transpose()).is_identity(1e-9));
        }
    }
}
