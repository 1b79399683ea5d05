//! Controls for multi-column survey questions, whose columns can share the weight of a single
//! column.

use leptos::prelude::*;
use motley_analysis::settings::Settings;
use motley_report::text::quote_name;

use crate::app::App;
use crate::widgets::render_checkbox;

/// Renders a weight-sharing checkbox for each multi-column question in use.
pub fn render_question_weights(app: App) -> impl IntoView {
    let questions = Memo::new(move |_| {
        app.table_report.get().map(|table| table.list_used_questions()).unwrap_or_default()
    });
    let render_checkbox = move |(question, column_count): (String, usize)| {
        let caption = format!(
            "Give the {column_count} columns of {} the weight of one column",
            quote_name(&question)
        );
        let question = StoredValue::new(question);
        let set_shared = move |is_shared: bool| {
            app.update_settings(|Settings { as_one, in_full, .. }| {
                let (target_set, source_set) =
                    if is_shared { (as_one, in_full) } else { (in_full, as_one) };
                target_set.insert(question.get_value());
                source_set.remove(&*question.read_value());
            });
        };
        let is_shared = move || {
            let (settings, question) = (app.settings.read(), &*question.read_value());
            let is_inferred = app
                .table_report
                .get()
                .is_some_and(|table| table.shared_weight_questions.contains(question));
            settings.as_one.contains(question)
                || is_inferred && !settings.in_full.contains(question)
        };
        render_checkbox(caption, is_shared, set_shared)
    };
    view! {
        <div class="question-weights" hidden=move || questions.read().is_empty()>
            <p class="secondary-text">"A question with many columns can otherwise dominate the clustering."</p>
            <For each=move || questions.get() key=Clone::clone children=render_checkbox />
        </div>
    }
}
