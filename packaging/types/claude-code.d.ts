// The part of Claude Code's hooks modules that the plugin uses. `claude plugin validate` checks the real types.
declare module "claude-code" {
  export interface EngineInterface {
    plugin: { root: string };
    process: { run(words: string[]): Promise<{ stdout: string }> };
    clock: { after(milliseconds: number, act: () => void): unknown };
    ui: { log(line: string): void };
  }

  type Hook = ($: EngineInterface, event: object, next: (event: object) => unknown) => unknown;

  export type Register = (on: (event: "state.set", about: { plugin: string; key: string }, hook: Hook) => void) => void;
}
