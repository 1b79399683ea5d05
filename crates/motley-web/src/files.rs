//! Reads and downloads files. Their bytes stay outside the WebAssembly memory of the page's main
//! thread.

use std::ops::{ControlFlow, Range};
use std::time::Duration;

use js_sys::{Array, Uint8Array};
use leptos::prelude::{document, set_timeout};
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, File, HtmlAnchorElement, Url};

use super::js_error::replace_js_error;

/// The delay before a download's object URL is revoked. No event signals that the browser has
/// finished reading it.
const DOWNLOAD_URL_LIFETIME: Duration = Duration::from_secs(60);

/// The size of the chunks in which files are read and written.
pub const CHUNK_SIZE_BYTES: usize = 2 << 20;

/// A chunk of a file, sent from a worker to the page as a Blob.
#[derive(Serialize, Deserialize)]
pub struct BlobChunk(#[serde(with = "serde_wasm_bindgen::preserve")] pub Blob);

impl BlobChunk {
    /// Copies `bytes` into a Blob, which the browser stores outside WebAssembly memory.
    pub fn from_bytes(bytes: &Uint8Array) -> Self {
        Self(
            Blob::new_with_u8_array_sequence(&Array::of1(bytes))
                .expect("creating a Blob from a byte array must not fail"),
        )
    }
}

/// Creates an in-memory file called `name` that contains `bytes`.
///
/// # Errors
/// Returns a user-facing message if the browser cannot create the file.
pub fn create_file(name: &str, bytes: &Uint8Array) -> Result<File, String> {
    File::new_with_u8_array_sequence(&Array::of1(bytes), name).map_err(|error| {
        replace_js_error(
            &error,
            format!(
                "The browser has too little memory for {name}. Close other tabs, and try again."
            ),
        )
    })
}

/// Returns a copy of `file` that stays readable after the file on disk is modified or deleted.
///
/// # Errors
/// Returns a user-facing message if `file` cannot be read.
pub async fn copy_to_memory(file: &File) -> Result<File, String> {
    let chunks = Array::new();
    read_chunks(file, |chunk| {
        chunks.push(&BlobChunk::from_bytes(&chunk).0);
        ControlFlow::Continue(())
    })
    .await?;
    File::new_with_blob_sequence(&chunks, &file.name()).map_err(describe_read_error)
}

/// Calls `on_chunk` with each [`CHUNK_SIZE_BYTES`] bytes of `file` in order, until it returns
/// `Break`. The next chunk is prefetched.
///
/// # Errors
/// Returns a user-facing message if `file` cannot be read.
pub async fn read_chunks(
    file: &Blob,
    mut on_chunk: impl FnMut(Uint8Array) -> ControlFlow<()>,
) -> Result<(), String> {
    let mut pending_chunk = read_range(file, 0..CHUNK_SIZE_BYTES);
    for start in (0..file.size() as usize).step_by(CHUNK_SIZE_BYTES) {
        let prefetched_chunk =
            read_range(file, start + CHUNK_SIZE_BYTES..start + 2 * CHUNK_SIZE_BYTES);
        if on_chunk(std::mem::replace(&mut pending_chunk, prefetched_chunk).await?).is_break() {
            break;
        }
    }
    Ok(())
}

/// Reads the bytes of `file` in `range`, clamped to the file's size. Reading starts immediately,
/// before the future is polled.
pub fn read_range(
    file: &Blob,
    range: Range<usize>,
) -> impl Future<Output = Result<Uint8Array, String>> + use<> {
    let slice = file.slice_with_f64_and_f64(range.start as f64, range.end as f64);
    let buffer = slice.map(|slice| JsFuture::from(slice.array_buffer()));
    async move {
        let buffer = buffer.map_err(describe_read_error)?.await.map_err(describe_read_error)?;
        Ok(Uint8Array::new(&buffer))
    }
}

fn describe_read_error(error: JsValue) -> String {
    replace_js_error(
        &error,
        "It could not be read. Check that it is a file that still exists, and choose it again.",
    )
}

/// Downloads the concatenation of `chunks` as a file called `name`.
///
/// # Errors
/// Returns a user-facing message if the browser cannot start the download.
pub fn download_file(name: &str, chunks: &[Blob]) -> Result<(), String> {
    click_download_link(name, chunks).map_err(|error| {
        replace_js_error(
            &error,
            format!("{name} could not be saved. Allow downloads for this page, and try again."),
        )
    })
}

fn click_download_link(name: &str, chunks: &[Blob]) -> Result<(), JsValue> {
    let options = BlobPropertyBag::new();
    // With this MIME type, no browser changes the extension in `name`.
    options.set_type("application/octet-stream");
    let blob = Blob::new_with_blob_sequence_and_options(&Array::from_iter(chunks), &options)?;

    let link: HtmlAnchorElement = document().create_element("a")?.dyn_into()?;
    let url = Url::create_object_url_with_blob(&blob)?;
    link.set_href(&url);
    link.set_download(name);
    link.click();
    set_timeout(move || drop(Url::revoke_object_url(&url)), DOWNLOAD_URL_LIFETIME);
    Ok(())
}
