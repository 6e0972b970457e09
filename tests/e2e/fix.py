"""Answers the questions of `mcpwhy fix`, `probe` and `bundle` through a pseudo-terminal.

Usage: fix.py MCPWHY DEMO_SERVER
"""
import json
import os
import pty
import re
import select
import sys
import tempfile
import termios
import zipfile
from pathlib import Path

MCPWHY, SERVER = (str(Path(argument).resolve()) for argument in sys.argv[1:])
TOKEN = "made-up-token-7c1d"


def converse(home, dialogue, arguments=("fix",)):
    """Gives the exit code and all that was shown. `dialogue` pairs a question's words with the keys to type."""
    process, terminal = pty.fork()
    if process == 0:
        os.chdir(home / "proj")
        os.execve(MCPWHY, [MCPWHY, *arguments], {"HOME": str(home), "TERM": "dumb"})
    shown, answered = "", 0
    while select.select([terminal], [], [], 0.3 if dialogue and dialogue[0][0] in shown[answered:] else 30)[0] or dialogue:
        if not select.select([terminal], [], [], 0)[0]:
            words, keys = dialogue.pop(0)
            assert words in shown[answered:], shown
            answered = len(shown)
            os.write(terminal, keys.encode())
            continue
        try:
            shown += os.read(terminal, 4096).decode()
        except OSError:
            break
    assert not dialogue, shown
    assert termios.tcgetattr(terminal)[3] & termios.ECHO, "the echo was left off"
    return os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]), shown


with tempfile.TemporaryDirectory() as folder:
    home = Path(folder).resolve()
    (home / "proj").mkdir()
    (home / ".claude.json").write_text(json.dumps({"projects": {str(home / "proj"): {"hasTrustDialogAccepted": True}}}))
    shared = home / "proj/.mcp.json"
    shared.write_text(json.dumps({"mcpServers": {"demo": {"command": SERVER, "args": ["--mode", "plain"], "env": {"DEMO_TOKEN": "<your token>"}}}}))

    teams = shared.read_text()
    code, shown = converse(home, [("run this?", "\r")])
    assert code == 1 and '"--mode"' in shown and not (home / "proj/.claude").exists(), shown

    code, shown = converse(home, [("run this?", "y\r"), ("paste DEMO_TOKEN", "half\x03")])
    assert code == 130 and not (home / "proj/.claude").exists(), shown

    code, shown = converse(home, [("run this?", "y\r"), ("paste DEMO_TOKEN", f'"{TOKEN}"\r'), ("this edit?", "\r"), ("Start demo", "\r"), ("Call version", "\r")])
    assert code == 0 and "it starts, and lists" in shown and "Start claude again" in shown and TOKEN not in shown, shown
    assert f'"DEMO_TOKEN": "{TOKEN}"' in (home / ".claude.json").read_text() and shared.read_text() == teams
    assert not (home / ".claude/settings.json").exists() and "edited  demo" in shown, shown
    print(shown)

    code, shown = converse(home, [("Call version", "y\r")], ("probe", "demo"))
    assert code == 1 and "auth-rejected" in shown and TOKEN not in shown, shown
    print(shown)

    # A key of several lines arrives whole, also where the terminal does not mark the paste.
    key = "-----BEGIN KEY-----\n" + "QUJD" * 16 + "\n-----END KEY-----"
    shared.unlink()
    (home / ".claude.json").write_text(json.dumps({"mcpServers": {"demo": {"command": SERVER, "env": {"DEMO_KEY": "${DEMO_KEY}"}}}}))
    (home / ".claude.json").chmod(0o600)
    code, shown = converse(home, [("paste DEMO_KEY", key.replace("\n", "\r") + "\r"), ("this edit?", "\r"), ("Start demo", "n\r")])
    assert code == 0 and json.loads((home / ".claude.json").read_text())["mcpServers"]["demo"]["env"]["DEMO_KEY"] == key, shown

    # A marked paste may be longer than the line that a terminal keeps.
    long_key = "QUJD" * 1500
    (home / ".claude.json").write_text(json.dumps({"mcpServers": {"demo": {"command": SERVER, "env": {"DEMO_KEY": "${DEMO_KEY}"}}}}))
    code, shown = converse(home, [("paste DEMO_KEY", f"\x1b[200~{long_key}\x1b[201~\r"), ("this edit?", "\r"), ("Start demo", "n\r")])
    assert code == 0 and json.loads((home / ".claude.json").read_text())["mcpServers"]["demo"]["env"]["DEMO_KEY"] == long_key, shown

    # A bundle shows the errors of failed calls, and holds them after a yes.
    logs = home / ".cache/claude-cli-nodejs" / re.sub("[^A-Za-z0-9]", "-", str(home / "proj")) / "mcp-logs-demo"
    logs.mkdir(parents=True)
    entries = ["Calling MCP tool: version", "Tool 'version' failed after 0s: the ledger is sealed"]
    (logs / "1.jsonl").write_text("".join(json.dumps({"debug": text, "timestamp": "2026-10-15T09:00:00.000Z"}) + "\n" for text in entries))
    for answer in "yn":
        code, shown = converse(home, [("Keep them", f"{answer}\r")], ("bundle", "--output", f"{answer}.zip"))
        report = zipfile.ZipFile(home / f"proj/{answer}.zip").read("report.txt")
        assert "ledger is sealed" in shown and (b"ledger is sealed" in report) == (answer == "y"), shown
