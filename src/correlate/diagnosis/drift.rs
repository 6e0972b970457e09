//! The user's local-scope copy of a team's entry gets none of the team's later changes.

use crate::base::paths::file_name;
use crate::base::text;
use crate::collect::Case;
use crate::config::secrecy::holds_blank;
use crate::config::{Field, Part, Scope, Server, Status};

/// Each server whose copy differs from the team's entry by more than values and paths, with the fields that differ.
pub fn drifted_copies(case: &Case) -> impl Iterator<Item = (String, Vec<Part>)> {
    let servers = &case.inventory.declared.servers;
    let shadowed = servers
        .iter()
        .filter(|it| it.owner.scope == Scope::Project && it.standing.status == Status::Shadowed);
    shadowed.filter_map(|teams| {
        let copy =
            servers.iter().find(|it| it.owner.scope == Scope::Local && it.name == teams.name)?;
        Some((teams.name.clone(), differing_parts(teams, copy)))
            .filter(|(_, parts)| !parts.is_empty())
    })
}

fn differing_parts(teams: &Server, copy: &Server) -> Vec<Part> {
    let changed = teams
        .fields
        .iter()
        .filter(|field| !copy.field(&field.part).is_some_and(|own| stands_for(own, field)));
    // A copy may have variables of its own, such as a PATH.
    let added = copy
        .fields
        .iter()
        .filter(|own| own.part.key().is_none() && teams.field(&own.part).is_none());
    text::distinct(changed.chain(added).map(|field| field.part.clone()))
}

/// Whether the copy's field is the team's, or the user's own value or full path for it.
fn stands_for(own: &Field, teams: &Field) -> bool {
    let is_left_to_each = teams.is_credential
        || !teams.references.is_empty()
        || teams.value.is_empty()
        || holds_blank(&teams.value);
    let is_full_path = own.value.contains(['/', '\\'])
        && file_name(&own.value)
            .starts_with(file_name(&teams.value).trim_end_matches(char::is_numeric));
    own.value == teams.value || is_left_to_each || (is_full_path && !own.value.starts_with('@'))
}
