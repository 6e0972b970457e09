//! Words that are known to be harmless.

/// What a setting or a server's argument commonly is.
const SETTINGS: &str = "true false yes no on off none null auto all default enabled disabled \
    required optional stdio sse http https streamable-http streamable_http http-only sse-only \
    http-first sse-first ws mcp mcp-server serve server start run main latest debug info warn \
    warning error trace verbose quiet silent production development test staging local localhost \
    127.0.0.1 0.0.0.0 ::1 host.docker.internal json text utf-8 utf8 read-only readonly restricted \
    unrestricted oauth oauth2 basic bearer header token api_key api-key apikey password placeholder \
    transport port host config chrome chromium firefox webkit msedge us eu";

/// Words of error messages, which may follow a credential's label and are no value.
const MESSAGE_WORDS: &str = "a an the is are was were be been has have had does did do not must \
    should may can cannot could will would and or but if to of in at by for from with without via \
    as it its this that please option argument flag parameter value values variable environment \
    tokens key keys secret auth authentication authorization credentials credential expired invalid \
    missing undefined nil empty unauthorized unauthenticated forbidden revoked failed failure scheme \
    prefix format set unset realm redacted provided found present loaded configured valid bad wrong \
    incorrect malformed denied rejected refused unknown unable requires needed expected signature \
    string number object command args env url type name file path ok success request response \
    connection timeout access permission user client login status code open read stat parse \
    dial get post unexpected inappropriate insufficient";

fn is_among(list: &str, word: &str) -> bool {
    word.len() <= 20 && list.split(' ').any(|item| item.eq_ignore_ascii_case(word))
}

pub fn is_setting(word: &str) -> bool {
    is_among(SETTINGS, word)
}

pub fn is_common_word(word: &str) -> bool {
    is_setting(word) || is_among(MESSAGE_WORDS, word)
}

/// Whether a word only leads from a label to its value, as in `password is set to: x`.
pub fn is_linking_word(word: &str) -> bool {
    is_among(
        "is was be set to now as equals value val code string provided received used given sent supplied for",
        word,
    )
}
