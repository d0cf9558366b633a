//! What each role and each scope may do.

use futures::future::join_all;
use hotboard::auth::{KeyScope, Role, Secret, api_keys, editors};
use reqwest::Method;
use serde_json::json;
use strum::IntoEnumIterator;

use crate::support::TestSite;
use crate::support::editor::Editor;

#[tokio::test]
async fn every_dashboard_route_enforces_its_role() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let for_viewers = "stream signed-in reports referred items item connect changes password";
    let for_editors = "edit change-items hide unhide discount undo-discount delete import \
                       merge unmerge keep-apart import-progress import-views undo-import";
    for role in Role::iter() {
        let editor = Editor::with_role(&site, role.into_str(), role).await;
        for (path, ..) in hotboard::web::dashboard::build_guarded_routes() {
            let is_listed_in =
                |pages: &str| pages.split(' ').any(|name| path == format!("/editor/{name}"));
            let is_allowed = role == Role::Owner
                || (role == Role::Editor && is_listed_in(for_editors))
                || is_listed_in(for_viewers)
                || path == "/editor";
            let url = format!("{path}?kind=article&id=absent");
            let statuses =
                [editor.get(&url).await.status().as_u16(), editor.post(&url, &[]).await.0];
            for status in statuses.into_iter().filter(|&status| status != 405) {
                assert_eq!(status != 403, is_allowed, "{role} got {status} at {path}");
            }
        }
        let report = editor.get_page("/editor/item?kind=article&id=a").await;
        assert_eq!(report.select_texts("main form[method=post]").is_empty(), role == Role::Viewer);
        for link in report.select_attributes("a[href^='/editor']", "href") {
            assert_eq!(editor.get(&link).await.status(), 200, "{role} is offered {link}");
        }
    }
}

#[tokio::test]
async fn every_keyed_route_enforces_its_scope() {
    let site = TestSite::start().await;
    let document = site.get_json("/api/openapi.json").await;
    let mut routes = vec![(Method::GET, "/metrics".to_owned())];
    for (path, methods) in document["paths"].as_object().unwrap() {
        let keyed = methods
            .as_object()
            .unwrap()
            .iter()
            .filter(|(_, operation)| operation["security"].is_array());
        let path = path.replace("{kind}", "article").replace(['{', '}'], "");
        routes.extend(
            keyed.map(|(method, _)| (method.to_uppercase().parse().unwrap(), path.clone())),
        );
    }
    assert!(routes.len() >= 5);
    for scope in KeyScope::iter() {
        let key = Secret::generate();
        api_keys::create_key(&site.app.site, "test", scope.into_str(), &[scope], &key)
            .await
            .unwrap();
        for (method, path) in &routes {
            let required_scope = match (method, &**path) {
                (_, "/api/v1/visits") => KeyScope::Count,
                (&Method::GET, _) => KeyScope::Read,
                _ => KeyScope::Write,
            };
            let request = || site.request(method.clone(), path);
            assert_eq!(request().send().await.unwrap().status(), 401, "{method} {path}");
            let status = request().bearer_auth(key.expose()).send().await.unwrap().status();
            assert_eq!(
                status != 403,
                scope == required_scope,
                "{scope} got {status} for {method} {path}"
            );
        }
    }
}

#[tokio::test]
async fn a_write_only_key_gets_no_item_fields() {
    let site = TestSite::start().await;
    site.put_item("article/a", json!({ "title": "t", "draft": true, "tags": "secret" })).await;
    let key = Secret::generate();
    api_keys::create_key(&site.app.site, "test", "writer", &[KeyScope::Write], &key).await.unwrap();
    for method in [Method::PATCH, Method::PUT] {
        let request =
            site.request(method, "/api/v1/items/article/a").json(&json!({ "title": "t" }));
        let reply = request.bearer_auth(key.expose()).send().await.unwrap().text().await.unwrap();
        assert_eq!(
            reply.parse::<serde_json::Value>().unwrap(),
            json!({ "kind": "article", "id": "a" })
        );
    }
}

#[tokio::test]
async fn new_keys_and_editors_default_to_the_least_privilege() {
    let site = TestSite::start().await;
    let owner = Editor::new(&site, "owner").await;
    let page = owner.get_page("/editor/people").await;
    owner.submit_form(&page.get_form("Create key").with("name", "backend")).await;
    owner.submit_form(&page.get_form("Invite").with("name", "guest")).await;
    assert_eq!(api_keys::list_keys(&site.app.site).await.unwrap()[0].scopes, [KeyScope::Count]);
    assert_eq!(editors::list_editors(&site.app.site).await.unwrap()[0].role, Role::Viewer);
    owner
        .submit_form(
            &owner
                .get_page("/editor/people")
                .await
                .get_form("Save the role")
                .with("role", "editor"),
        )
        .await;
    assert_eq!(editors::list_editors(&site.app.site).await.unwrap()[0].role, Role::Editor);
}

#[tokio::test]
async fn concurrent_removals_leave_one_owner() {
    let site = TestSite::start().await;
    let store = &site.app.site;
    let names: Vec<_> = (0..4).map(|number| format!("owner {number}")).collect();
    for name in &names {
        editors::add_editor(store, "test", name, Role::Owner, &Secret::generate()).await.unwrap();
    }
    let removals = names.iter().enumerate().map(async |(number, name)| match number % 2 {
        0 => editors::remove_editor(store, "test", name).await,
        _ => editors::set_role(store, "test", name, Role::Editor).await,
    });
    let errors: Vec<_> =
        join_all(removals).await.into_iter().filter_map(|result| result.err()).collect();
    assert!(errors.len() == 1 && errors[0].to_string().contains("last owner"), "{errors:?}");
    let remaining = editors::list_editors(store).await.unwrap();
    assert_eq!(remaining.iter().filter(|editor| editor.role == Role::Owner).count(), 1);
}
