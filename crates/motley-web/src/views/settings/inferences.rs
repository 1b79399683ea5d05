//! The checkboxes that enable each inference about the whole table.

use leptos::prelude::*;
use motley_report::text::get_inference_caption;
use motley_table::inference::Inference;

use crate::app::App;
use crate::widgets::render_checkbox;

/// Renders one checkbox for each inference.
pub fn render_inference_settings(app: App) -> impl IntoView {
    let render_inference = move |&inference: &Inference| {
        let set_enabled = move |is_enabled: bool| {
            app.update_settings(|settings| match is_enabled {
                true => _ = settings.no_infer.remove(&inference),
                false => _ = settings.no_infer.insert(inference),
            })
        };
        let is_enabled = move || !app.settings.read().no_infer.contains(&inference);
        render_checkbox(get_inference_caption(inference), is_enabled, set_enabled)
    };
    Inference::ALL.iter().map(render_inference).collect_view()
}
