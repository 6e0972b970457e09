//! The wordings that code refers to. All others are only data.

use super::{Cause, Wording};

macro_rules! known_wordings {
    ($($(#[$doc:meta])* $variant:ident = $cause:ident $name:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, strum::VariantArray)]
        pub enum KnownWording {
            $($(#[$doc])* $variant,)*
        }

        impl KnownWording {
            /// Its cause, and its name in that cause's file.
            fn place(self) -> (Cause, &'static str) {
                match self { $(KnownWording::$variant => (Cause::$cause, $name),)* }
            }
        }
    };
}

known_wordings! {
    /// `claude mcp add` could not read its own command line.
    AddRefused = ConfigInvalid "add-refused",
    /// A server refused one of its arguments.
    BadArgument = ConfigInvalid "bad-argument",
    /// A call failed with a 404 that names nothing.
    BareNotFound = CallFailed "bare-not-found",
    /// A server that was started for stdio says that it listens on a port.
    ListensOnAPort = TransportMismatch "listens-on-a-port",
    /// A probe found that the server works only in the shell's folder.
    NeedsShellsFolder = EnvNotInherited "folder",
    /// The authorization server does not let a client register.
    NoRegistration = OauthRequired "no-registration",
    /// The program that a full path names is not there.
    NoSuchProgramFile = CommandNotFound "no-such-file",
    NotExecutable = PermissionDenied "not-executable",
    /// An https address does not speak TLS.
    NotTls = TlsFailure "not-tls",
    /// A server that was written for version 1 of Python's `mcp` got version 2.
    PythonMcp2 = DependencyBroken "python-mcp-2",
    /// A file of a Python package was run as a script.
    RelativeImport = ModuleNotFound "relative-import",
    /// The address refused the request that opens an SSE stream.
    SseRefused = TransportMismatch "sse-refused",
}

impl KnownWording {
    pub fn wording(self) -> &'static Wording {
        let (cause, name) = self.place();
        cause.wording(name).expect("a test finds every known wording in its file")
    }
}

impl Wording {
    pub fn is(&self, known: KnownWording) -> bool {
        std::ptr::eq(self, known.wording())
    }
}
