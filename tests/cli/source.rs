//! Rules that the source itself must keep.

use crate::sandbox::in_repository;

/// The modules that a file declares, in its order.
fn modules_of(file: &str) -> Vec<String> {
    let text = std::fs::read_to_string(in_repository(file)).unwrap();
    let declaration = regex::Regex::new(r"(?m)^(?:pub )?mod (\w+);").unwrap();
    declaration.captures_iter(&text).map(|found| found[1].to_owned()).collect()
}

/// Each module in `folder` must import only from those before it in `order`. `prefix` starts an import of one.
fn assert_one_direction(folder: &str, prefix: &str, order: &[String]) {
    let path = regex::Regex::new(&format!(r"{prefix}::(\w+|\{{[^;]*)")).unwrap();
    let mut wrong = Vec::new();
    for (index, module) in order.iter().enumerate() {
        let files = walkdir::WalkDir::new(in_repository(folder).join(module))
            .into_iter()
            .filter_entry(|it| it.file_name() != "tests");
        for file in files.map(Result::unwrap).filter(|file| file.file_type().is_file()) {
            let text = std::fs::read_to_string(file.path()).unwrap();
            for found in path.captures_iter(&text) {
                let mut names = found[1].split(|c: char| !c.is_alphanumeric() && c != '_');
                if names.any(|name| order[index + 1..].iter().any(|later| later == name)) {
                    wrong.push(format!("{}: {}", file.path().display(), &found[0]));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn a_module_imports_only_from_those_above_it() {
    let layers = modules_of("src/lib.rs");
    assert_eq!((&*layers[0], &*layers[layers.len() - 1]), ("base", "cli"));
    assert_one_direction("src", "crate", &layers);
}

#[test]
fn a_step_of_correlate_imports_only_from_earlier_steps() {
    let steps = modules_of("src/correlate/mod.rs");
    assert_eq!(steps[0], "join");
    assert_one_direction("src/correlate", "crate::correlate", &steps);
}

#[test]
fn every_expression_in_the_source_compiles() {
    let written =
        regex::Regex::new(r##"(?s)pattern!\(\s*\w+ =\s*r(?:"(.*?)"|#"(.*?)"#)\s*\)"##).unwrap();
    let files = walkdir::WalkDir::new(in_repository("src")).into_iter().map(Result::unwrap);
    let mut count = 0;
    for file in files.filter(|file| file.file_type().is_file()) {
        for found in written.captures_iter(&std::fs::read_to_string(file.path()).unwrap()) {
            regex::Regex::new(found.get(1).or(found.get(2)).unwrap().as_str()).unwrap();
            count += 1;
        }
    }
    assert!(count > 50);
}
