use base64::prelude::*;

use super::*;

fn knowing(value: &str) -> Redactor {
    Redactor::new([Secret::credential(value)], [])
}

#[test]
fn a_known_value_is_masked_in_every_encoding() {
    let redactor = knowing("open sesame/now");
    assert_eq!(
        redactor.quote("a open sesame/now b open%20sesame%2Fnow c open+sesame%2fnow"),
        "a [hidden] b [hidden] c [hidden]"
    );
    assert_eq!(
        knowing("pä-ss_word").quote(r"p%C3%A4%2Dss%5Fword p\u00e4-ss_word"),
        "[hidden] [hidden]"
    );
    for user in ["", "a:", "ab:", "abc:"] {
        assert_eq!(
            redactor.name(&BASE64_STANDARD.encode(format!("{user}open sesame/now"))),
            "[hidden]"
        );
    }
}

#[test]
fn so_is_its_start_where_a_line_was_cut() {
    assert_eq!(knowing("open sesame now").quote("tried open sesa..."), "tried [hidden]...");
}

#[test]
fn a_plain_word_is_hidden_only_whole_and_only_in_a_log() {
    assert_eq!(knowing("otter").quote("otter and otters"), "[hidden] and otters");
    assert_eq!(knowing("claude").name("Quit Claude"), "Quit Claude");
}

#[test]
fn a_stray_escape_does_not_take_a_secrets_start() {
    assert_eq!(knowing("open sesame").quote("\u{1b}open sesame"), "?[hidden]");
}

#[test]
fn short_values_do_not_shred_the_evidence() {
    assert_eq!(knowing("1").quote("status 401"), "status 401");
    assert_eq!(knowing("true").quote("isError: true"), "isError: true");
}

#[test]
fn unknown_credentials_go_by_their_shape() {
    for (text, secret) in [
        ("Authorization: Bearer plainword", "plainword"),
        ("invalid token made-up-0123", "made-up-0123"),
        ("{\\\"api_key\\\": \\\"two words\\\"}", "words"),
        ("PASSWORD=swordfish", "swordfish"),
        ("rejected vN8!qZ3@wK5#rT1$yB7% and hufbe7-kyzqaM-wopxid", "qZ3"),
        ("rejected hufbe7-kyzqaM-wopxid", "kyzqaM"),
        ("rejected qwtrzmkphvbnxlcd", "qwtr"),
        ("Cannot find module 'Zk3q9XvB7mT2wLp8RcYd41'", "Zk3q9"),
        ("no such API key named 'xkqzvbnmtrwplsdfghjq'", "xkqz"),
        ("https://app@host/qwtrzmkphvbnxlcd", "qwtr"),
        ("mysql -u root -pswordfish shop", "swordfish"),
        ("Password (from env): Sword4fish", "fish"),
        ("password for user app: SWORD_FISH", "FISH"),
        ("PASSWORD=SWORD_FISH", "FISH"),
        ("user: ann password:\tswordfish host: db", "swordfish"),
        ("{\"X-Api-Key\":[\"swordfish\"]} map[X-Api-Key:[swordfish]]", "swordfish"),
        ("[('x-api-key', 'swordfish')] {b'x-api-key': b'swordfish'}", "swordfish"),
        ("Authorization: SSWS sword4fish <password>swordfish</password>", "fish"),
        ("password: swordfish", "swordfish"),
        ("['mysql', '-u', 'root', '-pSword4fish!']", "fish"),
        ("DB_PASSWORD value: swordfish", "swordfish"),
        ("the password that was tried is Sword4fish, sorry", "fish"),
        (
            "password -> swordfish, secret — Sword4fish, token ~ Sword4fish, pwd := swordfish",
            "fish",
        ),
        (
            r#"<add key="DbPassword" value="swordfish" /> <entry key="password">swordfish</entry>"#,
            "fish",
        ),
        (r#"<password type="plain">sword fish</password>"#, "fish"),
        (r#"{"name": "DB_PASSWORD", "value": "swordfish"}"#, "fish"),
        ("client_secret%3Dswordfish %22password%22%3A%22swordfish%22", "fish"),
        (r"&quot;password&quot;:&quot;swordfish&quot; password\u003dswordfish", "fish"),
        ("Authorization: Splunk swordfish", "fish"),
        ("keytool -storepass swordfish -list", "fish"),
        (r#"setPassword("swordfish") password(Sword4fish)"#, "fish"),
        ("server --token swordfish --x", "swordfish"),
        ("DRIVER={x};UID=sa;PWD={sword;fish};", "fish"),
        ("APP_PASSWORD=abcd efgh ijkl fish", "fish"),
        ("Passwort: Swordfish1 ungültig, パスワード：sword4fish が無効です", "fish"),
        ("curl --user ann:swordfish --x", "swordfish"),
        ("[type=extra_forbidden, input_value='swordfish', input_type=str]", "swordfish"),
        ("[type=missing, input_value={'host': 'db', 'd...wordfish'}, input_type=dict]", "wordfish"),
        ("postgres://app:sword@fish@db/x", "fish"),
        ("GET /v1?sig=swordfish&a=b", "swordfish"),
        ("got wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY here", "K7MDENG"),
        ("ghp_\u{1b}[0maaaaaaaaaaaaaaaaaaaaaaaa", "aaaaaaaa"),
    ] {
        let masked = knowing("").quote(text);
        assert!(!masked.contains(secret), "{masked}");
    }
}

#[test]
fn what_explains_a_fault_stays_readable() {
    for text in [
        "Invalid token: ${API_TOKEN}",
        "Missing API key: ACME_API_KEY is not set",
        "token: expired",
        "password authentication failed for user \"app\" at db.example.com:5432",
        "Token refresh failed: connect ECONNREFUSED 127.0.0.1:8080",
        "The token expired at 2026-10-15T09:00:00Z, after 3600 seconds",
        "Invalid API key. See docs.example.com/v2/keys",
        "Failed to refresh access token: invalid_grant",
        "AADSTS7000215: Invalid client secret provided",
        "Missing required secret: slack_bot_token",
        "device code auth (sentry.io only)",
        "PWD=/opt/acme Passwort: fehlt トークン: ${API_TOKEN}",
        "[type=int_parsing, input_value='${PORT}', input_type=str]",
        "Access denied (using password: YES)",
        "missing bearer token",
        "Authorization: header is badly formatted",
        "Plugin \"plugin_01AbCdEfGhJkLmNpQrStUvWx\" ofid_0a1b2c3d4e5f6a7b",
        "Cannot find module '/Users/ann/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js'",
        "npm error 404 '@modelcontextprotocol/server-foo@*' @companywithlongnamecorp%2fserver",
        "io.modelcontextprotocol.spec.McpError https://github.com/modelcontextprotocol/servers",
        "Cannot find module 'opentelemetryinstrumentation'",
        "cannot import name 'Annotation' from 'comtypes.gen._944DE083_8FB8_45CF_BCB7_C477ACB2F897_0_1_0'",
        "ERR_UNKNOWN_FILE_EXTENSION UnsupportedClassVersionError 2026-10-15T09:00:00.120Z",
        "SyntaxError: Unexpected token '.'",
        "Missing environment variables: API_TOKEN, B",
        "Authentication failed: 401 Unauthorized",
        r#"{"error": "invalid_token", "error_description": "Invalid API key"}"#,
    ] {
        assert_eq!(knowing("").quote(text), text);
    }
}

#[test]
fn a_value_that_is_no_credential_is_hidden_only_in_its_own_servers_lines() {
    let config = r#"{"mcpServers": {"a": {"command": "x", "args": ["--features=database", "Sword4fish"]}, "b": {"command": "y"}}}"#;
    let mut declared = Declared::default();
    let owner = crate::config::Owner::new(None, Scope::Project);
    declared.add_file(
        &crate::config::Document::new("", config),
        &owner,
        crate::rules::Layout::Wrapped,
    );
    let redactor = Redactor::for_configs(&declared, secrecy::secrets(config));
    let masked = |server| redactor.quote_from(server, "no database for Sword4fish");
    assert_eq!(masked(Some("b")), "no database for [args.1]");
    assert_eq!([Some("a"), Some("gone"), None].map(masked), ["no [args.0] for [args.1]"; 3]);
}
