//! The start screen, and opening files by picker, drag and drop, or paste.

use base64::prelude::{BASE64_STANDARD, Engine};
use leptos::ev;
use leptos::prelude::*;
use web_sys::{DataTransfer, Element, File, FileList, HtmlInputElement};

use super::status;
use crate::app::App;
use crate::samples::{SAMPLE_TABLES, SampleTable};
use crate::widgets::render_logo;

const RESULT_PICTURE: &[u8] = include_bytes!("../../../../samples/result.webp");

/// Renders the drop zone and the list of samples.
pub fn render_start_screen(app: App) -> impl IntoView {
    let render_sample = move |sample: &'static SampleTable| {
        view! {
            <li>
                <button on:click=move |_| app.open_sample(sample)>{sample.title}</button>
                <p>{sample.description}</p>
                <p class="secondary-text">{sample.credit}</p>
            </li>
        }
    };
    view! {
        <div class="start-screen">
            {render_logo()}
            <p class="tagline">
                "Find the groups in a table of numbers and categories, and see what sets them apart. "
                <strong>"The table stays in this browser: nothing is uploaded."</strong>
            </p>
            {status::render_banners(app)}
            <div class="drop-zone">
                <p class="drop-zone-title">"Drop a table here"</p>
                {render_file_picker(app, "Choose a file", "button primary")}
                <p class="secondary-text">"CSV, Excel, SPSS, Stata, Parquet or JSON. Or copy cells in a spreadsheet and paste them here. Saved projects, models and settings open here too."</p>
            </div>
            <img class="result-picture" src=format!("data:image/webp;base64,{}", BASE64_STANDARD.encode(RESULT_PICTURE)) alt="An example result: four groups of customers, each with a name and a size, beside a map of all customers" />
            <h2>"Or try a sample"</h2>
            <ul class="samples">{SAMPLE_TABLES.iter().map(render_sample).collect_view()}</ul>
        </div>
    }
}

/// Renders a file input as a button with the text `caption` and the CSS `class`.
pub fn render_file_picker(app: App, caption: &'static str, class: &'static str) -> impl IntoView {
    let on_change = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        let files = collect_files(input.files());
        // Otherwise selecting the same file again would not fire a `change` event.
        input.set_value("");
        app.open_files(files);
    };
    view! { <label class=class>{caption}<input type="file" multiple class="visually-hidden" on:change=on_change /></label> }
}

/// Opens files or text that are dropped or pasted anywhere on the page. Returns a signal that is
/// true while a file is dragged over the page.
pub fn register_drop_and_paste_listeners(app: App) -> ReadSignal<bool> {
    let (is_dragging, set_dragging) = signal(false);
    let has_files = |data: Option<DataTransfer>| {
        data.is_some_and(|data| data.types().includes(&"Files".into(), 0))
    };

    window_event_listener(ev::dragover, move |event| {
        if has_files(event.data_transfer()) {
            event.prevent_default();
            set_dragging.set(true);
        }
    });
    window_event_listener(ev::dragleave, move |_| set_dragging.set(false));
    window_event_listener(ev::drop, move |event| {
        set_dragging.set(false);
        let files = collect_files(event.data_transfer().and_then(|data| data.files()));
        if !files.is_empty() {
            event.prevent_default();
            app.open_files(files);
        }
    });
    window_event_listener(ev::paste, move |event| {
        let is_text_input =
            event_target::<Element>(&event).matches("input[type=text], input[type=search]");
        let Some(data) = event.clipboard_data().filter(|_| is_text_input != Ok(true)) else {
            return;
        };
        // Spreadsheets copy an image of the cells along with their text, so prefer tabular text to
        // files.
        match (data.get_data("text/plain").unwrap_or_default(), collect_files(data.files())) {
            (text, files) if !files.is_empty() && !text.contains(['\n', '\t']) => {
                app.open_files(files)
            }
            (text, _) if !text.is_empty() => app.open_pasted_text(&text),
            _ => {}
        }
    });
    is_dragging
}

fn collect_files(files: Option<FileList>) -> Vec<File> {
    files.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect()
}
