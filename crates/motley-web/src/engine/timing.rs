//! Measures elapsed time in a worker, where `std::time` is unavailable.

use js_sys::Date;

/// Runs `operation` and returns its result and the elapsed time in seconds.
pub fn measure_seconds<T>(operation: impl FnOnce() -> T) -> (T, f64) {
    let start = Date::now();
    (operation(), (Date::now() - start) / 1000.0)
}
