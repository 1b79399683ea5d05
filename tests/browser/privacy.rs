//! Tests that the Content Security Policy blocks the page and its workers from sending data to
//! other origins.

use motley_test_support::browser::{Page, StaticServer, get_dist_directory};

/// Returns a JavaScript expression that fetches from `server` and resolves to `'sent'` or
/// `'blocked'`. It uses `no-cors`, so that only the Content Security Policy can block the request.
fn build_fetch_expression(server: &StaticServer) -> String {
    let url = server.get_base_url();
    format!("fetch('{url}', {{ mode: 'no-cors' }}).then(() => 'sent', () => 'blocked')")
}

fn build_page_script(expression: &str) -> String {
    format!("return {expression}")
}

fn build_worker_script(expression: &str) -> String {
    format!(
        "const script = new Blob([`{expression}.then(postMessage)`], {{ type: 'text/javascript' }});
         const worker = new Worker(URL.createObjectURL(script));
         return new Promise((resolve) => worker.onmessage = (event) => resolve(event.data));"
    )
}

#[test]
fn csp_allows_only_same_origin_requests() {
    let other_server = StaticServer::serve_directory(get_dist_directory());
    let page = Page::start_chromium();
    page.open_site("");

    for build_script in [build_page_script, build_worker_script] {
        assert_eq!(
            page.execute_script(&build_script(&build_fetch_expression(&page.server))),
            "sent"
        );
        assert_eq!(
            page.execute_script(&build_script(&build_fetch_expression(&other_server))),
            "blocked"
        );
    }
    assert_eq!(other_server.get_requests(), [""; 0]);
    assert!(
        page.collect_csp_violations()
            .iter()
            .any(|violation| violation.contains(&other_server.get_base_url()))
    );
}

#[test]
fn single_file_csp_blocks_all_requests() {
    let page = Page::start_chromium();
    page.open_single_file("");
    for build_script in [build_page_script, build_worker_script] {
        assert_eq!(
            page.execute_script(&build_script(&build_fetch_expression(&page.server))),
            "blocked"
        );
    }
    assert_eq!(page.server.get_requests(), [""; 0]);

    page.navigate_to(&format!("{}motley.html", page.server.get_base_url()));
    assert_eq!(
        page.execute_script(&build_page_script(&build_fetch_expression(&page.server))),
        "blocked"
    );
}

#[test]
fn inline_style_applies_but_cannot_fetch_urls() {
    let other_server = StaticServer::serve_directory(get_dist_directory());
    let page = Page::start_chromium();
    page.open_site("");

    let url = other_server.get_base_url();
    let padding = page.execute_script(&format!(
        "document.body.setAttribute('style', '--p: 7px; padding: var(--p); background: url({url})');
         return getComputedStyle(document.body).paddingTop;"
    ));

    assert_eq!(padding, "7px");
    page.wait_until("a Content Security Policy violation", || page.collect_csp_violations().pop());
    assert_eq!(other_server.get_requests(), [""; 0]);
}
