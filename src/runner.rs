//! Native executor that runs a session's jobs on threads.

use std::any::Any;
use std::num::NonZeroUsize;
use std::panic::AssertUnwindSafe;
use std::sync::mpsc;
use std::time::Instant;
use std::{panic, thread};

use motley_analysis::scheduler::JobFailure;
use motley_analysis::session::Session;

/// Runs the jobs of `session` until none remain, on `thread_count` threads or by default one per
/// core. Calls `on_progress` whenever the set of running jobs changes.
pub fn run_to_completion(
    session: &mut Session,
    thread_count: Option<NonZeroUsize>,
    mut on_progress: impl FnMut(&Session),
) {
    run_until(session, thread_count, |session| {
        on_progress(session);
        false
    });
}

/// Like [`run_to_completion`], but calls `should_stop` whenever the set of running jobs changes.
/// Once it returns true, no further job starts, and the running jobs are awaited.
pub fn run_until(
    session: &mut Session,
    thread_count: Option<NonZeroUsize>,
    mut should_stop: impl FnMut(&Session) -> bool,
) {
    let thread_count = thread_count.map_or_else(get_core_count, NonZeroUsize::get);
    let (sender, receiver) = mpsc::channel();
    let mut running_count = 0;
    loop {
        while !should_stop(session)
            && running_count < thread_count
            && let Some(scheduled_job) = session.dispatch_next_job()
        {
            running_count += 1;
            let sender = sender.clone();
            thread::spawn(move || {
                let start = Instant::now();
                let result = panic::catch_unwind(AssertUnwindSafe(|| scheduled_job.spec.run()))
                    .map_err(|payload| JobFailure::Panicked(get_panic_message(payload)));
                sender.send((scheduled_job.id, result, start.elapsed().as_secs_f64()))
            });
        }
        let Some((job, result, seconds)) =
            (running_count > 0).then(|| receiver.recv().ok()).flatten()
        else {
            return;
        };
        running_count -= 1;
        session.finish_job(job, result, seconds);
    }
}

/// Returns the available parallelism, or 1 if it is unknown.
pub fn get_core_count() -> usize {
    thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

/// Returns the message in the `payload` of a panic, if it is a string.
pub fn get_panic_message(payload: Box<dyn Any + Send>) -> Option<String> {
    let static_message = payload.downcast_ref::<&str>().map(|&message| message.to_owned());
    payload.downcast_ref::<String>().cloned().or(static_message)
}
