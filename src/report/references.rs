//! What each reference becomes in each host.

use crate::base::Os;
use crate::config::secrecy::mask_reference;
use crate::config::{Server, Shape};
use crate::correlate::author::{CheckOptions, reference_table};
use crate::report::{Cell, Row};
use crate::rules::causes::Cause;
use crate::rules::hosts::{Expansion, Host, Ruling};

pub fn rows(server: &Server, options: &CheckOptions) -> Vec<Row> {
    let columns = reference_table(server, options);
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
                .map(|(host, by_os)| {
                    cell(*host, by_os.iter().map(|(os, all)| (*os, all[index])).collect())
                })
                .collect(),
        })
        .collect()
}

fn cell(host: Host, rulings: Vec<(Os, Ruling)>) -> Cell {
    let describe = |ruling: &Ruling| match ruling.expansion {
        Expansion::Filled | Expansion::FilledLater => "fine",
        Expansion::FilledIfSet => "fine if set",
        Expansion::Default(Shape::Empty) | Expansion::Empty => "empty",
        Expansion::Default(_) => "the default",
        Expansion::AsWritten => "left as written",
        Expansion::Dropped => "server dropped",
        Expansion::Unknown if ruling.cause.is_some() => "no value",
        Expansion::Unknown => "unknown",
    };
    let fine: Vec<&str> = rulings
        .iter()
        .filter(|(_, ruling)| ruling.expansion == Expansion::Filled)
        .map(|(os, _)| os.label())
        .collect();
    let becomes = match rulings.first() {
        Some((_, first)) if fine.is_empty() || fine.len() == rulings.len() => {
            describe(first).to_owned()
        }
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
