//! Reading fields out of lines that may be cut short or garbled.

use std::borrow::Cow;

pub fn start(bytes: &[u8], length: usize) -> &[u8] {
    &bytes[..bytes.len().min(length)]
}

/// Converts bytes to text. This is several times faster than `String::from_utf8_lossy`.
#[inline]
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0
}

#[inline]
pub fn holds(bytes: &[u8], needle: &str) -> bool {
    after(bytes, needle).is_some()
}

/// What follows the first `needle`.
#[inline]
pub fn after<'a>(bytes: &'a [u8], needle: &str) -> Option<&'a [u8]> {
    // The texts are short, so building a searcher would cost more than it saves.
    let mut candidates = memchr::memchr_iter(*needle.as_bytes().first()?, bytes);
    candidates.find_map(|at| bytes[at..].strip_prefix(needle.as_bytes()))
}

/// Decodes the JSON string that `bytes` starts with. If the string is cut short, returns the part that is
/// there.
pub fn json_string(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let quoted = bytes.trim_ascii_start();
    let body = quoted.strip_prefix(b"\"")?;
    let (mut end, mut escaped) = (0, false);
    loop {
        match body.get(end..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
            Some(at) if body[end + at] == b'\\' => (end, escaped) = (end + at + 2, true),
            Some(at) => break end += at,
            None => break end = body.len(),
        }
    }
    let raw = text(&body[..end]);
    if !escaped {
        return Some(raw);
    }
    if let Some(Ok(whole)) = quoted.get(..end + 2).map(serde_json::from_slice) {
        return Some(Cow::Owned(whole));
    }
    // The cut may have fallen inside an escape, or between the two of a surrogate pair.
    let decode = |cut| {
        serde_json::from_str(&format!("\"{}\"", raw.get(..raw.len().checked_sub(cut)?)?)).ok()
    };
    Some((0..12).find_map(decode).map_or_else(|| raw.clone(), Cow::Owned))
}

/// Returns the JSON string that follows `key`. Pass `key` with its quotes and colon, as in `"name":`.
pub fn json_field<'a>(bytes: &'a [u8], key: &str) -> Option<Cow<'a, str>> {
    json_string(after(bytes, key)?)
}

/// The text between `open` and the next `close`.
#[inline]
pub fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    let rest = &text[position(text, open)? + open.len()..];
    Some(&rest[..position(rest, close)?])
}

/// As `str::find`, without its cost of building a searcher.
#[inline]
pub fn position(text: &str, needle: &str) -> Option<usize> {
    Some(text.len() - after(text.as_bytes(), needle)?.len() - needle.len())
}

/// As `str::split_once`, without its cost of building a searcher.
#[inline]
pub fn split_once<'a>(text: &'a str, needle: &str) -> Option<(&'a str, &'a str)> {
    let at = position(text, needle)?;
    Some((&text[..at], &text[at + needle.len()..]))
}

/// Whether `text` starts with any of `heads`. It is inlined so that the comparisons are with constants.
#[inline(always)]
pub fn opens(text: &[u8], heads: &[&str]) -> bool {
    heads
        .iter()
        .map(|head| head.as_bytes())
        .any(|head| head.first() == text.first() && text.starts_with(head))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_that_is_cut_short_gives_its_start() {
        assert_eq!(json_string(br#""a\"b\n", "c""#).unwrap(), "a\"b\n");
        assert_eq!(json_string(br#""a\nb\u30"#).unwrap(), "a\nb");
        assert_eq!(json_string(br#""a\"#).unwrap(), "a");
    }
}
