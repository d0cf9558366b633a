//! Charts of views over time, and their CSV exports.

use leptos::prelude::*;

use super::table::{Cell, ExportableSection, Footnote, Table};
use crate::base::calendar::Grain;
use crate::base::language::msg;
use crate::history::queries::Series;
use crate::web::components::chart::{Chart, ChartSeries};
use crate::web::render::page::{Page, t, translate_variant, use_page};

/// Named series over the same buckets.
pub struct ChartData {
    pub grain: Grain,
    pub series: Vec<(String, Series)>,
    /// Views that the series lack, because an import gives only their day.
    pub imported_views: i64,
}

impl ChartData {
    pub fn single(page: &Page, grain: Grain, series: Series) -> Self {
        Self { grain, series: vec![(page.translate(msg!("views")), series)], imported_views: 0 }
    }

    fn bucket_starts(&self) -> impl Iterator<Item = i64> {
        self.series.iter().take(1).flat_map(|(_, series)| &series.0).map(|(start, _)| *start)
    }

    pub fn to_table(&self, page: &Page) -> Table {
        let rows = self.bucket_starts().enumerate().map(|(index, start)| {
            let time =
                page.time_formatter().format_input_value(self.grain, start).replace('T', " ");
            let views = self.series.iter().map(|(_, series)| Cell::Number(series.0[index].1));
            [time.into()].into_iter().chain(views).collect()
        });
        let mut table = Table::new(page, self.grain.into_str(), [msg!("column-time")], rows);
        table.headers.extend(self.series.iter().map(|(name, _)| name.clone()));
        table
    }
}

#[component]
pub fn ChartSection(chart: ChartData) -> impl IntoView {
    let (page, grain, has_bars) = (use_page(), chart.grain, chart.series.len() == 1);
    let title = translate_variant("views-by", grain.into_str());
    let labels = chart
        .bucket_starts()
        .map(|start| page.time_formatter().format_bucket(grain, start))
        .collect();
    let to_series =
        |(name, series): (String, Series)| ChartSeries { name, values: series.views().collect() };
    let imported_views = chart.imported_views;
    let series_list = chart.series.into_iter().map(to_series).collect();
    view! {
        <ExportableSection title=title.clone() name=grain.into_str()>
            <Chart title labels series_list has_bars />
            <ImportedViewsNote count=imported_views />
        </ExportableSection>
    }
}

/// A footnote for a chart by hour or minute that omits `count` imported views.
#[component]
pub fn ImportedViewsNote(count: i64) -> impl IntoView {
    let text = (count > 0).then(|| t!("chart-imported-views", count = count));
    view! { <Footnote text /> }
}
