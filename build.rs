//! Sets `cfg(has_shared)` if the reference datasets exist, so that tests that need them are
//! otherwise reported as ignored.

use std::path::Path;

const REFERENCE_DATA_DIRECTORY: &str = "../shared/data";

fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_shared)");
    // Watching a nonexistent path would trigger a full rebuild every time. If the directory is
    // created later, `cargo xtask test` also runs the ignored tests.
    if Path::new(REFERENCE_DATA_DIRECTORY).is_dir() {
        println!("cargo::rerun-if-changed={REFERENCE_DATA_DIRECTORY}");
        println!("cargo::rustc-cfg=has_shared");
    } else {
        println!("cargo::rerun-if-changed=build.rs");
    }
}
