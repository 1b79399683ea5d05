//! Measures the Gower kernel in Chromium against the peak throughput of its SIMD instructions.

use std::path::Path;

use anyhow::Result;
use motley_test_support::browser::Page;
use serde_json::json;

const MODULE_PATH: &str = "target/wasm32-unknown-unknown/site/motley_kernel.wasm";
const ROW_COUNT: usize = 8_500;
const COLUMN_COUNT: usize = 16;

/// Prints the kernel's running time and its efficiency relative to the arithmetic lower bound.
///
/// # Errors
/// Returns an error if the kernel module cannot be read or the script returns no timings.
pub fn run_benchmark() -> Result<()> {
    let module = std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(MODULE_PATH))?;
    let page = Page::start_chromium();
    // Stub the imports that plotters adds, which the loops never call. Take the minimum of seven
    // runs, because the first ones are not yet JIT-optimized.
    let seconds = page.execute_script(&format!(
        "const stubImports = new Proxy({{}}, {{ get: () => new Proxy({{}}, {{ get: () => () => {{}} }}) }});
         return WebAssembly.instantiate(new Uint8Array({}), stubImports).then(({{ instance: {{ exports }} }}) =>
             [exports.kernel, exports.limit].map((loop) => Math.min(...Array.from({{ length: 7 }}, () => {{
                 const start = performance.now();
                 loop({ROW_COUNT}, {COLUMN_COUNT});
                 return (performance.now() - start) / 1000;
             }}))));",
        json!(module)
    ));
    let [kernel_seconds, lower_bound_seconds]: [f64; 2] = serde_json::from_value(seconds)?;
    println!(
        "\nThe Gower kernel computes {} million pairwise distances over {COLUMN_COUNT} columns in {kernel_seconds:.3} s on one core. The same SIMD operations on registers alone take {lower_bound_seconds:.3} s, so it runs at {:.0}% of the hardware limit.",
        ROW_COUNT * ROW_COUNT / 1_000_000,
        100.0 * lower_bound_seconds / kernel_seconds
    );
    Ok(())
}
