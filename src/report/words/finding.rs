//! One finding, in the words of its cause's file.

use super::{entry, flaws, notes, standing};
use crate::base::time::Zone;
use crate::base::{App, Os, text};
use crate::collect::Case;
use crate::config::{Excerpt, runner};
use crate::correlate::{Facts, Finding, State, Subject};
use crate::report::message::{Argument, Message, log_text, message, name, own, quoted, shell_word};
use crate::report::redact::Redactor;
use crate::report::{Evidence, WordedFinding};
use crate::rules::causes::{Detail, DetailValue, pieces};

const QUOTES: usize = 3;
/// Variables named in one sentence.
const LISTED: usize = 4;

/// Words one finding.
pub struct Writer<'a> {
    /// Absent for `check`, which is about no machine.
    pub(super) case: Option<&'a Case>,
    pub(super) subject: &'a Subject<'a>,
    pub(super) finding: &'a Finding,
    pub(super) facts: Facts,
    pub(super) redactor: &'a Redactor,
}

impl<'a> Writer<'a> {
    pub fn for_user(
        case: &'a Case,
        subject: &'a Subject,
        finding: &'a Finding,
        redactor: &'a Redactor,
    ) -> Writer<'a> {
        Writer {
            case: Some(case),
            subject,
            finding,
            facts: Facts::of(case, subject, &finding.problem),
            redactor,
        }
    }

    pub fn for_author(
        subject: &'a Subject,
        finding: &'a Finding,
        redactor: &'a Redactor,
    ) -> Writer<'a> {
        Writer {
            case: None,
            subject,
            finding,
            facts: Facts::for_author(subject.definition),
            redactor,
        }
    }

    pub fn worded(&self) -> WordedFinding {
        let Writer { subject, finding, .. } = self;
        // Once the fix is in place, a restart is just what is needed.
        let shows_note =
            finding.is_live() && !self.facts.is_author && finding.judgement.repair.is_none();
        let note_of_cause = finding.cause().file().note.iter().filter(|_| shows_note);
        WordedFinding {
            cause: finding.cause(),
            severity: finding.judgement.severity,
            state: finding.judgement.state,
            basis: finding.judgement.basis,
            server: subject.name.clone(),
            plugin: subject.plugin.clone(),
            app: subject.app,
            variables: finding.problem.variables.clone(),
            config: self.excerpts(),
            evidence: self.evidence(),
            count: finding.problem.evidence.count,
            first_seen: finding.problem.evidence.first_seen,
            last_seen: finding.problem.evidence.last.as_ref().and_then(|line| line.time),
            message: self.headline(),
            notes: finding
                .judgement
                .notes
                .iter()
                .map(|note| self.redactor.fill(&notes::note(note)))
                .chain(note_of_cause.cloned())
                .collect(),
            fixes: finding.plan.fixes.iter().map(|fix| self.fix(fix)).collect(),
            fixable: finding.plan.is_fixable(),
            fix_command: self.say(self.fix_command()),
            when: self.when(),
        }
    }

    pub fn headline(&self) -> String {
        let finding = self.finding;
        let mut templates = finding
            .problem
            .wording()
            .into_iter()
            .flat_map(|it| &it.messages)
            .chain(&finding.cause().file().messages);
        let headline = templates
            .find(|it| finding.problem.can_fill(it))
            .map(|it| self.fill(it))
            .unwrap_or_default();
        match &finding.judgement.remark {
            Some(remark) => format!("{headline} ({})", self.redactor.fill(&notes::remark(remark))),
            None => headline,
        }
    }

    /// A finding from a log only says where its server is defined, and points at nothing.
    fn excerpts(&self) -> Vec<Excerpt> {
        let finding = self.finding;
        let label = finding.problem.wording().and_then(|it| it.label.as_ref()).or(finding
            .cause()
            .file()
            .label
            .as_ref());
        let label = label
            .filter(|label| finding.problem.is_predicted() && finding.problem.can_fill(label))
            .map(|label| self.fill(label));
        let labelled = |excerpt: &Excerpt| Excerpt {
            label: label.clone().unwrap_or_default(),
            ..excerpt.clone()
        };
        finding.problem.excerpts.iter().map(labelled).collect()
    }

    fn evidence(&self) -> Vec<Evidence> {
        let mut evidence: Vec<Evidence> = Vec::new();
        for line in self.finding.problem.evidence.quotes.iter().filter(|line| !line.text.is_empty())
        {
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
        let masked = self.redactor.show(&log_text(self.subject.name.as_deref(), line.trim()));
        text::shortened(&masked, BYTES)
    }

    fn when(&self) -> String {
        let finding = self.finding;
        let time = finding.problem.evidence.last.as_ref().and_then(|line| line.time);
        let times = (finding.problem.evidence.count > 1)
            .then(|| format!("{} times", finding.problem.evidence.count));
        let last = self.case.filter(|case| !case.is_probe()).zip(time).map(|(case, time)| {
            let is_desktops = finding.judgement.state == State::Current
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

    pub(super) fn say(&self, message: Message) -> String {
        self.redactor.fill(&message)
    }

    /// A name or a path as it may stand in a sentence.
    pub(super) fn name(&self, text: &str) -> String {
        self.say(message!("{name}", name = name(text)))
    }

    /// Fills in a template from the cause's file.
    pub(super) fn fill(&self, template: &'static str) -> String {
        self.fill_with(template, |_, argument| argument)
    }

    /// The same for a command, in which each detail stays one word.
    pub(super) fn fill_code(&self, template: &'static str) -> String {
        let os = self.facts.os.unwrap_or(Os::Linux);
        self.fill_with(template, |detail, argument| {
            if detail == Detail::Names { argument } else { shell_word(argument, os) }
        })
    }

    fn fill_with(
        &self,
        template: &'static str,
        dress: impl Fn(Detail, Argument) -> Argument,
    ) -> String {
        let details = pieces(template).into_iter().filter_map(|(_, detail)| detail);
        let arguments =
            details.map(|detail| (detail.into(), dress(detail, self.detail(detail)))).collect();
        self.say(Message { template: template.into(), arguments })
    }

    fn detail(&self, detail: Detail) -> Argument {
        let (names, server) = (&self.finding.problem.variables, self.subject.name.as_deref());
        let placeholder = |variable| message!("${{name}}", name = name(variable)).into();
        match (detail, self.finding.problem.details.get(&detail)) {
            (Detail::Server, _) => server.map_or(own("the server"), |it| {
                message!("server {name}", name = quoted(it)).into()
            }),
            (Detail::Name, _) => variables(names.iter().take(1).map(name)),
            (Detail::Names, _) => variables(names.iter().map(name)),
            (Detail::Placeholders, _) => variables(names.iter().map(placeholder)),
            (Detail::Identifier, _) => {
                name(names.first().map(|it| runner::as_identifier(it)).unwrap_or_default())
            }
            (_, Some(DetailValue::Place(part))) => self.place(part).into(),
            (Detail::Values, _) => match names.as_slice() {
                [name] => own(entry::value_noun(&self.name(name))),
                _ => own("values"),
            },
            (Detail::Mend, Some(DetailValue::Flaw(kind))) => flaws::flaw(kind).1.into(),
            (_, Some(DetailValue::Flaw(kind))) => flaws::flaw(kind).0.into(),
            (_, Some(DetailValue::Reason(reason))) => standing::reason(reason).into(),
            (
                Detail::Program | Detail::Path | Detail::Package,
                Some(DetailValue::FromConfig(text)),
            ) => Argument::ConfigValue(text.clone()),
            (_, Some(DetailValue::FromConfig(text))) => name(text),
            (_, Some(DetailValue::FromLog(text))) => log_text(server, text),
            (_, None) => own(""),
        }
    }
}

pub(super) fn variables(names: impl Iterator<Item = Argument>) -> Argument {
    Argument::List(names.collect(), LISTED)
}
