//! Signals for the color theme, the device pixel ratio and element sizes.

use leptos::prelude::*;
use motley_report::plot::{Point, Theme};
use wasm_bindgen::prelude::*;
use web_sys::{Element, ResizeObserver};

/// The display's color theme and device pixel ratio, as reactive values.
#[derive(Clone, Copy)]
pub struct Screen {
    pub theme: ReadSignal<Theme>,
    pixel_ratio_trigger: Trigger,
}

impl Screen {
    /// Subscribes to theme and pixel ratio changes for the lifetime of the page.
    pub fn new() -> Self {
        let dark_query = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
        let get_current_theme = {
            let dark_query = dark_query.clone();
            move || {
                if dark_query.as_ref().is_some_and(|dark_query| dark_query.matches()) {
                    Theme::Dark
                } else {
                    Theme::Light
                }
            }
        };
        let (theme, set_theme) = signal(get_current_theme());
        let on_change =
            Closure::<dyn Fn()>::new(move || set_theme.set(get_current_theme())).into_js_value();
        if let Some(dark_query) = dark_query {
            dark_query.set_onchange(Some(on_change.unchecked_ref()));
        }

        let pixel_ratio_trigger = Trigger::new();
        watch_pixel_ratio(pixel_ratio_trigger);
        Self { theme, pixel_ratio_trigger }
    }

    /// Returns the number of device pixels per CSS pixel, and tracks it reactively.
    pub fn get_pixel_ratio(self) -> f32 {
        self.pixel_ratio_trigger.track();
        window().device_pixel_ratio() as f32
    }
}

/// Notifies `trigger` whenever the pixel ratio changes. There is no event for that, so this listens
/// for a media query on the current ratio to stop matching.
fn watch_pixel_ratio(trigger: Trigger) {
    let ratio = window().device_pixel_ratio();
    if let Ok(Some(media_query)) = window().match_media(&format!("(resolution: {ratio}dppx)")) {
        let query = media_query.clone();
        let on_change = Closure::once_into_js(move || {
            query.set_onchange(None);
            trigger.notify();
            watch_pixel_ratio(trigger);
        });
        media_query.set_onchange(Some(on_change.unchecked_ref()));
    }
}

/// Writes an element's size to a signal until it is dropped.
pub struct SizeObserver {
    observer: ResizeObserver,
    _callback: Closure<dyn Fn()>,
}

impl SizeObserver {
    /// Starts writing the client size of `element` to `size`. Returns `None` if a `ResizeObserver`
    /// cannot be created.
    pub fn new(element: Element, size: RwSignal<Point>) -> Option<Self> {
        let observed_element = element.clone();
        let callback = Closure::<dyn Fn()>::new(move || {
            size.try_set([
                observed_element.client_width() as f32,
                observed_element.client_height() as f32,
            ]);
        });
        let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).ok()?;
        observer.observe(&element);
        Some(Self { observer, _callback: callback })
    }
}

impl Drop for SizeObserver {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}
