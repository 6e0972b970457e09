//! A local server: a message on each line of its input and its output.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use serde_json::Value;

use super::http::Headers;
use super::link::{self, Incoming, Link, NoReply};
use super::process::Process;
use crate::base::limits;
use crate::locate::programs::{find_in, is_bare_name, with_ending};
use crate::rules::hosts::LaunchPlan;

const STDERR_LINE_BYTES: usize = 8 * 1024;
/// Messages that may wait for a server that does not read them.
const UNREAD: usize = 64;

/// The fields are dropped in this order, so the input closes before the process is stopped.
pub struct Pipes {
    input: SyncSender<String>,
    inbox: Receiver<Incoming>,
    process: Process,
}

impl Pipes {
    pub fn open(plan: &LaunchPlan) -> Result<Pipes, NoReply> {
        let words = plan.words();
        let (name, arguments) = words.split_first().unwrap_or((&"", &[]));
        let mut process = start(plan, name, arguments)
            .map_err(|error| NoReply::NotStarted(name.to_string(), error))?;
        let ((incoming, inbox), (input, to_write)) =
            (link::inbox(), sync_channel::<String>(UNREAD));
        if let Some(mut stdin) = process.child.stdin.take() {
            thread::spawn(move || {
                to_write.iter().try_for_each(|line| stdin.write_all(line.as_bytes()))
            });
        }
        forward(process.child.stderr.take(), STDERR_LINE_BYTES, incoming.clone(), |line, _| {
            Incoming::Stderr(line)
        });
        forward(process.child.stdout.take(), limits::MESSAGE_BYTES, incoming, |line, is_whole| {
            if is_whole { Incoming::Text(line) } else { Incoming::Overlong(line) }
        });
        Ok(Pipes { input, inbox, process })
    }
}

impl Drop for Pipes {
    fn drop(&mut self) {
        self.process.note_descendants();
    }
}

fn start(plan: &LaunchPlan, name: &str, arguments: &[&str]) -> io::Result<Process> {
    let program = match is_bare_name(name) {
        true => find_in(&plan.path(), name),
        false => with_ending(&plan.folder.join(name)),
    };
    let mut command = Command::new(program.ok_or(ErrorKind::NotFound)?);
    command.args(arguments).env_clear().envs(&plan.environment).current_dir(&plan.folder);
    Process::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))
}

fn forward(
    pipe: Option<impl Read + Send + 'static>,
    limit: usize,
    to: SyncSender<Incoming>,
    label: fn(String, bool) -> Incoming,
) {
    let Some(mut reader) = pipe.map(BufReader::new) else { return };
    thread::spawn(move || {
        while let Some((line, is_whole)) = link::next_line(&mut reader, limit) {
            if to.send(label(line, is_whole)).is_err()
                || (!is_whole && reader.skip_until(b'\n').is_err())
            {
                break;
            }
        }
    });
}

impl Link for Pipes {
    fn send(&mut self, message: &Value, _: Headers) {
        let _ = self.input.try_send(format!("{message}\n"));
    }

    fn inbox(&self) -> &Receiver<Incoming> {
        &self.inbox
    }

    fn exit(&mut self) -> Option<String> {
        self.process.exit()
    }
}
