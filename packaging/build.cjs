#!/usr/bin/env node
// Builds the npm packages, the plugin's archive and the Desktop extension from binaries.
//
// Usage: build.cjs OUTPUT PLATFORM=BINARY...    such as    build.cjs dist linux-x64=target/release/mcpwhy
// It needs npm, tar and mcpb on the PATH. Every package takes its version from Cargo.toml.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const ROOT = path.dirname(__dirname);
const VERSION = fs.readFileSync(path.join(ROOT, "Cargo.toml"), "utf8").match(/^version = "(.+)"/m)?.[1];

/** @typedef {{ platform: string, file: string }} Binary */

/**
 * @param {string} file
 * @param {object} content
 */
function writeJson(file, content) {
  fs.writeFileSync(file, `${JSON.stringify(content, null, 2)}\n`);
}

/**
 * @param {string} source A path below this folder.
 * @returns {Record<string, unknown>}
 */
function withVersion(source) {
  return { ...JSON.parse(fs.readFileSync(path.join(__dirname, source), "utf8")), version: VERSION };
}

/**
 * @param {string} folder
 * @returns {string} The same folder, made and given the README and the licences.
 */
function withPapers(folder) {
  fs.mkdirSync(folder, { recursive: true });
  for (const name of ["README.md", "LICENSE-MIT", "LICENSE-APACHE"]) {
    fs.copyFileSync(path.join(ROOT, name), path.join(folder, name));
  }
  return folder;
}

/**
 * @param {Binary} binary
 * @param {string} folder
 */
function copyBinary({ platform, file }, folder) {
  const copy = path.join(folder, platform.startsWith("win32") ? "mcpwhy.exe" : "mcpwhy");
  fs.cpSync(file, copy);
  fs.chmodSync(copy, 0o755);
}

/**
 * @param {Binary[]} binaries
 * @param {string} folder
 */
function carry(binaries, folder) {
  for (const binary of binaries) {
    copyBinary(binary, path.join(folder, "platforms", binary.platform));
  }
}

/**
 * @param {string} folder
 * @param {string} output
 * @returns {string} The tarball's integrity hash.
 */
function npmPack(folder, output) {
  const printed = execFileSync("npm", ["pack", "--json", "--pack-destination", output], { cwd: folder, encoding: "utf8" });
  return JSON.parse(printed)[0].integrity;
}

/**
 * @param {string} folder
 * @returns {string} The same folder, with the launcher and the plugin in it.
 */
function layOutPlugin(folder) {
  fs.cpSync(path.join(__dirname, "package"), withPapers(folder), { recursive: true });
  for (const manifest of ["package.json", ".claude-plugin/plugin.json"]) {
    writeJson(path.join(folder, manifest), withVersion(`package/${manifest}`));
  }
  return folder;
}

/**
 * @param {Binary[]} binaries
 * @param {string} scratch
 * @param {string} output
 */
function buildNpmPackages(binaries, scratch, output) {
  const main = withVersion("package/package.json");
  const platforms = binaries.map((binary) => {
    const [system, processor] = binary.platform.split("-");
    const about = { name: `mcpwhy-${binary.platform}`, version: VERSION, license: main.license, os: [system], cpu: [processor] };
    const folder = withPapers(path.join(scratch, about.name));
    copyBinary(binary, folder);
    writeJson(path.join(folder, "package.json"), about);
    return { ...about, optional: true, integrity: npmPack(folder, output) };
  });
  const folder = layOutPlugin(path.join(scratch, "npm"));
  const manifest = { ...main, optionalDependencies: Object.fromEntries(platforms.map(({ name }) => [name, VERSION])) };
  writeJson(path.join(folder, "package.json"), manifest);
  // Claude Code installs a plugin's optional packages only if it has this file. Its hashes pin the binaries.
  const packages = Object.fromEntries([["", manifest], ...platforms.map(({ name, ...rest }) => [`node_modules/${name}`, rest])]);
  writeJson(path.join(folder, "npm-shrinkwrap.json"), { name: main.name, version: VERSION, lockfileVersion: 3, packages });
  npmPack(folder, output);
}

/**
 * The archive is its own marketplace, so that it installs with no registry.
 * @param {Binary[]} binaries
 * @param {string} scratch
 * @param {string} output
 */
function buildPluginArchive(binaries, scratch, output) {
  const folder = layOutPlugin(path.join(scratch, "mcpwhy-plugin"));
  carry(binaries, folder);
  fs.copyFileSync(path.join(__dirname, "marketplace.json"), path.join(folder, ".claude-plugin/marketplace.json"));
  execFileSync("tar", ["-czf", path.join(output, `mcpwhy-plugin-${VERSION}.tar.gz`), "-C", scratch, "mcpwhy-plugin"]);
}

/**
 * @param {Binary[]} binaries
 * @param {string} scratch
 * @param {string} output
 */
function buildExtension(binaries, scratch, output) {
  const folder = withPapers(path.join(scratch, "extension"));
  carry(binaries, folder);
  fs.copyFileSync(path.join(__dirname, "package/cli.cjs"), path.join(folder, "cli.cjs"));
  writeJson(path.join(folder, "manifest.json"), withVersion("manifest.json"));
  execFileSync("mcpb", ["pack", folder, path.join(output, `mcpwhy-${VERSION}.mcpb`)]);
}

const [outputWord, ...pairs] = process.argv.slice(2);
const parsed = pairs.map((pair) => pair.match(/^((?:linux|darwin|win32)-(?:x64|arm64))=(.+)$/));
const binaries = parsed.flatMap((found) => (found ? [{ platform: found[1], file: found[2] }] : []));
if (binaries.length === 0 || binaries.length < pairs.length) {
  console.error("Usage: build.cjs OUTPUT PLATFORM=BINARY..., where PLATFORM is like linux-x64, darwin-arm64 or win32-x64");
  process.exit(2);
}
const output = path.resolve(outputWord);
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "mcpwhy-"));
fs.mkdirSync(output, { recursive: true });
try {
  for (const build of [buildNpmPackages, buildPluginArchive, buildExtension]) {
    build(binaries, scratch, output);
  }
} finally {
  fs.rmSync(scratch, { recursive: true });
}
console.log(fs.readdirSync(output).join("\n"));
