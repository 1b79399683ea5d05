//! The rules that give every row one cluster.

use leptos::prelude::*;
use motley_analysis::session::query::ListRulesQuery;
use motley_report::export::{ExportFormat, ExportOptions, SqlDialect};
use motley_report::presentation::Term;
use motley_report::presentation::{RuleRow, describe_rule_list, list_rule_rows};
use motley_report::text::{format_percent, pluralize};

use super::context::ClusterContext;
use crate::views::export::render_dialect_field;
use crate::widgets::{render_copyable_table, render_field, render_panel_with_terms, render_select};

/// Renders the list of rules, with the controls for their number and their export.
pub fn render_rules_panel(context: ClusterContext) -> impl IntoView {
    let app = context.app;
    let rule_count = Memo::new(move |_| app.settings.read().rule_count);
    let rule_list =
        app.create_query_signal(move || rule_count.with(|_| Some(ListRulesQuery(context.method))));
    let get_count_options = move || {
        let mut options = vec![(None, "Automatic".to_owned())];
        for (count, agreement) in
            rule_list.get().into_iter().flat_map(|list| list.agreements_by_size)
        {
            options.push((
                Some(count),
                format!("{}: {}", pluralize(count, "rule"), format_percent(agreement)),
            ));
        }
        if let Some(count) =
            rule_count.get().filter(|&count| options.iter().all(|option| option.0 != Some(count)))
        {
            options.push((Some(count), format!("Up to {count} rules")));
        }
        options
    };
    let set_rule_count =
        move |count| app.update_settings_immediately(|settings| settings.rule_count = count);
    let dialect = RwSignal::new(SqlDialect::default());
    let download_rules =
        move |_| app.start_export(ExportFormat::Rules(dialect.get()), ExportOptions::default());
    let render_row = move |RuleRow { cluster, conditions, share, precision }| {
        view! { <tr><td>{conditions}</td><td>{context.render_cluster_label(cluster)}</td><td>{share}</td><td>{precision}</td></tr> }
    };
    let table = view! {
        <table class="rule-table">
            <thead><tr><th scope="col">"If"</th><th scope="col">"Then the group is"</th><th scope="col">"Rows"</th><th scope="col">"Correct"</th></tr></thead>
            <tbody>{move || rule_list.get().iter().flat_map(list_rule_rows).map(render_row).collect_view()}</tbody>
        </table>
    };
    let content = view! {
        <div class="toolbar">
            {render_field("Number of rules", render_select("Number of rules", get_count_options, move || rule_count.get(), set_rule_count))}
            {render_dialect_field(dialect)}
            <button disabled=move || !app.is_done() on:click=download_rules>"Download rules as SQL"</button>
        </div>
        <p class="finding">{move || rule_list.read().as_ref().map(describe_rule_list)}</p>
        {render_copyable_table("Rules", table)}
    };
    render_panel_with_terms(
        "Rules",
        "If–then rules that approximate the groups. More rules are usually more accurate. A group's name describes most of its members, so a rule may differ from it.",
        &[Term::CROSS_VALIDATION],
        content,
    )
}
