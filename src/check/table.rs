//! What each reference becomes in each host.

use super::{Options, hosts, situation, systems};
use crate::causes::Cause;
use crate::config::Server;
use crate::config::secrecy::mask_reference;
use crate::hosts::{Fate, Host, Ruling, Shape};
use crate::machine::Os;
use crate::report::{Cell, Row};

pub fn rows(server: &Server, options: &Options) -> Vec<Row> {
    let rulings = |host, os| situation(host, os).rulings(server);
    let columns: Vec<(Host, Vec<_>)> = hosts(server, options)
        .iter()
        .map(|&host| (host, systems(options).iter().map(|&os| (os, rulings(host, os))).collect()))
        .collect();
    let all = server
        .fields
        .iter()
        .flat_map(|field| field.references.iter().map(move |reference| (field, reference)));
    all.enumerate()
        .map(|(index, (field, reference))| Row {
            plugin: server.owner.package.as_ref().map(|package| package.name.clone()),
            server: server.name.clone(),
            file: server.entry.file.clone(),
            line: server.line_of(field),
            field: field.part.to_string(),
            reference: mask_reference(&field.value, reference),
            hosts: columns
                .iter()
                .map(|(host, by_os)| cell(*host, by_os.iter().map(|(os, all)| (*os, all[index].2)).collect()))
                .collect(),
        })
        .collect()
}

fn cell(host: Host, rulings: Vec<(Os, Ruling)>) -> Cell {
    let describe = |ruling: &Ruling| match ruling.fate {
        Fate::Filled | Fate::FilledLater => "fine",
        Fate::FilledIfSet => "fine if set",
        Fate::Default(Shape::Empty) | Fate::Empty => "empty",
        Fate::Default(_) => "the default",
        Fate::AsWritten => "left as written",
        Fate::Dropped => "server dropped",
        Fate::Unknown if ruling.cause.is_some() => "no value",
        Fate::Unknown => "unknown",
    };
    let fine: Vec<&str> =
        rulings.iter().filter(|(_, ruling)| ruling.fate == Fate::Filled).map(|(os, _)| os.label()).collect();
    let becomes = match rulings.first() {
        Some((_, first)) if fine.is_empty() || fine.len() == rulings.len() => describe(first).to_owned(),
        _ => format!("{} only", fine.join(", ")),
    };
    Cell {
        host,
        becomes,
        is_fault: rulings
            .iter()
            .any(|(_, ruling)| ruling.cause.is_some_and(|cause| cause != Cause::EnvDefaulted)),
    }
}
