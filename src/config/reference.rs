//! References in a field's value, in any syntax.

use std::ops::Range;

use crate::base::text::pattern;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Form {
    /// `${NAME}` or `${NAME:-default}`.
    Variable { default: Option<String> },
    /// `${user_config.key}`, which cannot take a default.
    Option { has_default: bool },
    /// Another tool's syntax, such as `$NAME`, `%NAME%` or `${env:NAME}`.
    Foreign,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reference {
    pub span: Range<usize>,
    /// The bare name, or `user_config.key`.
    pub name: String,
    pub form: Form,
    /// Text of the author's own inside the reference, such as a default. It can be a secret.
    pub literal: Option<Range<usize>>,
}

/// `${[hidden]}` is what a bundle has of a key that somebody typed between the braces.
pub fn references(value: &str) -> Vec<Reference> {
    pattern!(
        REFERENCE = r"(?x-u)
          \$\{ (?<variable> [A-Za-z_]\w* | \[hidden\] ) (?: :- (?<default> (?u:[^}])* ) )? \}
        | \$\{ (?<option> user_config\.[\w.-]+? ) (?: :- (?<option_default> (?u:[^}])* ) )? \}
        | \$\{ (?: env | input | secrets | localEnv ) [:.] (?<prefixed> [\w-]+ ) \}
        | \$\{ (?<operated> [A-Za-z_]\w* ) (?: :?[-=?+] | %%? | \#\#? ) (?<operand> (?u:[^}])* ) \}
        | \$\{ \x20* (?<spaced> [A-Za-z_][\w.]* ) \x20* \}
        | \$? \{\{ \x20* (?: (?: env | secrets ) \. )? (?<braced> [A-Za-z_]\w* ) \x20* \}\}
        | \$env: (?<powershell> [A-Za-z_]\w* )
        | \$ (?<bare> [A-Z][A-Z0-9]* (?: _[A-Z0-9]+ )* _ (?: [A-Z][A-Z0-9]* | [0-9] ) | [A-Z]{3,} ) \b
        | % (?<percent> [A-Z][A-Z0-9]* (?: _[A-Z0-9]+ )+ | [A-Z][A-Za-z]{2,} | (?:local)?appdata | userprofile ) %"
    );
    if !value.contains(['$', '%']) && !value.contains("{{") {
        return Vec::new();
    }
    let read = |found: regex::Captures| {
        let span = found.get(0)?.range();
        let name = found.iter().skip(1).flatten().next()?.as_str().to_owned();
        let literal = ["default", "option_default", "operand"]
            .into_iter()
            .find_map(|group| found.name(group));
        let form = if found.name("variable").is_some() {
            Form::Variable { default: literal.map(|default| default.as_str().to_owned()) }
        } else if found.name("option").is_some() {
            Form::Option { has_default: literal.is_some() }
        } else {
            Form::Foreign
        };
        // A password may hold `$` or `%`, so these forms count only where they stand apart.
        let apart = |c: Option<char>| c.is_none_or(|c| " \t\"'=:;,/\\@&?()".contains(c));
        let unbraced = found.name("bare").or(found.name("percent")).is_some();
        let stands_apart = apart(value[..span.start].chars().next_back())
            && apart(value[span.end..].chars().next());
        (!unbraced || stands_apart).then(|| Reference {
            span,
            name,
            form,
            literal: literal.map(|part| part.range()),
        })
    };
    REFERENCE.captures_iter(value).filter_map(read).collect()
}

/// `text` with each reference replaced by what `value_of` gives for it. One that gets nothing stays as written.
pub fn substitute(text: &str, mut value_of: impl FnMut(&Reference) -> Option<String>) -> String {
    let Ok(filled) =
        try_substitute(text, |reference| Ok::<_, std::convert::Infallible>(value_of(reference)));
    filled
}

/// The same, where getting a value can fail. References are taken from left to right.
pub fn try_substitute<E>(
    text: &str,
    mut value_of: impl FnMut(&Reference) -> Result<Option<String>, E>,
) -> Result<String, E> {
    let (mut filled, mut copied) = (String::new(), 0);
    for reference in references(text) {
        if let Some(value) = value_of(&reference)? {
            filled.extend([&text[copied..reference.span.start], &value]);
            copied = reference.span.end;
        }
    }
    Ok(filled + &text[copied..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only(value: &str) -> (String, Form) {
        let found = references(value);
        assert_eq!(found.len(), 1, "{value}");
        (found[0].name.clone(), found[0].form.clone())
    }

    #[test]
    fn a_default_runs_to_the_first_brace() {
        assert_eq!(
            only("${A:-${B}}"),
            ("A".into(), Form::Variable { default: Some("${B".into()) })
        );
        assert_eq!(
            only("${user_config.k}"),
            ("user_config.k".into(), Form::Option { has_default: false })
        );
    }

    #[test]
    fn other_syntaxes_give_the_bare_name() {
        for value in [
            "$KEY",
            "Bearer $KEY",
            "%KEY%",
            "${env:KEY}",
            "${ KEY }",
            "${KEY-d}",
            "${{KEY}}",
            "$env:KEY",
        ] {
            assert_eq!(only(value), ("KEY".into(), Form::Foreign));
        }
    }

    #[test]
    fn passwords_and_encoded_urls_hold_no_reference() {
        for value in [
            "pa$SWORD",
            "$2b$10$ABCDEF",
            "$ECRET123",
            "a%20b%C3%A9",
            "x%ABC%y",
            "100% sure",
            "$/mnt/c",
        ] {
            assert_eq!(references(value), [], "{value}");
        }
    }
}
