//! Typed message passing between the page and its web workers.
//!
//! The page has one [`WorkerFactory`] and spawns any number of [`Worker`]s from it, each of which
//! calls [`serve_requests`]. Both sides send [`Envelope`]s.

mod envelope;
mod error;
mod server;
mod worker;
mod worker_factory;

pub use self::envelope::{Envelope, create_payload};
pub use self::server::{send_reply, serve_requests};
pub use self::worker::Worker;
pub use self::worker_factory::WorkerFactory;
