//! Shared values that are identified by a hash of their inputs.

use std::any::type_name;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

/// A 64-bit hash of a type name and of the inputs that determine a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct JobId([u32; 2]);

/// A reference-counted value that is hashed and compared by its [`JobId`] instead of its content.
#[derive(Debug, Serialize, Deserialize)]
pub struct Cached<T> {
    pub(super) id: JobId,
    pub(super) value: Arc<T>,
}

impl JobId {
    /// Hashes `key` together with the name of the type `T`.
    pub(super) fn from_key<T>(key: impl Hash) -> Self {
        let mut hasher = Xxh3::new();
        (type_name::<T>(), key).hash(&mut hasher);
        // Stored as two `u32` halves, because a JavaScript number cannot hold 64 bits.
        Self([(hasher.finish() >> 32) as u32, hasher.finish() as u32])
    }
}

impl<T> Cached<T> {
    /// Wraps `value` under an ID derived from `key`, which must determine `value` uniquely.
    pub(crate) fn new(key: impl Hash, value: T) -> Self {
        Self { id: JobId::from_key::<T>(key), value: Arc::new(value) }
    }

    /// Returns the ID that this value is cached under.
    pub fn id(&self) -> JobId {
        self.id
    }
}

impl<T: Default> Cached<T> {
    /// Returns a default value with the same ID, to send to a receiver that already has the
    /// content.
    pub(crate) fn to_placeholder(&self) -> Self {
        Self { id: self.id, value: Arc::default() }
    }
}

impl<T> Deref for Cached<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> Clone for Cached<T> {
    fn clone(&self) -> Self {
        Self { id: self.id, value: self.value.clone() }
    }
}

impl<T> PartialEq for Cached<T> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<T> Hash for Cached<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}
