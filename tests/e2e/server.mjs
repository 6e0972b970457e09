// A server on the official MCP SDK that refuses any token but one, which it knows by its SHA-256.
import { createHash } from "node:crypto";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

if (createHash("sha256").update(process.env.ACME_TOKEN ?? "").digest("hex") !== process.argv[2]) {
  console.error("401 Unauthorized");
  process.exit(1);
}
const server = new McpServer({ name: "acme", version: "1.0.0" });
server.registerTool("whoami", { description: "Says who is calling" }, () => ({ content: [{ type: "text", text: "you" }] }));
await server.connect(new StdioServerTransport());
