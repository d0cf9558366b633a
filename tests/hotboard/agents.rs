use hotboard::counting::agent;

const ANDROID: &str = "Mozilla/5.0 (Linux; Android 14; SM-S921N) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Mobile Safari/537.36";
const IPHONE_APP: &str = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148";

fn assert_is_bot(agents: &[String], is_bot: bool) {
    for agent in agents {
        assert_eq!(agent::is_bot(agent.as_bytes()), is_bot, "{agent}");
    }
}

#[test]
fn browsers_and_apps_are_not_bots() {
    let apps = [
        "KAKAOTALK 2309520",
        "NAVER(inapp; search; 1000; 11.10.5)",
        "Whale/3.28.1.2",
        "DaumApps/6.9.4 DaumDevice/mobile",
        "Instagram 312.0.0.32 Android (34/14; 480dpi; Google/google; Pixel 8)",
        "SamsungBrowser/27.0",
        "EdgA/131.0",
        "Line/14.2.1",
        "LinkedIn/9.30.1",
        "[LinkedInApp]",
    ];
    let web_view = ANDROID.replace("SM-S921N", "SM-S921N Build/UP1A; wv");
    let mut agents: Vec<_> = apps
        .iter()
        .flat_map(|app| [ANDROID, &web_view, IPHONE_APP].map(|browser| format!("{browser} {app}")))
        .collect();
    agents.extend(
        ["CUBOT_P20", "Cubot KingKong 9", "Google Pixel 9"]
            .map(|phone| ANDROID.replace("SM-S921N", phone)),
    );
    agents.extend([
        format!("{web_view} ReceiptScanner/2.0"),
        format!("{IPHONE_APP} CheckoutApp/1.0"),
        crate::support::BROWSER.into(),
    ]);
    agents.push(
        "Mozilla/5.0 (compatible; MSIE 10.0; Windows NT 6.2; Trident/6.0; .NET CLR 3.5)".into(),
    );
    assert_is_bot(&agents, false);
}

#[test]
fn crawlers_previewers_and_libraries_are_bots() {
    let alone = [
        "",
        " ",
        "Mozilla/5.0",
        "facebookexternalhit/1.1; kakaotalk-scrap/1.0",
        "Slackbot-LinkExpanding 1.0",
        "curl/8.5.0",
        "okhttp/4.12.0",
        "NeverSeenBefore/3.1",
        "Mozilla/5.0 (compatible; Nameless/1.0)",
    ];
    let appended = [
        "Yeti/1.1",
        "PTST 2.4",
        "Website Grader",
        "(+https://example.com/about)",
        "UnheardOfBot/2",
        "SomeUptimeMonitor",
        "ops@example.com",
        "example.io",
    ];
    let mut agents: Vec<String> = alone.map(String::from).into();
    agents.extend(appended.map(|token| format!("{ANDROID} {token}")));
    agents.extend([
        ANDROID.replace("Chrome/", "HeadlessChrome/"),
        format!("{IPHONE_APP} Spider/1"),
        ANDROID.repeat(20),
    ]);
    assert_is_bot(&agents, true);
}

#[test]
fn mail_and_link_scanners_are_bots() {
    let tokens = [
        "Gmail-content-sampling",
        "Edge/12.246 Mozilla/5.0",
        "SafeLinks",
        "Proofpoint URLDefense",
        "Mimecast",
        "Barracuda Sentinel (EE)",
        "Cisco-IronPort/14",
        "CiscoSecureEmail",
        "FortiMail",
        "Trend Micro",
        "virustotalcloud",
    ];
    let agents = tokens
        .iter()
        .flat_map(|token| [ANDROID, IPHONE_APP].map(|browser| format!("{browser} {token}")));
    assert_is_bot(&agents.collect::<Vec<_>>(), true);
}
