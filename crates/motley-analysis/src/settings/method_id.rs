//! Identifiers of the recommendation and the clustering methods, and the list of their parameters.

use std::fmt;
use std::ops::Deref;
use std::str::FromStr;

use itertools::Itertools;
use motley_cluster::methods::{METHODS, Method, ParameterSpec, embedding_parameters};
use motley_cluster::recommendation;
use serde::{Deserialize, Serialize};

/// Identifies a clustering method. It is parsed from the method's name, such as `gower`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MethodId(usize);

/// The error for a name that matches no method.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("There is no method “{0}”. The methods are {names}.", names = MethodId::listed().join(", "))]
pub struct UnknownMethod(String);

impl MethodId {
    /// The automatic recommendation, which runs unless `Settings::methods` lists only other
    /// methods.
    pub const RECOMMENDED: Self = Self(0);

    /// The best solution for [`Settings::target`](super::Settings::target).
    pub const TARGET: Self = Self(METHODS.len() + 1);

    /// [`Self::TARGET`], `alternative-2` and `alternative-3`. They are found beside the recommendation,
    /// and a table may lack them.
    pub const SEARCHED: [Self; 3] =
        [Self::TARGET, Self(METHODS.len() + 2), Self(METHODS.len() + 3)];

    /// Iterates over [`Self::RECOMMENDED`] and then every method.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..=METHODS.len()).map(Self)
    }

    /// Iterates over every method except [`Self::RECOMMENDED`].
    pub fn listed() -> impl Iterator<Item = Self> + Clone {
        Self::all().skip(1)
    }

    fn get_method(self) -> &'static Method {
        match self.0 {
            0 => &recommendation::METHOD,
            index if self < Self::TARGET => &METHODS[index - 1],
            index => &recommendation::alternatives::METHODS[index - Self::TARGET.0],
        }
    }
}

/// Iterates over the parameters of the embeddings and of all methods. A parameter that several
/// methods have is yielded once.
pub fn iter_all_parameters() -> impl Iterator<Item = &'static ParameterSpec> {
    let method_parameters = MethodId::all().flat_map(|id| id.get_method().parameters);
    embedding_parameters::EMBEDDING_PARAMETERS
        .iter()
        .chain(method_parameters)
        .unique_by(|spec| spec.name)
}

#[doc(hidden)]
impl Deref for MethodId {
    type Target = Method;

    fn deref(&self) -> &Method {
        self.get_method()
    }
}

impl fmt::Display for MethodId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name)
    }
}

impl FromStr for MethodId {
    type Err = UnknownMethod;

    fn from_str(name: &str) -> Result<Self, UnknownMethod> {
        let has_name = |id: &Self| id.name.eq_ignore_ascii_case(name.trim());
        Self::all()
            .chain(Self::SEARCHED)
            .find(has_name)
            .ok_or_else(|| UnknownMethod(name.to_owned()))
    }
}
