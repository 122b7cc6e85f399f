//! Markdown and JUnit, as independent parsers read them.

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::support::builder::Dump;
use crate::support::run::rdbprof;
use crate::support::{Scratch, fixture};

/// Each name, and how it has to read.
const NAMES: [(&[u8], &str); 10] = [
    (b"a|b", "a|b"),
    (br"a\|b", r#""a\\\x7cb""#),
    (b"`a``b`", "`a``b`"),
    (b"<img src=x>]]>&amp;", "<img src=x>]]>&amp;"),
    (b"[a](b) *c* ~~d~~ user:smile:1", "[a](b) *c* ~~d~~ user:smile:1"),
    (b"a\n# b", r#""a\n# b""#),
    (b"\x00\x1b\xff", r#""\x00\x1b\xff""#),
    ("a\u{ffff}".as_bytes(), r#""a\xef\xbf\xbf""#),
    ("用户'\"".as_bytes(), "用户'\""),
    (b"", r#""""#),
];

/// The code spans and the number of table rows. Fails on any markup that is not ours.
fn read_markdown(text: &str) -> (Vec<String>, usize) {
    let (mut spans, mut rows) = (Vec::new(), 0);
    for event in Parser::new_ext(text, Options::all()) {
        match event {
            Event::Code(span) => spans.push(span.into_string()),
            Event::Start(Tag::TableRow) => rows += 1,
            Event::Start(Tag::Table(_) | Tag::TableHead | Tag::TableCell | Tag::Heading { .. })
            | Event::Start(Tag::List(_) | Tag::Item | Tag::Paragraph | Tag::Strong)
            | Event::Text(_)
            | Event::End(_) => {}
            other => panic!("{other:?} in\n{text}"),
        }
    }
    (spans, rows)
}

#[test]
fn a_name_stays_text_in_markdown_and_junit() {
    let scratch = Scratch::new();
    let budget = scratch.write("budget.toml", "");
    for (name, shown) in NAMES {
        // The rule brings the name into titles and messages too.
        let glob: String = name.iter().map(|byte| format!(r"\\\x{byte:02x}")).collect();
        let rule = format!("[[rule]]\nmatch = '\"{glob}\"'\nmax-key-size = 1");
        std::fs::write(&budget, rule).unwrap();
        let run = |format: &str| {
            let run = rdbprof("check - --escape raw --format").arg(format).arg("--budget");
            run.arg(&budget).stdin(Dump::redis("7.2.11").string(name, "v").finish()).exits(1)
        };

        let (spans, rows) = read_markdown(run("markdown").text());
        assert_eq!((spans.len(), rows), (3, 3), "{spans:?}");
        assert_eq!(spans[2], shown);

        let output = run("junit");
        let xml = roxmltree::Document::parse(output.text()).unwrap();
        let all = |tag| xml.descendants().filter(move |node| node.has_tag_name(tag));
        let suite = all("testsuite").next().unwrap();
        assert_eq!((suite.attribute("tests"), suite.attribute("failures")), (Some("2"), Some("1")));
        assert_eq!((all("testcase").count(), all("failure").count()), (2, 1));
        let details = all("failure").next().unwrap().text().unwrap();
        let last = details.lines().last().unwrap().as_bytes();
        assert!(last.starts_with(shown.as_bytes()) || last.starts_with(name), "{details}");
    }
}

#[test]
fn any_rows_and_any_document_can_be_markdown() {
    let (scratch, dump) = (Scratch::new(), fixture("awkward-names.rdb"));
    let keys = rdbprof("keys").arg(&dump).ok().rows().len();
    let file = scratch.path("keys.md");
    rdbprof("keys --columns key,size_in_bytes -o").arg(&file).arg(&dump).ok();
    let (spans, rows) = read_markdown(&std::fs::read_to_string(file).unwrap());
    assert_eq!((spans.len(), rows), (keys, keys));
    read_markdown(rdbprof("summary --format markdown").arg(&dump).ok().text());
}
