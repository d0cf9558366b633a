//! `locales/` against the code, and what readers and editors are told in their own language.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use fluent_syntax::ast::Entry;
use hotboard::alerts::AlertEvent;
use hotboard::alerts::outbox::DeliveryState;
use hotboard::auth::{KeyScope, Role};
use hotboard::base::calendar::Grain;
use hotboard::base::domain::{Outcome, Source, Window};
use hotboard::base::language::Language;
use hotboard::base::referral::Dimension;
use hotboard::catalog::schema::{Field, FieldType, ItemState};
use hotboard::discovery::pages::RejectionReason;
use hotboard::storage::site::audit_log::AuditAction;
use hotboard::storage::site::settings::AccessLevel;
use regex::Regex;
use reqwest::Method;
use strum::IntoEnumIterator;

use crate::support::editor::Editor;
use crate::support::{TestSite, list_source_files};

type Names = BTreeSet<String>;

fn get_project_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn collect_captures(pattern: &Regex, text: &str) -> Names {
    pattern.captures_iter(text).map(|found| found[1].into()).collect()
}

/// Each message, or `family.member`, with the variables that it needs.
fn load_messages(language: Language) -> BTreeMap<String, Names> {
    let source =
        fs::read_to_string(get_project_root().join(format!("locales/{language}.ftl"))).unwrap();
    let variable = Regex::new(r#"VariableReference \{ id: Identifier \{ name: "(\w+)""#).unwrap();
    let mut messages = BTreeMap::new();
    for entry in fluent_syntax::parser::parse(&*source).unwrap().body {
        let Entry::Message(message) = entry else { continue };
        let (id, variables) =
            (message.id.name, collect_captures(&variable, &format!("{message:?}")));
        if message.value.is_some() {
            messages.insert(id.into(), variables);
        } else {
            let members =
                message.attributes.iter().map(|attribute| format!("{id}.{}", attribute.id.name));
            messages.extend(members.map(|member| (member, variables.clone())));
        }
    }
    messages
}

fn read_source_code() -> String {
    let files = list_source_files(&get_project_root().join("src"))
        .into_iter()
        .map(|file| fs::read_to_string(file).unwrap());
    files.collect::<String>().lines().filter(|line| !line.trim().starts_with("//")).collect()
}

/// Each use of a message, with the names of the arguments that it is given.
fn find_message_uses(code: &str) -> Vec<(String, Names)> {
    let (call, argument) = (
        Regex::new(r#"\b(?:msg|t)!\(\s*"([\w-]+)""#).unwrap(),
        Regex::new(r",\s*(\w+) = ").unwrap(),
    );
    let found = call.captures_iter(code).map(|found| {
        let (rest, mut depth) = (&code[found.get_match().end()..], 1);
        let end = rest.find(|character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            depth == 0
        });
        (found[1].into(), collect_captures(&argument, &rest[..end.unwrap()]))
    });
    found.collect()
}

fn list_names<T: IntoEnumIterator + Into<&'static str>>() -> Vec<&'static str> {
    T::iter().map(Into::into).collect()
}

fn list_variant_ids() -> Names {
    let kinds = ["article", "apartment", "popup"];
    let presets =
        ["author", "address", "households", "completed_on", "price", "opens_on", "closes_on"];
    let (windows, outcomes) =
        (Window::iter().map(Window::message_id).collect::<Vec<_>>(), list_names::<Outcome>());
    let of_known_items: Vec<_> =
        outcomes.iter().copied().filter(|name| *name != "unknown_item").collect();
    let families: &[(&[&str], &[&str])] = &[
        (&["role"], &list_names::<Role>()),
        (&["public"], &list_names::<AccessLevel>()),
        (&["scope"], &list_names::<KeyScope>()),
        (&["kind", "kinds"], &kinds),
        (&["window", "heading"], &windows),
        (&["outcome", "outcome-explained"], &outcomes),
        (&["your-visit"], &of_known_items),
        (&["refusal"], &list_names::<RejectionReason>()),
        (&["source"], &list_names::<Source>()),
        (&["dimension", "dimensions"], &list_names::<Dimension>()),
        (&["event"], &list_names::<AlertEvent>()),
        (&["delivery"], &list_names::<DeliveryState>()),
        (&["bulk"], &list_names::<hotboard::catalog::editing::bulk::Change>()),
        (&["state"], &list_names::<ItemState>()),
        (&["field"], &Field::COMMON.each_ref().map(Field::name)),
        (&["field"], &presets),
        (&["field-type"], &list_names::<FieldType>()),
        (&["action"], &list_names::<AuditAction>()),
        (&["views-by"], &list_names::<Grain>()),
        (&["order"], &["newest", "views"]),
    ];
    let mut members = Names::new();
    for (families, names) in families {
        for family in *families {
            members.extend(names.iter().map(|name| format!("{family}.{name}")));
        }
    }
    members
}

#[test]
fn every_locale_has_exactly_the_used_messages() {
    let code = read_source_code();
    let (uses, mut needed) = (find_message_uses(&code), list_variant_ids());
    let families: Names = needed.iter().map(|id| id.split('.').next().unwrap().into()).collect();
    assert_eq!(
        collect_captures(&Regex::new(r#"\btranslate_variant\(\s*"([\w-]+)""#).unwrap(), &code),
        families
    );
    needed.extend(uses.iter().map(|(id, _)| id.clone()));
    needed.insert("digit-separator".into());

    for language in Language::all() {
        let defined = load_messages(language);
        let ids: Names = defined.keys().cloned().collect();
        assert_eq!(&needed - &ids, Names::new(), "missing in {language}");
        assert_eq!(&ids - &needed, Names::new(), "unused in {language}");
        for (id, given) in &uses {
            assert_eq!(&defined[id] - given, Names::new(), "{id} in {language} is not given these");
        }
    }
}

#[tokio::test]
async fn errors_are_in_the_language_of_the_page() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let editor = Editor::new(&site, "editor").await;
    let (cause, english) =
        (Regex::new(r#"id="cause"[^>]*>([^<]+)"#).unwrap(), Regex::new("[a-z]+ [a-z]+").unwrap());
    for path in [
        "/popular?window=day&at=2099-01-01",
        "/popular?window=day&at=soon",
        "/popular?window=now&at=2027-01-01",
        "/popular?window=x",
        "/popular?limit=x",
        "/popular?limit=100000",
        "/articles?page=x",
        "/articles?page=9",
        "/articles/absent",
        "/absent",
        "/editor/reports?from=1990-01-01&to=2027-01-01",
        "/editor/reports?hour=30",
        "/editor/item",
        "/editor/edit?kind=article&id=a&version=99",
        "/editor/welcome/x",
    ] {
        let request = site.request(Method::GET, path).header("accept-language", "ko");
        let request = if path.contains("welcome") { request } else { editor.add_session(request) };
        let html = request.send().await.unwrap().text().await.unwrap();
        let cause = &cause.captures(&html).expect(path)[1];
        assert!(
            cause.contains(|character| ('가'..='힣').contains(&character))
                && !english.is_match(cause),
            "{path}: {cause}"
        );
    }
    let form = [("token", &*editor.session.form_token()), ("id", "b"), ("title", "")];
    let request = site.request(Method::POST, "/editor/edit?kind=article").form(&form);
    let response =
        editor.add_session(request).header("accept-language", "ko").send().await.unwrap();
    let html = response.text().await.unwrap();
    assert!(html.contains("제목: ") && !html.contains("required<"), "{html}");
}

#[tokio::test]
async fn one_view_is_not_plural() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    for (unit, card) in [(" view<", "1 view<"), (" views<", "2 views<")] {
        site.add_views("a", 1).await;
        site.process_visits().await;
        site.advance_clock(5).await;
        assert!(site.get_text("/articles").await.contains(card), "{card}");
        assert!(
            site.get_text("/articles/a").await.contains(&format!("views-unit\">{unit}")),
            "{unit}"
        );
    }
}
