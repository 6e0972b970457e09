#![no_main]

use mcpwhy::config::secrecy::{self, Secret};
use mcpwhy::report::message;
use mcpwhy::report::redact::{Redactor, Users};

/// Holds a character that no mask does, so it cannot arise from masking.
const SECRET: &str = "zq§ two/words7";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (before, after) = text.split_once('\n').unwrap_or((text, ""));
    let planted = Secret::credential(SECRET);
    let redactor = Redactor::new(secrecy::secrets(text).into_iter().chain([planted]), [])
        .hiding(Users::default());
    let line = format!("{before}{SECRET}{after}");
    for masked in
        [redactor.show(&message::log_text(None, &line)), redactor.show(&message::name(&line))]
    {
        assert!(text.contains("words") || !masked.contains("words7"), "{masked:?}");
        assert!(!masked.contains(char::is_control));
    }
    assert_eq!(secrecy::mask(text).matches('\n').count(), text.matches('\n').count());
});
