//! Tests of what a first-time user relies on: the demo, their own word for a row, suggestions,
//! definitions and the keyboard.

use motley_test_support::browser::{Key, Page};
use motley_test_support::paths::get_dataset_path;

fn open_customers() -> Page {
    Page::with_table(&get_dataset_path("invented-customers.csv"), "#k=4")
}

#[test]
fn demo_compares_eight_methods_in_one_click() {
    let page = Page::start_chromium();
    page.open_site("");
    page.wait_until("the picture of a result", || {
        let script = "return document.querySelector('.result-picture').naturalWidth > 0";
        (page.execute_script(script) == true).then_some(())
    });
    page.click_control("Eight methods compared");
    page.wait_for_element(".maps[aria-busy=false] [data-method=k-prototypes]");
    let captions = page.get_texts(".method-card:not([data-method=recommended]) figcaption");
    assert!(
        captions.len() == 8 && captions.iter().all(|text| text.contains("ARI")),
        "{captions:?}"
    );
}

#[test]
fn result_uses_word_for_row() {
    let page = open_customers();
    page.set_field("The rows are", "shopper");
    for selector in [".file-info", ".card .size", ".profiles thead", ".embedding-panel"] {
        page.wait_for_text_in(selector, "shoppers");
    }
}

#[test]
fn only_first_suggestion_is_expanded() {
    let page = Page::start_chromium();
    let format_row = |row: usize| {
        let churn = ["no", "yes"][usize::from(row.is_multiple_of(5))];
        format!("{},{},{:.2},{churn}\n", row % 17, row * 7 % 23, 0.51 + (row % 50) as f64 / 50.0)
    };
    let table =
        format!("visits,spend,weight,churn\n{}", (0..200).map(format_row).collect::<String>());
    page.cluster_table(&page.write_upload_file("churn.csv", table), "");
    let text = page.get_text(".suggestions");
    assert!(text.contains("“churn”") && !text.contains("“weight”"), "{text}");
    page.click_control("Make it an outcome");
    page.wait_for_text_in(".suggestions > .prompt", "“weight”");
}

#[test]
fn settings_box_shows_value_in_effect() {
    let page = open_customers();
    let wait_for_value = |expected: &str| {
        let script = "return document.querySelector('[aria-label=\"Number of groups\"]').value";
        page.wait_until(expected, || (page.execute_script(script) == expected).then_some(()));
    };
    page.set_field("Number of groups", "3");
    page.set_field("Number of groups", "many");
    page.wait_for_text("“many” was not applied");
    wait_for_value("3");
    page.click_control("Undo the number of groups");
    wait_for_value("4");
    assert!(page.get_texts(".field-error").is_empty());
}

#[test]
fn escape_closes_card_and_returns_focus() {
    let page = open_customers();
    let escape = char::from(Key::Escape).to_string();
    let wait_for_focus = |expected: &str| {
        let script =
            "return !document.querySelector('.card.selected') && document.activeElement.ariaLabel";
        page.wait_until(expected, || (page.execute_script(script) == expected).then_some(()));
    };
    page.click_control("Details of group 2");
    page.press_keys("[data-cluster='2'] summary", &escape);
    wait_for_focus("Details of group 2");
    page.click_control("Rows");
    page.click_control("Explain line 5");
    page.press_keys("[aria-label='Close the row']", &escape);
    wait_for_focus("Explain line 5");
}

#[test]
fn definitions_reports_and_searches_answer_without_setup() {
    let page = open_customers();
    page.press_keys(".card-footer summary", " ");
    page.wait_for_text_in(".card-footer", "From 0.75 it is stable");
    for (section, selector) in [
        ("Crosstabs", ".crosstab td"),
        ("Table 1", ".crosstab td"),
        ("Typing tool", ".confusion td"),
    ] {
        page.click_control(section);
        page.wait_for_element(selector);
    }
    for (view, field, expected) in [
        ("Rows", "Search", "No row contains “zebra”"),
        ("Columns", "Find a column", "No column name contains “zebra”"),
    ] {
        page.click_control(view);
        page.set_field(field, "zebra");
        page.wait_for_text(expected);
    }
}
