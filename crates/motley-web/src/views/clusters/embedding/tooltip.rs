//! The tooltip for the row under the pointer.

use itertools::Itertools;
use leptos::prelude::*;
use motley_analysis::session::query::{DescribeRowQuery, RowDetails};
use motley_report::text::{format_thousands, pluralize};
use motley_table::data::{Kind, question};

use super::controls::PlotControls;
use crate::views::clusters::context::ClusterContext;

const MAX_TOOLTIP_CELLS: usize = 9;
const POINTER_OFFSET_PIXELS: f32 = 14.0;

/// Renders the cluster and key values of the row that is hovered in `controls`.
pub fn render_tooltip(context: ClusterContext, controls: PlotControls) -> impl IntoView {
    let row_details = context.app.create_query_signal(move || {
        Some(DescribeRowQuery(
            context.method,
            controls.get_row_index(controls.hovered_point.get()?)?,
        ))
    });
    move || {
        let (row_details, table) = row_details.get().zip(context.app.table_report.get())?;
        let RowDetails { row, point_index, reasons } = row_details;
        let ([x, y], [width, height]) =
            (controls.get_point_position(point_index?)?, controls.size.get());
        // Open toward the center of the plot, so that the tooltip is not clipped.
        let horizontal_style = if x < width / 2.0 {
            format!("left: {}px", x + POINTER_OFFSET_PIXELS)
        } else {
            format!("right: {}px", width - x + POINTER_OFFSET_PIXELS)
        };
        let vertical_style = if y < height / 2.0 {
            format!("top: {}px", y.max(0.0))
        } else {
            format!("bottom: {}px", (height - y).max(0.0))
        };

        let identifiers =
            table.columns.iter().positions(|column| column.kind == Kind::Identifier).take(2);
        let columns = identifiers
            .chain(reasons.iter().map(|(feature, ..)| feature.column_index))
            .chain(0..row.cells.len());
        let render_cell = |column_index: usize| {
            Some(
                view! { <dt>{question::abbreviate_name(&table.columns.get(column_index)?.name)}</dt><dd>{row.cells.get(column_index)?.clone()}</dd> },
            )
        };
        let frequency =
            *context.app.report.read_untracked().points.as_ref()?.frequencies.get(point_index?)?
                as usize;
        let duplicates_text = (frequency > 1)
            .then(|| format!(", and {} like it", pluralize(frequency - 1, "more row")));
        Some(view! {
            <div class="tooltip" style=format!("{horizontal_style}; {vertical_style}")>
                {row.prediction.map(|prediction| context.render_cluster_label(prediction.cluster.into()))}
                <p class="secondary-text">"Line "{format_thousands(row.line_number)}{duplicates_text}</p>
                <dl>{columns.unique().filter_map(render_cell).take(MAX_TOOLTIP_CELLS).collect_view()}</dl>
            </div>
        })
    }
}
