//! The text format of Prometheus, as the node exporter's textfile collector reads it.

use std::io::{self, Write};

use super::lines::{float, integer};
use super::name;
use crate::rdb::quoting::{is_control, quoted};
use crate::report::Cell;
use crate::report::metrics::Gauge;

/// `common` labels go on every series.
pub fn write(
    gauges: &[Gauge],
    common: &[(String, String)],
    out: &mut impl Write,
) -> io::Result<()> {
    let mut text = Vec::new();
    for Gauge { name, help, samples } in gauges {
        let known = samples.iter().filter(|(_, value)| value.cell() != Cell::Empty);
        for (index, (labels, value)) in known.enumerate() {
            if index == 0 {
                writeln!(text, "# HELP rdbprof_{name} {help}.\n# TYPE rdbprof_{name} gauge")?;
            }
            let common = common.iter().map(|(name, value)| label(name, value.as_bytes()));
            let own = labels.iter().map(|(name, value)| label(name, value));
            match Vec::from_iter(common.chain(own)).join(",") {
                labels if labels.is_empty() => write!(text, "rdbprof_{name} ")?,
                labels => write!(text, "rdbprof_{name}{{{labels}}} ")?,
            }
            match value.cell() {
                Cell::Integer(number) => integer(number, &mut text),
                Cell::Float(number) => float(number, &mut text),
                Cell::Text(_) | Cell::Empty => text.extend(b"NaN"),
            }
            text.push(b'\n');
        }
    }
    out.write_all(&text)
}

/// To Prometheus an empty value is no label, and it has no escape for most control characters.
fn label(name: &str, value: &[u8]) -> String {
    let mut text = name::typed(value).into_owned();
    if text.is_empty() || text.contains(is_control) {
        text = String::from_utf8_lossy(&quoted(value)).into_owned();
    }
    format!("{name}=\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""))
}
