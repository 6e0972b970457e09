- id: mcpwhy-check
  name: mcpwhy check
  description: Finds MCP configs that fail in Claude Code, Cowork or Claude Desktop
  entry: mcpwhy check
  language: rust
  # A plugin is judged whole, so any of its configs starts one check of the repository.
  files: (mcp[^/]*|servers[^/]*|plugin|manifest)\.json$
  pass_filenames: false
