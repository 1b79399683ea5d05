//! The browser test harness: a WebDriver browser, a static file server and a page object.

mod driver;
mod page;
mod server;
mod steps;
mod webdriver_session;

use std::path::PathBuf;

pub use fantoccini::key::Key;

pub use self::page::{Download, Page};
pub use self::server::{ServerStatus, StaticServer};
use crate::paths::get_repository_path;

/// Returns the output directory of `cargo xtask build`. Panics if the site is not built.
pub fn get_dist_directory() -> PathBuf {
    let dist_directory = get_repository_path("dist");
    assert!(
        dist_directory.join("index.html").is_file(),
        "the site is not built; run `cargo xtask test`"
    );
    dist_directory
}

/// Returns the total gzip-compressed size in bytes of the site's files, excluding the single-file
/// build and the lazily loaded readers.
pub fn measure_initial_load_bytes() -> usize {
    let files = std::fs::read_dir(get_dist_directory()).unwrap().map(|file| file.unwrap().path());
    let measure_gzip_size = |path| {
        std::process::Command::new("gzip").arg("-c").arg(path).output().unwrap().stdout.len()
    };
    files
        .filter(|path| {
            !path.ends_with("motley.html") && !path.to_string_lossy().contains("readers-")
        })
        .map(measure_gzip_size)
        .sum()
}
