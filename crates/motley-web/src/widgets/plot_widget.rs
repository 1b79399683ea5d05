//! A canvas that redraws a plot at its element's size and device pixel ratio, and exports it as PNG
//! or SVG.

use std::cell::RefCell;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use js_sys::Uint8Array;
use leptos::html;
use leptos::prelude::*;
use motley_report::plot::{Canvas, Plot, Point, Theme, rasterize_markers, render_svg};
use plotters_canvas::CanvasBackend;
use wasm_bindgen::Clamped;
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};

use super::screen::{Screen, SizeObserver};
use crate::files;

/// The number of image pixels per CSS pixel in an exported PNG.
const EXPORT_PIXEL_RATIO: f32 = 3.0;

type DrawCallback = Box<dyn Fn(&DrawingSurface)>;

/// A reactive plot that can be rendered to a canvas and exported.
#[derive(Clone, Copy)]
pub struct PlotWidget {
    screen: Screen,
    size: RwSignal<Point>,
    draw: StoredValue<DrawCallback, LocalStorage>,
}

/// A drawing target with its size and theme.
pub struct DrawingSurface {
    /// Whether the output is an exported file, which has no surrounding page to show a legend.
    pub is_export: bool,
    target: RenderTarget,
    size: Point,
    theme: Theme,
}

enum RenderTarget {
    Canvas { element: HtmlCanvasElement, pixel_ratio: f32 },
    Svg(RefCell<String>),
}

impl PlotWidget {
    /// Creates a widget that calls `draw` again whenever a signal that it reads changes. `size` is
    /// kept equal to the canvas size.
    pub fn new(
        screen: Screen,
        size: RwSignal<Point>,
        draw: impl Fn(&DrawingSurface) + 'static,
    ) -> Self {
        Self { screen, size, draw: StoredValue::new_local(Box::new(draw)) }
    }

    /// Renders a canvas that fills its parent, with the result of `get_description` as its
    /// accessible name.
    pub fn render_canvas(
        self,
        get_description: impl Fn() -> String + Send + 'static,
    ) -> impl IntoView {
        let node = NodeRef::<html::Canvas>::new();
        let size_observer = StoredValue::new_local(None);
        Effect::new(move || {
            size_observer.set_value(
                node.get().and_then(|element| SizeObserver::new(element.into(), self.size)),
            )
        });
        // Draw in a separate task, which also coalesces consecutive changes into one redraw.
        let should_draw = RwSignal::new(false);
        Effect::new(move || match (node.get(), should_draw.get()) {
            (Some(element), true) => {
                *should_draw.write_untracked() = false;
                self.draw_to_canvas(element, self.screen.get_pixel_ratio());
            }
            _ => set_timeout(move || _ = should_draw.try_set(true), Duration::ZERO),
        });
        view! { <canvas node_ref=node role="img" aria-label=get_description></canvas> }
    }

    /// Renders the PNG and SVG download buttons. `name` is the file name without its extension.
    pub fn render_save_buttons(self, name: String) -> impl IntoView {
        let render_button = |format: &'static str, encode: fn(Self) -> Option<Vec<u8>>| {
            let file_name = format!("{name}.{}", format.to_lowercase());
            let label = format!("Save {name} as {format}");
            let save_image = move |_| {
                let result = encode(self).map(|bytes| {
                    files::download_file(
                        &file_name,
                        &[files::BlobChunk::from_bytes(&Uint8Array::from(&bytes[..])).0],
                    )
                });
                if result != Some(Ok(())) {
                    leptos::logging::error!("{file_name} could not be saved.");
                }
            };
            view! { <button class="link" aria-label=label on:click=save_image>{format}</button> }
        };
        view! { <span class="export-buttons">{render_button("PNG", Self::encode_png)}{render_button("SVG", Self::encode_svg)}</span> }
    }

    fn draw_to_target(self, target: RenderTarget, is_export: bool) -> RenderTarget {
        let surface = DrawingSurface {
            is_export,
            target,
            size: self.size.get(),
            theme: self.screen.theme.get(),
        };
        self.draw.try_with_value(|draw| draw(&surface));
        surface.target
    }

    fn draw_to_canvas(self, element: HtmlCanvasElement, pixel_ratio: f32) {
        let [width, height] = self.size.get().map(|side| (side * pixel_ratio).round() as u32);
        if width > 0 && height > 0 {
            // Setting the size also clears the canvas.
            element.set_width(width);
            element.set_height(height);
            let is_export = !element.is_connected();
            self.draw_to_target(RenderTarget::Canvas { element, pixel_ratio }, is_export);
        }
    }

    fn encode_png(self) -> Option<Vec<u8>> {
        let element: HtmlCanvasElement =
            document().create_element("canvas").ok()?.dyn_into().ok()?;
        self.draw_to_canvas(element.clone(), EXPORT_PIXEL_RATIO);
        BASE64_STANDARD.decode(element.to_data_url().ok()?.split_once(',')?.1).ok()
    }

    fn encode_svg(self) -> Option<Vec<u8>> {
        let RenderTarget::Svg(text) =
            self.draw_to_target(RenderTarget::Svg(RefCell::default()), true)
        else {
            return None;
        };
        Some(text.into_inner().into_bytes())
    }
}

impl DrawingSurface {
    /// Draws `plot` on this surface. A canvas error is logged to the console.
    pub fn draw_plot(&self, plot: &impl Plot) {
        match &self.target {
            RenderTarget::Svg(text) => *text.borrow_mut() = render_svg(plot, self.size, self.theme),
            RenderTarget::Canvas { element, pixel_ratio } => {
                if self.draw_to_canvas(plot, element, *pixel_ratio).is_err() {
                    leptos::logging::error!("A plot could not be drawn.");
                }
            }
        }
    }

    fn draw_to_canvas(
        &self,
        plot: &impl Plot,
        element: &HtmlCanvasElement,
        pixel_ratio: f32,
    ) -> Result<(), JsValue> {
        let backend = CanvasBackend::with_canvas_object(element.clone()).ok_or("no canvas")?;
        let canvas = Canvas::new(backend, pixel_ratio, self.theme);
        let (markers, width) = (plot.build_markers(self.size, self.theme), element.width());
        if markers.is_empty() {
            canvas
                .fill_rectangle([0.0; 2], self.size, self.theme.get_background_color())
                .map_err(|error| error.to_string())?;
        } else {
            let size = [width as usize, element.height() as usize];
            let pixels =
                rasterize_markers(&markers, size, pixel_ratio, self.theme.get_background_color());
            let context: CanvasRenderingContext2d =
                element.get_context("2d")?.ok_or("no context")?.dyn_into()?;
            let image = ImageData::new_with_u8_clamped_array(Clamped(&pixels), width)?;
            context.put_image_data(&image, 0.0, 0.0)?;
        }
        Ok(plot.draw(&canvas).map_err(|error| error.to_string())?)
    }
}
