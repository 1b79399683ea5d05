//! A linear history of states for Undo and Redo.

/// The direction of a step through the undo history.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HistoryDirection {
    Undo,
    Redo,
}

/// A sequence of states with a cursor at the current one.
pub struct UndoStack<State> {
    /// Each state, with a description of the change that led to it.
    states: Vec<(State, String)>,
    current_index: usize,
}

impl<State> Default for UndoStack<State> {
    fn default() -> Self {
        Self { states: Vec::new(), current_index: 0 }
    }
}

impl<State> UndoStack<State> {
    /// Returns the current state, or `None` if the stack is empty.
    pub fn get_current(&self) -> Option<&State> {
        Some(&self.states.get(self.current_index)?.0)
    }

    /// Returns the current state for a change that does not add an undo step.
    pub fn get_current_mut(&mut self) -> Option<&mut State> {
        Some(&mut self.states.get_mut(self.current_index)?.0)
    }

    /// Replaces the current state with `state` without adding an undo step.
    pub fn replace_current(&mut self, state: State) {
        if let Some(current) = self.get_current_mut() {
            *current = state;
        }
    }

    /// Makes `state` the current state, and discards the states that could have been redone.
    pub fn push(&mut self, state: State, description: String) {
        self.states.truncate(self.current_index + 1);
        self.current_index = self.states.len();
        self.states.push((state, description));
    }

    /// Returns the state that a step in `direction` would reach, and the description of the change
    /// that it would undo or redo.
    pub fn peek_step(&self, direction: HistoryDirection) -> Option<(&State, &str)> {
        let target_index = self.get_target_index(direction)?;
        Some((&self.states[target_index].0, &self.states[target_index.max(self.current_index)].1))
    }

    /// Moves one step in `direction`, if there is a state there.
    pub fn move_cursor(&mut self, direction: HistoryDirection) {
        self.current_index = self.get_target_index(direction).unwrap_or(self.current_index);
    }

    /// Iterates over the current state and those before it, most recent first.
    pub fn iter_past(&self) -> impl Iterator<Item = &State> {
        self.states.iter().take(self.current_index + 1).rev().map(|(state, _)| state)
    }

    fn get_target_index(&self, direction: HistoryDirection) -> Option<usize> {
        match direction {
            HistoryDirection::Undo => self.current_index.checked_sub(1),
            HistoryDirection::Redo => {
                Some(self.current_index + 1).filter(|&next| next < self.states.len())
            }
        }
    }
}
