//! Headless Chromium, driven through the WebDriver protocol on loopback.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::Scratch;

// WebDriver's codes for keys that type no letter.
pub const TAB: &str = "\u{e004}";
pub const ENTER: &str = "\u{e007}";
pub const ESCAPE: &str = "\u{e00c}";
pub const RIGHT: &str = "\u{e014}";

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --window-size=1280,900";

/// It ends when this is dropped.
pub struct Browser {
    driver: Child,
    agent: ureq::Agent,
    session: String,
    profile: Scratch,
}

impl Browser {
    pub fn start() -> Self {
        let driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn();
        let mut driver = driver.expect("chromedriver is on PATH; .ci/run installs it");
        let port = BufReader::new(driver.stdout.as_mut().unwrap()).lines().find_map(|line| {
            line.ok()?.split_once("successfully on port ")?.1.trim_end_matches('.').parse().ok()
        });
        let port: u16 = port.expect("chromedriver says where it listens");
        let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        let mut browser = Self {
            driver,
            agent: config.build().into(),
            session: format!("http://127.0.0.1:{port}/session"),
            profile: Scratch::new(),
        };

        let profile = browser.profile.folder();
        let mut flags = Vec::from_iter(FLAGS.split_whitespace().map(String::from));
        flags.push(format!("--user-data-dir={}", profile.display()));
        // Chromium does not start as root with its sandbox on.
        flags.extend((profile.metadata().unwrap().uid() == 0).then(|| "--no-sandbox".into()));
        let wanted = json!({
            "goog:chromeOptions": { "args": flags },
            "goog:loggingPrefs": { "browser": "ALL", "performance": "ALL" },
        });
        let session = browser.post("", json!({ "capabilities": { "alwaysMatch": wanted } }));
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        let request = self.agent.post(format!("{}{path}", self.session));
        let mut response = request.send(body.to_string()).unwrap();
        let mut reply: Value = serde_json::from_reader(response.body_mut().as_reader()).unwrap();
        assert!(response.status().is_success(), "{path} {body}: {}", reply["value"]["message"]);
        reply["value"].take()
    }

    /// Forgets what was logged before, and returns once the page has been drawn.
    pub fn open(&self, page: &Path) {
        self.post("/url", json!({ "url": "about:blank" }));
        let _ = (self.console(), self.requests());
        self.post("/url", json!({ "url": format!("file://{}", page.display()) }));
        self.evaluate("new Promise(end => requestAnimationFrame(() => setTimeout(end)))");
    }

    #[track_caller]
    pub fn evaluate(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({ "script": format!("return {expression}"), "args": [] }))
    }

    /// The text of every element that matches.
    #[track_caller]
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        serde_json::from_value(self.evaluate(&format!("{all}.map(e => e.textContent)"))).unwrap()
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        // At the edge of the window, it could lie under the list of contents.
        let element = format!("document.querySelector({})", json!(selector));
        self.evaluate(&format!("{element}.scrollIntoView({{ block: 'center' }})"));
        let found = self.post("/element", json!({ "using": "css selector", "value": selector }));
        let id = found.as_object().and_then(|found| found.values().next()?.as_str()).unwrap();
        self.post(&format!("/element/{id}/click"), json!({}));
    }

    /// Sends keys to whatever has the focus.
    pub fn press(&self, keys: &str) {
        let stroke = |key| ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key }));
        let actions = Vec::from_iter(keys.chars().flat_map(stroke));
        let keyboard = json!({ "type": "key", "id": "keyboard", "actions": actions });
        self.post("/actions", json!({ "actions": [keyboard] }));
    }

    /// A command of the DevTools protocol.
    pub fn devtools(&self, command: &str, parameters: Value) {
        self.post("/goog/cdp/execute", json!({ "cmd": command, "params": parameters }));
    }

    fn log(&self, name: &str) -> Vec<String> {
        let entries = self.post("/se/log", json!({ "type": name }));
        let message = |entry: &Value| entry["message"].as_str().unwrap().to_owned();
        entries.as_array().unwrap().iter().map(message).collect()
    }

    /// The messages since the last call, errors and breaches of the page's policy included.
    pub fn console(&self) -> Vec<String> {
        self.log("browser")
    }

    /// The addresses that were requested since the last call.
    pub fn requests(&self) -> Vec<String> {
        let address = |entry: String| {
            let event = serde_json::from_str::<Value>(&entry).unwrap()["message"].take();
            let address = event["params"]["request"]["url"].as_str()?;
            (event["method"] == "Network.requestWillBeSent").then(|| address.to_owned())
        };
        self.log("performance").into_iter().filter_map(address).collect()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // An error means that it has ended already.
        let _ = self.agent.delete(&self.session).call();
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}
