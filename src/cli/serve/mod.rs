//! `mcpwhy serve`: an MCP server on stdio with two read-only tools. It is the only command that
//! starts an async runtime.

mod answers;

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use super::context::Context;
use super::exit::{CommandResult, Exit};
use crate::locate::Machine;

const DIAGNOSE: &str = "\
Call this first whenever an MCP server, a plugin's server or an extension fails to connect, is missing, or has its calls \
refused. It reads the logs and configs of Claude Code, Claude Desktop and Cowork on this computer, and returns each \
failing server's entry, cause, error, stderr and fix, with secrets masked. It starts nothing and changes nothing. \
`mcpwhy fix` is for the user to run in a terminal, since it may ask for a secret; do not run it yourself.";
const EXPLAIN: &str = "\
Call this after `diagnose`, when a cause is unclear or its first fix did not help. It returns what the cause means, \
how it shows, and every known fix.";

struct McpServer {
    machine: Machine,
}

pub fn run(context: Context) -> CommandResult {
    if context.common.home.is_some() {
        return Err("serve answers only about this machine, so it takes no --home".to_owned());
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.map_err(|error| error.to_string())?;
    let server = McpServer { machine: context.machine.clone() };
    let outcome = runtime.block_on(async {
        let running = server
            .serve(rmcp::transport::stdio())
            .await
            .map_err(|_| "the client made no MCP handshake")?;
        running.waiting().await.map_err(|_| "the server stopped unexpectedly")
    });
    // A read of stdin may still be waiting, and must not keep the process alive.
    runtime.shutdown_background();
    outcome.map(|_| Exit::Fine).map_err(str::to_owned)
}

fn tool(name: &'static str, description: &'static str, schema: Value) -> Tool {
    let schema = Arc::new(schema.as_object().cloned().unwrap_or_default());
    Tool::new(name, description, schema)
        .annotate(ToolAnnotations::new().read_only(true).open_world(false))
}

fn tools() -> Vec<Tool> {
    let text = |description: &str| json!({ "type": "string", "description": description });
    let server = text("One server's name. Leave it out to learn about all servers.");
    let cause = text("A cause's id from `diagnose`, such as env-not-expanded.");
    vec![
        tool("diagnose", DIAGNOSE, json!({ "type": "object", "properties": { "server": server } })),
        tool(
            "explain",
            EXPLAIN,
            json!({ "type": "object", "properties": { "cause": cause }, "required": ["cause"] }),
        ),
    ]
}

impl ServerHandler for McpServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("mcpwhy", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let argument = |name: &str| {
            let text = request.arguments.as_ref()?.get(name)?.as_str()?.trim();
            (!text.is_empty()).then(|| text.to_owned())
        };
        let answer = match &*request.name {
            "diagnose" => {
                let (machine, server) = (self.machine.at_present(), argument("server"));
                let diagnosis =
                    tokio::task::spawn_blocking(move || answers::diagnose(&machine, server));
                diagnosis
                    .await
                    .unwrap_or_else(|_| Err("The diagnosis stopped unexpectedly.".to_owned()))
            }
            "explain" => answers::explain(&argument("cause").unwrap_or_default()),
            _ => {
                return Err(ErrorData::invalid_params("The tools are diagnose and explain.", None));
            }
        };
        Ok(match answer {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
        }
        .into())
    }
}
