//! A query for persistent cluster references, which are needed to name or edit clusters.

use serde::{Deserialize, Serialize};

use super::Query;
use crate::scheduler::JobId;
use crate::session::Session;
use crate::settings::{Anchor, MethodId};

/// A query for an anchor for each of the `clusters` of `method`.
#[derive(Serialize, Deserialize)]
pub struct GetAnchorsQuery {
    pub method: MethodId,
    /// The ID of the predictions that were displayed. The query returns `None` if they have since
    /// changed.
    pub predictions_id: JobId,
    pub clusters: Vec<usize>,
}

impl Query for GetAnchorsQuery {
    type Output = Vec<Anchor>;

    fn execute(&self, session: &mut Session) -> Option<Vec<Anchor>> {
        let is_current = session.get_solution(self.method)?.predictions.id() == self.predictions_id;
        self.clusters
            .iter()
            .map(|&cluster| session.create_anchor(self.method, cluster).filter(|_| is_current))
            .collect()
    }
}
