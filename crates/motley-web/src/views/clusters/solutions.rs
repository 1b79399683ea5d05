//! The default solution beside its alternatives, and the evaluation of a goal.

use leptos::prelude::*;
use motley_analysis::settings::MethodId;
use motley_report::presentation::{SolutionCard, Term, build_target_table, describe_target};

use crate::views::workspace::Workspace;
use crate::widgets::{
    render_copyable_table, render_definitions, render_html_table, render_panel_with_terms,
};

/// The cards of the solutions. They stay while the next ones are pending, so that the view does not
/// move.
#[derive(Clone, Copy)]
struct Solutions {
    workspace: Workspace,
    cards: Memo<Vec<SolutionCard>>,
}

impl Solutions {
    fn new(workspace: Workspace) -> Self {
        let cards = Memo::new(move |previous: Option<&Vec<SolutionCard>>| {
            let report = workspace.app.report.read();
            match report.solutions {
                Some(Err(_)) => previous.cloned().unwrap_or_default(),
                _ => SolutionCard::list_cards(&report),
            }
        });
        Self { workspace, cards }
    }

    fn is_pending(self) -> bool {
        matches!(self.workspace.app.report.read().solutions, Some(Err(_)))
    }

    fn is_selected(self, method: MethodId) -> bool {
        self.workspace.get_selected_method() == Some(method)
    }
}

/// Renders a line with a button for each solution other than the selected one.
pub fn render_solution_shortcuts(workspace: Workspace) -> impl IntoView {
    let solutions = Solutions::new(workspace);
    let other_cards = Memo::new(move |_| {
        let mut cards = solutions.cards.get();
        cards.retain(|card| !solutions.is_selected(card.method));
        cards
    });
    let render_button = move |SolutionCard { method, title, .. }| {
        view! { <button class="link" disabled=move || solutions.is_pending() on:click=move |_| workspace.select_method(method)>{title}</button> }
    };
    let get_caption = move || match other_cards.read().is_empty() {
        true => "Looking for alternatives…",
        false => "Switch to:",
    };
    view! {
        <p class="prompt solution-shortcuts" hidden=move || !solutions.is_pending() && other_cards.read().is_empty()>
            <span class="secondary-text">{get_caption}</span>
            {move || other_cards.get().into_iter().map(render_button).collect_view()}
        </p>
    }
}

/// Renders the card of each solution.
pub fn render_solutions_panel(workspace: Workspace) -> impl IntoView {
    let solutions = Solutions::new(workspace);
    let render_card = move |SolutionCard { method, title, details }| {
        view! {
            <button class="solution" aria-pressed=move || solutions.is_selected(method).to_string() disabled=move || solutions.is_pending() on:click=move |_| workspace.select_method(method)>
                <span class="secondary-text">{method.title}</span>
                <strong>{title}</strong>
                {details.into_iter().map(|detail| view! { <span>{detail}</span> }).collect_view()}
            </button>
        }
    };
    let has_no_alternative = move || !solutions.is_pending() && solutions.cards.read().len() < 2;
    let content = view! {
        <div class="solutions" aria-busy=move || solutions.is_pending().to_string()>{move || solutions.cards.get().into_iter().map(render_card).collect_view()}</div>
        {move || has_no_alternative().then(|| view! { <p class="finding">"No other grouping is both reproducible and different."</p> })}
    };
    render_panel_with_terms(
        "Alternatives",
        "A table can be grouped in several valid ways. Choose one to use it in every view and export.",
        &[Term::REPRODUCIBILITY],
        content,
    )
}

/// Renders whether any solution separates the goal and, while that solution is selected, its
/// estimates in the held-out rows.
pub fn render_target_evaluation(workspace: Workspace) -> impl IntoView {
    let target = Memo::new(move |_| workspace.app.report.read().target.clone());
    let is_selected = Memo::new(move |_| workspace.get_selected_method() == Some(MethodId::TARGET));
    move || {
        let target = target.get()?;
        let table = build_target_table(&target).filter(|_| is_selected.get());
        let table = table.map(|table| {
            render_copyable_table("Held-out rows", render_html_table("numeric-table", table))
        });
        Some(
            view! { <section class="target-evaluation"><p class="finding">{describe_target(&target)}</p>{render_definitions(&[Term::HELD_OUT, Term::CONFIDENCE_INTERVAL])}{table}</section> },
        )
    }
}
