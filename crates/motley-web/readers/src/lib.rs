//! A separate WebAssembly module that a worker instantiates to read SPSS, Stata and Parquet files.

#![cfg(target_arch = "wasm32")]

use wasm_bindgen::prelude::*;

/// Parses `file` with the format and size limits in the postcard-encoded `request`, and returns the
/// postcard-encoded result of the reader.
///
/// # Errors
/// Returns an error if `request` cannot be decoded or the result cannot be encoded.
#[wasm_bindgen]
pub fn read(request: &[u8], file: Vec<u8>) -> Result<Vec<u8>, JsError> {
    let (format, limits) = postcard::from_bytes(request)?;
    let variables = motley_readers::read_variables(format, &file, limits);
    drop(file);
    Ok(postcard::to_vec(&variables)?)
}
