//! Enforces a minimum cluster size by removing the smallest cluster until all are large enough.
//!
//! Cost: one reassignment of the rows for each removed cluster.

use crate::labels::Label;

/// Removes the clusters of `clustering` that are smaller than `min_size`, smallest first, as long
/// as more than one remains.
///
/// `compute_sizes` returns the label and size of each cluster. `remove_cluster` reassigns the rows
/// of one cluster to the others. Sizes are recomputed after each removal, because the reassigned
/// rows can bring another cluster up to `min_size`.
///
/// # Errors
/// Returns the first error of `remove_cluster`.
pub fn remove_small_clusters<C, E>(
    mut clustering: C,
    min_size: f64,
    compute_sizes: impl Fn(&C) -> Vec<(Label, f64)>,
    mut remove_cluster: impl FnMut(C, Label) -> Result<C, E>,
) -> Result<C, E> {
    while min_size > 0.0
        && let Some(label) = find_undersized_cluster(&compute_sizes(&clustering), min_size)
    {
        clustering = remove_cluster(clustering, label)?;
    }
    Ok(clustering)
}

/// Returns the label of the first smallest cluster in `sizes`, if it is smaller than `min_size` and
/// is not the only cluster.
pub(super) fn find_undersized_cluster(sizes: &[(Label, f64)], min_size: f64) -> Option<Label> {
    let &(label, size) = sizes.iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
    (sizes.len() > 1 && size < min_size).then_some(label)
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;

    /// Removes small clusters from `sizes`. The last remaining cluster receives the removed rows.
    fn enforce_min_size(sizes: &[f64], min_size: f64) -> Vec<f64> {
        let Ok(sizes) = remove_small_clusters::<_, Infallible>(
            sizes.to_vec(),
            min_size,
            |sizes| (0..).zip(sizes.iter().copied()).collect(),
            |mut sizes, label| {
                let removed_size = sizes.remove(label.into());
                *sizes.last_mut().unwrap() += removed_size;
                Ok(sizes)
            },
        );
        sizes
    }

    #[test]
    fn sizes_are_recomputed_after_each_removal() {
        assert_eq!(enforce_min_size(&[9.0, 2.0, 3.0], 5.0), [9.0, 5.0]);
    }

    #[test]
    fn first_of_equally_small_clusters_is_removed() {
        assert_eq!(enforce_min_size(&[3.0, 9.0, 3.0], 5.0), [9.0, 6.0]);
    }

    #[test]
    fn only_cluster_is_never_removed() {
        assert_eq!(enforce_min_size(&[1.0, 2.0], 5.0), [3.0]);
    }
}
