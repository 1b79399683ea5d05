//! System packages that the tests and benchmarks require.

use anyhow::{Result, bail, ensure};
use which::which;
use xshell::{Shell, cmd};

/// A system dependency, with a check for whether it is installed.
pub struct SystemPackage {
    description: &'static str,
    is_installed: fn(&Shell) -> bool,
    /// The package names for apt-get, dnf, pacman and brew. An entry is empty if that manager has
    /// no such package.
    names: [&'static str; 4],
}

const PACKAGE_MANAGERS: [(&str, &str); 4] = [
    ("apt-get", "sudo apt-get install"),
    ("dnf", "sudo dnf install"),
    ("pacman", "sudo pacman -S"),
    ("brew", "brew install"),
];

pub const CHROMIUM: SystemPackage = SystemPackage {
    description: "Chromium or Chrome with its driver (https://googlechromelabs.github.io/chrome-for-testing)",
    // On other systems than Linux the browser is not on `PATH`, and the driver locates it.
    is_installed: |_| {
        let has_browser = ["google-chrome", "chromium", "chromium-browser"]
            .iter()
            .any(|name| which(name).is_ok());
        (has_browser || !cfg!(target_os = "linux")) && which("chromedriver").is_ok()
    },
    names: ["chromium chromium-driver", "chromium chromedriver", "chromium", ""],
};

/// WebKitGTK has no headless mode, so it needs a virtual display.
pub const WEBKIT: SystemPackage = SystemPackage {
    description: "WebKitGTK's driver (WebKitWebDriver) and Xvfb",
    is_installed: |_| {
        !cfg!(target_os = "linux") || which("WebKitWebDriver").and(which("Xvfb")).is_ok()
    },
    names: [
        "webkit2gtk-driver xvfb",
        "webkitgtk6.0 xorg-x11-server-Xvfb",
        "webkitgtk-6.0 xorg-server-xvfb",
        "",
    ],
};

pub const LIBREOFFICE: SystemPackage = SystemPackage {
    description: "LibreOffice Impress and Calc (soffice)",
    // Debian packages each application separately, and all of them provide `soffice`.
    is_installed: |sh| {
        let has_application =
            |name| sh.path_exists(format!("/usr/lib/libreoffice/share/registry/{name}.xcd"));
        which("soffice").is_ok()
            && (!sh.path_exists("/etc/debian_version")
                || ["impress", "calc"].map(has_application) == [true; 2])
    },
    names: [
        "libreoffice-impress libreoffice-calc",
        "libreoffice-impress libreoffice-calc",
        "libreoffice-fresh",
        "libreoffice",
    ],
};

pub const POPPLER: SystemPackage = SystemPackage {
    description: "Poppler (pdftoppm)",
    is_installed: |_| which("pdftoppm").is_ok(),
    names: ["poppler-utils", "poppler-utils", "poppler", "poppler"],
};

pub const FIREFOX: SystemPackage = SystemPackage {
    description: "Firefox",
    is_installed: |_| {
        which("firefox-esr").or(which("firefox")).is_ok() || cfg!(target_os = "macos")
    },
    names: ["firefox-esr", "firefox", "firefox", "firefox"],
};

pub const SQLITE: SystemPackage = SystemPackage {
    description: "SQLite",
    is_installed: |_| which("sqlite3").is_ok(),
    names: ["sqlite3", "sqlite", "sqlite", "sqlite"],
};

pub const POSTGRESQL: SystemPackage = SystemPackage {
    description: "PostgreSQL",
    is_installed: |sh| {
        let debian_versions = sh.read_dir("/usr/lib/postgresql").unwrap_or_default();
        which("initdb").is_ok()
            || debian_versions.iter().any(|version| version.join("bin/initdb").is_file())
    },
    names: ["postgresql", "postgresql-server", "postgresql", "postgresql"],
};

pub const R_CLUSTER: SystemPackage = SystemPackage {
    description: "R with its cluster package",
    is_installed: |sh| {
        cmd!(sh, "Rscript -e library(cluster)").quiet().ignore_stderr().run().is_ok()
    },
    names: ["r-cran-cluster", "R-core", "r", "r"],
};

pub const JAVA: SystemPackage = SystemPackage {
    description: "Java",
    is_installed: |_| which("java").is_ok(),
    names: [
        "default-jre-headless",
        "java-21-openjdk-headless",
        "jre21-openjdk-headless",
        "openjdk@21",
    ],
};

pub const PYTHON: SystemPackage = SystemPackage {
    description: "Python",
    is_installed: |sh| cmd!(sh, "python3 -m ensurepip --version").ignore_stderr().read().is_ok(),
    names: ["python3-venv", "python3", "python", "python"],
};

/// Installs the missing `packages` with apt-get when running as root.
///
/// # Errors
/// Returns an error with installation instructions if a missing package cannot be installed
/// automatically.
pub fn ensure_installed(sh: &Shell, packages: &[SystemPackage]) -> Result<()> {
    let missing_packages: Vec<_> =
        packages.iter().filter(|package| !(package.is_installed)(sh)).collect();
    if missing_packages.is_empty() {
        return Ok(());
    }
    let manager_index = PACKAGE_MANAGERS.iter().position(|(program, _)| which(program).is_ok());
    let get_names =
        |package: &SystemPackage| manager_index.map_or("", |index| package.names[index]);
    let (unavailable_packages, available_packages): (Vec<&SystemPackage>, Vec<_>) =
        missing_packages.into_iter().partition(|package| get_names(package).is_empty());
    let describe_packages = |packages: &[&SystemPackage]| {
        packages.iter().map(|package| package.description).collect::<Vec<_>>().join(", ")
    };
    let Some(manager_index) = manager_index.filter(|_| unavailable_packages.is_empty()) else {
        bail!(
            "install these, with their programs on PATH: {}",
            describe_packages(&unavailable_packages)
        );
    };
    let names: Vec<_> =
        available_packages.iter().flat_map(|package| get_names(package).split(' ')).collect();
    let command = format!("{} {}", PACKAGE_MANAGERS[manager_index].1, names.join(" "));
    ensure!(
        manager_index == 0 && cmd!(sh, "id -u").read()? == "0",
        format_install_hint(&describe_packages(&available_packages), &command)
    );
    cmd!(sh, "apt-get update").run()?;
    let install = cmd!(sh, "apt-get install --yes --no-install-recommends {names...}");
    Ok(install.env("DEBIAN_FRONTEND", "noninteractive").run()?)
}

/// Formats an error message that tells the user to install `tool` by running `command`.
pub fn format_install_hint(tool: &str, command: &str) -> String {
    format!("could not install {tool}. Do that with:\n\n    {command}")
}
