//! What each word of a command line is: a launcher's own, or one that it passes to the server.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::base::text::pattern;

use crate::base::paths::file_name;

/// What a word is to the program that reads it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WordKind {
    Program,
    Subcommand,
    /// A launcher's flag. A server's own flags are values.
    Flag,
    Package,
    Image,
    Module,
    Script,
    /// The folder in which the launcher works.
    Folder,
    /// A container's, a server's or a variable's name, or a version.
    Name,
    /// Code for a shell.
    ShellCode,
    /// Anything else.
    Value,
}

/// A program that starts other programs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Runner {
    Npx,
    Uvx,
    Uv,
    Docker,
    Node,
    Python,
    Java,
    Shell,
    /// It only hands over to the next program, as `env` and `cmd /c` do.
    Relay,
    /// It runs the next program on another system.
    Bridge,
    Other,
}

struct Syntax {
    runner: Runner,
    programs: &'static str,
    subcommands: &'static str,
    /// Flags that take the next word. After a script, a module or code, the rest is the server's.
    options: &'static [(WordKind, &'static str)],
    /// What its first other word is.
    operand: WordKind,
}

const fn syntax(
    runner: Runner,
    programs: &'static str,
    subcommands: &'static str,
    options: &'static [(WordKind, &'static str)],
    operand: WordKind,
) -> Syntax {
    Syntax { runner, programs, subcommands, options, operand }
}

#[rustfmt::skip]
const SYNTAXES: &[Syntax] = {
    use WordKind::*;
    const NPM: &[(WordKind, &str)] = &[
        (Package, "-p --package"), (Folder, "--prefix -C --dir --cwd"), (ShellCode, "-c --call"),
        (Value, "--registry --cache --node-options --userconfig --loglevel"),
    ];
    const UV: &[(WordKind, &str)] = &[
        (Package, "--from --with -w --spec"), (Folder, "--directory --project"), (Module, "-m --module"),
        (Name, "-p --python --extra --group --package --prerelease --exclude-newer --refresh-package"),
        (Value, "-i --index --index-url --extra-index-url --default-index --env-file --cache-dir \
                 --with-requirements --with-editable -c --constraints --allow-insecure-host"),
    ];
    const DOCKER: &[(WordKind, &str)] = &[
        (Name, "--name --network --net --platform --pull --entrypoint --context --cap-add --cap-drop"),
        (Value, "-e --env --env-file -v --volume --mount -p --publish -u --user -w --workdir -l --label \
                 -m --memory --cpus --add-host --security-opt -h --hostname -f --file --gpus --dns \
                 --tmpfs --shm-size --device --group-add -H --host"),
    ];
    const NODE: &[(WordKind, &str)] = &[
        (Package, "-r --require --import --loader"), (Folder, "--cwd"),
        (Value, "-e --eval -p --print --env-file --config"),
    ];
    &[
        syntax(Runner::Npx, "npx bunx pnpx", "", NPM, Package),
        syntax(Runner::Npx, "npm pnpm yarn", "exec x dlx run start", NPM, Package),
        syntax(Runner::Uvx, "uvx pipx", "run", UV, Package),
        syntax(Runner::Uv, "uv poetry pdm", "run tool", UV, Program),
        syntax(Runner::Docker, "docker podman", "run exec compose container mcp gateway", DOCKER, Image),
        syntax(Runner::Node, "node bun deno tsx ts-node", "run x", NODE, Script),
        syntax(Runner::Python, "python pythonw py", "", &[(Module, "-m"), (Value, "-c -W -X")], Script),
        syntax(Runner::Java, "java", "", &[(Script, "-jar"), (Value, "-cp -classpath")], Module),
        syntax(Runner::Shell, "sh bash zsh dash ksh fish", "", &[(ShellCode, "-c -lc -ic -lic -ilc -ec")], Script),
        syntax(Runner::Shell, "powershell pwsh", "",
            &[(ShellCode, "-c -Command -command"), (Script, "-File"), (Name, "-ExecutionPolicy")], Script),
        syntax(Runner::Relay, "cmd env exec sudo nohup", "/c /C /k /d /s /q C:/", &[(Name, "-u")], Program),
        syntax(Runner::Relay, "mcpwhy", "wrap", &[(Name, "--name"), (Value, "--var --env-file")], Program),
        syntax(Runner::Relay, "conda mamba micromamba", "run", &[(Name, "-n --name"), (Value, "-p --prefix")], Program),
        syntax(Runner::Relay, "op doppler infisical bundle", "run exec", &[(Value, "--env-file -p --project -c --config")], Program),
        syntax(Runner::Bridge, "wsl", "", &[(Name, "-d --distribution"), (Value, "-u --user --cd")], Program),
        syntax(Runner::Other, "ruby php perl fastmcp", "run", &[], Script),
        syntax(Runner::Other, "go dotnet cargo", "run", &[(Value, "--project --manifest-path")], Package),
    ]
};

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|item| item == word)
}

/// A program's bare name: `python` for `C:\Tools\Python3.12.exe`.
pub fn program_name(word: &str) -> String {
    let name = file_name(word).to_ascii_lowercase();
    let name = [".exe", ".cmd", ".bat"].iter().fold(&*name, |name, end| name.trim_end_matches(end));
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').to_owned()
}

fn syntax_of(program: &str) -> Option<&'static Syntax> {
    static BY_PROGRAM: LazyLock<BTreeMap<&str, &Syntax>> = LazyLock::new(|| {
        let programs_of = |syntax: &'static Syntax| {
            syntax.programs.split_whitespace().map(move |name| (name, syntax))
        };
        SYNTAXES.iter().rev().flat_map(programs_of).collect()
    });
    BY_PROGRAM.get(program_name(program).as_str()).copied()
}

pub fn runner_of(program: &str) -> Option<Runner> {
    syntax_of(program).map(|syntax| syntax.runner)
}

/// Reads a command line word by word.
#[derive(Clone, Default)]
pub struct WordReader {
    state: State,
    follows_dashes: bool,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    BeforeProgram,
    InLauncher(&'static Syntax),
    AfterOption(&'static Syntax, WordKind),
    InServer,
}

impl WordReader {
    pub fn read(&mut self, word: &str) -> WordKind {
        let is_assignment = word
            .split_once('=')
            .is_some_and(|(name, _)| is_identifier(name.trim_start_matches("$env:")));
        let follows_dashes = std::mem::replace(&mut self.follows_dashes, word == "--");
        match self.state {
            State::BeforeProgram if is_assignment => WordKind::Value,
            State::BeforeProgram => {
                self.state = syntax_of(word).map_or(State::InServer, State::InLauncher);
                WordKind::Program
            }
            State::InServer => {
                // A program such as a secret manager goes on to start a launcher.
                self.state = syntax_of(word)
                    .filter(|_| follows_dashes)
                    .map_or(State::InServer, State::InLauncher);
                if matches!(self.state, State::InServer) {
                    WordKind::Value
                } else {
                    WordKind::Program
                }
            }
            State::AfterOption(syntax, kind) => {
                let is_last =
                    matches!(kind, WordKind::Module | WordKind::Script | WordKind::ShellCode);
                self.state = if is_last { State::InServer } else { State::InLauncher(syntax) };
                kind
            }
            State::InLauncher(syntax) if is_among(syntax.subcommands, word) => WordKind::Subcommand,
            State::InLauncher(syntax) if word.starts_with('-') => {
                let option = syntax.options.iter().find(|(_, flags)| is_among(flags, word));
                self.state =
                    option.map_or(self.state, |&(kind, _)| State::AfterOption(syntax, kind));
                WordKind::Flag
            }
            // It follows a flag that is not listed here.
            State::InLauncher(_) if is_named_value(word) => WordKind::Value,
            State::InLauncher(syntax) => self.operand(syntax, word),
        }
    }

    fn operand(&mut self, syntax: &Syntax, word: &str) -> WordKind {
        let is_script = word.ends_with(".py") && syntax.runner == Runner::Uv;
        // `npx tsx server.ts` runs a launcher of its own.
        let next = syntax_of(word)
            .filter(|_| matches!(syntax.operand, WordKind::Program | WordKind::Package));
        self.state = next.map_or(State::InServer, State::InLauncher);
        if is_script { WordKind::Script } else { syntax.operand }
    }
}

/// `name=value`, and not a package with `==` or `>=` before its version.
fn is_named_value(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, value)| {
        !value.starts_with('=') && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
    })
}

/// The kinds of a command line's words, as far as they are about this machine's disk and not a
/// container's or another system's.
pub fn kinds_on_this_disk(words: &[&str]) -> Vec<WordKind> {
    let mut reader = WordReader::default();
    let kinds = words.iter().map(|word| (word, reader.read(word)));
    let leaves = |word: &str| {
        matches!(runner_of(word), Some(Runner::Docker | Runner::Bridge))
            || ["ssh", "kubectl"].contains(&&*program_name(word))
    };
    kinds
        .take_while(|(word, kind)| *kind != WordKind::Program || !leaves(word))
        .map(|(_, kind)| kind)
        .collect()
}

/// Whether a launcher's operand is a file, and not a task's name or a package.
pub fn is_script_file(word: &str) -> bool {
    crate::base::text::pattern!(
        SCRIPT = r"^(?:[A-Za-z]:)?[^:@]*(?:[/\\]@[^:]*)?\.(?:[cm]?[jt]s|py|sh|rb|php|jar|ps1)$"
    );
    SCRIPT.is_match(word)
}

pub fn is_identifier(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// The words of a line as a shell cuts them, with their quotes. An operator such as `&&` is a word.
pub fn shell_words(line: &str) -> impl Iterator<Item = regex::Match<'_>> {
    crate::base::text::pattern!(
        WORD = r#"[;&|\n]+|(?:"[^"]*"?|'[^']*'?|\\ |[^ \t\r\n;&|"'])(?:"[^"]*"?|'[^']*'?|\\ |[&|;][^ &|]|[^ \t\r\n;&|"'])*"#
    );
    WORD.find_iter(line)
}

/// A name as a variable can have it: `ACME_KEY` for `acme-key`.
pub fn as_identifier(name: &str) -> String {
    if is_identifier(name) {
        name.to_owned()
    } else {
        name.replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_uppercase()
    }
}

pub fn is_relative(path: &str) -> bool {
    pattern!(PLACED = r"^(?:[/\\$%~]|[A-Za-z]:)");
    !PLACED.is_match(path)
}

/// Whether a word may be the rest of the unquoted path before it.
pub fn may_have_space_in_path(line: &str) -> bool {
    let words: Vec<&str> = shell_words(line).map(|word| word.as_str()).collect();
    words.windows(2).any(|pair| {
        let is_open = pair[0].contains(['/', '\\'])
            && !pair[0].starts_with('@')
            && !pair[0].contains("://")
            && !pair[0].ends_with(['"', '\''])
            && !is_script_file(pair[0]);
        is_open && is_relative(pair[1]) && !pair[1].starts_with(['-', '"', '\''])
    })
}

#[cfg(test)]
mod tests {
    use super::WordKind::*;
    use super::*;

    fn kinds(line: &str) -> Vec<WordKind> {
        let mut reader = WordReader::default();
        line.split(' ').map(|word| reader.read(word)).collect()
    }

    #[test]
    fn a_launchers_words_end_at_what_it_runs() {
        assert_eq!(
            kinds("cmd /c npx.cmd -y shop -p x"),
            [Program, Subcommand, Program, Flag, Package, Value, Value]
        );
        assert_eq!(
            kinds("uv --directory /a run b.py c"),
            [Program, Flag, Folder, Subcommand, Script, Value]
        );
        assert_eq!(
            kinds("docker run -e A=b shop c"),
            [Program, Subcommand, Flag, Value, Image, Value]
        );
        assert_eq!(kinds("/bin/python3.12 -m shop -m"), [Program, Flag, Module, Value]);
    }
}
