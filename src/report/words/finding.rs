//! One finding, in the words of its cause's file.

use super::{entry, notes, shell};
use crate::base::time::Zone;
use crate::base::{App, Os, text};
use crate::collect::Case;
use crate::config::Excerpt;
use crate::correlate::{Audience, Conclusion, State, Subject};
use crate::report::redact::Redactor;
use crate::report::{Evidence, Finding};
use crate::rules::causes::{Detail, Told, pieces};

const QUOTES: usize = 3;
/// Variables named in one sentence.
const LISTED: usize = 4;

/// Words one conclusion.
pub struct Writer<'a> {
    /// Absent for `check`, which is about no machine.
    pub(super) case: Option<&'a Case>,
    pub(super) subject: &'a Subject<'a>,
    pub(super) conclusion: &'a Conclusion,
    pub(super) audience: Audience,
    pub(super) redactor: &'a Redactor,
}

impl<'a> Writer<'a> {
    pub fn for_user(
        case: &'a Case,
        subject: &'a Subject,
        conclusion: &'a Conclusion,
        redactor: &'a Redactor,
    ) -> Writer<'a> {
        Writer {
            case: Some(case),
            subject,
            conclusion,
            audience: Audience::of(case, subject),
            redactor,
        }
    }

    pub fn for_author(
        subject: &'a Subject,
        conclusion: &'a Conclusion,
        redactor: &'a Redactor,
    ) -> Writer<'a> {
        Writer { case: None, subject, conclusion, audience: Audience::AUTHOR, redactor }
    }

    pub fn finding(&self) -> Finding {
        let Writer { subject, conclusion, .. } = self;
        // Once the fix is in place, a restart is just what is needed.
        let shows_note =
            conclusion.is_live() && !self.audience.is_author && !conclusion.awaits_a_restart();
        let note_of_cause = conclusion.cause.file().note.iter().filter(|_| shows_note);
        Finding {
            cause: conclusion.cause,
            severity: conclusion.severity,
            state: conclusion.state,
            basis: conclusion.basis,
            server: subject.name.clone(),
            plugin: subject.plugin.clone(),
            app: subject.app,
            variables: conclusion.variables.clone(),
            config: self.excerpts(),
            evidence: self.evidence(),
            count: conclusion.count,
            first_seen: conclusion.first_seen,
            last_seen: conclusion.last.as_ref().and_then(|line| line.time),
            message: self.headline(),
            notes: conclusion
                .notes
                .iter()
                .map(|note| notes::note(note, self.redactor))
                .chain(note_of_cause.cloned())
                .collect(),
            fixes: conclusion.fixes.iter().map(|fix| self.fix(fix)).collect(),
            fixable: self
                .case
                .is_some_and(|case| crate::correlate::is_fixable(case, subject, conclusion)),
            when: self.when(),
        }
    }

    pub fn headline(&self) -> String {
        let conclusion = self.conclusion;
        let mut templates = conclusion
            .wording
            .iter()
            .flat_map(|it| &it.messages)
            .chain(&conclusion.cause.file().messages);
        let headline = templates
            .find(|it| conclusion.can_fill(it))
            .map(|it| self.fill(it))
            .unwrap_or_default();
        match &conclusion.remark {
            Some(remark) => format!("{headline} ({})", notes::remark(remark, self.redactor)),
            None => headline,
        }
    }

    /// A finding from a log only says where its server is defined, and points at nothing.
    fn excerpts(&self) -> Vec<Excerpt> {
        let conclusion = self.conclusion;
        let label = conclusion.wording.and_then(|it| it.label.as_ref()).or(conclusion
            .cause
            .file()
            .label
            .as_ref());
        let label = label
            .filter(|label| conclusion.is_foreseen && conclusion.can_fill(label))
            .map(|label| self.fill(label));
        let labelled = |excerpt: &Excerpt| Excerpt {
            label: label.clone().unwrap_or_default(),
            ..excerpt.clone()
        };
        conclusion.excerpts.iter().map(labelled).collect()
    }

    fn evidence(&self) -> Vec<Evidence> {
        let mut evidence: Vec<Evidence> = Vec::new();
        for line in self.conclusion.quotes.iter().filter(|line| !line.text.is_empty()) {
            if evidence.len() < QUOTES && evidence.iter().all(|known| known.text != line.text) {
                evidence.push(Evidence {
                    file: line.file.to_string(),
                    line: line.number,
                    text: line.text.clone(),
                });
            }
        }
        evidence.iter_mut().for_each(|it| it.text = self.quoted(&it.text));
        evidence
    }

    /// A line of evidence is cut after masking, so that no half of a secret is left.
    fn quoted(&self, line: &str) -> String {
        const BYTES: usize = 320;
        let masked = self.redactor.quote_from(self.subject.name.as_deref(), line.trim());
        let start = text::start_of(&masked, BYTES);
        if start.len() < masked.len() { format!("{start}...") } else { masked }
    }

    fn when(&self) -> String {
        let conclusion = self.conclusion;
        let time = conclusion.last.as_ref().and_then(|line| line.time);
        let times = (conclusion.count > 1).then(|| format!("{} times", conclusion.count));
        let last = self.case.filter(|case| !case.is_probe()).zip(time).map(|(case, time)| {
            let is_desktops = conclusion.state == State::Current
                && self.subject.app.is_some_and(|app| app != App::ClaudeCode);
            let build = case
                .logs
                .build()
                .filter(|_| is_desktops)
                .map(|build| format!(", Claude Desktop {build}"));
            let details = format!("{}{}", time.brief(), build.unwrap_or_default());
            let lead = if times.is_some() { "last " } else { "" };
            match Zone(case.machine.offset).ago(time, case.now) {
                Some(ago) => format!("{lead}{ago} ({details})"),
                None => format!("{lead}{details}"),
            }
        });
        times.into_iter().chain(last).collect::<Vec<_>>().join(", ")
    }

    /// A name or a path as it may stand in a sentence, in which backticks mark code.
    pub(super) fn name(&self, text: &str) -> String {
        self.redactor.name(text).replace('`', "'")
    }

    pub(super) fn names(&self, names: &[String], dress: fn(String) -> String) -> String {
        let rest = (names.len() > LISTED).then(|| format!("{} more", names.len() - LISTED));
        text::list(names.iter().take(LISTED).map(|name| dress(self.name(name))).chain(rest))
    }

    /// Fills in a template's details, in one pass.
    pub(super) fn fill(&self, template: &str) -> String {
        self.fill_with(template, |text| text)
    }

    /// The same for a command, in which each detail stays one word.
    pub(super) fn fill_code(&self, template: &str) -> String {
        self.fill_with(template, |text| shell::word(&text, self.audience.os.unwrap_or(Os::Linux)))
    }

    fn fill_with(&self, template: &str, dress: impl Fn(String) -> String) -> String {
        let piece = |(text, detail): (&str, Option<Detail>)| match detail {
            Some(Detail::Names) => format!("{text}{}", self.detail(Detail::Names)),
            Some(detail) => format!("{text}{}", dress(self.detail(detail))),
            None => text.to_owned(),
        };
        pieces(template).into_iter().map(piece).collect()
    }

    fn detail(&self, detail: Detail) -> String {
        let names = &self.conclusion.variables;
        match (detail, self.conclusion.details.get(&detail)) {
            (Detail::Server, _) => {
                self.subject.name.as_ref().map_or("the server".to_owned(), |name| {
                    format!("server \"{}\"", self.name(name))
                })
            }
            (Detail::Name, _) => self.names(&names[..names.len().min(1)], |name| name),
            (Detail::Names, _) => self.names(names, |name| name),
            (Detail::Placeholders, _) => self.names(names, |name| format!("${{{name}}}")),
            (Detail::Values, _) => match names.as_slice() {
                [name] => entry::value_noun(&self.name(name)),
                _ => "values".to_owned(),
            },
            (Detail::Problem | Detail::Mend, Some(told)) => self.redactor.name(told.text()),
            (Detail::Program | Detail::Path | Detail::Package, Some(Told::ByConfig(text))) => {
                self.redactor.word(text).replace('`', "'")
            }
            (_, Some(Told::ByConfig(text))) => self.name(text),
            (_, Some(Told::ByLog(text))) => {
                self.redactor.quote_from(self.subject.name.as_deref(), text).replace('`', "'")
            }
            (_, None) => String::new(),
        }
    }
}
