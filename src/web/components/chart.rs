//! SVG charts. Horizontal positions are percentages, so text keeps its size at any width.

use leptos::prelude::*;

use crate::web::render::page::format_number;

const HEIGHT: f64 = 200.0;
const TOP: f64 = 34.0;
const BOTTOM: f64 = 178.0;
/// Maximum number of x-axis labels. The stylesheet hides every second one on narrow screens.
const MAX_TICKS: usize = 6;

#[derive(Clone)]
pub struct ChartSeries {
    pub name: String,
    /// One value per label. It may be shorter than the labels, and the line then ends early.
    pub values: Vec<i64>,
}

#[derive(Clone, Copy)]
struct Scale {
    /// The value at the top of the y-axis.
    max_value: i64,
    /// In percent of the chart's width.
    column_width: f64,
}

impl Scale {
    /// Rounds `peak_value` up so that both the top and the middle grid line have round values.
    fn new(peak_value: i64, columns: usize) -> Self {
        let magnitude = 10_i64.pow(peak_value.max(1).ilog10());
        let max_value = [2, 4, 6, 8, 10]
            .into_iter()
            .map(|factor| factor * magnitude)
            .find(|&candidate| candidate >= peak_value);
        Self {
            max_value: max_value.unwrap_or(peak_value),
            column_width: 100.0 / columns.max(1) as f64,
        }
    }

    fn to_y(self, value: i64) -> f64 {
        BOTTOM - (BOTTOM - TOP) * value as f64 / self.max_value as f64
    }
}

/// With `has_bars`, the first series is drawn as bars. All other series are drawn as lines.
#[component]
pub fn Chart(
    title: String,
    labels: Vec<String>,
    series_list: Vec<ChartSeries>,
    has_bars: bool,
) -> impl IntoView {
    let peak_value =
        series_list.iter().flat_map(|series| &series.values).copied().max().unwrap_or(0);
    let scale = Scale::new(peak_value, labels.len());
    let columns = labels.iter().enumerate().map(|(index, label)| {
        let values = series_list.iter().map(|series| (series.name.clone(), series.values.get(index).copied()));
        view! { <Column scale index label=label.clone() values=values.collect() has_bar=has_bars /> }
    });
    let columns = columns.collect_view();
    let lines =
        series_list.iter().enumerate().skip(has_bars.into()).map(|(series_index, series)| {
            view! { <Line scale series_index values=series.values.clone() /> }
        });
    let lines = lines.collect_view();
    let style = format!("--figures:{}", format_number(scale.max_value).len());
    view! {
        <svg class="chart" style=style height=HEIGHT role="group" aria-label=title>
            {columns}
            <g aria-hidden="true" pointer-events="none">
                <Grid scale />
                <svg viewBox=format!("0 0 100 {HEIGHT}") preserveAspectRatio="none">
                    {lines}
                </svg>
                <Ticks scale labels />
            </g>
        </svg>
        <Legend series_list />
    }
}

/// `values` has each series' name and its value in this column.
#[component]
fn Column(
    scale: Scale,
    index: usize,
    label: String,
    values: Vec<(String, Option<i64>)>,
    has_bar: bool,
) -> impl IntoView {
    let percent = |value: f64| format!("{value:.2}%");
    let (left, width) = (index as f64 * scale.column_width, scale.column_width);
    let bar = values.first().and_then(|(_, value)| *value).filter(|_| has_bar).map(|value| {
        let (y, height) =
            (format!("{:.1}", scale.to_y(value)), format!("{:.1}", BOTTOM - scale.to_y(value)));
        let (x, width) = (percent(left + width * 0.12), percent(width * 0.76));
        view! { <rect class="chart-bar" x=x width=width y=y height=height /> }
    });
    let entries = values.into_iter().enumerate();
    let entries: Vec<_> = entries
        .filter_map(|(series_index, (name, value))| {
            Some((series_index, name, format_number(value?)))
        })
        .collect();
    let aria_label: Vec<_> =
        entries.iter().map(|(_, name, formatted)| format!("{name} {formatted}")).collect();
    let aria_label = format!("{label}: {}", aria_label.join(", "));
    let value_labels = entries.into_iter().map(|(series_index, _, formatted)| {
        view! {
            <tspan dx="10" data-series=series_index>
                {format!("● {formatted}")}
            </tspan>
        }
    });
    view! {
        <g
            class="chart-column"
            tabindex="0"
            data-key=label.clone()
            role="img"
            aria-label=aria_label
        >
            <rect
                class="chart-target"
                x=percent(left)
                width=percent(width)
                y=TOP
                height={BOTTOM - TOP}
            />
            {bar}
            <text class="chart-value" x="100%" y="13" text-anchor="end">
                {label.clone()}
                {value_labels.collect_view()}
            </text>
        </g>
    }
}

#[component]
fn Line(scale: Scale, series_index: usize, values: Vec<i64>) -> impl IntoView {
    let points = values.iter().enumerate().map(|(index, &value)| {
        format!("{:.2},{:.1}", (index as f64 + 0.5) * scale.column_width, scale.to_y(value))
    });
    let points = points.collect::<Vec<_>>().join(" ");
    view! { <polyline class="chart-line" data-series=series_index points=points /> }
}

#[component]
fn Grid(scale: Scale) -> impl IntoView {
    [0, scale.max_value / 2, scale.max_value].map(|value| {
        let y = scale.to_y(value);
        view! {
            <line class="chart-grid" x1="0" x2="100%" y1=y y2=y />
            <text x="-6" y={y + 4.0} text-anchor="end">
                {format_number(value)}
            </text>
        }
    })
}

#[component]
fn Ticks(scale: Scale, labels: Vec<String>) -> impl IntoView {
    let step = labels.len().div_ceil(MAX_TICKS).max(1);
    let ticks = labels.into_iter().enumerate().skip(step / 2).step_by(step).map(|(index, label)| {
        let x = format!("{:.2}%", (index as f64 + 0.5) * scale.column_width);
        view! {
            <g class="chart-tick">
                <line class="stroke-ink/40" x1=x.clone() x2=x.clone() y1=BOTTOM y2={BOTTOM + 5.0} />
                <text x=x y={HEIGHT - 4.0} text-anchor="middle">
                    {label}
                </text>
            </g>
        }
    });
    view! { <g>{ticks.collect_view()}</g> }
}

#[component]
fn Legend(series_list: Vec<ChartSeries>) -> impl IntoView {
    let is_needed = series_list.len() > 1;
    let legend_entries = series_list.into_iter().enumerate();
    let legend_entries = legend_entries
        .map(|(series_index, series)| view! { <li data-series=series_index>{series.name}</li> });
    is_needed.then(|| view! { <ul class="chart-legend">{legend_entries.collect_view()}</ul> })
}
