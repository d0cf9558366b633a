use std::fmt::Display;
use std::sync::Arc;

use axum::routing::get;
use hotboard::discovery::{Feed, feeds};
use parking_lot::Mutex;
use serde_json::json;

use crate::import::import_items;
use crate::support::client::send_visit;
use crate::support::{TestSite, wait_until};

fn build_single_entry_rss(title: &str) -> String {
    format!(
        "<rss version=\"2.0\"><channel><title>News</title><item><title>{title}</title><category>City</category>\
         <link>https://news.example/story/1?utm_source=rss</link><pubDate>Tue, 09 Mar 2027 10:00:00 GMT</pubDate></item></channel></rss>"
    )
}

const ATOM: &str = r#"<feed xmlns="http://www.w3.org/2005/Atom"><title>News</title><entry><id>tag:2</id>
    <title type="html">Tea &amp;amp; &lt;b&gt;toast&lt;/b&gt;</title><link rel="edit" href="https://news.example/edit"/><link href="https://news.example/story/2/"/></entry></feed>"#;

/// A site's feed, on loopback.
pub struct FeedServer {
    pub url: url::Url,
    content: Arc<Mutex<Vec<u8>>>,
}

impl FeedServer {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap()).parse().unwrap();
        let content = Arc::<Mutex<Vec<u8>>>::default();
        let served = content.clone();
        let route = get(move || std::future::ready(served.lock().clone()));
        tokio::spawn(axum::serve(listener, axum::Router::new().route("/", route)).into_future());
        Self { url, content }
    }

    pub fn publish(&self, feed: impl AsRef<[u8]>) {
        *self.content.lock() = feed.as_ref().into();
    }

    pub async fn publish_and_poll(
        &self,
        site: &TestSite,
        feed: impl AsRef<[u8]>,
    ) -> Result<(), String> {
        self.publish(feed);
        let polled = Feed::new(self.url.clone())
            .poll(&site.app.site, &site.app.catalog, &mut Default::default())
            .await;
        site.process_visits().await;
        polled.map(drop).map_err(|error| error.to_string())
    }
}

/// Each of `entries` is the last segment of its link, and the XML of its other elements.
pub fn build_rss(entries: impl IntoIterator<Item = (impl Display, impl Display)>) -> String {
    let entry = |(id, rest)| format!("<item><link>https://news.example/{id}</link>{rest}</item>");
    let entries: String = entries.into_iter().map(entry).collect();
    format!(
        r#"<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/"><channel>{entries}</channel></rss>"#
    )
}

/// Entries that could crash a parser or hide the entries after them. Only `last` is valid.
pub fn build_hostile_feed() -> String {
    let groups = "<media:group>".repeat(1000) + &"</media:group>".repeat(1000);
    build_rss([
        ("deep", format!("<title>t</title>{groups}")),
        ("wide", format!("<title>t</title>{}", "<category>c</category>".repeat(30_000))),
        ("nul", "<title>Cut\0 here</title><category>Ci\0ty</category>".into()),
        ("escaped-nul", "<title>a&#0;b</title>".into()),
        ("digits", r#"<title>t</title><media:thumbnail url="/t" time="1:05:０1"/>"#.into()),
        ("last", "<title>Last</title>".into()),
    ])
}

#[tokio::test]
async fn an_invalid_entry_is_reported_and_skipped() {
    let (site, feed_server) = (TestSite::start().await, FeedServer::start().await);
    let error = feed_server.publish_and_poll(&site, build_hostile_feed()).await.unwrap_err();
    assert!(error.contains("nested more than 50 deep"), "{error}");
    assert_eq!(site.get_item("article/news.example/nul").await["title"], "Cut here");
    assert_eq!(site.get_item("article/news.example/last").await["title"], "Last");
    assert_eq!(send_visit(site.build_visit("news.example/wide", 1)).await, "unknown_item");
}

#[tokio::test]
async fn entries_before_malformed_xml_are_kept() {
    let (site, feed_server) = (TestSite::start().await, FeedServer::start().await);
    let broken =
        build_rss([("before", "<title>t</title>"), ("broken", "<title><![CDATA[a</title>")]);
    assert!(feed_server.publish_and_poll(&site, broken).await.is_err());
    assert_eq!(site.get_item("article/news.example/before").await["title"], "t");
}

#[tokio::test]
async fn deeply_nested_html_in_a_title_is_parsed() {
    let (site, feed_server) = (TestSite::start().await, FeedServer::start().await);
    let title = "&lt;div&gt;".repeat(100_000) + "Deep";
    feed_server.publish_and_poll(&site, ATOM.replace("Tea", &title)).await.unwrap();
    assert_eq!(site.get_item("article/news.example/story/2").await["title"], "Deep & toast");
}

#[test]
fn every_feed_format_and_encoding_is_parsed() {
    let entry = "<title>한강</title><link>/a</link>";
    let rss = format!(
        r#"<rss version="2.0"><channel><image><title>x</title></image><item>{entry}</item></channel></rss>"#
    );
    let rdf = format!(
        r#"<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/">
           <channel><items><rdf:Seq/></items></channel><item>{entry}</item></rdf:RDF>"#
    );
    let atom =
        r#"<feed xml:base="/a/"><entry><title>한강</title><link href="../a"/></entry></feed>"#;
    let korean = format!(r#"<?xml version="1.0" encoding="EUC-KR"?>{rss}"#);
    let utf16: Vec<u8> =
        format!("\u{feff}{rss}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let korean = encoding_rs::EUC_KR.encode(&korean).0;
    for feed in [rss.as_bytes(), rdf.as_bytes(), atom.as_bytes(), &korean, &utf16] {
        let read =
            feeds::entries::parse_feed(feed, &"https://news.example/feed".parse().unwrap(), None)
                .unwrap();
        let articles: Vec<_> =
            read.articles.iter().map(|article| (&*article.id, &*article.title)).collect();
        assert_eq!(articles, [("news.example/a", "한강")], "{}", String::from_utf8_lossy(feed));
    }
}

#[tokio::test]
async fn a_feed_updates_an_item_until_it_is_edited_or_deleted() {
    let (site, feed_server) = (TestSite::start().await, FeedServer::start().await);
    let publish = async |feed: &str| feed_server.publish_and_poll(&site, feed).await;
    let get_top_row =
        async || site.get_json("/api/v1/rankings?window=day").await["items"][0].take();

    publish(&build_single_entry_rss("First title")).await.unwrap();
    assert_eq!(send_visit(site.build_visit("https://news.example/story/1", 1)).await, "counted");
    publish(&build_single_entry_rss("<![CDATA[Better&#32;title]]>")).await.unwrap();
    let row = get_top_row().await;
    assert_eq!(
        [&row["title"], &row["group"], &row["id"]],
        ["Better title", "City", "news.example/story/1"]
    );

    let edited = json!({ "title": "The editor's", "url": "https://news.example/moved" });
    site.put_item("article/news.example/story/1", edited).await;
    for title in ["Better title", "Third title"] {
        publish(&build_single_entry_rss(title)).await.unwrap();
        let row = get_top_row().await;
        assert_eq!([&row["title"], &row["url"]], ["The editor's", "https://news.example/moved"]);
    }

    site.delete_item("article/news.example/story/1").await;
    publish(&build_single_entry_rss("Better title")).await.unwrap();
    assert_eq!(
        send_visit(site.build_visit("https://news.example/story/1", 2)).await,
        "unknown_item",
        "the item stays deleted"
    );
}

#[tokio::test]
async fn a_feed_does_not_add_the_url_of_a_deleted_item() {
    let (site, feed_server) = (TestSite::start().await, FeedServer::start().await);
    let publish = async |feed: &str| feed_server.publish_and_poll(&site, feed).await;
    site.put_item("article/own", json!({ "title": "t", "url": "https://news.example/story/3" }))
        .await;
    site.delete_item("article/own").await;
    publish(&build_single_entry_rss("t").replace("story/1?utm_source", "story/3?ref"))
        .await
        .unwrap();
    assert_eq!(
        send_visit(site.build_visit("https://news.example/story/3", 2)).await,
        "unknown_item"
    );
}

#[tokio::test]
async fn an_atom_entry_counts_by_its_url_after_a_failed_poll() {
    let (site, feed_server) = (TestSite::start().await, FeedServer::start().await);
    let publish = async |feed: &str| feed_server.publish_and_poll(&site, feed).await;
    let get_top_row =
        async || site.get_json("/api/v1/rankings?window=day").await["items"][0].take();
    assert!(publish("<html>Not a feed</html>").await.is_err());
    publish(ATOM).await.unwrap();
    assert_eq!(
        send_visit(site.build_visit("https://news.example/story/2?fbclid=x&gclid=y#comments", 1))
            .await,
        "counted"
    );
    site.process_visits().await;
    assert_eq!(get_top_row().await["title"], "Tea & toast");
}

#[tokio::test]
async fn common_entry_markup_is_parsed() {
    let (site, feed_server) = (TestSite::start().await, FeedServer::start().await);
    let entries = [
        ("title", "<title>R&D at AT&T; Q&amp;A</title>", "R&D at AT&T; Q&A"),
        (
            "title",
            "<title>One<br> <a href='/x'>two</a>&nbsp;&#8211; three</title>",
            "One two\u{a0}– three",
        ),
        ("title", "<description><p>Open</description><title>Closed</title>", "Closed"),
        ("group", "<category><![CDATA[Tea &amp; toast]]></category>", "Tea & toast"),
        ("author", "<author>desk@news.example (Arts &amp;amp; books)</author>", "Arts & books"),
        (
            "published_at",
            "<pubDate>Mon, 01 Mar 2027 12:00:00 KST</pubDate>",
            "2027-03-01T03:00:00+00:00",
        ),
        ("published_at", "<pubDate>2027.03.02 08:30</pubDate>", "2027-03-02T08:30:00+00:00"),
        (
            "url",
            "<comments>https://forum.example/1</comments><link>https://news.example/ID</link>",
            "https://news.example/ID",
        ),
        (
            "url",
            "<link>https://proxy.example/x</link><f:origLink>https://news.example/ID</f:origLink>",
            "https://news.example/ID",
        ),
    ];
    let xml = entries.iter().enumerate().map(|(id, (field, xml, _))| {
        let rest = [("title", "<title>t</title>"), ("url", "<link>https://news.example/ID</link>")];
        let rest: String =
            rest.iter().filter(|element| element.0 != *field).map(|element| element.1).collect();
        format!("<item>{xml}{rest}</item>").replace("ID", &id.to_string())
    });
    let feed = format!(
        r#"<rss version="2.0" xmlns:f="f"><channel>{}</channel></rss>"#,
        xml.collect::<String>()
    );
    feed_server.publish_and_poll(&site, &feed).await.unwrap();
    for (id, (field, xml, expected)) in entries.into_iter().enumerate() {
        let item = site.get_item(&format!("article/news.example/{id}")).await;
        assert_eq!(item[field], expected.replace("ID", &id.to_string()), "{xml}");
    }
    assert_eq!(import_items(&site, "article", feed, &[]).await, Ok([0, 0, 9]));
}

#[tokio::test]
async fn an_export_publishes_only_what_was_public() {
    let posts = [
        ("post", "publish"),
        ("page", "publish"),
        ("post", "draft"),
        ("post", "private"),
        ("post", "future"),
        ("post", "trash"),
        ("attachment", "inherit"),
        ("nav_menu_item", "publish"),
    ];
    let export = build_rss(posts.into_iter().enumerate().map(|(id, (post_type, status))| {
        (id, format!("<title>t</title><wp:status><![CDATA[{status}]]></wp:status><wp:post_type>{post_type}</wp:post_type>"))
    }));
    let (from_file, from_feed) = (TestSite::start().await, TestSite::start().await);
    import_items(&from_file, "article", &export, &[]).await.unwrap();
    FeedServer::start().await.publish_and_poll(&from_feed, &export).await.unwrap();
    for site in [from_file, from_feed] {
        let list =
            site.request_with_key(reqwest::Method::GET, "/api/v1/items").send().await.unwrap();
        let list: serde_json::Value = list.json().await.unwrap();
        let drafts = list["items"].as_array().unwrap().iter().map(|item| item["draft"] == true);
        assert_eq!(drafts.collect::<Vec<_>>(), [false, false, true, true, true]);
    }
}

#[tokio::test]
async fn connect_reports_the_result_of_each_feed() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let feed = r#"<rss version="2.0"><channel><item><title>한강</title><link>story</link></item></channel></rss>"#;
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut gzip, &encoding_rs::EUC_KR.encode(feed).0).unwrap();
    let headers = [("content-type", "text/xml; charset=euc-kr"), ("content-encoding", "gzip")];
    let routes = axum::Router::new()
        .route("/feed", get(axum::response::Redirect::permanent("/blog/feed")))
        .route("/blog/feed", get((headers, gzip.finish().unwrap())));
    tokio::spawn(axum::serve(listener, routes).into_future());

    let feeds = ["feed?key=secret", "gone"].map(|path| format!("{origin}/{path}").parse().unwrap());
    let site = TestSite::start_with(|config| config.settings.feeds = feeds.into()).await;
    let editor = crate::support::editor::Editor::new(&site, "first").await;
    let page = async || editor.get_text("/editor/connect").await;
    wait_until("both feeds are polled", async || !page().await.contains("Being read")).await;
    let page = page().await;
    assert!(
        page.contains("Entries: 1") && page.contains("404") && !page.contains("secret"),
        "{page}"
    );
    assert_eq!(
        site.get_item(&format!("article/{}/blog/story", &origin["http://".len()..])).await["title"],
        "한강"
    );
}

#[tokio::test]
async fn a_sitemap_is_read_with_or_without_gzip() {
    let (site, publisher) = (TestSite::start().await, FeedServer::start().await);
    let url = &publisher.url;
    let xml = format!("<urlset><url><loc>{url}a</loc></url><url><loc>{url}b</loc></url></urlset>");
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, xml.as_bytes()).unwrap();
    for content in [encoder.finish().unwrap(), xml.into_bytes()] {
        publisher.publish(content);
        let (feed, mut state) = (Feed::new(url.clone()), Default::default());
        assert_eq!(feed.poll(&site.app.site, &site.app.catalog, &mut state).await.unwrap(), 2);
    }
}
