//! The headline: a one-sentence summary of the clustering, with its evidence and caveats.

use leptos::prelude::*;
use motley_analysis::session::{ClusteringSummary, Notice};
use motley_analysis::settings::MethodId;
use motley_report::presentation::Headline;
use motley_report::text::describe_items;

use crate::app::App;
use crate::engine::RunPhase;
use crate::widgets::render_notes;

/// Renders the headline for the `clusters` of `method`.
pub fn render_headline(
    app: App,
    method: Memo<Option<MethodId>>,
    clusters: Memo<Option<ClusteringSummary>>,
) -> impl IntoView {
    let headline = Memo::new(move |_| Headline::new(&app.report.read(), method.get()?));
    let get_placeholder_text = move || match *app.phase.read() {
        RunPhase::Running(_) => "Looking for groups…",
        _ => "No groups were found before the run stopped.",
    };
    let get_sentence = move || {
        headline
            .get()
            .map_or_else(|| get_placeholder_text().to_owned(), |headline| headline.sentence)
    };
    let get_caveat = move || headline.get()?.caveat;
    let get_rationale = move || {
        headline
            .get()
            .map(|headline| headline.rationale)
            .or(method.get().map(|method| method.summary.to_owned()))
    };
    let is_stability_unmeasured =
        move || clusters.get().is_some_and(|clusters| clusters.stability.is_none());
    let notices =
        Memo::new(move |_| clusters.get().map(|clusters| clusters.notices).unwrap_or_default());
    // The control that opened the table has been unmounted, so move the focus to the title.
    let title = NodeRef::<leptos::html::H2>::new();
    let is_hidden = Memo::new(move |_| app.report.read().results.is_empty());
    Effect::new(move || {
        if let Some(title) = title.get().filter(|_| {
            !is_hidden.get()
                && document().active_element().is_none_or(|element| element.tag_name() == "BODY")
        }) {
            _ = title.focus();
        }
    });
    let has_saved_clusters = move || {
        let report = app.report.read();
        report.edit_log.loaded_model_ari.is_some()
            || report.notices.iter().any(|notice| matches!(notice, Notice::ColumnsNotInModel(_)))
    };
    view! {
        <section class="headline" hidden=is_hidden>
            <h2 aria-live="polite" tabindex="-1" node_ref=title>
                {get_sentence}
                {move || get_caveat().map(|caveat| view! { <span class="badge" data-grade="fair">{caveat}</span> })}
            </h2>
            <p class="secondary-text">{get_rationale}</p>
            {move || has_saved_clusters().then(|| view! { <p class="prompt"><button on:click=move |_| app.refit_clusters()>"Find the groups again"</button></p> })}
            {move || is_stability_unmeasured().then(|| view! { <button class="link" on:click=move |_| app.update_settings(|settings| settings.answer = method.get())>"Test how stable these groups are"</button> })}
            {move || render_notes(describe_items(&notices.get()))}
        </section>
    }
}
