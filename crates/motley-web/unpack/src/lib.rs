//! A small WebAssembly module that decompresses the main module, because browsers have no built-in
//! LZMA decoder.

#![cfg(target_arch = "wasm32")]

use std::io::Read;

use lzma_rust2::LzmaReader;
use wasm_bindgen::prelude::*;

/// Decompresses the LZMA stream `compressed`.
///
/// # Errors
/// Returns an error if the stream is malformed or decoding needs more than 64 MiB.
#[wasm_bindgen]
pub fn unpack(compressed: &[u8]) -> Result<Vec<u8>, JsError> {
    const MAX_MEMORY_KIB: u32 = 1 << 16;
    let mut module = Vec::new();
    LzmaReader::new_mem_limit(compressed, MAX_MEMORY_KIB, None)?.read_to_end(&mut module)?;
    Ok(module)
}
