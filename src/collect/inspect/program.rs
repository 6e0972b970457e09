//! Whether the host can run an entry's command.

use std::path::{Path, PathBuf};

use crate::config::runner;
use crate::config::{DiskFact, FactKind, is_url, references};
use crate::locate::programs::{find_in, interpreter, is_bare_name, is_executable, with_ending};
use crate::rules::hosts::LaunchPlan;

/// The folders outside the host's PATH. They are listed only when they are needed.
type Elsewhere<'a> = &'a dyn Fn() -> &'a [PathBuf];

pub fn look<'a>(plan: &LaunchPlan, elsewhere: Elsewhere<'a>) -> Vec<DiskFact> {
    let Some(&command) = plan.words().first() else { return Vec::new() };
    // These have findings of their own.
    if command.is_empty() || is_url(command) || !references(command).is_empty() {
        return Vec::new();
    }
    let (mut disk_facts, file) = match is_bare_name(command) {
        true => by_name(command, plan, elsewhere),
        false => by_path(command, plan),
    };
    disk_facts.extend(file.into_iter().flat_map(|file| runtime_of(&file, plan, elsewhere)));
    disk_facts
}

fn by_name<'a>(
    name: &str,
    plan: &LaunchPlan,
    elsewhere: Elsewhere<'a>,
) -> (Vec<DiskFact>, Option<PathBuf>) {
    let on_path = find_in(&plan.path(), name);
    if (on_path.is_some() && !plan.is_path_a_guess) || name.contains(' ') {
        return (Vec::new(), on_path);
    }
    let Some(file) = on_path.or_else(|| find_in(elsewhere(), name)) else {
        let twin = (name == "python").then(|| find_in(&plan.path(), "python3")).flatten();
        return (
            vec![DiskFact::new(FactKind::ProgramNowhere, name).found_at(twin.as_deref())],
            None,
        );
    };
    let kinds = [FactKind::ProgramAt]
        .into_iter()
        .chain((!plan.is_path_a_guess).then_some(FactKind::OffPath));
    (kinds.map(|kind| DiskFact::new(kind, name).found_at(Some(&file))).collect(), Some(file))
}

fn by_path(command: &str, plan: &LaunchPlan) -> (Vec<DiskFact>, Option<PathBuf>) {
    let at = |path: &str| with_ending(&plan.folder.join(path));
    let fact = match at(command) {
        Some(file) if is_executable(&file) => return (Vec::new(), Some(file)),
        Some(_) => DiskFact::new(FactKind::NotExecutable, command),
        None => match command
            .match_indices(' ')
            .map(|(end, _)| &command[..end])
            .find(|it| at(it).is_some())
        {
            Some(program) => DiskFact::new(FactKind::CommandLine, program),
            None => {
                let home = plan.variable("HOME").or(plan.variable("USERPROFILE")).map(Path::new);
                let meant = command
                    .strip_prefix("~/")
                    .zip(home)
                    .and_then(|(rest, home)| with_ending(&home.join(rest)))
                    .or_else(|| launcher_on_path(command, plan));
                DiskFact::new(FactKind::ProgramMissing, command).found_at(meant.as_deref())
            }
        },
    };
    (vec![fact], None)
}

/// Node.js, npx and uvx do the same wherever they are installed. A Python has its own modules.
fn launcher_on_path(command: &str, plan: &LaunchPlan) -> Option<PathBuf> {
    let name = runner::program_name(command);
    ["node", "npx", "uv", "uvx"].contains(&&*name).then(|| find_in(&plan.path(), &name))?
}

fn runtime_of<'a>(file: &Path, plan: &LaunchPlan, elsewhere: Elsewhere<'a>) -> Vec<DiskFact> {
    let Some(runtime) = interpreter(file) else { return Vec::new() };
    if runtime.ends_with('\r') {
        return vec![DiskFact::new(FactKind::WindowsLineEnds, file.display().to_string())];
    }
    if !is_bare_name(&runtime) {
        return Vec::from_iter(
            (!Path::new(&runtime).exists())
                .then(|| DiskFact::new(FactKind::InterpreterMissing, runtime)),
        );
    }
    let beside = find_in(&Vec::from_iter(file.parent().map(Path::to_owned)), &runtime);
    let on_path = find_in(&plan.path(), &runtime).filter(|_| !plan.is_path_a_guess);
    let is_off_path = on_path.is_none() && !plan.is_path_a_guess;
    // A version manager's program needs the runtime of its own version.
    if on_path.is_some()
        && beside
            .as_ref()
            .is_none_or(|beside| plan.path().iter().any(|it| Some(&**it) == beside.parent()))
    {
        return Vec::new();
    }
    let Some(found) = beside.or_else(|| find_in(elsewhere(), &runtime)) else {
        return vec![DiskFact::new(FactKind::ProgramNowhere, runtime)];
    };
    let folder = DiskFact::new(FactKind::RuntimeIn, &runtime).found_at(found.parent());
    [folder]
        .into_iter()
        .chain(
            is_off_path.then(|| DiskFact::new(FactKind::OffPath, runtime).found_at(Some(&found))),
        )
        .collect()
}
