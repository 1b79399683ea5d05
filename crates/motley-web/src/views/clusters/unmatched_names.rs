//! Cluster names that matched no cluster in the current run. They are retained, and the user can
//! reassign them.

use leptos::prelude::*;
use motley_analysis::settings::Mark;
use motley_report::text::{pluralize, quote_name};

use super::context::ClusterContext;
use crate::widgets::render_action_menu;

/// Renders the unmatched cluster names, or nothing if there are none.
pub fn render_unmatched_names(context: ClusterContext) -> impl IntoView {
    let app = context.app;
    // Until the run is done, the report's indices may refer to a previous revision of the settings.
    let unmatched_annotations = Memo::new(move |_| {
        let (report, settings) = (app.report.read(), app.settings.read());
        let annotations =
            report.unmatched_annotations.iter().filter_map(|&index| settings.marks.get(index));
        annotations.filter(|_| app.is_done()).cloned().collect::<Vec<_>>()
    });
    move || {
        let annotations =
            Some(unmatched_annotations.get()).filter(|annotations| !annotations.is_empty())?;
        let is_open = annotations.iter().any(|annotation| !annotation.group.has_rows());
        Some(view! {
            <details class="unmatched-names" open=is_open>
                <summary>"Names of earlier groups that match no current group: "{pluralize(annotations.len(), "name")}</summary>
                {annotations.into_iter().map(|annotation| render_unmatched_name(context, annotation)).collect_view()}
            </details>
        })
    }
}

fn render_unmatched_name(context: ClusterContext, annotation: Mark) -> impl IntoView {
    let name = annotation.name.clone().unwrap_or_default();
    let text = format!("{} was group {}.", quote_name(&name), annotation.group);
    let [assign_label, discard_label] = [format!("Give {name} to"), format!("Discard {name}")];
    let get_cluster_options = move || {
        (0..context.cluster_count)
            .map(|cluster| (cluster, context.format_cluster_title(cluster)))
            .collect()
    };
    let annotation = StoredValue::new(annotation);
    let assign_name =
        move |cluster| context.rename_cluster(cluster, name.clone(), Some(annotation.get_value()));
    let discard_name = move |_| {
        context.app.update_settings(|settings| {
            settings.marks.retain(|other_annotation| *other_annotation != *annotation.read_value())
        })
    };
    view! {
        <p class="prompt">
            {text}
            {render_action_menu(assign_label, "Give the name to…", get_cluster_options, assign_name)}
            <button class="link" aria-label=discard_label on:click=discard_name>"Discard"</button>
        </p>
    }
}
