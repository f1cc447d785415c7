//! What embedding a sandbox costs. It prints each figure beside its limit, and fails if one is missed.
//!
//! ```sh
//! palisade cc --sandbox -shared -O2 bench/drivers/embedded.c -o /tmp/embedded
//! cargo bench -p palisade-sandbox -- /tmp/embedded [MODULE...]
//! ```
//!
//! Validation is timed on the further modules too. Times are the least CPU time of several runs.

use std::error::Error;
use std::hint::black_box;
use std::process::ExitCode;
use std::time::Duration;
use std::{env, fs};

use palisade_sandbox::{ErrorKind, Instance, Module, Options, Pointer};
use palisade_validate::image::Image;
use rustix::time::{ClockId, clock_gettime};

const MOST_PLAIN_CALLS: f64 = 15.0;
const INSTANCES: i32 = 1000;
const FAULTS: u32 = 10_000;
/// The allocator may settle on a few more pages. A leak of 16 bytes a fault would pass this.
const MOST_GROWTH_KIB: usize = 128;
const LEAST_MEGABYTES_A_SECOND: f64 = 50.0;

type Verdict = Result<bool, Box<dyn Error>>;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let paths = Vec::from_iter(env::args().skip(1).filter(|argument| argument != "--bench"));
    let module = Module::open(paths.first().ok_or("name a library built from bench/drivers/embedded.c")?)?;
    let mut is_met = calls(&module)? & instances(&module)? & faults(&module)?;
    for path in &paths {
        is_met &= validation(path)?;
    }
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().expect("a time that is not negative")
}

fn nanoseconds_each(count: u32, mut work: impl FnMut()) -> f64 {
    let runs = (0..25).map(|_| {
        let start = cpu_time();
        (0..count).for_each(|_| work());
        cpu_time() - start
    });
    runs.min().unwrap_or_default().as_secs_f64() * 1e9 / f64::from(count)
}

fn calls(module: &Module) -> Verdict {
    extern "C" fn plain_sum(first: i32, second: i32) -> i32 {
        first.wrapping_add(second)
    }
    let (mut guest, mut total) = (Instance::new(module, &Options::new())?, 0);
    let plain_sum = black_box(plain_sum as extern "C" fn(i32, i32) -> i32);
    let (sum, apply) = (module.function::<_, i32>("sum")?, module.function::<_, i32>("apply")?);
    let callback = guest.callback(|_, (number,): (i32,)| Ok(number))?;

    // The two take turns, so that a busy neighbour slows both alike.
    let mut rounds = [(); 21].map(|()| {
        let plain = nanoseconds_each(100_000, || total = plain_sum(total, 1));
        let inward = nanoseconds_each(10_000, || total = sum.call(&mut guest, (total, 1)).unwrap());
        (inward / plain, inward)
    });
    rounds.sort_by(|first, second| first.0.total_cmp(&second.0));
    let (ratio, inward) = rounds[rounds.len() / 2];
    let both = nanoseconds_each(50_000, || _ = apply.call(&mut guest, (callback, 1)).unwrap());
    guest.set_time_limit(Some(Duration::from_secs(1)));
    let timed = nanoseconds_each(2_000, || total = sum.call(&mut guest, (total, 1)).unwrap());
    println!("a call and its return: {inward:.1} ns, or {ratio:.1} plain indirect calls (at most {MOST_PLAIN_CALLS})");
    println!("with a callback: {both:.1} ns; with a time limit: {timed:.0} ns");
    Ok(ratio <= MOST_PLAIN_CALLS)
}

fn instances(module: &Module) -> Verdict {
    let (before, start) = (Usage::now()?, cpu_time());
    let mut guests = Vec::new();
    for number in 0..INSTANCES {
        let mut guest = Instance::new(module, &Options::new())?;
        guests.push((guest.copy_in(&number.to_le_bytes())?, guest));
    }
    let (time, memory_kib) = (cpu_time() - start, Usage::now()?.resident_kib - before.resident_kib);
    let mut right = 0;
    for (number, (buffer, guest)) in (0..).zip(&mut guests) {
        right += i32::from(guest.call::<_, i32>("load", (buffer.pointer(),))? == number);
    }
    let (time, memory_kib) = (time / INSTANCES as u32, memory_kib / INSTANCES as usize);
    println!("instances alive and right: {right} of {INSTANCES}, each made in {time:.0?} and taking {memory_kib} KiB");
    Ok(right == INSTANCES)
}

fn faults(module: &Module) -> Verdict {
    let mut guest = Instance::new(module, &Options::new().time_limit(Duration::from_secs(10)))?;
    let mut fault = |count: u32| {
        (0..count).try_for_each(|_| {
            let outcome = guest.call::<_, i32>("load", (Pointer::NULL,));
            assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Fault);
            guest.reset()
        })
    };
    fault(100)?;
    let (before, start) = (Usage::now()?, cpu_time());
    fault(FAULTS)?;
    let (time, after) = ((cpu_time() - start) / FAULTS, Usage::now()?);
    println!("{FAULTS} faults and resets, {time:.0?} each:\n  before: {before:?}\n  after:  {after:?}");
    let are_counts_kept = after.mappings <= before.mappings && after.files == before.files;
    Ok(are_counts_kept && after.resident_kib <= before.resident_kib + MOST_GROWTH_KIB)
}

fn validation(path: &str) -> Verdict {
    let file = fs::read(path)?;
    let code_bytes = Image::read(&file).map_err(|error| format!("{path}: {error:?}"))?.code().bytes.len();
    let speed = code_bytes as f64 * 1e3 / nanoseconds_each(1, || _ = black_box(Image::read(&file)));
    println!("{path}: {code_bytes} bytes of code validated at {speed:.0} MB/s (at least {LEAST_MEGABYTES_A_SECOND})");
    Ok(speed >= LEAST_MEGABYTES_A_SECOND)
}

#[derive(Debug)]
struct Usage {
    resident_kib: usize,
    mappings: usize,
    files: usize,
}

impl Usage {
    fn now() -> Result<Self, Box<dyn Error>> {
        let sizes = fs::read_to_string("/proc/self/statm")?;
        Ok(Self {
            resident_kib: 4 * sizes.split(' ').nth(1).ok_or("statm is too short")?.parse::<usize>()?,
            mappings: fs::read_to_string("/proc/self/maps")?.lines().count(),
            files: fs::read_dir("/proc/self/fd")?.count(),
        })
    }
}
