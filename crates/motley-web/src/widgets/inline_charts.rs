//! Inline charts: histograms, interval plots and meters.

use leptos::prelude::*;

/// Renders a small histogram of `values` in front of one of `reference_values`, which may be empty.
pub fn render_histogram(values: &[f32], reference_values: &[f32]) -> impl IntoView + use<> {
    let max_value =
        values.iter().chain(reference_values).copied().fold(f32::MIN_POSITIVE, f32::max);
    let build_path = |values: &[f32], inset: f32| -> String {
        let format_bar = |(index, value): (usize, &f32)| {
            // A nonzero bar gets a minimum height, so that it stays visible.
            let height = if *value > 0.0 { (value / max_value).max(0.04) } else { 0.0 };
            format!("M{} 1v-{height:.3}h{}V1z", index as f32 + inset, 1.0 - 2.0 * inset)
        };
        values.iter().enumerate().map(format_bar).collect()
    };
    let inset = if reference_values.is_empty() { 0.08 } else { 0.22 };
    view! {
        <svg class="histogram" viewBox=format!("0 0 {} 1", values.len().max(4)) preserveAspectRatio="none" aria-hidden="true">
            <path class="reference" d=build_path(reference_values, 0.04) />
            <path d=build_path(values, inset) />
        </svg>
    }
}

/// Renders the estimate `value`, its interval from `low` to `high`, and the `overall` value, all as
/// positions in [0, 1]. The chart is hidden from screen readers, so the caller must also give the
/// values as text.
pub fn render_interval([low, value, high, overall]: [f64; 4]) -> impl IntoView {
    let format_position = |position: f64| format!("{:.1}%", 100.0 * position.clamp(0.0, 1.0));
    view! {
        <span class="interval-chart" aria-hidden="true">
            <span class="overall" style:left=format_position(overall)></span>
            <span class="interval" style:left=format_position(low) style:right=format_position(1.0 - high)></span>
            <span class="value" style:left=format_position(value)></span>
        </span>
    }
}

/// Renders a bar filled to `proportion`, in [0, 1]. The bar is hidden from screen readers, so the
/// caller must also give the value as text.
pub fn render_meter(proportion: f64) -> impl IntoView {
    let width = format!("{:.1}%", 100.0 * proportion.clamp(0.0, 1.0));
    view! { <span class="meter" aria-hidden="true"><span style:width=width></span></span> }
}
