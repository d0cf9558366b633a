//! Results as Markdown tables, in which each cell is a median with its range.

use std::ops::Range;
use std::time::Instant;

use hotboard::base::language::Language;

/// Each round takes every measurement once, alternating with its baseline. `ROUNDS=1` overrides
/// `default_count` for a quick run.
pub fn get_rounds(default_count: usize) -> Range<usize> {
    0..std::env::var("ROUNDS")
        .map_or(default_count, |text| text.parse().expect("ROUNDS is a number"))
}

pub async fn measure_ms(future: impl Future) -> f64 {
    let started = Instant::now();
    future.await;
    started.elapsed().as_secs_f64() * 1000.0
}

pub fn format_integer(value: u64) -> String {
    Language::ENGLISH.format_number(value as i64)
}

pub struct Table {
    headers: Vec<&'static str>,
    /// Each row's name, and the values so far of each of its cells.
    rows: Vec<(String, Vec<Vec<f64>>)>,
}

impl Table {
    pub fn new(headers: &[&'static str]) -> Self {
        Self { headers: headers.into(), rows: Vec::new() }
    }

    /// Adds one round's `values` to the row with this `name`.
    pub fn add(&mut self, name: &str, values: &[f64]) {
        if !self.rows.iter().any(|(known, _)| known == name) {
            self.rows.push((name.into(), vec![Vec::new(); values.len()]));
        }
        let (_, cells) = self.rows.iter_mut().find(|(known, _)| known == name).unwrap();
        cells.iter_mut().zip(values).for_each(|(cell, &value)| cell.push(value));
    }

    pub fn print(self) {
        println!("\n| {} |\n|{}", self.headers.join(" | "), "---|".repeat(self.headers.len()));
        for (name, cells) in self.rows {
            let cells: Vec<_> = cells.into_iter().map(format_median_and_range).collect();
            println!("| {name} | {} |", cells.join(" | "));
        }
    }
}

fn format_median_and_range(mut values: Vec<f64>) -> String {
    values.sort_by(f64::total_cmp);
    let [min, median, max] =
        [0, values.len() / 2, values.len() - 1].map(|index| format_rounded(values[index]));
    if min == max { median } else { format!("{median} ({min}–{max})") }
}

fn format_rounded(value: f64) -> String {
    match value {
        ..10.0 => format!("{value:.2}"),
        ..100.0 => format!("{value:.1}"),
        _ => format_integer(value.round() as u64),
    }
}
