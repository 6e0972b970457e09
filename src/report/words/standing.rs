//! The words for why a host starts a server, or does not.

use super::flaws::flaw;
use crate::config::Reason;
use crate::report::message::{Message, message, name, own, stored};

pub fn reason(reason: &Reason) -> Message {
    use Reason::*;
    match reason {
        NeedsNoApproval => message!("it needs no approval"),
        Approved { key, file } => {
            message!("{key} in {file} approves it", key = own(key), file = name(file))
        }
        NotApproved => message!("no setting approves it"),
        ApprovalOverridden { overriding, file } => message!(
            "enableAllProjectMcpServers is false in {overriding}, which overrides {file}",
            overriding = name(overriding),
            file = name(file)
        ),
        FolderNotTrusted { key, file, folder } => message!(
            "{key} in {file} is ignored, because {folder} is not a trusted folder",
            key = own(key),
            file = name(file),
            folder = name(folder)
        ),
        SettingsIgnored { file } => message!(
            "{file} is ignored, because it is not valid JSON or has a key of the wrong type",
            file = name(file)
        ),
        RejectedIn { file } => {
            message!("disabledMcpjsonServers in {file} names it", file = name(file))
        }
        Rejected => message!("disabledMcpjsonServers names it"),
        SwitchedOff => message!("it was switched off for this project; /mcp switches it on"),
        PluginNotEnabled { id } => {
            message!("enabledPlugins does not switch {id} on", id = name(id))
        }
        PluginSwitchedOff => message!("its plugin is switched off"),
        UnfitForManagedList => {
            message!(
                "managedMcpServers takes only an https address, with no reference and no headersHelper"
            )
        }
        SafeMode => message!("CLAUDE_CODE_SAFE_MODE is set, so no server is loaded"),
        HiddenByManagedFile { file } => {
            message!("{file} exists, and hides every other server", file = name(file))
        }
        Denied { file } => message!("deniedMcpServers in {file} lists it", file = name(file)),
        OnlyPluginsAllowed { file } => message!(
            "strictPluginOnlyCustomization in {file} allows only plugins' servers",
            file = name(file)
        ),
        NotOnAllowList { file } => {
            message!("allowedMcpServers in {file} does not list it", file = name(file))
        }
        ShadowedBy { scope, server, file } => message!(
            "the {scope} server \"{server}\" in {file} is used instead",
            scope = own(scope),
            server = name(server),
            file = name(file)
        ),
        ShadowedByDesktopConfig => {
            message!("the server of that name in claude_desktop_config.json is used instead")
        }
        FlawedEntry(kind) => flaw(kind).0,
        FlawedFile(kind) => message!("the file {problem}", problem = flaw(kind).0),
        Stored(words) => stored(words),
    }
}
