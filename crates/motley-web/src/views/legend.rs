//! The color legend of an embedding plot.

use leptos::prelude::*;
use motley_report::plot::{ColorMapping, Legend, PointColor, format_css_color};

use crate::widgets::{Screen, render_swatch};

/// The maximum number of names in a legend.
const MAX_LEGEND_ENTRIES: usize = 24;

/// Renders the legend of `color_mapping` as named swatches or a gradient, or nothing if it has no
/// legend.
pub fn render_legend(color_mapping: &ColorMapping, screen: Screen) -> impl IntoView + use<> {
    let entries = match color_mapping.legend.clone() {
        Legend::None => return None,
        Legend::Categories(names) => {
            let render_entry = |(color_index, name)| view! { <span>{render_swatch(screen, color_index)}{name}</span> };
            names
                .into_iter()
                .take(MAX_LEGEND_ENTRIES)
                .enumerate()
                .map(render_entry)
                .collect_view()
                .into_any()
        }
        Legend::Ramp([low, high]) => {
            let get_color_stops = move || {
                [0.0, 0.25, 0.5, 0.75, 1.0]
                    .map(|position| format_css_color(screen.theme.get().get_ramp_color(position)))
            };
            let format_gradient =
                move || format!("linear-gradient(90deg, {})", get_color_stops().join(", "));
            view! { <span>{low}<span class="color-ramp" style:background=format_gradient></span>{high}</span> }
                .into_any()
        }
    };
    let missing_entry = color_mapping
        .point_colors
        .contains(&PointColor::Missing)
        .then(|| view! { <span><span class="swatch blank"></span>"other or missing"</span> });
    Some(view! { <p class="legend">{entries}{missing_entry}</p> })
}
