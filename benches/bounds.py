#!/usr/bin/env python3
"""Measures mcpwhy against its speed and memory bounds, on logs that this script generates.

Usage: benches/bounds.py [--bin target/release/mcpwhy] [--only TEXT] [--real FOLDER]
Needs Linux, ripgrep, GNU grep, GNU time, Node.js, and 4 GB in the temporary folder. Exits 1 if a bound is missed.
"""
import argparse
import itertools
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MB = 1024 * 1024
RUNS = 7
SAFELIST = "outside the MCP stdio safelist"
PHRASES = [SAFELIST] + """does not fill in for plugin servers|user_config is not supported|reserved variable name
Server disconnected|closed unexpectedly|Connection closed|Request timed out|is not valid JSON|Cannot find module
No module named|command not found|is not recognized as|No such file or directory|Permission denied|EADDRINUSE
ECONNREFUSED|ENOTFOUND|spawn npx ENOENT|401 Unauthorized|403 Forbidden|Invalid API key|Authentication failed
Bad credentials|token expired|API key not set|environment variable is required|Missing environment variables
Needs authentication|Pending approval|Please authorize|local issuer certificate|self-signed certificate
npm error 404|Unsupported engine|Unexpected token|Failed to connect to|Failed to spawn|invalid_grant
Read-only file system""".replace("\n", "|").split("|")
WORDS = """the a of to and in is that for it with as was on be at by this from or have are but which project
morning river garden letter window market answer travel bridge season yellow quickly between children history
music number often paper question simple table under water young""".split()
WARNING = ('[warn] [PluginMcpHostConfig] Plugin "plugin_01Bench" server "testmo": config references environment '
           f"variables {SAFELIST}: TESTMO_API_TOKEN — left unexpanded")
rng = random.Random(1)


def prose(words: int) -> str:
    return " ".join(rng.choices(WORDS, k=words))


# Most of a debug log is in these words. The time that `rg` takes depends on them.
OTHER_BUSINESS = """Invalid regex pattern in hook matcher: {}|Skill prompt: showing "{}" (userFacingName: "{}")|Stream started - received first chunk
Found 0 hook matchers in settings|Matched 0 unique hooks for query "{}" (0 before deduplication)|executePreToolHooks called for tool: Read
Writing to temp file: /Users/me/.claude/todos/{}.json.tmp.4711|Renaming /Users/me/.claude.json.tmp.4711 to /Users/me/.claude.json
File /Users/me/{}/{}.md written atomically|Preserving file permissions: 100644|Getting matching hook commands for PostToolUse with query: Bash
[API:auth] OAuth token check starting|Hooks: checkForNewResponses returning 0 responses|LSP Diagnostics: Checking registry - 0 pending""".replace("\n", "|").split("|")
FILLER = [rng.choice(OTHER_BUSINESS).format(prose(1), prose(1)) for _ in range(1000)]


def server_log(size: int) -> bytes:
    """One start, then tool calls with results of up to 10 KB, some stderr, and a refusal now and then."""
    def entry(text: str) -> str:
        return f"2026-10-15T09:00:{rng.randrange(60):02}.{rng.randrange(1000):03}Z [testmo] [info] {text} {{ metadata: undefined }}\n"

    def rpc(side: str, message: dict) -> str:
        return entry(f"Message from {side}: {json.dumps(message, separators=(',', ':'))}")

    parts = [entry("Initializing server..."), rpc("client", {"method": "initialize", "id": 0}),
             rpc("server", {"jsonrpc": "2.0", "id": 0, "result": {"protocolVersion": "2025-06-18"}})]
    total = 0
    while total < size:
        call = len(parts)
        result = {"content": [{"type": "text", "text": prose(rng.choice([20, 100, 400, 1800]))}]}
        if rng.random() < 0.002:
            result = {"content": [{"type": "text", "text": "401 Unauthorized"}], "isError": True}
        parts.append(rpc("client", {"method": "tools/call", "params": {"name": "get", "arguments": {"q": prose(8)}}, "jsonrpc": "2.0", "id": call})
                     + (f"fetched {prose(10)}\n" if rng.random() < 0.2 else "")
                     + rpc("server", {"jsonrpc": "2.0", "id": call, "result": result}))
        total += len(parts[-1])
    return "".join(parts).encode()


def main_log(size: int) -> bytes:
    """A start with its warning and connections for every 2,000 lines of other matters, 8% of them warnings."""
    parts, total = [], 0
    while total < size:
        at = f"2026-10-15 09:{rng.randrange(60):02}:{rng.randrange(60):02}"
        lines = [f"{at} [info] Starting app {{\n  appVersion: '2.19675.0',\n  platform: 'win32'\n}}", f"{at} {WARNING}"]
        for key in ("plugin:testmo-tools:testmo", "notes"):
            lines += [f"{at} [info] [LocalMcpServerManager] Connecting to {key}", f"{at} [info] [LocalMcpServerManager] Connected to {key} (12 tools)"]
        lines += [f"{at} [{'warn' if rng.random() < 0.08 else 'info'}] [{rng.choice(['CCD', 'IdleManager', 'updater'])}] {prose(rng.randrange(6, 30))}"
                  for _ in range(2000)]
        parts.append("\n".join(lines) + "\n")
        total += len(parts[-1])
    return "".join(parts).encode()


def code_log(number: int) -> bytes:
    lines = ["Starting connection with timeout of 30000ms", "Successfully connected (transport: stdio) in 98ms",
             'Connection established with capabilities: {"hasTools":true,"hasPrompts":false,"hasResources":false}',
             "Calling MCP tool: get", "Tool 'get' completed successfully in 2ms", "Sending SIGINT to MCP server process",
             "MCP server process exited cleanly"]
    if number % 50 == 0:
        lines[1:] = ["Server stderr: Error: Cannot find module 'zod'", "Connection failed after 44ms (CONNECTION_CLOSED): Connection closed"]
    at = f"2026-10-{1 + number % 28:02}T{number % 24:02}:{number % 60:02}:00"
    return "".join(json.dumps({"debug": text, "timestamp": f"{at}.{i:03}Z", "sessionId": f"{number:036}", "cwd": "/p"}, separators=(",", ":")) + "\n"
                   for i, text in enumerate(lines)).encode()


def session() -> Iterator[str]:
    """What a debug log says of its servers: a quarter of the starts fail, and a few calls do."""
    for server in rng.sample(WORDS, 3):
        said = [": Starting connection with timeout of 30000ms"]
        if rng.random() < 0.25:
            error = rng.choice([f"Error: Cannot find module '{prose(1)}'", f"{prose(1).upper()}_API_KEY environment variable is required",
                                f"connect ECONNREFUSED 127.0.0.1:{rng.randrange(3000, 9000)}", f"Invalid content type: {prose(150)}", prose(12)])
            said += [f" Server stderr: {error}", f": Connection failed after {rng.randrange(5000)}ms: MCP error -32000: Connection closed"]
        else:
            said += [f" Server stderr: {prose(10)}", f": Successfully connected to stdio server in {rng.randrange(5000)}ms",
                     ': Connection established with capabilities: {"hasTools":true,"hasPrompts":false,"hasResources":false}']
            for _ in range(rng.randrange(5)):
                outcome = f"failed after 0s: {prose(12)}" if rng.random() < 0.07 else f"completed successfully in {rng.randrange(900)}ms"
                said += [": Calling MCP tool: get", *[f" Server stderr: {prose(10)}"] * rng.randrange(2), f": Tool 'get' {outcome}"]
        yield from (f'[{"DEBUG" if text[0] == ":" else "ERROR"}] MCP server "{server}"{text}' for text in said)


def debug_log(size: int, about_servers: Iterator[str]) -> bytes:
    """Lines of about 99 bytes: 1.6% name a server, 12% continue an entry, and 1.5% are other errors."""
    lines, total = [], 0
    while total < size:
        at, kind = f"2026-10-15T09:{len(lines) // 60000 % 60:02}:{len(lines) // 1000 % 60:02}.{len(lines) % 1000:03}Z", rng.random()
        if kind < 0.016:
            lines.append(f"{at} {next(about_servers)}\n")
        elif kind < 0.136 and lines:
            lines.append(f"    {rng.choice(FILLER)}\n")
        else:
            lines.append(f"{at} [{'ERROR' if kind < 0.151 else 'DEBUG'}] {rng.choice(FILLER)}\n")
        total += len(lines[-1])
    return "".join(lines).encode()


def troubled_logs() -> dict[str, tuple[str, str, Callable[[], str]]]:
    """For each kind of trouble: its file, how the log starts, and what repeats."""
    clock = datetime(2026, 10, 15)

    def now() -> str:
        nonlocal clock
        clock += timedelta(milliseconds=rng.randrange(1, 400))
        return clock.isoformat(timespec="milliseconds") + "Z"

    def entry(text: str, level: str = "info") -> str:
        return f"{now()} [testmo] [{level}] {text} {{ metadata: undefined }}\n"

    def code(kind: str, text: str) -> str:
        return json.dumps({kind: text, "timestamp": now(), "sessionId": "0" * 36, "cwd": "/p"}, separators=(",", ":")) + "\n"

    def start() -> str:
        return entry("Initializing server...") + entry('Message from client: {"method":"initialize","params":{},"jsonrpc":"2.0","id":0}')

    connected = start() + entry('Message from server: {"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-06-18"}}')
    frames = "".join(f'  File "/app/lib/python3.12/site-packages/acme/part{n}.py", line {n}7, in load\n    return load_part{n}(settings)\n' for n in range(7))
    traceback = f"Traceback (most recent call last):\n{frames}    import yaml\nModuleNotFoundError: No module named 'yaml'\n"
    desktop = "mcp-server-testmo.log"
    return {
        "a crash loop": (desktop, "", lambda: start() + traceback + entry("Server transport closed unexpectedly") + entry("Server disconnected.", "error")),
        "`INFO` lines on stderr": (desktop, connected, lambda: f"2026-10-15 09:00:00,{rng.randrange(1000):03} - acme - INFO - {prose(9)}\n"),
        '"is not valid JSON" errors': (desktop, connected, lambda: entry(f"Unexpected token 'F', \"{rng.choice(WORDS)[:10]}\"... is not valid JSON", "error")),
        "refused calls whose words keep changing": ("mcp-logs-testmo/1.jsonl", code("debug", "Successfully connected (transport: stdio) in 98ms"),
                        lambda: code("debug", "Calling MCP tool: get") + code("debug", f"Tool 'get' failed after 0s: 401 Unauthorized for {prose(1)}")),
        "refused calls that each have their own request id": ("mcp-logs-testmo/1.jsonl", code("debug", "Successfully connected (transport: stdio) in 98ms"),
                        lambda: code("debug", "Calling MCP tool: get") + code("debug", f"Tool 'get' failed after 0s: 401 Unauthorized (request {rng.getrandbits(48):012x})")),
        "refused calls in `mcp-logs`": ("mcp-logs-testmo/1.jsonl", code("debug", "Successfully connected (transport: stdio) in 98ms"),
                                        lambda: code("debug", "Calling MCP tool: get") + code("debug", f"Tool 'get' failed after {rng.randrange(3)}s: 401 Unauthorized")),
    }


def write(path: Path, block: bytes, times: int = 1) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for _ in range(times):
            file.write(block)
    return path


class Bench:
    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary, self.folder, self.missed = binary, folder, 0
        self.env = {"HOME": str(folder / "home"), "PATH": os.environ["PATH"]}
        self.rg = ["rg", "-nF", "-f", write(folder / "phrases", "\n".join(PHRASES).encode())]

    def seconds(self, *commands: list[str | Path], runs: int = RUNS) -> list[float]:
        """Each command's median time, from runs taken in turn after one that warms the cache."""
        times = [[] for _ in commands]
        for _ in range(runs + 1):
            for command, taken in zip(commands, times):
                # grep stops at its first match when it writes to /dev/null.
                with (self.folder / "out").open("wb") as out:
                    start = time.perf_counter()
                    code = subprocess.run(command, stdout=out, stderr=out, stdin=subprocess.DEVNULL, env=self.env, cwd=self.folder).returncode
                    taken.append(time.perf_counter() - start)
                assert code in (0, 1, 3), (command, code)
        return [statistics.median(taken[1:]) for taken in times]

    def megabytes(self, *arguments: str | Path, feed: list[bytes] | None = None) -> float:
        peak = self.folder / "peak"
        command = ["/usr/bin/time", "-f", "%M", "-o", peak, self.binary, *arguments]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=self.env) as child:
            for block in feed or []:
                child.stdin.write(block)
        assert child.returncode in (0, 1, 3), (arguments, child.returncode)
        return int(peak.read_text().split()[-1]) / 1024

    def row(self, work: str, value: float, bound: float | None, unit: str, detail: str = "") -> None:
        is_missed = bound is not None and value > bound
        self.missed += is_missed
        limit = "none" if bound is None else f"{bound} {unit}"
        print(f"| {work} | {value:.3g} {unit}{detail} | {limit} |{' MISSED' if is_missed else ''}", flush=True)

    def ratio(self, work: str, path: Path, other: list[str | Path], bound: float | None, runs: int = RUNS) -> None:
        ours, theirs = self.seconds([self.binary, path], [*other, path], runs=runs)
        self.row(work, ours / theirs, bound, "x", f" ({ours * 1000:.0f} ms against {theirs * 1000:.0f})")


def big_log(bench: Bench) -> None:
    log = write(bench.folder / "mcp-server-testmo.log", server_log(16 * MB), 64)
    bench.ratio("1 GB server log, against `rg` with 40 phrases", log, bench.rg, 0.6)
    bench.ratio("The same, against `grep` with one phrase", log, ["grep", "-nF", SAFELIST], 0.5)
    bench.row("Memory: 1 GB server log", bench.megabytes(log), 32, "MB")
    log.unlink()


def small_logs(bench: Bench) -> None:
    bench.ratio("50 MB of `main.log`, against `rg`", write(bench.folder / "main.log", main_log(10 * MB), 5), bench.rg, 1.5, runs=51)
    for number in range(5000):
        write(bench.folder / f"cache/-p/mcp-logs-s{number % 7}/{number}.jsonl", code_log(number))
    bench.ratio("5,000 `mcp-logs` files, against `rg`", bench.folder / "cache", bench.rg, 1.5, runs=51)


def debug_logs(bench: Bench) -> None:
    # Sizes with a median of 21 KB and a 90th percentile of 380 KB, cut off where they add up to 1 GB.
    sizes = [min(int(rng.lognormvariate(9.98, 2.26)), 2 * MB) for _ in range(7000)]
    for number, size in enumerate(sizes):
        write(bench.folder / f"debug/{number}.txt", debug_log(size, (line for _ in itertools.count() for line in session())))
    bench.ratio(f"{sum(sizes) / 1024 / MB:.2f} GB of debug logs in 7,000 files, against `rg`", bench.folder / "debug", bench.rg, 1, runs=21)
    bench.row("Memory: those debug logs", bench.megabytes(bench.folder / "debug"), 32, "MB")


def trouble(bench: Bench) -> None:
    for number, (kind, (name, start, repeated)) in enumerate(troubled_logs().items()):
        rounds = (repeated() for _ in range(100 * MB // len(repeated())))
        log = write(bench.folder / f"trouble{number}" / name, (start + "".join(rounds)).encode())
        bench.ratio(f"100 MB of {kind}, against `rg -cF`", log, ["rg", "-cF", *bench.rg[2:]], 5)
        bench.row("Memory: that log", bench.megabytes(log), 32, "MB")


def probe(bench: Bench) -> None:
    server = bench.binary.with_name("examples") / "demo-server"
    config = write(bench.folder / "home/.claude.json", json.dumps({"mcpServers": {"demo": {"command": str(server)}}}).encode())
    probed, bare = bench.seconds([bench.binary, "probe", "demo"], [server], runs=31)
    bench.row("What `probe` adds to a sound server's time", (probed - bare) * 1000, 100, "ms")
    write(config, json.dumps({"mcpServers": {"flood": {"command": "cat", "args": ["/dev/zero"]}}}).encode())
    bench.row("Memory: a probe of a server that floods", bench.megabytes("probe", "flood", "--timeout", "1"), 32, "MB")
    config.unlink()


def trial(bench: Bench) -> None:
    server = bench.binary.with_name("examples") / "demo-server"
    entry = {"command": str(server), "args": ["--headles", "--Headless", "--headlesss"], "env": {"DEMO_QUIRK": "flags"}}
    config = write(bench.folder / "home/.claude.json", json.dumps({"mcpServers": {"demo": entry}}).encode())
    command = [bench.binary, "fix", "--dry-run", "--probe", "--server", "demo"]
    tried, bare = bench.seconds(command, [server], runs=15)
    assert subprocess.run(command, env=bench.env, cwd=bench.folder, capture_output=True, text=True).stdout.count(" ms)") == 4
    bench.row("What a trial of three candidates adds to five starts", (tried - 5 * bare) * 1000, 300, "ms")
    config.unlink()


def serve(bench: Bench) -> None:
    about = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": about}).encode() + b"\n"
    times, sizes = [], []
    for _ in range(31):
        start = time.perf_counter()
        with subprocess.Popen([bench.binary, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=bench.env, bufsize=0) as server:
            server.stdin.write(request)
            assert b"serverInfo" in server.stdout.readline()
            times.append(time.perf_counter() - start)
            sizes.append(int(Path(f"/proc/{server.pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024)
            server.stdin.close()
    bench.row("`serve` answers its handshake", statistics.median(times) * 1000, 50, "ms")
    bench.row("Memory: `serve` while it idles", max(sizes), 20, "MB")


def launcher(bench: Bench) -> None:
    packages = bench.folder / "project/node_modules"
    own = shutil.copytree(ROOT / "packaging/package", packages / "mcpwhy")
    script = own / "cli.cjs"
    write(script.with_name("platforms") / "linux-x64/mcpwhy", bench.binary.read_bytes()).chmod(0o755)
    script.chmod(0o755)
    (packages / ".bin").mkdir()
    (packages / ".bin/mcpwhy").symlink_to(script)
    through_npx = ["npx", "--offline", "--prefix", packages.parent, "mcpwhy", "explain"]
    by_npx, by_node, bare = bench.seconds(through_npx, ["node", script, "explain"], [bench.binary, "explain"], runs=11)
    bench.row("What the npm launcher adds, with the start of Node.js", (by_node - bare) * 1000, None, "ms")
    bench.row("What `npx` adds, once the package is there", (by_npx - bare) * 1000, None, "ms")


def repairs(bench: Bench) -> None:
    servers = {f"s{number}": {"command": "cat", "env": {"PORT": number}} for number in range(30)}
    projects = {f"/p{number}": {"history": [{"display": prose(20)}] * 8} for number in range(2000)}
    config = write(bench.folder / "home/.claude.json", json.dumps({"mcpServers": servers, "projects": projects}, indent=2).encode())
    work = f"`fix` with 30 faults in a config of {config.stat().st_size / MB:.1f} MB"
    bench.row(work, bench.seconds([bench.binary, "fix", "--dry-run"], runs=3)[0], 2, "s")
    config.unlink()


def real_logs(bench: Bench, folder: Path) -> None:
    """Each folder inside holds one person's debug logs."""
    for path in (folder, *sorted(filter(Path.is_dir, folder.iterdir()))):
        size = sum(file.stat().st_size for file in path.rglob("*") if file.is_file()) // MB
        bench.ratio(f"{size} MB of real debug logs, against `rg`", path, bench.rg, 1, runs=15)
    bench.row("Memory: all those real logs", bench.megabytes(folder), 32, "MB")


def usual_machine(bench: Bench) -> None:
    samples = ROOT / "sample-logs"
    data = bench.folder / "home/.config/Claude"
    shutil.copytree(samples / "cowork-auth-failure/AppData/Roaming/Claude", data)
    write(data / "logs/main1.log", main_log(MB // 2))
    write(data / "logs/mcp-server-testmo.log", server_log(MB // 2) + b"Error: Cannot find module 'zod'\n")
    bench.row("A machine with 1 MB of logs", bench.seconds([bench.binary], runs=31)[0] * 1000, 30, "ms")
    plugin = next(data.rglob(".mcp.json")).parent
    for number in range(200):
        shutil.copytree(plugin, bench.folder / f"plugins/{number}")
    bench.row("`check` of 200 plugins", bench.seconds([bench.binary, "check", "plugins"], runs=15)[0] * 1000, 100, "ms")
    bench.row("`check --fix` of those", bench.seconds([bench.binary, "check", "plugins", "--fix", "--dry-run"], runs=3)[0], 2, "s")
    write(bench.folder / "keys.env", b"TOKEN=made-up\n").chmod(0o600)
    bench.env["TOKEN"] = "${TOKEN}"
    wrapped, bare = bench.seconds([bench.binary, "wrap", "--env-file", "keys.env", "--", "true"], ["true"], runs=51)
    bench.row("What `wrap` adds to a start", (wrapped - bare) * 1000, 10, "ms")


def memory(bench: Bench) -> None:
    bench.row("Memory: 10 GB through a pipe", bench.megabytes("-", feed=[server_log(16 * MB)] * 640), 32, "MB")
    line = write(bench.folder / "line.log", prose(200_000).encode()[:MB].ljust(MB), 500)
    bench.row("Memory: one line of 500 MB", bench.megabytes(line), 32, "MB")
    bench.ratio("That line, against `rg`", line, [*bench.rg, "-M200"], 1)
    line.unlink()
    matches = f"2026-10-15 09:00:04 {WARNING}\n".encode() * 10_000
    bench.row("Memory: 3 million matches", bench.megabytes("-", feed=[matches] * 300), 32, "MB")


def configs(bench: Bench) -> None:
    def project(number: int, values: int) -> dict:
        env = {f"KEY_{index}": "".join(rng.choices("abcdefghijklmnopqrstuvwxyzABCDEFGH0123456789", k=64)) for index in range(values)}
        return {"mcpServers": {f"s{number}": {"command": "npx", "args": ["-y", "acme"], "env": env}}}

    def ticket(name: str, file: str, config: dict) -> Path:
        write(bench.folder / name / "mcp-server-s1.log", server_log(1024) + b"Error: Cannot find module 'zod'\n")
        return write(bench.folder / name / file, json.dumps(config).encode()).parent

    servers = {name: entry for number in range(100) for name, entry in project(number, 440)["mcpServers"].items()}
    secrets = ticket("secrets", "claude_desktop_config.json", {"mcpServers": servers})
    bench.row("A config with 3.4 MB of secrets", bench.seconds([bench.binary, secrets], runs=3)[0], 2, "s")
    bench.row("Memory: that config", bench.megabytes(secrets), 100, "MB")
    few, many = (ticket(f"projects{count}", ".claude.json", {"projects": {f"/p{number}": project(number, 2) for number in range(count)}})
                 for count in (1000, 10_000))
    small, large = bench.seconds([bench.binary, few], [bench.binary, many], runs=3)
    bench.row("A one-line `.claude.json` of 10,000 projects, against 1,000", large / small, 15, "x", f" ({large * 1000:.0f} ms against {small * 1000:.0f})")


def tickets(bench: Bench) -> None:
    logs = {"main.log": main_log(MB // 2), "mcp-server-testmo.log": server_log(MB // 2)}
    folders = [bench.folder / f"tickets/{number}" for number in range(1000)]
    for folder in folders:
        for name, block in logs.items():
            write(folder / name, block)
    bench.row("`--each` with 1,000 tickets of 1 MB", bench.seconds([bench.binary, "--each", *folders], runs=3)[0], 5, "s")
    bench.row("Memory: those tickets", bench.megabytes("--each", *folders), 100, "MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", default="target/release/mcpwhy", type=Path)
    parser.add_argument("--only", default="", help="run the groups whose name holds this text")
    parser.add_argument("--keep", type=Path, help="generate the logs in this new folder, and leave them there")
    parser.add_argument("--real", type=Path, help="also time the real debug logs in this folder, which has a folder for each person")
    options = parser.parse_args()
    assert len(PHRASES) == 40
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.bin.resolve(), options.keep or Path(folder))
        print("| Work | Measured | Bound |\n|---|---|---|")
        if options.real:
            real_logs(bench, options.real.resolve())
        for group in (debug_logs, trouble, big_log, small_logs, probe, trial, serve, launcher, repairs, usual_machine, memory, configs, tickets):
            if options.only in group.__name__:
                group(bench)
    sys.exit(bench.missed > 0)


if __name__ == "__main__":
    main()
