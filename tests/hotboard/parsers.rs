//! Seeded property tests of the parsers and the calendar.

use hotboard::base::calendar::{Calendar, Grain};
use hotboard::base::ip::{ClientIp, parse_hops};
use hotboard::base::language::Language;
use hotboard::base::spreadsheet::{escape_formula, unescape_formula};
use hotboard::catalog::schema::{Field, ValueType, Values};
use hotboard::counting::agent;
use hotboard::counting::days::RepeatWindow;
use hotboard::counting::proxies::TrustedProxies;
use proptest::prelude::*;

use crate::support::{create_custom_field, list_sample_fields};

const ZONES: [&str; 7] = [
    "UTC",
    "Asia/Seoul",
    "Asia/Kathmandu",
    "America/Toronto",
    "America/Santiago",
    "Australia/Lord_Howe",
    "Pacific/Chatham",
];

fn parse_field(field: Field, text: &str) -> Option<String> {
    let values =
        Values::parse([(field, text)], &Calendar::from_zone_name("Asia/Seoul").unwrap()).ok()?;
    values.get(field).map(String::from)
}

proptest! {
    #![proptest_config(crate::support::create_seeded_config())]

    #[test]
    fn the_hours_of_any_day_fill_it_exactly(zone in prop::sample::select(&ZONES[..]), day in 0..52 * 4_i64, second in 0..2 * 86_400_i64) {
        // Weekends, since that is when clocks change.
        let (calendar, time) = (Calendar::from_zone_name(zone).unwrap(), 1_798_848_000 + day * 7 * 86_400 + second);
        let day = calendar.day_at(time);
        let hours: Vec<_> = calendar.iter_buckets(Grain::Hour, day).collect();
        prop_assert!(day.contains(time) && hours.contains(&calendar.hour_at(time)));
        prop_assert_eq!((hours[0].start, hours[hours.len() - 1].end), (day.start, day.end));
        prop_assert!(hours.windows(2).all(|pair| pair[0].end == pair[1].start));
    }

    #[test]
    fn every_unambiguous_time_format_parses(minute in 0..60 * 525_600_i64) {
        let time = 631_152_000 + minute * 60;
        let local = jiff::Timestamp::from_second(time).unwrap().in_tz("Asia/Seoul").unwrap();
        for day in ["%F", "%Y/%-m/%-d", "%Y.%m.%d.", "%Y%m%d", "%Y년 %-m월 %-d일", "%-d %B %Y", "%b %-d, %Y", "%A, %d-%b-%Y"] {
            let written = |clock: &str| local.strftime(&format!("{day}{clock}")).to_string();
            prop_assert_eq!(parse_field(create_custom_field(ValueType::Date), &written("")), Some(local.date().to_string()), "{}", written(""));
            for clock in [" %H:%M", " %-I:%M:%S %p", " %T.000 +09:00"] {
                prop_assert_eq!(parse_field(Field::PublishedAt, &written(clock)), Some(time.to_string()), "{}", written(clock));
            }
        }
    }

    #[test]
    fn a_bare_month_of_completion_is_its_first_day(year in 1900..2030, month in 2..=12) {
        for text in [format!("{year}.{month}"), format!("{year}{month:02}00"), format!("{year}년 {month}월")] {
            prop_assert_eq!(parse_field(create_custom_field(ValueType::PartialDate), &text), Some(format!("{year}-{month:02}-01")), "{}", text);
        }
        prop_assert_eq!(parse_field(create_custom_field(ValueType::PartialDate), &format!("{year}.1")), None);
    }

    #[test]
    fn every_count_format_parses(count in 0..10_000_000_000_i64) {
        let commas = Language::ENGLISH.format_number(count);
        let separated = [".", " ", "\u{a0}", "'"].map(|separator| commas.replace(',', separator));
        for text in separated.iter().chain([&commas, &format!("{count}.0"), &format!(" ${commas}.00 "), &format!("{count:E}")]) {
            prop_assert_eq!(parse_field(create_custom_field(ValueType::Count), text), Some(count.to_string()), "{}", text);
        }
        for text in [format!("{count}.5"), format!("{count}5e-1"), format!("1.{count}E+11")] {
            prop_assert_eq!(parse_field(create_custom_field(ValueType::Count), &text), None, "{}", text);
        }
    }

    #[test]
    fn formula_escaping_round_trips(cell in "['=+@\t\r a-]{0,5}") {
        let written = escape_formula(&cell);
        prop_assert!(!written.starts_with(['=', '+', '-', '@', '\t', '\r']));
        prop_assert_eq!(unescape_formula(&written), &cell);
    }

    #[test]
    fn a_repeat_window_must_divide_a_day(minutes in 0..3000_u32) {
        let window = format!("{minutes}m").parse::<RepeatWindow>();
        prop_assert_eq!(window.is_ok(), minutes > 0 && 1440 % minutes == 0);
        prop_assert!(window.is_err() || window == window.unwrap().to_string().parse());
    }

    #[test]
    fn a_decimal_parses_unless_it_is_ambiguous(integer_part in 0..2_000_000_i64, decimals in "([0-9]{0,4}[1-9])?", sign in "-?") {
        let plain = format!("{sign}{integer_part}.{decimals}").trim_end_matches('.').to_owned();
        let number = plain.parse::<f64>().unwrap() + 0.0;
        let read = |text: &str| parse_field(create_custom_field(ValueType::Decimal), text).map(|value| value.parse::<f64>().unwrap());
        prop_assert_eq!(read(&hotboard::catalog::schema::decimals::format_decimal(number)), Some(number));
        let english = Language::ENGLISH.format_decimal(&plain);
        let german = english.replace(',', "_").replace('.', ",").replace('_', ".");
        let is_ambiguous = match decimals.len() {
            0 => (1000..1_000_000).contains(&integer_part),
            length => length == 3 && (1..1000).contains(&integer_part),
        };
        for text in [english, german] {
            prop_assert_eq!(read(&text), (!is_ambiguous).then_some(number), "{}", text);
        }
    }

    #[test]
    fn a_tag_list_round_trips(list in prop::collection::vec(r#"[a가,"']([ a,"]{0,4}[a,"])?"#, 0..6)) {
        use hotboard::catalog::schema::tags;
        prop_assert_eq!(tags::split_list(&tags::join_list(&list)).map(String::from).collect::<Vec<_>>(), list);
    }

    #[test]
    fn parsing_is_idempotent(text in "[0-9]{0,8}[-./: T년월,+%\\[\\]]{0,2}[0-9]{0,4}[-./:]?[0-9]{0,4}|\\PC{0,20}") {
        for field in list_sample_fields().filter(|field| !matches!(field.value_type(), ValueType::Time | ValueType::Decimal)) {
            if let Some(value) = parse_field(field, &text) {
                prop_assert_eq!(parse_field(field, &value), Some(value), "{}", field);
            }
        }
    }

    #[test]
    fn forged_hops_do_not_change_the_client_ip(
        forged in r"([0-9]{1,3}(\.[0-9]{1,3}){3}|[0-9a-f]{1,4}::1|10\.0\.0\.2|\PC{0,9}|, ){0,6}",
        last in 1..255_u8,
        proxies in 0..3_usize,
    ) {
        let (client, trusted) = (format!("203.0.113.{last}"), "private".parse::<TrustedProxies>().unwrap());
        let line = format!("{forged}, {client}{}", ", 10.0.0.9".repeat(proxies));
        let find_client = |peer: &str| trusted.find_client(peer.parse().unwrap(), parse_hops([line.as_bytes()].into_iter()), || false);
        prop_assert_eq!(find_client("10.0.0.1"), ClientIp::Known(client.parse().unwrap()));
        prop_assert_eq!(find_client("198.51.100.1"), ClientIp::Known([198, 51, 100, 1].into()));
    }

    #[test]
    fn a_prefix_does_not_hide_a_crawler(prefix in ".{0,40}") {
        let crawler = format!("{prefix} Spider");
        prop_assert!(agent::is_bot(crawler.as_bytes()));
    }
}
