//! The expected contents of each board, computed by brute force.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use hotboard::base::clock::{DAY, HOUR, MINUTE, Time};
use hotboard::base::domain::Kind;
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

const KINDS: [Kind; 3] = [Kind::ARTICLE, Kind::APARTMENT, Kind::POPUP];
pub const ITEM_COUNT: usize = 9;
pub const GROUPS: [&str; 6] =
    ["north > a", "north > a > 1", "north > b", "north", "northern", "남쪽 {x}"];
pub const REFERRERS: [&str; 4] = ["", "t.co", "one.example", "two.example"];
pub const TAGS: [&str; 3] = ["red", "round", "salt, fine"];

#[derive(Clone, Default)]
pub struct Item {
    pub group: &'static str,
    pub tags: Vec<&'static str>,
    /// A facet that only the first kind has.
    pub author: Option<&'static str>,
    pub published_at: Time,
    pub is_hidden: bool,
    pub starting_total: i64,
}

#[derive(Default)]
pub struct Filter {
    pub kind: Option<Kind>,
    pub group: Option<&'static str>,
    pub tags: Vec<&'static str>,
    pub author: Option<&'static str>,
    pub published_within_hours: Option<i64>,
    pub excluded: Option<usize>,
}

impl Filter {
    pub fn random(random: &mut Xoshiro256PlusPlus) -> Self {
        let kind = KINDS.get(random.random_range(0..7)).copied();
        Self {
            kind,
            group: GROUPS.get(random.random_range(0..14)).copied(),
            tags: TAGS.into_iter().filter(|_| random.random_bool(0.15)).collect(),
            author: TAGS.get(random.random_range(0..12)).copied().filter(|_| kind.is_none()),
            published_within_hours: random.random_bool(0.2).then(|| random.random_range(1..900)),
            excluded: random.random_bool(0.2).then(|| random.random_range(0..ITEM_COUNT)),
        }
    }

    pub fn to_query_string(&self) -> String {
        let parameters = [
            self.kind.map(|kind| format!("&kind={kind}")),
            self.group.map(|group| format!("&group={group}")),
            self.author.map(|author| format!("&facet=author:{author}")),
            self.published_within_hours.map(|hours| format!("&published_within={hours}h")),
            self.excluded.map(|item| format!("&exclude={item}")),
        ];
        let tags = self.tags.iter().map(|tag| format!("&facet=tags:{tag}"));
        parameters.into_iter().flatten().chain(tags).collect()
    }

    /// `end` is that of the period, or now.
    fn matches(&self, item: usize, model_item: &Item, end: Time) -> bool {
        self.kind.is_none_or(|expected| expected == get_kind(item))
            && self.group.is_none_or(|parent| {
                format!("{} > ", model_item.group).starts_with(&format!("{parent} > "))
            })
            && self.tags.iter().all(|tag| model_item.tags.contains(tag))
            && self.author.is_none_or(|author| model_item.author == Some(author))
            && self
                .published_within_hours
                .is_none_or(|hours| model_item.published_at >= end - hours * HOUR)
            && self.excluded != Some(item)
            && !model_item.is_hidden
    }
}

pub struct Model {
    pub zone: &'static str,
    /// When the zone changes, the date of the day that starts then, and the new zone.
    pub change: Option<(Time, Date, &'static str)>,
    pub repeat_minutes: i32,
    pub items: Vec<Item>,
    pub seen: HashSet<(usize, u32, Date, i64)>,
    /// The item, the time, and the discount that removes the view, if any.
    pub views: Vec<(usize, Time, Option<i64>)>,
    /// Each view's referrer, in the same order.
    pub referrers: Vec<&'static str>,
}

pub fn get_kind(item: usize) -> Kind {
    KINDS[item % 3]
}

impl Model {
    pub fn to_local(&self, time: Time) -> ZonedDateTime {
        let zone =
            self.change.filter(|change| time >= change.0).map_or(self.zone, |change| change.2);
        Timestamp::from_second(time).unwrap().in_tz(zone).unwrap()
    }

    pub fn get_date(&self, time: Time) -> Date {
        let first = self.change.filter(|change| time >= change.0).map(|change| change.1);
        self.to_local(time).date().max(first.unwrap_or(Date::MIN))
    }

    /// Found by trying each quarter of an hour.
    pub fn find_day_start(&self, date: Date) -> Time {
        let noon = date.at(12, 0, 0, 0).in_tz("UTC").unwrap().timestamp().as_second();
        (noon - 2 * DAY..).step_by(900).find(|&time| self.get_date(time) >= date).unwrap()
    }

    /// A key that is unique to one hour, even to a local hour that repeats when clocks go back.
    pub fn get_hour_key(&self, time: Time) -> (Date, Date, i8, i32) {
        let local = self.to_local(time);
        (self.get_date(time), local.date(), local.hour(), local.offset().seconds())
    }

    pub fn record_visit(
        &mut self,
        item: usize,
        member: u32,
        at: Time,
        referrer: &'static str,
    ) -> &'static str {
        let date = self.get_date(at);
        let window = match self.repeat_minutes {
            1440 => 0,
            minutes => (at - self.find_day_start(date)) / MINUTE / i64::from(minutes),
        };
        if !self.seen.insert((item, member, date, window)) {
            return "duplicate";
        }
        self.views.push((item, at, None));
        self.referrers.push(referrer);
        "counted"
    }

    /// The span of `window` at `now`. `offset` is 0 for that window, and 1 for the previous one. A
    /// number as `window` means that many days, ending today.
    pub fn get_span(&self, window: &str, now: Time, offset: i64) -> Range<Time> {
        let days = |count: i64| {
            let [first, next] =
                [count, 0].map(|more| self.get_date(now) + (1 - count * offset - more).days());
            self.find_day_start(first)..self.find_day_start(next)
        };
        let next_minute = (now / MINUTE + 1) * MINUTE;
        let rolling = |length| next_minute - length * (offset + 1)..next_minute - length * offset;
        let hour = |time: Time| {
            let find_boundary = |step: i64| {
                (0..)
                    .map(|index| time / MINUTE * MINUTE + index * step)
                    .find(|&minute| self.get_hour_key(minute) != self.get_hour_key(time))
            };
            find_boundary(-MINUTE).unwrap() + MINUTE..find_boundary(MINUTE).unwrap()
        };
        match window {
            "now" => rolling(HOUR),
            "24h" => rolling(DAY),
            "hour" if offset == 0 => hour(now),
            "hour" => hour(hour(now).start - 1),
            "day" => days(1),
            "week" => days(7),
            "month" => days(30),
            "all" => Time::MIN..days(1).end,
            count => days(count.parse().unwrap()),
        }
    }

    pub fn compute_ranking(
        &self,
        span: Range<Time>,
        now: Time,
        filter: &Filter,
    ) -> Vec<(String, i64)> {
        let mut ranking = Vec::new();
        for (item, model_item) in self.items.iter().enumerate() {
            let views = self
                .views
                .iter()
                .filter(|view| view.0 == item && view.2.is_none() && span.contains(&view.1));
            let views = views.count() as i64
                + if span.start == Time::MIN { model_item.starting_total } else { 0 };
            if views > 0 && filter.matches(item, model_item, span.end.min(now)) {
                ranking.push((item, views));
            }
        }
        ranking.sort_by_key(|&(item, views)| Reverse((views, item)));
        ranking.into_iter().map(|(item, views)| (item.to_string(), views)).collect()
    }

    /// Views as they arrived, by their referrer or by "" for none.
    pub fn sum_referrals(&self, items: Range<usize>, span: Range<Time>) -> BTreeMap<String, i64> {
        let mut sums = BTreeMap::new();
        for (view, referrer) in self.views.iter().zip(&self.referrers) {
            if items.contains(&view.0) && span.contains(&view.1) {
                *sums.entry(referrer.to_string()).or_default() += 1;
            }
        }
        sums
    }

    /// The ranking of tags, and that of the groups beneath the filter's.
    pub fn rank_facets(
        &self,
        ranking: &[(String, i64)],
        filter: &Filter,
    ) -> [Vec<(String, i64)>; 2] {
        let depth = filter.group.map_or(0, |group| group.split(" > ").count());
        let mut sums = [BTreeMap::new(), BTreeMap::new()];
        for (id, views) in ranking {
            let model_item = &self.items[id.parse::<usize>().unwrap()];
            model_item
                .tags
                .iter()
                .for_each(|tag| *sums[0].entry(tag.to_string()).or_default() += views);
            if let Some(levels) = model_item.group.split(" > ").collect::<Vec<_>>().get(..=depth) {
                *sums[1].entry(levels.join(" > ")).or_default() += views;
            }
        }
        sums.map(|sums| {
            let mut values: Vec<(String, i64)> = sums.into_iter().collect();
            values.sort_by_key(|(_, views)| Reverse(*views));
            values
        })
    }
}
