//! The particulars that a headline or a fix names: this program, that port.

use std::collections::BTreeMap;

use crate::config::{FlawKind, Part, Reason};

/// In a cause's file, each is written in braces: `{local_port}`.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::EnumString, strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum Detail {
    /// `server "acme"`. It is always known.
    Server,
    /// Its name as `claude mcp` takes it.
    ServerName,
    /// Its plugin's id, as `claude plugin` takes it.
    PluginId,
    /// These five come from a finding's variables.
    Name,
    Names,
    Placeholders,
    Values,
    /// The first of them, spelt as a variable can be.
    Identifier,

    /// The fields or variables that hold the server's credentials.
    Keys,
    /// The host's name in words.
    Host,
    Program,
    /// What to install in order to get the program.
    Source,
    Path,
    /// Where a missing program or script really is.
    Found,
    Module,
    Package,
    /// The package that the entry itself runs, without its version.
    OwnPackage,
    /// A missing image whose name has no owner.
    LocalImage,
    /// The name of one folder in the cache of npx.
    Cache,
    /// The folder of the project that the server is built in, and the virtual environment in it.
    Folder,
    Venv,
    /// The entry's URL, where no part of it is private.
    Endpoint,
    Version,
    Flag,
    Tool,
    Url,
    /// A host and a port.
    Address,
    Hostname,
    Port,
    /// The port, where the address is this machine's.
    LocalPort,
    Transport,
    /// An example's text that was left in a flag's value.
    Placeholder,
    /// A config, with what is wrong in it and the mend.
    File,
    Problem,
    Mend,
    Reason,
}

/// A detail's text. Where it comes from decides how it is masked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DetailValue {
    FromLog(String),
    FromConfig(String),
    /// These three are put into words by `report`.
    Flaw(FlawKind),
    Reason(Reason),
    Place(Part),
}

impl DetailValue {
    pub fn text(&self) -> Option<&str> {
        match self {
            DetailValue::FromLog(text) | DetailValue::FromConfig(text) => Some(text),
            DetailValue::Flaw(_) | DetailValue::Reason(_) | DetailValue::Place(_) => None,
        }
    }
}

/// Text from a config, or from the disk that a config leads to.
impl<T: AsRef<str>> From<T> for DetailValue {
    fn from(text: T) -> DetailValue {
        DetailValue::FromConfig(text.as_ref().to_owned())
    }
}

pub type Details = BTreeMap<Detail, DetailValue>;

/// A template's pieces: each some text, and the detail that follows it. Other braces are text.
pub fn pieces(template: &str) -> Vec<(&str, Option<Detail>)> {
    let (mut pieces, mut copied) = (Vec::new(), 0);
    for (open, _) in template.match_indices('{') {
        let name = template[open + 1..].split('}').next().unwrap_or_default();
        if let Ok(detail) = name.parse() {
            pieces.push((&template[copied..open], Some(detail)));
            copied = (open + name.len() + 2).min(template.len());
        }
    }
    pieces.push((&template[copied..], None));
    pieces
}
