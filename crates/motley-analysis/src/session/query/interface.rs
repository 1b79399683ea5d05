//! The trait that every query implements.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::session::Session;

/// A request that is executed against a [`Session`].
pub trait Query {
    type Output: Serialize + DeserializeOwned + Send + Sync + 'static;

    /// Runs the query. Returns `None` if it refers to a result that `session` does not currently
    /// have.
    fn execute(&self, session: &mut Session) -> Option<Self::Output>;
}
