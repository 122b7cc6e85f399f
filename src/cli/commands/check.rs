use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::cli::Failure;
use crate::cli::days::{self, Days};
use crate::cli::flags::{ReadFlags, WriteFlags};
use crate::cli::limits::{AlertFlags, HEADING, LimitFlags, configured_maxmemory};
use crate::cli::scanning::Reader;
use crate::cli::sources::Sources;
use crate::cli::writing::Writer;
use crate::input::STDIN;
use crate::output::{Format, junit};
use crate::rdb::Checksum;
use crate::report::budget::{Budget, Status};
use crate::report::census::Census;
use crate::report::check::{self, Evidence, Outcome, Plan, Verdict, growth};
use crate::report::history::Day;
use crate::report::profile::{Profile, Shard};
use crate::scan::{Dump, Wants};

const EXAMPLES: &str = "\
Examples:
  rdbprof check dump.rdb                                     is the backup whole?
  rdbprof check dump.rdb --max-memory 8gb --max-key-size 10mb --max-age 26h
  rdbprof check dump.rdb --baseline yesterday.json --max-growth 5%
  rdbprof check dump.rdb --init -o budget.toml
  rdbprof check shards/ --budget budget.toml --history profiles/ -o junit.xml

Exit status: 0 it passes, 1 a limit is broken, 2 wrong flags or settings, 3 a dump is missing or
damaged.";

const FORMATS: &[Format] = &[Format::Table, Format::Json, Format::Junit, Format::Markdown];

/// Verify that a backup is whole, and within its limits
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// A dump, - for standard input, or a folder; several are the shards of one deployment
    #[arg(required = true, value_name = "DUMP")]
    dumps: Vec<PathBuf>,
    /// Also open every compressed string and packed container, as for a dump with no checksum
    #[arg(long)]
    deep: bool,
    /// Write a budget that these dumps pass with some headroom, and check no limit
    #[arg(long, conflicts_with_all = ["LimitFlags", "AlertFlags", "history", "format", "max_ttl"])]
    init: bool,
    /// Fail on the alerts of `trend`, given earlier days or one folder of them
    #[arg(long, value_name = "DAY", num_args = 1..)]
    history: Vec<PathBuf>,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    alerts: AlertFlags,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    read: ReadFlags,
}

/// Describes the shared flags as `check` takes them.
pub fn adapt(flag: clap::Arg) -> clap::Arg {
    match flag.get_id().as_str() {
        "max_ttl" => flag.help("The time that any one key has left").help_heading(HEADING),
        "format" => flag.help("text, json, junit or markdown").hide_possible_values(true),
        "no_checksum" | "salvage" => flag.hide(true),
        _ => flag,
    }
}

pub fn run(mut flags: Flags) -> Result<(), Failure> {
    let mut budget = budget(&mut flags)?;
    let history = days::expand(&flags.history)?;
    let earlier = Vec::from_iter(budget.baseline.iter().chain(&history).cloned());
    Reader::refuse_stdin_twice(&[&flags.dumps[..], &earlier].concat())?;
    let mut sources = Sources::new(&flags.dumps, &flags.read, None)?;
    if sources.saved.is_some() {
        return Err(Failure::Input(
            "a saved profile cannot show that a backup is whole; give `check` the dump".into(),
        ));
    }
    if budget.max_share.is_some() || !history.is_empty() {
        budget.maxmemory = budget.maxmemory.or(configured_maxmemory(&sources.reader));
    }
    refuse_idle_settings(&budget, &flags)?;
    let mut days = Days::new(&earlier, &flags.read, None)?;
    sources.grouping = days.grouping.clone();
    sources.reader.inputs.extend(days.reader.inputs.iter().chain(&flags.alerts.budget).cloned());
    if flags.init {
        flags.write.format = Some(Format::Table);
    }
    let writer = Writer::new(&flags.write, FORMATS, &sources.reader)?;

    let plan = Plan::new(&budget);
    // Single keys cannot explain a number of keys, so that limit needs patterns too.
    let with_patterns = flags.init || !earlier.is_empty() || budget.max_keys.is_some();
    let (evidence, profile) = examine(&mut sources, &budget, &plan, with_patterns)?;
    if flags.init {
        let text = check::first_budget(&evidence);
        return writer.finish(&sources.reader, |out, _| out.write_all(text.as_bytes()));
    }
    let today = Day { name: flags.dumps[0].display().to_string(), profile };
    let growth = growth_outcomes(&budget, days.read()?, &today, !history.is_empty())?;
    let is_on_screen = flags.write.output.is_none() && writer.style.format == Format::Table;
    report(&evidence.verdict(growth), writer, &sources.reader, is_on_screen)
}

fn budget(flags: &mut Flags) -> Result<Budget, Failure> {
    if flags.read.run.no_checksum || flags.read.run.salvage {
        return Err(Failure::Usage(
            "`check` always verifies the whole dump, so it takes no --no-checksum or --salvage"
                .into(),
        ));
    }
    let mut budget = if flags.init { check::survey() } else { flags.alerts.budget()? };

    // As a selection, --max-ttl would hide exactly the keys that its name says it catches.
    flags.limits.lay_over(flags.read.select.max_ttl.take(), &mut budget);
    budget.deep |= flags.deep;
    Ok(budget)
}

/// A setting that can have no effect would let the gate pass by accident.
fn refuse_idle_settings(budget: &Budget, flags: &Flags) -> Result<(), Failure> {
    let has_history = !flags.history.is_empty();
    let is_daily = budget.max_daily_key_growth.or(budget.max_pattern_growth).is_some()
        || budget.rising_days.or(budget.min_pattern_share).is_some();
    let cause = if budget.max_growth.is_some() && budget.baseline.is_none() {
        "max-growth needs --baseline, with an earlier dump or profile"
    } else if budget.baseline.is_some() && budget.max_growth.is_none() {
        "a baseline needs --max-growth, such as 5%"
    } else if is_daily && !has_history {
        "the limits on daily growth need --history, with earlier dumps or profiles"
    } else if budget.max_share.is_some() && budget.maxmemory.is_none() {
        "max-share needs --maxmemory, or a --server-config that sets it"
    } else if flags.alerts.budget.is_some() && !budget.has_limits() && !has_history {
        "the budget sets no limit"
    } else {
        return Ok(());
    };
    Err(Failure::Usage(cause.into()))
}

/// Reads the dumps. The profile is empty unless it is `with_patterns`.
fn examine<'a>(
    sources: &mut Sources,
    budget: &'a Budget,
    plan: &'a Plan<'a>,
    with_patterns: bool,
) -> Result<(Evidence<'a>, Profile), Failure> {
    // Whether there is a checksum shows only at the end, and a pipe cannot be read again.
    let is_stream = |path: &PathBuf| path == Path::new(STDIN) || !path.is_file();
    let verify = budget.deep || sources.reader.scan.dumps.iter().any(is_stream);
    let wants = Wants { verify, ..Wants::default() };
    let (shards, profile, ledger, dumps) = if with_patterns {
        let (profile, ledger, dumps) = sources.profile_beside(wants, || plan.ledger())?;
        (profile.shards.clone(), profile, ledger, dumps)
    } else {
        let ((census, ledger), dumps) =
            sources.reader.scan(&wants, || (Census::default(), plan.ledger()))?;
        let shards = dumps.iter().map(|dump| Shard::new(dump, &census, None)).collect();
        (shards, Profile::default(), ledger, dumps)
    };
    if !verify {
        verify_those_without_checksum(&mut sources.reader, &dumps)?;
    }
    let (patterns, now) = (profile.patterns.rows(), jiff::Timestamp::now().as_millisecond());
    Ok((Evidence { budget, shards, ledger, patterns, now }, profile))
}

fn verify_those_without_checksum(reader: &mut Reader, dumps: &[Dump]) -> Result<(), Failure> {
    let mut checksums = dumps.iter().map(|dump| dump.metadata.checksum);
    reader.scan.dumps.retain(|_| checksums.next() != Some(Checksum::Verified));
    if !reader.scan.dumps.is_empty() {
        // The first pass has given the notes.
        reader.run.quiet = true;
        reader.scan(&Wants { verify: true, ..Wants::default() }, || None::<Census>)?;
    }
    Ok(())
}

/// `earlier` has the baseline, if there is one, and then the history.
fn growth_outcomes(
    budget: &Budget,
    mut earlier: Vec<Day>,
    today: &Day,
    has_history: bool,
) -> Result<Vec<Outcome>, Failure> {
    let mut outcomes = Vec::new();
    if let Some(limit) = budget.max_growth {
        let history = days::compare(vec![earlier.remove(0), today.clone()])?;
        outcomes.extend(growth::since_baseline(&history, limit));
    }
    if has_history {
        // The folder may hold the dump's own profile, and later ones.
        let is_later = |day: &Day| day.profile.saved_at() > today.profile.saved_at();
        earlier.retain(|day| !day.is_copy_of(today) && !is_later(day));
        earlier.push(today.clone());
        let history = days::compare(days::in_order(earlier)?)?;
        if history.days.len() < 2 {
            return Err(Failure::Usage("--history has no day before the dump".into()));
        }
        outcomes.extend(growth::day_by_day(&history, &budget.into()));
    }
    Ok(outcomes)
}

fn report(
    verdict: &Verdict,
    writer: Writer,
    reader: &Reader,
    is_on_screen: bool,
) -> Result<(), Failure> {
    let written = match writer.style.format {
        Format::Junit => writer.finish(reader, |out, style| junit::write(verdict, style, out)),
        Format::Json => writer.document(verdict.for_programs(), reader),
        _ => writer.document(verdict.for_people(), reader),
    };
    // A reader that went away must not turn a failure into a pass.
    if !matches!(&written, Err(Failure::Output(error)) if error.kind() == ErrorKind::BrokenPipe) {
        written?;
    }
    let line = |outcome: &Outcome| format!("{}: {}", outcome.name(), outcome.message);
    for warning in verdict.with(Status::Warn).filter(|_| !is_on_screen) {
        reader.run.note(format_args!("warning: {}", line(warning)));
    }
    let failures = verdict.with(Status::Fail);
    match Vec::from_iter(failures.map(if is_on_screen { Outcome::name } else { line })) {
        failures if failures.is_empty() => Ok(()),
        names if is_on_screen => Err(Failure::Limit(format!("failed: {}", names.join("; ")))),
        lines => Err(Failure::Limit(format!("failed: {}", lines.join("\n  and ")))),
    }
}
