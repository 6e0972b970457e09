#![no_main]

const NAMES: &[&str] = &[
    "plugin_01/.mcp.json",
    "claude_desktop_config.json",
    ".claude.json",
    "manifest.json",
    "p/.claude-plugin/plugin.json",
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let file = mcpwhy_fuzz::file(NAMES, data);
    mcpwhy_fuzz::print(&mcpwhy::check::check(std::slice::from_ref(&file), &Default::default()));
    mcpwhy_fuzz::diagnose(file);
});
