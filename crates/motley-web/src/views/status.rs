//! Progress indicators and message banners.

use leptos::prelude::*;
use motley_report::text::quote_name;

use crate::app::App;
use crate::engine::RunPhase;

/// Renders the banners for a loading file, pending or carried-over settings, errors and
/// informational messages.
pub fn render_banners(app: App) -> impl IntoView {
    let render_dismissible_banner = move |text: RwSignal<Option<String>>,
                                          class: &'static str,
                                          role: &'static str| {
        move || {
            let dismiss = move |_| text.set(None);
            let button = view! { <button on:click=dismiss>"Dismiss"</button> };
            text.get().map(|text| view! { <div class=class role=role><p>{text}</p>{button}</div> })
        }
    };
    let render_loading_banner = move || {
        let name = app.loading_file_name.get()?;
        Some(view! {
            <div class="banner" role="status">
                <span class="spinner"></span>
                <p>"Reading "{name}"…"</p>
                <button on:click=move |_| app.cancel_open()>"Cancel"</button>
            </div>
        })
    };
    let render_pending_settings_banner = move || {
        let (text, discard_label) = match app.pending_settings.read().as_ref()?.has_project() {
            true => ("The project is loaded. Open its table next.", "Discard it"),
            false => (
                "The settings are loaded. They apply only to the next table that you open.",
                "Discard them",
            ),
        };
        Some(view! {
            <div class="banner" role="status">
                <p>{text}</p>
                <button on:click=move |_| app.pending_settings.set(None)>{discard_label}</button>
            </div>
        })
    };
    let render_carried_over_banner = move || {
        let file_name = app.previous_file_name.get()?;
        Some(view! {
            <div class="banner" role="status">
                <p>"Your settings, names and edits were carried over from the earlier "{quote_name(&file_name)}"."</p>
                <button on:click=move |_| app.reset_settings()>"Use default settings"</button>
                <button on:click=move |_| app.previous_file_name.set(None)>"Dismiss"</button>
            </div>
        })
    };
    view! { <div class="notifications">{render_loading_banner}{render_pending_settings_banner}{render_carried_over_banner}{render_dismissible_banner(app.error_message, "banner error", "alert")}{render_dismissible_banner(app.info_message, "banner", "status")}</div> }
}

/// Renders the progress, cancellation or failure of the current run.
pub fn render_run_status(app: App) -> impl IntoView {
    // Ignore the frequently changing stage names, so that the Cancel button is not rebuilt during a
    // click.
    let phase = Memo::new(move |_| match app.phase.get() {
        RunPhase::Running(_) => RunPhase::Running(Vec::new()),
        other_phase => other_phase,
    });
    let is_busy = Memo::new(move |_| app.is_busy.get());
    let format_stages = move || match app.phase.get() {
        RunPhase::Running(stages) if !stages.is_empty() => stages.join(" · "),
        _ => "Preparing the columns".to_owned(),
    };
    move || {
        match phase.get() {
        RunPhase::Done if is_busy.get() => view! {
            <div class="progress delayed" role="status"><span class="spinner"></span><p>"Working…"</p></div>
        }
        .into_any(),
        RunPhase::Done => ().into_any(),
        RunPhase::Running(_) => view! {
            <div class="progress">
                <progress aria-label="Progress" value=move || app.report.read().compute_progress()></progress>
                <p class="progress-label">{format_stages}</p>
                <button on:click=move |_| app.cancel_run()>"Cancel"</button>
            </div>
        }
        .into_any(),
        RunPhase::Cancelled => view! {
            <div class="banner" role="status">
                <p>"Cancelled. The results that had finished are shown below."</p>
                <button on:click=move |_| app.resume_run()>"Continue"</button>
            </div>
        }
        .into_any(),
        RunPhase::Failed(message) => view! { <div class="banner error" role="alert"><p>{message}</p></div> }.into_any(),
    }
    }
}
