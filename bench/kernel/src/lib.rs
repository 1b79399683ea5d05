//! A benchmark of the Gower distance kernel and of the peak throughput of the same SIMD
//! instructions. A script calls both functions directly, so they are exported without glue code.

#![cfg(target_arch = "wasm32")]

use std::arch::wasm32::{
    f32x4_abs, f32x4_add, f32x4_extract_lane, f32x4_mul, f32x4_pmin, f32x4_splat, f32x4_sub,
};
use std::hint::black_box;

use motley_cluster::distance::metric::Metric;
use motley_cluster::linalg::matrix::Matrix;

/// Computes all pairwise Gower distances of a synthetic `row_count` × `column_count` matrix and
/// returns a checksum.
#[unsafe(no_mangle)]
extern "C" fn kernel(row_count: usize, column_count: usize) -> f32 {
    let matrix = Matrix::new(
        column_count,
        (0..row_count * column_count).map(|cell| (cell * 37 % 101) as f32 / 101.0).collect(),
    );
    let metric = Metric::Gower { weights: vec![1.0; column_count], fallback: 0.5 };
    let distance_kernel = metric.build_kernel(&matrix);
    matrix.iter().map(|row| black_box(distance_kernel.compute_distances(row))[0]).sum()
}

/// Runs the kernel's five SIMD operations the same number of times on registers only, as a lower
/// bound on its running time.
#[unsafe(no_mangle)]
extern "C" fn limit(row_count: usize, column_count: usize) -> f32 {
    const ACCUMULATOR_COUNT: usize = 10;
    let [cell, ones, weight] = black_box([0.3, 1.0, 0.5]).map(|value| f32x4_splat(value));
    let mut sums = black_box([cell; ACCUMULATOR_COUNT]);
    for _ in 0..row_count as u64 * row_count as u64 * column_count as u64
        / (4 * ACCUMULATOR_COUNT as u64)
    {
        for sum in &mut sums {
            *sum = f32x4_add(
                ones,
                f32x4_mul(f32x4_pmin(f32x4_abs(f32x4_sub(*sum, cell)), ones), weight),
            );
        }
    }
    sums.into_iter().map(|sum| f32x4_extract_lane::<0>(sum)).sum()
}
