// Shows the user, and not the model, one line for each server that has failed to start.
import type { EngineInterface, Register } from "claude-code";

/** Claude Code writes a failure to its log a moment after it has seen it. */
const LOG_DELAY_MS = 1500;

type Finding = { app: string | null; server: string | null; state: string; severity: string; cause: string; message: string };

const told = new Set<string>();
let isDue = false;

async function tellOfFailures($: EngineInterface): Promise<void> {
  isDue = false;
  const { stdout } = await $.process.run(["node", `${$.plugin.root}/cli.cjs`, "--format", "json"]);
  const findings: Finding[] = JSON.parse(stdout).findings;
  for (const { app, server, state, severity, cause, message } of findings) {
    if (app === "claude-code" && server && state === "current" && severity !== "note" && !told.has(server)) {
      told.add(server);
      $.ui.log(`${message} (${cause}). Type /mcpwhy for the fix.`);
    }
  }
}

export const register: Register = (on) => {
  on("state.set", { plugin: "engine", key: "servers" }, ($, event, next) => {
    if (!isDue && /"(failed|needs-auth)"/.test(JSON.stringify(event))) {
      isDue = true;
      // A diagnosis that fails is no reason to trouble the user.
      $.clock.after(LOG_DELAY_MS, () => void tellOfFailures($).catch(() => {}));
    }
    return next(event);
  });
};
