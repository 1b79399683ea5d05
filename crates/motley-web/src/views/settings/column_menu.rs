//! A menu for selecting one column of the open table.

use leptos::prelude::*;
use motley_analysis::session::ColumnReport;
use motley_table::data::Kind;

use crate::app::App;
use crate::widgets::{render_field, render_select};

/// Renders a menu with a "None" option and the columns for which `is_eligible` returns true.
pub fn render_column_menu(
    app: App,
    name: &'static str,
    is_eligible: impl Fn(&ColumnReport) -> bool + Send + Sync + 'static,
    get_value: impl Fn() -> Option<String> + Send + Sync + 'static,
    set_value: impl Fn(Option<String>) + 'static,
) -> impl IntoView {
    let get_options = move || {
        let table = app.table_report.get();
        let eligible_columns =
            table.iter().flat_map(|table| &table.columns).filter(|column| is_eligible(column));
        [(None, "None".to_owned())]
            .into_iter()
            .chain(eligible_columns.map(|column| (Some(column.name.clone()), column.name.clone())))
            .collect()
    };
    render_field(name, render_select(name, get_options, get_value, set_value))
}

/// Returns whether `column` has a rate or a mean to report.
pub fn is_measurable(column: &ColumnReport) -> bool {
    !matches!(column.kind, Kind::Identifier | Kind::Text)
}
