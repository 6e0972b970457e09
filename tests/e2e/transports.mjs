// A server on the official MCP SDK, at /mcp over streamable HTTP and at /sse over SSE. It prints two ports, the second for TLS.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

const sessions = new Map();

async function connect(transport) {
  const server = new McpServer({ name: "acme", version: "1.0.0" });
  server.registerTool("whoami", { description: "Says who is calling" }, async () => {
    // Over streamable HTTP this request goes on a stream that the client must have opened.
    await server.server.listRoots();
    return { content: [{ type: "text", text: "you" }] };
  });
  await server.connect(transport);
  return transport;
}

async function serve(request, response) {
  const { pathname, searchParams } = new URL(request.url, "http://localhost");
  if (pathname === "/mcp") {
    const transport = sessions.get(request.headers["mcp-session-id"]) ?? await connect(new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(id, transport),
    }));
    await transport.handleRequest(request, response);
  } else if (pathname === "/sse" && request.method === "GET") {
    const transport = new SSEServerTransport("/messages", response);
    sessions.set(transport.sessionId, transport);
    await connect(transport);
  } else if (pathname === "/messages") {
    await sessions.get(searchParams.get("sessionId")).handlePostMessage(request, response);
  } else {
    response.writeHead(404).end();
  }
}

const secrets = { key: readFileSync("key.pem"), cert: readFileSync("certificate.pem") };
const listeners = [http.createServer(serve), https.createServer(secrets, serve)];
await Promise.all(listeners.map((listener) => once(listener.listen(0, "127.0.0.1"), "listening")));
console.log(listeners.map((listener) => listener.address().port).join(" "));
