//! The demo's items. Every article, building and shop is fictional.

use rand::RngExt;
use rand::rngs::SmallRng;

use crate::base::calendar::Calendar;
use crate::base::clock::{DAY, HOUR, Time};
use crate::base::domain::Kind;
use crate::catalog::schema::group::SEPARATOR;
use crate::catalog::schema::{group, tags};

pub struct SampleItem {
    pub kind: Kind,
    pub published_at: Time,
    /// Pairs of field name and input text.
    pub texts: Vec<(&'static str, String)>,
}

/// Yields the ID, title, group and summary of each line.
fn parse_sample_files() -> impl Iterator<Item = (Kind, [&'static str; 4])> {
    let files =
        [include_str!("articles.txt"), include_str!("apartments.txt"), include_str!("popups.txt")];
    [Kind::ARTICLE, Kind::APARTMENT, Kind::POPUP].into_iter().zip(files).flat_map(|(kind, file)| {
        file.lines().filter_map(move |line| {
            Some((kind, line.split('|').collect::<Vec<_>>().try_into().ok()?))
        })
    })
}

/// In the order of their item numbers, which start at 1.
pub fn list_ids() -> Vec<(Kind, &'static str)> {
    parse_sample_files().map(|(kind, [id, ..])| (kind, id)).collect()
}

pub fn generate_items(calendar: &Calendar, now: Time, rng: &mut SmallRng) -> Vec<SampleItem> {
    let sample = |(kind, [id, title, group, summary]): (Kind, [&str; 4])| {
        let is_korean = title.contains(|character| ('가'..='힣').contains(&character));
        let age = if rng.random_bool(0.15) { 5 * HOUR..10 * DAY } else { 14 * DAY..60 * DAY };
        let published_at = now - rng.random_range(age);
        let day = |days: i64| calendar.date_at(now + days * DAY).to_string();
        let (street_number, body) =
            (rng.random_range(3..240), if is_korean { BODY_KO } else { BODY_EN });
        let street_address = match is_korean {
            true => format!("{} 예시로 {street_number}", group.replace(SEPARATOR, " ")),
            false => {
                format!("{street_number} Sample Street, {}", group::format_last_levels(group, 1))
            }
        };
        let tags = match (kind, is_korean) {
            (Kind::ARTICLE, false) => ["long read", "explainer", "interview", "data"],
            (Kind::ARTICLE, true) => ["기획", "해설", "인터뷰", "데이터"],
            (Kind::APARTMENT, false) => ["near a station", "garden", "new build", "quiet"],
            (Kind::APARTMENT, true) => ["역세권", "학군", "신축", "공원"],
            (_, false) => ["free entry", "open late", "booking", "family"],
            (_, true) => ["무료 입장", "야간 운영", "예약제", "가족"],
        };
        let tags = tags::join_list(tags.into_iter().filter(|_| rng.random_bool(0.4)));
        let own_fields = match kind {
            Kind::ARTICLE => vec![(
                "author",
                if is_korean { format!("{group}팀") } else { format!("{group} desk") },
            )],
            Kind::APARTMENT => vec![
                ("address", street_address),
                ("households", rng.random_range(90..2400).to_string()),
                ("completed_on", day(-rng.random_range(200..11_000))),
                (
                    "price",
                    (rng.random_range(42..190) * if is_korean { 10_000_000_i64 } else { 5000 })
                        .to_string(),
                ),
            ],
            _ => vec![
                ("address", street_address),
                ("opens_on", day(rng.random_range(-20..4))),
                ("closes_on", day(rng.random_range(6..70))),
            ],
        };
        let common = [
            ("id", id.into()),
            ("title", title.into()),
            ("group", group.into()),
            ("tags", tags),
            ("summary", summary.into()),
            ("body", body.into()),
            ("published_at", calendar.format_rfc3339(published_at)),
        ];
        SampleItem { kind, published_at, texts: common.into_iter().chain(own_fields).collect() }
    };
    parse_sample_files().map(sample).collect()
}

const BODY_EN: &str = "\
This page belongs to Hotboard's sample catalogue, so everything on it is invented. What happened \
when you opened it is real, though: your visit was screened, written to disk and counted.

## Try it

- Reload this page. The count stays, because a reader counts once a day.
- Open it in a private window, and watch the count here rise by one.
- Keep [the live board](/popular) open beside it to see the rows change places.

> A view belongs to the hour in which it was made, not the hour in which it was saved.

On your own site this space holds the item's text, written in *Markdown* in the dashboard or \
brought in from a file.";

const BODY_KO: &str = "\
이 페이지는 Hotboard의 예시 자료로, 적힌 내용은 모두 지어낸 것입니다. 하지만 페이지를 연 순간 일어난 일은 진짜입니다. \
방문이 검사를 거쳐 디스크에 기록되고 조회수에 더해졌습니다.

## 직접 해 보세요

- 새로 고침을 해 보세요. 한 사람은 하루에 한 번만 집계되므로 조회수가 그대로입니다.
- 시크릿 창에서 열면 이 화면의 조회수가 하나 올라갑니다.
- [실시간 순위](/popular)를 옆에 띄워 두면 순서가 바뀌는 모습을 볼 수 있습니다.

> 조회는 저장된 시각이 아니라 일어난 시각에 속합니다.

실제 사이트에서는 대시보드에서 *Markdown*으로 쓰거나 파일로 가져온 본문이 이 자리에 나옵니다.";
