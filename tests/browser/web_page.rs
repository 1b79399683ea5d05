//! Tests of the web page that the Export view saves with a project inside, and of its choice of
//! slides.

use itertools::Itertools;
use motley_test_support::archives::extract_text;
use motley_test_support::browser::Page;
use motley_test_support::paths::get_dataset_path;
use url::Url;

use crate::appearance::assert_accessible;

const MARKUP: &str = "</script><img src=x onerror=window.injected=1><!--";
const FRAGMENT: &str = "#k=2&outcome=doctor&rename=1=%3C/script%3E%3Cb%3EFirst";
/// Returns the project's JSON and its table's text.
const READ_PROJECT_SCRIPT: &str =
    "const json = atob(document.getElementById('project').textContent);
     return json + atob(JSON.parse(json).project.table.base64)";

fn build_table() -> String {
    let format_row = |row: usize| {
        let cluster = usize::from(row >= 40);
        let (note, doctor) = ([MARKUP, "plain"][cluster], ["Zadler", "Zbrown", "Zchen"][row % 3]);
        format!("{},{},{note},{doctor}\n", cluster * 90 + row % 11, cluster * 40 + row % 7)
    };
    format!("x,y,note,doctor\n{}", (0..70).map(format_row).join(""))
}

/// Saves the web page of `page`, and opens it from disk in another browser. Asserts that it has the
/// same clusters and makes no request.
fn save_and_open(page: &Page) -> Page {
    page.click_control("Save as a web page");
    let download = page.take_download();
    assert_eq!(download.name, "motley.html");
    assert!(!String::from_utf8_lossy(&download.bytes).contains("Zadler"));

    let recipient = Page::start_chromium();
    let url =
        Url::from_file_path(recipient.write_upload_file("motley.html", download.bytes)).unwrap();
    recipient.navigate_to(url.as_str());
    recipient.wait_for_state("done");
    recipient.wait_for_text("This file contains the table");
    recipient.wait_for_text("</script><b>First");
    recipient.wait_for_text("onerror=window.injected");
    assert_eq!(recipient.execute_script("return 'injected' in window"), false);
    assert!(read_labels(&recipient) == read_labels(page));
    assert_eq!(recipient.collect_requested_urls(), [url.as_str()]);
    assert_eq!(recipient.collect_console_errors(), [""; 0]);

    let fetch_script = format!(
        "return fetch('{}', {{ mode: 'no-cors' }}).then(() => 'sent', () => 'blocked')",
        recipient.server.get_base_url()
    );
    assert_eq!(recipient.execute_script(&fetch_script), "blocked");
    assert_eq!(recipient.server.get_requests(), [""; 0]);
    let policy =
        recipient.execute_script("return document.querySelector('meta[http-equiv]').content");
    assert!(policy.as_str().unwrap().contains("connect-src 'none'; worker-src blob:;"), "{policy}");
    recipient
}

/// Returns the `x`, `y` and `cluster` cells of each row of the labelled table.
fn read_labels(page: &Page) -> Vec<Vec<String>> {
    let bytes = page.download_labeled_csv();
    let mut reader = csv::Reader::from_reader(&bytes[..]);
    let cluster_index =
        reader.headers().unwrap().iter().position(|name| name == "cluster").unwrap();
    let select_cells = |record: csv::StringRecord| {
        [0, 1, cluster_index].map(|index| record[index].to_owned()).into()
    };
    reader.records().map(Result::unwrap).map(select_cells).collect()
}

fn read_project(page: &Page) -> String {
    page.execute_script(READ_PROJECT_SCRIPT).as_str().unwrap().to_owned()
}

#[test]
fn page_saved_from_site_omits_column_and_opens_offline() {
    let page = Page::start_chromium();
    page.cluster_table(&page.write_upload_file("visits.csv", build_table()), FRAGMENT);
    page.click_control("Export");
    page.click_control("Leave columns out");
    page.wait_for_text("cannot be left out, because the groups are computed from them");
    page.click_control("Leave out doctor");
    assert_accessible(&page, "the columns of a web page");
    let project = read_project(&save_and_open(&page));
    assert!(project.contains(MARKUP));
    assert!(["Zadler", "Zbrown", "Zchen", "doctor"].iter().all(|text| !project.contains(text)));
}

#[test]
fn page_saved_from_single_file_can_be_saved_again() {
    let page = Page::start_chromium();
    page.open_single_file(FRAGMENT);
    page.pick_file(&page.write_upload_file("visits.csv", build_table()));
    page.wait_for_state("done");
    page.click_control("Export");
    let recipient = save_and_open(&page);
    assert!(read_project(&recipient).ends_with(&build_table()));

    recipient.click_control("Export");
    recipient.click_control("Leave columns out");
    recipient.click_control("Leave out all of these");
    assert!(!read_project(&save_and_open(&recipient)).contains("Zadler"));
}

#[test]
fn slide_checkboxes_select_sections() {
    let page = Page::with_table(&get_dataset_path("invented-customers.csv"), "#k=3");
    page.click_control("Export");
    page.click_control("Rules for assigning a group");
    page.click_control("Appendix: method and fit");
    page.click_control("Download slides");
    let text = extract_text(&page.take_download().bytes);
    let titles = ["Summary: ", "Rules for assigning a group", "Appendix: method"];
    assert_eq!(titles.map(|title| text.contains(title)), [true, false, true]);
}
