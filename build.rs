//! Generates the list of locales, and bundles the scripts that other sites load.

use std::error::Error;
use std::path::Path;
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_SSR").is_none() {
        return Ok(());
    }
    println!("cargo::rerun-if-changed=migrations");

    // Queries are checked against `.sqlx`, not against whatever DATABASE_URL happens to name.
    println!("cargo::rerun-if-env-changed=SQLX_OFFLINE");
    if env::var_os("SQLX_OFFLINE").is_none() {
        println!("cargo::rustc-env=SQLX_OFFLINE=true");
    }

    // Only release builds embed the front end; debug builds read it from disk.
    if env::var("PROFILE")? == "release" {
        println!("cargo::rerun-if-changed=target/site");
    }

    let output_directory = env::var("OUT_DIR")?;
    fs::write(Path::new(&output_directory).join("locales.rs"), list_locales()?)?;
    for name in ["hotboard.js", "embed.js"] {
        let source = bundle_script(name)?;
        fs::write(
            Path::new(&output_directory).join(name),
            minifier::js::minify(&source)?.to_string(),
        )?;
    }
    Ok(())
}

/// Returns the Rust source of a slice of `(language code, Fluent source)`, with English first.
fn list_locales() -> io::Result<String> {
    println!("cargo::rerun-if-changed=locales");
    let mut locales = Vec::new();
    for entry in fs::read_dir("locales")? {
        let entry = entry?;
        if let Some(code) = entry.file_name().to_string_lossy().strip_suffix(".ftl") {
            locales.push((code.to_owned(), fs::read_to_string(entry.path())?));
        }
    }
    locales.sort_by_key(|(code, _)| (code != "en", code.clone()));
    Ok(format!("&{locales:?}"))
}

fn read_script(name: &str) -> io::Result<String> {
    println!("cargo::rerun-if-changed=public/{name}");
    fs::read_to_string(Path::new("public").join(name))
}

/// Inlines the imports of `public/{name}`, because other sites load it as a classic script, which
/// cannot import. The enclosing block keeps the imported names out of their global scope.
fn bundle_script(name: &str) -> io::Result<String> {
    let mut bundle = String::new();
    for line in read_script(name)?.lines() {
        bundle += &match line
            .strip_prefix("import ")
            .and_then(|import| import.split_once(r#" from "./"#))
        {
            Some((_, file)) => {
                let module = read_script(file.trim_end_matches(['"', ';']))?.replace("export ", "");
                // The script must import this module's own dependencies before it.
                module.split_inclusive('\n').filter(|line| !line.starts_with("import ")).collect()
            }
            None => format!("{line}\n"),
        };
    }
    Ok(format!("{{{bundle}}}"))
}
