//! Why a file that could be opened gives nothing, or not everything.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it is not text, or is UTF-16 without a byte-order mark; a screenshot cannot be read")]
    NotText,
    #[error("it is an encoded e-mail; open it, and save its text and attachments")]
    EncodedMail,
    #[error(
        "it is a JSON export, such as a ticket system's; save the message's own text, and give that"
    )]
    JsonExport,
    #[error("it is {0}; copy its text into a plain text file, or ask for the log itself")]
    Document(&'static str),
    #[error("it is cut short or damaged; what came before that point was read")]
    CutShort,
    #[error("it is a damaged part of a bundle")]
    DamagedBundle,
    #[error("it is in bundle format {0}, which needs a newer mcpwhy")]
    NewerBundle(u32),
    #[error("it is encrypted; unpack it with its password and give the folder")]
    Encrypted,
    #[error("{0} archives are not supported; unpack it, or ask for a zip")]
    UnsupportedArchive(&'static str),
    /// Holds the limit that was passed.
    #[error("the archive {0}; unpack it and give the folder")]
    PastLimit(String),
}

impl Unreadable {
    /// Returns the `Unreadable` inside an error, or `None` if the error comes from a decoder or the system.
    pub fn inside(error: &io::Error) -> Option<&Unreadable> {
        error.get_ref()?.downcast_ref()
    }
}

impl From<Unreadable> for io::Error {
    fn from(reason: Unreadable) -> io::Error {
        use Unreadable::*;
        let kind = match reason {
            NotText | EncodedMail | JsonExport | Document(_) | CutShort | DamagedBundle => {
                io::ErrorKind::InvalidData
            }
            NewerBundle(_) | Encrypted | UnsupportedArchive(_) => io::ErrorKind::Unsupported,
            PastLimit(_) => io::ErrorKind::FileTooLarge,
        };
        io::Error::new(kind, reason)
    }
}
