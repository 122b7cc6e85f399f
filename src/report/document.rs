//! A report with several parts, such as a summary.

use super::{Column, Table, Value};

#[derive(Clone, Debug, Default)]
pub struct Document {
    pub sections: Vec<Section>,
}

#[derive(Clone, Debug)]
pub struct Section {
    /// The field's name in JSON. Facts with an empty id are fields of the document itself.
    pub id: &'static str,
    /// The heading for people; none if empty.
    pub title: String,
    pub body: Body,
    /// Whether people see it to the right of the section before, if there is room.
    pub beside: bool,
    /// Whether its lines are prose, which may be broken at blanks.
    pub wrapped: bool,
}

#[derive(Clone, Debug)]
pub enum Body {
    Facts(Facts),
    Table(Table),
    /// Sentences of our own. Anything from a dump inside them has already been quoted.
    Lines(Vec<String>),
}

/// Named values. People are not shown the empty ones.
#[derive(Clone, Debug, Default)]
pub struct Facts(pub Vec<(Column, Value)>);

impl Facts {
    pub fn with(mut self, column: Column, value: impl Into<Value>) -> Self {
        self.0.push((column, value.into()));
        self
    }
}

impl Document {
    pub fn add(&mut self, id: &'static str, title: impl Into<String>, body: Body) {
        self.sections.push(Section {
            id,
            title: title.into(),
            body,
            beside: false,
            wrapped: false,
        });
    }

    /// Two parts for people only, which have no id or title.
    pub fn add_pair(&mut self, left: Body, right: Body) {
        for (body, beside) in [(left, false), (right, true)] {
            let wrapped = matches!(body, Body::Lines(_));
            self.sections.push(Section { id: "", title: String::new(), body, beside, wrapped });
        }
    }
}
