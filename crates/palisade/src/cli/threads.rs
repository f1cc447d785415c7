//! The `-j` option, and the thread pool that the library works in.

use std::num::NonZeroUsize;
use std::thread;

use crate::{Error, ErrorKind, Result, Source};
use rayon::{ThreadBuilder, ThreadPoolBuilder};

use super::job_server;

/// A thread with less input than this costs more to start than it saves.
const LEAST_BYTES_PER_THREAD: usize = 32 << 10;

#[derive(clap::Args)]
pub struct Threads {
    /// Use this many threads; the output never depends on it [default: every core, or what a job server grants]
    #[arg(short = 'j', long = "jobs", value_name = "N")]
    count: Option<NonZeroUsize>,
}

impl Threads {
    /// Does `work` in a pool that suits the size of the input. All its threads have ended on return.
    pub fn run<T: Send>(&self, inputs: &[Source], work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let (count, _tokens) =
            self.count.map_or_else(|| job_server::reserve(default_count(inputs)), |count| (count.get(), Vec::new()));
        let builder = ThreadPoolBuilder::new().num_threads(count).stack_size(crate::STACK_BYTES);
        let outcome = match (count, rayon::current_thread_index()) {
            (1, Some(_)) => Ok(work()),
            // The pool is just this thread, so that rayon starts no other. A thread stays in such a pool for life.
            (1, None) => builder.use_current_thread().build().map(std::mem::forget).map(|()| work()),
            _ => builder.build_scoped(ThreadBuilder::run, |pool| pool.install(work)),
        };
        outcome.map_err(|error| Error::new(ErrorKind::Usage, format!("cannot start {count} threads: {error}")))?
    }
}

fn default_count(inputs: &[Source]) -> usize {
    match inputs.iter().map(|input| input.bytes().len()).sum::<usize>() / LEAST_BYTES_PER_THREAD {
        0 | 1 => 1,
        most => thread::available_parallelism().map_or(1, NonZeroUsize::get).min(most),
    }
}
