//! The plot that supports the verdict on cluster structure.

use itertools::Itertools;
use leptos::prelude::*;
use motley_analysis::settings::MethodId;
use motley_report::plot::{ColorMapping, ProjectionHistogram};
use motley_report::presentation::format_evidence_caption;

use crate::views::workspace::Workspace;
use crate::widgets::{PlotWidget, render_panel};

/// Renders the distribution of the rows along a one-dimensional projection. Shown only for the
/// recommended method.
pub fn render_evidence_plot(workspace: Workspace) -> impl IntoView {
    let (report, method) = (workspace.app.report, MethodId::RECOMMENDED);
    let structure = Memo::new(move |_| {
        report.read().get_structure().filter(|_| workspace.get_selected_method() == Some(method))
    });
    let embedding =
        Memo::new(move |_| report.read().embeddings.get(&method.embedding).cloned()?.ok());
    let clusters = Memo::new(move |_| report.read().get_clusters(method).cloned());
    let points = Memo::new(move |_| report.read().points.clone());
    let format_caption = move || {
        let (embedding, clusters) = embedding.get().zip(clusters.get())?;
        let plotted_points = clusters
            .predictions
            .iter()
            .zip(&embedding.profile_positions)
            .filter(|(_, position)| !position.is_nan());
        let tags = plotted_points
            .map(|(prediction, _)| prediction.cluster)
            .unique()
            .sorted()
            .map(|label| clusters.tags[usize::from(label)].clone());
        Some(format_evidence_caption(structure.get()?, &tags.collect_vec(), clusters.sizes.len()))
    };
    move || {
        structure.get()?;
        let plot_widget = PlotWidget::new(workspace.screen, RwSignal::default(), move |surface| {
            if let (Some(embedding), Some(clusters), Some(points)) =
                (embedding.get(), &*clusters.read(), points.get())
            {
                let point_colors = &ColorMapping::from_clusters(clusters).point_colors;
                surface.draw_plot(&ProjectionHistogram {
                    positions: &embedding.profile_positions,
                    point_colors,
                    frequencies: &points.frequencies,
                });
            }
        });
        let content = view! {
            <figure class="projection-figure">
                <div class="plot-container">{plot_widget.render_canvas(|| "A histogram of the rows, in their groups' colours".to_owned())}</div>
                <figcaption class="secondary-text">{format_caption}</figcaption>
            </figure>
        };
        Some(render_panel(
            "Are they distinct?",
            "The bars count rows, in the colours of their groups. Distinct groups have a valley between them.",
            content,
        ))
    }
}
