//! Lighthouse's scores for the demo on its simulated phone.

use std::process::Command;

use crate::report::{Table, get_rounds};
use crate::support::process::Installation;

const PACKAGE: &str = "lighthouse@13.9.1";
const CATEGORIES: [&str; 4] = ["performance", "accessibility", "best-practices", "seo"];

pub async fn measure_mobile_scores() {
    let installation = Installation::embedded();
    let server = installation.launch(&["demo"], "");
    let board = server.client.get_json("/api/v1/rankings?window=day&kind=article").await;
    let detail = board["items"][0]["url"].as_str().unwrap();
    let mut table = Table::new(&[&["page"], &CATEGORIES[..], &["layout shift"]].concat());
    let pages = [("`/`", "/"), ("an article", detail), ("`/popular`", "/popular")];
    for (name, path) in get_rounds(3).flat_map(|_| pages) {
        let mut lighthouse = Command::new("npx");
        lighthouse.args(["--yes", PACKAGE, &format!("{}{path}", server.client.base_url)]);
        lighthouse.args(["--quiet", "--output=json", "--no-enable-error-reporting"]);
        let output = lighthouse.arg("--chrome-flags=--headless --no-sandbox").output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let scores = CATEGORIES
            .map(|category| 100.0 * report["categories"][category]["score"].as_f64().unwrap());
        let shift = report["audits"]["cumulative-layout-shift"]["numericValue"].as_f64().unwrap();
        table.add(name, &[&scores[..], &[shift]].concat());
    }
    table.print();
}
