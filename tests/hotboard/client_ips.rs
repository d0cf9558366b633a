use hotboard::base::ip::parse_hops;
use hotboard::counting::proxies::TrustedProxies;

use crate::support::client::send_visit;
use crate::support::process::Installation;

fn find_client_ip(peer: &str, lines: &[&str], trusted: &str) -> String {
    let trusted: TrustedProxies = trusted.parse().unwrap();
    let lines = lines.iter().map(|line| line.as_bytes());
    trusted
        .find_client(peer.parse().unwrap(), parse_hops(lines), || false)
        .farthest_hop()
        .to_string()
}

#[test]
fn the_client_is_the_rightmost_untrusted_hop() {
    let cases: [(&str, &[&str], &str, &str); 10] = [
        ("127.0.0.1", &[], "private", "127.0.0.1"),
        ("127.0.0.1", &["192.0.2.66, 203.0.113.7, 10.0.0.2"], "private", "203.0.113.7"),
        ("::ffff:10.0.0.1", &["192.0.2.66", "203.0.113.7", "172.16.0.3"], "private", "203.0.113.7"),
        ("::1", &["192.168.1.20"], "private", "192.168.1.20"),
        ("198.51.100.1", &["203.0.113.7"], "private", "198.51.100.1"),
        ("127.0.0.1", &["203.0.113.7"], "none", "127.0.0.1"),
        ("127.0.0.1", &["203.0.113.7, 198.51.100.1"], "private,198.51.100.0/24", "203.0.113.7"),
        ("127.0.0.1", &["192.0.2.66, unknown, 10.0.0.2"], "private", "10.0.0.2"),
        ("127.0.0.1", &["\u{ff} junk, 203.0.113.7"], "private", "203.0.113.7"),
        ("127.0.0.1", &["203.0.113.7, unix:,"], "private", "203.0.113.7"),
    ];
    for (peer, lines, trusted, expected) in cases {
        assert_eq!(find_client_ip(peer, lines, trusted), expected, "{peer} {lines:?}");
    }
}

#[test]
fn every_ip_format_is_parsed() {
    for ip_text in [
        "203.0.113.7",
        " 203.0.113.7:4711 ",
        "::ffff:203.0.113.7",
        "[::FFFF:cb00:7107]:80",
        "\"203.0.113.7\"",
        "::ffff:203.0.113.7:4711",
    ] {
        assert_eq!(find_client_ip("127.0.0.1", &[ip_text], "private"), "203.0.113.7", "{ip_text}");
    }
    for ip_text in [
        "2001:db8::7",
        "[2001:db8::7]",
        "[2001:DB8::7]:443",
        "2001:0db8:0:0:0:0:0:7",
        "2001:db8::7%eth0",
        "2001:db8::7:54321",
    ] {
        assert_eq!(find_client_ip("127.0.0.1", &[ip_text], "private"), "2001:db8::7", "{ip_text}");
    }
}

#[tokio::test]
async fn default_trusted_proxies_cover_cloudflare_but_not_foreign_workers() {
    let cases = [
        ("100.64.0.1", None, "counted"),
        ("100.127.255.254, 10.0.0.1", None, "counted"),
        ("100.128.0.1", None, "limited"),
        ("162.158.0.1", None, "counted"),
        ("2606:4700::1, 100.64.0.1", None, "counted"),
        ("162.158.0.1", Some("example.com"), "counted"),
        ("162.158.0.{}", Some("stranger.example"), "limited"),
        ("162.158.0.1", Some("ample.com"), "limited"),
        ("2a06:98c0:3600::103, 162.158.0.{}", None, "limited"),
    ];
    let installation = Installation::embedded();
    installation.import_articles(cases.len());
    let server =
        installation.serve(&["--address-limit", "1", "--public-url", "https://hot.example.com"]);
    for (item, (hops, worker, second_outcome)) in cases.into_iter().enumerate() {
        for (reader, expected) in [(1, "counted"), (2, second_outcome)] {
            let hops = format!("203.0.113.{reader}, {}", hops.replace("{}", &reader.to_string()));
            let visit = server.client.build_visit(&item.to_string(), reader);
            let visit = worker.iter().fold(visit, |visit, zone| visit.header("cf-worker", *zone));
            assert_eq!(
                send_visit(visit.header("x-forwarded-for", &hops)).await,
                expected,
                "{hops}"
            );
        }
    }
}
