//! The source's directories form layers, and imports only go down.

use std::fs;
use std::path::Path;

use regex::Regex;

use crate::support::list_source_files;

/// From the top, as `docs/architecture.md` draws them.
fn layers() -> Vec<Vec<&'static str>> {
    let drawing = include_str!("../../docs/architecture.md").split("```layers\n").nth(1).unwrap();
    let lines = drawing.lines().take_while(|line| *line != "```");
    let names = |line: &'static str| {
        let words = line.split_whitespace();
        words.map_while(|word| word.strip_suffix('/').or(word.strip_suffix(".rs"))).collect()
    };
    lines.map(names).collect()
}

#[test]
fn every_module_is_in_a_layer_and_uses_only_lower_ones() {
    let (root, layers) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), layers());
    let depth = |module: &str| {
        let depth = layers.iter().position(|layer| layer.contains(&module));
        depth.unwrap_or_else(|| panic!("{module} is in no layer"))
    };
    // The second form is a way out of a top module, or a list that could hide one.
    let path = Regex::new(r"\bcrate::(\w+|\{)|((?:super::)+)(\w+)").unwrap();
    let mut upward = Vec::new();
    for file in list_source_files(&root) {
        let relative = file.strip_prefix(&root).unwrap().with_extension("");
        let own = relative.iter().next().unwrap().to_str().unwrap();
        if own == "lib" || own == "main" {
            continue;
        }
        let nesting = relative.iter().filter(|part| *part != "mod").count();
        let code = fs::read_to_string(&file).unwrap();
        for found in path.captures_iter(&code) {
            let leaves_module = |steps: regex::Match<'_>| steps.len() / "super::".len() >= nesting;
            let used = found
                .get(1)
                .or(found.get(2).filter(|steps| leaves_module(*steps)).and(found.get(3)));
            if let Some(used) = used.map(|name| name.as_str()).filter(|used| *used != own)
                && depth(used) <= depth(own)
            {
                upward.push(format!("{} uses {used}", relative.display()));
            }
        }
    }
    assert_eq!(upward, [""; 0]);
}
