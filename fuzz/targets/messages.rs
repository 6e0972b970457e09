#![no_main]

use mcpwhy::config::Json;
use mcpwhy::launch::probe::{EventStream, Message, answer};
use mcpwhy::rules::hosts::{Host, tools};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut stream = data;
    EventStream::new(&mut stream).for_each(drop);
    let text = String::from_utf8_lossy(data);
    let _ = Message::parse(&text).map(Message::is_request);
    let _ = Json::parse(&text).map(|tool| tools::why_withheld(Host::ClaudeCode, "a", tool));
    answer::read(Ok(text.into_owned()));
});
