//! Edits of a JSON text that change only their own bytes.
//!
//! They work on the spans of [`Json`], which builds no tree: `~/.claude.json` can be very large.

use std::ops::Range;

use serde_json::Value;

use super::Json;

/// The keys from the top of a file down to a value. A number stands for an item of a list.
pub type Keys = Vec<String>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Edit {
    /// Objects on the way are made where they are missing.
    Set(Keys, Value),
    /// The same for a value that is moved, and keeps its text.
    SetText(Keys, String),
    Remove(Keys),
    Rename(Keys, String),
    /// Strings go into a list, before this index or at its end.
    Insert(Keys, usize, Vec<String>),
}

impl Edit {
    pub fn keys(&self) -> &[String] {
        let (Edit::Set(keys, _)
        | Edit::SetText(keys, _)
        | Edit::Remove(keys)
        | Edit::Rename(keys, _)
        | Edit::Insert(keys, ..)) = self;
        keys
    }

    /// The same edit inside the value that `above` leads to.
    pub fn under(mut self, above: &[String]) -> Edit {
        let (Edit::Set(keys, _)
        | Edit::SetText(keys, _)
        | Edit::Remove(keys)
        | Edit::Rename(keys, _)
        | Edit::Insert(keys, ..)) = &mut self;
        keys.splice(0..0, above.iter().cloned());
        self
    }

    /// Nothing where the text has no place for it.
    pub fn apply(&self, text: &str) -> Option<String> {
        let root = Json::parse(text).ok()?;
        let style = Style::of(text);
        let (span, new) = match self {
            Edit::Set(keys, value) => {
                style.set(root, keys, &|indent| style.written(value, indent))?
            }
            Edit::SetText(keys, raw) => {
                style.set(root, keys, &|_| raw.lines().collect::<Vec<_>>().join(style.line_end))?
            }
            Edit::Remove(keys) => match removal(root, keys) {
                Some(span) => (span, String::new()),
                None => return Some(text.to_owned()),
            },
            Edit::Rename(keys, name) => {
                let (old, above) = keys.split_last()?;
                let object = find(root, above).filter(|object| object.get(name).is_none())?;
                (object.member(old)?.key.span(), Value::from(&**name).to_string())
            }
            Edit::Insert(keys, index, words) => match find(root, keys) {
                Some(list) => style.insert(list, *index, words)?,
                None => return Edit::Set(keys.clone(), words.clone().into()).apply(text),
            },
        };
        let edited = [&text[..span.start], &new, &text[span.end..]].concat();
        Json::parse(&edited).is_ok().then_some(edited)
    }
}

pub fn find<'a>(root: Json<'a>, keys: &[String]) -> Option<Json<'a>> {
    keys.iter().try_fold(root, |json, key| match json.is_array() {
        true => json.items().get(key.parse::<usize>().ok()?).copied(),
        false => json.get(key),
    })
}

/// A member or an item with one of the commas beside it.
fn removal(root: Json, keys: &[String]) -> Option<Range<usize>> {
    let (name, above) = keys.split_last()?;
    let object = find(root, above)?;
    if object.is_array() {
        let (items, index) = (object.items(), name.parse::<usize>().ok()?);
        let own = items.get(index)?.span();
        let next = items.get(index + 1).map(|next| own.start..next.span().start);
        return next
            .or_else(|| Some(items.get(index.checked_sub(1)?)?.span().end..own.end))
            .or(Some(own));
    }
    let own = object.member(name)?;
    let (start, end) = (own.key.span().start, own.value.span().end);
    let (members, overridden) = object.members_and_overridden();
    let all = || members.iter().chain(&overridden);
    let next = all().map(|member| member.key.span().start).filter(|at| *at > start).min();
    let previous = all().map(|member| member.value.span().end).filter(|at| *at < end).max();
    Some(match (next, previous) {
        (Some(next), _) => start..next,
        (None, Some(previous)) => previous..end,
        (None, None) => object.span().start + 1..object.span().end - 1,
    })
}

/// How a file is laid out, so that new text looks like the rest.
struct Style<'a> {
    text: &'a str,
    line_end: &'static str,
    /// One level of indentation.
    step: &'a str,
}

type Splice = (Range<usize>, String);

impl<'a> Style<'a> {
    fn of(text: &'a str) -> Style<'a> {
        let step = text.lines().map(indent_of).find(|indent| !indent.is_empty());
        Style {
            text,
            line_end: if text.contains("\r\n") { "\r\n" } else { "\n" },
            step: step.unwrap_or("  "),
        }
    }

    fn indent_at(&self, offset: usize) -> &'a str {
        indent_of(&self.text[self.text[..offset].rfind('\n').map_or(0, |at| at + 1)..])
    }

    /// The white space before a member or an item, for the next one to have too.
    fn gap_before(&self, offset: usize) -> &'a str {
        let gap = &self.text[self.text[..offset].trim_end().len()..offset];
        if gap.contains('\n') { gap } else { " " }
    }

    fn written(&self, value: &Value, indent: &str) -> String {
        match value {
            Value::Object(members) if !members.is_empty() => {
                let inner = format!("{indent}{}", self.step);
                let member = |(key, value): (&String, &Value)| {
                    format!("{}: {}", Value::from(&**key), self.written(value, &inner))
                };
                self.object(members.iter().map(member).collect(), indent)
            }
            Value::Array(items) => {
                format!("[{}]", items.iter().map(Value::to_string).collect::<Vec<_>>().join(", "))
            }
            _ => value.to_string(),
        }
    }

    fn object(&self, members: Vec<String>, indent: &str) -> String {
        let gap = format!("{}{indent}{}", self.line_end, self.step);
        format!("{{{gap}{}{}{indent}}}", members.join(&format!(",{gap}")), self.line_end)
    }

    /// `"a": { "b": value }` for the keys `a` and `b`.
    fn member(
        &self,
        key: &str,
        below: &[String],
        value: &dyn Fn(&str) -> String,
        indent: &str,
    ) -> String {
        let value = match below.split_first() {
            Some((next, rest)) => self.object(
                vec![self.member(next, rest, value, &format!("{indent}{}", self.step))],
                indent,
            ),
            None => value(indent),
        };
        format!("{}: {value}", Value::from(key))
    }

    fn set(&self, json: Json, keys: &[String], value: &dyn Fn(&str) -> String) -> Option<Splice> {
        let indent = self.indent_at(json.span().start);
        let Some((key, below)) = keys.split_first() else {
            return Some((json.span(), value(indent)));
        };
        if let Some(inner) = find(json, &keys[..1]) {
            return self.set(inner, below, value);
        }
        json.is_object().then_some(())?;
        Some(match json.members().into_iter().max_by_key(|member| member.key.span().start) {
            Some(last) => {
                let (start, end) = (last.key.span().start, last.value.span().end);
                (
                    end..end,
                    format!(
                        ",{}{}",
                        self.gap_before(start),
                        self.member(key, below, value, self.indent_at(start))
                    ),
                )
            }
            None => (
                json.span(),
                self.object(
                    vec![self.member(key, below, value, &format!("{indent}{}", self.step))],
                    indent,
                ),
            ),
        })
    }

    fn insert(&self, list: Json, index: usize, words: &[String]) -> Option<Splice> {
        let items = list.is_array().then(|| list.items())?;
        let Some(neighbour) = items.get(index).or(items.last()).map(|item| item.span()) else {
            return Some((list.span(), self.written(&words.into(), "")));
        };
        let (gap, words) =
            (self.gap_before(neighbour.start), words.iter().map(|word| Value::from(&**word)));
        Some(match index < items.len() {
            true => (
                neighbour.start..neighbour.start,
                words.map(|word| format!("{word},{gap}")).collect(),
            ),
            false => {
                (neighbour.end..neighbour.end, words.map(|word| format!(",{gap}{word}")).collect())
            }
        })
    }
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn keys(path: &[&str]) -> Keys {
        path.iter().map(|key| (*key).to_owned()).collect()
    }

    #[test]
    fn new_text_is_laid_out_like_the_rest() {
        let edited = Edit::Set(keys(&["a", "env", "K"]), "v".into())
            .apply("{\r\n\t\"a\": {\r\n\t\t\"b\": 1\r\n\t}\r\n}");
        assert_eq!(
            edited.unwrap(),
            "{\r\n\t\"a\": {\r\n\t\t\"b\": 1,\r\n\t\t\"env\": {\r\n\t\t\t\"K\": \"v\"\r\n\t\t}\r\n\t}\r\n}"
        );
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn an_edit_changes_nothing_else(
            env in prop::collection::btree_map("[A-C]", ".{0,8}", 0..3),
            args in prop::collection::vec(".{0,8}", 0..3),
            (key, word, index) in ("[A-D]", ".{0,8}", 0..3usize),
            (layout, kind) in (0..3, 0..3),
        ) {
            let mut config = json!({ "before": [1.5, word], "s": { "args": args, "env": env }, "after": {} });
            let text = if layout == 0 { config.to_string() } else { format!("{config:#}\n") };
            let text = if layout == 2 { text.replace('\n', "\r\n") } else { text };
            let entry = &mut config["s"];
            let edit = match kind {
                0 => {
                    entry["env"][&key] = word.clone().into();
                    Edit::Set(keys(&["s", "env", &key]), word.into())
                }
                1 => {
                    entry["env"].as_object_mut().unwrap().shift_remove(&key);
                    Edit::Remove(keys(&["s", "env", &key]))
                }
                _ => {
                    entry["args"].as_array_mut().unwrap().insert(index.min(args.len()), word.clone().into());
                    Edit::Insert(keys(&["s", "args"]), index, vec![word])
                }
            };
            let edited = edit.apply(&text).unwrap();
            prop_assert_eq!(serde_json::from_str::<Value>(&edited).unwrap().to_string(), config.to_string());
            let own = find(Json::parse(&text).unwrap(), &edit.keys()[..2]).unwrap().span();
            prop_assert!(edited.starts_with(&text[..own.start]) && edited.ends_with(&text[own.end..]));
            prop_assert!(layout != 2 || edited.matches('\n').count() == edited.matches("\r\n").count());
        }
    }
}
