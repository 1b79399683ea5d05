//! Turns Trunk's output into the site: index.html beside its packed module, and motley.html with
//! the module inside it.
//!
//! Both pages hold their scripts and styles inline, so their policy names no source of code
//! except two hashes. The page starts its workers from the `glue` element that is written here.

use std::io::Write;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use lzma_rust2::{LzmaOptions, LzmaWriter};
use sha2::{Digest, Sha256};
use xshell::Shell;

/// The service worker's file. Its name must never change, or browsers would keep the old one.
const OFFLINE: &str = "offline.js";

/// Works in the shell's folder, where Trunk has staged its files.
pub fn site(sh: &Shell) -> Result<()> {
    let (page, unpacker) = (Program::take(sh, "motley-page")?, Program::take(sh, "motley-unpack")?);
    let readers = Program::take(sh, "motley-page-readers")?;
    let site = Site {
        template: sh.read_file("index.html")?,
        packed: pack(&page.wasm)?,
        glue: format!("{}\nconst motley_readers = {};", page.glue, readers.enclosed()),
        readers: gzip(&readers.wasm)?,
        unpacker,
    };
    let index = site.render(Module::Beside)?;
    let release = hash_contents(index.as_bytes());
    let offline = fill(include_str!("../offline.js"), "{{release}}", &release)?;
    let modules = [("motley", &site.packed), ("readers", &site.readers)];
    let names = modules.map(|(stem, bytes)| file_name(stem, bytes));
    sh.write_file(OFFLINE, fill(&offline, "{{modules}}", &names.join(" "))?)?;
    for (name, (_, bytes)) in names.iter().zip(modules) {
        sh.write_file(name, bytes)?;
    }
    sh.write_file("index.html", index)?;
    Ok(sh.write_file("motley.html", site.render(Module::Inside)?)?)
}

/// One module, as wasm-bindgen leaves it.
#[derive(Default)]
struct Program {
    /// A script that defines `wasm_bindgen`, which starts the module.
    glue: String,
    wasm: Vec<u8>,
}

impl Program {
    /// Reads the program's files and removes them.
    fn take(sh: &Shell, name: &str) -> Result<Self> {
        let (glue, wasm) = (format!("{name}.js"), format!("{name}_bg.wasm"));
        let program = Self { glue: sh.read_file(&glue)?, wasm: sh.read_binary_file(&wasm)? };
        sh.remove_path(glue)?;
        sh.remove_path(wasm)?;
        Ok(program)
    }

    /// An expression for its `wasm_bindgen`, which so leaves that name to another.
    fn enclosed(&self) -> String {
        format!("(() => {{\n{}\nreturn wasm_bindgen;\n}})()", self.glue)
    }
}

/// Carries a hash of the content, so that no cache can mix two releases. Some hosts serve only
/// endings that they know, and all know this one.
fn file_name(stem: &str, bytes: &[u8]) -> String {
    format!("{stem}-{}.bin", hash_contents(bytes))
}

/// Returns the first 16 hexadecimal digits of the SHA-256 of `bytes`.
fn hash_contents(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn gzip(wasm: &[u8]) -> Result<Vec<u8>> {
    let mut writer = GzEncoder::new(Vec::new(), Compression::best());
    writer.write_all(wasm)?;
    Ok(writer.finish()?)
}

/// LZMA leaves over a quarter less than the gzip of a host would, and many hosts have none.
fn pack(wasm: &[u8]) -> Result<Vec<u8>> {
    // Nothing in a module is aligned, so a byte's position says nothing about it.
    let options = LzmaOptions { pb: 0, lc: 4, nice_len: 128, ..LzmaOptions::with_preset(6) };
    let mut writer = LzmaWriter::new_use_header(Vec::new(), &options, Some(wasm.len() as u64))?;
    writer.write_all(wasm)?;
    Ok(writer.finish()?)
}

#[derive(Default)]
struct Site {
    template: String,
    glue: String,
    packed: Vec<u8>,
    /// The readers of SPSS, Stata and Parquet files, which are started only when one is opened.
    readers: Vec<u8>,
    unpacker: Program,
}

/// Where a page finds its module.
#[derive(Clone, Copy)]
enum Module {
    Beside,
    Inside,
}

impl Site {
    fn render(&self, module: Module) -> Result<String> {
        // With this type a browser keeps a script element as data and does not run it.
        let data = |id: &str, bytes: &[u8]| {
            script(&format!(" id='{id}' type='text/plain'"), &BASE64_STANDARD.encode(bytes))
        };
        let (packed, offline) = match module {
            Module::Beside => (
                format!(
                    "<link id='module' rel='preload' as='fetch' crossorigin href='{}'>",
                    file_name("motley", &self.packed)
                ),
                format!(" data-offline='{OFFLINE}'"),
            ),
            Module::Inside => (data("module", &self.packed)?, String::new()),
        };
        let readers = match module {
            Module::Beside => {
                let source = file_name("readers", &self.readers);
                script(&format!(" id='readers' type='text/plain' data-source='{source}'"), "")
            }
            Module::Inside => data("readers", &self.readers),
        }?;
        // A browser takes the carriage returns out of a script before it checks the hash.
        let start = format!(
            "{}\nstart(wasm_bindgen, {});",
            include_str!("../start.js"),
            self.unpacker.enclosed(),
        )
        .replace('\r', "");
        let glue = script(&format!(" id='glue'{offline}"), &self.glue)?;
        let scripts =
            [packed, readers, data("unpacker", &self.unpacker.wasm)?, glue, script("", &start)?];
        let html = fill(&self.template, "{{policy}}", &policy([&self.glue, &start], module))?;
        fill(&html, "{{scripts}}", &scripts.join("\n"))
    }
}

/// The Content-Security-Policy. Workers inherit it, because they start from a Blob.
fn policy(scripts: [&str; 2], module: Module) -> String {
    let hashes =
        scripts.map(|text| format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(text))));
    let (connections, workers) = match module {
        Module::Beside => ("'self'", "blob: 'self'"),
        Module::Inside => ("'none'", "blob:"),
    };
    [
        "default-src 'none'",
        &format!("script-src {} 'wasm-unsafe-eval'", hashes.join(" ")),
        &format!("connect-src {connections}"),
        &format!("worker-src {workers}"),
        "img-src blob: data:",
        // The views set `style` attributes. A style can fetch only images and fonts, and neither
        // may come from a network.
        "style-src 'unsafe-inline'",
        // These two do not fall back on `default-src`.
        "base-uri 'none'",
        "form-action 'none'",
    ]
    .join("; ")
}

fn script(attributes: &str, text: &str) -> Result<String> {
    let lowercase = text.to_ascii_lowercase();
    for markup in ["</script", "<!--"] {
        ensure!(!lowercase.contains(markup), "a script with `{markup}` in it cannot be inlined");
    }
    Ok(format!("<script{attributes}>{text}</script>"))
}

fn fill(template: &str, placeholder: &str, text: &str) -> Result<String> {
    ensure!(template.matches(placeholder).count() == 1, "the page needs one {placeholder}");
    Ok(template.replace(placeholder, text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_named_after_its_content() {
        assert_eq!(file_name("motley", b"abc"), "motley-ba7816bf8f01cfea.bin");
    }

    #[test]
    fn a_script_cannot_close_its_own_element() {
        assert!(script("", "let end = '</SCRIPT>';").is_err());
    }

    #[test]
    fn a_page_without_a_place_for_the_policy_is_refused() {
        let render = |template: &str| {
            Site { template: template.into(), ..Site::default() }.render(Module::Beside)
        };
        assert!(render("{{policy}} {{scripts}}").is_ok());
        assert!(render("{{scripts}}").is_err());
    }
}
