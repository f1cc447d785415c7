//! `<time.h>`, less text. Local time is UTC, and every clock is the real one.

use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use chrono::{DateTime, Datelike, NaiveDate, Timelike, Utc};

use super::errno::{EINVAL, EOVERFLOW};
use crate::machine::{Machine, Patience};
use crate::stop::{Result, Stop};
use crate::word::Pointer;

const TM_BYTES: u64 = 56;
/// Where a `struct tm` has the name of its zone.
pub const TM_ZONE: u64 = 48;

static FIRST_READING: LazyLock<Instant> = LazyLock::new(Instant::now);

shims! { SHIMS, "":
    "time" "l:p" |m, a| {
        let seconds = now().as_secs();
        if a.pointer(0).is_null() { seconds } else { m.memory.set_integer(a.pointer(0), 8, seconds).map(|()| seconds)? }
    };
    "clock" "l:" |_, _| FIRST_READING.elapsed().as_micros() as u64;
    "gettimeofday" "i:pp" |m, a| set_pair(m, a.pointer(0), now(), 1000)?;
    "timespec_get" "i:pi" |m, a| a.int(1) == 1 && set_pair(m, a.pointer(0), now(), 1)? == 0;
    "clock_gettime" "i:ip" |m, a| {
        set_pair(m, a.pointer(1), if a.int(0) == 0 { now() } else { FIRST_READING.elapsed() }, 1)?
    };
    "_ZNSt6chrono3_V212system_clock3nowEv" "l:" |_, _| now().as_nanos() as u64;
    "_ZNSt6chrono3_V212steady_clock3nowEv" "l:" |_, _| FIRST_READING.elapsed().as_nanos() as u64;
    "difftime" "d:ll" |_, a| (i128::from(a.long(0)) - i128::from(a.long(1))) as f64;
    "sleep" "i:i" |m, a| sleep(m, Duration::from_secs(a.size(0)))?;
    "usleep" "i:i" |m, a| sleep(m, Duration::from_micros(a.size(0)))?;
    "nanosleep" "i:pp" |m, a| match (m.memory.integer(a.pointer(0), 8)?, m.memory.integer(a.pointer(0).plus(8), 8)?) {
        (seconds, nanoseconds @ ..1_000_000_000) if seconds as i64 >= 0 => {
            sleep(m, Duration::new(seconds, nanoseconds as u32))?
        }
        _ => m.fail(EINVAL, -1)?,
    };
    "tzset" ":" |_, _| ();

    "gmtime" "p:p" |m, a| shared_tm(m).and_then(|tm| split(m, a.pointer(0), tm, "GMT"))?;
    "localtime" "p:p" |m, a| local_time(m, a.pointer(0))?;
    "gmtime_r" "p:pp" |m, a| split(m, a.pointer(0), a.pointer(1), "GMT")?;
    "localtime_r" "p:pp" |m, a| split(m, a.pointer(0), a.pointer(1), "UTC")?;
    "mktime" "l:p" |m, a| normalise(m, a.pointer(0), "UTC")?;
    "timegm" "l:p" |m, a| normalise(m, a.pointer(0), "GMT")?;
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Writes the seconds, and the rest in a unit of so many nanoseconds.
fn set_pair(machine: &mut Machine, to: Pointer, time: Duration, unit: u32) -> Result<i32> {
    machine.memory.set_integer(to, 8, time.as_secs())?;
    machine.memory.set_integer(to.plus(8), 8, (time.subsec_nanos() / unit).into()).map(|()| 0)
}

fn sleep(machine: &mut Machine, time: Duration) -> Result<i32> {
    let left = match machine.patience {
        Patience::Until(deadline) => deadline.saturating_duration_since(Instant::now()),
        _ => time,
    };
    std::thread::sleep(time.min(left));
    if left < time { Err(Box::new(Stop::OutOfTime)) } else { Ok(0) }
}

fn shared_tm(machine: &mut Machine) -> Result<Pointer> {
    machine.own_object("tm", TM_BYTES, |_, _| Ok(()))
}

pub fn local_time(machine: &mut Machine, seconds: Pointer) -> Result<Option<Pointer>> {
    shared_tm(machine).and_then(|tm| split(machine, seconds, tm, "UTC"))
}

fn normalise(machine: &mut Machine, tm: Pointer, zone: &str) -> Result<i64> {
    match read_tm(machine, tm)? {
        Some(time) => write_tm(machine, tm, time, zone).map(|()| time.timestamp()),
        None => machine.fail(EOVERFLOW, -1),
    }
}

fn split(machine: &mut Machine, seconds: Pointer, tm: Pointer, zone: &str) -> Result<Option<Pointer>> {
    match DateTime::from_timestamp(machine.memory.integer(seconds, 8)? as i64, 0) {
        Some(time) => write_tm(machine, tm, time, zone).map(|()| Some(tm)),
        None => machine.fail(EOVERFLOW, None),
    }
}

fn write_tm(machine: &mut Machine, tm: Pointer, time: DateTime<Utc>, zone: &str) -> Result<()> {
    let (year, weekday) = ((time.year() - 1900) as u32, time.weekday().num_days_from_sunday());
    let fields = [
        time.second(),
        time.minute(),
        time.hour(),
        time.day(),
        time.month0(),
        year,
        weekday,
        time.ordinal0(),
        0,
        0,
        0,
        0,
    ];
    machine.memory.write_bytes(tm, fields.map(u32::to_le_bytes).as_flattened())?;
    let zone = machine.own_string(zone)?;
    machine.memory.set_pointer(tm.plus(TM_ZONE), zone)
}

/// A field that is out of its range carries into the next.
pub fn read_tm(machine: &mut Machine, tm: Pointer) -> Result<Option<DateTime<Utc>>> {
    let mut field = |index: u64| machine.memory.integer(tm.plus(index * 4), 4).map(|bits| i64::from(bits as i32));
    let seconds = field(0)? + 60 * (field(1)? + 60 * (field(2)? + 24 * (field(3)? - 1)));
    let months = field(4)? + 12 * (field(5)? + 1900);
    let year = i32::try_from(months.div_euclid(12)).ok();
    let month =
        year.and_then(|year| NaiveDate::from_ymd_opt(year, months.rem_euclid(12) as u32 + 1, 1)?.and_hms_opt(0, 0, 0));
    Ok(month.and_then(|start| DateTime::from_timestamp(start.and_utc().timestamp() + seconds, 0)))
}
