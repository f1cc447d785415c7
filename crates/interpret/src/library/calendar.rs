//! Times as text. A conversion reads only the fields that C names for it, and takes them as they are.

use chrono::Month;

use super::errno::EOVERFLOW;
use super::printf::{Field, take_number, take_one_of};
use super::time::{TM_ZONE, local_time, read_tm};
use crate::machine::Machine;
use crate::stop::{Result, unsupported};
use crate::word::Pointer;

/// The fields of a `struct tm`, in order.
#[derive(Clone, Copy)]
enum Tm {
    Second,
    Minute,
    Hour,
    Day,
    Month,
    Year,
    Weekday,
    DayOfYear,
}

const TM_OFFSET: u64 = 40;
/// The size of the buffer of `asctime_r`.
const LINE_BYTES: u64 = 26;
const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

shims! { SHIMS, "":
    "strftime" "l:plpp" |m, a| match m.memory.string(a.pointer(2)).and_then(|template| format(m, &template, a.pointer(3)))? {
        text if (text.len() as u64) < a.size(1) => m.memory.write_string(a.pointer(0), &text).map(|()| text.len())?,
        _ => 0,
    };
    "asctime" "p:p" |m, a| line(m, Some(a.pointer(0)), None)?;
    "asctime_r" "p:pp" |m, a| line(m, Some(a.pointer(0)), Some(a.pointer(1)))?;
    "ctime" "p:p" |m, a| local_time(m, a.pointer(0)).and_then(|tm| line(m, tm, None))?;
    "ctime_r" "p:pp" |m, a| local_time(m, a.pointer(0)).and_then(|tm| line(m, tm, Some(a.pointer(1))))?;
}

fn line(machine: &mut Machine, tm: Option<Pointer>, buffer: Option<Pointer>) -> Result<Option<Pointer>> {
    let Some(tm) = tm else { return Ok(None) };
    let text = format(machine, b"%c\n", tm)?;
    if text.len() as u64 >= LINE_BYTES {
        return machine.fail(EOVERFLOW, None);
    }
    let buffer = buffer.map_or_else(|| machine.own_object("asctime", LINE_BYTES, |_, _| Ok(())), Ok)?;
    machine.memory.write_string(buffer, &text).map(|()| Some(buffer))
}

/// What a conversion stands for.
enum Piece {
    Text(Vec<u8>),
    /// With its width, and the flag that says how it is padded.
    Number(i64, usize, u8),
}

fn format(machine: &mut Machine, mut template: &[u8], tm: Pointer) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    while let Some(&byte) = template.split_off_first() {
        if byte != b'%' {
            text.push(byte);
            continue;
        }
        let flags = Vec::from_iter(std::iter::from_fn(|| take_one_of(&mut template, b"_-0^")));
        let padding = flags.iter().copied().rfind(|&flag| flag != b'^');
        let field = Field { width: take_number(&mut template) as usize, ..Field::default() }.within_limit()?;
        // `E` and `O` ask for the forms of other locales.
        take_one_of(&mut template, b"EO");
        let piece = match convert(machine, template.split_off_first().copied().unwrap_or(b'%'), tm)? {
            Piece::Text(piece) => Field { pads_with_zeros: padding == Some(b'0'), ..field }.pad("", &piece),
            Piece::Number(number, width, usual) => {
                let width = if padding == Some(b'-') { field.width } else { field.width.max(width) };
                Field { width, pads_with_zeros: padding.unwrap_or(usual) == b'0', ..field }.integer(
                    b'd',
                    number as u64,
                    64,
                )
            }
        };
        text.extend(if flags.contains(&b'^') { piece.to_ascii_uppercase() } else { piece });
        if text.len() > 1 << 28 {
            return Err(unsupported("a time of more than 256 MiB as text"));
        }
    }
    Ok(text)
}

fn convert(machine: &mut Machine, letter: u8, tm: Pointer) -> Result<Piece> {
    let mut get = |field: Tm| machine.memory.integer(tm.plus(field as u64 * 4), 4).map(|bits| i64::from(bits as i32));
    let zeros = |number: i64, width: usize| Piece::Number(number, width, b'0');
    let spaces = |number: i64| Piece::Number(number, 2, b'_');
    let text = |text: &str| Piece::Text(text.into());
    let name =
        |name: Option<&str>, is_short: bool| text(name.map_or("?", |name| if is_short { &name[..3] } else { name }));
    Ok(match letter {
        b'a' | b'A' => name(WEEKDAYS.get(get(Tm::Weekday)? as usize).copied(), letter == b'a'),
        b'b' | b'h' | b'B' => {
            let month = u8::try_from(get(Tm::Month)? + 1).ok().and_then(|number| Month::try_from(number).ok());
            name(month.map(|month| month.name()), letter != b'B')
        }
        b'p' => text(if get(Tm::Hour)? > 11 { "PM" } else { "AM" }),
        b'P' => text(if get(Tm::Hour)? > 11 { "pm" } else { "am" }),
        b'S' => zeros(get(Tm::Second)?, 2),
        b'M' => zeros(get(Tm::Minute)?, 2),
        b'H' => zeros(get(Tm::Hour)?, 2),
        b'k' => spaces(get(Tm::Hour)?),
        b'I' => zeros((get(Tm::Hour)? + 11) % 12 + 1, 2),
        b'l' => spaces((get(Tm::Hour)? + 11) % 12 + 1),
        b'd' => zeros(get(Tm::Day)?, 2),
        b'e' => spaces(get(Tm::Day)?),
        b'm' => zeros(get(Tm::Month)? + 1, 2),
        b'Y' => zeros(get(Tm::Year)? + 1900, 1),
        b'y' => zeros(get(Tm::Year)?.rem_euclid(100), 2),
        b'C' => zeros((get(Tm::Year)? + 1900).div_euclid(100), 2),
        b'j' => zeros(get(Tm::DayOfYear)? + 1, 3),
        b'w' => zeros(get(Tm::Weekday)?, 1),
        b'u' => zeros((get(Tm::Weekday)? + 6) % 7 + 1, 1),
        b'U' => zeros((get(Tm::DayOfYear)? + 7 - get(Tm::Weekday)?) / 7, 2),
        b'W' => zeros((get(Tm::DayOfYear)? + 7 - (get(Tm::Weekday)? + 6) % 7) / 7, 2),
        b'G' | b'g' | b'V' => match (letter, iso_week(get(Tm::Year)? + 1900, get(Tm::DayOfYear)?, get(Tm::Weekday)?)) {
            (b'G', (year, _)) => zeros(year, 1),
            (b'g', (year, _)) => zeros(year.rem_euclid(100), 2),
            (_, (_, week)) => zeros(week, 2),
        },
        b's' => zeros(read_tm(machine, tm)?.map_or(-1, |time| time.timestamp()), 1),
        b'z' => {
            let minutes = machine.memory.integer(tm.plus(TM_OFFSET), 8)? as i64 / 60;
            text(&format!("{:+05}", minutes / 60 * 100 + minutes % 60))
        }
        b'Z' => match machine.memory.pointer(tm.plus(TM_ZONE))? {
            zone if zone.is_null() => text("UTC"),
            zone => Piece::Text(machine.memory.string(zone)?),
        },
        _ => Piece::Text(match letter {
            b'c' => format(machine, b"%a %b %e %T %Y", tm)?,
            b'D' | b'x' => format(machine, b"%m/%d/%y", tm)?,
            b'F' => format(machine, b"%Y-%m-%d", tm)?,
            b'R' => format(machine, b"%H:%M", tm)?,
            b'r' => format(machine, b"%I:%M:%S %p", tm)?,
            b'T' | b'X' => format(machine, b"%H:%M:%S", tm)?,
            b'n' => vec![b'\n'],
            b't' => vec![b'\t'],
            b'%' => vec![b'%'],
            _ => return Err(unsupported(format_args!("`%{}` in `strftime`", letter.escape_ascii()))),
        }),
    })
}

/// A week of ISO 8601 belongs to the year of its Thursday.
fn iso_week(year: i64, day_of_year: i64, weekday: i64) -> (i64, i64) {
    let days_in = |year: i64| 365 + i64::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
    match day_of_year - (weekday + 6) % 7 + 3 {
        thursday @ ..0 => (year - 1, (thursday + days_in(year - 1)) / 7 + 1),
        thursday if thursday >= days_in(year) => (year + 1, 1),
        thursday => (year, thursday / 7 + 1),
    }
}
