//! Turns the flags into a destination and a format, before any dump is read, and writes there.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use clap::ValueEnum;
use same_file::Handle;

use super::flags::{RunFlags, WriteFlags};
use super::scanning::Reader;
use super::{Failure, signals};
use crate::input::STDIN;
use crate::output::xlsx::{self, SHEET_ROWS};
use crate::output::{self, Destination, Format, Style};
use crate::report::{Body, Column, Document, Facts, Kind, Marked, Rows, human};

/// Lines of a terminal that the heading, the notes and the next prompt need.
const MARGIN: u64 = 5;

pub struct Writer {
    pub destination: Destination,
    pub style: Style,
    /// How many rows fit, if a table goes to a terminal.
    pub screenful: Option<u64>,
    /// The name of the output, for messages.
    name: String,
    /// Whether this is a `.csv` file, which somebody may open in a spreadsheet.
    pub for_spreadsheet: bool,
    run: RunFlags,
}

impl Writer {
    /// `formats` are those that the command has; the first is for files and pipes.
    pub fn new(flags: &WriteFlags, formats: &[Format], reader: &Reader) -> Result<Self, Failure> {
        let path = flags.output.as_deref().filter(|path| *path != Path::new("-"));
        if let Some(path) = path.filter(|path| is_input(path, reader)) {
            return Err(Failure::Usage(format!(
                "{} is an input, and would be overwritten",
                path.display()
            )));
        }
        let terminal = path.is_none() && io::stdout().is_terminal();
        let by_name = path.and_then(Format::of_file);
        let usual =
            if terminal && formats.contains(&Format::Table) { Format::Table } else { formats[0] };
        let format = flags.format.or(by_name).unwrap_or(usual);
        if !formats.contains(&format)
            || flags.format.is_none() && path.is_some_and(names_foreign_format)
        {
            let name = |format: &Format| {
                format.to_possible_value().map(|value| value.get_name().to_owned())
            };
            let names: Vec<String> = formats.iter().filter_map(name).collect();
            return Err(Failure::Usage(format!(
                "this command writes only these formats: {}",
                names.join(", ")
            )));
        }

        let name = path.map_or("standard output".into(), |path| path.display().to_string());
        let destination = path
            .map_or_else(Destination::stdout, Destination::open)
            .map_err(|error| named(&name, error))?;
        if format.is_binary() && destination.is_terminal() {
            return Err(Failure::Usage("this format is not for a terminal; use -o FILE".into()));
        }
        destination.draft().inspect(|draft| signals::remove_on_signal(draft));
        let size = (terminal && format == Format::Table)
            .then(|| terminal_size::terminal_size().map_or((80, 24), |(w, h)| (w.0, h.0)));
        let style = Style {
            format,
            escape: flags.escape,
            width: size.map(|(width, _)| width.into()),
            bold_headings: terminal
                && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
            threads: reader.scan.threads,
        };
        Ok(Self {
            destination,
            style,
            screenful: size.map(|(_, height)| u64::from(height).saturating_sub(MARGIN).max(5)),
            name,
            for_spreadsheet: format == Format::Csv && by_name == Some(Format::Csv),
            run: reader.run.clone(),
        })
    }

    pub fn rows(self, rows: &impl Rows, reader: &Reader) -> Result<(), Failure> {
        let (for_spreadsheet, count) = (self.for_spreadsheet, rows.count());
        if for_spreadsheet && count > SHEET_ROWS {
            let (count, most) = (human::count(count), human::count(SHEET_ROWS));
            self.run.note(format_args!(
                "{} has {count} rows, but a sheet holds {most}; use --top for fewer",
                self.name
            ));
        }
        self.finish_with_cuts(reader, |out, style| {
            // Without the byte order mark, Excel garbles every name that is not ASCII.
            if for_spreadsheet {
                out.write_all("\u{feff}".as_bytes())?;
            }
            match reader.damage.is_empty() {
                true => output::write_rows(rows, style, out),
                false => output::write_rows(&Marked::new(rows, PARTIAL), style, out),
            }
        })
    }

    pub fn document(self, mut document: Document, reader: &Reader) -> Result<(), Failure> {
        if !reader.damage.is_empty() {
            document.add("", "", Body::Facts(Facts::default().with(PARTIAL, true)));
        }
        self.finish(reader, |out, style| output::write_document(&document, style, out))
    }

    /// Several sheets in one xlsx file.
    pub fn workbook(
        self,
        reader: &Reader,
        fill: impl FnOnce(&mut xlsx::Book<'_>) -> io::Result<()>,
    ) -> Result<(), Failure> {
        self.finish_with_cuts(reader, |out, _| xlsx::write(out, fill))
    }

    fn finish_with_cuts(
        self,
        reader: &Reader,
        write: impl FnOnce(&mut Destination, &Style) -> io::Result<Vec<String>>,
    ) -> Result<(), Failure> {
        let name = self.name.clone();
        self.finish(reader, |out, style| {
            write(out, style)?
                .iter()
                .for_each(|cut| reader.run.note(format_args!("{name}: {cut}")));
            Ok(())
        })
    }

    /// Writes, and then puts the file in place. After `--salvage`, the run still fails.
    pub fn finish(
        mut self,
        reader: &Reader,
        write: impl FnOnce(&mut Destination, &Style) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let written =
            write(&mut self.destination, &self.style).and_then(|()| self.destination.commit());
        match written {
            Err(error) if reader.damage.is_empty() || error.kind() != io::ErrorKind::BrokenPipe => {
                Err(named(&self.name, error))
            }
            _ if reader.damage.is_empty() => Ok(()),
            _ => {
                Err(Failure::Input(format!("the result is partial: {}", reader.damage.join("\n"))))
            }
        }
    }
}

const PARTIAL: Column = Column::new("partial", Kind::Flag);

/// Plain text under such a name would fail in whatever opens it next.
fn names_foreign_format(path: &Path) -> bool {
    let foreign =
        ["tsv", "xls", "ods", "pdf", "yaml", "yml", "gz", "zst", "xz", "lz4", "bz2", "zip", "rdb"];
    path.extension()
        .is_some_and(|extension| foreign.iter().any(|name| extension.eq_ignore_ascii_case(name)))
}

pub fn named(name: &str, error: io::Error) -> Failure {
    Failure::Output(io::Error::new(error.kind(), format!("{name}: {error}")))
}

/// Only regular files are compared, as opening a named pipe would block.
fn is_input(output: &Path, reader: &Reader) -> bool {
    let handle = |path: &Path| {
        if path == Path::new(STDIN) {
            Handle::stdin().ok()
        } else {
            path.is_file().then(|| Handle::from_path(path).ok())?
        }
    };
    handle(output).is_some_and(|output| {
        reader.inputs.iter().any(|input| handle(input).as_ref() == Some(&output))
    })
}
