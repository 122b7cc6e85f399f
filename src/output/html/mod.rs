//! A report as one page that works offline. The scripts beside this file draw it from JSON.

mod sections;

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

pub use sections::Page;

const FRAME: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
/// Each after those that it imports.
const MODULES: [&str; 9] = [
    include_str!("data.js"),
    include_str!("dom.js"),
    include_str!("table.js"),
    include_str!("squarify.js"),
    include_str!("treemap.js"),
    include_str!("charts.js"),
    include_str!("findings.js"),
    include_str!("headline.js"),
    include_str!("page.js"),
];

impl Page {
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        // The modules become one, as an inline module cannot be imported.
        let lines = MODULES.iter().flat_map(|module| module.lines());
        let script = Vec::from_iter(lines.filter(|line| !line.starts_with("import "))).join("\n");
        // A browser hashes the text after it has dropped any carriage return.
        let style = STYLE.replace('\r', "");
        let policy = format!(
            "default-src 'none'; script-src {}; style-src {}; img-src data:; base-uri 'none'; \
             form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
            hash_source(&script),
            hash_source(&style)
        );
        let body = format!(
            "<style>{style}</style>\n\
             <script type=\"application/json\" id=\"data\">[{}]</script>\n\
             <script type=\"module\">{script}</script>",
            self.sections.join(",\n")
        );
        out.write_all(FRAME.replacen("@@", &policy, 1).replacen("@@", &body, 1).as_bytes())
    }
}

/// Lets this very text run or apply, and no other.
fn hash_source(text: &str) -> String {
    format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(text)))
}
