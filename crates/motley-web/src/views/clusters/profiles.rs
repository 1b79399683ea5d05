//! The profile table and the profile line chart. The table lists columns by descending importance,
//! with one cell per cluster.

use itertools::Itertools;
use leptos::prelude::*;
use motley_analysis::explanation::{
    ColumnProfile, ProfileCell, ProfileLine, ProfileStatistic as Kind,
};
use motley_report::plot::ProfilePlot;
use motley_report::presentation::Term;
use motley_report::presentation::{ColumnBlock, build_column_blocks};
use motley_report::text::{
    Describe, describe_histogram_bins, format_list, format_percent, format_profile_cell,
};
use motley_table::data::question;

use super::context::ClusterContext;
use crate::widgets::{
    PlotWidget, render_copyable_table, render_histogram, render_list_incrementally, render_meter,
    render_panel, render_panel_with_terms, render_select,
};

/// The number of columns shown initially in the profile table.
const COLUMNS_PER_PAGE: usize = 12;
/// The minimum absolute deviation at which a cell shows an arrow, so that color is not the only
/// cue.
const MIN_DEVIATION_FOR_ARROW: f64 = 0.2;

/// Renders the profile table for all clusters and lists the uninformative columns.
pub fn render_profiles_panel(context: ClusterContext) -> impl IntoView {
    let columns = Signal::derive(move || {
        context
            .explanation
            .read()
            .as_ref()
            .map(|explanation| explanation.columns.clone())
            .unwrap_or_default()
    });
    let render_uninformative_note = move || {
        let names = columns
            .get()
            .into_iter()
            .filter(|column| column.is_used && !column.is_informative)
            .map(|column| question::abbreviate_name(&column.title))
            .collect_vec();
        (!names.is_empty()).then(|| view! { <p class="unused-columns"><strong>"These columns hardly differ between the groups: "</strong>{format_list(&names)}"."</p> })
    };
    render_panel_with_terms(
        "Group profiles",
        "Purple ▲ is higher than the other groups, and grey ▼ is lower. Importance shows how well one column alone separates the groups.",
        &[Term::IMPORTANCE, Term::MEDIAN, Term::TOP_TWO, Term::HISTOGRAM],
        view! { {render_profile_table(context, "Profiles", (0..context.cluster_count).collect(), columns)}{render_uninformative_note} },
    )
}

/// Renders a line chart of the cluster means for a selectable block of columns that share a scale.
pub fn render_profile_lines(context: ClusterContext) -> impl IntoView {
    let blocks = Memo::new(move |_| {
        context
            .explanation
            .get()
            .map(|explanation| build_column_blocks(&explanation.columns))
            .unwrap_or_default()
    });
    let selected_index = RwSignal::new(0);
    let block = Memo::new(move |_| blocks.read().get(selected_index.get()).cloned());
    let is_shown = Memo::new(move |_| !blocks.read().is_empty());
    let render_chart = move || {
        let get_colors = move || {
            (0..context.cluster_count).map(|cluster| context.get_color_index(cluster)).collect_vec()
        };
        let plot_widget = PlotWidget::new(context.screen, RwSignal::default(), move |surface| {
            if let Some(block) = &*block.read() {
                surface.draw_plot(&ProfilePlot { block, color_indices: &get_colors() });
            }
        });
        let get_css_height = move || {
            Some(format!(
                "{}px",
                ProfilePlot { block: block.read().as_ref()?, color_indices: &[] }.compute_height()
            ))
        };
        let get_block_options = move || {
            blocks
                .read()
                .iter()
                .map(|block: &ColumnBlock| block.title.clone())
                .enumerate()
                .collect()
        };
        let content = view! {
            <div class="toolbar">{render_select("Block of columns", get_block_options, move || selected_index.get(), move |index| selected_index.set(index))}</div>
            <p class="legend">{(0..context.cluster_count).map(|cluster| context.render_cluster_label(cluster)).collect_view()}</p>
            <div class="plot-container profile-lines" style:height=get_css_height>{plot_widget.render_canvas(|| "A line for each group. The table of profiles has the same figures.".to_owned())}</div>
            {plot_widget.render_save_buttons("profile-lines".to_owned())}
        };
        render_panel(
            "Profile lines",
            "Each line is one group's average in columns that have the same scale.",
            content,
        )
    };
    move || is_shown.get().then(render_chart)
}

/// Renders a profile table with the accessible name `name`. `clusters` gives the cluster index of
/// each cell in a profile of `columns`.
pub fn render_profile_table(
    context: ClusterContext,
    name: &'static str,
    clusters: Vec<usize>,
    columns: Signal<Vec<ColumnProfile>>,
) -> impl IntoView {
    let visible_count = RwSignal::new(if clusters.len() == context.cluster_count {
        COLUMNS_PER_PAGE
    } else {
        COLUMNS_PER_PAGE / 2
    });
    let headers = clusters
        .iter()
        .map(|&cluster| view! { <th scope="col">{context.render_cluster_label(cluster)}</th> })
        .collect_view();
    let has_all_clusters = clusters.len() == context.cluster_count;
    let overall_header = move || match has_all_clusters {
        true => format!("All {}", context.app.get_row_noun().plural()),
        false => "Both".to_owned(),
    };
    let get_visible_count = move || columns.read().len().min(visible_count.get());
    let rows = render_list_incrementally(get_visible_count, move |index| {
        move || columns.read().get(index).cloned().map(render_profile_rows)
    });
    let get_remaining_count = move || columns.read().len().saturating_sub(visible_count.get());
    view! {
        {render_copyable_table(name, view! {
            <table class="profiles">
                <thead><tr><th scope="col">"Column"</th><th scope="col" class="importance">"Importance"</th>{headers}<th scope="col">{overall_header}</th></tr></thead>
                <tbody>{rows}</tbody>
            </table>
        })}
        <button class="link" hidden=move || get_remaining_count() == 0 on:click=move |_| *visible_count.write() += 8 * COLUMNS_PER_PAGE>
            "Show more columns ("{get_remaining_count}")"
        </button>
    }
}

fn render_profile_rows(
    ColumnProfile {
        title,
        is_used,
        is_descriptive,
        importance,
        is_informative,
        format,
        bins,
        histograms,
        lines,
        ..
    }: ColumnProfile,
) -> impl IntoView {
    let caption = describe_histogram_bins(&bins, &format);
    let badge_text = match (is_descriptive, is_used) {
        (true, _) => Some("description only"),
        (_, false) => Some("not used for clustering"),
        _ => (!is_informative).then_some("little difference"),
    };
    let render_row = |(line_index, ProfileLine { statistic, cells }): (usize, ProfileLine)| {
        let has_bars = !matches!(statistic, Kind::Proportion(_));
        let render_cell = |(index, cell): (usize, ProfileCell)| {
            let (text, signed_effect) =
                (format_profile_cell(&cell, &statistic, &format), cell.signed_effect);
            let arrow = if signed_effect >= MIN_DEVIATION_FOR_ARROW {
                "▲ "
            } else if signed_effect <= -MIN_DEVIATION_FOR_ARROW {
                "▼ "
            } else {
                ""
            };
            let overall_proportions = if index + 1 < histograms.len() {
                &histograms[histograms.len() - 1][..]
            } else {
                &[]
            };
            view! {
                <td style=("--heatmap-intensity", format!("{:.2}", signed_effect.abs())) class:negative={ signed_effect < 0.0 } title=has_bars.then(|| format!("Bars: {caption}"))>
                    <span>{arrow}{text}</span>{has_bars.then(|| render_histogram(&histograms[index], overall_proportions))}
                </td>
            }
        };
        view! {
            <tr class:continuation={ line_index > 0 }>
                <th scope="row" title=title.clone()>
                    <span class="column-title">{question::abbreviate_name(&title)}</span>" "
                    {badge_text.filter(|_| line_index == 0).map(|badge_text| view! { <span class="badge">{badge_text}</span>" " })}
                    <span class="secondary-text">{statistic.describe()}</span>
                </th>
                <td class="importance">{(line_index == 0).then(|| view! { {render_meter(importance)}{format_percent(importance)} })}</td>
                {cells.into_iter().enumerate().map(render_cell).collect_view()}
            </tr>
        }
    };
    lines.into_iter().enumerate().map(render_row).collect_view()
}
