"""Follows the `wrap` route, and then `mcpwhy fix`, under the real Claude Code, with the restricted environment of Cowork.

Usage, as root on Linux: claude_code.py MCPWHY NODE_MODULES
NODE_MODULES holds Claude Code and the MCP SDK. Every program gets a scratch home and no network.
"""
import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

TOKEN = "made-up$token-7c1d"
MCPWHY, MODULES = (Path(argument).resolve() for argument in sys.argv[1:])
CLAUDE = next(MODULES.glob("@anthropic-ai/claude-code-linux-*64/claude"))


class Machine:
    def __init__(self, home):
        self.home, self.project, self.printed = home, home / "proj", ""
        for folder in ("proj", "tmp", ".claude"):
            (home / folder).mkdir()
        (home / "node_modules").symlink_to(MODULES)
        shutil.copy(Path(__file__).with_name("server.mjs"), home)
        (home / ".claude/settings.json").write_text(json.dumps({"enabledMcpjsonServers": ["acme"]}))
        (home / ".claude.json").write_text(json.dumps({"projects": {str(self.project): {"hasTrustDialogAccepted": True}}}))

    def configure(self, servers):
        (self.project / ".mcp.json").write_text(json.dumps({"mcpServers": servers}, indent=2))

    def run(self, *command):
        env = {"PATH": "/usr/sbin:/usr/bin:/bin", "HOME": str(self.home), "TMPDIR": str(self.home / "tmp"),
               "CLAUDE_CODE_ENTRYPOINT": "local-agent", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
               "DISABLE_AUTOUPDATER": "1", "ANTHROPIC_BASE_URL": "http://127.0.0.1:18080"}
        offline = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
        done = subprocess.run([*offline, *command], cwd=self.project, env=env, capture_output=True, text=True, timeout=120)
        self.printed += done.stdout + done.stderr
        return done

    def connects(self):
        return "Connected" in self.run(CLAUDE, "mcp", "list").stdout

    def first_finding(self):
        done = self.run(MCPWHY, "--format", "json")
        assert done.returncode == 1, done
        return json.loads(done.stdout)["findings"][0]

    def follow(self, fixes):
        """Does what the fix that uses `wrap` says."""
        fix = next(fix for fix in fixes if "--env-file" in fix)
        _, content, entry = re.findall(r"(?:\n    .*)+", fix)
        file = self.home / re.search(r"Create `~/([\w.-]+\.env)", fix)[1]
        file.write_text(re.sub("<your .*>", TOKEN, content))
        file.chmod(0o600)
        self.configure(json.loads("{" + entry + "}"))
        return file


def main(machine):
    server = [shutil.which("node"), str(machine.home / "server.mjs"), hashlib.sha256(TOKEN.encode()).hexdigest()]
    # The fix would hide a long hash as a possible secret, so a script holds it.
    script = machine.home / "server.sh"
    script.write_text("exec " + " ".join(server))
    machine.configure({"acme": {"command": str(MCPWHY), "args": ["wrap", "--name", "acme", "--", "sh", str(script)],
                                "env": {"ACME_TOKEN": "${ACME_TOKEN}"}}})

    assert not machine.connects(), machine.printed
    finding = machine.first_finding()
    assert [finding[key] for key in ("cause", "basis", "variables")] == ["env-unset", "confirmed", ["ACME_TOKEN"]], finding

    env_file = machine.follow(finding["fixes"])
    assert machine.connects(), machine.printed
    after = machine.run(MCPWHY, "--verbose")
    assert after.returncode == 0, after.stdout

    assert machine.run(MCPWHY, "bundle", "--output", "sent.zip").returncode == 0
    with zipfile.ZipFile(machine.project / "sent.zip") as bundle:
        members = [bundle.read(name) for name in bundle.namelist()]
    files = [file for file in machine.home.rglob("*") if file.is_file() and file != env_file and "node_modules" not in file.parts]
    assert any(file.parent.name == "wrap" for file in files), "no record was written"
    for content in [machine.printed.encode(), *members, *map(Path.read_bytes, files)]:
        assert TOKEN.encode() not in content, content
    print("The server failed, mcpwhy confirmed why, the printed fix worked, and the token stayed in its file.")

    machine.configure({"acme": {"command": f"{server[0]} {server[1]}", "args": server[2:], "env": {"ACME_TOKEN": TOKEN}}})
    assert not machine.connects(), machine.printed
    fixed = machine.run(MCPWHY, "fix", "--yes")
    assert fixed.returncode == 0, fixed
    assert machine.connects(), machine.printed
    print("The server failed again, and worked after nothing but `mcpwhy fix --yes`.")

    script.write_text(f'case "$1" in\n--help) echo "Usage: acme [--headless]";;\n--headless) exec {" ".join(server)};;\n'
                      '*) echo "error: unknown option \'$1\'" >&2; exit 1;;\nesac\n')
    machine.configure({"acme": {"command": "sh", "args": [str(script), "--headles"], "env": {"ACME_TOKEN": TOKEN}}})
    assert not machine.connects(), machine.printed
    tried = machine.run(MCPWHY, "fix", "--yes", "--probe")
    assert tried.returncode == 0 and "works   acme" in tried.stdout, tried
    assert machine.connects(), machine.printed
    print("The server refused a mistyped flag, and worked after `mcpwhy fix --yes --probe`.")


with tempfile.TemporaryDirectory() as folder:
    main(Machine(Path(folder).resolve()))
