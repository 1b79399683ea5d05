//! Macros and a trait for declaring the serialized schema of an in-memory type.
//!
//! In a declaration, the quoted keys and the types after them are part of the file format: changing
//! either requires a new version and a migration. The other names mirror the in-memory type.

use std::collections::{BTreeMap, BTreeSet};

/// The serialized representation of the in-memory type `Inner`.
pub trait Schema<Inner> {
    /// Converts `inner` to its serialized representation.
    fn from_inner(inner: &Inner) -> Self;

    /// Converts back to the in-memory type.
    fn into_inner(self) -> Inner;
}

/// Declares the JSON object that represents a struct.
macro_rules! define_struct_schema {
    ($(#[$attribute:meta])* $name:ident for $inner:path {
        $($key:literal => $field:ident: $stored:ty),* $(,)?
    }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        $(#[$attribute])*
        #[allow(unreachable_pub, reason = "`Document::FileSchema` requires a public type")]
        pub struct $name {
            $(#[serde(rename = $key)] $field: $stored),*
        }

        impl $crate::formats::schema::Schema<$inner> for $name {
            fn from_inner(inner: &$inner) -> Self {
                Self { $($field: Schema::from_inner(&inner.$field)),* }
            }

            fn into_inner(self) -> $inner {
                type Inner = $inner;
                Inner { $($field: self.$field.into_inner()),* }
            }
        }
    };
}

/// Declares the JSON strings or single-key objects that represent an enum's variants.
macro_rules! define_enum_schema {
    ($name:ident for $inner:path {
        $($tag:literal => $variant:ident
            $(($($item:ident: $item_stored:ty),*))?
            $({ $($key:literal => $field:ident: $stored:ty),* $(,)? })?
        ),* $(,)?
    }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        #[allow(clippy::enum_variant_names, reason = "the variant names mirror the inner type")]
        #[allow(unreachable_pub, reason = "`Document::FileSchema` requires a public type")]
        pub enum $name {
            $(#[serde(rename = $tag)] $variant
                $(($($item_stored),*))?
                $({ $(#[serde(rename = $key)] $field: $stored),* })?
            ),*
        }

        impl $crate::formats::schema::Schema<$inner> for $name {
            fn from_inner(inner: &$inner) -> Self {
                type Inner = $inner;
                match inner {
                    $(Inner::$variant $(($($item),*))? $({ $($field),* })? => Self::$variant
                        $(($(Schema::from_inner($item)),*))?
                        $({ $($field: Schema::from_inner($field)),* })?
                    ),*
                }
            }

            fn into_inner(self) -> $inner {
                type Inner = $inner;
                match self {
                    $(Self::$variant $(($($item),*))? $({ $($field),* })? => Inner::$variant
                        $(($($item.into_inner()),*))?
                        $({ $($field: $field.into_inner()),* })?
                    ),*
                }
            }
        }
    };
}

/// Implements `Default` for schema types from their inner types, so that a file may omit any field.
macro_rules! impl_schema_default {
    ($($name:ident for $inner:path),*) => {
        $(impl Default for $name {
            fn default() -> Self {
                Self::from_inner(&<$inner>::default())
            }
        })*
    };
}

pub(super) use define_enum_schema;
pub(super) use define_struct_schema;
pub(super) use impl_schema_default;

macro_rules! impl_identity_schema {
    ($($plain:ty),*) => {
        $(impl Schema<$plain> for $plain {
            fn from_inner(inner: &Self) -> Self {
                inner.clone()
            }

            fn into_inner(self) -> Self {
                self
            }
        })*
    };
}

impl_identity_schema!(bool, char, u8, u16, u64, usize, f32, f64, String);
impl_identity_schema!([f32; 8], BTreeSet<String>);

impl<Inner, S: Schema<Inner>> Schema<Option<Inner>> for Option<S> {
    fn from_inner(inner: &Option<Inner>) -> Self {
        inner.as_ref().map(S::from_inner)
    }

    fn into_inner(self) -> Option<Inner> {
        self.map(S::into_inner)
    }
}

impl<Inner, S: Schema<Inner>> Schema<Box<Inner>> for Box<S> {
    fn from_inner(inner: &Box<Inner>) -> Self {
        S::from_inner(inner).into()
    }

    fn into_inner(self) -> Box<Inner> {
        S::into_inner(*self).into()
    }
}

impl<Inner, S: Schema<Inner>> Schema<Vec<Inner>> for Vec<S> {
    fn from_inner(inner: &Vec<Inner>) -> Self {
        inner.iter().map(S::from_inner).collect()
    }

    fn into_inner(self) -> Vec<Inner> {
        self.into_iter().map(S::into_inner).collect()
    }
}

impl<Inner: Ord, S: Schema<Inner>> Schema<BTreeSet<Inner>> for Vec<S> {
    fn from_inner(inner: &BTreeSet<Inner>) -> Self {
        inner.iter().map(S::from_inner).collect()
    }

    fn into_inner(self) -> BTreeSet<Inner> {
        self.into_iter().map(S::into_inner).collect()
    }
}

impl<Inner, S: Schema<Inner>> Schema<BTreeMap<String, Inner>> for BTreeMap<String, S> {
    fn from_inner(inner: &BTreeMap<String, Inner>) -> Self {
        inner.iter().map(|(key, value)| (key.clone(), S::from_inner(value))).collect()
    }

    fn into_inner(self) -> BTreeMap<String, Inner> {
        self.into_iter().map(|(key, value)| (key, value.into_inner())).collect()
    }
}

impl<A, B, S: Schema<A>, T: Schema<B>> Schema<(A, B)> for (S, T) {
    fn from_inner((a, b): &(A, B)) -> Self {
        (S::from_inner(a), T::from_inner(b))
    }

    fn into_inner(self) -> (A, B) {
        (self.0.into_inner(), self.1.into_inner())
    }
}
