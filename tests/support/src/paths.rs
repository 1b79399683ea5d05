//! Paths of the built-in datasets, the test cases and the reference datasets.

use std::path::{Path, PathBuf};

use itertools::Itertools;

/// Resolves `relative_path` against the root of the checkout.
pub fn get_repository_path(relative_path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(relative_path)
}

/// Resolves `relative_path` in the `shared` directory next to the checkout. A test that calls this
/// must be marked `#[cfg_attr(not(has_shared), ignore = "needs ../shared")]`, or it fails when the
/// directory is absent.
pub fn get_shared_path(relative_path: &str) -> PathBuf {
    get_repository_path("../shared").join(relative_path)
}

/// Returns the real tables that a test checks in addition to the built-in datasets, or none if
/// `../shared/data` is absent. Each of `relative_paths` is a file in that directory, or a
/// subdirectory that stands for all of its files.
pub fn find_real_tables(relative_paths: &[&str]) -> Vec<PathBuf> {
    let data_directory = get_shared_path("data");
    if !data_directory.is_dir() {
        return Vec::new();
    }
    let paths = relative_paths.iter().map(|relative_path| data_directory.join(relative_path));
    paths.flat_map(|path| if path.is_dir() { list_files(&path) } else { vec![path] }).collect()
}

/// Returns the paths of all built-in datasets, sorted by name.
pub fn list_dataset_paths() -> Vec<PathBuf> {
    let mut paths = list_files(&get_repository_path("samples"));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "csv"));
    paths
}

/// Returns the path of the built-in dataset `samples/{file_name}`.
pub fn get_dataset_path(file_name: &str) -> PathBuf {
    get_repository_path("samples").join(file_name)
}

/// Returns the path of the synthetic fixture `tests/cases/{name}.csv`.
pub fn get_case_path(name: &str) -> PathBuf {
    get_repository_path(&format!("tests/cases/{name}.csv"))
}

/// Reads the fixture at `relative_path` under `tests/cases`.
pub fn read_case_file(relative_path: &str) -> Vec<u8> {
    std::fs::read(get_repository_path("tests/cases").join(relative_path)).unwrap()
}

fn list_files(directory: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(directory).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path()).sorted().collect_vec();
    assert!(!paths.is_empty(), "{} is empty", directory.display());
    paths
}
