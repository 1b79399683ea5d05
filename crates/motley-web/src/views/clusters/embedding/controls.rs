//! Mouse, touch and keyboard interaction with the embedding plot.

use itertools::Itertools;
use leptos::prelude::*;
use motley_analysis::scheduler::Cached;
use motley_analysis::session::query::RowSelection;
use motley_cluster::embedding::Embedding;
use motley_report::plot::{CompletedGesture, GestureTracker, Point, Viewport, Zoom};
use web_sys::{Element, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use crate::views::clusters::context::ClusterContext;

/// The maximum distance, in CSS pixels, at which the pointer hits a point.
const HIT_RADIUS_PIXELS: f32 = 14.0;
const ZOOM_STEP: f32 = 1.5;
/// The distance that an arrow key pans, as a proportion of the plot's size.
const PAN_STEP: f32 = 0.1;
const PLOT_CENTER: Point = [0.5; 2];
const KEYBOARD_HELP: &str = "Arrows pan, + and − zoom, 0 resets. N and P step through the rows in view, S selects them, Escape clears.";

/// The zoom, hover and gesture state of the embedding plot.
#[derive(Clone, Copy)]
pub struct PlotControls {
    context: ClusterContext,
    pub embedding: Memo<Option<Cached<Embedding>>>,
    pub size: RwSignal<Point>,
    pub zoom: RwSignal<Zoom>,
    /// The index of the point under the pointer.
    pub hovered_point: RwSignal<Option<usize>>,
    /// The index of the point of the focused row.
    focused_point: Memo<Option<usize>>,
    is_lasso_enabled: RwSignal<bool>,
    gesture: RwSignal<GestureTracker>,
}

impl PlotControls {
    /// Creates controls whose zoom resets whenever `embedding` changes.
    pub fn new(context: ClusterContext, embedding: Memo<Option<Cached<Embedding>>>) -> Self {
        let zoom = RwSignal::<Zoom>::default();
        Effect::new(move || embedding.with(|_| zoom.set(Zoom::default())));
        Self {
            context,
            embedding,
            zoom,
            size: RwSignal::default(),
            hovered_point: RwSignal::default(),
            focused_point: Memo::new(move |_| context.row_details.read().as_ref()?.point_index),
            is_lasso_enabled: RwSignal::default(),
            gesture: RwSignal::default(),
        }
    }

    /// Returns the position, in CSS pixels, of the point with index `point`.
    pub fn get_point_position(self, point: usize) -> Option<Point> {
        self.with_viewport(|viewport| viewport.iter_screen_points().nth(point))?
    }

    /// Returns the table row index of the point with index `point`.
    pub fn get_row_index(self, point: usize) -> Option<usize> {
        Some(*self.context.app.report.read_untracked().points.as_ref()?.row_indices.get(point)?
            as usize)
    }

    /// Renders the lasso, zoom and reset buttons.
    pub fn render_buttons(self) -> impl IntoView {
        let is_lasso_enabled = self.is_lasso_enabled;
        view! {
            <div class="embedding-toolbar" role="group" aria-label="Map tools">
                <button title="Draw around points to select them. Shift and drag does the same." aria-pressed=move || is_lasso_enabled.get().to_string() on:click=move |_| is_lasso_enabled.update(|is_enabled| *is_enabled = !*is_enabled)>
                    "Lasso"
                </button>
                <button aria-label="Zoom in" on:click=move |_| self.zoom_by(ZOOM_STEP, PLOT_CENTER)>"+"</button>
                <button aria-label="Zoom out" on:click=move |_| self.zoom_by(ZOOM_STEP.recip(), PLOT_CENTER)>"−"</button>
                <button on:click=move |_| self.zoom.set(Zoom::default())>"Reset"</button>
            </div>
        }
    }

    /// Wraps `content` in the element that handles pointer, wheel and keyboard events.
    pub fn render_interaction_area(self, content: impl IntoView) -> impl IntoView {
        let format_lasso_outline = move || {
            Some(
                self.gesture
                    .read()
                    .lasso
                    .as_ref()?
                    .iter()
                    .map(|[x, y]| format!("{x},{y}"))
                    .join(" "),
            )
        };
        let render_marker = move |point: Option<usize>| {
            let [x, y] = self.get_point_position(point?)?;
            Some(view! { <circle cx=x cy=y r="7" /> })
        };
        view! {
            <div
                class="plot-container embedding-viewport"
                class:lasso=self.is_lasso_enabled
                class:zoomed=move || { self.zoom.get().factor > 1.0 }
                role="application"
                aria-label=format!("Map. {KEYBOARD_HELP}")
                tabindex="0"
                on:pointerdown=move |event| self.handle_pointer_down(&event)
                on:pointermove=move |event| self.handle_pointer_move(&event)
                on:pointerup=move |event| self.handle_pointer_up(&event)
                on:pointercancel=move |_| self.gesture.set(GestureTracker::default())
                on:pointerleave=move |_| self.hovered_point.set(None)
                on:wheel=move |event| self.handle_wheel(&event)
                on:keydown=move |event| self.handle_key_down(&event)
            >
                {content}
                <svg class="overlay" aria-hidden="true">
                    <polygon points=format_lasso_outline />
                    {move || render_marker(self.hovered_point.get())}
                    {move || render_marker(self.focused_point.get())}
                </svg>
                <p class="keyboard-help" aria-hidden="true">{KEYBOARD_HELP}</p>
            </div>
        }
    }

    fn with_viewport<T>(self, operation: impl FnOnce(&Viewport) -> T) -> Option<T> {
        Some(operation(&Viewport::new(&*self.embedding.get()?, self.size.get(), self.zoom.get())))
    }

    fn find_point_under_pointer(self, event: &MouseEvent) -> Option<usize> {
        self.with_viewport(|viewport| {
            viewport.find_nearest_point(get_pointer_position(event), HIT_RADIUS_PIXELS)
        })?
    }

    fn zoom_by(self, factor: f32, anchor: Point) {
        self.zoom.update(|zoom| *zoom = zoom.scale_around(factor, anchor));
    }

    fn handle_pointer_down(self, event: &PointerEvent) {
        if event.button() == 0 {
            // Ignore a failure: without pointer capture, a drag only ends at the edge of the plot.
            let _ = event_target::<Element>(event).set_pointer_capture(event.pointer_id());
            let is_lasso = self.is_lasso_enabled.get() || event.shift_key();
            self.gesture.write().handle_press(
                event.pointer_id(),
                get_pointer_position(event),
                is_lasso,
            );
        }
    }

    fn handle_pointer_move(self, event: &PointerEvent) {
        let mut hovered_point = None;
        if self.gesture.read().is_active() {
            let zoom = self.gesture.write().handle_move(
                event.pointer_id(),
                get_pointer_position(event),
                self.size.get(),
                self.zoom.get(),
            );
            self.zoom.maybe_update(|previous_zoom| std::mem::replace(previous_zoom, zoom) != zoom);
        } else {
            hovered_point = self.find_point_under_pointer(event);
        }
        self.hovered_point.maybe_update(|previous_point| {
            std::mem::replace(previous_point, hovered_point) != hovered_point
        });
    }

    fn handle_pointer_up(self, event: &PointerEvent) {
        let gesture_result = self.gesture.write().handle_release(event.pointer_id());
        match gesture_result {
            Some(CompletedGesture::Lasso(lasso_outline)) => self.select_points(
                self.with_viewport(|viewport| viewport.find_points_in_polygon(&lasso_outline)),
            ),
            Some(CompletedGesture::Tap) => match self.find_point_under_pointer(event) {
                Some(point) => self.context.focus_row(self.get_row_index(point), false),
                None => self.clear_selection(),
            },
            None => {}
        }
    }

    fn handle_wheel(self, event: &WheelEvent) {
        // When fully zoomed out, let the wheel scroll the page down.
        if event.delta_y() < 0.0 || self.zoom.get().factor > 1.0 {
            event.prevent_default();
            let pixels = event.delta_y() as f32
                * if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 30.0 };
            let (pointer, size) = (get_pointer_position(event), self.size.get());
            self.zoom_by((-pixels / 300.0).exp(), [pointer[0] / size[0], pointer[1] / size[1]]);
        }
    }

    fn handle_key_down(self, event: &KeyboardEvent) {
        let pan_by = |direction: Point| {
            self.zoom
                .update(|zoom| *zoom = zoom.pan_by(direction.map(|component| component * PAN_STEP)))
        };
        match event.key().to_lowercase().as_str() {
            _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return,
            "arrowleft" => pan_by([1.0, 0.0]),
            "arrowright" => pan_by([-1.0, 0.0]),
            "arrowup" => pan_by([0.0, 1.0]),
            "arrowdown" => pan_by([0.0, -1.0]),
            "+" | "=" => self.zoom_by(ZOOM_STEP, PLOT_CENTER),
            "-" => self.zoom_by(ZOOM_STEP.recip(), PLOT_CENTER),
            "0" => self.zoom.set(Zoom::default()),
            "n" => self.move_focus(1),
            "p" => self.move_focus(-1),
            "s" => self.select_points(self.collect_visible_points()),
            "escape" => self.clear_selection(),
            _ => return,
        }
        event.prevent_default();
    }

    /// Returns the indices of the points in the viewport, sorted by x coordinate.
    fn collect_visible_points(self) -> Option<Vec<usize>> {
        let [width, height] = self.size.get();
        self.with_viewport(|viewport| {
            let points = viewport.find_points_in_polygon(&[
                [0.0, 0.0],
                [width, 0.0],
                [width, height],
                [0.0, height],
            ]);
            points
                .into_iter()
                .sorted_by(|&a, &b| {
                    viewport.get_screen_point(a)[0].total_cmp(&viewport.get_screen_point(b)[0])
                })
                .collect()
        })
    }

    fn move_focus(self, offset: isize) {
        let points = self.collect_visible_points().unwrap_or_default();
        let current_index =
            points.iter().position(|&point| Some(point) == self.focused_point.get());
        let next_index = current_index.map_or(0, |index| {
            (index as isize + offset).rem_euclid(points.len() as isize) as usize
        });
        self.context
            .focus_row(points.get(next_index).and_then(|&point| self.get_row_index(point)), false);
    }

    fn select_points(self, points: Option<Vec<usize>>) {
        let points = points.into_iter().flatten().map(|point| point as u32).sorted().collect_vec();
        self.context.selection.set(if points.is_empty() {
            RowSelection::All
        } else {
            RowSelection::Points(points)
        });
    }

    fn clear_selection(self) {
        self.context.selection.set(RowSelection::All);
        self.context.focused_row.set(None);
    }
}

/// Returns the position of `event` relative to the canvas, which is the only element that receives
/// pointer events.
fn get_pointer_position(event: &MouseEvent) -> Point {
    [event.offset_x() as f32, event.offset_y() as f32]
}
