use super::*;

#[test]
fn masking_keeps_names_references_and_lines() {
    let entry = r#"{"command": "npx",
            "args": ["-y", "pkg", "--token", "abc", "--header", "X-Key: def", "https://u:ghi@h/p?k=jkl"],
            "env": {"A": "mno", "B": "Bearer ${B:-pqrstu}", "N": 1234}, "oauth": {"clientSecret": "stu"}}"#;
    let masked = mask(entry);
    assert_eq!(
        masked,
        r#"{"command": "npx",
            "args": ["-y", "pkg", "--token", "[hidden]", "--header", "X-Key: [hidden]", "https://[hidden]@h/p?k=[hidden]"],
            "env": {"A": "[hidden]", "B": "Bearer ${B:-[hidden]}", "N": 0}, "oauth": {"clientSecret": "[hidden]"}}"#
    );
    assert_eq!(mask(&masked), masked);
}

#[test]
fn a_password_in_an_address_is_hidden_whatever_it_holds() {
    let launch = |value| mask_value(value, Role::Word(crate::config::runner::WordKind::Package));
    assert_eq!(launch("postgres://app:a/b#c@d?e@db:5432/x"), "postgres://[hidden]@db:5432/x");
    assert_eq!(launch("app:a/b@tcp(db:3306)/x"), "[hidden]@tcp(db:3306)/x");
    assert_eq!(launch("app/tiger@db:1521/x"), "[hidden]@db:1521/x");
    for package in [
        "@scope/name@1.2.3",
        "example.com/a/b@latest",
        "npm:name@next",
        "/opt/a1b2c3d4e5f6a7b8/server.js",
        "git+https://example.com/a@main",
    ] {
        assert_eq!(launch(package), package);
    }
}

#[test]
fn a_credential_is_hidden_and_learnt_however_it_is_written() {
    for member in [
        r#""args": ["{\"password\":\"my Winter24\"}"]"#,
        r#""args": ["{'password': 'Winter24'}"]"#,
        r#""args": ["-c", "export PGPASSWORD=\"a Winter24\"; psql"]"#,
        r#""args": ["-c", "mysql -u root -p Winter24"]"#,
        r#""command": "pwsh", "args": ["-Command", "$env:SHOP_TOKEN='Winter24'; npx shop"]"#,
        r#""command": "pwsh", "args": ["-c", "[Environment]::SetEnvironmentVariable('PW','Winter24')"]"#,
        r#""headersHelper": "echo '{\"X-Shop\":\"Winter24\"}'""#,
        r#""mcpServers": {"a": {"environment": {"LOGIN": "Winter24"}}}"#,
        r#""args": ["Server=db;Password = my Winter24;"]"#,
        r#""args": ["jdbc:x://h;password={a;Winter24}"]"#,
        r#""args": ["db", "admin", "Winter24!"]"#,
        r#""args": ["-pWinter24", "--pw", "Winter24", "-u", "app:Winter24"]"#,
        r#""args": ["--user", "app:Winter24", "--login=app:Winter24"]"#,
        r#""args": ["-u", "mcp-bot@example.com:Winter24"]"#,
        r#""args": ["--as", "app:Winter24"]"#,
        r#""args": ["--header", "x-tenant: Winter24", "--header=X-Team: Winter24"]"#,
        r#""env": {"DB": "host=${HOST} password=Winter24", "LOGIN": "${USER}:Winter24"}"#,
        r#""env": {"DB": "postgres://app:Winter24@${HOST}/x"}"#,
        r#""env": {"PASSWORD": "<Winter24>"}"#,
        r#""env": {"API_TOKEN=Winter24": ""}"#,
    ] {
        assert!(!mask(member).contains("Winter24"), "{}", mask(member));
        assert_eq!(mask(&mask(member)), mask(member));
        assert!(secrets(member).iter().any(|secret| secret.value.contains("Winter24")), "{member}");
    }
}

#[test]
fn a_launchers_own_flags_hide_nothing() {
    let member = r#"{"args": ["run", "-p", "8080:80", "--user", "1000:1000", "-e", "TOKEN", "a/b:1", "--token-file", "a.txt", "stdio"], "command": "docker"}"#;
    assert_eq!(mask(member), member);
}

#[test]
fn a_setting_is_no_blank() {
    assert_eq!(
        ["insert-only", "<end>", "INSERT_KEY_HERE", "<api-key>"].map(holds_blank),
        [false, false, true, true]
    );
}

#[test]
fn broken_json_gives_nothing_away() {
    for line in [
        r#""TOKEN: "hunter2","#,
        r#""TOKEN" "hunter2""#,
        r#""TOKEN": hunter2:hunter2"#,
        r#""TOKEN": “hunter2”,"#,
        r#"'TOKEN': 'hunter2'"#,
        r#"// "TOKEN": "hunter2""#,
        r#""TOKEN": "hunter2"#,
        r#""TOKEN": "C:\hunter2""#,
    ] {
        assert!(!mask(line).contains("hunter2"), "{}", mask(line));
    }
}

#[test]
fn an_excerpt_points_at_the_reference_after_masking() {
    let line = r#"{"env": {"A": "a-long-literal-value", "B": "x9/${B}"}}"#;
    let (text, highlight) = excerpt(line, line.find("${B}").unwrap(), Some("${B}"));
    assert_eq!(&text[highlight], "${B}");
    assert!(!text.contains("literal"));
}
