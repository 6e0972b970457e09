//! The second step: what is wrong. A [`Problem`] is observed in a log or predicted from a config.
//! It is built once and never changed. How much it matters now is its judgement's business.

mod commands;
pub mod details;
pub mod excuses;
pub mod observed;
pub mod refusal;

use chrono::NaiveDateTime;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::text::pattern;
use crate::base::time::Time;
use crate::base::{Certainty, Os};
use crate::config::{DiskFact, Excerpt, Field, Part, Remedy, Server};
use crate::rules::causes::{
    Cause, Detail, DetailValue, Details, KnownWording, Situation, Wording, pieces,
};
use crate::rules::hosts::Host;
use crate::scan::{Line, Step};

/// Places shown for one problem. Its `variables` name them all.
pub const EXCERPTS: usize = 24;

// The greater is the worse.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Severity {
    Error = 2,
    Warning = 1,
    Note = 0,
}

impl From<Certainty> for Severity {
    fn from(certainty: Certainty) -> Severity {
        match certainty {
            Certainty::Certain => Severity::Error,
            Certainty::Likely => Severity::Warning,
            Certainty::Possible | Certainty::Unlikely => Severity::Note,
        }
    }
}

/// What kind of problem it is, as exactly as that is known.
#[derive(Debug, Clone)]
pub enum Kind {
    /// Only its cause is known.
    Cause(Cause),
    /// A log shows it in one of its cause's wordings.
    Worded(Cause, &'static Wording),
    /// Code has seen it in a config or on the disk.
    Situation(Situation),
}

impl From<Cause> for Kind {
    fn from(cause: Cause) -> Kind {
        Kind::Cause(cause)
    }
}

impl From<Situation> for Kind {
    fn from(situation: Situation) -> Kind {
        Kind::Situation(situation)
    }
}

#[derive(Debug, Clone)]
pub struct Problem {
    pub kind: Kind,
    /// How grave it is in itself, before any rule has weighed it.
    pub severity: Severity,
    /// The variables at fault.
    pub variables: Vec<String>,
    /// The particulars that its words name, such as the missing program.
    pub details: Details,
    /// The places in a config to show.
    pub excerpts: Vec<Excerpt>,
    /// The step at which a log shows it. A problem that is only predicted has none.
    pub step: Option<Step>,
    pub evidence: Evidence,
    /// What the config or the disk shows of it, whatever the logs say.
    pub prediction: Option<Prediction>,
    /// The edit that its check found.
    pub remedy: Option<Remedy>,
    /// The current logged faults that it explains.
    pub symptoms: Vec<Symptom>,
}

/// The lines that show a problem, or a symptom of it.
#[derive(Debug, Clone, Default)]
pub struct Evidence {
    /// The most telling first.
    pub quotes: Vec<Line>,
    pub count: usize,
    pub first_seen: Option<Time>,
    pub last: Option<Line>,
}

#[derive(Debug, Clone, Default)]
pub struct Prediction {
    pub fields: Vec<FaultyField>,
    /// What the look at the disk showed, where the prediction rests on that.
    pub disk_fact: Option<DiskFact>,
    /// Why the host leaves the server out altogether, if it does.
    pub dropped_for: Option<DropReason>,
    /// For `check`, which predicts for several hosts at once.
    pub reach: Option<Reach>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FaultyField {
    pub part: Part,
    pub holds_credential: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DropReason {
    OptionUnset(String),
    OptionUnsupported(String),
    ReservedName(Part),
}

/// Where a plugin's problem strikes, and where the plugin works.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reach {
    pub hosts: Vec<Host>,
    /// Empty where it strikes on every system that was judged.
    pub systems: Vec<Os>,
    pub works: Vec<Host>,
}

#[derive(Debug, Clone, Copy)]
pub struct Symptom {
    pub cause: Cause,
    pub step: Option<Step>,
}

impl Problem {
    pub fn new(kind: impl Into<Kind>, severity: Severity) -> Problem {
        let bare = Problem {
            kind: kind.into(),
            severity,
            variables: Vec::new(),
            details: Details::new(),
            excerpts: Vec::new(),
            step: None,
            evidence: Evidence::default(),
            prediction: None,
            remedy: None,
            symptoms: Vec::new(),
        };
        bare.clone().as_kind(bare.kind)
    }

    /// One that is predicted for an entry or a file as a whole.
    pub fn at_place(kind: impl Into<Kind>, severity: Severity, excerpt: Excerpt) -> Problem {
        Problem {
            excerpts: vec![excerpt],
            prediction: Some(Prediction::default()),
            ..Problem::new(kind, severity)
        }
    }

    /// One that is predicted for some fields of an entry.
    pub fn in_fields(
        kind: impl Into<Kind>,
        severity: Severity,
        server: &Server,
        fields: &[&Field],
    ) -> Problem {
        let keys = fields.iter().filter_map(|field| field.part.key());
        let faulty = |field: &&Field| FaultyField {
            part: field.part.clone(),
            holds_credential: field.is_credential,
        };
        Problem {
            variables: keys.filter(|key| !key.contains(['=', ':'])).map(str::to_owned).collect(),
            excerpts: fields
                .iter()
                .take(EXCERPTS)
                .map(|field| server.field_excerpt(field))
                .collect(),
            prediction: Some(Prediction {
                fields: fields.iter().map(faulty).collect(),
                ..Prediction::default()
            }),
            ..Problem::new(kind, severity)
        }
    }

    /// The same problem as another kind, with that kind's details added.
    pub fn as_kind(mut self, kind: impl Into<Kind>) -> Problem {
        self.kind = kind.into();
        self.details.extend(self.situation().map(Situation::details).unwrap_or_default());
        self
    }

    pub fn with_detail(mut self, detail: Detail, value: impl Into<DetailValue>) -> Problem {
        self.details.insert(detail, value.into());
        self
    }

    pub fn with_remedy(self, remedy: Option<impl Into<Remedy>>) -> Problem {
        Problem { remedy: remedy.map(Into::into), ..self }
    }

    /// The same problem, with more said of its prediction.
    pub fn with_prediction(self, add: impl FnOnce(Prediction) -> Prediction) -> Problem {
        Problem { prediction: self.prediction.map(add), ..self }
    }

    pub fn cause(&self) -> Cause {
        match &self.kind {
            Kind::Cause(cause) | Kind::Worded(cause, _) => *cause,
            Kind::Situation(situation) => situation.cause(),
        }
    }

    /// The words that its cause's file has for just this kind.
    pub fn wording(&self) -> Option<&'static Wording> {
        match &self.kind {
            Kind::Cause(_) => None,
            Kind::Worded(_, wording) => Some(wording),
            Kind::Situation(situation) => Some(situation.wording()),
        }
    }

    pub fn situation(&self) -> Option<&Situation> {
        if let Kind::Situation(situation) = &self.kind { Some(situation) } else { None }
    }

    pub fn is_worded_as(&self, known: KnownWording) -> bool {
        self.wording().is_some_and(|wording| wording.is(known))
    }

    pub fn is_predicted(&self) -> bool {
        self.prediction.is_some()
    }

    pub fn fields(&self) -> &[FaultyField] {
        self.prediction.as_ref().map_or(&[], |prediction| &prediction.fields)
    }

    pub fn detail(&self, detail: Detail) -> Option<&str> {
        self.details.get(&detail)?.text()
    }

    /// Whether every detail of a template is known.
    pub fn can_fill(&self, template: &str) -> bool {
        pieces(template).into_iter().filter_map(|(_, detail)| detail).all(|detail| match detail {
            Detail::Server => true,
            Detail::Name
            | Detail::Names
            | Detail::Placeholders
            | Detail::Values
            | Detail::Identifier => !self.variables.is_empty(),
            _ => self.details.contains_key(&detail),
        })
    }

    /// Whether its evidence holds a name or a flag, as a whole word.
    pub fn quotes_word(&self, name: &str) -> bool {
        let is_between_words = |c: char| !c.is_alphanumeric() && !"_-".contains(c);
        self.evidence
            .quotes
            .iter()
            .any(|line| line.text.split(is_between_words).any(|word| word == name))
    }

    pub fn last_seen(&self) -> Option<NaiveDateTime> {
        Some(self.evidence.last.as_ref()?.logged_at()?.clock())
    }

    /// The problem itself as a log shows it, and each fault that it explains.
    pub fn with_symptoms(&self) -> impl Iterator<Item = Symptom> {
        self.symptoms.iter().copied().chain([Symptom { cause: self.cause(), step: self.step }])
    }
}

impl Problem {
    /// Whether a machine has answered, but not as an MCP server at that path.
    pub fn is_about_a_route(&self) -> bool {
        pattern!(WRONG_PATH = r"(?i)\b40[456]\b|content.type|cannot (?:POST|GET)|not found");
        self.evidence.quotes.iter().any(|line| WRONG_PATH.is_match(&line.text))
    }
}
