//! The report page in a real browser.

use std::path::Path;

use serde_json::json;

use crate::browser::{Browser, ENTER, ESCAPE, RIGHT, TAB};
use crate::support::builder::{Dump, Kind, SAVED_AT};
use crate::support::run::rdbprof;
use crate::support::{Scratch, fixture};

const MARKUP: [&str; 3] = [
    "</script><img src=x onerror=\"document.title='taken'\">",
    "<!--<script>",
    "<a href=javascript:alert(1)>&amp;</a>@@",
];

/// Opens the report on `dump`, and checks that `steps` made it neither log nor request anything.
fn on_page(browser: &Browser, flags: &str, dump: &Path, steps: impl FnOnce()) {
    let scratch = Scratch::new();
    let page = scratch.path("report.html");
    rdbprof("report").arg(dump).words(flags).arg("-o").arg(&page).ok();
    browser.open(&page);
    steps();
    assert_eq!(browser.console(), [""; 0]);
    assert_eq!(browser.requests(), [format!("file://{}", page.display())]);
}

fn focused(browser: &Browser) -> String {
    browser.texts(":focus").concat()
}

fn tab_to(browser: &Browser, selector: &str) {
    let is_there = |_: &u32| {
        browser.press(TAB);
        !browser.texts(&format!("{selector}:focus")).is_empty()
    };
    assert!((0..100).any(|step| is_there(&step)), "Tab does not reach {selector}");
}

#[test]
#[ignore = "needs Chromium"]
fn a_pointer_zooms_sorts_and_searches() {
    let browser = Browser::start();
    on_page(&browser, "", &fixture("sample.rdb"), || {
        let tiles = || browser.texts(".tile bdi");
        browser.click(".tile[aria-label^='user:']");
        let mut inside = tiles();
        inside.sort();
        assert_eq!(inside, ["user:*:city", "user:*:email", "user:*:points"]);
        browser.click(".trail button");
        assert!(tiles().contains(&"session:*".into()));

        let keys = || browser.texts("#keys td.of-key");
        browser.click("#keys th:first-child button");
        assert_eq!(keys()[..2], ["active:2026-12-25", "active:2026-12-26"]);
        browser.click("#keys th:first-child button");
        assert_eq!(keys()[0], "wishlist:1200");
        browser.click("#keys input");
        browser.press("CACHE:PAGE:CATEGORY:2");
        assert_eq!(keys(), ["cache:page:category:20", "cache:page:category:2"]);
        browser.press("x");
        assert_eq!(keys(), [""; 0]);

        // As text, 66 would come before 300.
        browser.click("#patterns th.count button");
        assert_eq!(browser.texts("#patterns td.of-keys")[..2], ["300", "200"]);
        assert_eq!(browser.texts("#patterns td.of-pattern")[0], "session:*");
    });
}

#[test]
#[ignore = "needs Chromium"]
fn the_keyboard_alone_does_the_same() {
    let browser = Browser::start();
    on_page(&browser, "", &fixture("sample.rdb"), || {
        tab_to(&browser, ".finding summary");
        browser.press(ENTER);
        assert_eq!(browser.texts(".finding[open] dt")[0], "What to do");

        tab_to(&browser, ".tile[aria-label^='user:']");
        browser.press(ENTER);
        let first = focused(&browser);
        browser.press(RIGHT);
        let second = focused(&browser);
        assert!(first.starts_with("user:*:") && second.starts_with("user:*:") && first != second);
        assert!(browser.texts(".treemap .readout")[0].contains("200 keys, 200 without a TTL"));
        browser.press(ESCAPE);
        assert_eq!(browser.texts(".trail button"), ["all keys"]);

        tab_to(&browser, "#patterns input");
        browser.press(&format!("user:*{TAB}{ENTER}{ENTER}"));
        let patterns = browser.texts("#patterns td.of-pattern");
        assert_eq!(patterns, ["user:*:points", "user:*:email", "user:*:city"]);
    });
}

#[test]
#[ignore = "needs Chromium"]
fn markup_in_a_name_stays_text() {
    let (browser, scratch) = (Browser::start(), Scratch::new());
    let big = "v".repeat(200_000);
    let dump = MARKUP.iter().fold(Dump::redis("7.2.11"), |dump, name| dump.string(name, &big));
    on_page(&browser, "", &scratch.write("<img src=x>.rdb", dump.finish()), || {
        let keys = browser.texts("#keys td.of-key");
        assert!(MARKUP.iter().all(|name| keys.contains(&name.to_string())), "{keys:?}");
        for place in ["#findings", ".treemap", "#patterns"] {
            assert!(browser.texts(place)[0].contains("</script><img"), "{place}");
        }
        assert!(browser.evaluate("document.title").as_str().unwrap().ends_with("<img src=x>.rdb"));
        assert_eq!(browser.texts("img, main a").len(), 0);
        assert_eq!(browser.texts("script").len(), 2);
    });

    // Were markup to get through, the policy would stop it, and both logs would show it.
    let load = "Object.assign(new Image(), { onerror: () => end(), src: 'x' })";
    browser.evaluate(&format!("new Promise(end => {load})"));
    assert!(browser.console().concat().contains("Content Security Policy"));
    assert_eq!(browser.requests().len(), 1);
}

#[test]
#[ignore = "needs Chromium"]
fn every_kind_of_dump_fits_a_narrow_dark_screen() {
    let (browser, scratch) = (Browser::start(), Scratch::new());
    let narrow = json!({ "width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": false });
    browser.devtools("Emulation.setDeviceMetricsOverride", narrow);
    let dark = json!({ "features": [{ "name": "prefers-color-scheme", "value": "dark" }] });
    browser.devtools("Emulation.setEmulatedMedia", dark);
    let long = Dump::redis("7.2.11").string("n".repeat(5000), "v".repeat(200_000));
    let module = Dump::redis("7.2.11").key(Kind::Module, "m", &["v"]);
    for (dump, flags, place, expected) in [
        (fixture("sample.rdb"), "--as valkey-9.1", "header", "sized for Valkey 9.1"),
        (fixture("cluster"), "", "#shards", "shard-3.rdb"),
        (fixture("lfu.rdb"), "", "#lifetime", "LFU counters"),
        (scratch.write("long.rdb", long.finish()), "", "#keys", "Long names are cut"),
        (scratch.write("module.rdb", module.finish()), "", ".figure", "is an estimate"),
        (scratch.write("empty.rdb", Dump::new("REDIS0006").finish()), "", "#findings", "No rule"),
    ] {
        on_page(&browser, flags, &dump, || {
            assert!(browser.texts(place)[0].contains(expected), "{:?}", browser.texts(place));
            let root = "document.documentElement";
            assert_eq!(browser.evaluate(&format!("{root}.scrollWidth - {root}.clientWidth")), 0);
            let colour = "getComputedStyle(document.body).backgroundColor.match(/\\d+/g)";
            assert_eq!(browser.evaluate(&format!("{colour}.every(level => level < 50)")), true);
            let text = browser.texts("main").concat();
            assert!(!text.contains("NaN") && !text.contains("undefined"), "{text}");
        });
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_baseline_shows_what_grew() {
    let (browser, scratch) = (Browser::start(), Scratch::new());
    let day = |name: &str, saved_at: i64, jobs: u32| {
        let dump = Dump::redis("7.2.11").aux("ctime", saved_at.to_string());
        let dump = (0..jobs).fold(dump, |dump, id| dump.string(format!("job:{id}"), "v"));
        scratch.write(name, dump.finish())
    };
    let flags = format!("--baseline {}", day("old.rdb", SAVED_AT - 86_400, 100).display());
    on_page(&browser, &flags, &day("new.rdb", SAVED_AT, 350), || {
        assert_eq!(browser.texts("#growth td.of-pattern"), ["job:*"]);
        assert_eq!(browser.texts("#growth td.of-keys_change"), ["+250"]);
        assert_eq!(browser.texts("#growth .plot small"), ["2026-12-31", "2027-01-01"]);
        assert!(browser.texts(".figure").concat().contains("since 2026-12-31"));
    });
}
