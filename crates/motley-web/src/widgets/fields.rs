//! Form controls bound to typed values.

use leptos::html::Select;
use leptos::prelude::*;
use motley_report::text::quote_name;
use web_sys::{HtmlOptionElement, HtmlSelectElement, KeyboardEvent};

/// Renders `control` below `caption`. The control must have its own accessible name.
pub fn render_field(caption: &'static str, control: impl IntoView) -> impl IntoView {
    view! { <label class="field"><span>{caption}</span>{control}</label> }
}

/// Renders a menu of the options from `get_options`, with the accessible name `name`. It shows
/// `get_value` and calls `set_value` on a change.
pub fn render_select<T: Clone + PartialEq + Send + Sync + 'static>(
    name: impl Into<String>,
    get_options: impl Fn() -> Vec<(T, String)> + Send + Sync + 'static,
    get_value: impl Fn() -> T + Send + Sync + 'static,
    set_value: impl Fn(T) + 'static,
) -> impl IntoView {
    let (options, value) = (Memo::new(move |_| get_options()), Memo::new(move |_| get_value()));
    let menu = NodeRef::<Select>::new();
    // Create the options through the DOM directly, because a Leptos view for each of thousands of
    // columns would be slow.
    Effect::new(move |previous_texts: Option<Vec<String>>| {
        let texts: Vec<_> = options.read().iter().map(|(_, text)| text.clone()).collect();
        let Some(menu) = menu.get() else { return Vec::new() };
        if previous_texts.as_ref() != Some(&texts) {
            menu.set_length(0);
            let elements =
                texts.iter().filter_map(|text| HtmlOptionElement::new_with_text(text).ok());
            for option in elements {
                _ = menu.append_child(&option);
            }
        }
        let selected_index =
            value.with(|value| options.read().iter().position(|(option, _)| option == value));
        menu.set_selected_index(selected_index.unwrap_or(0) as i32);
        texts
    });
    let on_change = move |event| {
        let index = event_target::<HtmlSelectElement>(&event).selected_index();
        let selected_value =
            options.read_untracked().get(index as usize).map(|(option, _)| option.clone());
        if let Some(selected_value) = selected_value {
            set_value(selected_value);
        }
    };
    view! { <select node_ref=menu aria-label=name.into() on:change=on_change></select> }
}

/// Renders a menu that always displays `prompt` and calls `on_select` with the chosen entry of
/// `get_options`.
pub fn render_action_menu<T: Clone + PartialEq + Send + Sync + 'static>(
    name: impl Into<String>,
    prompt: &'static str,
    get_options: impl Fn() -> Vec<(T, String)> + Send + Sync + 'static,
    on_select: impl Fn(T) + 'static,
) -> impl IntoView {
    let options = Memo::new(move |_| get_options());
    let on_change = move |event| {
        let menu = event_target::<HtmlSelectElement>(&event);
        let selected_option =
            options.read_untracked().get(menu.selected_index() as usize - 1).cloned();
        menu.set_selected_index(0);
        if let Some((choice, _)) = selected_option {
            on_select(choice);
        }
    };
    view! {
        <select aria-label=name.into() on:change=on_change>
            <option disabled selected>{prompt}</option>
            {move || options.get().into_iter().map(|(_, text)| view! { <option>{text}</option> }).collect_view()}
        </select>
    }
}

/// Renders a text input that calls `set_value` on Enter or blur. Except while the user types, it
/// shows `get_value`: rejected text is quoted in an error below it, and Escape discards the text.
pub fn render_text_input(
    name: impl Into<String>,
    placeholder: &'static str,
    get_value: impl Fn() -> String + Send + Sync + 'static,
    set_value: impl Fn(&str) -> Result<(), String> + 'static,
) -> impl IntoView {
    let (draft, error) = (RwSignal::new(None::<String>), RwSignal::new(None));
    let value = Memo::new(move |_| get_value());
    let discard_draft = move || {
        _ = draft.try_set(None);
        _ = error.try_set(None);
    };
    Effect::watch(move || value.track(), move |_, _, _| discard_draft(), false);
    let on_change = move |event| {
        let text = event_target_value(&event);
        let message = set_value(text.trim()).err();
        discard_draft();
        _ = error.try_set(
            message.map(|message| format!("{} was not applied. {message}", quote_name(&text))),
        );
    };
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            discard_draft();
        }
    };
    view! {
        <input
            type="text"
            autocomplete="off"
            spellcheck="false"
            aria-label=name.into()
            placeholder=placeholder
            prop:value=move || draft.get().unwrap_or_else(|| value.get())
            on:input=move |event| draft.set(Some(event_target_value(&event)))
            on:change=on_change
            on:keydown=on_key
        />
        {move || error.get().map(|message| view! { <span class="field-error" role="alert">{message}</span> })}
    }
}

/// Renders a text input that updates `text` on every keystroke, for values that are not settings,
/// such as a search.
pub fn render_live_text_input(
    name: &'static str,
    placeholder: &'static str,
    text: RwSignal<String>,
) -> impl IntoView {
    let on_input = move |event| text.set(event_target_value(&event).trim().to_owned());
    view! { <input type="text" autocomplete="off" spellcheck="false" aria-label=name placeholder=placeholder value=text.get_untracked() on:input=on_input /> }
}

/// Renders a checkbox labeled `caption` that shows `is_checked` and calls `set_checked` on a
/// change.
pub fn render_checkbox(
    caption: impl IntoView,
    is_checked: impl Fn() -> bool + Send + 'static,
    set_checked: impl Fn(bool) + 'static,
) -> impl IntoView {
    view! {
        <label class="checkbox-field">
            <input type="checkbox" prop:checked=is_checked on:change=move |event| set_checked(event_target_checked(&event)) />
            {caption}
        </label>
    }
}
