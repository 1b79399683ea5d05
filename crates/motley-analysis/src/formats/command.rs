//! Generates the CLI command that reproduces a run.

use super::link;
use crate::settings::Settings;

const SETTINGS_FILE_COMMAND: &str = "motley cluster TABLE --settings SETTINGS.json";

/// Returns the shell command that applies `settings`. It never contains cell values: if `settings`
/// have any, the command refers to a settings file instead.
pub fn format_command(settings: &Settings) -> String {
    let link = link::build_link(
        &Settings {
            marks: Vec::new(),
            shown: None,
            title: None,
            slides: Default::default(),
            ..settings.clone()
        },
        None,
    );
    if !link.omitted_settings.is_empty() {
        return SETTINGS_FILE_COMMAND.to_owned();
    }
    let pairs = form_urlencoded::parse(link.fragment.as_bytes()).filter(|(key, _)| key != "v");
    let mut command = "motley cluster TABLE".to_owned();
    for (key, value) in pairs {
        command += &match key.split_once('.') {
            // The CLI would split `a=b>=VALUE` at the first `=`, since `>=` is a comparison.
            Some((_, column)) if column.contains('=') && column.ends_with(['<', '>']) => {
                return SETTINGS_FILE_COMMAND.to_owned();
            }
            Some((flag, column)) => format_option(flag, &format!("{column}={value}")),
            None if link::BOOLEAN_KEYS.contains(&&*key) => format!(" --{key}"),
            None => format_option(&key, &value),
        };
    }
    command
}

/// Formats `--flag value`. A `value` that starts with `-` is attached with `=`, so that it is not
/// parsed as another flag.
fn format_option(flag: &str, value: &str) -> String {
    let separator = if value.starts_with('-') { '=' } else { ' ' };
    format!(" --{flag}{separator}{}", quote_for_shell(value))
}

/// Quotes `text` as one word of a POSIX shell. zsh also expands a word that starts with `=`.
fn quote_for_shell(text: &str) -> String {
    let is_safe =
        |character: char| character.is_ascii_alphanumeric() || "_-.,=%".contains(character);
    if !text.is_empty() && !text.starts_with('=') && text.chars().all(is_safe) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn command_is_safe_to_paste_into_shell() {
        let format_fragment = |fragment| format_command(&link::parse_settings(fragment).unwrap());
        assert_eq!(
            format_fragment("k=4&plain&ignore=it's $x&type.zip=category"),
            r"motley cluster TABLE --k 4 --plain --ignore 'it'\''s $x' --type zip=category"
        );
        assert_eq!(
            format_fragment("where.town=%3DLeeds"),
            "motley cluster TABLE --settings SETTINGS.json"
        );
    }
}
