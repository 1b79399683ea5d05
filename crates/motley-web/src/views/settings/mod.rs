//! The sidebar of table-level settings.

mod cluster_count;
mod column_menu;
mod design;
mod filters;
mod inferences;
mod measures;

use leptos::prelude::*;
use motley_analysis::settings::{MethodId, iter_all_parameters};
use motley_cluster::methods::{NumericRange, ParameterSpec};
use motley_report::text::format_list;

use self::column_menu::{is_measurable, render_column_menu};
use crate::app::App;
use crate::views::column_chooser::render_column_chooser;
use crate::views::workspace::Workspace;
use crate::widgets::{
    render_checkbox, render_collapsible, render_field, render_select, render_text_input,
};

/// Up to this window width the settings start collapsed, so that the result is visible without
/// scrolling.
const MIN_EXPANDED_WIDTH_PIXELS: f64 = 900.0;

/// Renders the settings sidebar.
pub fn render_settings(workspace: Workspace) -> impl IntoView {
    let app = workspace.app;
    let is_wide = window().inner_width().ok().and_then(|width| width.as_f64())
        > Some(MIN_EXPANDED_WIDTH_PIXELS);
    let set_target = move |target| app.update_settings(|settings| settings.set_target(target));
    let set_row_noun = move |text: &str| {
        app.update_settings(|settings| {
            settings.row_noun = (!text.is_empty()).then(|| text.to_owned())
        });
        Ok(())
    };
    let get_row_noun = move || app.settings.read().row_noun.clone().unwrap_or_default();
    view! {
        <details class="settings" open=is_wide>
            <summary>"Settings"</summary>
            {render_column_chooser(app)}
            {cluster_count::render_cluster_count_field(app)}
            {render_column_menu(app, "Goal: groups that differ on", is_measurable, move || app.settings.read().target.clone(), set_target)}
            {cluster_count::render_min_cluster_size_field(app)}
            {render_field("The rows are", render_text_input("The rows are", "such as customers", get_row_noun, set_row_noun))}
            {render_collapsible("Outcomes and totals", move || measures::render_measure_settings(app))}
            {render_collapsible("Filters", move || filters::render_filter_editor(app))}
            {render_collapsible("Surveys, trials and orders", move || design::render_design_settings(app))}
            {render_collapsible("Advanced", move || render_advanced_settings(workspace))}
        </details>
    }
}

fn render_advanced_settings(workspace: Workspace) -> impl IntoView {
    let app = workspace.app;
    let set_robust =
        move |is_robust: bool| app.update_settings(|settings| settings.plain = !is_robust);
    let set_truth = move |truth| app.update_settings(|settings| settings.truth = truth);
    view! {
        {render_field("Clustering method", workspace.render_method_menu("Clustering method"))}
        {render_column_menu(app, "Known classes", |_| true, move || app.settings.read().truth.clone(), set_truth)}
        <p class="secondary-text">"A column to check the groups against. It is not used for clustering."</p>
        {render_checkbox("Reduce the influence of outliers", move || !app.settings.read().plain, set_robust)}
        {render_seed_field(app)}
        {render_collapsible("Automatic detection", move || inferences::render_inference_settings(app))}
        {render_collapsible("Methods to compare", move || render_method_checkboxes(app))}
        {render_collapsible("Method parameters", move || iter_all_parameters().map(|spec| render_parameter_field(app, spec)).collect_view())}
    }
}

fn render_seed_field(app: App) -> impl IntoView {
    let set_value = move |text: &str| {
        let seed = text.parse().map_err(|_| "Type a whole number.")?;
        app.update_settings(|settings| settings.seed = seed);
        Ok(())
    };
    let randomize_seed = move |_| match getrandom::u32() {
        Ok(random_value) => {
            app.update_settings(|settings| settings.seed = u64::from(random_value % 1_000_000))
        }
        Err(_) => app
            .error_message
            .set(Some("The browser gave no random number. Type a seed instead.".to_owned())),
    };
    view! {
        {render_field("Random seed", render_text_input("Random seed", "", move || app.settings.read().seed.to_string(), set_value))}
        <button class="link" on:click=randomize_seed>"Try another seed"</button>
    }
}

fn render_method_checkboxes(app: App) -> impl IntoView {
    let render_checkbox = move |method: MethodId| {
        let is_enabled = move || app.settings.read().runs(method);
        let set_value = move |should_run| {
            app.update_settings(|settings| {
                app.report.read_untracked().switch_compared_method(settings, method, should_run)
            })
        };
        let is_locked = move || app.report.read().selected_method == Some(method);
        view! { <fieldset class="unstyled" title=method.summary disabled=is_locked>{render_checkbox(method.title, is_enabled, set_value)}</fieldset> }
    };
    let get_enable_all_label = move || match app.settings.read().runs(MethodId::RECOMMENDED) {
        true => "Use them all",
        false => "Use them all, with the recommendation",
    };
    let enable_all = move |_| app.update_settings(|settings| settings.methods.clear());
    view! {
        {MethodId::listed().map(render_checkbox).collect_view()}
        <p class="secondary-text">"The ticked methods are shown in Compare. They do not change your groups."</p>
        <button class="link" hidden=move || app.settings.read().methods.is_empty() on:click=enable_all>{get_enable_all_label}</button>
    }
}

fn render_parameter_field(app: App, spec: &'static ParameterSpec) -> impl IntoView {
    let get_value = move || app.settings.read().parameters.get_text(spec).to_owned();
    let set_value = move |text: &str| {
        let mut new_settings = app.settings.get_untracked();
        new_settings
            .set_parameter(spec.name, text)
            .map_err(|_| format!("Type {}.", spec.describe_accepted_values()))?;
        app.update_settings(|settings| settings.parameters = new_settings.parameters);
        Ok(())
    };
    let control = match spec.range {
        NumericRange::None => {
            let get_options = || {
                spec.keywords
                    .iter()
                    .map(|&keyword| (keyword.to_owned(), keyword.to_owned()))
                    .collect()
            };
            render_select(spec.label, get_options, get_value, move |keyword| {
                drop(set_value(&keyword))
            })
            .into_any()
        }
        _ => render_text_input(spec.label, "", get_value, set_value).into_any(),
    };
    let methods = MethodId::listed()
        .filter(|method| method.parameters.iter().any(|parameter| parameter.name == spec.name));
    let methods: Vec<_> = methods.map(|method| method.title).collect();
    view! { {render_field(spec.label, control)}<p class="secondary-text">{spec.help}". For "{format_list(&methods)}"."</p> }
}
