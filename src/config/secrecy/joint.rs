//! The punctuation ("signs") between a credential's label and what follows it. No list of syntaxes is
//! ever complete, so any run of signs joins the two, unless it ends a sentence.

use crate::base::text::pattern;

/// How firmly the signs say that a value follows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Joint {
    /// `=`, an arrow, a table's bar or the end of a tag. Whatever follows is the value.
    Binding,
    /// A comma between two strings. The next one is the value, unless it is another name.
    List,
    /// A colon, a dash or any other sign. A value may follow, or a sentence.
    Colon,
    /// Only white space.
    Space,
}

pub struct Gap<'a> {
    pub joint: Joint,
    /// The text from the next word on, with its opening quote or bracket.
    pub next: &'a str,
}

impl<'a> Gap<'a> {
    /// Reads the signs that `text` opens with. Returns `None` if they end the label's sentence.
    /// `follows_a_value` says that the label is itself a value, so that a comma starts a new member.
    pub fn read(text: &'a str, follows_a_value: bool) -> Option<Gap<'a>> {
        pattern!(
            SIGNS = r#"(?x) ^ (?: \\* ["'`\]] | &quot; | %2[27] )?
            (?: (?-u:\s) | [=:>|,;.~)}] | <[-=]+ | -+ (?: > | (?-u:\s) ) | [^\x00-\x7f\w]
              | %(?: 2[027cC] | 3[aAdDeE] ) | %25(?: 22 | 3[aAdD] ) | & (?: quot | gt | apos | \#x?[0-9a-fA-F]{2,3} ) ;
              | \\ (?: u00[23][0-9a-fA-F] | x[23][0-9a-fA-F] | t ) )*"#
        );
        pattern!(BINDING = r"(?i-u)[=>|]|\.{4}|3d|&#61|&gt|(?u:[→⇒│＝])");
        pattern!(END = r#"^["'`\]]?(?:[.;](?:\s|$)|[)}]|。)|\n(?:[^\x20\t]|$)"#);
        let signs = SIGNS.find(text)?.as_str();
        // A `~` or `.` that starts a path belongs to the value.
        let signs = if text[signs.len()..].starts_with(['/', '\\']) {
            signs.trim_end_matches(['~', '.'])
        } else {
            signs
        };
        let next = &text[signs.len()..];
        let between = signs.trim_start_matches(['\\', '"', '\'', '`']);
        let joint = match between.trim() {
            _ if next.is_empty() || END.is_match(signs) => return None,
            "" if signs.contains('\n')
                || (signs.is_empty() && !next.starts_with(['(', '[', '{'])) =>
            {
                return None;
            }
            "" if signs.is_empty() => Joint::Colon,
            "" => Joint::Space,
            "," if between.len() == signs.len() => Joint::Space,
            "," if follows_a_value
                && !next.trim_start_matches(['\\', '"', '\'']).starts_with("value") =>
            {
                return None;
            }
            "," => Joint::List,
            _ if BINDING.is_match(signs) => Joint::Binding,
            _ => Joint::Colon,
        };
        Some(Gap { joint, next })
    }
}
