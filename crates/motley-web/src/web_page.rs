//! Saves the page as one HTML file with a project inside, and reads that project at startup.

use base64::prelude::{BASE64_STANDARD, Engine};
use js_sys::{Array, Uint8Array};
use leptos::prelude::document;
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use crate::{files, readers};

const FILE_NAME: &str = "motley.html";

// `xtask/start.js` defines this function.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_name = renderWebPage)]
    async fn render_web_page(
        project: &Blob,
        readers_module: &Uint8Array,
    ) -> Result<JsValue, JsValue>;
}

/// Downloads a copy of the page that contains the project in `project_chunks`.
///
/// # Errors
/// Returns a user-facing message if a module cannot be fetched or the download cannot start.
pub async fn download_web_page(project_chunks: &[Blob]) -> Result<(), String> {
    let render_page = async {
        let project = Blob::new_with_blob_sequence(&Array::from_iter(project_chunks))?;
        render_web_page(&project, &readers::fetch_module().await?).await?.dyn_into::<Blob>()
    };
    let page = render_page.await.map_err(|_| {
        "The web page was not saved, because a part of Motley could not be loaded. Check your connection and try again, or save a project instead."
    })?;
    files::download_file(FILE_NAME, &[page])
}

/// Returns the project that this page was saved with, or `None` if it has none.
///
/// # Errors
/// Returns a user-facing message if the project is not valid Base64.
pub fn read_embedded_project() -> Option<Result<Vec<u8>, String>> {
    let text =
        document().get_element_by_id("project")?.text_content().filter(|text| !text.is_empty())?;
    let message = "The project in this file is damaged. Ask the sender to save the web page again.";
    Some(BASE64_STANDARD.decode(text).map_err(|_| message.to_owned()))
}
