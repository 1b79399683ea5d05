//! Downloads official prebuilt releases of tools, which would take minutes to compile.

use std::env::consts::{ARCH, OS};
use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

/// A release archive of a tool for the host platform.
pub struct ReleaseArchive {
    url: String,
    /// Number of leading path components to strip when extracting the executables.
    strip_component_count: u8,
}

impl ReleaseArchive {
    /// Returns the GitHub release of Trunk at `version`.
    pub fn from_trunk_version(version: &str) -> Self {
        let (target, extension) = (get_host_triple(), if cfg!(windows) { "zip" } else { "tar.gz" });
        let url = format!(
            "https://github.com/trunk-rs/trunk/releases/download/v{version}/trunk-{target}.{extension}"
        );
        Self { url, strip_component_count: 0 }
    }

    /// Returns the GitHub release of wasm-bindgen at `version`.
    pub fn from_wasm_bindgen_version(version: &str) -> Self {
        let file = format!("wasm-bindgen-{version}-{}.tar.gz", get_host_triple());
        let url = format!(
            "https://github.com/wasm-bindgen/wasm-bindgen/releases/download/{version}/{file}"
        );
        Self { url, strip_component_count: 1 }
    }

    /// Downloads the archive and extracts it into `install_directory/bin`.
    ///
    /// # Errors
    /// Returns an error if the download or extraction fails.
    pub fn download_and_extract(&self, sh: &Shell, install_directory: &Path) -> Result<()> {
        let (bin_directory, temp_directory) =
            (sh.create_dir(install_directory.join("bin"))?, sh.create_temp_dir()?);
        let (Self { url, strip_component_count }, archive) =
            (self, temp_directory.path().join("archive"));
        let strip_component_count = strip_component_count.to_string();
        cmd!(sh, "curl --fail --silent --show-error --location --connect-timeout 10 --output {archive} {url}").run()?;
        Ok(cmd!(
            sh,
            "tar -xf {archive} -C {bin_directory} --strip-components {strip_component_count}"
        )
        .run()?)
    }
}

fn get_host_triple() -> String {
    let system = match (OS, ARCH) {
        ("linux", "x86_64") => "unknown-linux-musl",
        ("linux", _) => "unknown-linux-gnu",
        ("macos", _) => "apple-darwin",
        ("windows", _) => "pc-windows-msvc",
        _ => OS,
    };
    format!("{ARCH}-{system}")
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn download_extracts_executable_only_from_existing_archive() {
        let sh = Shell::new().unwrap();
        let directory = sh.create_temp_dir().unwrap();
        sh.change_dir(directory.path());
        sh.write_file("tool-1.0/tool", "program").unwrap();
        cmd!(sh, "tar -czf tool.tar.gz tool-1.0").run().unwrap();
        let download_archive = |file: &str| {
            let url = format!("file://{}/{file}", directory.path().display());
            ReleaseArchive { url, strip_component_count: 1 }
                .download_and_extract(&sh, &directory.path().join("home"))
        };
        assert!(download_archive("other.tar.gz").is_err());
        download_archive("tool.tar.gz").unwrap();
        assert_eq!(sh.read_file("home/bin/tool").unwrap(), "program");
    }
}
