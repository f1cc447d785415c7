//! Does one job for each function of a module, on all threads of the pool, with results in source order.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use palisade_ir::{BodyState, GlobalId, Module};
use rayon::prelude::*;

/// About how much input an instruction takes, to rank loaded bodies among unread ones.
const BYTES_PER_INSTRUCTION: usize = 32;

thread_local! {
    static CURRENT_FUNCTION: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// The name of the function that this thread is reading, verifying or compiling. It is meant for a panic hook.
pub fn current_function() -> Option<String> {
    CURRENT_FUNCTION.with_borrow(|name| (!name.is_empty()).then(|| String::from_utf8_lossy(name).into_owned()))
}

pub(crate) struct Done<State, Output> {
    /// One for each thread that took part.
    pub states: Vec<State>,
    pub outputs: Vec<(GlobalId, Output)>,
}

/// Calls `job` for each function that has a body. If it fails for several, the error is that of the first.
pub(crate) fn for_each<State: Send, Output: Send, Failure: Send>(
    module: &Module,
    new_state: impl Fn() -> State + Sync,
    job: impl Fn(&mut State, GlobalId) -> Result<Output, Failure> + Sync,
) -> Result<Done<State, Output>, Failure> {
    let mut queue: Vec<_> = module.globals.ids().filter_map(|id| Some((id, body_size(module, id)?))).collect();
    let threads = rayon::current_num_threads().min(queue.len());
    if threads > 1 {
        // A large function that started last would leave the other threads idle.
        queue.sort_by_key(|&(_, size)| Reverse(size));
    }
    let (next, first_failure) = (AtomicUsize::new(0), AtomicU32::new(u32::MAX));
    let drain = || {
        let (mut state, mut results) = (new_state(), Vec::new());
        while let Some(&(function, _)) = queue.get(next.fetch_add(1, Relaxed)) {
            if function.0 < first_failure.load(Relaxed) {
                CURRENT_FUNCTION.with_borrow_mut(|name| module.global_name(function).clone_into(name));
                let result = job(&mut state, function);
                if result.is_err() {
                    first_failure.fetch_min(function.0, Relaxed);
                }
                results.push((function, result));
            }
        }
        CURRENT_FUNCTION.with_borrow_mut(Vec::clear);
        (state, results)
    };
    let shares: Vec<_> =
        if threads > 1 { (0..threads).into_par_iter().map(|_| drain()).collect() } else { vec![drain()] };

    let (states, results): (Vec<_>, Vec<_>) = shares.into_iter().unzip();
    let mut results: Vec<_> = results.into_iter().flatten().collect();
    results.sort_unstable_by_key(|result| result.0);
    let outputs =
        results.into_iter().map(|(function, result)| Ok((function, result?))).collect::<Result<_, Failure>>()?;
    Ok(Done { states, outputs })
}

fn body_size(module: &Module, global: GlobalId) -> Option<usize> {
    match &module.globals[global].as_function()?.body {
        BodyState::Declared => None,
        BodyState::Unread { size_bytes, .. } => Some(*size_bytes as usize),
        BodyState::Loaded(body) => Some(body.insts.len() * BYTES_PER_INSTRUCTION),
    }
}
