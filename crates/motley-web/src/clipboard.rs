//! Writes to the system clipboard.

use js_sys::{Array, Object, Promise, Reflect};
use leptos::prelude::window;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, ClipboardItem};

/// Copies `text` to the clipboard and returns whether that succeeded.
pub async fn copy_text(text: String) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(&text)).await.is_ok()
}

/// Copies `html` to the clipboard, with `text` as the fallback for programs that do not accept
/// HTML. Returns whether that succeeded.
pub async fn copy_html(html: &str, text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    let Some(item) = create_clipboard_item([("text/html", html), ("text/plain", text)])
        .ok()
        .filter(|_| !clipboard.is_undefined())
    else {
        return false;
    };
    JsFuture::from(clipboard.write(&Array::of1(&item))).await.is_ok()
}

fn create_clipboard_item(representations: [(&str, &str); 2]) -> Result<ClipboardItem, JsValue> {
    let record = Object::new();
    for (mime_type, content) in representations {
        let options = BlobPropertyBag::new();
        options.set_type(mime_type);
        let blob = Blob::new_with_str_sequence_and_options(&Array::of1(&content.into()), &options)?;
        Reflect::set(&record, &mime_type.into(), &Promise::resolve(&JsValue::from(blob)))?;
    }
    ClipboardItem::new_with_record_from_str_to_blob_promise(&record)
}
