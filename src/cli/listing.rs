//! The flags of a command whose rows are a table in memory, with a remainder after `--top`.

use super::Failure;
use super::scanning::Reader;
use super::writing::Writer;
use crate::report::Table;

#[derive(clap::Args, Clone, Debug)]
pub struct RowFlags {
    /// Only the first N rows, and one for the rest [default: all; on a terminal, a screenful]
    #[arg(long, value_name = "N")]
    top: Option<u64>,
    #[command(flatten)]
    pub columns: ColumnFlags,
}

#[derive(clap::Args, Clone, Debug)]
pub struct ColumnFlags {
    /// The columns to write, in this order
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Vec<String>,
}

impl RowFlags {
    /// A screenful leaves a line for the remainder.
    pub fn top(&self, writer: &Writer) -> Option<u64> {
        self.top.or(writer.screenful.map(|rows| rows - 1))
    }

    /// Refuses wrong `--columns` before any dump is read. `table` needs no rows.
    pub fn check(&self, table: &Table) -> Result<(), Failure> {
        self.columns.choose(table, &[]).map(drop)
    }

    /// The `hidden` columns are written only on request.
    pub fn write(
        &self,
        table: &Table,
        hidden: &[&str],
        writer: Writer,
        reader: &Reader,
    ) -> Result<(), Failure> {
        let fitted = self.top(&writer).filter(|_| self.top.is_none());
        writer.rows(&self.columns.choose(table, hidden)?, reader)?;
        if let Some(shown) = fitted.filter(|shown| table.rows.len() as u64 > *shown) {
            reader
                .run
                .note(format_args!("the first {shown} rows; use --top N, or -o FILE.csv for all"));
        }
        Ok(())
    }
}

impl ColumnFlags {
    pub fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    /// The `hidden` columns are left out unless they are named.
    pub fn choose(&self, table: &Table, hidden: &[&str]) -> Result<Table, Failure> {
        let mut known = Vec::from_iter(table.columns.iter().map(|column| column.name));
        if self.columns.is_empty() {
            known.retain(|name| !hidden.contains(name));
            return Ok(table.only(&known));
        }
        let chosen = Vec::from_iter(self.columns.iter().map(|name| name.trim().to_lowercase()));
        if (1..chosen.len()).any(|index| chosen[..index].contains(&chosen[index])) {
            return Err(Failure::Usage("--columns names a column twice".into()));
        }
        table.select(&Vec::from_iter(chosen.iter().map(String::as_str))).map_err(|name| {
            Failure::Usage(format!("there is no column {name:?}; there are {}", known.join(", ")))
        })
    }
}
