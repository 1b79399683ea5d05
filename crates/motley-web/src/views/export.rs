//! The Export view: downloads, saved projects and models, and the shareable link.

use leptos::prelude::*;
use leptos::task::spawn_local;
use motley_analysis::formats::link;
use motley_analysis::formats::link::SettingsLink;
use motley_analysis::settings::{DeckSection, Labelling};
use motley_report::export::{ExportFormat, ExportOptions, SqlDialect, describe_deck_section};
use motley_report::presentation::ModelDisclosureQuery;
use motley_report::text::{describe_items, format_list, quote_name};

use super::web_page::render_web_page_controls;
use super::workspace::Workspace;
use crate::clipboard;
use crate::widgets::{
    render_checkbox, render_field, render_notes, render_panel, render_select, render_text_input,
};

/// Renders the Export view.
pub fn render_export_view(workspace: Workspace) -> impl IntoView {
    let render_option_checkbox = move |caption, get_flag: fn(&mut ExportOptions) -> &mut bool| {
        render_checkbox(
            caption,
            move || *get_flag(&mut workspace.export_choices.options.get()),
            move |is_checked| *get_flag(&mut workspace.export_choices.options.write()) = is_checked,
        )
    };
    let render_column_checkbox = move |caption, get_flag: fn(&mut Labelling) -> &mut bool| {
        let is_checked = move || *get_flag(&mut workspace.app.settings.read().labelling.clone());
        render_checkbox(caption, is_checked, move |is_checked| {
            workspace
                .app
                .update_settings(|settings| *get_flag(&mut settings.labelling) = is_checked)
        })
    };
    let table_controls = view! {
        {render_column_checkbox("Add the groups' names", |output_columns| &mut output_columns.names)}
        {render_column_checkbox("Add each row's confidence", |output_columns| &mut output_columns.confidence)}
        {render_column_checkbox("Add each row's probability of each group", |output_columns| &mut output_columns.probabilities)}
        {render_column_checkbox("Add each row's group in the alternatives", |output_columns| &mut output_columns.alternatives)}
        {render_column_checkbox("Add each row's map coordinates", |output_columns| &mut output_columns.coordinates)}
        {render_column_checkbox("Add a column that flags outliers", |output_columns| &mut output_columns.unusual)}
        {render_column_checkbox("Add each row's group from every method", |output_columns| &mut output_columns.all_methods)}
        {render_option_checkbox("Let spreadsheets run cells that look like formulas (CSV only)", |options| &mut options.keep_formulas)}
        <div class="toolbar">{render_export_button(workspace, "Download CSV", || ExportFormat::Csv)}{render_export_button(workspace, "Download Excel workbook", || ExportFormat::Workbook)}{render_export_button(workspace, "Download a sheet per group", || ExportFormat::ByGroup)}</div>
    };
    let set_title = move |text: &str| {
        workspace.app.update_settings_immediately(|settings| {
            settings.title = Some(text.to_owned()).filter(|title| !title.is_empty())
        });
        Ok(())
    };
    let get_title = move || workspace.app.settings.read().title.clone().unwrap_or_default();
    let report_controls = view! {
        {render_field("Title", render_text_input("Title", "For example, Our customers", get_title, set_title))}
        {render_slide_choices(workspace)}
        {render_option_checkbox("Include example rows, and statistics of very small groups", |options| &mut options.example_rows)}
        <div class="toolbar">{render_export_button(workspace, "Download slides", || ExportFormat::Deck)}{render_export_button(workspace, "Download report", || ExportFormat::Report)}{render_export_button(workspace, "Download crosstabs", || ExportFormat::Crosstabs)}</div>
    };
    let settings_controls = view! { <div class="toolbar">{render_export_button(workspace, "Save settings", || ExportFormat::Settings)}</div> };
    view! {
        <div class="section-header">
            <div>
                <h2>"Export the result"</h2>
                <p class="secondary-text">"Every file is created on your device, for the groups that are on screen. To export one chart or table, use the buttons beside it."</p>
            </div>
            {render_field("Grouping", workspace.render_method_menu("Grouping"))}
        </div>
        <div class="export-grid">
            {render_panel("Slides and reports", "PowerPoint slides, a printable report, and crosstabs in Excel. They contain summaries, and no individual rows unless you include them.", report_controls)}
            {render_panel("Interactive web page", "One file to send. It opens in a browser on this result, and needs no installation or internet connection.", render_web_page_controls(workspace))}
            {render_panel("Labelled table", "Your table, with the group of each row added. The Excel workbook also has the profile of each group.", table_controls)}
            {render_panel("Project", "Your settings, names, edits and model. Open it later to continue with the same groups.", render_project_controls(workspace))}
            {render_panel("Model", "Assigns new rows to these groups. Open the model here, and then open a table of new rows.", render_model_controls(workspace))}
            {render_panel("SQL", "The full model, for your database. It contains category names, and each group's averages or one typical row. Shorter, approximate SQL is under Rules in the Groups tab.", render_sql_controls(workspace))}
            {render_panel("Settings", "Repeats this analysis on another table. Open the file here, or use it on the command line.", settings_controls)}
            {render_panel("Link", "A web address that contains your settings. It never contains the table.", render_link_controls(workspace))}
        </div>
    }
}

fn render_export_button(
    workspace: Workspace,
    caption: &'static str,
    get_format: impl Fn() -> ExportFormat + 'static,
) -> impl IntoView {
    let on_click =
        move |_| workspace.app.start_export(get_format(), workspace.export_choices.options.get());
    view! { <button disabled=move || !workspace.app.is_done() on:click=on_click>{caption}</button> }
}

fn render_slide_choices(Workspace { app, .. }: Workspace) -> impl IntoView {
    let render_section = move |&section: &DeckSection| {
        let sections = Memo::new(move |_| DeckSection::list_selected(&app.settings.read().slides));
        let is_checked = move || sections.read().contains(&section);
        let toggle_section = move |_| {
            let slides = &sections.get() ^ &[section].into();
            app.update_settings_immediately(|settings| settings.slides = slides);
        };
        // An empty selection would mean the default sections, so the last one cannot be cleared.
        view! {
            <label class="checkbox-field">
                <input type="checkbox" prop:checked=is_checked disabled=move || is_checked() && sections.read().len() == 1 on:change=toggle_section />
                {describe_deck_section(section)}
            </label>
        }
    };
    view! { <fieldset><legend>"Slides to include"</legend>{DeckSection::ALL.iter().map(render_section).collect_view()}</fieldset> }
}

fn render_project_controls(Workspace { app, export_choices, .. }: Workspace) -> impl IntoView {
    let should_embed_table = export_choices.should_embed_table;
    view! {
        {render_checkbox("Include the table in the project", move || should_embed_table.get(), move |is_checked| should_embed_table.set(is_checked))}
        <div class="toolbar"><button disabled=move || !app.is_done() on:click=move |_| app.save_project(should_embed_table.get())>"Save project"</button></div>
    }
}

fn render_model_controls(workspace: Workspace) -> impl IntoView {
    let method =
        Memo::new(move |_| workspace.get_selected_method().filter(|_| workspace.app.is_done()));
    let disclosure =
        workspace.app.create_query_signal(move || method.get().map(ModelDisclosureQuery));
    view! { <p class="privacy-notice">{disclosure}</p><div class="toolbar">{render_export_button(workspace, "Save model", || ExportFormat::Model)}</div> }
}

fn render_sql_controls(workspace: Workspace) -> impl IntoView {
    let dialect = workspace.export_choices.dialect;
    view! { <div class="toolbar">{render_dialect_field(dialect)}{render_export_button(workspace, "Download SQL", move || ExportFormat::Sql(dialect.get()))}</div> }
}

/// Renders the menu that sets the SQL `dialect`.
pub fn render_dialect_field(dialect: RwSignal<SqlDialect>) -> impl IntoView {
    let get_options =
        || SqlDialect::ALL.map(|dialect| (dialect, dialect.get_display_name().to_owned())).into();
    render_field(
        "Database",
        render_select(
            "Database",
            get_options,
            move || dialect.get(),
            move |choice| dialect.set(choice),
        ),
    )
}

fn render_link_controls(Workspace { app, .. }: Workspace) -> impl IntoView {
    let link = Memo::new(move |_| {
        link::build_link(&app.get_settings_with_colors(), app.sample_name.get())
    });
    let format_url = move || {
        let page_url = location().href().unwrap_or_default();
        format!("{}#{}", page_url.split('#').next().unwrap_or_default(), link.read().fragment)
    };
    let render_contents = move || {
        let SettingsLink { omitted_settings, names, .. } = link.get();
        let names: Vec<_> = names.iter().map(|name| quote_name(name)).collect();
        let contents_note = match app.sample_name.get() {
            Some(_) => "It opens this sample with the same result.".to_owned(),
            None if names.is_empty() => "It contains no names from your table. Its settings apply to the next table that is opened.".to_owned(),
            None => format!("It contains these names from your table: {}.", names.join(", ")),
        };
        let omission_note = (!omitted_settings.is_empty()).then(|| {
            format!(
                "These settings are omitted, because they contain values from your table: {}.",
                format_list(&describe_items(&omitted_settings))
            )
        });
        render_notes([contents_note].into_iter().chain(omission_note).collect())
    };
    let copy_link = move |_| {
        let url = format_url();
        spawn_local(async move {
            let message = if clipboard::copy_text(url).await {
                "The link was copied."
            } else {
                "The browser did not allow copying. Select the link and copy it."
            };
            app.info_message.set(Some(message.to_owned()));
        });
    };
    view! {
        {render_contents}
        <div class="toolbar"><input type="text" readonly aria-label="Link" prop:value=format_url /><button on:click=copy_link>"Copy link"</button></div>
    }
}
