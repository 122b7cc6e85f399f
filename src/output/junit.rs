//! JUnit XML, which CI systems show as a list of tests: one for each outcome of `check`.

use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{Escape, Style, table};
use crate::rdb::quoting::is_control;
use crate::report::budget::Status;
use crate::report::check::{Outcome, Verdict};

const SUITE: &str = "rdbprof check";

pub fn write(verdict: &Verdict, style: &Style, out: &mut impl Write) -> io::Result<()> {
    let style = Style { escape: Escape::Auto, width: None, bold_headings: false, ..*style };
    let tests = verdict.outcomes.len().to_string();
    let failures = verdict.with(Status::Fail).count().to_string();
    let counts = [("name", SUITE), ("tests", &tests), ("failures", &failures), ("errors", "0")];
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(counts).write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(counts);
        let cases =
            |xml: &mut _| verdict.outcomes.iter().try_for_each(|one| case(one, &style, xml));
        suite.write_inner_content(cases).map(drop)
    })?;
    out.write_all(&xml.into_inner())?;
    writeln!(out)
}

fn case(outcome: &Outcome, style: &Style, xml: &mut Writer<Vec<u8>>) -> io::Result<()> {
    let (name, message) = (allowed(&outcome.name()), allowed(&outcome.message));
    let mut details = format!("{}: {message}\n", outcome.status.name()).into_bytes();
    for offenders in outcome.tables() {
        table::write(&offenders, style, &mut details)?;
    }
    let details = allowed(&String::from_utf8_lossy(&details));
    let case = xml.create_element("testcase");
    let case = case.with_attributes([("classname", "rdbprof.check"), ("name", &name)]);
    case.write_inner_content(|xml| {
        let element = match outcome.status {
            Status::Fail => xml
                .create_element("failure")
                .with_attributes([("type", outcome.limit), ("message", &message)]),
            Status::Warn | Status::Pass => xml.create_element("system-out"),
        };
        element.write_text_content(BytesText::new(&details)).map(drop)
    })
    .map(drop)
}

/// XML 1.0 has no way at all to write most control characters. Names come quoted, without any.
fn allowed(text: &str) -> String {
    text.replace(|character| is_control(character) && character != '\n', " ")
}
