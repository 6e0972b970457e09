//! What is known of a server and its user, as far as that decides which advice can work.

use crate::base::{App, Os};
use crate::collect::Case;
use crate::config::runner::Runner;
use crate::config::{Scope, Server};
use crate::correlate::join::Subject;
use crate::correlate::problem::Problem;
use crate::rules::causes::{Advice, Cause, EntryOwner, Flag, ServerKind};
use crate::rules::hosts::{CommandLine, desktop};
use crate::scan::{Channel, Fault, Launcher, Line};

/// A fact that is not known rules no advice out.
#[derive(Debug, Clone)]
pub struct Facts {
    pub app: Option<App>,
    pub os: Option<Os>,
    /// The reader is the plugin's author.
    pub is_author: bool,
    pub has_mcpwhy: bool,
    /// The kinds that the server may be of. It is a single one where the entry is at hand.
    pub kinds: Vec<ServerKind>,
    pub owner: Option<EntryOwner>,
    runner: Option<Runner>,
    command_line: Option<String>,
}

impl Facts {
    pub fn for_author(server: Option<&Server>) -> Facts {
        Facts {
            app: None,
            os: None,
            is_author: true,
            has_mcpwhy: true,
            kinds: server.map_or(vec![ServerKind::Local, ServerKind::Remote], |it| {
                vec![kind_of_entry(it, None)]
            }),
            owner: None,
            runner: server.and_then(Server::runner),
            command_line: server.map(|it| it.endpoint().join(" ")),
        }
    }

    pub fn of(case: &Case, subject: &Subject, problem: &Problem) -> Facts {
        let kinds = match subject.definition {
            Some(server) => vec![kind_of_entry(server, subject.app)],
            None => kinds_in_logs(case, subject, problem),
        };
        Facts {
            app: subject.app,
            os: case
                .machine
                .os_of(subject.app)
                .or_else(|| lines_of(subject).find_map(|line| Os::shown_by(&line.text))),
            is_author: false,
            has_mcpwhy: case.has_mcpwhy,
            kinds,
            owner: owner(subject),
            ..Facts::for_author(subject.definition)
        }
    }

    /// Whether all that a piece of advice assumes may hold.
    pub fn allow(&self, advice: &Advice) -> bool {
        let is_editable =
            self.owner != Some(EntryOwner::Extension) && self.kinds != [ServerKind::Connector];
        (self.is_author || !advice.author)
            && (self.has_mcpwhy || !advice.needs_mcpwhy)
            && (is_editable || !advice.edits)
            && self.app.is_none_or(|app| advice.apps.is_empty() || advice.apps.contains(&app))
            && self.os.is_none_or(|os| advice.systems.is_empty() || advice.systems.contains(&os))
            && (advice.kinds.is_empty()
                || advice.kinds.iter().any(|kind| self.kinds.contains(kind)))
            && (advice.runners.is_empty()
                || self.runner.is_some_and(|it| advice.runners.contains(&it)))
            && (advice.owners.is_empty()
                || self.owner.is_some_and(|it| advice.owners.contains(&it)))
            && advice
                .lacks
                .as_ref()
                .zip(self.command_line.as_ref())
                .is_none_or(|(word, line)| !line.contains(word))
    }
}

fn lines_of<'a>(subject: &'a Subject) -> impl Iterator<Item = &'a Line> {
    subject.logs().flat_map(|log| &log.faults).flat_map(Fault::lines)
}

fn kind_of_entry(server: &Server, app: Option<App>) -> ServerKind {
    match server.is_remote() {
        // Cowork leaves a plugin's remote servers to claude.ai.
        true if app == Some(App::Cowork) => ServerKind::Connector,
        true => ServerKind::Remote,
        false if CommandLine::of(server).is_bridge() => ServerKind::Bridge,
        false => ServerKind::Local,
    }
}

fn kinds_in_logs(case: &Case, subject: &Subject, problem: &Problem) -> Vec<ServerKind> {
    use ServerKind::*;
    let is_unnamed = subject.name.is_none();
    let is_hosted = subject.is_hosted()
        || problem.wording().is_some_and(|it| it.has(Flag::Hosted))
        || (is_unnamed && !case.logs.references.is_empty());
    let is_started = subject
        .server_logs
        .iter()
        .any(|(key, _)| !matches!(key.launcher, Launcher::Code | Launcher::Unknown))
        || lines_of(subject).any(|line| line.channel == Channel::Stderr);
    if is_hosted {
        vec![Connector]
    } else if subject.logs().flat_map(|log| &log.faults).any(|fault| fault.remote.is_some()) {
        vec![Remote]
    } else if lines_of(subject).any(|line| is_from_bridge(&line.text)) {
        vec![Bridge]
    } else if is_started {
        vec![Local]
    } else if is_unnamed && problem.cause() == Cause::OauthBroken {
        vec![Remote, Connector]
    } else if problem.cause() == Cause::OauthBroken {
        vec![Remote]
    } else {
        vec![Local, Remote]
    }
}

/// mcp-remote opens each of its lines with its process id.
fn is_from_bridge(line: &str) -> bool {
    crate::base::text::pattern!(OWN_LINE = r"^\[[0-9]{2,7}\] ");
    OWN_LINE.is_match(line) || line.contains("mcp-remote")
}

fn owner(subject: &Subject) -> Option<EntryOwner> {
    let Some(server) = subject.definition else {
        let is_extension =
            lines_of(subject).any(|line| line.text.contains(desktop::EXTENSIONS_FOLDER));
        return is_extension
            .then_some(EntryOwner::Extension)
            .or(subject.plugin.as_ref().map(|_| EntryOwner::Plugin));
    };
    Some(match server.owner.scope {
        Scope::User | Scope::Local | Scope::Desktop => EntryOwner::User,
        Scope::Project | Scope::Managed => EntryOwner::Team,
        Scope::Plugin => EntryOwner::Plugin,
        Scope::Extension => EntryOwner::Extension,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `rules::causes` tests that each piece of advice declares what its words assume.
    #[test]
    fn no_advice_is_offered_against_what_it_declares() {
        use ServerKind::*;
        let lists = Cause::ALL.iter().flat_map(|cause| {
            let file = cause.file();
            file.wordings
                .iter()
                .chain(&file.notices)
                .chain(&file.situations)
                .map(|it| &it.fixes)
                .chain([&file.fixes])
        });
        for advice in lists.flatten() {
            for (kind, owner) in [Local, Bridge, Remote, Connector]
                .into_iter()
                .flat_map(|kind| [(kind, EntryOwner::User), (kind, EntryOwner::Extension)])
            {
                let facts = Facts {
                    is_author: false,
                    kinds: vec![kind],
                    owner: Some(owner),
                    command_line: advice.lacks.clone(),
                    ..Facts::for_author(None)
                };
                let is_ruled_out = (!advice.kinds.is_empty() && !advice.kinds.contains(&kind))
                    || advice.lacks.is_some()
                    || (advice.edits && (owner == EntryOwner::Extension || kind == Connector));
                assert!(!(is_ruled_out && facts.allow(advice)), "{}", advice.text);
            }
        }
    }
}
