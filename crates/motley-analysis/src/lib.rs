//! The analysis of one table: settings, the job graph, the session, cluster profiles and stored
//! formats.

#![warn(unreachable_pub)]

pub mod explanation;
pub mod formats;
pub mod pipeline;
pub mod row_identity;
pub mod scheduler;
pub mod selection;
pub mod session;
pub mod settings;
