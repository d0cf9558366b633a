//! A signed-in editor, who submits the dashboard's forms as a browser would.

use hotboard::auth::{Role, Secret, editors};
use reqwest::multipart::{self, Part};
use reqwest::{Method, RequestBuilder, Response};
use scraper::{ElementRef, Html, Selector};

use super::{Client, TestSite};

pub const PASSWORD: &str = "correct horse battery";

pub struct Editor<'a> {
    site: &'a Client,
    pub session: Secret,
}

impl<'a> Editor<'a> {
    pub async fn new(site: &'a TestSite, name: &str) -> Self {
        Self::with_role(site, name, Role::Owner).await
    }

    pub async fn with_role(site: &'a TestSite, name: &str, role: Role) -> Self {
        let link = editors::add_editor(&site.app.site, "test", name, role, &Secret::generate())
            .await
            .unwrap();
        Self::from_invitation(site, &link.path).await
    }

    pub async fn from_invitation(site: &'a Client, path: &str) -> Self {
        let response =
            site.request(Method::POST, path).form(&[("password", PASSWORD)]).send().await.unwrap();
        assert_eq!(site.get(path).await.status(), 403, "the link works once");
        Self::from_response(site, &response)
    }

    pub fn from_response(site: &'a Client, response: &Response) -> Self {
        let cookie = response.headers()["set-cookie"].to_str().unwrap();
        assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax"), "{cookie}");
        Self { site, session: cookie.split(['=', ';']).nth(1).unwrap().into() }
    }

    /// The same editor, on another instance.
    pub fn on_instance(site: &'a Client, editor: &Editor<'_>) -> Self {
        Self { site, session: editor.session.clone() }
    }

    pub fn add_session(&self, request: RequestBuilder) -> RequestBuilder {
        request.header("cookie", format!("hotboard_editor={}", self.session.expose()))
    }

    pub async fn get(&self, path: &str) -> Response {
        self.add_session(self.site.request(Method::GET, path)).send().await.unwrap()
    }

    /// With any byte order mark, which `Response::text` would drop.
    pub async fn get_text(&self, path: &str) -> String {
        let bytes = self.get(path).await.error_for_status().unwrap().bytes().await.unwrap();
        String::from_utf8(bytes.into()).unwrap()
    }

    pub async fn get_page(&self, path: &str) -> Page {
        Page { status: 200, html: self.get_text(path).await }
    }

    /// Posts just these fields, and does not follow a redirect.
    pub async fn post(&self, path: &str, fields: &[(&str, &str)]) -> (u16, String) {
        let token = self.session.form_token();
        let request =
            self.site.request(Method::POST, path).form(&[fields, &[("token", &token)]].concat());
        let response = self.add_session(request).send().await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    }

    /// The page that the editor ends up on, with the status of the post itself.
    pub async fn submit_form(&self, form: &Form) -> Page {
        let fields = form.fields.iter().cloned();
        let mut parts =
            fields.fold(multipart::Form::new(), |parts, (name, value)| parts.text(name, value));
        if let Some(file) = form.file.clone() {
            parts = parts.part("file", Part::bytes(file).file_name("upload"));
        }
        let request = self.site.request(Method::POST, &form.action).multipart(parts);
        let response = self.add_session(request).send().await.unwrap();
        let status = response.status().as_u16();
        let html = match response.headers().get("location") {
            Some(next) => self.get_text(next.to_str().unwrap()).await,
            None => response.text().await.unwrap(),
        };
        Page { status, html }
    }
}

pub struct Page {
    pub status: u16,
    pub html: String,
}

fn select_elements<'a>(root: ElementRef<'a>, css: &str) -> Vec<ElementRef<'a>> {
    root.select(&Selector::parse(css).unwrap()).collect()
}

impl Page {
    /// The text of each element that the selector finds.
    pub fn select_texts(&self, css: &str) -> Vec<String> {
        let page = Html::parse_document(&self.html);
        select_elements(page.root_element(), css)
            .iter()
            .map(|element| element.text().collect())
            .collect()
    }

    pub fn select_attributes(&self, css: &str, name: &str) -> Vec<String> {
        let page = Html::parse_document(&self.html);
        select_elements(page.root_element(), css)
            .iter()
            .map(|element| element.attr(name).unwrap().into())
            .collect()
    }

    /// What pressing the first button with this label would send.
    pub fn get_form(&self, label: &str) -> Form {
        let page = Html::parse_document(&self.html);
        let mut buttons = select_elements(page.root_element(), "form button").into_iter();
        let button = buttons.find(|button| button.text().collect::<String>() == label);
        let button =
            button.unwrap_or_else(|| panic!("no {label:?} in {:?}", self.select_texts("main")));
        let mut ancestors = button.ancestors().filter_map(ElementRef::wrap);
        let form = ancestors.find(|element| element.value().name() == "form").unwrap();

        let control_selector =
            "input:not([type=checkbox], [type=radio], [type=file]), [checked], textarea, select";
        let fields = select_elements(form, control_selector)
            .into_iter()
            .chain([button])
            .filter_map(|control| {
                let value = match control.value().name() {
                    "textarea" => control.text().collect(),
                    "select" => {
                        select_elements(control, "[selected]").first()?.attr("value")?.into()
                    }
                    _ => control.attr("value").unwrap_or_default().into(),
                };
                Some((control.attr("name")?.to_owned(), value))
            });
        Form { action: form.attr("action").unwrap().into(), fields: fields.collect(), file: None }
    }
}

#[derive(Clone)]
pub struct Form {
    action: String,
    fields: Vec<(String, String)>,
    file: Option<Vec<u8>>,
}

impl Form {
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.fields.retain(|(other, _)| other != name);
        self.fields.push((name.into(), value.to_string()));
        self
    }

    /// One more value of a field that may be repeated.
    pub fn and(mut self, name: &str, value: &str) -> Self {
        self.fields.push((name.into(), value.into()));
        self
    }

    pub fn without(mut self, value: &str) -> Self {
        self.fields.retain(|(_, other)| other != value);
        self
    }

    pub fn with_file(self, content: impl AsRef<[u8]>) -> Self {
        Self { file: Some(content.as_ref().into()), ..self }
    }
}
