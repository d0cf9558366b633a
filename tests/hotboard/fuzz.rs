//! Mutated input for every parser. None may panic, hang or exhaust the memory. `make test` runs a
//! few seeded rounds, and `make fuzz` many random ones under a memory limit.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use hotboard::base::calendar::Calendar;
use hotboard::base::domain::Kind;
use hotboard::catalog::schema::{Kinds, PageUrl, Schema, Values};
use hotboard::counting::attribution::{Attribution, ReferrerParams};
use hotboard::counting::proxies::TrustedProxies;
use hotboard::discovery::pages::markup::Markup;
use hotboard::discovery::pages::metadata::PageMetadata;
use hotboard::discovery::{feeds, html_text, sitemaps};
use hotboard::import::items::{Import, rows};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rustix::process::{Resource, Rlimit, setrlimit};

use crate::sheets::zip_workbook;

const MAX_INPUT_BYTES: usize = 300_000;
const PARSE_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_MEMORY_BYTES: u64 = 500 << 20;

/// Tokens that are significant to some parser, and numbers at the limits of their types.
const TOKENS: &str = "0 1 9 -1 +1 00 12 13 24 31 60 99 255 9999 -9999 10000 65536 1048577 \
    4294967296 9223372036854775807 99999999999999999999 1e308 1e-9 E+11 NaN inf . , ; : / - _ % %00 \
    %FF \" ' \\ [ ] { } ( ) < > & # * ` | ~ ! @ ? = T Z 년 월 일 오전 오후 PM Nov ０ ٣ İ ß é \u{301} \u{feff} \
    \u{202f} 😀 :: &#0; &amp; <![CDATA[ ]]> XFD1048576 ZZZZZZZ A0 \t \n \r \0";

struct FuzzTarget {
    name: &'static str,
    seeds: &'static [&'static str],
    parse: fn(&[u8]),
}

const TARGETS: [FuzzTarget; 11] = [
    FuzzTarget {
        name: "dates and numbers",
        seeds: &[
            "2026-11-03T09:30:00+09:00",
            "2026년 11월 3일 오후 3시 20분",
            "Nov 3, 2026 9:30 PM",
            "03/11/2026",
            "20261103",
            "2026.11.3.",
            "Tue, 09 Mar 2027 10:00:00 GMT",
            "9999-12-31 23:59:59",
            "2026",
            "1,282",
            "1 282",
            "1e+05",
            "12.000.000",
            "yes",
        ],
        parse: |input| {
            let (text, calendar) = (String::from_utf8_lossy(input), create_seoul_calendar());
            drop(Values::parse(
                crate::support::list_sample_fields().map(|field| (field, &*text)),
                &calendar,
            ));
            if let Ok(time) = calendar.parse(&text) {
                calendar.format_rfc3339(calendar.day_at(time).end);
            }
        },
    },
    FuzzTarget {
        name: "URLs",
        seeds: &[
            "https://user@news.example:8080/a/%ED%95%9C/?utm_source=x&id=2#top",
            "android-app://com.google.android.gm/",
        ],
        parse: |input| {
            let text = String::from_utf8_lossy(input);
            PageUrl::parse(&text)
                .map(|url| url.without_unused_parameters(|_| false).to_canonical());
            Attribution::new(
                ReferrerParams {
                    referrer: Some(&text),
                    utm_source: Some(&text),
                    utm_campaign: None,
                },
                Default::default,
            );
        },
    },
    FuzzTarget {
        name: "forwarded headers",
        seeds: &[
            "203.0.113.1, [2001:db8::1]:443, \"fe80::1%eth0\", unix:, 10.0.0.1:80",
            "private,10.0.0.0/8",
        ],
        parse: |input| {
            let proxies: TrustedProxies = "private".parse().unwrap();
            proxies.find_client(
                [127, 0, 0, 1].into(),
                hotboard::base::ip::parse_hops([input].into_iter()),
                || false,
            );
            drop(String::from_utf8_lossy(input).parse::<TrustedProxies>());
        },
    },
    FuzzTarget {
        name: "text files",
        seeds: &[
            "Title row\nid,title,published_at,views\na,\"A \"\"b\"\"\nc\",01/02/2026,\"1,282\"\nb,제목,13/02/2026,7\n",
            "id\ttitle\tdraft\na\t\"Quoted\" start\tno\n",
            r#"{"count":1,"items":[{"id":1,"title":"t","a":{"rendered":"<b>x</b>"},"author":["a","b"]}]}"#,
            "{\"id\":\"a\",\"title\":\"t\"}\n{\"id\":\"b\",\"title\":\"t\",\"draft\":true}\n",
        ],
        parse: parse_file,
    },
    FuzzTarget {
        name: "a workbook's cells",
        seeds: &[
            r#"<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="inlineStr"><is><t>title</t></is></c></row><row r="2"><c r="A2"><f t="shared" ref="A2:A3" si="0">1+1</f><v>2</v></c><c r="B2" s="1"><v>46000.5</v></c><c r="C2" t="d"><v>2026-11-03</v></c><c r="D2" t="e"><v>#N/A</v></c></row>"#,
        ],
        parse: |input| {
            parse_file(&zip_workbook(&String::from_utf8_lossy(input), "<si><t>id</t></si>", ""))
        },
    },
    FuzzTarget {
        name: "feeds",
        seeds: &[
            r#"<?xml version="1.0" encoding="UTF-8"?><rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/" xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"><channel><item><title>a &amp; b</title><link>/a</link><author>a@news.example (A)</author><pubDate>Tue, 09 Mar 2027 10:00:00 GMT</pubDate><itunes:duration>1:02:03</itunes:duration><media:group><media:content url="/v" duration="9"/><media:thumbnail url="/t" time="12:05:01.123"/></media:group></item></channel></rss>"#,
            r#"<feed xml:base="/b/"><entry><title type="html">&lt;b&gt;t</title><link href="a"/><updated>2027-03-09T10:00:00Z</updated><content type="xhtml"><div><p>x</p></div></content></entry></feed>"#,
        ],
        parse: |input| {
            drop(feeds::entries::parse_feed(input, &"https://news.example/".parse().unwrap(), None))
        },
    },
    FuzzTarget {
        name: "pages",
        seeds: &[
            r##"<meta charset="euc-kr"><base href="/b/"><title>a | b</title><link rel="canonical" href="c?d=1"><meta property="og:site_name" content="b"><meta name="keywords" content='"x, y", z'><body class="archive"><main><h1>a</h1><article><time datetime="2027-03-09"><script type="application/ld+json">{"@graph":[{"@type":"Article","author":[{"@id":"#a"}]},{"@id":"#a","name":"A"}]}</script>"##,
        ],
        parse: |input| {
            drop(PageMetadata::extract(
                &Markup::parse(input, None),
                &"https://news.example/tags/a".parse().unwrap(),
            ))
        },
    },
    FuzzTarget {
        name: "sitemaps",
        seeds: &[
            "<urlset><url><loc>https://news.example/?a=1&amp;b=2</loc><lastmod><![CDATA[2027]]></lastmod></url></urlset>",
        ],
        parse: |input| drop(sitemaps::document::parse_sitemap(input)),
    },
    FuzzTarget {
        name: "access logs",
        seeds: &[
            r#"news.example:443 2001:db8::1 - - [09/Mar/2027:10:00:00 +0900] "GET /a?b HTTP/1.1" 200 5 "-" "A \"b\" \\" "10.0.0.1""#,
        ],
        parse: |input| {
            drop(
                hotboard::import::views::access_log_line::AccessLogLine::parse(input)
                    .ok_or(String::new()),
            )
        },
    },
    FuzzTarget {
        name: "HTML",
        seeds: &[
            "<p a=1>x &amp; <b>y</b><script>z</script><svg><![CDATA[w]]></svg><select><xmp><!-- c -->",
        ],
        parse: |input| drop(html_text::extract_text(&String::from_utf8_lossy(input))),
    },
    FuzzTarget {
        name: "Markdown",
        seeds: &[
            "# H\n> - *a* **b** ~~c~~ [d](/e \"f\") ![g][h] <i> `j`\n\n[h]: /k\n\n| a | b |\n|---|---|\n| 1 | 2 |\n",
        ],
        parse: |input| {
            drop(hotboard::web::render::markdown::render_markdown(&String::from_utf8_lossy(input)))
        },
    },
];

fn create_seoul_calendar() -> Calendar {
    Calendar::from_zone_name("Asia/Seoul").unwrap()
}

fn parse_file(content: &[u8]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    let (kind, name, columns) = (Kind::ARTICLE, String::new(), Vec::new());
    let import = Import {
        skips_bad_rows: false,
        layout: Default::default(),
        kind,
        file: file.path().into(),
        name,
        columns,
        is_dry_run: true,
        is_by_editor: false,
    };
    drop(rows::validate_rows(
        &import,
        &Kinds::from_schemas([Schema::new(kind)]),
        &create_seoul_calendar(),
        |_, _| Ok(()),
    ));
}

/// A seed with a few changes. With `may_grow`, a change can repeat a part thousands of times.
fn mutate_seed(seeds: &[&str], may_grow: bool, random: &mut Random) -> Vec<u8> {
    let tokens: Vec<_> = TOKENS.split(' ').chain([" "]).collect();
    let mut input = seeds.choose(random).unwrap().as_bytes().to_vec();
    for _ in 0..random.random_range(1..5) {
        let start = random.random_range(0..=input.len());
        let end = input.len().min(start + [0, 1, 2, 4, 16].choose(random).unwrap());
        let new = match random.random_range(0..100) {
            0 if may_grow => input[start..end].repeat(random.random_range(2..MAX_INPUT_BYTES / 4)),
            0..10 => vec![random.random()],
            10..20 => Vec::new(),
            20..30 => seeds.choose(random).unwrap().bytes().skip(start).take(12).collect(),
            _ => tokens.choose(random).unwrap().as_bytes().into(),
        };
        input.splice(start..end, new);
        input.truncate(MAX_INPUT_BYTES);
    }
    input
}

/// Returns the number of inputs parsed. A failing input is saved to a file.
fn fuzz_until(
    target: &FuzzTarget,
    seed: u64,
    may_grow: bool,
    should_stop: impl Fn(u32) -> bool,
) -> u32 {
    let ((inputs, queue), (done, results)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
    let parse = target.parse;
    std::thread::spawn(move || {
        queue.iter().try_for_each(|input| {
            parse(&input);
            done.send(())
        })
    });
    let (mut random, mut count) = (Random::seed_from_u64(seed), 0);
    while !should_stop(count) {
        let input = mutate_seed(target.seeds, may_grow, &mut random);
        inputs.send(input.clone()).unwrap();
        // Without growth no input is slow, and a busy machine must not fail the test.
        if let Err(failure) = results.recv_timeout(PARSE_TIMEOUT * if may_grow { 1 } else { 20 }) {
            let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(target.name);
            std::fs::write(&file, input).unwrap();
            let outcome = if failure == RecvTimeoutError::Timeout { "hung" } else { "panicked" };
            panic!("the parser of {} {outcome} on {}", target.name, file.display());
        }
        count += 1;
    }
    count
}

#[test]
fn mutated_input_is_parsed_or_refused() {
    for target in &TARGETS {
        assert_eq!(fuzz_until(target, 12, false, |count| count == 300), 300);
    }
}

#[test]
#[ignore = "takes minutes: `make fuzz` runs it"]
fn fuzz_every_parser() {
    let memory_limit = Rlimit { current: Some(MAX_MEMORY_BYTES), maximum: None };
    setrlimit(Resource::Data, memory_limit).unwrap();
    let seconds = std::env::var("SECONDS_EACH").map_or(30, |text| text.parse().unwrap());
    let failed = TARGETS.iter().filter(|target| {
        let (seed, started) = (rand::random(), Instant::now());
        println!("{}, from the seed {seed}", target.name);
        let run = || fuzz_until(target, seed, true, |_| started.elapsed().as_secs() >= seconds);
        std::panic::catch_unwind(run).inspect(|count| println!("  {count} inputs")).is_err()
    });
    assert_eq!(failed.map(|target| target.name).collect::<Vec<_>>(), [""; 0]);
}
