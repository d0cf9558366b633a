//! How a referrer and UTM parameters become a source and referral values.

use hotboard::base::referral::OTHER_VALUE;
use hotboard::counting::attribution::{Attribution, ReferrerParams};
use hotboard::counting::source::OwnHosts;
use proptest::prelude::*;

fn attribute_visit(params: ReferrerParams<'_>, page: &str) -> (&'static str, [String; 3]) {
    let (server, sites) = (["hot.example.com"].into(), ["shop.example"].into());
    let Attribution { source, referral } =
        Attribution::new(params, || OwnHosts { page: Some(page), server, sites });
    (source.into_str(), referral.map(|referral| referral.0.clone()).unwrap_or_default())
}

fn build_params(referrer: &str) -> ReferrerParams<'_> {
    ReferrerParams { referrer: Some(referrer), ..ReferrerParams::default() }
}

#[test]
fn the_referrer_host_decides_the_source() {
    let cases = [
        (
            "search",
            "https://www.google.com/ https://www.google.co.kr/ https://google.com.au https://GOOGLE.de./",
        ),
        (
            "search",
            "https://m.search.naver.com/ android-app://com.nhn.android.search/ duckduckgo.com",
        ),
        ("social", "android-app://jp.naver.line.android/ android-app://com.Slack/ https://t.co/x"),
        ("social", "https://cafe.daum.net/ https://m.cafe.daum.net/ https://l.facebook.com/l.php"),
        (
            "mail",
            "https://mail.kakao.com/ https://mail.google.com/ android-app://com.google.android.gm",
        ),
        ("ai", "https://chatgpt.com/ https://gemini.google.com/ https://www.perplexity.ai/"),
        ("other", "https://accounts.google.com/ https://map.naver.com/ https://v.daum.net/"),
        ("other", "https://google.example.com/ https://google.example.kr/ https://notreddit.com/"),
        ("other", "https://t.co.example/ https://t.co@example.org/ http://example.com:81/ ???"),
        (
            "site",
            "https://example.com/a https://www.example.com/ https://m.example.com/ https://shop.example/",
        ),
        ("board", "https://hot.example.com/ https://hot.example.com/popular"),
    ];
    for (source, referrers) in cases {
        for referrer in referrers.split(' ') {
            assert_eq!(
                attribute_visit(build_params(referrer), "example.com").0,
                source,
                "{referrer}"
            );
        }
    }
}

#[test]
fn the_path_decides_the_source_on_hotboards_own_host() {
    for (path, source) in [("/", "site"), ("/articles", "site"), ("/embed?limit=5", "board")] {
        let referrer = format!("https://hot.example.com{path}");
        assert_eq!(attribute_visit(build_params(&referrer), "hot.example.com").0, source, "{path}");
    }
}

#[test]
fn utm_source_decides_the_source_without_a_referrer() {
    for (tag, source) in [("ChatGPT.com", "ai"), ("newsletter", "direct")] {
        assert_eq!(
            attribute_visit(
                ReferrerParams { utm_source: Some(tag), ..build_params("") },
                "example.com"
            )
            .0,
            source
        );
    }
}

#[test]
fn only_the_host_of_a_referrer_is_kept() {
    for (referrer, host) in [
        ("https://user:secret@WWW.News.example:8443/private?q=me#x", "news.example"),
        ("news.example/private", "news.example"),
        ("android-app://com.Slack/", "com.slack"),
        ("http://203.0.113.7/intranet", OTHER_VALUE),
        ("http://[2001:db8::1]/", OTHER_VALUE),
        ("file:///home/me/saved.html", OTHER_VALUE),
    ] {
        assert_eq!(attribute_visit(build_params(referrer), "example.com").1, [host, "", ""]);
    }
}

#[test]
fn utm_values_are_normalized_and_emails_dropped() {
    let tags = ReferrerParams {
        utm_source: Some("to me@example.com"),
        utm_campaign: Some(" 봄 Sale\0 "),
        referrer: None,
    };
    assert_eq!(attribute_visit(tags, "example.com").1, ["", OTHER_VALUE, "봄 sale"]);
}

proptest! {
    #![proptest_config(crate::support::create_seeded_config())]

    #[test]
    fn a_known_name_outside_the_host_is_no_source(label in "[a-z]{3,9}") {
        let source = |referrer: String| attribute_visit(build_params(&referrer), "example.com").0;
        prop_assert_eq!(source(format!("https://www.google.com/{label}")), "search");
        for referrer in ["https://{}.example/www.google.com/", "https://{}.example/?q=www.google.com", "https://{}google.com/"] {
            prop_assert_eq!(source(referrer.replace("{}", &label)), "other", "{}", referrer);
        }
    }

    #[test]
    fn any_value_is_short_and_has_no_path(start in "(https://|app://|)[a-z.:@%0İ]{0,130}", rest in "(?s).{0,150}") {
        let referrer = format!("{start}/hidden{rest}");
        let (_, values) = attribute_visit(ReferrerParams { utm_source: Some(&rest), ..build_params(&referrer) }, "example.com");
        prop_assert!(!values[0].contains(['/', '?']), "{}", values[0]);
        for value in values {
            prop_assert!(value.chars().count() <= 100 && !value.contains('\0'));
        }
    }
}
