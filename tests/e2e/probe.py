"""Probes servers on the official MCP SDK over each transport.

Usage: probe.py MCPWHY NODE_MODULES
"""
import hashlib
import json
import shutil
import socketserver
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

TOKEN = "made-up-token-7c1d"
MCPWHY, MODULES = (Path(argument).resolve() for argument in sys.argv[1:])
NODE = shutil.which("node")


def probe(home, entry, **variables):
    (home / ".claude.json").write_text(json.dumps({"mcpServers": {"acme": entry}}))
    command = [MCPWHY, "probe", "acme", "--call", "whoami", "--format", "json"]
    return json.loads(subprocess.run(command, cwd=home, env={"HOME": str(home), **variables}, capture_output=True, timeout=120).stdout)


def check_tls(home, url):
    entry, certificate = {"type": "http", "url": url}, str(home / "certificate.pem")
    assert [finding["cause"] for finding in probe(home, entry)["findings"]] == ["tls-failure"]
    assert probe(home, entry, SSL_CERT_FILE=certificate)["verdict"] == "healthy"
    assert probe(home, entry, NODE_EXTRA_CA_CERTS=certificate)["verdict"] == "inconclusive"
    with socketserver.TCPServer(("127.0.0.1", 0), socketserver.BaseRequestHandler) as hangs_up:
        threading.Thread(target=hangs_up.serve_forever, daemon=True).start()
        entry = {"type": "http", "url": f"https://127.0.0.1:{hangs_up.server_address[1]}/mcp"}
        assert probe(home, entry, NODE_EXTRA_CA_CERTS=certificate)["verdict"] == "problems"
        assert probe(home, entry, CLAUDE_CODE_CLIENT_CERT=certificate)["verdict"] == "inconclusive"
        hangs_up.shutdown()
    print("An unknown certificate failed, and a trusted one passed.")


def main(home, origin):
    local = {"command": NODE, "args": [str(home / "server.mjs"), hashlib.sha256(TOKEN.encode()).hexdigest()]}
    for entry in ({**local, "env": {"ACME_TOKEN": TOKEN}}, {"type": "http", "url": f"{origin}/mcp"}, {"type": "sse", "url": f"{origin}/sse"},
                  {"type": "http", "url": f"{origin}/sse"}):
        report = probe(home, entry)
        assert [(server["stage"], server["tools"]) for server in report["servers"]] == [("call-succeeded", 1)], report
    for entry, cause in ((local, "auth-rejected"), ({"type": "sse", "url": f"{origin}/mcp"}, "transport-mismatch")):
        report = probe(home, entry)
        assert [finding["cause"] for finding in report["findings"]] == [cause], report
    print("A call succeeded over each transport, and each wrong entry got its cause.")


with tempfile.TemporaryDirectory() as folder:
    home = Path(folder).resolve()
    (home / "node_modules").symlink_to(MODULES)
    for script in ("server.mjs", "transports.mjs"):
        shutil.copy(Path(__file__).with_name(script), home)
    subprocess.run(["openssl", "req", "-x509", "-config", "/dev/null", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test",
                    "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "certificate.pem"],
                   cwd=home, check=True, capture_output=True)
    with subprocess.Popen([NODE, home / "transports.mjs"], cwd=home, env={"HOME": str(home)}, stdout=subprocess.PIPE, text=True) as listener:
        try:
            plain, secure = listener.stdout.readline().split()
            main(home, f"http://127.0.0.1:{plain}")
            check_tls(home, f"https://127.0.0.1:{secure}/mcp")
        finally:
            listener.kill()
