#![no_main]

use mcpwhy::collect::Plugins;
use mcpwhy::{correlate, report};

const NAMES: &[&str] = &[
    "plugin_01/.mcp.json",
    "claude_desktop_config.json",
    ".claude.json",
    "manifest.json",
    "p/.claude-plugin/plugin.json",
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let file = mcpwhy_fuzz::file(NAMES, data);
    let (found, options) = (Plugins::find(std::slice::from_ref(&file), None), Default::default());
    let checked = correlate::author::check(&found, &options);
    mcpwhy_fuzz::print(&report::check::report(&found, &checked, &options));
    mcpwhy_fuzz::diagnose(file);
});
