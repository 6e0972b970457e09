"""Builds the packages, and uses each outside the checkout: through npx, as Claude Code's plugin, and as Desktop's extension.

Usage, as root on Linux: packages.py MCPWHY NODE_MODULES
NODE_MODULES holds Claude Code, mcpb and the MCP SDK. Every program gets a scratch home, and only loopback.
"""
import base64
import hashlib
import json
import os
import platform
import pty
import re
import select
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

if "IS_OFFLINE" not in os.environ:
    os.execvp("unshare", ["unshare", "-n", "sh", "-c", 'ip link set lo up && IS_OFFLINE=1 exec "$@"', "-", sys.executable, *sys.argv])

ROOT = Path(__file__).resolve().parents[2]
MCPWHY, MODULES = (Path(argument).resolve() for argument in sys.argv[1:])
CLAUDE = next(MODULES.glob("@anthropic-ai/claude-code-linux-*64/claude"))
PLATFORM = "linux-x64" if platform.machine() == "x86_64" else "linux-arm64"
PATH = f"{MODULES}/.bin:{Path(shutil.which('node')).parent}:/usr/bin:/bin"
REGISTRY, KEY = "http://127.0.0.1:18088", "made-up-key-for-nobody"
CRASHING = {"command": "node", "args": ["server.js"]}


class Home:
    def __init__(self, folder, servers):
        self.folder, self.project = folder, folder / "proj"
        self.project.mkdir(parents=True)
        (self.project / "server.js").write_text('require("left-pad");')
        self.env = {"HOME": str(folder), "PATH": PATH, "TERM": "xterm", "ANTHROPIC_API_KEY": KEY, "DISABLE_AUTOUPDATER": "1",
                    "ANTHROPIC_BASE_URL": REGISTRY, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        (folder / ".npmrc").write_text(f"registry={REGISTRY}\naudit=false\nfund=false\nupdate-notifier=false\n")
        (folder / ".claude.json").write_text(json.dumps({
            "mcpServers": servers, "hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [KEY[-20:]]},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}}}))

    def run(self, *command, exits=0):
        done = subprocess.run(command, cwd=self.project, env=self.env, capture_output=True, text=True, timeout=180)
        assert done.returncode == exits, done
        return done.stdout

    def screen_of_claude(self, wanted, seconds):
        """Starts Claude Code on a terminal and types nothing. Gives what it showed, without spaces."""
        process, terminal = pty.fork()
        if process == 0:
            os.chdir(self.project)
            os.execve(CLAUDE, [CLAUDE], self.env)
        shown, raw, deadline = "", b"", time.monotonic() + seconds
        while wanted not in shown and time.monotonic() < deadline:
            if select.select([terminal], [], [], 0.2)[0]:
                raw += os.read(terminal, 65536)
                shown = re.sub(r"\x1b\[[0-9;?<>]*[A-Za-z]|\s", "", raw.decode(errors="replace"))
        os.killpg(process, signal.SIGKILL)
        os.waitpid(process, 0)
        return shown


class Registry(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        """npm may ask for a tarball at NAME/-/FILE."""
        return super().translate_path(path.rpartition("/")[2])

    def log_message(self, *_):
        pass


def serve_as_registry(dist):
    for tarball in dist.glob("*.tgz"):
        with tarfile.open(tarball) as archive:
            manifest = json.load(archive.extractfile("package/package.json"))
        assert "scripts" not in manifest, manifest
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(tarball.read_bytes()).digest()).decode()
        name, version = manifest["name"], manifest["version"]
        release = {**manifest, "dist": {"tarball": f"{REGISTRY}/{tarball.name}", "integrity": integrity}}
        (dist / name).write_text(json.dumps({"name": name, "dist-tags": {"latest": version}, "versions": {version: release}}))
    server = ThreadingHTTPServer(("127.0.0.1", 18088), partial(Registry, directory=dist))
    threading.Thread(target=server.serve_forever, daemon=True).start()


def through_npx(home, dist):
    shutil.copytree(ROOT / "sample-logs/cowork-auth-failure", home.project / "sample")
    (home.project / "package.json").write_text("{}")
    home.run("npm", "install", "--offline", *dist.glob("*.tgz"))
    assert "env-not-expanded" in home.run("npx", "--no", "mcpwhy", "sample", exits=1)
    home.run("npx", "--no", "mcpwhy", "no-such-file", exits=2)
    launcher = home.project / "node_modules/.bin/mcpwhy"
    with subprocess.Popen([launcher, "serve"], env=home.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(b'{"jsonrpc":"2.0","id":1,"method":"ping"}\n')
        server.stdin.flush()
        server.stdout.readline()
        server.terminate()
        assert server.wait(10) == -signal.SIGTERM
    shutil.rmtree(home.project / f"node_modules/mcpwhy-{PLATFORM}")
    refusal = subprocess.run([launcher], env=home.env, capture_output=True, text=True)
    assert refusal.returncode == 2 and f"no binary for {PLATFORM}" in refusal.stderr, refusal
    print("The tarballs installed offline, and npx diagnosed the sample.")


def out_of_npx_cache(home):
    shown = home.run("npx", "-y", "mcpwhy", "--verbose", exits=1)
    assert "mcpwhy wrap" in shown and "_npx" not in shown, shown
    print("No printed entry named npx's cache.")


def install_plugin(home, marketplace):
    home.run(CLAUDE, "plugin", "marketplace", "add", marketplace)
    home.run(CLAUDE, "plugin", "install", "mcpwhy@mcpwhy")
    assert re.search("plugin:mcpwhy:mcpwhy.*Connected", listed := home.run(CLAUDE, "mcp", "list")), listed


def as_plugin_from_npm(home):
    catalogue = json.loads((ROOT / "packaging/marketplace.json").read_text())
    catalogue["plugins"][0]["source"] = {"source": "npm", "package": "mcpwhy", "registry": REGISTRY}
    (home.folder / "market/.claude-plugin").mkdir(parents=True)
    (home.folder / "market/.claude-plugin/marketplace.json").write_text(json.dumps(catalogue))
    install_plugin(home, home.folder / "market")
    shutil.rmtree(home.folder / ".cache/claude-cli-nodejs")
    shown = home.screen_of_claude("Type/mcpwhy", 60)
    assert "left-pad" in shown and "module-not-found" in shown, shown
    print("The plugin installed from a registry, and showed a crash's cause with nothing typed.")


def as_plugin_from_archive(home, dist):
    home.run("tar", "-xzf", next(dist.glob("mcpwhy-plugin-*.tar.gz")), "-C", home.folder)
    plugin = home.folder / "mcpwhy-plugin"
    assert "error TS" not in (validated := home.run(CLAUDE, "plugin", "validate", plugin / ".claude-plugin/plugin.json")), validated
    home.run(MCPWHY, "check", plugin)
    install_plugin(home, plugin)
    assert "Type/mcpwhy" not in home.screen_of_claude("Type/mcpwhy", 8)
    print("The plugin installed from its archive, passed `check`, and was silent with no failing server.")


def as_extension(home, dist):
    folder = home.folder / "extension"
    zipfile.ZipFile(next(dist.glob("*.mcpb"))).extractall(folder)  # This drops the execute bits, as Desktop has been seen to.
    home.run("mcpb", "validate", folder / "manifest.json")
    home.run(MCPWHY, "check", folder)
    (home.folder / "node_modules").symlink_to(MODULES)
    entry = json.loads((folder / "manifest.json").read_text())["server"]["mcp_config"]
    words = [word.replace("${__dirname}", str(folder)) for word in (entry["command"], *entry["args"])]
    home.run(CLAUDE, "mcp", "list")
    answer = home.run("node", shutil.copy(Path(__file__).with_name("ask.mjs"), home.folder), *words)
    assert "module-not-found" in answer and "left-pad" in answer, answer
    print("The extension is valid, passed `check`, and answered under the SDK's client.")


with tempfile.TemporaryDirectory() as scratch:
    scratch = Path(scratch).resolve()
    dist, binary = scratch / "dist", scratch / "mcpwhy"
    subprocess.run(["strip", "-o", binary, MCPWHY], check=True)
    Home(scratch / "builder", {}).run("node", ROOT / "packaging/build.cjs", dist, f"{PLATFORM}={binary}")
    through_npx(Home(scratch / "npx", {}), dist)
    serve_as_registry(dist)
    out_of_npx_cache(Home(scratch / "cache", {"acme": {"command": "sh", "env": {"ACME_TOKEN": "${ACME_TOKEN}"}}}))
    as_plugin_from_npm(Home(scratch / "npm", {"acme": CRASHING}))
    as_plugin_from_archive(Home(scratch / "archive", {}), dist)
    as_extension(Home(scratch / "desktop", {"acme": CRASHING}), dist)
