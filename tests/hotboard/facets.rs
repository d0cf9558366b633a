//! Nested groups, tags and facets, on boards, lists and reports.

use reqwest::Method;
use serde_json::json;

use crate::import::import_items;
use crate::support::client::assert_refused;
use crate::support::editor::{Editor, Page};
use crate::support::{TestSite, to_rows, wait_until};

async fn start_site_with_apartments() -> TestSite {
    let site = TestSite::start().await;
    for (id, title, group, tags, views) in [
        ("a", "한신", "서울 > 양천구 > 목동", "역세권, 학군", 5),
        ("b", "한신", "서울  >  마포구 >  > 공덕동", "역세권", 3),
        ("c", "현대", "서울 > 양천구 > 신정동", "학군", 2),
        ("d", "현대", "서울 > 양천구 > 신정동", "", 1),
        ("e", "대우", "서울숲", "역세권", 9),
    ] {
        site.put_item(
            &format!("apartment/{id}"),
            json!({ "title": title, "group": group, "tags": tags }),
        )
        .await;
        site.add_views(&format!("apartment/{id}"), views).await;
    }
    site.process_visits().await;
    site
}

async fn get_page(site: &TestSite, path: &str) -> Page {
    Page { status: 200, html: site.get_text(path).await }
}

#[tokio::test]
async fn links_lead_down_through_nested_groups() {
    let site = start_site_with_apartments().await;
    assert_eq!(site.get_facet_board("group", "day").await, to_rows([("서울", 11), ("서울숲", 9)]));
    assert_eq!(
        site.get_facet_board("group", "day&group=서울").await,
        to_rows([("서울 > 양천구", 8), ("서울 > 마포구", 3)])
    );
    for start in ["/popular?window=day", "/apartments"] {
        let mut path = start.to_owned();
        for expected in ["서울11", "양천구8", "목동5"] {
            let links = async || get_page(&site, &path).await.select_texts("#subgroups a");
            wait_until("the subgroups' views are summed", async || {
                site.advance_clock(10).await;
                links().await.first().is_some_and(|first| first == expected)
            })
            .await;
            path = get_page(&site, &path).await.select_attributes("#subgroups a", "href").remove(0);
        }
        let last = get_page(&site, &path).await;
        assert_eq!(last.select_texts("nav.trail a"), ["All", "서울", "양천구", "목동"]);
        assert_eq!(last.select_texts(".board-row a, .card a"), ["한신"]);
    }
}

#[tokio::test]
async fn equal_titles_are_distinguished_by_group_or_id() {
    let site = start_site_with_apartments().await;
    let about = get_page(&site, "/popular?window=day").await.select_texts(".board-about");
    assert_eq!(
        about,
        [
            "서울숲",
            "서울 › 양천구 › 목동",
            "서울 › 마포구 › 공덕동",
            "양천구 › 신정동 · c",
            "양천구 › 신정동 · d"
        ]
    );
    let ranking = site.get_json("/api/v1/rankings?window=day").await;
    assert_eq!(
        (ranking["items"][0].get("hint"), &ranking["items"][3]["hint"]),
        (None, &json!("c"))
    );
    assert!(site.get_text("/embed").await.contains("서울 &gt; 마포구"));
}

#[tokio::test]
async fn lists_filter_by_facets() {
    let site = start_site_with_apartments().await;
    let query = "group=서울&facet=tags:역세권";
    assert_eq!(
        get_page(&site, &format!("/apartments?{query}")).await.select_attributes(".card a", "href"),
        ["/apartments/b", "/apartments/a"]
    );
}

#[tokio::test]
async fn dashboard_reports_filter_and_rank_by_facets() {
    let site = start_site_with_apartments().await;
    let query = "group=서울&facet=tags:역세권";
    let editor = Editor::new(&site, "first").await;
    let report = editor.get_page(&format!("/editor/reports?{query}")).await;
    assert_eq!(report.select_texts(".figures strong")[0], "8");
    let tags = editor.get_text("/editor/reports?group=서울&csv=by-tags").await;
    assert_eq!(tags, "\u{feff}Rank,Tags,Views\n1,역세권,8\n2,학군,7\n");
    assert_eq!(
        editor
            .get_text(&format!("/editor/items?{query}&facet=tags:학군&csv=items"))
            .await
            .lines()
            .count(),
        2
    );
}

/// Each value takes a different path through Redis: a lookup, a scan, or a scan that is abandoned.
#[tokio::test]
async fn a_filtered_board_is_exact_for_rare_and_common_values() {
    let site = TestSite::start().await;
    type Rule = fn(i64) -> bool;
    let values: [(&str, Rule); 5] = [
        ("rare", |id| id % 97 == 0),
        ("common", |id| id % 2 == 0),
        ("sparse", |id| id % 5 == 0),
        ("low", |id| id < 3000),
        ("unseen", |id| id < 1900 && id != 7 || id == 9000),
    ];
    let views = |id: i64| if id < 1900 { 0 } else { id / 3 };
    let row = |id| {
        let tags: Vec<_> =
            values.iter().filter(|(_, matches)| matches(id)).map(|(tag, _)| *tag).collect();
        format!("{id};t;{};{}\n", views(id), tags.join(","))
    };
    import_items(
        &site,
        "article",
        format!("id;title;views;tags\n{}", (0..12_000).map(row).collect::<String>()),
        &[],
    )
    .await
    .unwrap();
    site.process_visits().await;
    for (first, matches_first) in values {
        for (second, matches_second) in values {
            let matching = (0..12_000)
                .rev()
                .filter(|&id| matches_first(id) && matches_second(id) && views(id) > 0);
            let expected: Vec<_> =
                matching.take(100).map(|id| (id.to_string(), views(id))).collect();
            let query = format!("all&limit=100&facet=tags:{first}&facet=tags:{second}");
            assert_eq!(site.get_board(&query).await, expected, "{query}");
        }
    }
}

#[tokio::test]
async fn an_invalid_filter_is_refused_with_its_cause() {
    let site = TestSite::start().await;
    let many: String = (0..11).map(|index| format!("facet=tags:{index}&")).collect();
    for (query, cause) in [
        ("facet=food", "facet: write"),
        ("facet=tag:food", "group, tags, author"),
        ("facet=author:Ann&kind=popup", "\"author\" is not one of"),
        ("facet=tags:", "tags: \"\" is not a valid facet value"),
        ("kind=recipe", "unknown kind"),
        ("published_within=2w", "published_within"),
        (&many, "at most 10"),
    ] {
        assert_refused(
            site.request(Method::GET, &format!("/api/v1/rankings?window=day&{query}")),
            400,
            cause,
        )
        .await;
    }
    assert_refused(site.request(Method::GET, "/api/v1/facets/title?window=day"), 400, "title")
        .await;
}

#[tokio::test]
async fn more_than_50_tags_are_refused() {
    let site = TestSite::start().await;
    let tags: Vec<_> = (0..51).collect();
    let put = site
        .request_with_key(Method::PUT, "/api/v1/items/article/a")
        .json(&json!({ "title": "t", "tags": tags }));
    assert_refused(put, 400, "tags: has more than 50").await;
}
