//! Query that saves a checkpoint of the session before another file replaces its table.

use motley_analysis::session::query::Query;
use motley_analysis::session::{Checkpoint, Session};
use serde::{Deserialize, Serialize};

use super::{ExportFormat, ExportOptions};

/// Query that creates a [`Checkpoint`] of the session for the input file `file_name`.
#[derive(Serialize, Deserialize)]
pub struct SaveCheckpointQuery {
    pub file_name: String,
}

impl Query for SaveCheckpointQuery {
    /// The checkpoint, and the serialized project file if clustering has finished.
    type Output = (Checkpoint, Option<Vec<u8>>);

    fn execute(&self, session: &mut Session) -> Option<Self::Output> {
        let checkpoint = Checkpoint::new(session, self.file_name.clone())?;
        let mut project_bytes = Vec::new();
        let has_project = session.is_done()
            && ExportFormat::Project
                .write_to(session, &ExportOptions::default(), &mut project_bytes)
                .is_ok();
        Some((checkpoint, has_project.then_some(project_bytes)))
    }
}
