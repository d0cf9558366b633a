//! The site's name and appearance.

use hotboard::auth::{Role, Secret, editors};
use hotboard::storage::site::settings::AccessLevel;
use image::ImageFormat;
use reqwest::Method;

use crate::images::{create_noise_image, encode_image};
use crate::support::editor::{Editor, PASSWORD};
use crate::support::site::SiteConfig;
use crate::support::{TestSite, wait_for_refresh};

#[tokio::test]
async fn settings_reach_every_instance_despite_a_stale_form() {
    let site = TestSite::start().await;
    let other = site.start_another(|_| {}).await;
    assert!(other.get_text("/popular").await.contains("· Hotboard"));
    let owner = Editor::new(&site, "owner").await;
    let form = owner.get_page("/editor/settings").await.get_form("Save");
    let chosen =
        form.clone().with("name", "골목 <신문>").with("accent", "#0057B8").with("language", "ko");
    let refused = owner.submit_form(&chosen.clone().with("accent", "red;x")).await;
    assert_eq!(
        (refused.status, refused.select_attributes("[name=name]", "value")),
        (400, vec!["골목 <신문>".into()])
    );
    assert_eq!(
        owner
            .submit_form(
                &chosen.with_file(encode_image(&create_noise_image(20, 20), ImageFormat::Png))
            )
            .await
            .status,
        303
    );
    assert_eq!(owner.submit_form(&form.with("public", "boards")).await.status, 409);

    wait_for_refresh(&other.app.site).await;
    let page = other.get_text("/popular").await;
    for text in
        ["· 골목 &lt;신문&gt;", "--accent:#0057b8", "lang=\"ko\"", "<img src=\"/images/400/"]
    {
        assert!(page.contains(text), "{text}");
    }
    assert!(!page.contains("Hotboard") && other.get_text("/embed").await.contains("0057b8"));
    let english =
        other.request(Method::GET, "/popular").header("accept-language", "en-GB").send().await;
    assert!(english.unwrap().text().await.unwrap().contains("Popular now"));
}

#[tokio::test]
async fn a_flag_is_stored_and_locks_its_setting() {
    let flags = |config: &mut SiteConfig| {
        (config.settings.site_name, config.settings.public) =
            (Some("Blog".into()), Some(AccessLevel::Nothing))
    };
    let site = TestSite::start_with(flags).await;
    let owner = Editor::new(&site, "owner").await;
    let page = owner.get_page("/editor/settings").await;
    assert_eq!(page.select_texts("fieldset[disabled]").len(), 2);
    owner.submit_form(&page.get_form("Save").with("public", "site").with("name", "Other")).await;
    let unflagged = site
        .start_another(|config| (config.settings.site_name, config.settings.public) = (None, None))
        .await;
    let response = unflagged.get("/popular").await;
    assert_eq!(response.status(), 401);
    assert!(response.text().await.unwrap().contains("· Blog"));
}

#[tokio::test]
async fn only_the_first_editor_names_the_site_and_its_zone() {
    let site = TestSite::start().await;
    let store = &site.app.site;
    let send = async |path: &str, name: &str, zone: &str| {
        let form = [("name", "first"), ("password", PASSWORD), ("site", name), ("zone", zone)];
        site.request(Method::POST, path).form(&form).send().await.unwrap().status()
    };
    let link = editors::create_setup_invitation(store).await.unwrap().unwrap();
    assert_eq!(send(&link.path, "Blog", "Mars").await, 400);
    assert_eq!(send(&link.path, "Blog", "Asia/Seoul").await, 303);
    let link = editors::add_editor(store, "test", "viewer", Role::Viewer, &Secret::generate())
        .await
        .unwrap();
    assert_eq!(send(&link.path, "Mine", "Europe/Paris").await, 303);
    let page = site.get_text("/popular").await;
    assert!(page.contains("· Blog") && page.contains("follow Asia/Seoul"), "{page}");
}
