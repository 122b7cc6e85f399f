use std::path::PathBuf;

use crate::cli::Failure;
use crate::cli::days::{self, Days};
use crate::cli::flags::{GroupFlags, ReadFlags, WriteFlags};
use crate::cli::limits::AlertFlags;
use crate::cli::scanning::Reader;
use crate::cli::sources::Sources;
use crate::cli::writing::Writer;
use crate::output::html::Page;
use crate::output::{Format, xlsx};
use crate::report::advice::Advisor;
use crate::report::budget::Budget;
use crate::report::history::Day;
use crate::report::history::trend::Trend;
use crate::report::keys::{KeyColumn, Ranking, SortBy};
use crate::report::overview::{self, Overview, Sharding};
use crate::report::profile::Profile;
use crate::report::{Document, Rows};
use crate::scan::Wants;

const EXAMPLES: &str = "\
Examples:
  rdbprof report dump.rdb -o report.html
  rdbprof report shards/ --baseline last-week.json -o report.html
  rdbprof report dump.rdb --history profiles/ --maxmemory 16gb -o report.html
  rdbprof report dump.rdb --top 10000 -o report.xlsx";

const KEYS_ON_A_PAGE: u64 = 1000;
const PATTERNS_ON_A_PAGE: u64 = 1000;
/// Less than `keys` takes, since the other reports need memory too.
const SORT_MEMORY: usize = 96 << 20;

/// Write all of it as one page to pass around, or as a workbook
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// A dump, - for standard input, or a folder; several are the shards of one deployment
    #[arg(required = true, value_name = "DUMP")]
    dumps: Vec<PathBuf>,
    /// Show the growth since this dump, profile or folder of shards (may be repeated)
    #[arg(long, value_name = "DUMP-OR-PROFILE")]
    baseline: Vec<PathBuf>,
    /// The same, for a folder with a dump, profile or folder for each earlier day
    #[arg(long, value_name = "FOLDER")]
    history: Option<PathBuf>,
    /// List only the N largest keys [default: 1000; in a workbook, all that a sheet holds]
    #[arg(long, value_name = "N")]
    top: Option<u64>,
    #[command(flatten)]
    alerts: AlertFlags,
    #[command(flatten)]
    group: GroupFlags,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    read: ReadFlags,
}

pub fn run(flags: Flags) -> Result<(), Failure> {
    let budget = flags.alerts.budget()?;
    let (mut sources, mut earlier) = open(&flags)?;
    let writer = Writer::new(&flags.write, &[Format::Html, Format::Xlsx], &sources.reader)?;
    let is_page = writer.style.format == Format::Html;
    let days = earlier.read()?;

    let (scan, grouping) = (sources.reader.scan.clone(), sources.grouping.clone());
    let top = flags.top.unwrap_or(if is_page { KEYS_ON_A_PAGE } else { u64::MAX });
    let columns = key_columns(is_page, scan.dumps.len() > 1);
    let ranking = Ranking::new(SortBy::Size, Some(top.min(xlsx::SHEET_ROWS)), columns, SORT_MEMORY);
    let wants = Wants { largest: ranking.wants().largest, ..Advisor::wants(&scan) };
    let (mut profile, (advisor, (_, sharding)), dumps) = sources.profile_beside(wants, || {
        let advisor = Advisor::new(&scan, &grouping, &budget.advise);
        (advisor, (ranking.ranker(), Sharding::new(scan.dumps.len())))
    })?;
    let (advice, keys) = (advisor.finish(&dumps), ranking.finish(&dumps));
    for shard in &mut profile.shards {
        shard.maxmemory = budget.maxmemory.or(shard.maxmemory);
    }

    let reader = &mut sources.reader;
    reader.damage.append(&mut earlier.reader.damage);
    let growth = growth(days, &profile, budget, &flags)?;
    let overview = Overview { profile: &profile, advice: &advice, growth, damage: &reader.damage };
    if !is_page {
        return writer.workbook(reader, |book| {
            book.document("summary", &overview.summary())?;
            book.rows("keys", &keys)?;
            book.rows("patterns", &overview.patterns(None))?;
            book.rows("findings", &advice.table(usize::MAX))
        });
    }
    writer.finish(reader, |out, style| {
        let mut page = Page::new(style);
        page.add_document(overview.page(&sharding, &dumps, PATTERNS_ON_A_PAGE))?;
        page.add_rows("keys", &overview::keys_title(keys.count(), keys.keys), &keys)?;
        page.write(out)
    })
}

/// The dumps, and the days that they are compared with. Neither has been read yet.
fn open(flags: &Flags) -> Result<(Sources, Days), Failure> {
    let paths = [flags.baseline.clone(), days::expand(flags.history.as_slice())?].concat();
    Reader::refuse_stdin_twice(&[&paths[..], &flags.dumps].concat())?;
    let earlier = Days::new(&paths, &flags.read, flags.group.grouping())?;
    let mut sources = Sources::new(&flags.dumps, &flags.read, flags.group.grouping())?;
    if sources.saved.is_some() {
        return Err(Failure::Usage(
            "a report needs the keys of a dump, which a profile no longer has; use the profile \
             with `summary`, or as --baseline"
                .into(),
        ));
    }
    sources.grouping = earlier.grouping.clone();
    sources.reader.inputs.extend(earlier.reader.inputs.iter().chain(&flags.alerts.budget).cloned());
    Ok((sources, earlier))
}

fn key_columns(is_page: bool, several_dumps: bool) -> Vec<KeyColumn> {
    use KeyColumn::*;
    let mut columns = match is_page {
        true => {
            vec![Key, Database, Type, Encoding, SizeInBytes, DataBytes, NumElements, TtlSeconds]
        }
        false => RdbBytes.and_those_before(),
    };
    columns.push(Estimated);
    columns.extend(several_dumps.then_some(Source));
    columns
}

fn growth(
    mut days: Vec<Day>,
    today: &Profile,
    mut budget: Budget,
    flags: &Flags,
) -> Result<Document, Failure> {
    if days.is_empty() {
        return Ok(Document::default());
    }
    days.push(Day { name: flags.dumps[0].display().to_string(), profile: today.clone() });
    let mut days = days::in_order(days)?;
    for later in days.extract_if(.., |day| day.profile.saved_at() > today.saved_at()) {
        flags.read.run.note(format_args!("{}: left out, as it is newer than the dump", later.name));
    }
    if days.len() < 2 {
        flags.read.run.note("there is no earlier day, so the report shows no growth");
        return Ok(Document::default());
    }
    let history = days::compare(days)?;
    budget.maxmemory = today.shards.iter().filter_map(|shard| shard.maxmemory).min();
    Ok(overview::growth(&history, &Trend::new(&history, (&budget).into())))
}
