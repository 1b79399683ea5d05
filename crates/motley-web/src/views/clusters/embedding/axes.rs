//! Column contributions to the axes of a factor embedding.

use itertools::Itertools;
use leptos::prelude::*;
use motley_cluster::embedding::Embedding;
use motley_report::text::format_percent;

use crate::views::clusters::context::ClusterContext;

const MAX_COLUMNS_PER_AXIS: usize = 5;

/// Renders the columns that contribute most to each axis of `embedding`. Returns `None` if it has
/// no factor axes.
pub fn render_axis_contributions(
    context: ClusterContext,
    embedding: &Embedding,
) -> Option<impl IntoView + use<>> {
    let (axes, points) =
        (embedding.axes.as_ref()?, context.app.report.read_untracked().points.clone()?);
    let render_axis = |axis: usize| {
        let contributions = points
            .column_names
            .iter()
            .zip(&axes.contributions)
            .map(|(name, contributions)| (name, contributions[axis]));
        let top_contributions = contributions
            .sorted_by(|a, b| b.1.total_cmp(&a.1))
            .take(MAX_COLUMNS_PER_AXIS)
            .filter(|&(_, contribution)| contribution >= 0.01);
        let text = top_contributions
            .map(|(name, contribution)| format!("{name} {}", format_percent(contribution.into())))
            .join(", ");
        (!text.is_empty()).then(
            || view! { <p class="axis-description"><strong>"Axis "{axis + 1}" is made of "</strong>{text}</p> },
        )
    };
    Some([0, 1].map(render_axis))
}
