//! Runs a scan: opens each dump, and spreads its batches over the threads.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::cutter::{Batch, Cutter, Piece};
use super::overlap::{Identity, NameSample, refuse_copy};
use super::worker::{Context, Worker};
use super::{Dump, Fold, ScanError, Selection};
use crate::input::{self, Progress};
use crate::model::{Assumptions, Meter, Model, Needs, PriceList};
use crate::rdb;

/// What the user asked for.
#[derive(Clone, Debug)]
pub struct Scan {
    /// The shards of one deployment.
    pub dumps: Vec<PathBuf>,
    pub selection: Selection,
    pub assumptions: Assumptions,
    pub threads: usize,
    pub verify_checksum: bool,
    /// Adds up dumps even if they look like one server at different times.
    pub shards_anyway: bool,
    /// Keeps what precedes damage, in place of failing.
    pub salvage: bool,
    pub progress: Progress,
}

/// What a report needs beyond each key's size.
#[derive(Clone, Debug, Default)]
pub struct Wants {
    /// [`Key::largest`](super::Key::largest) will be called.
    pub largest: bool,
    /// [`Key::visit`](super::Key::visit) will be called. An oversized key that comes from a pipe
    /// or a decompressor then passes through a temporary file.
    pub values: bool,
    /// Opens every compressed string and packed container.
    pub verify: bool,
    /// Fills [`Dump::names`] even for a single dump.
    pub name_sample: bool,
    /// Further models to price each shape under, with the scan's own allocator.
    pub alternatives: Vec<Assumptions>,
}

pub struct Scanned<F> {
    pub fold: F,
    pub dumps: Vec<Dump>,
    /// What a salvaging scan stopped at. If there is any, the result is partial.
    pub damage: Vec<ScanError>,
}

impl Scan {
    /// `new_fold` is called for each thread that gets work.
    pub fn run<F: Fold>(
        &self,
        wants: &Wants,
        new_fold: impl Fn() -> F + Sync,
    ) -> Result<Scanned<F>, ScanError> {
        // With one thread, no batch after the damage has been folded by the time that it is found.
        let threads = if self.salvage { 1 } else { self.threads };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| ScanError::Write(io::Error::other(error)))?;
        let crew = Crew {
            new_fold: &new_fold,
            idle: Mutex::default(),
            spare_batches: Mutex::default(),
            failure: Mutex::default(),
            queued: AtomicUsize::new(0),
            most_queued: 3 * (threads - 1),
        };
        let (mut dumps, mut identities, mut damage, mut batches) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        for path in &self.dumps {
            let (mut dump, outcome) =
                pool.install(|| self.read(path, dumps.len(), wants, &crew, &mut batches))?;
            match outcome {
                Err(error @ ScanError::Dump { .. }) if self.salvage => damage.push(error),
                outcome => outcome?,
            }
            dump.names = crew.end_dump();
            if !self.shards_anyway {
                let identity = Identity::from(&dump);
                refuse_copy(&identities, &identity)?;
                identities.push(identity);
            }
            dumps.push(dump);
        }
        let mut fold = new_fold();
        lock(&crew.idle).drain(..).for_each(|worker| fold.merge(worker.fold));
        Ok(Scanned { fold, dumps, damage })
    }

    /// The inner result tells whether the dump was read to its end.
    fn read<F: Fold>(
        &self,
        path: &Path,
        index: usize,
        wants: &Wants,
        crew: &Crew<'_, F>,
        batches: &mut u64,
    ) -> Result<(Dump, Result<(), ScanError>), ScanError> {
        let name = path.to_string_lossy().into_owned();
        let read_before = self.progress.load(Ordering::Relaxed);
        let open_error = |cause| ScanError::Open { dump: name.clone(), cause };
        let window = input::open(path, &self.progress).map_err(open_error)?;
        let mut cutter =
            Cutter::start(window, self.verify_checksum).map_err(|cause| damaged(&name, cause))?;
        let metadata = cutter.metadata().clone();
        if self.selection.needs_clock() && metadata.saved_at.is_none() {
            return Err(open_error(io::Error::other(
                "it does not say when it was saved, so the time left is unknown",
            )));
        }

        let model = |assumptions| Model::new(assumptions, &metadata, cutter.first_key());
        let (model, alternatives) =
            (model(&self.assumptions), wants.alternatives.iter().map(model).collect());
        let names = NameSample::default();
        let mut dump = Dump { index, name, metadata, model, alternatives, file_size: 0, names };
        let context = Context {
            dump: &dump,
            selection: Some(&self.selection).filter(|selection| !selection.is_everything()),
            sample_names: wants.name_sample || self.dumps.len() > 1 && !self.shards_anyway,
        };
        let outcome = crew.work_through(&mut cutter, &context, wants, batches);
        dump.metadata = cutter.metadata().clone();
        dump.file_size = self.progress.load(Ordering::Relaxed) - read_before;
        Ok((dump, outcome))
    }
}

/// The workers, and what they share with the thread that cuts.
struct Crew<'a, F> {
    new_fold: &'a (dyn Fn() -> F + Sync),
    idle: Mutex<Vec<Box<Worker<F>>>>,
    spare_batches: Mutex<Vec<Batch>>,
    /// The failure of the earliest batch, so that the message is the same at any thread count.
    failure: Mutex<Option<(u64, ScanError)>>,
    queued: AtomicUsize,
    most_queued: usize,
}

impl<F: Fold> Crew<'_, F> {
    fn work_through(
        &self,
        cutter: &mut Cutter,
        context: &Context<'_>,
        wants: &Wants,
        batches: &mut u64,
    ) -> Result<(), ScanError> {
        let dump = context.dump;
        let needs = dump.alternatives.iter().map(Model::needs).fold(dump.model.needs(), Needs::and);
        let needs = Needs { verify: wants.verify, ..needs };
        // A mapped value can be read again for free, so its longest element is left until asked for.
        let record = wants.values || wants.largest && cutter.is_mapped();
        let streaming = Needs { largest: wants.largest && !record, ..needs };

        let cut = rayon::scope_fifo(|scope| {
            while lock(&self.failure).is_none() {
                let number = *batches;
                let mut batch = lock(&self.spare_batches).pop().unwrap_or_default();
                match cutter.next(&mut batch)? {
                    Piece::Batch => self.dispatch(scope, move || {
                        let mut worker = self.worker(needs);
                        let outcome = worker.batch(context, number, &batch);
                        lock(&self.spare_batches).push(batch);
                        self.retire(worker, number, outcome);
                    }),
                    Piece::Oversized(head) => {
                        let mut worker = self.worker(streaming);
                        match cutter.stream(head, &mut worker.meter, record) {
                            Ok(key) => self.dispatch(scope, move || {
                                let outcome = worker.streamed(context, number, &key);
                                self.retire(worker, number, outcome);
                            }),
                            Err(error) => {
                                self.retire(worker, number, Ok(()));
                                return Err(error);
                            }
                        }
                    }
                    Piece::End => break,
                }
                *batches += 1;
            }
            Ok(())
        });
        match lock(&self.failure).take() {
            Some((_, failure)) => Err(failure),
            None => cut.map_err(|cause| damaged(&dump.name, cause)),
        }
    }

    /// The cutter does the job itself when the others are behind, which bounds the queue.
    fn dispatch<'s>(&'s self, scope: &rayon::ScopeFifo<'s>, job: impl FnOnce() + Send + 's) {
        if self.queued.load(Ordering::Relaxed) >= self.most_queued {
            return job();
        }
        self.queued.fetch_add(1, Ordering::Relaxed);
        scope.spawn_fifo(move |_| {
            job();
            self.queued.fetch_sub(1, Ordering::Relaxed);
        });
    }

    fn worker(&self, needs: Needs) -> Box<Worker<F>> {
        let idle = lock(&self.idle).pop();
        let new = || {
            Box::new(Worker {
                fold: (self.new_fold)(),
                meter: Meter::default(),
                names: NameSample::default(),
                prices: PriceList::default(),
            })
        };
        let mut worker = idle.unwrap_or_else(new);
        worker.meter.needs = needs;
        worker
    }

    fn retire(&self, worker: Box<Worker<F>>, number: u64, outcome: Result<(), ScanError>) {
        lock(&self.idle).push(worker);
        if let Err(error) = outcome {
            let mut failure = lock(&self.failure);
            if failure.as_ref().is_none_or(|(earliest, _)| number < *earliest) {
                *failure = Some((number, error));
            }
        }
    }

    /// Gives the sample of the dump's names. The next dump may have another model.
    fn end_dump(&self) -> NameSample {
        let mut names = NameSample::default();
        for worker in lock(&self.idle).iter_mut() {
            names.merge(&std::mem::take(&mut worker.names));
            worker.prices = PriceList::default();
        }
        names
    }
}

fn damaged(dump: &str, cause: rdb::Error) -> ScanError {
    ScanError::Dump { dump: dump.to_owned(), cause: Box::new(cause) }
}

/// A panic is raised again by its thread's scope, so a poisoned lock need not raise another.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
