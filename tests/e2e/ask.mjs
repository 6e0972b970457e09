// Starts an entry under the official SDK's client, which passes on as few variables as Claude Desktop does,
// and prints the result of `diagnose`. Usage: ask.mjs COMMAND ARGUMENT...
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" });
await client.connect(new StdioClientTransport({ command, args, cwd: "/" }));
console.log((await client.callTool({ name: "diagnose", arguments: {} })).content[0].text);
await client.close();
