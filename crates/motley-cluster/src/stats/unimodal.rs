//! The unimodal estimate of a distribution function (Grenander, 1956): convex below the mode and
//! concave above it.
//!
//! Cost: O(n) for n sorted values.

use itertools::Itertools;

use crate::linalg::argmax;

/// A value and the cumulative probability at its mid-rank.
type Point = (f64, f64);

/// A unimodal distribution function, which is linear between its vertices.
pub(crate) struct UnimodalDistribution(Vec<Point>);

impl UnimodalDistribution {
    /// Fits the non-empty `sorted_values`. The mode is the center of the shortest interval that holds
    /// twice the square root of their number.
    pub(crate) fn fit(sorted_values: &[f64]) -> Self {
        let (count, mut rank) = (sorted_values.len(), 0);
        let runs = sorted_values.iter().dedup_with_count().collect_vec();
        let compute_point = |&(run_length, &value): &(usize, &f64)| {
            rank += run_length;
            (value, (rank as f64 - run_length as f64 / 2.0) / count as f64)
        };
        let points = runs.iter().map(compute_point).collect_vec();
        let span = (2 * count.isqrt()).min(count.saturating_sub(1));
        let windows = sorted_values.windows(span + 1).map(|window| window[0] - window[span]);
        let mode = sorted_values[argmax(windows) + span / 2];
        let mode_index = points.partition_point(|point| point.0 < mode);
        let mut hull = find_hull(&points[..=mode_index], 1.0);
        hull.extend(&find_hull(&points[mode_index..], -1.0)[1..]);
        Self(hull)
    }

    /// Returns the value at `probability`, limited to the range of the fitted values.
    pub(crate) fn compute_quantile(&self, probability: f64) -> f64 {
        let index = self.0.partition_point(|point| point.1 < probability);
        let (low, high) = (self.0[index.saturating_sub(1)], self.0[index.min(self.0.len() - 1)]);
        match high.1 - low.1 {
            0.0 => low.0,
            span => low.0 + (high.0 - low.0) * (probability - low.1) / span,
        }
    }
}

/// Returns the vertices of the greatest convex minorant of `points` if `sign` is 1, or of their
/// least concave majorant if it is −1.
fn find_hull(points: &[Point], sign: f64) -> Vec<Point> {
    let mut hull: Vec<Point> = Vec::new();
    for &(x, y) in points {
        while let [.., a, b] = hull[..]
            && sign * ((b.1 - a.1) * (x - b.0) - (y - b.1) * (b.0 - a.0)) >= 0.0
        {
            hull.pop();
        }
        hull.push((x, y));
    }
    hull
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unimodal_values_keep_their_mid_ranks() {
        let values = [0.0, 8.0, 12.0, 14.0, 15.0, 16.0, 18.0, 22.0, 30.0, 50.0];
        let distribution = UnimodalDistribution::fit(&values);
        for (rank, expected) in values.into_iter().enumerate() {
            let actual = distribution.compute_quantile((rank as f64 + 0.5) / 10.0);
            assert!((actual - expected).abs() < 1e-9, "{rank}: {actual}");
        }
    }

    #[test]
    fn gap_between_modes_is_filled_with_constant_density() {
        let values = (0..50).map(f64::from).chain((0..50).map(|x| 1_000.0 + 2.0 * f64::from(x)));
        let distribution = UnimodalDistribution::fit(&values.collect_vec());
        // The majorant joins the points (49, 0.495) and (1,098, 0.995).
        assert!((distribution.compute_quantile(0.745) - 573.5).abs() < 1e-9);
    }
}
