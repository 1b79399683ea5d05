//! Loads the readers for SPSS, Stata and Parquet files. They are a separate WebAssembly module,
//! which the page fetches on a worker's request and that worker instantiates.

use std::cell::Cell;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use js_sys::{Object, Reflect, Uint8Array};
use leptos::prelude::{document, window};
use motley_readers::{CorruptionCause, ReaderError};
use motley_table::read::TypedReader;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Response;

use crate::js_error::replace_js_error;

// `xtask/src/assemble.rs` defines the `motley_readers` namespace next to the page's glue code.
#[wasm_bindgen(js_namespace = motley_readers)]
extern "C" {
    #[wasm_bindgen(catch, js_name = initSync)]
    fn init_sync(options: &Object) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch)]
    fn read(request: &[u8], file: &[u8]) -> Result<Vec<u8>, JsValue>;
}

thread_local! {
    static IS_INSTANTIATED: Cell<bool> = const { Cell::new(false) };
}

/// Calls the readers module, or returns `None` if it is not instantiated yet. A panic there traps
/// only that module and is reported as a damaged file.
pub const MODULE_READER: TypedReader = |format, file, limits| {
    let request = postcard::to_vec(&(format, limits)).ok().filter(|_| IS_INSTANTIATED.get())?;
    let result = read(&request, file).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok());

    Some(result.unwrap_or(Err(ReaderError::Corrupt(CorruptionCause::Trap))))
};

/// Returns the gzip-compressed readers module, fetched from the site or decoded from the
/// single-file build. Must be called on the page's main thread.
///
/// # Errors
/// Returns a user-facing message if the module cannot be fetched or decoded.
pub async fn fetch_module() -> Result<Uint8Array, String> {
    let element = document().get_element_by_id("readers").ok_or("The page is incomplete.")?;
    let Some(url) = element.get_attribute("data-source") else {
        let compressed_module = BASE64_STANDARD.decode(element.text_content().unwrap_or_default());
        return Ok(Uint8Array::from(&compressed_module.map_err(|error| error.to_string())?[..]));
    };
    let download = async {
        let response: Response = JsFuture::from(window().fetch_with_str(&url)).await?.dyn_into()?;
        match response.ok() {
            true => JsFuture::from(response.array_buffer()?).await,
            false => Err(format!("status {}", response.status()).into()),
        }
    };
    download.await.map(|buffer| Uint8Array::new(&buffer)).map_err(|error| {
        replace_js_error(&error, "The reader for this file type could not be fetched. Check your connection, and reload the page.")
    })
}

const START_FAILURE_MESSAGE: &str =
    "The reader for this file type did not start. Reload the page, or save the file as CSV.";

/// Decompresses and instantiates the readers module in the calling worker.
///
/// # Errors
/// Returns a message if `compressed_module` is not valid gzip data or instantiation fails.
pub fn instantiate_module(compressed_module: &[u8]) -> Result<(), String> {
    let mut module = Vec::new();
    GzDecoder::new(compressed_module)
        .read_to_end(&mut module)
        .map_err(|_| START_FAILURE_MESSAGE)?;
    let options = Object::new();
    Reflect::set(&options, &"module".into(), &Uint8Array::from(&module[..]))
        .and_then(|_| init_sync(&options))
        .map_err(|error| replace_js_error(&error, START_FAILURE_MESSAGE))?;
    IS_INSTANTIATED.set(true);
    Ok(())
}
