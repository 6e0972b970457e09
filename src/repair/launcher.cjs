// @ts-check
// Starts an MCP server with the variables that it needs. Cowork passes a plugin's server none of the
// user's, so each one that is unset is read from a file in the home folder, as NAME=value.
//
//     node mcp-launcher.cjs FILE NAME[=VARIABLE]... -- COMMAND [ARGUMENT]...
//
// NAME=VARIABLE gives the server NAME, with the value of the user's VARIABLE.
"use strict";

const { spawn } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

/**
 * @param {string} file
 * @returns {Map<string, string>}
 */
function readValues(file) {
  if (!fs.existsSync(file)) return new Map();
  const bytes = fs.readFileSync(file);
  // Windows PowerShell writes UTF-16.
  const text = bytes.toString(bytes[0] === 0xff ? "utf16le" : "utf8");
  const values = new Map();
  for (const line of text.split(/[\r\n]/)) {
    const found = /^\s*(?:export\s+)?(\w+)\s*=\s*(["']?)(.*)\2\s*$/.exec(line);
    if (found) values.set(found[1], found[2] ? found[3] : found[3].trim());
  }
  return values;
}

/**
 * On Windows, npx is a batch file, and cmd.exe would change its arguments. So Node.js runs its script.
 * @param {string} command
 * @returns {string[]}
 */
function program(command) {
  const npx = path.join(path.dirname(process.execPath), "node_modules/npm/bin/npx-cli.js");
  if (command === "node") return [process.execPath];
  return command === "npx" && process.platform === "win32" ? [process.execPath, npx] : [command];
}

const [fileName, ...words] = process.argv.slice(2);
const [command, ...args] = words.slice(words.indexOf("--") + 1);
const file = path.join(os.homedir(), fileName);
const values = readValues(file);
for (const word of words.slice(0, words.indexOf("--"))) {
  const [name, variable = name] = word.split("=");
  const value = process.env[variable] || values.get(variable);
  if (value) process.env[name] = value;
  else console.error(`Warning: ${variable} is not set. Add the line ${variable}=... to ${file}`);
}

const [executable, ...first] = program(command);
const server = spawn(executable, [...first, ...args], { stdio: "inherit", windowsHide: true });
process.on("SIGINT", () => server.kill("SIGINT"));
process.on("SIGTERM", () => server.kill("SIGTERM"));
server.on("exit", (code) => process.exit(code ?? 1));
