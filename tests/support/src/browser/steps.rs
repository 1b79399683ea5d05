//! Motley-specific steps shared by the browser tests.

use std::path::Path;

use serde_json::json;

use super::Page;

impl Page {
    /// Starts a browser and clusters `table` with the settings in the URL `fragment`.
    pub fn with_table(table: &Path, fragment: &str) -> Self {
        let page = Self::start_chromium();
        page.cluster_table(table, fragment);
        page
    }

    /// Opens the site with the URL `fragment`, drops `table`, and waits until clustering is done.
    pub fn cluster_table(&self, table: &Path, fragment: &str) {
        self.open_site(fragment);
        self.drop_file(table);
        self.wait_for_state("done");
    }

    /// Shows the suggestions after the first, whether or not there are any.
    pub fn expand_suggestions(&self) {
        self.wait_for_element(".suggestions");
        self.execute_script("document.querySelector('.suggestions details').open = true");
    }

    pub fn download_labeled_csv(&self) -> Vec<u8> {
        self.wait_for_state("done");
        self.click_control("Download labelled CSV");
        self.take_download().bytes
    }

    /// Returns each non-gray RGB color on the canvas at `selector` with its pixel count, most
    /// frequent first.
    pub fn count_canvas_colors(&self, selector: &str) -> Vec<(u32, usize)> {
        self.wait_for_element(selector);
        let color_counts = self.execute_script(&format!(
            "const canvas = document.querySelector({});
             const {{ data }} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
             const counts = new Map();
             for (let offset = 0; offset < data.length; offset += 4) {{
                 const [r, g, b] = data.subarray(offset, offset + 3);
                 const color = r << 16 | g << 8 | b;
                 if (Math.max(r, g, b) - Math.min(r, g, b) > 40) counts.set(color, (counts.get(color) ?? 0) + 1);
             }}
             return [...counts].sort((a, b) => b[1] - a[1]);",
            json!(selector)
        ));
        serde_json::from_value(color_counts).unwrap()
    }

    /// Waits until the color counts of the canvas at `selector` are non-empty and differ from
    /// `previous_colors`, and returns them.
    pub fn wait_for_canvas_change(
        &self,
        selector: &str,
        previous_colors: &[(u32, usize)],
    ) -> Vec<(u32, usize)> {
        self.wait_until("the canvas to change", || {
            Some(self.count_canvas_colors(selector))
                .filter(|colors| !colors.is_empty() && colors != previous_colors)
        })
    }
}
