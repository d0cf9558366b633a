//! `/api/docs`: the OpenAPI document rendered as HTML. Like the document, it is only in English.

use axum::extract::State;
use axum::response::Response;
use leptos::prelude::*;
use serde_json::Value;

use crate::base::error::Result;
use crate::web::api::openapi::DOCUMENT;
use crate::web::components::layout::{Head, SiteLayout};
use crate::web::http::App;
use crate::web::render::markdown;
use crate::web::render::page::Page;

struct Definition {
    name: String,
    type_name: String,
    description: String,
}

pub async fn show_api_docs(State(app): State<App>, page: Page) -> Result<Response> {
    let page = page.with_only_params(&[]);
    let template =
        page.render_cached(&app, (), || async { Ok(|| view! { <ApiPage api=&DOCUMENT /> }) });
    Ok(template.await?.fill(&[]))
}

#[component]
fn ApiPage(api: &'static Value) -> impl IntoView {
    let operations = iterate_entries(&api["paths"]).flat_map(|(path, methods)| {
        iterate_entries(methods)
            .map(move |(method, operation)| view! { <Operation method path operation /> })
    });
    let schemas = iterate_entries(&api["components"]["schemas"])
        .map(|(name, schema)| view! { <Schema name schema /> });
    let (operations, schemas) = (operations.collect_view(), schemas.collect_view());
    view! {
        <SiteLayout head=Head::public("API".into(), "/api/docs")>
            <div class="mx-auto max-w-3xl" lang="en">
                <h1 class="headline text-4xl">"The API"</h1>
                <p class="mt-4 text-muted">
                    {get_text(&api["info"]["description"])} " A key travels as "
                    <code>"Authorization: Bearer …"</code>". For programs, this page is "
                    <a class="link" href="/api/openapi.json">
                        "/api/openapi.json"
                    </a>"."
                </p>
                {operations}
                <h2 class="section-title mt-14">"Types"</h2>
                {schemas}
            </div>
        </SiteLayout>
    }
}

#[component]
fn Operation(method: &'static str, path: &'static str, operation: &'static Value) -> impl IntoView {
    let content = |part: &Value| {
        iterate_entries(&part["content"])
            .map(|(_, media)| describe_type(&media["schema"]))
            .collect()
    };
    let parameters =
        operation["parameters"].as_array().into_iter().flatten().map(|parameter| Definition {
            name: get_text(&parameter["name"]),
            type_name: describe_type(&parameter["schema"])
                + if parameter["required"] == true { ", required" } else { "" },
            description: get_text(&parameter["description"]),
        });
    let body = operation.get("requestBody");
    let body = body.map(|body| Definition {
        name: "body".into(),
        type_name: content(body),
        description: String::new(),
    });
    let responses = iterate_entries(&operation["responses"]).map(|(status, response)| Definition {
        name: format!("→ {status}"),
        type_name: content(response),
        description: get_text(&response["description"]),
    });
    let needs_key =
        operation.get("security").map(|_| view! { <span class="badge ml-3">"needs a key"</span> });
    let description = markdown::render_markdown(&get_text(&operation["description"]));
    view! {
        <section class="mt-12">
            <h2 class="section-title">{get_text(&operation["summary"])}</h2>
            <p class="font-mono break-all">
                <strong class="text-accent">{method.to_uppercase()}</strong>
                " "
                {path}
                {needs_key}
            </p>
            <div class="mt-2 text-sm" inner_html=description></div>
            <Definitions rows=parameters.chain(body).chain(responses).collect() />
        </section>
    }
}

#[component]
fn Schema(name: &'static str, schema: &'static Value) -> impl IntoView {
    let fields = iterate_entries(&schema["properties"]).map(|(name, property)| Definition {
        name: name.into(),
        type_name: describe_type(property),
        description: get_text(&property["description"]),
    });
    view! {
        <section class="mt-8" id=name>
            <h3 class="font-mono font-semibold">{name}</h3>
            <p class="text-sm text-muted">{describe_type(schema)}</p>
            <Definitions rows=fields.collect() />
        </section>
    }
}

#[component]
fn Definitions(rows: Vec<Definition>) -> impl IntoView {
    let rows = rows.into_iter().map(|Definition { name, type_name, description }| {
        view! {
            <div class="grid gap-x-4 border-t border-rule py-2 sm:grid-cols-[9rem_1fr]">
                <dt class="font-mono">{name}</dt>
                <dd>
                    <span class="text-muted">{type_name}</span>
                    <div inner_html=markdown::render_markdown(&description)></div>
                </dd>
            </div>
        }
    });
    view! { <dl class="mt-3 text-sm">{rows.collect_view()}</dl> }
}

/// A short description of a JSON schema's type, such as `list of Row`.
fn describe_type(schema: &Value) -> String {
    let join_list = |list: &Value, describe: fn(&Value) -> String| {
        Some(list.as_array()?.iter().map(describe).collect::<Vec<_>>().join(" | "))
    };
    let reference =
        schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()).map(String::from);
    reference
        .or_else(|| join_list(&schema["enum"], get_text))
        .or_else(|| join_list(&schema["oneOf"], describe_type))
        .or_else(|| schema.get("items").map(|item| format!("list of {}", describe_type(item))))
        .or_else(|| join_list(&schema["type"], get_text))
        .unwrap_or_else(|| get_text(&schema["type"]))
}

fn iterate_entries(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value))
}

fn get_text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}
