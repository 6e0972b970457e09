//! Plugins and extensions: a manifest, its options, and the files that declare its servers.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Declared, Layout};
use crate::base::Certainty;
use crate::base::paths::join;
use crate::base::{App, Os, limits};
use crate::config::{
    DeclaredOption, Document, Files, Flaw, Json, Loaded, Member, Owner, Package, Scope,
};
use crate::config::{FlawKind, ProperFile};
use crate::config::{Reason, Standing, Status};

/// Reads the plugin in `folder`. `known` is what its store says of it. Gives nothing where there is no plugin.
pub fn declare_plugin(
    files: &mut dyn Files,
    folder: &Path,
    app: Option<App>,
    known: Package,
) -> Option<Declared> {
    let manifest = files.load(&join(folder, ".claude-plugin/plugin.json"));
    declare_with_manifest(files, folder, manifest, app, known)
}

pub fn declare_with_manifest(
    files: &mut dyn Files,
    folder: &Path,
    manifest: Option<Loaded>,
    app: Option<App>,
    known: Package,
) -> Option<Declared> {
    let default = files.load(&folder.join(".mcp.json"));
    manifest.as_ref().or(default.as_ref())?;

    let mut declared = Declared::default();
    let mut package = Package { folder: folder.display().to_string(), ..known };
    let owner =
        |package: &Package| Owner { app, scope: Scope::Plugin, package: Some(package.clone()) };
    let root = manifest.as_ref().and_then(|manifest| declared.open(manifest, &owner(&package)));
    if let Some(root) = root {
        package.name = root.text("name").unwrap_or(package.name);
        package.options = Some(options(root, "userConfig"));
        package.values = defaults(root, "userConfig");
    }
    let owner = owner(&package);
    if let Some(default) = &default {
        declared.add_file(default, &owner, Layout::WrappedOrBare);
    }
    if let (Some(manifest), Some(sources)) =
        (&manifest, root.and_then(|root| root.get("mcpServers")))
    {
        for source in if sources.is_array() { sources.items() } else { vec![sources] } {
            add_source(&mut declared, files, folder, (manifest, source), &owner);
        }
    }
    if declared.servers.is_empty() {
        let unread =
            ["mcp.json", ".claude-plugin/.mcp.json"].map(|name| files.load(&join(folder, name)));
        for document in unread.iter().flatten() {
            declared.add_misplaced(document, &owner, Certainty::Likely, ProperFile::Plugin, None);
        }
    }
    // A later source overrides an earlier one.
    let mut seen = std::collections::HashSet::new();
    declared.servers.reverse();
    declared.servers.retain(|server| seen.insert(server.name.clone()));
    declared.servers.reverse();
    if let Some(flaw) = manifest
        .as_ref()
        .zip(root)
        .and_then(|(manifest, root)| why_not_loaded(manifest, root))
        .filter(|_| app != Some(App::Cowork) && !declared.servers.is_empty())
    {
        for server in &mut declared.servers {
            server.standing = Standing::new(Status::Invalid, Reason::FlawedFile(flaw.kind.clone()));
        }
        declared.flaws.push((owner.clone(), flaw));
    }
    declared.flaws.dedup();
    let channels = root.and_then(|root| root.get("channels")).map(Json::items);
    channels.into_iter().flatten().for_each(|channel| add_channel(&mut declared, channel));
    Some(declared)
}

/// The flaw for which Claude Code loads nothing of a plugin.
fn why_not_loaded(manifest: &Document, root: Json) -> Option<Flaw> {
    const OPTION_KEYS: &[&str] = &[
        "type",
        "title",
        "description",
        "sensitive",
        "required",
        "default",
        "multiple",
        "min",
        "max",
        "options",
    ];
    if root.text("name").is_none_or(|name| name.is_empty() || name.contains(' ')) {
        return Some(
            manifest.flaw(root.get("name").unwrap_or(root).span().start, FlawKind::PluginNameUnfit),
        );
    }
    root.members_of("userConfig").into_iter().find_map(|Member { name: option, key, value }| {
        let unknown = value.members().into_iter().find(|it| !OPTION_KEYS.contains(&&*it.name));
        match unknown {
            Some(unknown) => Some(manifest.flaw(
                unknown.key.span().start,
                FlawKind::UnknownKeyInOption { option, key: unknown.name },
            )),
            None => value
                .get("title")
                .is_none()
                .then(|| manifest.flaw(key.span().start, FlawKind::OptionWithoutTitle { option })),
        }
    })
}

/// A channel's options count for its own server only.
fn add_channel(declared: &mut Declared, channel: Json) {
    let servers = declared
        .servers
        .iter_mut()
        .filter(|server| channel.text("server").as_ref() == Some(&server.name));
    for package in servers.filter_map(|server| server.owner.package.as_mut()) {
        package.options.get_or_insert_default().extend(options(channel, "userConfig"));
        package.values.extend(defaults(channel, "userConfig"));
    }
}

/// One item of a manifest's `mcpServers`: a map of servers, or the path of a file that holds one.
fn add_source(
    declared: &mut Declared,
    files: &mut dyn Files,
    folder: &Path,
    (manifest, source): (&Document, Json),
    owner: &Owner,
) {
    let Some(path) = source.string() else { return declared.add_map(manifest, source, owner) };
    let mut complain = |certainty, kind| {
        declared
            .flaws
            .push((owner.clone(), Flaw { certainty, ..manifest.flaw(source.span().start, kind) }));
    };
    if path.ends_with(".mcpb") || path.ends_with(".dxt") {
        complain(Certainty::Possible, FlawKind::BundledServer);
    } else if !path.starts_with("./")
        || !path.ends_with(".json")
        || path.split(['/', '\\']).any(|part| part == "..")
    {
        let certainty =
            if owner.app == Some(App::Cowork) { Certainty::Possible } else { Certainty::Certain };
        complain(certainty, FlawKind::RefusedPath);
    } else if let Some(document) = files.load(&join(folder, &path)) {
        declared.add_file(&document, owner, Layout::WrappedOrBare);
    } else if files.are_complete() {
        complain(Certainty::Likely, FlawKind::MissingFile);
    }
}

/// Reads an extension's `manifest.json`. Gives nothing where it is some other manifest.
pub fn declare_extension(
    manifest: &Document,
    id: Option<String>,
    os: Option<Os>,
) -> Option<Declared> {
    let root = Json::parse(&manifest.text).ok()?;
    let launch = root.get("server")?.member("mcp_config")?;
    let name = root.text("display_name").or_else(|| root.text("name"))?;
    let package = Package {
        name: root.text("name").unwrap_or_else(|| name.clone()),
        id,
        folder: Path::new(&manifest.file).parent()?.display().to_string(),
        options: Some(options(root, "user_config")),
        values: defaults(root, "user_config"),
    };
    let owner = Owner { app: Some(App::Desktop), scope: Scope::Extension, package: Some(package) };
    let mut declared = Declared { os, ..Declared::default() };
    declared.add_entries(manifest, [Member { name, ..launch }], &owner);
    Some(declared)
}

fn options(manifest: Json, key: &str) -> BTreeMap<String, DeclaredOption> {
    let setting = |option: Json| DeclaredOption {
        required: option.get("required").is_some_and(Json::is_true),
        has_default: option.get("default").is_some(),
        sensitive: option.get("sensitive").is_some_and(Json::is_true),
        multiple: option.get("multiple").is_some_and(Json::is_true),
        is_set: None,
    };
    let declared = manifest.members_of(key).into_iter().take(limits::SERVERS);
    declared.map(|option| (option.name, setting(option.value))).collect()
}

fn defaults(manifest: Json, key: &str) -> BTreeMap<String, String> {
    let default = |option: Member| {
        let value = option.value.get("default").filter(|value| !value.is_array())?;
        Some((option.name, value.string().unwrap_or_else(|| value.raw().to_owned())))
    };
    manifest.members_of(key).into_iter().take(limits::SERVERS).filter_map(default).collect()
}
