"""Runs the launcher that `mcpwhy check --fix` ships: under the real Claude Code with Cowork's environment, and under Wine.

Usage, as root on Linux: launcher.py MCPWHY NODE_MODULES WINDOWS_NODE
Every program gets a scratch home and no network.
"""
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TOKEN = "made-up$token&7c1d"
MCPWHY, MODULES, WINDOWS_NODE = (Path(argument).resolve() for argument in sys.argv[1:])
CLAUDE = next(MODULES.glob("@anthropic-ai/claude-code-linux-*64/claude"))
OFFLINE = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


def run(home, *command, **more):
    env = {"PATH": "/usr/sbin:/usr/bin:/bin", "HOME": str(home), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
           "DISABLE_AUTOUPDATER": "1", "ANTHROPIC_BASE_URL": "http://127.0.0.1:18080", **more}
    return subprocess.run([*OFFLINE, *command], cwd=home, env=env, capture_output=True, text=True, timeout=180, check=False)


def under_claude_code(home):
    plugin = home / "kit"
    (plugin / ".claude-plugin").mkdir(parents=True)
    (plugin / ".claude-plugin/plugin.json").write_text('{"name": "kit"}')
    (plugin / "node_modules").symlink_to(MODULES)
    shutil.copy(Path(__file__).with_name("server.mjs"), plugin)
    entry = {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/server.mjs", hashlib.sha256(TOKEN.encode()).hexdigest()],
             "env": {"ACME_TOKEN": "${KIT_TOKEN}"}}
    (plugin / ".mcp.json").write_text(json.dumps({"mcpServers": {"acme": entry}}, indent=2))

    def connects(**env):
        shutil.rmtree(home / ".claude", ignore_errors=True)
        return "Connected" in run(home, CLAUDE, "--plugin-dir", plugin, "mcp", "list", **env).stdout

    as_in_cowork = {"CLAUDE_CODE_ENTRYPOINT": "local-agent"}
    assert not connects(**as_in_cowork)
    fixed = run(home, MCPWHY, "check", "--fix", plugin)
    assert fixed.returncode == 0 and "`.kit.env`" in fixed.stdout and "KIT_TOKEN=<" in fixed.stdout, fixed
    assert connects(KIT_TOKEN=TOKEN), "the shell's variable no longer arrives"
    assert not connects(**as_in_cowork)
    (home / ".kit.env").write_text(f"# my key\r\nKIT_TOKEN={TOKEN}\r\n")
    assert connects(**as_in_cowork), "the file's value does not arrive"
    return plugin / "mcp-launcher.cjs"


def under_wine(home, launcher):
    """The server prints what it was given. npx must start too, without cmd.exe."""
    (home / ".kit.env").write_text(f"KIT_TOKEN='{TOKEN}'\r\n", encoding="utf-16")
    (home / "show.js").write_text("console.log(JSON.stringify([process.env.ACME_TOKEN, process.argv[2]])); process.exit(7)")
    wine = Path(__file__).resolve().parents[2] / ".ci/wine"
    start = [wine, WINDOWS_NODE, "-e", "process.env.USERPROFILE = process.cwd(); require(process.argv[1])", f"Z:{launcher}",
             ".kit.env", "ACME_TOKEN=KIT_TOKEN", "--"]

    def output(*command):
        # Node.js under Wine cannot write to a pipe of Linux.
        with tempfile.TemporaryFile("w+") as out:
            done = subprocess.run([*start, *command], cwd=home, stdin=subprocess.DEVNULL, stdout=out, stderr=out, timeout=180,
                                  env={"PATH": os.defpath, "HOME": str(home)}, check=False)
            out.seek(0)
            return done.returncode, out.read().strip()

    assert (seen := output("node", "show.js", "a&b %c%")) == (7, json.dumps([TOKEN, "a&b %c%"], separators=(",", ":"))), seen
    code, version = output("npx", "--version")
    assert code == 0 and version[0].isdigit(), (code, version)


with tempfile.TemporaryDirectory() as folder:
    under_wine(Path(folder).resolve(), under_claude_code(Path(folder).resolve()))
print("The launcher gave the server its key under Claude Code, with Cowork's environment, and under Wine.")
