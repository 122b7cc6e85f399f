//! Reading what `check --format json` wrote.

use serde_json::Value;

use super::run::Run;

pub struct Verdict(pub Value);

impl Verdict {
    #[track_caller]
    pub fn of(run: Run, status: i32) -> Self {
        Self(run.words("--format json").exits(status).json())
    }

    /// Each as `limit` or `limit scope`.
    pub fn with(&self, status: &str) -> Vec<String> {
        let checks = self.0["checks"].as_array().unwrap().iter();
        checks.filter(|check| check["status"] == status).map(title).collect()
    }

    #[track_caller]
    pub fn check(&self, wanted: &str) -> &Value {
        let mut checks = self.0["checks"].as_array().unwrap().iter();
        checks.find(|check| title(check) == wanted).unwrap_or_else(|| panic!("{:#}", self.0))
    }

    /// The names that one check blames, in order.
    pub fn offenders(&self, wanted: &str) -> Vec<&str> {
        let all = self.0["offenders"].as_array().unwrap().iter();
        all.filter(|it| title(it) == wanted).map(|it| it["name"].as_str().unwrap()).collect()
    }
}

fn title(row: &Value) -> String {
    let limit = row["limit"].as_str().unwrap();
    row["scope"].as_str().map_or(limit.to_owned(), |scope| format!("{limit} {scope}"))
}
