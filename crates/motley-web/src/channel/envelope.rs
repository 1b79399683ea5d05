//! The message envelope exchanged between the page and its workers. Its wire format is the array
//! `[message, payload]`.

use js_sys::{Array, ArrayBuffer, Uint8Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::{JsCast, JsValue};

use super::error::WorkerError;

/// A small serialized message with an optional large binary payload.
pub struct Envelope<M> {
    pub message: M,
    /// Transferred without copying: sending detaches the array's buffer, which empties every view
    /// of it.
    pub payload: Option<Uint8Array>,
}

impl<M> Envelope<M> {
    /// Creates an envelope with `message` and no payload.
    pub fn new(message: M) -> Self {
        Self { message, payload: None }
    }

    /// Creates an envelope with `message` and `payload`.
    pub fn with_payload(message: M, payload: Uint8Array) -> Self {
        Self { message, payload: Some(payload) }
    }
}

/// Copies `bytes` into a payload, reusing `spare_buffer` if it is large enough. Browsers are slow
/// to free transferred buffers.
pub fn create_payload(spare_buffer: Option<ArrayBuffer>, bytes: &[u8]) -> Uint8Array {
    let length = bytes.len() as u32;
    let Some(spare_buffer) = spare_buffer.filter(|buffer| buffer.byte_length() >= length) else {
        return bytes.into();
    };
    let payload = Uint8Array::new_with_byte_offset_and_length(&spare_buffer, 0, length);
    payload.copy_from(bytes);
    payload
}

impl<M: Serialize> Envelope<M> {
    /// Serializes the envelope and calls `post_message` with the data and the list of buffers to
    /// transfer.
    pub(super) fn post_with(
        self,
        post_message: impl FnOnce(&JsValue, &JsValue) -> Result<(), JsValue>,
    ) -> Result<(), WorkerError> {
        // A JavaScript number cannot represent every `u64`.
        let serializer = Serializer::new().serialize_large_number_types_as_bigints(true);
        let message = self.message.serialize(&serializer).map_err(to_delivery_error)?;
        let buffers: Array = self.payload.iter().map(Uint8Array::buffer).collect();
        post_message(&Array::of2(&message, &self.payload.into()), &buffers)
            .map_err(to_delivery_error)
    }
}

impl<M: DeserializeOwned> Envelope<M> {
    /// Deserializes the `data` of a message event. A value that is not an array is a worker's crash
    /// report and is returned as the error.
    pub(super) fn from_js_value(data: JsValue) -> Result<Self, WorkerError> {
        match data.dyn_into::<Array>() {
            Ok(parts) => Ok(Self {
                message: serde_wasm_bindgen::from_value(parts.get(0)).map_err(to_delivery_error)?,
                payload: parts.get(1).dyn_into().ok(),
            }),
            Err(report) => Err(serde_wasm_bindgen::from_value(report).map_err(to_delivery_error)?),
        }
    }
}

fn to_delivery_error(error: impl Into<JsValue>) -> WorkerError {
    WorkerError::Undeliverable(format!("{:?}", error.into()))
}
