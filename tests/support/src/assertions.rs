//! Assertions on notices, and of approximate equality.

/// Asserts that one of `$notices` matches `$pattern` and the optional `$guard`.
#[macro_export]
macro_rules! assert_has_notice {
    ($notices:expr, $pattern:pat $(if $guard:expr)?) => {{
        let notices = $notices.to_vec();
        let has_match = notices.iter().any(|notice| matches!(notice, $pattern $(if $guard)?));
        assert!(has_match, "{notices:#?}");
    }};
}

/// Asserts that `actual` equals `expected` within a relative tolerance of 1e-4.
#[track_caller]
pub fn assert_close(actual: f64, expected: f64) {
    // The expected values are rounded to six decimal places.
    let tolerance = 1e-4 * expected.abs() + 1e-6;
    assert!((actual - expected).abs() <= tolerance, "found {actual}, expected {expected}");
}

/// Asserts that `actual` and `expected` have the same length, and that their elements are close.
#[track_caller]
pub fn assert_all_close(actual: &[f64], expected: &[f64]) {
    assert_eq!(actual.len(), expected.len(), "found {actual:?}, expected {expected:?}");
    for (&actual, &expected) in actual.iter().zip(expected) {
        assert_close(actual, expected);
    }
}
