//! Every dashboard action takes effect once, even if it is submitted again.

use hotboard::auth::{Role, Secret, editors};
use hotboard::base::clock::HOUR;
use hotboard::storage::site::audit_log;
use reqwest::Method;

use crate::support::TestSite;
use crate::support::editor::{Editor, Form, PASSWORD, Page};

const ITEM: &str = "/editor/item?kind=article&id=a";
const ACCESS: &str = "/editor/people";

async fn count_audit_entries(site: &TestSite) -> usize {
    audit_log::list_changes(&site.app.site, "", None, 1000).await.unwrap().len()
}

/// Sends `form` twice concurrently and then once more, and returns the resulting pages.
async fn send_three_times(site: &TestSite, editor: &Editor<'_>, form: &Form) -> [Page; 3] {
    let before = count_audit_entries(site).await;
    let (first, second) = tokio::join!(editor.submit_form(form), editor.submit_form(form));
    let pages = [first, second, editor.submit_form(form).await];
    assert_eq!(pages.each_ref().map(|page| page.status), [303; 3]);
    assert_eq!(count_audit_entries(site).await, before + 1);
    pages
}

#[tokio::test]
async fn item_actions_are_idempotent() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let submit = async |form: Form| send_three_times(&site, &editor, &form).await;
    let form = async |path, button| editor.get_page(path).await.get_form(button);

    let new = form("/editor/edit?kind=article", "Publish").await;
    submit(new.with("id", "a").with("title", "One")).await;
    submit(form("/editor/edit?kind=article&id=a", "Save").await.with("title", "Two")).await;
    submit(form(ITEM, "Hide").await.with("reason", "Legal")).await;
    submit(form(ITEM, "Put back on the boards").await).await;

    site.add_views("a", 5).await;
    site.process_visits().await;
    let discount = form(ITEM, "Discount").await.with("hour", site.now()).with("reason", "Rigged");
    submit(discount.clone()).await;
    site.add_views("a", 2).await;
    editor.submit_form(&discount).await;
    site.process_visits().await;
    assert_eq!(site.get_total("a").await, 2, "a repeat does not discount later views");
    submit(form(ITEM, "Undo").await).await;
    submit(form(ITEM, "Delete for good").await).await;
}

#[tokio::test]
async fn an_import_is_idempotent() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let submit = async |form: Form| send_three_times(&site, &editor, &form).await;
    let form = async |path, button| editor.get_page(path).await.get_form(button);
    let file = "id,title\nb,t\n";
    let checked =
        editor.submit_form(&form("/editor/import", "Read the file").await.with_file(file)).await;
    for page in submit(checked.get_form("Import")).await {
        assert!(page.html.contains("Imported: 1 added"));
    }
}

/// Sends `form` three times, and returns the one key or link path that every response shows.
async fn create_secret(site: &TestSite, editor: &Editor<'_>, form: &Form) -> String {
    let [first, second, third] =
        send_three_times(site, editor, form).await.map(|page| page.select_texts("#secret"));
    assert!(first == second && second == third);
    first[0].trim_start_matches(&site.base_url).to_owned()
}

#[tokio::test]
async fn creating_and_revoking_a_key_is_idempotent() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let form = async |button| editor.get_page(ACCESS).await.get_form(button).with("name", "second");

    let create = form("Create key").await.with("scope", "read");
    let key = create_secret(&site, &editor, &create).await;
    let status = async || {
        site.request(Method::GET, "/metrics").bearer_auth(&key).send().await.unwrap().status()
    };
    assert_eq!(status().await, 200);
    send_three_times(&site, &editor, &form("Revoke for good").await).await;
    assert!(editor.submit_form(&create).await.select_texts("#secret").is_empty());
    assert_eq!(status().await, 401, "a repeat does not bring a revoked key back");
}

#[tokio::test]
async fn inviting_resetting_and_removing_an_editor_is_idempotent() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let form = async |button| editor.get_page(ACCESS).await.get_form(button).with("name", "second");
    let invitation = create_secret(&site, &editor, &form("Invite").await).await;
    assert_eq!(site.get(&invitation).await.status(), 200);
    let reset = form("Reset it now").await;
    let link = create_secret(&site, &editor, &reset).await;
    site.advance_clock(HOUR).await;
    assert!(editor.submit_form(&reset).await.select_texts("#secret").is_empty());
    assert_eq!(site.get(&link).await.status(), 200, "nor does it reset the password again");
    send_three_times(&site, &editor, &form("Remove for good").await).await;
}

#[tokio::test]
async fn an_editor_cannot_reset_or_remove_themselves() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    for request in ["reset", "remove"] {
        assert_eq!(editor.post(ACCESS, &[("request", request), ("name", " First")]).await.0, 400);
    }
}

#[tokio::test]
async fn changing_a_password_is_idempotent_and_ends_other_sessions() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let sign_in = async |password| {
        let request = site.request(Method::POST, "/editor/sign-in");
        request.form(&[("name", "first"), ("password", password)]).send().await.unwrap()
    };
    let other_session = Editor::from_response(&site, &sign_in(PASSWORD).await);

    let change = editor
        .get_page("/editor/password")
        .await
        .get_form("Change password")
        .with("password", "a newer password");
    assert_eq!(editor.submit_form(&change.clone().with("current", "a guess")).await.status, 401);
    send_three_times(&site, &editor, &change.with("current", PASSWORD)).await;
    assert_eq!(other_session.get("/editor").await.status(), 303);
    assert_eq!(sign_in(PASSWORD).await.status(), 401);
    assert_eq!(sign_in("a newer password").await.status(), 303);
}

#[tokio::test]
async fn choosing_a_password_and_signing_out_are_idempotent() {
    let site = TestSite::start().await;
    let link =
        editors::add_editor(&site.app.site, "test", "first", Role::Owner, &Secret::generate())
            .await
            .unwrap();
    let choose = async |password| {
        let form = [("name", "first"), ("password", password)];
        site.request(Method::POST, &link.path).form(&form).send().await.unwrap()
    };
    let (first, second) = tokio::join!(choose(PASSWORD), choose(PASSWORD));
    assert_eq!(choose("somebody else's choice").await.status(), 403);
    for editor in [first, second].map(|response| Editor::from_response(&site, &response)) {
        assert_eq!(editor.get(&link.path).await.headers()["location"], "/editor");
        let forged = editor.add_session(site.request(Method::POST, "/editor/sign-out"));
        assert_eq!(forged.send().await.unwrap().status(), 403);
        for _ in 0..2 {
            assert_eq!(editor.post("/editor/sign-out", &[]).await.0, 303);
        }
        assert_eq!(editor.get("/editor").await.status(), 303);
    }
}
