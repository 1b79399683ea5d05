//! Incremental rendering: views are built over several frames, so that the main thread stays
//! responsive.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::time::Duration;

use js_sys::Date;
use leptos::prelude::*;
use leptos::task::{spawn_local, tick};

/// The time budget for building views in one time slice. The resulting layout takes several times
/// as long.
const TIME_SLICE_MILLISECONDS: f64 = 2.0;
/// The delay between time slices. A timer is used because a hidden tab receives no animation
/// frames.
const TIME_SLICE_INTERVAL: Duration = Duration::from_millis(16);

thread_local! {
    static RENDER_QUEUE: RefCell<VecDeque<Box<dyn FnOnce()>>> = RefCell::default();
    static IS_SCHEDULED: Cell<bool> = const { Cell::new(false) };
}

/// Calls `render_content` in a later time slice and renders its result.
pub fn render_deferred<V: IntoView + 'static>(
    render_content: impl Fn() -> V + Send + 'static,
) -> impl IntoView {
    let is_ready = RwSignal::new(false);
    enqueue_task(move || _ = is_ready.try_set(true));
    move || is_ready.get().then(|| untrack(&render_content))
}

/// Renders a list of `get_length()` items, calling `render_item` for one index at a time through
/// the render queue.
pub fn render_list_incrementally<V: IntoView + 'static>(
    get_length: impl Fn() -> usize + Send + Sync + 'static,
    render_item: impl Fn(usize) -> V + Clone + Send + 'static,
) -> impl IntoView {
    let (length, rendered_count) = (Memo::new(move |_| get_length()), RwSignal::new(0_usize));
    Effect::new(move || {
        if rendered_count.get() < length.get() {
            enqueue_task(move || {
                _ = rendered_count.try_update(|rendered_count| *rendered_count += 1)
            });
        }
    });
    view! { <For each=move || 0..rendered_count.get().min(length.get()) key=|index| *index children=render_item /> }
}

fn enqueue_task(task: impl FnOnce() + 'static) {
    RENDER_QUEUE.with_borrow_mut(|queue| queue.push_back(Box::new(task)));
    if !IS_SCHEDULED.replace(true) {
        schedule_time_slice();
    }
}

fn schedule_time_slice() {
    set_timeout(|| spawn_local(run_time_slice()), TIME_SLICE_INTERVAL);
}

async fn run_time_slice() {
    if RENDER_QUEUE.with_borrow(VecDeque::is_empty) {
        return IS_SCHEDULED.set(false);
    }
    let start = Date::now();
    while Date::now() - start < TIME_SLICE_MILLISECONDS
        && let Some(task) = RENDER_QUEUE.with_borrow_mut(VecDeque::pop_front)
    {
        task();
        // `task` only sets a signal. Wait two ticks for the effects that build the view and for
        // their nested effects.
        tick().await;
        tick().await;
    }
    schedule_time_slice();
}
