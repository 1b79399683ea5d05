//! Converts and renders Office files with LibreOffice and Poppler, each run in its own temporary
//! directory.

use std::fs;
use std::process::Command;

use itertools::Itertools;
use tempfile::TempDir;

/// A PDF page rendered at one pixel per point.
pub struct RenderedPage {
    pub words: Vec<RenderedWord>,
    pub width: usize,
    /// RGB values in row-major order.
    pub pixels: Vec<[u8; 3]>,
}

/// A word on a page, with its bounding box.
pub struct RenderedWord {
    pub text: String,
    /// Left, top, right and bottom, in points.
    pub bounds: [f64; 4],
}

/// Opens `file` in LibreOffice, which recalculates any formulas, and saves it in `output_format`.
pub fn convert_file(file: &[u8], input_format: &str, output_format: &str) -> Vec<u8> {
    let directory = TempDir::new().unwrap();
    let input_name = format!("file.{input_format}");
    fs::write(directory.path().join(&input_name), file).unwrap();
    let profile = url::Url::from_file_path(directory.path().join("profile")).unwrap();
    let profile = format!("-env:UserInstallation={profile}");
    let arguments =
        [&profile, "--headless", "--convert-to", output_format, "--outdir", "output", &input_name];
    run_program("soffice", &arguments, &directory);
    fs::read(directory.path().join(format!("output/file.{output_format}"))).unwrap()
}

/// Converts the PPTX file `deck` to PDF, and returns the words and pixels of each page.
pub fn render_deck(deck: &[u8]) -> Vec<RenderedPage> {
    let directory = TempDir::new().unwrap();
    fs::write(directory.path().join("deck.pdf"), convert_file(deck, "pptx", "pdf")).unwrap();
    let boxes = run_program("pdftotext", &["-bbox", "deck.pdf", "-"], &directory);
    let boxes = String::from_utf8(boxes).unwrap();
    let render_page = |(page_number, page_boxes): (usize, &str)| {
        let page_number = page_number.to_string();
        let arguments = ["-r", "72", "-f", &page_number, "-l", &page_number, "deck.pdf"];
        let image = run_program("pdftoppm", &arguments, &directory);
        // A PPM file has three header lines: the format, the dimensions and the maximum channel
        // value.
        let [_, size, _, data] = image.splitn(4, |&byte| byte == b'\n').collect_array().unwrap();
        RenderedPage {
            words: page_boxes.split("<word ").skip(1).map(parse_word).collect(),
            width: str::from_utf8(size).unwrap().split(' ').next().unwrap().parse().unwrap(),
            pixels: data.as_chunks().0.to_vec(),
        }
    };
    boxes.split("<page ").enumerate().skip(1).map(render_page).collect()
}

impl RenderedPage {
    pub fn get_text(&self) -> String {
        self.words.iter().map(|word| &word.text).join(" ")
    }
}

/// Parses a `pdftotext -bbox` word. `element` has the form `xMin="1" yMin="2" xMax="3"
/// yMax="4">text</word>`.
fn parse_word(element: &str) -> RenderedWord {
    let (attributes, content) = element.split_once('>').unwrap();
    let bounds = attributes.split('"').skip(1).step_by(2).map(|value| value.parse().unwrap());
    RenderedWord {
        text: content.split_once('<').unwrap().0.to_owned(),
        bounds: bounds.collect_array().unwrap(),
    }
}

/// Runs `program` with `arguments` in `directory`, and returns its standard output. Panics if it
/// fails.
fn run_program(program: &str, arguments: &[&str], directory: &TempDir) -> Vec<u8> {
    let output = Command::new(program).args(arguments).current_dir(directory).output();
    let output = output.unwrap_or_else(|error| {
        panic!("{program} did not start ({error}); `cargo xtask test` installs it")
    });
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}
