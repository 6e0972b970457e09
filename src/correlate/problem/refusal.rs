//! What a refusal means. A 401 is a wrong key where one was sent, and a call to sign in where none
//! was. This is decided here alone.

use crate::config::{Field, KeySent, Server};
use crate::rules::causes::{Cause, Flag};
use crate::rules::hosts::CommandLine;
use crate::scan::{Fault, Step};

/// The cause behind a fault that is a refusal. Any other fault keeps its own.
pub fn cause(fault: &Fault, server: Option<&Server>) -> Cause {
    // A local server has no sign-in with the host, whatever its error says.
    let is_local_key = fault.cause == Cause::OauthRequired
        && fault.has(Flag::MayBeKey)
        && server.is_some_and(is_local_with_token);
    if is_local_key || is_refused_key_behind_sign_in(fault, server) {
        Cause::AuthRejected
    } else if is_refusal_without_key(fault, server) {
        Cause::OauthRequired
    } else {
        fault.cause
    }
}

/// When a key is refused, the client tries to sign in, and reports only how that went.
pub fn is_refused_key_behind_sign_in(fault: &Fault, server: Option<&Server>) -> bool {
    fault.cause == Cause::OauthRequired
        && fault.has(Flag::HidesKey)
        && key_sent(fault, server) == KeySent::InHeader
}

/// Only a refused start counts. In a call, it is the service behind the server that refuses.
pub fn is_refusal_without_key(fault: &Fault, server: Option<&Server>) -> bool {
    fault.cause == Cause::AuthRejected
        && fault.step == Step::Start
        && key_sent(fault, server) == KeySent::No
}

/// The log tells of the headers that were really sent, and only the entry of the address.
fn key_sent(fault: &Fault, server: Option<&Server>) -> KeySent {
    let by_entry = server.map_or(KeySent::Unknown, Server::key_sent);
    match fault.remote.as_ref().and_then(|remote| remote.sends_key) {
        Some(true) => KeySent::InHeader,
        Some(false) if by_entry != KeySent::PerhapsInUrl => KeySent::No,
        _ => by_entry,
    }
}

/// A client's id and secret are for a sign-in of the server's own.
fn is_local_with_token(server: &Server) -> bool {
    let is_for_sign_in = |field: &Field| {
        let name = field.part.key().unwrap_or(&field.value).to_ascii_lowercase();
        ["client", "refresh", "oauth"].iter().any(|word| name.contains(word))
    };
    !server.is_remote()
        && !CommandLine::of(server).is_bridge()
        && server.has_credential()
        && !server.fields.iter().any(is_for_sign_in)
}
