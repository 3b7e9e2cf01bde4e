//! The kinds of sandbox, and finding the one that a place names.

use crate::kubernetes;
use crate::{
    docker,
    kind::{Access, Kind, Provider},
    remote, virtual_shell,
};
use paddock_core::{policy::SandboxFacts, prelude::*, sandbox::Place, text::one_line};

pub const ALL: &[&Kind] = &[
    &docker::MANAGED,
    &virtual_shell::VIRTUAL,
    &docker::ATTACHED,
    &remote::SSH,
    &kubernetes::KUBERNETES,
];

pub fn named(name: &str) -> Option<&'static Kind> {
    ALL.iter().copied().find(|kind| kind.name == name)
}

/// Returns the provider of the place's sandboxes, once it has answered.
pub async fn reach(place: &Place, access: &Access) -> Result<Provider> {
    let kind = check(place)
        .map_err(|why| Problem::new(Code::Usage, format!("The sandbox cannot be used: {why}.")))?;
    (kind.connect)(place, access).await
}

/// The error says what is wrong with the place as it is written.
pub fn check(place: &Place) -> Result<&'static Kind, String> {
    let Some(kind) = named(&place.kind) else {
        let names: Vec<_> = ALL.iter().map(|kind| kind.name).collect();
        return Err(format!(
            "the kind \"{}\" is none of {}",
            one_line(&place.kind),
            names.join(", ")
        ));
    };
    let name = kind.name;
    if let Some(unknown) = place.fields.keys().find(|key| !kind.has_field(key)) {
        return Err(format!("the kind {name} has no {}", one_line(unknown)));
    }
    let mut required = kind.fields.iter().filter(|field| field.required);
    if let Some(missing) = required.find(|field| place.field(field.name).is_empty()) {
        return Err(format!("the kind {name} needs a {}", missing.name));
    }
    for field in kind.fields {
        if let Some(yes) = field.ticked
            && !["", yes].contains(&place.field(field.name))
        {
            return Err(format!("{} can only be \"{yes}\", or left out", field.name));
        }
    }
    match &place.in_place {
        Some(_) if !kind.works_in_place => Err(format!("the kind {name} cannot work in place")),
        Some(folder) if !folder.starts_with('/') => {
            Err("the folder to work on in place must be an absolute path".into())
        }
        _ => Ok(kind),
    }
}

/// Reads `KIND` or `KIND:VALUE`. An address such as `ssh://host` is the value whole.
pub fn parse(typed: &str) -> Result<Place, String> {
    let (name, rest) = typed.split_once(':').unwrap_or((typed, ""));
    let wrong = || format!("write one of {}", usage());
    let kind = named(name).ok_or_else(wrong)?;
    let mut place = Place::of(name);
    if !rest.is_empty() {
        let field = kind.fields.first().ok_or_else(wrong)?;
        let value = if rest.starts_with("//") { typed } else { rest };
        place.fields.insert(field.name.into(), value.into());
    }
    check(&place).map_err(|_| wrong())?;
    Ok(place)
}

pub fn usage() -> String {
    Vec::from_iter(ALL.iter().map(|kind| kind.usage())).join(", ")
}

pub fn facts(place: &Place) -> SandboxFacts {
    SandboxFacts {
        kind: place.kind.clone(),
        contained: named(&place.kind).is_some_and(|kind| (kind.contained)(place)),
        in_place: place.in_place.is_some(),
    }
}
