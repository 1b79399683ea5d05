//! Recognizes tap, pan, pinch and lasso gestures on the embedding plot.

use super::{Point, Zoom};

/// A press that moves less than this distance, in CSS pixels, is a tap.
const MAX_TAP_DISTANCE: f32 = 5.0;

/// The state of a gesture: the pressed pointers and their movement so far.
#[derive(Default)]
pub struct GestureTracker {
    pointers: Vec<(i32, Point)>,
    distance_moved: f32,
    /// The outline drawn so far, if the gesture is a lasso.
    pub lasso: Option<Vec<Point>>,
}

/// A gesture that is recognized when a pointer is released.
pub enum CompletedGesture {
    Tap,
    Lasso(Vec<Point>),
}

impl GestureTracker {
    /// Returns whether any pointer is pressed.
    pub fn is_active(&self) -> bool {
        !self.pointers.is_empty()
    }

    /// Records that `pointer_id` was pressed at `position`. Starts a lasso if `is_lasso` and no
    /// other pointer is pressed.
    pub fn handle_press(&mut self, pointer_id: i32, position: Point, is_lasso: bool) {
        let is_first = self.pointers.is_empty();
        self.lasso = (is_first && is_lasso).then(|| vec![position]);
        self.distance_moved = if is_first { 0.0 } else { MAX_TAP_DISTANCE };
        self.pointers.push((pointer_id, position));
    }

    /// Records that `pointer_id` moved to `to` in a plot of `size`, and returns `zoom` updated for
    /// the resulting pan or pinch.
    pub fn handle_move(&mut self, pointer_id: i32, to: Point, size: Point, zoom: Zoom) -> Zoom {
        let Some(pointer_index) = self.pointers.iter().position(|&(id, _)| id == pointer_id) else {
            return zoom;
        };
        let from = std::mem::replace(&mut self.pointers[pointer_index].1, to);
        self.distance_moved += compute_distance(from, to);
        let normalize = |point: Point| [0, 1].map(|axis| point[axis] / size[axis]);
        match (&mut self.lasso, self.pointers.iter().find(|&&(id, _)| id != pointer_id)) {
            (Some(outline), _) => {
                outline.push(to);
                zoom
            }
            (None, Some(&(_, other_position))) => zoom.scale_around(
                compute_distance(to, other_position)
                    / compute_distance(from, other_position).max(1.0),
                normalize(other_position),
            ),
            (None, None) => zoom.pan_by(normalize([to[0] - from[0], to[1] - from[1]])),
        }
    }

    /// Records that `pointer_id` was released, and returns the tap or lasso that it completes, if
    /// any.
    pub fn handle_release(&mut self, pointer_id: i32) -> Option<CompletedGesture> {
        self.pointers.remove(self.pointers.iter().position(|&(id, _)| id == pointer_id)?);
        let lasso = self.lasso.take();
        if self.distance_moved < MAX_TAP_DISTANCE {
            Some(CompletedGesture::Tap)
        } else {
            lasso.map(CompletedGesture::Lasso)
        }
    }
}

fn compute_distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLOT_SIZE: Point = [100.0; 2];

    #[test]
    fn drag_distance_distinguishes_tap_from_lasso() {
        for (to, is_tap) in [([12.0, 11.0], true), ([40.0, 10.0], false)] {
            let mut gesture = GestureTracker::default();
            gesture.handle_press(1, [10.0; 2], true);
            gesture.handle_move(1, to, PLOT_SIZE, Zoom::default());
            match gesture.handle_release(1).unwrap() {
                CompletedGesture::Tap => assert!(is_tap),
                CompletedGesture::Lasso(outline) => {
                    assert_eq!((outline, is_tap), (vec![[10.0; 2], to], false))
                }
            }
        }
    }

    #[test]
    fn pinch_scales_zoom_by_distance_ratio() {
        let mut gesture = GestureTracker::default();
        gesture.handle_press(1, [50.0, 50.0], false);
        gesture.handle_press(2, [60.0, 50.0], false);
        assert_eq!(gesture.handle_move(2, [70.0, 50.0], PLOT_SIZE, Zoom::default()).factor, 2.0);
        assert!(gesture.handle_release(2).is_none());
    }
}
