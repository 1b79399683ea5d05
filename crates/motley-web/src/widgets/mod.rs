//! UI components shared by several views.

mod fields;
mod incremental_render;
mod inline_charts;
mod plot_widget;
mod screen;
mod tables;

pub use fields::{
    render_action_menu, render_checkbox, render_field, render_live_text_input, render_select,
    render_text_input,
};
pub use incremental_render::{render_deferred, render_list_incrementally};
pub use inline_charts::{render_histogram, render_interval, render_meter};
use leptos::prelude::*;
use motley_analysis::scheduler::JobError;
use motley_report::plot::format_css_color;
use motley_report::presentation::Term;
use motley_report::text::Describe;
pub use plot_widget::PlotWidget;
pub use screen::Screen;
pub use tables::{
    render_copy_button, render_copyable_table, render_data_cell, render_heatmap_table,
    render_html_table, render_scroll_area, render_text_alternative,
};

/// Renders a dot in the palette color with index `color_index`.
pub fn render_swatch(screen: Screen, color_index: usize) -> impl IntoView {
    view! { <span class="swatch" style:background=move || format_css_color(screen.theme.get().get_palette_color(color_index))></span> }
}

/// Renders a section with `title`, `description` and `content`.
pub fn render_panel(
    title: &'static str,
    description: &'static str,
    content: impl IntoView,
) -> impl IntoView {
    render_panel_with_terms(title, description, &[], content)
}

/// Renders a panel that also has the definitions of `terms`.
pub fn render_panel_with_terms(
    title: &'static str,
    description: &'static str,
    terms: &'static [Term],
    content: impl IntoView,
) -> impl IntoView {
    view! {
        <section class="panel">
            <header>
                <h2>{title}</h2>
                <p class="secondary-text">{description}</p>
                {(!terms.is_empty()).then(|| render_definitions(terms))}
            </header>
            {content}
        </section>
    }
}

/// Renders a collapsed `<details>` element titled `caption`. `render_content` is called when it is
/// first expanded.
pub fn render_collapsible<V: IntoView + 'static>(
    caption: &'static str,
    render_content: impl Fn() -> V + Send + 'static,
) -> impl IntoView {
    let has_been_opened = RwSignal::new(false);
    let is_built = Memo::new(move |_| has_been_opened.get());
    view! {
        <details on:toggle=move |_| has_been_opened.set(true)>
            <summary>{caption}</summary>
            {move || is_built.get().then(|| untrack(&render_content))}
        </details>
    }
}

/// Renders the definitions of `terms`, collapsed.
pub fn render_definitions(terms: &'static [Term]) -> impl IntoView {
    let render_term =
        |term: &Term| view! { <div><dt>{term.name}</dt><dd>{term.definition}</dd></div> };
    view! { <details class="definitions"><summary>"Definitions"</summary><dl>{terms.iter().map(render_term).collect_view()}</dl></details> }
}

/// Renders a chip with `text` and a button that calls `on_remove`.
pub fn render_chip(text: String, on_remove: impl Fn() + 'static) -> impl IntoView {
    let label = format!("Remove: {text}");
    view! { <li class="chip"><span>{text}</span><button class="link" aria-label=label on:click=move |_| on_remove()>"Remove"</button></li> }
}

/// Renders `notes` as a list, or nothing if there are none.
pub fn render_notes(notes: Vec<String>) -> impl IntoView {
    let render_item = |note| view! { <li>{note}</li> };
    (!notes.is_empty()).then(
        || view! { <ul class="notes">{notes.into_iter().map(render_item).collect_view()}</ul> },
    )
}

/// Returns a node reference whose element is scrolled into view, by the minimum distance, when it
/// is mounted.
pub fn scroll_into_view_on_mount() -> NodeRef<leptos::html::Article> {
    let node_ref = NodeRef::<leptos::html::Article>::new();
    Effect::new(move || {
        if let Some(element) = node_ref.get() {
            let options = web_sys::ScrollIntoViewOptions::new();
            options.set_block(web_sys::ScrollLogicalPosition::Nearest);
            element.scroll_into_view_with_scroll_into_view_options(&options);
        }
    });
    node_ref
}

/// Renders the logo as the page's top-level heading.
pub fn render_logo() -> impl IntoView {
    view! {
        <h1 class="logo">
            <svg viewBox="0 0 32 32" aria-hidden="true">
                <circle cx="10" cy="10" r="8" fill="#0072b2" />
                <rect x="19" y="8" width="12" height="12" rx="2" fill="#e69f00" />
                <path d="M13 19l8 12H5z" fill="#009e73" />
            </svg>
            "Motley"
        </h1>
    }
}

/// Renders a spinner or an error message, according to `job_error`, in place of a plot.
pub fn render_placeholder(job_error: JobError) -> impl IntoView {
    match job_error {
        JobError::Pending => {
            view! { <div class="placeholder"><span class="spinner"></span></div> }.into_any()
        }
        JobError::Failed(failure) => {
            view! { <div class="placeholder"><p>"This could not be calculated. "{failure.describe()}</p></div> }
                .into_any()
        }
    }
}
