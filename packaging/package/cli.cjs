#!/usr/bin/env node
// Starts the mcpwhy binary that was built for this system. It downloads nothing.
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const PLATFORM = `${process.platform}-${process.arch}`;
const PROGRAM = process.platform === "win32" ? "mcpwhy.exe" : "mcpwhy";
const CANNOT_START = 2;

/**
 * The bundle and the plugin's archive carry their binaries, and npm installs one as a package.
 * @returns {string}
 */
function findBinary() {
  const carried = path.join(__dirname, "platforms", PLATFORM, PROGRAM);
  return fs.existsSync(carried) ? carried : require.resolve(`mcpwhy-${PLATFORM}/${PROGRAM}`);
}

/**
 * @param {string} problem
 * @returns {never}
 */
function giveUp(problem) {
  console.error(`mcpwhy: ${problem}`);
  process.exit(CANNOT_START);
}

/** @returns {string} */
function runnableBinary() {
  let binary;
  try {
    binary = findBinary();
  } catch {
    giveUp(`there is no binary for ${PLATFORM} here. Install the package mcpwhy-${PLATFORM} from the same release, if it has one, or build mcpwhy with cargo.`);
  }
  // Claude Desktop has been seen to drop the execute bits when it unpacks an extension.
  if (process.platform !== "win32" && (fs.statSync(binary).mode & 0o100) === 0) {
    fs.chmodSync(binary, 0o755);
  }
  return binary;
}

const words = process.argv.slice(2);
// A host may run this file inside its own process, whose streams a child cannot inherit.
const isServer = words[0] === "serve";
const child = spawn(runnableBinary(), words, { stdio: isServer ? "pipe" : "inherit", windowsHide: isServer });
if (child.stdin) {
  process.stdin.pipe(child.stdin).on("error", () => {});
}
child.stdout?.pipe(process.stdout);
child.stderr?.pipe(process.stderr);

for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  // Windows hands Ctrl-C to the child itself, and `kill` there would not let it tidy up.
  process.on(signal, () => process.platform === "win32" || child.kill(signal));
}
child.on("error", (error) => giveUp(error.message));
child.on("close", (code, signal) => {
  if (signal) {
    process.removeAllListeners(signal).kill(process.pid, signal);
  }
  process.exitCode = code ?? 1;
  if (isServer) {
    process.stdin.destroy();
  }
});
