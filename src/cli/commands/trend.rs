use std::path::PathBuf;

use crate::cli::Failure;
use crate::cli::days::{self, Days};
use crate::cli::flags::{GroupFlags, ReadFlags, WriteFlags};
use crate::cli::limits::{AlertFlags, configured_maxmemory};
use crate::cli::listing::ColumnFlags;
use crate::cli::writing::Writer;
use crate::output::Format;
use crate::report::history::By;
use crate::report::history::trend::Trend;

const EXAMPLES: &str = "\
Examples:
  rdbprof trend profiles/ --maxmemory 16gb
  rdbprof trend mon.rdb tue.rdb wed.rdb thu.rdb --max-pattern-growth 20%
  rdbprof trend profiles/ --by day -o totals.csv

Alerts do not change the exit status. `rdbprof check DUMP --history profiles/` fails on them.";

/// The patterns that people are shown.
const FEW: usize = 10;

/// Show growth over many days, with alerts and the days left until maxmemory
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// A dump, profile or folder of shards for each day, in any order; or one folder of those
    #[arg(required = true, value_name = "DAY")]
    days: Vec<PathBuf>,
    /// One kind of row [default: pattern; a table, Markdown or JSON has the whole report]
    #[arg(long, ignore_case = true)]
    by: Option<Row>,
    /// Only the N that moved most, or the last N days
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    #[command(flatten)]
    alerts: AlertFlags,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    group: GroupFlags,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    read: ReadFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Row {
    Pattern,
    Type,
    #[value(alias = "db")]
    Database,
    Day,
    /// Each pattern on each day
    PatternDay,
}

pub fn run(flags: Flags) -> Result<(), Failure> {
    let mut budget = flags.alerts.budget()?;
    let mut days = Days::new(&days::expand(&flags.days)?, &flags.read, flags.group.grouping())?;
    days.reader.inputs.extend(flags.alerts.budget);
    let writer = Writer::new(&flags.write, Format::OF_ROWS, &days.reader)?;
    let history = days::compare(days::in_order(days.read()?)?)?;
    let shards = &history.days[history.whole().to].profile.shards;
    let recorded = shards.iter().filter_map(|shard| shard.maxmemory).min();
    budget.maxmemory = budget.maxmemory.or(configured_maxmemory(&days.reader)).or(recorded);
    if budget.max_share.is_some() && budget.maxmemory.is_none() {
        return Err(Failure::Usage("max-share needs --maxmemory".into()));
    }
    if history.days.len() < 2 {
        days.reader.run.note("there is only one day, so nothing has grown yet");
    } else if history.is_brief() {
        days.reader.run.note(
            "all were saved within half a day, and each counts as a day in the alerts; \
             shards belong in one folder for each day",
        );
    }

    let trend = Trend::new(&history, (&budget).into());
    let for_people = writer.style.format.is_for_people();
    let top = flags.top.unwrap_or(usize::MAX);
    if flags.by.is_none()
        && flags.columns.is_empty()
        && (for_people || writer.style.format == Format::Json)
    {
        let top = if for_people { flags.top.unwrap_or(FEW) } else { top };
        writer.document(trend.document(top, for_people), &days.reader)?;
    } else {
        let rows = match flags.by.unwrap_or(Row::Pattern) {
            Row::Pattern => trend.rows(By::Pattern, top),
            Row::Type => trend.rows(By::Type, top),
            Row::Database => trend.rows(By::Database, top),
            Row::Day => trend.days(top),
            Row::PatternDay => trend.points(top),
        };
        writer.rows(&flags.columns.choose(&rows, &[])?, &days.reader)?;
        // Rows of one kind have no place for these.
        for alert in &trend.alerts {
            days.reader.run.note(format_args!("alert: {}", trend.message(alert)));
        }
        if let Some(left) = trend.days_left() {
            days.reader.run.note(format_args!("{left:.1} days left until maxmemory"));
        }
    }
    days.note_models(&history, for_people);
    Ok(())
}
